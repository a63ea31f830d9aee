"""What a reader makes of a file, whatever its format. Amounts are in minor units, and dates are as written."""

from collections.abc import Iterable, Sequence
from datetime import date
from typing import Literal

from msgspec import Struct

from settle.books.receivables import Contact, Discount, InvoiceLine, RemittanceLine
from settle.customers.rules.names import LEGAL_FORMS
from settle.providers.records import LineKind

DocumentKind = Literal["invoice", "credit_note", "payment", "journal"]


class SourceRow(Struct, frozen=True, kw_only=True, gc=False):
    row: int = 0  # its row in a table, or else its place among the file's entries, counted from 1


class BankLine(SourceRow, frozen=True, kw_only=True):
    """A booked line. Negative is money out."""

    booked_on: date
    amount: int
    currency: str
    account: str = ""  # our own account, as the file prints it
    payer_name: str = ""
    payer_account: str = ""
    narration: str = ""
    references: tuple[str, ...] = ()
    bank_reference: str = ""
    reversal: bool = False
    returned_amount: int | None = None  # on a return that includes charges: the payment that came back
    batch_amount: int | None = None  # the entry that it was split from, which another format may show whole
    balance_after: int | None = None  # the account's, worked out from its statement


class Statement(Struct, frozen=True, kw_only=True, gc=False):
    """The days that a file covers on one account, with the balances before and after them where it gives them."""

    account: str = ""
    currency: str
    first_on: date
    last_on: date
    opening: int | None = None
    closing: int | None = None
    declared: bool = False  # the file states these days; else they are only those of its first and last lines


class DocumentRow(SourceRow, frozen=True, kw_only=True):
    """A row of an aging or an invoice export, or an e-invoice. Both amounts are negative for credit that is held."""

    kind: DocumentKind = "invoice"
    number: str  # may be blank, and may repeat
    customer: str  # as written, such as "Customer:Job"
    customer_key: str = ""  # the ERP's own id for the customer, where the file gives one
    emails: tuple[str, ...] = ()
    issued_on: date
    due_on: date
    currency: str
    amount: int
    open_amount: int
    po_number: str | None = None
    discount: Discount | None = None
    lines: tuple[InvoiceLine, ...] = ()
    payment_reference: str | None = None
    corrects: str = ""  # the number of the invoice that a corrected e-invoice replaces
    balance_only: bool = False  # the file gives no face amount, so `amount` is just the balance again
    contacts: tuple[Contact, ...] = ()


class CustomerRow(SourceRow, frozen=True, kw_only=True):
    name: str  # as written, such as "Customer:Job"
    key: str = ""
    emails: tuple[str, ...] = ()
    contacts: tuple[Contact, ...] = ()
    language: str | None = None
    segment: str | None = None
    parent: str = ""  # a name or a key


class RemittanceRow(SourceRow, frozen=True, kw_only=True):
    """One item that a payment is for. The rows of one payment share `payment`."""

    number: str
    amount: int  # negative for a credit taken
    amount_given: bool = True
    currency: str
    reason: str = ""
    deduction: int = 0
    claim_number: str = ""
    payment: int = 0
    payment_amount: int
    payment_fee: int = 0
    payer_name: str = ""
    dated_on: date | None = None
    reference: str = ""
    deposit: str | None = None


def lines_of(rows: Iterable[RemittanceRow]) -> tuple[RemittanceLine, ...]:
    """Of one payment. A row with no number is the payment itself, unless it is a deduction."""
    return tuple(
        RemittanceLine(
            number=row.number,
            amount=row.amount if row.amount_given else None,
            reason=row.reason,
            deduction=row.deduction,
            claim_number=row.claim_number,
        )
        for row in rows
        if row.number or row.amount < 0
    )


class AgingFile(Struct, frozen=True, kw_only=True):
    """With `as_of`, all that was open at the end of that day, so that what it leaves out was settled by then.

    Without, a list of documents (an invoice export, an e-invoice) that says nothing of those it leaves out.
    """

    as_of: date | None
    documents: Sequence[DocumentRow]
    totalled: bool = True  # its file ends in a total, and so was not cut short


class PayoutRow(SourceRow, frozen=True, kw_only=True):
    """A row of a processor's report: a charge, a refund and so on, or a transfer to our bank."""

    external_id: str
    other_id: str = ""
    provider: str
    kind: LineKind | Literal["payout"]
    dated_on: date
    currency: str
    gross: int
    fee: int  # with its tax
    tax: int = 0
    net: int
    reference: str = ""
    payout_external_id: str = ""
    settled_on: date | None = None
    transfer_reference: str = ""
    description: str = ""
    payment_method: str = ""
    failed: bool = False


class SettlementRow(Struct, frozen=True, gc=False):
    customer: str
    issued_on: date
    due_on: date
    paid_on: date | None


# What banks call any payment, which says nothing of who made it.
_STOCK = """ACH BGC CCD CTX PPD WEB EFT WIRE FED FEDWIRE SEPA NEFT RTGS IMPS UPI BACS CHAPS FPI FASTER BANK GIRO CREDIT
    DEBIT DEPOSIT PAYMENT PAYMENTS PMT TRANSFER TRF TFR INCOMING OUTGOING RECEIPT RECEIVED FROM FOR THE AND REF INV
    INVOICE CHECK CHEQUE MOBILE REMOTE BRANCH COUNTER MISC ELECTRONIC ONLINE ORIG NAME DES EREF
    SVWZ GUTSCHRIFT UBERWEISUNG UEBERWEISUNG EINGANG LASTSCHRIFT RECHNUNG VIR VIREMENT OVERBOEKING TRANSFERENCIA"""
STOCK_WORDS = frozenset(_STOCK.split()) | LEGAL_FORMS
