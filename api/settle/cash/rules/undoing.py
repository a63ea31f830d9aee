"""Taking cash back off invoices, with all that depended on it."""

from collections.abc import Sequence
from datetime import date
from typing import ClassVar

from settle.books import ledger, mistakes, work
from settle.books.books import Books, Reader
from settle.books.decisions import Action, Decision, Stakes
from settle.books.ledger import Allocation
from settle.books.money import format_money
from settle.books.receipts import get_receipt
from settle.books.receivables import CreditNote, Invoice, Payment, Receipt, Remittance
from settle.books.work import WorkItem
from settle.cash.records import SMALL_BALANCE, Belief, Refund, ShortPay
from settle.cash.rules import work_items
from settle.cash.rules.applying import unlearn
from settle.cash.rules.receipt_status import restate
from settle.runtime.errors import Conflict

_Booking = tuple[str | None, str | None]  # an invoice, and a decision that lowered it
_FORGIVEN = ("bank_fee", "withheld_tax", "discount")


def cash_on_invoices(
    books: Reader, payment_id: str, only: tuple[str, ...] | None = None, receipt_id: str | None = None
) -> list[Allocation]:
    """The payment's unreversed cash allocations: all, or one receipt's, or `only` these, each of which must be among
    them."""
    cash = ledger.standing(books.find(Allocation, payment_id=payment_id, kind="cash"))
    if receipt_id:
        cash = [allocation for allocation in cash if allocation.source_receipt_id == receipt_id]
    if only is None:
        return cash
    if set(only) - {allocation.id for allocation in cash}:
        raise Conflict("That allocation is not one of this payment's, or is already undone.")
    return [allocation for allocation in cash if allocation.id in only]


def undo_cash(
    books: Books, payment: Payment, cash: list[Allocation], reason: str, returned_on: date | None = None
) -> None:
    """Takes cash off invoices, with all that depended on it: discounts, netted credit, forgiven fees, exchange
    differences.

    A return is reversed on `returned_on`. With no such date it was a mistake, and is erased from every open day.
    """
    netted = _paid_by_credit_alone(books, payment, cash)
    invoice_ids = [*(allocation.invoice_id for allocation in cash), *(invoice_id for invoice_id, _ in netted)]
    books.preload(Invoice, invoice_ids)
    history = books.find(Allocation, invoice_id__in=invoice_ids)
    shorts = _short_pays_left_by(books, payment, cash)
    parts = _earlier_parts(cash, history)
    undone = [*cash, *_dependent_allocations(books, [*cash, *parts], netted, shorts, history)]
    if returned_on:
        # What the ERP had settled with this cash is unpaid after all, so that is not put back.
        in_force = {allocation.id for allocation in ledger.standing(history) if allocation.kind != "erp_settled"}
        returned = mistakes.counting_since((allocation for allocation in undone if allocation.id in in_force), history)
        for allocation in returned:
            ledger.reverse(books, allocation, on=returned_on, reason=reason)
    else:
        mistakes.erase(books, [*undone, *parts], history, reason)
    end_short_pays(books, shorts)


def _short_pays_left_by(books: Reader, payment: Payment, cash: list[Allocation]) -> list[ShortPay]:
    """The short pays that end when this cash is undone.

    An invoice that was deducted in full got no cash, so its short pay ends with the last of its receipt's cash.
    """
    undone, undone_ids = (
        {(allocation.receipt_id, allocation.invoice_id) for allocation in cash},
        {allocation.id for allocation in cash},
    )
    kept = {
        allocation.receipt_id for allocation in cash_on_invoices(books, payment.id) if allocation.id not in undone_ids
    }
    emptied = {allocation.receipt_id for allocation in cash} - kept
    shorts = books.find(ShortPay, payment_id=payment.id, undone=False)
    return [short for short in shorts if short.receipt_id in emptied or (short.receipt_id, short.invoice_id) in undone]


def _paid_by_credit_alone(books: Reader, payment: Payment, cash: list[Allocation]) -> set[_Booking]:
    """The invoices that a match paid with a credit note. They are undone with the last of that match's cash."""
    undone = {allocation.id for allocation in cash}
    kept = {allocation.decision_id for allocation in cash_on_invoices(books, payment.id) if allocation.id not in undone}
    decisions = books.preload(Decision, {allocation.decision_id for allocation in cash} - kept).values()
    return {(use["invoice_id"], decision.id) for decision in decisions for use in decision.params.get("credits", ())}


def _dependent_allocations(
    books: Reader, cash: list[Allocation], netted: set[_Booking], shorts: list[ShortPay], history: list[Allocation]
) -> list[Allocation]:
    """The allocations booked together with this cash, or that later forgave what it left short."""
    together = netted.union(*(_bookings(books, allocation) for allocation in cash))
    paid_short = {short.invoice_id for short in shorts}
    since = {allocation.invoice_id: allocation.id for allocation in cash if allocation.invoice_id in paid_short}
    found: dict[str, Allocation] = {}
    reversed_ids = {allocation.id: allocation.reverses_id for allocation in history}
    for other in mistakes.originals(history):
        taken_with_it = other.kind != "cash" and not together.isdisjoint(_bookings(books, other))
        forgives = other.kind in _FORGIVEN or other.reason == SMALL_BALANCE
        forgiven = forgives and other.id > since.get(other.invoice_id or "", other.id)
        put_back = reversed_ids.get(other.restores_id or "") in found
        if taken_with_it or forgiven or put_back:
            found[other.id] = other
    return list(found.values())


def _bookings(books: Reader, allocation: Allocation) -> set[_Booking]:
    """What was put back belongs with the decision that first made it, even on an invoice that was loaded again."""
    first = allocation
    while first.restores_id:
        first = books.get(Allocation, books.get(Allocation, first.restores_id).reverses_id or "")
    return {(allocation.invoice_id, made.decision_id) for made in (allocation, first) if made.decision_id}


def _earlier_parts(cash: list[Allocation], history: list[Allocation]) -> list[Allocation]:
    """Cash that was taken off and put back is one allocation in several parts, and undoing it undoes them all."""
    by_id, parts = {allocation.id: allocation for allocation in history}, dict[str, Allocation]()
    for allocation in cash:
        part = allocation
        while reversal := by_id.get(part.restores_id or ""):  # not one on an invoice that was reversed and reloaded
            part = by_id[reversal.reverses_id or ""]
            parts[part.id] = part
    return [part for part in parts.values() if part not in cash]


class Unapply(Action, frozen=True, kw_only=True):
    """Takes cash back off invoices. From then on only a person applies this payment."""

    name: ClassVar[str] = "unapply_cash"

    payment_id: str
    receipt_id: str | None = None  # one receipt of a deposit
    allocation_ids: tuple[str, ...] | None = None  # None for all

    def validate(self, books: Reader) -> Stakes:
        payment = books.get(Payment, self.payment_id)
        if not (cash := cash_on_invoices(books, payment.id, self.allocation_ids, self.receipt_id)):
            raise Conflict("None of this payment is on an invoice.")
        amount = sum(allocation.source_amount for allocation in cash)
        invoices = books.preload(Invoice, (allocation.invoice_id for allocation in cash)).values()
        where = next(iter(invoices)).number if len(invoices) == 1 else f"{len(invoices)} invoices"
        return Stakes(
            effect="cash",
            summary=f"Take {format_money(amount, payment.currency)} back off {where}",
            amount=amount,
            currency=payment.currency,
            customer_id=cash[0].customer_id,
            payment_id=payment.id,
        )

    def execute(self, books: Books, decision: Decision) -> None:
        payment = books.get(Payment, self.payment_id)
        cash = cash_on_invoices(books, payment.id, self.allocation_ids, self.receipt_id)
        undo_cash(books, payment, cash, decision.reason)
        still_on_invoices = cash_on_invoices(books, payment.id)
        kept = {allocation.source_receipt_id: allocation for allocation in reversed(still_on_invoices)}
        used = books.find(Remittance, payment_id=payment.id)
        for receipt_id in dict.fromkeys(allocation.source_receipt_id for allocation in cash):
            receipt = get_receipt(books, books.get(Payment, payment.id), receipt_id)
            unlearn(books, receipt, "A person undid the match that it came from.")
            customer_id = kept[receipt.id].customer_id if receipt.id in kept else None
            restate(
                books,
                receipt,
                status="unapplied" if customer_id else "unidentified",
                customer_id=customer_id,
                manual=True,
            )
            for remittance in () if customer_id else used:
                if (remittance.receipt_id or payment.id) == receipt.id:
                    books.update(remittance, payment_id=None)
            work_items.tidy(books, payment.id, "A person undid its match.", receipt.id)
        for disagreement in books.find(WorkItem, payment_id=payment.id, kind="remittance", status="open"):
            work.close(books, disagreement, "A person undid the match.")


def prefetch_undoing(books: Books, payment_ids: Sequence[str]) -> None:
    """Loads in bulk all that taking these payments back will read."""
    payments = books.preload(Payment, payment_ids).values()
    related = books.preload(Payment, (line.related_payment_id for line in payments))
    ids = [*payment_ids, *related]
    for kind in (Allocation, ShortPay, Belief, Remittance, Receipt):
        books.prefetch(kind, "payment_id", ids)
    books.prefetch(Refund, "debit_id", (line.id for line in payments if line.amount < 0))
    own = books.find(Allocation, payment_id__in=ids)
    books.prefetch(
        Payment, "related_payment_id", (allocation.payment_id for allocation in own if allocation.kind == "returned")
    )
    invoices = books.preload(Invoice, (allocation.invoice_id for allocation in own))
    books.prefetch(Allocation, "invoice_id", invoices)
    books.preload(
        CreditNote, (allocation.credit_note_id for allocation in books.find(Allocation, invoice_id__in=list(invoices)))
    )
    books.preload(Decision, (allocation.decision_id for allocation in own))
    receipt_ids = [receipt.id for receipt in books.find(Receipt, payment_id__in=ids)]
    keys = [
        *map(work_items.cash_key, (*ids, *receipt_ids)),
        *map(work_items.short_key, books.find(ShortPay, payment_id__in=ids)),
    ]
    books.prefetch(WorkItem, "key", keys)


def end_short_pays(books: Books, shorts: Sequence[ShortPay]) -> None:
    """Marks short pays as undone, now that their payment is off the invoice, and closes their work items."""
    for short in shorts:
        books.update(short, undone=True)
    work.close_keys(books, map(work_items.short_key, shorts), "The payment was taken off the invoice.")
