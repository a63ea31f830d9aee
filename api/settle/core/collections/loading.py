"""Loading the carrier's delivery records, and notes from the CRM."""

from collections.abc import Sequence
from datetime import date
from typing import Annotated, Any

from msgspec import Meta

from settle.core.books import Books
from settle.core.collections.records import Delivery, DeliveryStatus, Note
from settle.core.errors import Invalid
from settle.core.fields import Input, Key, Line, Text, check_dates
from settle.core.loading.batch import Loaded, load, named
from settle.core.loading.customers import owners
from settle.core.receivables import Invoice

Quantity = Annotated[int, Meta(ge=0, le=10**9)]


class DeliveryIn(Input, frozen=True, kw_only=True):
    external_id: Key
    invoice_external_id: Key
    sku: Annotated[Line, Meta(description="The invoice line. Not needed where the invoice has only one.")] = ""
    carrier: Line = ""
    tracking: Line = ""
    status: DeliveryStatus = "delivered"
    dated_on: date
    shipped: Quantity
    received: Annotated[Quantity, Meta(description="Damaged ones included. By default, all if delivered.")] | None = (
        None
    )
    damaged: Quantity = 0
    signed_by: Line = ""


class NoteIn(Input, frozen=True, kw_only=True):
    external_id: Key
    customer_external_id: Key
    dated_on: date
    author: Line = ""
    text: Text


def load_deliveries(books: Books, items: Sequence[DeliveryIn], import_id: str | None = None) -> Loaded:
    invoices = named(books, Invoice, (item.invoice_external_id for item in items))

    def fields(item: DeliveryIn) -> dict[str, Any]:
        check_dates(f"Delivery {item.external_id}", item.dated_on)
        received = item.received if item.received is not None else item.shipped if item.status == "delivered" else 0
        if not item.damaged <= received <= item.shipped:
            raise Invalid(f"Delivery {item.external_id}: damaged cannot exceed received, nor received shipped.")
        same = ("external_id", "sku", "carrier", "tracking", "status", "dated_on", "shipped", "damaged", "signed_by")
        link = {"invoice_id": invoices[item.invoice_external_id].id, "received": received}
        return {name: getattr(item, name) for name in same} | link

    return load(
        books,
        Delivery,
        items,
        lambda item: books.put(Delivery(id=books.new_id(Delivery), import_id=import_id, **fields(item))),
        lambda delivery, item: books.update(delivery, **fields(item)),
    )


def load_notes(books: Books, items: Sequence[NoteIn], import_id: str | None = None) -> Loaded:
    customers = owners(books, [item.customer_external_id for item in items])

    def fields(item: NoteIn) -> dict[str, Any]:
        check_dates(f"Note {item.external_id}", item.dated_on)
        same = {name: getattr(item, name) for name in ("external_id", "dated_on", "author", "text")}
        return same | {"customer_id": customers[item.customer_external_id]}

    def revise(note: Note, item: NoteIn) -> None:
        if note.kind != "crm":
            raise Invalid(f"The external_id {item.external_id!r} belongs to a collector's note.")
        books.update(note, **fields(item))

    return load(
        books,
        Note,
        items,
        lambda item: books.put(Note(id=books.new_id(Note), kind="crm", import_id=import_id, **fields(item))),
        revise,
    )
