"""Slowing those who guess at passwords, and those who call too fast."""

import hashlib
import math
import threading
import time
from collections.abc import Callable
from datetime import timedelta

from settle.core.errors import SettleError
from settle.store import logins
from settle.store.database import EVERY_ORG, Database

WINDOW = timedelta(minutes=15)
# From one place a stranger runs out of tries long before the account does, so cannot lock its owner out.
TRIES_AT_ONE_ACCOUNT_FROM_ONE_PLACE, TRIES_AT_ONE_ACCOUNT, TRIES_FROM_ONE_PLACE = 10, 50, 200


class Throttled(SettleError):
    def __init__(self, message: str, seconds: int) -> None:
        super().__init__(message)
        self.seconds = seconds


class Attempt:
    """Counted in the database before it is judged, so that neither haste nor a second API process buys more."""

    def __init__(self, database: Database, purpose: str, email: str, address: str) -> None:
        self._database = database
        limits = {
            f"{purpose} {email} {address}": TRIES_AT_ONE_ACCOUNT_FROM_ONE_PLACE,
            f"{purpose} {email}": TRIES_AT_ONE_ACCOUNT,
            f"{purpose} from {address}": TRIES_FROM_ONE_PLACE,
        }
        # Hashed, because people type their password into the wrong box.
        self._limits = {hashlib.sha256(key.encode()).hexdigest(): most for key, most in limits.items()}
        with database.session(EVERY_ORG) as session:
            for key, most in self._limits.items():
                count, seconds = logins.count_attempt(session, key, WINDOW)
                if count > most:
                    raise Throttled(f"Too many attempts. Try again in {math.ceil(seconds / 60)} minutes.", seconds)

    def forgive(self) -> None:
        with self._database.session(EVERY_ORG) as session:
            for key in self._limits:
                logins.uncount_attempt(session, key)


class RateLimit:
    """A bucket for each caller, in this process's memory, that holds a minute's requests and refills evenly."""

    def __init__(self, per_minute: int, clock: Callable[[], float] = time.monotonic) -> None:
        self._most, self._clock, self._lock = per_minute, clock, threading.Lock()
        self._buckets: dict[str, tuple[float, float]] = {}

    def take(self, caller: str) -> None:
        with self._lock:
            now = self._clock()
            left, then = self._buckets.get(caller, (self._most, now))
            left = min(self._most, left + (now - then) * self._most / 60)
            if left < 1:
                seconds = math.ceil((1 - left) * 60 / self._most)
                raise Throttled(f"This is over the limit of {self._most:,} requests a minute.", seconds)
            self._buckets[caller] = (left - 1, now)
