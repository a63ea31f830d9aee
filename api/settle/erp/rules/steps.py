"""The steps of a plan. Each reads its balances again under the lock, so a person may work between two batches."""

from collections.abc import Sequence
from datetime import date
from itertools import groupby
from typing import Any, Self

from msgspec import Struct

from settle.books import ledger
from settle.books.batches import by_external_id, in_events
from settle.books.books import Books
from settle.books.invoice_keys import payment_key, reference_key
from settle.books.receivables import CreditNote, Customer, Invoice, Payment
from settle.books.work import raise_needs
from settle.customers.rules.importing import PlannedCustomer
from settle.customers.rules.loading import owners
from settle.erp.records import ErpReport, HeldDrop, ReportedTotal
from settle.erp.rules import duplicate_credit_booking, postings, reloading, to_post_entries, unexplained_drops
from settle.erp.rules.document_identity import face_amount, is_credit, number_of
from settle.erp.rules.reconciler import Reconciler
from settle.erp.rules.truncated_aging import as_blob
from settle.erp.rules.undo_trail import UndoTrail
from settle.files.rows import DocumentRow
from settle.invoices.rules.loading import Booking, CreditNoteIn, InvoiceIn, add_credit_note, add_invoice


class PlanStep(Struct, frozen=True, kw_only=True, gc=False):
    @property
    def counts_from(self) -> date | None:
        """The day on which it moves a balance, if it does and no period is locked."""
        return None

    @classmethod
    def run(cls, books: Books, steps: list[Self], source_id: str) -> None:
        raise NotImplementedError


class AgingPlan(Struct, frozen=True, kw_only=True):
    steps: Sequence[PlanStep] = []
    confirm: str | None = None  # why a person must confirm it first
    notes: list[str] = []
    counts: dict[str, int] = {}


def apply_steps(books: Books, steps: Sequence[PlanStep], source_id: str) -> None:
    """Any run of a plan's steps, in order. `source_id` is the import, or the connection."""
    for kind, group in groupby(steps, lambda step: type(step)):
        kind.run(books, list(group), source_id)


class SaveCustomer(PlanStep, frozen=True, kw_only=True):
    party: PlannedCustomer

    @classmethod
    def run(cls, books: Books, steps: list[Self], source_id: str) -> None:
        known = by_external_id(books, Customer, (step.party.external_id for step in steps))
        erp = UndoTrail(books)
        for step in in_events(books, "customer.loaded", steps):
            party = step.party
            if customer := known.get(party.external_id):
                names = dict.fromkeys((*customer.former_names, customer.name, *party.aliases))
                former = tuple(name for name in names if name != party.name)
                erp.edit(customer, name=party.name, former_names=former, **party.how_to_reach)
            else:
                fields: dict[str, Any] = {"external_id": party.external_id, "name": party.name, **party.how_to_reach}
                books.put(Customer(id=books.new_id(Customer), import_id=source_id, **fields))
        erp.keep(source_id)


class SetParent(PlanStep, frozen=True, kw_only=True):
    external_id: str
    parent_external_id: str

    @classmethod
    def run(cls, books: Books, steps: list[Self], source_id: str) -> None:
        ids = owners(books, [key for step in steps for key in (step.external_id, step.parent_external_id)])
        erp = UndoTrail(books)
        for step in in_events(books, "customer.corrected", steps):
            erp.edit(books.get(Customer, ids[step.external_id]), parent_id=ids[step.parent_external_id])
        erp.keep(source_id)


class AddDocument(PlanStep, frozen=True, kw_only=True):
    row: DocumentRow
    external_id: str
    customer_external_id: str
    as_of: date | None
    opening: bool  # part of the opening balance
    whole: bool  # at its face, with what was paid as settled in the ERP, for bank lines to link to
    late: bool = False  # an earlier aging should have shown it, and that day's figure stands

    @classmethod
    def run(cls, books: Books, steps: list[Self], source_id: str) -> None:
        customer_ids = owners(books, [step.customer_external_id for step in steps])
        for step in in_events(books, "invoice.loaded", steps):
            add = step._credit if is_credit(step.row) else step._invoice
            add(books, customer_ids[step.customer_external_id], source_id)

    @property
    def counts_from(self) -> date | None:
        return self._booked_on or self.row.issued_on

    @property
    def _booked_on(self) -> date | None:
        return self.as_of if self.late else None

    def _terms(self) -> dict[str, Any]:
        row = self.row
        return {
            "external_id": self.external_id,
            "number": number_of(row),
            "customer_external_id": self.customer_external_id,
            "issued_on": row.issued_on,
            "currency": row.currency,
            "amount": face_amount(row),
        }

    def _booking(self, open_amount: int, against: ledger.Account, source_id: str) -> Booking:
        against = "opening_balance" if self.opening else against
        return Booking(open_amount=open_amount, against=against, import_id=source_id, on=self._booked_on)

    def _invoice(self, books: Books, customer_id: str, source_id: str) -> None:
        row = self.row
        terms = self._terms()
        # A file with only due dates gives those for both, yet what an aging lists was there by its date.
        if self.as_of and row.issued_on == row.due_on > self.as_of:
            terms["issued_on"] = self.as_of
        item = InvoiceIn(due_on=row.due_on, po_number=row.po_number, payment_reference=row.payment_reference, **terms)
        booked = item.amount if self.whole else row.open_amount
        invoice = add_invoice(books, item, customer_id, self._booking(booked, "sales", source_id))
        if row.discount or row.lines:
            books.update(invoice, discount=row.discount, lines=row.lines)
        if paid := booked - row.open_amount:
            on = self.as_of or books.today
            reason = f"Settled in the ERP, as of {on}"
            ledger.allocate(books, "erp_settled", paid, invoice_id=invoice.id, on=on, reason=reason)

    def _credit(self, books: Books, customer_id: str, source_id: str) -> None:
        row = self.row
        # An invoice with a negative balance was overpaid, which is cash on account.
        kind = row.kind if row.kind != "invoice" else "payment" if row.amount > 0 else "credit_note"
        booking = self._booking(-row.open_amount, "erp_clearing" if kind == "payment" else "sales", source_id)
        note = add_credit_note(books, CreditNoteIn(**self._terms()), customer_id, booking)
        books.update(note, kind=kind)


class Revise(PlanStep, frozen=True, kw_only=True):
    """New terms for a document that we have."""

    kind: type[Invoice] | type[CreditNote]
    document_id: str
    terms: dict[str, Any]
    customer_external_id: str | None  # where it moved to
    restated: bool = False  # its face was not known before, so a higher one moves no balance
    as_of: date | None

    @property
    def counts_from(self) -> date | None:
        return self.as_of if "amount" in self.terms and not self.restated else None

    @classmethod
    def run(cls, books: Books, steps: list[Self], source_id: str) -> None:
        customer_ids = owners(books, [step.customer_external_id for step in steps if step.customer_external_id])
        for kind in (Invoice, CreditNote):
            books.preload(kind, (step.document_id for step in steps if step.kind is kind))
        for link in ("invoice_id", "credit_note_id"):
            books.prefetch(ledger.Allocation, link, (step.document_id for step in steps if "amount" in step.terms))
        erp = UndoTrail(books, steps[0].as_of)
        for step in in_events(books, "invoice.corrected", steps):
            document: Any = books.get(step.kind, step.document_id)
            terms, reason = dict(step.terms), "Corrected in the ERP"
            if not step.restated:
                erp.change_amount(document, document.amount - terms.get("amount", document.amount), reason)
            if step.customer_external_id:
                terms["customer_id"] = customer_ids[step.customer_external_id]
            if step.kind is Invoice and "number" in terms:
                terms["number_key"] = reference_key(terms["number"])
            if "payment_reference" in terms:
                terms["payment_key"] = payment_key(terms["payment_reference"])
            if "po_number" in terms:
                terms["po_key"] = reference_key(terms["po_number"])
            erp.edit(document, **terms)
        erp.keep(source_id)


class BalanceStep(PlanStep, frozen=True, kw_only=True):
    """What the ERP shows open on a document."""

    document_id: str
    theirs: int
    as_of: date | None
    lowers_ours: bool = False

    @property
    def counts_from(self) -> date | None:
        return self.as_of if self.lowers_ours else None


class InvoiceBalance(BalanceStep, frozen=True, kw_only=True):
    @classmethod
    def run(cls, books: Books, steps: list[Self], source_id: str) -> None:
        to_post_entries.catch_up(books)
        invoices = books.preload(Invoice, (step.document_id for step in steps))
        entries = postings.waiting_on(books, "invoice_id", invoices, confirmed=True)
        erp = Reconciler(books, steps[0].as_of)
        later = (
            entry for group in entries.values() for entry in group if entry.unconfirmed and entry.posted_on > erp.on
        )
        books.preload(Payment, (entry.payment_id for entry in later))
        erp.survey([(invoices[step.document_id], step.theirs) for step in steps], entries)
        outdated = [drop for drop in unexplained_drops.held(books) if drop.invoice_id in invoices]
        for drop in in_events(books, "invoice.drop_released", outdated):
            erp.edit(drop, held=False)
        for step in in_events(books, "invoice.reconciled", steps):
            if not (invoice := invoices[step.document_id]).voided:
                erp.invoice(invoice, step.theirs, entries.get(invoice.id, ()))
        raise_needs(books, erp.needs)
        erp.keep(source_id)


class HoldDrops(PlanStep, frozen=True, kw_only=True):
    as_of: date | None

    @classmethod
    def run(cls, books: Books, steps: list[Self], source_id: str) -> None:
        to_post_entries.catch_up(books)
        unexplained_drops.hold(books, steps[0].as_of or books.today, source_id)


def book_held(books: Books, drops: Sequence[HeldDrop]) -> None:
    """As their aging would have, had there been no doubt."""
    for drop in drops:
        ours = books.get(Invoice, drop.invoice_id).open_amount
        entries = postings.waiting_on(books, "invoice_id", [drop.invoice_id]).get(drop.invoice_id, ())
        theirs = max(ours + sum(entry.unconfirmed for entry in entries) - drop.amount, 0)
        apply_steps(
            books, [InvoiceBalance(document_id=drop.invoice_id, theirs=theirs, as_of=drop.as_of)], drop.source_id
        )


class CreditBalance(BalanceStep, frozen=True, kw_only=True):
    @classmethod
    def run(cls, books: Books, steps: list[Self], source_id: str) -> None:
        to_post_entries.catch_up(books)
        notes = books.preload(CreditNote, (step.document_id for step in steps))
        entries, counted_already = (
            postings.waiting_on(books, "credit_note_id", notes, confirmed=True),
            duplicate_credit_booking.counted_already(books, notes),
        )
        erp = Reconciler(books, steps[0].as_of)
        for step in in_events(books, "credit_note.reconciled", steps):
            if not (note := notes[step.document_id]).voided and note.id not in counted_already:
                erp.credit(note, step.theirs, entries.get(note.id, ()))
        erp.keep(source_id)


class Finish(PlanStep, frozen=True, kw_only=True):
    as_of: date | None
    digest: str
    totals: tuple[ReportedTotal, ...]
    balances_only: bool = False
    rows: Sequence[str] = []  # as `cut_short` names them

    @classmethod
    def run(cls, books: Books, steps: list[Self], source_id: str) -> None:
        (step,) = steps
        to_post_entries.catch_up(books)
        reloading.put_back_decisions(books, source_id, step.as_of)
        to_post_entries.catch_up(books)
        books.event("aging.loaded")
        to_post_entries.follow_reloaded_invoices(books)
        opening = step.as_of is not None and books.org.opening_on is None
        fields: dict[str, Any] = {"as_of": step.as_of, "digest": step.digest, "totals": step.totals, "opening": opening}
        fields["balances_only"] = step.balances_only
        fields["rows_blob"] = books.put_blob(as_blob(step.rows)) if step.rows else None
        books.put(ErpReport(id=books.new_id(ErpReport), source_id=source_id, loaded_on=books.today, **fields))
        if opening:
            books.update(books.org, opening_on=step.as_of)
            waiting = ("unapplied", "unidentified")
            early = books.find(Payment, unapplied_amount__gt=0, status__in=waiting, booked_on__lte=step.as_of)
            for payment in in_events(books, "payment.reconsidered", early):
                books.update(payment, status="new")
        # Last, since a line that is about to become history cannot stand in for the ERP's credit.
        duplicate_credit_booking.retire(books, duplicate_credit_booking.find(books))
