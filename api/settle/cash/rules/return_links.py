"""Linking a debit to the payment that it takes back, and undoing a link that was wrong."""

from typing import ClassVar

from msgspec import Struct

from settle.books import ledger, mistakes, work
from settle.books.books import Books, Reader
from settle.books.decisions import Action, Decision, Stakes
from settle.books.ledger import Allocation
from settle.books.money import format_money
from settle.books.receipts import get_receipt, receipts_of
from settle.books.receivables import Payment, Receipt
from settle.books.work import Need, WorkItem
from settle.cash.records import ShortPay
from settle.cash.rules import work_items
from settle.cash.rules.applying import SET_ASIDE, get_money_in, release_set_aside
from settle.cash.rules.receipt_status import restate
from settle.cash.rules.undoing import cash_on_invoices, undo_cash
from settle.runtime.errors import Conflict, Invalid

RETURNED = "Returned by the bank"
CANCEL_REFUND = "cancel_refund"


class _ReturnedPart(Struct, frozen=True, kw_only=True):
    """What a return takes from one receipt."""

    receipt: Receipt
    cash: list[Allocation]
    amount: int
    refunded: int = 0  # the bank takes back this much more, which was already given back to the payer
    from_what_was_set_aside: bool = False


class ReturnPayment(Action, frozen=True, kw_only=True):
    """A debit takes back an earlier receipt, part of one, or a whole deposit."""

    name: ClassVar[str] = "return_payment"

    debit_id: str
    payment_id: str
    receipt_id: str | None = None  # in a deposit
    allocation_ids: tuple[str, ...] | None = None  # for part of a receipt: the cash that came back
    fee: int = 0  # the part of the debit that is the bank's charge

    @property
    def reason(self) -> str:
        return RETURNED

    def validate(self, books: Reader) -> Stakes:
        debit, payment = books.get(Payment, self.debit_id), get_money_in(books, self.payment_id)
        if debit.amount >= 0 or debit.status not in ("new", "money_out"):
            raise Conflict("This bank line is not a debit that is still unexplained.")
        if debit.processor != payment.processor:
            raise Conflict("An online payment is taken back by its processor, and a bank line by the bank.")
        if debit.currency != payment.currency or debit.booked_on < payment.booked_on:
            raise Invalid("A return is in the currency of the payment that it takes back, and not before it.")
        parts, amount = self._parts(books), -debit.amount - self.fee
        fee = f", with a fee of {format_money(self.fee, debit.currency)}" if self.fee else ""
        return Stakes(
            effect="cash",
            summary=f"The bank took back {format_money(amount, debit.currency)} paid on {payment.booked_on}{fee}",
            amount=amount,
            currency=debit.currency,
            customer_id=parts[0].receipt.customer_id if len(parts) == 1 else None,
            payment_id=debit.id,
        )

    def _parts(self, books: Reader) -> list[_ReturnedPart]:
        debit, payment = books.get(Payment, self.debit_id), books.get(Payment, self.payment_id)
        amount, placed = -debit.amount - self.fee, dict[str, list[Allocation]]()
        for allocation in ledger.standing(books.find(Allocation, payment_id=payment.id)):
            placed.setdefault(allocation.source_receipt_id, []).append(allocation)
        if self.receipt_id is None and self.allocation_ids is None and amount == payment.amount:
            receipts = receipts_of(books, [payment])[payment.id]
            return [_returned_part(receipt, placed.get(receipt.id, []), receipt.amount, None) for receipt in receipts]
        receipt = get_receipt(books, payment, self.receipt_id)
        chosen = self.allocation_ids and cash_on_invoices(books, payment.id, self.allocation_ids, receipt.id)
        return [_returned_part(receipt, placed.get(receipt.id, []), amount, chosen or None)]

    def execute(self, books: Books, decision: Decision) -> None:
        debit, payment = books.get(Payment, self.debit_id), books.get(Payment, self.payment_id)
        parts, reason = self._parts(books), self.reason
        undo_cash(books, payment, [allocation for part in parts for allocation in part.cash], reason, debit.booked_on)
        still_paying = {allocation.source_receipt_id for allocation in cash_on_invoices(books, payment.id)}
        for part in parts:
            if part.from_what_was_set_aside:
                release_set_aside(books, part.receipt, reason)
            if part.amount:
                ledger.allocate(
                    books,
                    "returned",
                    part.amount,
                    payment_id=payment.id,
                    receipt_id=part.receipt.id,
                    on=debit.booked_on,
                    reason=reason,
                )
            receipt = get_receipt(books, books.get(Payment, payment.id), part.receipt.id)
            waiting = "unapplied" if receipt.customer_id else "unidentified"
            restate(
                books,
                receipt,
                status=waiting if receipt.unapplied_amount else "applied" if receipt.id in still_paying else "returned",
            )
            work_items.tidy(books, payment.id, f"{reason}.", receipt.id)
            if part.refunded:
                work.raise_needs(books, [_refunded_need(debit, part)])
        customer_id = decision.customer_id or next(
            (allocation.customer_id for allocation in parts[0].cash if len(parts) == 1), None
        )
        books.update(debit, status="return", related_payment_id=payment.id, customer_id=customer_id)
        work_items.tidy(books, debit.id, "It is linked to the payment that it took back.")


def _returned_part(
    receipt: Receipt, placed: list[Allocation], amount: int, chosen: list[Allocation] | None
) -> _ReturnedPart:
    def total(*kinds: str) -> int:
        return sum(allocation.source_amount for allocation in placed if allocation.kind in kinds)

    whole = chosen is None and amount == receipt.amount
    cash = [allocation for allocation in placed if allocation.kind == "cash"] if whole else chosen or []
    freed, refunded = sum(allocation.source_amount for allocation in cash), total("refund") if whole else 0
    at_hand = freed + receipt.unapplied_amount
    if total("returned") == receipt.amount:
        raise Conflict("The bank has already taken this payment back.")
    if not freed <= amount - refunded <= at_hand + total(*SET_ASIDE):
        taken = format_money(amount, receipt.currency)
        raise Conflict(
            f"{taken} is not what this payment, or the allocations chosen, come to. "
            "To return part of what is on an invoice, unapply it first."
        )
    amount -= refunded
    return _ReturnedPart(
        receipt=receipt, cash=cash, amount=amount, refunded=refunded, from_what_was_set_aside=amount > at_hand
    )


def _refunded_need(debit: Payment, part: _ReturnedPart) -> Need:
    refunded = format_money(part.refunded, debit.currency)
    return Need(
        kind="refunded_return",
        key=f"refunded_return:{debit.id}:{part.receipt.id}",
        title=f"The bank took back a payment of which {refunded} was refunded",
        detail=f"Its invoices are open again. Cancel the refund, or if it is paid, bill the payer {refunded}.",
        amount=part.refunded,
        currency=debit.currency,
        customer_id=part.receipt.customer_id,
        payment_id=debit.id,
        subject_id=part.receipt.id,
    )


class UnlinkReturn(Action, frozen=True, kw_only=True):
    """The debit was no return after all. From then on only a person links it."""

    name: ClassVar[str] = "unlink_return"

    debit_id: str

    def validate(self, books: Reader) -> Stakes:
        debit = books.get(Payment, self.debit_id)
        if debit.status != "return":
            raise Conflict("This bank line is not linked as a return.")
        if debit.processor:
            raise Conflict(f"{debit.processor} itself said which payment this takes back.")
        return Stakes(
            effect="cash",
            summary=f"The debit of {format_money(-debit.amount, debit.currency)} on {debit.booked_on} is no return",
            amount=-debit.amount,
            currency=debit.currency,
            customer_id=debit.customer_id,
            payment_id=debit.id,
        )

    def execute(self, books: Books, decision: Decision) -> None:
        debit = books.get(Payment, self.debit_id)
        undo_return(books, debit, books.get(Payment, debit.related_payment_id or ""), decision.reason)
        debit = books.update(debit, status="money_out", related_payment_id=None, customer_id=None, manual=True)
        detail = "A person undid its link. Say which payment it returns, or dismiss this if none."
        work.raise_needs(books, [work_items.return_need(debit, detail, [])])


def undo_return(books: Books, debit: Payment, payment: Payment, reason: str) -> None:
    """The payment never bounced, so it is back where it was, on each invoice that has not been paid since."""
    history = books.find(Allocation, payment_id=payment.id)
    link = books.find(Decision, payment_id=debit.id, action=ReturnPayment.name, status="executed")[-1]
    refund_items = books.find(WorkItem, payment_id=debit.id, kind="refunded_return")
    taken, receipt_ids = _taken_by_return(books, link, history, refund_items)
    mistakes.erase(books, taken, history, reason)
    for receipt_id in receipt_ids:
        receipt = get_receipt(books, books.get(Payment, payment.id), receipt_id)
        restate(books, receipt, status="new" if receipt.unapplied_amount else "applied")
    invoice_ids = [allocation.invoice_id for allocation in history if allocation.invoice_id]
    moves = books.find(Allocation, invoice_id__in=invoice_ids)
    reversals = [move for move in moves if move.reverses_id and move.decision_id == link.id]
    for reversal in reversals:
        mistakes.restore(books, reversal, -reversal.amount, reason)
    _restore_short_pays(books, payment, reversals)
    for item in refund_items:
        if item.status == "open":
            work.close(books, item, reason)


def _taken_by_return(
    books: Reader, link: Decision, history: list[Allocation], refund_items: list[WorkItem]
) -> tuple[list[Allocation], list[str]]:
    """The allocations by which this return gave a payment's cash back to the bank, and the receipts concerned."""
    returned = [allocation for allocation in ledger.standing(history) if allocation.kind == "returned"]
    taken = [allocation for allocation in returned if allocation.decision_id == link.id]
    receipt_ids = {allocation.source_receipt_id for allocation in taken} | {item.subject_id for item in refund_items}
    # A refund that was canceled because of the return went back to the bank with the rest.
    decisions = books.preload(Decision, (allocation.decision_id for allocation in returned))
    taken += [
        allocation
        for allocation in returned
        if allocation.source_receipt_id in receipt_ids
        and decisions[allocation.decision_id or ""].action == CANCEL_REFUND
    ]
    return taken, sorted(filter(None, receipt_ids))


def _restore_short_pays(books: Books, payment: Payment, reversals: list[Allocation]) -> None:
    """Brings back the short pays that ended with these reversals, where the cash is on their invoice again."""
    for short in books.find(ShortPay, payment_id=payment.id, undone=True):
        undone_by_the_return = any(short.seq == reversal.seq for reversal in reversals)
        cash_is_back = cash_on_invoices(books, payment.id, receipt_id=short.receipt_id)
        if undone_by_the_return and any(cash.invoice_id == short.invoice_id for cash in cash_is_back):
            books.update(short, undone=False)
