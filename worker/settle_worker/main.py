"""A worker: RQ for wake-ups, and a tick that sweeps for lost work and keeps the schedule.

Asked to stop, it finishes the job in hand. Killed, it loses nothing: the job's lease lapses.
"""

import itertools
import logging
import threading
import time
from pathlib import Path

from redis import Redis
from rq import Queue, SimpleWorker
from rq.serializers import JSONSerializer

from settle.core.errors import Conflict, Unavailable
from settle.runtime import settings
from settle.services import jobs, webhooks
from settle.services.server import GRACE_SECONDS
from settle_worker.tasks import database

log = logging.getLogger(__name__)
TICK_SECONDS = 2
TICKS_PER_SCHEDULE = 5
COURIERS = 3


def run(heartbeat: Path | None = None) -> None:
    if (url := database().wakeups.url) is None:
        raise Conflict(f"Set {settings.REDIS_URL}, or use `settle serve`.")
    jobs.kinds()  # imports every service now, not during the first job
    threading.Thread(target=_tick, args=[heartbeat], daemon=True).start()
    stopping = threading.Event()
    couriers = [threading.Thread(target=_deliver, args=[stopping], daemon=True) for _ in range(COURIERS)]
    for courier in couriers:
        courier.start()
    connection = Redis.from_url(url)
    queue = Queue(database().wakeups.queue.name, connection=connection, serializer=JSONSerializer)
    SimpleWorker([queue], connection=connection, serializer=JSONSerializer).work(logging_level="WARNING")
    stopping.set()
    for courier in couriers:
        courier.join(GRACE_SECONDS / COURIERS)


def _deliver(stopping: threading.Event) -> None:
    """Beside the jobs, not among them, so that a slow receiver never holds up the books."""
    while not stopping.is_set():
        try:
            if webhooks.deliver_next(database()):
                continue
        except Unavailable:
            pass  # the tick says so
        except Exception:
            log.exception("a webhook's turn failed")
        stopping.wait(1)


def _tick(heartbeat: Path | None) -> None:
    for tick in itertools.count():
        try:
            if tick % TICKS_PER_SCHEDULE == 0:
                jobs.keep_schedule(database())
            if database().wakeups.queue.is_empty() or tick % TICKS_PER_SCHEDULE == 0:
                jobs.sweep(database())
            if heartbeat:
                heartbeat.touch()
        except Exception as error:  # the next tick tries again
            log.warning("the tick failed: %s", error)
        time.sleep(TICK_SECONDS)
