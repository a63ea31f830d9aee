"""Whether promises and plans were kept."""

from collections.abc import Callable
from datetime import date, timedelta

from msgspec.structs import replace

from settle.books.books import Books, Reader
from settle.books.ledger import Allocation
from settle.books.receivables import Invoice
from settle.collections.records import Promise
from settle.collections.rules.chasing.office_days import calendar
from settle.customers.records import Chase
from settle.customers.rules.contacts import change_chase
from settle.invoices.records import Plan, PromiseStatus

GRACE_DAYS = 2  # business days, for promised money to reach the bank statement
LATELY = timedelta(90)  # for this long, a promise stops being kept if what kept it is taken back


def outcomes(books: Reader) -> list[Promise | Plan]:
    """The next version of each open promise and plan that the cash or the calendar has moved on."""
    running: list[Promise | Plan] = [*books.find(Promise, status="open"), *books.find(Plan, status="open")]
    kept = _lately_kept(books)
    taken_over = {invoice_id for agreed in running for invoice_id in agreed.invoice_ids}
    invoices = books.preload(Invoice, (invoice_id for agreed in (*running, *kept) for invoice_id in agreed.invoice_ids))
    today, days = books.today, calendar(books)

    def is_late(day: date) -> bool:
        return days.overdue(day, today, GRACE_DAYS)

    moved: list[Promise | Plan] = []
    for agreed in (*running, *kept):
        still_open = sum(invoices[invoice_id].open_amount for invoice_id in agreed.invoice_ids)
        after = (
            promise_now(agreed, still_open, is_late)
            if isinstance(agreed, Promise)
            else plan_now(agreed, still_open, is_late)
        )
        if agreed.status == "kept":
            if after.status == "kept" or not _was_taken_back(books, agreed):
                continue
            if after.status == "open" and not taken_over.isdisjoint(agreed.invoice_ids):
                after = replace(after, status="replaced")
        if after != agreed:
            moved.append(replace(after, closed_on=None if after.status == "open" else today))
    return moved


def _lately_kept(books: Reader) -> list[Promise | Plan]:
    """In the open period: a locked month's count of kept promises never moves."""
    since = books.org.first_open(books.today - LATELY)
    return [
        *books.find(Promise, status="kept", closed_on__gte=since),
        *books.find(Plan, status="kept", closed_on__gte=since),
    ]


def _was_taken_back(books: Reader, agreed: Promise | Plan) -> bool:
    """A payment bounced or was undone. An invoice that the ERP raises afterwards breaks nobody's word."""
    return any(allocation.reverses_id for allocation in books.find(Allocation, invoice_id__in=agreed.invoice_ids))


def promise_now(promise: Promise, still_open: int, is_late: Callable[[date], bool]) -> Promise:
    """Kept once its invoices have come down by its amount."""
    if promise.owed - still_open >= promise.amount:
        return replace(promise, status="kept")
    return replace(promise, status="broken" if is_late(promise.promised_on) else "open")


def plan_now(plan: Plan, still_open: int, is_late: Callable[[date], bool]) -> Plan:
    """What has been paid goes to the installments in order. One that is missed breaks the plan."""
    paid_beyond, installments = plan.amount - still_open, []
    for installment in plan.instalments:
        paid_beyond -= installment.amount
        # A customer who divides the sum for itself puts the odd cents elsewhere.
        odd_cents = 0 if installment is plan.instalments[-1] else len(plan.instalments) - 1
        kept, late = paid_beyond >= -odd_cents, is_late(installment.due_on)
        installments.append(replace(installment, status="kept" if kept else "broken" if late else "open"))
    missed = any(installment.status == "broken" for installment in installments)
    status: PromiseStatus = "kept" if paid_beyond >= 0 else "broken" if missed else "open"
    return replace(plan, instalments=tuple(installments), status=status)


def track(books: Books) -> None:
    moved = outcomes(books)
    broken = [books.get(Invoice, key) for agreed in moved if agreed.status == "broken" for key in agreed.invoice_ids]
    books.prefetch(Chase, "customer_id", (invoice.customer_id for invoice in broken))
    for agreed in moved:
        noun = "promise" if isinstance(agreed, Promise) else "plan"
        books.event(f"{noun}.{'progressed' if agreed.status == 'open' else agreed.status}")
        books.put(agreed)
        if agreed.status == "broken":
            _note_missed(books, agreed)


def _note_missed(books: Books, agreed: Promise | Plan) -> None:
    """So that the next reminder is due now, and speaks of it. A parent's promise may be for its branches' invoices."""
    if isinstance(agreed, Promise):
        missed_on = agreed.promised_on
    else:
        missed_on = next(installment.due_on for installment in agreed.instalments if installment.status == "broken")
    for customer_id in dict.fromkeys(books.get(Invoice, key).customer_id for key in agreed.invoice_ids):
        chase = change_chase(books, customer_id, missed_on=missed_on, missed_ids=agreed.invoice_ids)
        books.update(chase, reminded_ids=tuple(key for key in chase.reminded_ids if key not in agreed.invoice_ids))
