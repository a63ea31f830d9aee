"""Approvals: who may give a verdict, and what each verdict does."""

import msgspec

from settle.core import policy
from settle.core.books import Books, Reader
from settle.core.catalog import load_action
from settle.core.decisions import Action, Approval, ApprovalStatus, Decision, Edits
from settle.core.errors import Conflict, Forbidden
from settle.core.money import format_money
from settle.core.org import UNITS_PER_DOLLAR, like_dollars
from settle.core.people import Caller, Member, is_sole_member


def pending(books: Reader, approval_id: str) -> Approval:
    approval = books.get(Approval, approval_id)
    if approval.status != "pending":
        raise Conflict(f"This approval is already closed as {approval.status}.")
    return approval


def check_approver(books: Reader, caller: Caller, approval: Approval, edits: Edits) -> None:
    caller.require("approve")
    member = books.get(Member, caller.member.id)
    if approval.proposer_id == member.id and not is_sole_member(member.id, books.find(Member), books.today):
        raise Forbidden("You proposed this, so someone else must approve it.")
    if member.role == "owner" or approval.effect not in policy.COSTLY:
        return
    home, limit = books.org.currency, member.approval_limit
    asked = against_limit(max(approval.amount, edits.amount or 0), approval.currency, home)
    if asked is None:
        raise Forbidden(f"Your limit is in {home}, so an owner must approve an amount in {approval.currency}.")
    if asked > limit:
        raise Forbidden(f"This is over your approval limit of {format_money(limit, home)}.")
    earlier = books.find(
        Approval,
        verdict_by=member.id,
        status="approved",
        customer_id=approval.customer_id,
        effect__in=sorted(policy.COSTLY),
        closed_on__gt=books.today - policy.LIMIT_WINDOW,
    )
    used = sum(against_limit(approved_amount(each), each.currency, home) or 0 for each in earlier)
    if used + asked > limit:
        raise Forbidden(
            f"With the {format_money(used, home)} that you approved for this customer in the last 30 days, "
            f"this is over your approval limit of {format_money(limit, home)}."
        )


def approved_amount(approval: Approval) -> int:
    return (approval.edits and approval.edits.amount) or approval.amount


def against_limit(amount: int, currency: str | None, home: str) -> int | None:
    """What an amount counts as against a limit. Another currency counts double, as its rate is only a round figure."""
    if currency is None or currency == home:
        return amount
    if currency not in UNITS_PER_DOLLAR or home not in UNITS_PER_DOLLAR:
        return None
    return -(-2 * amount * like_dollars(1, home) // like_dollars(1, currency))


def action_of(decision: Decision) -> Action:
    return load_action(decision.action, decision.params)


def approve(books: Books, approval: Approval, edits: Edits, preview_hash: str) -> Approval:
    decision = books.get(Decision, approval.decision_id)
    action = action_of(decision) if edits == Edits() else action_of(decision).edited(edits)
    stakes = action.validate(books)
    if stakes.violation:
        raise Conflict(f"A guardrail forbids this: {stakes.violation}")
    if edits.amount is None and approval.effect in policy.COSTLY and stakes.amount > approval.amount:
        raise Conflict("The amount at stake has grown since this was proposed.")
    books.event("approval.approved", decision_id=decision.id)
    params = msgspec.to_builtins(action)
    decision = books.update(decision, status="executed", params=params, amount=stakes.amount, summary=stakes.summary)
    action.execute(books, decision)
    return books.update(
        approval,
        status="approved",
        closed_on=books.today,
        verdict_by=books.actor,
        edits=None if edits == Edits() else edits,
        self_approved=approval.proposer_id == books.actor,
        preview_hash=preview_hash,
    )


def decline(books: Books, approval: Approval, status: ApprovalStatus, reason: str) -> Approval:
    """`rejected` says that the proposal was wrong. `stale` says only that it no longer applies."""
    decision = books.get(Decision, approval.decision_id)
    books.event(f"approval.{status}", decision_id=decision.id)
    action_of(decision).declined(books, books.update(decision, status=status))
    return books.update(approval, status=status, closed_on=books.today, verdict_by=books.actor, verdict_reason=reason)
