"""The facts of payouts: the processor's transfers, its report of what is in them, and the merchant's own books."""

from datetime import date
from typing import ClassVar, Literal

from settle.core.record import Record

PayoutStatus = Literal["expected", "received", "missing", "failed"]
LineKind = Literal["payment", "refund", "chargeback", "fee", "adjustment"]
EntryKind = Literal["sale", "refund", "deposit"]


class Payout(Record, frozen=True, kw_only=True):
    """One transfer from a processor or platform to our bank. Razorpay calls it a settlement."""

    table: ClassVar[str] = "payouts"
    prefix: ClassVar[str] = "pyo"

    external_id: str
    provider: str
    paid_on: date
    currency: str
    amount: int
    transfer_reference: str | None = None
    failed: bool = False  # the processor says that it failed or was cancelled
    from_report: bool = False  # known only as the sum of its report lines
    reported_reference: str | None = None  # the transfer reference that its report lines give
    status: PayoutStatus = "expected"
    payment_id: str | None = None  # the bank line that it came in
    match_id: str | None = None  # the decision that says so
    withdrawn: bool = False
    import_id: str | None = None

    @property
    def reference(self) -> str | None:
        return self.transfer_reference or self.reported_reference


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
