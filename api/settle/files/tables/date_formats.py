"""How one date is written, and the days that it could be."""

import re
import unicodedata
from datetime import UTC, date, datetime, timedelta, tzinfo

from anyascii import anyascii

from settle.files.formats.values import calendar_day
from settle.files.options import DateOrder

Readings = tuple[date | None, date | None, date | None]  # in the order of ORDERS
ORDERS: tuple[DateOrder, ...] = ("dmy", "mdy", "ymd")
NO_DATE: Readings = (None, None, None)
_MONTHS = {
    name: number
    for number, names in enumerate(
        (
            "jan january januar janv janvier ene enero gen gennaio januari janeiro",
            "feb february februar fev fevr fevrier febrero febbraio februari fevereiro",
            "mar march marz mrz mars marzo mrt maart marco",
            "apr april avr avril abr abril aprile",
            "may mai mayo mag maggio mei maj maio",
            "jun june juni juin junio giu giugno junho",
            "jul july juli juil juillet julio lug luglio julho",
            "aug august aou aout ago agosto augustus augusti",
            "sep sept september septembre septiembre set settembre setembro",
            "oct october okt oktober octobre octubre ott ottobre out outubro",
            "nov november novembre noviembre novembro",
            "dec december dez dezember decembre dic diciembre dicembre dezembro",
        ),
        1,
    )
    for name in names.split()
}
_TIME = r"\.?(?: ?\(\w+\))?(?:(?:[T ,_-]+|, at )(?:오[전후] ?)?\d{1,2}[:.]\d\d.*|Z|[+-]\d\d:\d\d)?"
_PARTS = re.compile(rf"(\d{{4}}|\d\d?) ?[-/.年년 ] ?(\d\d?) ?[-/.月월 ] ?(\d{{4}}|\d\d?)[日일]?{_TIME}")
_COMPACT = re.compile(rf"(\d{{8}})(?:\d{{6}}(?:\.\d+)?(?:\[.*\])?|\[.*\]|[ T]\d{{6}}|{_TIME})")
_WORD, _NTH = r"([^\W\d_]{3,10})\.?", r"(\d\d?)(?:st|nd|rd|th|\.)?"
_WEEKDAY, _YEAR = r"(?:[^\W\d_]{2,10}\.?,? )?", r"'?(\d{4}|\d\d)"
_DAY_FIRST = re.compile(rf"{_WEEKDAY}{_NTH}(?: de)?[-/ ]?{_WORD}(?: de)?[-/, ]{{0,2}}{_YEAR}{_TIME}")
_MONTH_FIRST = re.compile(rf"{_WEEKDAY}{_WORD}[-/ ]?{_NTH}[-/, ]{{1,2}}{_YEAR}{_TIME}")
_YEAR_FIRST = re.compile(rf"(\d{{4}})[-/ ]{_WORD}[-/ ](\d\d?){_TIME}")
_EXCEL_EPOCH = date(1899, 12, 30)


def readings(cell: str, zone: tzinfo = UTC) -> Readings:
    """`zone` is only for seconds since 1970, which name an instant and no day."""
    if not 4 < len(cell) < 60:
        return NO_DATE
    text = (cell if cell.isascii() else unicodedata.normalize("NFKC", cell)).lstrip("'")
    if found := _PARTS.fullmatch(text):
        return _in_each_order(found[1], found[2], found[3])
    if found := _COMPACT.fullmatch(text):
        digits = found[1]
        iso = _in_each_order(digits[:4], digits[4:6], digits[6:])
        return iso if iso[0] else _in_each_order(digits[:2], digits[2:4], digits[4:])
    if re.fullmatch(r"\d{6}", text):
        return _in_each_order(text[:2], text[2:4], text[4:])
    only = _named(text) or _counted(text, zone)
    return only, only, only


def _in_each_order(first: str, second: str, third: str) -> Readings:
    a, b, c = int(first), int(second), int(third)
    if len(first) == 4:
        only = calendar_day(a, b, c) if a >= 100 else None
        return only, only, only
    if len(third) == 1 or (len(third) == 4 and c < 100):
        return None, None, calendar_day(a, b, c) if len(first) == 2 else None
    return calendar_day(c, b, a), calendar_day(c, a, b), calendar_day(a, b, c) if len(third) == 2 else None


def _named(text: str) -> date | None:
    for pattern, order in ((_DAY_FIRST, (3, 2, 1)), (_MONTH_FIRST, (3, 1, 2)), (_YEAR_FIRST, (1, 2, 3))):
        if found := pattern.fullmatch(text):
            year, name, day = found.group(*order)
            if month := _MONTHS.get(anyascii(name).lower()):
                return calendar_day(int(year), month, int(day))
    return None


def _counted(text: str, zone: tzinfo) -> date | None:
    if re.fullmatch(r"[3-6]\d{4}(\.\d+)?", text):
        return _EXCEL_EPOCH + timedelta(int(text[:5]))
    if re.fullmatch(r"[12]\d{9}(\d{3})?", text):
        return datetime.fromtimestamp(int(text[:10]), zone).date()
    return None


def is_date(cell: str) -> bool:
    return any(readings(cell))


def dates_in(text: str) -> list[str]:
    """The dates in a title, such as "As of March 1, 2026"."""
    words, found, start = text.split()[:40], [], 0
    while start < len(words):
        spans = ((size, " ".join(words[start : start + size]).strip(",;:()[]")) for size in (3, 2, 1))
        size, phrase = next(((size, span) for size, span in spans if len(span) > 6 and is_date(span)), (1, ""))
        found += [phrase] if phrase else []
        start += size
    return found
