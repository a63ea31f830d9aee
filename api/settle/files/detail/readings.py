"""One way to read a table, and what bears it out."""

from functools import cached_property
from itertools import accumulate
from typing import NamedTuple

from settle.files.detail import hints
from settle.files.detail.cells import CellReader, DetailRow, has_a_number, thousandths
from settle.files.detail.on_books import BankCredit
from settle.files.detail.outline import DetailEntry, DetailOutline, outline
from settle.files.detail.paid_column import PaidColumn, exceeds_invoices, hinted_rank, is_a_remainder, named_deductions
from settle.files.detail.payment_summary import stated_in
from settle.files.detail.payments import Grouping
from settle.files.detail.roles import Told
from settle.files.detail.sheet import Sheet, documents_in
from settle.files.detail.unpaid_rows import is_unpaid

MOST_TOTALS_CHECKED = 200


class Support(NamedTuple):
    """In order of weight. A header counts only where no sum tells two readings apart."""

    adds_up: bool  # nothing in the document contradicts it
    proved_checks: int  # whose rows sum to the check's amount
    at_the_bank: bool  # its total is a bank line's
    stated: int  # times that the document states its total
    within_invoices: int  # less one for each row that would pay more than was owed
    is_a_remainder: bool
    named_deductions: int
    is_one_column: bool
    hinted: int


class TableReading:
    def __init__(self, sheet: Sheet, paid: PaidColumn, cells: CellReader, told: Told) -> None:
        self.sheet, self.paid = sheet, paid
        found = outline(sheet, paid)
        checks = {entry.check for entry in found.entries}
        self.stated = stated_in([*(row for row in sheet.titles if row not in checks), *found.others], cells)
        if self.stated.amounts and not self._confirms(found.entries):
            found = next((mended for mended in self._mended(found) if self._confirms(mended.entries)), found)
        self.others = found.others
        self.grouping = Grouping(sheet, paid, found.entries, told)
        self.unpaid = self._unpaid(found.entries)
        if self.unpaid:
            paying = [entry for entry in found.entries if entry.row not in self.unpaid]
            self.grouping = Grouping(sheet, paid, paying, told)
        self.payments = self.grouping.payments
        only = self.payments[0] if len(self.payments) == 1 else None
        if only and only.stated is None and any(item.amount is None for item in only.items):
            only.stated = self._only_amount()

    def _confirms(self, entries: list[DetailEntry]) -> bool:
        return sum(entry.amount or 0 for entry in entries) in self.stated.amounts

    def _unpaid(self, entries: list[DetailEntry]) -> set[DetailRow]:
        """A word never outranks a sum: where a check, a total or a bank line counts those rows, they are paid."""
        rows = {entry.row for entry in entries if is_unpaid(self.sheet, entry)}
        if not rows or any(payment.stated for payment in self.grouping.payments) or self._confirms(entries):
            return set()
        listed = sum(entry.amount or 0 for entry in entries)
        banked = {thousandths(credit.amount, credit.currency) for credit in self.sheet.books.bank_credits}
        return set() if listed in banked else rows

    def _mended(self, found: DetailOutline) -> list[DetailOutline]:
        """The ways of printing a deduction that only the total reveals."""
        number, seen = self.sheet.number, set[str]()
        repeats = []
        for entry in found.entries:
            cell = entry.row[number]
            key = cell.documents[0].number if cell.documents else ""
            repeats.append(entry.is_item and entry.check is None and (not key or key in seen))
            seen.add(key)
        marked = list(zip(found.entries, repeats, strict=True))
        # Printed with no minus, or listed again below the invoices whose amounts already leave it out.
        negated = [
            DetailEntry(entry.row, -abs(entry.amount or 0), entry.check) if again else entry for entry, again in marked
        ]
        listed_again = [entry.row for entry, again in marked if again]
        return [
            DetailOutline(negated, found.others),
            DetailOutline([entry for entry, again in marked if not again], [*found.others, *listed_again]),
        ]

    def _only_amount(self) -> int | None:
        amounts = set(self.stated.totals or self.stated.amounts)
        return amounts.pop() if len(amounts) == 1 else None

    @cached_property
    def total(self) -> int:
        return sum(payment.amount for payment in self.payments)

    @cached_property
    def contradicted_by(self) -> int | None:
        """A stated total, where none is the sum of all the payments or of a run of them."""
        listed = sum(payment.listed for payment in self.payments)  # as a spreadsheet would add the column up
        if not self.stated.totals or self.stated.amounts.keys() & {self.total, listed}:
            return None
        of_runs = len(self.payments) > 1 and all(map(self._is_of_a_run, self.stated.totals[:MOST_TOTALS_CHECKED]))
        return None if of_runs else self.stated.totals[-1]

    @cached_property
    def _running_sums(self) -> set[int]:
        return set(accumulate((payment.amount for payment in self.payments), initial=0))

    def _is_of_a_run(self, amount: int) -> bool:
        """Whether it is the sum of some payments in a row, as a batch's total is."""
        return any(start + abs(amount) in self._running_sums for start in self._running_sums)

    @cached_property
    def stray_rows(self) -> list[DetailRow]:
        """Rows among the items with an amount that cannot be read, or that is in no payment and is no total."""
        column, entries = self.paid.column, self.grouping.entries
        if self.total in self.stated.amounts:
            return []
        unread = [
            entry.row
            for entry in entries
            if entry.is_item and entry.row[column].text and entry.row[column].amount is None
        ]
        among = [row for row in self.others if row.number <= entries[-1].row.number + 1][:MOST_TOTALS_CHECKED]
        return unread + list(filter(self._is_stray, among))

    def _is_stray(self, row: DetailRow) -> bool:
        amounts = [row[at].amount or 0 for at in self.sheet.money_columns if row[at].kind == "money"]
        if hints.suggests(row.text, hints.TOTAL) or (self.stated.totals and not row[self.sheet.number].text):
            return False
        unread = [at for at in self.sheet.money_columns if row[at].kind == "identifier" and row[at].amount is None]
        if unread and row[self.grouping.roles.payer].text:
            return True
        return any(amounts) and not any(map(self._is_of_a_run, filter(None, amounts)))

    @cached_property
    def repeats_a_check(self) -> bool:
        """One amount beside several invoices, whose own amounts differ in another column, is their check's."""
        others = [at for at in self.sheet.money_columns if at not in (self.paid.column, *self.paid.less)]

        def has_several(rows: list[DetailRow], column: int | None) -> bool:
            return len({row[column].amount for row in rows} - {None}) > 1

        checks = ([item.row for item in payment.items] for payment in self.payments if len(payment.entries) > 1)
        return any(
            not has_several(rows, self.paid.column) and any(has_several(rows, at) for at in others) for rows in checks
        )

    @cached_property
    def bank_credits(self) -> list[BankCredit]:
        """Those that are its total."""
        waiting = self.sheet.books.bank_credits
        return [credit for credit in waiting if thousandths(credit.amount, credit.currency) == self.total]

    @cached_property
    def support(self) -> Support:
        column, entries = self.paid.column, self.grouping.entries
        in_every_row = [
            other
            for other in self.sheet.money_columns
            if len(entries) > 1 and all(entry.row[other].amount == self.total for entry in entries)
        ]
        refunds = sum(payment.amount <= 0 for payment in self.payments)  # a card batch may have a few
        whole = all(payment.adds_up for payment in self.payments) and refunds * 2 < len(self.payments)
        unpaid = sum(entry.amount is None and entry.is_item for entry in entries) if column is not None else 0
        return Support(
            adds_up=whole and self.contradicted_by is None and not (self.stray_rows or self.repeats_a_check),
            proved_checks=sum(payment.is_proved for payment in self.payments),
            at_the_bank=bool(self.bank_credits),
            stated=self.stated.amounts[self.total] + len(in_every_row),
            within_invoices=-exceeds_invoices(self.sheet, self.paid) - unpaid,
            is_a_remainder=not self.paid.less and is_a_remainder(self.sheet, column),
            named_deductions=named_deductions(self.sheet, self.paid),
            is_one_column=not self.paid.less,
            hinted=hinted_rank(self.sheet, column),
        )

    @property
    def outcome(self) -> tuple[object, ...]:
        """Two readings with the same outcome are one."""
        items = ((entry.row[self.sheet.number], entry.amount) for entry in self.grouping.entries if entry.is_item)
        return self.total, *((cell.text, amount) for cell, amount in items if has_a_number(cell) or (amount or 0) < 0)

    @property
    def known_items(self) -> int:
        return sum(bool(documents_in(entry.row[self.sheet.number])) for entry in self.grouping.entries)
