"""The people at a customer, as a list of customers or an aging gives them."""

import re
from collections.abc import Sequence
from functools import lru_cache
from itertools import compress

import msgspec

from settle.books.fields import Email
from settle.books.receivables import Contact
from settle.customers.rules.contacts import LONGEST_PHONE, MOST_CONTACTS
from settle.customers.rules.names import ends_in_legal_form
from settle.files.parsed import tidy
from settle.files.tables import recognition
from settle.files.tables.columns import Column
from settle.files.tables.table import Table

_ADDRESS = re.compile(r"[^\s,;<>()\"]+@[^\s,;<>()\"]+")


def emails(cell: str) -> tuple[str, ...]:
    found = []
    for address in _ADDRESS.findall(cell[:2000]):
        try:
            found.append(msgspec.convert(address, Email))
        except msgspec.ValidationError:
            continue
    return tuple(dict.fromkeys(found))[:MOST_CONTACTS]


def a_company_before_its_contact(name: str) -> recognition.Rule:
    """Some systems call a customer a contact. Beside a column for the company, though, the contact is a person."""

    def rule(table: Table) -> None:
        for person in recognition.hinted(table, name):
            spare = (column for column in table.spare(table.sample) if column.values and not column.is_partly_filled)
            companies = [column for column in spare if "company" in column.header.lower() and not column.holds_ids]
            company = next((column for column in companies if name in table.schema.hints(column.header)), None)
            company = company or _by_legal_forms(table, person)
            if company and not _is_our_own(table, company) and "contact" in table.schema.hints(person.header):
                table.use(company, name)
                table.use(person, "contact")

    return rule


def _by_legal_forms(table: Table, person: Column) -> Column | None:
    """Under any header, the column that has a different company beside most people."""
    if any(map(ends_in_legal_form, person.values)):
        return None
    for column in table.spare(table.sample):
        beside = set(compress(column.cells, person.filled))
        companies = sum(map(ends_in_legal_form, beside))
        if "" not in beside and companies >= max(recognition.FEWEST_CUSTOMERS, len(person.values) // 4):
            return column
    return None


def _is_our_own(table: Table, company: Column) -> bool:
    """An export of invoices may name, on every row, the company that raised them."""
    return table.schema.kind == "invoices" and company.is_constant and len(company.cells) > 1


def contacts_of(table: Table, at: Sequence[int]) -> list[tuple[Contact, ...]]:
    """For each row, the person whom it names or gives a phone for. An address alone makes no contact."""
    if not table.has("contact", "phone"):
        return [()] * len(at)
    return list(map(_contact, *(table.each_cell(field, at) for field in ("contact", "role", "email", "phone"))))


@lru_cache(4096)
def _contact(name: str, role: str, addresses: str, phone: str) -> tuple[Contact, ...]:
    own = next(iter(emails(addresses)), None) if name else None
    contact = Contact(name=tidy(name), role=tidy(role), email=own, phone=tidy(phone, LONGEST_PHONE))
    return (contact,) if name or phone else ()
