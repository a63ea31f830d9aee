"""The day that an aging is of, by its titles or else by its file's name."""

import re
from collections.abc import Iterable, Iterator
from datetime import date, timedelta

from settle.books.fields import LAST_DAY
from settle.files.parsed import Parsed
from settle.files.tables import invoice_headers as words
from settle.files.tables.ages import is_titled_aging
from settle.files.tables.date_formats import dates_in, readings
from settle.files.tables.schema import in_words
from settle.files.tables.table import Table

LONGEST_QUIET = timedelta(45)  # from a report's newest invoice to its own date
QUIET_BEFORE_A_NAMED_DAY = timedelta(3)  # a weekend; a name may as well give a later day, on which it was saved
QUIET_BEFORE_A_MONTHS_END = timedelta(10)
_OF_ALL_THAT_IS_OPEN = re.compile(r"\b(?:(?:ar)?open|ar|receivables?|debtors)\b")
_DATE_IN_A_NAME = re.compile(r"(?<!\d)(?:\d{4}-\d\d-\d\d|\d\d?-\d\d?-(?:\d{4}|\d\d)|\d{8}|\d{6})(?!\d)")


def as_stated(table: Table) -> list[str]:
    """The report's date as its titles write it, unless the person gave one."""
    marks = ((title, mark.search(title)) for mark in (words.AS_AT, words.AS_OF) for title in table.titles)
    marked = [f"{title[found.start() :]} {title}" for title, found in marks if found]
    dated = [found for title in marked for found in dates_in(title)]
    if not dated and is_titled_aging(table):
        periods = (title.split(" to ") for title in table.titles)
        alone = [days[-1] for days in periods if all(dates_in(day) == [day] for day in days)]
        dated = alone if len(alone) == 1 else []
    return [] if table.told.as_of else dated[:1]


def only_date_in_the_titles(table: Table, issued: Iterable[date | None]) -> date | None:
    """Over a list of what is open, one date that no invoice is later than is the list's own, in any language."""
    written = {phrase for title in table.titles for phrase in dates_in(title)}
    latest = max(filter(None, issued), default=LAST_DAY)
    ways = readings(written.pop())[: 1 if table.day_first else 2] if len(written) == 1 else ()
    possible = {day for day in ways if day and latest <= day <= latest + LONGEST_QUIET}
    return possible.pop() if len(possible) == 1 else None


def date_by_name(parsed: Parsed, file_name: str) -> None:
    """A name such as aging_2026-10-31.xlsx says that the list is whole, and dates it if its invoices run up to then."""
    said = re.sub(r"[\W\d_]", " ", in_words(file_name))
    is_whole = parsed.totalled or words.AGING_TITLE.search(said) or _OF_ALL_THAT_IS_OPEN.search(said)
    if not (parsed.rows and is_whole):
        return
    latest = max(row.issued_on for row in parsed.rows)
    named = {day for text in _DATE_IN_A_NAME.findall(re.sub("[_.]", "-", file_name)) for day in _days_meant(text)}
    possible = {day for day in named if timedelta(0) <= day - latest <= _longest_quiet_before(day)}
    if len(possible) == 1:
        parsed.as_of = possible.pop()
        parsed.proved(f"Its date, {parsed.as_of}, is in the file's name, and its invoices run up to that day.")


def _days_meant(text: str) -> Iterator[date]:
    """Bare digits may be in any order, as in 103126."""
    spellings = [] if text.isdigit() and len(text) == 6 else [text]
    spellings += [f"{text[:2]}-{text[2:4]}-{text[4:]}"] if text.isdigit() else []
    return filter(None, (day for spelling in spellings for day in readings(spelling)))


def _longest_quiet_before(day: date) -> timedelta:
    return QUIET_BEFORE_A_MONTHS_END if (day + timedelta(1)).day == 1 else QUIET_BEFORE_A_NAMED_DAY
