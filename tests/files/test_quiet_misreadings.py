"""Tables whose plainest reading owes or receives the wrong money. Each is read rightly, or put to a person."""

import pytest

from settle.files.options import Options, Unclear
from settle.files.reader import read


def invoices(columns, *rows):
    """Each row gives the cells after its number, customer and dates."""
    body = (f"{2041 + at},Customer {'ABCDE'[at]},2026-01-15,2026-02-14,{row}\n" for at, row in enumerate(rows))
    return f"Invoice,Customer,Date,Due Date,{columns}\n" + "".join(body)


def lines(columns, *rows):
    return f"Date,{columns}\n" + "".join(f"2026-03-{13 + at},{row}\n" for at, row in enumerate(rows))


def doubt_about(text):
    try:
        return " ".join(read(text.encode(), Options()).disagreements)
    except Unclear as unclear:
        return unclear.question.text


def amounts(text, **answers):
    parsed = read(text.encode(), Options(**answers))
    assert parsed.disagreements == []
    return [row.open_amount if parsed.kind == "invoices" else row.amount for row in parsed.rows]


SIGNED = lines("Description,Amount", "ACH ALDER,1250.00", "WATER DEBIT,-35.50")
CASH_BOOK = lines("Description,Debit,Credit", "Received from Alder,1250.00,", "Paid to City Water,,35.50")
DATA_FEED = lines("Description,Amount", "ACH CREDIT ALDER,-1250.00", "ACH DEBIT WATER,35.50")
DUE_AND_PAID = invoices("Amount Due,Amount Paid", "800.00,300.00", "410.20,0.00")
DOUBTED = {
    "'Notes'": invoices("Amount,Notes", "800.00,pd 2/1 chk 551", "410.20,"),
    "'Payment Method'": invoices("Amount,Payment Method", "800.00,Check", "410.20,"),
    "'Days To Pay'": invoices("Total,Days To Pay", "800.00,23", "410.20,41"),
    "'Amount Due'": DUE_AND_PAID,
    "'Balance'": invoices("Total,Paid,Balance", "800.00,300.00,800.00", "410.20,0.00,410.20"),
    "'Discount'": invoices("Total,Discount,Amount Paid", "800.00,16.00,784.00", "410.20,0.00,0.00"),
    "'Account'": invoices("Account,Balance", "Accounts Receivable,800.00", "Accounts Payable,410.20"),
    "'Open'": invoices("Amount,Open", "800.00,0", "410.20,1"),
    "'Paid (%)'": invoices("Amount,Paid (%)", "800.00,50", "410.20,0"),
    "'Outstanding (days)'": invoices("Amount,Outstanding (days)", "800.00,44", "410.20,"),
    "'Replaced By'": invoices("Amount,Balance,Replaced By", "80.00,80.00,2042", "80.00,80.00,"),
    "'chasing'": invoices("Amount,Date Paid", "800.00,chasing", "410.20,2026-02-01"),
    "'Issued, credited'": invoices("Amount,Status", '800.00,"Issued, credited"', "410.20,Open"),
    "'Unposted'": invoices("Amount,Status", "800.00,Unposted", "410.20,Open"),
    "'Sales order'": invoices("Type,Balance", "Sales order,800.00", "Invoice,410.20"),
    "by its Payment Date": invoices("Amount,Payment Date,Status", "800.00,2026-03-01,Open"),
    "lacks the tax": invoices("Amount (excl. VAT)", "800.00", "410.20"),
    "installments": invoices("Total", "800.00") + "2041,Customer A,2026-01-15,2026-03-14,800.00\n",
    "'Payables'": invoices("Balance", "800.00") + "Payables\n2077,Mill,2026-01-20,2026-02-19,80.00\n",
    "other columns": invoices("Balance", "800.00") + "No,Name,Received,Banked,Amount\n5,A,2026-01-20,2026-01-21,8.00\n",
    "'Currency Code'": invoices("Currency Code,Remaining Amt. (LCY)", ",500.00", "CAD,730.00"),
    "Which column is the money in?": CASH_BOOK,
    "read like money in": DATA_FEED,
    "'Tran Code'": lines("Tran Code,Amount,Text", "165,1250.00,ACH ALDER", "455,35.50,ACH WATER"),
    "'Stav'": lines("Text,Amount,Stav", "ACH A,12.00,Provedeno", "ACH B,41.20,Zamítnuto", "ACH C,-3.50,Provedeno"),
    "one id, day and amount": "Date,Transaction ID,Description,Amount,Category\n"
    "2026-03-13,T1001,DEPOSIT,90.00,Sales\n2026-03-13,T1001,DEPOSIT,90.00,Tax\n2026-03-14,T1002,RENT,-9.00,Rent\n",
    "'Upcoming'": SIGNED + "Upcoming\n2026-04-17,ACH BIRCH,410.20\n",
    "'Account 87654321'": SIGNED + "Account 87654321\n2026-03-17,ACH BIRCH,410.20\n",
    "'Returned items'": "Returned items\n" + lines("Description,Amount", "CHECK 551 ALDER,1250.00"),
}
NOT_CASH = {
    "expenses": lines("Description,Amount", "Printer paper,41.20", "March rent,2350.00", "Electricity,135.00"),
    "prices": lines("Value", "1.08", "1.09", "1.07"),
    "a customer's statement": lines(
        "Description,Amount,Balance", "Invoice 2041,800.00,800.00", "Invoice 2050,10.00,810.00", "Payment,-5.00,805.00"
    ),
    "a revenue account": "4000 Sales\n" + lines("Description,Debit,Credit,Balance", "A,,8.00,8.00", "B,,4.00,12.00"),
    "other people's accounts": "Date,Account ID,Amount,Dr/Cr\n"
    + "".join(f"2026-03-13,AC{1000 + at},8.00,Cr\n" for at in range(60)),
}
READ = {
    "a placeholder for no date": (
        invoices("Amount,Date Paid", "800.00,2026-02-01", "410.20,1900-01-01", "90.00,12/31/9999"),
        [0, 410_20, 90_00],
    ),
    "an amount due that ignores payments": (
        invoices("Amount Due,Amount Paid,Total", "800.00,300.00,800.00", "410.20,0.00,410.20"),
        [500_00, 410_20],
    ),
    "due and not due": (invoices("Amount,Not Due,Due", "500.00,0.00,500.00", "410.20,410.20,0.00"), [500_00, 410_20]),
    "a tracker with late fees": (
        invoices("Amount,Late Fee,Total Paid,Outstanding", "800.00,0.00,300.00,500.00", "400.20,10.00,0.00,410.20"),
        [500_00, 410_20],
    ),
    "a running total of what is open": (
        invoices("Amount,Open Balance,Balance", "800.00,500.00,500.00", "410.20,410.20,910.20"),
        [500_00, 410_20],
    ),
    "drafts and bills by their types": (
        invoices("Type,Amount", "Draft Invoice,800.00", "A/P Invoice,70.00", "Credit Sale,410.20"),
        [410_20],
    ),
    "a due date by a word of its header": (
        "Kontrahent;Numer faktury;Data wystawienia;Termin płatności;Pozostało do zapłaty\n"
        "Olsza;FV/41;2026-01-15;2026-02-14;500,00\n",
        [500_00],
    ),
    "who paid whom": (
        lines("From,To,Amount", "Alder Works,Northwind,1250.00", "Northwind,City Water,35.50"),
        [1_250_00, -35_50],
    ),
    "today's balance on every line": (
        lines("Description,Amount,Balance", "ACH A,12.50,99.00", "ACH B,-3.00,99.00", "ACH C,4.00,99.00"),
        [12_50, -3_00, 4_00],
    ),
    "a wallet with a pending row": (
        lines(
            "Name,Status,Gross,Fee,Net,Invoice Number,Balance",
            "Alder,Completed,200.00,-6.10,193.90,2041,293.90",
            "Cedar,Pending,90.00,0.00,90.00,2051,293.90",
            "Birch,Completed,100.00,-3.20,96.80,2050,390.70",
            ",Completed,-250.00,0.00,-250.00,,140.70",
        ),
        [193_90, 96_80, -250_00],
    ),
    "round amounts that add up by luck": (
        lines("Description,Amount", "A,1.00", "B,2.00", "C,3.00"),
        [1_00, 2_00, 3_00],
    ),
}


@pytest.mark.parametrize("words", DOUBTED)
def test_what_may_change_the_money_is_put_to_a_person(words):
    assert words in doubt_about(DOUBTED[words])


@pytest.mark.parametrize("name", NOT_CASH)
def test_dates_and_amounts_are_not_cash_unasked(name):
    assert "What kind of file is it?" in doubt_about(NOT_CASH[name])


@pytest.mark.parametrize("name", READ)
def test_what_the_table_itself_settles_is_no_question(name):
    text, expected = READ[name]
    assert amounts(text) == expected


def test_each_answer_gives_the_reading_that_it_names():
    assert amounts(DUE_AND_PAID, meanings={"Amount Due": "amount"}) == [500_00, 410_20]
    assert amounts(DUE_AND_PAID, meanings={"Amount Due": "open_amount"}) == [800_00, 410_20]
    assert amounts(DATA_FEED, sign="out") == amounts(CASH_BOOK, columns={"credit": "3"}) == [1_250_00, -35_50]
    assert amounts(DATA_FEED, sign="in") == amounts(CASH_BOOK, columns={"credit": "4"}) == [-1_250_00, 35_50]


def test_what_is_owed_may_be_in_no_one_column():
    billed = invoices("Billed,Got", "800.00,300.00", "410.20,0.00")
    assert "'Billed'" in doubt_about(billed)
    assert amounts(billed, meanings={"Billed": "amount", "Got": "paid"}) == [500_00, 410_20]
    taxed = invoices("Net Amount,Tax Amount", "800.00,80.00", "410.00,41.00")
    assert "before tax" in doubt_about(taxed)
    assert amounts(taxed, columns={"amount": "5"}, meanings={"Tax Amount": "added"}) == [880_00, 451_00]


def test_a_platform_may_put_its_own_name_in_its_headers():
    header = "Local Day,Dash Order ID,Item Subtotal,Commission,Commission Tax,Merchant Net Total,Payout Date"
    (line,) = read(f"{header}\n2026-03-13,A1,100.00,-20.00,-2.00,78.00,2026-03-19\n".encode(), Options()).rows
    assert (line.order_id, line.gross, line.commission, line.vat, line.net) == ("A1", 100_00, 20_00, 2_00, 78_00)


def test_a_processors_fee_may_come_in_parts():
    columns = "Psp Reference,Type,Gross Debit,Gross Credit,Net Debit,Net Credit,Commission,Markup,Scheme,Batch Number"
    rows = ("81,Settled,,200.00,,193.90,,5.00,1.10,4", "82,Settled,,100.00,,96.80,3.20,,,4")
    parsed = read(lines(columns, *rows, "83,Refunded,20.00,,20.00,,,,,4").encode(), Options(kind="payouts"))
    assert [(row.gross, row.fee) for row in parsed.rows] == [(200_00, 6_10), (100_00, 3_20), (-20_00, 0)]
