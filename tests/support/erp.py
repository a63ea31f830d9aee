"""Agings as a test writes them, loaded the way that the import job loads them."""

import itertools
from datetime import date, timedelta

from settle.core.erp.aging import apply_steps, plan_aging, plan_customers, undo_aging
from settle.core.imports.rows import Aging, Document

_imports = itertools.count(1)
QUARRY, CAFE = "Quarry Lane Builders", "Café Möller"


def row(number, customer, open_amount, amount=None, issued="2026-02-01", currency="USD", **more):
    on = date.fromisoformat(issued)
    terms = {"issued_on": on, "due_on": on + timedelta(30), "currency": currency, **more}
    return Document(number=number, customer=customer, amount=amount or open_amount, open_amount=open_amount, **terms)


def planned(org, as_of, *rows):
    with org.session() as session:
        return plan_aging(session, Aging(as_of=as_of and date.fromisoformat(as_of), documents=list(rows)))


def carry_out(org, plan, import_id=None, batch=2_000):
    import_id = import_id or f"imp_{next(_imports)}"
    for start in range(0, len(plan.steps), batch):
        with org.writing() as books:
            apply_steps(books, plan.steps[start : start + batch], import_id)
    return import_id


def load(org, as_of, *rows):
    """Confirms whatever needs it. Gives the import's id."""
    return carry_out(org, planned(org, as_of, *rows))


def list_customers(org, *rows):
    with org.session() as session:
        plan = plan_customers(session, rows)
    return carry_out(org, plan)


def undo(org, import_id):
    with org.session() as session:
        plan = undo_aging(session, import_id)
    carry_out(org, plan, import_id)


def invoice(org, number):
    (found,) = [each for each in org.all("invoices") if each["number"] == number and not each["voided"]]
    return found


def balances(org, things="invoices"):
    return sorted((each["number"], each["open_amount"]) for each in org.all(things) if each["open_amount"])
