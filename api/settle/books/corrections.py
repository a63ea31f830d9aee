"""A source corrects a record's dates or its customer. An open period follows the correction; a locked one does not."""

from datetime import date, timedelta
from typing import Any, ClassVar

from settle.books import ledger, mistakes
from settle.books.books import Books
from settle.books.fields import FIRST_DAY
from settle.books.ledger import Allocation, JournalEntry
from settle.books.receivables import CreditNote, Invoice, Payment
from settle.books.record import R, Record

Booked = Invoice | CreditNote | Payment
_REDATED = "Its date was corrected"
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
    # What an ERP listed late is booked on the day of that listing, whatever date it bears.
    latecomer = not isinstance(was, Payment) and was.import_id and was.posted_on != was.issued_on
    if _dated(was) != _dated(now) and not latecomer:
        _move_to_its_day(books, now)


def _dated(record: Booked) -> date:
    return record.booked_on if isinstance(record, Payment) else record.issued_on


def _keep_locked_terms(books: Books, was: Invoice, now: Invoice) -> None:
    locked, kept = books.org.locked_through or _NOTHING_LOCKED, _terms(was)
    if was.posted_on <= locked and kept != _terms(now):
        books.put(LockedTerms(id=books.new_id(LockedTerms), invoice_id=was.id, through=locked, **kept))


def release_terms(books: Books) -> None:
    """Lets the reports of a reopened period show the corrections that its lock kept out."""
    locked = books.org.locked_through or _NOTHING_LOCKED
    for terms in books.find(LockedTerms, through__gt=locked):
        books.update(terms, through=locked)


def _terms(invoice: Invoice) -> dict[str, Any]:
    return {"issued_on": invoice.issued_on, "due_on": invoice.due_on, "customer_id": invoice.customer_id}


def _move_to_its_day(books: Books, record: Booked) -> None:
    """Reverses its entry and books it again, or a mistyped year would keep it out of every report until that year."""
    org = books.org
    withdrawn = record.status == "reversed" if isinstance(record, Payment) else record.voided
    if withdrawn or record.posted_on <= (org.locked_through or _NOTHING_LOCKED):
        return
    history = books.find(Allocation, **ledger.link_to(record))
    dates, moves = ledger.booked_dates(history), mistakes.still_counting(history)
    wanted = org.first_open(_dated(record))
    along = {move.id for move in moves} if isinstance(record, Payment) else _moving_along(history, wanted, books.today)
    on = min([wanted, *(dates[move.id] for move in moves if move.id not in along)])
    if on == record.posted_on:
        return
    # Ids sort in order of creation, so its entry is the next one after it.
    entry = books.first(JournalEntry, source_id=record.id, id__gt=JournalEntry.prefix + record.id[3:])
    if entry:
        for day, amount in ((record.posted_on, -entry.amount), (on, entry.amount)):
            ledger.post(books, day, entry.debit, entry.credit, amount, entry.currency, record.id)
    rises = (allocation.posted_on for allocation in history if allocation.amount < 0)
    books.update(record, posted_on=on, open_since=max([on, *rises]))
    for move in moves:
        if dates[move.id] < on:
            ledger.redate(books, move, dates[move.id], on, _REDATED)
    if on < record.posted_on:
        bring_forward(books, [move for move in moves if dates[move.id] == record.posted_on], history, _REDATED)


def _moving_along(history: list[Allocation], wanted: date, today: date) -> set[str]:
    """A document takes its corrections along, and earlier cash that is still on it on the `wanted` day, though that
    may bounce afterward. It cannot pass anything else."""
    dates = ledger.booked_dates(history)
    by_then = [allocation for allocation in history if dates.get(allocation.id, date.min) <= wanted]
    in_force = ledger.standing(by_then) if wanted <= today else []
    cash = [allocation for allocation in in_force if allocation.kind == "cash"]
    decisions = {allocation.decision_id for allocation in cash if allocation.decision_id}
    taken_with_it = (
        allocation
        for allocation in in_force
        if allocation.decision_id in decisions and allocation.kind != "erp_settled"
    )
    corrections = (allocation for allocation in history if allocation.cause == "mistake")
    return {allocation.id for allocation in (*cash, *taken_with_it, *corrections)}


def bring_forward(books: Books, held_back: list[Allocation], history: list[Allocation], reason: str) -> None:
    """Moves each held-back allocation to the day that it would have had, now that the balance has room for it."""
    dates = ledger.booked_dates(history)
    paid_with = {
        allocation.decision_id: allocation.payment_id
        for allocation in history
        if allocation.decision_id and allocation.kind == "cash"
    }
    for allocation in sorted(
        held_back, key=lambda allocation: allocation.amount > 0
    ):  # rises first, since they make the room
        day = _own_day(books, allocation, allocation.payment_id or paid_with.get(allocation.decision_id or ""))
        if day < dates[allocation.id]:
            ledger.redate(books, allocation, dates[allocation.id], day, reason)


def _own_day(books: Books, allocation: Allocation, payment_id: str | None) -> date:
    """Cash, and what was taken with it, counts from the day that it reached the bank. A correction counts from its
    document's day, and nothing else happened later than today."""
    if allocation.kind == "correction" and allocation.cause == "mistake":
        return date.min
    happened_later = allocation.reverses_id or allocation.kind in ("refund", "returned", "erp_settled")
    return books.get(Payment, payment_id).posted_on if payment_id and not happened_later else books.today
