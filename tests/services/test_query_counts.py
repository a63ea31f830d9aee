"""Ten times the records take no more queries: work is done in bulk, never a query for each record."""

import psycopg
import pytest

from settle.services.pipeline import RunRequest, run_now

PAGES = ["customers", "invoices", "payments", "allocations", "decisions", "approvals", "work-items", "outbox"]
PAGES += ["forecast", "collections/worklist", "postings", "beliefs", "reports/aging", "overview/cash"]


@pytest.fixture
def queries(monkeypatch):
    made, execute = [], psycopg.Connection.execute

    def counted(connection, sql, *arguments, **options):
        made.append(sql)
        return execute(connection, sql, *arguments, **options)

    monkeypatch.setattr(psycopg.Connection, "execute", counted)
    return made


def trading(found, customers):
    """For each customer: an invoice paid by reference, one by amount, one short, one overdue, and a stranger's cash."""
    org = found()
    org.settings(mode="supervised")
    names = [f"{first}{second}wick Foods" for first in ("Al", "Bor", "Cal", "Dun", "El") for second in "bdfgklmnrs"]
    org.load("customers", *({"external_id": n, "name": n, "emails": ["ap@x.example"]} for n in names[:customers]))
    invoices, payments = [], []
    for index, name in enumerate(names[:customers]):
        for kind, (narration, short) in enumerate([("INV-{}", 0), ("", 0), ("INV-{}", 311_07), (None, 0)]):
            number, amount = 7000 + 4 * index + kind, 1_000_00 + 1_371_13 * kind + 7 * index
            invoices.append({"external_id": str(number), "number": f"INV-{number}", "amount": amount})
            invoices[-1] |= {"customer_external_id": name, "issued_on": "2026-01-20", "due_on": "2026-02-19"}
            payer, paid = ("STATE TREASURY", 17 + index) if narration is None else (name, amount - short)
            payments.append({"external_id": str(number), "amount": paid, "payer_name": payer})
            payments[-1] |= {"narration": (narration or "").format(number), "booked_on": "2026-02-27"}
    org.load("invoices", *({**each, "currency": "USD"} for each in invoices))
    org.load("payments", *({**each, "currency": "USD"} for each in payments))
    return org


def test_a_run_and_each_page_take_as_many_queries_at_ten_times_the_size(found, queries):
    counts = []
    for customers in (4, 40):
        org = trading(found, customers)
        queries.clear()
        assert run_now(org.database, org.id, RunRequest(), org.member.id).decisions["executed"] >= 3 * customers
        counts.append({"run": len(queries)})
        for page in PAGES:
            queries.clear()
            org.get(f"/{page}")
            counts[-1][page] = len(queries)
    assert counts[1] == counts[0]
