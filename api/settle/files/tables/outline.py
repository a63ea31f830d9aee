"""The shape of a report: its group headings, its documents and its totals."""

from collections.abc import MutableSequence

import msgspec
from msgspec import Struct

from settle.files.tables.date_formats import is_date
from settle.files.tables.group_headings import (
    with_headings_of_several_cells,
    with_totals_as_headings,
    with_totals_over_ages,
)
from settle.files.tables.invoice_headers import BUCKET
from settle.files.tables.report_rows import ReportRow, Role, after_name_label, group_of, report_rows, role_of
from settle.files.tables.schema import plain
from settle.files.tables.table import TOTAL, Table, row_places

DEEPEST = 10  # headings under headings


class ReportOutline(Struct):
    documents: MutableSequence[int] = msgspec.field(default_factory=row_places)
    customers: list[str] = []  # for each document: its own, or the headings that it stands under
    keys: dict[int, str] = {}  # by document, the customer's id where only its heading has that
    totals: list[tuple[int, str]] = []  # with their labels
    totals_over: list[int] = []  # those that stand over the rows that they sum
    bucketed: bool = False  # its headings are ages, such as "1 - 30 days past due"


def outline_of(table: Table, money: list[str]) -> ReportOutline:
    outline, names = ReportOutline(), dict[str, str]()
    labels = {row[0] or next(filter(None, row), "") for row in table.rows}
    subtotaled = {group_of(label) for label in labels if TOTAL.match(label)}
    headings = [name for row in table.title_rows[-1:] if (name := after_name_label(row))]
    figures = {place for field in money for place in table.columns[field]}
    judged = ((row, role_of(row)) for row in report_rows(table, money, figures, labels))
    has_a_column = table.has("customer") or _documents_have_a_key(table)
    rows = with_totals_as_headings(with_totals_over_ages(judged), has_a_column=has_a_column)
    rows = rows if has_a_column else with_headings_of_several_cells(table, rows, figures, subtotaled)
    heading_key = ""
    for at, ((row, role), key) in enumerate(zip(rows, table.each_cell("customer_key"), strict=True)):
        if role == "document":
            name = row.customer or ":".join(headings) or key
            outline.documents.append(at)
            outline.customers.append(names.setdefault(name, name))  # held once, however many rows it has
            if heading_key and not has_a_column:
                outline.keys[at] = heading_key
            continue
        heading_key = key if role == "heading" and key != (row.customer or row.label) else heading_key
        table.set_aside([at], "a heading or a note" if role in ("customer", "heading", "note") else "a total")
        outline.totals_over += [at] if role == "total_over" else []
        outline.totals += [(at, row.label if TOTAL.match(row.label) else "")] if role == "total" else []
        if role in ("heading", "total_over") and BUCKET.match((row.customer or row.label)[:100]):
            outline.bucketed = True
        else:
            headings = _headings_after(row, role, headings, subtotaled)
    return outline


def _documents_have_a_key(table: Table) -> bool:
    """A column for the customer's id may be filled in the headings alone, with the name beside it."""
    keys, *dates = (table.each_cell(field) for field in ("customer_key", "issued_on", "due_on"))
    rows = zip(keys, *dates, strict=True) if table.has("customer_key") else ()
    return any(key and any(map(is_date, days)) for key, *days in rows)


def _headings_after(row: ReportRow, role: Role, headings: list[str], subtotaled: set[str]) -> list[str]:
    if role == "customer":
        return [after_name_label(row.cells)]
    if role == "total_over":
        return [row.customer]
    if role == "heading":
        # A heading stays open, with the next one under it, only if a subtotal will close it by name.
        return [*(name for name in headings[1 - DEEPEST :] if plain(name) in subtotaled), row.customer or row.label]
    closed = [place for place, name in enumerate(headings) if plain(name) == group_of(row.label)]
    return headings[: closed[-1]] if closed and TOTAL.match(row.label) else headings
