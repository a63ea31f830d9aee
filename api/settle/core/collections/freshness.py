"""Whether the books are recent enough to chase anyone on."""

from datetime import date, timedelta

from settle.core.books import Reader
from settle.core.erp.standing import freshness
from settle.core.receivables import Invoice, Payment

BANK_WEEKDAYS = 3
INVOICES_LAST = timedelta(8)
NEWEST_INVOICES = 200


def why_held(books: Reader) -> str | None:
    """Records sent by API come with no statement or aging, so their own dates count too."""
    if books.org.sandbox:
        return None
    fresh, today = freshness(books), books.today
    if fresh.stale:
        return fresh.stale
    since = _weekdays_before(today, BANK_WEEKDAYS)
    if (fresh.bank_through or date.min) < since and not books.first(
        Payment, booked_on__gte=since, booked_on__lte=today
    ):
        return f"There is no bank data since {since}, so a customer who has paid could be chased. Load a statement."
    since = today - INVOICES_LAST
    if (fresh.invoices_through or date.min) < since:
        newest = books.find(Invoice, newest_first=True, limit=NEWEST_INVOICES)
        if not any(since <= invoice.posted_on <= today for invoice in newest):
            return f"The invoices have not been brought up to date since {since}. Load an aging."
    return None


def _weekdays_before(day: date, count: int) -> date:
    for _ in range(count):
        day -= timedelta({0: 3, 6: 2}.get(day.weekday(), 1))
    return day
