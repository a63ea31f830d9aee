"""A delivery platform's or a marketplace's statement: each order, and what was taken from it."""

from collections.abc import Sequence
from datetime import date

from msgspec import Struct

from settle.files.parsed import Parsed, quoted, tidy
from settle.files.tables.amounts import Amounts, one_field_each
from settle.files.tables.date_formats import is_date
from settle.files.tables.dates import read_dates
from settle.files.tables.fee_columns import find_columns, recognize
from settle.files.tables.payouts import data_rows, providers, row_ids
from settle.files.tables.table import Table
from settle.providers.inputs import SettlementLineIn
from settle.providers.rules.names import squeezed


class Figures(Struct, frozen=True, gc=False):
    """One row's amounts. The parts are as they go into the payout: negative where they are taken off."""

    currency: str
    gross: int | None
    net: int
    parts: dict[str, int]  # by field
    unknown: dict[str, int]  # by the header of a column of unknown meaning


def read_fees(table: Table) -> Parsed:
    """A net that is not the gross less the fees is kept as it stands: finding those is the audit's work."""
    recognize(table)
    table.require()
    if any("\uac00" <= letter <= "\ud7af" for letter in table.name("gross")):
        table.home_currency = "KRW"
    parsed, at = table.parsed(), data_rows(table, "ordered_on")
    figures = _figures(table, at, find_columns(table, at))
    orders, names = table.identifiers("order_id", at), providers(table, at)
    days, paid_on = _order_days(table, at), _paid_on(table, at)
    keys, statements = _keys(table, at, names, orders, days, figures)
    texts = zip(table.cells("adjustment_reason", at), table.cells("method", at), strict=True)
    for place, (row, (reason, method)) in enumerate(zip(figures, texts, strict=True)):
        # A later adjustment may leave the sales blank. Then its own figures make its payout.
        if orders[place] and row.gross is None and row.net != sum(row.parts.values()) + sum(row.unknown.values()):
            raise table.fault(at[place], "gross", "is not an amount")
        if not orders[place] and (row.gross or 0) > 0:
            raise table.fault(at[place], "order_id", "is not enough to know the order by")
        # A lump sum may have nothing but its payout.
        bare = not (orders[place] or row.gross or any(row.parts.values()) or row.unknown)
        line = SettlementLineIn(
            external_id=keys[place],
            provider=names[place],
            statement=statements[place],
            order_id=tidy(orders[place], 200),
            ordered_on=days[place],
            currency=row.currency,
            gross=row.gross or 0,
            commission=-row.parts.get("commission", 0),
            other_fees=-row.parts.get("other_fees", 0),
            vat=-row.parts.get("vat", 0) if table.has("vat") else None,
            passed_on=row.parts.get("passed_on", 0),
            promotions=-row.parts.get("promotions", 0),
            adjustment=row.net if bare else row.parts.get("adjustment", 0),
            adjustment_reason=tidy(reason) or None,
            unknown_amount=sum(row.unknown.values()),
            unknown_columns=tuple(row.unknown),
            payment_method=tidy(method) or None,
            net=row.net,
            paid_on=paid_on.get(at[place]),
        )
        parsed.add(line)
    parsed.warnings += _warnings(table, names, figures)
    return parsed


def _figures(table: Table, at: list[int], ways: dict[int, int]) -> list[Figures]:
    meanings = [table.field_of(place) for place in ways]
    with one_field_each(table, list(ways)) as fields:
        read = Amounts(table, ("gross", "net", *fields), at)
        rows = [Figures(*row, {}, {}) for row in zip(read.currencies, read["gross"], read.required("net"), strict=True)]
    for (place, way), field, meaning in zip(ways.items(), fields, meanings, strict=True):
        name = meaning or table.header[place][:60] or f"column {place + 1}"
        for row, amount in zip(rows, read[field], strict=True):
            if amount:
                sums = row.parts if meaning else row.unknown
                sums[name] = sums.get(name, 0) + way * amount
    return rows


def _order_days(table: Table, at: list[int]) -> list[date]:
    days = read_dates(table, ("ordered_on",), at, hints=table.cells("paid_on", at))["ordered_on"]
    if None in days:
        raise table.fault(at[days.index(None)], "ordered_on", "is not enough to know the order by")
    return [day for day in days if day]


def _keys(
    table: Table, at: list[int], names: list[str], orders: Sequence[str], days: list[date], figures: list[Figures]
) -> tuple[list[str], list[str]]:
    """Each row's external id, and its statement's name."""
    keys, statements, latest = [], [], max(days, default=None)
    for named, name, order, day, row in zip(table.cells("statement", at), names, orders, days, figures, strict=True):
        # With no statement named, a later charge or refund carries its order's date. It must not replace the sale.
        named, later = tidy(named, 40), (row.gross or 0) <= 0
        part = named or f"{day:%Y-%m}" + (f"/{row.net}" if later else "")
        keys.append(f"{squeezed(name)[:40]}/{part}/{order[:90] or f'{day}/{row.net}'}")
        statements.append(named or f"{latest if later and order else day:%Y-%m}")
    return row_ids(keys, [()] * len(at)), statements


def _warnings(table: Table, names: list[str], figures: list[Figures]) -> list[str]:
    found = []
    if names[:1] == [table.mapping.provider] and not (table.told.provider or table.has("provider")):
        found.append(f"Taken to be from {names[0]}, like the last file with these columns.")
    if not table.has("paid_on"):
        found.append("No column gives the day of each payout, so the fees are audited but not traced to the bank.")
    for name in dict.fromkeys(name for row in figures for name in row.unknown):
        found.append(f"Until you say what {quoted(name)} means, nothing is disputed on its lines without your word.")
    return found


def _paid_on(table: Table, at: list[int]) -> dict[int, date | None]:
    """By row. An order that is not paid yet has a dash, or a word, in place of the day."""
    dated = [
        place for place, cell in zip(at, table.cells("paid_on", at), strict=True) if cell[:1].isdigit() or is_date(cell)
    ]
    days = read_dates(table, ("paid_on",), dated, hints=table.cells("ordered_on", at))["paid_on"]
    return dict(zip(dated, days, strict=True))
