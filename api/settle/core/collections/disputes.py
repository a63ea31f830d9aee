"""A dispute's life: opened, evidence asked for, judged, closed."""

from collections import defaultdict
from collections.abc import Iterator
from datetime import date, timedelta
from typing import ClassVar, Self

from msgspec.structs import replace

from settle.core import ledger
from settle.core.books import Books, Reader
from settle.core.cash.records import ShortPay
from settle.core.collections import letters
from settle.core.collections.arrangements import contacts_of, write_to
from settle.core.collections.judging import ABOUT_DELIVERY, Judgement, judge
from settle.core.collections.records import OPEN_DISPUTE, Delivery, Dispute, DisputeKind, DisputeOutcome
from settle.core.concessions import GiveCredit
from settle.core.decisions import Action, Decision, Edits, Evidence, Proposal, Stakes
from settle.core.errors import Conflict
from settle.core.ledger import Allocation
from settle.core.money import format_money
from settle.core.receivables import Invoice
from settle.core.work import Need, close_keys

WAIT_FOR_CUSTOMER = timedelta(7)
DEDUCTION_LASTS = timedelta(30)
CLAIMS: dict[DisputeKind, tuple[str, str]] = {  # each in words, and the evidence that is asked for
    "damaged": ("damaged goods", "photographs of the damage, the quantity affected, and the signed delivery note"),
    "short": ("a short delivery", "the quantities that you received, and the signed delivery note"),
    "not_delivered": ("goods not delivered", "the delivery address and order that you expected them under"),
    "price": ("the price", "the quote or order that shows the price you expected"),
    "duplicate": ("double billing", "the number of the other invoice"),
    "quality": ("the goods or work supplied", "a description of the fault, with any photographs or reports"),
    "other": ("the invoice", "what you believe is wrong, with any documents that show it"),
}


def _stakes(invoice: Invoice, summary: str, *, mail: bool = False) -> Stakes:
    return Stakes(
        effect="mail" if mail else "note", summary=summary, customer_id=invoice.customer_id, invoice_id=invoice.id
    )


class OpenDispute(Action, frozen=True, kw_only=True):
    name: ClassVar[str] = "open_dispute"

    invoice_id: str
    kind: DisputeKind
    quantity: int | None = None
    amount: int | None = None
    holds_until: date | None = None

    def validate(self, books: Reader) -> Stakes:
        invoice = books.get(Invoice, self.invoice_id)
        if not invoice.open_amount:
            raise Conflict(f"Nothing is open on invoice {invoice.number}.")
        if books.first(Dispute, invoice_id=invoice.id, status__in=OPEN_DISPUTE):
            raise Conflict(f"Invoice {invoice.number} is already in dispute.")
        return _stakes(invoice, f"Open a dispute on {invoice.number} about {CLAIMS[self.kind][0]}")

    def execute(self, books: Books, decision: Decision) -> None:
        invoice = books.get(Invoice, self.invoice_id)
        dispute = Dispute(
            id=books.new_id(Dispute),
            customer_id=invoice.customer_id,
            invoice_id=invoice.id,
            currency=invoice.currency,
            kind=self.kind,
            claimed_quantity=self.quantity,
            claimed_amount=self.amount,
            opened_on=books.today,
            holds_until=self.holds_until,
            message_id=decision.message_id,
        )
        books.put(dispute)


class AboutDispute(Action, frozen=True, kw_only=True):
    dispute_id: str

    def still_open(self, books: Reader) -> tuple[Dispute, Invoice]:
        dispute = books.get(Dispute, self.dispute_id)
        if dispute.status == "closed":
            raise Conflict("This dispute is closed.")
        return dispute, books.get(Invoice, dispute.invoice_id)


class DisputeMail(AboutDispute, frozen=True, kw_only=True):
    paragraph: str = ""

    def edited(self, edits: Edits) -> Self:
        return replace(self, paragraph=letters.own_paragraph(edits))


class RequestEvidence(DisputeMail, frozen=True, kw_only=True):
    name: ClassVar[str] = "request_evidence"

    def validate(self, books: Reader) -> Stakes:
        dispute, invoice = self.still_open(books)
        if dispute.status == "judged" or not invoice.open_amount or not contacts_of(books, invoice.customer_id):
            raise Conflict("There is nothing to ask for, or nobody to ask.")
        return _stakes(invoice, f"Ask for evidence on the dispute of {invoice.number}", mail=True)

    def execute(self, books: Books, decision: Decision) -> None:
        dispute, invoice = self.still_open(books)
        books.update(dispute, status="evidence_asked", asked_on=books.today)
        about, wanted = CLAIMS[dispute.kind]
        text = (
            f"We have noted your query about {about}, and have paused reminders for:",
            letters.listing([invoice]),
            f"So that we can settle it, please reply with {wanted}.",
        )
        write_to(books, decision, "evidence_request", f"About invoice {invoice.number}", [invoice], *text)


class JudgeDispute(AboutDispute, frozen=True, kw_only=True):
    name: ClassVar[str] = "judge_dispute"

    judgement: Judgement

    def validate(self, books: Reader) -> Stakes:
        dispute, invoice = self.still_open(books)
        if judgements(books, [dispute]).get(dispute.id) != self.judgement:
            raise Conflict("The carrier's record or the invoice has changed.")
        return _stakes(invoice, f"Find the claim on {invoice.number} {self.judgement.verdict}")

    def execute(self, books: Books, decision: Decision) -> None:
        found = self.judgement
        changes = {"verdict": found.verdict, "finding": found.finding, "credit": found.credit}
        books.update(self.still_open(books)[0], status="judged", judged_on=books.today, **changes)


class AnswerDispute(DisputeMail, frozen=True, kw_only=True):
    """Tells the customer of a credit, or of the record that contradicts them."""

    name: ClassVar[str] = "answer_dispute"

    credited: int = 0

    def validate(self, books: Reader) -> Stakes:
        dispute = books.get(Dispute, self.dispute_id)
        invoice = books.get(Invoice, dispute.invoice_id)
        if not (self.credited or (dispute.verdict == "contradicted" and invoice.open_amount)):
            raise Conflict("The dispute is no longer as it was judged.")
        if not contacts_of(books, invoice.customer_id):
            raise Conflict("The customer has no working mail address.")
        return _stakes(invoice, f"Tell the customer how the dispute of {invoice.number} was judged", mail=True)

    def execute(self, books: Books, decision: Decision) -> None:
        dispute = books.get(Dispute, self.dispute_id)
        invoice = books.get(Invoice, dispute.invoice_id)
        owed = [invoice] if invoice.open_amount else []
        if self.credited:
            given = f"We have credited {format_money(self.credited, invoice.currency)} on invoice {invoice.number}."
            outcome = f"{dispute.finding} {given}" if dispute.verdict == "backed" else given
        else:
            outcome = f"{dispute.finding} So we cannot give credit. If you have evidence to the contrary, please reply."
        text = (outcome, "This remains due:" if owed else "Nothing remains due on it.", letters.listing(owed))
        write_to(books, decision, "dispute_outcome", f"About invoice {invoice.number}", owed, *text)


class CloseDispute(AboutDispute, frozen=True, kw_only=True):
    name: ClassVar[str] = "close_dispute"

    outcome: DisputeOutcome

    def validate(self, books: Reader) -> Stakes:
        invoice = self.still_open(books)[1]
        return _stakes(invoice, f"Close the dispute of {invoice.number} as {self.outcome}")

    def execute(self, books: Books, decision: Decision) -> None:
        books.update(self.still_open(books)[0], status="closed", closed_on=books.today, outcome=self.outcome)
        close_keys(books, [f"dispute:{self.dispute_id}"], f"The dispute was closed as {self.outcome}.")


def judgements(books: Reader, disputes: list[Dispute]) -> dict[str, Judgement]:
    invoices = books.preload(Invoice, (dispute.invoice_id for dispute in disputes))
    records: dict[str, list[Delivery]] = defaultdict(list)
    for delivery in books.find(Delivery, invoice_id__in=list(invoices), dated_on__lte=books.today) if invoices else ():
        records[delivery.invoice_id].append(delivery)
    credited: dict[str | None, int] = defaultdict(int)
    if records:
        given = books.find(Allocation, invoice_id__in=list(records), kind__in=["credit", "credit_note"])
        for allocation in ledger.standing(given):
            credited[allocation.invoice_id] += allocation.amount
    found = (
        (it.id, judge(it, invoices[it.invoice_id], records[it.invoice_id], credited[it.invoice_id])) for it in disputes
    )
    return {key: judgement for key, judgement in found if judgement}


def deductions(books: Reader) -> list[Proposal]:
    """A short pay whose payer mentions damage is a claim, and is judged like one made by mail."""
    shorts = books.find(ShortPay, reason="damage", undone=False, paid_on__gte=books.today - DEDUCTION_LASTS)
    disputed = (
        {it.invoice_id for it in books.find(Dispute, invoice_id__in=[it.invoice_id for it in shorts])}
        if shorts
        else set()
    )
    invoices = books.preload(Invoice, (short.invoice_id for short in shorts))
    reason = "The payer kept part back, and mentioned damage or a shortage."
    return [
        Proposal(
            action=OpenDispute(invoice_id=short.invoice_id, kind="damaged", amount=short.amount),
            origin="proof",
            rule="deduction",
            reason=reason,
            evidence=(Evidence(kind="payment", text=reason, record_id=short.payment_id),),
            key=f"deduction:{short.id}",
        )
        for short in shorts
        if short.invoice_id not in disputed and invoices[short.invoice_id].open_amount
    ]


def next_steps(books: Reader) -> tuple[list[Proposal], list[Need]]:
    """For each open dispute, what Settle does next, and whether it needs a person."""
    disputes = books.find(Dispute, status__in=OPEN_DISPUTE)
    if not disputes:
        return [], []
    found = judgements(books, disputes)
    # A person's credit on the invoice settles the dispute as well as Settle's own.
    credits = books.find(Decision, invoice_id__in=[dispute.invoice_id for dispute in disputes], action="credit_note")
    credits = [each for each in credits if each.params.get("kind", "credit") == "credit"]
    proposals: list[Proposal] = []
    needs = []
    for dispute in disputes:
        invoice = books.get(Invoice, dispute.invoice_id)
        its = (each for each in reversed(credits) if each.invoice_id == invoice.id and each.id[4:] > dispute.id[4:])
        credit = next((each for each in its if each.status not in ("stale", "shadow")), None)
        for action, key, reason in _steps(dispute, invoice, found.get(dispute.id), credit, books.today):
            evidence = (Evidence(kind="dispute", text=reason, record_id=dispute.id),)
            proposals.append(
                Proposal(
                    action=action,
                    origin="proof",
                    rule="carrier_record" if dispute.id in found else "dispute",
                    reason=reason,
                    evidence=evidence,
                    key=f"dispute:{dispute.id}:{key}",
                    message_id=dispute.message_id,
                    # A claim that only a model saw earns no credit without a person.
                    confidence=0 if dispute.holds_until and isinstance(action, GiveCredit) else None,
                )
            )
        if why := _why_a_person(dispute, credit, books.today):
            needs.append(_need(dispute, invoice, why))
    return proposals, needs


def _steps(
    dispute: Dispute, invoice: Invoice, found: Judgement | None, credit: Decision | None, today: date
) -> Iterator[tuple[Action, str, str]]:
    about = dispute.id
    if credit and credit.status == "executed":
        yield CloseDispute(dispute_id=about, outcome="credited"), "close", credit.summary
        yield AnswerDispute(dispute_id=about, credited=credit.amount), "answer:credited", credit.summary
    elif not invoice.open_amount:
        yield CloseDispute(dispute_id=about, outcome="paid"), "close", "Nothing is open on the invoice any more."
    elif credit:
        return
    elif found and (found.verdict, found.finding, found.credit) != (dispute.verdict, dispute.finding, dispute.credit):
        yield JudgeDispute(dispute_id=about, judgement=found), f"judge:{dispute.seq}", found.finding
    elif found and found.verdict == "backed":
        yield GiveCredit(invoice_id=invoice.id, amount=found.credit), "credit", found.finding
    elif found and found.verdict == "contradicted":
        yield AnswerDispute(dispute_id=about), "answer:contradicted", found.finding
        if today > (dispute.judged_on or today) + WAIT_FOR_CUSTOMER:
            yield CloseDispute(dispute_id=about, outcome="rejected"), "close", found.finding
    elif dispute.status == "opened":
        yield RequestEvidence(dispute_id=about), "ask", "No delivery record settles the claim."


def _why_a_person(dispute: Dispute, credit: Decision | None, today: date) -> str | None:
    if credit:
        return "The credit for it was rejected." if credit.status == "rejected" else None
    if dispute.verdict:
        return dispute.finding if dispute.verdict == "unclear" else None
    if dispute.holds_until:
        return f"Only the model read the mail as a dispute, so reminders resume after {dispute.holds_until}."
    if dispute.kind not in ABOUT_DELIVERY:
        return "No delivery record can settle this kind of claim."
    return "There is still no delivery record for it." if today >= dispute.opened_on + WAIT_FOR_CUSTOMER else None


def _need(dispute: Dispute, invoice: Invoice, why: str) -> Need:
    return Need(
        kind="dispute",
        key=f"dispute:{dispute.id}",
        title=f"Judge the dispute of {invoice.number} about {CLAIMS[dispute.kind][0]}",
        detail=why,
        amount=invoice.open_amount,
        currency=invoice.currency,
        customer_id=invoice.customer_id,
        invoice_id=invoice.id,
        subject_id=dispute.id,
    )
