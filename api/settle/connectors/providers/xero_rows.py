"""What Xero's rows mean. Its schema makes every field optional."""

import re
from collections import Counter
from collections.abc import Callable, Iterable
from datetime import UTC, date, datetime, timedelta
from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

from settle.books.exchange_rates import parse_rate, rate_text
from settle.books.receivables import Contact
from settle.connectors.providers.base import addresses, clean, contact, minor
from settle.connectors.providers.service_client import Json
from settle.erp.rules.connections import Part
from settle.erp.rules.connector_data import STAMP_LENGTH, STAMP_PREFIX, RemoteCustomer, RemoteDocument, UnreadableRecord

_EPOCH = datetime.fromtimestamp(0, UTC)
_STAMP = re.compile(rf"{STAMP_PREFIX}[0-9A-F]{{{STAMP_LENGTH - len(STAMP_PREFIX)}}}")


class Collection(Struct, frozen=True):
    path: str
    kind: Literal["invoice", "credit_note", "payment"]
    sales: str  # the `Type` of ours; purchases share each collection
    number: str
    left: str

    @property
    def id(self) -> str:
        return f"{self.path.removesuffix('s')}ID"


COLLECTIONS = {
    "invoice": Collection("Invoices", "invoice", "ACCREC", "InvoiceNumber", "AmountDue"),
    "credit": Collection("CreditNotes", "credit_note", "ACCRECCREDIT", "CreditNoteNumber", "RemainingCredit"),
    "overpayment": Collection("Overpayments", "payment", "RECEIVE-OVERPAYMENT", "Reference", "RemainingCredit"),
    "prepayment": Collection("Prepayments", "payment", "RECEIVE-PREPAYMENT", "Reference", "RemainingCredit"),
}


def is_posted(row: Json) -> bool:
    """A draft, or one that waits for approval, is not owed yet."""
    return row.get("Status") not in ("DRAFT", "SUBMITTED", "DELETED")


def name(prefix: str, row: Json) -> UnreadableRecord:
    collection = COLLECTIONS[prefix]
    return UnreadableRecord(f"{prefix}:{row[collection.id]}", prefix, clean(row.get(collection.number), 200))


def customer(row: Json) -> RemoteCustomer:
    own = addresses(row.get("EmailAddress"))
    phones = sorted(row.get("Phones", ()), key=lambda phone: phone.get("PhoneType") != "DEFAULT")
    phone = next(
        (_dialed(phone) for phone in phones if phone.get("PhoneNumber") and phone.get("PhoneType") != "FAX"), ""
    )
    others = [_other_person(person) for person in row.get("ContactPersons", ())]
    return RemoteCustomer(
        key=f"customer:{row['ContactID']}",
        name=clean(row["Name"], 300),
        emails=tuple(dict.fromkeys([*own, *(person.email for person in others if person.email)])),
        contacts=(*contact(_full_name(row), phone, own), *(person for person in others if person.name)),
    )


def document(prefix: str, row: Json, home: Callable[[], str]) -> RemoteDocument:
    collection, currency = COLLECTIONS[prefix], row.get("CurrencyCode") or home()
    void, paid = row.get("Status") == "VOIDED", row.get("Status") == "PAID"
    rate = parse_rate(clean(row.get("CurrencyRate"), 30))  # foreign units for one of Xero's own
    return RemoteDocument(
        key=f"{prefix}:{row[collection.id]}",
        kind=collection.kind,
        number=clean(row.get(collection.number), 200),
        customer_key=f"customer:{row['Contact']['ContactID']}",
        issued_on=day(row["Date"]),
        due_on=day(row.get("DueDate") or row["Date"]),
        currency=currency,
        amount=0 if void else max(minor(row["Total"], currency), 0),
        open_amount=0 if void or paid else max(minor(row[collection.left], currency), 0),
        exchange_rate=rate_text(1 / rate) if rate else "",
        parts=parts(allocations(row), currency),
        stamp=stamp(row),
    )


def payment(row: Json, home: Callable[[], str]) -> RemoteDocument:
    """Reads a payment of one invoice. The payments that one customer has in a batch share a key."""
    invoice = row["Invoice"]
    currency, contact_id = invoice.get("CurrencyCode") or home(), invoice["Contact"]["ContactID"]
    batch_id = row.get("BatchPaymentID") or row.get("BatchPayment", {}).get("BatchPaymentID")
    return RemoteDocument(
        key=f"payment:{batch_id}/{contact_id}" if batch_id else f"payment:{row['PaymentID']}",
        kind="payment",
        number=clean(row.get("Reference"), 200),
        customer_key=f"customer:{contact_id}",
        issued_on=day(row["Date"]),
        due_on=day(row["Date"]),
        currency=currency,
        amount=0 if row.get("Status") == "DELETED" else minor(row["Amount"], currency),
        open_amount=0,
        parts=parts([row], currency),
        stamp=stamp(row),
    )


def is_batch(payment: RemoteDocument) -> bool:
    return "/" in payment.key


def by_receipt(payments: Iterable[RemoteDocument]) -> dict[str, RemoteDocument]:
    """A batch is how Xero holds one check for several invoices."""
    receipts: dict[str, RemoteDocument] = {}
    for payment in payments:
        if (earlier := receipts.get(payment.key)) and earlier.amount and payment.amount:
            receipts[payment.key] = replace(
                payment, amount=earlier.amount + payment.amount, parts=earlier.parts + payment.parts
            )
        elif not (earlier and earlier.amount):
            receipts[payment.key] = payment
    return receipts


def allocations(row: Json) -> list[Json]:
    return [allocation for allocation in row.get("Allocations", ()) if not allocation.get("IsDeleted")]


def invoice_key(row: Json) -> str:
    """The key of the invoice that a payment or an allocation is on."""
    return f"invoice:{row['Invoice']['InvoiceID']}"


def parts(rows: Iterable[Json], currency: str) -> tuple[Part, ...]:
    amounts: Counter[str] = Counter()
    for row in rows:
        amounts[invoice_key(row)] += minor(row["Amount"], currency)
    return tuple(Part(key, amount) for key, amount in sorted(amounts.items()) if amount)


def stamp(row: Json) -> str:
    """An overpayment may lose the reference that it was sent with, so its line carries ours too."""
    lines = (line.get("Description") for line in row.get("LineItems", ()))
    texts = (row.get("CreditNoteNumber"),) if "CreditNoteID" in row else (row.get("Reference"), *lines)
    return next((found[0] for text in texts if (found := _STAMP.match(text or ""))), "")


def day(text: str) -> date:
    """Xero writes a date as the milliseconds of its midnight."""
    if found := re.fullmatch(r"/Date\((-?\d+)(?:[+-]\d{4})?\)/", text):
        return (_EPOCH + timedelta(milliseconds=int(found[1]))).date()
    return date.fromisoformat(text[:10])


def _full_name(row: Json) -> str:
    return clean(" ".join(filter(None, (row.get("FirstName"), row.get("LastName")))), 300)


def _dialed(phone: Json) -> str:
    country = clean(phone.get("PhoneCountryCode"), 10).lstrip("+")
    return " ".join(filter(None, (country and f"+{country}", phone.get("PhoneAreaCode"), phone["PhoneNumber"])))


def _other_person(row: Json) -> Contact:
    """Mail goes to them only where Xero's own does."""
    emails = addresses(row.get("EmailAddress")) if row.get("IncludeInEmails") else ()
    return Contact(name=_full_name(row), email=next(iter(emails), None))
