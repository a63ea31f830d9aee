"""The command center's figures. Each reads only the open books or the last 30 days, never all of history."""

from datetime import date, timedelta

from msgspec import Struct

from settle.store import aging
from settle.store.session import Session

WINDOW_DAYS = 30
_RECEIPTS = """payments p WHERE booked_on BETWEEN %(since)s AND %(as_of)s AND currency = %(currency)s
    AND coalesce(import_id, '') <> %(loading)s AND status IN ('applied', 'unapplied', 'unidentified')"""


class Waiting(Struct, frozen=True, kw_only=True):
    kind: str  # a work item's, or "approval"
    count: int
    amount: int  # of those in the organisation's currency


class CashDay(Struct, frozen=True, kw_only=True):
    on: date
    count: int = 0
    amount: int = 0
    applied: int = 0
    touchless: int = 0  # how many were applied in full with no decision by a person


def waiting(session: Session) -> list[Waiting]:
    sql = """SELECT kind, count(*), coalesce(sum(amount) FILTER (WHERE currency = %s), 0) AS amount FROM (
            SELECT kind, amount, currency FROM work_items WHERE status = 'open'
            UNION ALL SELECT 'approval', amount, currency FROM approvals WHERE status = 'pending'
        ) needs GROUP BY kind ORDER BY kind"""
    return session.query(Waiting, sql, [session.org.currency])


def cash_days(session: Session, currency: str) -> list[CashDay]:
    """Customers' payments on each of the last 30 days."""
    since = session.today - timedelta(WINDOW_DAYS - 1)
    sql = f"""SELECT booked_on AS "on", count(*), sum(amount) AS amount, sum(amount - unapplied_amount) AS applied,
            count(*) FILTER (WHERE status = 'applied' AND id NOT IN (
                SELECT payment_id FROM decisions
                WHERE origin = 'person' AND payment_id IS NOT NULL AND decided_on >= %(since)s
            )) AS touchless
        FROM {_RECEIPTS} GROUP BY booked_on"""
    params = aging.scope(session, session.today, currency) | {"since": since}
    found = {day.on: day for day in session.query(CashDay, sql, params)}
    return [found.get(on) or CashDay(on=on) for on in (since + timedelta(n) for n in range(WINDOW_DAYS))]
