"""Agings whose headers are not known, and whose customers stand in headings."""

from datetime import date

import pytest

from settle.files.options import Options, Unclear
from settle.files.reader import read
from settle.runtime.errors import Invalid
from tests.support.detail import ALDER, BIRCH, CEDAR, books
from tests.support.files import load

OWED = [("Alder Inc", "7101", "1200.00"), ("Birch LLC", "7102", "830.50"), ("Cedar Co", "7103", "415.25")]
TITLE = "Open receivables\nAs of 2026-03-01\n"


def grouped(heading):
    groups = (
        f"{heading.format(name=name, code=f'C-10{at}')}\n{number},2026-02-13,2026-03-15,{amount}\n"
        f"Customer total,,,{amount}\n"
        for at, (name, number, amount) in enumerate(OWED)
    )
    return f"{TITLE}Invoice,Date,Due date,Balance\n{''.join(groups)}Grand total,,,2445.75\n"


def customers(table):
    return [(row.customer_key, row.customer) for row in read(table.encode(), Options()).rows]


@pytest.mark.parametrize("heading", ["{code} {name}", "Customer: {code} - {name}", "{name} ({code}),Phone: 555 0142"])
def test_a_code_in_every_heading_is_the_customers_id(heading):
    assert customers(grouped(heading)) == [("C-100", "Alder Inc"), ("C-101", "Birch LLC"), ("C-102", "Cedar Co")]


@pytest.mark.parametrize(
    "heading",
    ["{code},{name},,Phone: (614) 555-0142", ",0{code},{name},614-555-0142", "{name},,,Credit limit: 5000 (2 holds)"],
)
def test_a_heading_may_spill_into_the_columns_of_dates_and_amounts(heading):
    assert [name for _, name in customers(grouped(heading))] == ["Alder Inc", "Birch LLC", "Cedar Co"]


@pytest.mark.parametrize("heading", ["Dana Whitlock,{name},614-555-0142", "{code},Dana Whitlock,{name}"])
def test_a_contact_to_the_left_of_the_customer_is_not_taken_for_it(heading):
    assert [name for _, name in customers(grouped(heading))] == ["Alder Inc", "Birch LLC", "Cedar Co"]


def test_an_invoice_with_no_date_is_not_taken_for_a_heading():
    table = grouped("{code},{name},,Phone: (614) 555-0142")
    table = table.replace("C-101,Birch LLC,,Phone: (614) 555-0142\n7102,2026-02-13,2026-03-15", "7102,,Rush order")
    with pytest.raises(Invalid, match="Row 7"):
        customers(table)


def test_a_number_in_only_some_names_is_part_of_them():
    assert customers(grouped("{name}").replace("Alder", "1200 Alder"))[0] == ("", "1200 Alder Inc")


def test_a_customer_that_was_loaded_with_its_code_stays_one_customer(found):
    org, whole = found(), grouped("{code} {name}")
    before = len(org.all("customers"))
    only_alder = f"{TITLE}Invoice,Date,Due date,Balance\nC-100 Alder Inc\n7101,2026-02-13,2026-03-15,1200.00\n"
    for number, table in enumerate((only_alder, whole, f"{only_alder}\n")):
        load(org, table, f"aging {number}", partial=True)
    assert (len(org.all("customers")) - before, len(org.all("invoices"))) == (3, 3)


def flat(more_headers, *more):
    rows = (
        f"{name},{number},001,2026-02-1{number[3]},2026-03-1{number[3]},{cells}\n"
        for (name, number, _), cells in zip(OWED, more, strict=True)
    )
    return f"{TITLE}P,Q,R,Date,T,{more_headers}\n{''.join(rows)}".encode()


def test_the_customer_the_number_the_due_date_and_the_balance_are_known_by_their_cells():
    rows = read(flat("U,V", "1200.00,1200.00", "830.50,30.50", "415.25,415.25"), Options()).rows
    assert (rows[1].customer, rows[1].number, rows[1].due_on) == ("Birch LLC", "7102", date(2026, 3, 12))
    assert (rows[1].amount, rows[1].open_amount) == (830_50, 30_50)


def test_an_amount_that_may_be_a_payment_is_a_question():
    with pytest.raises(Unclear, match="amount still owed"):
        read(flat("U,V", "1200.00,200.00", "830.50,30.50", "415.25,15.00"), Options())


def test_a_list_of_contacts_under_unknown_headers_is_known_by_the_customers_on_the_books():
    rows = (f"{at},C2000{at},{name},555-010{at},ap@{at}.example\n" for at, name in enumerate((ALDER, BIRCH, CEDAR), 1))
    table = f"#,P,Q,Telephone 1,R\n{''.join(rows)}".encode()
    _, birch, _ = read(table, Options(), look_up=books()).rows
    assert (birch.name, birch.emails, birch.contacts[0].phone) == (BIRCH, ("ap@2.example",), "555-0102")
    with pytest.raises(Unclear, match="What kind of file"):  # with no books, they may as well be suppliers
        read(table, Options())


def test_a_heading_may_have_the_code_in_its_own_column_and_the_name_over_the_numbers():
    groups = (
        f"120{at},{name},,,\n,{number},2026-02-13,2026-03-15,{amount}\n,Customer total:,,,{amount}\n"
        for at, (name, number, amount) in enumerate(OWED)
    )
    table = (
        f"{TITLE}Customer No.,Customer Name / Document No.,Date,Due date,Balance\n{''.join(groups)},Total:,,,2445.75\n"
    )
    rows = read(table.encode(), Options()).rows
    assert [(row.customer, row.number) for row in rows] == [(name, number) for name, number, _ in OWED]
    assert [row.customer_key for row in rows] == ["1200", "1201", "1202"]


def test_orders_that_all_have_an_invoice_number_and_a_balance_are_invoices_unless_others_are_called_so():
    table = "Customer,Type,Date,Invoice,Due date,Balance\n"
    table += "".join(f"{name},Sales order,2026-02-13,{number},2026-03-15,{owed}\n" for name, number, owed in OWED)
    assert [row.open_amount for row in read(table.encode(), Options()).rows] == [1200_00, 830_50, 415_25]
    with pytest.raises(Unclear, match="What does 'Sales order' mean"):
        read(table.replace("Sales order", "Invoice", 1).encode(), Options())
