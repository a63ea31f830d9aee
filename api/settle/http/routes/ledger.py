"""Allocations, the journal and the aging."""

from datetime import date
from typing import Any

from settle.core.fields import Currency
from settle.core.ledger import Allocation, AllocationKind, JournalEntry
from settle.core.receivables import Invoice, Payment
from settle.http.route import Call, Cursor, Filter, Limit, Order, route, view, viewed
from settle.http.shapes import field_by_id
from settle.services import aging
from settle.store.pages import Page, page
from settle.store.session import Session


class AllocationView(Allocation, frozen=True, kw_only=True):
    invoice_external_id: str | None
    invoice_number: str | None
    payment_external_id: str | None


def allocation_views(session: Session, allocations: list[Allocation]) -> list[AllocationView]:
    invoice_ids = [each.invoice_id for each in allocations]
    keys, numbers = (field_by_id(session, Invoice, field, invoice_ids) for field in ("external_id", "number"))
    payments = field_by_id(session, Payment, "external_id", (each.payment_id for each in allocations))
    return [
        view(
            AllocationView,
            each,
            invoice_external_id=keys.get(each.invoice_id),
            invoice_number=numbers.get(each.invoice_id),
            payment_external_id=payments.get(each.payment_id),
        )
        for each in allocations
    ]


@route("GET", "/v1/allocations", needs="read")
def list_allocations(
    call: Call,
    kind: AllocationKind | None = None,
    invoice_id: Filter = None,
    payment_id: Filter = None,
    posted_from: date | None = None,
    posted_to: date | None = None,
    sort: Order = "id",
    limit: Limit = 100,
    cursor: Cursor = None,
) -> Page[AllocationView]:
    """Lists all that moved a balance. None is ever edited: an undo is a negative one that names `reverses_id`."""
    where: dict[str, Any] = {"kind": kind, "invoice_id": invoice_id, "payment_id": payment_id}
    where |= {"posted_on__gte": posted_from, "posted_on__lte": posted_to}
    found = page(call.session, Allocation, limit=limit, cursor=cursor, sort=sort, **where)
    return viewed(found, lambda items: allocation_views(call.session, items))


@route("GET", "/v1/journal", needs="read")
def list_journal_entries(
    call: Call,
    posted_from: date | None = None,
    posted_to: date | None = None,
    sort: Order = "id",
    limit: Limit = 100,
    cursor: Cursor = None,
) -> Page[JournalEntry]:
    """Lists the ledger's entries."""
    where: dict[str, Any] = {"posted_on__gte": posted_from, "posted_on__lte": posted_to}
    return page(call.session, JournalEntry, limit=limit, cursor=cursor, sort=sort, **where)


@route("GET", "/v1/reports/aging", needs="read")
def get_aging(
    call: Call, as_of: date | None = None, currency: Currency | None = None, limit: Limit = 100
) -> aging.Aging:
    """What was open on invoices at the end of a day, by age, with the `limit` largest customers."""
    return aging.report(call.session, as_of, currency, limit)
