"""A source corrects a record's dates or its customer. An open period follows the correction; a locked one does not."""

from datetime import date, timedelta
from typing import Any, ClassVar

from settle.core import ledger
from settle.core.books import Books
from settle.core.fields import FIRST_DAY
from settle.core.ledger import Allocation, JournalEntry
from settle.core.receivables import CreditNote, Invoice, Payment
from settle.core.record import R, Record

Booked = Invoice | CreditNote | Payment
_NOTHING_LOCKED = FIRST_DAY - timedelta(1)


class LockedTerms(Record, frozen=True, kw_only=True):
    """What an invoice's terms were before a correction. Reports as of `through` or earlier go on using them."""

    table: ClassVar[str] = "locked_terms"
    prefix: ClassVar[str] = "ltm"

    invoice_id: str
    through: date
    issued_on: date
    due_on: date
    customer_id: str


def amend(books: Books, record: R, **changes: Any) -> R:
    """As `Books.update`, with all that must follow where an invoice, a credit note or a bank line is corrected."""
    was = books.get(type(record), record.id)
    now = books.update(was, **changes)
    if now is not was and isinstance(was, Invoice | CreditNote | Payment):
        _follow(books, was)
    return books.get(type(record), record.id)


def _follow(books: Books, was: Booked) -> None:
    now: Booked = books.get(type(was), was.id)
    if isinstance(was, Invoice) and isinstance(now, Invoice):
        _keep_locked_terms(books, was, now)
    if was.posted_on == _dated(was) != _dated(now):
        _move_to_its_day(books, now)


def _dated(record: Booked) -> date:
    return record.booked_on if isinstance(record, Payment) else record.issued_on


def _keep_locked_terms(books: Books, was: Invoice, now: Invoice) -> None:
    kept = _terms(was)
    if kept == _terms(now):
        return
    locked = books.org.locked_through or _NOTHING_LOCKED
    if "reopened_terms" not in books.memo:
        books.memo["reopened_terms"] = books.find(LockedTerms, through__gt=locked)
    for terms in books.memo["reopened_terms"]:
        if terms.invoice_id == was.id:
            books.update(terms, through=locked)
    if was.posted_on <= locked:
        books.put(LockedTerms(id=books.new_id(LockedTerms), invoice_id=was.id, through=locked, **kept))


def _terms(invoice: Invoice) -> dict[str, Any]:
    return {"issued_on": invoice.issued_on, "due_on": invoice.due_on, "customer_id": invoice.customer_id}


def _move_to_its_day(books: Books, record: Booked) -> None:
    """Reverses its entry and books it again, or a mistyped year would keep it out of every report until that year."""
    org = books.org
    withdrawn = isinstance(record, Payment) and record.status == "reversed"
    if withdrawn or record.posted_on <= (org.locked_through or _NOTHING_LOCKED):
        return
    link = {Invoice: "invoice_id", CreditNote: "credit_note_id", Payment: "payment_id"}[type(record)]
    side: dict[str, Any] = {link: record.id}
    moves = books.find(Allocation, **side)
    on = min([org.first_open(_dated(record)), *(each.posted_on for each in moves)])
    if on == record.posted_on:
        return
    # Ids sort in order of creation, so its entry is the next one after it.
    entry = books.first(JournalEntry, source_id=record.id, id__gt=JournalEntry.prefix + record.id[3:])
    if entry:
        for day, amount in ((record.posted_on, -entry.amount), (on, entry.amount)):
            ledger.post(books, day, entry.debit, entry.credit, amount, entry.currency, record.id)
    books.update(record, posted_on=on, open_since=max([on, *(each.posted_on for each in moves if each.amount < 0)]))
