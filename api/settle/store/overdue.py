"""Who owes what is overdue."""

from msgspec import Struct

from settle.store.session import Session


class Debt(Struct, frozen=True, gc=False):
    customer_id: str
    currency: str
    amount: int


def debts(session: Session, *, collector_id: str | None = None, snoozed: bool | None = None) -> list[Debt]:
    sql = """
        SELECT customer_id, currency, amount FROM (
            SELECT customer_id, currency, sum(open_amount) AS amount FROM invoices
            WHERE open_amount > 0 AND due_on < %(today)s GROUP BY 1, 2
        ) owed
        WHERE (%(collector)s::text IS NULL
               OR customer_id IN (SELECT id FROM customers WHERE collector_id = %(collector)s))
          AND (%(snoozed)s::boolean IS NULL
               OR %(snoozed)s = (customer_id IN (SELECT customer_id FROM chases WHERE snoozed_until > %(today)s)))
        ORDER BY 1, 2"""
    return session.query(Debt, sql, {"today": session.today, "collector": collector_id, "snoozed": snoozed})
