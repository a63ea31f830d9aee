from contextlib import suppress
from datetime import date

import pytest
from hypothesis import given
from hypothesis import strategies as st

from settle.books.money import format_money
from settle.collections.rules.replies import reader, screening, vocabulary
from settle.collections.rules.replies.advice import read_advice
from settle.collections.rules.replies.readings import Setting
from settle.mail.rules import dates
from settle.mail.rules.mentions import plain, sums_in
from settle.mail.transport import mime
from settle.runtime.errors import Invalid
from tests.support.letters import invoice
from tests.support.mail import chased, letter, write

TUESDAY = date(2026, 3, 10)


@pytest.mark.parametrize(
    ("text", "days"),
    [
        ("on the 5th", ["04-05"]),
        ("friday", ["03-13"]),
        ("next friday", ["03-20"]),
        ("friday the 19th", ["03-19", "03-20"]),
        ("20.03.2026", ["03-20"]),
        ("on 4/5", ["04-05", "05-04"]),
        ("end of april", ["04-30"]),
        ("within 5 working days", ["03-17"]),
        ("february 30", []),
        ("we may 2,000.00 dated march 1", []),
    ],
)
def test_days_are_read_as_a_payer_means_them(text, days):
    assert [str(day)[5:] for day in dates.days_in(text, TUESDAY)] == days


def test_a_day_without_a_year_is_the_nearest():
    assert dates.days_in("january 8", date(2026, 12, 20)) == [date(2027, 1, 8)]


@given(st.integers(1, 10**12), st.sampled_from(["USD", "EUR", "INR", "KRW", "CHF", "KWD"]))
def test_an_amount_is_read_back_as_it_was_written(amount, currency):
    (found,) = sums_in(plain(f"We sent {format_money(amount, currency)}, thanks."))
    assert found.minor(currency) == amount


WORDS = [
    *sorted(vocabulary.PROMISING),
    "31/12/99",
    "$1,2.3",
    "0",
    "999 months",
    "damaged",
    "12 of 0",
    "¶",
    "\n",
    "?",
    "inv",
]


@given(st.lists(st.sampled_from(WORDS) | st.text(max_size=5), max_size=30).map(" ".join))
def test_any_text_gives_a_reading(text):
    setting = Setting(written_on=TUESDAY, invoices=[])
    reading = reader.read(text[:20], text, setting)
    assert (reading.points or reading.unsure) and read_advice("Remittance", text, setting, []) is None


@given(st.lists(st.tuples(st.integers(0, 600), st.binary(max_size=4)), max_size=6), st.booleans())
def test_a_damaged_mail_is_read_or_refused(damage, html):
    raw = letter(
        "2026-03-10", "<p>Grüße<br>x</p>", sender="Dana Ü <ap@alder.example>", html=html, files=[("a.csv", b"1")]
    )
    for place, junk in damage:
        raw = raw[:place] + junk + raw[place + 1 :]
    with suppress(Invalid):
        words = mime.parse(raw).words
        assert "\x00" not in words.sender + words.subject + words.text and words.sender.encode()


def test_a_mail_that_trips_a_fault_goes_to_a_person_and_stops_nothing(org, monkeypatch):
    real = screening.mentions_in
    monkeypatch.setattr(screening, "mentions_in", lambda text: 1 / 0 if "boom" in text else real(text))
    write(org, "Boom"), write(org, "We will pay INV-7101 on March 20.")
    org.run("2026-03-05")
    assert chased(org) == {"INV-7102"} and "could not check" in org.work("mail")[0]["detail"]


def test_the_total_says_whether_a_rows_first_or_last_figure_was_paid():
    setting = Setting(written_on=TUESDAY, invoices=[invoice("INV-7101", 899_00)])
    text = "Please apply today's ACH as follows:\nINV-7101 $765.66 (billed $899.00)\nTotal ${}"
    advice = read_advice("Payment details", text.format("765.66"), setting, [])
    assert [(line.number, line.amount) for line in advice.lines] == [("INV-7101", 765_66)]
    with pytest.raises(Invalid, match="no total in it confirms"):
        read_advice("Payment details", text.format("700.00"), setting, [])


@pytest.mark.parametrize(("day", "is_advice"), [("Thursday", True), ("March 31", False)])
def test_a_payment_that_was_set_going_is_advised_if_it_is_as_good_as_here(day, is_advice):
    setting = Setting(written_on=TUESDAY, invoices=[invoice("INV-7101", 384_13), invoice("INV-7102", 100_00)])
    text = f"I set up an ACH for $484.13, you should see it {day}. It covers:\nINV-7101 - $384.13\nINV-7102 - $100.00"
    assert (read_advice("payment", text, setting, []) is not None) == is_advice
