"""Looking at a batch of bank lines, oldest first: loading what they point to in bulk, then deciding each in memory."""

from collections.abc import Iterator, Sequence

from msgspec.structs import replace

from settle.books import ledger
from settle.books.books import Reader
from settle.books.decisions import Decision, Proposal
from settle.books.invoice_keys import reference_key
from settle.books.ledger import Allocation
from settle.books.receipts import receipts_of
from settle.books.receivables import Payment, Receipt
from settle.cash.rules import candidates, itemized, proof, receipt_rules
from settle.cash.rules.aging_overlap import AgingOverlap
from settle.cash.rules.applying import ApplyCash
from settle.cash.rules.cases import Case
from settle.cash.rules.inquiry import Context, Inquiry
from settle.cash.rules.open_items import Cash, OpenItems
from settle.cash.rules.payers import PayerNames
from settle.cash.rules.remittance_matching import Remittances
from settle.cash.rules.return_ordering import ReturnOrdering
from settle.cash.rules.returns import FindMirrors, Returns, line_as_cash, receipt_as_cash
from settle.cash.rules.setting_aside import AssignCustomer, Release
from settle.erp.records import FLOAT


def in_order(payments: Sequence[Payment]) -> list[Payment]:
    """By day, with credits first, so that a return comes after what it returns and before a later redeposit."""
    return sorted(payments, key=lambda payment: (payment.booked_on, payment.amount < 0, payment.id))


class Review:
    def __init__(
        self,
        books: Reader,
        names: PayerNames,
        payments: Sequence[Payment],
        find_mirrors: FindMirrors,
        only: str | None = None,
    ) -> None:
        """`only` is the one receipt that a person is asking about."""
        self.books, self.payments, self.items = books, payments, OpenItems(books, names)
        self.postponed: list[Payment] = []
        self.decided = 0  # cases, so far
        credits = [payment for payment in payments if payment.unapplied_amount]
        self.receipts = {
            payment_id: [receipt for receipt in receipts if receipt.unapplied_amount and only in (None, receipt.id)]
            for payment_id, receipts in receipts_of(books, credits).items()
        }
        pairs = [(payment, receipt) for payment in credits for receipt in self.receipts[payment.id]]
        self.cash = {receipt.id: receipt_as_cash(self.items, payment, receipt) for payment, receipt in pairs}
        receipts, seen_before = [receipt for _, receipt in pairs], [payment.id for payment in credits if payment.prior]
        self.context = Context(
            items=self.items,
            remittances=Remittances(self.items, receipts, seen_before),
            returns=Returns(self.items, [line for line in payments if line.amount < 0], receipts, find_mirrors),
            aging=AgingOverlap(self.items),
            deposit_words={line.id: line_as_cash(self.items, line) for line in credits if line.receipt_count > 1},
        )
        self._recall(receipts, seen_before)
        self._load()
        self._take_a_first_look(pairs)

    def _recall(self, receipts: list[Receipt], seen_before: list[str]) -> None:
        """Adds what is already known of these receipts: from their deposit's detail, earlier allocations, and
        people's answers."""
        for receipt in receipts:
            if origin := self.context.remittances.origin(receipt):
                self.cash[receipt.id].customer_id = origin.customer_id
                self.cash[receipt.id].narration.charges = origin.amount - receipt.amount or None
        if not seen_before:
            return
        for allocation in ledger.standing(self.books.find(Allocation, payment_id__in=seen_before, kind="cash")):
            if cash := self.cash.get(allocation.source_receipt_id):
                cash.paid_invoice_ids |= {allocation.invoice_id or ""}
        for decision in self.books.find(Decision, payment_id__in=seen_before, origin="person"):
            receipt_id = decision.params.get("receipt_id") or decision.payment_id or ""
            if decision.action == AssignCustomer.name and receipt_id in self.cash:
                self.cash[receipt_id].customer_id = decision.customer_id
            elif decision.action == Release.name and not decision.params.get("undo"):
                self.context.released.add(receipt_id)

    def _load(self) -> None:
        items, context = self.items, self.context
        remitted = list(context.remittances.cash.values())
        items.load_for(
            [*self.cash.values(), *remitted, *context.returns.cash.values(), *context.deposit_words.values()]
        )
        context.remittances.file()
        paying = (row.number for cash in remitted for row in cash.remitted if row.number and (row.amount or 0) > 0)
        items.load_claims({number for number in paying if not self._is_open(number)})
        in_doubt = (cash for cash in remitted if itemized.unexplained_rows(items, cash))
        items.load_families(head for cash in in_doubt for head in items.families(items.payer(cash)))
        taking_credit = [cash for cash in remitted if any((row.amount or 0) < 0 for row in cash.remitted)]
        items.load_credit(head for cash in taking_credit for head in self._families(cash))

    def _is_open(self, number: str) -> bool:
        return any(invoice.open_amount for invoice in self.items.invoices_under(reference_key(number)))

    def _take_a_first_look(self, pairs: list[tuple[Payment, Receipt]]) -> None:
        """Most receipts name their invoices and add up. Only for the others is all that the payer owes loaded."""
        items, context = self.items, self.context
        unexplained = [
            cash for cash in context.remittances.cash.values() if not itemized.prove(items, cash, items.payer(cash))
        ]
        for _, receipt in pairs:
            cash = self.cash[receipt.id]
            payer = items.payer(cash)
            context.first_look[receipt.id] = payer, (match := proof.outright(items, cash, payer))
            unexplained += [] if match else [cash]
        heads = [head for cash in unexplained for head in self._families(cash)]
        payers = {head for payer, _ in context.first_look.values() for head in items.families(payer)}
        payers.update(head for cash in context.remittances.cash.values() for head in self._families(cash))
        items.load_habits([*payers, *heads])
        items.load_families(heads)
        if self.books.org.opening_on and payers and pairs:
            items.load_settled_in_erp(payers, min(receipt.booked_on for _, receipt in pairs) - FLOAT)
        from_strangers = {cash.amount for cash in unexplained if not items.payer(cash).sure}
        context.same_amount = candidates.open_invoices_by_amount(self.books, from_strangers)

    def _families(self, cash: Cash) -> list[str]:
        """Its payer's, and for a payer who is not certain, those of the invoices that it names."""
        payer = self.items.payer(cash)
        return [*self.items.families(payer), *([] if payer.sure else proof.families_named(self.items, cash))]

    def inquiry(self, payment: Payment, receipt: Receipt) -> Inquiry:
        return Inquiry(self.context, payment, receipt, self.cash[receipt.id])

    def cases(self) -> Iterator[Case]:
        """Decides the batch. Lines that must wait until these cases are committed go to `postponed`; the first line
        never does."""
        returns, in_shadow = self.context.returns, self.books.org.mode == "shadow"
        has_a_return = any(line.amount < 0 and returns.may_be_a_return(line) for line in self.payments)
        ordering = ReturnOrdering() if has_a_return else None
        for payment in self.payments:
            if ordering and self._must_wait(payment, ordering):
                self.postponed.append(payment)
                continue
            for case in self._cases_of(payment):
                self.decided += 1
                yield _with_shadow_keys(case) if in_shadow else case

    def _must_wait(self, payment: Payment, ordering: ReturnOrdering) -> bool:
        returns = self.context.returns
        if payment.amount < 0:
            return returns.may_be_a_return(payment) and ordering.return_waits(
                returns.amounts(payment), returns.touches(payment)
            )
        receipts, touches = self.receipts.get(payment.id, []), set[str]()
        for receipt in receipts:
            touches |= self.items.touches(self.cash[receipt.id])
            if remittance := self.inquiry(payment, receipt).remittance:
                touches |= self.items.touches(self.context.remittances.cash[remittance.id])
        return bool(receipts) and ordering.credit_waits({receipt.amount for receipt in receipts}, touches)

    def _cases_of(self, payment: Payment) -> Iterator[Case]:
        if payment.amount < 0:
            yield self.context.returns.review(payment)
        elif not payment.unapplied_amount:
            yield Case(
                payment=payment, status="applied" if payment.amount else "money_out", customer_id=payment.customer_id
            )
        else:
            cases = [receipt_rules.decide(self.inquiry(payment, receipt)) for receipt in self.receipts[payment.id]]
            yield from cases
            if payment.receipt_count:
                watch = [key for case in cases for key in case.watch]
                yield Case(payment=payment, watch=watch, left=sum(case.left for case in cases))


def _with_shadow_keys(case: Case) -> Case:
    """In shadow mode nothing moves, so only a key stops the same proposal every run."""
    keyed = [replace(proposal, key=f"{case.subject_id}:{_shadow_key(proposal)}") for proposal in case.proposals]
    return replace(case, proposals=keyed)


def _shadow_key(proposal: Proposal) -> str:
    action = proposal.action
    return min(line.invoice_id for line in action.lines) if isinstance(action, ApplyCash) else action.name
