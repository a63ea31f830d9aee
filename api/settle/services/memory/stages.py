"""The run's memory and playbook stages."""

from collections.abc import Sequence

from settle.core import work
from settle.core.cash import inbox
from settle.core.cash.records import ShortPay
from settle.core.collections.records import Dispute
from settle.core.decisions import Approval, Decision, Proposal
from settle.core.memory import episodes, playbooks, profiles, running, watch
from settle.core.memory.episodes import Source
from settle.core.memory.mining import Past
from settle.core.memory.records import Playbook
from settle.core.receivables import Customer, Invoice, Payment
from settle.core.work import WorkItem
from settle.services import executor
from settle.services.executor import OpenBooks
from settle.services.memory import search
from settle.services.pipeline import BATCH, Run, stage
from settle.store import memory as store
from settle.store.session import Session


@stage("memory", woken_by=[Decision, Approval, WorkItem])
def remember(run: Run) -> None:
    """What happens while learning is off is passed over for good."""
    with run.reading() as session:
        length, read = store.progress(session)
        if length == read:
            return
        sources, late_payers = store.news(session, read) if run.org.learning else ([], [])
    sources = [each for each in sources if episodes.source_of(each)]
    run.in_batches(sources, _write_episodes, lambda source: f"remembering {source.id}")
    judged = (each.customer_id for each in sources if episodes.source_of(each) == "verdict")
    customer_ids = sorted({*late_payers, *filter(None, judged)})
    if run.org.mode != "shadow":  # where a proposal is only ever recorded, and so could never be approved
        for start in range(0, len(customer_ids), BATCH):
            _propose_playbooks(run, customer_ids[start : start + BATCH])
    with run.database.session(run.org_id) as session:
        store.keep_progress(session, length)
    if sources or run.full:
        search.keep_indexes(run.database, run.org_id, search.configured())


def _write_episodes(books: OpenBooks, sources: Sequence[Source]) -> None:
    if books.org.learning:
        books.event("episode.remembered")
        store.index_terms(books, [each.id for each in episodes.write(books, sources)])


def _propose_playbooks(run: Run, customer_ids: list[str]) -> None:
    with run.reading() as session:
        earlier: dict[str, list[Playbook]] = {each: [] for each in customer_ids}
        for playbook in session.find(Playbook, customer_id__in=customer_ids):
            earlier[playbook.customer_id].append(playbook)
        pasts = _pasts(session, earlier)
    found = [(key, draft) for key, past in pasts.items() for draft in playbooks.found_in(past, earlier[key], run.today)]
    if found:
        with run.writing() as books:
            for key, draft in found if books.org.learning and books.org.mode != "shadow" else ():
                playbooks.propose(books, key, pasts[key], draft, earlier[key])


def _pasts(session: Session, earlier: dict[str, list[Playbook]]) -> dict[str, Past]:
    ids = list(earlier)
    paid, pasts = store.paid(session, ids), {}
    for key, customer in session.preload(Customer, ids).items():
        # Once a habit has been seen to change, the new one is read from what came after.
        changes = [x.since for x in earlier[key] if x.move == "hold_reminders" and x.status == "suspended"]
        recent = [each for each in paid.get(key, []) if all(each.paid_on >= day for day in changes)]
        pasts[key] = Past(name=customer.name, profile=profiles.profile(recent), paid=paid.get(key, []))
    since = session.today - store.REMEMBERED
    for decision in store.precedents(session, ids):
        pasts[decision.customer_id or ""].decisions.append(decision)
    for short in session.find(ShortPay, customer_id__in=ids, undone=False, paid_on__gte=since):
        pasts[short.customer_id].shorts.append(short)
    for item in session.find(WorkItem, status="dismissed", kind="short_pay", customer_id__in=ids):
        pasts[item.customer_id or ""].dismissed.append(item)
    for dispute in session.find(Dispute, customer_id__in=ids, opened_on__gte=since):
        pasts[dispute.customer_id].disputes.append(dispute)
    return pasts


@stage("playbooks", woken_by=[Playbook, Payment, Invoice, Dispute])
def run_playbooks(run: Run) -> None:
    """Drift is looked for first, so that a playbook never acts on the day that it stops being true."""
    with run.reading() as session:
        if not (active := session.find(Playbook, status="active") if run.org.learning else []):
            return
        paid = store.paid(session, sorted({each.customer_id for each in active if each.move == "hold_reminders"}))
        stops = watch.suspensions(session, active, paid)
    run.submit(stops)
    with run.reading() as session:
        proposals = running.proposals(session, session.find(Playbook, status="active") if stops else active)
    run.in_batches(proposals, _carry_out, lambda proposal: proposal.reason)


def _carry_out(books: OpenBooks, proposals: Sequence[Proposal]) -> list[Decision]:
    """The item that a playbook has dealt with, or sent for approval, needs nobody any more."""
    still = books.preload(Playbook, (each.playbook_id for each in proposals))
    decisions = executor.submit(books, [x for x in proposals if still[x.playbook_id or ""].status == "active"])
    done = [each for each in decisions if each.status in ("executed", "pending")]
    keys = [inbox.cash_key(each.payment_id) for each in done if each.payment_id]
    keys += [(each.key or "").removesuffix(":credit") for each in done if each.rule == "forgive"]
    if keys:
        books.event("work_item.closed")
        work.close_keys(books, keys, "A playbook dealt with it.")
    return decisions
