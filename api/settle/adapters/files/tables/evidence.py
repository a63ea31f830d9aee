"""Plain tables that back other work: the merchant's own ledger, a carrier's delivery records and a CRM's notes."""

import re
from datetime import date
from typing import TypeVar

from settle.adapters.files.parsed import TEXT, Parsed, tidy
from settle.adapters.files.tables.amounts import Amounts
from settle.adapters.files.tables.bank_headers import CURRENCY
from settle.adapters.files.tables.dates import read_dates
from settle.adapters.files.tables.invoice_headers import CUSTOMER, CUSTOMER_KEY, INVOICE_NUMBER
from settle.adapters.files.tables.payouts import PROVIDER, data_rows, providers, row_ids
from settle.adapters.files.tables.table import Schema, Table
from settle.core.collections.loading import DeliveryIn, NoteIn
from settle.core.collections.records import DeliveryStatus
from settle.core.payouts.loading import MerchantEntryIn
from settle.core.payouts.records import EntryKind

K = TypeVar("K", bound=str)
LEDGER = Schema(
    "ledger",
    {
        "id": "external_id, entry id, ledger id, id, entry no, voucher no, journal no",
        "date": "booked_on, booking date, posting date, entry date, date, order date, created_at",
        "amount": "gross, gross amount, amount, order amount, total",
        "reference": """reference, order_receipt, receipt, order id, order number, order no, order, order ref,
            payment id, invoice number, ref""",
        "type": "kind, type, entry type, transaction type",
        "fee": "fee, fees",
        "tax": "tax, tax on fee, gst on fee",
        "description": "description, memo, narration",
        "currency": CURRENCY,
        "provider": PROVIDER,
    },
    needs=("date", "amount", "reference"),
)
DELIVERIES = Schema(
    "deliveries",
    {
        "id": "external_id, delivery id, delivery no, shipment id, id",
        "invoice": f"invoice_external_id, {INVOICE_NUMBER}",
        "date": "dated_on, delivered on, delivery date, date delivered, date, ship date, shipped on",
        "shipped": "shipped, quantity shipped, qty shipped, shipped qty, quantity, qty",
        "received": "received, quantity received, qty received, received qty, quantity delivered, qty delivered",
        "damaged": "damaged, quantity damaged, qty damaged, damaged qty",
        "sku": "sku, item, item code, product code",
        "carrier": "carrier, courier",
        "tracking": "tracking, tracking number, tracking no, pro number, awb",
        "status": "status, delivery status",
        "signed_by": "signed by, received by, signature",
    },
    needs=("invoice", "date", "shipped"),
)
NOTES = Schema(
    "notes",
    {
        "id": "external_id, note id, activity id, id",
        "customer": f"customer_external_id, {CUSTOMER_KEY}, {CUSTOMER}, account",
        "date": "dated_on, note date, activity date, date, created date, created at, created",
        "text": "text, note, notes, note body, body, comment, comments",
        "author": "author, created by, owner, by, user",
    },
    needs=("customer", "date", "text"),
)
_ENTRY_KINDS: dict[EntryKind, str] = {
    "refund": "refund|return|credit note",
    "deposit": "deposit|payout|settlement",
    "sale": "sale|payment|order|charge|invoice|receipt|$",
}
_STATUSES: dict[DeliveryStatus, str] = {
    "delivered": "delivered|received|signed|complete|$",
    "lost": "lost|missing",
    "in_transit": "in.?transit|shipped|out for|pending|dispatched",
}


def _rows(table: Table, *needed: str) -> tuple[list[int], list[date], list[str]]:
    """The rows, their dates and their ids."""
    table.require()
    at = data_rows(table, "date")
    for field in ("date", *needed):
        if "" in (cells := table.cells(field, at)):
            raise table.fault(at[cells.index("")], field, "is not enough")
    days = [day for day in read_dates(table, ("date",), at)["date"] if day]
    telling = (table.cells(field, at) for field in (*needed, "sku", "tracking"))
    return at, days, row_ids(table.cells("id", at), list(zip(days, *telling, strict=True)))


def _word(table: Table, at: int, field: str, words: dict[K, str]) -> K:
    cell = table.cells(field, [at])[0]
    for meaning, pattern in words.items():
        if re.match(pattern, cell, re.IGNORECASE):
            return meaning
    raise table.fault(at, field, f"is not one of {', '.join(words)}")


def read_ledger(table: Table) -> Parsed:
    at, days, ids = _rows(table, "reference")
    parsed, read, names = table.parsed(), Amounts(table, ("amount", "fee", "tax"), at), providers(table, at)
    cells = zip(read.required("amount"), table.cells("reference", at), table.cells("description", at), strict=True)
    for place, (amount, reference, description) in enumerate(cells):
        kind = _word(table, at[place], "type", _ENTRY_KINDS)
        entry = MerchantEntryIn(
            external_id=ids[place],
            provider=names[place],
            kind="refund" if amount < 0 and kind == "sale" else kind,
            booked_on=days[place],
            currency=read.currencies[place],
            amount=abs(amount),
            fee=read["fee"][place] if table.has("fee") else None,
            tax=read["tax"][place] if table.has("fee") and table.has("tax") else None,
            reference=tidy(reference, 200),
            description=tidy(description),
        )
        parsed.rows += [entry] if amount else []
    parsed.left_out(len(at) - len(parsed.rows), "entries of no amount")
    return parsed


def read_deliveries(table: Table) -> Parsed:
    at, days, ids = _rows(table, "invoice", "shipped")
    parsed = table.parsed()

    def count(row: int, field: str) -> int | None:
        cell = table.cells(field, [row])[0]
        if cell and not re.fullmatch(r"(?:[0-9]{1,9}|[0-9]{1,3}(?:,[0-9]{3}){1,2})(?:\.0{1,2})?", cell):
            raise table.fault(row, field, "is not a whole quantity")
        return int(cell.partition(".")[0].replace(",", "")) if cell else None

    cells = zip(*(table.cells(f, at) for f in ("invoice", "sku", "carrier", "tracking", "signed_by")), strict=True)
    for row, day, key, (invoice, sku, carrier, tracking, signed_by) in zip(at, days, ids, cells, strict=True):
        delivery = DeliveryIn(
            external_id=key,
            invoice_external_id=tidy(invoice, 200),
            sku=tidy(sku),
            carrier=tidy(carrier),
            tracking=tidy(tracking),
            status=_word(table, row, "status", _STATUSES),
            dated_on=day,
            shipped=count(row, "shipped") or 0,
            received=count(row, "received"),
            damaged=count(row, "damaged") or 0,
            signed_by=tidy(signed_by),
        )
        received = (
            delivery.shipped * (delivery.status == "delivered") if delivery.received is None else delivery.received
        )
        if not delivery.damaged <= received <= delivery.shipped:
            raise table.fault(row, "shipped", "is less than was received, or more was damaged than received")
        parsed.rows.append(delivery)
    return parsed


def read_notes(table: Table) -> Parsed:
    at, days, ids = _rows(table, "customer", "text")
    parsed, cells = table.parsed(), zip(*(table.cells(f, at) for f in ("customer", "author", "text")), strict=True)
    parsed.rows = [
        NoteIn(external_id=key, customer_external_id=tidy(name), dated_on=day, author=tidy(by), text=str(text[:TEXT]))
        for key, day, (name, by, text) in zip(ids, days, cells, strict=True)
    ]
    return parsed
