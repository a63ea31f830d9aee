"""Advices and payment services' notices as they come by mail, and the mending of those that are in doubt."""

import pytest

from settle.books.receivables import Remittance
from settle.collections.rules.replies import advice_tables, notices
from settle.mail.rules import suspicion
from settle.runtime import pdf
from tests.support import files
from tests.support.detail import ALDER, detail
from tests.support.mail import chased, write

TABLE = "Our ref\tDated\tSent\n7101\t02/03/2026\t1,200.00\n7102\t02/03/2026\t830.50\nTotal\t\t2,030.50"
NOTICE = (
    "Alderwood Machine Works sent you a payment of $2,030.50.\n\n7101    $1,200.00\n7103    $830.50\n\nThe Paywell team"
)
PAYWELL = "Paywell <notices@mail.paywell.example>"


@pytest.fixture
def org(org):
    for number, amount in (("7101", 1_200_00), ("7102", 830_50), ("7103", 830_50)):
        org.invoice(number, "alder", amount, due="2026-02-10")
    return org


def remittances(org):
    with org.session() as session:
        return session.find(Remittance)


def test_only_what_an_advice_accounts_for_is_taken_out_of_its_mail():
    text = f"Payment Notification\nPayment No: 551\nWe moved offices in May\n{TABLE}\nWhy was 7103 billed twice?"
    assert advice_tables.without_the_advice(text, detail(text)) == "We moved offices in May\nWhy was 7103 billed twice?"


@pytest.mark.parametrize(
    ("subject", "text", "is_one"),
    [
        ("Zahlungsavis", "", True),
        ("Deposit advice 49087", "", True),
        ("Yours", "We paid these today.", True),
        ("Yours", "We will pay these on March 20.", False),
        ("Yours", "We dispute these.", False),
        ("Yours", "", False),
    ],
)
def test_a_table_of_invoices_is_an_advice_only_if_something_says_that_they_were_paid(subject, text, is_one):
    assert advice_tables.is_of_a_payment(detail(TABLE), subject, text, "list.csv") == is_one


@pytest.mark.parametrize(("day", "is_one"), [("03/04/2026", True), ("03/06/2026", True), ("03/20/2026", False)])
def test_a_table_whose_total_goes_out_about_now_is_an_advice_and_a_later_one_is_a_promise(day, is_one):
    said = f"ACH for $2,030.50 goes out on {day}."
    table = detail(f"{said}\n\nOurs\tWorth\n7101\t1,200.00\n7102\t830.50")
    assert advice_tables.is_of_a_payment(table, "Yours", said, "") == is_one


@pytest.mark.parametrize(
    ("text", "payer"),
    [
        (NOTICE, ALDER),
        ("Birchfield Dairy paid you.\n7101  $1,200.00", "Birchfield Dairy"),
        ("7101  $1,200.00", None),
        ("Money, courtesy of your client Quill Holdings LLC\n7101  $1,200.00", "Quill Holdings LLC"),
    ],
)
def test_a_notices_payer_is_the_one_that_it_names(text, payer):
    assert notices.payer_named(detail(text), text, {"BIRCH DAIRY": "b", "ALDER MACHI": "a"}) == payer


@pytest.mark.parametrize(
    ("domain", "imitates"),
    [("paywell.example", False), ("paywe1l.example", True), ("paywell-pay.example", True), ("other.example", False)],
)
def test_a_service_that_the_bank_has_borne_out_cannot_be_imitated(domain, imitates):
    assert bool(notices.imitated_service(domain, ["paywell.example"])) == imitates


def test_a_sum_that_was_sent_for_an_invoice_is_an_advice(org):
    write(org, "Sent over $1,200.00 by ACH this morning for 7101.", subject="payment")
    org.run()
    assert [remittance.amount for remittance in remittances(org)] == [1_200_00] and org.work() == []


@pytest.mark.parametrize(
    ("text", "is_one"),
    [
        ("You should see an ACH from us tomorrow for $1,200.00. Please post as follows:\n\nInv 7101 - $1,200.00", True),
        ("This was in our ACH run, should hit your account 3/2.\n\n7101\t$1,200.00\n\nTotal $1,200.00", True),
        ("This is in our next ACH run, should hit your account 3/20.\n\n7101\t$1,200.00\n\nTotal $1,200.00", False),
        ("The ACH goes out tonight. Let me know if it does not arrive.\n7101 $1,200.00", True),
        ("7101 $1,200.00 not paid\nTotal $1,200.00", False),
        ("These have been approved for payment.\n7101 $1,200.00", False),
        ("Payment is scheduled for March 4.\n7101 $1,200.00", False),
        ("Disputed Payment Items\nInvoice\tAmount\n7101\t$1,200.00\nTotal\t$1,200.00", False),
        ("7101 $1,200.00\nThe replacement goods should arrive Monday.", False),
        ("We will pay this tomorrow.\n7101 $1,200.00\nYou should see the payment on Tuesday.", False),
        ("You should see our payment of $1,200.00 for 7101 tomorrow.", False),
    ],
)
def test_a_list_whose_money_is_about_to_land_is_an_advice_and_no_promise(org, text, is_one):
    write(org, text, subject="Your statement")
    org.run()
    assert [remittance.amount for remittance in remittances(org)] == [1_200_00] * is_one
    assert not is_one or org.work() == org.all("promises") == []


@pytest.mark.parametrize(
    ("line", "flagged"),
    [
        ("Deposit to\tAccount ending in 4417", False),
        ("Bill Pay has paid you.\nSent by\tACH to account ending 4417", False),
        ("We will deposit it to your account ending in 4417.", False),
        ("If your banking information has changed, call us.", False),
        ("If your bank details have changed, say so. Our bank details have changed.", True),
        ("Our bank details have changed, so tell us when your records have changed.", True),
        ("For the refund, please use direct deposit to account ending 4417.", True),
        ("Payment method\tACH\nDeposit to\tAccount ending in 4417\nPayment ID\tZB77", False),
        ("Please deposit to account ending in 4417.", True),
        ("Send the difference to account ending in 4417.", True),
        ("New: deposit to account ending in 4417.", True),
    ],
)
def test_a_payers_word_on_our_own_account_is_no_change_of_bank_details(line, flagged):
    assert suspicion.changes_bank_details(line) == flagged


def test_every_attachment_is_read_and_one_that_is_no_advice_is_named(org):
    advices = [(f"{n}.csv", f"Our ref,Sent\n7101,{n}.00\nTotal,{n}.00\n".encode()) for n in range(1, 13)]
    write(org, "Please find attached.", subject="Remittance advice", files=[*advices, ("terms.docx", b"\0")])
    org.run()
    assert sorted(remittance.amount for remittance in remittances(org)) == [n * 100 for n in range(1, 13)]
    assert "terms.docx" in org.work("mail")[0]["detail"]


def test_a_notice_waits_quietly_and_counts_once_its_services_line_bears_it_out(org):
    write(org, NOTICE, subject="You have a payment", sender=PAYWELL)
    write(org, NOTICE.replace("7103", "7102"), subject="You have a payment", sender="x@stranger.example")
    org.run()
    assert org.work() == [] and chased(org) == {"7101", "7102", "7103"}
    org.payment("p", 2_030_50, "PAYWELL", "MULTIPLE INVOICES")
    write(org, NOTICE, subject="You have a payment", sender="ap@a1der.example")
    org.run()
    assert org.applied("p") == {"7101": 1_200_00, "7103": 830_50} and len(org.work("security")) == 1


@pytest.mark.parametrize(
    ("shown", "flagged"), [(f"{ALDER} (via Paywell)", False), (f"Paywell on behalf of {ALDER}", False), (ALDER, True)]
)
def test_a_service_may_write_for_a_customer_but_not_as_one(org, shown, flagged):
    write(org, NOTICE, subject="You have a payment", sender=f'"{shown}" <notices@mail.paywell.example>')
    org.run()
    assert bool(org.work("security")) == flagged


def test_two_readings_are_put_to_a_person_once(org):
    def send(ours, theirs):
        table = f"Ref,Ours,Theirs\n7101,{ours},{theirs}\n7102,400.00,420.00\n".encode()
        write(org, "Please find attached.", subject="Remittance advice", files=[("a.csv", table)])
        org.run()

    send("700.00", "650.00")
    (review,) = org.all("advice-reviews")
    path, theirs = (
        f"/advice-reviews/{review['id']}",
        next(reading for reading in review["readings"] if "Theirs" in reading["label"]),
    )
    assert org.get(f"{path}/table")["rows"][1] == ["7101", "700.00", "650.00"] and remittances(org) == []
    org.post(f"{path}/mend", dated_on="2026-03-01", amount=theirs["amount"], lines=theirs["lines"])
    send("100.00", "90.00")
    assert [remittance.amount for remittance in remittances(org)] == [1_070_00, 510_00] and org.work() == []


def test_a_pdf_that_does_not_add_up_waits_to_be_mended_and_goes_with_its_import(org):
    table = pdf.PdfTable(["Ref", "Worth"], [["7101", "1,200.00"], ["7103", "380.50"]], [1, 1])
    content = pdf.document("Remittance advice", ["Check 551", table, "Total 2,030.50"])
    loaded = files.load(org, content, "stub.pdf")
    assert files.load(org, content, "stub.pdf")["counts"] == {"already loaded": 1}
    (review,) = org.all("advice-reviews")
    body = {"dated_on": "2026-03-01", "amount": review["amount"], "lines": review["lines"]}
    refusal = org.request("POST", f"/advice-reviews/{review['id']}/mend", json=body)
    assert "come to $1,580.50, but the payment is $2,030.50" in refusal.text and len(org.work("advice")) == 1
    org.wait("imports", org.post(f"/imports/{loaded['id']}/reverse", reason="not ours")["id"])
    assert org.work("advice") == [] and remittances(org) == []
