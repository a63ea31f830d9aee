"""What the forecast reads, which is narrow rows and a bounded stretch of each customer's past, and what it stores."""

from collections.abc import Collection, Mapping
from datetime import date, timedelta

from msgspec import Struct, msgpack

from settle.books.marks import Mark
from settle.forecast.rules.habits import PastInvoice
from settle.forecast.rules.outlook import UnpaidInvoice
from settle.forecast.rules.totals import LEAST_DSO_DAYS, BookTotals, CustomerTotals
from settle.store import chain, progress
from settle.store.partial_imports import fully_loaded
from settle.store.session import Session

LOOK_BACK = timedelta(730)
STORED_ABOVE = 2_000  # invoices; with fewer, working all of it out is quick
_VISIBLE = f"customer_id = ANY(%(ids)s) AND posted_on <= %(today)s AND {fully_loaded()}"
_AGREED = ("promises", "plans", "disputes")
_SOURCES = ("invoices", *_AGREED)


def _scope(session: Session, customer_ids: Collection[str] = ()) -> dict[str, object]:
    return {"today": session.today, "ids": list(customer_ids)}


def customer_ids(session: Session) -> list[str]:
    return str(session.value("SELECT string_agg(id, ' ') FROM customers") or "").split()


def history(session: Session, customer_ids: Collection[str], per_customer: int) -> list[PastInvoice]:
    """An invoice counts as paid on the day of its last cash. One closed with no cash says nothing about a habit."""
    sql = f"""SELECT * FROM (
            SELECT customer_id, due_on, (
                SELECT max(a.posted_on) FROM allocations a
                WHERE a.invoice_id = i.id AND a.kind IN ('cash', 'erp_settled') HAVING sum(a.amount) > 0) AS paid_on
            FROM unnest(%(ids)s::text[]) wanted, LATERAL (
                SELECT id, customer_id, due_on FROM invoices
                WHERE customer_id = wanted AND closed_on BETWEEN %(since)s AND %(today)s
                ORDER BY closed_on DESC, id LIMIT %(per_customer)s) i
            OFFSET 0) closed WHERE paid_on IS NOT NULL
        UNION ALL
        SELECT customer_id, due_on, NULL FROM invoices
        WHERE closed_on IS NULL AND open_amount > amount / 2 AND due_on BETWEEN %(since)s AND %(today)s
            AND {_VISIBLE}"""
    return session.query(
        PastInvoice,
        sql,
        _scope(session, customer_ids) | {"since": session.today - LOOK_BACK, "per_customer": per_customer},
    )


def open_invoices(session: Session, customer_ids: Collection[str]) -> list[UnpaidInvoice]:
    sql = f"SELECT id, customer_id, due_on, open_amount, currency FROM invoices WHERE closed_on IS NULL AND {_VISIBLE}"
    return session.query(UnpaidInvoice, sql, _scope(session, customer_ids))


class Sales(Struct, frozen=True):
    customer_id: str
    currency: str
    amount: int
    early: int
    first_on: date


def sales(session: Session, customer_ids: Collection[str], after: date) -> list[Sales]:
    """An invoice from before `after` is no sale, but shows that the books go back that far."""
    sql = f"""SELECT customer_id, currency, greatest(min(issued_on), %(after)s + 1) AS first_on,
            coalesce(sum(amount) FILTER (WHERE issued_on > %(after)s), 0) AS amount,
            coalesce(sum(amount) FILTER (WHERE issued_on > %(after)s AND issued_on <= %(early)s), 0) AS early
        FROM invoices WHERE (closed_on IS NULL OR closed_on > %(after)s) AND NOT voided AND {_VISIBLE} GROUP BY 1, 2"""
    days = {"after": after, "early": session.today - LEAST_DSO_DAYS}
    return session.query(Sales, sql, _scope(session, customer_ids) | days)


def is_behind(session: Session) -> bool:
    """Whether these books are large, and have outrun what is stored."""
    last = progress.last_mark(session, "forecast")
    if last is None:
        return bool(session.value("SELECT EXISTS (SELECT FROM invoices OFFSET %s)", [STORED_ABOVE]))
    return last.on != session.today or last.seq < session.value(f"SELECT {progress.latest_write(_SOURCES)}")


def stored(session: Session) -> tuple[BookTotals, set[str]] | None:
    """The forecast that was stored today, and the customers whose records have changed since."""
    last = progress.last_mark(session, "forecast")
    if last is None or last.on != session.today:
        return None
    body = session.value("SELECT body FROM forecasts")
    sql = progress.changed_customers((f"invoices WHERE {fully_loaded()}", "invoice_moves", *_AGREED))
    changed = {customer_id for (customer_id,) in session.execute(sql, {"seq": last.seq})}
    return msgpack.decode(body, type=BookTotals), changed


def stored_parts(session: Session, customer_ids: Collection[str]) -> dict[str, CustomerTotals]:
    sql = "SELECT customer_id, body FROM customer_forecasts WHERE customer_id = ANY(%s)"
    rows = session.connection.execute(sql, [list(customer_ids)], binary=True) if customer_ids else ()
    return {key: msgpack.decode(body, type=CustomerTotals) for key, body in rows}


def keep(session: Session, book: BookTotals, parts: Mapping[str, CustomerTotals]) -> None:
    progress.keep_mark(session, "forecast", Mark(chain.head(session).length, session.today))
    session.execute(
        "INSERT INTO forecasts VALUES (%s, %b) ON CONFLICT (org_id) DO UPDATE SET body = excluded.body",
        [session.org_id, msgpack.encode(book)],
    )
    session.execute(
        """INSERT INTO customer_forecasts SELECT %s, * FROM unnest(%b::text[], %b::bytea[])
        ON CONFLICT (org_id, customer_id) DO UPDATE SET body = excluded.body""",
        [session.org_id, list(parts), [msgpack.encode(part) for part in parts.values()]],
    )
