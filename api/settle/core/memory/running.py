"""What the active playbooks propose today. Each is data: the move's function reads its condition and its bounds."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from datetime import timedelta
from functools import cached_property
from typing import ClassVar

from msgspec.structs import replace

from settle.core import work
from settle.core.books import Books, Reader
from settle.core.cash import inbox
from settle.core.cash.applying import ApplyCash, oldest_first
from settle.core.cash.records import ShortPay
from settle.core.collections.answers import AttachPo
from settle.core.collections.arrangements import PlaceHold
from settle.core.collections.disputes import judgements
from settle.core.collections.records import OPEN_DISPUTE, Dispute
from settle.core.concessions import GiveCredit
from settle.core.decisions import Action, Decision, Evidence, Proposal, Stakes
from settle.core.errors import Conflict
from settle.core.memory.mining import meets
from settle.core.memory.records import Move, Playbook
from settle.core.money import format_money
from settle.core.receivables import Invoice, Payment
from settle.core.work import WorkItem

NAMES_NOTHING = ("several_fit", "luck", "nothing_fits")
BEFORE_DUE = timedelta(7)  # a hold is placed ahead of any reminder
Step = tuple[Action, str]  # and its key


class LeaveToCollect(Action, frozen=True, kw_only=True):
    name: ClassVar[str] = "leave_to_collect"

    short_pay_id: str

    def validate(self, books: Reader) -> Stakes:
        short = books.get(ShortPay, self.short_pay_id)
        if short.undone:
            raise Conflict("The payment was taken off the invoice.")
        summary = f"Leave {format_money(short.amount, short.currency)} paid short to be collected"
        return Stakes(effect="note", summary=summary, customer_id=short.customer_id, invoice_id=short.invoice_id)

    def execute(self, books: Books, decision: Decision) -> None:
        work.close_keys(books, [inbox.short_key(books.get(ShortPay, self.short_pay_id))], decision.reason)


class Open:
    """What is open for the playbooks' customers, each kind loaded once and only if some move asks."""

    def __init__(self, books: Reader, playbooks: Sequence[Playbook]) -> None:
        self.books, self.customer_ids = books, sorted({each.customer_id for each in playbooks})

    @cached_property
    def invoices(self) -> dict[str, list[Invoice]]:
        found = defaultdict(list)
        for each in self.books.find(Invoice, customer_id__in=self.customer_ids, closed_on=None):
            if each.posted_on <= self.books.today:
                found[each.customer_id].append(each)
        return found

    @cached_property
    def items(self) -> dict[tuple[str, str | None], list[WorkItem]]:
        found = defaultdict(list)
        for each in self.books.find(
            WorkItem, kind__in=["cash", "short_pay"], status="open", customer_id__in=self.customer_ids
        ):
            found[each.kind, each.customer_id].append(each)
        self.books.preload(Payment, (each.payment_id for group in found.values() for each in group))
        self.books.preload(ShortPay, (each.subject_id for group in found.values() for each in group))
        return found

    @cached_property
    def disputes(self) -> list[Dispute]:
        return self.books.find(Dispute, customer_id__in=self.customer_ids, status__in=OPEN_DISPUTE)

    @cached_property
    def sent_with_po(self) -> set[str | None]:
        ids = [each.id for group in self.invoices.values() for each in group if each.po_number]
        return {
            x.invoice_id for x in self.books.find(Decision, invoice_id__in=ids, action=AttachPo.name, status="executed")
        }


def _within(playbook: Playbook, amount: int, currency: str) -> bool:
    return currency == playbook.bounds.currency and 0 < amount <= (playbook.bounds.most or 0)


def _hold_reminders(playbook: Playbook, now: Open) -> Iterator[Step]:
    for each in now.invoices[playbook.customer_id]:
        until = each.due_on + timedelta(playbook.bounds.days or 0)
        if each.due_on - BEFORE_DUE <= now.books.today <= until:
            hold = PlaceHold(customer_id=each.customer_id, invoice_ids=(each.id,), until=until)
            yield hold, f"playbook:{playbook.id}:{playbook.watched_from}:{each.id}"


def _attach_po(playbook: Playbook, now: Open) -> Iterator[Step]:
    for each in now.invoices[playbook.customer_id]:
        if each.po_number and each.id not in now.sent_with_po:
            yield AttachPo(customer_id=each.customer_id, invoice_ids=(each.id,)), f"playbook:po:{each.id}"


def _apply_oldest_first(playbook: Playbook, now: Open) -> Iterator[Step]:
    items = (each for each in now.items["cash", playbook.customer_id] if each.data["cause"] in NAMES_NOTHING)
    unnamed = (x.payment_id or "" for x in items if all(each.kind != "reference" for each in x.evidence))
    invoices = now.invoices[playbook.customer_id]
    for payment in sorted((now.books.get(Payment, each) for each in unnamed), key=lambda x: (x.booked_on, x.id)):
        if payment.manual or payment.unapplied_amount != payment.amount:
            continue
        lines, whole = oldest_first(invoices, payment.amount, payment.currency, payment.booked_on)
        if (
            lines
            and (whole or not playbook.bounds.whole_invoices)
            and _within(playbook, payment.amount, payment.currency)
        ):
            used = {line.invoice_id: line.amount for line in lines}
            invoices = [replace(each, open_amount=each.open_amount - used.get(each.id, 0)) for each in invoices]
            yield ApplyCash(payment_id=payment.id, lines=lines), f"playbook:oldest:{payment.id}:{payment.seq}"


def short_pays(playbook: Playbook, now: Open) -> list[ShortPay]:
    """Those that wait for a person."""
    return [now.books.get(ShortPay, each.subject_id or "") for each in now.items["short_pay", playbook.customer_id]]


def _covered(playbook: Playbook, now: Open) -> Iterator[ShortPay]:
    return (
        x for x in short_pays(playbook, now) if meets(playbook.condition, x) and _within(playbook, x.amount, x.currency)
    )


def _forgive(playbook: Playbook, now: Open) -> Iterator[Step]:
    for each in _covered(playbook, now):
        yield GiveCredit(invoice_id=each.invoice_id, amount=each.amount, kind=each.credit_kind), each.credit_key


def _leave_to_collect(playbook: Playbook, now: Open) -> Iterator[Step]:
    return ((LeaveToCollect(short_pay_id=each.id), f"playbook:leave:{each.id}") for each in _covered(playbook, now))


def _credit_claim(playbook: Playbook, now: Open) -> Iterator[Step]:
    """Never one that the carrier's record contradicts, or that only a model saw."""
    claims = [x for x in now.disputes if (x.customer_id, x.kind) == (playbook.customer_id, playbook.condition.kind)]
    judged = judgements(now.books, claims) if claims else {}
    for each in claims:
        amount = each.claimed_amount or 0
        left_to_people = each.id not in judged or judged[each.id].verdict == "unclear"
        if left_to_people and not each.holds_until and _within(playbook, amount, each.currency):
            yield GiveCredit(invoice_id=each.invoice_id, amount=amount), each.credit_key


_MOVES: dict[Move, Callable[[Playbook, Open], Iterator[Step]]] = {
    "hold_reminders": _hold_reminders,
    "attach_po": _attach_po,
    "apply_oldest_first": _apply_oldest_first,
    "forgive": _forgive,
    "leave_to_collect": _leave_to_collect,
    "credit_claim": _credit_claim,
}


def proposals(books: Reader, playbooks: Sequence[Playbook]) -> list[Proposal]:
    now = Open(books, playbooks)
    return [
        Proposal(
            action=action,
            origin="playbook",
            rule=each.move,
            reason=f"Playbook: {each.title}",
            evidence=(Evidence(kind="playbook", text=each.title, record_id=each.id),),
            key=key,
            playbook_id=each.id,
        )
        for each in playbooks
        for action, key in _MOVES[each.move](each, now)
    ]
