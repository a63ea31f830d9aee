"""A list of customers, with a row for each customer or for each of their contacts."""

import re

from msgspec.structs import replace

from settle.customers.rules.contacts import MOST_CONTACTS
from settle.customers.rules.languages import language_named
from settle.files.detail.on_books import name_key
from settle.files.parsed import Parsed, tidy
from settle.files.rows import CustomerRow
from settle.files.tables import fates, recognition, suppliers
from settle.files.tables.aging_columns import codes_and_names
from settle.files.tables.columns import Column
from settle.files.tables.contacts import a_company_before_its_contact, contacts_of, emails
from settle.files.tables.date_formats import is_date
from settle.files.tables.table import Table

_OF_AN_ADDRESS = re.compile(
    r"(?i)^\d+ .* (?:rd|road|st|street|ave|avenue|dr|drive|blvd|pkwy|hwy|lane|ln|way|ct)\b|^(?:p\W*o\W* box|suite) \d"
    r"|\b[a-z]{2} \d{5}(?:-\d{4})?$"
)
_A_TOTAL = re.compile(r"(?i)(?:\w+ )?totals?:?")


def a_parent_is_on_the_list(table: Table) -> None:
    """A column that names other customers of the same list, on some of its rows, gives their parents."""
    own = [column for field in ("name", "key") for column in table.held(table.sample, field)]
    for column in table.spare(table.sample) if not (table.has("parent") or table.is_told("parent")) else ():
        for names in own:
            others = not any(cell and cell == name for cell, name in zip(column.cells, names.cells, strict=True))
            if column.is_partly_filled and others and column.values.keys() <= names.values.keys():
                fates.ask_meaning(
                    table, column, fates.DoubtfulColumn("names other customers of this list", ("parent",))
                )
                return


def known_names(table: Table) -> Column | None:
    """The first column in which every row has a name, and most are customers on the books."""
    known = table.look_up(()).customer_names
    several = (column for column in table.sample if len(column.values) >= recognition.FEWEST_CUSTOMERS)
    whole = (column for column in several if not column.is_partly_filled)
    return next((column for column in whole if column.mostly(lambda name: name_key(name) in known)), None)


def names_on_the_books(table: Table) -> None:
    """Under an unknown header, they are the customers'."""
    if not (table.has("name") or table.is_told("name")) and (names := known_names(table)):
        table.use(names, "name", "it holds the names of your customers")


RULES: tuple[recognition.Rule, ...] = (
    names_on_the_books,
    recognition.names_of_companies("name"),
    recognition.a_name_before_an_id("name", "key"),
    a_company_before_its_contact("name"),
    recognition.mail_addresses,
    recognition.known_by_a_word("phone", r"\b(?:tele)?phone\b|\btel\b", lambda column: column.shape != "email"),
    a_parent_is_on_the_list,
)


def read_customers(table: Table) -> Parsed:
    for rule in RULES:
        rule(table)
    table.require()
    parsed, unusable, customers = table.parsed(), [], dict[tuple[str, str], CustomerRow]()
    every = range(len(table.rows))
    keys, parents = (table.identifiers(field, every) for field in ("key", "parent"))
    coded = codes_and_names(table, list(filter(None, table.cells("name"))), key="key")
    texts = zip(*map(table.cells, ("name", "email", "language", "segment")), strict=True)
    cells = zip(texts, keys, parents, contacts_of(table, every), strict=True)
    above: tuple[str, str] | None = None
    for at, ((name, addresses, language, segment), key, parent, contacts) in enumerate(cells):
        if above and above[1] and not key and _OF_AN_ADDRESS.search(name):  # the row may have a further contact
            name, key = above
        above = name, key
        is_a_footer = not addresses and (_A_TOTAL.fullmatch(key) or (not name and " " in key))
        is_no_name = not (key or addresses or any(map(str.isalnum, name))) or is_date(name) or name == "TOTAL"
        if is_no_name or is_a_footer:
            table.set_aside([at], "a heading or a note")
            continue
        if not name:
            raise table.fault(at, "name", "names no customer")
        row = CustomerRow(
            row=table.numbers[at],
            name=coded[name][1],
            key=tidy(key, 150) or coded[name][0],
            emails=emails(addresses),
            contacts=contacts,
            language=language_named(language) if language else None,
            segment=tidy(segment, 200) or None,
            parent=tidy(parent),
        )
        first = customers.setdefault((row.name.casefold(), row.key), row)
        customers[row.name.casefold(), row.key] = row if first is row else _together(first, row)
        if addresses and not row.emails:
            unusable.append(at)
    if unusable:
        fault = table.fault(unusable[0], "email", "is not a mail address")
        parsed.warnings.append(f"{fault} Rows left without one for this reason: {len(unusable):,}.")
    parsed.rows = list(customers.values())
    suppliers.doubt_suppliers(parsed, table)
    return parsed


def _together(first: CustomerRow, further: CustomerRow) -> CustomerRow:
    """A customer with a row for each contact keeps them all."""
    return replace(
        first,
        emails=tuple(dict.fromkeys(first.emails + further.emails))[:MOST_CONTACTS],
        contacts=tuple(dict.fromkeys(first.contacts + further.contacts))[:MOST_CONTACTS],
        language=first.language or further.language,
        segment=first.segment or further.segment,
        parent=first.parent or further.parent,
    )
