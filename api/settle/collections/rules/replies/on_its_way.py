"""Money that has left, as against money that is promised. Both are told of in the future tense."""

import re
from datetime import date, timedelta

from settle.collections.rules.replies import cues
from settle.collections.rules.replies.routine_sentences import is_routine
from settle.collections.rules.replies.sentences import sentences
from settle.mail.rules.dates import days_in, nearest_days_in

ON_ITS_WAY = timedelta(4)  # over a long weekend
_SET_GOING = re.compile(
    r"\b(?:i|we)(?:'ve| have| just)* (?:set up|initiated|submitted|keyed|released|sent)(?: \w+){0,2}"
    r" (?:ach|wire|eft|transfer|payment)\b"
)
_A_BANKS_WAY_TO_PAY = re.compile(r"\b(?:ach|eft|wire|bacs|deposit|transfer)\b")
_ANOTHER_SUM = re.compile(r"\b(?:balance|remainder|another|other|second|next|further|additional|separate|debit|memo)\b")
_OWN_INTENTION = re.compile(r"\b(?:i|we)(?:'ll| will| shall| can| plan| intend| expect|(?:'re|'m| are| am) going)\b")


def was_set_going(said: str, written_on: date) -> bool:
    """ "I set up an ACH, and you should see it on Tuesday" tells of a payment that is made, and promises no other."""
    return bool(_SET_GOING.search(said)) and all(day <= written_on + ON_ITS_WAY for day in days_in(said, written_on))


def is_about_to_land(said: str, written_on: date) -> bool:
    """ "It should hit your account on Monday" or "The ACH goes out tonight": every day that is named is as good as
    here, and nothing else is promised."""
    ahead = [sentence for sentence in sentences(said) if cues.PROMISE.search(sentence) or cues.LANDING.search(sentence)]
    days = nearest_days_in(said, written_on)
    if not (ahead and days) or any(cue.search(" ".join(ahead)) for cue in (cues.MORE_TO_COME, _ANOTHER_SUM)):
        return False
    return max(days) <= written_on + ON_ITS_WAY and all(map(_needs_no_more_doing, ahead))


def _needs_no_more_doing(sentence: str) -> bool:
    is_with_the_bank = cues.LANDING.search(sentence) or (_A_BANKS_WAY_TO_PAY.search(sentence) and is_routine(sentence))
    return bool(is_with_the_bank) and not _OWN_INTENTION.search(sentence)
