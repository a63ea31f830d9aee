"""Reading a file with what the organization has said of its layout, and working out what it would change."""

from collections.abc import Collection
from itertools import chain
from typing import Any

from msgspec.structs import replace

from settle.advices.rules import look_up
from settle.bank.rules.accounts import named_account, same_number
from settle.books.books import Books, Reader
from settle.books.exchange_rates import RateSource
from settle.books.import_plan import ImportPlan, PlanPart
from settle.books.money import EXPONENTS
from settle.books.receivables import BankAccount
from settle.books.stated_rates import in_home_terms, record_likely_rates
from settle.erp.rules import aging
from settle.fees.rules.loading import load_settlement_lines
from settle.files import reader
from settle.files.detail.on_books import OnBooks
from settle.files.options import Mapping, Options, Unclear
from settle.files.parsed import Parsed
from settle.files.rows import AgingFile
from settle.files.tables.table import merged
from settle.imports import store
from settle.imports.records import Import, SavedMapping
from settle.imports.rules import bank, locked_periods, remittances, supporting_files
from settle.imports.rules.withdrawing import withdraw_import
from settle.payouts.rules.loading import load_merchant_entries
from settle.rates.files import holds_rates
from settle.runtime.errors import Conflict, Invalid
from settle.store.database import Database

_RATES_GO_ELSEWHERE = "The file holds exchange rates. Load it under Settings, Exchange rates, or with `settle rates`."


class ImportReader:
    """Reads a file with the organization's saved mappings. It loads those first, so that no transaction is open
    while it parses."""

    def __init__(self, database: Database, books: Reader, options: Options) -> None:
        self._database, self._org_id, self._home = database, books.org_id, books.org.currency
        self.options = replace(options, currency=options.currency or books.org.currency)
        self._account, self._saved = _scope(books, options), books.find(SavedMapping, forgotten=False)
        self._accounts = [] if options.currency else books.find(BankAccount)

    def read(self, content: reader.Content, name: str = "") -> Parsed:
        """Parses the file. A bank file that names no currency is read in its account's, which may not be the
        organization's."""
        try:
            parsed = reader.read(content, self.options, self._mapping, self._on_books, name=name)
        except Invalid:
            if holds_rates(reader.fetched(content), self._home):
                raise Invalid(_RATES_GO_ELSEWHERE) from None
            raise
        if parsed.kind == "bank" and parsed.assumed_currency:
            codes = {account.currency for account in self._accounts if self._may_be_for(account, parsed)}
            if len(codes) == 1 and self.options.currency not in codes:
                del parsed  # or a large file's rows would be held twice
                return reader.read(content, replace(self.options, currency=codes.pop()), self._mapping, self._on_books)
        return parsed

    def _on_books(self, keys: Collection[str]) -> OnBooks:
        """Looks up the numbers that the file holds, in a short transaction of its own."""
        with self._database.session(self._org_id, snapshot=True) as session:
            return replace(
                look_up.on_books(session, keys, store.customer_names(session)), layouts=store.detail_layouts(session)
            )

    def _may_be_for(self, account: BankAccount, parsed: Parsed) -> bool:
        if self._account:
            return account.external_id == self._account
        numbers = {statement.account for statement in parsed.statements} - {""}
        return not (numbers and account.number) or any(same_number(number, account.number or "") for number in numbers)

    def _mapping(self, layout: str) -> Mapping | None:
        """The saved mapping for a layout. Columns are shared by all accounts; date order and signs belong to the one
        they were given for."""
        found = [saved for saved in self._saved if saved.layout == layout]
        own = next((saved.mapping for saved in found if saved.account == self._account), None)
        if not found:
            return None
        latest = found[-1].mapping
        return merged(Mapping(columns=latest.columns, meanings=latest.meanings, values=latest.values), own or Mapping())


def _scope(books: Reader, options: Options) -> str:
    account = named_account(books, options.account) if options.account else None
    return account.external_id if account else options.account or ""


def save_mapping(books: Books, parsed: Parsed, options: Options) -> None:
    if parsed.layout is None or (told := parsed.to_remember) is None:
        return
    where: dict[str, Any] = {"layout": parsed.layout.key, "account": _scope(books, options)}
    if known := books.first(SavedMapping, **where):
        both = replace(merged(known.mapping, told), meanings=told.meanings or known.mapping.meanings)
        books.update(known, mapping=told if known.forgotten else both, forgotten=False)
    else:
        headers = tuple(header[:100] for header in parsed.layout.headers)
        books.put(SavedMapping(id=books.new_id(SavedMapping), kind=parsed.kind, headers=headers, mapping=told, **where))


def described(source: Import, parsed: Parsed) -> Import:
    layout = parsed.layout.key if parsed.layout else parsed.variant or parsed.format
    return replace(source, kind=parsed.kind, format=parsed.format, layout=layout, rows=len(parsed.rows))


def plan_load(books: Reader, source: Import, parsed: Parsed) -> ImportPlan:
    """All that loading the file will write. Raises `Unclear` where a person must answer or confirm first."""
    codes = {row.currency for row in chain(parsed.rows, parsed.statements) if hasattr(row, "currency")}
    if withdrawn := codes - EXPONENTS.keys():
        raise Invalid(f"The file is in {min(withdrawn)}, which is no longer a currency, so the books cannot hold it.")
    plan = _plan(books, described(source, parsed), parsed)
    if stated := in_home_terms(parsed.quotes, books.org.currency):  # first, so that the entries are valued by them
        source_of_rates: RateSource = "bank_line" if parsed.kind == "bank" else "invoice"
        plan.parts.insert(
            0, PlanPart(lambda books, rates, _: record_likely_rates(books, rates, source_of_rates), stated)
        )
    doubts = parsed.disagreements + ([plan.confirm] if plan.confirm else [])
    if doubts and not source.options.confirm:
        raise Unclear("confirm", f"{' '.join(doubts)} Nothing was loaded.", {"true": "load it as it is"})
    plan.notes = [*parsed.proofs, *parsed.warnings, *doubts, *plan.notes]
    plan.notes += filter(None, [locked_periods.loading_note(books.org.locked_through, plan.dates)])
    return plan


def _plan(books: Reader, source: Import, parsed: Parsed) -> ImportPlan:
    rows = parsed.rows
    if parsed.kind in ("payouts", "ledger", "fees"):
        supporting_files.check_provider({row.provider for row in rows})
    match parsed.kind:
        case "bank":
            return bank.plan_bank(books, source, rows, parsed.statements)
        case "invoices":
            if parsed.aging and parsed.as_of is None:
                words = "This aging has no as-of date. If it is only some of the invoices, set partial instead."
                raise Unclear("as_of", words)
            listed = AgingFile(as_of=parsed.as_of if parsed.aging else None, documents=rows, totalled=parsed.totalled)
            return _of_aging(aging.plan_aging(books, listed))
        case "customers":
            return _of_aging(aging.plan_customers(books, rows))
        case "remittance":
            if parsed.to_mend:
                return remittances.plan_mending(books, source.name, parsed.to_mend)
            return remittances.plan_remittances(books, rows)
        case "payouts":
            return supporting_files.plan_payouts(rows)
        case "ledger":
            return ImportPlan(parts=[PlanPart(load_merchant_entries, rows, "ledger entries")])
        case "fees":
            return ImportPlan(parts=[PlanPart(load_settlement_lines, rows, "statement lines")])
        case "deliveries":
            return supporting_files.plan_deliveries(books, rows)
        case "notes":
            return supporting_files.plan_notes(books, rows)


def plan_reversal(books: Reader, source: Import) -> ImportPlan:
    plan = _plan_reversal(books, source)
    plan.notes += filter(None, [locked_periods.reversal_note(books.org.locked_through, plan.dates)])
    return plan


def _plan_reversal(books: Reader, source: Import) -> ImportPlan:
    match source.kind:
        case "bank":
            return bank.undo_bank(books, source)
        case "invoices" | "customers":
            return _of_aging(aging.undo_aging(books, source.id))
        case "remittance":
            return remittances.undo_remittances(books, source.id)
        case "payouts" | "ledger" | "fees":
            return ImportPlan(parts=[PlanPart(_withdraw, [None])])
    if source.state == "loaded":
        raise Conflict(f"A file of {source.kind} is corrected by loading it again, and cannot be reversed.")
    return ImportPlan()


def _withdraw(books: Books, _: object, import_id: str) -> None:
    withdraw_import(books, import_id)


def _of_aging(plan: aging.AgingPlan) -> ImportPlan:
    parts = [PlanPart(aging.apply_steps, plan.steps)]
    dates = [day for step in plan.steps if (day := step.counts_from)]
    return ImportPlan(parts=parts, confirm=plan.confirm, notes=list(plan.notes), counts=dict(plan.counts), dates=dates)


def forget_mapping(books: Books, mapping_id: str) -> None:
    books.event("mapping.forgotten")
    books.update(books.get(SavedMapping, mapping_id), forgotten=True)
