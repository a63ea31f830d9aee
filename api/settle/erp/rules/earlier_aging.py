"""Loading an aging that is older than one that is loaded, so that its day can be tied out."""

from collections import Counter
from collections.abc import Sequence
from datetime import date
from typing import Self

from msgspec.structs import replace

from settle.books.batches import in_events
from settle.books.books import Books, Reader
from settle.books.ledger import Allocation
from settle.books.receivables import Invoice
from settle.erp.records import Posting
from settle.erp.rules import earlier_balances, postings, to_post_entries
from settle.erp.rules.document_identity import pair_up, unmatched
from settle.erp.rules.earlier_balances import Confirmed
from settle.erp.rules.entries import only_in_our_books, without_cancelling_pairs
from settle.erp.rules.planner import Planner
from settle.erp.rules.steps import AgingPlan, BalanceStep, Finish, PlanStep, SaveCustomer
from settle.erp.rules.undo_trail import UndoTrail
from settle.files.packed import held_like
from settle.files.rows import DocumentRow


def plan_earlier(books: Reader, rows: Sequence[DocumentRow], as_of: date, latest: date, finish: Finish) -> AgingPlan:
    """Plans an aging dated `as_of` that comes after the later one dated `latest`. Today's balances do not change.

    An invoice that we have never seen was raised and paid between two agings, so it is added with nothing open.
    """
    planner = Planner(books, latest, faces=False)
    owed = held_like(rows, (row for row in rows if row.open_amount > 0), DocumentRow)
    pairs = pair_up(owed, planner.candidates(owed), planner.directory, full=False)
    unknown = unmatched(owed, pairs)
    as_paid = (replace(row, amount=row.open_amount, open_amount=0) for row in unknown)
    planner.add(held_like(unknown, as_paid, DocumentRow))
    currencies = {row.currency for row in rows} or {books.org.currency}
    moved = books.find(Allocation, posted_on__gt=as_of, invoice_id__ne=None, currency__in=currencies)
    confirmed = books.find(Posting, confirmed_on__gt=as_of, invoice_id__ne=None, currency__in=currencies)
    changed = {allocation.invoice_id or "" for allocation in moved} | {entry.invoice_id or "" for entry in confirmed}
    theirs = {key: row.open_amount for key, row in zip(pairs, owed, strict=True) if key in changed}
    steps: list[PlanStep] = [
        *(SaveCustomer(party=party) for party in planner.directory.changed.values() if not party.id),
        *planner.added,
        *(EarlierBalance(document_id=key, theirs=theirs.get(key, 0), as_of=as_of) for key in sorted(changed)),
        finish,
    ]
    note = f"This aging is older than that of {latest}, so today's balances stay. The close of {as_of} ties to it."
    doubt = f"{len(unknown):,} of its {len(owed):,} invoices are not on the books. Check that it is the right company."
    compared = len(owed) - len(unknown)
    counts = {"compared": compared, "paid since, and new here": len(planner.added)}
    return AgingPlan(steps=steps, notes=[note], counts=counts, confirm=doubt if len(unknown) > compared else None)


class EarlierBalance(BalanceStep, frozen=True, kw_only=True):
    """What the earlier aging shows open on an invoice whose balance has moved since."""

    @classmethod
    def run(cls, books: Books, steps: list[Self], source_id: str) -> None:
        to_post_entries.catch_up(books)
        invoices, erp = books.preload(Invoice, (step.document_id for step in steps)), UndoTrail(books, steps[0].as_of)
        books.prefetch(Allocation, "invoice_id", invoices)
        entries = postings.waiting_on(books, "invoice_id", invoices, confirmed=True)
        books.prefetch(Posting, "invoice_id", invoices, status="cancelled")
        for step in in_events(books, "invoice.reconciled", steps):
            if (invoice := invoices[step.document_id]).posted_on <= erp.on and not invoice.voided:
                _compare(erp, invoice, step.theirs, without_cancelling_pairs(entries.get(invoice.id, [])))
        erp.keep(source_id)


def _compare(erp: UndoTrail, invoice: Invoice, theirs: int, entries: list[Posting]) -> None:
    """Notes which of our entries the earlier aging lacks, and backdates what the ERP had already settled by then."""
    books, as_of = erp.books, erp.on
    since = books.find(Allocation, invoice_id=invoice.id, posted_on__gt=as_of)
    settled_since = Counter[date]()
    for allocation in since:
        settled_since[allocation.posted_on] += allocation.amount if allocation.kind == "erp_settled" else 0
    ours = invoice.open_amount + sum(allocation.amount for allocation in since)
    waiting = sum(entry.unconfirmed for entry in entries if entry.our_date <= as_of)
    waiting += _never_sent(books, invoice, as_of)
    booked_later = sum(entry.amount for entry in entries if entry.our_date > as_of and entry.confirmed_on)
    replaced = min(settled_since.total(), 0)  # by bank lines, which moved no balance
    confirmed = [
        Confirmed(entry.id, entry.our_date, entry.amount, entry.posted_on)
        for entry in entries
        if (entry.confirmed_on or as_of) > as_of
    ]
    then = earlier_balances.compare(as_of, theirs, ours + waiting - booked_later - replaced, confirmed)
    for entry in entries:
        if entry.id in then.not_shown:
            erp.edit(entry, absent_on=max(as_of, entry.absent_on or as_of))
    unlinked = min(invoice.erp_settled_amount, settled_since.total())
    _settle_earlier(
        erp, invoice, earlier_balances.take_from([*settled_since.items()], min(then.settled_already, unlinked))
    )


def _never_sent(books: Reader, invoice: Invoice, as_of: date) -> int:
    """What our books held on that day of entries that were canceled with their later reversals."""
    canceled = {entry.id: entry for entry in books.find(Posting, invoice_id=invoice.id, status="cancelled")}
    return sum(only_in_our_books(entry, canceled.get(entry.reverses_id or ""), as_of, 0) for entry in canceled.values())


def _settle_earlier(erp: UndoTrail, invoice: Invoice, parts: list[tuple[date, int]]) -> None:
    """Moves these parts of what was settled in the ERP from their later days to the aging's day."""
    as_of, reason = erp.on, f"Settled in the ERP, as of {erp.on}"
    total = sum(amount for _, amount in parts)
    for day, amount in parts:
        erp.move(invoice, "erp_settled", -amount, "An earlier aging shows it", on=day)
    erp.move(invoice, "erp_settled", total, reason, on=as_of)
    if 0 < total < invoice.erp_settled_amount:  # a bank line may still be behind the part that was settled later
        erp.edit(invoice, erp_settled_on=invoice.erp_settled_on)
