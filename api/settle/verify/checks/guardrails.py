"""What may never happen, whatever a decision says of itself."""

from collections import Counter

from msgspec.structs import asdict

from settle.core.controls import effect_of
from settle.core.decisions import Decision
from settle.core.ledger import Allocation, JournalEntry
from settle.core.org import Org
from settle.core.people import AGENT
from settle.verify.check import Check, Failure, Moment, require

# The effects under which each kind of allocation may be made. A cash decision may take an earned discount.
NEEDS = {
    "cash": ("cash",),
    "credit_note": ("cash",),
    "discount": ("cash", "credit"),
    "credit": ("credit",),
    "bank_fee": ("credit",),
    "withheld_tax": ("credit",),
    "write_off": ("write_off",),
    "refund": ("refund",),
}
CONTROLS = ("mode", "paused", "locked_through", "limits", "grants", "payment_instructions")


class Guardrails(Check):
    name = "guardrails"
    proves = (
        "Money moved and controls loosened only under a decision for that; never while paused or in a locked period."
    )
    watches = (Decision, Allocation, JournalEntry, Org)

    def see(self, moment: Moment) -> None:
        decision, org = moment.decision, moment.org
        if decision and decision.status != "executed":
            for entry in moment.rows(JournalEntry):
                raise Failure(entry.id, f"A decision that was {decision.status} moved money.")
            decision = None
        if decision and moment.event.actor == AGENT:
            require(not org.paused or decision.effect == "note", decision.id, "The agent acted while paused.")
        if org.locked_through:
            for entry in moment.rows(JournalEntry):
                require(entry.posted_on > org.locked_through, entry.id, "It was posted into a locked period.")
        if allocations := moment.rows(Allocation):
            self._money(allocations, decision)
        for changed in moment.rows(Org):
            self._controls(org, changed, decision)

    @staticmethod
    def _money(allocations: list[Allocation], decision: Decision | None) -> None:
        """Netted, because correcting an invoice may reverse an allocation and keep part of it."""
        effect = decision.effect if decision else None
        unexplained: Counter[tuple[str | None, ...]] = Counter()
        for each in allocations:
            if each.kind in NEEDS and effect not in NEEDS[each.kind]:
                place = (each.kind, each.invoice_id, each.payment_id, each.credit_note_id)
                unexplained[place] += each.amount
                require(unexplained[place] <= 0, each.id, f"No decision allowed this {each.kind.replace('_', ' ')}.")
        if decision and effect in ("credit", "write_off", "refund"):
            given = sum(each.amount for each in allocations if effect in NEEDS.get(each.kind, ()))
            require(given <= decision.amount, decision.id, "It gave away more than was decided.")

    @staticmethod
    def _controls(before: Org, after: Org, decision: Decision | None) -> None:
        for field, value in asdict(after).items():
            if field in CONTROLS and value != getattr(before, field) and effect_of(before, field, value) != "note":
                allowed = decision and decision.effect in ("loosen", effect_of(before, field, value))
                require(allowed, after.id, f"The setting {field} was loosened with no decision to allow it.")
