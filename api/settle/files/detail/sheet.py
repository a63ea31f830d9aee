"""A document's rows, the column of invoice numbers among them, and the header above that."""

from collections import Counter
from collections.abc import Callable, Sequence
from functools import cached_property
from itertools import pairwise

from settle.files.detail import hints
from settle.files.detail.cells import BLANK, Cell, DetailRow, amounts_of, open_amount_of
from settle.files.detail.on_books import OnBooks, has_a_legal_form, name_key

ROWS_TRIED = 400  # to tell what the columns of a long table hold
HEADER_WITHIN = 60  # rows from the top


def documents_in(cell: Cell) -> list[Cell]:
    """The cell itself if it is a number on the books, or those of a list."""
    return [cell] if cell.documents else [part for part in cell.listed if part.documents]


def pays_in_full(row: DetailRow, column: int | None) -> bool:
    """Whether an amount in the row is just what the books have for the documents in that column."""
    named = documents_in(row[column])
    if not named:
        return False
    owed = amounts_of(named[0].documents)
    if len(named) > 1:
        owed.add(sum(open_amount_of(cell.documents[0]) for cell in named))
    figures = [*(cell for at, cell in enumerate(row.cells) if at != column), *row[column].listed]
    return any(cell.amount and abs(cell.amount) in owed for cell in figures)


def names_its_customer(row: DetailRow, column: int) -> bool:
    customers = {name_key(document.customer_name) for cell in documents_in(row[column]) for document in cell.documents}
    return any(name_key(cell.text) in customers for cell in row.cells if cell.kind == "words")


def is_customer(books: OnBooks, cell: Cell) -> bool:
    return cell.kind == "words" and name_key(cell.text) in books.customer_names


def invoice_evidence(rows: Sequence[DetailRow]) -> Counter[int]:
    """By column. Any number may be on the books by luck, so its amount or its customer beside it counts for more."""
    evidence = Counter[int]()
    for row in rows:
        for column, cell in enumerate(row.cells):
            if named := documents_in(cell):
                telling = len(named[0].text) > 3
                evidence[column] += telling + 4 * pays_in_full(row, column) + 2 * names_its_customer(row, column)
    return +evidence


def unfolded(rows: list[DetailRow]) -> list[DetailRow]:
    """ "Invoice 1, Amount 1, Invoice 2, Amount 2" across a row becomes a row for each invoice."""
    repeat = _repeating_columns(rows[:ROWS_TRIED])
    return [part for row in rows for part in _unfold(row, *repeat)] if repeat else _with_lists_joined(rows)


def _with_lists_joined(rows: list[DetailRow]) -> list[DetailRow]:
    """ "Invoice 1, Invoice 2, Invoice 3" beside the check's one amount become a list in the first of those columns."""
    spans = [span for row in rows[:ROWS_TRIED] if (span := _columns_that_add_up(row))]
    if not spans:
        return rows
    first, end = min(span.start for span in spans), max(span.stop for span in spans)

    def joined(row: DetailRow) -> DetailRow:
        numbers = tuple(cell for cell in row.cells[first:end] if cell.kind == "identifier")
        if len(numbers) < 2:
            return row
        listed = Cell(", ".join(cell.text for cell in numbers), "identifier", listed=numbers)
        return DetailRow(
            row.number, [*row.cells[:first], listed, *[BLANK] * (end - first - 1), *row.cells[end:]], row.last
        )

    return list(map(joined, rows))


def _columns_that_add_up(row: DetailRow) -> range | None:
    """Neighbors that name different documents, which together come to an amount in the row."""
    named = [at for at, cell in enumerate(row.cells) if cell.documents]
    if len({row[at].documents for at in named}) < 2 or named != list(range(named[0], named[-1] + 1)):
        return None
    owed = sum(open_amount_of(row[at].documents[0]) for at in named)
    return range(named[0], named[-1] + 1) if any(cell.amount == owed for cell in row.cells) else None


def _repeating_columns(rows: list[DetailRow]) -> tuple[int, int] | None:
    """The first column of invoices, and how far it is to each next one."""
    paid = [[column for column in range(len(row.cells)) if pays_in_full(row, column)] for row in rows]
    several = [own for row, own in zip(rows, paid, strict=True) if len({row[at].documents for at in own}) > 1]
    if not several:
        return None
    columns = sorted(set().union(*paid))
    stride = min(later - earlier for earlier, later in pairwise(columns))
    return None if any((column - columns[0]) % stride for column in columns) else (columns[0], stride)


def _unfold(row: DetailRow, first: int, stride: int) -> list[DetailRow]:
    groups = [row.cells[at : at + stride] for at in range(first, len(row.cells), stride)]
    more = [group for group in groups[1:] if group[0].kind == "identifier" and _alike(group, groups[0])]
    after = [cell for group in groups[1:] for cell in ([BLANK] * stride if group in more else group)]
    return [DetailRow(row.number, [*row.cells[:first], *group, *after]) for group in (*groups[:1], *more)] or [row]


def _alike(group: list[Cell], first: list[Cell]) -> bool:
    return any(cell.amount is not None for cell in group[1:]) == any(cell.amount is not None for cell in first[1:])


def is_header(row: DetailRow) -> bool:
    worded = [cell for cell in row.cells if cell.text and cell.amount is None and any(map(str.isalpha, cell.text))]
    filled = sum(bool(cell.text) for cell in row.cells)
    labels = any(cell.text.endswith(":") for cell in worded)
    return len(worded) == filled > 1 and not labels and not row.has("date") and not any(map(documents_in, row.cells))


def headers_of(rows: Sequence[DetailRow]) -> list[DetailRow]:
    """The rows of words above the first row of a table, the nearest last. Records of two kinds have one each."""
    headers: list[DetailRow] = []
    for row in rows[:HEADER_WITHIN]:
        if is_header(row):
            headers.append(row)
        elif headers and row.has("money") and any(map(documents_in, row.cells)):
            break
    widest = max((sum(bool(cell.text) for cell in row.cells) for row in headers), default=0)
    return [row for row in headers if sum(bool(cell.text) for cell in row.cells) * 2 > widest]


class Sheet:
    """`number` is the column of invoice numbers, or None where the payments name no invoices."""

    def __init__(self, rows: list[DetailRow], books: OnBooks, number: int | None) -> None:
        self.rows, self.books, self.number = rows, books, number
        self.width = max((len(row.cells) for row in rows), default=0)
        self.sure_items = self._sure_items()
        first = self.sure_items[0].number if self.sure_items else 0
        self.headers = [row for row in headers_of(rows) if row.number < first]
        self.header = self.headers[-1] if self.headers else DetailRow(0, [])
        self.titles = [row for row in rows if row.number < self.header.number]
        self.body = [row for row in rows if row.number > self.header.number]

    def _sure_items(self) -> list[DetailRow]:
        """The rows that show what an item looks like, by the best evidence that there is."""
        headers, number = headers_of(self.rows), self.number
        top = headers[0].number if headers else 0

        def has_figures(row: DetailRow) -> bool:
            return row.number > top and any(cell.amount is not None for cell in row.cells) and not is_total(row)

        tests: tuple[Callable[[DetailRow], object], ...] = (
            lambda row: pays_in_full(row, number),
            lambda row: documents_in(row[number]),
            lambda row: has_figures(row) and row[number].kind in ("identifier", "money"),
            lambda row: has_figures(row) and any(map(self.is_customer, row.cells)),
            lambda row: has_figures(row) and row.has("money"),
            has_figures,
        )
        found = filter(None, (list(filter(test, self.rows)) for test in tests))
        best = next(found, [])
        only_credit = all(cell.documents[0].is_credit for row in best for cell in documents_in(row[number]))
        # A credit memo taken in full shows little of the invoices beside it, which were paid in part.
        return next(found) if best and pays_in_full(best[0], number) and only_credit else best

    def is_customer(self, cell: Cell) -> bool:
        return is_customer(self.books, cell)

    @cached_property
    def customer_count(self) -> int:
        named = (cell for row in self.sure_items for cell in documents_in(row[self.number]))
        return len({cell.documents[0].customer_name for cell in named})

    @cached_property
    def numbers_on_items(self) -> set[str]:
        items = (row for row in self.body if row[self.number].kind == "identifier")
        return {cell.text for row in items for cell in row.cells if cell.kind == "identifier"}

    def heading(self, column: int | None) -> str:
        return self.header[column].text

    def joined_heading(self, column: int | None) -> str:
        """Past the table's width are the columns of a check's own row, which may have a header to itself."""
        if column is None or column < self.width:
            return self.heading(column)
        if len(self.headers) > 1:
            return self.headers[-2][column - self.width].text
        return "" if column - self.width == self.number else self.heading(column - self.width)

    @cached_property
    def money_columns(self) -> list[int]:
        """Whole numbers are money only where they are what the books have, or the header says so."""
        items = [row for row in self.body if row[self.number].text] or self.sure_items
        sure = self.sure_items[:ROWS_TRIED]
        columns = []
        for column in range(self.width):
            cells = [row[column] for row in sure if row[column].text]
            cells = cells or [row[column] for row in items if row[column].text]
            if column == self.number or sum(cell.amount is not None for cell in cells) * 2 <= len(cells):
                continue
            heading = self.heading(column)
            hinted = hints.suggests(heading, hints.AMOUNT, hints.PAID, hints.DEDUCTION, hints.DISCOUNT, hints.FEE)
            hinted = hinted and not hints.suggests(heading, hints.CHECK_NUMBER, hints.CODE, hints.REASON)
            hinted = hinted and "date" not in hints.words(heading)
            if hinted or any(cell.kind == "money" for cell in cells) or self.holds_what_is_owed(column):
                columns.append(column)
        return columns

    def holds_what_is_owed(self, column: int) -> bool:
        return any(
            abs(row[column].amount or 0) in amounts_of(row[self.number].documents)
            for row in self.sure_items[:ROWS_TRIED]
        )


def is_total(row: DetailRow) -> bool:
    """By its label. A payer may be called Total Wine, so "Total" with other words counts only beside sums alone."""
    labels = [hints.words(cell.text) for cell in row.cells if cell.kind == "words"]
    if len(labels) == 1 and labels[0].startswith("total ") and row.has("money") and not row.has("identifier", "date"):
        return not has_a_legal_form(labels[0])
    return any(hints.TOTAL_LABEL.fullmatch(label) for label in labels)
