"""Rules that any kind of table uses to know a column by its cells. A header only hints; a person's word stands."""

import re
from collections.abc import Callable

from settle.customers.rules.names import ends_in_legal_form
from settle.files.tables.amounts import currency_in_header
from settle.files.tables.columns import Column
from settle.files.tables.table import Table
from settle.files.tables.vocabulary import Vocabulary

FEWEST_CUSTOMERS = 3  # to show how a table writes them
Rule = Callable[[Table], None]
FOREIGN = re.compile(
    r"foreign|fremd|orig|étrang|fcy|local|urspr|oorspr|původn|eredeti|instructed|counter|source|target|fee|exchange"
)


def hinted(table: Table, *fields: str) -> list[Column]:
    """The columns that hold these fields by their headers alone."""
    held = (column for field in fields for column in table.held(table.sample, field))
    return [column for column in held if column.place not in table.told_meanings]


def amounts_hold_figures(*fields: str) -> Rule:
    """A column headed Paid that holds dates, or Yes and No, is no amount."""

    def rule(table: Table) -> None:
        for column in hinted(table, *fields):
            has_digits = any(letter.isdigit() for cell in column.values for letter in cell[:40])
            worded = column.shape in ("words", "flag", "currency") and not has_digits
            if worded or (column.shape == "date" and not column.mostly(str.isdigit)):
                table.release(column)

    return rule


def currency_by_its_codes(*amounts: str) -> Rule:
    """A column of currency codes is the currency, under any header. Of several, it is the one beside the amount."""

    def rule(table: Table) -> None:
        money = next((column for field in amounts for column in table.held(table.sample, field)), None)
        if money is None or table.is_told("currency"):
            return
        named = table.held(table.sample, "currency")
        if own := currency_in_header(money.header):
            for column in named:
                if column.shape == "currency" and {code.upper() for code in column.values} != {own}:
                    table.release(column)
        elif found := _currency_of(table, money, named):
            table.use(found, "currency", "" if found in named else "it holds currency codes")

    return rule


def _currency_of(table: Table, money: Column, named: list[Column]) -> Column | None:
    """A card's export names two: the one that was spent, and the one that was booked."""
    coded = [column for column in table.spare(table.sample) if column.shape == "currency"]
    coded = [column for column in coded if money.is_named(FOREIGN) or not column.is_named(FOREIGN)]
    whole = [column for column in coded if not column.is_partly_filled]
    words = set(money.header.casefold().split())
    sharing_a_word = [column for column in (*named, *whole) if words & set(column.header.casefold().split())]
    agreed = whole if len({tuple(column.cells) for column in whole}) == 1 else []
    beside = [column for column in whole if column.place == money.place + 1]
    return next(iter(sharing_a_word or named or agreed or beside), None)


def a_column_for_each_currency(field: str) -> Rule:
    """Columns headed CAD$ and USD$, of which each row fills one, are one amount."""

    def rule(table: Table) -> None:
        free = [*hinted(table, field), *table.spare(table.sample)]
        headed = [column for column in free if currency_in_header(column.header) and column.is_numeric]
        codes = {currency_in_header(column.header) for column in headed}
        if len(headed) < 2 or len(codes) < len(headed) or table.is_told(field):
            return
        one_a_row = all(sum(map(bool, row)) < 2 for row in zip(*(column.figures for column in headed), strict=True))
        if one_a_row and all(column in headed or column.shape == "empty" for column in hinted(table, field)):
            table.columns[field] = sorted(column.place for column in headed)
            for column in headed:
                table.explain(column.place, f"for rows in {currency_in_header(column.header)}")

    return rule


def known_by_its_words(field: str, vocabulary: Vocabulary) -> Rule:
    """A column of words such as Paid, Open and Void is a status, whatever its header."""

    def rule(table: Table) -> None:
        for column in table.spare(table.sample):
            wanted = field in table.schema.many or not table.has(field)
            if wanted and not table.is_told(field) and vocabulary.speaks(column):
                table.use(column, field, f"it holds words such as {next(filter(vocabulary.known, column.values))}")

    return rule


def known_by_a_word(field: str, words: str, shape: Callable[[Column], bool]) -> Rule:
    """Where no header is known for a field, it is the one column of the right shape with such a word in its header."""
    pattern = re.compile(words)

    def rule(table: Table) -> None:
        if table.has(field) or table.is_told(field):
            return
        found = [column for column in table.spare(table.sample) if column.is_named(pattern) and shape(column)]
        if len(found) == 1:
            table.use(found[0], field)

    return rule


def names_of_companies(field: str) -> Rule:
    """The one column of which many cells end as a company's name does."""

    def rule(table: Table) -> None:
        if table.has(field) or table.is_told(field):
            return
        if (found := _column_of_companies(table)) and not found.is_partly_filled:
            table.use(found, field, "it holds the names of companies")

    return rule


def _column_of_companies(table: Table) -> Column | None:
    worded = (column for column in table.spare(table.sample) if column.shape in ("words", "text"))
    found = [
        column
        for column in worded
        if sum(map(ends_in_legal_form, column.values)) >= max(FEWEST_CUSTOMERS, len(column.values) // 4)
    ]
    return found[0] if len(found) == 1 else None


def mail_addresses(table: Table) -> None:
    """Under an unknown header, one column of addresses is the customer's, unless every customer has the same."""
    found = [column for column in table.spare(table.sample) if column.shape == "email"]
    found = [column for column in found if not column.is_named(_OUR_OWN_PEOPLE)]
    for column in found if not table.is_told("email") else ():
        if len(column.values) > 1 or len(column.cells) == 1:
            table.use(column, "email", "it holds mail addresses")


_OUR_OWN_PEOPLE = re.compile(r"\b(?:by|owner|rep|sales\w*|user|manager|assigned|agent|collector|from|sender)\b")


def _keep_the_id(table: Table, name: str, key: str) -> None:
    """A person has said where the name is, so the ids that a header called the customer are its key."""
    for column in table.spare(table.sample) if table.is_told(name) else ():
        if name in table.schema.hints(column.header) and column.holds_ids and not table.has(key):
            table.use(column, key)


def _companies_that_go_with(table: Table, ids: Column) -> Column | None:
    """Under any header, a column of companies' names that has one for each id, and no other."""
    if (names := _column_of_companies(table)) is None:
        return None
    pairs = {pair for pair in zip(ids.cells, names.cells, strict=True) if pair[0]}
    one_each = len(pairs) == len(ids.values) and all(name for _, name in pairs)
    return names if one_each and len(names.values) * 10 >= len(pairs) * 9 else None  # a few may share a name


def a_name_before_an_id(name: str, key: str) -> Rule:
    """Where the header Customer stands over cus_A1 and another column has the name, the name is the customer."""

    def rule(table: Table) -> None:
        _keep_the_id(table, name, key)
        for column in hinted(table, name):
            spare = [other for other in table.spare(table.sample) if other.shape in ("words", "text")]
            named = [other for other in spare if name in table.schema.hints(other.header) and not other.holds_ids]
            best = min(named, key=lambda column: table.schema.hints(column.header)[name], default=None)
            if column.holds_ids and (best := best or _companies_that_go_with(table, column)):
                table.use(best, name, f"{column.name} holds ids, and this the names")
                if not table.has(key):
                    table.use(column, key)

    return rule
