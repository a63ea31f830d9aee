"""Connections and transactions. Each transaction is one organisation's, and row-level security holds it there."""

from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC, datetime
from typing import Any

import psycopg
from psycopg_pool import ConnectionPool

from settle.core.errors import Unavailable
from settle.store.session import Session
from settle.store.wakeups import Wakeups

APP_ROLE = "settle_app"
EVERY_ORG = "*"  # sees the list of organisations and their jobs, and none of their records
WAIT_FOR_CONNECTION_SECONDS = 5


def _configure(connection: psycopg.Connection[Any]) -> None:
    connection.execute(f"SET ROLE {APP_ROLE}; SET timezone = 'UTC'; SET jit = off; SET random_page_cost = 1.1")


class Database:
    def __init__(self, url: str, redis_url: str | None, *, connections: int = 16) -> None:
        self.url = url
        self.wakeups = Wakeups(redis_url)
        self._pool = ConnectionPool(
            url,
            min_size=1,
            max_size=connections,
            # A plan cached while a table was small is ruinous once an import has filled it, so none is cached.
            kwargs={"autocommit": True, "prepare_threshold": None},
            configure=_configure,
            timeout=WAIT_FOR_CONNECTION_SECONDS,
            reconnect_timeout=WAIT_FOR_CONNECTION_SECONDS,
            open=True,
        )

    def clock(self) -> datetime:
        """The one place that the time is read, so that a replay can give the recorded one."""
        return datetime.now(UTC)

    @contextmanager
    def session(self, org_id: str, *, snapshot: bool = False) -> Iterator[Session]:
        """One transaction. With `snapshot` it is read-only, and every query sees the same instant."""
        begin = "BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY" if snapshot else "BEGIN"
        try:
            with self._pool.connection() as connection:
                psycopg.ClientCursor(connection).execute(f"{begin}; SET LOCAL settle.org = %s", [org_id])
                session = Session(connection, org_id, self.clock)
                yield session
        except psycopg.OperationalError as error:
            self._pool.check()  # after a restart every idle connection is dead too
            raise Unavailable("The database is not answering. Try again shortly.") from error
        for woken in session.to_wake:
            self.wakeups.wake(woken)

    def close(self) -> None:
        self._pool.close()
