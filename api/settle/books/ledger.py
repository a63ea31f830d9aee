"""The double-entry ledger, and the allocations that move the balances of invoices, cash and credit.

Every balance moves through `allocate`, `reverse` or `redate`, so the subledger and the journal cannot part.

A mistake is reversed on the day that it was booked, so that an open month ends as if it had not been made. What really
happened, such as a return, has its own date. A locked period never moves: its share is booked on the first open day.
"""

from collections.abc import Iterable
from datetime import date
from typing import Any, ClassVar, Literal

from msgspec.structs import replace

from settle.books.booking_dates import first_day_with_room, last_day_moved
from settle.books.books import Books, Reader
from settle.books.exchange_rates import home_amount
from settle.books.money import format_money
from settle.books.receipts import draw_on, receipts_of
from settle.books.receivables import CreditNote, Invoice, Payment, Receipt
from settle.books.record import Record
from settle.runtime.errors import Conflict, Invalid

Account = Literal[
    "bank",
    "receivable",
    "unapplied_cash",
    "customer_credit",
    "sales",
    "opening_balance",
    "discounts",
    "allowances",
    "bank_fees",
    "withheld_tax",
    "bad_debt",
    "refunds_due",
    "erp_clearing",
    "currency_exchange",
    "exchange_gain_loss",
    "payout_clearing",
    "payout_differences",
    "processor_fees",
    "fee_claims",
    "other",
]
AllocationKind = Literal[
    "cash",  # a payment onto an invoice
    "credit_note",  # a credit note onto an invoice
    "discount",
    "credit",
    "bank_fee",
    "withheld_tax",
    "write_off",
    "correction",
    "void",
    "erp_settled",
    "history",
    "not_receivable",
    "payout",
    "returned",
    "refund",
]
Cause = Literal[
    "mistake",  # it corrects what should never have been booked, on the day that this was booked
    "lower_amount",  # it takes a settlement off a document whose amount fell below it; a rise puts that back
]
Side = Invoice | Payment | CreditNote

# The other side of an allocation that has only a source or only an invoice.
OTHER_SIDE: dict[AllocationKind, Account] = {
    "discount": "discounts",
    "credit": "allowances",
    "bank_fee": "bank_fees",
    "withheld_tax": "withheld_tax",
    "write_off": "bad_debt",
    "correction": "sales",
    "void": "sales",
    "erp_settled": "erp_clearing",
    "history": "opening_balance",
    "not_receivable": "other",
    "payout": "payout_clearing",
    "returned": "other",  # where the debit that took it back was booked
    "refund": "refunds_due",
}


class JournalEntry(Record, frozen=True, kw_only=True):
    """One amount with its debit and its credit, so that no entry can be out of balance."""

    table: ClassVar[str] = "journal_entries"
    prefix: ClassVar[str] = "jnl"

    posted_on: date
    debit: Account
    credit: Account
    currency: str
    amount: int
    source_id: str  # the invoice, credit note, payment, allocation or other record that it books
    decision_id: str | None = None
    home_amount: int | None = None  # for an entry in another currency, if its rate was known when it was posted


class Allocation(Record, frozen=True, kw_only=True):
    """Lowers an invoice's balance, a source's (a payment or a credit note), or both. Negative raises them."""

    table: ClassVar[str] = "allocations"
    prefix: ClassVar[str] = "alc"

    kind: AllocationKind
    posted_on: date
    invoice_id: str | None = None
    payment_id: str | None = None
    receipt_id: str | None = None  # in a deposit; the receipt of any other is its bank line
    credit_note_id: str | None = None
    customer_id: str | None = None
    currency: str
    amount: int  # in the invoice's currency, where there is an invoice
    source_amount: int = 0  # in the source's currency
    reason: str = ""
    reverses_id: str | None = None
    decision_id: str | None = None
    cause: Cause | None = None
    restores_id: str | None = None  # the reversal that it puts back, whole or in part
    redates_id: str | None = None  # it is one of a pair, summing to zero, that moves that allocation to another day

    @property
    def source_receipt_id(self) -> str:
        """The receipt whose cash it moves: a check in a deposit, or else the bank line. Empty if it moves no cash."""
        return self.receipt_id or self.payment_id or ""


def post(
    books: Books,
    on: date,
    debit: Account,
    credit: Account,
    amount: int,
    currency: str,
    source_id: str,
    *,
    rate: str | None = None,
) -> None:
    """A negative amount swaps the sides, and zero books nothing. `rate` is one that the document itself states."""
    if amount < 0:
        debit, credit, amount = credit, debit, -amount
    if amount:
        entry = JournalEntry(
            id=books.new_id(JournalEntry),
            posted_on=books.org.first_open(on),
            debit=debit,
            credit=credit,
            currency=currency,
            amount=amount,
            source_id=source_id,
            decision_id=books.decision_id,
            home_amount=home_amount(books, amount, currency, on, rate),
        )
        books.put(entry)


def allocate(
    books: Books,
    kind: AllocationKind,
    amount: int,
    *,
    invoice_id: str | None = None,
    payment_id: str | None = None,
    receipt_id: str | None = None,
    credit_note_id: str | None = None,
    source_amount: int | None = None,
    on: date | None = None,
    reason: str = "",
    cause: Cause | None = None,
    restores_id: str | None = None,
) -> Allocation:
    """Dated `on`, or later if a balance that it draws on had no room for it yet or the period is locked.

    By default cash counts from the day it reached the bank, and all else from today. `source_amount` is needed only
    between currencies.
    """
    invoice = books.get(Invoice, invoice_id) if invoice_id else None
    source = _source(books, payment_id, credit_note_id)
    sides = [side for side in (invoice, source) if side]
    if source and source_amount is None:
        if source.currency != sides[0].currency:
            raise Invalid(f"{source.currency} cannot be applied to {sides[0].currency} without an exchange rate.")
        source_amount = amount
    wanted = on or (source.posted_on if isinstance(source, Payment) else books.today)
    allocation = Allocation(
        id=books.new_id(Allocation),
        kind=kind,
        posted_on=wanted,
        invoice_id=invoice_id,
        payment_id=payment_id,
        receipt_id=None if receipt_id == payment_id else receipt_id,
        credit_note_id=credit_note_id,
        customer_id=sides[0].customer_id,
        currency=sides[0].currency,
        amount=amount,
        source_amount=source_amount or 0,
        reason=reason,
        decision_id=books.decision_id,
        cause=cause,
        restores_id=restores_id,
    )
    if isinstance(source, Payment) and source.receipt_count and receipt_id is None:
        return _book_from_receipts(books, allocation, source)
    return _book(books, _on_first_possible_day(books, allocation, sides), invoice, source)


def _book_from_receipts(books: Books, allocation: Allocation, deposit: Payment) -> Allocation:
    """One allocation for each receipt that it draws on. Gives the last."""
    _left("The payment", deposit.unapplied_amount, allocation.source_amount, deposit.currency)
    parts = draw_on(receipts_of(books, [deposit])[deposit.id], allocation.source_amount, allocation.customer_id)
    if len(parts) > 1 and allocation.currency != deposit.currency:
        raise Conflict("Cash in another currency is applied one receipt at a time.")
    booked = allocation
    for receipt, part in parts:
        share = replace(allocation, id=books.new_id(Allocation), receipt_id=receipt.stored_id)
        share = replace(share, amount=part, source_amount=part) if len(parts) > 1 else share
        invoice = books.get(Invoice, share.invoice_id) if share.invoice_id else None
        line = books.get(Payment, deposit.id)
        booked = _book(
            books, _on_first_possible_day(books, share, [invoice, line] if invoice else [line]), invoice, line
        )
    return booked


def reverse(
    books: Books, allocation: Allocation, *, on: date | None = None, reason: str = "", cause: Cause | None = None
) -> Allocation:
    """Books the opposite of an allocation.

    With no `on` it was a mistake, and is reversed on its own date. The original stays on the books.
    """
    invoice, source = _sides(books, allocation)
    if invoice and invoice.voided:
        raise Conflict(f"Invoice {invoice.number} is void, so nothing on it can be reversed.")
    reversal = replace(
        _another(books, allocation, -1, max(on or date.min, allocation.posted_on), reason),
        reverses_id=allocation.id,
        cause=cause or (None if on else "mistake"),
    )
    reversal = _on_first_possible_day(books, reversal, [side for side in (invoice, source) if side])
    reversal = _book(books, reversal, invoice, source, cancels=reversal.posted_on == allocation.posted_on)
    _carry_gain(books, allocation, reversal, source)
    return reversal


def redate(books: Books, allocation: Allocation, booked_on: date, wanted: date, reason: str) -> date:
    """Moves an allocation that now counts from `booked_on` to `wanted`, or as near to it as the lock and the balances
    of the days between allow. Gives the day that it then counts from. The latest balances do not change."""
    invoice, source = _sides(books, allocation)
    sides: list[Side] = [side for side in (invoice, source) if side]
    on = books.org.first_open(max(wanted, *(side.posted_on for side in sides)))
    if on < booked_on:
        for side in (side for side in sides if _taken_from(side, allocation) > 0):
            amount, (balance, taken) = _taken_from(side, allocation), _history(books, side, allocation)
            on = min(first_day_with_room(balance + amount, [*taken, (booked_on, -amount)], amount, on), booked_on)
    if on == booked_on or booked_on != books.org.first_open(booked_on):
        return booked_on
    rose_on = on if allocation.amount < 0 else booked_on
    for side in sides:
        books.put(replace(side, open_since=max(side.open_since, rose_on)))
    for sign, day in ((-1, booked_on), (1, on)):
        half = replace(_another(books, allocation, sign, day, reason), redates_id=allocation.id, cause="mistake")
        _post_entries(books, half, invoice, source)
        _carry_gain(books, allocation, half, source)
        books.put(half)
    if invoice and not invoice.open_amount:
        books.update(invoice, closed_on=last_day_moved(_history(books, invoice, allocation)[1]) or invoice.posted_on)
    return on


def booked_dates(history: Iterable[Allocation]) -> dict[str, date]:
    """The day that each counts from, which is not its own where it was redated. `history` is in order of creation."""
    return {allocation.redates_id or allocation.id: allocation.posted_on for allocation in history}


def standing(allocations: list[Allocation]) -> list[Allocation]:
    """The allocations in force: those that are not reversed, and are not themselves reversals or changes of date."""
    undone = {allocation.reverses_id for allocation in allocations}
    originals = (allocation for allocation in allocations if not (allocation.reverses_id or allocation.redates_id))
    return [allocation for allocation in originals if allocation.id not in undone]


def prefetch_histories(books: Reader, invoices: Iterable[Invoice]) -> None:
    """Loads the allocations of the invoices whose balance has risen, or is about to, which dating a new one needs."""
    risen = [invoice.id for invoice in invoices if invoice.open_since > invoice.posted_on or invoice.erp_settled_amount]
    if risen and isinstance(books, Books):
        books.prefetch(Allocation, "invoice_id", risen)


def link_to(side: Side) -> dict[str, Any]:
    """How an allocation names it."""
    if isinstance(side, Payment):
        return {"payment_id": side.id}
    return {"invoice_id" if isinstance(side, Invoice) else "credit_note_id": side.id}


def _another(books: Books, allocation: Allocation, sign: int, on: date, reason: str) -> Allocation:
    """A new allocation between the same two sides."""
    return replace(
        allocation,
        id=books.new_id(Allocation),
        seq=0,
        posted_on=on,
        amount=sign * allocation.amount,
        source_amount=sign * allocation.source_amount,
        reason=reason,
        decision_id=books.decision_id,
        reverses_id=None,
        restores_id=None,
        cause=None,
    )


def _carry_gain(books: Books, original: Allocation, copy: Allocation, source: Payment | CreditNote | None) -> None:
    """A gain or loss on exchange is reversed or redated with the cash that it was made on."""
    if source is None or source.currency == original.currency:
        return
    sign = 1 if copy.amount == original.amount else -1
    # Ids sort in order of creation, so its entries are the next after it: one in each currency, and the gain.
    for entry in books.find(JournalEntry, id__gt=JournalEntry.prefix + original.id[3:], limit=3):
        if entry.source_id == original.id and "exchange_gain_loss" in (entry.debit, entry.credit):
            post(books, copy.posted_on, entry.debit, entry.credit, sign * entry.amount, entry.currency, copy.id)


def _on_first_possible_day(books: Books, allocation: Allocation, sides: list[Side]) -> Allocation:
    on = books.org.first_open(max(allocation.posted_on, *(side.posted_on for side in sides)))
    for side in sides:
        # A balance has only fallen since `open_since`, so its history matters only for a day before that.
        if on < side.open_since and (amount := _taken_from(side, allocation)) > 0:
            on = first_day_with_room(*_history(books, side, allocation), amount, on)
    return allocation if on == allocation.posted_on else replace(allocation, posted_on=on)


def _taken_from(side: Side, allocation: Allocation) -> int:
    return allocation.amount if isinstance(side, Invoice) else allocation.source_amount


def _history(books: Reader, side: Side, allocation: Allocation) -> tuple[int, list[tuple[date, int]]]:
    """The balance that it draws on, which in a deposit is its own receipt's, and what was taken off that each day."""
    earlier = books.find(Allocation, **link_to(side))
    balance = side.unapplied_amount if isinstance(side, Payment) else side.open_amount
    if isinstance(side, Payment) and allocation.receipt_id:
        earlier = [other for other in earlier if other.receipt_id == allocation.receipt_id]
        balance = books.get(Receipt, allocation.receipt_id).unapplied_amount
    return balance, [(other.posted_on, _taken_from(side, other)) for other in earlier]


def _sides(books: Books, allocation: Allocation) -> tuple[Invoice | None, Payment | CreditNote | None]:
    invoice = books.get(Invoice, allocation.invoice_id) if allocation.invoice_id else None
    return invoice, _source(books, allocation.payment_id, allocation.credit_note_id)


def _source(books: Books, payment_id: str | None, credit_note_id: str | None) -> Payment | CreditNote | None:
    if payment_id:
        return books.get(Payment, payment_id)
    return books.get(CreditNote, credit_note_id) if credit_note_id else None


def _book(
    books: Books,
    allocation: Allocation,
    invoice: Invoice | None,
    source: Payment | CreditNote | None,
    *,
    cancels: bool = False,
) -> Allocation:
    """Moves the balances, posts the entries and stores the allocation.

    One that `cancels` another on that one's own day leaves the day's balances as if neither had been booked.
    """
    rose_on = allocation.posted_on if allocation.amount < 0 and not cancels else date.min
    if invoice:
        _move_invoice(books, invoice, allocation, rose_on)
    if source:
        _move_source(books, source, allocation, rose_on)
    _post_entries(books, allocation, invoice, source)
    return books.put(allocation)


def _post_entries(
    books: Books, allocation: Allocation, invoice: Invoice | None, source: Payment | CreditNote | None
) -> None:
    on, amount, currency = allocation.posted_on, allocation.amount, allocation.currency
    credit: Account = "receivable" if invoice else OTHER_SIDE[allocation.kind]
    if source is None:
        post(books, on, OTHER_SIDE[allocation.kind], credit, amount, currency, allocation.id)
        return
    debit: Account = "unapplied_cash" if isinstance(source, Payment) else "customer_credit"
    if source.currency != currency:
        post(books, on, debit, "currency_exchange", allocation.source_amount, source.currency, allocation.id)
        debit = "currency_exchange"
    post(books, on, debit, credit, amount, currency, allocation.id)


def _move_invoice(books: Books, invoice: Invoice, allocation: Allocation, rose_on: date) -> None:
    on, amount = allocation.posted_on, allocation.amount
    _left(f"Invoice {invoice.number}", invoice.open_amount, amount, invoice.currency)
    moved = lowered(invoice, allocation.kind, amount)
    moved = replace(moved, open_since=max(invoice.open_since, rose_on), closed_on=None if moved.open_amount else on)
    if allocation.kind == "erp_settled":
        since = on if amount > 0 else invoice.erp_settled_on
        moved = replace(moved, erp_settled_on=since if moved.erp_settled_amount else None)
    books.put(moved)


def lowered(invoice: Invoice, kind: AllocationKind, amount: int) -> Invoice:
    """The invoice with its balances as this allocation would leave them."""
    in_erp = invoice.erp_settled_amount + (amount if kind == "erp_settled" else 0)
    return replace(invoice, open_amount=invoice.open_amount - amount, erp_settled_amount=in_erp)


def _move_source(books: Books, source: Payment | CreditNote, allocation: Allocation, rose_on: date) -> None:
    amount, since = allocation.source_amount, max(source.open_since, rose_on)
    if isinstance(source, Payment):
        left = _left("The payment", source.unapplied_amount, amount, source.currency)
        books.put(replace(source, unapplied_amount=left, open_since=since))
        if allocation.receipt_id:
            receipt = books.get(Receipt, allocation.receipt_id)
            left = _left("The receipt", receipt.unapplied_amount, amount, source.currency)
            books.put(replace(receipt, unapplied_amount=left))
    else:
        left = _left(f"Credit note {source.number}", source.open_amount, amount, source.currency)
        books.put(replace(source, open_amount=left, open_since=since))


def _left(what: str, balance: int, amount: int, currency: str) -> int:
    if amount > balance:
        has, asked = format_money(balance, currency), format_money(amount, currency)
        raise Conflict(f"{what} has {has} left, which is less than {asked}.")
    return balance - amount
