"""Reading remittance detail: a lockbox file, a card batch, a payer's advice, a payment service's notice.

1. The invoice column is the one whose values are on the books, beside their amounts and their customers (`sheet`).
2. Each column that could be what was paid gives a reading (`paid_column`), with its checks and totals (`outline`).
3. The reading that the sums bear out best is taken (`readings`). Where two hold equally, a person is asked.
"""

import hashlib
import re
from collections.abc import Sequence

from msgspec import Struct

from settle.files.detail import check_lines, hints, text_tables
from settle.files.detail.advices import advices_of
from settle.files.detail.cells import (
    PLACES,
    CellReader,
    DetailRow,
    amounts_of,
    decimal_mark,
    keys_in,
    with_round_amounts,
)
from settle.files.detail.on_books import LookUp, OnBooks
from settle.files.detail.paid_column import PaidColumn, candidates
from settle.files.detail.readings import TableReading
from settle.files.detail.roles import Told
from settle.files.detail.sheet import ROWS_TRIED, Sheet, headers_of, invoice_evidence, is_customer, unfolded
from settle.files.formats.advice import Advice
from settle.files.options import Mapping
from settle.runtime.errors import Invalid, TooLarge

MOST_CELLS_IN_A_ROW = 100
MOST_MONEY_COLUMNS = 30
_AN_AMOUNT = re.compile(r"\d[.,]\d\d(?![.,]?\d)")
Source = Sequence[Sequence[str]] | str  # a grid's rows, or lines of text


class NoDetail(Invalid):
    """There is no table of payments in it."""


class Detail(Struct, frozen=True, kw_only=True):
    reading: TableReading
    advices: list[Advice]
    rivals: list[TableReading] = []  # other readings that hold as well as this one

    @property
    def layout(self) -> str:
        """The same for every document with this header."""
        sheet = self.reading.sheet
        headings = [hints.words(sheet.heading(column)) for column in range(sheet.width)]
        return hashlib.sha256("|".join(headings).encode()).hexdigest()[:20]


def texts_of(source: Source) -> list[str]:
    if isinstance(source, str):
        return [*text_tables.pieces_of(source), *(part.strip() for part in re.split(r"[\t|\n]", source))]
    return [cell for row in source for cell in row if cell]


def read_detail(source: Source, look_up: LookUp, currency: str, mapping: Mapping, told: Told) -> Detail:
    """`currency` serves where neither the document nor its invoices name one."""
    _check_width(source)
    texts = texts_of(source)
    books = look_up(keys_in(texts))
    mark = mapping.decimal or decimal_mark(set(texts))
    cells = CellReader(books, mark)
    rows = _rows(source, cells)
    if mapping.units == "minor" or (mapping.units is None and _is_in_cents(rows)):
        cells = CellReader(books, mark, whole_units=10 ** (PLACES - 2))
        rows = _rows(source, cells)
    rows = unfolded(check_lines.with_tables_joined(rows))
    first, *rivals = _best_readings(rows, books, cells, told)
    return Detail(reading=first, advices=advices_of(first, currency, mapping.date_order), rivals=rivals)


def _check_width(source: Source) -> None:
    """Before any cell is read. Lines of text are as wide as they have amounts."""
    if isinstance(source, str):
        widths = (len(_AN_AMOUNT.findall(line[: text_tables.LONGEST_LINE])) for line in source.splitlines())
        is_too_wide = sum(width > MOST_CELLS_IN_A_ROW for width in widths) > 1  # one line may be a run-in list
    else:
        is_too_wide = any(sum(map(bool, row)) > MOST_CELLS_IN_A_ROW for row in source)
    if is_too_wide:
        raise TooLarge(f"Remittance detail may have up to {MOST_CELLS_IN_A_ROW} filled columns.")


def _rows(source: Source, cells: CellReader) -> list[DetailRow]:
    if isinstance(source, str):
        return text_tables.rows_of(source, cells)
    return check_lines.with_headings_parted(with_round_amounts(cells.rows(enumerate(source, 1))), cells)


def _is_in_cents(rows: list[DetailRow]) -> bool:
    """Where nothing has decimals: if whole numbers are the invoices' amounts in cents, or are padded with zeros."""
    if any(row.has("money") for row in rows):
        return False
    in_cents = in_units = 0
    for row in rows[:ROWS_TRIED]:
        owed = amounts_of(document for cell in row.cells for document in cell.documents)
        figures = [abs(cell.amount) for cell in row.cells if cell.amount]
        in_cents += any(figure // 100 in owed for figure in figures)
        in_units += any(figure in owed for figure in figures)
    if in_cents or in_units:
        return in_cents > in_units
    amounts = [
        at for row in headers_of(rows) for at, cell in enumerate(row.cells) if hints.suggests(cell.text, hints.AMOUNT)
    ]
    return any(re.fullmatch(r"0\d{6,}", row[at].text) for row in rows[:ROWS_TRIED] for at in amounts)


def _best_readings(rows: list[DetailRow], books: OnBooks, cells: CellReader, told: Told) -> list[TableReading]:
    readings: list[TableReading] = []
    for number in [told["number"]] if "number" in told else _invoice_columns(rows[:ROWS_TRIED], books):
        sheet = Sheet(rows, books, number)
        if sheet.sure_items:
            readings += _readings_of(sheet, cells, told)
    has_unpaid = any(reading.unpaid for reading in readings)
    readings = [reading for reading in readings if reading.payments and reading.total]
    if not readings and has_unpaid:
        raise NoDetail("Every row in it is marked as declined, refunded, returned or on hold, so it pays nothing.")
    if not readings:
        raise NoDetail("It has no table of invoices or checks with amounts.")
    best = max(reading.support for reading in readings)
    by_outcome = {reading.outcome: reading for reading in readings if reading.support == best}
    return list(by_outcome.values())[::-1]


def _readings_of(sheet: Sheet, cells: CellReader, told: Told) -> list[TableReading]:
    """One column less another is tried only where no one column is borne out."""
    if len(sheet.money_columns) > MOST_MONEY_COLUMNS:
        raise TooLarge(f"Remittance detail may have up to {MOST_MONEY_COLUMNS} columns of amounts. Remove some.")
    possible = _likeliest_on_first_rows(sheet, cells, told)
    plain = [TableReading(sheet, paid, cells, told) for paid in possible if not paid.less]
    if any(
        reading.support.adds_up and (reading.support.proved_checks or reading.support.at_the_bank) for reading in plain
    ):
        return plain
    return plain + [TableReading(sheet, paid, cells, told) for paid in possible if paid.less]


def _likeliest_on_first_rows(sheet: Sheet, cells: CellReader, told: Told) -> list[PaidColumn]:
    """In a long table of checks, the first of them show which column sums to their amounts."""
    possible = _paid_columns(sheet, told)
    if (
        len(sheet.rows) <= 2 * ROWS_TRIED
        or not (top := Sheet(sheet.rows[:ROWS_TRIED], sheet.books, sheet.number)).sure_items
    ):
        return possible
    proved = {paid: TableReading(top, paid, cells, told).support.proved_checks for paid in possible}
    return [paid for paid in possible if proved[paid] == max(proved.values())]


def _paid_columns(sheet: Sheet, told: Told) -> list[PaidColumn]:
    found = candidates(sheet)
    if "amount" not in told:
        return [paid for paid in found if paid.column is None or paid.column != told.get("payment_amount")] or found
    return [paid for paid in found if (paid.column, paid.less) == (told["amount"], ())] or [PaidColumn(told["amount"])]


def _invoice_columns(rows: list[DetailRow], books: OnBooks) -> Sequence[int | None]:
    """By the books. A header serves where they know none of its numbers, or know one only as luck would have it."""
    header = [DetailRow(0, []), *headers_of(rows)][-1]
    named = _headed_as_invoices(header)
    with_money = [row for row in rows if row.has("money")]
    has_payers = any(is_customer(books, cell) for row in with_money for cell in row.cells)
    if best := _columns_on_the_books(rows, header, may_be_luck=bool(named) or has_payers):
        return [column for column in best if column in named] or best
    if named:
        filled = any(row[named[0]].kind in ("identifier", "money") for row in rows if row.number > header.number)
        return [named[0] if filled else None]
    if has_payers or any(hints.suggests(cell.text, hints.PAYER) for cell in header.cells):
        return [None]
    return _numbered_columns(with_money) or [None]


def _columns_on_the_books(rows: list[DetailRow], header: DetailRow, *, may_be_luck: bool) -> list[int]:
    evidence = invoice_evidence(rows)
    most = max(evidence.values(), default=0)
    best = [column for column, weight in sorted(evidence.items()) if weight == most]
    of_checks = any(hints.suggests(header[column].text, hints.CHECK_NUMBER) for column in best)
    return [] if most == 1 and (may_be_luck or of_checks) else best


def _headed_as_invoices(header: DetailRow) -> list[int]:
    named = [at for at, cell in enumerate(header.cells) if _heads_invoice_numbers(cell.text)]
    return named or [at for at, cell in enumerate(header.cells) if hints.suggests(cell.text, hints.DOCUMENT)]


def _numbered_columns(rows: list[DetailRow]) -> list[int | None]:
    return [*sorted({at for row in rows for at, cell in enumerate(row.cells) if cell.kind == "identifier"})]


def _heads_invoice_numbers(heading: str) -> bool:
    return hints.suggests(heading, hints.INVOICE) and not hints.suggests(heading, hints.DATE, hints.AMOUNT)
