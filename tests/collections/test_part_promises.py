"""A promise to pay part of what is open."""

from datetime import date

import pytest

from settle.books.receivables import Invoice
from settle.collections.rules.replies import reader
from settle.collections.rules.replies.readings import Setting
from tests.support.mail import chased, sent, write

TAKEN = """\
We will pay $600 towards INV-7101 on March 20.
We will make a partial payment of $600.00 on INV-7101 on March 20. Thanks for your patience.
Cash is tight right now. We can pay $600 on account for invoice 7101 by 20 March.
A part payment of USD 600 will be sent for INV-7101 on 3/20."""
HANDED_OVER = """\
We will pay $600 on INV-7101 on March 20 and the rest in April.
We will pay $600 on INV-7101 on March 20. The balance will follow.
We will pay $600 on INV-7101 on March 20. That is all it is worth.
We will pay $600 in full settlement of INV-7101 on March 20.
We will pay $600 a month on INV-7101 from March 20.
We will pay $600 monthly on INV-7101 on March 20.
We will pay INV-7101 less $600 on March 20.
We hope to pay $600 towards INV-7101 on March 20.
We will pay $830.50 towards INV-7101 on March 20.
We will pay EUR 600 towards INV-7101 on March 20.
We will pay $1,600 towards INV-7101 on March 20.
We paid $600 towards INV-7101 today.
We will make a partial payment on INV-7101 on March 20."""


def test_the_rules_take_one_firm_sum_and_hand_over_all_that_says_more(org):
    with org.session() as session:
        setting = Setting(written_on=date(2026, 3, 1), invoices=session.find(Invoice))
    for text in TAKEN.splitlines():
        reading = reader.read("Re: reminder", text, setting)
        assert [(point.day, point.amount) for point in reading.points] == [(date(2026, 3, 20), 600_00)], (text, reading)
        assert not reading.unsure, text
    assert [text for text in HANDED_OVER.splitlines() if not reader.read("Re: reminder", text, setting).unsure] == []


@pytest.mark.parametrize(("paid", "status", "owed"), [(600_00, "kept", "$600.00"), (200_00, "broken", "$1,000.00")])
def test_it_holds_the_invoice_until_its_day_and_then_the_rest_is_chased(org, paid, status, owed):
    write(org, TAKEN.splitlines()[0])
    org.run("2026-03-05")
    assert chased(org) == {"INV-7102"} and org.work() == []
    org.payment("p", paid, "ALDERWOOD MACHINE", "INV-7101", on="2026-03-20")
    org.run("2026-03-25")
    assert [(promise["amount"], promise["status"]) for promise in org.all("promises")] == [(600_00, status)]
    assert f"still open: {owed}" in sent(org, "reminder")[-1]["text"]


def test_a_token_sum_buys_no_pause_without_a_person(org):
    write(org, "We will pay $50 towards INV-7101 on March 20.")
    org.run()
    assert org.all("promises") == [] and "$50.00, under a third" in org.work("mail")[0]["detail"]


@pytest.mark.parametrize(("bounced_on", "status"), [("2026-03-18", "open"), ("2026-04-22", "broken")])
def test_a_promise_is_no_longer_kept_once_its_payment_bounces(org, bounced_on, status):
    write(org, "We will pay INV-7101 on March 20.")
    org.run("2026-03-05")
    org.payment("p", 1_200_00, "ALDERWOOD MACHINE", "INV-7101 CHECK 6618", on="2026-03-16")
    org.run("2026-03-16")
    assert [promise["status"] for promise in org.all("promises")] == ["kept"]
    org.payment("r", -1_200_00, "ALDERWOOD MACHINE", "RETURNED ITEM CHECK 6618", on=bounced_on)
    org.run(bounced_on)
    closed_on = bounced_on if status == "broken" else None
    assert [(promise["status"], promise["closed_on"]) for promise in org.all("promises")] == [(status, closed_on)]
