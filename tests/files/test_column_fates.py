"""A column that may change what is owed or paid is understood or asked about. The others are ignored, with a reason."""

import pytest

from settle.files.options import Mapping, Options, Unclear
from settle.files.reader import read
from settle.runtime.errors import Invalid
from tests.support import files


def parse(text, **options):
    return read(text.encode() if isinstance(text, str) else text, Options(**options))


def question(text, **options):
    with pytest.raises(Unclear) as caught:
        parse(text, **options)
    return caught.value.question


def listed(columns, *rows):
    """A list of invoices with these further columns."""
    lines = (f"Firm {'ABCDEF'[n]},{2041 + n},2026-01-{13 + n},2026-02-{13 + n},{row}\n" for n, row in enumerate(rows))
    return f"Customer,Invoice Number,Invoice Date,Due Date,{columns}\n{''.join(lines)}"


def owed(text, **options):
    parsed = parse(text, **options)
    assert parsed.disagreements == []
    return [row.open_amount for row in parsed.rows]


def fate_of(header, text, **options):
    layout = parse(text, **options).layout
    column = layout.fates[layout.headers.index(header)]
    return column.field or f"{column.fate}: {column.why}"


UNDERSTOOD = {
    "a settled date": (("Amount,Settled Date", "550.00,2026-01-20", "610.00,"), [0, 610_00]),
    "a flag headed Paid": (("Amount,Paid", "550.00,Yes", "610.00,No"), [0, 610_00]),
    "a date headed Paid": (("Amount,Paid", "550.00,2026-01-20", "610.00,"), [0, 610_00]),
    "a status under any header": (("Amount,Xq", "550.00,Paid", "610.00,Open", "9.00,Void"), [0, 610_00]),
    "a type under any header": (("Amount,Xq", "550.00,Invoice", "61.00,Credit Note"), [550_00, -61_00]),
    "what remains, under any header": (("Amount Due,Amount Paid,Xq", "800.00,300.00,500.00"), [500_00]),
    "paid and credited": (("Total,Paid,Credited", "550.00,-200.00,50.00"), [300_00]),
    "a total after its tax": (("Amount,VAT,Xq", "100.00,20.00,120.00"), [120_00]),
    "a running balance": (("Amount,Balance", "550.00,550.00", "610.00,1160.00"), [550_00, 610_00]),
    "the date of a part payment": (("Total,Balance,Date Paid", "550.00,350.00,2026-01-20"), [350_00]),
    "a bill and an estimate": (("Amount,Type", "5.00,ACCPAY", "6.00,Estimate", "7.00,ACCREC"), [7_00]),
    "an unknown type whose sign is given": (("Amount,Type", "550.00,FV", "-61.00,DB"), [550_00, -61_00]),
    "a deposit's invoice": (("Amount,Type", "550.00,Deposit invoice"), [550_00]),
}


@pytest.mark.parametrize("case", UNDERSTOOD)
def test_what_is_owed_is_worked_out_with_no_question(case):
    assert owed(listed(*UNDERSTOOD[case][0])) == UNDERSTOOD[case][1]


ASKED = {
    "further amounts": (("Amount,Xq", "550.00,200.00", "610.00,0.00"), "paid", [350_00, 610_00]),
    "further whole amounts": (("Amount,Xq", "550.00,200", "610.00,0"), "paid", [350_00, 610_00]),
    "a date on some rows": (("Amount,Xq", "550.00,2026-01-20", "610.00,"), "paid_on", [0, 610_00]),
    "a later date on every row": (("Amount,Xq", "550.00,2026-01-20", "610.00,2026-03-02"), "paid_on", [0, 0]),
    "a date beside a balance": (("Balance,Xq", "550.00,2026-01-20", "610.00,"), "voided_on", [610_00]),
    "a flag": (("Amount,Xq", "550.00,1", "610.00,0"), "paid_on", [0, 610_00]),
    "a number on some rows": (("Amount,Xq", "550.00,884471", "610.00,"), "paid_on", [0, 610_00]),
    "a few words": (("Balance,Xq", "550.00,ano", "610.00,ne"), "ignore", [550_00, 610_00]),
    "one word throughout": (("Amount,Xq", "550.00,uhrazeno"), "ignore", [550_00]),
    "a tax beside a bare amount": (("Amount,Tax", "100.00,20.00"), "added", [120_00]),
    "a note that says paid": (("Amount,Notes", "550.00,paid by check", "610.00,"), "paid_on", [0, 610_00]),
    "a small amount beside a tax code": (("Amount,Tax Code,Xq", "550.00,S,1.50"), "ignore", [550_00]),
}


@pytest.mark.parametrize("case", ASKED)
def test_a_column_that_may_change_what_is_owed_is_asked_about(case):
    table, answer, expected = ASKED[case]
    asked = question(listed(*table))
    assert (asked.option, asked.field) == ("meanings", table[0].split(",")[-1])
    assert answer in [choice.value for choice in asked.choices]
    assert owed(listed(*table), meanings={asked.field: answer}) == expected


def test_dates_before_the_due_dates_may_be_early_payments():
    text = "Customer,Invoice Number,Due Date,Amount,Xq\nAlderwood,2041,2026-02-14,550.00,2026-02-01\n"
    assert owed(text, meanings={question(text).field: "paid_on"}) == [0]


def test_two_parts_of_the_total_may_be_what_was_paid_and_what_remains():
    text = listed("Amount,Xq,Zr", "550.00,200.00,350.00", "610.00,0.00,610.00")
    assert question(text).field == "Xq"
    assert owed(text, meanings={"Xq": "paid"}) == [350_00, 610_00]


@pytest.mark.parametrize(
    ("table", "why"),
    [
        (("Amount,Xq", "550.00,", "610.00,N/A"), "it is empty"),
        (("Amount,Xq", "550.00,0.00", "610.00,0"), "it is zero throughout"),
        (("Amount,Xq", "550.00,550", "610.00,610"), "it repeats Amount"),
        (("Total,Balance,Xq", "550.00,350.00,200.00"), "Total less Balance is Xq"),
        (("Total,Zr,Xq", "108.00,8.00,100.00", "54.00,4.00,50.00", "27.00,2.00,25.00"), "Zr + Xq is Total"),
        (("Total,Balance,Xq", "550.00,0.00,2026-01-20", "610.00,610.00,"), "it says no more than the amounts do"),
        (("Balance,Xq", "550,16", "610,15"), "it counts the days since Due Date"),
    ],
)
def test_a_column_that_can_change_nothing_is_ignored_with_its_reason(table, why):
    assert fate_of("Xq", listed(*table)) == f"ignored: {why}"


def test_the_same_amount_in_the_home_currency_is_ignored_once_its_header_says_which_that_is():
    table = listed("Currency,Balance,Xq ($)", ",550.00,550.00", "CAD,610.00,445.30")
    assert fate_of("Xq ($)", table) == "ignored: it is Balance in one currency"


@pytest.mark.parametrize(
    ("column", "word", "answer", "expected"),
    [
        ("Type", "dobropis", "credit_note", [550_00, -61_00]),
        ("Type", "Payment reversal", "invoice", [550_00, 61_00]),
        ("Status", "uhrazeno", "settled", [550_00, 0]),
        ("Status", "Paid late", "settled", [550_00, 0]),
    ],
)
def test_a_type_or_a_status_that_is_not_known_is_asked_about(column, word, answer, expected):
    text = listed(f"Balance,{column}", f"550.00,{'Invoice' if column == 'Type' else 'Open'}", f"61.00,{word}")
    asked = question(text)
    assert owed(text, values=asked.answered(Options(), answer).values) == expected
    with pytest.raises(Invalid, match="cannot mean 'nonsense'"):
        parse(text, values={asked.field: "nonsense"})


def test_a_number_that_looks_like_a_credit_notes_is_asked_about():
    text = listed("Amount", "550.00", "61.00").replace("2042", "CN-7")
    assert owed(text, values={question(text).field: "credit_note"}) == [550_00, -61_00]


def test_all_the_questions_come_at_once_with_the_totals_so_far():
    with pytest.raises(Unclear) as caught:
        parse(listed("Amount,Type,Xq", "550.00,FV,2026-01-20", "61.00,DB,"))
    assert [asked.field for asked in caught.value.questions] == ["Type:FV", "Type:DB", "Xq"]
    assert caught.value.draft.totals() == {"USD": [2, 611_00, 0]}
    assert caught.value.layout.fates[-1].fate == "asked"


def test_what_was_said_of_a_layout_is_not_asked_again_and_yields_to_what_is_said_now():
    text = listed("Amount,Xq,Zr", "550.00,200.00,100.00")
    first = parse(text, meanings={"Xq": "open_amount", "Zr": "ignore"})

    def again(**options):
        saved = {first.layout.key: first.to_remember}
        return read(text.encode(), Options(**options), saved.get)

    assert again().rows == first.rows
    changed = again(meanings={"Zr": "open_amount", "Xq": "ignore"})
    assert (changed.rows[0].open_amount, changed.to_remember.meanings["Xq"]) == (100_00, "ignore")
    with pytest.raises(Invalid, match="no column 'Nowhere'"):
        parse(text, meanings={"Nowhere": "ignore"})


@pytest.mark.parametrize(
    ("table", "words"),
    [
        (("Amount,Type", "-550.00,Invoice", "61.00,Credit Note"), "has a minus"),
        (("Amount,Type", "550.00,Invoice", "-61.00,Credit Note", "9.00,Credit Note"), "lacks the minus"),
        (("Balance,Settled Date", "550.00,2026-01-20"), "says that it is paid"),
        (("Quantity,Unit Price,Amount", "2,10.00,20.00"), "sales lines"),
    ],
)
def test_a_contradiction_is_a_question(table, words):
    assert words in parse(listed(*table)).disagreements[0]


def test_an_e_invoice_credit_note_with_a_minus_is_a_question():
    note = files.ubl(total=-90_00, root="CreditNote")
    assert "contradicts its type" in question(note).text
    assert [parse(note, sign=way).rows[0].open_amount for way in ("out", "in")] == [-90_00, 90_00]


def ofx(*entries):
    body = "".join(f"<STMTTRN><TRNTYPE>{kind}<DTPOSTED>20260313<TRNAMT>{amount}</STMTTRN>" for kind, amount in entries)
    return f"<OFX><STMTRS><CURDEF>USD<BANKTRANLIST>{body}</BANKTRANLIST></STMTRS></OFX>"


def test_signs_against_types_are_a_question_in_a_statement():
    inverted = ofx(("DEBIT", "9.00"), ("CREDIT", "-12.00"))
    assert question(inverted).option == "sign"
    assert [row.amount for row in parse(inverted, sign="out").rows] == [-9_00, 12_00]
    assert "Transaction 2" in parse(ofx(("DEBIT", "-9.00"), ("CREDIT", "-12.00"))).disagreements[0]
    table = "Date,Memo,Amount,Dr/Cr\n2026-03-13,A,-9.00,Dr\n2026-03-14,B,5.00,Cr\n2026-03-15,C,-12.00,Cr\n"
    assert "Row 4" in parse(table).disagreements[0]


def test_a_blank_currency_beside_a_foreign_one_is_the_home_currency():
    rows = parse(listed("Currency,Amount", ",550.00", "CAD,610.00"), currency="GBP").rows
    assert [row.currency for row in rows] == ["GBP", "CAD"]


def test_there_may_be_a_column_for_each_currency():
    text = "Date,Description,CAD$,USD$\n2026-03-13,DEPOSIT,10.00,\n2026-03-16,WIRE,0.00,-8.00\n"
    assert parse(text, kind="bank").totals() == {"CAD": [1, 10_00, 0], "USD": [1, 0, -8_00]}
    with pytest.raises(Invalid, match="two currencies at once"):
        parse(text + "2026-03-17,WIRE,1.00,1.00\n" * 2, kind="bank", columns={"amount": "3+4"})


def test_whole_amounts_from_an_api_may_be_cents():
    text = "number,customer_name,amount_due,due_date\nN-1,Alderwood,80000,1771059600\n"
    assert (question(text).option, owed(text, units="minor")) == ("units", [800_00])


def test_a_name_is_preferred_to_an_id_and_a_company_to_its_contact():
    text = "Number,Customer,Customer Name,Contact,Phone,Due,Total\n1,cus_A1,Alderwood,Pat,555-0101,2026-02-14,5.00\n"
    unknown = text.replace("Customer Name", "Klantnaam").replace("Contact", "Attention")
    (told,) = parse(unknown, meanings={question(unknown).field: "customer"}).rows
    assert (told.customer, told.customer_key) == ("Alderwood", "cus_A1")
    (row,) = parse(text).rows
    assert (row.customer, row.customer_key, row.contacts[0].phone) == ("Alderwood", "cus_A1", "555-0101")


def test_a_row_for_each_contact_keeps_them_all():
    text = "Company,Contact,Role,Email,Language\nAlder,Pat,Payables,pat@a.example,French\n"
    text += "Alder,Sam,Buyer,sam@a.example,\n"
    (row,) = parse(text).rows
    assert (row.name, row.emails, row.language) == ("Alder", ("pat@a.example", "sam@a.example"), "fr")
    assert [(person.name, person.role) for person in row.contacts] == [("Pat", "Payables"), ("Sam", "Buyer")]


def banked(columns, *rows):
    lines = (f"2026-03-{13 + n},ACH {'ABCDEF'[n]},{row}\n" for n, row in enumerate(rows))
    return f"Date,Description,{columns}\n{''.join(lines)}"


def test_all_of_a_bank_rows_text_is_kept_and_an_account_number_is_no_name():
    text = banked("Amount,Counterparty,Name,Xq,Zr,Type", "12.00,NL02ABNA0123456789,Elzenhout,RE 2041,90412,Deposit")
    (row,) = parse(text).rows
    assert (row.payer_name, row.payer_account) == ("Elzenhout", "NL02ABNA0123456789")
    assert row.narration == "ACH A | RE 2041 | 90412 | Deposit"
    assert fate_of("Xq", text).startswith("text")


def test_a_bank_tables_amounts_are_those_that_its_balance_follows():
    text = banked("Amount,Xq,Zr,Balance", "200.00,6.10,193.90,293.90", "100.00,3.20,96.80,390.70")
    assert [row.amount for row in parse(text).rows] == [193_90, 96_80]
    assert fate_of("Xq", text) == "ignored: the balances prove the amounts without it"
    assert fate_of("Xq", banked("Amount,Xq", "200.00,300.00", "-50.00,250.00")) == "balance"


@pytest.mark.parametrize(
    ("table", "answer", "expected"),
    [
        (("Amount,Fee", "-35.00,0.50", "100.00,0.00"), {"meanings": {"Fee": "fee"}}, [-35_50, 100_00]),
        (("Amount,Xq", "-35.00,2026-03-14", "100.00,"), {"meanings": {"Xq": "booked"}}, [-35_00]),
        (("Amount,Xq", "-35.00,false", "100.00,true"), {"meanings": {"Xq": "pending"}}, [-35_00]),
        (("Amount,Status", "-35.00,Posted", "100.00,Broneeritud"), {"values": {"Broneeritud": "not_booked"}}, [-35_00]),
        (("Amount,Xq", "35.00,Ab", "100.00,Zu"), {"values": {"Xq:Ab": "out", "Xq:Zu": "in"}}, [-35_00, 100_00]),
        (("Amount,Xq", "35.00,Detail Debit", "9.00,Deposit"), {"values": {"Detail Debit": "out"}}, [-35_00, 9_00]),
        (("Amount,Xq", "-1.00,Ano", "2.00,Ano", "3.00,Ano", "4.00,Ceka"), {"meanings": {"Xq": "ignore"}}, None),
        (
            ("Amount,Status,Balance", "-1.00,Posted,9.00", "2.00,Posted,11.00", "3.00,Ceka,"),
            {"values": {"Ceka": "not_booked"}},
            [-1_00, 2_00],
        ),
    ],
)
def test_a_bank_column_that_may_change_the_cash_is_asked_about(table, answer, expected):
    assert question(banked(*table)).option in answer
    amounts = [row.amount for row in parse(banked(*table), **answer).rows]
    assert amounts == (expected or [-1_00, 2_00, 3_00, 4_00])


def test_every_row_that_is_not_loaded_is_accounted_for():
    text = banked("Amount,Status", "5.00,Posted", "-2.00,Pending") + "Total,,5.00,\nPage 1 of 1\n"
    aside = {rows.why: rows.first for rows in parse(text).layout.rows_set_aside}
    assert aside == {"pending or failed": [3], "a total": [4], "a heading or a note": [5]}


@pytest.mark.parametrize(
    "text",
    [
        "Document No.,Posting Date,Description,Quantity,Unit Price,Amount\nSI-1,2026-02-16,ACH set-up,2,20.00,40.00\n",
        "Date,Name,Num,Amount\n2026-02-16,Alderwood,SI-1001,40.00\n",
        "Date,Customer,Product,Amount\n2026-02-16,Alderwood,Bolts,40.00\n",
        "Date,Type,Name,Amount,Balance\n2026-02-16,Invoice,Alder,40.00,40.00\n2026-02-17,Payment,Alder,-9.00,31.00\n",
        "Date,Account,Memo,Debit,Credit\n2026-02-16,Receivables,Sale,40.00,\n2026-02-16,Sales,Sale,,40.00\n",
        "Date,Deposit No,Received From,Amount\n2026-02-16,771,Alderwood,40.00\n",
        "Date,Name,Invoice Number,Gross,Xq,Zr\n2026-02-16,Alderwood,2041,40.00,-1.50,38.50\n",
        "Name,Bill No,Bill Date,Due Date,Amount\nPaper Mill,B7,2026-01-16,2026-02-15,40.00\n",
        "Customer,Xq,Zr,Wv\nAlderwood,2041,2026-01-16,40.00\n",
    ],
)
def test_the_kind_is_a_question_where_only_a_word_or_two_decides_it(text):
    assert question(text).option == "kind"


def test_a_kind_that_a_person_had_to_give_is_remembered_and_an_evident_one_is_not():
    assert parse("Date,Name,Num,Amount\n2026-02-16,Alderwood,SI-1001,40.00\n", kind="bank").to_remember == Mapping()
    assert parse(banked("Amount", "5.00"), kind="bank").to_remember is None


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("Unpaid Bills\nName,Num,Due Date,Open Balance\nPaper Mill,7,2026-02-15,8.00\n", "owe to suppliers"),
        ("Vendor Name,Invoice No,Due Date,Amount\nPaper Mill,7,2026-02-15,8.00\n", "owe to suppliers"),
        (listed("Amount,Type", "8.00,Bill"), "owe to suppliers"),
        ("Estimates by Customer\n" + listed("Amount", "8.00"), "nobody owes yet"),
    ],
)
def test_payables_and_estimates_are_not_debts(text, words):
    with pytest.raises(Invalid, match=words):
        parse(text)


def test_a_subtotal_with_no_amount_ends_its_group_and_dr_means_owed_in_a_total():
    groups = "".join(f"{name},,,\n,{number},2026-01-15,9.00 Dr\nTotal {name},,,\n" for number, name in enumerate("AB"))
    titles = "Bills Receivable\n1-Apr-25 to 28-Feb-26\n,Num,Date,Pending Amount\n"
    parsed = parse(f"{titles}{groups}Grand Total,,,18.00 Dr\n")
    assert ([row.customer for row in parsed.rows], str(parsed.as_of)) == (["A", "B"], "2026-02-28")
    assert parsed.proofs == ["The rows sum to the report's total of 18.00 USD."]


@pytest.mark.parametrize(
    ("columns", "rows"),
    [("Alpha,Beta", ("550.00,100.00", "610.00,200.00")), ("Alpha,Status", ("550.00,Open", "610.00,Open"))],
)
def test_a_column_that_is_asked_about_is_not_called_useless(columns, rows):
    with pytest.raises(Unclear) as caught:
        parse(listed(columns, *rows))
    fates = {column.key: column for column in caught.value.layout.fates}
    assert fates["Alpha"].fate == "asked"
    assert not any("no use" in column.why for column in fates.values())
