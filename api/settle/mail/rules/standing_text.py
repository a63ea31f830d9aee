"""A firm's hours and its rules for all suppliers. They speak of dates, closings and invoices, and yet are no news.

Our offices are closed from 24 December to 2 January.      hours
Our office is closed until further notice.                 news
Invoices must quote a purchase order.                      a rule for all
These invoices have no purchase order.                     news
"""

import re

from settle.mail.rules import message_marks as marks
from settle.mail.rules.mentions import plain, sums_in

_WEEKDAY = r"(?:mon|tues?|wed(?:nes)?|thu(?:rs?)?|fri|sat(?:ur)?|sun)(?:days?)?"
_HOLIDAY = r"(?:holidays?|christmas|easter|thanksgiving|new year|festive|(?:memorial|labou?r|independence) day)"
_ATTENDANCE = re.compile(
    r"\b(?:clos(?:ed?|es|ure)|shut(?:down)?|(?:re-?)?opens?|hours|work(?:s|ing)?|leave|pto|vacation|ooo"
    r"|(?:un)?available|staffed|part.time|office|off|away|finish|monitored|checked|deliveries|only|happy|merry|wishing"
    r"|greetings|opening|\w+zeit\w*|\w+ferien|ouverts?|horai?r\w+)\b"
)
_RECURS_OR_ENDS = re.compile(
    rf"\b(?:{_HOLIDAY}|weekends?|\w+days|afternoons|mornings|{_WEEKDAY}\W+(?:to |through |thru |and )?{_WEEKDAY}"
    rf"|upcoming"
    r"|\d\d?(?:[.:]\d\d)? ?[ap]\.?m|\d\d?[.:]\d\d|\d\d?h|noon|\d\. bis \d+"
    r"|\d\w* ?(?:[a-z]+ )?(?:-|to|through|until) ?(?:[a-z]+ ){0,2}\d\w*)\b"
)
_SAYS_MORE = re.compile(
    r"\b(?:so|because|since|as|due|owing|but|therefore|which|it|last time|final|nobody|no one|ever|not re-?open|sorry"
    r"|you)\b|\?|, (?:and )?(?:we|i|the|there)\b"
)
_IS_AWAY_NOW = re.compile(r"i(?: am|'m| will)\b(?!.*days\b)")
LONGEST = 24  # words


def gives_hours(written: str) -> bool:
    """Days that recur, or a closing with an end, and nothing that follows from them."""
    text = plain(written)
    if not (_ATTENDANCE.search(text) and _RECURS_OR_ENDS.search(text)) or len(text.split()) > LONGEST:
        return False
    if re.search(r"\b(?:closes?|closing|shuts?)\b", text) and not re.search(r"\d|noon|early|for the|days\b", text):
        return False  # "We close at Easter" may be for good
    if _IS_AWAY_NOW.match(text) or _SAYS_MORE.search(text.replace("wishing you", "")):
        return False
    of_money = marks.speaks_of_trade(text) or sums_in(re.sub(r"\b\d\d?\.[0-5][05]\b", "", text))
    return not (
        of_money or marks.tells_of_trouble(text) or marks.tells_of_a_change(text) or marks.tells_what_happened(text)
    )


_TO_ANY_SUPPLIER = re.compile(
    r"\b(?:suppliers?|vendors?|invoices|statements|remittances?|queries|[ei]nquiries"
    r"|(?:every|each|an|one|your) invoice\b|^payments|payment (?:status|runs?|terms)|no po\b)"
)
_A_PROCEDURE = re.compile(
    r"\b(?:portal|online|hub|status|pdf|purchase order|po\b|standard|paper|(?:every|each) \w+|weekly|monthly|\w+days\b"
    r"|sent here|duplicate invoices"
    r"|(?:ap|accounts?|invoic|payable|statement|vendor|supplier|finance|billing|quer|help)[\w.-]*@)"
)
_OF_OUR_OWN_INVOICES = re.compile(
    r"\b(?:th(?:e|ese|ose|is|at)|both|two|open|outstanding) invoices?\b(?! (?:status|number|date))"
    r"|^(?:\w+ )?your (?:invoices?|statements?)|^from\b|^this one|\b(?:i|me|my|new|addressed to|made out|effective"
    r"|starting|cop(?:y|ies)|not in|we (?:need|would)|on\W*$|before any|here on)\b"
)


def instructs_any_supplier(written: str) -> bool:
    """ "Invoices must quote a purchase order". Next to the message, that could be the reason for not paying."""
    text = plain(written)
    if not (_TO_ANY_SUPPLIER.search(text) and _A_PROCEDURE.search(text)) or _OF_OUR_OWN_INVOICES.search(text):
        return False
    monthly = r"\b\d\d?(?:st|nd|rd|th)\b(?=.*\b(?:each|every) month)|\d+ days|end of (?:the )?month"
    rest = re.sub(
        rf"{monthly}|^did you know|(?<=returned )unpaid|\b(?:avoid|prevent|cause|be|may) (?:\w+ )?delay\w*", "", text
    )
    news = (marks.has_figures, marks.tells_what_happened, marks.tells_of_a_change, marks.tells_of_trouble)
    return not any(tells(rest) for tells in news)
