"""Payouts, exceptions and findings as a person or an assistant reads them."""

from collections.abc import Sequence
from datetime import date
from typing import Any, Literal, cast

from msgspec import Struct
from msgspec.structs import asdict, replace

from settle.core.decisions import Decision, Evidence
from settle.core.errors import NotFound
from settle.core.fees import statements, wording
from settle.core.fees.contracts import Terms
from settle.core.fees.records import CONFIDENCE, FeeContract, FeeStatement, Finding
from settle.core.payouts import credits
from settle.core.payouts.exceptions import ITEM_KINDS, PREFIX, DraftEntry, ExceptionKind, particulars
from settle.core.payouts.makeup import Step, gross_to_net
from settle.core.payouts.records import Payout
from settle.core.receivables import Payment
from settle.core.work import WorkItem
from settle.services.payouts import explaining
from settle.services.payouts.reconciling import judge, open_payouts
from settle.store import payouts as queries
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


class PayoutSet(Struct, frozen=True, kw_only=True):
    payouts: list[PayoutView]
    total: int
    difference: int  # the credit less the total


class Decomposition(Struct, frozen=True, kw_only=True):
    credit: Payment
    status: Literal["matched", "provable", "unproved", "not_a_payout"]
    reason: str
    sets: list[PayoutSet]  # the one that it is, or those that it could be


def decompose(session: Session, payment_id: str) -> Decomposition:
    credit = session.get(Payment, payment_id)

    def described(payouts: Sequence[Payout]) -> PayoutSet:
        total = sum(each.amount for each in payouts)
        return PayoutSet(payouts=payout_views(session, payouts), total=total, difference=credit.amount - total)

    if linked := session.find(Payout, payment_id=credit.id):
        match = session.get(Decision, linked[0].match_id or "")
        reason = match.evidence[0].text if match.evidence else f"A person matched it. {match.reason}".strip()
        return Decomposition(credit=credit, status="matched", reason=reason, sets=[described(linked)])
    # With the other open credits, so that the answer is the one that a run would give.
    lines = {each.id: each for each in queries.open_credits(session, None)}
    for verdict in judge(session, open_payouts(session), list(lines.values())) if credit.id in lines else ():
        if verdict.credit.id == credit.id:
            sets = [described(fit) for fit in verdict.candidates if all(p.due and not p.payment_id for p in fit)]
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
    subject_id: str | None
    credit_ids: tuple[str, ...]
    opened_on: date
    resolution: str


def _exception_views(session: Session, items: Sequence[WorkItem]) -> list[ExceptionView]:
    blobs = {key: each.text_blob for key, each in explaining.current(session, items).items() if each.text_blob}
    texts = session.read_blobs(blobs.values()) if blobs else {}
    return [_exception_view(each, texts.get(blobs.get(each.id, ""), b"").decode() or None) for each in items]


def _exception_view(item: WorkItem, retold: str | None) -> ExceptionView:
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
