"""What is open on each row of an invoice list: from its amounts, its type, its status and its date of payment."""

import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from datetime import date
from itertools import compress, repeat

from msgspec import Struct

from settle.files.formats.values import shown
from settle.files.packed import held_like
from settle.files.parsed import Parsed, quoted
from settle.files.tables.amounts import Amounts
from settle.files.tables.arithmetic import less
from settle.files.tables.bank_headers import side
from settle.files.tables.columns import NO, YES, Column
from settle.files.tables.date_formats import is_date, readings
from settle.files.tables.invoice_columns import holds_sides
from settle.files.tables.invoice_headers import NOT_AN_INVOICE_NUMBER, PAYABLES, RECEIVABLES_TITLE, STATUSES, TYPES
from settle.files.tables.schema import plain
from settle.files.tables.table import Table, row_places

CREDITS = ("credit_note", "payment")
_OF_A_LIST = re.compile(r"(?i)\b(?:sales )?(?:invoices?|list|report|register)\b")
_CREDIT_NOTES = re.compile(r"(?i)credit (?:note|memo)s?|gutschriften|avoirs")
_UNPAID = re.compile(r"(?i)open|unpaid|not paid|outstanding|overdue|past due|awaiting payment")
# What databases put where there is no date.
_NO_YEAR = "(?:0001|1753|1899|1900|2999|4712|9999)"
_NEVER = re.compile(rf"(?:\d\d?[-./]\w{{1,3}}[-./]{_NO_YEAR}|{_NO_YEAR}[-/]\d\d[-/]\d\d)(?:[ T].*)?")
_STRONGEST_FIRST = list(STATUSES.labels)


class RowStatus(Struct, frozen=True, gc=False):
    """What a row's status, or its mark of payment, says of it."""

    meaning: str = "owed"
    field: str = "status"
    told: bool = False  # a person gave the word this meaning, so it stands against the amounts


def types_of(table: Table, at: Sequence[int]) -> list[str]:
    """Words that are not known count as invoices here. `ask_about_words` asks about them."""
    place, words = _type_words(table, at)
    meanings = {word: TYPES.told(table, place, word) or _known_type(table, word) for word in set(words)}
    return [meanings[word] or "invoice" for word in words]


def _type_words(table: Table, at: Sequence[int]) -> tuple[int, Sequence[str]]:
    """From the type's column, or else the letters that begin a number such as CN-7 or EST-12."""
    if table.has("type"):
        return table.columns["type"][0], held_like(table.rows, table.each_cell("type", at), str)
    found = map(NOT_AN_INVOICE_NUMBER.match, table.each_cell("number", at))
    return table.columns["number"][0], [letters[0] if letters else "" for letters in found]


def _known_type(table: Table, word: str) -> str | None:
    if not table.has("type"):
        return None
    # In India's ledgers a bill is any invoice.
    ours = word.lower() == "bill" and any(map(RECEIVABLES_TITLE.search, table.titles))
    if _is_an_invoiced_order(table, word):
        return "invoice" if _orders_are_its_invoices(table) else None
    return "invoice" if ours else TYPES.known(word) or _by_its_side(table, word)


def _is_an_invoiced_order(table: Table, word: str) -> bool:
    """Some ledgers type an invoice by the order that it came from, and give it an invoice number and a balance."""
    is_order = TYPES.known(word) == "not_a_debt" and "order" in word.lower()
    return is_order and table.has("open_amount") and "invoice" in table.name("number").lower()


def _orders_are_its_invoices(table: Table) -> bool:
    """Every row has an invoice number and a due date, and no row is called an invoice."""
    if not re.fullmatch("invoice(?:no|number)?", plain(table.name("number"))) or not table.has("due_on"):
        return False
    (types,) = table.held(table.sample, "type")
    filled = (not column.is_partly_filled for column in table.held(table.sample, "number"))
    return all(filled) and "invoice" not in map(TYPES.known, types.values)


def _by_its_side(table: Table, word: str) -> str | None:
    return {1: "credit_note", -1: "invoice"}.get(side(word)) if types_are_sides(table) else None


def types_are_sides(table: Table) -> bool:
    return any(map(holds_sides, table.held(table.sample, "type")))


def standings_of(table: Table, at: Sequence[int], as_of: date | None) -> list[RowStatus]:
    found = [RowStatus()] * len(at)
    for field in ("status", "paid_on", "voided_on"):
        for place in table.columns.get(field, ()):
            column = table.column(place, at)
            said = {cell: _standing(table, field, place, cell, as_of) for cell in column.values}
            said |= _words_among_dates(table, column, field) if field != "status" else {}
            found = [_stronger(known, said.get(cell)) for known, cell in zip(found, column.cells, strict=True)]
    return found


def _standing(table: Table, field: str, place: int, cell: str, as_of: date | None) -> RowStatus:
    if field == "status":
        told = STATUSES.told(table, place, cell)
        return RowStatus(told or STATUSES.known(cell) or "owed", field, told is not None)
    days = [day for day in readings(cell) if day]
    if cell.lower() in NO or _NEVER.fullmatch(cell) or (as_of and days and min(days) > as_of):
        return RowStatus()
    return RowStatus("settled" if field == "paid_on" else "not_issued", field, table.is_told(field))


def _words_among_dates(table: Table, column: Column, field: str) -> dict[str, RowStatus]:
    """Such as "not yet" in place of a day of payment. They are a status, and one that is not known is a question."""
    if not any(map(is_date, column.values)):
        return {}
    cells = [cell for cell in column.cells if cell[:1].isalpha() and not is_date(cell) and cell.lower() not in YES | NO]
    meanings = STATUSES.meanings(table, Column(column.place, column.header, cells))
    return {cell: RowStatus(meaning, field) for cell, meaning in meanings.items()}


def doubt_dates_of_payment(parsed: Parsed, table: Table, at: Sequence[int], standings: list[RowStatus]) -> None:
    """Where only a date closes an invoice that its status calls unpaid, the date may be one that is planned."""
    if table.has("open_amount", "paid") or table.is_told("paid_on") or not table.has("paid_on"):
        return
    for row, word, standing in zip(at, table.each_cell("status", at), standings, strict=True):
        if (standing.meaning, standing.field) == ("settled", "paid_on") and _UNPAID.match(word):
            parsed.disagree(str(table.fault(row, "status", f"would be loaded as paid, by its {table.name('paid_on')}")))
            return


def _stronger(known: RowStatus, other: RowStatus | None) -> RowStatus:
    return other if other and _STRONGEST_FIRST.index(other.meaning) < _STRONGEST_FIRST.index(known.meaning) else known


def ask_about_words(table: Table, at: Sequence[int], balances: Sequence[int], is_aging: bool, ties: bool) -> None:
    """A word is harmless on rows with nothing open, and a type where signs or a total fix its direction."""
    owing = row_places(compress(at, balances))
    for place in table.columns.get("status", ()) if not is_aging else ():
        STATUSES.meanings(table, table.column(place, owing))
    if ties:
        return
    place, words = _type_words(table, owing)
    column, is_signed = Column(place, table.header[place], words), min(balances, default=0) < 0
    unknown = [word for word in column.values if not (TYPES.told(table, place, word) or _known_type(table, word))]
    TYPES.ask(table, column, [word for word in unknown if not is_signed or TYPES.known(word) == "not_a_debt"])


def by_amounts(read: Amounts, fields: dict[str, list[str]], standings: list[RowStatus]) -> Iterator[int]:
    """`fields` has the fields to add up for `ages`, `paid` and `added`. CR is a minus."""
    table = read.table

    def signed(field: str) -> Iterator[int]:
        figures = zip(read[field], read.sides(field), strict=True)
        return (-abs(value or 0) if mark > 0 else value or 0 for value, mark in figures)

    if fields["ages"]:
        return map(sum, zip(*map(signed, fields["ages"]), strict=True))
    if table.has("open_amount"):
        for at, cell, standing in zip(read.at, table.each_cell("open_amount", read.at), standings, strict=True):
            if not cell and standing.meaning != "settled" and len(table.columns["open_amount"]) == 1:
                raise table.fault(at, "open_amount", "is not an amount")
        return signed("open_amount")
    read.required("amount")
    # What was paid or added has the total's direction, whichever sign it is printed with.
    changes = less(sizes(read, fields["added"]), sizes(read, fields["paid"]))
    return (
        total + (change if total >= 0 else -change) for total, change in zip(signed("amount"), changes, strict=True)
    )


def sizes(read: Amounts, fields: list[str]) -> Sequence[int]:
    """Each row's sum over these fields, without their signs."""
    rows = zip(repeat(0, len(read.at)), *map(read.__getitem__, fields), strict=True)
    return held_like(read.table.rows, (sum(map(abs, filter(None, parts))) for parts in rows), int)


def by_standing(
    parsed: Parsed, read: Amounts, paid: Sequence[int], standings: list[RowStatus], owed: Sequence[int]
) -> Sequence[int]:
    """Some billing systems print what was due at first as the amount due, whatever was paid since."""
    table, totals, left, written_off = read.table, read["amount"], list(owed), Counter[str]()
    for place, (at, standing, balance, total) in enumerate(zip(read.at, standings, owed, totals, strict=True)):
        if standing.meaning == "part_paid" and not table.has("open_amount", "paid"):
            raise table.fault(at, "status", "does not say how much is left. Export the open balances too")
        if standing.meaning == "written_off" and balance > 0:
            left[place] = 0
            written_off[read.currencies[place]] += balance
        elif standing.meaning == "settled" and _closes(table, standing, balance, total or 0, paid[place]):
            left[place] = 0
        elif standing.meaning == "settled" and balance > 0 and not _is_part_payment(standing, balance, total or 0):
            problem = f"says that it is paid, yet {shown(balance, read.currencies[place])} would be loaded as owed"
            parsed.disagree(str(table.fault(at, standing.field, problem)))
    for currency, amount in written_off.items():
        parsed.warnings.append(f"{shown(amount, currency)} is written off by its status, and is not loaded as owed.")
    return held_like(owed, left, int)


def _closes(table: Table, standing: RowStatus, balance: int, total: int, paid: int) -> bool:
    if _is_part_payment(standing, balance, total):
        return False
    return standing.told or not table.has("open_amount") or paid >= max(balance, total) > 0


def _is_part_payment(standing: RowStatus, balance: int, total: int) -> bool:
    """Beside a balance that has fallen, a date of payment is that of the last payment."""
    return standing.field == "paid_on" and 0 < balance < total


def doubt_headings(parsed: Parsed, table: Table, documents: Sequence[int]) -> None:
    """A title such as Paid Invoices, or a heading over some of the rows, may be the only status or type there is."""
    if not any(row.open_amount > 0 for row in parsed.rows):
        return
    headings = [title for title in table.titles if _OF_A_LIST.search(title) or TYPES.known(title) == "credit_note"]
    if table.has("customer"):  # or else the headings are the customers' names
        others = (table.rows[at] for at in table.other_rows(documents))
        headings += sorted("".join(row) for row in others if sum(map(bool, row)) == 1)
    for heading in headings:
        words = _OF_A_LIST.sub("", heading).strip(" :")
        closed = STATUSES.known(words) in ("settled", "not_issued", "written_off") and not table.has("status")
        of_credit = _CREDIT_NOTES.fullmatch(words) and not table.has("type") and not _has_credit(parsed)
        if closed or of_credit or PAYABLES.search(heading):
            parsed.disagree(f"The file says {quoted(heading)}, but the rows under that would be loaded as owed.")
            return


def _has_credit(parsed: Parsed) -> bool:
    return any(row.open_amount < 0 for row in parsed.rows)


def doubt_signs(parsed: Parsed, table: Table, at: Sequence[int], types: list[str], balances: Sequence[int]) -> None:
    """Signs that contradict their types are a question."""

    def rows_of(kinds: Sequence[str], test: Callable[[int], object]) -> Sequence[int]:
        rows = zip(at, types, balances, strict=True)
        return row_places(row for row, kind, balance in rows if kind in kinds and test(balance))

    invoices, negative = rows_of(["invoice"], bool), rows_of(["invoice"], lambda balance: balance < 0)
    credits, positive = rows_of(CREDITS, bool), rows_of(CREDITS, lambda balance: balance > 0)
    field = "open_amount" if table.has("open_amount") else "amount"
    if len(negative) * 2 > len(invoices) and (table.has("type") or len(negative) > 1):
        fault = table.fault(negative[0], field, "has a minus, as most of the invoices here have")
        parsed.disagree(f"{fault} They would be loaded as credit that you owe.")
    if positive and len(positive) < len(credits):
        fault = table.fault(positive[0], field, "is a credit by its type, but lacks the minus that other credits have")
        parsed.disagree(f"{fault} It would be loaded as owed.")
