"""What the forecast reads: narrow rows, and a bounded stretch of each customer's past."""

from datetime import date, timedelta

from msgspec import Struct

from settle.core.forecast.habits import Past
from settle.core.forecast.outlook import Open
from settle.store.session import Session

PAID_PER_CUSTOMER = 40
MOST_PAID = 60_000  # with very many customers each gets fewer, down to LEAST_PER_CUSTOMER
LEAST_PER_CUSTOMER = 10
LOOK_BACK = timedelta(730)
_VISIBLE = "posted_on <= %(today)s AND coalesce(import_id, '') <> %(loading)s"


def _scope(session: Session) -> dict[str, object]:
    return {"today": session.today, "loading": session.org.loading_import_id or "none"}


def history(session: Session) -> list[Past]:
    """An invoice counts as paid on the day of its last cash. One closed with no cash says nothing about a habit."""
    customers = session.value("SELECT count(*) FROM customers") or 1
    each = max(min(PAID_PER_CUSTOMER, MOST_PAID // customers), LEAST_PER_CUSTOMER)
    sql = f"""SELECT * FROM (
            SELECT customer_id, due_on, (
                SELECT max(a.posted_on) FROM allocations a
                WHERE a.invoice_id = i.id AND a.kind IN ('cash', 'erp_settled') HAVING sum(a.amount) > 0) AS paid_on
            FROM customers c, LATERAL (
                SELECT id, customer_id, due_on FROM invoices
                WHERE customer_id = c.id AND closed_on BETWEEN %(since)s AND %(today)s
                ORDER BY closed_on DESC, id LIMIT %(each)s) i
            OFFSET 0) closed WHERE paid_on IS NOT NULL
        UNION ALL
        SELECT customer_id, due_on, NULL FROM invoices
        WHERE open_amount > 0 AND open_amount > amount / 2 AND due_on BETWEEN %(since)s AND %(today)s AND {_VISIBLE}"""
    return session.query(Past, sql, _scope(session) | {"since": session.today - LOOK_BACK, "each": each})


def open_invoices(session: Session, currency: str) -> list[Open]:
    sql = f"""SELECT id, customer_id, due_on, open_amount FROM invoices
        WHERE open_amount > 0 AND currency = %(currency)s AND {_VISIBLE}"""
    return session.query(Open, sql, _scope(session) | {"currency": currency})


class Sales(Struct, frozen=True):
    amount: int
    first_on: date | None


def sales(session: Session, currency: str, after: date) -> Sales:
    sql = f"""SELECT coalesce(sum(amount), 0) AS amount, min(issued_on) AS first_on FROM invoices
        WHERE issued_on > %(after)s AND currency = %(currency)s AND NOT voided AND {_VISIBLE}"""
    return session.query(Sales, sql, _scope(session) | {"currency": currency, "after": after})[0]
