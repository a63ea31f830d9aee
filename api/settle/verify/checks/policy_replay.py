"""Each decision again, under the policy and the limits of its day."""

from collections import deque

from settle.core import policy
from settle.core.decisions import Approval, Decision
from settle.core.people import ROLES, is_sole_member
from settle.core.receivables import Customer
from settle.core.verdicts import against_limit, approved_amount
from settle.verify.check import Check, Moment, require


class PolicyReplay(Check):
    name = "policy_replay"
    proves = "Every decision got the tier that its day's policy gives, and tier 2 had an approver who was allowed."
    watches = (Decision, Customer)

    def __init__(self) -> None:
        self.key_accounts: set[str] = set()
        self.credits: deque[Decision] = deque()  # those given without approval, within the window
        self.approved: deque[Approval] = deque()

    def see(self, moment: Moment) -> None:
        for decision in moment.rows(Decision):
            if (before := moment.before(decision)) is None:
                self._replay(moment, decision)
            elif decision.status != before.status:
                require(before.status == "pending", decision.id, f"It changed after it was {before.status}.")
                if decision.status == "executed":
                    self._approval(moment, decision)
        for customer in moment.rows(Customer):
            (self.key_accounts.add if customer.key_account else self.key_accounts.discard)(customer.id)

    def _replay(self, moment: Moment, decision: Decision) -> None:
        facts = decision.facts
        require(self._facts_hold(moment, decision), decision.id, "It was ruled on facts that the books do not show.")
        ruling = policy.VERSIONS[decision.policy_version](facts, moment.org.limits)
        same = (ruling.tier, ruling.rule) == (decision.tier, decision.policy_rule)
        require(same, decision.id, f"Policy gives tier {ruling.tier}, but it was given tier {decision.tier}.")
        shadowed = facts.mode == "shadow" and not facts.by_person and ruling.tier != policy.BLOCKED
        status = "shadow" if shadowed else ("executed", "executed", "pending", "blocked")[ruling.tier]
        require(decision.status == status, decision.id, f"It should have been {status}, but was {decision.status}.")
        if decision.effect == "credit" and status == "executed":
            self.credits.append(decision)

    def _facts_hold(self, moment: Moment, decision: Decision) -> bool:
        facts, org, today = decision.facts, moment.org, moment.event.on
        claimed = (facts.effect, facts.amount, facts.mode, facts.by_person, facts.foreign_currency)
        foreign = decision.currency not in (None, org.currency)
        if claimed != (decision.effect, decision.amount, org.mode, decision.origin == "person", foreign):
            return False
        if facts.sole_member and not is_sole_member(decision.actor_id, moment.members.values(), today):
            return False
        if facts.granted and not any(grant.covers(decision.action, decision.customer_id) for grant in org.grants):
            return False
        if decision.effect in ("credit", "plan") and facts.key_account != (decision.customer_id in self.key_accounts):
            return False
        if decision.effect != "credit":
            return True
        while self.credits and self.credits[0].decided_on <= today - policy.LIMIT_WINDOW:
            self.credits.popleft()
        to_customer = sum(each.amount for each in self.credits if each.customer_id == decision.customer_id)
        return (facts.credit_to_customer, facts.credit_in_all) == (to_customer, sum(c.amount for c in self.credits))

    def _approval(self, moment: Moment, decision: Decision) -> None:
        event = moment.event
        approval = next((each for each in moment.rows(Approval) if each.id == decision.approval_id), None)
        approver = moment.members.get(event.actor)
        if not (approval and approver and approval.status == "approved" and approval.verdict_by == approver.id):
            return require(False, decision.id, "It was executed with no approval.")
        require("approve" in ROLES[approver.role], approval.id, f"It was approved by a {approver.role}.")
        require(approval.preview_hash, approval.id, "It was approved with no preview.")
        if approver.id == decision.actor_id:
            allowed = approval.self_approved and is_sole_member(approver.id, moment.members.values(), event.on)
            require(allowed, approval.id, "It was approved by the person who proposed it.")
        if decision.effect in policy.COSTLY:
            while self.approved and (self.approved[0].closed_on or event.on) <= event.on - policy.LIMIT_WINDOW:
                self.approved.popleft()
            home, pair = moment.org.currency, (approver.id, approval.customer_id)
            asked = against_limit(max(approval.amount, decision.amount), approval.currency, home)
            earlier = (each for each in self.approved if (each.verdict_by, each.customer_id) == pair)
            used = sum(against_limit(approved_amount(each), each.currency, home) or 0 for each in earlier)
            within = approver.role == "owner" or (asked is not None and used + asked <= approver.approval_limit)
            require(within, approval.id, "It is over its approver's limit.")
            self.approved.append(approval)
        return None
