"""Closing a period: tie the subledger to the ledger, the bank and the ERP, lock it, and certify what was found."""

from collections.abc import Iterator, Sequence
from datetime import date, timedelta

from msgspec import Struct

from settle.audit.rules import close, misdated
from settle.audit.rules.close import CloseSummary, PeriodClose, Tie
from settle.audit.service import unapplied_cash
from settle.audit.service.checkpoints import checkpoint_job, signed_head
from settle.audit.store import close as sums
from settle.bank.records import BankStatement
from settle.books.authority import decide
from settle.books.controls import ChangeSettings
from settle.books.decisions import Approval, Decision, Proposal
from settle.books.fields import check_dates
from settle.books.people import Caller, Member
from settle.books.receivables import BankAccount
from settle.books.work import WorkItem
from settle.erp.rules.tie_out import erp_total
from settle.pipeline.executor import writing_as
from settle.runtime import pdf, signed_notes, signing
from settle.runtime.errors import Conflict
from settle.store import balances
from settle.store.session import Session
from settle.store.stored_balances import DayEndBalances


def summary(session: Session, through: date) -> CloseSummary:
    check_dates("through", through)
    session.org.check_not_loading("the totals would hold part of it")
    totals = balances.totals(session, through)
    currencies = sorted({session.org.currency, *totals.ledger})
    ties = [tie for currency in currencies for tie in _ties(session, through, currency, totals)]
    ties += [_bank_tie(session, account, through) for account in session.find(BankAccount)]
    unapplied = unapplied_cash.by_currency(session, through)
    return CloseSummary(
        through=through,
        ties=tuple(ties),
        unexplained=close.unexplained(ties),
        open_work_items=session.count(WorkItem, status="open"),
        pending_approvals=session.count(Approval, status="pending"),
        payments_unapplied=sum(cash.payments for cash in unapplied),
        unapplied_cash=tuple(unapplied),
        misdated_corrections=len(misdated.find(session, through)),
    )


def _ties(session: Session, through: date, currency: str, totals: DayEndBalances) -> Iterator[Tie]:
    receivable, lines = totals.receivables.get(currency, 0), sums.bank_lines(session, currency, through)
    for name, ours, account, sign in (
        ("Receivables", receivable, "receivable", 1),
        ("Unapplied cash", totals.unapplied_cash.get(currency, 0), "unapplied_cash", -1),
        ("Customer credit", totals.open_credit.get(currency, 0), "customer_credit", -1),
        ("Bank lines", lines.total, "bank", 1),
    ):
        theirs = sign * totals.ledger.get(currency, {}).get(account, 0)
        yield Tie(name=f"{name} to the ledger", currency=currency, ours=ours, theirs=theirs)
    if (loose := lines.of_no_account) is not None:
        note = "They were loaded with no bank account, so no statement covers them."
        yield Tie(name="Other bank lines to a statement", currency=currency, ours=loose, theirs=None, note=note)
    name, erp = "Receivables to the ERP", erp_total(session, through, currency)
    if erp is None:
        note = f"No aging as of {through} is loaded."
        yield Tie(name=name, currency=currency, ours=receivable, theirs=None, note=note)
    else:
        yield Tie(
            name=name,
            currency=currency,
            ours=receivable,
            theirs=erp.invoices,
            their_credit=erp.credit,
            explained=-erp.unposted,
            note=close.erp_note(erp.invoices, erp.credit, currency, one_sided=bool(erp.unposted)),
        )


def _bank_tie(session: Session, account: BankAccount, through: date) -> Tie:
    name, currency = f"{account.name} to its statements", account.currency
    statements = session.find(BankStatement, account_id=account.id, currency=currency, withdrawn=False)
    openings = [(statement.first_on, statement.opening) for statement in statements if statement.opening is not None]
    closings = [(statement.last_on, statement.closing) for statement in statements if statement.closing is not None]
    if isinstance(span := close.covering(openings, closings, through), str):
        first_on, opening = min((opened for opened in openings if opened[0] <= through), default=(date.min, 0))
        ours = opening + sums.account_lines(session, account.id, currency, first_on, through)
        return Tie(name=name, currency=currency, ours=ours, theirs=None, note=span)
    ours = span.opening + sums.account_lines(session, account.id, currency, span.first_on, through)
    since = sums.account_lines(session, account.id, currency, through + timedelta(1), span.last_on)
    note = "" if span.last_on == through else f"The statement's balance of {span.last_on}, less the lines since."
    return Tie(name=name, currency=currency, ours=ours, theirs=span.closing - since, note=note)


class Reopening(Struct, frozen=True, kw_only=True):
    on: date
    by: str


def reopenings(session: Session, closes: Sequence[PeriodClose]) -> dict[str, Reopening]:
    """For each close, the first time since that the lock went back into its period. Its certificate then no longer
    holds."""
    asked = session.find(Decision, action=ChangeSettings.name, origin="person", status="executed", effect="loosen")
    lock_moves = sorted(
        (decision for decision in asked if "locked_through" in decision.params), key=lambda decision: decision.seq
    )
    approvals = session.preload(Approval, (decision.approval_id for decision in lock_moves))
    members, found = session.preload(Member, (decision.actor_id for decision in lock_moves)), dict[str, Reopening]()
    for closed in closes:
        for decision in lock_moves:
            if decision.seq > closed.seq and (decision.params["locked_through"] or "") < str(closed.through):
                approval, member = approvals.get(decision.approval_id or ""), members.get(decision.actor_id)
                on = (approval and approval.closed_on) or decision.decided_on
                found.setdefault(closed.id, Reopening(on=on, by=member.email if member else decision.actor_id))
    return found


def close_period(session: Session, caller: Caller, through: date) -> PeriodClose:
    who = caller.member.email
    with writing_as(session, caller) as books:
        locked = books.org.locked_through
        if locked and through < locked:
            raise Conflict(f"The books are already locked through {locked}.")
        found = summary(books, through)
        if through != locked:
            decide(books, Proposal(action=ChangeSettings(locked_through=through), origin="person", reason="Close"))
        certificate = signed_head(books, signing.witnessed(books.org_id), close.statement(books.org.name, who, found))
        checkpoint_job.start(session, books.actor, {"cause": "period_lock"})
        books.event("period.closed")
        closed = PeriodClose(
            id=books.new_id(PeriodClose),
            through=through,
            closed_by=who,
            closed_at=books.now,
            standing=found,
            certificate=certificate,
        )
        return books.put(closed)


def as_pdf(closed: PeriodClose, reopened: Reopening | None) -> bytes:
    text = signed_notes.text_of(closed.certificate)
    _, org_id, length, head, at, *statement = text.splitlines()
    proof = f"Organization {org_id}, after {int(length):,} events, at {at}. The chain's head was\n{head}"
    signature = closed.certificate.removeprefix(text).strip()
    title = f"Close certificate, {closed.through}"
    if reopened:
        title += " (reopened)"
        statement.insert(0, f"NO LONGER HOLDS: {reopened.by} reopened this period on {reopened.on}.")
    return pdf.document(title, [*statement, pdf.Heading("Signed"), proof, signature])
