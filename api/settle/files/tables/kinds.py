"""Which kind of table a sheet is. Its arithmetic goes first, then its headers; where a word or two decides, it asks."""

import re
from collections.abc import Callable

from msgspec import Struct

from settle.files.detail.on_books import LookUp
from settle.files.options import Kind, Options, Unclear
from settle.files.parsed import Parsed
from settle.files.tables import (
    arithmetic,
    bank_columns,
    cash_evidence,
    deliveries_and_notes,
    fee_columns,
    fees,
    ledger,
    payout_columns,
    payouts,
    remittance,
)
from settle.files.tables.ages import age_columns, counts_days_past_due, is_titled_aging
from settle.files.tables.bank import read_bank
from settle.files.tables.bank_headers import BANK
from settle.files.tables.customers import known_names, read_customers
from settle.files.tables.fee_columns import FEES
from settle.files.tables.grid import MAX_COLUMNS, Grid
from settle.files.tables.header import HEADER_WITHIN, is_figure
from settle.files.tables.invoice_columns import the_due_date_by_a_word
from settle.files.tables.invoice_headers import CUSTOMERS, INVOICES
from settle.files.tables.invoices import read_invoices
from settle.files.tables.payout_headers import PAYOUTS
from settle.files.tables.schema import Schema, plain
from settle.files.tables.table import Saved, Table
from settle.runtime.errors import Invalid

Tables = dict[Kind, Table]  # one sheet, as each kind would take it
# No other kind has these columns together. Its reader asks for any that are still missing.
_TELLING: dict[Kind, tuple[str, ...]] = {"invoices": ("number", "due_on"), "fees": ("commission", "promotions", "net")}
_OF_THE_CUSTOMER = re.compile(r"balance|limit|spend|spent|revenue|owe|outstanding|overdue")


class TableKind(Struct, frozen=True):
    schema: Schema
    label: str
    read: Callable[[Table], Parsed]
    fits: Callable[[Table], bool] = lambda table: True  # given that it has all the columns that it needs
    is_sure: Callable[[Table], bool] = lambda table: True  # or else a rival that knows as many headers is a question
    is_doubtful: Callable[[Table], bool] = lambda table: False


def _fits_invoices(table: Table) -> bool:
    numbered = "invoice" in plain(table.name("number")) and table.has("customer") and table.has("issued_on")
    return table.has("due_on") or numbered


def _has_fee_and_net(table: Table) -> bool:
    """Gross less fee is net in a wallet's activity, and never in a list of invoices."""
    spare = [column for column in table.spare(table.sample) if column.is_numeric]
    taken = [column for column in spare if max(column.figures) <= 0 or "fee" in plain(column.header)]
    sums = (parts for gross in table.held(table.sample, "amount") for parts in arithmetic.parts_of(gross.sizes, spare))
    return not table.has("due_on") and any(column in taken for parts in sums for column in parts)


def _may_be_bills(table: Table) -> bool:
    """A bill is an invoice to some and a debt of their own to others. Only the party's header tells."""
    billed = any(plain(table.name(field)).startswith("bill") for field in ("number", "issued_on"))
    return billed and not re.search("customer|client|debtor|billto", plain(table.name("customer")))


def _fits_customers(table: Table) -> bool:
    dated = any(word in plain(cell) for cell in table.header for word in ("amount", "invoicedate", "duedate"))
    has_contacts = table.has("email", "phone", "parent", "contact") or _has_mail_addresses(table)
    return not dated and (has_contacts or "customer" in plain(table.name("name")))


def _has_mail_addresses(table: Table) -> bool:
    return any(column.shape == "email" for column in table.sample)


def _has_dated_amounts(table: Table) -> bool:
    """Customers and notes have no amounts, unless it is a customer's balance or limit."""
    money = [column for column in table.sample if column.shape == "money" and not column.is_named(_OF_THE_CUSTOMER)]
    return bool(money) and any(column.shape == "date" for column in table.sample)


def _may_not_be_customers(table: Table) -> bool:
    """A column headed Customer is in every kind of table."""
    dated = any(column.shape == "date" for column in table.sample)
    return _has_dated_amounts(table) or (dated and not table.has("email", "phone", "parent"))


def _may_not_be_detail(table: Table) -> bool:
    """Deposits that name no invoice may be the cash itself. Amounts paid, with no payment named, may be of invoices."""
    if table.titles:
        return False
    names_a_payment = table.has("reference", "payment_amount", "deposit", "batch")
    some_unpaid = any(not all(column.figures) for column in table.held(table.sample, "amount"))
    more_money = any(column.shape == "money" for column in table.spare(table.sample))
    return not table.has("number") or (not names_a_payment and (some_unpaid or more_money))


KINDS: dict[Kind, TableKind] = {
    kind.schema.kind: kind
    for kind in (  # the first that fits is taken
        TableKind(FEES, "a platform's fee statement", fees.read_fees),
        TableKind(
            PAYOUTS,
            "a processor's report",
            payouts.read_payouts,
            payouts.is_report,
            is_doubtful=payouts.may_be_a_platforms,
        ),
        TableKind(
            deliveries_and_notes.DELIVERIES,
            "delivery records",
            deliveries_and_notes.read_deliveries,
            lambda table: table.has("carrier", "tracking"),
        ),
        TableKind(
            remittance.REMITTANCE,
            "remittance detail, which says what cash at the bank was for",
            remittance.read_remittance,
            remittance.is_advice,
            is_doubtful=_may_not_be_detail,
        ),
        TableKind(
            INVOICES,
            "an aging or a list of invoices",
            read_invoices,
            _fits_invoices,
            is_sure=lambda table: table.has("due_on", "open_amount"),
            is_doubtful=lambda table: _has_fee_and_net(table) or _may_be_bills(table),
        ),
        TableKind(ledger.LEDGER, "your own orders, or ledger of sales", ledger.read_ledger, ledger.is_ledger),
        TableKind(
            BANK,
            "bank lines, which are cash",
            read_bank,
            is_sure=cash_evidence.is_sure,
            is_doubtful=cash_evidence.is_doubtful,
        ),
        TableKind(
            deliveries_and_notes.NOTES,
            "notes about customers",
            deliveries_and_notes.read_notes,
            is_sure=lambda table: False,
            is_doubtful=_has_dated_amounts,
        ),
        TableKind(
            CUSTOMERS,
            "a list of customers",
            read_customers,
            _fits_customers,
            is_sure=lambda table: table.has("email", "phone", "parent") or _has_mail_addresses(table),
            is_doubtful=_may_not_be_customers,
        ),
    )
}


def answered_before(tables: Tables, saved: Saved) -> Table | None:
    """A person has spoken of this very layout."""
    return next((table for table in tables.values() if saved(table.key) is not None), None)


def titled_as_an_aging(tables: Tables, _: Saved) -> Table | None:
    """It says what it is, has a column for each age, or counts the days past due."""
    table = tables.get("invoices")
    return table if table and (is_titled_aging(table) or age_columns(table) or counts_days_past_due(table)) else None


def cash_by_its_arithmetic(tables: Tables, _: Saved) -> Table | None:
    """A running balance that follows, or columns for money in and out, make it an account's, whatever else it has."""
    bank = tables.get("bank")
    of_a_platform = "fees" in tables and not FEES.missing(tables["fees"].columns)
    of_a_processor = "payouts" in tables and payouts.provider_by_ids(tables["payouts"])
    if bank is None or BANK.missing(bank.columns) or of_a_platform or of_a_processor:
        return None
    proved = bank_columns.balance_follows(bank) or bank_columns.has_two_sides(bank)
    if not proved or cash_evidence.is_doubtful(bank):
        return None
    if "remittance" in tables:
        verdict = remittance.verdict(tables["remittance"])
        if verdict.checks_add_up:
            raise which_kind("Its rows are your invoices, and they sum to checks.", "remittance", "bank")
        if _is_one_sided(bank) and verdict.on_the_books and verdict.likeness in ("surely", "or_bank_lines"):
            raise which_kind("Its rows pay your invoices, and no money goes out in it.", "remittance", "bank")
    return bank


def _is_one_sided(bank: Table) -> bool:
    """An empty column for money out proves nothing: a report of a deposit's checks may have one too."""
    return not bank.has("balance") and not any(any(column.figures) for column in bank.held(bank.sample, "debit"))


def invoices_by_their_arithmetic(tables: Tables, _: Saved) -> Table | None:
    """Total less paid is what remains, and on some rows nothing is paid. Detail of a payment has no such rows."""
    table = tables.get("invoices")
    if table is None or INVOICES.missing(table.columns) or _may_be_bills(table):
        return None
    found = [column for field in ("amount", "paid", "open_amount") for column in table.held(table.sample, field)[:1]]
    if len(found) < 3 or all(found[1].figures):
        return None
    total, paid, left = (column.sizes for column in found)
    gaps = arithmetic.less(left, arithmetic.less(total, paid))
    others = [column for column in table.spare(table.sample) if column.is_numeric]  # such as a late fee
    return table if arithmetic.agree(gaps, [0] * len(gaps)) or arithmetic.parts_of(gaps, others) else None


def detail_by_the_books(tables: Tables, _: Saved) -> Table | None:
    """Its cells are invoices on the books and its sums make payments, or its layout was loaded as detail before."""
    table = tables.get("remittance")
    of_a_provider = "payouts" in tables and payouts.provider_by_ids(tables["payouts"])
    if table is None or ("fees" in tables and not FEES.missing(tables["fees"].columns)):
        return None
    verdict = remittance.verdict(table)
    if verdict.loaded_before or (verdict.on_the_books and verdict.likeness == "surely" and not of_a_provider):
        return table
    is_a_report = "payouts" in tables and _has_its_columns(tables["payouts"]) and payouts.is_report(tables["payouts"])
    if verdict.pays_open_invoices and (of_a_provider or is_a_report):
        words = "It is a processor's report whose rows pay your open invoices. Only as detail does it apply them."
        raise which_kind(words, "remittance", "payouts")
    if of_a_provider:
        return None
    known_by_its_headers = not table.schema.missing(table.columns) and remittance.is_advice(table)
    if verdict.on_the_books and verdict.likeness == "or_bank_lines" and not known_by_its_headers:
        raise which_kind("This may be one deposit's checks, or the bank's own lines.", "remittance", "bank")
    return None


def detail_by_its_shape(tables: Tables, _: Saved) -> Table | None:
    """No other kind claims it, and it reads as payments of invoices."""
    table = tables.get("remittance")
    if table is None:
        return None
    verdict = remittance.verdict(table)
    likeness = verdict.likeness
    if likeness == "surely" and not (verdict.on_the_books or table.titles or table.has("payer", "number")):
        raise which_kind("It reads as payments, but names none of your invoices or customers.", "remittance", "payouts")
    if likeness == "perhaps":
        # Invoices name invoices too, and have two dates of their own. A bank's lines may, and have a direction.
        own_dates = sum(column.shape == "date" and not column.is_constant for column in table.sample)
        if own_dates > 1 or ("bank" in tables and tables["bank"].has("sign")):
            raise which_kind(
                "It names your invoices, but nothing shows that it is a payment.", "remittance", "invoices"
            )
    return table if likeness in ("surely", "perhaps") else None


def by_its_headers(tables: Tables, _: Saved) -> Table | None:
    """The first kind that has all its columns, if nothing speaks against it."""
    for kind, table in tables.items():
        if _has_its_columns(table) and KINDS[kind].fits(table):
            rivals = [] if KINDS[kind].is_sure(table) else [name for name, its in tables.items() if _rivals(its, table)]
            if rivals or KINDS[kind].is_doubtful(table):
                raise which_kind(f"This may be {KINDS[kind].label}, but its columns do not prove it.", kind, *rivals)
            return table
    return None


def customers_by_the_books(tables: Tables, _: Saved) -> Table | None:
    """Under any headers: customers that are on the books, beside mail addresses, with no dated amounts."""
    table = tables.get("customers")
    if table is None or _has_dated_amounts(table) or not _has_mail_addresses(table):
        return None
    return table if known_names(table) else None


RULES = (
    answered_before,
    titled_as_an_aging,
    cash_by_its_arithmetic,
    invoices_by_their_arithmetic,
    detail_by_the_books,
    by_its_headers,
    customers_by_the_books,
    detail_by_its_shape,
)


def _has_its_columns(table: Table) -> bool:
    """A table whose columns only their cells gave away could be any list of dates and amounts."""
    if (telling := _TELLING.get(table.schema.kind)) and all(map(table.has, telling)):
        return True
    if table.schema.missing(table.columns):
        return False
    named = table.schema.match(table.header, {})
    return not any(table.header) or bool(table.told_meanings) or not table.schema.missing(named) or len(named) > 2


def _rivals(other: Table, table: Table) -> bool:
    """Another kind, short of one column at most, knows as many of the headers, and one that this kind does not."""
    ours, theirs = (
        {column.place for column in table.sample if column.values and its.schema.hints(column.header)}
        for its in (table, other)
    )
    return len(other.schema.missing(other.columns)) < 2 and len(theirs) >= len(ours) and bool(theirs - ours)


def which_kind(words: str, *likeliest: Kind) -> Unclear:
    choices: dict[str, str] = {kind: KINDS[kind].label for kind in (*likeliest, *sorted(KINDS))}
    return Unclear("kind", f"{words} What kind of file is it?", choices)


def unknown_kind(grid: Grid) -> Unclear:
    """The kinds that know the most of its headers come first."""
    top = [cell for row in grid.rows[:HEADER_WITHIN] for cell in row[:MAX_COLUMNS] if not is_figure(cell)]
    known = {kind: len(its.schema.match(list(dict.fromkeys(top)), {})) for kind, its in KINDS.items()}
    likeliest = sorted(sorted(KINDS), key=lambda kind: -known[kind])
    return which_kind("Neither its headers nor its sums show what it is.", *likeliest)


def by_its_content(grid: Grid, options: Options, saved: Saved, look_up: LookUp) -> Table | None:
    told = {*options.columns, *options.meanings.values()} - {"ignore"}
    possible = (kind for kind in KINDS.values() if told <= set(kind.schema.fields))
    tables = {kind.schema.kind: Table(grid, kind.schema, options, saved, look_up) for kind in possible}
    if "bank" in tables:
        bank_columns.recognize(tables["bank"])
    if "invoices" in tables:
        the_due_date_by_a_word(tables["invoices"])
    if "fees" in tables:
        fee_columns.recognize(tables["fees"])
    if "payouts" in tables and tables["payouts"].has("payout_id"):
        payout_columns.gross_less_fee_is_net(tables["payouts"])
    found = next((table for rule in RULES if (table := rule(tables, saved))), None)
    return found and Table(grid, found.schema, options, saved, look_up)


def as_told(grid: Grid, kind: Kind, options: Options, saved: Saved, look_up: LookUp) -> Table:
    table = Table(grid, KINDS[kind].schema, options, saved, look_up)
    if kind == "bank" and not table.told_meanings:
        # It has dates and amounts too, and its invoices would be loaded as cash.
        aging = Table(grid, INVOICES, Options(), saved)
        if aging.has("due_on") and aging.has("open_amount", "amount") and aging.has("number"):
            raise Invalid("This is an aging or a list of invoices, not bank lines. Load it with the kind invoices.")
    return table
