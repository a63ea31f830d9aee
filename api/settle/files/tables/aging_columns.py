"""What the cells of an aging show where its headers are not known: its customers, their codes, and what is owed."""

from collections.abc import Sequence

from settle.customers.rules.names import code_and_name
from settle.files.parsed import tidy
from settle.files.tables.columns import Column
from settle.files.tables.recognition import FEWEST_CUSTOMERS
from settle.files.tables.table import Table


def codes_and_names(table: Table, customers: Sequence[str], key: str = "customer_key") -> dict[str, tuple[str, str]]:
    """By customer as written. A number beside one name is part of it. One of the same length beside each is a code."""
    written = {customer: tidy(customer) for customer in set(customers)}
    parted = {customer: code_and_name(name) for customer, name in written.items()}
    codes = {code for code, _ in parted.values()}
    all_alike = len(set(map(len, codes))) == 1 and all(parted[said][1] != name for said, name in written.items())
    tells_them_apart = codes == {""} or len(codes) == len(parted)
    if len(parted) >= FEWEST_CUSTOMERS and all_alike and tells_them_apart and not table.has(key):
        return parted
    return {customer: ("", name) for customer, name in written.items()}


def the_least_is_what_is_owed(table: Table, figures: Sequence[Column]) -> None:
    """An aging lists what is open. Its totals are the same as that on most rows, and more on the others."""
    if table.has("open_amount", "amount", "paid", "paid_on", "status") or table.is_told("open_amount", "amount"):
        return
    money = [column for column in figures if column.shape == "money"]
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
