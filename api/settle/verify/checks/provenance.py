"""Who did it, and on what decision."""

from datetime import datetime, timedelta

from settle.core.decisions import Decision
from settle.core.ledger import Allocation, JournalEntry
from settle.core.people import AGENT, OPERATOR
from settle.verify.check import Check, Failure, Moment, require

CLOCK_SKEW = timedelta(minutes=5)  # between the machines of one installation


class Provenance(Check):
    name = "provenance"
    proves = "Every event has a known actor, and every decision and entry belongs to the event that made it."

    def __init__(self) -> None:
        self.latest: datetime | None = None

    def see(self, moment: Moment) -> None:
        event, actor = moment.event, moment.event.actor
        if actor not in (AGENT, OPERATOR) and not actor.startswith("connector:"):
            member = moment.members.get(actor)
            if member is None or (member.removed_on and member.removed_on < event.on):
                raise Failure(f"event {event.seq}", f"Its actor, {actor}, was not a member at the time.")
        if self.latest and event.at < self.latest - CLOCK_SKEW:
            raise Failure(f"event {event.seq}", "It was recorded earlier than the event before it.")
        self.latest = event.at
        for decision in moment.rows(Decision):
            if not decision.prior:
                made_here = (decision.id, decision.actor_id) == (event.decision_id, actor)
                require(made_here, decision.id, "This decision is not its event's, or not its event's actor's.")
                require((decision.origin == "person") != (actor == AGENT) or ":" in actor, decision.id, _ORIGIN)
        entries: list[Allocation | JournalEntry] = [*moment.rows(Allocation), *moment.rows(JournalEntry)]
        for entry in entries:
            require(entry.decision_id == event.decision_id, entry.id, "It names a decision that did not make it.")
            require(not entry.prior, entry.id, "An entry was edited instead of reversed.")


_ORIGIN = "A person's decision is credited to the agent, or the agent's to a person."
