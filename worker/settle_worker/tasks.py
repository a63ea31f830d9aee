"""What a wake-up does."""

from functools import cache

from structlog.contextvars import bound_contextvars

from settle.services import jobs
from settle.services.installation import configured_database

database = cache(configured_database)


def work(org_id: str) -> None:
    with bound_contextvars(org_id=org_id):
        jobs.work(database(), org_id)
