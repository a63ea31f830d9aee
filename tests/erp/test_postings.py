"""The to-post list, for an ERP with no connector."""

import csv
import io
from datetime import date

import pytest

from settle.erp.rules.tie_out import erp_total
from tests.support.erp import QUARRY, invoice, load, row, statement, undo

BOOK = [row("1041", QUARRY, 900_00), row("1042", "=HYPERLINK(1)", 300_00)]


@pytest.fixture
def org(found):
    company = found(today="2026-03-20")
    load(company, "2026-03-01", *BOOK)
    company.payment("p", 400_00, QUARRY, "INV 1041", on="2026-03-12", bank_reference="FT0042")
    company.propose("credit_note", "erp:1042", 12_34)
    company.run()
    return company


def file(org, **options):
    reply = org.request("POST", "/postings/file", json=options)
    rows = csv.DictReader(io.StringIO(reply.content.decode("utf-8-sig")))
    return [
        tuple(listed[name] for name in ("Type", "Customer", "Invoice No", "Amount", "Reference No")) for listed in rows
    ]


def test_each_entry_leaves_in_one_file_and_its_text_stays_text(org):
    assert file(org, holds="payments") == [("Payment", QUARRY, "1041", "400.00", "FT0042")]
    assert file(org) == [("Credit", "'=HYPERLINK(1)", "1042", "12.34", "")]
    assert (file(org), len(file(org, again=True))) == ([], 2)


def test_the_summary_counts_what_waits_whether_or_not_it_has_left(org):
    file(org, holds="payments")
    summary = org.get("/postings/summary")
    assert (summary["waiting"], summary["not_yet_exported"]) == (2, 1)


def test_an_undo_needs_posting_only_if_the_entry_had_left(org):
    file(org)
    org.payment("q", 100_00, QUARRY, "INV 1041")
    org.run()
    for payment in org.all("payments"):
        org.post(f"/payments/{payment['id']}/unapply", reason="Wrong invoice")
    assert file(org) == [("Payment reversed", QUARRY, "1041", "-400.00", "FT0042")]


def test_an_entry_marked_as_posted_comes_back_if_the_erp_does_not_show_it(org):
    ids = [posting["id"] for posting in org.all("postings")]
    org.post("/postings/mark-posted", ids=ids)
    assert org.get("/postings/summary")["waiting"] == 0
    assert org.request("POST", "/postings/mark-posted", json={"ids": ids}).status_code == 409
    load(org, "2026-03-20", row("1041", QUARRY, 500_00, 900_00), BOOK[1])
    assert [posting["invoice_number"] for posting in org.all("postings", status="to_post")] == ["1042"]


def test_a_person_can_say_that_a_fall_was_this_same_money(org):
    load(org, "2026-03-10", row("1041", QUARRY, 450_00, 900_00), BOOK[1])  # the cheque in transit, and a credit
    (cash,) = [posting for posting in org.all("postings", status="to_post") if posting["kind"] == "cash"]
    org.post("/postings/mark-posted", ids=[cash["id"]], same_as_settled=True)
    assert (invoice(org, "1041")["open_amount"], invoice(org, "1041")["erp_settled_amount"]) == (450_00, 50_00)


def test_the_erps_total_is_ours_plus_what_it_did_not_show_on_that_day(org):
    load(org, "2026-03-15", *BOOK)
    load(org, "2026-03-20", row("1041", QUARRY, 500_00, 900_00), BOOK[1])
    with org.session() as session:
        total = erp_total(session, date(2026, 3, 15), "USD")
    assert (str(total.as_of), total.invoices, total.unposted) == ("2026-03-15", 1_200_00, 400_00)
    assert total.invoices == org.aging("2026-03-15") + total.unposted


def test_the_erp_is_late_with_an_entry_only_once_it_has_been_heard_from_since(found):
    org = found(today="2026-03-20")
    load(org, "2026-03-01", *BOOK)
    load(org, "2026-03-19", *BOOK)
    org.payment("p", 400_00, QUARRY, "INV 1041", on="2026-03-03")
    org.run()
    assert (len(org.all("postings", status="to_post")), org.work("erp_unposted")) == (1, [])
    load(org, "2026-03-20", *BOOK)
    org.run()
    assert len(org.work("erp_unposted")) == 1


def test_an_auditor_cannot_take_entries_out_of_the_next_file(org):
    assert org.user("auditor").request("POST", "/postings/file", json={}).status_code == 403


def rows(org, *names, **options):
    content = org.request("POST", "/postings/file", json=options).content.decode("utf-8-sig")
    return [tuple(row[name] for name in names) for row in csv.DictReader(io.StringIO(content))]


def test_a_file_holds_each_receipt_whole_and_later_files_only_what_changed(org):
    file(org)
    org.load("bank-accounts", {"external_id": "main", "name": "Checking", "currency": "USD"})
    org.payment("q", 800_00, QUARRY, "CHECK 5521 INV 1041", on="2026-03-14", account_external_id="main")
    org.run()
    names = ("Type", "Date", "Amount", "Check No", "Bank Account", "Receipt Total")
    receipt = ("5521", "Checking", "800.00")
    whole = [("Payment", "2026-03-14", "500.00", *receipt), ("Payment on account", "2026-03-14", "300.00", *receipt)]
    assert (rows(org, *names), rows(org, *names), rows(org, *names, again=True)[1:3]) == (whole, [], whole)
    line = org.one("payments", "q")["id"]
    org.approve(org.post("/refunds", payment_id=line, amount=50_00, reason="Overpaid")["approval_id"])
    load(org, None, row("1050", QUARRY, 120_00, issued="2026-03-18"))
    org.post(f"/payments/{line}/allocations", allocations=[{"invoice_external_id": "erp:1050", "amount": 120_00}])
    later = [("Payment", "120.00"), ("Refund", "50.00"), ("Taken off account", "-120.00")]
    assert (sorted(rows(org, "Type", "Amount")), file(org)) == (later, [])


def test_a_prepayment_is_in_the_file_until_it_bounces_and_a_rate_goes_with_foreign_cash(org):
    file(org)
    customer = invoice(org, "1041")["customer_id"]
    org.payment("q", 77_13, "", "COUNTER CREDIT")
    org.payment("e", 100_00, "", "WIRE", currency="EUR")
    org.post(f"/payments/{org.one('payments', 'q')['id']}/customer", customer_id=customer)
    share = {"invoice_external_id": "erp:1041", "amount": 108_00}
    org.post(f"/payments/{org.one('payments', 'e')['id']}/allocations", allocations=[share], rate="0.925926")
    org.run()
    assert sorted(rows(org, "Amount", "Currency", "Received Amount", "Received Currency", "Rate")) == [
        ("108.00", "USD", "100.00", "EUR", "0.9259259259"),
        ("77.13", "USD", "77.13", "USD", ""),
    ]
    org.payment("r", -77_13)
    org.post(f"/payments/{org.one('payments', 'r')['id']}/return", payment_id=org.one("payments", "q")["id"])
    assert rows(org, "Type", "Amount") == [("Taken off account", "-77.13")]


def test_a_check_and_its_return_are_each_whole_and_on_their_own_day(org):
    file(org)
    org.payment("q", 800_00, QUARRY, "CHECK 5521 INV 1041", on="2026-03-14")
    org.run()
    org.payment("r", -800_00, "", "RETURNED ITEM CHECK 5521", on="2026-03-18")
    org.run()
    listed = rows(org, "External ID", "Date", "Type", "Amount")
    assert [row[1:] for row in listed] == [
        ("2026-03-14", "Payment", "500.00"),
        ("2026-03-14", "Payment on account", "300.00"),
        ("2026-03-18", "Payment reversed", "-500.00"),
        ("2026-03-18", "Taken off account", "-300.00"),
    ]
    assert (len({row[0] for row in listed}), file(org)) == (2, [])


def test_a_bank_file_reversed_and_loaded_again_tells_the_erp_nothing_twice(org):
    lines = [("2026-03-14", f"ACH {QUARRY} INV 1041", 800_00)]
    loaded = statement(org, *lines)
    file(org)
    org.wait("imports", org.post(f"/imports/{loaded}/reverse", reason="Wrong account")["id"])
    org.run()
    (take_back,) = [entry for entry in org.all("postings", status="to_post") if entry["amount"] < 0]
    assert (take_back["posted_on"], take_back["booked_on"]) == ("2026-03-20", "2026-03-14")
    statement(org, *lines)
    assert file(org) == []


def test_a_line_that_was_taken_back_on_its_second_loading_is_whole_in_the_file_on_its_third(org):
    def reverse(loaded):
        org.wait("imports", org.post(f"/imports/{loaded}/reverse", reason="Wrong account")["id"])
        org.run()

    lines = [("2026-03-14", f"ACH {QUARRY} INV 1041", 450_00)]
    first = statement(org, *lines)
    file(org)
    reverse(first)
    reverse(statement(org, *lines))
    assert [listed[3] for listed in file(org)] == ["-450.00"]
    statement(org, *lines)
    undo(org, invoice(org, "1041")["import_id"])
    org.run()
    assert ("Payment on account", "450.00") in [(listed[0], listed[3]) for listed in file(org)]


def test_cash_of_a_reloaded_line_that_comes_off_its_invoice_goes_on_account_and_is_not_lost(org):
    lines = [("2026-03-14", f"ACH {QUARRY} INV 1041", 450_00)]
    loaded = statement(org, *lines)
    file(org)
    org.wait("imports", org.post(f"/imports/{loaded}/reverse", reason="Wrong account")["id"])
    org.run()
    statement(org, *lines)
    undo(org, invoice(org, "1041")["import_id"])
    org.run()
    assert ("Payment on account", "450.00") in [(listed[0], listed[3]) for listed in file(org)]


@pytest.mark.parametrize("file_between", [False, True])
def test_cash_that_a_void_freed_is_in_the_erp_once_after_its_line_is_reversed_and_loaded_again(org, file_between):
    lines = [("2026-03-14", f"ACH {QUARRY} INV 1041", 450_00)]
    file(org)
    loaded = statement(org, *lines)
    rows = file(org)
    org.post(f"/invoices/{invoice(org, '1041')['id']}/void", reason="Raised in error")
    org.run()
    org.wait("imports", org.post(f"/imports/{loaded}/reverse", reason="Wrong account")["id"])
    org.run()
    rows += file(org) if file_between else []
    statement(org, *lines)
    rows += file(org)
    assert [listed[3] for listed in rows] == ["450.00", *(["-450.00", "450.00"] if file_between else [])]
    assert file(org) == []
