"""The run's cash stage."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import partial
from itertools import count
from operator import attrgetter
from typing import Any

from msgspec.structs import replace

from settle.books import work
from settle.books.decisions import Decision
from settle.books.exchange_rates import ExchangeRate
from settle.books.org import Org, like_dollars
from settle.books.people import AGENT
from settle.books.receipts import as_single_receipt
from settle.books.receivables import CreditNote, Customer, Invoice, Payment, Receipt, Remittance
from settle.cash import store
from settle.cash.records import Belief, Refund, ShortPay
from settle.cash.rules import cases, deposits, late_advice, refunds, small_balances, undoing, wake_keys
from settle.cash.rules.cases import Case
from settle.cash.rules.debits import LARGEST_FEE
from settle.cash.rules.open_items import OpenItems
from settle.cash.rules.payers import PayerNames
from settle.cash.rules.review import Review, in_order
from settle.pipeline import executor
from settle.pipeline.executor import OpenBooks
from settle.pipeline.jobs import companion
from settle.pipeline.run import Paused, Run, stage
from settle.store import jobs, progress
from settle.store.database import Database
from settle.store.jobs import Job
from settle.store.pages import page
from settle.store.session import Session

PASSES = 3  # what one line proves or teaches can settle a line that came before it
LINES_AT_ONCE = 5_000
REGROUPINGS = 2  # a deposit may be made whole, and then split by the file that replaces its detail
RETURNABLE = ("new", "applied", "unapplied", "unidentified", "history", "not_receivable")
SELF_EVIDENT = ("reference_and_amount", "remittance")  # rules whose proof no invoice that comes later can weaken
DIRECTORIES_KEPT = 8
_directories: dict[str, tuple[bytes | None, PayerNames]] = {}


def directory(session: Session) -> PayerNames:
    """Kept between runs, because sorting every customer's name costs more than applying one payment."""
    version, kept = store.customers_version(session), _directories.pop(session.org_id, None)
    if kept is None or version is None or kept[0] != version:
        kept = version, PayerNames(store.parties(session))
    _directories[session.org_id] = kept
    for org_id in list(_directories)[:-DIRECTORIES_KEPT]:
        _directories.pop(org_id, None)
    return kept[1]


def review(session: Session, payments: Sequence[Payment], only: str | None = None) -> Review:
    return Review(session, directory(session), payments, partial(store.find_mirrors, session), only)


def find_receipts(session: Session, words: str | None, debit: Payment | None, limit: int) -> list[Receipt]:
    """For a person who is looking for one, perhaps to link a debit to it."""
    where: dict[str, Any] = {"amount__gt": 0, "status__in": RETURNABLE if debit else None}
    if debit:
        where |= {"currency": debit.currency, "booked_on__lte": debit.booked_on}
    if debit and not words:
        where |= {
            "amount__lte": -debit.amount,
            "amount__gt": max(-debit.amount - like_dollars(LARGEST_FEE, debit.currency) - 1, 0),
        }
    asked: dict[str, Any] = {
        "limit": limit,
        "cursor": None,
        "sort": "-amount" if debit and not words else "-booked_on",
        "q": words,
    }
    lines = page(session, Payment, receipt_count=0, **asked, **where).items
    checks = page(session, Receipt, withdrawn=False, **asked, **where).items
    found = sorted(
        [*map(as_single_receipt, lines), *checks], key=attrgetter(asked["sort"].removeprefix("-"), "id"), reverse=True
    )
    return found[:limit]


@stage(
    "cash", woken_by=[Payment, Invoice, CreditNote, Customer, Remittance, Belief, Refund, ShortPay, Org, ExchangeRate]
)
def apply_cash(run: Run) -> None:
    """Decides every new bank line, and every waiting one that a change may have explained."""
    with run.reading() as session:
        first = backlog = store.backlog(session)
        if first.here == first.last and not first.any_new:
            return
        due = store.due(session, first)
        stranded = store.short_pays_on_void_invoices(session, due) if due else []
    if stranded:
        with run.writing() as books:
            books.event("short_pay.undone")
            undoing.end_short_pays(books, stranded)
    any_were_due = bool(due)
    for passes in range(1, PASSES + 1):
        _review(run, due)
        if not due or passes == PASSES:
            break
        with run.reading() as session:
            backlog = replace(store.backlog(session), last=backlog.here)
            due = store.due(session, backlog)
    if first.loose_ends or backlog.loose_ends:
        _settle_loose_ends(run, first.last.seq if first.last else 0)
    if not any_were_due:
        with run.database.session(run.org_id) as session:
            progress.keep_mark(session, "cash", backlog.here, backlog.settings)
        return
    with run.writing() as books:
        if unfinished := cases.close_review(books, backlog.here.seq, backlog.here.on):
            store.keep_watches(books, dict.fromkeys(unfinished, (wake_keys.ANYTHING,)))
        progress.keep_mark(books, "cash", backlog.here, backlog.settings)


def _review(run: Run, due: list[str]) -> None:
    size = LINES_AT_ONCE
    while due:
        decided, postponed = _decide(run, due[:size])
        due = [*(payment.id for payment in postponed), *due[size:]]
        # Where returns hold most lines back, looking at them all again for every few would be quadratic.
        size = min(LINES_AT_ONCE, 100 + 20 * decided) if postponed else LINES_AT_ONCE


def _decide(run: Run, ids: list[str]) -> tuple[int, list[Payment]]:
    """Decides and commits these lines. Gives the number of cases, and the lines that must wait. Deposits are first
    split, or rejoined where their detail is gone."""
    attempts = count()
    while True:
        with run.reading() as session:
            lines = in_order(store.still_due(session, ids))
            orphaned = deposits.without_detail(session, lines)
            splits = deposits.find_splits(session, directory(session), lines)
            if not (orphaned or splits) or next(attempts) == REGROUPINGS:
                batch = review(session, lines)
                run.keep_apart(session)
                run.in_batches(batch.cases(), _commit, _describe)
                return batch.decided, batch.postponed
        run.in_batches(orphaned, deposits.rejoin, _describe_line)
        run.in_batches(splits, deposits.split, lambda split: _describe_line(split.payment))


def _commit(books: OpenBooks, batch: Sequence[Case]) -> list[Decision]:
    decisions, watches = cases.record(books, batch, executor.submit)
    if watches:
        store.keep_watches(books, watches)
    return decisions


def _describe(case: Case) -> str:
    return _describe_line(case.payment)


def _describe_line(line: Payment) -> str:
    return f"the bank line {line.external_id} of {line.booked_on}"


def _settle_loose_ends(run: Run, since: int) -> None:
    """Links refunds that the bank has now paid, forgives small balances, and compares remittances that came after
    their cash."""
    with run.reading() as session:
        unpaid = session.find(Refund, debit_id=None, canceled=False)
        paid = list(refunds.debits_that_paid(OpenItems(session, directory(session)), unpaid)) if unpaid else []
        forgiven = small_balances.proposals(session, store.open_short_pays(session, since))
        late = list(late_advice.find(session, session.find(Remittance, seq__gt=since, payment_id=None)))
    run.submit([*paid, *forgiven])
    run.in_batches(late, late_advice.record, lambda found: f"the remittance {found.advice.external_id}")


@stage("approvals", woken_by=[Invoice])
def close_settled_short_pays(run: Run) -> None:
    """Late in the run, so that what a playbook has just forgiven never waits for a person."""
    with run.reading() as session:
        keys = store.settled_short_pays(session)
    if keys:
        with run.writing() as books:
            books.event("work_item.closed")
            work.close_keys(books, keys, "The invoice is settled.")


@companion(lane=executor.BOOKS_LANE)
def apply_latecomers(database: Database, running: Job, length: int, ticks: Iterator[None]) -> None:
    """A payment that names its invoices and adds up is applied at once, though a long sync, import or run has the
    lane. Any other waits for its own run, and so for the evidence that the long job may bring."""
    seen = None
    for _ in ticks:
        with database.session(running.org_id, snapshot=True) as session:
            org = session.org
            if not org.business_clock.runs_by_itself or org.paused or org.mode == "shadow" or org.loading_import_id:
                continue
            if seen is None:  # the lines that came before a run are its own work, unless they are behind a backlog
                is_own = running.kind == executor.RUN and session.count(Payment, status="new") < LINES_AT_ONCE
                seen = length if is_own else 0
            arrived, seen = store.latecomers(session, seen), session.length
        if arrived:
            with suppress(Paused):
                _apply_self_evident(Run(database, running.org_id, [Payment.table]), arrived)


def _apply_self_evident(run: Run, ids: list[str]) -> None:
    """One at a time, so that none is decided on top of a case that is then left for later."""
    for payment_id in ids:
        with run.reading() as session:
            lines = store.still_due(session, [payment_id])
            is_a_deposit = deposits.find_splits(session, directory(session), lines)
            found = [] if is_a_deposit else list(review(session, lines).cases())
        if found and all(map(_is_self_evident, found)):
            with run.writing() as books:
                if not books.org.loading_import_id:
                    _commit(books, found)
    with run.database.session(run.org_id) as session:
        jobs.note_changes(session, executor.RUN, AGENT, executor.BOOKS_LANE, run.changed)


def _is_self_evident(case: Case) -> bool:
    return len(case.proposals) == 1 and case.proposals[0].rule in SELF_EVIDENT and not (case.need or case.left)
