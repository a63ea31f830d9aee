"""Finding what the reconciliation and the fee audit have yet to look at, and summing reports without reading them."""

from collections.abc import Sequence
from datetime import date

from msgspec import Struct

from settle.core.fees.contracts import Volumes
from settle.core.fees.statements import DayTotals
from settle.core.org import Org
from settle.core.payouts.gaps import NO_PAYOUTS_KEY
from settle.core.payouts.links import credit_key
from settle.core.payouts.makeup import Summed
from settle.core.payouts.orders import Booked, Reported, Tail
from settle.core.payouts.records import REPAYMENT, Mark, Payout, Span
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


class Marks(Struct, frozen=True):
    """Where the chain stands, and whether a stage has anything to look at."""

    length: int
    stirred: bool
    filed: int = 0  # findings
    waiting: int = 0


def _stirred(session: Session, mark: str, tables: Sequence[str], more: Sequence[str], counts: str = "") -> Marks:
    """Whether the day has turned, or any of these rows was written, since the mark.

    Every provider is marked at once, so the least mark serves for all. Each test is a `max`, because the planner
    would scan a whole table in the hope of an early `EXISTS`.
    """
    if not session.value("SELECT EXISTS (SELECT FROM providers)"):
        return Marks(0, False)  # most organisations, which need not pay for planning the rest
    latest = ", ".join(f"(SELECT {each})" for each in (*(f"max(seq) FROM {table}" for table in tables), *more))
    sql = f"""SELECT length, m.day < %s OR greatest({latest}, 0) > m.seq AS stirred {counts}
        FROM chains, (SELECT min(({mark} ->> 'seq')::bigint) AS seq,
            min(({mark} ->> 'on')::date) AS day FROM providers) m"""
    return session.query(Marks, sql, [session.today])[0]


def reconciliation_marks(session: Session) -> Marks:
    tables = (
        *("payouts", "payout_lines", "merchant_entries", "settlement_lines", "fee_contracts", "bank_holidays"),
        Org.table,  # leaving shadow mode lets what was only shown be done
        "payments WHERE status = 'new'",
        "payments WHERE unapplied_amount > 0 AND customer_id IS NULL",
        "allocations WHERE reverses_id IS NOT NULL AND payment_id IS NOT NULL",
    )
    more = (
        "max((SELECT seq FROM payments WHERE id = o.payment_id)) FROM payouts o WHERE amount < 0",
        f"""max(greatest(seq, (SELECT seq FROM payments WHERE id = w.payment_id))) FROM work_items w
            WHERE status <> 'closed' AND (key ^@ '{credit_key("")}' OR key ^@ '{NO_PAYOUTS_KEY}')""",
    )
    return _stirred(session, "reconciled", tables, more)


def audit_marks(session: Session) -> Marks:
    cancelled = """max(seq) FROM outbox WHERE status = 'cancelled'
        AND id = ANY(ARRAY(SELECT DISTINCT mail_id FROM findings WHERE status = 'filed'))"""
    counts = """, (SELECT count(*) FROM findings WHERE status = 'filed') AS filed,
        (SELECT count(*) FROM findings WHERE status IN ('open', 'confirmed')) AS waiting"""
    tables = ("settlement_lines", "payout_lines", "fee_contracts", "findings")
    return _stirred(session, "audited", tables, [cancelled], counts)


def bank_days(session: Session) -> Span | None:
    ((first, last),) = session.execute("SELECT min(booked_on), max(booked_on) FROM payments")
    return Span(first, last) if first else None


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


def statement_sums(session: Session, provider: str, days: Sequence[date]) -> dict[str, Summed]:
    """What a platform's statements pay on each of these days, unless it lists its own payouts for that day."""
    sql = f"""SELECT concat_ws('/', provider, currency, paid_on) AS external_id, min(import_id) AS import_id,
            paid_on AS settled_on,
            json_build_object(
                'lines', count(*), 'payments', sum(greatest(gross, 0)), 'refunds', sum(least(gross, 0)),
                'chargebacks', 0, 'adjustments', sum(adjustment), 'fees', -sum(commission + other_fees),
                'tax', -coalesce(sum(vat), 0), 'reported_net', sum(net), 'oldest_payment_on', NULL,
                'references', '[]'::json, 'currencies', json_build_array(currency)
            ) AS makeup
        FROM settlement_lines l WHERE {_LIVE} AND paid_on = ANY(%(days)s::date[])
        GROUP BY provider, currency, paid_on
        HAVING NOT EXISTS (SELECT FROM payouts WHERE {_LIVE} AND paid_on = l.paid_on
            AND NOT ({_FROM_STATEMENTS} OR external_id ^@ '{REPAYMENT}'))"""
    found = session.query(Summed, sql, {"provider": provider, "days": list(days)})
    return {each.external_id: each for each in found}


_FROM_STATEMENTS = "(from_report AND external_id = concat_ws('/', payouts.provider, payouts.currency, payouts.paid_on))"


def statement_payouts(session: Session, provider: str, since: Mark) -> tuple[list[date], set[str]]:
    """The days whose payouts may have changed since the mark, and the payouts that statements made on them."""
    sql = f"""WITH days AS (
            SELECT paid_on FROM settlement_lines WHERE provider = %(provider)s AND seq > %(seq)s AND paid_on IS NOT NULL
            UNION SELECT paid_on FROM payouts WHERE provider = %(provider)s AND seq > %(seq)s
                AND EXISTS (SELECT FROM settlement_lines WHERE provider = %(provider)s))
        SELECT ARRAY(SELECT paid_on FROM days ORDER BY 1), ARRAY(SELECT external_id FROM payouts
            WHERE provider = %(provider)s AND paid_on IN (TABLE days) AND {_FROM_STATEMENTS})"""
    ((days, made),) = session.execute(sql, {"provider": provider, "seq": since.seq})
    return days, set(made)


def strangers(session: Session, provider: str, report: Span, books: Span) -> bool:
    """Whether the books and the report each have a fair number of sales on the same days, and share no order."""
    days = {"first": max(report.first, books.first), "last": min(report.last, books.last)}
    sql = f"""WITH sales AS (SELECT reference FROM merchant_entries WHERE {_LIVE} AND kind = 'sale'
            AND booked_on BETWEEN %(first)s AND %(last)s ORDER BY booked_on LIMIT 200)
        SELECT (SELECT count(*) FROM sales) >= 10
            AND NOT EXISTS (SELECT FROM sales s WHERE EXISTS (SELECT FROM payout_lines
                WHERE (reference = s.reference OR external_id = s.reference) AND NOT withdrawn OFFSET 0))
            AND EXISTS (SELECT FROM payout_lines WHERE {_LIVE}
                AND occurred_on BETWEEN %(first)s AND %(last)s OFFSET 9)"""
    return bool(session.value(sql, {"provider": provider, **days}))


def examples(session: Session, provider: str) -> tuple[Reported, Booked]:
    """The first payment in the report, and the first sale in the books."""
    params = {"provider": provider, "today": session.today}
    sql = f"SELECT {', '.join(Reported.__struct_fields__)} FROM payout_lines WHERE {_LIVE}"
    (line,) = session.query(Reported, f"{sql} ORDER BY occurred_on, id LIMIT 1", params)
    (entry,) = session.query(Booked, f"{_BOOKED} AND kind = 'sale' ORDER BY booked_on, id LIMIT 1", params)
    return line, entry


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
    """The payouts with a bank line that has had an allocation reversed since the mark, or a debit that has changed."""
    sql = f"""WITH reversals AS (SELECT payment_id, reverses_id FROM allocations
            WHERE reverses_id IS NOT NULL AND payment_id IS NOT NULL AND seq > %(seq)s)
        SELECT {columns(Payout)} FROM payouts WHERE provider = %(provider)s AND payment_id = ANY(ARRAY(
            SELECT payment_id FROM reversals
            UNION SELECT d.payment_id FROM reversals r JOIN allocations a ON a.id = r.reverses_id AND a.kind = 'payout'
                JOIN decisions d ON d.id = a.decision_id
            UNION SELECT p.id FROM payouts o JOIN payments p ON p.id = o.payment_id
                WHERE o.amount < 0 AND p.seq > %(seq)s))"""
    return session.query(Payout, sql, {"provider": provider, "seq": since.seq})


def open_lines(session: Session, set_aside_within: Span | None, debits_within: Span | None) -> list[Payment]:
    """Credits with nothing applied; and on the given days, those set aside as no receivable, and unlinked debits."""
    sql = f"""SELECT {columns(Payment)} FROM payments
            WHERE unapplied_amount > 0 AND unapplied_amount = amount AND booked_on <= %(today)s AND customer_id IS NULL
                AND (status IN ('new', 'payout') OR status = 'unidentified' AND NOT manual)
        UNION ALL SELECT {columns(Payment)} FROM payments p
            WHERE booked_on BETWEEN %(first)s::date AND %(last)s::date AND booked_on <= %(today)s AND amount > 0
                AND unapplied_amount = 0 AND status IN ('history', 'not_receivable')
                AND NOT EXISTS (SELECT FROM payouts WHERE payment_id = p.id)
        UNION ALL SELECT {columns(Payment)} FROM payments
            WHERE booked_on BETWEEN %(from)s::date AND %(to)s::date AND booked_on <= %(today)s AND amount < 0
                AND status IN ('new', 'money_out')
        ORDER BY id"""
    aside, debits = set_aside_within, debits_within
    days = {"first": aside and aside.first, "last": aside and aside.last}
    days |= {"from": debits and debits.first, "to": debits and debits.last}
    return session.query(Payment, sql, {"today": session.today, **days})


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
