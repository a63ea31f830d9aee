"""What each row says beyond its amount: whose number it is, what was deducted, and under which code."""

import re
from collections import Counter
from collections.abc import Iterator
from functools import cached_property

from settle.books.invoice_keys import reference_key, unpadded
from settle.books.money import EXPONENTS
from settle.files.detail import hints
from settle.files.detail.cells import LONGEST_NUMBER, Cell, DetailRow, amounts_of, letters, unformatted
from settle.files.detail.outline import DetailEntry
from settle.files.detail.payments import Grouping
from settle.files.detail.sheet import documents_in
from settle.files.formats.advice import Item

SHORTEST_ORDER_NUMBER = 6  # a store has a shorter number
UNLIKELY_BY_CHANCE = 100  # one in so many: that some digits of a payer's number are one of these invoices'
LARGEST_CARD_FEE = 12  # one part in so many


class Items:
    """Amounts are still in thousandths."""

    def __init__(self, grouping: Grouping, others: list[DetailRow]) -> None:
        self.grouping, self.sheet, self.paid = grouping, grouping.sheet, grouping.paid
        self.entries = [entry for entry in grouping.entries if entry.is_item]
        roles = grouping.roles
        self.taken = {self.sheet.number, roles.payer, roles.reference, roles.date, *roles.deposit}
        self.smaller = [column for column in self.sheet.money_columns if self._is_smaller(column)]
        self.explanations = self._explanations(others)

    def of(self, entry: DetailEntry) -> Iterator[Item]:
        row, cell = entry.row, entry.row[self.sheet.number]
        if len(documents_in(cell)) > 1 or (cell.listed and entry.amount is None):
            yield from _listed(row, cell)
            return
        number, claim_number = self._numbers(entry)
        if self.is_net_of_fee and entry.amount is not None:
            yield Item(row.number, number, entry.amount + self.fee_of(entry))
            return
        short = self._is_short(entry) or any(row[at].amount for at in self.smaller if at != self.fee_column)
        code = self._code(entry) or self.explanations.get(number, "") if short else ""
        deducted = (abs(row[column].amount or 0) for column in self.smaller if self._deducts(column, code))
        deduction = sum(deducted) if (entry.amount or 0) >= 0 else 0
        yield Item(row.number, number, entry.amount, code, deduction, claim_number)

    def columns(self) -> dict[str, int | None]:
        """By field, those that it reads."""
        deductions = (
            at for at in self.smaller if any(self._deducts(at, self._code(entry)) for entry in self.entries[:200])
        )
        coded = (
            at
            for at, _ in self._code_columns
            if any(self._code(entry) == entry.row[at].text != "" for entry in self.entries[:200])
        )
        return {"fee": self.fee_column, "deduction": next(deductions, None), "reason": next(coded, None)}

    def _is_smaller(self, column: int) -> bool:
        """A discount, a deduction or a fee, as against the gross amount or the check's."""
        if column in (self.paid.column, self.grouping.roles.check_amount):
            return False
        sizes = [sum(abs(entry.row[at].amount or 0) for entry in self.entries) for at in (column, self.paid.column)]
        named = hints.suggests(self.sheet.heading(column), hints.DEDUCTION)
        return sizes[0] > 0 and (sizes[0] < sizes[1] or named)

    @cached_property
    def fee_column(self) -> int | None:
        """A card processor keeps a little of every payer's payment, and each still paid in full."""
        grouping = self.grouping
        if "fee" in grouping.told:
            return grouping.told["fee"]
        if grouping.roles.payer is None and len(self._customers) < 2:
            return None
        for column in self.smaller:
            from_all = all(
                0 < abs(entry.row[column].amount or 0) * LARGEST_CARD_FEE <= abs(entry.amount or 0)
                for entry in self.entries
            )
            of_many = len(grouping.payments) > 2 and from_all and grouping.roles.check_amount is None
            if of_many or hints.suggests(self.sheet.heading(column), hints.FEE):
                return column
        return None

    @cached_property
    def is_net_of_fee(self) -> bool:
        """Whether the row has the gross amount elsewhere, or the books do."""

        def has_gross(entry: DetailEntry) -> bool:
            gross = (entry.amount or 0) + self.fee_of(entry)
            elsewhere = {entry.row[column].amount for column in self.sheet.money_columns}
            return gross in elsewhere | amounts_of(entry.row[self.sheet.number].documents)

        return any(has_gross(entry) for entry in self.entries if self.fee_of(entry))

    def fee_of(self, entry: DetailEntry) -> int:
        return abs(entry.row[self.fee_column].amount or 0)

    def _is_short(self, entry: DetailEntry) -> bool:
        documents = entry.row[self.sheet.number].documents
        if documents and documents[0].is_credit:
            return False
        return entry.amount is not None and (entry.amount < 0 or entry.amount not in amounts_of(documents))

    def _numbers(self, entry: DetailEntry) -> tuple[str, str]:
        """Our number as the books write it, and the payer's own number of a deduction that also names ours."""
        cell, is_taken = entry.row[self.sheet.number], (entry.amount or 0) < 0
        written = unformatted(cell.text) if (cell.kind != "words" or is_taken) and cell.text.strip("0") else ""
        named = documents_in(cell) or (self._named_elsewhere(entry.row) if is_taken or not written else [])
        documents = named[0].documents if named else ()
        if len({document.number for document in documents}) != 1:
            return written, ""
        number = documents[0].number
        renumbered = not cell.documents or letters(written) not in ("", "INV", letters(number))
        is_own = is_taken and renumbered and cell.kind == "identifier" and not documents[0].is_credit
        return number, written if is_own else ""

    def _named_elsewhere(self, row: DetailRow) -> list[Cell]:
        beside = (cell for at, cell in enumerate(row.cells) if at not in self.taken and cell.kind != "money")
        named = [part for cell in beside for part in documents_in(cell) if self._is_ours(part)]
        named = named or self._inside(row[self.sheet.number].text)
        return named or [cell for at, own in enumerate(row.cells) if (cell := self._by_own_number.get((at, own.text)))]

    def _inside(self, own_number: str) -> list[Cell]:
        """The one invoice of this table to whose number the payer has added, as in 7101-22 or 997101."""
        runs, paid = re.findall(r"\d+", own_number[:LONGEST_NUMBER]), self._paid_by_key
        shortest = len(str(len(paid) * UNLIKELY_BY_CHANCE))
        ends = (end for run in runs for size in range(shortest, len(run) + 1) for end in (run[:size], run[-size:]))
        found = {paid[key] for key in (reference_key(own_number), *map(unpadded, ends)) if key in paid}
        return list(found) if len(found) == 1 else []

    @cached_property
    def _paid_by_key(self) -> dict[str, Cell]:
        paid = (entry.row[self.sheet.number] for entry in self.entries if (entry.amount or 0) > 0)
        return {reference_key(cell.text): cell for cell in paid if cell.documents}

    @cached_property
    def _by_own_number(self) -> dict[tuple[int, str], Cell]:
        """The invoice that alone has an order's or a voucher's number, by that number's column and text."""
        invoices = [entry.row for entry in self.entries if (entry.amount or 0) > 0]
        marks = [
            ((at, cell.text), row[self.sheet.number])
            for row in invoices
            for at, cell in enumerate(row.cells)
            if cell.kind == "identifier" and len(cell.text) >= SHORTEST_ORDER_NUMBER
            if at not in self.taken and at not in self.sheet.money_columns
        ]
        counts = Counter(mark for mark, _ in marks)
        return {mark: cell for mark, cell in marks if counts[mark] == 1 < len(invoices) and cell.documents}

    @cached_property
    def _customers(self) -> set[str]:
        cells = (entry.row[self.sheet.number] for entry in self.entries)
        return {document.customer_name for cell in cells for document in cell.documents}

    def _is_ours(self, cell: Cell) -> bool:
        """Another column's number may be on the books by luck, but hardly as the same customer's."""
        return len(cell.text) > 3 and cell.documents[0].customer_name in self._customers

    def _deducts(self, column: int, code: str) -> bool:
        """A discount is no deduction, since the invoice's terms say whether it was earned."""
        if "deduction" in self.grouping.told:
            return column == self.grouping.told["deduction"]
        heading = self.sheet.heading(column)
        other = hints.suggests(heading, hints.DISCOUNT, hints.OWED, hints.EARLIER) or column == self.fee_column
        return hints.suggests(heading, hints.DEDUCTION) or bool(code and not other)

    @cached_property
    def _code_columns(self) -> list[tuple[int, set[str]]]:
        """Columns that say little or nothing on rows paid in full, the likeliest first, with what they say there."""
        if "reason" in self.grouping.told:
            return [(column, set()) for column in [self.grouping.told["reason"]] if column is not None]
        full = self._paid_in_full
        found = []
        for column in range(self.sheet.width):
            usual = Counter(row[column].text for row in full if row[column].text)
            heading = self.sheet.heading(column)
            coded = hints.suggests(heading, hints.CODE) and not hints.suggests(heading, hints.NO_REFERENCE)
            named = (coded, hints.suggests(heading, hints.REASON, hints.DEDUCTION))
            worded = any(entry.row[column].kind == "words" for entry in self.entries)
            may_be = any(named) or (worded and (full or self.sheet.books.documents)) or (full and not usual)
            if may_be and column not in self.taken and column not in self.sheet.money_columns:
                found.append(((*named, not usual, worded, len(usual) > 1), column, set(usual)))
        return [(column, usual) for _, column, usual in sorted(found, key=lambda ranked: ranked[:2], reverse=True)]

    def _code(self, entry: DetailEntry) -> str:
        """Words beside a part payment may only describe the goods, so something must show that they explain it."""
        deducts = (entry.amount or 0) < 0 or any(entry.row[column].amount for column in self.smaller)
        for column, usual in self._code_columns:
            cell, heading = entry.row[column], self.sheet.heading(column)
            named = "reason" in self.grouping.told or hints.suggests(heading, hints.CODE, hints.REASON, hints.DEDUCTION)
            only_here = bool(self._paid_in_full) and not usual
            explains = named or only_here or (deducts and (not usual or (entry.amount or 0) < 0))
            is_a_label = hints.LABEL.fullmatch(hints.words(cell.text)) or cell.text in usual
            is_a_label = is_a_label or (cell.text in EXPONENTS and not named)
            if explains and cell.kind in ("words", "identifier") and not (is_a_label or cell.documents):
                return cell.text
        return ""

    @cached_property
    def _paid_in_full(self) -> list[DetailRow]:
        return [entry.row for entry in self.entries if not self._is_short(entry)]

    def _explanations(self, others: list[DetailRow]) -> dict[str, str]:
        """By invoice: the code in a note, or in a second table, that explains what its row already leaves out."""
        found = {}
        for row in others:
            numbers = [part.documents[0].number for cell in row.cells for part in documents_in(cell)]
            said = [cell.text for cell in row.cells if cell.kind == "words"]
            if len(numbers) == 1 and said and row.has("money"):
                found[numbers[0]] = max(said, key=len)
        return found


def _listed(row: DetailRow, cell: Cell) -> Iterator[Item]:
    """A list in one cell: "2041, 2042", or "2041:90.00; 2042:10.00"."""
    parts = [part for part in cell.listed if part.kind in ("identifier", "money")]
    for part, following in zip(parts, [*parts[1:], None], strict=True):
        if part.kind == "identifier":
            amount = following.amount if following and following.kind == "money" else None
            is_credit = part.documents and part.documents[0].is_credit
            number = part.documents[0].number if len(part.documents) == 1 else part.text
            yield Item(row.number, number, -abs(amount) if amount and is_credit else amount)
