"""Loading payouts, the processor's report lines, and the merchant's own ledger entries."""

from collections.abc import Callable, Sequence
from datetime import date
from typing import Annotated, Any

from msgspec import Meta
from msgspec.structs import asdict

from settle.core.books import Books
from settle.core.errors import Conflict, Invalid
from settle.core.fields import Amount, Currency, Input, Key, Line, Name, SignedAmount, check_dates
from settle.core.loading.batch import Loaded, load
from settle.core.money import format_money
from settle.core.payouts.days import record_holidays
from settle.core.payouts.providers import register
from settle.core.payouts.records import EntryKind, LineKind, MerchantEntry, Payout, PayoutLine
from settle.core.record import R


class PayoutIn(Input, frozen=True, kw_only=True):
    external_id: Annotated[Key, Meta(description="The processor's id for it, such as setl_… or po_….")]
    provider: Name
    paid_on: date
    currency: Currency
    amount: Annotated[SignedAmount, Meta(description="Negative where it is taken from the bank. Never zero.")]
    transfer_reference: Annotated[Line | None, Meta(description="The UTR or trace number that the bank shows.")] = None
    failed: Annotated[bool, Meta(description="The processor says that it failed or was cancelled.")] = False


class PayoutLineIn(Input, frozen=True, kw_only=True):
    external_id: Annotated[Key, Meta(description="The processor's id for the row, such as pay_… or txn_….")]
    provider: Name
    kind: LineKind = "payment"
    occurred_on: date
    currency: Currency
    gross: Annotated[SignedAmount, Meta(description="Negative for money taken from us, such as a refund.")]
    fee: Annotated[SignedAmount, Meta(description="Without its tax. Razorpay's own `fee` includes tax.")] = 0
    tax: SignedAmount = 0
    net: Annotated[SignedAmount, Meta(description="As the report gives it.")]
    reference: Annotated[
        Line | None, Meta(description="What our own books call it: the order or receipt number. Else its external_id.")
    ] = None
    payout_external_id: Annotated[Key | None, Meta(description="Null until it is settled.")] = None
    settled_on: date | None = None
    transfer_reference: Line | None = None
    description: Line = ""


class MerchantEntryIn(Input, frozen=True, kw_only=True):
    external_id: Key
    provider: Name
    kind: Annotated[EntryKind, Meta(description="A deposit is a payout as our books took it into the bank.")] = "sale"
    booked_on: date
    currency: Currency
    amount: Annotated[Amount, Meta(description="Positive for every kind. A sale's is gross.")]
    fee: Annotated[SignedAmount | None, Meta(description="Only if our books record one. Without its tax.")] = None
    tax: SignedAmount | None = None
    reference: Annotated[
        Key,
        Meta(description="A report line's reference or external_id; for a deposit, the payout's id or its reference."),
    ]
    description: Line = ""


_GROUPED_BY = ("reference", "payout_external_id", "order_id", "statement", "paid_on")
_SETTLED = ("payout_external_id", "settled_on", "transfer_reference")


def load_facts(
    books: Books, kind: type[R], items: Sequence[Any], import_id: str | None, fields: Callable[[Any], dict[str, Any]]
) -> Loaded:
    """For records that are just what their source says. One that was withdrawn comes back when it is loaded again."""
    providers = register(books, (item.provider for item in items))
    record_holidays(books, (item.currency or books.org.currency for item in items))

    def create(item: Any) -> None:
        values = fields(item)
        values["provider"], values["import_id"] = providers[item.provider].name, import_id
        books.put(kind(id=books.new_id(kind), **values))

    def revise(record: Any, item: Any) -> None:
        provider = providers[item.provider]
        changes = fields(item) | {"provider": provider.name}
        if record.withdrawn:
            changes |= {"withdrawn": False, "import_id": import_id}
        elif provider.name != record.provider:
            raise Conflict(f"The external_id {item.external_id!r} is already used by {record.provider}.")
        elif kind is PayoutLine and item.payout_external_id is None:
            # An export that does not list payouts is no evidence that the line has left its own.
            changes |= {name: getattr(record, name) for name in _SETTLED if changes[name] is None}
        elif "paid_on" in changes and changes["paid_on"] is None:
            changes["paid_on"] = record.paid_on  # nor is a statement with no payout days
        changed = books.update(record, **changes)
        if any(getattr(record, name) not in (None, changes[name]) for name in _GROUPED_BY if name in changes):
            books.update(provider, regrouped_seq=changed.seq)

    return load(books, kind, items, create, revise)


def stated(item: Any, *days: date | None) -> dict[str, Any]:
    check_dates(item.external_id, *days)
    return asdict(item)


def load_payouts(books: Books, items: Sequence[PayoutIn], import_id: str | None = None) -> Loaded:
    keys = [item.external_id for item in items]
    received = {each.external_id: each for each in books.find(Payout, external_id__in=keys, payment_id__ne=None)}

    def fields(item: PayoutIn) -> dict[str, Any]:
        if not item.amount:
            raise Invalid(f"{item.external_id}: a payout of nothing never reaches the bank. Leave it out.")
        values = stated(item, item.paid_on) | {"from_report": False}
        values["transfer_reference"] = (item.transfer_reference or "").strip() or None
        known = received.get(item.external_id)
        if known and not known.from_report and (known.amount, known.currency) != (item.amount, item.currency):
            was, now = format_money(known.amount, known.currency), format_money(item.amount, item.currency)
            raise Conflict(f"Payout {item.external_id!r} came into the bank as {was}. Unmatch it to make it {now}.")
        return values

    return load_facts(books, Payout, items, import_id, fields)


def load_payout_lines(books: Books, items: Sequence[PayoutLineIn], import_id: str | None = None) -> Loaded:
    """A payout that only its lines name is made from them by the next run."""

    def fields(item: PayoutLineIn) -> dict[str, Any]:
        values = stated(item, item.occurred_on, item.settled_on)
        values["reference"] = (item.reference or "").strip() or item.external_id
        values["transfer_reference"] = (item.transfer_reference or "").strip() or None
        return values

    return load_facts(books, PayoutLine, items, import_id, fields)


def load_merchant_entries(books: Books, items: Sequence[MerchantEntryIn], import_id: str | None = None) -> Loaded:
    def fields(item: MerchantEntryIn) -> dict[str, Any]:
        values = stated(item, item.booked_on)
        values["reference"] = item.reference.strip()
        return values

    return load_facts(books, MerchantEntry, items, import_id, fields)
