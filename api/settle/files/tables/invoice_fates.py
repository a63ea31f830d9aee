"""What becomes of the other columns of an aging or an invoice list. Any of them might say that a debt is paid."""

import re
from collections.abc import Sequence
from functools import cached_property
from itertools import compress

from settle.files.tables import arithmetic, fates, rate_columns
from settle.files.tables.amounts import names_currency
from settle.files.tables.columns import UNIT, YES, Column
from settle.files.tables.fates import ColumnEvidence, DoubtfulColumn, Verdict
from settle.files.tables.invoice_columns import CHARGES, IN_HOME_CURRENCY
from settle.files.tables.invoice_headers import STATUSES, TYPES
from settle.files.tables.table import Table, row_places

LONGEST_CODE = 12
_FOREIGN_FIELDS = ("foreign_open_amount", "foreign_amount")
WHOLE_PRICE = re.compile(r"\b(?:total|gross|incl\w*|ttc|brutto\w*)\b|합계|合计")
_A_NAME = re.compile(r"^(?!.*(?:item|product|template|user|rep)).*(?:name|naam|nom|navn|namn)")
_SAYS_PAID = re.compile(
    r"(?i)(?<!not )(?<!be )\b(?:paid|pd|settled|cleared|deposited|refunded|written off|w/o|void(?:ed)?|cancell?ed"
    r"|bezahlt|payée?|pagad[oa])\b|\b(?:che(?:ck|que)|chk|ck|payment|pmt|wire|ach|cash) ?(?:rec|#? ?\d{3})|\brec'?v?d\b"
)
_NO_DEBT = re.compile(r"(?i)credit (?:note|memo)|bill|accpay|estimate|quote|(?:\d+ )?accounts payable|supplier|vendor")
_OF_VOIDING = re.compile(r"\b(?:void|cancel|replaced|supersed|delet)")
_OF_A_PAYMENT = re.compile(r"\b(?:bank|transaction|txn|pay\w* method|confirmation)\b")
# With one of these, a header such as Order Paid, Payment Posted or Credit Memo is no longer harmless.
_OF_SETTLING = (
    "(?<!expected )(?<!promised )(?<!planned )(?:paid|pay(?!.* (?:method|terms|reminder|link|url))|che(?:ck|que)"
    "|recei(?!vable)|collected|deposit|cash(?! disc)|remit|settle|clear|clos|credit(?! (?:limit|manager|control))"
    "|applied|refund|revers|writ|status|void|cancel)"
)
_NAMES_SETTLING = re.compile(rf"\b{_OF_SETTLING}")
_BEFORE_TAX = re.compile(r"\b(?:sub ?total|net|netto\w*|ht|untaxed|taxable|excl\w*|disc(?:ount\w*)?|round\w*)\b")


class InvoiceEvidence(ColumnEvidence):
    def __init__(
        self,
        table: Table,
        at: Sequence[int],
        owed: Sequence[int],
        customers: Sequence[str],
        is_aging: bool,
        *,
        has_ages: bool,
    ) -> None:
        super().__init__(table, at, ("open_amount", "amount", "paid"))
        self.is_aging = is_aging  # it calls itself one, so all its rows are open for what it says
        self.has_ages = has_ages
        self.customers, self.customer_column = customers, Column(0, "", customers)
        self.owed = owed
        self.owing = row_places(compress(range(len(owed)), owed))
        self.has_credit = min(owed, default=0) < 0
        self.open, self.total = self.first("open_amount"), self.first("amount")
        self.says_what_was_paid = table.has("open_amount", "paid", "paid_on", "status")

    @cached_property
    def reduced(self) -> list[bool]:
        """For each row, whether the columns in use already show that some of it was paid."""
        paid = [column.sizes for column in self.table.held(self.columns, "paid")]
        if self.open and self.total:
            paid.append([left < total for left, total in zip(self.open.sizes, self.total.sizes, strict=True)])
        owing = set(self.owing)
        return [row not in owing or any(sizes[row] for sizes in paid) for row in range(len(self.customers))]

    @cached_property
    def balance_is_live(self) -> bool:
        """Whether the amount owed has a column that is seen to fall as payments come."""
        return self.open is not None and self.total is not None and self.open.sizes != self.total.sizes

    @cached_property
    def figures(self) -> list[Column]:
        return [column for column in self.spare if column.is_numeric]

    @cached_property
    def sums(self) -> list[tuple[Column, dict[Column, int]]]:
        """The ways in which spare columns make up the total."""
        total = self.total or self.open
        return [(total, parts) for parts in arithmetic.parts_of(total.sizes, self.figures)] if total else []

    @cached_property
    def payments(self) -> list[dict[Column, int]]:
        """The ways in which columns make up the total less what is owed."""
        difference = arithmetic.less(self.total.sizes, self.open.sizes) if self.total and self.open else []
        return arithmetic.parts_of(difference, [*self.table.held(self.columns, "paid"), *self.figures])

    def owed_values(self, column: Column) -> set[str]:
        return {column.cells[row] if column.filled[row] else "" for row in self.owing}


def a_copy_that_is_called_paid(column: Column, evidence: InvoiceEvidence) -> Verdict:
    """In a list of invoices that are all paid, what was paid repeats the total."""
    if evidence.open or not (column.is_numeric and evidence.total) or column.sizes != evidence.total.sizes:
        return None
    is_doubt = column.is_named(_NAMES_SETTLING)
    return DoubtfulColumn(f"equals {evidence.total.name}, so all of that may be paid", ("paid",)) if is_doubt else None


def may_be_the_customers_name(column: Column, evidence: InvoiceEvidence) -> Verdict:
    """Where the customers are only ids, words that go one to one with those ids may be their names."""
    ids = evidence.customer_column
    if not ids.holds_ids or column.shape not in ("words", "text") or column.holds_ids or column.is_partly_filled:
        return None
    one_to_one = len(set(zip(ids.cells, column.cells, strict=True))) == len(ids.values) == len(column.values)
    telling = column.is_named(_A_NAME) or arithmetic.depends_on(column.cells, ids.cells)
    is_doubt = one_to_one and telling and not evidence.table.is_told("customer")
    return DoubtfulColumn("goes with each customer's id", ("customer",)) if is_doubt else None


def may_be_in_the_invoices_currency(column: Column, evidence: InvoiceEvidence) -> Verdict:
    """Of two amounts that differ only on foreign rows, one is in the home currency. It may be the one in use."""
    table, codes = evidence.table, evidence.first("currency")
    if not (codes and column.is_numeric) or table.has("foreign_open_amount") or _is_named_home(column, table):
        return None
    pairs = [((code or table.home_currency).upper(), table.home_currency) for code in codes.cells]
    for money in filter(None, (evidence.open, evidence.total)):
        if rate_columns.converts(column, money, pairs) and not _is_explained(column, evidence):
            return DoubtfulColumn(f"may be in the invoice's own currency, and {money.name} in yours", _FOREIGN_FIELDS)
    return None


def _is_explained(column: Column, evidence: InvoiceEvidence) -> bool:
    rules = (an_item_of_the_invoice, the_total_less_what_is_owed, a_part_of_the_total, a_tax_within_the_total)
    return any(rule(column, evidence) for rule in rules)


def _is_named_home(column: Column, table: Table) -> bool:
    return column.is_named(IN_HOME_CURRENCY) or names_currency(column.header, table.home_currency)


def marks_rows_with_no_terms(column: Column, evidence: InvoiceEvidence) -> Verdict:
    """Credit is due on its own date. Where nothing has a minus, a code that only such rows have may mark it."""
    issued, due, table = evidence.first("issued_on"), evidence.first("due_on"), evidence.table
    if column.shape != "words" or not (issued and due) or table.has("type", "terms") or evidence.has_credit:
        return None
    has_terms = [until not in (day, "") for day, until in zip(issued.cells, due.cells, strict=True)]
    with_terms = set(compress(column.cells, has_terms))
    codes = [code for code in column.values if code not in with_terms and len(code) <= LONGEST_CODE]
    is_doubt = codes and 0 < len(with_terms) <= 2
    return DoubtfulColumn("sets apart the rows that are due at once, as credit is", ("type",)) if is_doubt else None


def an_aging_states_what_is_open(column: Column, evidence: InvoiceEvidence) -> Verdict:
    """An aging with a column for what is open has taken payments and statuses into account."""
    stated = evidence.is_aging and (evidence.open is not None or evidence.has_ages or not evidence.total)
    has_due_date = evidence.table.has("due_on") or column.shape != "date"
    is_currency = column.shape == "currency" and not evidence.table.has("currency")
    return "the aging states what is open without it" if stated and has_due_date and not is_currency else None


def only_marks_the_credit(column: Column, evidence: InvoiceEvidence) -> Verdict:
    """One code on all that is owed, and others on the rest, say no more than the signs do."""
    if not (evidence.has_credit and evidence.open and column.shape in ("words", "text", "whole")):
        return None
    on_debts, on_credit = ({*compress(column.cells, map(test, evidence.owed))} for test in (_is_debt, _is_credit))
    return "it only tells credit from invoices" if len(on_debts) == 1 and on_debts.isdisjoint(on_credit) else None


def says_what_the_type_does(column: Column, evidence: InvoiceEvidence) -> Verdict:
    """Such as DR on each invoice and CR on each credit memo."""
    if (types := evidence.first("type")) is None or column.shape != "words" or len(column.values) < 2:
        return None
    pairs = set(zip(types.cells, column.cells, strict=True))
    return f"it follows from {types.name}" if len(pairs) == len(types.values) < len(types.cells) // 2 else None


def _is_debt(balance: int) -> bool:
    return balance > 0


def _is_credit(balance: int) -> bool:
    return balance < 0


def an_item_of_the_invoice(column: Column, evidence: InvoiceEvidence) -> Verdict:
    """Amounts that differ between the rows of one invoice, or are a quantity times a price, are its items'."""
    table = evidence.table
    if not (table.has("number") and table.has("line_item") and column.is_numeric):
        return None
    numbers, own = table.held(table.sample, "number")[0], table.sample[column.place]
    differs = len(set(zip(numbers.cells, own.cells, strict=True))) > len(set(numbers.cells))
    factors = [*table.held(evidence.columns, "line_item"), *evidence.figures]
    is_item = evidence.open and (differs or arithmetic.factors_of(column, factors))
    return "it is about one item of the invoice" if is_item else None


def a_running_total(column: Column, evidence: InvoiceEvidence) -> Verdict:
    """It adds up what is owed row by row, and may begin again with each customer."""
    if not (column.is_numeric and evidence.open):
        return None
    rows = zip([0, *column.figures], column.figures, evidence.open.figures, strict=False)
    runs = all(now in (owed, before + owed) for before, now, owed in rows)
    return f"it is the running total of {evidence.open.name}" if runs else None


def may_be_what_is_left(column: Column, evidence: InvoiceEvidence) -> Verdict:
    """A discount or a charge that is just what the payments leave of an invoice may have settled it."""
    paid = [column.sizes for column in evidence.table.held(evidence.columns, "paid")]
    if evidence.open or not (column.is_numeric and evidence.total and paid):
        return None
    rows = zip(column.sizes, evidence.total.sizes, *paid, strict=True)
    settles = any(size and any(parts) and size == total - sum(parts) for size, total, *parts in rows)
    return DoubtfulColumn("is just what the payments leave open", ("paid", "open_amount")) if settles else None


def the_total_less_what_is_owed(column: Column, evidence: InvoiceEvidence) -> Verdict:
    """Payments and credits that make up the difference between the total and what is owed."""
    if not (column.is_numeric and evidence.open and evidence.total and evidence.balance_is_live):
        return None
    found = next((parts for parts in evidence.payments if column in parts), None)
    return f"{evidence.total.name} less {evidence.open.name} is {arithmetic.spelled_out(found)}" if found else None


def the_total_of_one_side(column: Column, evidence: InvoiceEvidence) -> Verdict:
    """Debit is filled on all that is owed, and Credit on all the rest. Neither is ever less than what is left."""
    if not (column.is_numeric and evidence.open and evidence.has_credit) or evidence.total:
        return None
    rows = list(zip(column.sizes, evidence.owed, evidence.open.sizes, strict=True))
    sides = {(owed > 0, bool(size)) for size, owed, _ in rows if owed}
    of_one_side = sides in ({(True, True), (False, False)}, {(True, False), (False, True)})
    never_less = all(size >= left for size, _, left in rows if size)
    is_called_so = column.is_named(re.compile(r"\b(?:debits?|credits?|dr|cr|charges?|soll|haben)\b"))
    return "it is what the debits or the credits were at first" if of_one_side and never_less and is_called_so else None


def a_part_of_the_total(column: Column, evidence: InvoiceEvidence) -> Verdict:
    """Subtotal plus tax is the total. So is paid plus remaining, so one of the parts must be seen to be a tax."""
    for total, parts in evidence.sums if column.is_numeric else ():
        if column in parts and (evidence.balance_is_live or any(_is_tax(part, total) for part in parts)):
            return f"{arithmetic.spelled_out(parts)} is {total.name}"
    return None


def _is_tax(column: Column, total: Column) -> bool:
    return column.is_named(CHARGES) or column.is_named(_BEFORE_TAX) or _is_share_of_every_row(column, total)


def _is_share_of_every_row(column: Column, total: Column) -> bool:
    """A payment in full is a steady share too, and so is a deposit of half."""
    shares = {size * 100 // whole for size, whole in zip(column.sizes, total.sizes, strict=True) if whole and size}
    return arithmetic.is_steady_share(column.sizes, total.sizes) and max(shares, default=100) <= 27


def a_tax_within_the_total(column: Column, evidence: InvoiceEvidence) -> Verdict:
    """A tax is in the amount if that is called a total, or is what is owed. Beside a bare Amount it may be extra."""
    if not (column.is_numeric and (column.is_named(CHARGES) or column.is_named(_BEFORE_TAX))):
        return None
    if evidence.open or (evidence.total and evidence.total.is_named(WHOLE_PRICE)):
        return "it is within the total"
    return (
        DoubtfulColumn("may be on top of the amount, or within it", ("added", "amount"))
        if evidence.may_be_money(column)
        else None
    )


def the_same_in_the_home_currency(column: Column, evidence: InvoiceEvidence) -> Verdict:
    """It equals an amount in use on all the rows of one currency, and differs only on the foreign rows."""
    codes = evidence.first("currency")
    if not (codes and column.is_numeric):
        return None
    for money in evidence.money:
        same = [size == other for size, other in zip(column.sizes, money.sizes, strict=True)]
        differing = {code for code, is_same in zip(codes.cells, same, strict=True) if not is_same}
        zero_together = all(bool(size) == bool(other) for size, other in zip(column.sizes, money.sizes, strict=True))
        if zero_together and (set(codes.cells) - differing or column.is_named(IN_HOME_CURRENCY)):
            return f"it is {money.name} in one currency"
    return None


def the_same_for_each_customer(column: Column, evidence: InvoiceEvidence) -> Verdict:
    """Such as a region or a credit limit. With only two values, it might tell customers from suppliers."""
    about_them = len(column.values) > 2 and arithmetic.depends_on(column.cells, evidence.customers)
    return "it describes the customer" if about_them else None


def a_count_of_days(column: Column, evidence: InvoiceEvidence) -> Verdict:
    """An age in days, added to its row's date, gives the same day on every row."""
    for dates in filter(None, (evidence.first("due_on"), evidence.first("issued_on"))):
        for days in dates.days if column.shape == "whole" else ():
            ends = [day.toordinal() + age // UNIT for day, age in zip(days, column.figures, strict=True) if day and age]
            if len(ends) > 1 and len(set(ends)) == 1:
                return f"it counts the days since {dates.name}"
    return None


def the_day_of_the_export(column: Column, evidence: InvoiceEvidence) -> Verdict:
    """One date on every row, beside what is still owed on them all, is when the list was made."""
    all_owing = evidence.open is not None and len(evidence.owing) == len(column.cells) > 2
    is_one_day = column.shape == "date" and column.is_constant and not column.is_named(re.compile(_OF_SETTLING))
    return "it is the same day on every row" if all_owing and is_one_day and evidence.table.has("due_on") else None


def a_date_that_may_be_due(column: Column, evidence: InvoiceEvidence) -> Verdict:
    """With no due date known, a later date on each row may be it, or the day of payment."""
    if column.shape == "date" and not evidence.table.has("due_on") and _days_after_issue(column, evidence) - {0}:
        return DoubtfulColumn("has dates after the invoice's own", ("due_on", "paid_on", "voided_on"))
    return None


def agrees_with_the_balance(column: Column, evidence: InvoiceEvidence) -> Verdict:
    """It marks only rows that the other columns already show as paid, in full or in part."""
    if column.shape not in ("date", "flag", "words", "text", "whole") or not any(evidence.reduced):
        return None
    untouched = {cell for cell, reduced in zip(column.cells, evidence.reduced, strict=True) if not reduced}
    blank_or_one = not untouched & column.values.keys() or (len(untouched) == 1 and len(column.values) > 1)
    return "it says no more than the amounts do" if blank_or_one and len(untouched) < 2 else None


def a_date_that_may_be_a_payment(column: Column, evidence: InvoiceEvidence) -> Verdict:
    """A date after the invoice's own may be the day of its payment, unless it is as many days later on every row."""
    if column.shape != "date":
        return None
    later = _days_after_issue(column, evidence)
    if column.is_partly_filled:
        return DoubtfulColumn("has a date on only some rows", ("paid_on", "voided_on"))
    if not (evidence.balance_is_live or evidence.table.has("issued_on")):  # a payment may well come before it is due
        return DoubtfulColumn("has further dates", ("issued_on", "paid_on", "voided_on"))
    if evidence.balance_is_live or not later - {0} or (len(column.cells) > 2 and len(later) == 1):
        return None
    return DoubtfulColumn("has dates after the invoice's own", ("paid_on", "voided_on"))


def _days_after_issue(column: Column, evidence: InvoiceEvidence) -> set[int]:
    """How much later its dates are than the invoices', with 0 for none later, under the reading with the fewest."""
    issued = evidence.first("issued_on", "due_on")
    gaps = [
        {max((day - start).days, 0) for day, start in zip(days, starts, strict=True) if day and start}
        for days in column.days
        for starts in (issued.days if issued else ())
    ]
    return min(gaps, key=lambda found: (found == {0}, len(found)), default=set())


def words_of_a_status_or_a_type(column: Column, evidence: InvoiceEvidence) -> Verdict:
    """Paid, Void or Credit Note, alone in a cell of a row that would be owed."""
    cells = evidence.owed_values(column) if column.shape in ("words", "text") else set()
    short = [cell for cell in cells if 2 < len(cell) < 25 and len(cell.split()) < 4 and not re.search(r"\d", cell)]
    if any(STATUSES.known(cell) in ("settled", "not_issued", "written_off", "part_paid") for cell in short[:500]):
        return DoubtfulColumn("may say which invoices are paid or void", ("status",))
    if not evidence.balance_is_live and any(_SAYS_PAID.search(cell[:200]) for cell in cells):
        return DoubtfulColumn("says of some invoices that they are paid", ("paid_on", "status"))
    kinds = {TYPES.known(cell) for cell in cells if len(cell) < 30 and _NO_DEBT.fullmatch(cell)}
    is_type = "payable" in kinds or (kinds and not evidence.table.has("type"))
    return DoubtfulColumn("may say which rows are not invoices", ("type",)) if is_type else None


def sets_invoices_apart(column: Column, evidence: InvoiceEvidence) -> Verdict:
    """A flag, a few words or a few codes that differ between the rows that would be owed may be a status or a type."""
    values = evidence.owed_values(column)
    few_codes = column.shape == "whole" and len(column.values) < 5 and len(column.values) < column.values.total()
    if column.shape == "flag" and (
        len(values) > 1 or (not evidence.open and {value.lower() for value in values} & YES)
    ):
        return DoubtfulColumn("marks some of the invoices", ("paid_on", "voided_on", "status"))
    if len(values) > 1 and (column.shape == "words" or few_codes):
        return DoubtfulColumn("sorts the invoices into a few groups", ("status", "type"))
    return None


def says_voided(column: Column, evidence: InvoiceEvidence) -> Verdict:
    """An invoice that was replaced or deleted may keep its balance."""
    marks_some = column.is_partly_filled and evidence.owed_values(column) - {""} and column.is_named(_OF_VOIDING)
    return DoubtfulColumn("may mark invoices that no longer count", ("voided_on",)) if marks_some else None


def is_about_a_payment(column: Column, evidence: InvoiceEvidence) -> Verdict:
    """Where no column says what was paid, a check's number may, and so may a bank's reference on only some rows."""
    if evidence.says_what_was_paid or column.shape in ("date", "money"):
        return None
    named = column.is_named(_NAMES_SETTLING) or (column.is_partly_filled and column.is_named(_OF_A_PAYMENT))
    return DoubtfulColumn("may be all that tells of payments", ("paid_on", "status")) if named else None


def may_be_the_only_sign_of_payment(column: Column, evidence: InvoiceEvidence) -> Verdict:
    """Where no column says what was paid, anything on only some rows may, and so may one word on all of them."""
    if evidence.says_what_was_paid:
        return None
    if column.is_partly_filled:
        return DoubtfulColumn("is filled on only some rows, and no column says what was paid", ("paid_on", "voided_on"))
    one_word = column.shape == "words" and all(cell.isalpha() for cell in column.values)
    return DoubtfulColumn("may be a status, and no column says what was paid", ("status", "type")) if one_word else None


def a_currency_in_doubt(column: Column, evidence: InvoiceEvidence) -> Verdict:
    """Codes beside further amounts may be the currency of either."""
    is_doubt = column.shape == "currency" and not evidence.table.has("currency")
    return DoubtfulColumn("holds currency codes", ("currency",)) if is_doubt else None


_ABOUT_THE_SALE = """description, memo, note, comment, remark, detail, subject, title, message, reference, ref, po,
    order, item, product, sku, service, project, job, class, category, location, department, division, branch, store,
    channel, rep, salesperson, salesman, sales person, owner, user, by, manager, collector, contact, name, attention,
    phone, fax, mobile, e ?mail, address\\w*, street, city, town, region, county, state, province, country, zip,
    postal, postcode, territory, ship\\w*, deliver\\w*, carrier, tracking\\w*, method, billing, template, theme,
    language, group, segment, subscription, account, subsidiary, company, code, dimension, tax\\w*, vat, gst\\w*, sent,
    viewed, printed, emailed, paperless\\w*, reminder, dunning, attachment, url, link, pdf, id,
    activit\\w*, risk, priority, dispute\\w*, bucket, time ?zone, token, text, installment"""
_OTHER_DATES = """created, updated, modified, entered, posted, posting, document, finalized, sent, viewed, printed,
    emailed, reminder, dunning, ship\\w*, deliver\\w*, order, service, supply, period, start, end, expected, planned,
    promised?, discount, tax, vat"""
RULES: tuple[fates.Rule[InvoiceEvidence], ...] = (
    fates.empty_or_zero,
    a_copy_that_is_called_paid,
    fates.copy_of_another,
    may_be_the_customers_name,
    may_be_in_the_invoices_currency,
    marks_rows_with_no_terms,
    an_aging_states_what_is_open,
    a_count_of_days,
    an_item_of_the_invoice,
    a_running_total,
    may_be_what_is_left,
    the_total_less_what_is_owed,
    the_total_of_one_side,
    a_part_of_the_total,
    a_tax_within_the_total,
    the_same_in_the_home_currency,
    words_of_a_status_or_a_type,
    only_marks_the_credit,
    says_what_the_type_does,
    the_same_for_each_customer,
    the_day_of_the_export,
    says_voided,
    is_about_a_payment,
    fates.harmless_header(
        "rate, limit, cost, margin, profit, commission, price, qty, quantity, unit, line, weight", unless=_OF_SETTLING
    ),
    fates.further_money("open_amount", "paid", "amount", "added", "line_item"),
    fates.harmless_header(_OTHER_DATES, "date", unless=_OF_SETTLING),
    a_date_that_may_be_due,
    agrees_with_the_balance,
    a_date_that_may_be_a_payment,
    a_currency_in_doubt,
    fates.harmless_header(_ABOUT_THE_SALE, unless=f"{_OF_SETTLING}|doc"),
    sets_invoices_apart,
    may_be_the_only_sign_of_payment,
)
