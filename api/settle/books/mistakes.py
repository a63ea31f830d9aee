"""Taking a mistake off every open day, and putting back what a mistake took off."""

from collections import Counter
from collections.abc import Iterable, Sequence
from datetime import date

from msgspec.structs import replace

from settle.books import ledger
from settle.books.books import Books
from settle.books.ledger import Allocation
from settle.books.receipts import get_receipt
from settle.books.receivables import CreditNote, Invoice, Payment
from settle.books.work import WorkItem, close


def originals(allocations: Iterable[Allocation]) -> list[Allocation]:
    """The allocations that are not reversals or changes of date, whether or not they were reversed since."""
    return [allocation for allocation in allocations if not (allocation.reverses_id or allocation.redates_id)]


def counting_since(allocations: Iterable[Allocation], history: Sequence[Allocation]) -> list[Allocation]:
    """Each with the day since which it has counted without a break, through changes of date and being put back.

    What was put back only in part counts from that day, since the rest of it holds the days before.
    """
    dates = ledger.booked_dates(history)
    reversals = {allocation.id: allocation for allocation in history if allocation.reverses_id}
    put_back = Counter[tuple[str | None, date]]()
    for allocation in originals(history):
        put_back[allocation.restores_id, dates[allocation.id]] += allocation.amount
    for allocation in originals(history):
        reversal = reversals.get(allocation.restores_id or "")
        if reversal and dates[reversal.id] == dates[allocation.id]:
            whole = put_back[reversal.id, dates[reversal.id]] == -reversal.amount
            dates[allocation.id] = dates[reversal.reverses_id or ""] if whole else dates[allocation.id]
    return [replace(allocation, posted_on=dates[allocation.id]) for allocation in allocations]


def still_counting(history: Sequence[Allocation]) -> list[Allocation]:
    """The allocations that some day's balance shows: not changes of date, and not those reversed on their own day."""
    dates = ledger.booked_dates(history)
    reversals = [allocation for allocation in history if allocation.reverses_id in dates]
    void = {
        key
        for allocation in reversals
        if dates[allocation.id] == dates[allocation.reverses_id or ""]
        for key in (allocation.id, allocation.reverses_id)
    }
    return [allocation for allocation in history if not allocation.redates_id and allocation.id not in void]


def in_undoing_order(allocations: Iterable[Allocation]) -> list[Allocation]:
    """Orders allocations so that undoing them takes no balance below zero.

    First come ours that lowered a balance, then the ERP's from the newest, then ours that raised one.
    """
    newest_first = sorted(allocations, key=lambda allocation: allocation.id, reverse=True)
    of_the_erp = [allocation for allocation in newest_first if allocation.kind == "erp_settled"]
    ours = [allocation for allocation in reversed(newest_first) if allocation.kind != "erp_settled"]
    return [
        *(allocation for allocation in ours if allocation.amount >= 0),
        *of_the_erp,
        *(allocation for allocation in ours if allocation.amount < 0),
    ]


def erase(books: Books, mistakes: Iterable[Allocation], history: Sequence[Allocation], reason: str) -> list[Allocation]:
    """Leaves every open day as if these had never been booked. Gives the reversals that it made.

    `history` holds them with their reversals. One that was reversed later, as by a return, still counts on the days
    between, so its reversal is moved back.
    """
    dates = ledger.booked_dates(history)
    reversals = {allocation.reverses_id: allocation for allocation in history if allocation.reverses_id}
    made = []
    for mistake in in_undoing_order(mistakes):
        if (reversal := reversals.get(mistake.id)) is None:
            made.append(reversal := ledger.reverse(books, mistake, reason=reason))
        booked_on = dates.get(reversal.id, reversal.posted_on)
        if booked_on > books.org.first_open(dates[mistake.id]):
            ledger.redate(books, reversal, booked_on, dates[mistake.id], reason)
    return made


def restore(books: Books, reversal: Allocation, most: int, reason: str) -> None:
    """Books again what a reversal took off, from the same day: up to `most`, and as far as the balances allow."""
    invoice = books.get(Invoice, reversal.invoice_id) if reversal.invoice_id else None
    note = books.get(CreditNote, reversal.credit_note_id) if reversal.credit_note_id else None
    payment = books.get(Payment, reversal.payment_id) if reversal.payment_id else None
    balances = [document.open_amount for document in (invoice, note) if document]
    receipt = get_receipt(books, payment, reversal.receipt_id) if payment else None
    amount = min(most, *balances, *([receipt.unapplied_amount] if receipt else []))
    # Between two currencies the rate was a person's, for one amount, so only a person applies it again.
    if amount <= 0 or reversal.source_amount not in (0, reversal.amount):
        return
    ledger.allocate(
        books,
        reversal.kind,
        amount,
        invoice_id=reversal.invoice_id,
        payment_id=reversal.payment_id,
        receipt_id=receipt.id if receipt else None,
        credit_note_id=reversal.credit_note_id,
        on=reversal.posted_on,
        reason=reason,
        restores_id=reversal.id,
    )
    if payment and receipt and invoice and amount == receipt.unapplied_amount:
        books.update(receipt if receipt.stored_id else payment, status="applied", customer_id=invoice.customer_id)
        if amount == payment.unapplied_amount:
            books.update(payment, status="applied")
        for item in books.find(WorkItem, payment_id=payment.id, kind="cash", status="open"):
            if item.subject_id == receipt.stored_id:
                close(books, item, "It is back on its invoice.")


def displaced(history: Sequence[Allocation]) -> list[tuple[Allocation, int]]:
    """What lower amounts took off one document and is not back yet: each reversal, and how much of it.

    Once anyone has applied or undone the same thing since, that stands instead. Cash comes first.
    """
    waiting: dict[str, Allocation] = {}
    restored = Counter[str]()
    for allocation in history:
        if allocation.restores_id:
            restored[allocation.restores_id] += allocation.amount
        elif allocation.cause == "lower_amount":
            waiting[allocation.id] = allocation
        elif waiting and not allocation.redates_id:
            waiting = {key: reversal for key, reversal in waiting.items() if _place(reversal) != _place(allocation)}
    in_order = sorted(
        waiting.values(), key=lambda reversal: (reversal.payment_id is not None, reversal.id), reverse=True
    )
    return [(reversal, left) for reversal in in_order if (left := -reversal.amount - restored[reversal.id]) > 0]


def _place(allocation: Allocation) -> tuple[str | None, ...]:
    return (
        allocation.kind,
        allocation.invoice_id,
        allocation.source_receipt_id,
        allocation.credit_note_id,
    )
