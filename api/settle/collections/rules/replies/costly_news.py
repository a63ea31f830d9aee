"""News in an advice's own words that costs money if nobody reads it. No weight of routine words outweighs it.

What is only supposed, as in "If you received this in error", is no news.
"""

import re

from settle.collections.rules.replies import cues

_A_CONDITION = re.compile(r"(?:\bif|^should)\b[^,]*")
_TO_COME = re.compile(r"\b(?:will|should|to) (?:arrive|follow|hit|come|land)\b")
_NOT_THIS_PAYMENT = re.compile(r"\b(?:the (?:balance|rest|remain\w+)|another|a (?:second|further)|debit memo)\b")
_ON_THE_PAYERS_CONDITION = re.compile(r"\b(?:if|once|when|unless|provided) (?:we|i|our|my)\b")
_NOTHING_MORE_WILL_COME = re.compile(
    r"\b(?:(?:is|as|our|and) final|final settlement|under protest|without prejudice|all but|no payment will"
    r"|(?:nothing|no) (?:further|more|else)(?: \w+)? (?:will|shall|is to)"
    r"|(?:the|by) (?:receiver|liquidator|administrator|executor|trustee)s?)\b"
)
_IT_IS_WRONG = re.compile(
    r"\b(?:in error|by mistake|wrong(?:ly)?|incorrect(?:ly)?|amended|disregard|duplicates?|twice|two times"
    r"|(?:should|ought to) (?:read|have (?:been|gone)))\b"
)
_IT_MAY_NOT_STAND = re.compile(
    r"\b(?:the reversal|void|debited from|(?:do not|don't) (?:cash|deposit|bank)"
    r"|(?:will not|won't|may not|might not) (?:be (?:paid|deposited|sent|made|released)|arrive|clear))\b"
)
_THE_PAYER_OBJECTS = re.compile(
    r"\b(?:i|we) (?:do not|don't|cannot|can't|could not|couldn't|never) "
    r"(?:recogni[sz]e|locate|find|identify|agree|accept|owe|order)"
)


def is_costly_news(sentence: str) -> bool:
    asserted = _A_CONDITION.sub("", sentence)
    is_ahead = cues.PROMISE.search(asserted) or _TO_COME.search(asserted)
    if is_ahead and (_NOT_THIS_PAYMENT.search(asserted) or _ON_THE_PAYERS_CONDITION.search(sentence)):
        return True
    kinds = (_NOTHING_MORE_WILL_COME, _IT_IS_WRONG, _IT_MAY_NOT_STAND, cues.UNDONE, _THE_PAYER_OBJECTS)
    return any(kind.search(asserted) for kind in kinds)
