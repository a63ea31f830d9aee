"""The run's step for the ERP: list our new entries, queue write-backs, and say what is overdue."""

from settle.core.books import Reader
from settle.core.cash.counted_once import return_needs
from settle.core.erp import postings, twins, write_back
from settle.core.erp.aging import last_aging
from settle.core.erp.connections import Connection
from settle.core.erp.reconcile import CONFLICT, UNTIL_NEXT
from settle.core.erp.records import ErpReport, Posting
from settle.core.ledger import Allocation
from settle.core.people import AGENT
from settle.core.receivables import Payment
from settle.core.work import WorkItem, close, keep_only, raise_needs
from settle.services.erp.syncing import sync_job
from settle.services.pipeline import Run, stage

ENTRIES_PER_BATCH = 5_000


@stage("erp", woken_by=[Allocation, Payment, ErpReport, Posting, Connection])
def keep_in_step(run: Run) -> None:
    with run.reading() as session:
        behind, heard = bool(postings.unlisted(session, limit=1)), last_aging(session)
    while behind:
        with run.writing() as books:
            behind = postings.catch_up(books, ENTRIES_PER_BATCH) > ENTRIES_PER_BATCH // 2
    if heard is None or heard.as_of is None:
        return
    _queue_writes(run)
    with run.writing() as books:
        twins.retire(books, twins.find(books))
        books.event("posting.reviewed")
        needs = [*postings.overdue_needs(books, heard.as_of), *postings.misplaced_needs(books, heard.as_of)]
        keep_only(books, [postings.UNPOSTED, postings.MISPLACED], needs, "The ERP shows it now.")
        raise_needs(books, return_needs(books, heard.as_of))
        conflicts = books.find(WorkItem, kind=CONFLICT, status="open")
        for item in conflicts:
            if item.key.startswith(UNTIL_NEXT) and not item.key.endswith(str(heard.as_of)):
                close(books, item, "Another aging has been reconciled since.")
        for item in _agreed_again(books, conflicts):
            close(books, item, "The ERP and our books agree on this invoice again.")


def _queue_writes(run: Run) -> None:
    with run.reading() as session:
        writing_to = session.first(Connection, write_back=True)
        proposals = write_back.proposals(session, writing_to) if writing_to else []
    if any(decision.status == "executed" for decision in run.submit(proposals)):
        with run.database.session(run.org_id) as session:
            sync_job.start(session, AGENT)


def _agreed_again(books: Reader, conflicts: list[WorkItem]) -> list[WorkItem]:
    items = [item for item in conflicts if item.key.startswith("erp_reopened:")]
    waiting = postings.waiting_on(books, "invoice_id", (item.invoice_id or "" for item in items))
    return [item for item in items if not sum(each.unconfirmed for each in waiting.get(item.invoice_id or "", ()))]
