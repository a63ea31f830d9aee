"""Which column of an aging or an invoice list holds what. The arithmetic between them goes before their headers."""

import re
from itertools import pairwise

from settle.customers.rules.names import ends_in_legal_form
from settle.files.tables import aging_columns, arithmetic, recognition
from settle.files.tables import invoice_headers as words
from settle.files.tables.ages import age_columns, counts_days_past_due, is_titled_aging
from settle.files.tables.aging_columns import QUANTITIES, spare_figures, tells_rows_apart
from settle.files.tables.amounts import names_currency
from settle.files.tables.bank_headers import side
from settle.files.tables.columns import FEW_ROWS, Column
from settle.files.tables.contacts import a_company_before_its_contact
from settle.files.tables.date_formats import is_date
from settle.files.tables.fates import DoubtfulColumn, ask_meaning
from settle.files.tables.recognition import hinted
from settle.files.tables.schema import in_words, plain
from settle.files.tables.table import ROWS_TRIED, UNBROKEN, Table
from settle.runtime.errors import Invalid

CHARGES = re.compile(
    r"\b(?:tax\w*|vat|gst|hst|[cs]gst|igst|mwst|ust|tva|iva|btw|moms|shipping|freight)\b|부가세|세액|税"
)
IN_HOME_CURRENCY = re.compile(r"\b(?:lcy|home|base|local|functional|company|reporting|accounting)\b")
_MAY_BE_BILLED = re.compile(r"^(?!.*(?:bal|remain)).*(?:(?:amount|amt|total) due|due amount)")
_A_TRANSACTION = re.compile(r"^(?:trans\w*|txn|trx)\b")
_A_REFERENCE = re.compile(r"^ref(?:erence)?\b")
_A_WHOLE_DATE = re.compile(r"\d\W\w+\W+\d")
_FALLS_DUE = r"\bdue\b|fällig|échéance|vencim|scaden|verval|förfall|forfal|splatn|termin płatności|eräpäivä"

the_due_date_by_a_word = recognition.known_by_a_word("due_on", _FALLS_DUE, lambda column: column.shape == "date")


def refuse_other_reports(table: Table) -> None:
    """Payables, estimates and summaries have customers' columns too."""
    headers = [in_words(cell) for cell in table.header]
    ours = any(map(words.RECEIVABLES_TITLE.search, table.titles)) or any("customer" in cell for cell in headers)
    of_suppliers = not (ours and table.has("customer")) and any(map(words.SUPPLIER_HEADER.match, headers))
    # The first title may be the company's name, which can hold any word.
    titles = table.titles if len(table.titles) < 3 else table.titles[1:] + _report_names(table.titles[:1])
    if of_suppliers or any(map(words.PAYABLES.search, titles)):
        raise Invalid("This is a report of what you owe to suppliers. Export the receivables (A/R) aging detail.")
    numbered_as_offers = not table.has("number") and any(map(words.OFFERS.match, headers))
    if numbered_as_offers or (any(map(words.OFFERS.search, titles)) and not is_titled_aging(table)):
        raise Invalid("This is a list of estimates, orders or pro formas, which nobody owes yet. Export the invoices.")
    ages = sum(bool(words.BUCKET.match(cell[:100])) for cell in table.header)
    numbered = any(map(tells_rows_apart, table.sample))
    lists_documents = table.has("number", "type") or (numbered and _has_a_date_for_each_document(table))
    if not lists_documents and (ages > 1 or "summary" in " ".join(table.titles).lower()):
        raise Invalid("This aging is a summary, with no invoices in it. Export the aging detail report.")


def _has_a_date_for_each_document(table: Table) -> bool:
    """A summary may have a date too, such as that of the last payment. But then a customer's row has several ages."""
    ages = zip(*(table.sample[place].sizes for place in age_columns(table)), strict=True)
    one_age_each = len(table.sample[0].cells) > FEW_ROWS and all(sum(map(bool, sizes)) < 2 for sizes in ages)
    return table.has("due_on") or (table.has("issued_on") and one_age_each)


def _report_names(titles: list[str]) -> list[str]:
    return [title for title in titles if not ends_in_legal_form(title)]


def a_number_is_no_date_or_type(table: Table) -> None:
    """Invoice may head a date, and Transaction a type. Another column that is called a number is then the one."""
    for column in hinted(table, "number"):
        is_a_date = column.shape == "date" and column.mostly(_A_WHOLE_DATE.search) and _has_other_ids(table)
        if is_a_date or words.TYPES.speaks(column):
            table.release(column)
            others = (other for other in table.spare(table.sample) if "number" in table.schema.hints(other.header))
            if better := next((other for other in others if other.holds_ids and other.shape != "date"), None):
                table.use(better, "number")


def a_transaction_may_not_be_the_invoice(table: Table) -> None:
    """Beside a reference that every document has, it is the invoice number in some systems, and in others not."""
    for counter in hinted(table, "number"):
        others = [column for column in table.sample if column is not counter and column.is_named(_A_REFERENCE)]
        rivals = [column.place for column in others if tells_rows_apart(column) and not column.is_partly_filled]
        if rivals and counter.is_named(_A_TRANSACTION) and all(cell.isdigit() for cell in counter.values):
            raise table.which_column("number", "Two columns may hold the invoice number.", [counter.place, *rivals])


def paid_may_be_a_date_or_a_mark(table: Table) -> None:
    """A column headed Paid may hold the day of payment, or Yes and No."""
    for column in hinted(table, "paid"):
        only_marks = column.shape == "flag" and plain(column.header) in ("paid", "bezahlt")
        if column.shape == "date" or (only_marks and any(cell != "0" for cell in column.values)):
            table.release(column)
            if not table.has("paid_on"):
                table.use(column, "paid_on")


def _has_other_ids(table: Table) -> bool:
    return any(column.holds_ids and column.shape not in QUANTITIES for column in table.spare(table.sample))


def open_may_be_a_mark(table: Table) -> None:
    """A column headed Open that holds only 0 and 1 says which invoices are, and not for how much."""
    for column in hinted(table, "open_amount"):
        if column.shape == "flag" and "1" in column.values and table.has("amount"):
            table.release(column)


def a_payment_date_may_be_the_due_date(table: Table) -> None:
    """Where no column is the due date and every row has a Payment Date, it may be the day by which to pay."""
    for column in hinted(table, "paid_on"):
        ambiguous = "payment" in plain(column.header) or "settlement" in plain(column.header)
        is_dated = column.shape in ("date", "flag", "empty", "whole") or any(map(is_date, column.values))
        if not is_dated or (ambiguous and not table.has("due_on")):
            table.release(column)


def a_state_may_be_a_place(table: Table) -> None:
    """State is a status only if one of its words says so."""
    for column in hinted(table, "status"):
        if plain(column.header) in ("state", "estado") and not any(map(words.STATUSES.known, column.values)):
            table.release(column)


def a_customer_may_stand_over_its_numbers(table: Table) -> None:
    """Under a header such as Name / Document, the headings have the name and the documents their number."""
    for column in hinted(table, "customer", "customer_key"):
        if is_titled_aging(table) and not table.has("number") and tells_rows_apart(column):
            others = (row[column.place] for row in table.rows[:ROWS_TRIED] if row[column.place] not in column.values)
            if sum(" " in cell for cell in others) >= recognition.FEWEST_CUSTOMERS:
                table.use(column, "number", "it tells the documents apart")


def a_name_beside_its_code(table: Table) -> None:
    """One header, Customer, may span the code and the name."""
    for codes in hinted(table, "customer"):
        for names in table.spare(table.sample[codes.place + 1 : codes.place + 2]):
            if codes.holds_ids and not (names.header or names.holds_ids) and names.filled == codes.filled:
                table.use(names, "customer", f"{codes.name} holds ids, and this the names")
                if not table.has("customer_key"):
                    table.use(codes, "customer_key")


def a_balance_may_run(table: Table) -> None:
    """On a statement, Balance is the sum of all the rows so far, and not what is open on one."""
    for balance, amount in zip(hinted(table, "open_amount"), table.held(table.sample, "amount"), strict=False):
        if all(amount.figures[1:]) and _runs(balance, amount):
            table.release(balance)
            table.explain(balance.place, f"it is the running total of {amount.name}")


def a_balance_may_be_the_customers(table: Table) -> None:
    """One figure on all of a customer's rows, which exceeds an invoice of theirs, is not what is open on each."""
    found = [table.held(table.sample, field)[:1] for field in ("amount", "customer")]
    for balance, amount, names in zip(hinted(table, "open_amount"), *found, strict=False):
        exceeds = any(left > total > 0 for left, total in zip(balance.figures, amount.figures, strict=True))
        if exceeds and len(set(zip(names.cells, balance.cells, strict=True))) == len(names.values) < len(names.cells):
            table.release(balance)
            if arithmetic.sums_by_key(amount.figures, balance.figures, names.cells):
                table.explain(balance.place, f"it is the sum of {amount.name} for each customer")
            else:
                ask_meaning(table, balance, DoubtfulColumn("is the same on all of a customer's rows", ("open_amount",)))
                table.explain(balance.place, "it may be the customer's whole balance")


def _runs(balance: Column, amount: Column) -> bool:
    """Over the whole table, or afresh for each customer."""
    running, amounts = balance.figures[:UNBROKEN], amount.figures[:UNBROKEN]
    rows = list(zip(running, amounts, strict=True))
    carried = [now == before + moved and before != 0 for (before, _), (now, moved) in pairwise(rows)]
    afresh = [now == moved for now, moved in rows[1:]]
    by_customer = sum(carried) > 1 and all(map(max, carried, afresh))
    exceeds = any(abs(now) > abs(moved) for now, moved in rows)
    return exceeds and (by_customer or arithmetic.is_running_total(running, amounts))


def what_remains_is_owed(table: Table) -> None:
    """The total less what was paid is what is owed, even if a header says that another column is due."""
    paid, owed = table.held(table.sample, "paid"), table.held(table.sample, "open_amount")
    if table.is_told("open_amount") or not any(any(column.sizes) for column in paid):
        return
    for total in (*table.held(table.sample, "amount"), *owed):
        left = [size - sum(parts) for size, *parts in zip(total.sizes, *(part.sizes for part in paid), strict=True)]
        found = [column for column in (*owed, *spare_figures(table)) if arithmetic.agree(column.sizes, left)]
        if found:
            table.use(found[0], "open_amount", f"it is {total.name} less what was paid")
            if not table.has("amount") and total is not found[0]:
                table.use(total, "amount")
            return


def what_is_due_may_be_what_was_billed(table: Table) -> None:
    """Amount Due is what is left in some systems, and in others what was due before any payment."""
    paid = [column for column in table.held(table.sample, "paid") if any(column.sizes)]
    for due in hinted(table, "open_amount") if paid and not is_titled_aging(table) else ():
        parts = [pair for column in paid for pair in zip(column.sizes, due.sizes, strict=True)]
        totals = table.held(table.sample, "amount")
        closed_by_status = table.has("status") and all(part in (0, left) for part, left in parts)
        if closed_by_status or any(part > left for part, left in parts):
            return
        repeats_the_total = bool(totals) and totals[0].sizes == due.sizes
        if repeats_the_total and due.is_named(_MAY_BE_BILLED):
            table.release(due)
            table.explain(due.place, f"it repeats {totals[0].name}, whatever was paid")
        elif repeats_the_total or (not totals and due.is_named(_MAY_BE_BILLED)):
            ask_meaning(table, due, DoubtfulColumn(f"may be before or after {paid[0].name}", ("amount", "open_amount")))


def the_total_includes_its_tax(table: Table) -> None:
    """Where Amount plus the tax makes another column, that one is the invoice's total."""
    numeric = spare_figures(table)[: arithmetic.MOST_SEARCHED]
    untaxed = [column for column in numeric if not column.is_named(CHARGES)]
    for amount in hinted(table, "amount") if table.has("amount", "open_amount") or table.is_told("amount") else untaxed:
        for total in numeric:
            charges = [column for column in numeric if column.is_named(CHARGES) and column is not total]
            added = arithmetic.less(total.sizes, amount.sizes)
            for parts in arithmetic.parts_of(added, charges) if min(added, default=-1) >= 0 else ():
                table.use(total, "amount", f"it is {amount.name} + {arithmetic.spelled_out(parts)}")
                return


def the_total_is_never_less_than_what_is_owed(table: Table) -> None:
    """Beside what is owed, the one column that equals it on some rows and exceeds it on the rest is the total."""
    if table.has("amount", "currency") or table.is_told("amount"):
        return
    for owed in table.held(table.sample, "open_amount")[:1]:
        paid = {column: arithmetic.less(column.sizes, owed.sizes) for column in spare_figures(table)}
        totals = [column for column, parts in paid.items() if min(parts) == 0 < max(parts) and all(column.sizes)]
        if len(totals) == 1 and totals[0].shape == "money" and not _runs(totals[0], owed):
            table.use(totals[0], "amount", f"{owed.name} is all of it on some rows, and never more")


def what_was_paid_counts_once(table: Table) -> None:
    """Payments and credits are added up, but not a column that repeats another or is the sum of the others."""
    for column in reversed(hinted(table, "paid")):
        others = [other for other in table.held(table.sample, "paid") if other is not column]
        for parts in arithmetic.parts_of(column.sizes, others)[:1] if any(column.sizes) else ():
            if -1 not in parts.values():
                table.release(column)
                table.explain(column.place, f"it is {arithmetic.spelled_out(parts)}")


def a_row_for_each_item(table: Table) -> None:
    """Rows that repeat an invoice's number and total, with a column that sums to that total, are its items."""
    numbers, totals = table.held(table.sample, "number"), table.held(table.sample, "amount")
    for column in spare_figures(table) if numbers and totals and not table.has("line_item") else ():
        if arithmetic.sums_by_key(column.figures, totals[0].figures, numbers[0].cells):
            table.use(column, "line_item", f"over each invoice's rows it sums to {totals[0].name}")
            return


def a_currency_on_some_rows(table: Table) -> None:
    """Codes that only some rows have are the currency of the foreign invoices."""
    found = [column for column in table.spare(table.sample) if column.shape == "currency"]
    may_be_of_another_amount = spare_figures(table) and not age_columns(table)
    if len(found) == 1 and not (table.has("currency") or table.is_told("currency") or may_be_of_another_amount):
        table.use(found[0], "currency", "it holds currency codes")


def a_home_amount_has_no_foreign_currency(table: Table) -> None:
    """Beside Amount (LCY), the invoice's own currency is not that of the amount."""
    money = next((column for field in ("open_amount", "amount") for column in table.held(table.sample, field)), None)
    if money is None or not (money.is_named(IN_HOME_CURRENCY) or names_currency(money.header, table.home_currency)):
        return
    for codes in hinted(table, "currency"):
        is_foreign = {code.upper() for code in codes.values} - {table.home_currency}
        if is_foreign and not (codes.is_named(IN_HOME_CURRENCY) or table.has("foreign_open_amount")):
            table.release(codes)


def holds_sides(column: Column) -> bool:
    """Nothing but the two marks, since a lone C or D among other codes could mean anything."""
    return len(column.values) == 2 and set(map(side, column.values)) == {1, -1}


def debit_and_credit_marks(table: Table) -> None:
    """Where no amount has a minus, a column of D and C, or S and H, says which rows are credit."""
    money = [column for field in ("open_amount", "amount") for column in table.held(table.sample, field)]
    if table.has("type") or table.is_told("type") or any(min(column.figures, default=0) < 0 for column in money):
        return
    for column in table.spare(table.sample):
        if holds_sides(column) and not column.is_partly_filled:
            table.use(column, "type", "it holds marks for debit and credit")
            return


RULES: tuple[recognition.Rule, ...] = (
    a_number_is_no_date_or_type,
    a_transaction_may_not_be_the_invoice,
    paid_may_be_a_date_or_a_mark,
    open_may_be_a_mark,
    the_due_date_by_a_word,
    recognition.amounts_hold_figures("open_amount", "amount", "paid"),
    a_payment_date_may_be_the_due_date,
    a_state_may_be_a_place,
    recognition.a_name_before_an_id("customer", "customer_key"),
    a_name_beside_its_code,
    a_customer_may_stand_over_its_numbers,
    a_company_before_its_contact("customer"),
    recognition.names_of_companies("customer"),
    recognition.known_by_its_words("type", words.TYPES),
    recognition.known_by_its_words("status", words.STATUSES),
    debit_and_credit_marks,
    aging_columns.an_aging_numbers_its_documents,
    aging_columns.an_aging_has_two_dates,
    aging_columns.an_aging_dates_its_documents,
    aging_columns.an_aging_says_when_each_is_due,
    aging_columns.an_aging_lists_what_is_owed,
    recognition.mail_addresses,
    recognition.a_column_for_each_currency("open_amount"),
    a_balance_may_run,
    a_balance_may_be_the_customers,
    the_total_includes_its_tax,
    what_was_paid_counts_once,
    what_remains_is_owed,
    the_total_is_never_less_than_what_is_owed,
    what_is_due_may_be_what_was_billed,
    a_row_for_each_item,
    recognition.currency_by_its_codes("open_amount", "amount"),
    a_currency_on_some_rows,
    a_home_amount_has_no_foreign_currency,
)


def find_columns(table: Table) -> list[int]:
    """Gives the columns to add up for what is open, if there is one for each age and none for their sum."""
    refuse_other_reports(table)
    ages = _ages(table)
    for rule in RULES:
        rule(table)
    ages = [] if table.has("open_amount") else ages
    if not (ages or table.has("open_amount", "amount")):
        _ask_for_the_amount(table)
    table.require(waived=("open_amount",) if ages else ())
    numbered = [column.place for column in table.spare(table.sample) if column.holds_ids and column.shape != "money"]
    if numbered and not (table.has("number") or table.is_told("number")):
        raise table.which_column("number", "No column is known to hold the invoice number.", numbered)
    return ages


def _ask_for_the_amount(table: Table) -> None:
    """Beside payments or a tax it is the total that is missing. Named as what is owed, it would leave those out."""
    is_taxed = any(column.is_named(CHARGES) for column in spare_figures(table))
    field = "amount" if is_taxed or table.has("paid", "paid_on", "status") else "open_amount"
    money = [column for column in spare_figures(table) if column.shape == "money"]
    if len(money) > 1 and field == "open_amount":  # what is owed may be in none of them, but be their difference
        largest = max(money, key=lambda column: sum(column.sizes))
        ask_meaning(table, largest, DoubtfulColumn("holds the largest amounts", ("amount", "open_amount")))
        raise table.questions.pop()
    if money:
        words = f"No column is known to hold the {table.schema.label(field)}. Which is it?"
        words += " If none includes the tax, choose the amount before tax." * is_taxed
        raise table.which_column(field, words, [column.place for column in money])


def _due_and_not_due(table: Table) -> list[int]:
    """Due is what is owed, unless each row has its amount either there or in a column such as Not Due."""
    for due in hinted(table, "open_amount"):
        for other in spare_figures(table):
            apart = not any(map(min, due.sizes, other.sizes))
            if words.BUCKET.match(other.header[:100]) and any(other.sizes) and apart:
                table.release(due)
                return sorted((due.place, other.place))
    return []


def _as_open_items(table: Table) -> None:
    """Where the days past due show that every row is open, its one amount is what is owed."""
    if not counts_days_past_due(table):
        return
    table.titles.append("Aging")
    money = [column for column in table.sample if column.shape == "money"]
    if len(money) == 1 and money == hinted(table, "amount") and not table.has("status", "paid_on"):
        table.use(money[0], "open_amount", "every row is open, and it is the only amount")


def _is_called_total(column: Column) -> bool:
    return plain(column.header) in ("total", "grandtotal") and bool(column.values)


def _ages(table: Table) -> list[int]:
    if not (places := age_columns(table) or _due_and_not_due(table)):
        _as_open_items(table)
        return []
    table.titles.append("Aging")
    for place in places:
        table.release(table.sample[place])
        table.explain(place, "it is the part of what is owed that has this age")
    totals = [column for column in table.sample[places[-1] :] if _is_called_total(column)]
    if totals and not (table.has("open_amount") or table.is_told("open_amount")):
        table.use(totals[0], "open_amount", "it is the sum of the ages")
    summed = [sum(parts) for parts in zip(*(table.sample[place].figures for place in places), strict=True)]
    for owed in hinted(table, "open_amount"):  # with payments under their invoice, only the last row has a balance
        if not owed.values or (owed.is_partly_filled and owed.figures == summed):
            table.release(owed)
    return places
