"""Setting credit limits."""

from collections.abc import Mapping

from settle.books.authority import decide
from settle.books.decisions import Decision, Proposal
from settle.cash.store import parties
from settle.credit.rules.actions import SetCreditLimit
from settle.credit.service.positions import limits_of
from settle.customers.rules.directory import Directory
from settle.pipeline import executor
from settle.pipeline.executor import OpenBooks


def set_limits(books: OpenBooks, wanted: Mapping[str, int | None], reason: str) -> list[Decision]:
    """Proposes these limits, given by customer id. One that is set already, or waits for approval, makes no
    decision."""
    on_file = limits_of(books, Directory(parties(books)))
    pending = books.find(Decision, action=SetCreditLimit.name, status="pending", customer_id__in=list(wanted))
    waiting = {(decision.customer_id, decision.params["amount"]) for decision in pending}
    actions = [
        SetCreditLimit(customer_id=customer_id, amount=amount, replaces=on_file.get(customer_id))
        for customer_id, amount in wanted.items()
        if amount != on_file.get(customer_id) and (customer_id, amount) not in waiting
    ]
    executor.preload(books, actions)
    return [decide(books, Proposal(action=action, origin="person", reason=reason)) for action in actions]
