"""Finding what the reconciliation and the fee audit have yet to look at, and summing reports without reading them."""

from collections.abc import Sequence
from datetime import date

from msgspec import Struct

from settle.core.fees.contracts import Volumes
from settle.core.fees.statements import DayTotals
from settle.core.payouts.exceptions import ITEM_KINDS, PREFIX
from settle.core.payouts.makeup import Summed
from settle.core.payouts.orders import Booked, Reported, Tail
from settle.core.payouts.records import Mark, Payout, Span
from settle.core.receivables import Payment
from settle.store.session import Session, columns

_DATED = {
    "payouts": "paid_on",
    "payout_lines": "occurred_on",
    "merchant_entries": "booked_on",
    "settlement_lines": "ordered_on",
}
_LIVE = "provider = %(provider)s AND NOT withdrawn"


def unseen(
    session: Session, table: str, column: str, provider: str, since: Mark, also: Sequence[Span] = (), only: str = "true"
) -> list[str]:
    """The values of a column on the rows that were written, or whose day has come, since the mark; or on `also`."""
    spans = [(each.first, each.last) for each in also]
    if since.seq and since.on < session.today:
        spans.append((date.fromordinal(since.on.toordinal() + 1), session.today))
    select = f"SELECT {column} AS found FROM {table} WHERE provider = %s AND {column} IS NOT NULL AND {only} AND "
    parts, params = [select + "seq > %s"], [provider, since.seq]
    for first, last in spans if since.seq else ():
        parts.append(select + f"{_DATED[table]} BETWEEN %s AND %s")
        params += [provider, first, last]
    found: list[str] = session.value(f"SELECT json_agg(DISTINCT found) FROM ({' UNION ALL '.join(parts)}) rows", params)
    return found or []


def days_loaded(session: Session, table: str, provider: str, only: str = "true") -> Span | None:
    day = _DATED[table]
    end = f"(SELECT {day} FROM {table} WHERE {_LIVE} AND {only} AND {day} <= %(today)s ORDER BY {day} {{}} LIMIT 1)"
    sql = f"SELECT {end.format('')}, {end.format('DESC')}"
    ((first, last),) = session.execute(sql, {"provider": provider, "today": session.today})
    return Span(first, last) if first else None


def sums(session: Session, provider: str, payout_keys: Sequence[str]) -> dict[str, Summed]:
    def gross_of(kind: str) -> str:
        return f"coalesce(sum(gross) FILTER (WHERE kind = '{kind}'), 0)"

    sql = f"""SELECT payout_external_id AS external_id, min(import_id) AS import_id,
            coalesce(max(settled_on), max(occurred_on)) AS settled_on,
            json_build_object(
                'lines', count(*), 'payments', {gross_of("payment")}, 'refunds', {gross_of("refund")},
                'chargebacks', {gross_of("chargeback")}, 'adjustments', {gross_of("adjustment")},
                'fees', {gross_of("fee")} - sum(fee), 'tax', -sum(tax), 'reported_net', sum(net),
                'oldest_payment_on', min(occurred_on) FILTER (WHERE kind = 'payment'),
                'references', array_remove(array_agg(DISTINCT transfer_reference COLLATE "C"), NULL),
                'currencies', array_agg(DISTINCT currency COLLATE "C")
            ) AS makeup
        FROM payout_lines WHERE {_LIVE} AND payout_external_id = ANY(%(keys)b) GROUP BY 1"""
    found = session.query(Summed, sql, {"provider": provider, "keys": list(payout_keys)})
    return {each.external_id: each for each in found}


def orders(session: Session, provider: str, references: Sequence[str]) -> tuple[list[Reported], list[Booked]]:
    """Every line and entry of these orders. A reference may also be the external_id of one of an order's lines."""
    lines = _reported(session, provider, "reference", references)
    if unknown := set(references).difference(each.reference for each in lines):
        named = {each.reference for each in _reported(session, provider, "external_id", sorted(unknown))}
        lines += _reported(session, provider, "reference", sorted(named.difference(references)))
    names = {*references, *(each.reference for each in lines)}
    aliases = {each.external_id for each in lines} - names
    sql = f"{_BOOKED} AND kind <> 'deposit' AND reference = ANY(%(names)b) ORDER BY id || ''"
    params = {"provider": provider, "today": session.today, "names": [*names, *aliases]}
    return lines, session.query(Booked, sql, params)


_BOOKED = f"""SELECT {", ".join(Booked.__struct_fields__)} FROM merchant_entries
    WHERE {_LIVE} AND booked_on <= %(today)s"""


def _reported(session: Session, provider: str, column: str, values: Sequence[str]) -> list[Reported]:
    sql = f"""SELECT {", ".join(Reported.__struct_fields__)} FROM payout_lines
        WHERE {_LIVE} AND occurred_on <= %(today)s AND {column} = ANY(%(values)b) ORDER BY id || ''"""
    params = {"provider": provider, "today": session.today, "values": list(values)}
    return session.query(Reported, sql, params) if values else []


def deposits(session: Session, provider: str, since: date) -> list[Booked]:
    sql = f"{_BOOKED} AND kind = 'deposit' AND booked_on >= %(since)s ORDER BY id || ''"
    return session.query(Booked, sql, {"provider": provider, "today": session.today, "since": since})


def paid_or_received(session: Session, provider: str, since: date) -> list[Payout]:
    """With all the other payouts of their credits."""
    sql = f"""SELECT {columns(Payout)} FROM payouts WHERE provider = %(provider)s AND paid_on >= %(since)s
            AND payment_id IS NULL
        UNION ALL SELECT {columns(Payout)} FROM payouts WHERE provider = %(provider)s
            AND payment_id = ANY(ARRAY(SELECT id FROM payments WHERE booked_on >= %(since)s))
        ORDER BY id"""
    return session.query(Payout, sql, {"provider": provider, "since": since})


def tails(session: Session, provider: str, days: Span, *, in_books: bool) -> list[Tail]:
    """The sales that one source has on these days, and the other has on none."""
    if in_books:
        table, amount, kind = "merchant_entries", "amount", "sale"
        other = "payout_lines o WHERE (o.reference = r.reference OR o.external_id = r.reference)"
    else:
        table, amount, kind = "payout_lines", "gross", "payment"
        other = "merchant_entries o WHERE o.reference IN (r.reference, r.external_id)"
    day = _DATED[table]
    sql = f"""SELECT currency, count(*), sum({amount}) AS amount, min({day}) AS first, max({day}) AS last FROM {table} r
        WHERE {_LIVE} AND kind = '{kind}' AND {day} BETWEEN %(first)s AND %(last)s
            AND NOT EXISTS (SELECT FROM {other} AND NOT o.withdrawn OFFSET 0)
        GROUP BY 1 ORDER BY 1"""
    return session.query(Tail, sql, {"provider": provider, "first": days.first, "last": days.last})


def with_reversals(session: Session, provider: str, since: Mark) -> list[Payout]:
    """The payouts whose bank line has had an allocation reversed since the mark."""
    sql = f"""SELECT {columns(Payout)} FROM payouts WHERE provider = %s AND payment_id = ANY(ARRAY(
        SELECT payment_id FROM allocations WHERE reverses_id IS NOT NULL AND payment_id IS NOT NULL AND seq > %s))"""
    return session.query(Payout, sql, [provider, since.seq])


def open_credits(session: Session, set_aside_within: Span | None) -> list[Payment]:
    """Those with nothing applied; and on the given days, unmatched ones that were set aside as no receivable."""
    sql = f"""SELECT {columns(Payment)} FROM payments
            WHERE unapplied_amount > 0 AND unapplied_amount = amount AND booked_on <= %(today)s AND customer_id IS NULL
                AND (status IN ('new', 'payout') OR status = 'unidentified' AND NOT manual)
        UNION ALL SELECT {columns(Payment)} FROM payments p
            WHERE booked_on BETWEEN %(first)s::date AND %(last)s::date AND booked_on <= %(today)s AND amount > 0
                AND unapplied_amount = 0 AND status IN ('history', 'not_receivable')
                AND NOT EXISTS (SELECT FROM payouts WHERE payment_id = p.id)
        ORDER BY id"""
    days = set_aside_within
    return session.query(
        Payment, sql, {"today": session.today, "first": days and days.first, "last": days and days.last}
    )


def customers_named_like(session: Session, names: Sequence[str]) -> list[str]:
    sql = "SELECT name FROM customers WHERE EXISTS (SELECT FROM unnest(%s::text[]) n WHERE strpos(upper(name), n) > 0)"
    return [name for (name,) in session.execute(sql, [[each.upper() for each in names]])]


# A provider with no statements of its own is audited on the payments in its payout report.
_AUDITED = {
    False: "(SELECT * FROM settlement_lines) lines",
    True: """(SELECT provider, withdrawn, payout_external_id AS statement, currency, occurred_on AS ordered_on, gross,
        fee AS commission, 0 AS other_fees, tax AS vat, 0 AS adjustment, net
        FROM payout_lines WHERE kind = 'payment' AND payout_external_id IS NOT NULL) lines""",
}


def day_totals(session: Session, provider: str, statements: Sequence[str], from_report: bool) -> list[DayTotals]:
    sql = f"""SELECT statement, currency, ordered_on, count(*) AS lines, sum(gross) AS gross,
            sum(commission) AS commission, sum(other_fees) AS other_fees, coalesce(sum(vat), 0) AS vat,
            sum(adjustment) AS adjustments, sum(net) AS net
        FROM {_AUDITED[from_report]} WHERE {_LIVE} AND statement = ANY(%(statements)s)
        GROUP BY 1, 2, 3 ORDER BY 1, 2, 3"""
    return session.query(DayTotals, sql, {"provider": provider, "statements": list(statements)})


def volumes(session: Session, provider: str, since: date, from_report: bool) -> Volumes:
    sql = f"""SELECT date_trunc('month', ordered_on)::date, currency, sum(gross)::bigint FROM {_AUDITED[from_report]}
        WHERE {_LIVE} AND gross > 0 AND ordered_on >= %(since)s GROUP BY 1, 2"""
    rows = session.execute(sql, {"provider": provider, "since": since.replace(day=1)})
    return {(month, currency): gross for month, currency, gross in rows}


def finding_totals(session: Session, statements: Sequence[str]) -> dict[tuple[str, str, str], tuple[int, int]]:
    """How many findings stand on each statement, and what they claim."""
    sql = """SELECT provider, statement, currency, count(*), sum(greatest(amount, 0))::bigint FROM findings
        WHERE statement = ANY(%s) AND status NOT IN ('withdrawn', 'dismissed') GROUP BY 1, 2, 3"""
    return {(row[0], row[1], row[2]): (row[3], row[4]) for row in session.execute(sql, [list(statements)])}


class Total(Struct, frozen=True, kw_only=True):
    currency: str
    status: str
    count: int
    amount: int


def payout_totals(session: Session) -> list[Total]:
    sql = """SELECT currency, status, count(*), sum(amount) AS amount FROM payouts
        WHERE NOT withdrawn GROUP BY 1, 2 ORDER BY 1, 2"""
    return session.query(Total, sql)


class KindTotal(Struct, frozen=True, kw_only=True):
    currency: str
    kind: str
    count: int
    amount: int


def exception_totals(session: Session) -> list[KindTotal]:
    sql = """SELECT currency, substr(kind, %s) AS kind, count(*), sum(amount) AS amount FROM work_items
        WHERE status = 'open' AND kind = ANY(%s) GROUP BY 1, 2 ORDER BY 1, 2"""
    return session.query(KindTotal, sql, [len(PREFIX) + 1, list(ITEM_KINDS)])


def recovery_totals(session: Session) -> list[Total]:
    sql = """SELECT currency, part.status, count(*), sum(part.amount) AS amount
        FROM findings f,
            LATERAL (SELECT CASE WHEN filed_on IS NULL THEN 0
                ELSE least(f.amount, greatest(recovered_on_statements, recovered_by_hand)) END AS back) r,
            LATERAL (VALUES (f.status, f.amount - back), ('recovered', back)) part (status, amount)
        WHERE part.amount <> 0 AND part.status <> 'withdrawn' GROUP BY 1, 2 ORDER BY 1, 2"""
    return session.query(Total, sql)
