"""What the cells of an aging show where its headers are not known: its customers, numbers, dates and balances."""

import re
from collections.abc import Collection, Sequence
from itertools import permutations, product

from settle.customers.rules.names import code_and_name
from settle.files.parsed import tidy
from settle.files.tables import arithmetic
from settle.files.tables.ages import age_columns, is_titled_aging
from settle.files.tables.columns import Column
from settle.files.tables.recognition import FEWEST_CUSTOMERS
from settle.files.tables.table import Table

_FROM_A_PHONE_ON = re.compile(r"(?<=\S) {2,40}(?:(?:PH|Ph|Tel|Phone)\W{1,2})?\(?\d{3}\)?[ ./-]\d{3}[.-]\d{4}\b.*")
_OF_ANOTHER_PAPER = re.compile(r"\b(?:order|po|job|ticket|shipment)\b")
SHORTEST_TERMS = 7  # days
QUANTITIES = ("money", "rate", "date")


def tells_rows_apart(column: Column) -> bool:
    return column.holds_ids and column.shape not in QUANTITIES and len(column.values) * 10 > len(column.cells) * 9


def spare_figures(table: Table) -> list[Column]:
    return [column for column in table.spare(table.sample) if column.is_numeric and column.place not in table.reasons]


def codes_and_names(table: Table, customers: Sequence[str], key: str = "customer_key") -> dict[str, tuple[str, str]]:
    """By customer as written. A number beside one name is part of it. Beside each it is a code, if all have one
    length or all have letters. A heading may go on with a phone number and terms, which are left out."""
    written = {customer: tidy(_FROM_A_PHONE_ON.sub("", customer)) for customer in set(customers)}
    label = _label_of_all(written.values())
    parted = {customer: code_and_name(name.removeprefix(label)) for customer, name in written.items()}
    codes = {code for code, _ in parted.values()}
    one_kind = len(set(map(len, codes))) == 1 or all(any(map(str.isalpha, code)) for code in codes)
    all_alike = one_kind and all(parted[said][1] != name for said, name in written.items())
    tells_them_apart = codes == {""} or len(codes) == len(parted)
    has_keys = any(column.values for column in table.held(table.sample, key))
    if len(parted) >= FEWEST_CUSTOMERS and all_alike and tells_them_apart and not has_keys:
        return parted
    return {customer: ("", name) for customer, name in written.items()}


def _label_of_all(headings: Collection[str]) -> str:
    """A first word that they all have before a code, as in "CUSTOMER 004876 Alder Inc"."""
    words = {heading.partition(" ")[0] for heading in headings}
    label = f"{words.pop()} " if len(words) == 1 else ""
    return label if all(code_and_name(heading.removeprefix(label))[0] for heading in headings) else ""


def an_aging_numbers_its_documents(table: Table) -> None:
    """So its one column of ids that differ from row to row is their number. A customer's id repeats with its name."""
    if table.has("number") or table.is_told("number") or not is_titled_aging(table):
        return
    names = table.held(table.sample, "customer")
    ids = list(filter(tells_rows_apart, table.spare(table.sample)))
    ids = [column for column in ids if not any(arithmetic.depends_on(column.cells, name.cells) for name in names)]
    ids = [column for column in ids if not _is_a_count(column)]
    ids = [column for column in ids if not column.is_named(_OF_ANOTHER_PAPER)] or ids
    if len(ids) == 1:
        table.use(ids[0], "number", "it alone tells the documents apart")


def _is_a_count(column: Column) -> bool:
    """Of rows, or of days."""
    return column.cells[:2] == ["1", "2"] or (column.shape == "whole" and min(column.figures) < 0)


def an_aging_has_two_dates(table: Table) -> None:
    """Under any headers, the one that is a term of days after the other is the due date."""
    if table.has("issued_on", "due_on") or table.is_told("issued_on", "due_on") or not is_titled_aging(table):
        return
    dated = [column for column in table.spare(table.sample) if column.shape == "date"]
    for issued, due in permutations(dated) if len(dated) == 2 else ():
        if _is_due_after(issued, due):
            table.use(issued, "issued_on", f"it is never after {due.name}")
            table.use(due, "due_on", f"it is a term of days after {issued.name}")


def an_aging_dates_its_documents(table: Table) -> None:
    """So its one further date, which every row has and which is never after the due date, is the invoice's."""
    if table.has("issued_on") or table.is_told("issued_on") or not is_titled_aging(table):
        return
    dated = [column for column in table.spare(table.sample) if column.shape == "date" and not column.is_partly_filled]
    if len(dated) == 1 and not table.has("due_on") and age_columns(table):
        table.use(dated[0], "issued_on", "it is the only date")
    earlier = [column for due in table.held(table.sample, "due_on") for column in dated if _never_after(column, due)]
    if len(earlier) == 1:
        table.use(earlier[0], "issued_on", f"it is never after {table.name('due_on')}")


def an_aging_says_when_each_is_due(table: Table) -> None:
    """So its one further date, which is on most rows and never before the invoice's, is the due date."""
    if table.has("due_on") or table.is_told("due_on") or not is_titled_aging(table):
        return
    dated = [column for column in table.spare(table.sample) if column.shape == "date" and len(column.values) > 1]
    issued = table.held(table.sample, "issued_on")
    later = [column for start in issued for column in dated if _is_due_after(start, column)]
    if len(later) == len(dated) == 1:
        table.use(later[0], "due_on", f"it is a term of days after {table.name('issued_on')}")


def _is_due_after(issued: Column, column: Column) -> bool:
    """Terms are few, where the days until a payment or a reminder differ from row to row."""
    for starts, days in product(issued.days, column.days):
        gaps = {(day - start).days for start, day in zip(starts, days, strict=True) if start and day} or {-1}
        if (
            sum(map(bool, days)) * 10 >= len(days) * 8
            and min(gaps) >= 0
            and max(gaps) >= SHORTEST_TERMS
            and len(gaps) * 3 <= len(days)
        ):
            return True
    return False


def _never_after(column: Column, other: Column) -> bool:
    """In some order of day and month that suits both."""
    readings = (zip(days, limits, strict=True) for days in column.days for limits in other.days)
    return any(all(day <= limit for day, limit in pairs if day and limit) for pairs in readings)


def an_aging_lists_what_is_owed(table: Table) -> None:
    """Under any header, unless it has a column for each age.

    Its totals are the same as what is owed on most rows, and more on the others.
    """
    if not is_titled_aging(table) or age_columns(table):
        return
    if table.has("open_amount", "amount", "paid", "paid_on", "status") or table.is_told("open_amount", "amount"):
        return
    money = [column for column in spare_figures(table) if column.shape == "money"]
    whole = [column for column in money if all(column.sizes)]
    if not whole:
        return
    least = min(whole, key=lambda column: sum(column.sizes))
    if all(_is_its_total(other, least) for other in money):
        table.use(least, "open_amount", "every row has it, and no other amount is less")


def _is_its_total(column: Column, owed: Column) -> bool:
    """Where it is filled, since debits and credits may have a column each."""
    rows = [(total, left) for total, left in zip(column.sizes, owed.sizes, strict=True) if total]
    return all(total >= left for total, left in rows) and sum(total == left for total, left in rows) * 2 >= len(rows)
