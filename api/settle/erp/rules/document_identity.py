"""Which of our documents each row of an aging is. Numbers may be blank or repeat, and customers get renamed."""

import re
from collections import Counter, deque
from collections.abc import Callable, Sequence
from datetime import date
from operator import attrgetter

from anyascii import anyascii
from msgspec import Struct

from settle.books.invoice_keys import reference_key
from settle.books.receivables import CreditNote, Invoice
from settle.customers.rules.importing import ImportedCustomers, PlannedCustomer
from settle.customers.rules.names import LEGAL_FORMS, name_key, parent_name
from settle.files.packed import held_like
from settle.files.rows import DocumentRow

Ours = Invoice | CreditNote
NO_NUMBER = "No number"
REDATED_DAYS = 25  # under a month, so that next month's invoice under the same number is another invoice
MOST_TRIED = 50  # of the documents that share one key


class DocumentIdentity(Struct, gc=False):
    """A row or a document, in the terms that the two are compared in."""

    at: int  # its index among the rows, or among the documents
    book: tuple[bool, str]  # whether it is credit, and its currency
    number: str
    who: str | None  # the customer's name key; None for a name that we do not know
    issued_on: date
    due_on: date
    amount: int
    open_amount: int

    @property
    def digits(self) -> str:
        return reference_key(self.number)


Test = Callable[[DocumentIdentity, DocumentIdentity], object]


def _always(row: DocumentIdentity, ours: DocumentIdentity) -> bool:
    return True


def _numbered(row: DocumentIdentity, ours: DocumentIdentity) -> bool:
    return row.number != NO_NUMBER.casefold()


def _redated(row: DocumentIdentity, ours: DocumentIdentity) -> bool:
    return _numbered(row, ours) and abs((row.issued_on - ours.issued_on).days) <= REDATED_DAYS


def _one_is_blank(row: DocumentIdentity, ours: DocumentIdentity) -> bool:
    return NO_NUMBER.casefold() in (row.number, ours.number)


def _unknown_customer(row: DocumentIdentity, ours: DocumentIdentity) -> bool:
    return row.who is None and _numbered(row, ours)


# Each pass is the fields that must be equal, and a further test. The surest come first, and the very first
# tells identical rows apart by their balances.
SAME_CUSTOMER: list[tuple[str, Test]] = [
    ("who number issued_on due_on amount open_amount", _always),
    ("who number issued_on amount", _always),
    ("who number issued_on open_amount", _always),
    ("who number issued_on", _numbered),
    ("who number due_on amount", _always),
    ("who number due_on", _numbered),
    ("who digits issued_on amount", _always),
    ("who number amount", _redated),
]
ANY_CUSTOMER: list[tuple[str, Test]] = [("number issued_on amount", _numbered)]
# Only for a full aging, where a document that no row claims has left the ERP's books anyway.
RENAMED: list[tuple[str, Test]] = [
    ("number issued_on", _unknown_customer),
    ("number due_on", _unknown_customer),
    ("number issued_on amount", lambda row, ours: row.who is None and ours.open_amount),
]
LAST_RESORT: list[tuple[str, Test]] = [
    ("who number issued_on", lambda row, ours: ours.open_amount),
    ("who issued_on amount", _one_is_blank),
    ("who number", lambda row, ours: _redated(row, ours) or (_numbered(row, ours) and ours.open_amount)),
]


def is_credit(row: DocumentRow) -> bool:
    return (row.open_amount or row.amount) < 0


def face_amount(row: DocumentRow) -> int:
    """The document's original amount. An overpaid invoice counts as a credit of the excess."""
    same_side = (row.amount < 0) == is_credit(row)
    return max(abs(row.amount) if same_side else 0, abs(row.open_amount))


def number_of(row: DocumentRow) -> str:
    return row.number.strip() or NO_NUMBER


def match(
    rows: Sequence[DocumentRow], documents: Sequence[Invoice | CreditNote], directory: ImportedCustomers, *, full: bool
) -> dict[int, Invoice | CreditNote]:
    """Pairs an aging's rows with our documents, and gives the document of each paired row by the row's index.

    Each pass names the fields that must be equal, surest first. `full` says that the rows are all that is open in the
    ERP, which allows looser passes. A customer that turns out to have been renamed is renamed in `directory`.
    """
    if not documents:
        return {}
    documents = sorted(documents, key=lambda document: (not document.open_amount, document.id))
    ours = {at: _our_identity(at, document, directory) for at, document in enumerate(documents)}
    theirs = {at: _row_identity(at, row, directory) for at, row in enumerate(rows)}
    found: dict[int, Invoice | CreditNote] = {}

    def pair(passes: list[tuple[str, Test]]) -> None:
        for fields, test in passes:
            found.update((at, documents[other]) for at, other in _pairs(theirs, ours, fields, test))

    pair(SAME_CUSTOMER + ANY_CUSTOMER + (RENAMED if full else []))
    if _follow_renames(rows, found, directory):
        ours = {at: _our_identity(at, documents[at], directory) for at in ours}
        theirs = {at: _row_identity(at, rows[at], directory) for at in theirs}
        pair(SAME_CUSTOMER)
    if full:
        pair(LAST_RESORT)
    for at, identity in theirs.items():
        identity.number = rows[at].corrects.strip().casefold()
    theirs = {at: identity for at, identity in theirs.items() if identity.number}
    pair([("who number", _always)])
    return found


def unmatched(rows: Sequence[DocumentRow], found: dict[int, Ours]) -> Sequence[DocumentRow]:
    if not found:
        return rows
    return held_like(rows, (row for at, row in enumerate(rows) if at not in found), DocumentRow)


def _pairs(
    theirs: dict[int, DocumentIdentity], ours: dict[int, DocumentIdentity], fields: str, test: Test
) -> list[tuple[int, int]]:
    """Pairs the rows and documents that agree in `fields` and pass `test`, and removes them from both dictionaries."""
    if not (theirs and ours):
        return []
    key, pairs = attrgetter("book", *fields.split()), []
    waiting: dict[object, deque[DocumentIdentity]] = {}
    for document in ours.values():
        waiting.setdefault(key(document), deque()).append(document)
    for row in list(theirs.values()):
        rivals = waiting.get(key(row), deque())
        for _, document in zip(range(MOST_TRIED), rivals, strict=False):
            if test(row, document):
                rivals.remove(document)
                pairs.append((theirs.pop(row.at).at, ours.pop(document.at).at))
                break
    return pairs


def _our_identity(at: int, document: Invoice | CreditNote, directory: ImportedCustomers) -> DocumentIdentity:
    credit, who = isinstance(document, CreditNote), name_key(directory.by_id[document.customer_id].name)
    due_on = document.due_on if isinstance(document, Invoice) else document.issued_on
    number, book = document.number.casefold(), (credit, document.currency)
    return DocumentIdentity(at, book, number, who, document.issued_on, due_on, document.amount, document.open_amount)


def _row_identity(at: int, row: DocumentRow, directory: ImportedCustomers) -> DocumentIdentity:
    party, credit = directory.find(row.customer, row.customer_key), is_credit(row)
    who, due_on = name_key(party.name) if party else None, row.issued_on if credit else row.due_on
    number, book = number_of(row).casefold(), (credit, row.currency)
    return DocumentIdentity(at, book, number, who, row.issued_on, due_on, face_amount(row), abs(row.open_amount))


def _follow_renames(
    rows: Sequence[DocumentRow], found: dict[int, Invoice | CreditNote], directory: ImportedCustomers
) -> bool:
    """Renames a customer whose documents now appear under an unknown name while its old name is gone. Gives whether
    any was renamed."""
    parties = {name: directory.find(*name) for name in {(row.customer, row.customer_key) for row in rows}}
    present = {party.external_id for party in parties.values() if party}
    votes = Counter(
        (rows[at].customer, document.customer_id)
        for at, document in sorted(found.items())
        if parties[rows[at].customer, rows[at].customer_key] is None and not rows[at].customer_key
    )
    renamed = False
    for (name, customer_id), count in votes.most_common():
        party = directory.by_id[customer_id]
        # One invoice under a wholly different name was more likely billed to the wrong customer.
        if (
            party.external_id not in present
            and not directory.find(name)
            and (count > 1 or names_alike(party.name, name))
        ):
            _rename_with_parent(directory, party, name, present)
            renamed = True
    return renamed


def _rename_with_parent(directory: ImportedCustomers, party: PlannedCustomer, name: str, present: set[str]) -> None:
    present.add(party.external_id)
    parent, above = directory.parent_of(party), parent_name(name)
    if parent and above and parent.external_id not in present and not directory.find(above):
        _rename_with_parent(directory, parent, above, present)
    directory.rename(party, name)


def names_alike(old: str, new: str) -> bool:
    """Whether two company names share a word of substance."""
    common = {form.lower() for form in LEGAL_FORMS} | {"group", "services", "holdings"}
    words = [set(re.findall(r"[a-z]{4,}", anyascii(name).lower())) - common for name in (old, new)]
    return bool(words[0] & words[1])
