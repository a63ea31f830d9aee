"""The readers, with no database: every optional field missing, and Xero's way of holding a receipt."""

from collections import Counter
from datetime import date
from functools import partial
from types import SimpleNamespace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from settle.connectors.providers import netsuite_rows, quickbooks_rows, xero_rows
from settle.connectors.providers.base import check_return_url
from settle.connectors.providers.rows import read_each
from settle.connectors.providers.service_client import ServiceError
from settle.connectors.rules import xero_receipts
from settle.connectors.rules.xero_receipts import ReceiptPart
from settle.erp.rules.connector_data import UnreadableRecord
from settle.payouts.rules.orders import Reported, check_orders
from settle.runtime.errors import Conflict

MARCH_2 = "/Date(1772409600000+0000)/"
QUICKBOOKS = partial(quickbooks_rows.document, "Invoice", home=lambda: "USD", terms=dict)
NETSUITE = partial(netsuite_rows.document, currencies={}, home="USD", terms={})
XERO = partial(xero_rows.document, "invoice", home=lambda: "USD")
# Each holds only what an invoice cannot do without.
BARE = [
    (QUICKBOOKS, {"Id": "1", "CustomerRef": {"value": "2"}, "TxnDate": "2026-03-02", "TotalAmt": 9, "Balance": 4}),
    (
        NETSUITE,
        {"id": "1", "type": "CustInvc", "entity": "2", "trandate": "2026-03-02"}
        | {"foreigntotal": "9", "foreignamountunpaid": "4"},
    ),
    (XERO, {"InvoiceID": "1", "Contact": {"ContactID": "2"}, "Date": MARCH_2, "Total": 9, "AmountDue": 4}),
]


def name(row):
    return UnreadableRecord("invoice:1", "invoice")


@pytest.mark.parametrize(("read", "row"), BARE)
def test_an_invoice_needs_no_optional_field_and_is_never_guessed_at(read, row):
    found = read(row)
    assert (found.currency, found.amount, found.open_amount, found.due_on) == ("USD", 9_00, 4_00, date(2026, 3, 2))
    for field in row:
        odd = {}
        assert read_each([{key: row[key] for key in row.keys() - {field}}], read, name, odd) == []
        assert odd["invoice:1"].why == f"It has no {field}."


@pytest.mark.parametrize(
    ("read", "row"),
    [
        (quickbooks_rows.customer, {"Id": "2", "DisplayName": "Oxbow"}),
        (partial(netsuite_rows.customer, people={}), {"id": "2", "entityid": "Oxbow"}),
        (xero_rows.customer, {"ContactID": "2", "Name": "Oxbow", "Phones": [{}], "ContactPersons": [{}]}),
    ],
)
def test_a_customer_needs_only_a_name(read, row):
    found = read(row)
    assert (found.key, found.name, found.emails, found.contacts) == ("customer:2", "Oxbow", (), ())


@pytest.mark.parametrize("written", [MARCH_2, "/Date(1772409600000)/", "2026-03-02T00:00:00"])
def test_xero_writes_a_date_in_three_ways(written):
    assert xero_rows.day(written) == date(2026, 3, 2)


def test_a_list_that_is_mostly_unreadable_is_one_fault_and_not_hundreds():
    with pytest.raises(ServiceError, match="101 records cannot be read"):
        read_each([{}] * 101, XERO, name, {})


@pytest.mark.parametrize("given_as", [".02", "2"])
def test_a_netsuite_discount_is_read_as_a_share_or_as_a_percentage(given_as):
    terms = {"3": {"discountpercent": given_as, "daysuntilexpiry": "10"}}
    discount = NETSUITE(BARE[1][1] | {"terms": "3"}, terms=terms).discount
    assert (discount.basis_points, discount.until) == (200, date(2026, 3, 12))


@pytest.mark.parametrize(
    ("address", "localhost", "taken"),
    [
        ("https://settle.example.com", False, True),
        ("http://localhost:8400", True, True),
        ("http://localhost:8400", False, False),
        ("http://127.0.0.1:8400", True, False),
        ("https://203.0.113.9", False, False),
        ("http://settle.example.com", True, False),
    ],
)
def test_a_return_address_that_the_service_would_refuse_is_explained_first(address, localhost, taken):
    if taken:
        assert check_return_url("Xero", address, localhost=localhost) is None
    else:
        with pytest.raises(Conflict, match="SETTLE_PUBLIC_URL"):
            check_return_url("Xero", address, localhost=localhost)


@settings(max_examples=150, derandomize=True, deadline=None)
@given(st.lists(st.dictionaries(st.sampled_from("abc"), st.integers(1, 4), min_size=1), min_size=1, max_size=4))
def test_however_a_receipt_is_moved_about_xero_holds_it_whole_and_once(history):
    total, overpayments, held, ids = 12, {}, [], iter(range(1_000))
    for parts in history:
        if excess := xero_receipts.overpayment_wanted(total, parts, overpayments):
            overpayments[f"o{next(ids)}"] = excess
        changes = xero_receipts.changes(total, parts, overpayments, held)
        held = [piece for piece in held if piece not in changes.remove]
        # An attempt that stopped here would go on just as this one does.
        resumed = xero_receipts.changes(total, parts, overpayments, held)
        assert resumed == xero_receipts.ReceiptChanges([], changes.pay, changes.allocate)
        held += [
            ReceiptPart(new.invoice_key, new.amount, new.source_id, str(next(ids)))
            for new in changes.pay + changes.allocate
        ]
        on_invoices, from_sources = Counter(), Counter()
        for piece in held:
            on_invoices[piece.invoice_key] += piece.amount
            from_sources[piece.source_id] += piece.amount
        assert on_invoices == parts and from_sources[""] + sum(overpayments.values()) == total
        assert all(from_sources[key] <= amount for key, amount in overpayments.items())
        assert xero_receipts.changes(total, parts, overpayments, held) == xero_receipts.ReceiptChanges([], [], [])


@pytest.mark.parametrize(("provider", "kinds"), [("Razorpay", []), ("Stripe", ["payout_report_mismatch"])])
def test_only_razorpay_settles_a_payment_in_full_beside_its_fee(provider, kinds):
    figures = {"gross": 500_00, "fee": 10_00, "tax": 1_80, "net": 500_00, "payout_external_id": "setl_1"}
    names = {"id": "1", "external_id": "pay_1", "reference": "R-1", "kind": "payment", "currency": "INR"}
    line = Reported(occurred_on=date(2026, 3, 2), **names, **figures)
    covered = SimpleNamespace(report=None, books=None, names_payouts=True)
    assert [need.kind for need in check_orders(provider, [line], [], covered)] == kinds
