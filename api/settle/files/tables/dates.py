"""Dates in a table. Their order is settled by all of them together, never by the first."""

from collections.abc import Callable, Sequence
from datetime import UTC, date, timedelta, tzinfo

from settle.files.options import DateOrder, Unclear
from settle.files.packed import held_like
from settle.files.parsed import quoted
from settle.files.tables.date_formats import ORDERS, Readings, readings
from settle.files.tables.table import Table

Dates = dict[str, Sequence[date | None]]  # by field
_NAMES = {"dmy": "day, then month", "mdy": "month, then day", "ymd": "year, month, day"}


def read_dates(
    table: Table,
    fields: Sequence[str],
    at: Sequence[int],
    *,
    also: Sequence[str] = (),
    hints: Sequence[str] = (),
    proof: Callable[[Dates], bool] | None = None,
    zone: tzinfo = UTC,
) -> Dates:
    """These fields in the rows `at`, with None for a blank. The dates in `also`, from titles, come back as "also".

    Where two readings remain, the file's other dates (`hints`) are heard, and then `proof`, which says whether a
    reading agrees with the rest of the file.
    """
    cells = {field: held_like(table.rows, table.each_cell(field, at), str) for field in fields} | {"also": also}
    read = {cell: readings(cell, zone) for column in cells.values() for cell in set(column) if cell}
    fits = {order: {cell: days[place] for cell, days in read.items()} for place, order in enumerate(ORDERS)}
    orders = [order for order in ORDERS if all(fits[order].values())]
    told = table.told.date_order
    if not orders or (told and told not in orders):
        best = told or max(ORDERS, key=lambda order: sum(map(bool, fits[order].values())))
        _refuse(table, cells, at, fits[best], read, best)

    def columns(order: DateOrder) -> Dates:
        return {field: held_like(column, map(fits[order].get, column), date | None) for field, column in cells.items()}

    orders = [table.mapping.date_order] if table.mapping.date_order in orders else _in_use(table, orders, fits)
    orders = _narrowed(orders, lambda order: _suits(hints, order))
    orders = _narrowed(orders, lambda order: proof is None or proof(columns(order)))
    if len(orders) > 1:
        raise _which_order(orders, fits)
    table.day_first |= orders[0] == "dmy" and fits["dmy"] != fits["mdy"]
    return columns(orders[0])


def _narrowed(orders: list[DateOrder], holds: Callable[[DateOrder], bool]) -> list[DateOrder]:
    """Evidence that suits no order says nothing."""
    return (len(orders) > 1 and list(filter(holds, orders))) or orders


def _suits(cells: Sequence[str], order: DateOrder) -> bool:
    return all(days[ORDERS.index(order)] for days in map(readings, set(cells)) if any(days))


def _which_order(orders: list[DateOrder], fits: dict[DateOrder, dict[str, date | None]]) -> Unclear:
    cell = min(cell for cell in fits[orders[0]] if len({fits[order][cell] for order in orders}) > 1)
    choices = {str(order): f"{_NAMES[order]}: {fits[order][cell]:%d %B %Y}" for order in orders}
    return Unclear("date_order", f"Nothing in the file settles the date order of {quoted(cell)}.", choices)


def _in_use(table: Table, orders: list[DateOrder], fits: dict[DateOrder, dict[str, date | None]]) -> list[DateOrder]:
    """Drops the readings that add nothing, and those that nobody writes."""

    def span(order: DateOrder) -> timedelta:
        days = [day for day in fits[order].values() if day]
        return max(days) - min(days) if days else timedelta(0)

    orders = [order for place, order in enumerate(orders) if all(fits[order] != fits[o] for o in orders[:place])]
    if "ymd" in orders and len(orders) > 1:
        if table.east_asian:
            return ["ymd"]
        # Elsewhere a two-digit year comes last, unless that scatters the rows over more years than the other way.
        if span("ymd") >= min(span(order) for order in orders if order != "ymd"):
            orders.remove("ymd")
    if "dmy" in orders and "mdy" in orders:
        two_ways = (cell for cell, day in fits["dmy"].items() if day != fits["mdy"][cell])
        if all("." in cell[:3] for cell in two_ways):  # with dots, the day comes first everywhere
            orders.remove("mdy")
    return orders


def _refuse(
    table: Table,
    cells: dict[str, Sequence[str]],
    at: Sequence[int],
    best: dict[str, date | None],
    read: dict[str, Readings],
    order: DateOrder,
) -> None:
    for field, column in cells.items():
        for place, cell in enumerate(column):
            if cell and not best[cell]:
                problem = f"is not a date in the order {_NAMES[order]}" if any(read[cell]) else "is not a date"
                raise table.fault(None if field == "also" else at[place], field, problem, cell)
