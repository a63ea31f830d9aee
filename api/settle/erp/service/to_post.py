"""The to-post list as people see it, and their word that an entry is posted."""

from collections.abc import Sequence
from datetime import date

from msgspec import Struct

from settle.books.books import Books
from settle.books.ledger import AllocationKind
from settle.books.receivables import CreditNote, Customer, Invoice
from settle.erp import store
from settle.erp.records import Posting, PostingStatus
from settle.erp.rules import postings, receipts_to_post, to_post_entries, write_back
from settle.erp.rules.connections import IN_FLIGHT, Write, WriteStatus
from settle.erp.service import posting_file
from settle.pipeline.executor import OpenBooks
from settle.runtime.errors import Conflict
from settle.store.session import Session
from settle.web.shapes import RecordView, view


class PostingView(RecordView, frozen=True, kw_only=True):
    allocation_id: str
    kind: AllocationKind
    posted_on: date
    invoice_id: str | None
    payment_id: str | None
    credit_note_id: str | None
    customer_id: str | None
    currency: str
    amount: int
    unconfirmed: int
    reverses_id: str | None
    decision_id: str | None
    status: PostingStatus
    confirmed_on: date | None
    exported_on: date | None
    write_id: str | None
    booked_on: date | None
    label: str
    customer_name: str | None
    invoice_number: str | None
    credit_note_number: str | None
    settled_in_erp: int  # on its invoice, with no bank line behind it: perhaps this same money
    write_status: WriteStatus | None
    write_error: str


class OnAccountView(Struct, frozen=True, kw_only=True):
    """A prepayment or an excess that the ERP has yet to be given. A negative amount comes off the account."""

    receipt_id: str
    payment_id: str
    booked_on: date
    customer_id: str
    customer_name: str
    check_number: str
    currency: str
    amount: int
    with_entries: bool  # it is the rest of a payment on the list, and is posted with that


def on_account(session: Session) -> list[OnAccountView]:
    """Oldest first. A receipt that has just moved waits until its entries are on the list."""
    changes = _changes_on_account(session)
    moving = {allocation.source_receipt_id for allocation in to_post_entries.unlisted(session)}
    customers = session.preload(Customer, (change.customer_id for change in changes))
    found = (
        OnAccountView(
            receipt_id=change.receipt.id,
            payment_id=change.receipt.payment_id,
            booked_on=change.receipt.booked_on,
            customer_id=change.customer_id,
            customer_name=customers[change.customer_id].name,
            check_number=change.receipt.check_number,
            currency=change.receipt.currency,
            amount=change.amount,
            with_entries=change.with_entries,
        )
        for change in changes
        if change.receipt.id not in moving
    )
    return sorted(found, key=lambda row: (row.booked_on, row.receipt_id, row.amount))


def _changes_on_account(session: Session) -> list[receipts_to_post.OnAccount]:
    line_ids = store.lines_that_may_be_on_account(session)
    entries = posting_file.entries_for(session, "payments", again=False, payment_id__in=line_ids)
    return receipts_to_post.on_account(session, entries)


def mark_posted_on_account(books: OpenBooks, receipt_ids: Sequence[str]) -> None:
    to_post_entries.catch_up(books)
    alone = {change.receipt.id for change in _changes_on_account(books) if not change.with_entries}
    if others := sorted(set(receipt_ids) - alone):
        raise Conflict(f"{others[0]} has nothing on account to post, apart from what goes with its entries.")
    receipts_to_post.send(books, [], again=False, only=set(receipt_ids))


def views(session: Session, entries: Sequence[Posting]) -> list[PostingView]:
    customers = session.preload(Customer, (posting.customer_id for posting in entries))
    invoices = session.preload(Invoice, (posting.invoice_id for posting in entries))
    notes = session.preload(CreditNote, (posting.credit_note_id for posting in entries))
    writes = session.preload(Write, (posting.write_id for posting in entries))

    def shown(posting: Posting) -> PostingView:
        customer, invoice = customers.get(posting.customer_id or ""), invoices.get(posting.invoice_id or "")
        note, write = notes.get(posting.credit_note_id or ""), writes.get(posting.write_id or "")
        return view(
            PostingView,
            posting,
            label=postings.label(posting),
            customer_name=customer.name if customer else None,
            invoice_number=invoice.number if invoice else None,
            credit_note_number=note.number if note else None,
            settled_in_erp=invoice.erp_settled_amount if invoice else 0,
            write_status=write.status if write else None,
            write_error=write.error if write else "",
        )

    return [shown(posting) for posting in entries]


def mark_posted(books: Books, ids: Sequence[str], *, same_as_settled: bool) -> None:
    books.preload(Posting, ids)
    entries = [books.get(Posting, key) for key in dict.fromkeys(ids)]
    for write in books.preload(Write, (entry.write_id for entry in entries)).values():
        if write.status in IN_FLIGHT:
            raise Conflict(f"Settle is writing this to the ERP itself: {write.summary}.")
        if write.status == "failed":
            books.event("erp_write.cancelled")
            write_back.cancel(books, write, "It was posted by hand.")
    postings.mark_posted(books, entries, same_as_settled=same_as_settled)
