"""Making each receipt whole in a to-post file: its entries on invoices, and the rest on the customer's account.

A `SentReceipt` records what earlier files gave the ERP, so that a later file gives only the difference.
"""

from collections import Counter
from collections.abc import Collection, Sequence
from typing import Any

from msgspec import Struct
from msgspec.structs import replace

from settle.books.batches import in_events
from settle.books.books import Books, Reader
from settle.books.ledger import Allocation
from settle.books.receipts import receipts_of, unapplied_receipts
from settle.books.receivables import Payment, Receipt
from settle.books.work import WorkItem
from settle.erp.records import DuplicateCredit, Posting, SentReceipt
from settle.erp.rules.on_account import OnAccountSplit, held_in_the_erp

_ERP_MAY_HAVE_IT = ("conflict", "in_the_aging")  # the causes for which a person is being asked just that


class ReceiptToPost(Struct, frozen=True, kw_only=True):
    receipt: Receipt
    number: int  # of the files that have given it
    on_account: list[tuple[str, int]]  # by customer; negative takes it off


class OnAccount(Struct, frozen=True, kw_only=True):
    receipt: Receipt
    customer_id: str
    amount: int  # negative takes it off
    with_entries: bool  # it is the rest of a receipt whose entries wait too


def send(
    books: Books, entries: Sequence[Posting], *, again: bool, only: Collection[str] | None = None
) -> dict[str, ReceiptToPost]:
    """Records that these entries' receipts, and any whose cash on account has changed, leave in a file. Gives them
    by id."""
    position = _ReceiptPositions(books, entries)
    for sent in in_events(books, "posting.exported", list(position.reloaded.values())):
        position.sent[sent.receipt_id] = books.put(sent if sent.id else replace(sent, id=books.new_id(SentReceipt)))
    receipts = [receipt for receipt in position.receipts if only is None or receipt.id in only]
    found = (position.send(books, receipt, again=again) for receipt in in_events(books, "posting.exported", receipts))
    return {sent.receipt.id: sent for sent in found if sent}


def on_account(books: Reader, entries: Sequence[Posting]) -> list[OnAccount]:
    """What a file of these entries would put on customers' accounts, or take off them."""
    position = _ReceiptPositions(books, entries)
    return [
        OnAccount(receipt=receipt, customer_id=customer_id, amount=amount, with_entries=receipt.id in position.leaving)
        for receipt in position.receipts
        for customer_id, amount in position.changes_on_account(receipt)[1].items()
        if customer_id and amount
    ]


class _ReceiptPositions:
    """Where the cash of some receipts is, here and in the ERP."""

    def __init__(self, books: Reader, entries: Sequence[Posting]) -> None:
        cash = [entry for entry in entries if entry.kind == "cash"]
        freed = books.find(Posting, freed_by_void=True, kind="cash")
        payment_ids = {entry.payment_id for entry in (*cash, *freed)}
        payment_ids |= {receipt.payment_id for receipt in unapplied_receipts(books)}
        payment_ids |= {sent.payment_id for sent in books.find(SentReceipt, on_account__ne=0)}
        lines = books.preload(Payment, payment_ids)
        lines |= _withdrawn_twins(books, lines.values())
        self.receipts = [receipt for own in receipts_of(books, lines.values()).values() for receipt in own]
        of_lines: dict[str, Any] = {"payment_id__in": list(lines)}
        allocations = {allocation.id: allocation for allocation in books.find(Allocation, **of_lines)}
        self.used = Counter[tuple[str, str]]()  # by receipt and kind
        for allocation in allocations.values():
            self.used[allocation.source_receipt_id, allocation.kind] += allocation.source_amount
        for allocation in (allocations[entry.allocation_id] for entry in freed):
            self.used[allocation.source_receipt_id, "freed"] -= allocation.source_amount
        self.leaving, self.repeated = dict[str, int](), set[str]()
        for entry in cash:
            allocation = allocations[entry.allocation_id]
            if entry.exported_on:
                self.repeated.add(allocation.source_receipt_id)
            else:
                part = allocation.source_amount * entry.unconfirmed // entry.amount
                self.leaving[allocation.source_receipt_id] = self.leaving.get(allocation.source_receipt_id, 0) + part
        self.sent = {sent.receipt_id: sent for sent in books.find(SentReceipt, **of_lines)}
        duplicates = books.find(DuplicateCredit, original_id__in=[*lines, *(receipt.id for receipt in self.receipts)])
        self.in_an_aging = {duplicate.original_id for duplicate in duplicates}
        self.in_doubt = _in_doubt(books, of_lines, cash, allocations)
        self.reloaded: dict[str, SentReceipt] = {}  # as following reloaded lines leaves them, and not yet written
        self._follow_reloaded_lines(books, allocations)

    def _follow_reloaded_lines(self, books: Reader, allocations: dict[str, Allocation]) -> None:
        """Moves the record of what was sent from a withdrawn bank line to the same line loaded again.

        The ERP knows them as one receipt. Any part that must still be reversed there stays with the old line. So
        does the record of what a void freed, since the new line never paid that invoice: to it, that is on account.
        """
        taken_back = _taken_back(books, self.receipts, allocations) if self.sent else {}
        holders: dict[object, SentReceipt] = {}  # by what a receipt is, the withdrawn one that the ERP has cash of
        # The withdrawn come first, and in order, since a line may have been loaded and withdrawn more than once.
        for receipt in sorted(self.receipts, key=lambda receipt: (receipt.status != "reversed", receipt.payment_id)):
            if receipt.id not in self.sent and (old := holders.pop(_identity(receipt), None)):
                since_its_file = (move for move in taken_back.get(old.receipt_id, ()) if move.seq > old.file_seq)
                self._hand_over(old, receipt, -sum(move.source_amount for move in since_its_file))
            if receipt.status == "reversed" and (sent := self.sent.get(receipt.id)) and self._holds_cash(sent):
                holders[_identity(receipt)] = sent

    def _hand_over(self, old: SentReceipt, receipt: Receipt, taken_back: int) -> None:
        freed = self.used[old.receipt_id, "freed"]
        stays = taken_back + freed
        new = replace(old, id="", seq=0, prior=0, receipt_id=receipt.id, payment_id=receipt.payment_id)
        self.sent[old.receipt_id] = replace(old, applied=stays, on_account=-freed, last_on_account=0)
        self.sent[receipt.id] = replace(new, applied=old.applied - stays, on_account=old.on_account + freed)
        self.reloaded |= {key: self.sent[key] for key in (old.receipt_id, receipt.id)}

    def _holds_cash(self, sent: SentReceipt) -> bool:
        """Whether the ERP has any of this receipt, on invoices or on account."""
        freed = self.used[sent.receipt_id, "freed"]
        return bool(sent.applied - freed or sent.on_account + freed)

    def send(self, books: Books, receipt: Receipt, *, again: bool) -> ReceiptToPost | None:
        sent = self.sent.get(receipt.id)
        now, changes = self.changes_on_account(receipt)
        is_news = receipt.id in self.leaving or any(changes.values())
        if is_news:
            _record(books, receipt, sent, now, changes[_owner(receipt, sent)])
        if sent and again and self._still_to_post(receipt):
            changes[sent.customer_id] += sent.last_on_account
        on_account = [(customer_id, amount) for customer_id, amount in changes.items() if customer_id and amount]
        if not (on_account or is_news or receipt.id in self.repeated):
            return None
        return ReceiptToPost(receipt=receipt, number=(sent.files if sent else 0) + is_news, on_account=on_account)

    def changes_on_account(self, receipt: Receipt) -> tuple[OnAccountSplit, Counter[str | None]]:
        """Where its cash will be in the ERP after this file, and by customer what the file must change for that."""
        sent = self.sent.get(receipt.id)
        now, before = self._split(receipt), OnAccountSplit(sent.applied, sent.on_account) if sent else None
        leaving, in_an_aging = self.leaving.get(receipt.id, 0), self._is_in_an_aging(receipt)
        held = held_in_the_erp(now, leaving, before, in_an_aging=in_an_aging)
        if receipt.id in self.in_doubt or receipt.status == "new":
            now = OnAccountSplit(now.applied, min(now.on_account, held))  # nothing more goes on account meanwhile
        owner = _owner(receipt, sent)
        changes = Counter({owner: now.on_account})
        changes.subtract({sent.customer_id if sent and sent.on_account else owner: held})
        return now, changes

    def _split(self, receipt: Receipt) -> OnAccountSplit:
        """How our books split a receipt between invoices and the customer's account.

        An unknown payer has no account. Refunded cash counts as on account, because the refund has a row of its own.
        """
        on_account = receipt.unapplied_amount + self.used[receipt.id, "refund"] if receipt.customer_id else 0
        freed = self.used[receipt.id, "freed"]  # the ERP has moved this to the account with no file of ours
        return OnAccountSplit(self.used[receipt.id, "cash"] + freed, on_account - freed)

    def _still_to_post(self, receipt: Receipt) -> bool:
        unconfirmed_prepayment = not self.used[receipt.id, "cash"] and not self._is_in_an_aging(receipt)
        return receipt.id in self.repeated or unconfirmed_prepayment

    def _is_in_an_aging(self, receipt: Receipt) -> bool:
        return not self.in_an_aging.isdisjoint((receipt.id, receipt.payment_id))


def _withdrawn_twins(books: Reader, lines: Collection[Payment]) -> dict[str, Payment]:
    """The reversed lines that these may be reloads of. The ERP may hold their cash, though no entry of theirs waits."""
    alike = {(line.booked_on, line.amount) for line in lines}
    withdrawn = books.find(Payment, status="reversed", booked_on__in={day for day, _ in alike}) if alike else []
    return {line.id: line for line in withdrawn if (line.booked_on, line.amount) in alike}


def _taken_back(
    books: Reader, receipts: Sequence[Receipt], allocations: dict[str, Allocation]
) -> dict[str, list[Allocation]]:
    """By withdrawn receipt, the reversals of its cash that the ERP has heard of or must hear of."""
    line_ids = {receipt.payment_id for receipt in receipts if receipt.status == "reversed"}
    found: dict[str, list[Allocation]] = {}
    for entry in books.find(Posting, payment_id__in=line_ids, kind="cash", amount__lt=0, status__ne="cancelled"):
        reversal = allocations[entry.allocation_id]
        found.setdefault(reversal.source_receipt_id, []).append(reversal)
    return found


def _record(books: Books, receipt: Receipt, sent: SentReceipt | None, now: OnAccountSplit, change: int) -> None:
    fields: dict[str, Any] = {"applied": now.applied, "on_account": now.on_account, "last_on_account": change}
    fields["file_seq"] = books.length + len(books.events)
    if sent:
        books.update(sent, customer_id=receipt.customer_id or sent.customer_id, files=sent.files + 1, **fields)
    else:
        fields |= {"receipt_id": receipt.id, "payment_id": receipt.payment_id, "customer_id": receipt.customer_id}
        books.put(SentReceipt(id=books.new_id(SentReceipt), **fields))


def _owner(receipt: Receipt, sent: SentReceipt | None) -> str | None:
    return receipt.customer_id or (sent.customer_id if sent else None)


def _identity(receipt: Receipt) -> tuple[object, ...]:
    return receipt.booked_on, receipt.currency, receipt.amount, receipt.check_number


def _in_doubt(
    books: Reader, of_lines: dict[str, Any], leaving: list[Posting], allocations: dict[str, Allocation]
) -> set[str | None]:
    """The receipts that the ERP may already have: a person is being asked just that, or one of their entries is left
    out of this file."""
    asked = books.find(WorkItem, status="open", kind="cash", **of_lines)
    in_the_file = {entry.id for entry in leaving}
    waiting = books.find(Posting, status="to_post", kind="cash", exported_on=None, **of_lines)
    return {item.subject_id or item.payment_id for item in asked if item.data.get("cause") in _ERP_MAY_HAVE_IT} | {
        allocations[entry.allocation_id].source_receipt_id for entry in waiting if entry.id not in in_the_file
    }
