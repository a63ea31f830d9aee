"""A worker: RQ for wake-ups, and a tick that sweeps for lost work and keeps the schedule."""

import itertools
import logging
import threading
import time

from redis import Redis
from rq import Queue, SimpleWorker
from rq.serializers import JSONSerializer

from settle.core.errors import Conflict
from settle.runtime import settings
from settle.services import jobs
from settle_worker.tasks import database

log = logging.getLogger(__name__)
TICK_SECONDS = 2
TICKS_PER_SCHEDULE = 5


def run() -> None:
    if (url := database().wakeups.url) is None:
        raise Conflict(f"Set {settings.REDIS_URL}, or use `settle serve`.")
    jobs.kinds()  # imports every service now, not during the first job
    threading.Thread(target=_tick, daemon=True).start()
    connection = Redis.from_url(url)
    queue = Queue(database().wakeups.queue.name, connection=connection, serializer=JSONSerializer)
    SimpleWorker([queue], connection=connection, serializer=JSONSerializer).work(logging_level="WARNING")


def _tick() -> None:
    for tick in itertools.count():
        try:
            if tick % TICKS_PER_SCHEDULE == 0:
                jobs.keep_schedule(database())
            if database().wakeups.queue.is_empty() or tick % TICKS_PER_SCHEDULE == 0:
                jobs.sweep(database())
        except Exception as error:  # the next tick tries again
            log.warning("the tick failed: %s", error)
        time.sleep(TICK_SECONDS)
