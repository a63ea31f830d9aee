"""Payouts, exceptions and findings as a person or an assistant reads them."""

from collections.abc import Iterable, Sequence
from datetime import date
from typing import Any, Literal, cast

from msgspec import Struct
from msgspec.structs import asdict, replace

from settle.core.books import Reader
from settle.core.decisions import Decision, Evidence
from settle.core.errors import Invalid, NotFound
from settle.core.fees import statements, wording
from settle.core.fees.contracts import Terms
from settle.core.fees.records import CONFIDENCE, FeeContract, FeeStatement, Finding
from settle.core.fields import check_dates
from settle.core.outbox import Mail, MailStatus
from settle.core.payouts import credits
from settle.core.payouts.days import BankHolidays, Calendars
from settle.core.payouts.exceptions import ITEM_KINDS, PREFIX, DraftEntry, ExceptionKind, particulars
from settle.core.payouts.links import payouts_in
from settle.core.payouts.makeup import Step, gross_to_net
from settle.core.payouts.records import Payout, Span
from settle.core.receivables import Payment
from settle.core.work import WorkItem
from settle.services.payouts import explaining
from settle.services.payouts.reconciling import judge, open_lines, open_payouts
from settle.store import payout_totals as queries
from settle.store.pages import Page, page
from settle.store.session import Session


class PayoutView(Payout, frozen=True, kw_only=True):
    payment_external_id: str | None
    received_on: date | None
    gross_to_net: list[Step]
    under_contract: bool  # whether a contract lets its fees be audited


def payout_views(session: Session, payouts: Sequence[Payout]) -> list[PayoutView]:
    lines = session.preload(Payment, (each.payment_id for each in payouts))
    contracts = session.find(FeeContract)
    terms = {name: Terms(each for each in contracts if each.provider == name) for name in {p.provider for p in payouts}}
    return [
        PayoutView(
            **asdict(replace(each, transfer_reference=each.reference)),
            payment_external_id=line.external_id if (line := lines.get(each.payment_id or "")) else None,
            received_on=line.booked_on if line else None,
            gross_to_net=gross_to_net(each),
            under_contract=terms[each.provider].on(each.paid_on, each.currency) is not None,
        )
        for each in payouts
    ]


def period(session: Session, first: date | None, last: date | None) -> list[queries.PeriodTotals]:
    check_dates("The period", first, last)
    last = last or session.today
    if (first := first or last.replace(day=1)) > last:
        raise Invalid("The period ends before it begins.")
    return queries.period_totals(session, Span(first, last))


class PayoutSet(Struct, frozen=True, kw_only=True):
    payouts: list[PayoutView]
    other_credits: list[Payment]  # that they came in too
    total: int
    difference: int  # the credits less the total


class Decomposition(Struct, frozen=True, kw_only=True):
    credit: Payment
    status: Literal["matched", "provable", "unproved", "not_a_payout"]
    reason: str
    sets: list[PayoutSet]  # the one that it is, or those that it could be


def decompose(session: Session, payment_id: str) -> Decomposition:
    credit = session.get(Payment, payment_id)

    def described(payouts: Sequence[Payout], lines: Iterable[Payment]) -> PayoutSet:
        total, others = sum(each.amount for each in payouts), [each for each in lines if each.id != credit.id]
        difference = credit.amount + sum(each.amount for each in others) - total
        return PayoutSet(
            payouts=payout_views(session, payouts), other_credits=others, total=total, difference=difference
        )

    if linked := payouts_in(session, credit.id):
        match = session.get(Decision, linked[0].match_id or "")
        reason = match.evidence[0].text if match.evidence else f"A person matched it. {match.reason}".strip()
        whole = described(linked, session.preload(Payment, linked[0].payment_ids).values())
        return Decomposition(credit=credit, status="matched", reason=reason, sets=[whole])
    # With the other open lines, so that the answer is the one that a run would give.
    waiting = open_payouts(session)
    lines = open_lines(session, waiting)
    is_open = any(each.id == credit.id for each in lines)
    for verdict in judge(session, waiting, lines, Calendars(session.find(BankHolidays))) if is_open else ():
        if credit in verdict.lines:
            free = [fit for fit in verdict.candidates if all(each.due and not each.payment_id for each in fit)]
            sets = [described(fit, verdict.lines) for fit in free]
            reason = credits.reason(verdict)
            return Decomposition(
                credit=credit, status="provable" if verdict.rule else "unproved", reason=reason, sets=sets
            )
    reason = "It is not an open credit that names a provider with payouts, or carries a payout's reference."
    return Decomposition(credit=credit, status="not_a_payout", reason=reason, sets=[])


class ExceptionView(Struct, frozen=True, kw_only=True):
    id: str  # its work item's
    kind: ExceptionKind
    status: Literal["open", "closed", "dismissed"]
    provider: str
    subject: str
    title: str
    explanation: str  # code's wording
    retold: str | None  # a model's, where one is set and it quoted only what it was given
    amount: int
    currency: str
    evidence: tuple[Evidence, ...]
    journal: tuple[DraftEntry, ...]
    payment_id: str | None
    credit: Payment | None  # that bank line
    subject_id: str | None
    credit_ids: tuple[str, ...]
    opened_on: date
    resolution: str


def _exception_views(session: Session, items: Sequence[WorkItem]) -> list[ExceptionView]:
    blobs = {key: each.text_blob for key, each in explaining.current(session, items).items() if each.text_blob}
    texts = session.read_blobs(blobs.values()) if blobs else {}
    retold = {key: texts.get(name, b"").decode() or None for key, name in blobs.items()}
    lines = session.preload(Payment, (each.payment_id for each in items))
    return [_exception_view(each, retold.get(each.id), lines.get(each.payment_id or "")) for each in items]


def _exception_view(item: WorkItem, retold: str | None, credit: Payment | None) -> ExceptionView:
    about = particulars(item)
    return ExceptionView(
        id=item.id,
        kind=cast(ExceptionKind, item.kind.removeprefix(PREFIX)),
        status=item.status,
        provider=about.provider,
        subject=about.subject,
        title=item.title,
        explanation=item.detail,
        retold=retold,
        amount=item.amount or 0,
        currency=item.currency or "",
        evidence=item.evidence,
        journal=about.journal,
        payment_id=item.payment_id,
        credit=credit,
        subject_id=item.subject_id,
        credit_ids=about.credit_ids,
        opened_on=item.opened_on,
        resolution=item.resolution,
    )


def exception(session: Session, item_id: str) -> ExceptionView:
    if (item := session.get(WorkItem, item_id)).kind not in ITEM_KINDS:
        raise NotFound(f"There is no payout exception with the id {item_id!r}.")
    return _exception_views(session, [item])[0]


def exceptions(session: Session, kind: ExceptionKind | None, **options: Any) -> Page[ExceptionView]:
    found = page(session, WorkItem, kind__in=[PREFIX + kind] if kind else ITEM_KINDS, **options)
    return Page(items=_exception_views(session, found.items), next_cursor=found.next_cursor)


class FindingView(Finding, frozen=True, kw_only=True):
    confidence: float  # from the fixed table, between 0 and 1
    explanation: str
    recovered_amount: int


def finding_view(finding: Finding) -> FindingView:
    return FindingView(
        **asdict(finding),
        confidence=CONFIDENCE[finding.kind] / 100,
        explanation=wording.explain(finding),
        recovered_amount=finding.recovered,
    )


class FeeDispute(Struct, frozen=True, kw_only=True):
    id: str  # its mail's
    provider: str
    statement: str
    currency: str
    filed_on: date
    mail_status: MailStatus
    status: Literal["open", "recovered", "closed"]  # closed: with some of it given up or withdrawn
    findings: int
    claimed: int
    recovered: int
    outstanding: int


def disputed_in(books: Reader, mail_id: str) -> list[Finding]:
    if not (found := books.find(Finding, mail_id=mail_id)):
        raise NotFound(f"There is no fee dispute with the id {mail_id!r}.")
    return found


def _fee_dispute(mail: Mail, findings: list[Finding]) -> FeeDispute:
    claimed, recovered = sum(each.amount for each in findings), sum(each.recovered for each in findings)
    first, outstanding = findings[0], sum(each.outstanding for each in findings)
    return FeeDispute(
        id=mail.id,
        provider=first.provider,
        statement=first.statement,
        currency=first.currency,
        filed_on=mail.queued_on,
        mail_status=mail.status,
        status="open" if outstanding else "recovered" if recovered == claimed else "closed",
        findings=len(findings),
        claimed=claimed,
        recovered=recovered,
        outstanding=outstanding,
    )


def fee_dispute(books: Reader, mail_id: str) -> FeeDispute:
    findings = disputed_in(books, mail_id)
    return _fee_dispute(books.get(Mail, mail_id), findings)


def fee_disputes(session: Session, limit: int, cursor: str | None) -> Page[FeeDispute]:
    mails, filed = (
        page(session, Mail, limit=limit, cursor=cursor, sort="-id", kind="fee_dispute"),
        dict[str | None, list[Finding]](),
    )
    for finding in session.find(Finding, mail_id__in=[each.id for each in mails.items]):
        filed.setdefault(finding.mail_id, []).append(finding)
    items = [_fee_dispute(each, filed[each.id]) for each in mails.items if each.id in filed]
    return Page(items=items, next_cursor=mails.next_cursor)


class StatementView(FeeStatement, frozen=True, kw_only=True):
    verdict: statements.Verdict
    findings: int
    claimed: int


def statement_views(session: Session, found: Sequence[FeeStatement]) -> list[StatementView]:
    totals = queries.finding_totals(session, [each.statement for each in found])
    views = []
    for each in found:
        count, claimed = totals.get((each.provider, each.statement, each.currency), (0, 0))
        views.append(
            StatementView(**asdict(each), verdict=statements.verdict(each, count), findings=count, claimed=claimed)
        )
    return views
