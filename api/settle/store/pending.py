"""Whether a stage has anything to do, in one query."""

from itertools import compress
from typing import Any

from settle.books import catalog
from settle.books.record import Record
from settle.store.session import Session, conditions


def which(session: Session, *wanted: tuple[type[Record], dict[str, Any]]) -> list[bool]:
    """For each kind and its filters, as `find` takes them, whether there is such a record."""
    if session.empty_tables.issuperset(kind.table for kind, _ in wanted):
        return [False] * len(wanted)
    tests, params = [], []
    for kind, where in wanted:
        clause, values = conditions(kind, where)
        tests.append(f"EXISTS (SELECT FROM {kind.table} WHERE {clause})")
        params += values
    return list(session.value(f"SELECT ARRAY[{', '.join(tests)}]", params))


def empty_tables(session: Session) -> set[str]:
    """Those in which the organization has no record, as most have in most tables.

    Planning this costs far more than running it, so its plan is kept. That is safe with scans and sorts ruled out,
    since each table is then asked through its primary key. Call it last in its transaction.
    """
    tables = sorted(catalog.records())
    tests = ", ".join(f"(SELECT id FROM {table} ORDER BY id LIMIT 1) IS NULL" for table in tables)
    session.execute("SET LOCAL enable_seqscan = off; SET LOCAL enable_sort = off")
    ((empty,),) = session.connection.execute(f"SELECT ARRAY[{tests}]", prepare=True)
    return set(compress(tables, empty))
