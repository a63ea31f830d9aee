import pytest

from settle.runtime import signed_notes

AGING = """A/R Aging Detail
As of {day}
Date,Transaction Type,Num,Customer,Due Date,Amount,Open Balance
2026-02-10,Invoice,7301,Alderwood Machine Works Inc,2026-03-12,812.44,812.44
2026-02-11,Invoice,7302,Alderwood Machine Works Inc,2026-03-13,500.00,500.00
"""
BANK = """Date,Description,Amount,Balance
2026-03-20,ALDERWOOD MACHINE WORKS INV 7301,812.44,1812.44
2026-03-31,SERVICE FEE,-12.00,1800.44
"""


def upload(org, kind, text):
    started = org.call("POST", "/imports", files={"file": ("file.csv", text.encode())}, data={"kind": kind})
    assert org.wait("imports", started["id"])["status"] == "done"
    return started["id"]


def ties(standing):
    return {tie["name"].partition(" to ")[2]: tie for tie in standing["ties"]}


@pytest.fixture
def march(org):
    upload(org, "invoices", AGING.format(day="2026-03-01"))
    org.statement = upload(org, "bank", BANK)
    org.run("2026-04-02")
    return org


def test_a_month_ties_to_the_ledger_the_bank_and_an_erp_that_lags(march):
    upload(march, "invoices", AGING.format(day="2026-03-31"))
    march.run()
    closed = march.post("/closes", through="2026-03-31")
    erp, bank = (ties(closed["standing"])[name] for name in ("the ERP", "its statements"))
    assert (erp["ours"], erp["theirs"], erp["explained"]) == (500_00, 1_312_44, -812_44)
    assert bank["ours"] == bank["theirs"] == 1_800_44
    assert "Left unexplained: $0.00\n" in closed["certificate"]
    assert signed_notes.signed_by(closed["certificate"], march.get("/audit/keys")["keys"])
    assert march.get("/settings")["locked_through"] == "2026-03-31"
    assert march.request("GET", f"/closes/{closed['id']}/pdf").content.startswith(b"%PDF")


def test_the_certificate_states_what_is_unexplained_and_what_was_not_tied(march):
    (account,) = march.all("bank-accounts")
    march.payment("not on the statement", 30_00, on="2026-03-25", account_external_id=account["external_id"])
    certificate = march.post("/closes", through="2026-03-31")["certificate"]
    assert "Left unexplained: $30.00\n" in certificate and "Payments not fully applied: 1\n" in certificate
    assert "Receivables to the ERP: $500.00, NOT TIED. No aging as of 2026-03-31 is loaded." in certificate


def test_cash_that_no_statement_covers_is_not_passed_as_tied(march):
    march.payment("from the API", 30_00, on="2026-03-25")
    assert "a statement: $30.00, NOT TIED." in march.post("/closes", through="2026-03-31")["certificate"]


def test_each_currencys_bank_lines_tie_apart(march):
    euros = {"external_id": "euros", "booked_on": "2026-03-25", "currency": "EUR", "amount": 30_00}
    march.load("payments", euros)
    found = march.get("/reports/close", through="2026-03-31")["ties"]
    assert [(tie["currency"], tie["ours"], tie["theirs"]) for tie in found if "ank lines" in tie["name"]] == [
        ("EUR", 30_00, 30_00),
        ("EUR", 30_00, None),
        ("USD", 800_44, 800_44),
    ]


def test_a_reversed_import_ties_in_a_locked_period_and_is_gone_after_it(march):
    march.settings(locked_through="2026-03-25")
    march.post(f"/imports/{march.statement}/reverse", reason="wrong company")
    march.settle()
    for day, lines in (("2026-03-25", 812_44), ("2026-03-31", 0)):
        (tie,) = [tie for tie in march.get("/reports/close", through=day)["ties"] if "Bank lines" in tie["name"]]
        assert tie["ours"] == tie["theirs"] == lines


def test_a_close_never_reopens_a_period_nor_closes_the_future(march):
    march.post("/closes", through="2026-03-31")
    assert [
        march.request("POST", "/closes", json={"through": day}).status_code for day in ("2026-02-28", "2026-04-30")
    ] == [409, 409]
