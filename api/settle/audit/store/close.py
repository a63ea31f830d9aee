"""The sums that a close ties."""

from datetime import date

from msgspec import Struct

from settle.store import balances
from settle.store.session import Session


class BankLines(Struct, frozen=True):
    total: int
    of_no_account: int | None  # the sum of those that name no account, if there are any


def unapplied_by_line(session: Session, through: date) -> dict[str, int]:
    sql = f"""SELECT id, sum(amount)::bigint FROM ({balances.cash_parts(session, through)}) parts
        GROUP BY id HAVING sum(amount) <> 0"""
    return dict(session.execute(sql, balances.scope(session, through, None)).fetchall())


def bank_lines(session: Session, currency: str, through: date) -> BankLines:
    """A line that its source withdrew counts in the total until the day that this was booked, which leaves nothing
    of it in the ledger's bank account."""
    left_in_the_ledger = """SELECT sum(CASE debit WHEN 'bank' THEN amount ELSE -amount END) FROM journal_entries
        WHERE source_id = line.id COLLATE "default" AND 'bank' IN (debit, credit) AND posted_on <= %(through)s"""
    sql = f"""SELECT
            sum(amount) FILTER (WHERE status <> 'reversed' OR ({left_in_the_ledger}) IS DISTINCT FROM 0)::bigint,
            sum(amount) FILTER (WHERE status <> 'reversed' AND account_id IS NULL)::bigint
        FROM payments line WHERE currency = %(currency)s AND posted_on <= %(through)s AND processor IS NULL"""
    ((total, of_no_account),) = session.execute(sql, {"currency": currency, "through": through})
    return BankLines(total or 0, of_no_account)


def account_lines(session: Session, account_id: str, currency: str, first: date, last: date) -> int:
    sql = """SELECT coalesce(sum(amount), 0) FROM payments
        WHERE account_id = %s AND currency = %s AND booked_on BETWEEN %s AND %s AND status <> 'reversed'"""
    return int(session.value(sql, [account_id, currency, first, last]))
