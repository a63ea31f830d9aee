"""Lists: keyset pages, so that the last page is as quick as the first, and search."""

import base64
from typing import Any, Generic, TypeVar

import msgspec
from msgspec import Struct

from settle.core.cash.keys import reference_key
from settle.core.errors import Invalid
from settle.core.record import R, Record
from settle.store.session import Session, columns, conditions

T = TypeVar("T")
MOST_CUSTOMERS_SEARCHED = 200


class Page(Struct, Generic[T], frozen=True, kw_only=True):
    items: list[T]
    next_cursor: str | None


def page(
    session: Session,
    kind: type[R],
    /,
    *,
    limit: int,
    cursor: str | None,
    sort: str = "id",
    q: str | None = None,
    **where: Any,
) -> Page[R]:
    """`sort` is a field that is never null, with a leading minus for descending. A filter of None is not applied."""
    clause, params = conditions(kind, {name: value for name, value in where.items() if value is not None})
    field, descending = sort.removeprefix("-"), sort.startswith("-")
    keys = ["id"] if field == "id" else [field, "id"]
    listed = ", ".join(f'"{key}"' for key in keys)
    if "import_id" in kind.__struct_fields__ and (loading := session.org.loading_import_id):
        clause, params = f"{clause} AND import_id IS DISTINCT FROM %s", [*params, loading]
    if q and q.strip():
        match, values = _search(session, kind, q.strip())
        clause, params = f"{clause} AND ({match})", [*params, *values]
    if cursor:
        clause += f" AND ({listed}) {'<' if descending else '>'} ({', '.join(['%s'] * len(keys))})"
        params += _read_cursor(kind, keys, cursor)
    order = ", ".join(f'"{key}" {"DESC" if descending else ""}' for key in keys)
    sql = f"SELECT {columns(kind)} FROM {kind.table} WHERE {clause} ORDER BY {order} LIMIT %s"
    rows = session.remember(session.query(kind, sql, [*params, limit + 1]))
    if len(rows) <= limit:
        return Page(items=rows, next_cursor=None)
    last = msgspec.json.encode([getattr(rows[limit - 1], key) for key in keys])
    return Page(items=rows[:limit], next_cursor=base64.urlsafe_b64encode(last).decode())


def _read_cursor(kind: type[Record], keys: list[str], cursor: str) -> list[Any]:
    types = {field.name: field.type for field in msgspec.structs.fields(kind)}
    try:
        values = msgspec.json.decode(base64.urlsafe_b64decode(cursor), type=list[int | str])
        if "\x00" in f"{values[0]}{values[-1]}":
            raise ValueError(cursor)
        return [msgspec.convert(value, types[key]) for key, value in zip(keys, values, strict=True)]
    except (ValueError, IndexError, msgspec.DecodeError):
        raise Invalid("The cursor is not one that this list gave, in this order.") from None


_SEARCHED = ("name", "email", "number", "payer_name", "narration", "title", "summary", "subject", "order_id")


def _search(session: Session, kind: type[Record], q: str) -> tuple[str, list[Any]]:
    """Text in a record's own words, its external_id, or its customer's name."""
    fields = kind.__struct_fields__
    like = "%" + q.replace("\\", "\\\\").replace("%", "\\%").replace("_", "\\_") + "%"
    tests: list[tuple[str, Any]] = [("external_id = %s", q)] if "external_id" in fields else []
    if "number_key" in fields:
        # Row-level security lets an index serve only leakproof operators, which `^@` (starts with) is and LIKE is not.
        key = reference_key(q)
        tests += [("number_key ^@ %s", key), ("po_key = %s", key)]
    else:
        tests += [(f"{field}::text ILIKE %s", like) for field in _SEARCHED if field in fields]
    if "customer_id" in fields:
        sql = "SELECT id FROM customers WHERE name ILIKE %s ORDER BY id LIMIT %s"
        if ids := [row[0] for row in session.execute(sql, [like, MOST_CUSTOMERS_SEARCHED])]:
            tests.append(("customer_id = ANY(%s)", ids))
    return " OR ".join(test for test, _ in tests) or "false", [value for _, value in tests]
