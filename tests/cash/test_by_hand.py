from datetime import date

import pytest

from settle.books import ledger
from settle.books.receivables import Payment
from settle.cash.rules.withdrawn_lines import withdraw_payment
from tests.support.cash import ALDER, act, allocate, balance, do, invoices, item, lines, unapply


def opening(org, day):
    with org.writing() as books:
        books.event("org.opened")
        books.update(books.org, opening_on=date.fromisoformat(day))


def test_one_allocation_is_undone_with_the_credit_note_that_went_with_it(org):
    invoices(org, "alder", {"INV-7301": 2_000_00, "INV-7302": 300_00})
    org.credit_note("CN-9", "alder", 350_00)
    org.payment("p", 1_950_00, ALDER, "INV-7301 INV-7302 less CN-9")
    org.run()
    first = next(
        allocation
        for allocation in org.one("payments", "p")["allocations"]
        if allocation["invoice_number"] == "INV-7301"
    )
    unapply(org, "p", allocation_ids=[first["id"]])
    org.run()
    assert org.applied("p") == {"INV-7302": 300_00} and item(org, "p")["amount"] == 1_650_00
    assert (org.open_amount("INV-7301"), org.one("credit-notes", "CN-9")["open_amount"]) == (2_000_00, 350_00)
    assert act(org, "p", "unapply", reason="again", allocation_ids=[first["id"]]).status_code == 409


def test_undoing_a_short_pay_takes_back_the_fee_that_was_forgiven(org):
    org.invoice("INV-7301", "alder", 1_000_00)
    org.payment("p", 975_00, ALDER, "INV-7301")
    org.run()
    org.post(f"/short-pays/{org.work('short_pay')[0]['subject_id']}/forgive", reason="Wire fee")
    assert balance(org, "bank_fees") == 25_00
    unapply(org, "p")
    assert (org.open_amount("INV-7301"), balance(org, "bank_fees"), org.work("short_pay")) == (1_000_00, 0, [])


def test_more_than_the_payment_or_the_invoice_holds_is_refused_whole(org):
    invoices(org, "alder", {"INV-7301": 100_00, "INV-7302": 100_00})
    org.payment("p", 150_00)
    for cash in ({"INV-7301": 100_00, "INV-7302": 100_00}, {"INV-7301": 100_01}):
        assert act(org, "p", "allocations", allocations=lines(cash)).status_code == 409
    assert act(org, "p", "allocations", allocations=lines({"INV-7301": 1}) * 2).status_code == 422
    assert org.applied("p") == {}


def test_another_currency_takes_a_persons_rate_and_books_the_gain(org):
    org.invoice("INV-7301", "alder", 1_000_00, currency="EUR")
    org.payment("p", 1_100_00, ALDER, "INV-7301")
    org.run()
    cash = {"INV-7301": 1_000_00}
    assert item(org, "p")["data"]["cause"] == "other_currency"
    for silly in ({}, {"rate": "0.001"}, {"rate": "1.1", "booked_rate": "2"}):
        assert act(org, "p", "allocations", allocations=lines(cash), **silly).status_code == 422
    paid = allocate(org, "p", cash, rate="1.10", booked_rate="1.08")
    assert (paid["unapplied_amount"], org.open_amount("INV-7301"), balance(org, "exchange_gain_loss")) == (0, 0, -20_00)
    unapply(org, "p")
    assert balance(org, "exchange_gain_loss") == balance(org, "currency_exchange") == 0


def test_a_payer_marked_as_no_customer_makes_no_more_work_until_released(org):
    org.payment("first", 90_00, "STATE TREASURY", "TAX REFUND")
    org.run()
    do(org, "first", "not-receivable", reason="Tax", for_good=True)
    org.payment("second", 70_00, "STATE TREASURY", "INTEREST")
    org.run()
    assert org.one("payments", "second")["status"] == "not_receivable" and org.work() == []
    do(org, "second", "release", reason="They are a customer too")
    org.run()
    assert item(org, "second")["amount"] == 70_00


def test_saying_whose_it_is_lets_the_next_run_match_it(org):
    org.invoice("INV-7301", "alder", 1_204_17)
    org.payment("p", 1_204_17, "", "DEPOSIT")
    org.run()
    do(org, "p", "customer", customer_id=org.one("customers", "alder")["id"])
    org.run()
    assert org.applied("p") == {"INV-7301": 1_204_17} and org.work() == []


def test_a_refund_waits_for_approval_and_then_for_its_debit(org):
    org.payment("p", 240_00, ALDER)
    org.run()
    asked = org.user("collector").post(
        "/refunds", payment_id=org.one("payments", "p")["id"], amount=240_00, reason="Twice"
    )
    assert asked["tier"] == 2 and org.approve(asked["approval_id"]).is_success
    assert (balance(org, "refunds_due"), org.work()) == (-240_00, [])
    org.payment("rent", -240_00, "LANDLORD")
    org.payment("back", -240_00, "", "ACH DEBIT ALDERWOOD MACHINE WORKS")
    org.run()
    assert [org.one("payments", key)["status"] for key in ("rent", "back")] == ["money_out", "refund"]
    assert balance(org, "refunds_due") == 0


@pytest.mark.parametrize("bank_first", [True, False])
def test_history_is_applied_only_where_the_erp_had_not_posted_it(org, bank_first):
    org.payment("unposted", 815_50, ALDER, "INV-7301", on="2026-02-27")
    org.payment("posted", 640_17, ALDER, on="2026-02-20")
    if bank_first:
        org.run()
    invoices(org, "alder", {"INV-7301": 815_50, "INV-7302": 640_17})
    opening(org, "2026-02-28")
    org.run()
    assert [org.one("payments", key)["status"] for key in ("unposted", "posted")] == ["applied", "history"]
    assert org.work() == []
    do(org, "posted", "release", reason="Not in the ERP")
    org.run()
    assert org.applied("posted") == {"INV-7302": 640_17}


def test_cash_that_the_erp_already_showed_counts_once_and_undo_restores_that(org):
    org.invoice("INV-7301", "alder", 3_000_00)
    with org.writing() as books:
        books.event("aging.reconciled")
        ledger.allocate(books, "erp_settled", 1_000_10, invoice_id=org.one("invoices", "INV-7301")["id"])
    org.payment("p", 1_000_10, ALDER, on="2026-02-26")
    org.run()
    assert (org.applied("p"), org.open_amount("INV-7301")) == ({"INV-7301": 1_000_10}, 1_999_90)
    unapply(org, "p")
    invoice = org.one("invoices", "INV-7301")
    assert (invoice["open_amount"], invoice["erp_settled_amount"]) == (1_999_90, 1_000_10)


def test_lines_that_their_source_withdraws_leave_nothing_behind(org):
    org.invoice("INV-7301", "alder", 500_10)
    org.payment("p", 500_10, "OAKMONT HOLDINGS", "INV-7301")
    org.payment("back", -500_10, "", "RETURNED ITEM")
    org.run()
    with org.writing() as books:
        books.event("import.undone")
        for payment in books.find(Payment):
            withdraw_payment(books, payment, "Wrong account")
    org.run()
    assert [balance(org, account) for account in ("bank", "unapplied_cash", "other", "receivable")] == [0, 0, 0, 500_10]
    assert org.all("beliefs") == org.work() == []


def test_a_collector_cannot_write_an_invoice_off_with_a_low_rate(org):
    org.invoice("INV-7301", "alder", 1_000_00, currency="EUR")
    org.payment("p", 400_00, ALDER, "INV-7301")
    reply = act(org.user("collector"), "p", "allocations", allocations=lines({"INV-7301": 1_000_00}), rate="0.40")
    assert (reply.status_code, org.open_amount("INV-7301")) == (403, 1_000_00)


def test_what_a_refund_leaves_of_a_payment_is_looked_at_again(org):
    org.invoice("A-7310", "alder", 361_18)
    org.invoice("A-8245", "alder", 748_78)
    org.payment("p", 748_78, "ALDERWOOD MACHINE", "INV A-7310")
    org.run()
    assert org.applied("p") == {}
    asked = org.post("/refunds", payment_id=org.one("payments", "p")["id"], amount=387_60, reason="Overpaid")
    org.approve(asked["approval_id"])
    org.run()
    assert org.applied("p") == {"A-7310": 361_18}
