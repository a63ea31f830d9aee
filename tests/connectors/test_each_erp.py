"""What is particular to each ERP."""

from contextlib import closing
from datetime import UTC, datetime
from decimal import Decimal

import pytest

from settle.connectors.providers.catalog import CONNECTORS
from settle.connectors.providers.service_client import ServiceError
from settle.runtime.errors import Conflict
from tests.connectors.fakes.xero import guid, moment
from tests.connectors.test_originals import fetch_all
from tests.support.erp import QUARRY, balances, invoice

quickbooks, netsuite, xero = (pytest.mark.parametrize("service", [name]) for name in ("quickbooks", "netsuite", "xero"))


@pytest.fixture
def ledger(fake):
    """The connector alone, signed in."""
    kind, back_to = CONNECTORS[fake.service], "https://settle.example.com/back"
    made = kind(kind.checked(fake.credentials))
    made.home_currency = "USD"
    if kind.signs_in:
        back = fake.sign_in(made.start_sign_in(back_to, "state"))
        made.finish_sign_in(back_to, back["code"], back.get("realm_id", ""))
    with closing(made.wire):
        yield made


def writing(connect, org, **accounts):
    link = connect()
    org.run("2026-03-10")
    link.write_back(**accounts)
    return link


def pay(link, amount, narration="INV 1041", **fields):
    link.org.payment("p", amount, QUARRY, narration, **fields)
    link.work()
    return link.org.one("payments", "p")["id"]


def give_credit(link):
    if approval_id := link.org.propose("credit_note", invoice(link.org, "1041")["external_id"], 25_00)["approval_id"]:
        link.org.approve(approval_id)
    link.work()


@quickbooks
def test_foreign_cash_is_written_at_the_days_rate_and_credit_at_the_invoices(connect, org, fake):
    fake.add("invoice", "1040", 10_00)
    owed = fake.add("invoice", "1041", 900_00, currency="EUR", rate="1.08")
    link = writing(connect, org, credit="13")
    fake.days_rate = Decimal(1)  # what it answers when it has none
    pay(link, 400_00, currency="EUR")
    (item,) = org.work("erp_write")
    assert "no rate for EUR" in item["detail"] and fake.of("payment") == []
    fake.days_rate = Decimal("1.12")
    org.post(f"/erp-writes/{item['subject_id']}/retry")
    link.work()
    give_credit(link)
    assert [(entry.amount, entry.rate) for entry in fake.of("payment")] == [(400_00, "1.12"), (0, "1.08")]
    assert ([entry.rate for entry in fake.of("credit")], owed.left) == (["1.08"], 475_00)


@quickbooks
def test_a_vat_companys_credit_takes_its_items_tax_code_and_never_grows(connect, org, fake):
    owed, fake.country = fake.add("invoice", "1041", 900_00), "GB"
    link = writing(connect, org, credit="13")
    give_credit(link)
    for complaint, fake.tax_code in (("no sales tax code", "standard"), ("made the credit $30.00", "exempt")):
        (item,) = org.work("erp_write")
        assert complaint in item["detail"] and fake.of("credit") == []
        org.post(f"/erp-writes/{item['subject_id']}/retry")
        link.work()
    assert (owed.left, org.work("erp_write")) == (875_00, [])


@quickbooks
def test_rows_that_tie_in_the_order_are_never_silently_missed(ledger, fake):
    first, *_, last = (fake.new_thing(amount) for amount in range(1, 7))
    pages = iter([lambda rows: rows, lambda rows: [last, *rows[1:-1], first]] * 10)
    fake.order = lambda rows: next(pages)(rows) if first in rows else rows
    with pytest.raises(ServiceError, match="kept changing"):
        ledger.changes(None)


@pytest.mark.parametrize("service", ["quickbooks", "netsuite"])
def test_terms_give_an_invoice_its_discount(connect, org, fake):
    fake.add("invoice", "1041", 900_00, terms=True)
    connect()
    assert invoice(org, "1041")["discount"] == {"basis_points": 200, "until": "2026-02-20"}


@netsuite
def test_an_account_with_one_currency_and_a_narrow_role_is_read(ledger, fake):
    fake.add("invoice", "1041", 900_00, terms=True)
    for table in ("currency", "job", "contact", "term"):
        fake.lose(table)
    (found,) = ledger.changes(None).documents.values()
    assert (found.currency, found.open_amount, len(ledger.warnings())) == ("USD", 900_00, 2)


@netsuite
def test_a_role_that_cannot_see_currencies_does_not_make_euros_dollars(connect, fake):
    fake.add("invoice", "1041", 900_00), fake.add("invoice", "1042", 900_00, currency="EUR")
    fake.lose("currency")
    link = connect()
    status, words = link.check()["Customers and open documents"]
    assert (link.loaded(), status) == ([], "failed") and "View on Lists, Currency" in words


@netsuite
def test_a_projects_invoice_is_its_customers(connect, org, fake):
    link = connect()
    fake.time_passes()
    phase = fake.add("job", "Roof", customer=fake.add("job", "Dock Street").id)
    fake.add("invoice", "1041", 900_00, customer=phase.id)
    link.sync()
    parent, *projects = org.all("customers")
    (project,) = (found for found in projects if found["name"].endswith("Dock Street Roof"))
    assert (project["parent_id"], project["emails"]) == (parent["id"], ["ap@quarry.example"])
    assert invoice(org, "1041")["customer_id"] == project["id"]


@xero
def test_bills_drafts_and_suppliers_are_left_and_prepayments_and_batches_are_read(ledger, fake):
    owed = [fake.new_thing(amount) for amount in (100_00, 200_00)]
    fake.add("payment", "5512", 70_00, {owed[0].id: 30_00, owed[1].id: 40_00})
    row = {"Contact": {"ContactID": guid(fake.buyer)}, "Date": moment("2026-02-10"), "Total": 5, "Status": "AUTHORISED"}
    fake.others["Invoices"] += [
        row | {"InvoiceID": guid(801), "Type": "ACCPAY", "AmountDue": 5},
        row | {"InvoiceID": guid(802), "Type": "ACCREC", "AmountDue": 5, "Status": "DRAFT"},
    ]
    fake.others["Prepayments"] += [
        row | {"PrepaymentID": guid(803), "Type": "RECEIVE-PREPAYMENT", "RemainingCredit": 2}
    ]
    fake.others["Contacts"] += [{"ContactID": guid(804), "Name": "Paper Mill", "IsCustomer": False}]
    for since in (None, datetime(2026, 1, 1, tzinfo=UTC)):
        reading = ledger.changes(since)
        found = sorted((found.kind, found.amount, found.open_amount) for found in reading.documents.values())
        assert found == [
            ("invoice", 100_00, 70_00),
            ("invoice", 200_00, 160_00),
            ("payment", 5_00, 2_00),
            ("payment", 70_00, 0),
        ]
        assert [customer.name for customer in reading.customers.values()] == [QUARRY]


@xero
def test_a_batch_stays_whole_when_one_of_its_payments_changes(ledger, fake):
    owed = [fake.new_thing(amount) for amount in (100_00, 200_00, 300_00)]
    batch = fake.add("payment", "5512", 70_00, {owed[0].id: 30_00, owed[1].id: 40_00})
    fake.add("payment", "5513", 5_00, {owed[2].id: 5_00})
    fake.time_passes()
    paid = {"InvoiceID": guid(owed[2].id), "Contact": {"ContactID": guid(fake.buyer)}}
    removed = {"PaymentID": guid(801), "BatchPaymentID": guid(batch.id), "Status": "DELETED", "Invoice": paid}
    fake.others["Payments"] += [removed | {"PaymentType": "ACCRECPAYMENT", "Amount": 9, "Date": moment(batch.on)}]
    (receipt,) = ledger.changes(datetime.now(UTC)).documents.values()
    assert (receipt.amount, len(receipt.parts)) == (70_00, 2)


@xero
def test_a_new_due_date_that_xero_counts_as_no_change_comes_with_the_daily_reading(connect, org, fake):
    owed = fake.add("invoice", "1041", 900_00)
    fake.add("payment", "5512", 400_00, {owed.id: 400_00})
    fake.time_passes()
    link = connect()
    fake.due_on = "2026-05-31"
    org.run("2026-03-02")
    link.sync()
    assert invoice(org, "1041")["due_on"] == "2026-05-31"


@xero
def test_the_check_names_a_user_without_reports_and_an_allowance_that_is_spent(connect, fake):
    fake.add("invoice", "1041", 900_00)
    link = connect()
    fake.shows_reports = False
    steps = link.check()
    status, words = steps.pop("Total against the ERP's own")
    assert status == "failed" and "balance sheet" in words and steps["An invoice's PDF"][0] == "ok"
    fake.allowance = fake.calls
    ((status, words),) = link.check().values()
    assert status == "failed" and "used up for about 12 hours" in words
    assert "used up for about 12 hours" in link.sync()["errors"][0]


@pytest.mark.parametrize("service", ["quickbooks", "xero"])
def test_nobody_is_sent_to_sign_in_from_an_address_that_the_service_refuses(ledger):
    with pytest.raises(Conflict, match="SETTLE_PUBLIC_URL"):
        ledger.start_sign_in("http://127.0.0.1:8400/connections/return", "state")


@xero
def test_a_day_of_syncs_of_5000_open_invoices_leaves_most_of_the_free_allowance(ledger, fake, monkeypatch):
    monkeypatch.setattr(ledger._api, "_page_size", 1_000)
    for amount in range(1, 5_001):
        fake.new_thing(amount)
    fake.time_passes()
    assert len(ledger.changes(None).documents) == 5_000
    ledger.chart()
    daily, since = fake.calls, datetime.now(UTC)
    fake.time_passes()
    fake.edit(fake.of("invoice")[0], amount=7_00)
    assert len(ledger.changes(since).documents) == 1
    assert (daily, fake.calls - daily) == (11, 7)  # so 48 syncs take 347 of the 1,000
    fake.allowance = fake.calls + 11 + 48 * (7 + 1) + 7  # a day's syncs and PDFs are left after this one
    ledger.changes(since)
    assert not ledger.has_calls_for("writes")


@xero
def test_pdfs_and_then_writes_wait_so_that_reading_does_not(connect, org, fake):
    owed = [fake.add("invoice", number, 900_00) for number in ("1041", "1042")]
    link = writing(connect, org)
    fake.allowance, before = fake.calls + 100, fake.calls
    fetch_all(org)
    assert fake.calls == before + 1
    pay(link, 400_00)
    assert (link.state["writes_waiting"], link.state["error"]) == (1, "")
    fake.time_passes()
    before = fake.calls
    link.sync()
    assert fake.calls == before + 6  # each list once, and nothing for the write that waits
    fake.allowance += 1_000
    link.sync()
    asked = [request.url.path.rpartition("/")[2] for request in fake.requests]
    assert owed[0].left == 500_00 and asked[-4:] == ["Invoices", "Payments", "Overpayments", "Payments"]


@xero
@pytest.mark.parametrize("fault", ["reply lost", "killed after", "late"])
def test_a_move_that_stops_between_its_steps_is_seen_through(connect, org, fake, fault):
    owed = [fake.add("invoice", number, 900_00) for number in ("1041", "1042")]
    link = writing(connect, org)
    payment = pay(link, 400_00)
    org.post(f"/payments/{payment}/unapply", reason="Wrong invoice")
    moved = {"invoice_external_id": invoice(org, "1042")["external_id"], "amount": 400_00}
    org.post(f"/payments/{payment}/allocations", allocations=[moved])
    fake.once(fault, fake.is_write)
    link.work()
    fake.once(fake.land_late_requests, fake.is_list)  # after the look, and before the reading
    link.sync(tie_out=True)
    assert [entry.left for entry in owed] == [900_00, 500_00] == [amount for _, amount in balances(org)]
    assert ([write["status"] for write in org.all("erp-writes")], org.work("erp_conflict")) == (["sent"] * 2, [])


@xero
def test_undoing_an_overpaid_receipt_asks_a_person_to_void_what_no_app_can(connect, org, fake):
    owed = fake.add("invoice", "1041", 900_00)
    link = connect()
    org.run("2026-03-10")
    payment = pay(link, 1_000_00)
    assert "no default" in next(iter(org.post(f"{link.path}/write-back/preview")["by_hand"]))
    link.write_back(), link.work()
    org.post(f"/payments/{payment}/unapply", reason="Not theirs")
    link.work()
    (item,) = org.work("erp_write")
    assert "Void the one of $100.00" in item["detail"] and owed.left == 0
    fake.void_overpayments()
    org.post(f"/erp-writes/{item['subject_id']}/retry")
    link.work()
    assert (owed.left, fake.of("payment"), org.work("erp_write")) == (900_00, [], [])
