"""Connections and transactions. Each transaction is one organization's, and row-level security holds it there."""

import os
import socket
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import UTC, datetime
from typing import Any

import psycopg
from psycopg.errors import IdleInTransactionSessionTimeout, LockNotAvailable
from psycopg.pq import TransactionStatus
from psycopg_pool import ConnectionPool

from settle.runtime.errors import SettleError, Unavailable
from settle.store.session import FEW_RECORDS, KEEP_PLANS, Session
from settle.store.wakeups import Wakeups

APP_ROLE = "settle_app"
EVERY_ORG = "*"  # sees the list of organizations and their jobs, and none of their records
WAIT_FOR_CONNECTION_SECONDS = 5
WAIT_FOR_LOCK_SECONDS = 30
LONGEST_STATEMENT_SECONDS = 600
SEND_BUFFER_BYTES = 4 * 2**20
_SIZE_UP = f"""SELECT length, CASE WHEN greatest(length, next_id) <= {FEW_RECORDS} THEN {KEEP_PLANS} IS NOT NULL END
    FROM chains"""


def _configure(connection: psycopg.Connection[Any]) -> None:
    """A statement is parsed once and planned each time: a plan made while a table was small is ruinous once an import
    has filled it. Only small books keep their plans."""
    connection.execute(f"""SET ROLE {APP_ROLE}; SET timezone = 'UTC'; SET jit = off; SET random_page_cost = 1.1;
        SET plan_cache_mode = force_custom_plan; SET lock_timeout = '{WAIT_FOR_LOCK_SECONDS}s';
        SET statement_timeout = '{LONGEST_STATEMENT_SECONDS}s'""")
    connection.prepare_threshold, connection.prepared_max = 1, 600
    with socket.socket(fileno=os.dup(connection.fileno())) as line:
        if line.family == socket.AF_UNIX:  # TCP grows its own; a full buffer would make `Session.send` wait
            with suppress(OSError):
                line.setsockopt(socket.SOL_SOCKET, socket.SO_SNDBUF, SEND_BUFFER_BYTES)


class Database:
    def __init__(self, url: str, redis_url: str | None, *, connections: int = 16) -> None:
        self.url = url
        self.wakeups = Wakeups(redis_url)
        self._pool = ConnectionPool(
            url,
            min_size=1,
            max_size=connections,
            kwargs={"autocommit": True},
            configure=_configure,
            timeout=WAIT_FOR_CONNECTION_SECONDS,
            reconnect_timeout=WAIT_FOR_CONNECTION_SECONDS,
            open=True,
        )

    def clock(self) -> datetime:
        """The one place that the time is read, so that a replay can give the recorded one."""
        return datetime.now(UTC)

    @contextmanager
    def session(self, org_id: str, *, snapshot: bool = False, one_instant: bool = False) -> Iterator[Session]:
        """One transaction. With `one_instant` every query sees the same instant, and of two such transactions that
        change one row the later fails. A `snapshot` is one that only reads."""
        isolation = "ISOLATION LEVEL REPEATABLE READ" if snapshot or one_instant else ""
        opening = f"BEGIN {isolation} {'READ ONLY' if snapshot else ''}; SET LOCAL settle.org = %s"
        has_books = org_id != EVERY_ORG
        try:
            with self._pool.connection() as connection:
                opened = psycopg.ClientCursor(connection)
                opened.execute(f"{opening}; {_SIZE_UP}" if has_books else opening, [org_id])
                session = Session(connection, org_id, self.clock)
                length, small = (has_books and opened.set_result(-1).fetchone()) or (0, False)
                session.keeps_plans = bool(small)
                if snapshot:
                    session.length = length
                try:
                    with session.sending:
                        yield session
                except SettleError:
                    session.roll_back()
                    raise
                # Events without their head would stop every later write, and COMMIT after an error rolls back silently.
                if session.half_written or connection.info.transaction_status == TransactionStatus.INERROR:
                    raise RuntimeError("A transaction went on after part of it had failed.")
        except LockNotAvailable as error:
            raise Unavailable(
                "The books are busy with another change, and this one was not made. Try again."
            ) from error
        except (psycopg.OperationalError, IdleInTransactionSessionTimeout) as error:
            self._pool.check()  # after a restart every idle connection is dead too
            raise Unavailable("The database is not answering. Try again shortly.") from error
        for woken in session.to_wake:
            self.wakeups.wake(woken)

    def close(self) -> None:
        self._pool.close()
