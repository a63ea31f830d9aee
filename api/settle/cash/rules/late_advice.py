"""Remittances that come after their cash was applied: they confirm it, or they contradict it."""

from collections.abc import Iterator, Sequence

from msgspec import Struct

from settle.books import ledger, work
from settle.books.books import Books, Reader
from settle.books.invoice_keys import reference_key
from settle.books.ledger import Allocation
from settle.books.money import format_money
from settle.books.receipts import as_single_receipt
from settle.books.receivables import Invoice, Payment, Receipt, Remittance
from settle.books.work import Need
from settle.cash.records import ShortPay
from settle.cash.rules.deposit_detail import CLEARING
from settle.cash.rules.remittance_matching import MOST_COMPARED


class LateAdvice(Struct, frozen=True, gc=False):
    advice: Remittance
    receipt: Receipt
    agrees: bool


class _AppliedReceipts:
    """The applied receipts that these advices may be about, with the invoices that each paid."""

    def __init__(self, books: Reader, advices: Sequence[Remittance]) -> None:
        alike = {
            "status": "applied",
            "booked_on__gte": min(advice.dated_on for advice in advices) - CLEARING,
            "customer_id__in": {advice.customer_id for advice in advices},
            "amount__in": {advice.amount for advice in advices},
        }
        self.lines = {line.id: line for line in books.find(Payment, limit=None, newest_first=False, **alike)}
        checks = books.find(Receipt, limit=None, newest_first=False, **alike)
        found = books.find(Allocation, payment_id__in=list(self.lines), kind="cash")
        cash = ledger.standing(
            found + books.find(Allocation, receipt_id__in=[check.id for check in checks], kind="cash")
        )
        invoices = books.preload(Invoice, (allocation.invoice_id for allocation in cash))
        self.paid: dict[str | None, set[str]] = {}
        for allocation in cash:
            key = invoices[allocation.invoice_id or ""].number_key
            self.paid.setdefault(allocation.source_receipt_id, set()).add(key)
        self.short = {allocation.source_receipt_id for allocation in cash if allocation.reason}
        used = books.find(Remittance, payment_id__in=[*self.lines, *{check.payment_id for check in checks}])
        explained = {remittance.receipt_id or remittance.payment_id for remittance in used if remittance.lines}
        self.by_invoice: dict[object, list[Receipt]] = {}
        self.unexplained: dict[object, list[Receipt]] = {}
        for receipt in (*map(as_single_receipt, self.lines.values()), *checks):
            for key in self.paid.get(receipt.id, ()):
                self.by_invoice.setdefault((_customer_and_amount(receipt), key), []).append(receipt)
            if receipt.id not in explained:
                self.unexplained.setdefault(_customer_and_amount(receipt), []).append(receipt)

    def agreeing_with(self, advice: Remittance) -> Receipt | None:
        """The latest receipt of the advice's customer and amount that paid only invoices which the advice names."""
        named = {reference_key(line.number) for line in advice.lines}
        touching = (
            receipt for key in named for receipt in self.by_invoice.get((_customer_and_amount(advice), key), ())
        )
        return max(
            (receipt for receipt in touching if self.paid[receipt.id] <= named),
            key=lambda receipt: receipt.id,
            default=None,
        )

    def contradicted_by(self, advice: Remittance) -> Receipt | None:
        """The one receipt of that week, customer and amount that was applied to other invoices than the advice names.

        A receipt that paid in full the invoices which it named itself is left alone: the advice is then for a later
        payment.
        """
        latest = self.unexplained.get(_customer_and_amount(advice), [])[-MOST_COMPARED:]
        near = [receipt for receipt in latest if abs(receipt.booked_on - advice.dated_on) <= CLEARING]
        if len(near) != 1:
            return None
        words = "" if near[0].stored_id else self.lines[near[0].id].narration
        named_them = any(key in words for key in self.paid.get(near[0].id, ()))
        return near[0] if near[0].id in self.short or not named_them else None


def _customer_and_amount(money: Receipt | Remittance) -> tuple[str | None, int, str]:
    return money.customer_id, money.amount, money.currency


def find(books: Reader, remittances: Sequence[Remittance]) -> Iterator[LateAdvice]:
    """Pairs each remittance with the one applied receipt that it confirms or contradicts, if there is one."""
    advices = [
        advice
        for advice in remittances
        if advice.customer_id and advice.lines and not (advice.withdrawn or advice.receipt_id)
    ]
    if not advices:
        return
    applied = _AppliedReceipts(books, advices)
    for advice in advices:
        if receipt := applied.agreeing_with(advice):
            yield LateAdvice(advice, receipt, True)
        elif receipt := applied.contradicted_by(advice):
            yield LateAdvice(advice, receipt, False)


def record(books: Books, found: Sequence[LateAdvice]) -> None:
    """Links the remittances that agree to their receipts, and opens a work item for each that does not."""
    agreeing = [late for late in found if late.agrees]
    books.preload(Remittance, (late.advice.id for late in agreeing))
    books.prefetch(ShortPay, "payment_id", (late.receipt.payment_id for late in agreeing))
    books.event("remittance.compared")
    for late in agreeing:
        if books.get(Remittance, late.advice.id).payment_id is None:
            books.update(late.advice, payment_id=late.receipt.payment_id, receipt_id=late.receipt.stored_id)
            _add_codes(books, late)
    work.raise_needs(books, [_need(late.advice, late.receipt) for late in found if not late.agrees])


def _add_codes(books: Books, late: LateAdvice) -> None:
    """Copies the advice's reason codes onto the receipt's short pays."""
    codes = {reference_key(line.number): line.reason for line in late.advice.lines if line.reason}
    for short in books.find(ShortPay, payment_id=late.receipt.payment_id, undone=False) if codes else ():
        code = codes.get(books.get(Invoice, short.invoice_id).number_key)
        if code and not short.code and short.receipt_id == late.receipt.stored_id:
            books.update(short, code=code, stated=True, remittance_id=late.advice.id)


def _need(advice: Remittance, receipt: Receipt) -> Need:
    numbers = ", ".join(line.number for line in advice.lines[:10])
    return Need(
        kind="remittance",
        key=f"remittance:{advice.id}",
        title=f"A remittance disagrees with how {format_money(receipt.amount, receipt.currency)} was applied",
        detail=f"It names {numbers}. If it is for this payment, undo the allocation and apply the cash again.",
        amount=receipt.amount,
        currency=receipt.currency,
        customer_id=receipt.customer_id,
        payment_id=receipt.payment_id,
        subject_id=advice.id,
    )
