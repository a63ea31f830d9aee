"""The forecast of an organisation's open book. Nothing is stored: it is worked out, and kept for a while in memory."""

import threading
from collections import OrderedDict
from collections.abc import Callable
from datetime import date, datetime, timedelta
from typing import Any, TypeVar

from msgspec import Struct

from settle.core.collections.records import Dispute, Plan, Promise
from settle.core.forecast.habits import learn
from settle.core.forecast.outlook import Outlook, Week
from settle.store import chain, forecast
from settle.store.session import Session

T = TypeVar("T")
DSO_WINDOW, LEAST_DSO_DAYS = timedelta(90), 28
RECENT = timedelta(365)
# What took more rows than this to work out may lag the books by LAG; anything smaller is always current.
MANY_ROWS, LAG = 10_000, timedelta(minutes=5)
MOST_KEPT = 64


class CashForecast(Struct, frozen=True, kw_only=True):
    as_of: date
    computed_at: datetime
    currency: str
    open_amount: int
    weeks: list[Week]
    later: int  # expected after the last week, or never
    dso: int | None  # days of sales that are unpaid; null until four weeks of sales are known
    best_dso: int | None  # what it would be if nothing were overdue


class _Kept(Struct, frozen=True):
    value: Any
    rows: int
    chain_length: int
    today: date
    at: datetime


_kept: OrderedDict[tuple[str, str], _Kept] = OrderedDict()
_lock = threading.Lock()


def _remembered(session: Session, name: str, compute: Callable[[], tuple[T, int]]) -> T:
    key, length = (session.org_id, name), chain.head(session).length
    kept = _kept.get(key)
    recent = kept and (kept.chain_length == length or (kept.rows > MANY_ROWS and session.now - kept.at < LAG))
    if not (kept and recent and kept.today == session.today):
        kept = _Kept(*compute(), length, session.today, session.now)
        with _lock:
            _kept[key] = kept
            _kept.move_to_end(key)
            if len(_kept) > MOST_KEPT:
                _kept.popitem(last=False)
    value: T = kept.value
    return value


def outlook(session: Session) -> Outlook:
    def compute() -> tuple[Outlook, int]:
        history, since = forecast.history(session), session.today - RECENT
        promises, plans = session.find(Promise, made_on__gte=since), session.find(Plan, made_on__gte=since - RECENT)
        disputes = session.find(Dispute, opened_on__gte=since)
        return Outlook(learn(history, session.today), promises, plans, disputes), len(history)

    return _remembered(session, "outlook", compute)


def cash_forecast(session: Session, currency: str) -> CashForecast:
    def compute() -> tuple[CashForecast, int]:
        invoices = forecast.open_invoices(session, currency)
        weeks, total = outlook(session).weeks(invoices), sum(each.open_amount for each in invoices)
        current = sum(each.open_amount for each in invoices if each.due_on >= session.today)
        dso, best_dso = _days_of_sales(session, currency, total, current)
        found = CashForecast(
            as_of=session.today,
            computed_at=session.now,
            currency=currency,
            open_amount=total,
            weeks=weeks,
            later=total - sum(week.expected for week in weeks),
            dso=dso,
            best_dso=best_dso,
        )
        return found, len(invoices)

    return _remembered(session, currency, compute)


def _days_of_sales(session: Session, currency: str, *balances: int) -> list[int | None]:
    """An opening aging holds only what was unpaid, so sales are counted from after it."""
    after = max(session.today - DSO_WINDOW, session.org.opening_on or date.min)
    sales = forecast.sales(session, currency, after)
    if sales.first_on is None or (session.today - sales.first_on).days < LEAST_DSO_DAYS:
        return [None] * len(balances)
    return [round(balance * (session.today - after).days / sales.amount) for balance in balances]
