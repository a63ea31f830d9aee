"""Reports as of a date, under corrections, late facts and the period lock."""

import random
from datetime import date, timedelta

import pytest

from tests.support.erp import position, statement


def reports(org, day):
    """All that a controller would have filed for that day."""
    exports = ("aging", "roll-forward", "journal")
    files = [org.request("GET", f"/exports/{name}/csv", params={"end": day}).text for name in exports]
    return [org.get("/reports/aging", as_of=day), *"".join(files).splitlines()]


def test_a_mistyped_year_once_corrected_counts_from_the_right_day(org):
    org.invoice("A-1", "alder", 900_00, issued_on="2062-02-01")
    org.credit_note("CN-1", "birch", 50_00, on="2062-02-20")
    org.payment("p", 400_00, "ALDERWOOD MACHINE", "A-1", on="2062-02-25")
    org.invoice("A-1", "alder", 900_00, issued_on="2026-02-01")
    org.credit_note("CN-1", "birch", 50_00, on="2026-02-20")
    org.payment("p", 400_00, "ALDERWOOD MACHINE", "A-1", on="2026-02-25")
    org.run()
    assert [org.aging(day) for day in ("2026-01-31", "2026-02-24", "2026-02-25")] == [0, 900_00, 500_00]
    assert org.get("/reports/aging")["open_credit"] == 50_00
    assert org.get("/reports/close", through="2026-02-28")["unexplained"] == [{"currency": "USD", "amount": 0}]


@pytest.mark.parametrize("amount", [800_00, 950_00])
def test_an_amount_corrected_along_with_a_mistyped_year_counts_now(org, amount):
    org.invoice("A-1", "alder", 900_00, issued_on="2062-02-01")
    org.invoice("A-1", "alder", amount, issued_on="2026-02-01")
    assert org.aging("2026-03-01") == amount
    org.payment("p", amount, "ALDERWOOD MACHINE", "A-1")
    org.run()
    assert org.aging("2026-03-01") == 0


def test_cash_applied_while_a_year_was_mistyped_comes_back_with_it(org):
    org.invoice("A-1", "alder", 900_00, issued_on="2062-02-01")
    org.payment("p", 900_00, on="2026-02-25")
    cash = [{"invoice_external_id": "A-1", "amount": 900_00}]
    org.post(f"/payments/{org.one('payments', 'p')['id']}/allocations", allocations=cash)
    org.invoice("A-1", "alder", 900_00, issued_on="2026-02-01")
    org.run()
    assert [org.aging(day) for day in ("2026-02-24", "2026-02-25", "2062-12-31")] == [900_00, 0, 0]
    assert org.get("/reports/aging")["unapplied_cash"] == 0 and org.applied("p") == {"A-1": 900_00}
    assert org.one("invoices", "A-1")["closed_on"] == "2026-02-25"
    assert sum(posting["amount"] for posting in org.all("postings", status="to_post")) == 900_00


@pytest.mark.parametrize(("right", "before_the_return"), [(900_00, 600_00), (500_00, 200_00), (200_00, 600_00)])
def test_an_amount_mistyped_after_a_return_and_corrected_swells_no_earlier_day(org, right, before_the_return):
    org.invoice("A-1", "alder", 900_00, issued_on="2026-02-01")
    org.payment("p", 300_00, "ALDERWOOD MACHINE", "A-1", on="2026-02-06")
    org.run()
    org.payment("back", -300_00, "ALDERWOOD MACHINE", "RETURNED ITEM A-1", on="2026-02-10")
    org.run()
    org.invoice("A-1", "alder", 90_00, issued_on="2026-02-01")
    org.invoice("A-1", "alder", right, issued_on="2026-02-01")
    assert [org.aging(day) for day in ("2026-02-09", "2026-02-10")] == [before_the_return, right]


def test_an_amount_mistyped_and_put_right_under_a_lock_leaves_no_trace_once_reopened(org):
    org.invoice("A-1", "alder", 900_00, issued_on="2026-02-01")
    org.settings(locked_through="2026-02-10")
    for amount in (90_00, 900_00):
        org.invoice("A-1", "alder", amount, issued_on="2026-02-01")
    org.settings(locked_through="2026-01-31")
    for approval in org.all("approvals", status="pending"):
        org.approve(approval["id"])
    org.invoice("A-1", "alder", 2_000_00, issued_on="2026-02-01")
    assert [org.aging(day) for day in ("2026-02-10", "2026-02-11")] == [2_000_00, 2_000_00]


@pytest.mark.parametrize("mistyped", ["2026-02-01", "2026-02-15", "2026-02-25"])
def test_a_date_mistyped_after_a_return_and_corrected_moves_no_day(org, mistyped):
    org.invoice("A-1", "alder", 900_00, issued_on="2026-02-10")
    org.payment("p", 300_00, on="2026-02-06")
    cash = [{"invoice_external_id": "A-1", "amount": 300_00}]
    org.post(f"/payments/{org.one('payments', 'p')['id']}/allocations", allocations=cash)
    org.payment("back", -300_00, on="2026-02-20")
    org.post(f"/payments/{org.one('payments', 'back')['id']}/return", payment_id=org.one("payments", "p")["id"])
    org.invoice("A-1", "alder", 900_00, issued_on=mistyped)
    org.invoice("A-1", "alder", 900_00, issued_on="2026-02-10")
    assert [org.aging(f"2026-02-{day}") for day in ("09", "10", "19", "20")] == [0, 600_00, 600_00, 900_00]


def test_a_date_that_the_lock_held_back_can_still_be_corrected(org):
    org.settings(locked_through="2026-01-31")
    org.invoice("A-1", "alder", 900_00, issued_on="2016-02-20")
    org.invoice("A-1", "alder", 900_00, issued_on="2026-02-20")
    assert [org.aging(day) for day in ("2026-02-19", "2026-02-20")] == [0, 900_00]


def test_a_corrected_date_never_reaches_into_a_locked_period_or_takes_cash_past_today(org):
    org.settings(locked_through="2026-01-31")
    org.invoice("A-1", "alder", 900_00, issued_on="2026-02-10")
    org.invoice("A-1", "alder", 900_00, issued_on="2026-01-10")
    assert [org.aging(day) for day in ("2026-01-31", "2026-02-01")] == [0, 900_00]
    org.invoice("B-1", "birch", 700_00, issued_on="2026-02-10")
    org.payment("p", 700_00, "BIRCHFIELD CLINICS", "B-1", on="2026-02-15")
    org.run()
    org.invoice("B-1", "birch", 700_00, issued_on="2026-02-20")
    assert org.get("/reports/aging", as_of="2026-02-19")["unapplied_cash"] == 700_00  # it was paid in advance
    org.invoice("B-1", "birch", 700_00, issued_on="2062-02-20")
    assert org.one("invoices", "B-1")["posted_on"] == "2026-02-20"


def test_a_locked_aging_keeps_its_ages_and_customers_until_it_is_reopened(org):
    org.invoice("A-1", "alder", 900_00, due="2026-01-15")
    org.settings(locked_through="2026-02-28")
    filed = reports(org, "2026-02-28")
    org.invoice("A-1", "birch", 900_00, due="2026-01-15", due_on="2026-03-31")
    org.invoice("A-1", "birch", 900_00, due="2026-01-15", due_on="2026-04-30")
    assert reports(org, "2026-02-28") == filed
    assert org.get("/reports/aging")["current"] == 900_00
    january = org.get("/reports/aging", as_of="2026-01-31")
    org.settings(locked_through="2026-01-31")
    assert org.get("/reports/aging", as_of="2026-02-28")["current"] == 900_00
    assert org.get("/reports/aging", as_of="2026-01-31") == january
    org.settings(locked_through=None)
    org.invoice("A-1", "birch", 900_00, due="2026-01-15", due_on="2026-02-20")
    org.settings(locked_through="2026-02-28")
    assert org.get("/reports/aging", as_of="2026-02-28")["days_1_30"] == 900_00


class Hasty:
    """Someone who does ordinary things in any order, with careless dates and amounts. Many are refused."""

    def __init__(self, org, seed):
        self.org, self.random, self.filed = org, random.Random(seed), {}
        self.collector = org.user("collector")

    def pick(self, *choices):
        return self.random.choice(choices)

    def day(self, earliest=-40, latest=5):
        return str(date.fromisoformat(self.org.today) + timedelta(self.random.randint(earliest, latest)))

    def amount(self):
        return self.pick(100_00, 100_00, 250_00, 333_33, 700_00)

    def send(self, path, **body):
        reply = self.org.request("POST", path, json=body)
        assert reply.status_code < 500, (path, body)
        return reply.json() if reply.is_success else {}

    def some(self, things):
        return self.pick(*self.org.all(things) or [{"id": "none", "external_id": "none", "amount": 1}])

    def load(self, things, key, **fields):
        self.send(f"/{things}/batch", items=[{"external_id": key, "currency": self.org.currency, **fields}])

    def document(self, things, prefix, **fields):
        number, customer = f"{prefix}-2041{self.random.randrange(6)}", self.pick("alder", "alder", "alder", "birch")
        terms = {"customer_external_id": customer, "issued_on": self.day(latest=20), "amount": self.amount()}
        self.load(things, number, number=number, **terms, **fields)

    def invoice(self):
        self.document("invoices", "INV", due_on=self.day(-40, 30))

    def credit_note(self):
        self.document("credit-notes", "CN")

    def payment(self):
        number = self.random.randrange(12)
        amount = (100_00, 250_00, 700_00, -100_00)[number % 4]
        words = {"payer_name": "ALDERWOOD MACHINE", "narration": f"INV-2041{number % 7}"}
        self.load("payments", f"p{number}", booked_on=self.day(), amount=amount, **words)

    def apply(self):
        line = {"invoice_external_id": self.some("invoices")["external_id"], "amount": self.pick(50_00, 100_00)}
        notes = self.pick([], [self.some("credit-notes")["id"]])
        self.send(f"/payments/{self.some('payments')['id']}/allocations", allocations=[line], credit_note_ids=notes)

    def undo(self):
        self.send(f"/payments/{self.some('payments')['id']}/{self.pick('unapply', 'not-receivable')}", reason="oops")

    def bounce(self):
        self.send(f"/payments/{self.some('payments')['id']}/return", payment_id=self.some("payments")["id"])

    def void(self):
        things = self.pick("invoices", "credit-notes")
        self.send(f"/{things}/{self.some(things)['id']}/void", reason="oops")

    def propose(self):
        asked = {"invoice_external_id": self.some("invoices")["external_id"], "amount": self.amount(), "reason": "ok"}
        self.collector.request("POST", "/decisions", json={"action": self.pick("credit_note", "write_off"), **asked})
        refund = {"payment_id": self.some("payments")["id"], "amount": 50_00, "reason": "overpaid"}
        self.collector.request("POST", "/refunds", json=refund)

    def approve(self):
        for held in self.org.all("approvals", status="pending")[:2]:
            assert self.org.approve(held["id"]).status_code < 500

    def run(self):
        self.org.run(self.day(0, 6))

    def close(self):
        if self.send("/closes", through=(day := self.day(-15, 0))):
            self.filed.setdefault(day, reports(self.org, day))


def live_hastily(org, seed, steps):
    hasty = Hasty(org, seed)
    doings = (
        "invoice invoice invoice payment payment credit_note apply apply undo bounce void propose approve run close"
    )
    for _ in range(steps):
        getattr(hasty, hasty.pick(*doings.split()))()
    for day, filed in hasty.filed.items():
        assert reports(org, day) == filed
    for day in (hasty.day(-40, 10) for _ in range(4)):
        assert {difference["amount"] for difference in org.get("/reports/close", through=day)["unexplained"]} == {0}
        for name in ("aging", "unapplied-cash"):
            assert ",-" not in org.request("GET", f"/exports/{name}/csv", params={"end": day}).text


@pytest.mark.parametrize("seed", [1])
def test_whatever_is_done_in_haste_locked_figures_hold_and_every_day_ties(org, seed):
    live_hastily(org, seed, steps=80)


@pytest.mark.parametrize("paid_meanwhile", [0, 100_00])
def test_a_return_loaded_again_with_an_earlier_date_frees_no_cash(org, paid_meanwhile):
    def return_on(day):
        loaded = statement(org, (day, "RETURNED ITEM ALDERWOOD MACHINE A-1", -900_00))
        assert org.one("payments", "p")["status"] == "returned"
        return loaded

    org.invoice("A-1", "alder", 900_00, issued_on="2026-02-01")
    org.payment("p", 900_00, "ALDERWOOD MACHINE", "A-1", on="2026-02-06")
    wrong = return_on("2026-02-20")
    if paid_meanwhile:
        org.payment("more", paid_meanwhile, "ALDERWOOD MACHINE", "A-1", on="2026-02-20")
        org.run()
    org.post(f"/imports/{wrong}/reverse", reason="The wrong dates")
    org.settle()
    return_on("2026-02-10")
    owed, _, unapplied = position(org, "2026-02-15")
    assert unapplied == 0
    assert paid_meanwhile or owed == 900_00  # cash that was put back only in part comes off on the first return's day
