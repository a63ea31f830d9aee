"""Which bank lines a run should look at, and the customers' names to look for in them."""

from collections.abc import Mapping, Sequence

import msgspec
from msgspec import Struct

from settle.books.marks import Mark
from settle.books.receivables import Payment
from settle.cash.records import ShortPay
from settle.cash.rules import wake_keys
from settle.cash.rules.payers import NamedCustomer
from settle.cash.rules.returns import RETURN_WINDOW, MirrorSearch
from settle.store import progress
from settle.store.session import Session, columns

_CHANGED = f"""
    SELECT unnest(ARRAY['c:' || customer_id, 'k:' || number_key, 'k:' || po_key, 'k:' || payment_key,
            'a:' || open_amount]) FROM invoices WHERE seq > %(seq)s
    UNION ALL SELECT unnest(ARRAY['c:' || customer_id, 'o:' || customer_id]) FROM credit_notes WHERE seq > %(seq)s
    UNION ALL SELECT unnest(ARRAY['a:' || amount, 'a:' || amount - fee, 'r:' || receipt_id,
            CASE WHEN payment_id IS NULL AND receipt_id IS NULL AND coalesce(deposit, import_id, message_id) IS NOT NULL
                THEN '{wake_keys.DEPOSITS}' END])
        FROM remittances WHERE seq > %(seq)s
    UNION ALL SELECT unnest(ARRAY['r:' || id, 'p:' || amount, 'p:' || amount || to_char(booked_on, ':YYYY-MM')])
        FROM receipts WHERE seq > %(seq)s
    UNION ALL SELECT unnest(CASE kind WHEN 'habit' THEN ARRAY['c:' || customer_id, 'o:' || customer_id]
        ELSE ARRAY[key] END) FROM beliefs WHERE seq > %(seq)s
    UNION ALL SELECT '{wake_keys.CUSTOMERS}' WHERE EXISTS (SELECT FROM customers WHERE seq > %(seq)s)
    UNION ALL SELECT unnest(ARRAY['p:' || amount, 'p:' || amount || to_char(booked_on, ':YYYY-MM')])
        FROM payments WHERE status = 'new'
    UNION ALL SELECT '{wake_keys.RATES}' WHERE EXISTS (SELECT FROM exchange_rates WHERE seq > %(seq)s)
    UNION ALL SELECT '{wake_keys.ANYTHING}'
    UNION ALL SELECT '{wake_keys.NEXT_DAY}' WHERE %(day)s < %(today)s"""

RULES_VERSION = 2  # raising it has the next run look again at all that waits, and at recent debits
MOST_MIRRORS = 200  # for one debit: the newest receipts
MOST_LATECOMERS = 20  # in one event; more are a bulk load, which takes its turn
_WAITING = ("unapplied", "unidentified", "money_out")
_FOR_THE_AGENT = f"(status = 'new' OR (status IN {_WAITING} AND NOT manual))"


class CashBacklog(Struct, frozen=True):
    """What the cash stage has to look at."""

    here: Mark
    last: Mark | None  # None if it has not run under these settings
    settings: str  # all that decides a match apart from the records
    any_new: bool
    any_waiting: bool
    loose_ends: bool  # a refund to pay, or a remittance or a short pay since the last look


def backlog(session: Session) -> CashBacklog:
    org, limits = session.org, session.org.limits
    deciding = (org.mode, org.opening_on, org.learning, limits.small_balance, limits.exchange_tolerance, RULES_VERSION)
    settings = " ".join(map(str, deciding))
    last = progress.last_mark(session, "cash", settings)
    sql = """SELECT EXISTS (SELECT FROM payments WHERE status = 'new' AND booked_on <= %(today)s),
        EXISTS (SELECT FROM cash_watches),
        EXISTS (SELECT FROM refunds WHERE debit_id IS NULL AND NOT canceled)
            OR EXISTS (SELECT FROM short_pays WHERE seq > %(seq)s)
            OR EXISTS (SELECT FROM remittances WHERE payment_id IS NULL AND seq > %(seq)s)"""
    ((any_new, any_waiting, loose_ends),) = session.execute(sql, {"today": session.today, "seq": (last or Mark()).seq})
    return CashBacklog(progress.current_mark(session), last, settings, any_new, any_waiting, loose_ends)


def due(session: Session, backlog: CashBacklog) -> list[str]:
    """The ids, oldest first, of new lines and of the waiting ones that a change since the last look may bear on. With
    no last look, of all that wait."""
    if (last := backlog.last) and not (backlog.any_new or backlog.any_waiting):
        return []
    new = "status = 'new'"
    if last is None:
        again = """SELECT id FROM payments WHERE unapplied_amount > 0 AND status <> 'new'
            UNION SELECT id FROM payments WHERE status = 'money_out' AND booked_on >= %(recent)s
            UNION SELECT payment_id FROM cash_watches"""
    else:
        again = f"""SELECT payment_id FROM cash_watches WHERE key IN ({_CHANGED})
            UNION SELECT payment_id FROM refunds WHERE seq > %(seq)s"""  # what a refund leaves may fit an invoice
        if session.org.mode == "shadow":  # which leaves every line new
            new += " AND (seq > %(seq)s OR booked_on > %(day)s)"
    # OFFSET 0 keeps it one look-up by id for each line, whatever the planner knows of a table just filled.
    sql = f"""SELECT id FROM (
            SELECT id, booked_on, amount FROM payments WHERE {new}
            UNION SELECT id, booked_on, amount FROM ({again}) AS again (key),
                LATERAL (SELECT * FROM payments WHERE id = key COLLATE "C" OFFSET 0) AS line WHERE {_FOR_THE_AGENT}
        ) AS due WHERE booked_on <= %(today)s ORDER BY booked_on, amount <= 0, id"""
    params = {"seq": last and last.seq, "day": last and last.on, "today": session.today}
    params["recent"] = session.today - RETURN_WINDOW
    return [payment_id for (payment_id,) in session.execute(sql, params)]


def latecomers(session: Session, after: int) -> list[str]:
    """The credits that came since that event, a few at a time and in no file, oldest first. One is left out if
    another unread line has its amount, since their order may say which is the return or the repeat."""
    sql = """WITH fresh AS MATERIALIZED (
            SELECT id, amount, booked_on, count(*) OVER (PARTITION BY seq) AS came_with FROM payments
            WHERE status = 'new' AND seq > %(after)s AND import_id IS NULL AND receipt_count = 0)
        SELECT id FROM fresh WHERE came_with <= %(most)s AND amount > 0 AND booked_on <= %(today)s AND NOT EXISTS (
            SELECT FROM payments twin WHERE twin.amount IN (fresh.amount, -fresh.amount)
                AND twin.status = 'new' AND twin.id <> fresh.id OFFSET 0)
        ORDER BY booked_on, id"""
    params = {"after": after, "most": MOST_LATECOMERS, "today": session.today}
    return [payment_id for (payment_id,) in session.execute(sql, params)]


def still_due(session: Session, ids: list[str]) -> list[Payment]:
    found = session.preload(Payment, ids).values()
    return [line for line in found if line.status == "new" or (line.status in _WAITING and not line.manual)]


def find_mirrors(session: Session, searches: Sequence[MirrorSearch]) -> dict[str, list[str]]:
    """The index on amounts narrows each search, and the clues are then looked for in those few rows."""
    shares_a_clue = """amount BETWEEN s.low AND s.high AND booked_on BETWEEN s.since AND s.until
        AND (amount = s.any_of OR customer_id = ANY(s.customer_ids)
            OR EXISTS (SELECT FROM unnest(s.words) word WHERE strpos(lower(concat_ws(' ', {})), word) > 0))"""
    in_lines = shares_a_clue.format('payer_name, payer_account, narration, "references", bank_reference')
    in_deposits = shares_a_clue.format("payer_name, check_number")
    sql = f"""SELECT debit_id, found.id FROM jsonb_to_recordset(%s::jsonb) AS s(debit_id text, low bigint, high bigint,
            any_of bigint, since date, until date, customer_ids text[], words text[]),
        LATERAL (SELECT id, booked_on FROM payments WHERE receipt_count = 0 AND processor IS NULL AND {in_lines}
            UNION ALL SELECT id, booked_on FROM receipts WHERE NOT withdrawn AND {in_deposits}
            ORDER BY booked_on DESC, id DESC LIMIT {MOST_MIRRORS}) AS found ORDER BY debit_id, found.id"""
    found: dict[str, list[str]] = {}
    for debit_id, receipt_id in session.execute(sql, [msgspec.json.encode(searches).decode()]):
        found.setdefault(debit_id, []).append(receipt_id)
    return found


def open_short_pays(session: Session, since: int) -> list[ShortPay]:
    """Those written since that event, and still owed."""
    sql = f"""SELECT {columns(ShortPay)} FROM short_pays s WHERE seq > %s AND NOT undone
        AND (SELECT open_amount FROM invoices WHERE id = s.invoice_id) > 0 ORDER BY id"""
    return session.remember(session.query(ShortPay, sql, [since]))


def short_pays_on_void_invoices(session: Session, payment_ids: list[str]) -> list[ShortPay]:
    sql = f"""SELECT {columns(ShortPay)} FROM short_pays s WHERE payment_id = ANY(%s) AND NOT undone
        AND (SELECT voided FROM invoices WHERE id = s.invoice_id) ORDER BY id"""
    return session.remember(session.query(ShortPay, sql, [payment_ids]))


def keep_watches(session: Session, watches: Mapping[str, Sequence[str]]) -> None:
    """In place of whatever these lines were waiting for."""
    session.send("DELETE FROM cash_watches WHERE payment_id = ANY(%s)", [list(watches)])
    if pairs := [(payment_id, key) for payment_id, keys in watches.items() for key in set(keys)]:
        sql = "INSERT INTO cash_watches SELECT %s, * FROM unnest(%s::text[], %s::text[])"
        session.send(sql, [session.org_id, *map(list, zip(*pairs, strict=True))])


def customers_version(session: Session) -> bytes | None:
    """The hash of the event that last wrote a customer, which no other state of the books shares."""
    found = session.value("SELECT hash FROM events WHERE seq = (SELECT max(seq) FROM customers)")
    return found and bytes(found)


def parties(session: Session) -> list[NamedCustomer]:
    return session.query(
        NamedCustomer, f"SELECT {', '.join(NamedCustomer.__struct_fields__)} FROM customers ORDER BY id"
    )


def settled_short_pays(session: Session) -> list[str]:
    """The keys of the short pays' work items whose invoice is no longer open."""
    sql = """SELECT w.key FROM work_items w WHERE w.kind = 'short_pay' AND w.status = 'open'
        AND (SELECT open_amount FROM invoices WHERE id = w.invoice_id COLLATE "C") = 0"""
    return [key for (key,) in session.execute(sql)]
