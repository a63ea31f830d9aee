"""What collections keeps about a customer: what was asked, agreed, disputed, delivered and noted."""

from datetime import date
from typing import ClassVar, Literal

from msgspec import Struct

from settle.core.record import Record

Cause = Literal["never_received", "missing_po", "disputed", "awaiting_approval", "cash_trouble", "habit", "unknown"]
PromiseStatus = Literal["open", "kept", "broken", "replaced"]
DisputeKind = Literal["damaged", "short", "not_delivered", "price", "duplicate", "quality", "other"]
DisputeStatus = Literal["opened", "evidence_asked", "judged", "closed"]
DisputeOutcome = Literal["credited", "rejected", "paid", "withdrawn"]
DeliveryStatus = Literal["delivered", "in_transit", "lost"]
OPEN_DISPUTE: tuple[DisputeStatus, ...] = ("opened", "evidence_asked", "judged")


class Chase(Record, frozen=True, kw_only=True):
    """Where a customer stands on the ladder, so that no run reads old mail to find out."""

    table: ClassVar[str] = "chases"
    prefix: ClassVar[str] = "chs"

    customer_id: str
    reminded_on: date | None = None
    reminded_ids: tuple[str, ...] = ()
    rung: int = 0
    mail_id: str | None = None
    quiet_until: date | None = None  # a call, or a rejected reminder, delays the next
    snoozed_until: date | None = None  # off the worklist; reminders go on
    bounced: tuple[str, ...] = ()


class Promise(Record, frozen=True, kw_only=True):
    table: ClassVar[str] = "promises"
    prefix: ClassVar[str] = "prm"

    customer_id: str
    invoice_ids: tuple[str, ...]
    currency: str
    amount: int
    owed: int  # what was open on those invoices when it was made
    made_on: date
    promised_on: date
    status: PromiseStatus = "open"
    closed_on: date | None = None
    message_id: str | None = None


class Instalment(Struct, frozen=True, kw_only=True):
    due_on: date
    amount: int
    status: Literal["open", "kept", "broken"] = "open"


class Plan(Record, frozen=True, kw_only=True):
    table: ClassVar[str] = "plans"
    prefix: ClassVar[str] = "pln"

    customer_id: str
    invoice_ids: tuple[str, ...]
    currency: str
    amount: int
    instalments: tuple[Instalment, ...]
    made_on: date
    status: PromiseStatus = "open"
    closed_on: date | None = None
    message_id: str | None = None


class Hold(Record, frozen=True, kw_only=True):
    table: ClassVar[str] = "holds"
    prefix: ClassVar[str] = "hld"

    customer_id: str
    invoice_ids: tuple[str, ...] = ()  # none is all of the customer's
    placed_on: date
    until: date  # the last day on which it holds; every hold ends
    reason: str = ""
    playbook_id: str | None = None


class Dispute(Record, frozen=True, kw_only=True):
    table: ClassVar[str] = "disputes"
    prefix: ClassVar[str] = "dsp"

    customer_id: str
    invoice_id: str
    currency: str
    kind: DisputeKind
    claimed_quantity: int | None = None
    claimed_amount: int | None = None
    status: DisputeStatus = "opened"
    opened_on: date
    holds_until: date | None = None  # set where only a model saw a dispute; otherwise it holds until closed
    asked_on: date | None = None
    judged_on: date | None = None
    verdict: Literal["backed", "contradicted", "unclear"] | None = None
    finding: str = ""
    credit: int = 0  # as computed from the carrier's record and the invoice's lines
    closed_on: date | None = None
    outcome: DisputeOutcome | None = None
    message_id: str | None = None

    @property
    def work_key(self) -> str:
        return f"dispute:{self.id}"

    @property
    def credit_key(self) -> str:
        """The key of the credit that settles it, whoever proposes one."""
        return f"dispute:{self.id}:credit"


class Delivery(Record, frozen=True, kw_only=True):
    """The carrier's record of one item of one invoice."""

    table: ClassVar[str] = "deliveries"
    prefix: ClassVar[str] = "dlv"

    external_id: str
    invoice_id: str
    sku: str = ""
    carrier: str = ""
    tracking: str = ""
    status: DeliveryStatus
    dated_on: date
    shipped: int
    received: int  # damaged ones included
    damaged: int
    signed_by: str = ""
    import_id: str | None = None


class Note(Record, frozen=True, kw_only=True):
    """From the CRM, or a collector's."""

    table: ClassVar[str] = "notes"
    prefix: ClassVar[str] = "not"

    external_id: str
    customer_id: str
    kind: Literal["crm", "call", "note"]
    dated_on: date
    author: str = ""
    text: str
    import_id: str | None = None
