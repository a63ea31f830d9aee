"""Writing: events, and the rows that they fold to, in one transaction under the organization's lock."""

import os
from collections.abc import Callable, Iterable, Iterator
from functools import cache
from typing import Any

import msgspec
import psycopg

from settle.books.books import Books
from settle.books.decisions import Decision
from settle.books.events import GENESIS, RunMark, canonical, seal
from settle.books.ledger import Allocation, JournalEntry
from settle.books.record import R, Record
from settle.runtime.errors import NotFound
from settle.store.session import FEW_RECORDS, Params, Session, columns

ROWS_AT_A_TIME = 400
LONGEST_SILENCE = "120s"  # of a process that holds the lock; then PostgreSQL takes it for frozen, and rolls it back
_LOCK = """SELECT length, head, next_id, set_config('idle_in_transaction_session_timeout', %s, true)
    FROM chains FOR UPDATE"""
INSERT_BLOBS = "INSERT INTO blobs SELECT %s, * FROM unnest(%b::text[], %b::bytea[], %b::bytea[])"
INSERT_EVENTS = """INSERT INTO events (org_id, seq, body, hash)
    SELECT %s, %s + n, body, hash FROM unnest(%b::bytea[], %b::bytea[]) WITH ORDINALITY AS e(body, hash, n)"""


class OpenBooks(Session, Books):
    """Queries on it see what was put, and `commit` makes that part of the chain.

    What is put is sent on in lots, without waiting, so PostgreSQL writes one lot while the rules make the next. A query
    has to wait for all that was sent: fetch what a batch needs before its first event.
    """

    def __init__(self, session: Session, actor: str, mark: RunMark | None = None) -> None:
        row = session.execute(_LOCK, [LONGEST_SILENCE]).fetchone()
        if row is None:
            raise NotFound(f"There is no organization with the id {session.org_id!r}.")
        length, self._head, next_id, _ = row
        # The time is read under the lock, so that it rises along the chain.
        Books.__init__(self, session.org_id, session.clock(), actor, length, next_id)
        self.connection, self.to_wake, self.clock = session.connection, session.to_wake, session.clock
        self.keeps_plans = session.keeps_plans
        self.sending, self._mark, self._sealed = session.sending, mark, 0
        self.empty_tables, self._prefetched = set(), {}
        self._saved: set[str] = set()
        self._all_sent = False

    def event(self, kind: str, *, decision_id: str | None = None, note: str = "") -> None:
        lot = ROWS_AT_A_TIME if self._sealed else ROWS_AT_A_TIME // 3  # PostgreSQL is idle until it has the first
        if sum(map(len, self._unsaved.values())) >= lot:
            self._save_events()
        super().event(kind, decision_id=decision_id, note=note)

    def put(self, record: R) -> R:
        self.empty_tables.discard(record.table)
        for scope in self._prefetched.get(type(record), ()):
            scope.note(record)
        return super().put(record)

    def execute(self, sql: str, params: Params = ()) -> psycopg.Cursor[Any]:
        self._save_rows()
        return super().execute(sql, params)

    def _ask_database(self, kind: type[R], clause: str, params: Params) -> list[R]:
        if kind in self._unsaved:
            self._save_rows()
        self.sending.close()
        return super()._ask_database(kind, clause, params)

    def read_blobs(self, names: Iterable[str]) -> dict[str, bytes]:
        wanted = set(names)
        fresh = {name: self.blobs[name][1] for name in wanted if name in self.blobs}
        return fresh | (super().read_blobs(wanted - fresh.keys()) if len(fresh) < len(wanted) else {})

    def send_all(self) -> None:
        """Sends all that was put and moves the chain's head, without waiting. Nothing more can be put after it."""
        if self._all_sent:
            return
        self._save_events()
        self._all_sent = True
        if self.events:
            self._save_blobs()
            head = [self.length + len(self.events), self._head, self.next_id]
            self.send("UPDATE chains SET length = %s, head = %s, next_id = %s", head)

    def commit(self) -> set[str]:
        """Waits until all that was put is on the chain. Gives the tables that changed."""
        self.send_all()
        self.sending.close()
        for _, rows in self.events:  # a long run keeps what is known, and seldom looks at these again
            for row in rows.values():
                if isinstance(row, Allocation | JournalEntry | Decision):
                    self._known.pop(row.id, None)
        return {table for event, _ in self.events for table in event.records}

    def _salt(self) -> bytes:
        return os.urandom(16)

    def _save_rows(self) -> None:
        unsaved, self._unsaved = self._unsaved, {}
        if self.keeps_plans and self.next_id > FEW_RECORDS:
            self.plan_afresh()
        for kind in in_writing_order(unsaved):
            rows = list(unsaved[kind].values())
            for sql, params in row_statements(self.org_id, kind, rows, lambda r: r.prior > 0 or r.id in self._saved):
                self.send(sql, params)
            self._saved.update(unsaved[kind])

    def _save_blobs(self) -> None:
        if self.blobs:
            salts, contents = zip(*self.blobs.values(), strict=True)
            self.send(INSERT_BLOBS, [self.org_id, list(self.blobs), list(salts), list(contents)])
        if erased := [name for event, _ in self.events for name in event.erased]:
            self.send("UPDATE blobs SET salt = NULL, content = NULL WHERE name = ANY(%s)", [erased])

    def _save_events(self) -> None:
        """Seals the events so far and sends them. Call it only between events, since a sealed one can take nothing
        more."""
        self.drop_empty_event()
        self._save_rows()
        bodies, hashes = [], []
        for event, rows in self.events[self._sealed :]:
            tables: dict[str, list[Record]] = {}
            for row in rows.values():
                tables.setdefault(row.table, []).append(row)
            event.records = {table: msgspec.Raw(canonical(records)) for table, records in tables.items()}
            event.run = self._mark
            body, self._head = seal(event, self._head)
            bodies.append(body)
            hashes.append(self._head)
        if bodies:
            self.send(INSERT_EVENTS, [self.org_id, self.length + self._sealed, bodies, hashes])
            self._sealed = len(self.events)


def in_writing_order(kinds: Iterable[type[Record]]) -> list[type[Record]]:
    """Allocations go last: their trigger checks them against the balances that they moved."""
    return sorted(kinds, key=lambda kind: kind is Allocation)


def row_statements(
    org_id: str, kind: type[Record], rows: list[Record], may_exist: Callable[[Record], bool]
) -> Iterator[tuple[str, list[Any]]]:
    """Changes go before additions, so that a row can give up a unique key for a new one to take."""
    for upsert in (True, False):
        if batch := [row for row in rows if may_exist(row) == upsert]:
            yield _insert(kind, upsert), [org_id, msgspec.json.encode(batch).decode()]


def start_chain(session: Session) -> None:
    session.execute("INSERT INTO chains VALUES (%s, 0, %s, 0)", [session.org_id, GENESIS])


@cache
def _insert(kind: type[Record], upsert: bool) -> str:
    names = columns(kind)
    rows = f"json_populate_recordset(NULL::{kind.table}, %s::text::json)"
    sql = f"INSERT INTO {kind.table} (org_id, {names}) SELECT %s, {names} FROM {rows}"
    updates = ", ".join(f'"{field}" = excluded."{field}"' for field in kind.__struct_fields__ if field != "id")
    return f"{sql} ON CONFLICT (org_id, id) DO UPDATE SET {updates}" if upsert else sql
