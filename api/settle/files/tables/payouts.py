"""A payment processor's report: its payouts, or the charges, refunds and fees that make them up."""

import hashlib
import re
from collections import Counter
from collections.abc import Sequence
from datetime import UTC, date
from typing import Literal, cast
from zoneinfo import ZoneInfo

from settle.files.formats.values import DECIMALS
from settle.files.parsed import Parsed, tidy
from settle.files.rows import PayoutRow
from settle.files.tables import arithmetic, payout_columns
from settle.files.tables.amounts import Amounts, are_whole, one_field_each, which_units
from settle.files.tables.columns import Column
from settle.files.tables.date_formats import is_date
from settle.files.tables.dates import read_dates
from settle.files.tables.payout_headers import MONEY, STATUSES
from settle.files.tables.schema import plain
from settle.files.tables.table import TOTAL, Table
from settle.files.tables.vocabulary import Vocabulary
from settle.providers.records import LineKind
from settle.providers.rules.names import named_in, squeezed
from settle.providers.rules.orders import order_in

_ID_PREFIXES = {"Stripe": ("ch_", "txn_", "po_", "py_", "pi_", "re_"), "Razorpay": ("pay_", "setl_", "rfnd_", "adj_")}
RowKind = LineKind | Literal["payout"]
_KINDS: dict[RowKind, re.Pattern[str]] = {
    # A charge's failure is a negative payment, which takes a pending one back.
    "adjustment": re.compile(r"(?i)(?!(?:charge|payment).failure).*(?:failure|cancel|reversal|reserve|adjust)"),
    "payout": re.compile(r"(?i)(?:merchant ?)?payout$|settlement$|(?:general |bank )?withdraw"),
    "refund": re.compile(r"(?i).*refund"),
    "chargeback": re.compile(r"(?i).*(?:dispute|chargeback)"),
    "fee": re.compile(r"(?i).*fees?$|network.cost|tax$"),
    "payment": re.compile(r"(?i)$|.*(?:charge|payment|sale|settled|capture|order)"),
}
_LABELS = {
    "adjustment": "an adjustment, which counts as its sign says",
    "payout": "a transfer to your bank",
    "refund": "a refund",
    "chargeback": "a chargeback",
    "fee": "a fee",
    "payment": "a customer's payment",
}
TYPES = Vocabulary("payment", **{kind: (_LABELS[kind], words.pattern) for kind, words in _KINDS.items()})


def is_report(table: Table) -> bool:
    if any("balance" in plain(cell) and "transaction" not in plain(cell) for cell in table.header):
        return provider_by_ids(table) != ""
    before_and_after = table.has("gross") and table.has("net", "payout_id")
    paid_out_in_batches = table.has("credit") and table.has("payout_id")
    return bool(provider_by_ids(table)) or (table.has("fee") and (before_and_after or paid_out_in_batches))


def provider_by_ids(table: Table) -> str:
    places = [place for field in ("id", "source", "payout_id") for place in table.columns.get(field, ())]
    ids = [row[place] for row in table.grid.rows[:100] for place in places if place < len(row)]
    return next(
        (name for name, starts in _ID_PREFIXES.items() if any(record_id.startswith(starts) for record_id in ids)), ""
    )


def providers(table: Table, at: Sequence[int]) -> list[str]:
    """Each row's, from its column, the person, the ids or the titles. Blank where nothing says."""
    shown = provider_by_ids(table) or named_in(" ".join([*table.titles, table.grid.name]))
    usual = table.told.provider or shown or table.mapping.provider or ""
    return [tidy(cell) or usual for cell in table.cells("provider", at)]


def data_rows(table: Table, dated_by: str) -> list[int]:
    """Without totals, and notes that stand alone in their row."""
    kept = []
    for at, day in enumerate(table.cells(dated_by)):
        filled = [cell for cell in table.rows[at] if cell]
        if day[:1].isdigit() or is_date(day) or not (TOTAL.match(filled[0]) or len(filled) == 1):
            kept.append(at)
        else:
            table.set_aside([at], "a total" if TOTAL.match(filled[0]) else "a heading or a note")
    return kept


def row_ids(given: list[str], said: Sequence[Sequence[object]]) -> list[str]:
    """A row with no id is named by what it says, and a repeated name is counted, so that loading again adds nothing."""
    seen, ids = Counter[str](), []
    for name, facts in zip(given, said, strict=True):
        name = tidy(name, 180) or f"row:{hashlib.sha256(repr(facts).encode()).hexdigest()[:24]}"
        seen[name] += 1
        ids.append(name if seen[name] == 1 else f"{name}/{seen[name]}")
    return ids


def may_be_a_platforms(table: Table) -> bool:
    """A commission is what a platform takes, and its statement is audited order by order."""
    return plain(table.name("fee")) == "commission" and not provider_by_ids(table)


def _moving_money(parsed: Parsed, table: Table, kinds: dict[int, RowKind]) -> tuple[list[int], set[int]]:
    """The rows to load, and those among them that are failed payouts."""
    at = list(kinds)
    statuses = dict.fromkeys(at, "done")
    for column in table.held(table.profile(at), "status"):
        statuses = dict(zip(at, map(STATUSES.meanings(table, column).__getitem__, column.cells), strict=True))
    if set(kinds.values()) <= {"payout"}:
        return at, {place for place in at if statuses[place] == "failed"}
    left_out = {
        "transfers to the bank, which the rest sum to": {place for place in at if kinds[place] == "payout"},
        "payments that failed": {place for place in at if kinds[place] != "payout" and statuses[place] == "failed"},
        "payments that were not captured": {
            place for place in at if kinds[place] == "payment" and statuses[place] == "not_captured"
        },
    }
    for why, places in left_out.items():
        parsed.left_out(len(places), why)
        table.set_aside(places, why)
    return sorted(set(at).difference(*left_out.values())), set()


def read_payouts(table: Table) -> Parsed:
    payout_columns.find_columns(table, TYPES)
    parsed, dated_by = table.parsed(), next(field for field in ("arrives_on", "date", "settled_on") if table.has(field))
    every = data_rows(table, dated_by)
    kinds = dict(zip(every, _kinds(table, every), strict=True))
    at, failed = _moving_money(parsed, table, kinds)
    if set(kinds.values()) <= {"payout"} and table.has("settled_on") and not table.has("arrives_on"):
        dated_by = "settled_on"
    payout_columns.account_for_columns(table, at)
    names = providers(table, at)
    if names[:1] == ["Razorpay"]:
        table.home_currency = table.home_currency if table.has("currency") else "INR"
    read = _amounts(parsed, table, at, dated_by)
    zone = ZoneInfo("Asia/Kolkata") if names[:1] == ["Razorpay"] else UTC
    days = read_dates(table, tuple({dated_by, "settled_on"}), at, zone=zone)
    figures = _figures(parsed, table, read, [kinds[place] for place in at])
    fields = ("id", "source", "payout_id", "reference", "transfer_reference", "description", "method")
    cells = list(zip(*(table.cells(field, at) for field in fields), strict=True))
    given = [_id(kinds[place], net, *row[:3]) for place, (*_, net), row in zip(at, figures, cells, strict=True)]
    ids = row_ids(given, list(zip(names, days[dated_by], figures, (row[3] for row in cells), strict=True)))
    orders = table.identifiers("reference", at)
    for place, (own, source, payout_id, _, transfer, description, method) in enumerate(cells):
        if (day := days[dated_by][place]) is None:
            raise table.fault(at[place], dated_by, "is not a date")
        gross, fee, tax, net = figures[place]
        row = PayoutRow(
            row=table.numbers[at[place]],
            external_id=ids[place],
            other_id=tidy(own, 180) if ids[place] == source != own else "",
            provider=names[place],
            kind=kinds[at[place]],
            dated_on=day,
            currency=read.currencies[place],
            gross=gross,
            fee=fee,
            tax=tax,
            net=net,
            reference=tidy(orders[place] or _order(table, at[place], description) or _charge(source, net)),
            payout_external_id=tidy(payout_id, 180) or _paid_with(table, names[place], days["settled_on"][place]),
            settled_on=days["settled_on"][place],
            transfer_reference=tidy(transfer),
            description=tidy(description),
            payment_method=tidy(method),
            failed=at[place] in failed,
        )
        parsed.add(row)
    return parsed


def _order(table: Table, at: int, description: str) -> str:
    """Razorpay gives our own receipt number only where we sent one. Shops' plug-ins put theirs in the description."""
    if "order_id" in table.header:
        return table.rows[at][table.header.index("order_id")]
    return order_in(description)


def _charge(source: str, net: int) -> str:
    """Money that goes back out belongs to the order of the charge that it came in by."""
    return source if net < 0 and source.startswith(("ch_", "py_")) else ""


def _paid_with(table: Table, provider: str, day: date | None) -> str:
    """A report that gives each row's payout date, and no payout's id, has one payout a day."""
    by_day = day and not table.has("payout_id") and plain(table.name("settled_on")) in ("payoutdate", "depositdate")
    return f"{squeezed(provider)[:40]}/{day}" if by_day else ""


def _id(kind: str, net: int, own: str, source: str, payout_id: str) -> str:
    """Stripe's exports name one charge by its balance transaction or by itself. The charge's own id is in both."""
    if kind == "payout":
        return next((name for name in (source, own) if name.startswith(("po_", "setl_"))), payout_id or own)
    return source if kind == "payment" and net >= 0 and source.startswith(("ch_", "py_")) else own


def _kinds_of_words(table: Table, at: list[int], words: list[str]) -> dict[str, RowKind]:
    """A type that is not known is an adjustment where the signs give its direction, and else a question."""
    if not table.has("type"):
        return {"": "payment"}
    place = table.columns["type"][0]
    meanings = {word: TYPES.told(table, place, word) or TYPES.known(word) for word in set(words)}
    signed = table.has("debit") or any("-" in cell for field in ("gross", "net") for cell in table.cells(field, at))
    if not signed:
        unknown = sorted(word for word, meaning in meanings.items() if not meaning)
        TYPES.ask(table, Column(place, table.header[place], words), unknown)
    return {word: cast(RowKind, meaning or "adjustment") for word, meaning in meanings.items()}


def _kinds(table: Table, at: list[int]) -> list[RowKind]:
    words, ids, payouts = (table.cells(field, at) for field in ("type", "id", "payout_id"))
    listed = table.has("arrives_on") or (
        not table.has("id", "type", "reference") and all(payouts) and len(set(payouts)) == len(at)
    )
    # Stripe called its payouts transfers until 2017. A transfer to a connected account has no such description.
    old = (text in ("STRIPE TRANSFER", "STRIPE PAYOUT") for text in table.cells("description", at))
    words = ["payout" if was and word.lower() == "transfer" else word for word, was in zip(words, old, strict=True)]
    transfers = [listed or own.startswith(("po_", "setl_")) for own in ids]
    known = _kinds_of_words(table, at, [word for word, transfer in zip(words, transfers, strict=True) if not transfer])
    return ["payout" if transfer else known[word] for word, transfer in zip(words, transfers, strict=True)]


def _amounts(parsed: Parsed, table: Table, at: list[int], dated_by: str) -> Amounts:
    """A dashboard's export has decimals. What was saved from an API is in minor units, and has none."""
    whole = are_whole(table, MONEY, at)
    if table.told.units == "minor" or not whole:
        return Amounts(table, MONEY, at, minor=table.told.units == "minor")
    read = Amounts(table, MONEY, at, minor=True)
    if not any(DECIMALS[code] for code in set(read.currencies)):
        return read
    in_seconds = all(re.fullmatch(r"\d{10}", cell) for cell in table.cells(dated_by, at))
    from_api = in_seconds or {"amount", "available_on", "net"} <= set(table.header)
    if table.mapping.units is None and not from_api:
        raise which_units()
    if table.mapping.units is None:
        parsed.warnings.append("The columns are those of the processor's API, so amounts were read in minor units.")
    return Amounts(table, MONEY, at) if table.mapping.units == "major" else read


def _figures(parsed: Parsed, table: Table, read: Amounts, kinds: Sequence[str]) -> list[tuple[int, int, int, int]]:
    """Each row's gross, fee with its tax, tax and net."""
    fees, taxes = _fees(table, read), read.or_zero("tax")
    if sum(fee for fee, kind in zip(fees, kinds, strict=True) if kind == "payment") < 0:
        fees, taxes = [-fee for fee in fees], [abs(tax) for tax in taxes]  # some print what they take with a minus
    nets = _stated_nets(table, read)
    grosses = _grosses(table, read, nets, fees, kinds)
    with_tax = [fee + tax for fee, tax in zip(fees, taxes, strict=True)]
    if _misfits(grosses, with_tax, nets) < _misfits(grosses, fees, nets) or "exclusive" in table.name("fee").lower():
        fees = with_tax
    if kinds and kinds[0] == "payout":
        return _payout_figures(table, nets or grosses, fees, taxes)
    if misfits := _misfits(grosses, fees, nets):
        parsed.warnings.append(f"Rows whose net is not their gross less their fee, kept as reported: {misfits:,}.")
    if any(read.or_zero("refunded")):
        words = "Some payments were refunded, and this export has no rows for refunds. Load the balance report."
        parsed.warnings.append(words)
    return list(zip(grosses, fees, taxes, nets or arithmetic.less(grosses, fees), strict=True))


def _fees(table: Table, read: Amounts) -> list[int]:
    with one_field_each(table, table.columns.get("other_fees", ())) as fields:
        if not fields:
            return read.or_zero("fee")
        further = Amounts(table, fields, read.at, minor=read.minor)
    return [sum(parts) for parts in zip(read.or_zero("fee"), *map(further.or_zero, fields), strict=True)]


def _stated_nets(table: Table, read: Amounts) -> list[int]:
    """Empty where the report has none."""
    if table.has("credit", "debit"):
        return arithmetic.less(read.or_zero("credit"), list(map(abs, read.or_zero("debit"))))
    return read.required("net") if table.has("net") else []


def _grosses(table: Table, read: Amounts, nets: list[int], fees: list[int], kinds: Sequence[str]) -> list[int]:
    if not table.has("gross"):
        return [net + fee for net, fee in zip(nets, fees, strict=True)]
    out = [net < 0 for net in nets] or [kind in ("refund", "chargeback") for kind in kinds]
    return [-abs(gross) if taken else gross for gross, taken in zip(read.required("gross"), out, strict=True)]


def _misfits(grosses: list[int], fees: list[int], nets: list[int]) -> int:
    return sum(gross - fee != net for gross, fee, net in zip(grosses, fees, nets, strict=False))


def _payout_figures(
    table: Table, paid: list[int], fees: list[int], taxes: list[int]
) -> list[tuple[int, int, int, int]]:
    """A payout's amount is what reaches the bank. A list of balance transactions shows it as leaving, with a minus."""
    sign = -1 if not table.has("arrives_on") and sum(paid) < 0 else 1
    return [(sign * net + fee, fee, tax, sign * net) for net, fee, tax in zip(paid, fees, taxes, strict=True)]
