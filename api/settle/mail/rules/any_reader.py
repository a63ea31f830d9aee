"""Whether a sentence could be meant for any reader, as a footer is, and not for us alone."""

import re

from settle.mail.rules import message_marks as marks
from settle.mail.rules.mentions import without_addresses
from settle.mail.rules.notice_signs import ITSELF

WEB = re.compile(r"\bwww\.|\bhttps?:|(?<![@\w.-])[\w-]+(?:\.[\w-]+)*\.(?:com|net|org|io|example|[a-z]{2}(?=/))\b(?!@)")
_MONEY_MATTERS = re.compile(
    r"\b(?:terms|accounts?|(?:the|our|this) order|contract|debit|returns?|collect\w*|discuss\w*|dispute\w*)\b"
)


def is_for_anyone(text: str, *, advertises: bool = False) -> bool:
    """It has nothing of our dealings in it. Advertising may say that something is new, or is happening."""
    said = without_addresses(text)
    if marks.speaks_of_trade(said) or marks.points_at_a_sale(said) or marks.tells_of_trouble(said):
        return False
    if advertises:
        return not (_MONEY_MATTERS.search(said) or marks.answers_our_mail(said) or re.search(r"\bnot\b|\w was\b", said))
    happened = marks.tells_what_happened(said) and not re.match(
        r"voted|named|rated|ranked|your (?:personal )?data", said
    )
    return not (happened or (marks.tells_of_a_change(said) and not ITSELF.search(said)) or marks.answers_our_mail(said))
