"""Plain tables that back other work: a carrier's delivery records and a CRM's notes."""

import re
from datetime import date
from typing import cast

from settle.customers.rules.notes import NoteIn
from settle.files.parsed import TEXT, Parsed, tidy
from settle.files.tables import fates, recognition
from settle.files.tables.columns import Column
from settle.files.tables.dates import read_dates
from settle.files.tables.invoice_headers import CUSTOMER, CUSTOMER_KEY, INVOICE_NUMBER
from settle.files.tables.payouts import data_rows, row_ids
from settle.files.tables.schema import Schema
from settle.files.tables.table import Table
from settle.files.tables.vocabulary import Vocabulary
from settle.invoices.records import DeliveryStatus
from settle.invoices.rules.deliveries import DeliveryIn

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
STATUSES = Vocabulary(
    "delivered",
    delivered=("delivered", "delivered|received|signed|complete"),
    lost=("lost", "lost|missing"),
    in_transit=("still on its way", "in ?transit|shipped|out for|pending|dispatched"),
)


def dated_rows(table: Table, *needed: str, among: list[int] | None = None) -> tuple[list[int], list[date], list[str]]:
    """The rows, their dates and their ids."""
    table.require()
    at = data_rows(table, "date") if among is None else among
    for field in ("date", *needed):
        if "" in (cells := table.cells(field, at)):
            raise table.fault(at[cells.index("")], field, "will not do: every row needs one")
    days = [day for day in read_dates(table, ("date",), at)["date"] if day]
    numbers = ("invoice", "reference")  # which a spreadsheet may have saved as 2041.0
    telling = ((table.identifiers if f in numbers else table.cells)(f, at) for f in (*needed, "sku", "tracking"))
    return at, days, row_ids(table.cells("id", at), list(zip(days, *telling, strict=True)))


def meanings_of(table: Table, at: list[int], field: str, vocabulary: Vocabulary) -> list[str]:
    """Each row's, with a question for each word that is not known."""
    for column in table.held(table.profile(at), field):
        return list(map(vocabulary.meanings(table, column).__getitem__, column.cells))
    return [vocabulary.usual] * len(at)


def may_count_goods(column: Column, evidence: fates.ColumnEvidence) -> fates.Verdict:
    """Quantities that never exceed what was shipped may be what arrived, or what was damaged."""
    missing = tuple(field for field in ("received", "damaged") if not evidence.table.has(field))
    within = column.is_numeric and all(map(int.__le__, column.sizes, evidence.money[0].sizes))
    return fates.DoubtfulColumn("holds further quantities", missing) if missing and within else None


def may_be_the_status(column: Column, evidence: fates.ColumnEvidence) -> fates.Verdict:
    """With no status known, every row would count as delivered."""
    telling = column.shape == "words" and any(map(STATUSES.known, column.values)) and not evidence.table.has("status")
    return fates.DoubtfulColumn("may say which goods arrived", ("status",)) if telling else None


DELIVERY_RULES = (fates.empty_or_zero, may_count_goods, may_be_the_status, fates.marks_some_rows("status"))


def read_deliveries(table: Table) -> Parsed:
    recognition.known_by_its_words("status", STATUSES)(table)
    at, days, ids = dated_rows(table, "invoice", "shipped")
    parsed, statuses = table.parsed(), dict(zip(at, meanings_of(table, at, "status", STATUSES), strict=True))
    fates.account_for(fates.ColumnEvidence(table, at, ("shipped",)), DELIVERY_RULES)

    def count(row: int, field: str) -> int | None:
        cell = table.cells(field, [row])[0]
        if cell and not re.fullmatch(r"(?:[0-9]{1,9}|[0-9]{1,3}(?:,[0-9]{3}){1,2})(?:\.0{1,2})?", cell):
            raise table.fault(row, field, "is not a whole quantity")
        return int(cell.partition(".")[0].replace(",", "")) if cell else None

    others = (table.cells(field, at) for field in ("sku", "carrier", "tracking", "signed_by"))
    cells = zip(table.identifiers("invoice", at), *others, strict=True)
    for row, day, key, (invoice, sku, carrier, tracking, signed_by) in zip(at, days, ids, cells, strict=True):
        delivery = DeliveryIn(
            external_id=key,
            invoice_external_id=tidy(invoice, 200),
            sku=tidy(sku),
            carrier=tidy(carrier),
            tracking=tidy(tracking),
            status=cast(DeliveryStatus, statuses[row]),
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
        parsed.add(delivery)
    return parsed


def read_notes(table: Table) -> Parsed:
    at, days, ids = dated_rows(table, "customer", "text")
    parsed, cells = (
        table.parsed(),
        zip(*(table.cells(field, at) for field in ("customer", "author", "text")), strict=True),
    )
    parsed.rows = [
        NoteIn(external_id=key, customer_external_id=tidy(name), dated_on=day, author=tidy(by), text=str(text[:TEXT]))
        for key, day, (name, by, text) in zip(ids, days, cells, strict=True)
    ]
    return parsed
