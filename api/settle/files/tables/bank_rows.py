"""Which rows of a bank table are booked lines, and what the others are."""

import re
from collections.abc import Callable
from itertools import pairwise
from typing import Literal

from msgspec import Struct

from settle.files.tables import bai_codes
from settle.files.tables.amount_formats import is_blank
from settle.files.tables.amounts import with_figures
from settle.files.tables.bank_headers import (
    BALANCE,
    BOOKING,
    CLOSING,
    MONEY,
    NOT_BOOKED,
    OPENING,
    SECTION,
    SHOP,
    SUMMARY,
)
from settle.files.tables.columns import NO
from settle.files.tables.date_formats import dates_in, is_date
from settle.files.tables.table import TOTAL, Table

Role = Literal["summary", "not_booked", "opening", "closing", "total", "note", "line", "no_amount", "more_text"]
_ENDS_IN_TOTAL = re.compile(r"(?i)^\w+ totals?:?$")
_SET_ASIDE: dict[Role, str] = {
    "summary": "a summary under the lines",
    "not_booked": "pending or failed",
    "opening": "an opening balance",
    "closing": "a closing balance",
    "total": "a total",
    "note": "a heading or a note",
    "no_amount": "a note between balances that follow",
}


class BankRow(Struct, gc=False):
    at: int
    cells: list[str]
    day: str
    dated: bool
    has_amount: bool
    words: str
    labels: list[str]  # the cells that could name it a balance or a total
    unbooked: bool  # by its status, a mark, or the heading that it is under
    bai_code: str = ""


class BankRows(Struct):
    """A table's rows by what they are. While they are being sorted, it holds those above."""

    table: Table
    lines: list[int] = []
    more_text: dict[int, list[str]] = {}  # by the line that it continues
    totals: list[int] = []
    opening: list[list[str]] = []
    closing: list[list[str]] = []
    no_amount: list[int] = []  # dated rows that only the balances around them can show to be notes
    not_booked: int = 0
    in_summary: bool = False
    last: Role = "note"


def in_the_summary(row: BankRow, above: BankRows) -> bool:
    """The lines may give way to a summary, which has columns of its own."""
    begins = not row.dated and any(map(SUMMARY.match, row.labels))
    return (above.in_summary or begins) and not is_date(row.day)


def not_booked(row: BankRow, _: BankRows) -> bool:
    """Some banks print Pending in place of the date."""
    return row.unbooked or (row.day[:1].isalpha() and bool(NOT_BOOKED.match(row.day)))


def opening_balance(row: BankRow, _: BankRows) -> bool:
    """It may be dated, and have its figure in the amount's column."""
    return row.bai_code == bai_codes.OPENING_LEDGER or any(map(OPENING.match, row.labels))


def closing_balance(row: BankRow, above: BankRows) -> bool:
    """Unless it is a payment to the shop New Balance."""
    if row.bai_code == bai_codes.CLOSING_LEDGER:
        return True
    return any(map(CLOSING.match, row.labels)) and not (row.dated and row.has_amount and _is_shop(row, above))


def total(row: BankRow, _: BankRows) -> bool:
    """It has no date, since a dated row that begins with Total may be a fuel station's."""
    dated = row.dated and (not row.day[:1].isalpha() or is_date(row.day))
    return not dated and any(TOTAL.match(label) or _ENDS_IN_TOTAL.search(label) for label in row.labels[:1])


def another_balance(row: BankRow, _: BankRows) -> bool:
    """Such as the available balance, named where the date would be, or any other that its code calls a summary."""
    return bai_codes.is_a_summary(row.bai_code) or (not row.dated and bool(BALANCE.match(row.day)))


def line(row: BankRow, above: BankRows) -> bool:
    """It has an amount. One with no date is a line too, so that it is refused and not lost."""
    return row.has_amount and (row.dated or bool(above.lines) or any(map(str.isdigit, "".join(row.cells))))


def dated_with_no_amount(row: BankRow, _: BankRows) -> bool:
    """Its amount may have been lost, unless it only gives a balance or a date."""
    is_note = sum(map(bool, row.cells)) == 1 or BALANCE.search(" ".join(row.labels))
    return is_date(row.day) and not is_note


def continues_a_line(row: BankRow, above: BankRows) -> bool:
    """Bare text under a line is the rest of its description."""
    return not row.day and above.last in ("line", "more_text")


RULES: tuple[tuple[Role, Callable[[BankRow, BankRows], bool]], ...] = (
    ("summary", in_the_summary),
    ("not_booked", not_booked),
    ("opening", opening_balance),
    ("closing", closing_balance),
    ("total", total),
    ("note", another_balance),
    ("line", line),
    ("no_amount", dated_with_no_amount),
    ("more_text", continues_a_line),
)


def sort_rows(table: Table) -> BankRows:
    rows = BankRows(table)
    rows.opening += [_part_for(OPENING, row) for row in table.title_rows if any(map(OPENING.match, row))]
    rows.closing += [_part_for(CLOSING, row) for row in table.title_rows if any(map(CLOSING.match, row))]
    facts = zip(
        table.cells("date"), with_figures(table, MONEY), table.cells("narration"), _unbooked(table), strict=True
    )
    codes = bai_codes.codes_of(table)
    for at, (cells, (day, has_amount, words, unbooked)) in enumerate(zip(table.rows, facts, strict=True)):
        dated = day[-1:].isdigit() or is_date(day)
        whole = dated and has_amount and words
        labels = [words] if whole else [cell for cell in cells if cell.lstrip("#")[:1].isalpha()]
        row = BankRow(at, cells, day, dated, has_amount, words, labels, unbooked, codes[at])
        _file(rows, row, role_of(row, rows))
    return rows


def _part_for(label: re.Pattern[str], row: list[str]) -> list[str]:
    """One title may give both balances, each after its label."""
    starts = [place for place, cell in enumerate(row) if OPENING.match(cell) or CLOSING.match(cell)]
    parts = (row[start:end] for start, end in pairwise([*starts, len(row)]) if label.match(row[start]))
    return list(filter(None, next(parts))) if len(starts) > 1 else row


def role_of(row: BankRow, above: BankRows) -> Role:
    for role, fits in RULES:
        if fits(row, above):
            return role
    return "note"


def _file(rows: BankRows, row: BankRow, role: Role) -> None:
    rows.last = role
    match role:
        case "line":
            rows.lines.append(row.at)
        case "more_text":
            rows.more_text.setdefault(rows.lines[-1], []).append(" ".join(filter(None, row.cells)))
        case "summary":
            rows.in_summary = True
        case "not_booked":
            rows.not_booked += row.has_amount
        case "opening":
            rows.opening.append(row.cells)
        case "closing":
            rows.closing.append(row.cells)
        case "total":
            rows.totals.append(row.at)
        case "no_amount":
            rows.no_amount.append(row.at)
    if role in _SET_ASIDE:
        rows.table.set_aside([row.at], _SET_ASIDE[role])


def _is_shop(row: BankRow, above: BankRows) -> bool:
    """A closing balance quotes no number, and is not among the lines unless an opening one began them."""
    if not SHOP.match(row.words):
        return False
    last = row.words.rpartition(" ")[2].lstrip("#")
    if last.isdigit() and not (is_date(last) or dates_in(row.words)):
        return True
    below = range(row.at + 1, min(row.at + 4, len(above.table.rows)))
    return bool(above.lines) and not above.opening and any(map(is_date, above.table.cells("date", below)))


def _unbooked(table: Table) -> list[bool]:
    """For each row: by a status, by a column that marks pending or booked lines, or by the heading that it is under."""
    found = _under_a_pending_heading(table)
    for field in ("status", "pending", "booked"):
        for place in table.columns.get(field, ()):
            cells = [row[place] for row in table.rows]
            words = {cell for cell in set(cells) if _says_unbooked(table, field, place, cell)}
            found = [known or cell in words for known, cell in zip(found, cells, strict=True)]
    return found


def _says_unbooked(table: Table, field: str, place: int, cell: str) -> bool:
    if field == "status":
        return (BOOKING.told(table, place, cell) or BOOKING.known(cell)) == "not_booked"
    marked = not is_blank(cell) and cell.lower() not in NO
    return marked == (field == "pending")


def _under_a_pending_heading(table: Table) -> list[bool]:
    found = [False] * len(table.rows)
    alone = ((at, row[0]) for at, row in enumerate(table.rows) if row[0][:1].isalpha() and not any(row[1:]))
    headings = [(at, bool(section[1])) for at, words in alone if (section := SECTION.match(words))]
    for (start, pending), (end, _) in pairwise([*headings, (len(found), False)]):
        if pending and end - start < len(found):  # over all the rows, it may be an empty section's
            found[start:end] = [True] * (end - start)
    return found
