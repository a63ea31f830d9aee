"""When a firm or a person is at work, and holiday wishes. Each rule takes a sentence, and its `plain` form."""

import re

from settle.mail.rules import dates
from settle.mail.rules.any_reader import is_for_anyone
from settle.mail.rules.mentions import plain, sums_in

_WEEKDAY = r"(?:mon|tues?|wed(?:nes)?|thu(?:rs?)?|fri|sat(?:ur)?|sun)(?:days?)?"
_HOLIDAY = (
    r"(?:holidays?|christmas|xmas|easter|thanksgiving|new year'?s?|good friday|festive|eid|diwali|hanukkah|passover"
    r"|ramadan|juneteenth|golden week|(?:memorial|labou?r|independence|presidents'?|veterans|boxing|\w+'s|may) day)"
)
_ATTENDANCE = re.compile(
    r"\b(?:clos(?:ed?|es|ure)|shut(?:down)?|(?:re-?)?opens?|hours|work(?:s|ing)?|leave|pto|vacation|ooo|available"
    r"|staffed"
    r"|office|off|away|part.time|(?:un)?(?:monitored|attended|manned)|checked|deliveries|receiving|opening|dispatch)\b"
)
_RECURS_OR_ENDS = re.compile(
    rf"\b(?:{_HOLIDAY}|re-?open\w*|weekends?|\w+days|afternoons|mornings|{_WEEKDAY}\W+(?:to |through |thru "
    rf"|and )?{_WEEKDAY}|upcoming"
    r"|\d\d?(?:[.:]\d\d)? ?[ap]\.?m|\d\d?[.:]\d\d|noon|\d\w* ?(?:[a-z]+ )?(?:-|to|through"
    r"|until) ?(?:[a-z]+ ){0,2}\d\w*)\b"
)
_HOURS_ABROAD = re.compile(
    r"\b(?:öffnungszeit|bürozeit|geschäftszeit|betriebsferien|betriebsurlaub|erreichbar|horaires?|ouverts?"
    r"|fermeture annuelle"
    r"|horario|orari|openingstijd|werkdagen|aanwezig|öppettid)"
)
_GIVES_A_REASON = re.compile(
    r"\b(?:so|because|since|as|due|owing|but|therefore|which|last time|final|nobody|no one|ever)\b"
)
_OF_A_CALENDAR = """
a accepted advance advanced afternoon afternoons all alternate am an and annual are at back bank be between both break
business but by center centre closing counter daily dates day days deliveries department desk do dock don during each
early end every except excluding facilities facility factory federal following for from gate home hour i in inbox
including inclusive inventory is it line lines ll local lunch m mailbox main maintenance midday morning mornings my
national nd next normal not note notice observance observe observed of offices on only open opening operate our out
over p part part-time pattern period phone phones planned plant please pm public rd re reduced regular reminder remote
remotely resume resumes return returning returns s schedule scheduled season seasonal shop site spring st staff
statutory stocktake store summer support t team th that the this through thru till time times to until usual warehouse
we week will winter with yard year
"""
_CALENDAR_WORDS = frozenset(_OF_A_CALENDAR.split())
_GOOD_WISHES = re.compile(
    rf"(?:happy|merry|joyous|season'?s|wishing|we wish|warm(?:est)?|best wishes)\b.*(?:{_HOLIDAY}|greetings|season"
    rf"|20\d\d)"
    r"|thanks?(?: you)? for (?:being|choosing|your (?:continued )?(?:business|partnership|support"
    r"|custom))[\w ]{0,30}[.!]?$"
)
MOST_STRANGE_WORDS = 1  # in a line of hours
LONGEST_HOURS = 16  # words, in a language whose words are not known


def gives_hours(written: str, text: str) -> bool:
    """Days that recur, or a closing with an end, in a calendar's words alone."""
    if _HOURS_ABROAD.search(text):
        return (
            len(text.split()) <= LONGEST_HOURS and is_for_anyone(text) and not sums_in(re.sub(r"\d\d?\.\d\d", "", text))
        )
    if not (_ATTENDANCE.search(text) and _RECURS_OR_ENDS.search(text)) or re.search(r"\bnot re-?open", text):
        return False
    if re.search(r"\b(?:closes?|closing|shuts?)\b", text) and not re.search(r"\d|noon|early|for the|days\b", text):
        return False  # "We close at Easter" may be for good
    if re.match(r"i(?: am|'m| will)", text) or _GIVES_A_REASON.search(text):
        return False
    names = set() if written.isupper() else set(plain(" ".join(re.findall(r"\b[A-Z]\w*", written))).split())
    rest = _ATTENDANCE.sub(" ", re.sub(rf"\b(?:{_HOLIDAY}|{_WEEKDAY})\b", " ", dates.without_dates(text)))
    unknown = set(re.findall(r"[^\W\d]+", _RECURS_OR_ENDS.sub(" ", rest))) - _CALENDAR_WORDS
    return len(unknown - names) <= MOST_STRANGE_WORDS and is_for_anyone(" ".join(sorted(unknown - {"credit"})))


def sends_good_wishes(written: str, text: str) -> bool:
    """ "Happy holidays from all of us"."""
    return bool(_GOOD_WISHES.match(text)) and is_for_anyone(text)
