"""Which of our entries can be written back, and the record in the ERP that each group of them should leave."""

import hashlib
from collections import Counter
from collections.abc import Sequence

from msgspec.structs import replace

from settle.books.books import Reader
from settle.books.ledger import Allocation
from settle.books.money import format_money
from settle.books.receipts import as_single_receipt, receipts_of
from settle.books.receivables import Invoice, Payment, Receipt, Remittance
from settle.erp.records import FLOAT, DuplicateCredit, Posting
from settle.erp.rules.connections import (
    IN_FLIGHT,
    NO_DEFAULT_DEPOSIT_ACCOUNT,
    Accounts,
    Connection,
    Part,
    Write,
    links_by,
)
from settle.erp.rules.connector_data import STAMP_LENGTH, STAMP_PREFIX
from settle.erp.rules.postings import OURS


def waiting(books: Reader) -> list[Posting]:
    return books.find(Posting, status="to_post", write_id=None)


class Drafter:
    """Loads in bulk all that bears on these entries. Its drafts have no ids until they are queued."""

    def __init__(self, books: Reader, connection: Connection, accounts: Accounts, entries: Sequence[Posting]) -> None:
        self.books, self.connection, self.accounts, self.entries = books, connection, accounts, entries
        self.invoices = books.preload(Invoice, (entry.invoice_id for entry in entries))
        self.payments = books.preload(Payment, (entry.payment_id for entry in entries))
        self.originals = books.preload(Posting, (entry.reverses_id for entry in entries))
        by_line = receipts_of(books, self.payments.values())
        self.receipts = {receipt.id: receipt for receipts in by_line.values() for receipt in receipts}
        self.receipt_of: dict[str, Receipt] = {}  # by entry
        self.siblings: dict[str, list[Posting]] = {}  # the entries of each receipt
        of_lines = books.find(Posting, payment_id__in=list(self.payments), status__ne="cancelled")
        allocations = books.preload(Allocation, (entry.allocation_id for entry in of_lines))
        for entry in of_lines:
            receipt = self.receipt_of[entry.id] = self._receipt(allocations[entry.allocation_id])
            self.siblings.setdefault(receipt.id, []).append(entry)
        documents = (key for entry in (*entries, *of_lines) for key in (entry.invoice_id, entry.credit_note_id))
        self.links = links_by(books, connection, "record_id", documents)
        related = (*self.originals.values(), *(entry for group in self.siblings.values() for entry in group))
        self.carriers = books.preload(Write, (entry.write_id for entry in related))
        self.keyed = self._keyed()
        self.tries: Counter[str] = Counter()  # earlier writes, by stamp
        self.void_keys: set[str] = set()

    def why_not(self, posting: Posting) -> str | None:
        """Why a person must post it."""
        if posting.invoice_id not in self.links:
            return "Its invoice did not come from this ERP." if posting.invoice_id else "Refunds are not written back."
        if posting.exported_on:
            return f"It left in a file on {posting.exported_on}."
        if posting.unconfirmed != posting.amount:
            return "The ERP shows part of it already."
        if original := self.originals.get(posting.reverses_id or ""):
            by_hand = not original.write_id and (original.status != "to_post" or self.why_not(original))
            return "What it reverses was not written by Settle." if by_hand or self._failed(original) else None
        if posting.kind == "cash":
            return self._why_not_cash(self.payments[posting.payment_id or ""], posting)
        if posting.kind == "credit_note":
            link = self.links.get(posting.credit_note_id or "")
            return None if link and link.key.startswith("credit:") else "Its credit is not a credit memo in this ERP."
        return None if getattr(self.accounts, posting.kind) else f"No item is set for: {OURS[posting.kind].lower()}."

    def drafts(self) -> list[Write]:
        groups: dict[str, list[Posting]] = {}
        for posting in self.entries:
            if self.why_not(posting) is None:
                groups.setdefault(self._stamp(posting), []).append(posting)
        earlier = self.books.find(Write, stamp__in=list(groups), connection_id=self.connection.id) if groups else []
        busy = {write.stamp for write in earlier if write.status in IN_FLIGHT}
        last = {write.stamp: write for write in earlier if write.status == "sent"}
        self.tries = Counter(write.stamp for write in earlier)
        self.void_keys = self._void_keys(list(last.values()))
        return [self._draft(stamp, group, last.get(stamp)) for stamp, group in groups.items() if stamp not in busy]

    def _receipt(self, allocation: Allocation) -> Receipt:
        """A deposit's receipts may have been withdrawn since."""
        if known := self.receipts.get(allocation.source_receipt_id):
            return known
        if allocation.receipt_id:
            return self.books.get(Receipt, allocation.receipt_id)
        return as_single_receipt(self.payments[allocation.source_receipt_id])

    def _failed(self, posting: Posting) -> bool:
        return bool(posting.write_id) and self.carriers[posting.write_id or ""].status == "failed"

    def _why_not_cash(self, payment: Payment, posting: Posting) -> str | None:
        if payment.currency != posting.currency:
            return "It was paid in another currency."
        if payment.processor and not self.accounts.clearing_account:
            return "No clearing account is set for online payments."
        needs_one = not payment.processor and self.connection.service in NO_DEFAULT_DEPOSIT_ACCOUNT
        if needs_one and not self.accounts.deposit_account:
            return f"No deposit account is set, and {self.connection.label} has no default."
        receipt = self.receipt_of[posting.id]
        others = (entry for entry in self.siblings[receipt.id] if entry.kind == "cash" and entry.amount > 0)
        if receipt.id in self.keyed or any(entry.has_left and not entry.write_id for entry in others):
            return "Someone has keyed this payment in the ERP."
        if self._is_on_another_account(posting):
            return "The ERP has this cash on another customer's account. Move it there."
        return None

    def _is_on_another_account(self, posting: Posting) -> bool:
        """The excess that it spends was written with the payment of another of the ERP's customers."""
        receipt = self.receipt_of[posting.id]
        totals = self._on_invoices(receipt)
        for entry in self._cash(receipt):  # oldest first, so that each payment is left at its last write's total
            if (write := self.carriers.get(entry.write_id or "")) and write.stamp != self._stamp(posting):
                totals[write.stamp] = write.total
        being_changed = any(entry.amount < 0 and not entry.write_id for entry in self._cash(receipt))
        return not being_changed and totals.total() > receipt.amount

    def _cash(self, receipt: Receipt) -> list[Posting]:
        return [entry for entry in self.siblings[receipt.id] if entry.kind == "cash" and entry.invoice_id in self.links]

    def _on_invoices(self, receipt: Receipt) -> Counter[str]:
        """By stamp: a receipt is one payment for each of the ERP's customers that it pays."""
        totals = Counter[str]()
        for entry in self._cash(receipt):
            totals[self._stamp(entry)] += entry.amount
        return +totals

    def _keyed(self) -> set[str]:
        """The receipts that the ERP holds a payment for, whichever invoices it was put on there."""
        if not self.receipts:
            return set()
        duplicates = self.books.find(DuplicateCredit, original_id__in=[*self.receipts, *self.payments])
        on_account = {duplicate.original_id for duplicate in duplicates}
        since = min(receipt.booked_on for receipt in self.receipts.values()) - FLOAT
        theirs: dict[tuple[int, str], list[Remittance]] = {}
        for remittance in self.books.find(Remittance, source="erp", withdrawn=False, dated_on__gte=since):
            theirs.setdefault((remittance.amount, remittance.currency), []).append(remittance)
        return {
            receipt.id
            for receipt in self.receipts.values()
            if not on_account.isdisjoint((receipt.id, receipt.payment_id))
            or any(
                self._may_be(remittance, receipt)
                for amount in (receipt.amount, self.payments[receipt.payment_id].amount)
                for remittance in theirs.get((amount, receipt.currency), ())
            )
        }

    def _may_be(self, theirs: Remittance, receipt: Receipt) -> bool:
        if theirs.payment_id:
            return theirs.payment_id == receipt.payment_id
        payers = {receipt.customer_id, *(entry.customer_id for entry in self.siblings.get(receipt.id, ()))}
        return theirs.customer_id in payers and abs(theirs.dated_on - receipt.booked_on) <= FLOAT

    def _stamp(self, posting: Posting) -> str:
        if posting.kind == "cash":
            what = f"{self.receipt_of[posting.id].id} {self.links[posting.invoice_id or ''].seen}"
        elif posting.kind == "credit_note":
            what = f"{posting.credit_note_id} {posting.invoice_id}"
        else:
            what = posting.reverses_id or posting.id
        return (STAMP_PREFIX + hashlib.sha256(what.encode()).hexdigest().upper())[:STAMP_LENGTH]

    def _void_keys(self, writes: list[Write]) -> set[str]:
        """The ERP takes a payment off an invoice that is voided there."""
        links = links_by(self.books, self.connection, "key", (part.key for write in writes for part in write.parts))
        invoices = self.books.preload(Invoice, (link.record_id for link in links.values()))
        return {key for key, link in links.items() if invoices[link.record_id].voided}

    def _draft(self, stamp: str, group: list[Posting], last: Write | None) -> Write:
        first = group[0]
        before = tuple(part for part in (last.parts if last else ()) if part.key not in self.void_keys)
        parts, payment = self._parts(before, group), self.payments.get(first.payment_id or "")
        link, credit = self.links[first.invoice_id or ""], self.links.get(first.credit_note_id or "")
        total = sum(part.amount for part in parts) + (self._excess(stamp, first) if payment and parts else 0)
        what = self._in_words(group, total or (last.total if last else abs(first.amount)))
        write = Write(
            id="",
            connection_id=self.connection.id,
            kind="credit_use" if credit else "credit",
            stamp=stamp,
            summary=f"{_verb(before, parts)} {what}"[:300],
            customer_key=link.seen,
            dated_on=last.dated_on if last and before else first.posted_on,
            currency=first.currency,
            total=total,
            parts=parts,
            before=before,
            invoice_key=link.key,
            credit_key=credit.key if credit else None,
            account=getattr(self.accounts, first.kind, None),
            memo=f"Settle: {what}"[:300],
            posting_ids=tuple(entry.id for entry in group),
            queued_on=self.books.today,
        )
        if payment is None:
            return write
        receipt = self.receipt_of[first.id]
        memo = f"Settle: {receipt.payer_name} {receipt.check_number or payment.bank_reference}".strip()
        account = self.accounts.clearing_account if payment.processor else self.accounts.deposit_account
        return replace(write, kind="payment", invoice_key=None, account=account, memo=memo)

    def _excess(self, stamp: str, posting: Posting) -> int:
        """What is on no invoice goes in too, so that the ERP's payment is the bank's. A refund is paid out of it there.

        Of a receipt that pays several of the ERP's customers, it goes with the first.
        """
        receipt = self.receipt_of[posting.id]
        refunded = sum(entry.amount for entry in self.siblings[receipt.id] if entry.kind == "refund")
        return receipt.unapplied_amount + refunded if next(iter(self._on_invoices(receipt)), None) == stamp else 0

    def _parts(self, before: tuple[Part, ...], group: list[Posting]) -> tuple[Part, ...]:
        amounts = Counter({part.key: part.amount for part in before})
        for posting in group:
            amounts[self.links[posting.invoice_id or ""].key] += posting.amount
        return tuple(Part(key, amount) for key, amount in sorted(amounts.items()) if amount > 0)

    def _in_words(self, group: list[Posting], amount: int) -> str:
        numbers = ", ".join(dict.fromkeys(self.invoices[entry.invoice_id or ""].number for entry in group))
        return f"{OURS[group[0].kind].lower()} of {format_money(amount, group[0].currency)} on {numbers}"


def _verb(before: tuple[Part, ...], parts: tuple[Part, ...]) -> str:
    return "Remove" if not parts else "Change" if before else "Post"
