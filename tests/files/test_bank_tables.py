"""Bank exports as tables, in the layouts that banks use and the ways that people save them."""

from datetime import date

import pytest
from hypothesis import given
from hypothesis import strategies as st

from settle.files.options import Options, Unclear
from settle.files.reader import read
from settle.runtime.errors import Invalid
from tests.support import files

HEADER = "Date,Description,Amount\n"
TWO_LINES = [("2026-03-13", 1_250_00), ("2026-03-16", -35_50)]


def parse(content, **options):
    return read(content.encode() if isinstance(content, str) else content, Options(**{"kind": "bank", **options}))


def lines(content, **options):
    parsed = parse(content, **options)
    assert parsed.disagreements == []
    return sorted((str(row.booked_on), row.amount) for row in parsed.rows)


def question(content, **options):
    with pytest.raises(Unclear) as caught:
        parse(content, **options)
    return caught.value.question


LAYOUTS = {
    "a summary above the header": """Description,,Summary Amt.
Beginning balance as of 03/01/2026,,"100.00"
Total credits,,"1,250.00"
Total debits,,"-35.50"
Ending balance as of 03/16/2026,,"1,314.50"

Date,Description,Amount,Running Bal.
03/01/2026,Beginning balance as of 03/01/2026,,"100.00"
03/13/2026,"ALDERWOOD DES:PAYABLES","1,250.00","1,350.00"
03/16/2026,"Monthly fee","-35.50","1,314.50"
""",
    "a sign word, and a cell too many": """Details,Posting Date,Description,Amount,Type,Balance,Check or Slip #
DEBIT,03/16/2026,"FEE",-35.50,FEE_TRANSACTION,1314.50,,
CREDIT,03/13/2026,"ORIG CO NAME:ALDERWOOD",1250.00,ACH_CREDIT,1350.00,,
""",
    "no header": '"03/13/2026","1250.00","*","","ALDERWOOD"\n"03/16/2026","-35.50","*","1044","CHECK # 1044"\n',
    "no header, debits and credits proved by the balance": """03/12/2026,OPENING DEPOSIT,,0.00,100.00
03/13/2026,ALDERWOOD,,1250.00,1350.00
03/16/2026,FEE,35.50,,1314.50
""",
    "unknown headers": "Päev;Selgitus;Rahasumma\n13.03.2026;Arve 2041;1250,00\n16.03.2026;Tasu;-35,50\n",
    "a sign column": """"Datum";"Naam / Omschrijving";"Rekening";"Tegenrekening";"Af Bij";"Bedrag (EUR)";"Mededelingen"
"20260316";"Kosten";"NL20INGB0001234567";"";"Af";"35,50";""
"20260313";"Elzenhout BV";"NL20INGB0001234567";"NL91ABNA0417164300";"Bij";"1250,00";"Factuur 2041"
""",
    "a type column for the sign": "Date,Memo,Amount,Transaction Type\n3/13/26,A,1250,credit\n3/16/26,B,35.5,debit\n",
    "parentheses": HEADER + 'Mar 13 2026,A,"$1,250.00"\n16 March 2026,B,($35.50)\n',
    "a trailing minus": "Buchungstag;Verwendungszweck;Betrag\n13.03.26;A;1.250,00\n16.03.26;B;35,50-\n",
    "marks after the amounts": HEADER + '13-Mar-26,A,"1,250.00 Cr"\n16-Mar-26,B,35.50(Dr)\n',
    "debits with a minus": "Date;Libellé;Débit;Crédit\n13/03/2026;VIR;;+1 250,00\n16/03/2026;FRAIS;−35,50;\n",
    "zeros in the unused column": "Txn Date\tRemarks\tDebit\tCredit\n"
    "13/03/2026\tA\t0.00\t1,250.00\n16/03/2026\tB\t35.50\t0.00\n",
    "a fee that the balance shows is extra": """Type,Started Date,Completed Date,Description,Amount,Fee,State,Balance
TOPUP,2026-03-12 10:00:00,2026-03-13 10:00:00,A,1250.00,0.00,COMPLETED,1250.00
TRANSFER,2026-03-16 10:00:00,2026-03-16 10:00:00,B,-35.00,0.50,COMPLETED,1214.50
CARD_PAYMENT,2026-03-16 11:00:00,,C,-9.00,0.00,PENDING,
CARD_PAYMENT,2026-03-16 12:00:00,,D,-9.00,0.00,REVERTED,
""",
    "totals and a footer": HEADER + '2026-03-13,A,1250\n2026-03-16,B,-35.5\nTotal,,"1,214.50"\n\nPage 1 of 1\n',
    "a total with no label": HEADER + "2026-03-13,A,1250\n2026-03-16,B,-35.5\n,,1214.50\n",
    "a header on each page, and rules": f"sep=,\n{HEADER}---,---,---\n2026-03-13,A,1250\n{HEADER}2026-03-16,B,-35.5",
    "a header in two rows": "Posting,,Money,Money\nDate,Details,In,Out\n2026-03-13,A,1250,\n2026-03-16,B,,35.5\n",
    "a summary under the lines": "Date,Narration,Withdrawal Amt.,Deposit Amt.\n***,***,***,***\n13/03/26,A,,1250.00\n"
    "16/03/26,B,35.50,\nSTATEMENT SUMMARY :-\nOpening Balance,,Debits,Credits\n100.00,,35.50,1250.00\n",
    "a balance under the lines": "Datum;Text;Soll;Haben\n13.03.26;A;;1250\n16.03.26;B;-35,50;\nKontostand;;9,00;EUR\n",
    "cells kept as text": HEADER + '="2026-03-13",A,="1250.00"\n="2026-03-16",B,="-35.50"\n',
    "spreadsheet day numbers": HEADER + "46094,A,1250\n46097,B,-35.5\n",
    "a web page named .xls": """<html><table><tr><td colspan=3>Statement</td></tr><tr><th>Date<th>Details<th>Amount
<tr><td>13/03/2026<td>A<br>B<td>1,250.00<tr><td>16/03/2026<td>C<td>-35.50</table></html>""",
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_each_layout_gives_the_same_lines(layout):
    assert [line for line in lines(LAYOUTS[layout]) if line[1]] == TWO_LINES


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("ending", ["\n", "\r\n", "\r"])
def test_encodings_and_line_ends_change_nothing(encoding, ending):
    (row,) = parse(f"{HEADER}2026-03-13,Café Möller,£12.50\n".replace("\n", ending).encode(encoding)).rows
    assert (row.narration, row.amount, row.currency) == ("Café Möller", 12_50, "GBP")


def test_a_korean_export_in_its_legacy_encoding():
    text = "거래일시,적요,보낸분/받는분,출금액(원),입금액(원),잔액(원)\n"
    text += '26.03.12 10:41,입금,우아한형제들,0,"1,284,350","1,300,000"\n'
    (row,) = parse(text.encode("cp949")).rows
    assert (row.booked_on, row.amount, row.currency, row.payer_name) == (
        date(2026, 3, 12),
        1284350,
        "KRW",
        "우아한형제들",
    )


STYLES = {
    "1,234.50": lambda n: f"{abs(n) // 100:,}.{abs(n) % 100:02}",
    "1.234,50": lambda n: f"{abs(n) // 100:,}".replace(",", ".") + f",{abs(n) % 100:02}",
    "1 234,50": lambda n: f"{abs(n) // 100:,}".replace(",", "\u202f") + f",{abs(n) % 100:02}",
    "1'234.50": lambda n: f"{abs(n) // 100:,}".replace(",", "’") + f".{abs(n) % 100:02}",
    "1234.5": lambda n: files.decimal(abs(n)).rstrip("0").rstrip("."),
}


@given(
    st.lists(st.tuples(st.dates(date(2001, 1, 1), date(2030, 1, 1)), st.integers(-(10**10), 10**10)), min_size=1),
    st.sampled_from(sorted(STYLES)),
    st.sampled_from(["-{}", "({})", "{}-", "-€{}", "−{} EUR"]),
    st.sampled_from(["%d/%m/%Y", "%m/%d/%Y", "%d.%m.%Y", "%Y%m%d", "%d %b %Y", "%b %d, %Y", "%Y-%m-%dT23:59:00-11:00"]),
    st.sampled_from(",;\t|"),
)
def test_any_spelling_is_read_exactly_or_asked_about(rows, style, minus, dates, separator):
    cells = [(f"{day:{dates}}", "x", (minus if n < 0 else "{}").format(STYLES[style](n))) for day, n in rows]
    text = "".join(separator.join(f'"{cell}"' for cell in row) + "\n" for row in [("Date", "Memo", "Amount"), *cells])
    try:
        assert lines(text) == sorted((str(day), amount) for day, amount in rows)
    except Unclear as unclear:
        assert unclear.question.option == "date_order" and all(day.day <= 12 for day, _ in rows)


def test_indian_grouping():
    assert lines(HEADER + '2026-03-13,A,"₹12,33,701.15"\n') == [("2026-03-13", 12_33_701_15)]


def test_two_readings_of_a_date_are_both_named():
    asked = question(HEADER + "01/02/2026,A,1.00\n")
    assert [(choice.value, choice.label[-16:]) for choice in asked.choices] == [
        ("dmy", "01 February 2026"),
        ("mdy", " 02 January 2026"),
    ]


def test_a_running_balance_proves_the_date_order():
    text = "Date,Memo,Amount,Balance\n09/01/2026,A,5.00,5.00\n02/02/2026,B,1.00,6.00\n03/02/2026,C,2.00,8.00\n"
    assert lines(text)[0] == ("2026-01-09", 5_00)


def test_a_point_before_three_digits_is_asked_about():
    text = "Datum;Text;Betrag\n13.03.2026;A;1.250\n"
    assert [choice.label for choice in question(text).choices] == ["1.25 USD", "1,250.00 USD"]
    assert lines(text, decimal="comma") == [("2026-03-13", 1_250_00)]
    assert lines(HEADER + '2026-03-13,A,"1,250"\n') == [("2026-03-13", 1_250_00)]


def test_a_balance_gives_unsigned_amounts_their_signs():
    text = "Date,Memo,Amount,Balance\n2026-03-13,A,1250.00,1350.00\n2026-03-16,B,35.50,1314.50\n"
    assert question(text).option == "oldest_line"
    assert lines(text, oldest_line="in") == TWO_LINES


def test_a_row_of_text_continues_the_line_above_and_a_shop_named_total_is_a_line():
    text = HEADER + "2026-03-13,WIRE,1250.00\n,INV 2041,\n2026-03-16,TOTAL,-35.50\n"
    assert [row.narration for row in parse(text).rows] == ["WIRE INV 2041", "TOTAL"]


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (
            "Date,Memo,Amount,Balance\n2026-03-13,A,5,5\n2026-03-14,B,5,10\n2026-03-15,C,5,16\n",
            "Row 4, column 'Balance'",
        ),
        (HEADER + "2026-03-13,A,5.00\nTotal,,6.00\n", "'6.00' is not the total"),
        (HEADER + "2026-03-13,Opening balance,1\n2026-03-13,A,5\n2026-03-13,Closing balance,7\n", "difference of 1.00"),
    ],
)
def test_a_table_that_disagrees_with_itself_says_where(text, words):
    assert words in parse(text).disagreements[0]


@pytest.mark.parametrize(
    ("row", "words"),
    [
        ("2026-03-14,B,12O.00", "Row 3, column 'Amount': '12O.00' is not an amount"),
        ("2026-03-14,B,1.005", "'1.005' is not an amount of USD"),
        ("2026-03-14,B,1.2E+3", "'1.2E\\+3'"),
        ("2026-03-14,B,#REF!", "'#REF!'"),
        ('2026-03-14,B,"1,50"', "'1,50' is not an amount of USD with a decimal point"),
        ("2026-03-14,B,", "Row 3, column 'Amount': a blank"),
        ("2026-02-30,B,1.00", "Row 3, column 'Date': '2026-02-30' is not a date"),
        (",B,1.00", "Row 3, column 'Date': a blank"),
        ("2026-03-14,B,1,250.00", "Row 3 has '250.00' beyond the last column"),
        ('2026-03-14,"B,1.00', "cut off"),
        ("2026-03-14,B", "cut off"),
    ],
)
def test_one_bad_row_is_named(row, words):
    with pytest.raises(Invalid, match=words):
        parse(f"{HEADER}2026-03-13,A,10.00\n{row}")


def test_columns_that_cannot_be_told_apart_are_asked_for():
    text = "When,What,Left,Right\n2026-03-13,A,,1250.00\n2026-03-16,B,35.50,\n"
    assert (question(text).option, question(text).field) == ("columns", "amount")
    assert lines(text, columns={"debit": "Left", "credit": "4"}) == TWO_LINES


def test_a_workbook_mixes_typed_cells_with_text_and_may_hold_other_sheets():
    rows = [["Datum", "Text", "Betrag"], [date(2026, 3, 13), "A", "1.250,00"], ["16.03.2026", "B", -35.3 - 0.2]]
    assert lines(files.workbook(Notes=[["Exported by the bank"]], March=rows)) == TWO_LINES
    both = files.workbook(March=rows, April=rows[:2])
    assert [choice.value for choice in question(both).choices] == ["March", "April"]
    assert lines(both, sheet="April") == TWO_LINES[:1]


def test_a_dated_row_with_no_amount_is_a_note_only_between_balances_that_follow():
    rows = ["2026-03-13,A,1250.00,1250.00", "2026-03-14,YOUR RATE HAS CHANGED,,", "2026-03-16,B,-35.50,1214.50"]
    header = "Date,Memo,Amount,Balance\n"
    assert lines(header + "\n".join(rows)) == TWO_LINES
    with pytest.raises(Invalid, match="Row 2, column 'Amount': a blank"):
        parse(header + "\n".join([rows[1], *rows[::2]]))


def test_a_korean_header_over_many_rows_of_digits_is_still_korean():
    text = "거래일자,입금액,출금액\n" + "2026-03-12,1284350,0\n" * 500
    assert len(lines(text.encode("cp949"), currency="KRW")) == 500


def test_a_card_that_prints_charges_as_positive_is_asked_about():
    marked = "Date,Type,Memo,Amount\n2026-03-13,CREDIT,A,-1250.00\n2026-03-16,DEBIT,B,35.50\n"
    assert "signs contradict the types" in question(marked).text
    assert lines(marked, sign="out") == TWO_LINES
    unmarked = "Date,Card Member,Description,Amount\n2026-03-16,J DOE,B,35.50\n"
    assert question(unmarked).option == "sign"
    assert lines(unmarked, sign="out") == TWO_LINES[1:]


def test_unsigned_amounts_under_no_header_are_asked_about_and_signed_columns_are_not():
    assert question("16 Mar 26,Fuel stop,,35.50\n").option == "sign"
    pair = "3/13/2026,Alderwood,,+$1250.00,$9.00\n3/16/2026,Check 122,-$35.50,,$7.00\n"
    assert (question(pair).field, lines(pair, meanings={"5": "ignore"})) == ("5", TWO_LINES)


def test_a_foreign_amount_is_not_the_amount_and_valuta_may_be_the_currency():
    (row,) = parse("Datum;Belopp (foreign);Belopp;Valuta\n2026-03-13;9,00;100,00;SEK\n").rows
    assert (row.amount, row.currency) == (100_00, "SEK")


@pytest.mark.parametrize("merchant", ["", "Staples"])
def test_an_accounts_credits_are_no_cards_charges_though_it_has_a_column_for_merchants(merchant):
    table = f"""Date,Type,Description,Merchant name,Amount
        2026-03-02,Credit,ALDERWOOD PAYABLES,,450.00
        2026-03-02,Deposit,LBX 0936114,,7917.11
        2026-03-03,Debit,SUPPLIES,{merchant},-88.84
        """
    assert [row.amount for row in read(table.encode(), Options()).rows] == [450_00, 7_917_11, -88_84]
