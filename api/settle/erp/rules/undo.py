"""Taking back a mistaken import of invoices, whole or half loaded. All is by reversal, on the record."""

from collections import Counter
from datetime import date
from typing import Any, Self

import msgspec

from settle.books import ledger, mistakes
from settle.books.batches import in_events
from settle.books.books import Books, Reader
from settle.books.catalog import record_kind
from settle.books.corrections import amend
from settle.books.ledger import Allocation
from settle.books.receivables import CreditNote, Invoice, Payment
from settle.customers.rules.importing import PREFIX
from settle.erp.records import UNDONE, Edit, ErpReport, ErpTrail, Posting
from settle.erp.rules import postings, to_post_entries
from settle.erp.rules.reloading import REASON
from settle.erp.rules.steps import AgingPlan, PlanStep
from settle.invoices.rules.loading import check_not_refunded, look_again, put_back_settlements
from settle.runtime.errors import Conflict


def undo_aging(books: Reader, import_id: str) -> AgingPlan:
    """Plans the reversal of an import: its allocations, then its edits, then the documents that it added."""
    report = books.first(ErpReport, source_id=import_id)
    if report and report.undone:
        return AgingPlan(notes=["This import was already undone."])
    if report and (later := books.first(ErpReport, id__gt=report.id, as_of__ne=None, undone=False)):
        raise Conflict(f"The aging as of {later.as_of} came after this one and stands on it. Undo that first.")
    trails = books.find(ErpTrail, source_id=import_id, newest_first=True)
    moves = [key for trail in trails for key in reversed(trail.allocation_ids)]
    edits = [edit for trail in trails for edit in reversed(trail.edits)]
    made: list[Invoice | CreditNote] = [
        *books.find(Invoice, import_id=import_id),
        *books.find(CreditNote, import_id=import_id),
    ]
    made = [
        document for document in made if document.external_id.startswith(PREFIX)
    ]  # the API has vouched for the others since
    check_not_refunded(books, [document for document in made if isinstance(document, CreditNote)])
    steps: list[PlanStep] = [
        *(ReverseAllocation(allocation_id=key, as_of=report.as_of if report else None) for key in moves),
        *(RestoreFields(edit=edit) for edit in edits),
        *(
            RemoveDocument(kind=type(document), document_id=document.id, posted_on=document.posted_on)
            for document in made
        ),
        *([MarkAgingUndone(report_id=report.id)] if report else []),
    ]
    counts = {"voided": len(made), "balances restored": len(moves)}
    return AgingPlan(steps=steps, counts={words: count for words, count in counts.items() if count})


class ReverseAllocation(PlanStep, frozen=True, kw_only=True):
    allocation_id: str
    as_of: date | None

    @property
    def counts_from(self) -> date | None:
        return self.as_of

    @classmethod
    def run(cls, books: Books, steps: list[Self], source_id: str) -> None:
        to_post_entries.catch_up(books)
        allocations = books.preload(Allocation, (step.allocation_id for step in steps))
        done = {allocation.reverses_id for allocation in books.find(Allocation, reverses_id__in=list(allocations))}
        books.preload(Invoice, (allocation.invoice_id for allocation in allocations.values()))
        books.prefetch(Allocation, "invoice_id", (allocation.invoice_id for allocation in allocations.values()))
        settled = Counter[str | None]()  # an earlier aging only moves what was settled to another day
        for allocation in allocations.values():
            settled[allocation.invoice_id] += allocation.amount if allocation.kind == "erp_settled" else 0
        for step in in_events(books, "aging.undone", [step for step in steps if step.allocation_id not in done]):
            allocation = allocations[step.allocation_id]
            _take_back(books, allocation, newly_settled=settled[allocation.invoice_id])


def _take_back(books: Books, allocation: Allocation, newly_settled: int) -> None:
    """Reverses as much of the allocation as the balance allows. Cash that has reached the invoice since stays on it."""
    document: Invoice | CreditNote
    if allocation.invoice_id:
        document = books.get(Invoice, allocation.invoice_id)
    else:
        document = books.get(CreditNote, allocation.credit_note_id or "")
    amount = max(allocation.amount, -document.open_amount)
    if isinstance(document, Invoice) and allocation.kind == "erp_settled":
        amount = min(amount, document.erp_settled_amount)
        _list_again(books, document, min(allocation.amount - amount, newly_settled), allocation.id)
    if document.voided or not amount:
        return
    part = msgspec.structs.replace(allocation, amount=amount, source_amount=allocation.source_amount and amount)
    ledger.reverse(books, part, reason=REASON)
    if allocation.kind == "correction" and amount > 0:
        put_back_settlements(books, document)


def _list_again(books: Books, invoice: Invoice, amount: int, since: str) -> None:
    """Puts back on the to-post list the cash that counted as posted only because of the mistaken settlement."""
    for posting in books.find(Posting, invoice_id=invoice.id, allocation_id__gt=since) if amount > 0 else ():
        if posting.status != "cancelled" and (part := min(amount, posting.amount - posting.unconfirmed)) > 0:
            postings.confirm(books, posting, -part, books.today)
            amount -= part


class RestoreFields(PlanStep, frozen=True, kw_only=True):
    edit: Edit

    @classmethod
    def run(cls, books: Books, steps: list[Self], source_id: str) -> None:
        kinds: dict[str, Any] = {step.edit.record_id: record_kind(step.edit.record_id) for step in steps}
        for kind in dict.fromkeys(kinds.values()):
            books.preload(kind, (key for key in kinds if kinds[key] is kind))
        for step in in_events(books, "aging.undone", steps):
            kind = kinds[step.edit.record_id]
            record = books.get(kind, step.edit.record_id)
            if isinstance(record, Posting) and record.status == "cancelled":
                record = _in_its_place(books, record)
            if record:
                amend(books, record, **step.edit.undoing(record))


def _in_its_place(books: Reader, cancelled: Posting) -> Posting | None:
    """The later entry, if any, that repeated this one and so took over what the aging had said of it."""
    same: dict[str, Any] = {
        field: getattr(cancelled, field) for field in ("invoice_id", "credit_note_id", "kind", "amount", "posted_on")
    }
    reversal = books.first(Posting, invoice_id=cancelled.invoice_id, reverses_id=cancelled.id)
    return reversal and books.first(Posting, id__gt=reversal.id, status__ne="cancelled", **same)


class RemoveDocument(PlanStep, frozen=True, kw_only=True):
    kind: type[Invoice] | type[CreditNote]
    document_id: str
    posted_on: date

    @property
    def counts_from(self) -> date | None:
        return self.posted_on

    @classmethod
    def run(cls, books: Books, steps: list[Self], source_id: str) -> None:
        ids = [step.document_id for step in steps]
        for kind in (Invoice, CreditNote):
            books.preload(kind, (step.document_id for step in steps if step.kind is kind))
        for side_id in ("invoice_id", "credit_note_id"):
            books.prefetch(Allocation, side_id, ids)
        moves = (*books.find(Allocation, invoice_id__in=ids), *books.find(Allocation, credit_note_id__in=ids))
        books.preload(Payment, (allocation.payment_id for allocation in moves))
        books.preload(Invoice, (allocation.invoice_id for allocation in moves))
        books.preload(CreditNote, (allocation.credit_note_id for allocation in moves))
        for step in in_events(books, "aging.undone", steps):
            document: Any = books.get(step.kind, step.document_id)
            if not document.external_id.startswith(UNDONE):
                _remove(books, document)


def _remove(books: Books, document: Invoice | CreditNote) -> None:
    """Voids a document from the day that it was booked, so that no past aging shows it beside its replacement."""
    link = ledger.link_to(document)
    history = books.find(Allocation, **link)
    books.update(document, voided=False)  # a void on a later day is erased with the rest
    for reversal in mistakes.erase(books, mistakes.originals(history), history, REASON):
        look_again(books, reversal)
    if left := books.get(type(document), document.id).open_amount:
        ledger.allocate(books, "void", left, on=document.posted_on, reason=REASON, cause="mistake", **link)
    books.update(document, voided=True, external_id=UNDONE + document.id)


class MarkAgingUndone(PlanStep, frozen=True, kw_only=True):
    report_id: str

    @classmethod
    def run(cls, books: Books, steps: list[Self], source_id: str) -> None:
        books.event("aging.undone")
        report = books.get(ErpReport, steps[0].report_id)
        books.update(report, undone=True)
        if report.opening:
            books.update(books.org, opening_on=None)
        # Of a later aging, only the lines that a person said it held.
        history = [
            allocation
            for allocation in ledger.standing(books.find(Allocation, kind="history"))
            if report.opening or (allocation.seq > report.seq and allocation.decision_id)
        ]
        books.preload(Payment, (allocation.payment_id for allocation in history))
        for allocation in in_events(books, "aging.undone", history):
            look_again(books, ledger.reverse(books, allocation, reason=REASON))
