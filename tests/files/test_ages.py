"""Knowing an aging by its arithmetic, whatever its headers."""

from datetime import date, timedelta

import pytest

from settle.files.options import Options, Unclear
from settle.files.reader import read

AS_OF = date(2026, 3, 31)
NAMES = ["Alder Inc", "Birch LLC", "Cedar Co"]
INVOICES = [
    (
        NAMES[at % 3],
        f"{7100 + at}",
        AS_OF - timedelta(4 + 11 * at),
        AS_OF - timedelta(11 * at - 26),
        100_00 + 37_13 * at,
    )
    for at in range(12)
]
MEANT = [(name, number, owed) for name, number, _, _, owed in INVOICES]


def spread(due, owed, order=(0, 1, 2, 3)):
    age = min(max((AS_OF - due).days + 29, 0) // 30, 3)
    return ",".join(f"{owed / 100:.2f}" if age == place else "" for place in order)


def loaded(text, **options):
    return [(row.customer, row.number, row.open_amount) for row in read(text.encode(), Options(**options)).rows]


def coded(order=(0, 1, 2, 3)):
    rows = (f"{name},{number},{on},{due},{spread(due, owed, order)}\n" for name, number, on, due, owed in INVOICES)
    return f"ccompany,cinvno,dinvoice,ddue,n0,n1,n2,n3\n{''.join(rows)}"


def test_columns_that_sort_the_rows_by_date_are_ages():
    assert loaded(coded()) == MEANT


def test_columns_that_do_not_get_older_to_the_right_are_not():
    with pytest.raises(Unclear):
        loaded(coded(order=(3, 2, 1, 0)))


@pytest.mark.parametrize("one_is_paid", [False, True])
def test_days_past_due_that_all_end_on_one_day_show_that_every_row_is_open(one_is_paid):
    rows = [
        f"{name},{number},{on},{due},{(AS_OF - due).days},{owed / 100:.2f}" for name, number, on, due, owed in INVOICES
    ]
    rows += ["Alder Inc,7050,2026-01-05,2026-02-04,3,55.00"] * one_is_paid  # its count stopped at its payment
    text = "Name,Document,Doc. Date,Net due dt,Arrear,Amt in loc.cur.\n" + "\n".join(rows) + "\n"
    if one_is_paid:
        with pytest.raises(Unclear):
            loaded(text)
    else:
        assert loaded(text) == MEANT


@pytest.mark.parametrize(
    "rows",
    [
        "Alder Inc,7101,Invc,2026-03-05,900.00,900.00,\nAlder Inc,7101,Pmt,2026-03-20,-300.00,-300.00,",
        "Alder Inc,7101,INV,2026-03-05,900.00,,\nAlder Inc,7101,CSH,2026-03-20,-300.00,600.00,",
    ],
)
def test_a_payment_that_is_listed_under_its_invoice_lowers_it(rows):
    text = f"Aging as of 2026-03-31\nCustomer,Invoice,Type,Date,Amount,Current,31-60\n{rows}\nTotal,,,,,600.00,\n"
    (row,) = read(text.encode(), Options()).rows
    assert (row.amount, row.open_amount, row.issued_on) == (900_00, 600_00, date(2026, 3, 5))


@pytest.mark.parametrize(("applied_to", "owed"), [("7101", [600_00]), ("0", [900_00, -300_00])])
def test_a_payment_under_its_own_number_lowers_the_invoice_that_it_names(applied_to, owed):
    rows = f"Alder Inc,7101,7101,2026-03-05,900.00,\nAlder Inc,5566,{applied_to},2026-03-20,-300.00,"
    text = f"Aging as of 2026-03-31\nCustomer,Doc No,Apply-To,Date,Current,31-60\n{rows}\n"
    assert [left for *_, left in loaded(text)] == owed


def test_an_ages_heading_may_carry_the_total_of_its_rows():
    text = """Aging as of 2026-03-31
Date,Due Date,Transaction#,Customer Name,Balance Due
1 - 15 Days,,,,300.00
2026-02-20,2026-03-22,INV-7101,Alder Inc,100.00
2026-02-21,2026-03-23,INV-7102,Birch LLC,200.00
Current,,,,50.00
2026-03-20,2026-04-19,INV-7103,Alder Inc,50.00
Total,,,,350.00
"""
    assert [owed for *_, owed in loaded(text)] == [100_00, 200_00, 50_00]


@pytest.mark.parametrize(("code_of_the_last", "is_asked"), [("I", False), ("V", True)])
def test_a_code_that_only_tells_credit_from_invoices_is_no_question(code_of_the_last, is_asked):
    rows = [f"{name},{number},{on},{due},{owed / 100:.2f},I" for name, number, on, due, owed in INVOICES]
    rows[0], rows[-1] = "Alder Inc,7001,2026-03-01,2026-03-01,-20.00,C", rows[-1][:-1] + code_of_the_last
    text = "Customer,Invoice,Date,Due Date,Balance,Cde\n" + "\n".join(rows) + "\n"
    if is_asked:
        with pytest.raises(Unclear, match="Cde"):
            loaded(text)
    else:
        assert loaded(text)[1:] == MEANT[1:]


@pytest.mark.parametrize(
    ("rest", "owed"),
    [
        ("2026-03-20,,,-300.00,", [600_00]),
        ("2026-03-20,PMT,-300.00,-300.00,", [900_00, -300_00]),
        ("2026-03-20,,,,-300.00", [900_00, -300_00]),
        ("2026-03-01,,,-300.00,", [900_00, -300_00]),
    ],
)
def test_a_payment_with_no_type_or_amount_of_its_own_lowers_the_invoice_above_it(rest, owed):
    rows = f"Alder Inc,7101,2026-03-05,INV,900.00,900.00,\nAlder Inc,P5566,{rest}"
    text = f"Aging as of 2026-03-31\nCustomer,Doc No,Date,Type,Amount,Current,31-60\n{rows}\n"
    assert [left for *_, left in loaded(text)] == owed


def test_a_transaction_number_beside_a_reference_is_asked_about():
    rows = [
        f"{name},{90 + at}17,{number},{on},{owed / 100:.2f}" for at, (name, number, on, _, owed) in enumerate(INVOICES)
    ]
    text = "\n".join(["Aging as of 2026-03-31", "Customer,Trans. No.,Reference No.,Date,Balance", *rows])
    with pytest.raises(Unclear, match="Two columns may hold the invoice number"):
        loaded(text)


def test_two_columns_that_sort_the_rows_by_age_and_add_up_to_the_balance_are_ages():
    rows = [
        "Alder Inc,7101,2026-01-05,2026-02-04,90.00,0.00,90.00",
        "Birch LLC,7102,2026-03-20,2026-04-19,55.00,55.00,0.00",
    ]
    text = "\n".join(["Customer,Invoice,Date,Due Date,Open Amt,Fresh,Stale", *rows])
    assert [owed for *_, owed in loaded(text)] == [90_00, 55_00]


def test_an_aging_whose_headings_stand_in_its_columns_of_dates_is_read():
    header, names = (
        "Tran ID,Tran Date,Due Date,Balance,Current,Over 30",
        ("Alder Inc", "Birch LLC", "Cedar Co", "Elm Ltd"),
    )
    rows = (
        f"Customer:,C{at}01,{name},,,\n710{at}-IN,2026-03-05,2026-04-04,9.00,9.00,\n"
        f"720{at}-IN,2026-03-05,2026-04-04,5.00,5.00,"
        for at, name in enumerate(names)
    )
    assert [owed for *_, owed in loaded("\n".join(["Aging as of 2026-03-31", header, *rows]))] == [9_00, 5_00] * 4


def test_a_word_before_every_customers_code_is_no_part_of_its_name():
    names = ["Alder Inc", "Birch LLC", "Cedar Co", "Elm Ltd"]
    rows = (f"CUSTOMER 00487{at}  {name},,,\n710{at},2026-03-05,2026-04-04,9.00" for at, name in enumerate(names))
    text = "\n".join(["Aging as of 2026-03-31", "Invoice No,Inv Date,Due Date,Open Amt", *rows])
    found = read(text.encode(), Options()).rows
    assert [(row.customer_key, row.customer) for row in found] == [
        (f"00487{at}", name) for at, name in enumerate(names)
    ]


def test_of_two_columns_of_ids_the_orders_is_not_the_invoice_number():
    rows = [f"{name},LV{number},28{number}-1,{on},{due},{owed / 100:.2f}" for name, number, on, due, owed in INVOICES]
    text = "\n".join(["Aging as of 2026-03-31", "Customer,Paper,Order-Rel,Date,Due Date,Open Amt", *rows])
    assert [row.number for row in read(text.encode(), Options()).rows] == [f"LV{invoice[1]}" for invoice in INVOICES]


@pytest.mark.parametrize("heading", ["{code} - {name}", "{name} ({code})", "00{at}095 {name}   208-555-016{at}   N30"])
def test_a_heading_gives_only_the_customers_name(heading):
    names = {"ALDER1": "Alder Inc", "BIRCH2": "Birch LLC", "CEDAR10": "Cedar Co", "ELM11": "Elm Ltd"}
    rows = (
        f"{heading.format(code=code, name=name, at=at)},,,,\n,710{at},2026-03-05,2026-04-04,9.00"
        for at, (code, name) in enumerate(names.items())
    )
    text = "\n".join(["Aging as of 2026-03-31", "Customer / Number,Invoice No,Inv Date,Due Date,Open Amt", *rows])
    assert [row.customer for row in read(text.encode(), Options()).rows] == list(names.values())
