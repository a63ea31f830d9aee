"""Sorting a table's rows into items, the checks that they stand under, and totals. Sums tell which is which."""

from collections import Counter
from collections.abc import Collection, Sequence
from functools import cached_property
from itertools import takewhile

from msgspec import Struct

from settle.files.detail import hints
from settle.files.detail.cells import Cell, DetailRow, has_a_number, open_amount_of
from settle.files.detail.on_books import has_a_legal_form
from settle.files.detail.paid_column import PaidColumn, is_credit
from settle.files.detail.sheet import (
    ROWS_TRIED,
    Sheet,
    documents_in,
    is_header,
    is_total,
    names_its_customer,
    pays_in_full,
)

LONGEST_TAG = 12  # characters of a record type, such as "INV" or "Detail"
MOST_RECORD_TYPES = 4
MOST_ROWS_OF_A_CHECK = 2_000
Shape = tuple[str, ...]


class DetailEntry(Struct, gc=False):
    """An item, a check that names no invoice, or both in one row. `check` is the row of the check that it is under."""

    row: DetailRow
    amount: int | None
    check: DetailRow | None = None
    check_amount: int | None = None
    is_item: bool = True


class DetailOutline(Struct):
    entries: list[DetailEntry]
    others: list[DetailRow]  # totals, notes, and whatever else is no part of a payment


def signed_amount(sheet: Sheet, paid: PaidColumn, row: DetailRow) -> int | None:
    """Some payers print a credit memo with no minus, and some card reports a refund."""
    amount = paid.written(row)
    return -abs(amount) if amount and (is_credit(sheet, row) or _is_a_refund(row)) else amount


def _is_a_refund(row: DetailRow) -> bool:
    return any(cell.kind == "words" and hints.REFUND.fullmatch(hints.words(cell.text)) for cell in row.cells)


class _Likeness:
    """How the sure items look, column by column."""

    def __init__(self, sheet: Sheet) -> None:
        self.sheet = sheet
        self.kinds = [{row[column].kind for row in sheet.sure_items[:ROWS_TRIED]} for column in range(sheet.width)]

    @cached_property
    def tags(self) -> dict[int, set[str]]:
        """A record type is the same on every item. It stands first, or in a column of a few words that each row has."""
        first = next((column for column, kinds in enumerate(self.kinds) if kinds != {"blank"}), 0)
        worded = (column for column, kinds in enumerate(self.kinds) if kinds == {"words"})
        columns = {first, *filter(self._holds_record_types, worded)} - {self.sheet.number}
        found = {
            column: {row[column].text for row in self.sheet.sure_items} for column in columns if column is not None
        }
        return {column: texts for column, texts in found.items() if len(texts) == 1 and len(min(texts)) <= LONGEST_TAG}

    def _holds_record_types(self, column: int) -> bool:
        rows = (row for row in self.sheet.body[:ROWS_TRIED] if row.has("money") and not is_total(row))
        cells = {row[column] for row in rows}
        are_types = all(cell.kind == "words" and not self.sheet.is_customer(cell) for cell in cells)
        return are_types and 1 < len(cells) <= MOST_RECORD_TYPES

    def is_unlike(self, row: DetailRow) -> bool:
        other_kind = any(row[column].kind not in kinds for column, kinds in enumerate(self.kinds))
        return other_kind or self.is_of_another_type(row)

    def is_of_another_type(self, row: DetailRow) -> bool:
        return any(row[column].text not in texts for column, texts in self.tags.items())

    def shape(self, row: DetailRow) -> Shape:
        filled = {"blank": "", "money": "figure", "identifier": "figure"}
        shape = [
            row[column].text if column in self.tags else filled.get(row[column].kind, "text")
            for column in range(self.sheet.width)
        ]
        if self.sheet.number is not None and not has_a_number(row[self.sheet.number]):
            shape[self.sheet.number] = ""
        return tuple(shape)

    def says_more(self, row: DetailRow) -> bool:
        """Whether it names a payer or a check where the items do not, as no mere total does."""
        return not is_total(row) and any(
            cell.kind in ("words", "identifier", "date") and cell.kind not in self.kinds[column]
            for column, cell in enumerate(row.cells)
            if column not in self.tags
        )

    def differs_only_in_type(self, row: DetailRow, item: DetailRow) -> bool:
        """As a check's row does where its invoices repeat the payer, and their numbers stand under the check's."""
        others = (column for column, kinds in enumerate(self.kinds) if "words" in kinds and column not in self.tags)
        same_payer = [row[column] == item[column] for column in others]
        is_taken = any((cell.amount or 0) < 0 for cell in row.cells)
        return self.is_of_another_type(row) and any(same_payer) and all(same_payer) and not (is_total(row) or is_taken)


def outline(sheet: Sheet, paid: PaidColumn) -> DetailOutline:
    likeness = _Likeness(sheet)
    amounts = {row: signed_amount(sheet, paid, row) for row in sheet.rows}
    titles = set(sheet.titles)
    for step in (1, -1):  # a check's row stands over its items, or under them
        # Where each check repeats the header, the first one's row stands above it.
        rows = [row for row in sheet.rows if not is_header(row)][::step]
        if (checks := _check_rows(rows, amounts, likeness)) and not _is_a_recap(sheet, checks):
            rows = [row for row in sheet.rows if row in checks or not (row in titles or row is sheet.header)][::step]
            found = _under_checks(likeness, rows, amounts, checks)
            # If an invoice is left under no check, those rows were sums carried from page to page.
            if not any(_is_an_invoices_row(sheet, row, amounts) for row in found.others):
                return DetailOutline(found.entries[::step], found.others[::step])
    return _without_a_leading_total(_flat(sheet, amounts), likeness)


def _is_a_recap(sheet: Sheet, rows: Collection[DetailRow]) -> bool:
    """Several sums under a header of their own, after all the items, as of a batch by kind of card."""
    last_item, first = max((row.number for row in sheet.sure_items), default=0), min(row.number for row in rows)
    return len(rows) > 1 and any(last_item < row.number < first and is_header(row) for row in sheet.rows)


def _is_an_invoices_row(sheet: Sheet, row: DetailRow, amounts: dict[DetailRow, int | None]) -> bool:
    return pays_in_full(row, sheet.number) or bool(amounts[row] and row[sheet.number].documents and not is_total(row))


def _check_rows(
    rows: Sequence[DetailRow], amounts: dict[DetailRow, int | None], likeness: _Likeness
) -> dict[DetailRow, int]:
    """A row that is unlike the items, and whose amount is the sum of those after it, is their check.

    So is every row of the same shape, though it may have no items. Gives each with its amount.
    """
    sheet, sure = likeness.sheet, set(likeness.sheet.sure_items)
    proved: dict[Shape, int] = {}
    for at, row in enumerate(rows):
        if row in sure or not likeness.is_unlike(row) or likeness.shape(row) in proved:
            continue
        after = rows[at + 1 : at + MOST_ROWS_OF_A_CHECK]
        over_an_item = after and (not likeness.is_unlike(after[0]) or documents_in(after[0][sheet.number]))
        may_be = over_an_item and (likeness.says_more(row) or likeness.differs_only_in_type(row, after[0]))
        if may_be and (column := _column_of_sum(sheet, row, after, amounts)) is not None:
            proved[likeness.shape(row)] = column
    checks = {}
    for row in rows if proved else ():
        column = proved.get(likeness.shape(row))
        is_a_number = row.number < sheet.header.number and row[column].kind == "identifier"  # "Reference  20007264"
        if (amount := row[column].amount) and not (row in sure or is_total(row) or is_a_number):
            checks[row] = abs(amount)
    alike = Counter(map(likeness.shape, checks))  # one of a kind above the header is the document's own total
    return {
        row: amount
        for row, amount in checks.items()
        if row.number > sheet.header.number or alike[likeness.shape(row)] > 1
    }


def _column_of_sum(
    sheet: Sheet, check: DetailRow, after: Sequence[DetailRow], amounts: dict[DetailRow, int | None]
) -> int | None:
    if _customers(sheet, check) & _customers(sheet, after[0]):  # it is that payer's invoice, paid in part
        return None
    stated = {abs(cell.amount): column for column, cell in enumerate(check.cells) if cell.amount}
    running, payers = 0, set[str]()
    beside = (cell for column, cell in enumerate(check.cells) if column not in sheet.money_columns)
    is_anonymous = not any(cell.kind == "identifier" or _is_a_company(sheet, cell) for cell in beside)
    for row in after:
        if running and all(cell.kind in ("blank", "words") for cell in row.cells):  # a note under an item
            continue
        if not _is_item(sheet, row, amounts) or running > 2 * max(stated, default=0):
            break
        running += amounts[row] or _owed(sheet, row)
        payers |= _customers(sheet, row) if names_its_customer(row, sheet.number or 0) else set()
        if is_anonymous and len(payers) > 1:  # it is the total of several payers' payments
            break
        if running in stated:
            return stated[running]
    return None


def _is_a_company(sheet: Sheet, cell: Cell) -> bool:
    return sheet.is_customer(cell) or has_a_legal_form(cell.text)


def _customers(sheet: Sheet, row: DetailRow) -> set[str]:
    return {document.customer_name for document in row[sheet.number].documents}


def _owed(sheet: Sheet, row: DetailRow) -> int:
    """What a row that gives no amount most likely pays."""
    return sum(open_amount_of(cell.documents[0]) for cell in documents_in(row[sheet.number]))


def _is_item(sheet: Sheet, row: DetailRow, amounts: dict[DetailRow, int | None]) -> bool:
    if documents_in(row[sheet.number]) and not (is_total(row) and amounts[row]):
        return True
    if amounts[row] is None or is_total(row):
        return False
    return (amounts[row] or 0) < 0 or row[sheet.number].kind in ("identifier", "money")


def _under_checks(
    likeness: _Likeness, rows: Sequence[DetailRow], amounts: dict[DetailRow, int | None], checks: dict[DetailRow, int]
) -> DetailOutline:
    sheet, found, check, left = likeness.sheet, DetailOutline([], []), None, 0
    for at, row in enumerate(rows):
        if row in checks:
            its_rows = takewhile(lambda below: below not in checks, map(rows.__getitem__, range(at + 1, len(rows))))
            taken = sum(min(amounts[below] or 0, 0) for below in its_rows)
            check, left = row, checks[row] - taken  # its invoices come to more than it, by the credit that it takes
            found.entries.append(DetailEntry(row, None, row, checks[row], is_item=False))
        elif check and _is_item(sheet, row, amounts) and _fits_the_check(likeness, row, amounts[row], left):
            found.entries.append(DetailEntry(row, amounts[row], check, checks[check]))
            left -= max(amounts[row] or 0, 0) if amounts[row] else _owed(sheet, row)
        else:
            found.others.append(row)
    return found


def _fits_the_check(likeness: _Likeness, row: DetailRow, amount: int | None, left: int) -> bool:
    """A batch's total looks like an invoice that is not on the books, but for its size or its record type."""
    if documents_in(row[likeness.sheet.number]) or (amount or 0) < 0:
        return True
    return (amount or 0) <= left and not likeness.is_of_another_type(row)


def _flat(sheet: Sheet, amounts: dict[DetailRow, int | None]) -> DetailOutline:
    """Each row says whose it is, or continues the row above, or stands under a customer's name."""
    found, sure = DetailOutline([], []), set(sheet.sure_items)
    heading, totals = None, _RunningTotals(sheet)
    for row in sheet.body:
        if row not in sure and totals.is_stated_by(row):
            found.others.append(row)
        elif row in sure or _is_item(sheet, row, amounts):
            numbered = has_a_number(row[sheet.number])
            found.entries.append(DetailEntry(row, amounts[row], heading, is_item=bool(numbered or amounts[row])))
            totals.add(row)
        elif _is_check_alone(sheet, row) or (heading and amounts[row] and not is_total(row)):
            found.entries.append(DetailEntry(row, amounts[row], heading, is_item=False))
            totals.add(row)
        elif _is_heading(sheet, row):
            heading = row
        else:
            found.others.append(row)
    return found


def _without_a_leading_total(found: DetailOutline, likeness: _Likeness) -> DetailOutline:
    """A batch's own row may stand over its sales."""
    sheet, rest = likeness.sheet, found.entries[1:]
    for first in found.entries[:1] if rest else ():
        is_a_payment = documents_in(first.row[sheet.number]) or any(map(sheet.is_customer, first.row.cells))
        by_chance = len(rest) == 1 and not likeness.is_of_another_type(first.row)
        if (
            first.amount
            and not (is_a_payment or by_chance)
            and first.amount == sum(entry.amount or 0 for entry in rest)
        ):
            return DetailOutline(rest, [first.row, *found.others])
    return found


class _RunningTotals:
    """A row with no name, whose amount is the sum of the rows since the last total or of them all, is a total."""

    def __init__(self, sheet: Sheet) -> None:
        self.sheet = sheet
        self.marks = [dict.fromkeys(sheet.money_columns, 0)]  # the sums at the start, and at the last few totals
        self.sums = dict.fromkeys(sheet.money_columns, 0)
        self.rows_since_a_total = 0
        self.filled = {column for column in range(sheet.width) if all(row[column].text for row in sheet.sure_items)}

    def add(self, row: DetailRow) -> None:
        self.rows_since_a_total += 1
        for column in self.sums:
            self.sums[column] += row[column].amount or 0

    def is_stated_by(self, row: DetailRow) -> bool:
        like_an_item = all(row[column].text for column in self.filled) and row[self.sheet.number].kind != "words"
        if like_an_item or documents_in(row[self.sheet.number]) or any(map(self.sheet.is_customer, row.cells)):
            return False
        sums = {abs(total - mark[column]) for mark in self.marks for column, total in self.sums.items()} - {0}
        if (stated := any(cell.amount and abs(cell.amount) in sums for cell in row.cells)) and not self._is_taken(row):
            self.marks = [self.marks[0], *self.marks[1:][-20:], dict(self.sums)]
            self.rows_since_a_total = 0
            return True
        return stated and is_total(row)

    def _is_taken(self, row: DetailRow) -> bool:
        """A deduction may be as much as the row above it. What leaves nothing of the whole batch is its payout."""
        taken = [column for column in self.sums if (row[column].amount or 0) < 0 <= self.sums[column]]
        ends_a_batch = not row[self.sheet.number].text and (self.rows_since_a_total > 1 or row is self.sheet.body[-1])
        left = (self.sums[column] - self.marks[-1][column] + (row[column].amount or 0) for column in taken)
        return bool(taken) and not (ends_a_batch and not any(left))


def _is_check_alone(sheet: Sheet, row: DetailRow) -> bool:
    """A check whose stub was not keyed has all that the items have, but for the invoice and its figures."""
    example = max(sheet.sure_items[:50], key=lambda item: sum(bool(cell.text) for cell in item.cells))
    has_an_amount = any(
        row[at].amount and (row[at].kind == "money" or example[at].kind != "money") for at in sheet.money_columns
    )
    if not (has_an_amount or (any(map(sheet.is_customer, row.cells)) and _has_a_figure(sheet, row))):
        return False
    described = [
        at for at, cell in enumerate(example.cells) if cell.kind in ("words", "identifier") and at != sheet.number
    ]
    alike = sum(row[column].kind == example[column].kind for column in described)
    if is_total(row):  # "Check total" under no invoices is all that there is of that check
        return alike == len(described) > 1 and _is_the_only_row_of_its_check(sheet, row, described)
    return alike * 2 > len(described) or any(map(sheet.is_customer, row.cells))


def _is_the_only_row_of_its_check(sheet: Sheet, row: DetailRow, described: list[int]) -> bool:
    names_a_payer = any(row[column].kind == "words" for column in described)
    own = (row[column] for column in described if row[column].kind == "identifier")
    is_labelled_apart = is_total(DetailRow(row.number, [row[sheet.number]]))
    return is_labelled_apart and names_a_payer and any(cell.text not in sheet.numbers_on_items for cell in own)


def _has_a_figure(sheet: Sheet, row: DetailRow) -> bool:
    return any(row[column].amount for column in sheet.money_columns)


def _is_heading(sheet: Sheet, row: DetailRow) -> bool:
    filled = [cell for cell in row.cells if cell.text]
    if row.has("money") or is_total(row) or not sheet.header.cells:
        return False
    alone = len(filled) == 1 and len(row.cells) > 1 and (filled[0].kind == "words" or bool(filled[0].listed))
    # Among one customer's invoices, it is the title of a section, such as "Deductions".
    may_be_a_payer = alone and (sheet.customer_count != 1 or has_a_legal_form(row.text) or bool(filled[0].listed))
    return any(map(sheet.is_customer, filled)) or (may_be_a_payer and not hints.suggests(row.text, hints.TOTAL))
