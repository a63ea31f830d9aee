"""The ways in which a table could say what was paid on each row."""

from collections.abc import Iterable, Iterator

from msgspec import Struct

from settle.files.detail import hints
from settle.files.detail.cells import DetailRow, amounts_of
from settle.files.detail.sheet import ROWS_TRIED, Sheet, documents_in

MOST_AMOUNT_COLUMNS = 8


class PaidColumn(Struct, frozen=True):
    """`column`, less `less` where the table gives no net amount. With no column, the rows give no amounts."""

    column: int | None
    less: tuple[int, ...] = ()
    sign: int = 1  # -1 where the payer prints its own ledger, in which our invoices are credits

    def written(self, row: DetailRow) -> int | None:
        amount = row[self.column].amount
        if self.less and (taken := _sum(row[column].amount or 0 for column in self.less)):
            return self.sign * (amount or 0) - taken
        return None if amount is None else self.sign * amount


def candidates(sheet: Sheet) -> list[PaidColumn]:
    """Each column with an amount for most invoices; then each of those less others, as gross less deduction."""
    columns = sorted(sorted(sheet.money_columns, key=sheet.holds_what_is_owed)[-MOST_AMOUNT_COLUMNS:])
    invoices = [row for row in sheet.sure_items[:ROWS_TRIED] if not is_credit(sheet, row)] or sheet.sure_items
    filled = [column for column in columns if sum(bool(row[column].amount) for row in invoices) * 2 > len(invoices)]
    signs = {column: -1 if sum(row[column].amount or 0 for row in invoices) < 0 else 1 for column in columns}
    plain = [PaidColumn(column, sign=signs[column]) for column in filled]
    return [*plain, *_differences(sheet, plain, columns, invoices)] or [PaidColumn(None)]


def _differences(
    sheet: Sheet, plain: list[PaidColumn], columns: list[int], invoices: list[DetailRow]
) -> Iterator[PaidColumn]:
    sizes = {column: _sum(row[column].amount or 0 for row in sheet.body) for column in columns}
    may_be_taken = [column for column in columns if sizes[column] and not _is_what_is_owed(sheet, column, invoices)]
    for gross in plain:
        smaller = tuple(column for column in may_be_taken if sizes[column] < sizes[gross.column or 0])
        for less in filter(None, dict.fromkeys((*((column,) for column in smaller), smaller))):
            paid = PaidColumn(gross.column, less, gross.sign)
            if sum((paid.written(row) or 0) > 0 for row in invoices) * 2 > len(invoices):
                yield paid


def _is_what_is_owed(sheet: Sheet, column: int, invoices: list[DetailRow]) -> bool:
    """The invoices' own amounts are no deduction: taking them from checks that overpay would leave only the excess."""
    owed = sum(row[column].amount in amounts_of(row[sheet.number].documents) for row in invoices)
    return owed * 2 > len(invoices)


def is_credit(sheet: Sheet, row: DetailRow) -> bool:
    """A credit note on the books, or a row that calls itself one."""
    if named := documents_in(row[sheet.number]):
        return all(document.is_credit for cell in named for document in cell.documents)
    return any(cell.kind == "words" and hints.CREDIT.match(hints.words(cell.text)) for cell in row.cells)


def is_a_remainder(sheet: Sheet, column: int | None) -> bool:
    """Whether it is another column less the smaller ones, as net is gross less discount and deduction."""
    rows = [row for row in sheet.body[:ROWS_TRIED] if row[sheet.number].text and row[column].amount is not None]
    figures = {at: [row[at].amount or 0 for row in rows] for at in sheet.money_columns}
    own = figures.pop(column, []) if column is not None else []
    smaller = [other for other in figures.values() if _sum(other) < _sum(own)]
    larger = [other for other in figures.values() if _sum(other) > _sum(own)]
    taken = [list(map(_sum, zip(*some, strict=True))) for some in (smaller, *([one] for one in smaller))]
    return any([abs(gross - net) for gross, net in zip(other, own, strict=True)] in taken for other in larger)


def _sum(amounts: Iterable[int]) -> int:
    return sum(map(abs, amounts))


def exceeds_invoices(sheet: Sheet, paid: PaidColumn) -> int:
    """On how many rows it would pay more than was ever owed."""
    owed = ((paid.written(row), amounts_of(row[sheet.number].documents)) for row in sheet.sure_items[:ROWS_TRIED])
    return sum((amount or 0) > max(amounts) for amount, amounts in owed if amounts)


def named_deductions(sheet: Sheet, paid: PaidColumn) -> int:
    """How many columns it takes off the invoices' own amounts, if their headers all say that they are kept back."""
    named = (hints.suggests(sheet.heading(column), hints.DEDUCTION, hints.DISCOUNT) for column in paid.less)
    if not (paid.less and all(named)) or hinted_rank(sheet, paid.column) > 0:
        return 0
    lowered = (row for row in sheet.sure_items[:ROWS_TRIED] if any(row[column].amount for column in paid.less))
    owed = [abs(row[paid.column].amount or 0) in amounts_of(row[sheet.number].documents) for row in lowered]
    return len(paid.less) if owed and all(owed) else 0


def hinted_rank(sheet: Sheet, column: int | None) -> int:
    """How much its header sounds like what was paid."""
    heading = sheet.heading(column)
    if hints.suggests(
        heading, hints.DEDUCTION, hints.DISCOUNT, hints.FEE, hints.OWED, hints.EARLIER, hints.PART_OF_THE_PRICE
    ):
        return int(hints.suggests(heading, hints.NET)) * 4 - 1
    if hints.suggests(heading, hints.CHECK_AMOUNT):
        return 1
    return 2 * hints.suggests(heading, hints.PAID) + hints.suggests(heading, hints.NET)
