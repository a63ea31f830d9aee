"""Bank accounts and bank lines."""

from collections.abc import Iterable, Mapping
from datetime import date
from typing import Annotated, Any, Literal

from msgspec import Meta, Struct

from settle.bank.rules.loading import BankAccountIn, PaymentIn, load_bank_accounts
from settle.bank.rules.receiving import receive_payments
from settle.books import ledger
from settle.books.batches import Loaded
from settle.books.fields import Input
from settle.books.ledger import Allocation
from settle.books.receipts import receipts_of
from settle.books.receivables import BankAccount, Payment, PaymentStatus, Receipt
from settle.store.pages import Page, page
from settle.store.session import Session
from settle.web.route import Call, Cursor, Filter, Id, Limit, Search, route, viewed
from settle.web.shapes import BATCH, RecordView, customer_names, view, view_page
from settle.web.views import AllocationView, PaymentSummary, allocation_views


class BankAccountView(RecordView, frozen=True, kw_only=True):
    external_id: str
    name: str
    number: str | None
    currency: str
    current_through: date | None


class BankAccountBatch(Input, frozen=True, kw_only=True):
    items: Annotated[list[BankAccountIn], BATCH]


class PaymentBatch(Input, frozen=True, kw_only=True):
    items: Annotated[list[PaymentIn], BATCH]


class Placed(Struct, frozen=True, kw_only=True):
    """Where money in has gone, beside what is unapplied."""

    applied: int
    set_aside: Annotated[int, Meta(description="As history, or as not a receivable.")]
    refunded: int
    returned: int


class ReceiptView(Struct, frozen=True, kw_only=True):
    """One payer's check, card payment or transfer. A line that is no deposit is its own receipt, under its own id."""

    id: str
    payment_id: str
    payer_name: str
    check_number: str
    booked_on: date
    currency: str
    amount: int
    unapplied_amount: int
    status: PaymentStatus
    customer_id: str | None
    customer_name: str | None
    placed: Placed
    allocations: list[AllocationView]  # the cash now on each invoice


class PaymentView(PaymentSummary, frozen=True, kw_only=True):
    customer_name: str | None
    allocations: list[AllocationView]  # the cash now on each invoice
    placed: Placed
    receipts: Annotated[list[ReceiptView], Meta(description="A deposit's checks. Empty for any other line.")]


class _Allocations:
    """Those in force on some bank lines, by line and by receipt."""

    def __init__(self, session: Session, payment_ids: Iterable[str]) -> None:
        found = ledger.standing(session.find(Allocation, payment_id__in=list(payment_ids)))
        self.of_line: dict[str | None, list[AllocationView]] = {}
        self.of_receipt: dict[str | None, list[AllocationView]] = {}
        for allocation, shown in zip(found, allocation_views(session, found), strict=True):
            self.of_line.setdefault(allocation.payment_id, []).append(shown)
            self.of_receipt.setdefault(allocation.source_receipt_id, []).append(shown)


def _cash(allocations: list[AllocationView]) -> list[AllocationView]:
    return [allocation for allocation in allocations if allocation.kind == "cash"]


def _placed(allocations: list[AllocationView]) -> Placed:
    def total(*kinds: str) -> int:
        return sum(allocation.source_amount for allocation in allocations if allocation.kind in kinds)

    aside = total("history", "not_receivable")
    return Placed(applied=total("cash"), set_aside=aside, refunded=total("refund"), returned=total("returned"))


def _receipt_view(receipt: Receipt, allocations: _Allocations, names: Mapping[str | None, str]) -> ReceiptView:
    own = allocations.of_receipt.get(receipt.id, [])
    stored = {field: getattr(receipt, field) for field in ReceiptView.__struct_fields__ if hasattr(receipt, field)}
    return ReceiptView(
        **stored, customer_name=names.get(receipt.customer_id), placed=_placed(own), allocations=_cash(own)
    )


def receipt_views(session: Session, receipts: list[Receipt]) -> list[ReceiptView]:
    allocations, names = (
        _Allocations(session, {receipt.payment_id for receipt in receipts}),
        customer_names(session, receipts),
    )
    return [_receipt_view(receipt, allocations, names) for receipt in receipts]


def payment_views(session: Session, payments: list[Payment]) -> list[PaymentView]:
    allocations = _Allocations(session, (payment.id for payment in payments))
    deposits = receipts_of(session, (payment for payment in payments if payment.receipt_count))
    names = customer_names(session, [*payments, *(receipt for receipts in deposits.values() for receipt in receipts)])
    return [
        view(
            PaymentView,
            payment,
            customer_name=names.get(payment.customer_id),
            allocations=_cash(allocations.of_line.get(payment.id, [])),
            placed=_placed(allocations.of_line.get(payment.id, [])),
            receipts=[_receipt_view(receipt, allocations, names) for receipt in deposits.get(payment.id, ())],
        )
        for payment in payments
    ]


@route("POST", "/v1/bank-accounts/batch", needs="load")
def load_bank_account_batch(call: Call, data: BankAccountBatch) -> Loaded:
    """Adds or updates bank accounts by `external_id`, all or none."""
    with call.writing() as books:
        return load_bank_accounts(books, data.items)


@route("GET", "/v1/bank-accounts", needs="read")
def list_bank_accounts(
    call: Call, q: Search = None, limit: Limit = 100, cursor: Cursor = None
) -> Page[BankAccountView]:
    """Lists bank accounts."""
    found = page(call.session, BankAccount, limit=limit, cursor=cursor, q=q)
    return view_page(BankAccountView, found)


@route("POST", "/v1/payments/batch", needs="load")
def load_payment_batch(call: Call, data: PaymentBatch) -> Loaded:
    """Adds bank lines by `external_id`, all or none. Negative is money out. A line's amount can never change."""
    with call.writing() as books:
        return receive_payments(books, data.items)


@route("GET", "/v1/payments", needs="read")
def list_payments(
    call: Call,
    q: Search = None,
    status: PaymentStatus | None = None,
    unapplied: bool = False,
    external_id: Filter = None,
    customer_id: Filter = None,
    account_id: Filter = None,
    import_id: Filter = None,
    booked_from: date | None = None,
    booked_to: date | None = None,
    sort: Literal["id", "-id", "booked_on", "-booked_on"] = "id",
    limit: Limit = 100,
    cursor: Cursor = None,
) -> Page[PaymentView]:
    """Lists bank lines with the cash that each has on invoices. A customer's include the deposits of their checks."""
    where: dict[str, Any] = {"external_id": external_id, "customer_id": customer_id, "account_id": account_id}
    where |= {"status": status, "import_id": import_id, "booked_on__gte": booked_from, "booked_on__lte": booked_to}
    where |= {"unapplied_amount__gt": 0 if unapplied else None}
    if customer_id and (checks := call.session.find(Receipt, customer_id=customer_id, withdrawn=False)):
        own = call.session.find(Payment, customer_id=customer_id)
        where |= {"customer_id": None, "id__in": {*(line.id for line in own), *(check.payment_id for check in checks)}}
    found = page(call.session, Payment, limit=limit, cursor=cursor, sort=sort, q=q, **where)
    return viewed(found, lambda items: payment_views(call.session, items))


@route("GET", "/v1/payments/{id:str}", needs="read")
def get_payment(call: Call, id: Id) -> PaymentView:
    """Gives one bank line."""
    return payment_views(call.session, [call.session.get(Payment, id)])[0]
