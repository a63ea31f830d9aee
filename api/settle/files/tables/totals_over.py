"""Totals that stand over the rows that they sum."""

from itertools import chain, pairwise

from settle.files.tables.invoice_headers import BUCKET
from settle.files.tables.report_rows import ReportRow, Role, Rows
from settle.files.tables.table import TOTAL


def with_totals_over_ages(rows: Rows) -> Rows:
    """An age's heading may carry the total of the rows under it. A report that is laid out so begins with one."""
    is_so = None
    for row, role in rows:
        heads_an_age = role == "total" and bool(BUCKET.match(row.label[:100]))
        is_so = heads_an_age if is_so is None and role != "note" else is_so
        yield row, "total_over" if is_so and heads_an_age else role


def with_totals_over_customers(rows: Rows) -> Rows:
    """The column of customers may be filled on a customer's total, and not on the documents under that."""
    end: tuple[ReportRow, Role] = (ReportRow(cells=[]), "note")
    for (row, role), (below, _) in pairwise(chain(rows, [end])):
        is_named = role == "total" and row.has_figures and row.customer and not TOTAL.match(row.customer)
        yield row, "total_over" if is_named and below.dated and not below.customer else role
