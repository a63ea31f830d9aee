"""Decisions and allocations as every route shows them."""

from datetime import date
from typing import TYPE_CHECKING, Any

from settle.books import policy
from settle.books.decisions import Action, ApprovalStatus, Decision, DecisionStatus, Edits, Evidence, ModelUse, Origin
from settle.books.ledger import Account, Allocation, AllocationKind, Cause
from settle.books.people import Role
from settle.books.policy import Effect, Facts
from settle.books.receivables import Invoice, Payment, PaymentStatus
from settle.store.session import Session
from settle.web.shapes import RecordView, actor_names, customer_names, field_by_id, view

if TYPE_CHECKING:  # a worker makes views too, and starts sooner without the web framework
    from settle.web.route import Call


class ApprovalSummary(RecordView, frozen=True, kw_only=True):
    decision_id: str
    action: str
    effect: Effect
    summary: str
    status: ApprovalStatus
    proposer_id: str
    amount: int
    currency: str | None
    customer_id: str | None
    opened_on: date
    closed_on: date | None
    verdict_by: str | None
    verdict_reason: str
    edits: Edits | None
    self_approved: bool
    alone_from: date | None
    preview_hash: str | None
    counted: int | None


class JournalEntrySummary(RecordView, frozen=True, kw_only=True):
    posted_on: date
    debit: Account
    credit: Account
    currency: str
    amount: int
    source_id: str
    decision_id: str | None
    home_amount: int | None


class PaymentSummary(RecordView, frozen=True, kw_only=True):
    external_id: str
    account_id: str | None
    booked_on: date
    currency: str
    amount: int
    payer_name: str
    payer_account: str
    narration: str
    references: tuple[str, ...]
    bank_reference: str
    reversal: bool
    posted_on: date
    unapplied_amount: int
    open_since: date
    status: PaymentStatus
    customer_id: str | None
    manual: bool
    related_payment_id: str | None
    import_id: str | None
    connection_id: str | None
    batch: str | None
    balance_after: int | None
    receipt_count: int
    post_dated: bool
    returned_amount: int | None
    processor: str | None
    fee: int
    fee_currency: str | None


class MemberSummary(RecordView, frozen=True, kw_only=True):
    email: str
    name: str
    role: Role
    approval_limit: int
    added_on: date
    removed_on: date | None
    demoted_on: date | None
    invited: bool


class AllocationView(RecordView, frozen=True, kw_only=True):
    kind: AllocationKind
    posted_on: date
    invoice_id: str | None
    payment_id: str | None
    receipt_id: str | None
    credit_note_id: str | None
    customer_id: str | None
    currency: str
    amount: int
    source_amount: int
    reason: str
    reverses_id: str | None
    decision_id: str | None
    cause: Cause | None
    restores_id: str | None
    redates_id: str | None
    invoice_external_id: str | None
    invoice_number: str | None
    payment_external_id: str | None


def allocation_views(session: Session, allocations: list[Allocation]) -> list[AllocationView]:
    invoice_ids = [allocation.invoice_id for allocation in allocations]
    keys, numbers = (field_by_id(session, Invoice, field, invoice_ids) for field in ("external_id", "number"))
    payments = field_by_id(session, Payment, "external_id", (allocation.payment_id for allocation in allocations))
    return [
        view(
            AllocationView,
            allocation,
            invoice_external_id=keys.get(allocation.invoice_id),
            invoice_number=numbers.get(allocation.invoice_id),
            payment_external_id=payments.get(allocation.payment_id),
        )
        for allocation in allocations
    ]


class DecisionView(RecordView, frozen=True, kw_only=True):
    action: str
    params: dict[str, Any]
    summary: str
    status: DecisionStatus
    origin: Origin
    actor_id: str
    decided_on: date
    effect: Effect
    amount: int
    currency: str | None
    customer_id: str | None
    invoice_id: str | None
    payment_id: str | None
    tier: int
    policy_rule: str
    policy_version: int
    facts: Facts
    reason: str
    rule: str
    evidence: tuple[Evidence, ...]
    rivals: tuple[str, ...]
    key: str | None
    models: tuple[ModelUse, ...]
    playbook_id: str | None
    message_id: str | None
    cause_id: str | None
    approval_id: str | None
    customer_name: str | None
    actor_name: str
    policy_reason: str


def decision_views(session: Session, decisions: list[Decision]) -> list[DecisionView]:
    customers, actors = (
        customer_names(session, decisions),
        actor_names(session, (decision.actor_id for decision in decisions)),
    )
    return [
        view(
            DecisionView,
            decision,
            customer_name=customers.get(decision.customer_id),
            actor_name=actors[decision.actor_id],
            policy_reason=decision.facts.violation or policy.RULES[decision.policy_rule],
        )
        for decision in decisions
    ]


def proposed(call: "Call", action: Action, reason: str, cause_id: str | None = None) -> DecisionView:
    return decision_views(call.session, [call.propose(action, reason, cause_id)])[0]
