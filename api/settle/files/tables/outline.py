"""The shape of a report: its group headings, its documents and its totals."""

from collections.abc import MutableSequence

import msgspec
from msgspec import Struct

from settle.files.tables.customer_headings import CustomerHeadings
from settle.files.tables.invoice_headers import BUCKET
from settle.files.tables.report_rows import ReportRow, Role, Rows, group_of, report_rows, role_of
from settle.files.tables.schema import plain
from settle.files.tables.table import TOTAL, Table, row_places
from settle.files.tables.totals_over import with_totals_over_ages, with_totals_over_customers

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
    figures = {place for field in money for place in table.columns[field]}
    judged = with_totals_over_ages((row, role_of(row)) for row in report_rows(table, money, figures, labels))
    rows, headings = _with_customers(table, judged, subtotaled)
    heading_key = ""
    for at, ((row, role), key) in enumerate(zip(rows, table.each_cell("customer_key"), strict=True)):
        if role == "document":
            name = row.customer or ":".join(headings) or key
            outline.documents.append(at)
            outline.customers.append(names.setdefault(name, name))  # held once, however many rows it has
            if heading_key and not (key or row.customer):
                outline.keys[at] = heading_key
            continue
        if role in ("heading", "total_over"):
            heading_key = key if key != (row.customer or row.label) else ""
        table.set_aside([at], "a heading or a note" if role in ("heading", "note") else "a total")
        outline.totals_over += [at] if role == "total_over" else []
        outline.totals += [(at, row.label if TOTAL.match(row.label) else "")] if role == "total" else []
        if role in ("heading", "total_over") and BUCKET.match((row.customer or row.label)[:100]):
            outline.bucketed = True
        else:
            headings = _headings_after(row, role, headings, subtotaled)
    return outline


def _with_customers(table: Table, rows: Rows, subtotaled: set[str]) -> tuple[Rows, list[str]]:
    """The rows with their customers' headings marked, and the heading that is above the header, if any."""
    if any(column.values for column in table.held(table.sample, "customer")):
        return with_totals_over_customers(rows), []
    headings = CustomerHeadings(table.title_rows, rows, subtotaled)
    for keys in table.held(table.sample, "customer_key"):
        if headings.are_evident and len(keys.values) > headings.count and not table.is_told("customer_key"):
            table.release(keys)  # there are more of them than customers, as of the customer's own order numbers
    return headings.rows(), [headings.above_the_header] if headings.above_the_header else []


def _headings_after(row: ReportRow, role: Role, headings: list[str], subtotaled: set[str]) -> list[str]:
    if role == "total_over":
        return [row.customer]
    if role == "heading":
        # A heading stays open, with the next one under it, only if a subtotal will close it by name.
        return [*(name for name in headings[1 - DEEPEST :] if plain(name) in subtotaled), row.customer or row.label]
    closed = [place for place, name in enumerate(headings) if plain(name) == group_of(row.label)]
    return headings[: closed[-1]] if closed and TOTAL.match(row.label) else headings
