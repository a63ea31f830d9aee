"""Customers' headings that only their place among a report's rows gives away."""

import re
from collections.abc import Iterable, Iterator
from itertools import chain, pairwise

from settle.files.tables.amount_formats import written
from settle.files.tables.date_formats import is_date
from settle.files.tables.report_rows import ReportRow, Role
from settle.files.tables.table import TOTAL, Table

_NO_NAME = re.compile(r"(?i):|@|^\S*\d\S*$|^(?:page|net) \d")  # a label, an address or a code
Rows = Iterable[tuple[ReportRow, Role]]


def with_headings_of_several_cells(table: Table, rows: Rows, figures: set[int]) -> Iterator[tuple[ReportRow, Role]]:
    """Where no column names the customer, the first row above each group does, beside its code, phone or terms.

    Those may stand in any column, so the row is known by having no date and no amount where a document has them.
    With no subtotal before it, it must begin as the last heading did, or it is a remark on the invoice above.
    """
    dates = {place for field in ("issued_on", "due_on") for place in table.columns.get(field, ())}
    above: Role = "total"  # the last row that was no note
    last_start: list[bool] = []  # which cells of the last such heading are filled, up to its name
    for row, role in rows:
        place = None if row.repeats_a_title or role == "customer" else _place_of_a_name(row, dates, figures)
        start = [] if place is None else [bool(cell) for cell in row.cells[: place + 1]]
        follows_a_total = above in ("total", "end_of_group") and not row.is_alone
        if place is not None and (follows_a_total or (above == "document" and start == last_start)):
            row.customer, role, last_start = row.cells[place], "heading", start
        elif last_start and above == "heading" and role not in ("document", "customer") and not row.has_amount:
            role = "note"  # its address, its contact
        above = above if role == "note" else role
        yield row, role


def _place_of_a_name(row: ReportRow, dates: set[int], figures: set[int]) -> int | None:
    has_date = any(is_date(row.cells[place]) for place in dates)
    if has_date or TOTAL.match(row.label) or any(written(row.cells[place]) for place in figures):
        return None
    named = (re.search(r"[^\W\d]{3}", cell) and not _NO_NAME.search(cell) for cell in row.cells)
    return next((place for place, is_name in enumerate(named) if is_name), None)


def with_totals_as_headings(rows: Rows) -> Iterator[tuple[ReportRow, Role]]:
    """A customer's total may stand over its documents, which then name no customer themselves."""
    end: tuple[ReportRow, Role] = (ReportRow(cells=[]), "note")
    for (row, role), (below, its_role) in pairwise(chain(rows, [end])):
        is_over = role == "total" and its_role == "document" and not below.customer
        yield row, "total_over" if is_over and row.customer and not TOTAL.match(row.customer) else role
