"""A sync: read a service, commit in batches, and move the cursor last, so that one that dies is simply done again."""

import logging
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from contextlib import closing, suppress
from datetime import UTC, datetime, time, timedelta
from typing import Any, TypeVar
from zoneinfo import ZoneInfo

import msgspec
from msgspec import Struct

from settle.books.people import AGENT
from settle.books.work import Need, close_recovered, raise_needs
from settle.connectors.providers.base import Bank, Connector, Ledger, Processor
from settle.connectors.providers.service_client import Refused, ServiceError, SignedOut
from settle.connectors.rules import bank_feed, ledger_sync, unreadable_records
from settle.connectors.service import sending
from settle.connectors.service.sync_context import Disconnected, Sync
from settle.erp.rules import write_back
from settle.erp.rules.connections import Connection, keep_chart, live
from settle.erp.rules.connector_data import LedgerReading, UnreadableRecord
from settle.erp.rules.reports import last_aging
from settle.erp.rules.steps import apply_steps
from settle.payouts.rules.loading import load_payout_lines, load_payouts
from settle.pipeline import executor
from settle.pipeline.jobs import job
from settle.runtime.errors import Conflict, SettleError, Unavailable
from settle.store import secrets as kept_secrets
from settle.store.database import Database
from settle.store.jobs import Job

log = logging.getLogger(__name__)
T = TypeVar("T")
BATCH = 2_000
OVERLAP = timedelta(minutes=15)  # for clocks that differ, and changes that were slow to show
NAG_AFTER = timedelta(hours=3)  # of failing, before a fault that may pass by itself becomes work


class SyncRequest(Struct, frozen=True, omit_defaults=True):
    connection_id: str | None = None  # None for all
    whole: bool = False  # tie out now, without waiting for tomorrow
    confirmed: bool = False


class SyncResult(Struct, frozen=True, kw_only=True):
    counts: dict[str, int] = {}
    errors: list[str] = []


class NeedsConfirming(Conflict):
    pass


@job("sync", lane=executor.BOOKS_LANE, every=timedelta(minutes=30))
def sync_job(database: Database, started: Job) -> SyncResult:
    request = msgspec.convert(started.params, SyncRequest)
    with database.session(started.org_id, snapshot=True) as session:
        if session.org.loading_import_id:
            return SyncResult(errors=["An import is still loading."])
        # The ERP first, so that a bank line finds its invoice, and the opening balance is known.
        connections = sorted(live(session), key=lambda connection: connection.feed != "ledger")
    counts, errors = Counter[str](), []
    for connection in connections:
        asked = request.connection_id == connection.id
        if asked or (request.connection_id is None and connection.status == "connected"):
            with suppress(Disconnected):
                errors += _attempt(Sync(database, started.org_id, connection), request, counts)
    return SyncResult(counts=dict(+counts), errors=errors)


def _attempt(sync: Sync, request: SyncRequest, counts: Counter[str]) -> list[str]:
    connector: Connector | None = None
    try:
        connector = sync.open()
        with closing(connector.wire):
            if isinstance(connector, Ledger):
                _sync_ledger(sync, connector, request, counts)
            elif isinstance(connector, Bank):
                _sync_bank(sync, connector, counts)
            elif isinstance(connector, Processor):
                _sync_processor(sync, connector, counts)
        return []
    except (Unavailable, Disconnected):
        raise
    except Exception as error:
        words = str(error)
        if not isinstance(error, SettleError):
            log.exception("could not read %s", sync.connection.id)
            words = f"{sync.connection.label} sent something that Settle could not read. See the server's log."
        words = connector.scrubbed(words) if connector else words
        _failed(sync, words, error)
        return [words]


def _sync_ledger(sync: Sync, ledger: Ledger, request: SyncRequest, counts: Counter[str]) -> None:
    connection, began = sync.connection, sync.database.clock()
    sending.resolve_doubts(sync, ledger)
    with sync.reading() as session:
        whole, aging = request.whole or connection.tied_on != session.today, last_aging(session)
        check = ledger_sync.keys_taken_as_open(session, connection) if whole else set()
        to_be_written = ledger_sync.keys_of_waiting_writes(session, connection)
    since = datetime.fromisoformat(connection.cursor["since"]) if connection.cursor else None
    if since is None and aging and aging.as_of:  # taking over from files
        since = datetime.combine(aging.as_of, time(), UTC)
    reading = ledger.changes(None) if whole else LedgerReading()
    if since:
        reading.add(changed := ledger.changes(since))
        # An ERP does not always count a payment as a change to its invoice.
        check |= {part.key for document in changed.documents.values() for part in document.parts}
    if whole or ledger.has_calls_for("writes"):  # or else a backlog would spend the calls that are kept for reading
        check |= to_be_written
    reading.add(ledger.fetch(sorted(check - reading.keys)))
    with sync.reading() as session:
        plan = ledger_sync.plan_reading(session, connection, reading, whole=whole)
    if plan.confirm and not request.confirmed:
        raise NeedsConfirming(plan.confirm)
    for steps in _batches(plan.steps):
        with sync.writing() as books:
            apply_steps(books, steps, connection.id)
    counts.update(plan.counts)
    _set_aside(sync, reading.odd, reading.keys, counts)
    if whole:
        with suppress(Refused):  # a role that may only read receivables can still sync
            chart = ledger.chart()
            with sync.writing() as books:
                keep_chart(books, connection, *chart)
    _synced(sync, {"since": (began - OVERLAP).isoformat()})
    if sending.send_queued(sync, ledger):
        with sync.database.session(sync.org_id) as session:
            sync_job.start(session, AGENT, SyncRequest(connection_id=connection.id))


def _sync_bank(sync: Sync, bank: Bank, counts: Counter[str]) -> None:
    connection, reading = sync.connection, bank.read(sync.connection.cursor)
    if reading is None:  # which of our accounts it is can be told only from its lines
        return
    with sync.writing() as books:
        accounts = bank_feed.take_accounts(books, connection, reading)
        bank_feed.take_removals(books, connection, reading.removed)
        superseded = [old for old in bank_feed.superseded(books, accounts) if old.id != connection.id]
    for old in superseded:
        _retire(sync, old)
    with sync.reading() as session:
        recognised = bank_feed.recognise(session, connection, reading.lines, accounts)
    for lines in _batches(sorted(reading.lines, key=lambda line: line.booked_on)):
        with sync.writing() as books:
            bank_feed.take_lines(books, connection, lines, accounts, recognised)
    with sync.writing() as books:
        books.event("bank_account.covered")
        for account in accounts.values() if reading.current_through else ():
            through = max(day for day in (account.current_through, reading.current_through) if day)
            books.update(account, current_through=through)
    held = len(recognised.held)
    counts.update({"bank lines": len(reading.lines) - held, "bank lines that files had loaded": held})
    _set_aside(sync, reading.odd, {*(line.external_id for line in reading.lines), *reading.removed}, counts)
    _synced(sync, reading.cursor)


def _retire(sync: Sync, old: Connection) -> None:
    """The service bills for a bank login until it is told to drop it, so one that it could not be told of stays."""
    try:
        with suppress(SignedOut):
            connector = Sync(sync.database, sync.org_id, old).open()
            with closing(connector.wire):
                connector.sign_out()
    except ServiceError:
        return
    with sync.writing() as books:
        kept_secrets.forget(books, old.id)
        write_back.disconnect(books, old)


def _sync_processor(sync: Sync, processor: Processor, counts: Counter[str]) -> None:
    with sync.reading() as session:
        now, zone = session.now, ZoneInfo(session.org.timezone)
    reading = processor.read(sync.connection.cursor, now, zone)
    for payouts in _batches(reading.payouts):
        with sync.writing() as books:
            counts["payouts"] += load_payouts(books, payouts).created
    for lines in _batches(reading.lines):
        with sync.writing() as books:
            counts["payout rows"] += load_payout_lines(books, lines, keep_orders=True).created
    read = {payout.external_id for payout in reading.payouts}
    _set_aside(sync, reading.odd, read | {line.other_id or line.external_id for line in reading.lines}, counts)
    _synced(sync, reading.cursor)


def _set_aside(sync: Sync, odd: dict[str, UnreadableRecord], read: Collection[str], counts: Counter[str]) -> None:
    if odd or read:
        with sync.writing() as books:
            unreadable_records.set_aside(books, sync.connection, odd, read)
    counts["set aside"] += len(odd)


def _synced(sync: Sync, cursor: dict[str, Any]) -> None:
    with sync.writing() as books:
        books.event("connection.synced")
        books.update(sync.connection, status="connected", cursor=cursor, synced_at=books.now, error="")
        close_recovered(books, [f"connection:{sync.connection.id}"], "It is syncing again.")


def _failed(sync: Sync, words: str, error: Exception) -> None:
    status = "signed_out" if isinstance(error, SignedOut) else "held" if isinstance(error, NeedsConfirming) else None
    with sync.writing() as books:
        books.event("connection.failed")
        connection = books.update(sync.connection, error=words, **({"status": status} if status else {}))
        if status or connection.synced_at is None or books.now - connection.synced_at > NAG_AFTER:
            raise_needs(books, [_not_syncing(connection)])


def _not_syncing(connection: Connection) -> Need:
    waits = "" if connection.feed == "processor" else " Reminders wait while it is out of date."
    title, key = f"{connection.label} is not syncing", f"connection:{connection.id}"
    return Need(kind="connection", key=key, title=title, detail=connection.error + waits, subject_id=connection.id)


def _batches(items: Sequence[T]) -> Iterator[Sequence[T]]:
    return (items[start : start + BATCH] for start in range(0, len(items), BATCH))
