"""How each customer has paid, and what they have on order."""

from collections import defaultdict
from collections.abc import Sequence
from datetime import date, timedelta

from msgspec import Struct

from settle.books.invoice_keys import reference_key
from settle.books.receivables import Customer
from settle.credit.records import OrderCheck
from settle.credit.rules.exposure import ORDER_COUNTS_FOR
from settle.credit.rules.grading import LONG_OVERDUE_DAYS, OVERDUE_DAYS, PaymentRecord
from settle.credit.rules.invoicing import Billed, left_to_invoice
from settle.store.session import Session

YEAR, HALF_YEAR = timedelta(365), timedelta(183)
MOST_SETTLED = 12  # a customer's latest invoices, whose lateness is averaged


def payment_records(session: Session, customer_ids: Sequence[str] | None = None) -> list[PaymentRecord]:
    """How each of these customers has paid, or with no `customer_ids` how all have."""
    wanted = "(%(ids)s::text[] IS NULL OR {} = ANY(%(ids)s))"
    theirs = wanted.format("customer_id")
    # `closed_on` takes a few customers straight to their open invoices on an index, past all that they have paid.
    their_open = "open_amount > 0 AND (%(ids)s::text[] IS NULL OR (customer_id = ANY(%(ids)s) AND closed_on IS NULL))"
    counts = ", ".join(f"coalesce({name}, 0) AS {name}" for name in PaymentRecord.__struct_fields__[1:])
    sql = f"""SELECT c.id AS customer_id, {counts}
        FROM customers c
        CROSS JOIN LATERAL (
            SELECT count(*) AS settled, round(avg(greatest(closed_on - due_on, 0))) AS days_late FROM (
                SELECT closed_on, due_on FROM invoices
                WHERE customer_id = c.id AND closed_on BETWEEN %(year)s AND %(today)s AND NOT voided
                ORDER BY closed_on DESC, id LIMIT %(most)s) latest) paid
        LEFT JOIN (
            SELECT customer_id, count(*) AS open_invoices FROM invoices
            WHERE {their_open} AND posted_on <= %(today)s GROUP BY 1) open ON open.customer_id = c.id
        LEFT JOIN (
            SELECT customer_id, count(*) AS overdue, count(*) FILTER (WHERE due_on < %(long_overdue)s) AS long_overdue
            FROM invoices WHERE {their_open} AND due_on < %(overdue)s AND open_amount * 2 > amount
                AND posted_on <= %(today)s AND id NOT IN (SELECT invoice_id FROM disputes WHERE closed_on IS NULL)
            GROUP BY 1) late ON late.customer_id = c.id
        LEFT JOIN (
            SELECT customer_id, count(*) AS written_off FROM invoices i JOIN (
                SELECT invoice_id, sum(amount) AS lost FROM allocations
                WHERE kind = 'write_off' AND posted_on BETWEEN %(year)s AND %(today)s GROUP BY 1
            ) a ON a.invoice_id = i.id WHERE lost * 2 > amount AND {theirs} GROUP BY 1) lost ON lost.customer_id = c.id
        LEFT JOIN (
            SELECT customer_id, count(*) AS returned FROM payments
            WHERE status = 'return' AND booked_on >= %(half_year)s AND {theirs} GROUP BY 1
        ) back ON back.customer_id = c.id
        LEFT JOIN (
            SELECT customer_id, count(*) AS promises_broken FROM promises
            WHERE status = 'broken' AND closed_on >= %(half_year)s AND {theirs} GROUP BY 1
        ) word ON word.customer_id = c.id
        WHERE c.merged_into_id IS NULL AND {wanted.format("c.id")} ORDER BY c.id"""
    today = session.today
    days = {"today": today, "year": today - YEAR, "half_year": today - HALF_YEAR}
    days |= {"overdue": today - timedelta(OVERDUE_DAYS), "long_overdue": today - timedelta(LONG_OVERDUE_DAYS)}
    return session.query(PaymentRecord, sql, days | {"ids": customer_ids and list(customer_ids), "most": MOST_SETTLED})


class _Invoiced(Struct, frozen=True):
    customer_id: str
    po_key: str
    currency: str
    issued_on: date
    amount: int


def not_yet_invoiced(session: Session, orders: Sequence[OrderCheck]) -> dict[str, int]:
    """What is left to invoice of each order. An invoice is for an order if it carries its PO number or id, and is no
    older."""
    if not orders:
        return {}
    customers = session.preload(Customer, (order.customer_id for order in orders))

    def purchase_order(order: OrderCheck) -> tuple[str, str, str]:
        owner = customers[order.customer_id].merged_into_id or order.customer_id
        return owner, reference_key(order.po_number or order.external_id), order.currency

    sharing: dict[tuple[str, str, str], list[OrderCheck]] = {purchase_order(order): [] for order in orders}
    since = min(order.asked_on for order in orders) - ORDER_COUNTS_FOR
    for order in session.find(OrderCheck, customer_id__in=list(customers), answered_on__gte=since):
        sharing.get(purchase_order(order), []).append(order)
    sql = """SELECT i.customer_id, i.po_key, i.currency, i.issued_on, sum(i.amount) AS amount
        FROM unnest(%s::text[], %s::text[], %s::text[]) AS wanted (customer_id, po_key, currency)
        JOIN invoices i ON i.po_key = wanted.po_key AND i.customer_id = wanted.customer_id
        WHERE i.currency = wanted.currency AND i.posted_on <= %s AND NOT i.voided GROUP BY 1, 2, 3, 4"""
    billed: defaultdict[tuple[str, str, str], list[Billed]] = defaultdict(list)
    for row in session.query(_Invoiced, sql, [*map(list, zip(*sharing, strict=True)), session.today]):
        billed[row.customer_id, row.po_key, row.currency].append(Billed(row.issued_on, row.amount))
    left: dict[str, int] = {}
    for key, under_it in sharing.items():
        left |= left_to_invoice(under_it, billed[key])
    return {order.id: left[order.id] for order in orders}
