"""Remittance detail in any layout. No header here is one that the reader has been told of, unless a test says so."""

from datetime import date

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from settle.books.invoice_keys import reference_key
from settle.files.detail import doubts
from settle.files.detail.cells import documents_named, keys_in
from settle.files.detail.parsing import add_detail
from settle.files.detail.recognition import recognize
from settle.files.options import Mapping, Options, Unclear
from settle.files.parsed import Parsed
from settle.files.reader import read
from settle.runtime import pdf
from settle.runtime.errors import Invalid
from tests.support import files
from tests.support.detail import ALDER, BIRCH, CEDAR, books, cells, detail, payments

DEPOSIT = [
    (1_990_50, [("7101", 1_200_00), ("7102", 830_50), ("CM-31", -40_00)]),
    (77_00, []),
    (415_25, [("7103", 415_25)]),
]
LOCKBOXES = {
    "the check on every row": f"""
        A | B | C | D | E | F
        03/04/2026 | 551 | 1990.50 | {ALDER} | 7101 | 1200.00
        03/04/2026 | 551 | 1990.50 | {ALDER} | 7102 | 830.50
        03/04/2026 | 551 | 1990.50 | {ALDER} | CM-31 | 40.00-
        03/04/2026 | 8802 | 77.00 | {CEDAR} | |
        03/04/2026 | 903 | 415.25 | {BIRCH} | 7103 | 415.25""",
    "the check on its first row, and a total with no label": f"""
        Credited 03/04/2026
        Seq | Routing | Item | Drawn by | Worth | Stub | Part
        1 | 044000011 | 551 | {ALDER} | 1,990.50 | 7101 | 1,200.00
        | | | | | 7102 | 830.50
        | | | | | CM-31 | (40.00)
        2 | 044000011 | 8802 | {CEDAR} | 77.00 | |
        3 | 021000089 | 903 | {BIRCH} | 415.25 | 7103 | 415.25
        | | | 3 pieces | 2,482.75 | |""",
    "records of several types in the same columns": f"""
        H | 99120 | 20260304
        C | 551 | 1990.50 | {ALDER}
        I | 7101 | 1200.00
        I | 7102 | 830.50
        I | CM-31 | 40.00
        C | 8802 | 77.00 | {CEDAR}
        B | 001 | 2067.50
        C | 903 | 415.25 | {BIRCH}
        I | 7103 | 415.25
        B | 002 | 415.25
        T | 3 | 2482.75""",
    "invoices side by side": f"""
        When | Who | Item | Worth | 1 | A | 2 | B | 3 | C
        03/04/2026 | {ALDER} | 551 | 1990.50 | 7101 | 1200.00 | 7102 | 830.50 | CM-31 | -40.00
        03/04/2026 | {CEDAR} | 8802 | 77.00
        03/04/2026 | {BIRCH} | 903 | 415.25 | 7103 | 415.25""".replace(
        "| 1 | A | 2 | B | 3 | C", "| P | Q | R | S | T | U"
    ),
    "cents with no point, padded with zeros": f"""
        DT | SER | AMT | NM | STB | STB_AMT
        20260304 | 0000551 | 0000199050 | {ALDER} | 0007101 | 0000120000
        20260304 | 0000551 | 0000199050 | {ALDER} | 0007102 | 0000083050
        20260304 | 0000551 | 0000199050 | {ALDER} | CM-31 | 0000004000-
        20260304 | 0008802 | 0000007700 | {CEDAR} | |
        20260304 | 0000903 | 0000041525 | {BIRCH} | 0007103 | 0000041525""",
    "a check's row that differs from its invoices' only in its type": f"""
        When | What | Ref | Who | Worth
        03/04/2026 | Item | 551 | {ALDER} | 1990.50
        03/04/2026 | Stub | 7101 | {ALDER} | 1200.00
        03/04/2026 | Stub | 7102 | {ALDER} | 830.50
        03/04/2026 | Stub | 000CM-31 | {ALDER} | -40.00
        03/04/2026 | Item | 8802 | {CEDAR} | 77.00
        03/04/2026 | Item | 903 | {BIRCH} | 415.25
        03/04/2026 | Stub | 7103 | {BIRCH} | 415.25""",
    "each check in one cell": f"""
        Credited 03/04/2026
        Ref | Worth
        Check 551 - {ALDER} - $1,990.50
        7101 | 1200.00
        7102 | 830.50
        CM-31 | -40.00
        Check 8802 - {CEDAR} - $77.00
        Check 903 - {BIRCH} - $415.25
        7103 | 415.25""",
    "the header again under each check": f"""
        Credited 03/04/2026
        By: | {ALDER} | No: | 551 | For: | 1990.50
        | Ref | Worth
        | 7101 | 1200.00
        | 7102 | 830.50
        | CM-31 | -40.00
        By: | {CEDAR} | No: | 8802 | For: | 77.00
        By: | {BIRCH} | No: | 903 | For: | 415.25
        | Ref | Worth
        | 7103 | 415.25""",
    "a table of checks, and then one of invoices": f"""
        Credited 03/04/2026
        Who | Item | Worth
        {ALDER} | 551 | 1990.50
        {CEDAR} | 8802 | 77.00
        {BIRCH} | 903 | 415.25
        Item | Ref | Part
        551 | 7101 | 1200.00
        551 | 7102 | 830.50
        551 | CM-31 | -40.00
        903 | 7103 | 415.25""",
    "a check with no invoices has only its total": f"""
        When | Who | Item | Ref | Worth
        03/04/2026 | {ALDER} | 551 | 7101 | 1200.00
        03/04/2026 | {ALDER} | 551 | 7102 | 830.50
        03/04/2026 | {ALDER} | 551 | CM-31 | -40.00
        03/04/2026 | {ALDER} | 551 | Check total | 1990.50
        03/04/2026 | {CEDAR} | 8802 | Check total | 77.00
        03/04/2026 | {BIRCH} | 903 | 7103 | 415.25
        03/04/2026 | {BIRCH} | 903 | Check total | 415.25""",
    "a total under each check, with decimal commas": f"""
        Gutschrift vom 04.03.2026
        Wer | Nr | Posten | Wert
        {ALDER} | 551 | 7101 | 1.200,00
        {ALDER} | 551 | 7102 | 830,50
        {ALDER} | 551 | CM-31 | -40,00
        | Summe | | 1.990,50
        {CEDAR} | 8802 | | 77,00
        | Summe | | 77,00
        {BIRCH} | 903 | 7103 | 415,25
        | Summe | | 415,25""",
}


@pytest.mark.parametrize("table", LOCKBOXES.values(), ids=LOCKBOXES)
def test_a_lockbox_gives_the_same_checks_in_any_layout(table):
    found = detail(cells(table))
    assert payments(found) == DEPOSIT and not found.rivals and doubts.disagreements(found) == []
    said = [(advice.payer_name, advice.reference.lstrip("0"), advice.dated_on) for advice in found.advices]
    assert said == [
        (name, number, date(2026, 3, 4)) for name, number in ((ALDER, "551"), (CEDAR, "8802"), (BIRCH, "903"))
    ]
    assert len({advice.deposit.partition("/")[0] for advice in found.advices}) == 1


checks = st.lists(st.lists(st.integers(1_00, 90_000_00), min_size=1, max_size=4), min_size=1, max_size=3)


@settings(max_examples=40, derandomize=True, deadline=None)
@given(checks, st.permutations(range(6)), st.booleans(), st.booleans())
def test_neither_the_order_of_the_columns_nor_a_header_matters(paid, order, headed, repeated):
    owed, rows = {}, [list("UVWXYZ")] * headed
    for place, (payer, amounts) in enumerate(zip((ALDER, BIRCH, CEDAR), paid, strict=False)):
        for at, amount in enumerate(amounts):
            owed[number := str(52000 + len(owed))] = (payer, amount)
            check = ["03/04/2026", payer, str(310 + place), f"{sum(amounts) / 100:.2f}"]
            rows.append([*(check if repeated or not at else [""] * 4), number, f"{amount / 100:.2f}"])
    found = detail([[row[column] for column in order] for row in rows], books(owed))
    assert [[item.amount for item in advice.items] for advice in found.advices] == paid and not found.rivals
    assert [item.number for advice in found.advices for item in advice.items] == list(owed)


def test_cash_on_account_under_a_payers_name_is_that_payers_check():
    table = f"Who | Ref | Worth\n{BIRCH} | |\n| 7103 | 415.25\n| Subtotal | 415.25\n{CEDAR} | |\n| ON ACCT | 77.00"
    assert payments(detail(cells(table))) == [(415_25, [("7103", 415_25)]), (77_00, [])]


def test_a_list_of_invoices_in_one_cell_has_no_amounts_of_its_own():
    found = detail(cells(f"Who | Item | Worth | Memo\n{ALDER} | 551 | 2030.50 | 7101, 7102"))
    assert payments(found) == [(2_030_50, [("7101", None), ("7102", None)])]


def test_a_checks_amount_beside_each_of_its_invoices_counts_once():
    found = detail(cells(f"Who | Item | Worth | For\n{ALDER} | 551 | 2030.50 | 7101\n{ALDER} | 551 | 2030.50 | 7102"))
    assert payments(found) == [(2_030_50, [("7101", None), ("7102", None)])]


def test_a_check_number_that_is_also_an_invoices_number_is_not_taken_for_one():
    found = detail(cells(f"Who | A | B | Worth\n{BIRCH} | 7101 | 7103 | 415.25"))
    assert payments(found) == [(415_25, [("7103", 415_25)])] and found.advices[0].reference == "7101"


def test_a_card_batch_pays_its_invoices_in_full_and_keeps_the_fee_apart():
    table = f"Card holder | Order | Sale | Fee | Funded\n{ALDER} | 7102 | 830.50 | 24.38 | 806.12"
    table += f"\n{BIRCH} | 7104 | 96.10 | 3.09 | 93.01"
    for bank in ([], [899_13], [926_60]):
        found = detail(cells(table), books(bank=bank))
        assert [(advice.amount, advice.fee) for advice in found.advices] == [(830_50, 24_38), (96_10, 3_09)]


@pytest.mark.parametrize("order", [1, -1])
def test_a_batchs_recap_by_kind_of_card_is_no_list_of_payments(order):
    sales = f"Id | Card | Who | Order | Sale\n55001 | Visa | {ALDER} | 7102 | 830.50"
    sales += f"\n55002 | Amex | {BIRCH} | 7104 | 96.10"
    recap = "\n".join(["Visa | 1 | 830.50", "Amex | 1 | 96.10"][::order])
    found = detail(cells(f"{sales}\nCard | Count | Net\n{recap}\nTotal | 2 | 926.60"))
    assert payments(found) == [(830_50, [("7102", 830_50)]), (96_10, [("7104", 96_10)])]


DEDUCTED = {
    "a column": "Ref | Gross | Kept | Why | Net\n7101 | 1200.00 | 75.00 | A4 SHORT | 1125.00"
    "\n7102 | 830.50 | | | 830.50",
    "a column, and no net": "Ref | Gross | Kept | Why\n7101 | 1200.00 | 75.00 | A4 SHORT\n7102 | 830.50 | |"
    "\nTotal | 1955.50",
    "a negative row": "Ref | What | Worth\n7101 | Bill | 1200.00\n7101 | A4 SHORT | 75.00-\n7102 | Bill | 830.50",
    "a row with no minus": "Ref | What | Worth\n7101 | | 1200.00\n7102 | | 830.50\n7101 | A4 SHORT | 75.00"
    "\nTotal | | 1955.50",
    "angle brackets, and our number with more": "Ref | What | Worth\n7101 | | 1200.00\n7101-22 | A4 SHORT | <75.00>"
    "\n7102 | | 830.50",
    "debits and credits": "Ref | What | Dr | Cr\n7101 | PI | | 1200.00\n7101 | A4 SHORT | 75.00 |"
    "\n7102 | PI | | 830.50",
    "sections with titles": "Ref | Why | Worth\nBills | |\n7101 | | 1200.00\n7102 | | 830.50\nKept back | |"
    "\n7101 | A4 SHORT | -75.00",
    "a second table": "Ref | Why | Net\n7101 | | 1125.00\n7102 | | 830.50\nTotal | | 1955.50\n7101 | A4 SHORT | 75.00",
}


@pytest.mark.parametrize("table", DEDUCTED.values(), ids=DEDUCTED)
def test_a_deduction_keeps_its_code_however_it_is_printed(table):
    (advice,) = (found := detail(cells(table))).advices
    on_7101 = [item for item in advice.items if item.number == "7101"]
    assert (advice.amount, sum(item.amount for item in on_7101)) == (1_955_50, 1_125_00) and not found.rivals
    assert [item.reason for item in advice.items if item.reason] == ["A4 SHORT"]


def test_a_chargeback_keeps_the_payers_own_number_and_the_invoice_that_it_names():
    table = "Ref | Note | Worth\n7101 | | 1200.00\nDM-88 | Late | -20.00\nDM-89 | re 7101 | -5.00\n7101DM | | -1.00"
    items = detail(cells(table)).advices[0].items
    assert [(item.number, item.claim_number) for item in items[1:]] == [
        ("DM-88", ""),
        ("7101", "DM-89"),
        ("7101", "7101DM"),
    ]


def test_a_short_code_is_no_check_number_and_an_order_number_finds_a_chargebacks_invoice():
    table = "Ref | Order | Why | Worth\n7101 | 4500771 | Z9 | 1125.00\n7102 | 4500802 | | 830.50"
    table += "\nDM-8 | 4500802 | 22 | -9.00"
    (advice,) = detail(cells(table)).advices
    assert [(item.number, item.reason) for item in advice.items] == [("7101", "Z9"), ("7102", ""), ("7102", "22")]
    assert advice.reference == ""


PIECES = [
    "",
    "",
    "7101",
    "7102",
    "CM-31",
    "551",
    "1200.00",
    "830.50",
    "-40.00",
    "2030.50",
    "0.00",
    "1.234",
    "$5",
    "03/04/2026",
]
PIECES += ["20260304", ALDER, BIRCH, "Total", "Invoice", "Check amount", "Fee", "JPY", "7101, 7102", "Payer:", "9" * 30]


@settings(max_examples=150, derandomize=True, deadline=None)
@given(st.lists(st.lists(st.sampled_from(PIECES), max_size=6), max_size=7), st.sampled_from([None, "  ", "\t", " "]))
def test_any_table_is_read_or_refused_and_a_payment_that_adds_up_is_the_sum_of_its_items(rows, separator):
    source = rows if separator is None else "\n".join(map(separator.join, rows))
    recognize(source, books(), "USD")
    try:
        found = detail(source)
    except Invalid:
        return
    add_detail(parsed := Parsed(format="csv", kind="remittance", rows=[]), found)
    if not parsed.disagreements and all(row.amount_given for row in parsed.rows):
        assert sum(row.amount for row in parsed.rows) == sum(advice.amount for advice in found.advices)


def test_words_beside_a_part_payment_are_no_deduction_code():
    (item,) = detail(cells("Ref | Goods | Worth\n7101 | Steel pipe | 600.00")).advices[0].items
    assert (item.reason, item.deduction) == ("", 0)


TEXTS = {
    "columns": "Ref        Dated         Billed       Sent\n7101       02/03/2026    1,200.00     1,200.00\n"
    "7102       02/03/2026      830.50       830.50\n\nSum sent: $2,030.50",
    "records": "Bill: 7101\nDue: 03/05/2026\nSent: $1,200.00\n\nBill: 7102\nDue: 03/05/2026\nSent: $830.50\n"
    "\nTotal: $2,030.50",
    "a sentence": "Alderwood sent USD 2,030.50 for 7101 ($1,200.00), 7102 ($830.50).",
    "commas": "Bill,Dated,Sent\n7101,02/03/2026,1200.00\n7102,02/03/2026,830.50",
    "a whole amount": "Ref     Sent\n7101    1200\n7102    830.50",
    "words that run into an amount": "7101    Flanges, painted1,200.00\n7102    Bolts      830.50",
    "a sentence that ends in its total": "It paid bill 7101 ($1,200.00) and bill 7102 ($830.50), in all $2,030.50.",
    "a sentence with another number": "We have sent 2,030.50 USD to your account that ends in 4471."
    "\nInvoice 7101 for 1,200.00 USD\nInvoice 7102 for 830.50 USD",
    "bars": "| Bill | Sent |\n|---|---|\n| INV-7101 | 1,200.00 |\n| INV-7102 | 830.50 |",
    "a sentence above its table": "Alderwood has just sent you $2,030.50 for invoice 7101 and more."
    "\n7101  $1,200.00\n7102  $830.50",
}


@pytest.mark.parametrize("text", TEXTS.values(), ids=TEXTS)
def test_text_is_read_like_a_table(text):
    assert payments(detail(text)) == [(2_030_50, [("7101", 1_200_00), ("7102", 830_50)])]


@pytest.mark.parametrize(
    ("paid_on", "invoice_date", "day"),
    [
        ("03/04/2026", "", date(2026, 3, 4)),
        ("04/03/2026", "", date(2026, 3, 4)),
        ("02/03/2026", "03/02/2026", date(2026, 3, 2)),
    ],
)
def test_the_order_of_day_and_month_is_settled_by_the_invoices_and_by_today(paid_on, invoice_date, day):
    found = detail(cells(f"Payment date: {paid_on}\nRef | Dated | Worth\n7101 | {invoice_date} | 1200.00"))
    assert found.advices[0].dated_on == day


def test_a_total_that_the_rows_do_not_come_to_is_a_disagreement():
    found = detail(cells("Ref | Worth\n7101 | 1200.00\n7102 | 380.50\nTotal | 2030.50"))
    assert doubts.disagreements(found) == ["It states a total of 2,030.50 USD, but its rows come to 1,580.50 USD."]


@pytest.mark.parametrize(
    ("clean", "spoiled"),
    [
        (f"{ALDER} | 7101", "Alderwood\xa0Machine | 7101"),
        ("8802", "8,802"),
        ("551 | 1990.50", "551 | n/a"),
        ("7101", "７１０１"),
    ],
)
def test_a_cell_that_a_spreadsheet_has_spoiled_changes_no_check(clean, spoiled):
    table = LOCKBOXES["the check on every row"].replace(clean, spoiled, 1)
    assert payments(detail(cells(table))) == DEPOSIT


def test_an_amount_that_cannot_be_read_is_never_taken_for_nothing():
    assert "Row 3" in doubts.disagreements(detail(cells("Ref | Worth\n7101 | 1200.00\n7102 | #VALUE!")))[0]


TWO_WAYS = b"Ref,Ours,Theirs\n7101,700.00,650.00\n7102,400.00,420.00\n"


def test_two_readings_are_a_question_until_a_bank_line_or_an_answer_settles_it():
    options = Options(kind="remittance")
    with pytest.raises(Unclear) as asked:
        read(TWO_WAYS, options, look_up=books())
    assert [choice.label for choice in asked.value.question.choices] == [
        "Ours, which comes to 1,100.00 USD",
        "Theirs, which comes to 1,070.00 USD",
    ]
    assert asked.value.layout.sample[0] == ["7101", "700.00", "650.00"]
    answered = read(TWO_WAYS, asked.value.question.answered(options, "3"), look_up=books())
    remembered = read(TWO_WAYS, Options(), {answered.layout.key: Mapping(columns={"amount": "3"})}.get, books())
    by_the_bank = read(TWO_WAYS, options, look_up=books(bank=[1_070_00]))
    assert {parsed.rows[0].payment_amount for parsed in (answered, remembered, by_the_bank)} == {1_070_00}


@pytest.mark.parametrize(
    ("table", "likeness"),
    [
        (LOCKBOXES["the check on every row"], "surely"),
        (f"When | Item | Who | Worth | Memo\n03/04/2026 | 551 | {ALDER} | 1200.00 | 7101", "or_bank_lines"),
        (f"Who | Ref | Dated | Until | Worth\n{ALDER} | 7101 | 02/03/2026 | 03/05/2026 | 1200.00", "no"),
        ("When | Text | Worth\n03/04/2026 | 7101 | 1200.00\n03/04/2026 | Rent | -900.00", "no"),
    ],
    ids=["checks that add up", "one day's checks", "an aging", "a bank's export"],
)
def test_a_table_of_invoice_numbers_is_detail_only_if_it_shows_payments(table, likeness):
    assert recognize(cells(table), books(), "USD").likeness == likeness


def test_a_lockbox_with_unknown_headers_needs_no_kind():
    content = "\n".join(",".join(row) for row in cells(LOCKBOXES["the check on every row"])).encode()
    parsed = read(content, Options(), look_up=books())
    assert parsed.kind == "remittance" and parsed.layout.columns["number"] == [5] and parsed.disagreements == []


LIKE_ANOTHER_KIND = {
    "a processor's report": "automatic_payout_id,automatic_payout_effective_at,balance_transaction_id,created,"
    "gross,fee,net,description\npo_1,2026-03-04,txn_1,2026-03-02,1200.00,0.00,1200.00,Invoice 7101",
    "a list of invoices": "Payment Date,Customer,Invoice #,Invoice Date,Due Date,Invoice Total,Payment,Balance"
    f"\n2026-03-04,{ALDER},7101,2026-02-03,2026-03-05,1200.00,1200.00,0.00",
}


@pytest.mark.parametrize("table", LIKE_ANOTHER_KIND.values(), ids=LIKE_ANOTHER_KIND)
def test_a_card_batch_that_pays_open_invoices_is_never_quietly_taken_for_another_kind(table):
    with pytest.raises(Unclear, match="What kind of file"):
        read(table.encode(), Options(), look_up=books())
    assert [row.amount for row in read(table.encode(), Options(kind="remittance"), look_up=books()).rows] == [1_200_00]


def test_a_pdf_is_read_only_if_it_is_an_advice():
    table = pdf.PdfTable(["Ref", "Worth"], [["7101", "1,200.00"], ["7102", "830.50"]], [1, 1])
    advice = read(pdf.document("Remittance advice", [table, "Total 2,030.50"]), Options(), look_up=books())
    assert [(row.number, row.amount) for row in advice.rows] == [("7101", 1_200_00), ("7102", 830_50)]
    with pytest.raises(Invalid, match="load it with the kind remittance"):
        read(pdf.document("Statement of account", [table, "Balance due 2,030.50"]), Options(), look_up=books())


def test_an_820_keeps_each_deductions_code_as_written():
    segments = ["RMR*IV*7101**1100.00*1200.00", "ADX*-75.00*04", "ADX*-25.00*ZZ*CM*DM-7"]
    rows = read(files.x12([(1_100_00, segments)]), Options()).rows
    said = [(row.amount, row.deduction, row.reason, row.claim_number) for row in rows]
    assert said == [(1_125_00, 75_00, "04", ""), (-25_00, 0, "ZZ", "DM-7")]


PAID_SHORT = [(1_990_50, [("7101", 1_200_00), ("7102", 790_50)])]
SUMS_THAT_ARE_NOT_PRINTED = {
    "carried from page to page": (
        cells("Doc|Paid\n7101|1200.00\nCarried|1200.00\nDoc|Paid\nBrought|1200.00\n7102|790.50\nTotal|1990.50"),
        PAID_SHORT,
    ),
    "gross less two columns": (
        cells("Total 1,966.50\nInv|P|Q|R\n7101|1200.00|24.00|0.00\n7102|830.50|0.00|40.00"),
        [(1_966_50, [("7101", 1_176_00), ("7102", 790_50)])],
    ),
    "gross less what is withheld": (cells("Inv|Gross|Withheld\n7101|1200.00|\n7102|830.50|40.00"), PAID_SHORT),
    "a check over items with notes between them": (
        "Payment 551  1,990.50\n7101  02/03/2026  1,200.00\n  bolts\n7102  02/03/2026  830.50\n  short  -40.00",
        [(1_990_50, [("7101", 1_200_00), ("7102", 830_50), ("", -40_00)])],
    ),
    "an order beside each number": (cells("Ref|Paid\n7101/PO88231|1200.00\n7102/PO88232|790.50"), PAID_SHORT),
    "invoices in neighboring columns": (
        cells(f"Chk|Name|Worth|P|Q\n551|{ALDER}|2030.50|7101|7102\n903|{BIRCH}|415.25|7103|"),
        [(2_030_50, [("7101", None), ("7102", None)]), (415_25, [("7103", 415_25)])],
    ),
    "a batch's own row above its sales": (
        cells(f"P|Q|R|S\nBatch|Larkspur|310|1615.25\nSale|{ALDER}|7101|1200.00\nSale|{BIRCH}|7103|415.25"),
        [(1_200_00, [("7101", 1_200_00)]), (415_25, [("7103", 415_25)])],
    ),
    "its payout below them": (
        cells(f"P|Q|R|S\nSale|{ALDER}|7101|1200.00\nSale|{BIRCH}|7103|415.25\nSent|||-1615.25"),
        [(1_200_00, [("7101", 1_200_00)]), (415_25, [("7103", 415_25)])],
    ),
    "a refund with no minus, and a charge on the whole batch": (
        cells(f"P|Q|R|S\nSale|{ALDER}|7101|1200.00\nRefund|{CEDAR}|6990|50.00\nSale|{BIRCH}|7103|415.25\nFee|||-46.80"),
        [
            (1_200_00, [("7101", 1_200_00)]),
            (-50_00, [("6990", -50_00)]),
            (415_25, [("7103", 415_25)]),
            (-46_80, [("", -46_80)]),
        ],
    ),
}


@pytest.mark.parametrize(("source", "meant"), SUMS_THAT_ARE_NOT_PRINTED.values(), ids=SUMS_THAT_ARE_NOT_PRINTED)
def test_what_each_payment_comes_to_is_worked_out_from_its_rows(source, meant):
    found = detail(source)
    assert payments(found) == meant and not (found.rivals or doubts.disagreements(found))


@pytest.mark.parametrize(
    ("ours", "written"),
    [
        ("26-08184", "2608184"),
        ("INV-2026/0042", "INV20260042"),
        ("3.104.5521", "31045521"),
        ("S4418491.001", "4418491.001"),
    ],
)
def test_a_number_that_was_run_together_or_looks_like_an_amount_is_ours(ours, written):
    look_up = books({ours: (ALDER, 1_200_00)})
    assert reference_key(ours) in keys_in([written])
    assert payments(detail(cells(f"A | B\n{written} | 1100.00"), look_up)) == [(1_100_00, [(ours, 1_100_00)])]


def test_the_same_serial_after_another_year_is_not_ours():
    assert documents_named("2508184", books({"26-08184": (ALDER, 1_200_00)})(())) == ()


def test_a_payments_number_above_the_table_is_not_taken_for_a_check_of_that_amount():
    text = "Reference\t2000007264\nAmount\t$2,030.50\n\nA\tB\tC\n7101\t02/03/2026\t$1,200.00\n7102\t02/03/2026\t$830.50"
    assert payments(detail(text)) == [(2_030_50, [("7101", 1_200_00), ("7102", 830_50)])]


def test_an_invoice_that_is_not_on_the_books_may_exceed_a_check_that_takes_credit():
    table = f"""
        A | B | C | D
        903 | {BIRCH} | | 415.25
        | | 7103 | 415.25
        551 | {ALDER} | | 460.00
        | | 7999 | 500.00
        | | CM-31 | 40.00-"""
    assert payments(detail(cells(table)))[1] == (460_00, [("7999", 500_00), ("CM-31", -40_00)])


def test_an_advice_whose_only_whole_amount_is_a_credit_memos_still_pays_its_invoice():
    found = detail(cells("A | B\n7101 | 1100.00\nCM-31 | -40.00"))
    assert payments(found) == [(1_060_00, [("7101", 1_100_00), ("CM-31", -40_00)])]


def test_a_sum_under_several_payers_rows_is_no_check_whatever_it_is_called():
    table = f"""
        A | B | C | D
        2026-03-04 | {ALDER} | 7101 | 1200.00
        2026-03-04 | {BIRCH} | 7103 | 415.25
        Funded | | | 1615.25"""
    assert payments(detail(cells(table))) == [(1_200_00, [("7101", 1_200_00)]), (415_25, [("7103", 415_25)])]


def test_an_advice_in_sections_each_with_its_total_is_one_payment():
    table = """
        A | B | C
        7101 | 2026-02-03 | 1200.00
        7102 | 2026-02-03 | 830.50
        Total billed | | 2030.50
        7101 | Late | -30.00
        Total withheld | | -30.00
        Net | | 2000.50"""
    assert [amount for amount, _ in payments(detail(cells(table)))] == [2_000_50]


def test_a_customers_code_that_begins_like_a_currency_is_no_amount():
    found = detail(
        cells("Check | Customer | Invoice | Paid\n5001 | COP008 | 7101 | 1200.00\n5002 | BIR001 | 7103 | 415.25")
    )
    assert [(advice.currency, advice.amount) for advice in found.advices] == [("USD", 1_200_00), ("USD", 415_25)]


def test_a_banks_lines_whose_narrations_name_invoices_are_no_detail():
    rows = """Transaction Detail
        Date | Amount | CR/DR | Check No. | Additional Detail
        2026-03-04 | 1200.00 | CR | | ALDERWOOD MACH/PAYABLES INVOICE 7101
        2026-03-04 | 415.25 | CR | | BIRCHFIELD DAI/VENDOR PMT INVOICE 7103
        2026-03-04 | 96.10 | CR | | BIRCHFIELD DAI/VENDOR PMT INVOICE 7104
        2026-03-04 | 4753.38 | DR | 20084 |"""
    assert recognize(cells(rows), books(), "USD").likeness == "no"


def test_a_currency_is_no_reason_for_a_short_pay():
    found = detail(cells("Invoice | Curr | Billed | Paid | Remaining\n7102 | USD | 830.50 | 790.25 | 40.25"))
    assert [(item.amount, item.reason) for item in found.advices[0].items] == [(790_25, "")]


def test_the_tax_in_a_card_payment_is_no_rival_of_its_amount():
    found = detail(cells("Cardholder | Invoice | Tax Included | Amount\nBirchfield Dairy | 7999 | 25.47 | 450.00"))
    assert (found.advices[0].amount, found.rivals) == (450_00, [])
