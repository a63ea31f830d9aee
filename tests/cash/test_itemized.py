"""Remittances with an amount on each row: deductions, chargebacks, credit memos and payment services' notices."""

import random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from settle.books.receivables import Remittance
from settle.cash.rules.remittance_matching import Remittances
from tests.support.cash import ALDER, BIRCH, invoices, item, remit
from tests.support.paper_company import PaperCompany


@pytest.fixture
def paper(paper):
    invoices(paper, "alder", {"7301": 1_500_00, "7302": 640_35})
    return paper


def pay(paper, *rows, payer=ALDER):
    """Each row is a number, an amount, and perhaps a code and a deduction."""
    lines = [dict(zip(("number", "amount", "reason", "deduction"), row, strict=False)) for row in rows]
    key, total = f"p{len(paper.all('payments'))}", sum(row[1] for row in rows)
    remit(paper, key, total, lines, payer_name=payer, reference="66012")
    paper.payment(key, total, "", "CHECK 66012")
    paper.run()
    return paper.applied(key)


def deductions(paper):
    numbers = {invoice["id"]: invoice["number"] for invoice in paper.all("invoices")}
    return [
        (numbers.get(short_pay["about_invoice_id"]), short_pay["amount"], short_pay["code"], short_pay["claim_number"])
        for short_pay in paper.all("short-pays")
    ]


def test_a_deduction_in_a_column_keeps_its_code(paper):
    assert pay(paper, ("7301", 1_500_00), ("7302", 600_35, "A4 late", 40_00)) == {"7301": 1_500_00, "7302": 600_35}
    assert deductions(paper) == [("7302", 40_00, "A4 late", "")]


def test_each_negative_row_under_an_invoices_number_is_a_deduction_of_its_own(paper):
    pay(paper, ("7302", -15_00, "price"), ("7301", 1_500_00), ("7302", 640_35), ("7302", -25_00, "damaged"))
    assert deductions(paper) == [("7302", 15_00, "price", ""), ("7302", 25_00, "damaged", "")]


def test_a_chargeback_stays_open_on_the_largest_invoice_until_it_is_paid_back(paper):
    assert pay(paper, ("7301", 1_500_00), ("7302", 640_35), ("DM-5521", -90_00, "fine")) == {
        "7301": 1_410_00,
        "7302": 640_35,
    }
    assert deductions(paper) == [(None, 90_00, "fine", "DM-5521")]
    paper.invoice("7303", "alder", 70_00)
    assert pay(paper, ("7303", 70_00), ("DM-5521", 90_00)) == {"7303": 70_00, "7301": 90_00}


def test_a_chargeback_among_the_invoices_stays_open_on_the_one_that_it_is_printed_under(paper):
    applied = pay(paper, ("7302", 640_35), ("DM-5521", -90_00, "fine"), ("7301", 1_500_00))
    assert applied == {"7301": 1_500_00, "7302": 550_35} and deductions(paper) == [(None, 90_00, "fine", "DM-5521")]


def test_a_deduction_from_an_invoice_that_was_paid_before_is_about_that_invoice(paper):
    pay(paper, ("7302", 640_35))
    assert pay(paper, ("7301", 1_500_00), ("7302", -30_00, "returns")) == {"7301": 1_470_00}
    assert deductions(paper) == [("7302", 30_00, "returns", "7302")]


def test_an_invoice_that_is_deducted_in_full_loses_its_deduction_with_the_undo(paper):
    pay(paper, ("7301", 1_500_00), ("7302", 0, "no delivery", 640_35))
    assert deductions(paper) == [("7302", 640_35, "no delivery", "")]
    paper.unapply("p0")
    assert deductions(paper) == []


def test_an_earned_discount_beside_a_deduction_is_no_part_of_it(paper):
    paper.invoice("7303", "alder", 1_000_00, discount={"basis_points": 200, "until": "2026-03-01"})
    pay(paper, ("7303", 930_00, "freight", 50_00))
    assert (deductions(paper), paper.open_amount("7303")) == ([("7303", 50_00, "freight", "")], 50_00)


@pytest.mark.parametrize("by_remittance", [True, False])
def test_a_credit_memo_that_is_taken_twice_is_explained_as_that(paper, by_remittance):
    paper.credit_note("CM-88", "alder", 35_00)
    pay(paper, ("7301", 1_500_00), ("CM-88", -35_00))
    assert paper.open_amount("7301") == 0
    if by_remittance:
        pay(paper, ("7302", 640_35), ("CM-88", -35_00))
    else:
        paper.payment("again", 605_35, ALDER, "INV 7302 LESS CM-88")
        paper.run()
    (short,) = paper.all("short-pays")
    assert (short["amount"], short["note"]) == (
        35_00,
        "Credit memo CM-88 was already used, so $35.00 of it is taken twice.",
    )


def test_a_payers_own_invoice_is_never_called_another_customers(paper):
    paper.payment("p", 70_00, ALDER, "LESS 7301")
    paper.run()
    assert "is an invoice of" not in item(paper, "p")["detail"]


def test_a_row_whose_invoice_comes_later_is_paid_then(paper):
    assert pay(paper, ("7301", 1_500_00), ("7390", 210_00)) == {"7301": 1_500_00}
    paper.invoice("7390", "alder", 210_00)
    paper.run()
    assert paper.applied("p0") == {"7301": 1_500_00, "7390": 210_00} and paper.work() == []


@pytest.mark.parametrize(
    ("payer", "second", "applied"), [("KESTREL", 77_10, 2), ("KESTREL", 70_00, 0), (BIRCH, 77_10, 1)]
)
def test_only_a_stranger_who_pays_to_the_cent_pays_for_several_customers(paper, payer, second, applied):
    paper.invoice("8401", "birch", 77_10)
    assert len(pay(paper, ("7302", 640_35), ("8401", second), payer=payer)) == applied


@pytest.mark.parametrize(
    ("originator", "named", "applied"),
    [("PAYFLOW INC", ALDER, True), ("PAYROLL CO", ALDER, False), ("PAYFLOW INC", BIRCH, False), ("", ALDER, False)],
)
def test_a_services_notice_counts_only_for_its_own_line_and_the_named_payers_invoices(
    paper, originator, named, applied
):
    remit(paper, "n", 1_000_35, {"7301": 360_00, "7302": 640_35}, payer_name=named)
    paper.change(paper.books.first(Remittance), via="payflow.example")
    paper.payment("p", 1_000_35, originator, "MULTIPLE")
    paper.run()
    assert bool(paper.applied("p")) == applied and paper.all("beliefs") == []


@pytest.mark.parametrize(("narration", "applied"), [("SENT VIA PAYFLOW", True), ("PAYFLOW PARTS ORDER", False)])
def test_a_line_in_the_payers_name_bears_a_notice_out_if_it_came_via_its_service(paper, narration, applied):
    remit(paper, "n", 900_35, {"7301": 260_00, "7302": 640_35}, payer_name=ALDER)
    paper.change(paper.books.first(Remittance), via="payflow.example")
    paper.payment("p", 900_35, "AMW HOLDINGS", narration)
    paper.run()
    assert bool(paper.applied("p")) == applied


def test_what_the_payer_says_of_this_very_payment_stands_though_the_amount_fits_another(paper):
    paper.invoice("7303", "alder", 640_35)
    paper.payment("p", 640_35, ALDER)
    remit(paper, "r", 640_35, {"7301": 600_00}, customer_external_id="alder")
    paper.change(paper.books.first(Remittance), source="portal", receipt_id=paper.line("p").id)
    paper.run()
    assert paper.applied("p") == {"7301": 600_00} and item(paper, "p")["amount"] == 40_35


def test_equal_payments_each_look_at_one_remittance_however_many_there_are(paper, monkeypatch):
    for at in range(30):
        paper.invoice(f"9{at:03}", "birch", 99_00)
        remit(paper, str(at), 99_00, {f"9{at:03}": 99_00}, customer_external_id="birch", reference=f"55{at:03}")
        paper.payment(str(at), 99_00, BIRCH, f"TRACE 55{at:03}")
    looks, may_be_for = [], Remittances._may_be_for
    monkeypatch.setattr(Remittances, "_may_be_for", lambda *pair: looks.append(1) or may_be_for(*pair))
    paper.run()
    assert [paper.applied(str(at)) for at in range(30)] == [{f"9{at:03}": 99_00} for at in range(30)]
    assert len(looks) == 30


@given(st.integers(0, 10**6))
def test_all_the_cash_is_applied_and_just_what_was_deducted_stays_open(seed):
    luck, paper = random.Random(seed), PaperCompany()
    paper.customer("alder", "Alderwood Machine Works")
    faces = {str(7301 + at): luck.randrange(300_00, 500_00) for at in range(luck.randint(3, 5))}
    invoices(paper, "alder", faces)
    paper.credit_note("CM-1", "alder", 20_00)
    columns = {number: luck.choice([0, luck.randrange(2_00, 50_00)]) for number in faces}
    rows = [(number, face - columns[number], "code", columns[number]) for number, face in faces.items()]
    taken = [(luck.choice([*faces, "DM-9"]), -luck.randrange(2_00, 200_00), "code") for _ in range(luck.randrange(4))]
    every = [*rows, *taken, ("CM-1", -20_00)]
    luck.shuffle(every)
    deducted = sum(columns.values()) - sum(row[1] for row in taken)
    assert sum(pay(paper, *every).values()) == sum(row[1] for row in every)
    assert sum(map(paper.open_amount, faces)) == sum(short[1] for short in deductions(paper)) == deducted


def test_a_row_whose_amount_is_exactly_another_invoice_waits_and_the_others_do_not(paper):
    paper.invoice("7388", "alder", 412_77)
    assert pay(paper, ("7301", 412_77), ("7302", 640_35)) == {"7302": 640_35}
    assert item(paper, "p0")["detail"].endswith("It pays $412.77 on 7301, which is exactly 7388.")


def test_a_narration_whose_amount_for_one_invoice_is_exactly_another_is_not_applied_as_written(paper):
    paper.invoice("7310", "alder", 412_77)
    paper.payment("p", 1_053_12, ALDER, "RMR*IV*7301**412.77\\RMR*IV*7302**640.35\\")
    paper.run()
    assert "7301" not in paper.applied("p")


def test_a_deduction_from_an_invoice_that_was_paid_earlier_is_not_held_against_another(paper):
    pay(paper, ("7302", 640_35))
    assert pay(paper, ("7301", 1_500_00), ("7302", -60_00, "shortage")) == {"7301": 1_440_00}
    assert [(it["names_invoice"], it["claim_number"]) for it in paper.all("disputes")] == [(False, "7302")]
    paper.invoice("7303", "alder", 70_00)
    assert pay(paper, ("7303", 70_00), ("7302", 60_00)) == {"7303": 70_00, "7301": 60_00}


def test_a_chargeback_is_not_cut_in_two_where_an_invoice_can_bear_it(paper):
    pay(paper, ("7301", 1_500_00), ("7302", 640_35), ("DM-1", -1_400_00, "fine"), ("DM-2", -300_00, "fine"))
    assert [amount for _, amount, _, _ in deductions(paper)] == [1_400_00, 300_00]
