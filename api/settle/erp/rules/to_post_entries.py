"""Putting each of our allocations on the to-post list, and taking off it what a correction makes needless."""

from collections import Counter
from collections.abc import Iterable
from datetime import date
from typing import Any

from msgspec.structs import replace

from settle.books.authority import after_merges
from settle.books.batches import in_events
from settle.books.books import Books, Reader
from settle.books.ledger import Allocation
from settle.books.receivables import Customer, Invoice, Payment, Receipt
from settle.books.record import made_before
from settle.erp.records import UNDONE, Posting
from settle.erp.rules import entries
from settle.erp.rules.postings import OURS, confirmed_to

Place = tuple[int, str | None]  # an event, and an invoice that it moved
_CANCELLED: dict[str, Any] = {"status": "cancelled", "unconfirmed": 0, "confirmed_on": None}


def unlisted(books: Reader, limit: int | None = None) -> list[Allocation]:
    """Our allocations that have no to-post entry yet. A `limit` never splits the allocations of one event."""
    where: dict[str, Any] = {"kind__in": list(OURS), "id__gt": _listed_through(books)}
    found = books.find(Allocation, limit=limit, **where)
    if limit and len(found) == limit:
        whole = [allocation for allocation in found if allocation.seq != found[-1].seq]
        return whole or books.find(Allocation, seq=found[-1].seq, **where)
    return found


def catch_up(books: Books, limit: int | None = None) -> int:
    """Makes the entries for all that was allocated since the last call. Gives the number of allocations."""
    if not (fresh := unlisted(books, limit)):
        return 0
    lister = _EntryMaker(books, fresh)
    for allocation in in_events(books, "posting.listed", fresh):
        lister.add(allocation)
    return len(fresh)


def stranded_by_voids(books: Reader) -> list[Posting]:
    """Reversals that were waiting when their invoice was voided. Voiding it in the ERP does their work."""
    waiting = books.find(Posting, status="to_post", amount__lt=0, invoice_id__ne=None, write_id=None)
    invoices = books.preload(Invoice, (posting.invoice_id for posting in waiting))
    voided = {key for key, invoice in invoices.items() if invoice.voided and not invoice.external_id.startswith(UNDONE)}
    return [posting for posting in waiting if posting.invoice_id in voided]


def cancel_stranded(books: Books) -> None:
    stranded = stranded_by_voids(books)
    originals = books.preload(Posting, (reversal.reverses_id for reversal in stranded))
    for reversal in in_events(books, "posting.cancelled", stranded):
        original = originals.get(reversal.reverses_id or "")
        books.update(
            reversal, freed_by_void=bool(original and original.has_left) and not reversal.has_left, **_CANCELLED
        )
        if original and original.status == "to_post":
            books.update(original, **_CANCELLED)


def follow_reloaded_invoices(books: Books) -> None:
    """Moves entries from the invoices of a reversed import to the invoices that replaced them. The ERP never heard of
    the reversal, so to it they are the same invoices.

    Each entry there has been reversed. Those that the ERP has posted move too, since an aging that is dated between an
    entry and its reversal shows only the first.
    """
    reversals = books.find(Posting, status__ne="cancelled", amount__lt=0, invoice_id__ne=None)
    invoices = books.preload(Invoice, (posting.invoice_id for posting in reversals))
    gone = {key: invoice for key, invoice in invoices.items() if invoice.external_id.startswith(UNDONE)}
    if not gone:
        return
    alike = books.find(Invoice, number_key__in=[invoice.number_key for invoice in gone.values()], voided=False)
    books.preload(Customer, (invoice.customer_id for invoice in gone.values()))
    by_number: dict[tuple[str, str], list[Invoice]] = {}
    for invoice in alike:
        by_number.setdefault((invoice.number, invoice.currency), []).append(invoice)
    for entry in books.find(Posting, status__ne="cancelled", invoice_id__in=list(gone)):
        old = gone[entry.invoice_id or ""]
        if new := _as_reloaded(books, old, by_number.get((old.number, old.currency), [])):
            books.update(entry, invoice_id=new.id)


def _as_reloaded(books: Reader, old: Invoice, same_number: list[Invoice]) -> Invoice | None:
    """The same customer's. Or else one of the same date and amount: the customer may have been the mistake."""
    if own := [invoice for invoice in same_number if invoice.customer_id == after_merges(books, old.customer_id)]:
        return own[-1]
    twins = [invoice for invoice in same_number if (invoice.issued_on, invoice.amount) == (old.issued_on, old.amount)]
    return twins[0] if len(twins) == 1 and made_before(old.id, twins[0].id) else None


def _listed_through(books: Reader) -> str:
    newest = books.find(Posting, limit=1, newest_first=True)
    return newest[0].allocation_id if newest else ""


class _EntryMaker:
    """Makes the entries for some allocations, having loaded in bulk all that bears on them.

    A *take-back* is the entry that undoes a mistake which had already left for the ERP.
    """

    def __init__(self, books: Books, fresh: list[Allocation]) -> None:
        self.books = books
        self.already_shown, self.shown_since = _already_shown(books, fresh)
        self.by_allocation = _corrected_entries(books, fresh)
        self.taken_back_on: dict[str | None, date] = {}  # by invoice and by payment, the latest take-back's date
        self.take_backs: dict[object, list[str]] = {}  # by what they take back
        since = min(allocation.posted_on for allocation in fresh)
        take_backs = books.find(Posting, booked_on__ne=None, posted_on__gte=since, amount__lt=0, status__ne="cancelled")
        books.preload(Posting, (posting.reverses_id for posting in take_backs))
        books.preload(Invoice, (posting.invoice_id for posting in take_backs))
        if take_backs or any(allocation.reverses_id for allocation in fresh):
            books.preload(Invoice, (allocation.invoice_id for allocation in fresh))
            books.preload(
                Payment,
                [*(allocation.payment_id for allocation in fresh), *(posting.payment_id for posting in take_backs)],
            )
            books.preload(
                Customer, [*(move.customer_id for move in fresh), *(entry.customer_id for entry in take_backs)]
            )
            books.preload(Receipt, (allocation.receipt_id for allocation in fresh if allocation.reverses_id))
        for take_back in take_backs:
            self._remember(take_back)

    def add(self, allocation: Allocation) -> None:
        if allocation.redates_id:
            self._redate(allocation)
        elif original := self._entry_of(allocation.reverses_id):
            self._reverse(allocation, original)
        elif take_back := self._made_needless_by(allocation):
            self._repeat(allocation, take_back)
        else:
            self._add_new(allocation)

    def _add_new(self, allocation: Allocation) -> None:
        """Lists an ordinary entry. If it replaces a take-back, it is dated no earlier, or the ERP would have no room
        for it."""
        entry = self._entry_for(allocation)
        waits_for = max(self.taken_back_on.get(key, date.min) for key in (entry.invoice_id, entry.payment_id))
        if entry.unconfirmed and waits_for > entry.posted_on:
            entry = replace(entry, posted_on=waits_for, booked_on=entry.posted_on)
        self._put(entry)

    def _reverse(self, allocation: Allocation, original: Posting) -> None:
        """Lists a reversal, and cancels it with its original if the ERP need hear of neither."""
        books, entry = self.books, replace(self._entry_for(allocation), reverses_id=original.id)
        if entry.unconfirmed:
            entry = entries.dated_for_the_erp(entry, original, books.today, mistake=allocation.cause is not None)
        entry, happened = self._put(entry), allocation.cause != "mistake"
        voided = happened and entry.invoice_id and books.get(Invoice, entry.invoice_id).voided
        bounced = happened and self._has_bounced(allocation)
        if needless := entries.needless(original, entry, voided=bool(voided), bounced=bool(bounced)):
            books.update(entry, freed_by_void=bool(voided) and original.has_left)
            self._cancel(needless)
        elif entry.booked_on:
            self._remember(entry)

    def _has_bounced(self, allocation: Allocation) -> bool:
        if allocation.receipt_id:
            return self.books.get(Receipt, allocation.receipt_id).status == "returned"
        return allocation.payment_id is not None and self.books.get(Payment, allocation.payment_id).status == "returned"

    def _repeat(self, allocation: Allocation, take_back: Posting) -> None:
        """Lists an entry that restores what `take_back` undid, and cancels that take-back with its original."""
        original = self.books.get(Posting, take_back.reverses_id or "")
        self._put(entries.in_place_of(original, self._entry_for(allocation)))
        self._cancel([original, take_back])

    def _redate(self, half: Allocation) -> None:
        """Handles one half of a pair of allocations that moves another to a new day.

        The pair itself is nothing to post. The moved entry takes the date of the second half.
        """
        self._put(replace(_entry(self.books, half), amount=0, **_CANCELLED))
        if (moved := self._entry_of(half.redates_id)) is None or half.amount * moved.amount < 0:
            return
        original = self.books.get(Posting, moved.reverses_id) if moved.reverses_id else None
        moved = self.books.put(entries.redated(moved, original, half.posted_on))
        if original and original.our_date == moved.our_date:
            self._cancel(entries.needless(original, moved, voided=False, bounced=False))

    def _made_needless_by(self, allocation: Allocation) -> Posting | None:
        """The take-back, if any, of an earlier entry that this allocation repeats exactly."""
        if self.already_shown[allocation.seq, allocation.invoice_id]:
            return None
        what = self._match_key(allocation, allocation.amount, allocation.posted_on) if self.take_backs else None
        keys = [self.by_allocation.get(allocation.restores_id or ""), *self.take_backs.get(what, ())]
        for take_back in (self.books.get(Posting, key) for key in keys if key):
            original = self.books.get(Posting, take_back.reverses_id) if take_back.reverses_id else None
            if original and entries.repeats(allocation.amount, original, take_back):
                return take_back
        return None

    def _remember(self, take_back: Posting) -> None:
        for key in filter(None, (take_back.invoice_id, take_back.payment_id)):
            self.taken_back_on[key] = max(self.taken_back_on.get(key, date.min), take_back.posted_on)
        what = self._match_key(take_back, -take_back.amount, take_back.our_date)
        self.take_backs.setdefault(what, []).append(take_back.id)

    def _match_key(self, entry: Posting | Allocation, amount: int, on: date) -> object:
        """An entry as the ERP would know it. The key survives its invoice or bank line being reversed and loaded
        again, and its customer being merged meanwhile."""
        invoice = self.books.get(Invoice, entry.invoice_id) if entry.invoice_id else None
        line = self.books.get(Payment, entry.payment_id) if entry.payment_id else None
        paid_by = line and (line.booked_on, line.amount)
        customer_id = after_merges(self.books, (invoice or entry).customer_id)
        number = invoice and invoice.number
        return entry.kind, customer_id, number, paid_by, entry.credit_note_id, entry.currency, amount, on

    def _entry_for(self, allocation: Allocation) -> Posting:
        place = (allocation.seq, allocation.invoice_id)
        shown = entries.covered(self.already_shown[place], allocation.amount)
        self.already_shown[place] -= shown
        # A refund of unapplied cash touches no document, so no aging could confirm it.
        left = allocation.amount - shown if allocation.invoice_id or allocation.credit_note_id else 0
        since = self.shown_since[place] if shown else allocation.posted_on
        return replace(_entry(self.books, allocation), **confirmed_to(left, since))

    def _entry_of(self, allocation_id: str | None) -> Posting | None:
        key = self.by_allocation.get(allocation_id or "")
        return self.books.get(Posting, key) if key else None

    def _put(self, entry: Posting) -> Posting:
        self.by_allocation[entry.allocation_id] = entry.id
        return self.books.put(entry)

    def _cancel(self, postings: Iterable[Posting]) -> None:
        for posting in postings:
            self.books.update(posting, **_CANCELLED)


def _entry(books: Books, allocation: Allocation) -> Posting:
    return Posting(
        id=books.new_id(Posting),
        allocation_id=allocation.id,
        kind=allocation.kind,
        posted_on=allocation.posted_on,
        invoice_id=allocation.invoice_id,
        payment_id=allocation.payment_id,
        credit_note_id=allocation.credit_note_id,
        customer_id=allocation.customer_id,
        currency=allocation.currency,
        amount=allocation.amount,
        unconfirmed=allocation.amount,
        decision_id=allocation.decision_id,
    )


def _corrected_entries(books: Reader, fresh: list[Allocation]) -> dict[str, str]:
    """The entry id of each allocation that these allocations reverse, restore or redate."""
    named = [
        key
        for allocation in fresh
        for key in (allocation.reverses_id, allocation.restores_id, allocation.redates_id)
        if key
    ]
    earlier = books.find(Posting, allocation_id__in=named) if named else []
    books.preload(Posting, (posting.reverses_id for posting in earlier))
    return {posting.allocation_id: posting.id for posting in earlier}


def _already_shown(books: Reader, fresh: list[Allocation]) -> tuple[Counter[Place], dict[Place, date]]:
    """By event and invoice, the cash that only replaced "settled in the ERP", and the date since which the ERP shows
    it."""
    shown, dates = Counter[Place](), dict[Place, date]()
    for move in books.find(Allocation, kind="erp_settled", id__gt=_listed_through(books), seq__lte=fresh[-1].seq):
        link_undone = move.reverses_id and move.amount > 0
        if (move.decision_id or link_undone) and not move.redates_id:
            shown[move.seq, move.invoice_id] -= move.amount
            dates[move.seq, move.invoice_id] = move.posted_on
    return shown, dates
