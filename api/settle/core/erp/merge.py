"""Two customers that are one."""

from typing import Any

from settle.core import catalog
from settle.core.books import Books, Reader
from settle.core.errors import Conflict, Invalid
from settle.core.loading.batch import in_events
from settle.core.loading.customers import check_family
from settle.core.receivables import Customer
from settle.core.record import Record
from settle.core.work import WorkItem

# What was decided or sent stays under the name that it happened to, and what was learned follows `merged_into_id`.
HISTORY = frozenset({"allocations", "decisions", "approvals", "outbox", "beliefs"})


def belongings(books: Reader, customer: Customer) -> list[Record]:
    kinds = [kind for table, kind in sorted(catalog.records().items()) if table not in HISTORY]
    owned = [kind for kind in kinds if "customer_id" in kind.__struct_fields__]
    found = (record for kind in owned for record in books.find(kind, customer_id=customer.id))
    return [record for record in found if not (isinstance(record, WorkItem) and record.status == "closed")]


def check_merge(customer: Customer, into: Customer) -> None:
    if customer.id == into.id:
        raise Invalid("A customer cannot be merged into itself.")
    for each in (customer, into):
        if each.merged_into_id:
            raise Conflict(f"{each.name} has already been merged into another customer.")


def merged_fields(customer: Customer, into: Customer) -> dict[str, Any]:
    """The survivor answers to both names. Its own contacts stand, since adding to them changes where mail goes."""
    names = dict.fromkeys((*into.former_names, *customer.former_names, customer.name))
    return {
        "former_names": tuple(name for name in names if name != into.name),
        "emails": into.emails or customer.emails,
        "key_account": into.key_account or customer.key_account,
        "collector_id": into.collector_id or customer.collector_id,
    }


def merge(books: Books, customer: Customer, into: Customer) -> Customer:
    check_merge(customer, into)
    for record in in_events(books, "customer.merged", belongings(books, customer)):
        books.update(record, customer_id=into.id)
    books.event("customer.merged", note=f"{customer.name} is {into.name}")
    above = into
    while above.parent_id and above.parent_id != customer.id:
        above = books.get(Customer, above.parent_id)
    # A survivor from below takes the place of the one that it absorbs.
    parent_id = customer.parent_id if above.parent_id else into.parent_id
    for child in books.find(Customer, parent_id=customer.id, id__ne=into.id):
        books.update(child, parent_id=into.id)
    for earlier in books.find(Customer, merged_into_id=customer.id):
        books.update(earlier, merged_into_id=into.id)
    books.update(customer, merged_into_id=into.id, parent_id=None)
    survivor = books.update(into, parent_id=parent_id, **merged_fields(customer, into))
    check_family(books, survivor)
    return survivor
