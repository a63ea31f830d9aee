"""Remittance detail in layouts that are drawn by lot, under headers that mean nothing."""

from collections import Counter
from itertools import product

import pytest

from settle.files.detail import doubts
from tests.support import made_up_detail
from tests.support.detail import ALDER, BIRCH, cells, detail

SEEDS = range(40)


def paid_on_each(found):
    paid = Counter()
    for advice in found.advices:
        for item in advice.items:
            paid[item.number] += item.amount
    return paid


@pytest.mark.parametrize(
    ("draw", "form"),
    [
        *product((made_up_detail.lockbox, made_up_detail.card_batch), ("table", "workbook")),
        *product([made_up_detail.retailers_advice], ("table", "workbook", "text")),
    ],
)
def test_each_invoice_gets_what_its_payer_meant_and_nothing_is_asked(draw, form):
    for seed in SEEDS:
        made = draw(seed, in_a_workbook=form == "workbook")
        found = detail(made.as_text() if form == "text" else made.rows, made.look_up)
        meant = {number: amount for _, paid in made.payments for number, amount in paid.items()}
        assert paid_on_each(found) == meant and not (found.rivals or doubts.disagreements(found)), seed
        assert sum(advice.amount for advice in found.advices) == sum(amount for amount, _ in made.payments), seed


def test_each_check_of_a_lockbox_is_a_payment_with_its_payer_and_its_number():
    for seed in SEEDS:
        made = made_up_detail.lockbox(seed)
        checks = detail(made.rows, made.look_up).advices
        assert [check.amount for check in checks] == [amount for amount, _ in made.payments], seed
        assert all(check.payer_name and len(check.reference) == 5 for check in checks), seed


def test_a_strangers_check_of_a_round_amount_is_a_payment_though_a_spreadsheet_dropped_its_zeros():
    table = f"""
        A | B | C | D | E
        551 | {ALDER} | 830.5 | 7102 | 830.5
        8802 | Quarry Holdings | 1250 | |
        903 | {BIRCH} | 415.25 | 7103 | 415.25"""
    assert [check.amount for check in detail(cells(table)).advices] == [830_50, 1_250_00, 415_25]
