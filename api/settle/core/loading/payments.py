"""Loading bank accounts and bank lines."""

from collections.abc import Sequence
from datetime import date
from typing import Annotated, Any

from msgspec import Meta

from settle.core import ledger
from settle.core.books import Books
from settle.core.errors import Conflict
from settle.core.fields import Currency, Input, Key, Line, Name, SignedAmount, Text, check_dates
from settle.core.loading.batch import Loaded, load, named
from settle.core.money import format_money
from settle.core.receivables import BankAccount, Payment


class BankAccountIn(Input, frozen=True, kw_only=True):
    external_id: Key
    name: Name
    number: Line | None = None
    currency: Currency


class PaymentIn(Input, frozen=True, kw_only=True):
    external_id: Key
    account_external_id: Key | None = None
    booked_on: date
    currency: Currency
    amount: SignedAmount
    payer_name: Line = ""
    payer_account: Line = ""
    narration: Text = ""
    references: Annotated[tuple[Line, ...], Meta(max_length=1_000)] = ()
    bank_reference: Line = ""
    reversal: bool = False


def load_bank_accounts(books: Books, items: Sequence[BankAccountIn]) -> Loaded:
    def create(item: BankAccountIn) -> None:
        fields: dict[str, Any] = {"name": item.name, "number": item.number, "currency": item.currency}
        books.put(BankAccount(id=books.new_id(BankAccount), external_id=item.external_id, **fields))

    def revise(account: BankAccount, item: BankAccountIn) -> None:
        books.update(account, name=item.name, number=item.number, currency=item.currency)

    return load(books, BankAccount, items, create, revise)


def load_payments(books: Books, items: Sequence[PaymentIn], import_id: str | None = None) -> Loaded:
    accounts = named(books, BankAccount, (item.account_external_id for item in items if item.account_external_id))

    def details(item: PaymentIn) -> dict[str, Any]:
        check_dates(item.external_id, item.booked_on)
        return {
            "account_id": accounts[item.account_external_id].id if item.account_external_id else None,
            "booked_on": item.booked_on,
            "payer_name": item.payer_name,
            "payer_account": item.payer_account,
            "narration": item.narration,
            "references": item.references,
            "bank_reference": item.bank_reference,
            "reversal": item.reversal,
        }

    def create(item: PaymentIn) -> None:
        on = books.org.first_open(item.booked_on)
        payment = Payment(
            id=books.new_id(Payment),
            external_id=item.external_id,
            currency=item.currency,
            amount=item.amount,
            posted_on=on,
            unapplied_amount=max(item.amount, 0),
            open_since=on,
            import_id=import_id,
            **details(item),
        )
        other: ledger.Account = "unapplied_cash" if item.amount > 0 else "other"
        ledger.post(books, on, "bank", other, item.amount, item.currency, payment.id)
        books.put(payment)

    def revise(payment: Payment, item: PaymentIn) -> None:
        if (item.amount, item.currency) != (payment.amount, payment.currency):
            was, now = format_money(payment.amount, payment.currency), format_money(item.amount, item.currency)
            raise Conflict(f"Payment {item.external_id!r} was loaded with the amount {was} and cannot become {now}.")
        changed = books.update(payment, **details(item))
        if changed.seq != payment.seq and payment.status in ("unidentified", "unapplied", "money_out"):
            books.update(payment, status="new")

    return load(books, Payment, items, create, revise)
