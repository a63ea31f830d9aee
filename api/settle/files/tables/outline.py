"""The shape of a report: its group headings, its documents and its totals."""

import re
from collections.abc import Callable, Iterable, Iterator, MutableSequence
from typing import Literal

import msgspec
from msgspec import Struct

from settle.files.tables.amount_formats import written
from settle.files.tables.amounts import with_figures
from settle.files.tables.date_formats import is_date
from settle.files.tables.invoice_headers import BUCKET
from settle.files.tables.schema import plain
from settle.files.tables.table import TOTAL, Table, row_places

DEEPEST = 10  # headings under headings
_NO_NAME = re.compile(r"(?i):|@|^\S*\d\S*$|^(?:page|net) \d")  # a label, an address or a code
Role = Literal["document", "customer", "heading", "end_of_group", "total", "note"]


class ReportRow(Struct, kw_only=True, gc=False):
    cells: list[str]
    dated: bool = False
    has_amount: bool = False
    amount_has_digits: bool = False
    label: str = ""  # of an undated row: its first cell that is no amount
    number: str = ""
    type: str = ""
    customer: str = ""
    names_a_group: bool = False  # its label is "Total" and the name of a heading in this report

    @property
    def is_alone(self) -> bool:
        return sum(map(bool, self.cells)) == 1


class ReportOutline(Struct):
    documents: MutableSequence[int] = msgspec.field(default_factory=row_places)
    customers: list[str] = []  # for each document: its own, or the headings that it stands under
    totals: list[tuple[int, str]] = []  # with their labels
    bucketed: bool = False  # its headings are ages, such as "1 - 30 days past due"


def dated_document(row: ReportRow) -> bool:
    """A row with a date is a document, unless the date is all that it has: that is when the report was printed."""
    return row.dated and (row.has_amount or not row.is_alone)


def printed_on(row: ReportRow) -> bool:
    """What is left of the rows with a date."""
    return row.dated


def labelled_customer(row: ReportRow) -> bool:
    """Sage heads each customer's rows with labeled cells: A/C:, the code, Name:, the name."""
    return bool(_after_name_label(row.cells))


def total_with_no_amount(row: ReportRow) -> bool:
    """It ends the group that it names. Taken for a heading, it would put the next customer under this one."""
    return row.names_a_group and not row.has_amount


def heading(row: ReportRow) -> bool:
    """Words alone in their row: a customer, or an age."""
    return row.is_alone and not row.has_amount


def labelled_total(row: ReportRow) -> bool:
    """A document of a customer called Total has a number and a type."""
    is_labelled = TOTAL.match(row.label) or (row.has_amount and re.search(r"(?i)(?<! of) totals?:?$", row.label))
    return bool(is_labelled) and not (row.number and row.type)


def percentages(row: ReportRow) -> bool:
    """Each age's share of the total."""
    return row.has_amount and ("%" in "".join(row.cells) or "percentage" in row.label.lower())


def undated_document(row: ReportRow) -> bool:
    """It is one, so that its missing date is refused and the row is not lost."""
    return row.has_amount and bool(row.number or row.type) and any(map(str.isdigit, "".join(row.cells)))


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
    ("end_of_group", total_with_no_amount),
    ("heading", heading),
    ("total", labelled_total),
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


def outline_of(table: Table, money: list[str]) -> ReportOutline:
    outline, names = ReportOutline(), dict[str, str]()
    labels = {row[0] or next(filter(None, row), "") for row in table.rows}
    subtotaled = {_group_of(label) for label in labels if TOTAL.match(label)}
    headings = [name for row in table.title_rows[-1:] if (name := _after_name_label(row))]
    figures = {place for field in money for place in table.columns[field]}

    def with_roles() -> Iterator[tuple[ReportRow, Role]]:
        return ((row, role_of(row)) for row in _rows(table, money, figures, labels))

    rows = with_roles()
    if not table.has("customer", "customer_key") and {"heading", "customer"}.isdisjoint(r for _, r in with_roles()):
        rows = _with_headings_of_several_cells(table, rows, figures)
    for at, ((row, role), key) in enumerate(zip(rows, table.each_cell("customer_key"), strict=True)):
        if role == "document":
            name = row.customer or ":".join(headings) or key
            outline.documents.append(at)
            outline.customers.append(names.setdefault(name, name))  # held once, however many rows it has
            continue
        table.set_aside([at], "a total" if role in ("total", "end_of_group") else "a heading or a note")
        outline.totals += [(at, row.label if TOTAL.match(row.label) else "")] if role == "total" else []
        if role == "heading" and BUCKET.match((row.customer or row.label)[:100]):
            outline.bucketed = True
        else:
            headings = _headings_after(row, role, headings, subtotaled)
    return outline


def _with_headings_of_several_cells(
    table: Table, rows: Iterable[tuple[ReportRow, Role]], figures: set[int]
) -> Iterator[tuple[ReportRow, Role]]:
    """Where nothing else names a customer, the first row above each group does, beside its code, phone or terms.

    Those may stand in any column, so the row is known by having no date and no amount where a document has them.
    """
    dates = {place for field in ("issued_on", "due_on") for place in table.columns.get(field, ())}
    starts_a_group = True
    for row, role in rows:
        if starts_a_group and role != "end_of_group" and not TOTAL.match(row.label):
            names = [cell for cell in row.cells if re.search(r"[^\W\d]{3}", cell) and not _NO_NAME.search(cell)]
            has_date = any(is_date(row.cells[place]) for place in dates)
            if names and not has_date and not any(written(row.cells[place]) for place in figures):
                row.customer, role = names[0], "heading"
        starts_a_group = role in ("total", "end_of_group")
        yield row, role


def _headings_after(row: ReportRow, role: Role, headings: list[str], subtotaled: set[str]) -> list[str]:
    if role == "customer":
        return [_after_name_label(row.cells)]
    if role == "heading":
        # A heading stays open, with the next one under it, only if a subtotal will close it by name.
        return [*(name for name in headings[1 - DEEPEST :] if plain(name) in subtotaled), row.customer or row.label]
    closed = [place for place, name in enumerate(headings) if plain(name) == _group_of(row.label)]
    return headings[: closed[-1]] if closed and TOTAL.match(row.label) else headings


def _rows(table: Table, money: list[str], figures: set[int], labels: set[str]) -> Iterator[ReportRow]:
    groups = {"", *map(plain, labels)} if any(map(TOTAL.match, labels)) else set()
    fields = map(table.each_cell, ("issued_on", "due_on", "number", "type", "customer"))
    for cells, has_amount, issued, due, number, kind, name in zip(
        table.rows, with_figures(table, money), *fields, strict=True
    ):
        row = ReportRow(cells=cells, has_amount=has_amount, number=number, type=kind, customer=name)
        row.dated = (issued[:1].isdigit() and has_amount) or is_date(issued) or is_date(due)
        if not row.dated:
            row.label = next((cell for place, cell in enumerate(cells) if cell and place not in figures), "")
            row.amount_has_digits = any(letter.isdigit() for place in figures for letter in cells[place])
            row.names_a_group = bool(TOTAL.match(row.label)) and _group_of(row.label) in groups
        yield row


def _after_name_label(cells: list[str]) -> str:
    return next(filter(None, cells[cells.index("Name:") + 1 :]), "") if "Name:" in cells else ""


def _group_of(label: str) -> str:
    return plain(re.sub(r"(?i)^\W*(?:sub-?|grand )?total(?: for\b)?| with sub-customers$", "", label))
