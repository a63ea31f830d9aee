"""Debits that take a receipt back, and credits that present a returned one again.

A debit mirrors a receipt when it is for that amount, perhaps plus a fee, and carries its number or its payer. Whatever
the bank calls such a debit, it is a return or a question. So is one with no payee that is for the very cents of a
receipt of the last few days, since luck would hardly do that.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from datetime import date, timedelta

from msgspec import Struct

from settle.bank.rules.narration import read, read_payment
from settle.books import ledger
from settle.books.combinations import ROUND, grain
from settle.books.decisions import Decision, Evidence, Proposal
from settle.books.invoice_keys import YEAR, reference_key
from settle.books.ledger import Allocation
from settle.books.org import like_dollars
from settle.books.receipts import as_single_receipt
from settle.books.receivables import Invoice, Payment, Receipt, Remittance
from settle.books.work import Need, WorkItem
from settle.cash.records import ShortReason
from settle.cash.rules import debits, references, wake_keys, work_items
from settle.cash.rules.applying import InvoicePayment
from settle.cash.rules.cases import Case
from settle.cash.rules.open_items import Cash, OpenItems
from settle.cash.rules.outcomes import Match, amount_evidence
from settle.cash.rules.return_links import RETURNED, ReturnPayment

RETURN_WINDOW = timedelta(90)
USUAL_RETURN = timedelta(10)
MOST_CLUES = 20
SHORTEST_NUMBER = 3
_SHORT_REASONS: dict[str, ShortReason] = {reason: reason for reason in work_items.REASONS}  # as cash records them
_NOT_RETURNABLE = ("returned", "reversed", "payout", "possible_duplicate")


class MirrorSearch(Struct, frozen=True, kw_only=True):
    """The receipts that a debit may mirror: those within these amounts and days that share a clue with it."""

    debit_id: str
    low: int
    high: int
    any_of: int | None  # receipts of this amount need no clue
    since: date
    until: date
    customer_ids: list[str]
    words: list[str]  # in lower case


FindMirrors = Callable[[Sequence[MirrorSearch]], Mapping[str, Sequence[str]]]  # receipts' ids, by debit


class _EarlierReceipt(Struct, frozen=True, gc=False):
    payment: Payment
    receipt: Receipt


class _TiedReceipt(Struct, frozen=True, gc=False):
    """An earlier receipt, the evidence that links a line to it, and how much more the debit is for."""

    earlier: _EarlierReceipt
    ties: list[Evidence]
    fee: int

    @property
    def by_number(self) -> bool:
        return any(tie.kind == "reference" and tie.quote for tie in self.ties)


class Returns:
    """The earlier receipts that a batch's debits may take back, and the returned ones that may come again."""

    def __init__(
        self, items: OpenItems, money_out: Sequence[Payment], receipts: Sequence[Receipt], find: FindMirrors
    ) -> None:
        self.items, self.books = items, items.books
        self.cash = {debit.id: line_as_cash(items, debit) for debit in money_out}
        items.load_for(list(self.cash.values()))
        searches = [search for debit in money_out if (search := self._search(debit))]
        self._sought = {search.debit_id for search in searches}
        self._mirrored = self._load_mirrored(find(searches) if searches else {})
        self._returned = self._load_returned({receipt.amount for receipt in receipts})
        earlier = {
            before.receipt.id: before
            for found in (*self._mirrored.values(), *self._returned.values())
            for before in found
        }
        self._allocations = self._load_allocations([before.receipt for before in earlier.values()])
        self.cash |= {
            receipt_id: receipt_as_cash(items, before.payment, before.receipt) for receipt_id, before in earlier.items()
        }
        self._unsplit = _ChecksOfUnsplitDeposits(items, list(filter(debits.is_return, money_out)))
        keys = [work_items.cash_key(debit.id) for debit in money_out if debit.prior]
        self._dismissed = (
            {item.payment_id for item in self.books.find(WorkItem, key__in=keys, status="dismissed")} if keys else set()
        )

    def _search(self, debit: Payment) -> MirrorSearch | None:
        items, cash = self.items, self.cash[debit.id]
        payer = items.payer(cash)
        named = (invoice.customer_id for key in cash.keys for invoice in items.invoices_under(key))
        families = {*map(items.names.head, (*payer.customer_ids, *named))}
        spellings = (*(evidence.quote or "" for evidence in payer.evidence), *cash.payer_keys.values())
        words = [*sorted(self._numbers(debit)), *(spelling[:12] for spelling in spellings if spelling)]
        amount_is_a_clue = debits.is_return(debit) or debits.is_unexplained(debit)
        if not (words or families or amount_is_a_clue):
            return None
        amount = debit.returned_amount or -debit.amount
        return MirrorSearch(
            debit_id=debit.id,
            low=amount if debit.returned_amount else amount - _largest_fee(debit),
            high=amount,
            any_of=amount if amount_is_a_clue else None,
            since=debit.booked_on - RETURN_WINDOW,
            until=debit.booked_on,
            customer_ids=sorted(member for head in families for member in items.names.with_branches(head)),
            words=[word.lower() for word in words[:MOST_CLUES]],
        )

    def _numbers(self, debit: Payment) -> set[str]:
        """Any number on a debit may be the check's, since the word before it may be one that we do not know."""
        written = (mention.key for mention in self.cash[debit.id].narration.mentions if not mention.buried)
        return debits.bank_numbers(debit) | {
            key for key in written if len(key) >= SHORTEST_NUMBER and not YEAR.fullmatch(key)
        }

    def _load_mirrored(self, found: Mapping[str, Sequence[str]]) -> dict[str, list[_EarlierReceipt]]:
        ids = [receipt_id for receipt_ids in found.values() for receipt_id in receipt_ids]
        stored = self.books.preload(Receipt, (key for key in ids if key.startswith(Receipt.prefix)))
        lines = self.books.preload(Payment, (stored[key].payment_id if key in stored else key for key in ids))
        receipts = {key: stored[key] if key in stored else as_single_receipt(lines[key]) for key in dict.fromkeys(ids)}
        earlier = {key: _EarlierReceipt(lines[receipt.payment_id], receipt) for key, receipt in receipts.items()}
        live = {
            key
            for key, before in earlier.items()
            if not {before.payment.status, before.receipt.status} & {*_NOT_RETURNABLE}
        }
        return {debit_id: [earlier[key] for key in keys if key in live] for debit_id, keys in found.items()}

    def _load_returned(self, amounts: set[int]) -> dict[int, list[_EarlierReceipt]]:
        if not amounts:
            return {}
        lines = self.books.find(Payment, status="returned", amount__in=amounts, receipt_count=0, processor=None)
        checks = self.books.find(Receipt, status="returned", amount__in=amounts)
        deposits = self.books.preload(Payment, (check.payment_id for check in checks))
        by_amount: dict[int, list[_EarlierReceipt]] = {}
        for before in (
            *(_EarlierReceipt(line, as_single_receipt(line)) for line in lines),
            *(_EarlierReceipt(deposits[check.payment_id], check) for check in checks),
        ):
            by_amount.setdefault(before.receipt.amount, []).append(before)
        return by_amount

    def _load_allocations(self, receipts: list[Receipt]) -> dict[str | None, list[Allocation]]:
        lines, checks = (
            [receipt.id for receipt in receipts if not receipt.stored_id],
            [receipt.id for receipt in receipts if receipt.stored_id],
        )
        found = self.books.find(Allocation, payment_id__in=lines) if lines else []
        found += self.books.find(Allocation, receipt_id__in=checks) if checks else []
        self.books.preload(Invoice, (allocation.invoice_id for allocation in found if allocation.reason == RETURNED))
        by_receipt: dict[str | None, list[Allocation]] = {}
        for allocation in found:
            by_receipt.setdefault(allocation.source_receipt_id, []).append(allocation)
        return by_receipt

    def _standing(self, receipt: Receipt, kind: str = "cash") -> list[Allocation]:
        return [
            allocation
            for allocation in ledger.standing(self._allocations.get(receipt.id, []))
            if allocation.kind == kind
        ]

    def may_be_a_return(self, debit: Payment) -> bool:
        return debits.is_return(debit) or bool(self._mirrored.get(debit.id))

    def amounts(self, debit: Payment) -> set[int]:
        """The amounts of the receipts that this debit may take back."""
        return {-debit.amount, *(earlier.receipt.amount for earlier in self._mirrored.get(debit.id, ()))}

    def touches(self, debit: Payment) -> set[str]:
        """The families whose invoices it may reopen, and the keys of the payers that it may be about."""
        receipts = [earlier.receipt for earlier in self._mirrored.get(debit.id, ())]
        paid_by = (allocation.customer_id for receipt in receipts for allocation in self._standing(receipt))
        families = {self.items.names.head(customer_id) for customer_id in paid_by if customer_id}
        return families.union(*(self.cash[receipt.id].payer_keys for receipt in receipts))

    def review(self, debit: Payment) -> Case:
        """Decides a debit: a proved return, a question for a person, or ordinary money out."""
        worded, best = debits.is_return(debit), self._best_for(debit)
        before_the_opening = debit.booked_on <= (self.books.org.opening_on or date.min)
        options = [_taking_back(debit, tied) for tied in best]
        proved = len(best) == 1 and self._is_proved(debit, best[0])
        ties = tuple(best[0].ties) if best else ()
        if worded and not ties and (checks := list(self._unsplit.taken_back_by(debit))):
            options += checks
            proved = len(options) == 1 and not debits.is_to_a_stranger(debit)
        already_history = before_the_opening and any(tied.earlier.receipt.status == "history" for tied in best)
        if proved and not already_history and debit.id not in self._dismissed:
            return Case(payment=debit, proposals=[self._proposal(options[0], ties)])
        need = _question(debit, options, ties) if (worded or options) and not before_the_opening else None
        return Case(payment=debit, status="money_out", need=need, watch=self._watch(debit))

    def _proposal(self, action: ReturnPayment, ties: tuple[Evidence, ...]) -> Proposal:
        paid_on, plus = self.books.get(Payment, action.payment_id).booked_on, ", plus a fee" if action.fee else ""
        same = Evidence(kind="amount", text=f"It takes back just what came in on {paid_on}{plus}.")
        return Proposal(action=action, origin="proof", rule="return", evidence=(*ties, same))

    def _watch(self, debit: Payment) -> list[str]:
        """The wake keys for a debit whose receipt may be loaded after it."""
        amount = debit.returned_amount or -debit.amount
        if debits.is_return(debit):
            return [wake_keys.original(amount)]
        return wake_keys.recent_original(amount, debit.booked_on) if debit.id in self._sought else []

    def _best_for(self, debit: Payment) -> list[_TiedReceipt]:
        """The earlier receipts with the most evidence of being what this debit takes back."""
        worded, numbers, found = debits.is_return(debit), self._numbers(debit), []
        for earlier in self._mirrored.get(debit.id, ()):
            receipt, fee = earlier.receipt, -debit.amount - earlier.receipt.amount
            if receipt.currency != debit.currency or (receipt.status == "not_receivable" and not worded):
                continue
            ties = self._ties(debit, numbers, self.cash[debit.id], earlier)
            stated = receipt.amount == (debit.returned_amount or -debit.amount)
            days_later = timedelta(0) < debit.booked_on - receipt.booked_on <= USUAL_RETURN
            by_amount = stated and (worded or (days_later and debits.is_unexplained(debit)))
            if ties is not None and (by_amount or (ties and 0 <= fee <= _largest_fee(debit))):
                found.append(_TiedReceipt(earlier, ties, fee))
        return _closest(found)

    def _is_proved(self, debit: Payment, tied: _TiedReceipt) -> bool:
        """Whether the evidence is enough to book the return with no person. More is needed if the bank does not call
        it one."""
        receipt = tied.earlier.receipt
        odd_amount = grain([receipt.amount]) < ROUND
        if not debits.is_return(debit):
            # A check of our own may share a number and a round amount with one that we were paid by.
            may_be_a_refund = debits.says_refund(debit) or self._standing(receipt, "refund")
            return (
                tied.by_number
                and (odd_amount or len(tied.ties) > 1)
                and not tied.fee
                and not may_be_a_refund
                and not debit.payer_name.strip()
            )
        if tied.fee and not debit.returned_amount:
            return tied.by_number
        distinctive = odd_amount or debit.booked_on - receipt.booked_on <= USUAL_RETURN
        return bool(tied.ties) or (distinctive and not debits.is_to_a_stranger(debit))

    def redeposit_of(self, payment: Payment, receipt: Receipt, cash: Cash) -> tuple[Receipt, list[Evidence]] | None:
        """The returned receipt that this one presents again, with the evidence."""
        found = []
        for earlier in self._returned.get(receipt.amount, ()):
            since = receipt.booked_on - earlier.receipt.booked_on
            if earlier.receipt.currency == receipt.currency and timedelta(0) <= since <= RETURN_WINDOW:
                ties = self._ties(payment, _numbers_of(payment, receipt), cash, earlier)
                found += [] if ties is None else [_TiedReceipt(earlier, ties, 0)]
        if len(best := _closest(found)) != 1:
            return None
        ties = best[0].ties
        if said := debits.says_redeposit(payment):
            ties = [*ties, Evidence(kind="reference", text="The bank calls it a redeposit.", quote=said)]
        return (best[0].earlier.receipt, ties) if ties else None

    def as_before(self, cash: Cash, original: Receipt, ties: list[Evidence]) -> Match | None:
        """The match that puts a redeposit where the returned receipt was, if those invoices still have room."""
        moves = self._allocations.get(original.id, ())
        returned = [move for move in moves if move.kind == "cash" and move.reverses_id and move.reason == RETURNED]
        undone = {move.restores_id for move in moves}  # by a return that turned out to be a mistake
        before = [move for move in returned if move.id not in undone]
        short_reasons = {
            move.invoice_id: _SHORT_REASONS[move.reason] for move in moves if move.reason in _SHORT_REASONS
        }
        lines = tuple(
            InvoicePayment(
                invoice_id=move.invoice_id or "", amount=-move.amount, short_reason=short_reasons.get(move.invoice_id)
            )
            for move in before
        )
        still_open = all(self.items.invoice(line.invoice_id).open_amount >= line.amount for line in lines)
        once_each = len({line.invoice_id for line in lines}) == len(lines)
        if not (lines and once_each and still_open) or any(move.currency != cash.currency for move in before):
            return None
        same = amount_evidence(cash, f"is the payment of {original.booked_on}, which the bank returned")
        return Match(rule="redeposit", lines=lines, evidence=(*ties, same))

    def _ties(self, line: Payment, numbers: set[str], cash: Cash, earlier: _EarlierReceipt) -> list[Evidence] | None:
        """The evidence, beyond the amount, that links a line to an earlier receipt. None if something shows that
        they differ."""
        by_number = _tie_by_number(line, numbers, earlier)
        by_payer = self._tie_by_payer(cash, earlier.receipt)
        by_invoice = self._tie_by_invoice(cash, earlier.receipt)
        if by_number is None or by_payer is None or (by_invoice is None and not by_number):
            return None
        return [*by_number, *by_payer, *(by_invoice or ())]

    def _tie_by_payer(self, cash: Cash, receipt: Receipt) -> list[Evidence] | None:
        payer = self.items.payer(cash)
        if payer.sure and receipt.customer_id:
            return (
                list(payer.evidence)
                if self.items.names.head(receipt.customer_id) in self.items.families(payer)
                else None
            )
        before = self.cash[receipt.id]
        same_name = payer.sure and payer.customer_ids == before.named.customer_ids
        if same_name or cash.payer_keys.keys() & before.payer_keys.keys():
            return [Evidence(kind="payer", text="Both carry the same payer.")]
        return []

    def _tie_by_invoice(self, cash: Cash, receipt: Receipt) -> list[Evidence] | None:
        by_key = self.items.named_by(cash)
        named = {invoice.id: invoice for found in by_key.values() for invoice in found}
        paid = [allocation.invoice_id for allocation in self._standing(receipt)] if named else []
        both = [named[invoice_id] for invoice_id in paid if invoice_id in named]
        if paid and not both:
            written = references.resolve(cash.narration, by_key, repairs=False)
            if any(reference.marked and reference.key not in self.cash[receipt.id].keys for reference in written):
                return None
        return [
            Evidence(kind="reference", text=f"It names {invoice.number}, which that payment paid.") for invoice in both
        ]


class _ChecksOfUnsplitDeposits:
    """Release 0.2.0 applied a deposit's checks with no receipts. Each one's cash is what its own decision booked."""

    def __init__(self, items: OpenItems, returns: Sequence[Payment]) -> None:
        self.books, self._checks = items.books, list[Remittance]()
        if returns:
            amounts, since = (
                {-debit.amount for debit in returns},
                min(debit.booked_on for debit in returns) - RETURN_WINDOW,
            )
            used = self.books.find(Remittance, amount__in=amounts, payment_id__ne=None, dated_on__gte=since)
            self._checks = [check for check in used if check.deposit and not check.receipt_id]
        deposits = list(self.books.preload(Payment, (check.payment_id for check in self._checks)))
        self._decisions = self.books.find(Decision, payment_id__in=deposits, status="executed") if deposits else []
        self._cash = (
            ledger.standing(self.books.find(Allocation, payment_id__in=deposits, kind="cash")) if deposits else []
        )

    def taken_back_by(self, debit: Payment) -> Iterator[ReturnPayment]:
        alike = [check for check in self._checks if (check.amount, check.currency) == (-debit.amount, debit.currency)]
        numbered = [check for check in alike if reference_key(check.reference) in debits.bank_numbers(debit)]
        for check in numbered or alike:
            deposit = self.books.get(Payment, check.payment_id or "")
            its = {decision.id for decision in self._decisions if check.id in decision.params.get("remittance_ids", ())}
            cash = tuple(allocation.id for allocation in self._cash if allocation.decision_id in its)
            if cash and deposit.amount != check.amount and deposit.booked_on <= debit.booked_on:
                yield ReturnPayment(debit_id=debit.id, payment_id=deposit.id, allocation_ids=cash)


def line_as_cash(items: OpenItems, line: Payment) -> Cash:
    return items.cash(read_payment(line), abs(line.amount), line.currency, line.booked_on)


def receipt_as_cash(items: OpenItems, payment: Payment, receipt: Receipt) -> Cash:
    """A receipt as `Cash`. A check in a deposit gets only its own payer's name, since the line's text is the bank's."""
    name = " ".join(receipt.payer_name.split())
    narration = read(f"{name}\n", receipt.currency) if payment.receipt_count else read_payment(payment)
    cash = items.cash(narration, receipt.unapplied_amount, receipt.currency, receipt.booked_on)
    if payment.receipt_count:
        narration.mentions, cash.keys = [], set()
    return cash


def _largest_fee(debit: Payment) -> int:
    return min(like_dollars(debits.LARGEST_FEE, debit.currency), -debit.amount // 2)


def _numbers_of(payment: Payment, receipt: Receipt) -> set[str]:
    if receipt.stored_id:
        return {reference_key(receipt.check_number)} if receipt.check_number else set()
    return debits.bank_numbers(payment)


def _tie_by_number(line: Payment, numbers: set[str], earlier: _EarlierReceipt) -> list[Evidence] | None:
    if shared := numbers & _numbers_of(earlier.payment, earlier.receipt):
        return [Evidence(kind="reference", text=f"Both carry the number {min(shared)}.", quote=min(shared))]
    # A return gets a long trace number of its own, but keeps a check's short one.
    ours = debits.labeled_numbers(line)
    theirs = earlier.receipt.check_number if earlier.receipt.stored_id else debits.labeled_numbers(earlier.payment)
    return None if ours and theirs and max(map(len, ours)) < 10 else []


def _closest(found: list[_TiedReceipt]) -> list[_TiedReceipt]:
    def closeness(tied: _TiedReceipt) -> tuple[int, bool]:
        return len(tied.ties), not tied.fee

    most = max(map(closeness, found), default=None)
    return [tied for tied in found if closeness(tied) == most]


def _taking_back(debit: Payment, tied: _TiedReceipt) -> ReturnPayment:
    receipt = tied.earlier.receipt
    return ReturnPayment(debit_id=debit.id, payment_id=receipt.payment_id, receipt_id=receipt.stored_id, fee=tied.fee)


def _question(debit: Payment, options: list[ReturnPayment], ties: tuple[Evidence, ...]) -> Need:
    detail = "Say which payment it returns." if options else "No payment of the last 90 days fits it."
    if not debits.is_return(debit):
        detail = "It mirrors a recent receipt. If the bank took that back, say so; if not, dismiss this."
    return work_items.return_need(debit, detail, [(option.payment_id, option.receipt_id) for option in options], ties)
