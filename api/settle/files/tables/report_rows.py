"""What each row of a report is, judged by itself: a document, a heading, a total or a note."""

import re
from collections.abc import Callable, Iterator
from typing import Literal

from msgspec import Struct

from settle.files.tables.amounts import with_figures
from settle.files.tables.date_formats import is_date
from settle.files.tables.schema import plain
from settle.files.tables.table import TOTAL, Table

_PAGE_NUMBER = re.compile(r"(?i)\bpage\W*\d+(?:\W*(?:of )?\d+)?")
_TOTAL_LABEL = re.compile(r"(?i)\btotals?:$")
_A_COUNT = re.compile(r"\d+ [^\W\d]{4,}(?:\(s\))?")  # "12 invoices"
_NAME_LABEL = re.compile(r"(?i)(?:customer )?name ?: *")
Role = Literal["document", "customer", "heading", "end_of_group", "total", "total_over", "note"]


class ReportRow(Struct, kw_only=True, gc=False):
    cells: list[str]
    dated: bool = False
    has_amount: bool = False
    amount_has_digits: bool = False
    label: str = ""  # of an undated row: a cell such as "Totals:", or else its first that is no amount
    number: str = ""
    type: str = ""
    customer: str = ""
    repeats_a_title: bool = False  # or is only a page's number
    names_a_group: bool = False  # its label is "Total" and the name of a heading in this report

    @property
    def is_alone(self) -> bool:
        return sum(map(bool, self.cells)) == 1


def dated_document(row: ReportRow) -> bool:
    """A row with a date is a document, unless the date is all that it has: that is when the report was printed."""
    return row.dated and (row.has_amount or not row.is_alone)


def printed_on(row: ReportRow) -> bool:
    """What is left of the rows with a date."""
    return row.dated


def labelled_customer(row: ReportRow) -> bool:
    """Sage heads each customer's rows with labeled cells: A/C:, the code, Name:, the name."""
    return bool(after_name_label(row.cells))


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
    is_numbered = row.type or (row.number and not _A_COUNT.fullmatch(row.number))
    return row.has_amount and bool(is_numbered) and any(map(str.isdigit, "".join(row.cells)))


def unlabelled_total(row: ReportRow) -> bool:
    """Amounts with no date or number. The reader makes sure that they are the sum of the rows above."""
    return row.amount_has_digits


def named_heading(row: ReportRow) -> bool:
    """A customer's name, with its phone or its id beside it."""
    return bool(row.customer)


RULES: tuple[tuple[Role, Callable[[ReportRow], bool]], ...] = (
    ("document", dated_document),
    ("note", printed_on),
    ("customer", labelled_customer),
    ("note", page_top),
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
    titles = {"", *map(_without_page_number, table.title_rows)}
    fields = map(table.each_cell, ("issued_on", "due_on", "number", "type", "customer"))
    for cells, has_amount, issued, due, number, kind, name in zip(
        table.rows, with_figures(table, money), *fields, strict=True
    ):
        row = ReportRow(cells=cells, has_amount=has_amount, number=number, type=kind, customer=name)
        row.dated = (issued[:1].isdigit() and has_amount) or is_date(issued) or is_date(due)
        if not row.dated:
            words = (cell for place, cell in enumerate(cells) if cell and place not in figures)
            row.label = next(filter(_TOTAL_LABEL.search, cells), None) or next(words, "")
            row.amount_has_digits = any(letter.isdigit() for place in figures for letter in cells[place])
            row.repeats_a_title = not has_amount and _without_page_number(cells) in titles
            row.names_a_group = bool(TOTAL.match(row.label)) and group_of(row.label) in groups
        yield row


def after_name_label(cells: list[str]) -> str:
    """In the label's own cell, or the next that is filled."""
    for place, cell in enumerate(cells):
        if label := _NAME_LABEL.match(cell):
            return cell[label.end() :] or next(filter(None, cells[place + 1 :]), "")
    return ""


def _without_page_number(cells: list[str]) -> str:
    return _PAGE_NUMBER.sub("", "".join(cells)).strip(" -").casefold()


def group_of(label: str) -> str:
    return plain(re.sub(r"(?i)^\W*(?:sub-?|grand )?total(?: for\b)?| with sub-customers$", "", label))
