"""Checking a connection: every call that a sync depends on is tried, and nothing is written, here or there."""

import logging
from collections.abc import Callable, Iterator, Mapping
from contextlib import closing
from datetime import date, datetime, timedelta
from typing import Literal
from zoneinfo import ZoneInfo

import msgspec
from msgspec import Struct

from settle.connectors.providers.base import Bank, Connector, Ledger, Processor
from settle.connectors.providers.processors import REREAD
from settle.connectors.providers.service_client import OutOfCalls, Refused, SignedOut
from settle.connectors.rules import service_totals
from settle.connectors.rules.guides import WHEN_REFUSED
from settle.connectors.service.sync_context import Sync
from settle.erp.rules.connections import Connection, Write
from settle.erp.rules.connector_data import STAMP_LENGTH, STAMP_PREFIX, LedgerReading, UnreadableRecord
from settle.pipeline import executor
from settle.pipeline.jobs import job
from settle.runtime.errors import SettleError, Unavailable
from settle.store.database import Database
from settle.store.jobs import Job

log = logging.getLogger(__name__)
BANK_SILENCE = timedelta(4)


class CheckRequest(Struct, frozen=True):
    connection_id: str


class CheckedStep(Struct, frozen=True):
    name: str
    status: Literal["ok", "warn", "failed"]
    detail: str  # what was found; or what went wrong, and what to do


class Checked(Struct, frozen=True):
    ok: bool  # nothing failed
    steps: list[CheckedStep]


class _Caution(Exception):
    """The call works, and what it showed needs a person."""


Probes = Iterator[tuple[str, Callable[[], str]]]


# In the lane of syncs, since a refresh token that two jobs used at once could be lost.
@job("check_connection", lane=executor.BOOKS_LANE)
def check_job(database: Database, started: Job) -> Checked:
    with database.session(started.org_id, snapshot=True) as session:
        connection = session.get(Connection, msgspec.convert(started.params, CheckRequest).connection_id)
        now, today, zone = database.clock(), session.today, ZoneInfo(session.org.timezone)
    steps: list[CheckedStep] = []
    try:
        connector = Sync(database, started.org_id, connection).open()
        with closing(connector.wire):
            for name, probe in _probes(connector, now, today, zone):
                steps.append(_tried(connector, name, probe))
    except SignedOut as error:
        steps.append(CheckedStep("Signing in", "failed", str(error)))
    except OutOfCalls as error:
        steps.append(CheckedStep("Allowance of calls", "failed", f"{error} Syncs go on by themselves after that."))
    return Checked(ok=all(step.status != "failed" for step in steps), steps=steps)


def _tried(connector: Connector, name: str, probe: Callable[[], str]) -> CheckedStep:
    try:
        return CheckedStep(name, "ok", probe())
    except (SignedOut, OutOfCalls, Unavailable):
        raise
    except _Caution as caution:
        return CheckedStep(name, "warn", connector.scrubbed(str(caution)))
    except Refused as refusal:
        words = f"{str(refusal).rstrip('.')}. {WHEN_REFUSED[connector.service]}"
    except SettleError as error:
        words = f"{error} Check again in a few minutes."
    except Exception:
        log.exception("could not check %s", connector.service)
        words = f"{connector.label} sent something that Settle could not read. See the server's log."
    return CheckedStep(name, "failed", connector.scrubbed(words))


def _probes(connector: Connector, now: datetime, today: date, zone: ZoneInfo) -> Probes:
    if isinstance(connector, Ledger):
        yield from _LedgerProbes(connector, now, today).in_order()
    elif isinstance(connector, Bank):
        yield "Accounts and their lines", lambda: _bank_lines(connector, today)
    elif isinstance(connector, Processor):
        yield "Payouts and their rows", lambda: _payouts(connector, now, zone)


class _LedgerProbes:
    def __init__(self, ledger: Ledger, now: datetime, today: date) -> None:
        self.ledger, self.now, self.today = ledger, now, today
        self.reading: LedgerReading | None = None

    def in_order(self) -> Probes:
        yield "Customers and open documents", self._all_open
        yield "Recent changes", self._recent
        yield "Accounts for write-back", self._chart
        yield "Settings", self._settings
        if (reading := self.reading) is None:
            return
        yield "Total against the ERP's own", lambda: self._total(reading)
        invoice = next((found for found in reading.documents.values() if found.kind == "invoice"), None)
        if invoice:
            yield "Reading an invoice again", lambda: self._again(invoice.key, invoice.number)
            yield "Finding what Settle wrote", lambda: self._look(invoice.customer_key, invoice.currency)
        if invoice and self.ledger.prints_invoices(self.ledger.secrets):
            yield "An invoice's PDF", lambda: f"{len(self.ledger.invoice_pdf(invoice.key)):,} bytes came."

    def _all_open(self) -> str:
        self.reading = reading = self.ledger.changes(None)
        invoices = sum(found.kind == "invoice" and bool(found.open_amount) for found in reading.documents.values())
        return _unless_odd(f"Customers: {len(reading.customers):,}. Open invoices: {invoices:,}.", reading.odd)

    def _recent(self) -> str:
        return f"Records changed in the last day: {len(self.ledger.changes(self.now - timedelta(1)).keys):,}."

    def _chart(self) -> str:
        try:
            accounts, items = self.ledger.chart()
        except Refused as refusal:
            raise _Caution(f"Only write-back needs these. {refusal} {WHEN_REFUSED[self.ledger.service]}") from None
        return f"Bank accounts: {len(accounts):,}. Places to book a credit: {len(items):,}."

    def _settings(self) -> str:
        if warnings := self.ledger.warnings():
            raise _Caution(" ".join(warnings))
        return "None is in the way."

    def _total(self, reading: LedgerReading) -> str:
        read = service_totals.net_receivables(reading.documents.values())
        through = max([self.today, *(document.issued_on for document in reading.documents.values())])
        if untied := service_totals.why_untied(self.ledger.label, read, self.ledger.receivables(through)):
            raise _Caution(untied)
        return f"Open invoices less credit come to {service_totals.in_words(read)}, as its receivables do."

    def _again(self, key: str, number: str) -> str:
        if key not in self.ledger.fetch([key]).documents:
            raise Refused(f"Invoice {number} is listed, and cannot be read by its id", "", 404)
        return f"Invoice {number} was read by its id."

    def _look(self, customer_key: str, currency: str) -> str:
        """Checks that searching by reference works, by searching for one that no write has."""
        for kind in ("payment", "credit"):
            nothing = Write(
                id="",
                connection_id="",
                kind=kind,
                stamp=STAMP_PREFIX.ljust(STAMP_LENGTH, "0"),
                summary="",
                customer_key=customer_key,
                dated_on=self.today,
                currency=currency,
                total=0,
                parts=(),
                before=(),
                posting_ids=(),
                queued_on=self.today,
            )
            if self.ledger.look(nothing).exists:
                raise Refused("A search for one reference found a record with another. Leave write-back off", "", 409)
        return "Payments and credits can be searched by reference. Writing was not tried."


def _bank_lines(bank: Bank, today: date) -> str:
    if (reading := bank.read({})) is None:
        raise _Caution(f"{bank.label} is still fetching the bank's history. Check again in a few minutes.")
    if not reading.accounts:
        raise _Caution("No checking or savings account was shared. Connect again, and tick the one that is paid into.")
    names = ", ".join(account.name for account in reading.accounts)
    if reading.current_through and today - reading.current_through > BANK_SILENCE:
        raise _Caution(
            f"The bank last answered on {reading.current_through}. Import its statement until it does again."
        )
    return _unless_odd(f"Booked lines in {names}: {len(reading.lines):,}.", reading.odd)


def _payouts(processor: Processor, now: datetime, zone: ZoneInfo) -> str:
    reading = processor.read({"since": int((now - REREAD).timestamp())}, now, zone)
    if untied := service_totals.untied_payouts(reading):
        raise _Caution(f"The rows of {', '.join(untied[:5])} do not sum to the payout. Import its report for that day.")
    counts = f"Payouts in the last {REREAD.days} days: {len(reading.payouts):,}. Rows: {len(reading.lines):,}"
    return _unless_odd(f"{counts}, which sum to their payouts.", reading.odd)


def _unless_odd(words: str, odd: Mapping[str, UnreadableRecord]) -> str:
    if first := next(iter(odd.values()), None):
        raise _Caution(f"{words} Set aside as work: {len(odd):,}, such as {first.title}. {first.why}")
    return words
