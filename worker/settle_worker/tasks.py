"""What a wake-up does."""

from functools import cache

from settle.services import jobs
from settle.services.installation import configured_database

database = cache(configured_database)


def work(org_id: str) -> None:
    jobs.work(database(), org_id)
