"""The run's work on the overdue book: disputes, what was promised, reminders, and telling staff."""

from settle.core import work
from settle.core.cash.records import ShortPay
from settle.core.collections import arrangements, digest, disputes, reminders
from settle.core.collections.freshness import why_held
from settle.core.collections.ladder import ladder_of
from settle.core.collections.records import Delivery, Dispute
from settle.core.decisions import Approval
from settle.core.outbox import staff_addresses
from settle.core.receivables import Invoice
from settle.core.work import Need, WorkItem
from settle.runtime.settings import public_url
from settle.services.pipeline import Run, stage

STEPS_IN_A_DISPUTE = 5  # open, judge, credit, close, and a last look


@stage("disputes", woken_by=[Dispute, Delivery, Approval, ShortPay])
def move_disputes_on(run: Run) -> None:
    for _ in range(STEPS_IN_A_DISPUTE):
        with run.reading() as session:
            proposals, needs = disputes.next_steps(session)
            proposals += disputes.deductions(session)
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
        held = why_held(session)
        held = held if held and session.first(Invoice, open_amount__gt=0, due_on__lt=run.today) else None
    run.submit(proposals)
    if not run.org.sandbox:
        title = "Reminders are on hold until the books are up to date"
        needs = [Need(kind="stale_data", key="reminders:stale", title=title, detail=held)] if held else []
        _show(run, "stale_data", needs, "The books are up to date.")


@stage("digest", woken_by=[WorkItem])
def tell_staff(run: Run) -> None:
    with run.reading() as session:
        if not (staff_addresses(session)):
            return
        told = session.first(digest.Told)
        in_hours = run.full and (run.org.sandbox or ladder_of(session).is_business_hours(session.now, run.org.timezone))
        due = digest.new_flags(session, told) or (in_hours and any(digest.news(session, told)))
    if due:
        with run.writing() as books:
            digest.tell_staff(books, public_url(), digest=in_hours)


def _show(run: Run, kind: str, needs: list[Need], resolution: str) -> None:
    with run.reading() as session:
        shown = {(item.key, item.detail) for item in session.find(WorkItem, kind=kind, status="open")}
    if shown != {(need.key, need.detail) for need in needs}:
        with run.writing() as books:
            books.event("work_items.updated")
            work.keep_only(books, [kind], needs, resolution)
