"""Why each invoice is late, with the evidence."""

from collections import defaultdict
from collections.abc import Sequence
from datetime import timedelta
from statistics import median_low

from msgspec import Struct

from settle.core.books import Reader
from settle.core.collections.disputes import CLAIMS
from settle.core.collections.messages import Message
from settle.core.collections.records import OPEN_DISPUTE, Cause, Dispute, Plan
from settle.core.receivables import Invoice

LOOK_BACK = timedelta(180)
LEAST_PAID = 3  # invoices, before a pattern is called one
HABIT_SLACK_DAYS = 10
_SAID: dict[Cause, str] = {
    "never_received": "asked for a copy",
    "missing_po": "asked for the purchase order number",
    "awaiting_approval": "said that it awaits their approval",
    "cash_trouble": "said that they are short of cash",
}


class Lateness(Struct, frozen=True):
    cause: Cause
    evidence: str
    record_id: str | None = None


def why_late(books: Reader, invoices: Sequence[Invoice]) -> dict[str, Lateness]:
    """By invoice. What the customer said outweighs what their history suggests, and the latest word counts."""
    ids, since = sorted({invoice.customer_id for invoice in invoices}), books.today - LOOK_BACK
    said: dict[str, Lateness] = {}
    for plan in books.find(Plan, customer_id__in=ids, status__in=["open", "broken"]):
        words = f"A payment plan was agreed on {plan.made_on}."
        said |= dict.fromkeys(plan.invoice_ids, Lateness("cash_trouble", words, plan.id))
    for message in books.find(Message, customer_id__in=ids, dated_on__gte=since, cause__in=list(_SAID)):
        cause = message.cause or "unknown"
        what = "our mail bounced" if message.automatic == "bounce" else f"the customer {_SAID[cause]}"
        about = message.invoice_ids or [
            each.id for each in invoices if each.customer_id == message.customer_id and each.due_on <= message.dated_on
        ]
        said |= dict.fromkeys(about, Lateness(cause, f"On {message.dated_on} {what}.", message.id))
    for dispute in books.find(Dispute, customer_id__in=ids, status__in=OPEN_DISPUTE):
        words = f"A dispute about {CLAIMS[dispute.kind][0]} was opened on {dispute.opened_on}."
        said[dispute.invoice_id] = Lateness("disputed", words, dispute.id)
    paid: dict[str, list[Invoice]] = defaultdict(list)
    for invoice in books.find(Invoice, customer_id__in=ids, closed_on__gte=since, voided=False):
        paid[invoice.customer_id].append(invoice)
    return {each.id: said.get(each.id) or _by_history(books, each, paid[each.customer_id]) for each in invoices}


def _by_history(books: Reader, invoice: Invoice, paid: list[Invoice]) -> Lateness:
    if len(paid) >= LEAST_PAID:
        if not invoice.po_number and all(each.po_number for each in paid):
            return Lateness("missing_po", f"It has no order number, and all {len(paid)} that they paid lately had one.")
        usual = median_low((each.closed_on - each.due_on).days for each in paid if each.closed_on)
        if usual > 0 and (books.today - invoice.due_on).days <= usual + HABIT_SLACK_DAYS:
            return Lateness("habit", f"They paid their last {len(paid)} invoices about {usual} days late.")
    return Lateness("unknown", "The customer has given no reason, and their history suggests none.")
