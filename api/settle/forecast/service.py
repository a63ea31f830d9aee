"""The forecast of an organization's open book, always as the books stand.

Small books are worked out on request. For large ones a job stores each customer's part and their sum, and a request
works out only the customers that have changed since.
"""

from collections import defaultdict
from collections.abc import Collection
from datetime import date, datetime, timedelta

from msgspec import Struct
from msgspec.structs import replace

from settle.books.people import AGENT
from settle.books.receivables import Invoice
from settle.collections.records import Promise
from settle.disputes.records import OPEN_DISPUTE, Dispute
from settle.forecast import store
from settle.forecast.rules.habits import Habits, learn, relearn
from settle.forecast.rules.outlook import Outlook, UnpaidInvoice, usual_days
from settle.forecast.rules.totals import (
    WEEKS,
    BookTotals,
    CustomerTotals,
    ForecastTotals,
    days_of_sales,
    exchanged,
    sales_after,
)
from settle.invoices.records import Plan
from settle.pipeline.jobs import job
from settle.pipeline.run import Run, stage
from settle.store.database import Database
from settle.store.jobs import Job, is_queued
from settle.store.session import Session

RECENT = timedelta(365)
MOST_PAYMENTS = 60_000  # read in all, so with very many customers less of each one's past is read
MOST_PER_CUSTOMER, LEAST_PER_CUSTOMER = 40, 10


class Week(Struct, frozen=True, kw_only=True):
    starts_on: date
    expected: int
    due: int  # by the invoices' terms; all that is overdue is in the first week


class CashForecast(Struct, frozen=True, kw_only=True):
    as_of: date
    computed_at: datetime
    currency: str
    open_amount: int
    weeks: list[Week]
    later: int  # expected after the last week, or never
    dso: int | None  # days of sales that are unpaid; null until four weeks of sales are known
    best_dso: int | None  # what it would be if nothing were overdue


def outlook(session: Session, customer_ids: set[str]) -> Outlook:
    """What is needed to forecast these customers' invoices."""
    if stored := store.stored(session):
        book, changed = stored
        parts = store.stored_parts(session, customer_ids - changed)
        habits = _relearned(session, book, customer_ids & changed)
        own = {key: part.habit for key, part in parts.items() if part.habit}
        habits = replace(habits, by_customer=habits.by_customer | own)
    else:
        book, habits = _learned(session, store.customer_ids(session))
    return _outlook(session, book, habits, customer_ids)


def cash_forecasts(session: Session) -> dict[str, ForecastTotals]:
    """The forecast of the whole open book, by currency."""
    book, _ = _up_to_date(session, store.stored(session))
    return book.totals


def cash_forecast(session: Session, currency: str) -> CashForecast:
    today, totals = session.today, cash_forecasts(session).get(currency) or ForecastTotals()
    open_amount = sum(totals.due)
    return CashForecast(
        as_of=today,
        computed_at=session.now,
        currency=currency,
        open_amount=open_amount,
        weeks=[
            Week(starts_on=today + timedelta(1 + 7 * n), expected=totals.expected[n], due=totals.due[n])
            for n in range(WEEKS)
        ],
        later=open_amount - sum(totals.expected[:WEEKS]),
        dso=days_of_sales(open_amount, totals, today),
        best_dso=days_of_sales(totals.current, totals, today),
    )


@stage("caches", woken_by=[Invoice, Promise, Plan, Dispute])
def keep_forecast(run: Run) -> None:
    """The work is a job in a lane of its own, so that no run waits for it."""
    with run.reading() as session:
        behind = store.is_behind(session) and not is_queued(session, store_forecast.name)
    if behind:
        with run.database.session(run.org_id) as session:
            store_forecast.start(session, AGENT)


@job("forecast", lane="forecast", every=timedelta(days=1))
def store_forecast(database: Database, started: Job) -> None:
    with database.session(started.org_id, one_instant=True) as session:
        if not session.org.loading_import_id and store.is_behind(session):
            stored = store.stored(session)
            mostly_stale = stored and len(stored[1]) > stored[0].parts_left
            store.keep(session, *_up_to_date(session, None if mostly_stale else stored))


def _up_to_date(
    session: Session, stored: tuple[BookTotals, set[str]] | None
) -> tuple[BookTotals, dict[str, CustomerTotals]]:
    """The book's totals as of now, and the customers' parts that had to be worked out for them."""
    ids: Collection[str]
    if stored and stored[0].sales_after == sales_after(session.org, session.today):
        book, ids = stored
        habits, old = _relearned(session, book, ids), store.stored_parts(session, ids)
        book = replace(book, parts_left=book.parts_left - len(ids))
    else:
        ids, old = store.customer_ids(session), {}
        book, habits = _learned(session, ids)
    parts = _parts(session, book, habits, ids) if ids else {}
    return replace(book, totals=exchanged(book.totals, old.values(), parts.values())), parts


def _learned(session: Session, customer_ids: list[str]) -> tuple[BookTotals, Habits]:
    per_customer = max(min(MOST_PER_CUSTOMER, MOST_PAYMENTS // (len(customer_ids) or 1)), LEAST_PER_CUSTOMER)
    habits = learn(store.history(session, customer_ids, per_customer), session.today)
    book = BookTotals(
        habits=replace(habits, by_customer={}),
        dispute_days=usual_days(session.find(Dispute, closed_on__gte=session.today - RECENT)),
        payments_each=per_customer,
        sales_after=sales_after(session.org, session.today),
        parts_left=len(customer_ids) // 2,
    )
    return book, habits


def _relearned(session: Session, book: BookTotals, customer_ids: Collection[str]) -> Habits:
    return relearn(book.habits, store.history(session, customer_ids, book.payments_each) if customer_ids else ())


def _outlook(session: Session, book: BookTotals, habits: Habits, ids: Collection[str]) -> Outlook:
    promises = session.find(Promise, customer_id__in=ids, made_on__gte=session.today - RECENT)
    plans = session.find(Plan, customer_id__in=ids, made_on__gte=session.today - 2 * RECENT)
    disputes = session.find(Dispute, customer_id__in=ids, status__in=OPEN_DISPUTE)
    return Outlook(habits, promises, plans, disputes, book.dispute_days)


def _parts(session: Session, book: BookTotals, habits: Habits, ids: Collection[str]) -> dict[str, CustomerTotals]:
    ahead, parts = (
        _outlook(session, book, habits, ids),
        {key: CustomerTotals(habits.by_customer.get(key), {}) for key in ids},
    )
    owed: defaultdict[tuple[str, str], list[UnpaidInvoice]] = defaultdict(list)
    for invoice in store.open_invoices(session, ids):
        owed[invoice.customer_id, invoice.currency].append(invoice)
    for (key, currency), invoices in owed.items():
        parts[key].totals[currency] = ahead.weeks(invoices)
    for sold in store.sales(session, ids, book.sales_after):
        totals = parts[sold.customer_id].totals
        owing = totals.get(sold.currency, ForecastTotals())
        totals[sold.currency] = replace(
            owing, sales=sold.amount, early_sales=sold.early, first_sales={sold.first_on: 1}
        )
    return parts
