"""Reading the documents that an aging is compared with.

There may be a million. So they come in lots, and after a full lot the reader forgets the records that it holds.
"""

from collections.abc import Collection, Iterable, Iterator, Sequence, Sized
from itertools import groupby

from settle.books.books import Reader
from settle.books.invoice_keys import reference_key
from settle.books.receivables import CreditNote, Invoice
from settle.erp.rules.document_identity import Ours, Pairs, is_credit, number_of
from settle.files import packed
from settle.files.packed import in_lots, in_order
from settle.files.rows import DocumentRow


def open_documents(books: Reader) -> Iterator[Ours]:
    lot = books.find(Invoice, open_amount__gt=0, limit=packed.LOT)
    while len(lot) == packed.LOT:
        yield from lot
        books.forget()
        lot = books.find(Invoice, open_amount__gt=0, id__gt=lot[-1].id, limit=packed.LOT)
    yield from lot
    yield from books.find(CreditNote, open_amount__gt=0)


def closed_documents(books: Reader, rows: Sequence[DocumentRow], ids: Collection[str]) -> Iterator[Ours]:
    """Those with these ids, and those that a row may reopen."""
    yield from (document for document in _by_id(books, ids).values() if not document.open_amount)
    if books.first(Invoice):
        keys = in_order((reference_key(row.corrects or number_of(row)) for row in rows), str)
        for lot in in_lots(key for key, _ in groupby(keys)):
            yield from (
                found for found in books.find(Invoice, open_amount=0, number_key__in=lot) if found.id not in ids
            )
            _forget_if_full(books, lot)
    if numbers := sorted({number_of(row) for row in rows if is_credit(row)}):
        yield from (found for found in books.find(CreditNote, open_amount=0, number__in=numbers) if found.id not in ids)


def paired(books: Reader, rows: Sequence[DocumentRow], pairs: Pairs) -> Iterator[tuple[Ours, DocumentRow]]:
    """Each row that has a document, with it, in the rows' order."""
    for lot in in_lots((key, row) for key, row in zip(pairs, rows, strict=True) if key):
        documents = _by_id(books, [key for key, _ in lot])
        yield from ((documents[key], row) for key, row in lot)
        _forget_if_full(books, lot)


def _by_id(books: Reader, ids: Iterable[str]) -> dict[str, Ours]:
    return {**books.preload(Invoice, ids), **books.preload(CreditNote, ids)}


def _forget_if_full(books: Reader, lot: Sized) -> None:
    if len(lot) == packed.LOT:
        books.forget()
