"""The payouts stage: total each payout's report, mend broken links, match the bank's credits, then check the rest."""

from collections.abc import Sequence
from functools import partial

from settle.core import work
from settle.core.books import Books
from settle.core.cash.inbox import cash_key
from settle.core.decisions import Decision, Proposal
from settle.core.fees.records import FeeContract
from settle.core.payouts import credits, links, makeup
from settle.core.payouts.matching import EARLIEST, LATEST, match
from settle.core.payouts.narration import Narration, Payers
from settle.core.payouts.providers import BANK_NAMES
from settle.core.payouts.records import Mark, MerchantEntry, Payout, PayoutLine, Provider, Span
from settle.core.payouts.verdicts import Verdict
from settle.core.receivables import Payment
from settle.core.work import Need, WorkItem
from settle.services.payouts import checking
from settle.services.pipeline import BATCH, Run, stage
from settle.store import chain
from settle.store import payouts as queries
from settle.store.session import Session

_CREDIT_KEYS = (links.credit_key(""), links.missing_key(""))


@stage("payouts", woken_by=[Payout, PayoutLine, MerchantEntry, Payment, FeeContract])
def reconcile_payouts(run: Run) -> None:
    with run.reading() as session:
        if not (providers := session.find(Provider)):
            return
        reached = Mark(chain.head(session).length, run.today)
    reversals = {each.id: _total_and_mend(run, each) for each in providers}
    _match_credits(run)
    for provider in providers:
        checking.check(run, provider, reached, must_mark=reversals[provider.id])


def _total_and_mend(run: Run, provider: Provider) -> bool:
    """Says whether it met reversals, which only the mark keeps it from meeting again."""
    since, name = provider.since(provider.reconciled), provider.name
    with run.reading() as session:
        keys = {*queries.unseen(session, "payout_lines", "payout_external_id", name, since)}
        keys.update(queries.unseen(session, "payouts", "external_id", name, since))
        reversed_lines = {each.payment_id for each in queries.with_reversals(session, name, since)}
    ordered = sorted(keys)
    for start in range(0, len(ordered), BATCH):
        some = ordered[start : start + BATCH]
        with run.reading() as session:
            sums = queries.sums(session, name, some)
        with run.writing() as books:
            makeup.take_in(books, name, some, sums)
    if keys or reversed_lines:
        with run.reading() as session:
            changed = session.find(Payout, provider=name, seq__gt=since.seq, payment_id__ne=None)
            undo = _broken_links(session, {each.payment_id for each in changed} | reversed_lines)
        run.submit(undo)
    return bool(reversed_lines)


def _broken_links(session: Session, payment_ids: set[str | None]) -> list[Proposal]:
    lines, linked = session.preload(Payment, payment_ids), dict[str, list[Payout]]()
    for payout in session.find(Payout, payment_id__in=list(lines)):
        linked.setdefault(payout.payment_id or "", []).append(payout)
    matches = session.preload(Decision, (each[0].match_id for each in linked.values()))
    return [
        Proposal(
            action=links.UnmatchPayouts(payment_id=line_id),
            origin="rules",
            reason=why,
            key=f"payout-unmatch:{payouts[0].match_id}",
        )
        for line_id, payouts in linked.items()
        if (why := links.why_broken(lines[line_id], payouts, matches[payouts[0].match_id or ""]))
    ]


def open_payouts(session: Session) -> list[Payout]:
    return session.find(Payout, payment_id=None, withdrawn=False, failed=False, paid_on__lte=session.today)


def judge(session: Session, waiting: Sequence[Payout], lines: Sequence[Payment]) -> list[Verdict]:
    """What the evidence says of each of these credits that is a provider's."""
    if not lines:
        return []
    paying = [
        each.name for each in session.find(Provider) if session.first(Payout, provider=each.name, withdrawn=False)
    ]
    names = {name: [name, *BANK_NAMES.get(name, ())] for name in paying}
    for contract in session.find(FeeContract, provider__in=paying, withdrawn=False):
        names[contract.provider] += contract.bank_names
    payers = Payers(names)
    if not (days := [each.booked_on for each in lines if payers.of(Narration(each))]):
        return match(lines, waiting, payers)
    payers = Payers(names, queries.customers_named_like(session, [name for each in names.values() for name in each]))
    near = session.find(Payout, paid_on__gte=min(days) - LATEST, paid_on__lte=max(days), withdrawn=False)
    return match(lines, [*waiting, *(each for each in near if each.payment_id or each.failed)], payers)


def _match_credits(run: Run) -> None:
    with run.reading() as session:
        waiting = open_payouts(session)
        days = [each.paid_on for each in waiting]
        lines = queries.open_credits(session, Span(min(days) - EARLIEST, max(days) + LATEST) if days else None)
        verdicts = judge(session, waiting, lines)
    run.submit([credits.proposal(each) for each in verdicts if each.rule])
    opening = run.org.opening_on
    doubts = [
        each
        for each in verdicts
        if each.doubt and each.credit.unapplied_amount and not (opening and each.credit.booked_on <= opening)
    ]
    ours = {each.credit.id for each in verdicts}
    others = [each for each in lines if each.id not in ours]
    with run.reading() as session:
        keys = [links.credit_key(each.credit.id) for each in doubts]
        dismissed = {item.payment_id for item in session.find(WorkItem, key__in=keys, status="dismissed")}
        unsettled = session.find(Payout, payment_id=None, withdrawn=False)
    live = [each for each in verdicts if each.rule] + [each for each in doubts if each.credit.id not in dismissed]
    covered = {payout_id for each in live for payout_id in credits.spoken_for(each)}
    missing = credits.missing(unsettled, covered, others, run.today)
    needs = [credits.credit_exception(each) for each in doubts]
    lines_of = {each.credit.id: each.credit for each in doubts}
    unclaimed = [need for need in needs if lines_of[need.payment_id or ""].status != "payout"]
    run.in_batches(unclaimed, partial(_claim, lines_of), lambda need: need.title)
    run.in_batches([each for each in others if each.status == "payout"], _hand_back, lambda each: each.external_id)
    stale = [each for each in unsettled if each.status != links.status_of(each, run.today)]
    run.in_batches(stale, _restate, lambda each: f"payout {each.external_id}")
    checking.keep(run, needs + missing, lambda item: item.key.startswith(_CREDIT_KEYS))


def _claim(seen: dict[str, Payment], books: Books, needs: Sequence[Need]) -> None:
    """A provider's credit is ours to explain even when it is unmatched, so that it has one work item and not two."""
    lines = books.preload(Payment, (need.payment_id for need in needs))
    claimed = [line for line in lines.values() if line.seq == seen[line.id].seq]
    books.event("payment.taken_for_a_payout")
    for line in claimed:
        books.update(line, status="payout", customer_id=None)
    work.close_keys(books, (cash_key(line.id) for line in claimed), "It is from a processor or platform.")
    work.raise_needs(books, [need for need in needs if lines[need.payment_id or ""] in claimed])


def _hand_back(books: Books, lines: Sequence[Payment]) -> None:
    books.event("payment.released")
    for line in books.preload(Payment, (each.id for each in lines)).values():
        if line.status == "payout" and line.unapplied_amount:
            books.update(line, status="new")


def _restate(books: Books, payouts: Sequence[Payout]) -> None:
    books.event("payouts.restated")
    for payout in books.preload(Payout, (each.id for each in payouts)).values():
        books.update(payout, status=links.status_of(payout, books.today))
