"""Asking a model to retell new exceptions. It comes after all proven work, and decides nothing."""

from collections.abc import Sequence

from settle.core.payouts.exceptions import ITEM_KINDS
from settle.core.payouts.explanations import Explanation, basis, facts, faithful
from settle.core.work import WorkItem
from settle.services.agent import conversations, recorder
from settle.services.pipeline import Run, stage
from settle.store.session import Session

MOST_IN_A_RUN = 16


def current(session: Session, items: Sequence[WorkItem]) -> dict[str, Explanation]:
    """By work item, for those whose facts have not changed since."""
    bases = {item.id: basis(item) for item in items}
    found = session.find(Explanation, work_item_id__in=list(bases))
    return {each.work_item_id: each for each in found if each.basis == bases[each.work_item_id]}


@stage("replies")
def explain_exceptions(run: Run) -> None:
    if not recorder.available("explanation"):
        return
    with run.reading() as session:
        items = session.find(WorkItem, kind__in=ITEM_KINDS, status="open")
        done = current(session, items) if items else {}
    largest = sorted((each for each in items if each.id not in done), key=lambda each: -(each.amount or 0))
    asked = {each.id: each for each in largest[:MOST_IN_A_RUN]}
    answers = conversations.explain(run, {key: facts(item) for key, item in asked.items()})
    if texts := {key: each.result for key, each in answers.items() if each.result is not None}:
        with run.writing() as books:
            books.event("payout_exceptions.explained")
            for key, text in texts.items():
                blob = books.put_blob(text.encode()) if faithful(text, facts(asked[key])) else None
                made = Explanation(
                    id=books.new_id(Explanation), work_item_id=key, basis=basis(asked[key]), text_blob=blob
                )
                books.put(made)
