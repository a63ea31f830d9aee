"""What each row of a report is, judged by itself: a document, a heading, a total or a note."""

import re
from collections.abc import Callable, Iterable, Iterator
from typing import Literal

from msgspec import Struct

from settle.files.tables.amount_formats import written
from settle.files.tables.amounts import with_figures
from settle.files.tables.date_formats import is_date
from settle.files.tables.invoice_headers import TYPES
from settle.files.tables.schema import plain
from settle.files.tables.table import TOTAL, Table

_PAGE_NUMBER = re.compile(r"(?i)\bpage\W*\d+(?:\W*(?:of )?\d+)?")
_TOTAL_LABEL = re.compile(r"(?i)\btotals?:$")
_A_COUNT = re.compile(r"\d+ [^\W\d]{4,}(?:\(s\))?")  # "12 invoices"
_LIKE_A_DATE = re.compile(r"\d+[-/. ]+\w+\W+\d|\d{5,8}$")
Role = Literal["document", "heading", "end_of_group", "total", "total_over", "note"]


class ReportRow(Struct, kw_only=True, gc=False):
    cells: list[str]
    dated: bool = False
    has_amount: bool = False
    has_figures: bool = False  # of an undated row: an amount that no label such as "Credit limit:" stands before
    label: str = ""  # of an undated row: a cell such as "Totals:", or else its first that is no amount
    number: str = ""
    type: str = ""
    customer: str = ""
    repeats_a_title: bool = False  # or is only a page's number
    names_a_group: bool = False  # its label is "Total" and the name of a heading in this report

    @property
    def is_alone(self) -> bool:
        return sum(map(bool, self.cells)) == 1


Rows = Iterable[tuple[ReportRow, Role]]


def dated_document(row: ReportRow) -> bool:
    """A row with a date is a document, unless the date is all that it has: that is when the report was printed."""
    return row.dated and (row.has_amount or not row.is_alone)


def printed_on(row: ReportRow) -> bool:
    """What is left of the rows with a date."""
    return row.dated


def page_top(row: ReportRow) -> bool:
    """A page break may fall among one customer's rows, and its titles are no new heading."""
    return row.repeats_a_title


def total_with_no_amount(row: ReportRow) -> bool:
    """It ends the group that it names. Taken for a heading, it would put the next customer under this one."""
    return row.names_a_group and not row.has_amount


def heading(row: ReportRow) -> bool:
    """Words alone in their row: a customer, or an age."""
    return row.is_alone and not row.has_amount


def labelled_total(row: ReportRow) -> bool:
    """A document of a customer called Total has a number and a type."""
    is_labelled = TOTAL.match(row.label) or (row.has_amount and re.search(r"(?i)(?<! of) totals?:?$", row.label))
    return bool(is_labelled) and (row.label.endswith(":") or not (row.number and row.type))


def labels_and_values(row: ReportRow) -> bool:
    """Such as Contact:, Phone: and Terms: under a customer's heading, which may stand in the columns of amounts."""
    return sum(cell.endswith(":") for cell in row.cells) > 1


def percentages(row: ReportRow) -> bool:
    """Each age's share of the total."""
    return row.has_amount and ("%" in "".join(row.cells) or "percentage" in row.label.lower())


def undated_document(row: ReportRow) -> bool:
    """It is one, so that its missing date is refused and the row is not lost."""
    is_numbered = any(map(str.isdigit, row.number)) and not _A_COUNT.fullmatch(row.number)
    return row.has_figures and bool(TYPES.known(row.type) or (is_numbered and (row.type or row.customer)))


def unlabelled_total(row: ReportRow) -> bool:
    """Other amounts with no date. The reader makes sure that they are the sum of some rows."""
    return row.has_figures


def named_heading(row: ReportRow) -> bool:
    """A customer's name, with its phone or its id beside it."""
    return bool(row.customer)


RULES: tuple[tuple[Role, Callable[[ReportRow], bool]], ...] = (
    ("note", page_top),
    ("document", dated_document),
    ("note", printed_on),
    ("end_of_group", total_with_no_amount),
    ("heading", heading),
    ("total", labelled_total),
    ("note", labels_and_values),
    ("note", percentages),
    ("document", undated_document),
    ("total", unlabelled_total),
    ("heading", named_heading),
)


def role_of(row: ReportRow) -> Role:
    for role, fits in RULES:
        if fits(row):
            return role
    return "note"


def report_rows(table: Table, money: list[str], figures: set[int], labels: set[str]) -> Iterator[ReportRow]:
    groups = {"", *map(plain, labels)} if any(map(TOTAL.match, labels)) else set()
    titles = {"", *map(_without_page_number, table.grid.rows[: table.start])}
    fields = map(table.each_cell, ("issued_on", "due_on", "number", "type", "customer"))
    for cells, has_amount, issued, due, number, kind, name in zip(
        table.rows, with_figures(table, money), *fields, strict=True
    ):
        row = ReportRow(cells=cells, has_amount=has_amount, number=number, type=kind, customer=name)
        row.dated = bool(_LIKE_A_DATE.match(issued) and _has_figures(cells, figures)) or is_date(issued) or is_date(due)
        if row.dated and cells[0].endswith(":"):  # in a heading, a customer's code may pass for a date
            row.dated = _has_figures(cells, figures)
        if not row.dated:
            words = (cell for place, cell in enumerate(cells) if cell and place not in figures)
            row.label = next(filter(_TOTAL_LABEL.search, cells), None) or next(words, "")
            row.has_figures = _has_figures(cells, figures)
            row.repeats_a_title = _without_page_number(cells) in titles
            row.names_a_group = bool(TOTAL.match(row.label)) and group_of(row.label) in groups
        elif not row.number:
            row.repeats_a_title = any(map(_PAGE_NUMBER.fullmatch, cells))
        yield row


def _has_figures(cells: list[str], places: set[int]) -> bool:
    return any(written(cells[place]) and not _is_labelled(cells, place) for place in places)


def _is_labelled(cells: list[str], place: int) -> bool:
    """As in "Credit limit: 5,000"."""
    before = next(filter(None, reversed(cells[max(place - 2, 0) : place])), "")
    return before.endswith(":") and not re.search("(?i)total|balance", before)


def _without_page_number(cells: list[str]) -> str:
    return " ".join(_PAGE_NUMBER.sub("", " ".join(cells)).split()).strip(" -").casefold()


def group_of(label: str) -> str:
    return plain(re.sub(r"(?i)^\W*(?:sub-?|grand )?total(?: for\b)?| with sub-customers$", "", label))
