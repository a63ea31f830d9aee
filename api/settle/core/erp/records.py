"""What we keep about the ERP's side of the books.

The ERP's balance of a document is never stored. It is ours, plus our entries that the ERP has not confirmed.
"""

from datetime import date, timedelta
from typing import Any, ClassVar, Literal

from msgspec import Struct

from settle.core.ledger import AllocationKind
from settle.core.record import Record

FLOAT = timedelta(10)  # how long a cheque that the ERP has posted may take to reach the bank
GRACE = timedelta(7)  # how long the ERP may go without showing one of our entries before a person is asked

PostingStatus = Literal["to_post", "confirmed", "cancelled"]  # cancelled: undone before the ERP heard of it


class Posting(Record, frozen=True, kw_only=True):
    """One of our allocations, on its way into the ERP. A reversal is negative."""

    table: ClassVar[str] = "postings"
    prefix: ClassVar[str] = "pst"

    allocation_id: str
    kind: AllocationKind
    posted_on: date
    invoice_id: str | None = None
    payment_id: str | None = None
    credit_note_id: str | None = None
    customer_id: str | None = None
    currency: str
    amount: int
    unconfirmed: int  # the part of `amount` that the ERP has not shown
    reverses_id: str | None = None  # the posting that it takes back
    decision_id: str | None = None
    status: PostingStatus = "to_post"
    confirmed_on: date | None = None
    exported_on: date | None = None  # when it left in a file
    write_id: str | None = None  # the write-back that carries it


class Total(Struct, frozen=True, kw_only=True):
    currency: str
    invoices: int
    credit: int  # credit memos, unapplied payments and credit journals, as a positive amount


class ErpReport(Record, frozen=True, kw_only=True):
    """An aging, a list of invoices, or a connector's daily reading of all that is open."""

    table: ClassVar[str] = "erp_reports"
    prefix: ClassVar[str] = "agn"

    source_id: str  # the import, or the connection
    as_of: date | None  # None for a list, which says nothing of what it leaves out
    digest: str
    totals: tuple[Total, ...]
    opening: bool = False
    balances_only: bool = False  # it gave no face amounts, so it hides what had been paid on an invoice
    loaded_on: date
    undone: bool = False


class Edit(Struct, frozen=True, kw_only=True):
    record_id: str
    before: dict[str, Any]


class ErpTrail(Record, frozen=True, kw_only=True):
    """What one batch of an import did to records that were there before it, so that it can be undone."""

    table: ClassVar[str] = "erp_trails"
    prefix: ClassVar[str] = "agt"

    source_id: str
    allocation_ids: tuple[str, ...]
    edits: tuple[Edit, ...]


class Twin(Record, frozen=True, kw_only=True):
    """Credit on account in the ERP that we already hold in another form, and so do not count."""

    table: ClassVar[str] = "erp_twins"
    prefix: ClassVar[str] = "twn"

    credit_note_id: str
    original_id: str  # our bank line, or the posting of the credit that we gave
