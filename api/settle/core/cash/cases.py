"""What a run makes of one bank line, and writing that to the books."""

from collections.abc import Callable, Sequence

from msgspec import Struct

from settle.core import ledger, work
from settle.core.books import Books
from settle.core.cash import inbox
from settle.core.cash.applying import ApplyCash
from settle.core.cash.records import ShortPay
from settle.core.decisions import Decision, Proposal
from settle.core.receivables import Invoice, Payment, PaymentStatus
from settle.core.work import Need


class Case(Struct, kw_only=True, gc=False):
    payment: Payment  # as it was read
    proposals: Sequence[Proposal] = ()
    status: PaymentStatus | None = None  # for a line that no proposal is about
    customer_id: str | None = None
    need: Need | None = None
    watch: Sequence[str] = ()  # the changes that are worth another look: see `watching`


def record(
    books: Books, cases: Sequence[Case], submit: Callable[[Books, Sequence[Proposal]], list[Decision]]
) -> list[Decision]:
    """A line that changed since it was read is left for the next look."""
    now = books.preload(Payment, (case.payment.id for case in cases))
    cases = [case for case in cases if now[case.payment.id].seq == case.payment.seq]
    decisions = submit(books, [proposal for case in cases for proposal in case.proposals])
    if books.org.mode == "shadow":
        return decisions
    books.event("payment.reviewed")
    needs, settled = [], []
    for case in cases:
        if case.status:
            _restate(books, case)
        payment = books.get(Payment, case.payment.id)
        if case.proposals and payment.seq == case.payment.seq:
            continue  # the books outran the proposal
        if case.need:
            needs.append(case.need)
        elif case.payment.prior:
            settled.append(inbox.cash_key(payment.id))
    if settled:
        work.close_keys(books, settled, "Settle has explained it.")
    work.raise_needs(books, [*needs, *_short_pays(books, cases)])
    return decisions


def _restate(books: Books, case: Case) -> None:
    payment = case.payment
    if case.status == "history":
        reason = "Already in the opening balance"
        ledger.allocate(books, "history", payment.unapplied_amount, payment_id=payment.id, reason=reason)
    books.update(payment, status=case.status, customer_id=case.customer_id)


def _short_pays(books: Books, cases: Sequence[Case]) -> list[Need]:
    """An instalment is no deduction, and a discount taken late is simply still owed, so nobody need look at those."""
    actions = (each.action for case in cases for each in case.proposals if isinstance(each.action, ApplyCash))
    ids = [action.payment_id for action in actions if any(line.short_reason for line in action.lines)]
    shorts = books.find(ShortPay, payment_id__in=ids, undone=False, reason__ne="instalment") if ids else []
    late = (each for each in shorts if each.reason == "unearned_discount")
    owed = {each.id for each in late if books.get(Invoice, each.invoice_id).discount}
    return [inbox.short_need(books, short) for short in shorts if short.id not in owed]
