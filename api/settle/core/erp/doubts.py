"""Proved cash that an aging may have counted already, where nothing on the books can tell. A person is asked first."""

from collections.abc import Callable, Sequence
from datetime import date
from functools import cached_property

from settle.core.books import Reader
from settle.core.cash.combinations import ROUND, grain
from settle.core.erp.linking import in_transit, linkable
from settle.core.erp.reconcile import CONFLICT, UNTIL_NEXT
from settle.core.erp.records import FLOAT, GRACE
from settle.core.erp.reports import balance_dates
from settle.core.ledger import Allocation
from settle.core.money import format_money
from settle.core.receivables import CreditNote, Invoice, Payment
from settle.core.work import Need

Family = Callable[[Invoice], Sequence[Invoice | CreditNote]]
_IF_POSTED = "Apply it only if the ERP had not posted it by then. If it had, set it aside as already in the aging."


class Doubts:
    def __init__(self, books: Reader) -> None:
        self.books, self.opening_on = books, books.org.opening_on

    def about(
        self, payment: Payment, cash: int, paid: Sequence[tuple[Invoice, int]], named: bool, family: Family
    ) -> str | None:
        """`paid` is what a match of `cash` would settle on each invoice, and `named` whether the payer named them."""
        if self.opening_on is None:
            return None
        over = max(cash - sum(amount for _, amount in paid), 0)
        for invoice, amount in paid:
            if why := _beside_a_fall(payment, invoice, amount, family):
                return why
            shown = linkable(invoice, payment.booked_on, amount) == amount  # so it lowers nothing
            if not shown and (why := self._before_we_saw_it(payment, invoice, amount + over)):
                return why
        if (bounced := self._bounced.get((cash, payment.currency))) and any(map(self._as_it_opened, paid)):
            return (
                f"As much was paid on {bounced}, is in the opening balance, and was returned. "
                "Load an aging that shows the return, and then apply this."
            )
        # A round amount may well recur, so that it fits a later invoice than the one that it paid.
        if not named and in_transit(payment, self.opening_on) and grain([cash]) >= ROUND:
            return f"This cheque may have paid an invoice that had left the aging of {self.opening_on}. {_IF_POSTED}"
        return None

    def shows_unpaid(self, payment: Payment, invoice: Invoice) -> bool:
        """Whether a balance equal to the payment means that the ERP had not posted it.

        With no face amount it may as well be the second of two halves, and is taken so unless the payment was recent.
        """
        seen_on = self._balance_dates.get(invoice.import_id) if invoice.import_id else None
        return seen_on is None or payment.booked_on > seen_on - GRACE

    def _before_we_saw_it(self, payment: Payment, invoice: Invoice, amount: int) -> str | None:
        """What was paid before an invoice came onto our books left nothing there for its bank line to link to."""
        if not invoice.import_id:
            return None
        taken, bare_on = invoice.amount - invoice.booked_amount, self._balance_dates.get(invoice.import_id)
        if bare_on and not taken:
            early = payment.booked_on <= bare_on or in_transit(payment, bare_on)
            if early and not (amount == invoice.booked_amount and self.shows_unpaid(payment, invoice)):
                return f"The aging of {bare_on} gave only what was left of {invoice.number}. {_IF_POSTED}"
            return None
        seen_on = bare_on or self.opening_on
        if taken <= 0 or seen_on is None or invoice.issued_on > seen_on or payment.booked_on > seen_on + FLOAT:
            return None
        early = payment.booked_on <= seen_on or in_transit(payment, seen_on)
        if amount == taken or (early and amount < taken and amount != invoice.open_amount):
            seen = {"status": "history", "customer_id": invoice.customer_id, "booked_on__gte": invoice.issued_on}
            lines = self.books.find(Payment, limit=None, newest_first=False, amount__lte=taken, **seen)
            if taken not in (sum(each.amount for each in lines), *(each.amount for each in lines)):
                money = format_money(taken, invoice.currency)
                return f"The aging of {seen_on} had already taken {money} off {invoice.number}. {_IF_POSTED}"
        return None

    def _as_it_opened(self, paid: tuple[Invoice, int]) -> bool:
        invoice = paid[0]
        return invoice.posted_on <= (self.opening_on or date.min) and invoice.open_amount <= invoice.booked_amount

    @cached_property
    def _bounced(self) -> dict[tuple[int, str], date]:
        return {(each.amount, each.currency): each.booked_on for each in _returned_history(self.books)}

    @cached_property
    def _balance_dates(self) -> dict[str | None, date | None]:
        return balance_dates(self.books)


def _returned_history(books: Reader) -> list[Payment]:
    lines = books.find(Payment, status="returned", booked_on__lte=books.org.opening_on)
    aside = books.find(Allocation, kind="history", payment_id__in=[each.id for each in lines]) if lines else []
    history = {each.payment_id for each in aside}
    return [each for each in lines if each.id in history]


def return_needs(books: Reader, heard_on: date) -> list[Need]:
    """A line that was history is on no invoice of ours, so only the ERP can say what its return reopens."""
    lines = {each.id: each for each in _returned_history(books)}
    debits = (
        books.find(Payment, related_payment_id__in=list(lines), status="return", booked_on__gt=heard_on)
        if lines
        else []
    )
    return [
        Need(
            kind=CONFLICT,
            key=f"{UNTIL_NEXT}{debit.id}:{heard_on}",
            title=f"The bank took back {format_money(-debit.amount, debit.currency)} that is in the opening balance",
            detail="It is owed again. Reverse it in the ERP, and the next aging reopens what it paid.",
            amount=-debit.amount,
            currency=debit.currency,
            customer_id=debit.customer_id,
            subject_id=debit.id,
        )
        for debit in debits
    ]


def _beside_a_fall(payment: Payment, invoice: Invoice, amount: int, family: Family) -> str | None:
    settled, on = invoice.erp_settled_amount, invoice.erp_settled_on
    if on is None:
        return None
    fall = f"The ERP took {format_money(settled, invoice.currency)} off {invoice.number} by {on}"
    if amount < min(settled, invoice.open_amount) and in_transit(payment, on):
        return f"{fall}, which may include this cheque. Applied, it counts as part of that, unless marked as new money."
    if payment.booked_on <= on and not linkable(invoice, payment.booked_on, amount):
        for other in family(invoice):
            shown = other.erp_settled_amount if isinstance(other, Invoice) else other.open_amount
            if shown == amount - settled and other.id != invoice.id:
                return f"{fall}, and shows the rest of this amount on {other.number}, so it may have split it."
    return None
