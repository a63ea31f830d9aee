"""The facts of payouts: the processor's transfers, its report of what is in them, and the merchant's own books."""

from datetime import date
from typing import ClassVar, Literal

from msgspec import Struct

from settle.core.fields import FIRST_DAY
from settle.core.record import Record

PayoutStatus = Literal["expected", "received", "missing", "failed"]
LineKind = Literal["payment", "refund", "chargeback", "fee", "adjustment"]
EntryKind = Literal["sale", "refund", "deposit"]
REPAYMENT = "repayment/"  # begins the external_id of a payout that repays a fee dispute


class Mark(Struct, frozen=True):
    """How far a stage has got: it has looked at all that was recorded up to this event and dated up to this day."""

    seq: int = 0
    on: date = FIRST_DAY


class Span(Struct, frozen=True, gc=False):
    first: date
    last: date

    def __contains__(self, day: date) -> bool:
        return self.first <= day <= self.last


class Coverage(Struct, frozen=True, kw_only=True):
    """The days for which a source is loaded and overdue, so that what it lacks on them is really missing."""

    report: Span | None = None
    books: Span | None = None
    deposits: Span | None = None
    names_payouts: bool = False  # some exports list payments without saying which payout they went into


class Provider(Record, frozen=True, kw_only=True):
    """A processor or platform. Its marks keep a run from reading history again."""

    table: ClassVar[str] = "providers"
    prefix: ClassVar[str] = "prv"

    name: str
    reconciled: Mark = Mark()
    coverage: Coverage = Coverage()
    audited: Mark = Mark()
    regrouped_seq: int = 0  # the last event that moved a record to another order, payout or statement

    def since(self, mark: Mark) -> Mark:
        """A record that moved no longer says where it was, so everything is looked at again."""
        return Mark() if self.regrouped_seq > mark.seq else mark


class Makeup(Struct, frozen=True, kw_only=True, gc=False):
    """A payout from gross to net, as its report lines sum. Each figure is signed as it moves the payout."""

    lines: int
    payments: int
    refunds: int
    chargebacks: int
    adjustments: int
    fees: int
    tax: int
    reported_net: int
    oldest_payment_on: date | None
    references: tuple[str, ...]
    currencies: tuple[str, ...]

    @property
    def net(self) -> int:
        return self.payments + self.refunds + self.chargebacks + self.adjustments + self.fees + self.tax


class Payout(Record, frozen=True, kw_only=True):
    """One transfer from a processor or platform to our bank. Razorpay calls it a settlement.

    It is negative where refunds outran sales, and the processor takes the difference from the bank.
    """

    table: ClassVar[str] = "payouts"
    prefix: ClassVar[str] = "pyo"

    external_id: str
    provider: str
    paid_on: date
    currency: str
    amount: int
    transfer_reference: str | None = None
    failed: bool = False  # the processor says that it failed or was cancelled
    from_report: bool = False  # known only as the sum of its lines in a report or a statement
    makeup: Makeup | None = None
    status: PayoutStatus = "expected"
    payment_id: str | None = None  # the bank line that it came in
    other_payment_ids: tuple[str, ...] = ()  # the earlier lines, where it came in parts
    match_id: str | None = None  # the decision that says so
    withdrawn: bool = False
    import_id: str | None = None

    @property
    def reference(self) -> str | None:
        """Its own transfer reference, or the one that all its report lines give."""
        reported = self.makeup.references if self.makeup else ()
        return self.transfer_reference or (reported[0] if len(reported) == 1 else None)

    @property
    def payment_ids(self) -> tuple[str, ...]:
        return (*self.other_payment_ids, self.payment_id) if self.payment_id else ()

    @property
    def due(self) -> bool:
        """Its money should reach the bank, or has."""
        return not (self.failed or self.withdrawn)


class PayoutLine(Record, frozen=True, kw_only=True):
    """A row of the processor's report. `net` is as reported, and should be `gross` less `fee` and `tax`."""

    table: ClassVar[str] = "payout_lines"
    prefix: ClassVar[str] = "pyl"

    external_id: str
    provider: str
    kind: LineKind
    occurred_on: date
    currency: str
    gross: int
    fee: int = 0
    tax: int = 0
    net: int
    reference: str
    payout_external_id: str | None = None
    settled_on: date | None = None
    transfer_reference: str | None = None
    description: str = ""
    withdrawn: bool = False
    import_id: str | None = None


class MerchantEntry(Record, frozen=True, kw_only=True):
    """An entry in the merchant's own books. It is evidence to reconcile, and posts nothing to Settle's ledger."""

    table: ClassVar[str] = "merchant_entries"
    prefix: ClassVar[str] = "mce"

    external_id: str
    provider: str
    kind: EntryKind
    booked_on: date
    currency: str
    amount: int
    fee: int | None = None
    tax: int | None = None
    reference: str
    description: str = ""
    withdrawn: bool = False
    import_id: str | None = None
