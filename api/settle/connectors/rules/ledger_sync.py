"""Planning what a connector read from the ERP. It is an aging whose rows have ids, reconciled by the same rules."""

import hashlib
from collections.abc import Iterable
from datetime import timedelta

from msgspec.structs import replace

from settle.books.books import Reader
from settle.books.events import canonical
from settle.books.receivables import CreditNote, Customer, Invoice, RemittanceLine
from settle.books.work import Need
from settle.connectors.rules.erp_rates import rates_to_keep
from settle.connectors.rules.ledger_steps import KeyedPayment, RaiseWorkItem, SaveLink, TieOutDay, VoidDocument, differs
from settle.customers.rules.importing import PREFIX, PlannedCustomer
from settle.erp.records import FLOAT, Posting
from settle.erp.rules.aging import totals_of
from settle.erp.rules.connections import IN_FLIGHT, Connection, Write, links_by
from settle.erp.rules.connector_data import LedgerReading, RemoteCustomer, RemoteDocument
from settle.erp.rules.document_identity import Ours, match
from settle.erp.rules.planner import Planner, settle_absent
from settle.erp.rules.steps import AgingPlan, Finish, PlanStep
from settle.files.rows import CustomerRow, DocumentRow

KEYED_PAYMENTS_REACH = timedelta(90)

_BEFORE_CONTACTS = ("key", "name", "emails", "parent_key")


def keys_of_waiting_writes(books: Reader, connection: Connection) -> set[str]:
    writes = books.find(Write, connection_id=connection.id, status__in=IN_FLIGHT)
    return {part.key for write in writes for part in (*write.parts, *write.before)}


def keys_taken_as_open(books: Reader, connection: Connection) -> set[str]:
    """What is open here, or has an entry that is still to be posted."""
    held: list[Ours] = [*books.find(Invoice, open_amount__gt=0), *books.find(CreditNote, open_amount__gt=0)]
    waiting = [posting.invoice_id for posting in books.find(Posting, status="to_post")]
    links = links_by(books, connection, "record_id", [*(record.id for record in held), *waiting])
    return {link.key for link in links.values()}


def _digest(value: object) -> str:
    return hashlib.sha256(canonical(value)).hexdigest()[:16]


def plan_reading(books: Reader, connection: Connection, reading: LedgerReading, *, whole: bool) -> AgingPlan:
    """Plans what a connector read. With `whole`, the reading holds all that is open in the ERP."""
    if not (whole or reading.customers or reading.documents or reading.deleted):
        return AgingPlan()
    return _ReadingPlanner(books, connection, reading).plan(whole)


class _ReadingPlanner:
    def __init__(self, books: Reader, connection: Connection, reading: LedgerReading) -> None:
        self.books, self.connection, self.reading = books, connection, reading
        self.planner = Planner(books, books.today, faces=True)
        self.documents = [remote for remote in reading.documents.values() if remote.key not in reading.deleted]
        wanted = {*reading.customers, *reading.documents, *reading.deleted}
        wanted |= {remote.customer_key for remote in self.documents} | {
            part.key for document in self.documents for part in document.parts
        }
        wanted |= {customer.parent_key or "" for customer in reading.customers.values()}
        self.links = links_by(books, connection, "key", wanted)
        ids = [link.record_id for link in self.links.values()]
        self.linked: dict[str, Ours] = {**books.preload(Invoice, ids), **books.preload(CreditNote, ids)}
        self.parties: dict[str, PlannedCustomer] = {}
        self.to_link: list[PlanStep] = []
        self.voids: list[PlanStep] = []
        self.needs: list[Need] = []

    def plan(self, whole: bool) -> AgingPlan:
        self._customers()
        rows = {remote.key: self._row(remote) for remote in self.documents if self._matters(remote)}
        for key in sorted(self.reading.deleted & self.links.keys()):
            self._void(self.links[key].record_id, "deleted")
        for key in [key for key in rows if key in self.links]:
            self._compare(key, self.linked[self.links[key].record_id], rows[key])
        confirm = self._unlinked_rows({key: row for key, row in rows.items() if key not in self.links}, whole)
        rates = rates_to_keep(self.documents, self.books.org.currency) if whole else []
        steps = [*rates, *self.planner.steps(), *self.to_link, *self.voids, *self._keyed_payments()]
        steps += [RaiseWorkItem(needs=self.needs, whole=whole)]
        if whole:
            totals = totals_of([self._row(remote) for remote in self.documents if remote.open_amount])
            steps += [
                Finish(as_of=self.books.today, digest=self.connection.id, totals=totals),
                TieOutDay(totals=totals),
            ]
        return AgingPlan(steps=steps, confirm=confirm, counts=self.planner.tally())

    def _matters(self, remote: RemoteDocument) -> bool:
        """What we wrote is not news, nor is credit that was used up, or a document voided, before we saw it."""
        fresh = remote.amount and (remote.kind == "invoice" or remote.open_amount)
        return not remote.ours and bool(fresh or remote.key in self.links)

    def _customers(self) -> None:
        directory, listed = self.planner.directory, dict(self.reading.customers)
        for key in sorted({remote.customer_key for remote in self.documents} - listed.keys() - self.links.keys()):
            listed[key] = RemoteCustomer(key=key, name=f"{self.connection.label} {key}")
        self.parties = {
            key: party for key, link in self.links.items() if (party := directory.by_id.get(link.record_id))
        }
        new = sorted(
            (customer for customer in listed.values() if customer.key not in self.links),
            key=lambda e: e.name.count(":"),
        )
        namesakes = [directory.find(customer.name) for customer in new]
        taken = links_by(self.books, self.connection, "record_id", (party.id for party in namesakes if party))
        claimed = {directory.by_id[key].external_id for key in taken}
        for customer in new:
            party = directory.find(customer.name)
            if party is None or party.external_id in claimed:
                party = directory.add(customer.name)
            claimed.add(party.external_id)
            self.parties[customer.key] = party
        self.planner.list_customers([row for customer in listed.values() if (row := self._if_changed(customer))])

    def _if_changed(self, remote: RemoteCustomer) -> CustomerRow | None:
        """The customer's row, only if it changed in the ERP, so that a contact corrected here is not put back every
        day."""
        party, link = self.parties[remote.key], self.links.get(remote.key)
        seen, seen_of_addresses = (
            _digest(remote),
            _digest({field: getattr(remote, field) for field in _BEFORE_CONTACTS}),
        )
        if link and (link.seen == seen or link.record_id != party.id):
            return None
        self.to_link.append(SaveLink(kind=Customer, external_id=party.external_id, key=remote.key, seen=seen))
        parent = self.parties.get(remote.parent_key or "")
        above = parent.external_id if parent else ""
        if link and link.seen == seen_of_addresses:  # release 0.2.0 read no contacts, and they are all that is new
            people = tuple(
                replace(person, email=None) if person.email not in party.emails else person
                for person in remote.contacts
            )
            return CustomerRow(name=party.name, key=party.external_id, contacts=people)
        return CustomerRow(
            name=remote.name, key=party.external_id, emails=remote.emails, contacts=remote.contacts, parent=above
        )

    def _row(self, remote: RemoteDocument) -> DocumentRow:
        party, sign = self.parties[remote.customer_key], 1 if remote.kind == "invoice" else -1
        return DocumentRow(
            kind=remote.kind,
            number=remote.number,
            customer=party.name,
            customer_key=party.external_id,
            issued_on=remote.issued_on,
            due_on=remote.due_on,
            currency=remote.currency,
            amount=sign * remote.amount,
            open_amount=sign * remote.open_amount,
            po_number=remote.po_number,
            discount=remote.discount,
        )

    def _compare(self, key: str, document: Ours, row: DocumentRow) -> None:
        link, customer_key = self.links.get(key), self.reading.documents[key].customer_key
        if link is None or link.seen != customer_key:
            self._link(key, type(document), document.external_id)
        if not row.amount:
            self._void(document.id, "voided")
        elif row.currency != document.currency:
            self.needs.append(differs(document, f"is in {row.currency} in the ERP, and in {document.currency} here"))
        elif document.voided:
            self.needs += [differs(document, "is void here, and open in the ERP")] if row.open_amount else []
        else:
            self.planner.compare(document, row)

    def _link(self, key: str, kind: type[Ours], external_id: str) -> None:
        seen = self.reading.documents[key].customer_key
        self.to_link.append(SaveLink(kind=kind, external_id=external_id, key=key, seen=seen))

    def _void(self, document_id: str, how: str) -> None:
        if (document := self.linked.get(document_id)) and not document.voided:
            self.voids.append(VoidDocument(kind=type(document), document_id=document.id, how=how))
            self.planner.counts["voided"] += 1

    def _unlinked_rows(self, by_key: dict[str, DocumentRow], whole: bool) -> str | None:
        """Rows with no link are first looked for among what files and the API loaded."""
        if not (by_key or whole):
            return None
        keys, rows, planner = list(by_key), list(by_key.values()), self.planner
        candidates = planner.candidates(rows)
        taken = links_by(self.books, self.connection, "record_id", (document.id for document in candidates))
        unlinked = [document for document in candidates if document.id not in taken]
        first = self.connection.tied_on is None
        found = match(rows, unlinked, planner.directory, full=first)
        for at, document in sorted(found.items()):
            self._compare(keys[at], document, rows[at])
        new = {f"{PREFIX}{self.connection.id}:{keys[at]}": at for at in range(len(keys)) if at not in found}
        planner.add([rows[at] for at in new.values()], list(new))
        for step in planner.added:
            self._link(keys[new[step.external_id]], Invoice if step.row.amount > 0 else CreditNote, step.external_id)
        return self._absent_from_the_erp(unlinked, found, whole=whole)

    def _absent_from_the_erp(
        self, unlinked: list[Invoice | CreditNote], found: dict[int, Invoice | CreditNote], *, whole: bool
    ) -> str | None:
        """The first sync settles our documents that the ERP lacks. A later, whole one asks a person about them."""
        matched = {document.id for document in found.values()}
        # One that could not be read is not absent.
        unread = {record.number for record in self.reading.odd.values()}
        unlinked = [document for document in unlinked if document.id in matched or document.number not in unread]
        if self.connection.tied_on is None:
            return settle_absent(self.planner, unlinked, matched, self.books.today)
        missing = [
            document
            for document in unlinked
            if isinstance(document, Invoice) and document.open_amount and document.id not in matched
        ]
        self.needs += [differs(document, "is open here, and is not open in the ERP") for document in missing if whole]
        return None

    def _keyed_payments(self) -> Iterable[PlanStep]:
        """A payment that someone keyed says what its bank line is for."""
        since = max((self.books.org.opening_on or self.books.today) - FLOAT, self.books.today - KEYED_PAYMENTS_REACH)
        for remote in self.documents:
            if remote.kind == "payment" and not remote.ours and remote.issued_on >= since:
                lines = tuple(
                    RemittanceLine(number=number, amount=part.amount)
                    for part in remote.parts
                    if (number := self._number(part.key))
                )
                customer = self.parties[remote.customer_key].external_id
                yield KeyedPayment(key=remote.key, payment=remote, customer_external_id=customer, lines=lines)
        yield from (KeyedPayment(key=key) for key in sorted(self.reading.deleted) if key.startswith("payment:"))

    def _number(self, key: str) -> str:
        if remote := self.reading.documents.get(key):
            return remote.number
        return self.linked[self.links[key].record_id].number if key in self.links else ""
