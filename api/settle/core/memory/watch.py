"""Whether an active playbook still describes its customer."""

from collections.abc import Sequence
from datetime import date, timedelta
from typing import TypeVar

from settle.core.books import Reader
from settle.core.cash.records import ShortPay
from settle.core.collections.records import OPEN_DISPUTE, Dispute, Plan
from settle.core.decisions import Decision, Proposal
from settle.core.memory import drift
from settle.core.memory.drift import Seen
from settle.core.memory.mining import meets
from settle.core.memory.playbooks import StopPlaybook
from settle.core.memory.profiles import Paid
from settle.core.memory.records import Baseline, Playbook
from settle.core.money import format_money
from settle.core.receivables import Invoice

Owned = TypeVar("Owned", Invoice, ShortPay, Decision)
LOOK_BACK = timedelta(90)
MOST_CLAIMS = 3  # in 30 days, unless it was learned from more
SLOW = Baseline(usual=30, spread=5)  # for a customer who had paid too seldom to have one


def suspensions(books: Reader, playbooks: Sequence[Playbook], paid: dict[str, list[Paid]]) -> list[Proposal]:
    ids, today = sorted({each.customer_id for each in playbooks}), books.today
    since = today - LOOK_BACK
    disputes = books.find(Dispute, customer_id__in=ids)
    # An invoice in dispute or on a plan is unpaid for a reason that we know of.
    excused = {each.invoice_id for each in disputes if each.status in OPEN_DISPUTE}
    excused.update(x for plan in books.find(Plan, customer_id__in=ids, status="open") for x in plan.invoice_ids)
    unpaid = _by_customer(books.find(Invoice, customer_id__in=ids, closed_on=None, due_on__lt=today))
    shorts = _by_customer(books.find(ShortPay, customer_id__in=ids, undone=False, paid_on__gte=since))
    decided = _by_customer(books.find(Decision, customer_id__in=ids, decided_on__gte=since, action="unapply_cash"))
    ours = _by_customer(books.find(Decision, customer_id__in=ids, decided_on__gte=since, origin="playbook"))
    found = []
    for each in playbooks:
        key, start = each.customer_id, each.watched_from or each.since
        untouched = [x for x in unpaid.get(key, ()) if x.id not in excused and x.open_amount * 2 > x.amount]
        change = (
            _timing(each, [x for x in paid.get(key, ()) if x.paid_on > start], untouched, start, today)
            or _overruled(
                [x for x in ours.get(key, ()) if x.playbook_id == each.id and x.decided_on >= start],
                decided.get(key, []),
            )
            or _other_short_pays(
                each, [x for x in shorts.get(key, ()) if x.id[4:] > each.id[4:] and x.paid_on >= start]
            )
            or _more_claims(each, [x for x in disputes if x.customer_id == key and x.opened_on > start], today)
        )
        if change:
            stop = StopPlaybook(playbook_id=each.id, status="suspended")
            found.append(
                Proposal(action=stop, origin="rules", rule="drift", reason=change, key=f"drift:{each.id}:{each.seq}")
            )
    return found


def _by_customer(records: Sequence[Owned]) -> dict[str | None, list[Owned]]:
    found: dict[str | None, list[Owned]] = {}
    for each in records:
        found.setdefault(each.customer_id, []).append(each)
    return found


def _timing(playbook: Playbook, paid: list[Paid], unpaid: list[Invoice], start: date, today: date) -> str | None:
    """What was already overdue beyond the habit when the playbook was approved is no change."""
    usual = playbook.baseline or SLOW
    first_due = start - timedelta(max(usual.usual, 0) + 2 * usual.spread)
    seen = [Seen(each.due_on, each.paid_on) for each in paid] + [Seen(each.due_on) for each in unpaid]
    recent = [each for each in seen if each.due_on >= first_due]
    return drift.detect(usual, recent, today, only_unpaid=playbook.move != "hold_reminders")


def _overruled(its: list[Decision], undone: list[Decision]) -> str | None:
    for each in its:
        if each.status == "rejected":
            return f"A person rejected what it proposed: {each.summary}."
        if each.payment_id and any(x.payment_id == each.payment_id and x.id > each.id for x in undone):
            return f"A person undid what it did: {each.summary}."
    return None


def _other_short_pays(playbook: Playbook, shorts: list[ShortPay]) -> str | None:
    last = [each for each in shorts if each.reason != "instalment"][-2:]
    if playbook.move == "forgive" and len(last) == 2 and not any(meets(playbook.condition, each) for each in last):
        return f"The last two short pays were {' and '.join(format_money(x.amount, x.currency) for x in last)}."
    return None


def _more_claims(playbook: Playbook, disputes: list[Dispute], today: date) -> str | None:
    if playbook.move != "credit_claim":
        return None
    if any(each.verdict == "contradicted" for each in disputes):
        return "The carrier's record has contradicted one of the customer's claims."
    recent = sum(each.opened_on > today - timedelta(30) for each in disputes)
    return (
        f"The customer has made {recent} claims in 30 days."
        if recent > max(MOST_CLAIMS, len(playbook.replay))
        else None
    )
