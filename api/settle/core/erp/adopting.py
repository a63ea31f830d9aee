"""A document that a file or a connector loaded, sent again through the API: it takes the caller's external_id."""

from collections import Counter
from collections.abc import Callable, Sequence
from typing import Any

from settle.core.books import Books, Reader
from settle.core.cash.keys import reference_key
from settle.core.corrections import amend
from settle.core.erp.connections import Connection
from settle.core.erp.directory import PREFIX, Directory, name_key, parent_name
from settle.core.erp.identity import NO_NUMBER, Ours, alike, face, match
from settle.core.erp.merge import merge
from settle.core.erp.records import CONFLICT, UNTIL_NEXT, ErpReport
from settle.core.erp.reports import balance_dates, face_unknown, last_aging
from settle.core.imports.rows import Document
from settle.core.loading.batch import Item, by_external_id, in_events
from settle.core.loading.customers import owners
from settle.core.receivables import Customer, Invoice
from settle.core.work import Need, raise_needs

_MADE_UP: dict[str, Any] = {"external_id__gt": PREFIX, "external_id__lt": PREFIX[:-1] + ";"}


def adopt(books: Books, kind: type[Ours], items: Sequence[Item], as_row: Callable[[Item], Document]) -> None:
    """The batch then finds them under its own keys, and corrects them like any other."""
    where: dict[str, Any] = dict(_MADE_UP)
    if books.first(ErpReport) is None:
        return
    known = by_external_id(books, kind, (item.external_id for item in items))
    new = [item for item in items if item.external_id not in known]
    rows = [as_row(item) for item in new]
    if kind is Invoice:
        where["number_key__in"] = sorted({reference_key(each) for each in (NO_NUMBER, *(row.number for row in rows))})
    held: Sequence[Ours] = books.find(kind, **where) if rows else []
    if not (held := [each for each in held if each.external_id not in known]):
        return
    customer_ids = owners(books, [row.customer_key for row in rows])
    found, bare = sorted(_pair(books, rows, held).items()), balance_dates(books)
    _merge_namesakes(books, [(document.customer_id, customer_ids[rows[at].customer_key]) for at, document in found])
    customer_ids = owners(books, [row.customer_key for row in rows])
    for at, document in in_events(books, f"{'invoice' if kind is Invoice else 'credit_note'}.recognised", found):
        # Where the file gave only a balance, the rest of the face was paid before, and is not owed again.
        amount = max(face(rows[at]), document.amount) if face_unknown(document, bare) else document.amount
        owner = customer_ids[rows[at].customer_key]
        amend(books, document, external_id=new[at].external_id, customer_id=owner, amount=amount)


def ask_about_old(books: Books, added: Sequence[Invoice]) -> None:
    """The API gives no balances, so an invoice that the last aging left out may be paid. It is not chased meanwhile."""
    if not (added and books.org.opening_on and (last := last_aging(books)) and last.as_of):
        return
    if books.first(Connection, id=last.source_id):
        return  # its daily tie-out asks the same
    covered = {total.currency for total in last.totals}
    books.event("invoice.questioned")
    needs = (
        Need(
            kind=CONFLICT,
            key=f"{UNTIL_NEXT}{each.id}:{last.as_of}",
            title=f"Invoice {each.number} may be paid already",
            detail=f"It is older than the aging of {last.as_of}, which did not show it. The next aging decides.",
            amount=each.amount,
            currency=each.currency,
            customer_id=each.customer_id,
            invoice_id=each.id,
        )
        for each in added
        if each.issued_on < last.as_of and each.currency in covered
    )
    raise_needs(books, needs)


def _pair(books: Reader, rows: list[Document], held: Sequence[Ours]) -> dict[int, Ours]:
    """A row that is no newer than the last aging was on it if it is owed, so a looser likeness will do for it."""
    directory = Directory(books)
    found = match(rows, held, directory, full=False)
    taken = {each.id for each in found.values()}
    dated = {(each.number, each.issued_on, each.currency): each for each in held if each.id not in taken}
    for at, row in enumerate(rows):
        # The name is spelt another way, and the file gave only a balance.
        if at not in found and (document := dated.get(key := (row.number, row.issued_on, row.currency))):
            party = directory.find(row.customer, row.customer_key)
            if party and alike(party.name, directory.by_id[document.customer_id].name):
                found[at] = dated.pop(key)
    if (last := last_aging(books)) and last.as_of:
        old = [at for at, row in enumerate(rows) if at not in found and row.issued_on <= last.as_of]
        taken = {each.id for each in found.values()}
        left = [each for each in held if each.id not in taken]
        found |= {old[at]: each for at, each in match([rows[at] for at in old], left, directory, full=True).items()}
    return found


def _merge_namesakes(books: Books, moves: list[tuple[str, str]]) -> None:
    """A file's customer whose documents all turn out to be one API customer's, under a like name, is that customer."""
    pairs = sorted(set(moves))
    claims = Counter(ours for ours, _ in pairs)
    books.preload(Customer, (key for pair in pairs for key in pair))
    for ours, theirs in pairs:
        filed, sent = books.get(Customer, ours), books.get(Customer, theirs)
        made_up = filed.external_id.startswith(PREFIX) and not sent.external_id.startswith(PREFIX)
        a_job = name_key(parent_name(filed.name) or "") == name_key(sent.name)
        if made_up and claims[ours] == 1 and alike(filed.name, sent.name) and not a_job:
            merge(books, filed, sent)
