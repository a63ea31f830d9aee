"""An aging report, with its titles, groups and subtotals, or a plain export of invoices."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, MutableSequence, Sequence
from datetime import date, timedelta
from itertools import compress

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from settle.books.fields import LAST_DAY
from settle.books.receivables import Discount
from settle.files.packed import held_like
from settle.files.parsed import Parsed, quoted, tidy
from settle.files.rows import DocumentKind, DocumentRow
from settle.files.tables import (
    aging_date,
    arithmetic,
    counted_twice,
    fates,
    invoice_balances,
    invoice_fates,
    rate_columns,
    sections,
    suppliers,
)
from settle.files.tables import invoice_headers as words
from settle.files.tables.ages import is_titled_aging
from settle.files.tables.aging_columns import codes_and_names
from settle.files.tables.amounts import Amounts, in_minor_units, one_field_each, with_figures
from settle.files.tables.columns import Column
from settle.files.tables.contacts import contacts_of, emails
from settle.files.tables.date_formats import dates_in
from settle.files.tables.dates import Dates, read_dates
from settle.files.tables.invoice_balances import CREDITS, RowStatus
from settle.files.tables.invoice_columns import find_columns
from settle.files.tables.invoice_totals import tie_to_total
from settle.files.tables.outline import ReportOutline, outline_of
from settle.files.tables.table import Table, row_places
from settle.runtime.errors import Invalid

NO_CUSTOMER = "No customer"  # holds the journal entries that name none, so that the books still tie to the report
_KINDS: dict[str, DocumentKind] = {"credit_note": "credit_note", "payment": "payment", "journal": "journal"}
_LEFT_OUT = {
    "not_issued": "drafts and voided invoices",
    "payable": "bills and other documents of suppliers",
    "not_a_debt": "estimates, orders and sales that were paid at once",
}
_WITHOUT_TAX = re.compile(r"\b(?:excl\w*|ex (?:vat|gst|tax)|before tax|net(?:to)?$|ht$)")
_TYPE_BEFORE_A_NUMBER = re.compile(r"^[^\d:]+: (?=\S*\d)")  # "Customer Invoice: CI-2779"
MOST_TOTALS_OF_NOTHING = 2
MOST_DISCOUNT = 1_000  # basis points: "50% 10" is a down payment, and "30/60" two installments
_EARLY_PAYMENT = re.compile(
    r"(?i)(?<![\w./])(?P<whole>[0-9]{1,2})(?:[.,](?P<part>[0-9]{1,2}))?"
    r" ?(?:%[ /,-]*(?:(?:cash|disc\w*|skonto|if|paid|in|within|innerhalb) ){0,4}|/)(?P<days>[0-9]{1,2})"
    r"(?:st|nd|rd|th)?(?![0-9/%]| ?%)(?P<next_month>[ ,]*(?:days? )?(?:prox|eom))?"
)


class LoadedRows(Struct):
    """The rows that are loaded, and what is known of each."""

    at: MutableSequence[int] = msgspec.field(default_factory=row_places)
    customers: list[str] = []
    keys: dict[int, str] = {}  # as in the outline
    types: list[str] = []
    standings: list[RowStatus] = []
    credits_lack_a_minus: bool = False


def read_invoices(table: Table) -> Parsed:
    parsed, outline, ties = _read_documents(table)
    _doubt_the_debts(parsed, table, outline, ties)
    return parsed


def _read_documents(table: Table) -> tuple[Parsed, ReportOutline, bool]:
    """Also gives whether they tie to the report's total. The columns that they were made from are let go."""
    ages = find_columns(table)
    parsed, titled = table.parsed(), is_titled_aging(table)
    with (
        one_field_each(table, ages) as age_fields,
        one_field_each(table, table.columns.get("paid", ())) as paid_fields,
        one_field_each(table, table.columns.get("added", ())) as added_fields,
    ):
        summed = {"ages": age_fields, "paid": paid_fields, "added": added_fields}
        money = [*filter(table.has, ("open_amount", "amount")), *age_fields, *paid_fields, *added_fields]
        outline = outline_of(table, money)
        _refuse_if_no_documents(table, outline, money)
        rows = _listed(parsed, table, outline, titled)
        minor = in_minor_units(table, money, rows.at, "issued_on" if table.has("issued_on") else "due_on")
        # Beside columns for foreign amounts, the others are in the home currency, whatever the row's own is.
        read = Amounts(table, money, rows.at, minor=minor, home=table.has("foreign_open_amount"))
        balances, ties = _balances(parsed, outline, rows, read, summed, titled)
        added = invoice_balances.sizes(read, added_fields)
    faces = (face and face + (more if face > 0 else -more) for face, more in zip(read["amount"], added, strict=True))
    invoice_balances.ask_about_words(table, rows.at, balances, titled, ties)
    invoice_balances.doubt_dates_of_payment(parsed, table, rows.at, rows.standings)
    evidence = invoice_fates.InvoiceEvidence(table, rows.at, balances, rows.customers, titled, has_ages=bool(ages))
    conversion = rate_columns.of_invoices(evidence, read.currencies)
    _account_for_columns(parsed, evidence)
    days = _dates(table, rows.at, aging_date.as_stated(table))
    looks_open = table.has("open_amount") and not table.has("status", "line_item") and all(balances)
    parsed.as_of = table.told.as_of or next(iter(days["also"]), None)
    if (looks_open or titled) and parsed.as_of is None:
        parsed.as_of = aging_date.only_date_in_the_titles(table, days["issued_on"])
    parsed.aging = not table.told.partial and bool(titled or outline.bucketed or looks_open or table.told.as_of)
    parsed.company = next(filter(_is_name, table.titles[:2]), "")[:300]
    documents = _documents(rows, read, faces, balances, days)
    if ages and not conversion:
        documents = _less_payments_under_them(documents, table, rows.at)
    parsed.rows = held_like(table.rows, documents, DocumentRow)
    if conversion:
        parsed.quotes = conversion.quotes([document.issued_on for document in parsed.rows], parsed.as_of)
    return parsed, outline, ties


def _doubt_the_debts(parsed: Parsed, table: Table, outline: ReportOutline, ties: bool) -> None:
    """An aging that ties to its total counts nothing twice, and all that it lists is open."""
    suppliers.doubt_bills(parsed, table)
    if ties:
        return
    invoice_balances.doubt_headings(parsed, table, outline.documents)
    sections.doubt_second_table(parsed, table, outline.documents)
    counted_twice.doubt_invoice_total(parsed)
    if table.has("open_amount") and table.has("due_on"):
        counted_twice.doubt_repeated_invoices(parsed)


def _refuse_if_no_documents(table: Table, outline: ReportOutline, money: list[str]) -> None:
    """A report with nothing owed has a total at most. Loaded as one, any other would settle every invoice."""
    with_amounts = [] if outline.documents else list(compress(range(len(table.rows)), with_figures(table, money)))
    if len(with_amounts) > MOST_TOTALS_OF_NOTHING:
        raise table.fault(with_amounts[0], "issued_on" if table.has("issued_on") else "due_on", "is not a date")


def _is_name(title: str) -> bool:
    return not (words.AGING_TITLE.search(title) or dates_in(title) or re.search("(?i)report|invoice|detail", title))


def _listed(parsed: Parsed, table: Table, outline: ReportOutline, is_aging: bool) -> LoadedRows:
    """Without what nobody owes, and with an invoice once where the export has a row for each of its items."""
    rows, left_out, seen, every = LoadedRows(keys=outline.keys), Counter[str](), set[object](), outline.documents
    has_items = table.has("line_item")
    types = invoice_balances.types_of(table, every)
    standings = invoice_balances.standings_of(table, every, table.told.as_of)
    invoices = zip(table.each_cell("number", every), table.each_cell("amount", every), strict=True)
    for at, name, kind, standing, invoice in zip(every, outline.customers, types, standings, invoices, strict=True):
        not_owed = kind == "payable" or (kind == "not_a_debt" and not is_aging)
        if why := _LEFT_OUT.get(kind if not_owed else standing.meaning):
            left_out[why] += 1
            table.set_aside([at], why)
            continue
        name = name or _unnamed_customer(table, outline, rows, at, kind)
        if invoice[0] and has_items:
            if (name, invoice) in seen:
                table.set_aside([at], "a further item of an invoice")
                continue
            seen.add((name, invoice))
        rows.at.append(at)
        rows.customers.append(name)
        rows.types.append(kind)
        rows.standings.append(standing)
    if types and set(types) == {"payable"}:
        raise Invalid("This is a list of what you owe to suppliers. Export the sales invoices, or the A/R aging.")
    for why, count in left_out.items():
        parsed.left_out(count, why)
    return rows


def _unnamed_customer(table: Table, outline: ReportOutline, above: LoadedRows, at: int, kind: str) -> str:
    """Some reports name a customer only on its first row, and close its rows with a subtotal."""
    if above.customers and outline.totals[1:] and not outline.bucketed:
        return above.customers[-1]
    if kind == "journal":
        return NO_CUSTOMER
    if table.has("customer"):
        raise table.fault(at, "customer", "names no customer")
    raise table.which_column("customer", "No column or heading is known to hold the customer's name.")


def _balances(
    parsed: Parsed,
    outline: ReportOutline,
    rows: LoadedRows,
    read: Amounts,
    summed: dict[str, list[str]],
    is_aging: bool,
) -> tuple[Sequence[int], bool]:
    """What is open on each row, and whether the rows tie to the report's total."""
    table = read.table
    balances = held_like(table.rows, invoice_balances.by_amounts(read, summed, rows.standings), int)
    if invoice_balances.types_are_sides(table) and min(balances, default=0) >= 0:
        balances = [-owed if kind in CREDITS else owed for owed, kind in zip(balances, rows.types, strict=True)]
    if states_balances := bool(summed["ages"]) or table.has("open_amount"):
        ties = tie_to_total(parsed, outline, read, summed["ages"] or ["open_amount"], balances)
    else:
        ties = tie_to_total(parsed, outline, read, ["amount"], read.or_zero("amount"))
    # A list of invoices prints credit notes without a minus. An aging that ties as it stands means what it prints.
    printed_as_meant = ties and (is_aging or states_balances)
    credits = [balance for balance, kind in zip(balances, rows.types, strict=True) if kind in CREDITS]
    rows.credits_lack_a_minus = not printed_as_meant and min(credits, default=0) >= 0
    if not (is_aging and ties):
        invoice_balances.doubt_signs(parsed, table, rows.at, rows.types, balances)
    if not (is_aging and states_balances):  # an aging's balances are of its own date, and its statuses of today
        paid = invoice_balances.sizes(read, summed["paid"])
        balances = invoice_balances.by_standing(parsed, read, paid, rows.standings, balances)
    return balances, ties and is_aging


def _account_for_columns(parsed: Parsed, evidence: invoice_fates.InvoiceEvidence) -> None:
    fates.account_for(evidence, invoice_fates.RULES)
    _doubt_lines_as_invoices(parsed, evidence)


def _doubt_lines_as_invoices(parsed: Parsed, evidence: invoice_fates.InvoiceEvidence) -> None:
    """Sales lines have invoice numbers and amounts too, but neither an invoice's total nor whether it is paid."""
    numbers, total = evidence.first("number"), evidence.total
    if evidence.is_aging or evidence.open or not (numbers and total):
        return
    due = evidence.first("due_on") or numbers
    keys = Counter(zip(numbers.cells, evidence.customers, due.cells, strict=True))
    repeated = next((number for (number, _, _), count in keys.items() if number and count > 1), None)
    factors = [*evidence.table.held(evidence.columns, "line_item"), *evidence.figures]
    if repeated and (factors or not evidence.table.has("type")):
        words = f"The invoice {quoted(repeated)} is on several rows, and each would be loaded as an invoice of its own."
        parsed.disagree(f"{words} If they are its items, export the invoices' totals.")
    elif total.is_named(invoice_fates.WHOLE_PRICE) and (twice := _with_one_total_twice(numbers, total, evidence)):
        words = f"The invoice {quoted(twice)} is on several rows with one total, and each would be owed in full."
        parsed.disagree(f"{words} If they are its installments, export the amount of each.")
    elif total.is_named(_WITHOUT_TAX) and not evidence.table.has("added"):
        parsed.disagree(f"{total.name} lacks the tax, and would be loaded as all that is owed.")
    elif arithmetic.factors_of(total, factors):
        words = f"{total.name} is a quantity times a price, so the rows are sales lines, which may lack the tax."
        parsed.disagree(f"{words} Each would be loaded as an invoice that is not paid.")


def _with_one_total_twice(numbers: Column, total: Column, evidence: invoice_fates.InvoiceEvidence) -> str | None:
    alike = Counter(zip(numbers.cells, evidence.customers, total.figures, strict=True))
    return next((number for (number, _, _), count in alike.items() if number and count > 1), None)


def _dates(table: Table, at: Sequence[int], stated: list[str]) -> Dates:
    def agrees(columns: Dates) -> bool:
        """Nothing is issued after the report's date or due before it is issued, and the days late add up."""
        as_of = table.told.as_of or next(iter(columns["also"]), None)
        for issued, due, late in zip(
            columns["issued_on"], columns["due_on"], table.each_cell("days_late", at), strict=True
        ):
            if issued and issued > min(as_of or LAST_DAY, due or LAST_DAY):
                return False
            ages = {(as_of - day).days for day in (issued, due) if day and as_of}
            if ages and re.fullmatch("[1-9][0-9]{0,4}", late) and int(late) not in ages:
                return False
        return True

    return read_dates(table, ("issued_on", "due_on"), at, also=stated, proof=agrees)


def _documents(
    rows: LoadedRows, read: Amounts, faces: Iterable[int | None], balances: Sequence[int], days: Dates
) -> Iterator[DocumentRow]:
    table, names = read.table, codes_and_names(read.table, rows.customers)
    amounts, contacts = _in_own_currency(read, faces, balances), contacts_of(table, read.at)
    texts = (table.each_cell(field, read.at) for field in ("po_number", "terms", "email"))
    cells = zip(*(table.identifiers(field, read.at) for field in ("number", "customer_key")), *texts, strict=True)
    facts = zip(cells, amounts, days["issued_on"], days["due_on"], strict=True)
    for place, ((number, key, order, terms, addresses), (balance, face, currency), issued, due) in enumerate(facts):
        if (issued := issued or due) is None:
            raise table.fault(read.at[place], "issued_on" if table.has("issued_on") else "due_on", "is not a date")
        code, name = names[rows.customers[place]]
        key = key or rows.keys.get(read.at[place], "")
        kind = _KINDS.get(rows.types[place], "invoice")
        sign = _sign(kind, balance, face or 0, rows.credits_lack_a_minus)
        yield DocumentRow(
            row=table.numbers[read.at[place]],
            kind="credit_note" if sign < 0 and kind == "invoice" else kind,
            number=tidy(_TYPE_BEFORE_A_NUMBER.sub("", number) if ": " in number else number, 200),
            customer=name,
            customer_key=tidy(key, 150) if key else code,
            emails=emails(addresses) if addresses else (),
            issued_on=issued,
            due_on=due or _due_by_terms(issued, terms),
            currency=currency,
            amount=sign * max(abs(face or 0), abs(balance)),
            open_amount=sign * abs(balance),
            po_number=(order and tidy(order)) or None,
            discount=_discount_by_terms(issued, terms) if sign > 0 and terms else None,
            balance_only=face is None,
            contacts=contacts[place],
        )


def _less_payments_under_them(
    documents: Iterable[DocumentRow], table: Table, at: Sequence[int]
) -> Iterator[DocumentRow]:
    """Some agings list what was paid on an invoice under it. Such a row names that invoice in some column, or lacks the
    type and the amount that a document of its own would have."""
    invoice: DocumentRow | None = None
    invoices_cells: Sequence[str] = ()
    for row, place, kind in zip(documents, at, table.each_cell("type", at), strict=True):
        cells = table.rows[place]
        if invoice and _is_a_payment_on(invoice, row):
            is_no_document = table.has("type") and table.has("amount") and row.balance_only and not kind
            belongs_under = (
                is_no_document and row.issued_on >= invoice.issued_on and _hangs_under(invoices_cells, cells)
            )
            if belongs_under or invoice.number in cells:
                invoice = replace(invoice, open_amount=invoice.open_amount + row.open_amount, balance_only=False)
                continue
        yield from [invoice] if invoice else []
        invoice, invoices_cells = row, cells
    yield from [invoice] if invoice else []


def _hangs_under(invoices_cells: Sequence[str], cells: Sequence[str]) -> bool:
    """It has no more than a customer, a number, a date and an amount, and that amount is of the invoice's age."""
    above = [over for over, cell in zip(invoices_cells, cells, strict=True) if cell]
    return len(above) <= 4 and all(above)


def _is_a_payment_on(invoice: DocumentRow, row: DocumentRow) -> bool:
    """The row has the payment with a minus, or all that is left of an invoice whose own row shows nothing."""
    same = (row.customer, row.currency) == (invoice.customer, invoice.currency)
    lowers = -invoice.open_amount <= row.open_amount < 0 or invoice.open_amount == 0 <= row.open_amount < invoice.amount
    return bool(same and invoice.number and invoice.amount > 0 and lowers)


def _in_own_currency(
    read: Amounts, faces: Iterable[int | None], balances: Sequence[int]
) -> Iterator[tuple[int, int | None, str]]:
    """Each row's balance, face and currency: the foreign ones where it has them."""
    home = zip(balances, faces, read.currencies, strict=True)
    if not read.home:
        return home
    foreign = Amounts(read.table, ("foreign_open_amount", "foreign_amount"), read.at)
    abroad = zip(foreign["foreign_open_amount"], foreign["foreign_amount"], foreign.currencies, strict=True)
    return (ours if left is None else (left, face, code) for ours, (left, face, code) in zip(home, abroad, strict=True))


def _sign(kind: DocumentKind, balance: int, face: int, credits_lack_a_minus: bool) -> int:
    if not balance:
        return -1 if kind in CREDITS or face < 0 else 1
    return -1 if balance < 0 or (kind in CREDITS and credits_lack_a_minus) else 1


def _discount_by_terms(issued: date, terms: str) -> Discount | None:
    """As in "2% 10 Net 30", "1.5/15, n/45" or "2% 10th prox", which is the tenth of the next month."""
    if not (found := _EARLY_PAYMENT.search(terms)):
        return None
    basis_points, days = int(found["whole"]) * 100 + int((found["part"] or "").ljust(2, "0")), int(found["days"])
    start = issued
    if found["next_month"]:
        start = (issued.replace(day=28) + timedelta(4)).replace(day=1) - timedelta(1)
    offered = 0 < basis_points <= MOST_DISCOUNT and issued < LAST_DAY - timedelta(200)
    return Discount(basis_points=basis_points, until=start + timedelta(days)) if offered else None


def _due_by_terms(issued: date, terms: str) -> date:
    found = re.search(r"(?i)\bn(?:et)?[ /]?([0-9]{1,3})\b", terms)
    return min(issued + timedelta(int(found[1])), LAST_DAY) if found else issued
