"""The run's work on the overdue book: disputes, what was promised, and reminders."""

from settle.core import work
from settle.core.collections import arrangements, disputes, reminders
from settle.core.collections.records import Delivery, Dispute
from settle.core.decisions import Approval
from settle.core.receivables import Invoice
from settle.core.work import Need, WorkItem
from settle.services.pipeline import Run, stage

STEPS_IN_A_DISPUTE = 4  # judge, credit, close, and a last look


@stage("disputes", woken_by=[Dispute, Delivery, Approval])
def move_disputes_on(run: Run) -> None:
    for _ in range(STEPS_IN_A_DISPUTE):
        with run.reading() as session:
            proposals, needs = disputes.next_steps(session)
        if not run.submit(proposals):
            break
    _show(run, "dispute", needs, "It no longer needs a person.")


@stage("collections")
def chase(run: Run) -> None:
    with run.reading() as session:
        moved = arrangements.outcomes(session)
    if moved:
        with run.writing() as books:
            arrangements.track(books)
    with run.reading() as session:
        proposals = reminders.due_reminders(session)
        held = None if run.org.sandbox else reminders.why_held(session)
        held = held if held and session.first(Invoice, open_amount__gt=0, due_on__lt=run.today) else None
    run.submit(proposals)
    if not run.org.sandbox:
        title = "Reminders are on hold until the books are up to date"
        needs = [Need(kind="stale_data", key="reminders:stale", title=title, detail=held)] if held else []
        _show(run, "stale_data", needs, "The books are up to date.")


def _show(run: Run, kind: str, needs: list[Need], resolution: str) -> None:
    with run.reading() as session:
        shown = {(item.key, item.detail) for item in session.find(WorkItem, kind=kind, status="open")}
    if shown != {(need.key, need.detail) for need in needs}:
        with run.writing() as books:
            books.event("work_items.updated")
            work.keep_only(books, [kind], needs, resolution)
