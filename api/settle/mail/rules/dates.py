"""The days that a sentence names, as a payer writes them. Where two readings are plausible, it gives both."""

import re
from calendar import monthrange
from collections.abc import Callable
from contextlib import suppress
from datetime import date, timedelta

from settle.mail.rules.cache import remembered

NEAR = timedelta(75)  # a reading of 4/3 further off than this is not what was meant
COUNTS = {
    word: number
    for number, word in enumerate("one two three four five six seven eight nine ten eleven twelve".split(), 1)  # noqa: SIM905
} | {"a": 1, "fourteen": 14, "fifteen": 15, "twenty": 20, "thirty": 30}
COUNT = rf"(?:\d{{1,3}}|{'|'.join(COUNTS)})"
_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_MONTH = (
    r"(jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?|sep(?:t|tember)?|oct(?:ober)?"
    r"|nov(?:ember)?|dec(?:ember)?)\b\.?"
)
_WEEKDAYS = ("mon", "tue", "wed", "thu", "fri", "sat", "sun")
_WEEKDAY = r"(mon(?:day)?|tue(?:s|sday)?|wed(?:nesday)?|thu(?:r|rs|rsday)?|fri(?:day)?|saturday|sunday)\b"
_ON = rf"(?:(?:this |next )?{_WEEKDAY}\.?,? \(?)?"
_DAY, _YEAR = r"(\d{1,2})(?:st|nd|rd|th)?", r"(?:,?[ -](20\d\d)\b)?"
_END = r"(?:end|close|last (?:business |working )?day) of (?:the )?"
Read = Callable[..., list[date]]


def count(word: str) -> int:
    return COUNTS.get(word) or int(word)


def months_after(day: date, months: int) -> date:
    year, month = divmod(day.year * 12 + day.month - 1 + months, 12)
    return date(year, month + 1, min(day.day, monthrange(year, month + 1)[1]))


def _valid(year: int, month: int, day: int) -> list[date]:
    with suppress(ValueError):
        return [date(year, month, day)]
    return []


def _calendar(today: date, weekday: str | None, month: int, day: str, year: str | None) -> list[date]:
    years = [int(year) + (2000 if len(year) == 2 else 0)] if year else [today.year - 1, today.year, today.year + 1]
    found = sorted(
        (candidate for likely in years for candidate in _valid(likely, month, int(day))),
        key=lambda candidate: abs(candidate - today),
    )[:1]
    return _agreeing(found, weekday)


def _agreeing(found: list[date], weekday: str | None) -> list[date]:
    """ "Friday the 19th", where the 19th is a Thursday, may mean either."""
    if found and weekday and (off := (_WEEKDAYS.index(weekday[:3]) - found[0].weekday() + 3) % 7 - 3):
        return [*found, found[0] + timedelta(off)]
    return found


def _figures(today: date, weekday: str | None, first: str, second: str, year: str | None) -> list[date]:
    both = {*_calendar(today, None, int(first), second, year), *_calendar(today, None, int(second), first, year)}
    ahead = {day for day in both if today <= day <= today + NEAR}
    fitting = {day for day in ahead or both if weekday and _WEEKDAYS[day.weekday()] == weekday[:3]}
    return sorted(fitting) or _agreeing(sorted(ahead or both), weekday)


def _day_of_month(today: date, weekday: str | None, day: str, which: str | None) -> list[date]:
    later = which == "next" or (which is None and int(day) < today.day)
    month = months_after(today, later)
    return _agreeing(_valid(month.year, month.month, int(day)), weekday)


def _month_end(day: date) -> list[date]:
    return [day.replace(day=monthrange(day.year, day.month)[1])]


def _in_week(today: date, weekday: int, weeks: int) -> date:
    return today + timedelta(7 * weeks + weekday - today.weekday())


def _weekday(today: date, which: str | None, name: str, week: str | None) -> list[date]:
    """ "Next Friday" is read as the later of its two meanings, which costs at most a week's patience."""
    weekday = _WEEKDAYS.index(name[:3])
    if "last" in (which, week):
        return [_in_week(today, weekday, -1)]
    if "next" in (which, week):
        return [_in_week(today, weekday, 1)]
    return [today + timedelta((weekday - today.weekday()) % 7)]


def _from_now(today: date, number: str, working: str | None, unit: str) -> list[date]:
    if unit != "day" or not working:
        days = count(number) * {"day": 1, "week": 7, "fortnight": 14, "month": 0}[unit]
        return [today + timedelta(days) if days else months_after(today, count(number))]
    ahead = (today + timedelta(offset) for offset in range(1, 1500))
    return [day for day in ahead if day.weekday() < 5][count(number) - 1 :][:1]


def _month(name: str) -> int:
    return _MONTHS.index(name[:3]) + 1


_FORMS: tuple[tuple[str, Read], ...] = (
    (rf"{_ON}(20\d\d)[-/](\d\d?)[-/](\d\d?)", lambda t, w, y, m, d: _calendar(t, w, int(m), d, y)),
    (rf"{_ON}(?:the )?{_DAY}(?: of |[ -])?{_MONTH}{_YEAR}", lambda t, w, d, m, y: _calendar(t, w, _month(m), d, y)),
    (
        rf"{_ON}{_MONTH} ?(?:the )?{_DAY}(?![,.]?\d{{3}}\b){_YEAR}",
        lambda t, w, m, d, y: _calendar(t, w, _month(m), d, y),
    ),
    (rf"{_ON}(\d\d?)[/.-](\d\d?)[/.-](20\d\d|\d\d)", _figures),
    (rf"{_ON}(\d\d?)/(\d\d?)()", _figures),
    (
        rf"{_ON}(?:the )?(\d{{1,2}})(?:st|nd|rd|th)(?:(?: of)? (?:the |(this|next) )month)?"
        r"(?! (?:week|quarter|half|reminder|notice|request|time|invoice|instal|payment|party|floor))",
        _day_of_month,
    ),
    (rf"{_END}{_MONTH}", lambda t, m: _month_end(months_after(t, (_month(m) - t.month + 2) % 12 - 2))),
    (rf"{_END}next month", lambda t: _month_end(months_after(t, 1))),
    (rf"{_END}(?:this |current )?month|month[ -]end|eom", _month_end),
    (rf"(?:(this|next|last|coming) )?{_WEEKDAY}(?:,? (?:of )?(this|next|last) week)?", _weekday),
    (r"next week", lambda t: [_in_week(t, 4, 1)]),
    (rf"{_END}(?:this )?week|this week|eow", lambda t: [t + timedelta((4 - t.weekday()) % 7)]),
    (
        rf"(?:in|within) (?:the next )?({COUNT}) (?:(business|working) |calendar )?(day|week|fortnight|month)s?",
        _from_now,
    ),
    (rf"({COUNT}) (?:(business|working) )?(day|week|fortnight|month)s? from (?:today|now)", _from_now),
    (r"(?:the )?day after tomorrow", lambda t: [t + timedelta(2)]),
    (r"tomorrow", lambda t: [t + timedelta(1)]),
    (r"yesterday", lambda t: [t - timedelta(1)]),
    (r"today|tonight|this (?:morning|afternoon|evening)", lambda t: [t]),
)
_COMPILED = [(re.compile(rf"(?<![\w/-])(?<!\d[.,])(?:{form})(?![\w/])"), read) for form, read in _FORMS]
_OF_THE_INVOICE = re.compile(
    r"\b(?:dated|(?<!be )issued(?: on)?|was due(?: on)?|due date(?: of| was)?|(?:mail|reminder) of) $"
)


@remembered
def _found(text: str) -> tuple[list[tuple[re.Match[str], Read]], str]:
    """In lower-case text. Also gives the text with them blanked out."""
    found: list[tuple[re.Match[str], Read]] = []
    for pattern, read in _COMPILED:
        if matches := list(pattern.finditer(text)):
            found += ((match, read) for match in matches)
            text = pattern.sub(lambda match: "\0" * len(match[0]), text)
    return found, text.replace("\0", " ")


def days_in(text: str, today: date) -> list[date]:
    """In order, without the dates that only identify an invoice. An expression that names no real day gives none."""
    return sorted({day for readings in _readings(text, today) for day in readings})


def nearest_days_in(text: str, today: date) -> list[date]:
    """As `days_in`, but 3/4 is only the nearer of its two days."""
    return sorted(min(readings, key=lambda day: abs(day - today)) for readings in _readings(text, today) if readings)


def _readings(text: str, today: date) -> list[list[date]]:
    meant = (
        dated
        for dated in _found(text)[0]
        if not _OF_THE_INVOICE.search(text[max(0, dated[0].start() - 20) : dated[0].start()])
    )
    return [read(today, *match.groups()) for match, read in meant]


def without_dates(text: str) -> str:
    return _found(text)[1]
