"""The to-post list as a file for the ERP's import, with all that is needed to post from it."""

from collections.abc import Iterator
from datetime import date
from decimal import Decimal
from typing import Any, Literal

from msgspec import Struct
from msgspec.structs import astuple, replace

from settle.books.batches import in_events
from settle.books.books import Books, Reader
from settle.books.exchange_rates import implied_rate, rate_text
from settle.books.ledger import Allocation
from settle.books.money import to_major, to_minor
from settle.books.receivables import BankAccount, CreditNote, Customer, Invoice, Payment, Receipt
from settle.customers.rules.importing import PREFIX
from settle.erp.records import GRACE, Posting, SentReceipt
from settle.erp.rules import postings, receipts_to_post, to_post_entries, unexplained_drops
from settle.erp.rules.document_identity import NO_NUMBER
from settle.erp.rules.receipts_to_post import ReceiptToPost
from settle.runtime.csv_export import Cell

Holds = Literal["all", "payments", "credits"]
_KINDS: dict[Holds, list[str]] = {
    "all": list(postings.OURS),
    "payments": ["cash"],
    "credits": [kind for kind in postings.OURS if kind != "cash"],
}


class PostingRow(Struct, frozen=True, kw_only=True):
    external_id: str  # shared by a receipt's rows, by which an ERP makes them one payment and refuses it a second time
    type: str
    on: date
    customer: str
    customer_id: str
    invoice_number: str | None = None
    credit_number: str | None = None
    amount: Decimal
    currency: str
    reference: str | None = None
    memo: str = "Decided in Settle"
    check_number: str | None = None
    bank_account: str | None = None
    receipt_total: Decimal | None = None
    received_amount: Decimal | None = None  # this row's share of the receipt, in the currency that the bank received
    received_currency: str | None = None
    rate: Decimal | None = None  # of the received currency for one of the invoice's


HEADER = (
    *("External ID", "Type", "Date", "Customer", "Customer ID", "Invoice No", "Credit No", "Amount", "Currency"),
    *("Reference No", "Memo", "Check No", "Bank Account", "Receipt Total", "Received Amount", "Received Currency"),
    "Rate",
)


def export(books: Books, holds: Holds, *, again: bool) -> list[list[Cell]]:
    """Gives the rows, and notes that they left."""
    to_post_entries.catch_up(books)
    to_post_entries.cancel_stranded(books)
    entries = entries_for(books, holds, again=again)
    receipts = receipts_to_post.send(books, entries, again=again) if holds != "credits" else {}
    entries += _refunds_of_cash_sent(books) if holds != "payments" else []
    for entry in in_events(books, "posting.exported", entries):
        books.update(entry, exported_on=books.today)
    fees = _send_fees(books, again=again) if holds != "payments" else []
    return [list(astuple(row)) for row in (*_PostingRows(books, entries, receipts).in_order(), *map(_fee_row, fees))]


def entries_for(books: Reader, holds: Holds, *, again: bool, **where: Any) -> list[Posting]:
    where |= {} if again else {"exported_on": None}
    waiting = books.find(Posting, status="to_post", write_id=None, kind__in=_KINDS[holds], **where)
    in_doubt = {key for drop in unexplained_drops.held(books) for key in drop.posting_ids}  # the ERP may have these
    return [entry for entry in waiting if entry.id not in in_doubt]


def _send_fees(books: Books, *, again: bool) -> list[Payment]:
    """What a processor kept of online payments. No aging can confirm a fee, so a file repeats only recent ones."""
    recent = books.find(Payment, fee__ne=0, fee_exported_on__gte=books.today - GRACE) if again else []
    fresh = in_events(books, "posting.exported", books.find(Payment, fee__ne=0, fee_exported_on=None))
    return recent + [books.update(payment, fee_exported_on=books.today) for payment in fresh]


def _fee_row(payment: Payment) -> PostingRow:
    currency = payment.fee_currency or payment.currency
    return PostingRow(
        external_id=f"{payment.id}-fee",
        type="Processor fee",
        on=payment.posted_on,
        customer="",  # it is our expense, and takes nothing off their account
        customer_id="",
        amount=to_major(payment.fee, currency),
        currency=currency,
        reference=payment.bank_reference[:21],
        memo=f"{payment.payer_name} {payment.narration}"[:300],
        bank_account=_clearing_account(payment),
    )


def _clearing_account(payment: Payment) -> str | None:
    return payment.processor and f"{payment.processor} clearing"


def _refunds_of_cash_sent(books: Books) -> list[Posting]:
    """No aging can confirm one, so it never waits on the list, and leaves once its receipt has."""
    sent = [receipt.payment_id for receipt in books.find(SentReceipt, on_account__ne=0)]
    return books.find(Posting, kind="refund", status="confirmed", payment_id__in=sent, exported_on=None)


class _PostingRows:
    def __init__(self, books: Books, entries: list[Posting], receipts: dict[str, ReceiptToPost]) -> None:
        self.books, self.entries, self.receipts = books, entries, receipts
        books.preload(Allocation, (entry.allocation_id for entry in entries))
        books.preload(Invoice, (entry.invoice_id for entry in entries))
        books.preload(CreditNote, (entry.credit_note_id for entry in entries))
        books.preload(Customer, (entry.customer_id for entry in entries))
        books.preload(Customer, (key for sent in receipts.values() for key, _ in sent.on_account))
        self.accounts = {account.id: account for account in books.find(BankAccount)}
        bounced = {key: sent.receipt.payment_id for key, sent in receipts.items() if sent.receipt.status == "returned"}
        returns = books.find(Allocation, kind="returned", payment_id__in=list(bounced.values())) if bounced else []
        self.returned_on = {
            move.source_receipt_id: move.posted_on for move in returns if move.source_receipt_id in bounced
        }

    def in_order(self) -> list[PostingRow]:
        """A receipt's rows stay together and share a date, which is the latest of them. Its return is apart."""
        groups: dict[str, list[PostingRow]] = {}
        for row in self._rows():
            groups.setdefault(row.external_id, []).append(row)
        dated = [[replace(row, on=max(other.on for other in rows)) for row in rows] for rows in groups.values()]
        return [row for rows in sorted(dated, key=lambda rows: (rows[0].on, rows[0].external_id)) for row in rows]

    def _rows(self) -> Iterator[PostingRow]:
        by_receipt: dict[str, list[PostingRow]] = {key: [] for key in self.receipts}
        for entry in self.entries:
            if entry.kind == "cash":
                allocation = self.books.get(Allocation, entry.allocation_id)
                by_receipt[allocation.source_receipt_id].append(self._of_entry(entry))
            else:
                yield self._of_entry(entry)
        for key, sent in self.receipts.items():
            rows = by_receipt[key] + [self._on_account(sent, *change) for change in sent.on_account]
            yield from self._with_return(sent, rows) if key in self.returned_on else rows

    def _with_return(self, sent: ReceiptToPost, rows: list[PostingRow]) -> Iterator[PostingRow]:
        """The bank statement has both the receipt and its return, each whole and on its own day. So must the ERP."""
        receipt, returned_on = sent.receipt, self.returned_on[sent.receipt.id]
        received = [row.received_amount or Decimal(0) for row in rows]
        if sent.number == 1 and receipt.customer_id and rows and not sum(received):
            applied = sum((amount for amount in received if amount > 0), Decimal(0))
            if (excess := receipt.amount - to_minor(applied, receipt.currency)) > 0:
                rows = rows + [self._on_account(sent, receipt.customer_id, sign * excess) for sign in (1, -1)]
        for row in rows:
            on = max(row.on, returned_on) if row.invoice_number else returned_on
            yield replace(row, external_id=f"{row.external_id}-returned", on=on) if row.amount < 0 else row

    def _of_entry(self, entry: Posting) -> PostingRow:
        books, amount = self.books, entry.unconfirmed or entry.amount
        number = books.get(Invoice, entry.invoice_id).number if entry.invoice_id else None
        row = replace(
            self._row(entry.id, postings.label(entry), entry.posted_on, entry.customer_id, amount, entry.currency),
            invoice_number=None if number == NO_NUMBER else number,
            credit_number=books.get(CreditNote, entry.credit_note_id).number if entry.credit_note_id else None,
        )
        if entry.kind != "cash":
            return row
        allocation = books.get(Allocation, entry.allocation_id)
        sent = self.receipts[allocation.source_receipt_id]
        row = self._with_receipt(row, sent, entry.customer_id, allocation.source_amount * amount // entry.amount)
        if (currency := sent.receipt.currency) == entry.currency:
            return row
        rate = implied_rate(allocation.amount, entry.currency, allocation.source_amount, currency)
        return replace(row, rate=Decimal(rate_text(rate)))

    def _on_account(self, sent: ReceiptToPost, customer_id: str, amount: int) -> PostingRow:
        """What the ERP was given before is changed today, since it may have closed that month."""
        receipt, what = sent.receipt, "Payment on account" if amount > 0 else "Taken off account"
        on = self.books.get(Payment, receipt.payment_id).posted_on if sent.number == 1 else self.books.today
        row = self._row("", what, on, customer_id, amount, receipt.currency)
        return self._with_receipt(row, sent, customer_id, amount)

    def _row(self, key: str, what: str, on: date, customer_id: str | None, amount: int, currency: str) -> PostingRow:
        customer = self.books.get(Customer, customer_id) if customer_id else None
        erp_id = customer.external_id if customer else ""
        return PostingRow(
            external_id=key,
            type=what,
            on=on,
            customer=customer.name if customer else "",
            customer_id=erp_id.partition("#")[2] if erp_id.startswith(PREFIX) else erp_id,
            amount=to_major(amount, currency),
            currency=currency,
        )

    def _with_receipt(self, row: PostingRow, sent: ReceiptToPost, customer_id: str | None, received: int) -> PostingRow:
        receipt = sent.receipt
        line = self.books.get(Payment, receipt.payment_id)
        account = self.accounts.get(line.account_id or "")
        return replace(
            row,
            external_id=f"{receipt.id}-{(customer_id or '')[-8:]}-{sent.number}",
            reference=_reference(receipt, line),
            memo=f"{receipt.payer_name} {line.narration}".strip()[:300],
            check_number=receipt.check_number or None,
            bank_account=account.name if account else _clearing_account(line),
            receipt_total=to_major(receipt.amount, receipt.currency),
            received_amount=to_major(received, receipt.currency),
            received_currency=receipt.currency,
        )


def _reference(receipt: Receipt, line: Payment) -> str:
    """QuickBooks takes 21 characters."""
    return (receipt.check_number or line.bank_reference or next(iter(line.references), ""))[:21]
