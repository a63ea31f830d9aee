"""Reading. Rows travel as JSON, which PostgreSQL writes and msgspec decodes, each in C."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import ExitStack
from datetime import datetime
from functools import cache
from typing import Any, TypeVar

import msgspec
import psycopg
from psycopg.errors import error_from_result
from psycopg.pq import ExecStatus

from settle.books.books import Reader
from settle.books.record import R, Record
from settle.store.prefetch import Prefetched, passes

T = TypeVar("T")
Params = Sequence[Any] | Mapping[str, Any]
# Planning is most of a query's cost on small books, where any plan that starts from their own index entries is quick.
FEW_RECORDS = 2_000
KEEP_PLANS = "set_config('plan_cache_mode', 'force_generic_plan', true) || set_config('enable_seqscan', 'off', true)"
_OPERATORS = {"": "= %s", "ne": "<> %s", "lt": "< %s", "lte": "<= %s", "gt": "> %s", "gte": ">= %s", "in": "= ANY(%s)"}


@cache
def columns(kind: type[Record]) -> str:
    return ", ".join(f'"{field}"' for field in kind.__struct_fields__)


@cache
def _list_decoder(kind: Any) -> msgspec.json.Decoder[Any]:
    return msgspec.json.Decoder(list[kind])


def conditions(kind: type[Record], where: Mapping[str, Any]) -> tuple[str, list[Any]]:
    """The SQL for the filters that `Reader.find` takes."""
    parts, params = ["true"], []
    for name, value in where.items():
        field, _, operator = name.partition("__")
        if field not in kind.__struct_fields__:
            raise TypeError(f"{kind.__name__} has no field {field!r}")
        if operator == "null":  # for a list's filters, among which None means any
            parts.append(f'"{field}" IS {"" if value else "NOT "}NULL')
        elif value is None:
            parts.append(f'"{field}" IS {"NOT " if operator == "ne" else ""}NULL')
        else:
            parts.append(f'"{field}" {_OPERATORS[operator]}')
            params.append(list(value) if operator == "in" else value)
    return " AND ".join(parts), params


class Session(Reader):
    """One transaction on one organization. Queries need no `org_id` filter: row-level security adds it."""

    length: int  # of the chain; only a snapshot has one, and books that are open for writing

    def __init__(self, connection: psycopg.Connection[Any], org_id: str, clock: Callable[[], datetime]) -> None:
        Reader.__init__(self, org_id, clock())
        self.connection, self.clock = connection, clock
        self.to_wake: set[str] = set()
        self.keeps_plans = False
        self.half_written = False  # from the start of a write until all of it is sent
        self.empty_tables: set[str] = set()  # known to have no row of this organization's, and so not asked
        self.sending = ExitStack()  # closing it waits for what was sent, and raises what the database refused
        self._prefetched: dict[type[Record], list[Prefetched]] = {}

    def send(self, sql: str, params: Params = ()) -> psycopg.Cursor[Any]:
        """Does not wait: PostgreSQL works on it while we go on, until something reads or the session ends."""
        if not self.connection.pgconn.pipeline_status:
            self.sending.enter_context(self.connection.pipeline())
        return self._run(sql, params, binary=True)

    def roll_back(self, savepoint: str = "") -> None:
        """psycopg's own rollback would also drop the connection's prepared statements, lest a table had changed."""
        self.sending.close()
        undone = self.connection.pgconn.exec_(f"ROLLBACK TO {savepoint}".encode() if savepoint else b"ROLLBACK")
        if undone.status != ExecStatus.COMMAND_OK:
            raise error_from_result(undone)

    def execute(self, sql: str, params: Params = ()) -> psycopg.Cursor[Any]:
        self.sending.close()
        return self._run(sql, params)

    def _run(self, sql: str, params: Params, binary: bool = False) -> psycopg.Cursor[Any]:
        # With no parameters PostgreSQL keeps a prepared statement's first plan, whatever `plan_cache_mode` says.
        return self.connection.execute(
            sql, params, binary=binary, prepare=None if params or self.keeps_plans else False
        )

    def plan_afresh(self) -> None:
        """For the rest of the transaction, in which the books stop being small."""
        self.keeps_plans = False
        self.send(
            "SELECT set_config('plan_cache_mode', 'force_custom_plan', true), set_config('enable_seqscan', 'on', true)"
        )

    def query(self, kind: type[T], sql: str, params: Params = ()) -> list[T]:
        """The statement's rows, each decoded into a struct by column name."""
        return self._decode(kind, self.execute(_as_json(sql), params))

    def value(self, sql: str, params: Params = ()) -> Any:
        """The first column of the first row, or None."""
        row = self.execute(sql, params).fetchone()
        return row[0] if row else None

    def prefetch(self, kind: type[Record], field: str, values: Iterable[str | None], /, **where: Any) -> None:
        scope = Prefetched(field, where, {value: set() for value in values if value})
        filters: dict[str, Any] = where | {f"{field}__in": list(scope.ids)}
        for record in self.find(kind, **filters) if scope.ids else ():
            scope.note(record)
        self._prefetched.setdefault(kind, []).append(scope)

    def forget(self) -> None:
        super().forget()
        self._prefetched = {}

    def find(self, kind: type[R], /, *, limit: int | None = None, newest_first: bool = False, **where: Any) -> list[R]:
        if scopes := self._prefetched.get(kind):
            where = {name: list(value) if name.endswith("__in") else value for name, value in where.items()}
            for ids in (scope.candidates(where) for scope in scopes):
                if ids is not None:
                    records = (self.get(kind, record_id) for record_id in (ids[::-1] if newest_first else ids))
                    return [found for found in records if all(passes(found, *test) for test in where.items())][:limit]
        clause, params = conditions(kind, where)
        if kind.table in self.empty_tables:
            return []
        order = "id DESC" if newest_first else "id"
        # Without a limit, `|| ''` keeps the planner from walking the primary key just to save a sort.
        order = order if limit else order.replace("id", "id || ''")
        return self._ask_database(kind, f"{clause} ORDER BY {order} LIMIT %s", [*params, limit])

    def count(self, kind: type[Record], /, **where: Any) -> int:
        clause, params = conditions(kind, where)
        return int(self.value(f"SELECT count(*) FROM {kind.table} WHERE {clause}", params))

    def read_blobs(self, names: Iterable[str]) -> dict[str, bytes]:
        sql = "SELECT name, content FROM blobs WHERE name = ANY(%s) AND content IS NOT NULL"
        return dict(self.connection.execute(sql, [list(names)], binary=True).fetchall())

    def _find_ids(self, kind: type[Record], where: dict[str, Any]) -> list[str]:
        clause, params = conditions(kind, where)
        if kind.table in self.empty_tables:
            return []
        return str(self.value(f"SELECT string_agg(id, ' ') FROM {kind.table} WHERE {clause}", params) or "").split()

    def _fetch(self, kind: type[R], ids: list[str]) -> list[R]:
        return self._select(kind, "id = ANY(%s)", [ids])

    def _ask_database(self, kind: type[R], clause: str, params: Params) -> list[R]:
        """For a `find` that memory cannot answer. Books that are open for writing first send what was put."""
        return self._select(kind, clause, params)

    def _select(self, kind: type[R], clause: str, params: Params) -> list[R]:
        sql = _as_json(f"SELECT {columns(kind)} FROM {kind.table} WHERE {clause}")
        return self.remember(self._decode(kind, self.connection.execute(sql, params)))

    @staticmethod
    def _decode(kind: Any, cursor: psycopg.Cursor[Any]) -> list[Any]:
        ((text,),) = cursor
        rows: list[Any] = _list_decoder(kind).decode(text or "[]")
        return rows


def _as_json(sql: str) -> str:
    return f"WITH found AS ({sql}) SELECT json_agg(found)::text FROM found"
