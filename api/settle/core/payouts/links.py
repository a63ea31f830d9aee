"""Recording that a bank line is certain payouts, and taking that back. Neither changes what any source said."""

from collections.abc import Sequence
from datetime import date
from typing import ClassVar, Self

from settle.core import ledger, work
from settle.core.books import Books, Reader
from settle.core.cash.inbox import cash_key
from settle.core.decisions import Action, Decision, Stakes
from settle.core.errors import Conflict, Invalid
from settle.core.ledger import Allocation
from settle.core.money import format_money
from settle.core.payouts.days import overdue
from settle.core.payouts.makeup import DEPOSIT_KEY
from settle.core.payouts.records import Payout, PayoutStatus
from settle.core.receivables import Payment

SET_ASIDE = ("history", "not_receivable")  # such a line holds no unapplied cash, and can still be a payout's


def credit_key(payment_id: str) -> str:
    return f"payout-credit:{payment_id}"


def missing_key(payout_id: str) -> str:
    return f"payout-missing:{payout_id}"


def status_of(payout: Payout, today: date) -> PayoutStatus:
    if payout.payment_id:
        return "received"
    if payout.failed:
        return "failed"
    return "missing" if overdue(payout.paid_on, today) and not payout.withdrawn else "expected"


def holds_payouts(credit: Payment) -> bool:
    return not credit.unapplied_amount and credit.status in ("payout", *SET_ASIDE)


class MatchPayouts(Action, frozen=True, kw_only=True):
    name: ClassVar[str] = "match_payouts"

    payment_id: str
    payout_ids: tuple[str, ...]
    difference: int = 0  # the credit less its payouts, which only a person can accept

    @classmethod
    def preload(cls, books: Reader, actions: list[Self]) -> None:
        books.preload(Payment, (action.payment_id for action in actions))
        books.preload(Payout, (each for action in actions for each in action.payout_ids))

    def validate(self, books: Reader) -> Stakes:
        credit = books.get(Payment, self.payment_id)
        if not self.payout_ids or len(set(self.payout_ids)) < len(self.payout_ids):
            raise Invalid("Name at least one payout, and each only once.")
        books.preload(Payout, self.payout_ids)
        payouts = [books.get(Payout, each) for each in self.payout_ids]
        if credit.status in SET_ASIDE and not credit.unapplied_amount and credit.amount > 0:
            if books.first(Payout, payment_id=credit.id):
                raise Conflict("This bank line is already matched to payouts.")
        elif credit.amount <= 0 or credit.unapplied_amount != credit.amount:
            raise Conflict("Only a credit with none of its cash applied can be matched to payouts.")
        for each in payouts:
            if each.currency != credit.currency:
                raise Invalid(f"Payout {each.external_id} is in {each.currency}, and the credit in {credit.currency}.")
            if each.payment_id or not each.due:
                state = "withdrawn" if each.withdrawn else "already matched" if each.payment_id else "marked as failed"
                raise Conflict(f"Payout {each.external_id} is {state}.")
        total = sum(each.amount for each in payouts)
        received, paid = format_money(credit.amount, credit.currency), format_money(total, credit.currency)
        if credit.amount - total != self.difference:
            gap = format_money(credit.amount - total, credit.currency)
            raise Conflict(f"The credit is {received} and these payouts are {paid}: a difference of {gap}.")
        provider, count = payouts[0].provider, len(payouts)
        what = f"{provider} payout {payouts[0].external_id}" if count == 1 else f"{count:,} {provider} payouts"
        return Stakes(
            effect="cash",
            summary=f"Match {received} to {what}" + (f" of {paid}" if self.difference else ""),
            amount=credit.amount,
            currency=credit.currency,
            payment_id=credit.id,
        )

    def execute(self, books: Books, decision: Decision) -> None:
        credit = books.get(Payment, self.payment_id)
        payouts = [books.get(Payout, each) for each in self.payout_ids]
        if credit.unapplied_amount:
            ledger.allocate(books, "payout", credit.amount, payment_id=credit.id)
            books.update(credit, status="payout", customer_id=None)
        for payout in payouts:
            books.update(payout, status="received", payment_id=credit.id, match_id=decision.id)
        if credit.status != "new" or any(each.status == "missing" for each in payouts):
            keys = [cash_key(credit.id), credit_key(credit.id), *(missing_key(each.id) for each in payouts)]
            work.close_keys(books, keys, decision.summary)


class UnmatchPayouts(Action, frozen=True, kw_only=True):
    name: ClassVar[str] = "unmatch_payouts"

    payment_id: str

    def validate(self, books: Reader) -> Stakes:
        credit = books.get(Payment, self.payment_id)
        if not (payout := books.first(Payout, payment_id=credit.id)):
            raise Conflict("This bank line is not matched to any payout.")
        return Stakes(
            effect="cash",
            summary=f"Unmatch {format_money(credit.amount, credit.currency)} from its {payout.provider} payouts",
            amount=credit.amount,
            currency=credit.currency,
            payment_id=credit.id,
        )

    def execute(self, books: Books, decision: Decision) -> None:
        for each in ledger.standing(books.find(Allocation, payment_id=self.payment_id, kind="payout")):
            ledger.reverse(books, each, reason=decision.reason)
            books.update(books.get(Payment, self.payment_id), status="new")
        work.close_keys(books, [DEPOSIT_KEY + self.payment_id], decision.summary)
        if decision.origin == "person":
            books.update(books.get(Payment, self.payment_id), manual=True)
        for payout in books.find(Payout, payment_id=self.payment_id):
            freed = books.update(payout, payment_id=None, match_id=None)
            books.update(freed, status=status_of(freed, books.today))


def why_broken(credit: Payment, payouts: Sequence[Payout], match: Decision) -> str | None:
    """Why a link no longer stands, now that one of its records has changed."""
    if not holds_payouts(credit):
        return "The bank line was taken back or put to another use."
    if any(each.withdrawn for each in payouts):
        return "One of its payouts was withdrawn."
    total = sum(each.amount for each in payouts if each.currency == credit.currency)
    if credit.amount - total != match.params.get("difference", 0):
        return "Its payouts no longer come to the amount that was matched."
    return None
