"""Turning what the ERP says, in a file or through a connector, into steps."""

from collections import Counter
from collections.abc import Container, Iterable, Iterator, Sequence
from datetime import date
from functools import cached_property
from itertools import chain
from typing import Any

from msgspec.structs import replace

from settle.books.books import Reader
from settle.books.money import format_money
from settle.books.org import like_dollars
from settle.books.receivables import CreditNote, Invoice
from settle.customers.rules.importing import PREFIX, ImportedCustomers, PlannedCustomer
from settle.customers.rules.loading import MAX_FAMILY_DEPTH
from settle.erp.records import UNDONE, Posting
from settle.erp.rules import to_post_entries, unexplained_drops
from settle.erp.rules.document_identity import Ours, face_amount, is_credit, number_of
from settle.erp.rules.documents_in_lots import closed_documents, open_documents
from settle.erp.rules.reports import balance_dates, face_unknown
from settle.erp.rules.steps import (
    AddDocument,
    CreditBalance,
    HoldDrops,
    InvoiceBalance,
    PlanStep,
    Revise,
    SaveCustomer,
    SetParent,
)
from settle.files.packed import Pile, held_like, in_lots, one_after_another, repeated
from settle.files.rows import CustomerRow, DocumentRow
from settle.runtime.errors import Invalid


class Planner:
    """Collects the steps that bring our customers and documents into line with the ERP's. It writes nothing.

    `faces` says that the rows' original amounts can be trusted. Some files only repeat the balance in that column.
    """

    def __init__(self, books: Reader, as_of: date | None, *, faces: bool) -> None:
        self.books, self.as_of, self.faces = books, as_of, faces
        self.directory = ImportedCustomers(books)
        self.notes: list[str] = []
        self.counts: Counter[str] = Counter()
        self.added: Sequence[AddDocument] = []
        self._revised = Pile[PlanStep]()
        self._balances: dict[type[Ours], Pile[PlanStep]] = {Invoice: Pile(), CreditNote: Pile()}
        entries: list[tuple[Any, int]] = [(entry, entry.unconfirmed) for entry in books.find(Posting, status="to_post")]
        self.unshown: Counter[str] = Counter()  # by document, what our entries on it come to that the ERP has not shown
        for entry, amount in (
            *entries,
            *((allocation, allocation.amount) for allocation in to_post_entries.unlisted(books)),
        ):
            self.unshown.update({key: amount for key in (entry.invoice_id, entry.credit_note_id) if key})
        for drop in unexplained_drops.held(books):
            self.unshown[drop.invoice_id] -= drop.amount

    def candidates(self, rows: Sequence[DocumentRow]) -> Sequence[Ours]:
        """All that is open here or in the ERP, and the closed documents that a row may reopen."""
        found = chain(open_documents(self.books), closed_documents(self.books, rows, self.unshown))
        return Pile(document for document in found if not document.external_id.startswith(UNDONE)).items

    def list_customers(self, rows: Sequence[CustomerRow]) -> list[PlannedCustomer]:
        """Plans the rows of a customer list, with their parents. Gives the customer of each row."""
        directory = self.directory
        # Parents first, so that a job finds the customer that has the key.
        for row in sorted(rows, key=lambda row: row.name.count(":")):
            party = directory.claim(row.name, row.key)
            directory.rename(party, row.name)
            directory.set_details(party, row.emails, row.contacts, row.language, row.segment)
        parties = [directory.claim(row.name, row.key) for row in rows]
        by_key = {row.key: party for row, party in zip(rows, parties, strict=True) if row.key}
        for row, party in zip(rows, parties, strict=True):
            if row.parent:
                known = by_key.get(row.parent) or directory.find(row.parent, row.parent)
                directory.set_parent(party, known or directory.claim(row.parent))
        for row, party in zip(rows, parties, strict=True):
            above: PlannedCustomer | None = party
            for _ in range(MAX_FAMILY_DEPTH):
                above = above and directory.parent_of(above)
            if above:
                raise Invalid(f"Row {row.row}: the parents of {row.name} form a loop, or are too many.")
        return parties

    def add(self, rows: Sequence[DocumentRow], keys: Sequence[str] | None = None, since: date | None = None) -> None:
        """Plans new documents for rows that match none of ours.

        `keys` are their external ids, where the source has its own. `since` is the last aging's date.
        """
        steps = self._additions(rows, keys or self._free_keys(rows), since)
        self.added = one_after_another(self.added, held_like(rows, steps, AddDocument))

    def _additions(self, rows: Sequence[DocumentRow], keys: Iterable[str], since: date | None) -> Iterator[AddDocument]:
        opening_on = self.books.org.opening_on
        first = self.as_of is not None and opening_on is None
        for row, key in zip(rows, keys, strict=True):
            opening = first or (opening_on is not None and row.issued_on <= opening_on)
            # A paid invoice is worth having only while its bank line may still come.
            if row.open_amount or (row.amount > 0 and not opening):
                self.counts["new credits" if is_credit(row) else "new invoices"] += 1
                yield AddDocument(
                    row=row,
                    external_id=key,
                    customer_external_id=self._customer(row).external_id,
                    as_of=self.as_of,
                    opening=opening,
                    whole=not opening or (self.as_of is not None and not first),
                    late=since is not None and row.issued_on < since,
                )

    def compare(self, document: Ours, row: DocumentRow) -> None:
        """Plans whatever differs between one of our documents and its row: customer, terms or balance."""
        theirs = abs(row.open_amount)
        if document.voided:
            if theirs:
                self.notes.append(f"{document.number} is void here but open in the ERP. It stays void.")
            return
        party, owner = self._customer(row), self.directory.by_id[document.customer_id]
        moved_to = party.external_id if party is not owner and party.name != owner.name else None
        terms = self._new_terms(document, row)
        raised_by = terms.get("amount", document.amount) - document.amount
        restated = raised_by > 0 and not row.balance_only and face_unknown(document, self._balance_dates)
        if terms or moved_to:
            change: dict[str, Any] = {"terms": terms, "customer_external_id": moved_to, "restated": restated}
            self._revised.append(Revise(kind=type(document), document_id=document.id, as_of=self.as_of, **change))
            self.counts["corrected"] += 1
        if not self.balance(document, theirs, raised_by=0 if restated else raised_by):
            self.counts["unchanged"] += not (terms or moved_to)

    def balance(self, document: Ours, theirs: int, raised_by: int = 0) -> bool:
        """Plans a step for a document's balance, unless there is nothing to reconcile. Gives whether it planned one."""
        ours, unshown = document.open_amount + raised_by, document.id in self.unshown
        if not unshown and (ours == theirs or (ours < theirs and self.as_of is None)):
            return False
        kind = InvoiceBalance if isinstance(document, Invoice) else CreditBalance
        step = kind(document_id=document.id, theirs=theirs, as_of=self.as_of, lowers_ours=theirs < ours)
        self._balances[type(document)].append(step)
        if theirs < ours:
            self.counts["settled in the ERP"] += 1
        elif theirs == ours:
            self.counts["confirmed by the ERP"] += 1
        else:
            self.counts["still to post in the ERP" if unshown else "higher in the ERP"] += 1
        return True

    def steps(self, *last: PlanStep) -> Sequence[PlanStep]:
        """In the order in which they must run: credit balances depend on what the invoices' balances confirmed."""
        parties = self.directory.changed.values()
        customers = [
            *(SaveCustomer(party=party) for party in parties),
            *(
                SetParent(external_id=party.external_id, parent_external_id=party.parent_external_id)
                for party in parties
                if party.parent_external_id
            ),
        ]
        drops = [HoldDrops(as_of=self.as_of)] if self.unshown and (self.as_of or self.books.org.opening_on) else []
        invoices, credit = self._balances[Invoice].items, self._balances[CreditNote].items
        return one_after_another(customers, self.added, self._revised.items, invoices, drops, credit, last)

    def tally(self) -> dict[str, int]:
        people = Counter(
            "changed customers" if party.id else "new customers" for party in self.directory.changed.values()
        )
        return dict(people + self.counts)

    @cached_property
    def _balance_dates(self) -> dict[str | None, date | None]:
        return balance_dates(self.books)

    def _customer(self, row: DocumentRow) -> PlannedCustomer:
        party = self.directory.claim(row.customer, row.customer_key)
        if row.customer_key:
            self.directory.rename(party, row.customer)
        if not party.emails:
            self.directory.set_details(party, row.emails, () if party.contacts else row.contacts)
        elif row.contacts and not party.contacts:
            # An aging may name a person to call. It never changes where a customer's mail goes.
            self.directory.set_details(party, (), tuple(replace(person, email=None) for person in row.contacts))
        return party

    def _new_terms(self, document: Ours, row: DocumentRow) -> dict[str, Any]:
        terms: dict[str, Any] = {}
        if self.faces or face_amount(row) > document.amount:
            terms["amount"] = face_amount(row)
        if row.corrects or (row.number.strip() and document.external_id.startswith(PREFIX)):
            terms["number"] = number_of(row)
        if isinstance(document, Invoice):
            # A file with no due dates repeats the issue date, which is no word on when it is due.
            if row.due_on != row.issued_on:
                terms["due_on"] = row.due_on
            offered = {"po_number": row.po_number, "discount": row.discount, "lines": row.lines}
            offered["payment_reference"] = row.payment_reference
            terms |= {field: value for field, value in offered.items() if value}
        return {field: value for field, value in terms.items() if value != getattr(document, field)}

    def _free_keys(self, rows: Sequence[DocumentRow]) -> Iterator[str]:
        """An unused external id for each row: its number, with a date and a count added where that is taken."""
        wanted = held_like(rows, (PREFIX + number_of(row)[:180] for row in rows), str)
        contested = repeated(wanted) | self._on_the_books(wanted)
        # Any other key is free, since each that is made here has a "~".
        waiting = {at: key for at, key in enumerate(wanted) if key in contested or "~" in key}
        keys, counts, given = dict[int, str](), Counter[str](), set[str]()
        day = self.as_of or self.books.today
        while waiting:
            for at, key in waiting.items():
                counts[key] += 1
                keys[at] = key if counts[key] == 1 else f"{key}~{day}~{counts[key]}"
            given |= self._on_the_books([keys[at] for at in waiting])
            refused = {}
            for at, key in waiting.items():
                if keys[at] in given:
                    refused[at] = key
                given.add(keys[at])
            waiting = refused
        return (keys.get(at, key) for at, key in enumerate(wanted))

    def _on_the_books(self, keys: Sequence[str]) -> set[str]:
        """Those of these external ids that a document has."""
        taken = set[str]()
        for kind in filter(self.books.first, (Invoice, CreditNote)):
            for lot in in_lots(keys):
                found: list[Any] = self.books.find(kind, external_id__in=lot)
                taken.update(document.external_id for document in found)
        return taken


def settle_absent(
    planner: Planner, documents: Iterable[Ours], listed: Container[str | None], as_of: date
) -> str | None:
    """Plans a balance of zero for each document that a full aging leaves out. `listed` are the ids of the others.

    If that is over half of the open book, gives the words with which to ask a person first.
    """
    book, dropped, count = Counter[str](), Counter[str](), 0  # the sums are by currency
    for document in documents:
        # One issued on the day itself may have been raised after the export was made.
        if document.issued_on > as_of or (document.issued_on == as_of and not document.import_id):
            continue
        is_absent = document.id not in listed and not document.voided
        if is_absent:
            planner.balance(document, 0)
        if isinstance(document, Invoice):
            book[document.currency] += document.open_amount + planner.unshown[document.id]
            if is_absent and document.open_amount:
                dropped[document.currency] += document.open_amount
                count += 1
    if 2 * _rough_total(dropped) <= _rough_total(book):
        return None
    money = " and ".join(format_money(amount, code) for code, amount in sorted(dropped.items()))
    return (
        f"This leaves out over half of the open book: {money} on {count} of the open invoices. "
        "They would be booked as settled in the ERP. Check that it is the right company, whole and not filtered."
    )


def _rough_total(by_currency: Counter[str]) -> int:
    """In rough cents, only to compare two piles of mixed currencies."""
    return sum(amount * 100_000 // like_dollars(1, code) for code, amount in by_currency.items())
