"""Everything that people do to the books, in any order, against an independent model after each step.

For the long form: `TEST_BOOK_MONTHS=0:1700 pytest tests/model`. Each month is a seed, and 60 steps.
`TEST_BOOK_MONTHS=14,28` repeats only those.
"""

import os
from itertools import pairwise
from random import Random

import pytest

from tests.model import bank_steps, cash_steps, erp_steps, invoice_steps, mistake_steps, period_steps
from tests.model.comparison import compare
from tests.model.office import Clock, NotNow, Office
from tests.support.months import store_missing_months
from tests.support.postgres import configure_server

STEPS = 60
SPANS = [span.split(":") for span in os.environ.get("TEST_BOOK_MONTHS", "0:1").split(",")]
SEEDS = [seed for span in SPANS for seed in (range(*map(int, span)) if len(span) > 1 else map(int, span))]
HOW_OFTEN = {
    invoice_steps.raise_invoice: 5,
    invoice_steps.correct_amount: 2,
    invoice_steps.correct_date: 2,
    invoice_steps.void: 1,
    invoice_steps.raise_credit_note: 5,
    invoice_steps.void_credit_note: 1,
    invoice_steps.merge_or_part: 2,
    bank_steps.load_bank_file: 6,
    bank_steps.load_deposit: 3,
    bank_steps.load_overlapping_file: 2,
    bank_steps.reverse_bank_file: 4,
    bank_steps.reload_bank_file: 5,
    bank_steps.bounce: 3,
    cash_steps.apply: 5,
    cash_steps.unapply: 4,
    cash_steps.set_aside_or_release: 1,
    cash_steps.refund: 1,
    cash_steps.credit: 2,
    erp_steps.load_opening: 12,
    erp_steps.reverse_opening: 2,
    erp_steps.download_file: 3,
    erp_steps.mark_posted: 5,
    erp_steps.load_later_aging: 3,
    erp_steps.post_in_the_erp_and_load_its_aging: 1,
    erp_steps.hear_of_a_payment_from_the_erp_first: 1,
    erp_steps.reverse_later_aging: 4,
    period_steps.wait: 3,
    period_steps.lock_or_close: 2,
    period_steps.reopen: 3,
    mistake_steps.mistake_and_correction: 6,
}


@pytest.fixture(scope="module", autouse=True)
def _without_autovacuum(endpoints):
    """Each of its visits to a table has every statement on that table planned again."""
    configure_server(endpoints, autovacuum="off")
    yield
    configure_server(endpoints, autovacuum="on")


@pytest.fixture(autouse=True)
def _without_workers(database, monkeypatch):
    """None is woken, since the test does the jobs itself."""
    monkeypatch.setattr(database.wakeups, "url", None)


@pytest.mark.parametrize("seed", SEEDS)
def test_the_books_are_the_models_on_every_day_after_every_step(found, database, monkeypatch, seed):
    monkeypatch.setattr(database, "clock", clock := Clock())
    random, done = Random(seed), 0
    office = Office(found(today=None), clock, random)
    erp_steps.load_opening(office)
    while done < STEPS:
        (step,) = random.choices(list(HOW_OFTEN), list(HOW_OFTEN.values()))
        try:
            step(office)
        except NotNow:
            continue
        done += 1
        print(done, step.__name__, office.model.today)  # shown for a month that fails
        compare(office, reports_to_read=1)
        if done % 3 == 0:  # so that the next steps must drop what they change
            store_missing_months(office.org)
    compare(office, reports_to_read=STEPS)
    assert {day: period_steps.reports(office, day) for day in office.filed} == office.filed
    assert office.org.work("fault") == []
    assert office.org.get("/misdated-corrections")["count"] == 0
    months = office.org.get("/reports/months")["items"]
    assert all(month["opening"] in (None, before["closing"] or 0) for before, month in pairwise(months))
