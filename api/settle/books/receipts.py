"""A bank line of money in is a deposit of one or more receipts.

Most lines are one payer's, and are their own receipt, under the line's id. Where a lockbox file or a card report shows
what a line holds, each check or payment is a stored `Receipt`. Either way a line's receipts add up to it.
"""

import re
from collections.abc import Collection, Iterable
from functools import lru_cache
from typing import Any

from settle.books.books import Reader
from settle.books.receivables import Payment, Receipt
from settle.runtime.errors import NotFound

_CHECK_NUMBER = re.compile(r"\b(?:CK|CHK|CHQ|CHECK|CHEQUE) ?(?:NO)?[#:. ]*([0-9]{3,})", re.I)


def receipts_of(books: Reader, payments: Iterable[Payment]) -> dict[str, list[Receipt]]:
    """The receipts of each bank line, by the line's id. Money out has none."""
    credits = [payment for payment in payments if payment.amount > 0]
    stored: dict[str, list[Receipt]] = {payment.id: [] for payment in credits if payment.receipt_count}
    for receipt in books.find(Receipt, payment_id__in=list(stored), withdrawn=False) if stored else ():
        stored[receipt.payment_id].append(receipt)
    return {
        payment.id: _with_the_rest(payment, stored[payment.id])
        if payment.receipt_count
        else [as_single_receipt(payment)]
        for payment in credits
    }


def get_receipt(books: Reader, payment: Payment, receipt_id: str | None) -> Receipt:
    """One receipt of a bank line. With no `receipt_id`, the one that goes by the line's own id."""
    if receipt_id and receipt_id != payment.id:
        receipt = books.get(Receipt, receipt_id)
        if receipt.payment_id == payment.id and not receipt.withdrawn:
            return receipt
    elif payment.amount > 0 and not payment.receipt_count:
        return as_single_receipt(payment)
    elif payment.amount > 0 and (receipt := receipts_of(books, [payment])[payment.id][0]).id == payment.id:
        return receipt
    raise NotFound("This bank line holds no such receipt. A deposit lists its own under `receipts`.")


def unapplied_receipts(books: Reader, customer_ids: Collection[str] | None = None) -> list[Receipt]:
    """The receipts up to today that have unapplied cash: these customers', or with no `customer_ids` all."""
    waiting: dict[str, Any] = {"unapplied_amount__gt": 0, "booked_on__lte": books.today}
    if customer_ids is None:
        by_line = receipts_of(books, books.find_mostly_known(Payment, **waiting))
        return [receipt for receipts in by_line.values() for receipt in receipts if receipt.unapplied_amount]
    lines = books.find(Payment, customer_id__in=list(customer_ids), receipt_count=0, **waiting)
    return [*map(as_single_receipt, lines), *books.find(Receipt, customer_id__in=list(customer_ids), **waiting)]


def as_single_receipt(payment: Payment) -> Receipt:
    """A line that is not split, as a receipt."""
    return Receipt(
        id=payment.id,
        payment_id=payment.id,
        payer_name=payment.payer_name,
        check_number=_check_number(payment.narration),
        booked_on=payment.booked_on,
        currency=payment.currency,
        amount=payment.amount,
        unapplied_amount=payment.unapplied_amount,
        status=payment.status,
        customer_id=payment.customer_id,
        manual=payment.manual,
    )


@lru_cache(16)  # each step of applying a line asks for its receipt again
def _check_number(narration: str) -> str:
    found = _CHECK_NUMBER.search(narration)
    return found[1] if found else ""


def _with_the_rest(deposit: Payment, stored: list[Receipt]) -> list[Receipt]:
    """What was placed before the deposit was split is one more receipt. Nobody knows whose, so it is left to people."""
    amount = deposit.amount - sum(receipt.amount for receipt in stored)
    if not amount:
        return stored
    unapplied = deposit.unapplied_amount - sum(receipt.unapplied_amount for receipt in stored)
    rest = Receipt(
        id=deposit.id,
        payment_id=deposit.id,
        booked_on=deposit.booked_on,
        currency=deposit.currency,
        amount=amount,
        unapplied_amount=unapplied,
        status="unidentified" if unapplied else "applied",
        manual=True,
    )
    return [rest, *stored]


def draw_on(receipts: list[Receipt], amount: int, customer_id: str | None) -> list[tuple[Receipt, int]]:
    """Which of a deposit's receipts give how much, where nobody has said. They may come to less than `amount`."""

    def likeliest_first(receipt: Receipt) -> tuple[bool, bool, bool]:
        return bool(receipt.stored_id), receipt.customer_id != customer_id, receipt.unapplied_amount != amount

    parts, left = [], amount
    for receipt in sorted(receipts, key=likeliest_first):
        if part := min(left, receipt.unapplied_amount):
            parts.append((receipt, part))
            left -= part
    return parts
