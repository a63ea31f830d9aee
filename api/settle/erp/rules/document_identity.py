"""Which of our documents each row of an aging is. Numbers may be blank or repeat, and customers get renamed."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from datetime import date
from itertools import groupby
from operator import attrgetter

from anyascii import anyascii
from msgspec import Struct

from settle.books.invoice_keys import reference_key
from settle.books.receivables import CreditNote, Invoice
from settle.customers.rules.importing import ImportedCustomers, PlannedCustomer
from settle.customers.rules.names import LEGAL_FORMS, name_key, parent_name
from settle.files.packed import dealt, held_like
from settle.files.rows import DocumentRow

Ours = Invoice | CreditNote
Pairs = list[str | None]  # for each row, the id of its document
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
    id: str = ""  # a document's
    customer: str = ""  # a document's customer's id, or a row's name for a customer that we do not know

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
    rows: Sequence[DocumentRow], documents: Sequence[Ours], directory: ImportedCustomers, *, full: bool
) -> dict[int, Ours]:
    """`pair_up` for documents that are all in memory: the document of each paired row, by the row's index."""
    by_id = {document.id: document for document in documents}
    return {at: by_id[key] for at, key in enumerate(pair_up(rows, documents, directory, full=full)) if key}


def pair_up(
    rows: Sequence[DocumentRow], documents: Sequence[Ours], directory: ImportedCustomers, *, full: bool
) -> Pairs:
    """Pairs an aging's rows with our documents.

    Each pass names the fields that must be equal, surest first. `full` says that the rows are all that is open in the
    ERP, which allows looser passes. A customer that turns out to have been renamed is renamed in `directory`.
    """
    pairing = _Pairing(rows, documents, directory)
    pairing.pair(SAME_CUSTOMER + ANY_CUSTOMER + (RENAMED if full else []))
    if _follow_renames(rows, pairing.new_names(), directory):
        pairing.pair(SAME_CUSTOMER)
    if full:
        pairing.pair(LAST_RESORT)
    pairing.pair([("who number", _always)], by_corrected_number=True)
    return pairing.pairs


def unmatched(rows: Sequence[DocumentRow], pairs: Pairs) -> Sequence[DocumentRow]:
    if not any(pairs):
        return rows
    return held_like(rows, (row for row, key in zip(rows, pairs, strict=True) if not key), DocumentRow)


class _Pairing:
    """A million rows are compared lot by lot: a row and a document that a pass can pair fall into the same lot."""

    def __init__(self, rows: Sequence[DocumentRow], documents: Sequence[Ours], directory: ImportedCustomers) -> None:
        self._rows, self._documents, self._directory = rows, documents, directory
        self.pairs: Pairs = [None] * len(rows)
        self._taken, self._count = bytearray(len(documents)), 0
        self._votes: Counter[tuple[str, str]] = Counter()  # by a row's unknown name, and its document's customer
        self._first_vote: dict[tuple[str, str], int] = {}

    def pair(self, passes: list[tuple[str, Test]], *, by_corrected_number: bool = False) -> None:
        for shared, group in groupby(passes, _shared_field):
            if self._count == min(len(self._rows), len(self._documents)):
                return
            alike, size = list(group), max(len(self._rows), len(self._documents))
            row_lots = dealt(self._unpaired_rows(by_corrected_number), attrgetter(shared), expected=size)
            our_lots = dealt(self._unpaired_documents(), attrgetter(shared), expected=size)
            for rows, documents in zip(row_lots, our_lots, strict=True):
                self._pair_lot(rows, documents, alike)

    def _pair_lot(
        self, rows: Iterable[DocumentIdentity], documents: Iterable[DocumentIdentity], passes: list[tuple[str, Test]]
    ) -> None:
        theirs = {row.at: row for row in rows}
        open_first = sorted(documents, key=lambda document: (not document.open_amount, document.id))
        ours = {document.at: document for document in open_first}
        for fields, test in passes:
            for row, document in _pairs(theirs, ours, fields, test):
                self.pairs[row.at], self._taken[document.at] = document.id, True
                self._count += 1
                if row.customer:
                    vote = row.customer, document.customer
                    self._votes[vote] += 1
                    self._first_vote[vote] = min(row.at, self._first_vote.get(vote, row.at))

    def _unpaired_rows(self, by_corrected_number: bool) -> Iterator[DocumentIdentity]:
        for at, row in enumerate(self._rows):
            number = row.corrects.strip() if by_corrected_number else number_of(row)
            if number and not self.pairs[at]:
                yield _row_identity(at, row, number, self._directory)

    def _unpaired_documents(self) -> Iterator[DocumentIdentity]:
        for at, document in enumerate(self._documents):
            if not self._taken[at]:
                yield _our_identity(at, document, self._directory)

    def new_names(self) -> list[tuple[str, str, int]]:
        """Each unknown name, a customer whose documents are under it, and how many are. The commonest come first."""
        votes = sorted(self._votes, key=lambda vote: (-self._votes[vote], self._first_vote[vote]))
        return [(*vote, self._votes[vote]) for vote in votes]


def _shared_field(one_pass: tuple[str, Test]) -> str:
    """What every pair that it makes agrees in."""
    return "digits" if {"number", "digits"} & set(one_pass[0].split()) else "amount"


def _pairs(
    theirs: dict[int, DocumentIdentity], ours: dict[int, DocumentIdentity], fields: str, test: Test
) -> list[tuple[DocumentIdentity, DocumentIdentity]]:
    """Pairs the rows and documents that agree in `fields` and pass `test`, and removes them from both dictionaries."""
    if not (theirs and ours):
        return []
    key, pairs = attrgetter("book", *fields.split()), []
    waiting: dict[object, list[DocumentIdentity]] = {}  # in reverse order, since a list pops quickly at its end
    for document in reversed(ours.values()):
        waiting.setdefault(key(document), []).append(document)
    for row in list(theirs.values()):
        rivals = waiting.get(key(row), [])
        for place in range(len(rivals) - 1, -1, -1)[:MOST_TRIED]:
            if test(row, rivals[place]):
                document = rivals.pop(place)
                pairs.append((theirs.pop(row.at), ours.pop(document.at)))
                break
    return pairs


def _our_identity(at: int, document: Ours, directory: ImportedCustomers) -> DocumentIdentity:
    return DocumentIdentity(
        at=at,
        book=(isinstance(document, CreditNote), document.currency),
        number=document.number.casefold(),
        who=name_key(directory.by_id[document.customer_id].name),
        issued_on=document.issued_on,
        due_on=document.due_on if isinstance(document, Invoice) else document.issued_on,
        amount=document.amount,
        open_amount=document.open_amount,
        id=document.id,
        customer=document.customer_id,
    )


def _row_identity(at: int, row: DocumentRow, number: str, directory: ImportedCustomers) -> DocumentIdentity:
    party, credit = directory.find(row.customer, row.customer_key), is_credit(row)
    return DocumentIdentity(
        at=at,
        book=(credit, row.currency),
        number=number.casefold(),
        who=name_key(party.name) if party else None,
        issued_on=row.issued_on,
        due_on=row.issued_on if credit else row.due_on,
        amount=face_amount(row),
        open_amount=abs(row.open_amount),
        customer="" if party or row.customer_key else row.customer,
    )


def _follow_renames(
    rows: Sequence[DocumentRow], new_names: list[tuple[str, str, int]], directory: ImportedCustomers
) -> bool:
    """Renames a customer whose documents now appear under an unknown name while its old name is gone. Gives whether
    any was renamed."""
    if not new_names:
        return False
    parties = (directory.find(*name) for name in {(row.customer, row.customer_key) for row in rows})
    present = {party.external_id for party in parties if party}
    renamed = False
    for name, customer_id, count in new_names:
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
