"""Which invoices are probably paid already, by money that is not yet on them."""

import re
from collections import defaultdict
from collections.abc import Iterator
from datetime import date, timedelta
from functools import lru_cache

from settle.books.books import Reader
from settle.books.invoice_keys import reference_key
from settle.books.money import format_money
from settle.books.receipts import unapplied_receipts
from settle.books.receivables import CreditNote, Customer, Payment, Receipt, Remittance
from settle.customers.rules.names import LEGAL_FORMS, UNSAID
from settle.invoices.rules.owed import Open

UNEXPLAINED_FOR = timedelta(30)  # how long a payment that nobody has explained holds more than it could pay
ADVICE_LASTS = timedelta(10)
_FILLER = LEGAL_FORMS | UNSAID
SHORTEST_NUMBER, LONGEST_RUN = 4, 12  # digits; and invoices, unless the run is the whole account
ByAccount = dict[tuple[str, str], list[Open]]  # by customer and currency
ByPayer = dict[tuple[str | None, str], list[list[Open]]]  # by payer and currency
Covered = Iterator[tuple[Open, str, str]]  # with the words, and the id of the money


def covered(books: Reader, customers: dict[str, Customer], invoices: list[Open]) -> Covered[Open]:
    """Each customer's `invoices` come oldest first."""
    owed: dict[tuple[str, str], list[Open]] = defaultdict(list)
    for invoice in invoices:
        owed[invoice.customer_id, invoice.currency].append(invoice)
    cash, by_payer = unapplied_receipts(books), _payable_by(customers, owed)
    yield from _by_own_cash(cash, by_payer, books.today)
    if unidentified := [receipt for receipt in cash if receipt.customer_id is None]:
        yield from _by_unidentified_cash(books, unidentified, customers, owed)
    yield from _by_credit(books, list(customers), owed)
    yield from _by_advice(books, by_payer)


def _payable_by(customers: dict[str, Customer], owed: ByAccount[Open]) -> ByPayer[Open]:
    """By payer and currency, the accounts that its money may be for: its own, and each of its branches'."""
    accounts: ByPayer[Open] = defaultdict(list)
    for (customer_id, currency), invoices in owed.items():
        for payer_id in filter(None, (customer_id, customers[customer_id].parent_id)):
            accounts[payer_id, currency].append(invoices)
    return accounts


def _by_own_cash(cash: list[Receipt], accounts: ByPayer[Open], today: date) -> Covered[Open]:
    """Until a payment is explained, any of the balances may be wrong. A leftover holds only what it could pay."""
    wholly_held: set[tuple[str, str]] = set()  # an invoice keeps its first reason, so more cash adds nothing to these
    for receipt in cash:
        unexplained = receipt.unapplied_amount == receipt.amount and today - receipt.booked_on <= UNEXPLAINED_FOR
        for invoices in accounts.get((receipt.customer_id, receipt.currency), ()):
            if (account := (invoices[0].customer_id, receipt.currency)) in wholly_held:
                continue
            if unexplained:
                wholly_held.add(account)
            amount = format_money(receipt.unapplied_amount, receipt.currency)
            words = f"{amount} of the customer's cash is not yet applied."
            for invoice in invoices if unexplained else _could_pay(receipt.unapplied_amount, invoices):
                yield invoice, words, receipt.id


def _by_credit(books: Reader, customer_ids: list[str], owed: ByAccount[Open]) -> Covered[Open]:
    """A credit memo holds what it could pay."""
    for credit in books.find(CreditNote, customer_id__in=customer_ids, open_amount__gt=0, issued_on__lte=books.today):
        words = f"The customer has {format_money(credit.open_amount, credit.currency)} unused on {credit.number}."
        for invoice in _could_pay(credit.open_amount, owed.get((credit.customer_id, credit.currency), [])):
            yield invoice, words, credit.id


def _by_advice(books: Reader, accounts: ByPayer[Open]) -> Covered[Open]:
    """A recent remittance advice holds what it lists, until its cash comes."""
    for advice in books.find(Remittance, payment_id=None, withdrawn=False, dated_on__gte=books.today - ADVICE_LASTS):
        # Taking a reference on their page is no word that a customer has paid, and costs them nothing.
        keys = {reference_key(line.number) for line in advice.lines if advice.source != "portal"}
        for invoices in accounts.get((advice.customer_id, advice.currency), ()):
            for invoice in invoices:
                if invoice.number_key in keys:
                    yield invoice, f"A remittance advice of {advice.dated_on} says that it is being paid.", advice.id


def _could_pay(amount: int, invoices: list[Open]) -> list[Open]:
    """Those that it fits exactly, or else the oldest of which it would pay at least half."""
    found = [invoice for invoice in invoices if invoice.open_amount == amount]
    for invoice in [] if found else invoices:
        if 2 * amount >= invoice.open_amount:
            found.append(invoice)
            amount -= invoice.open_amount
    return found


def _by_unidentified_cash(
    books: Reader, cash: list[Receipt], customers: dict[str, Customer], owed: ByAccount[Open]
) -> Covered[Open]:
    """By its amount, a number in its narration, or a payer whose name starts like the customer's."""
    lines = books.preload(Payment, (receipt.payment_id for receipt in cash))
    clues = {receipt.id: _clues(receipt, lines[receipt.payment_id]) for receipt in cash}
    fitting: dict[tuple[str, object], list[Open]] = {
        (receipt.currency, clue): [] for receipt in cash for clue in clues[receipt.id]
    }
    for (customer_id, currency), invoices in owed.items():
        for clue, pointed_to in _what_would_point_to(invoices, customers[customer_id].name):
            if (currency, clue) in fitting:
                fitting[currency, clue] += pointed_to
    for receipt in cash:
        if fit := [invoice for clue in clues[receipt.id] for invoice in fitting[receipt.currency, clue]]:
            amount = format_money(receipt.unapplied_amount, receipt.currency)
            words = f"An unidentified {amount} of {receipt.booked_on} may be for it."
            yield from ((invoice, words, receipt.id) for invoice in fit)


def _what_would_point_to(invoices: list[Open], customer_name: str) -> Iterator[tuple[object, list[Open]]]:
    """Each clue that one account's invoices would answer to, with those that it points to."""
    running_total = 0
    for count, invoice in enumerate(invoices, 1):
        running_total += invoice.open_amount
        yield invoice.open_amount, [invoice]
        if len(invoice.number_key) >= SHORTEST_NUMBER:
            yield invoice.number_key, [invoice]
        if count > 1 and (count <= LONGEST_RUN or count == len(invoices)):
            yield running_total, invoices[:count]
    yield _initials(customer_name), invoices


def _clues(receipt: Receipt, line: Payment) -> tuple[object, ...]:
    """A deposit's narration is the bank's, and says nothing of any one check in it."""
    narration = "" if receipt.stored_id else " ".join((line.narration, *line.references))
    numbers = map(reference_key, re.findall(r"\d+", narration))
    return receipt.unapplied_amount, *numbers, _initials(receipt.payer_name) or None


@lru_cache(10_000)
def _initials(name: str) -> tuple[str, ...]:
    """The starts of the first two words, which survive a bank's truncation."""
    return tuple(word[:5] for word in re.findall(r"\w+", name.upper()) if word not in _FILLER)[:2]
