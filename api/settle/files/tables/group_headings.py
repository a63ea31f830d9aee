"""Customers' headings that only their place among a report's rows gives away."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import chain, islice, pairwise

from settle.customers.rules.names import ends_in_legal_form
from settle.files.tables.amount_formats import written
from settle.files.tables.date_formats import is_date
from settle.files.tables.invoice_headers import BUCKET
from settle.files.tables.report_rows import ReportRow, Role
from settle.files.tables.schema import plain
from settle.files.tables.table import TOTAL, Table

_NO_NAME = re.compile(r"(?i):|@|^\S*\d\S*$|^(?:page|net) \d")  # a label, an address or a code
ROWS_SAMPLED = 2_000
Rows = Iterable[tuple[ReportRow, Role]]


def with_headings_of_several_cells(
    table: Table, rows: Rows, figures: set[int], subtotaled: set[str]
) -> Iterator[tuple[ReportRow, Role]]:
    """Where no column names the customer, the first row above each group does, beside its code, phone or terms.

    Those may stand in any column, so the row is known by having no date and no amount where a document has them.
    With no subtotal before it, it must begin as the last heading did, or it is a remark on the invoice above.
    """
    dates = {place for field in ("issued_on", "due_on") for place in table.columns.get(field, ())}
    usual = _column_of_companies(table, dates, subtotaled)
    above: Role = "total"  # the last row that was no note
    last_start: list[bool] = []  # which cells of the last such heading are filled, up to its first name
    for row, role in rows:
        places = [] if row.repeats_a_title or role == "customer" else _places_of_names(row, dates, figures)
        place = usual if usual in places else next(iter(places), None)
        start = [bool(cell) for cell in row.cells[: places[0] + 1]] if places else []
        follows_a_total = above in ("total", "end_of_group") and not row.is_alone
        if place is not None and (follows_a_total or (above == "document" and start == last_start)):
            row.customer, role, last_start = row.cells[place], "heading", start
        elif last_start and above == "heading" and role not in ("document", "customer") and not row.has_amount:
            role = "note"  # its address, its contact
        elif above == role == "heading" and place is None and plain(row.label) not in subtotaled:
            role = "note"  # its code or its phone, alone in a row
        above = above if role == "note" else role
        yield row, role


def _column_of_companies(table: Table, dates: set[int], subtotaled: set[str]) -> int | None:
    """Where a heading also names a person or a town, the customer is the name that a subtotal repeats, or that ends
    as a company's does."""
    undated = (row for row in islice(table.rows, ROWS_SAMPLED) if not any(is_date(row[place]) for place in dates))
    companies = Counter(
        place
        for row in undated
        for place, cell in enumerate(row)
        if _is_a_name(cell) and not TOTAL.match(cell) and (plain(cell) in subtotaled or ends_in_legal_form(cell))
    )
    return max(companies, key=lambda place: (companies[place], -place), default=None)


def _places_of_names(row: ReportRow, dates: set[int], figures: set[int]) -> list[int]:
    has_date = any(is_date(row.cells[place]) for place in dates)
    unlabeled = (place for place in figures if not _is_a_label(row.cells[place - 1]))  # not "Credit limit: 5,000"
    if has_date or TOTAL.match(row.label) or any(written(row.cells[place]) for place in unlabeled):
        return []
    return [place for place, cell in enumerate(row.cells) if _is_a_name(cell)]


def _is_a_label(cell: str) -> bool:
    return cell.endswith(":") and "total" not in cell.lower() and "balance" not in cell.lower()


def _is_a_name(cell: str) -> bool:
    return bool(re.search(r"[^\W\d]{3}", cell)) and not _NO_NAME.search(cell)


def with_totals_as_headings(rows: Rows, *, has_a_column: bool) -> Iterator[tuple[ReportRow, Role]]:
    """A customer's total may stand over its documents, which then name no customer themselves.

    With no column of customers, its name is its first cell, and a report that is laid out so begins with such a row.
    """
    end: tuple[ReportRow, Role] = (ReportRow(cells=[]), "note")
    may_be_so, is_first = True, True
    for (row, role), (below, _) in pairwise(chain(rows, [end])):
        name = row.customer if has_a_column else row.label
        is_undated_sum = row.amount_has_digits and (role == "total" or (role == "document" and not has_a_column))
        is_over = is_undated_sum and below.dated and not below.customer and _is_a_name(name) and not TOTAL.match(name)
        if is_over and may_be_so:
            row.customer, role = name, "total_over"
        if is_first and role != "note":
            may_be_so, is_first = has_a_column or role == "total_over", False
        yield row, role


def with_totals_over_ages(rows: Rows) -> Iterator[tuple[ReportRow, Role]]:
    """An age's heading may carry the total of the rows under it. A report that is laid out so begins with one."""
    is_so = None
    for row, role in rows:
        heads_an_age = role == "total" and bool(BUCKET.match(row.label[:100]))
        is_so = heads_an_age if is_so is None and role != "note" else is_so
        yield row, "total_over" if is_so and heads_an_age else role
