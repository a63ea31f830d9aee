"""Business days. They are weekdays: a bank holiday makes an alert early, and it closes when the money comes."""

from datetime import date, timedelta
from functools import lru_cache

GRACE_DAYS = 5


@lru_cache(maxsize=4096)
def business_days_after(day: date, count: int) -> date:
    while count > 0:
        day += timedelta(1)
        count -= day.weekday() < 5
    return day


def overdue(since: date, today: date, days: int = GRACE_DAYS) -> bool:
    return today > business_days_after(since, days)


@lru_cache(maxsize=4096)
def last_overdue_day(today: date, days: int = GRACE_DAYS) -> date:
    day = today
    while not overdue(day, today, days):
        day -= timedelta(1)
    return day
