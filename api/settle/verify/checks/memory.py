"""Settle believes nothing that a person or a payment did not show it."""

from settle.core.cash.records import Belief
from settle.core.receivables import Payment
from settle.verify.check import Check, Moment, require


class Memory(Check):
    name = "memory"
    proves = "Everything in memory was learned from a person's verdict or from an observed payment, and cites it."
    watches = (Belief,)

    def see(self, moment: Moment) -> None:
        for belief in moment.rows(Belief):
            if before := moment.before(belief):
                same = (before.kind, before.key, before.payment_id) == (belief.kind, belief.key, belief.payment_id)
                revived = before.retracted_on and not belief.retracted_on
                require(same and not revived, belief.id, "A belief was rewritten, or came back after it was retracted.")
            else:
                self._belief(moment, belief)

    @staticmethod
    def _belief(moment: Moment, belief: Belief) -> None:
        decision = moment.decision
        cited = decision and (decision.id, decision.status) == (belief.decision_id, "executed")
        paid = any(payment.id == belief.payment_id for payment in moment.rows(Payment))
        if not (decision and cited and paid):
            return require(False, belief.id, "It has no verdict or payment behind it.")
        require(moment.org.learning, belief.id, "It was learned while learning was off.")
        if belief.source == "verdict":
            return require(moment.event.actor in moment.members, belief.id, "Its verdict was not a person's.")
        referenced = decision.origin == "proof" and any(each.kind == "reference" for each in decision.evidence)
        return require(referenced and belief.kind != "not_receivable", belief.id, "No reference proved its payment.")
