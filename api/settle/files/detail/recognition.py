"""Whether a table that came with no word on its kind is remittance detail.

An aging holds invoice numbers and amounts too, and a bank's export may. So the table must show payments.
"""

import re
from typing import Literal

from msgspec import Struct

from settle.files.detail import hints
from settle.files.detail.cells import DetailRow
from settle.files.detail.on_books import LookUp
from settle.files.detail.reader import Detail, Source, read_detail
from settle.files.detail.sheet import documents_in, pays_in_full
from settle.files.options import Mapping
from settle.files.tables.bank_headers import side
from settle.runtime.errors import Invalid

ROWS_TRIED = 200
MOST_COLUMNS = 40  # that are filled. A wider table is detail only by its headers, or if a person says so
MOST_WORDS_OF_A_NUMBER = 2  # as in "Invoice 7101"
Likeness = Literal[
    "surely",
    "or_bank_lines",  # one day's checks, which a bank may list just so: a person says which it is
    "perhaps",  # it yields to any other kind that the headers show
    "no",
]


class Recognition(Struct, frozen=True):
    likeness: Likeness = "no"
    on_the_books: bool = False  # most of its invoices or payers are
    checks_add_up: bool = False
    pays_open_invoices: bool = False  # most of its rows do, each in full
    loaded_before: bool = False  # a file of its layout was, as remittance detail


def recognize(source: Source, look_up: LookUp, currency: str, layout: str = "") -> Recognition:
    if not isinstance(source, str) and any(sum(map(bool, row)) > MOST_COLUMNS for row in source[:ROWS_TRIED]):
        return Recognition()
    try:
        first_rows = source if isinstance(source, str) else source[:ROWS_TRIED]
        detail = read_detail(first_rows, look_up, currency, Mapping(date_order="mdy"), {})
    except Invalid:
        return Recognition()
    sheet, likeness = detail.reading.sheet, _likeness(detail)
    payers = sheet.number is None and any(sheet.is_customer(cell) for row in sheet.sure_items for cell in row.cells)
    as_before = layout in sheet.books.layouts and not any(rule(detail) for rule in _AGAINST)
    return Recognition(
        likeness=likeness,
        on_the_books=_mostly_on_the_books(detail) or payers,
        checks_add_up=checks_add_up(detail),
        pays_open_invoices=_pays_open_invoices(detail),
        loaded_before=as_before,
    )


def _likeness(detail: Detail) -> Likeness:
    if any(rule(detail) for rule in _AGAINST):
        return "no"
    if any(rule(detail) for rule in _SURE):
        return "surely"
    if _is_a_days_checks(detail):
        return "or_bank_lines"
    return "perhaps" if _mostly_on_the_books(detail) and _says_when_or_how(detail) else "no"


def _headings(detail: Detail) -> list[str]:
    return [cell.text for row in detail.reading.sheet.headers for cell in row.cells]


def _titles(detail: Detail) -> list[DetailRow]:
    sheet = detail.reading.sheet
    return sheet.titles or [row for row in detail.reading.others if row.number < sheet.sure_items[0].number]


def _mostly_on_the_books(detail: Detail) -> bool:
    reading = detail.reading
    numbered = [entry for entry in reading.grouping.entries if entry.row[reading.sheet.number].text and entry.is_item]
    of_a_check = reading.grouping.roles.reference is not None  # whose chargebacks have the payer's own numbers
    return reading.known_items * 2 > sum(not of_a_check or (entry.amount or 0) >= 0 for entry in numbered)


def _pays_open_invoices(detail: Detail) -> bool:
    sheet, entries = detail.reading.sheet, detail.reading.grouping.entries
    paid = (entry.row[sheet.number] for entry in entries if pays_in_full(entry.row, sheet.number))
    return sum(bool(documents_in(cell)[0].documents[0].open_amount) for cell in paid) * 2 > len(entries)


def _says_when_or_how(detail: Detail) -> bool:
    reading, first = detail.reading, detail.advices[0]
    return bool(first.dated_on or first.reference or reading.bank_credits)


def _is_a_days_checks(detail: Detail) -> bool:
    """All of one day, each with its payer in a column of its own, and with a number as short as a check's."""
    grouping, advices = detail.reading.grouping, detail.advices
    if grouping.roles.payer is None or len({advice.dated_on for advice in advices}) > 1:
        return False
    heading = grouping.heading(grouping.roles.payer)
    if hints.suggests(heading, hints.NARRATION) or any(map(str.isdigit, advices[0].payer_name.replace(" ", "")[-3:])):
        return False
    numbered = all(re.fullmatch(r"0*\d{3,8}", advice.reference) for advice in advices)
    has_own_column = detail.reading.sheet.number is not None and _mostly_on_the_books(detail)
    customers = any(
        detail.reading.sheet.is_customer(payment.about[grouping.roles.payer]) for payment in grouping.payments
    )
    return (numbered and (has_own_column or customers)) or (has_own_column and hints.suggests(heading, hints.CUSTOMER))


def _called_detail(detail: Detail) -> bool:
    texts = [*_headings(detail), *(row.text for row in _titles(detail))]
    return any(hints.suggests(text, hints.DETAIL) for text in texts)


def lists_what_is_owed(detail: Detail) -> bool:
    """It has a balance or a due date, and nothing that only a payment has."""
    sheet = detail.reading.sheet
    with_due_date = sum(
        any(
            document.due_on in cell.days
            for cell in row.cells
            for document in row[sheet.number].documents
            if document.due_on
        )
        for row in sheet.sure_items
    )
    texts = [*_headings(detail), *(row.text for row in _titles(detail))]
    owed = with_due_date * 2 > len(sheet.sure_items) or any(hints.suggests(text, hints.OWED) for text in texts)
    of_payments = (_called_detail(detail) and _mostly_paid(detail)) or _is_one_days_payments(detail)
    return owed and not (of_payments or checks_add_up(detail))


def _is_one_days_payments(detail: Detail) -> bool:
    """Every row has an amount that is called paid, on one day that is called the payment's."""
    reading = detail.reading
    paid, day = reading.sheet.heading(reading.paid.column), reading.grouping.heading(reading.grouping.roles.date)
    is_called_so = hints.suggests(paid, hints.PAID_SURELY) and hints.suggests(day, hints.PAYMENT_DATE)
    on_every_row = all(entry.amount for entry in reading.grouping.entries)
    return is_called_so and on_every_row and len({advice.dated_on for advice in detail.advices}) == 1


def _mostly_paid(detail: Detail) -> bool:
    return not any(hints.suggests(text, hints.OPEN_ITEMS) for text in _headings(detail)) or _mostly_on_the_books(detail)


def has_money_out(detail: Detail) -> bool:
    """As a bank's export has, and no payer's detail."""
    sheet = detail.reading.sheet
    debits = [payment for payment in detail.reading.payments if payment.amount < 0]
    unexplained = any(not documents_in(payment.about[sheet.number]) for payment in debits)
    return unexplained and not _called_detail(detail)


def is_an_accounts_activity(detail: Detail) -> bool:
    """Each row is marked as a credit or a debit, and what seems its invoice number is a narration."""
    sheet = detail.reading.sheet
    rows = [entry.row for entry in detail.reading.grouping.entries]
    has_sides = any(all(side(row[column].text) for row in rows) for column in range(sheet.width))
    narrated = sum(len(row[sheet.number].text.split()) > MOST_WORDS_OF_A_NUMBER for row in rows)
    return has_sides and narrated * 2 > len(rows)


def checks_add_up(detail: Detail) -> bool:
    """Some check's invoices sum to its amount, and the check has a number or a date of its own."""
    reading = detail.reading
    proved = reading.support.proved_checks > 0 and reading.support.adds_up
    of_one_customer_each = reading.grouping.roles.reference is not None
    return proved and of_one_customer_each and _mostly_on_the_books(detail)


def is_called_detail(detail: Detail) -> bool:
    """A title or a header says so, and it has a column of invoices or one of payers."""
    reading = detail.reading
    number = reading.sheet.heading(reading.sheet.number)
    has_invoices = _mostly_on_the_books(detail) or hints.suggests(number, hints.INVOICE, hints.DOCUMENT)
    of_checks = reading.grouping.roles.payer is not None and any(
        hints.suggests(text, hints.DEPOSIT_DETAIL)
        for text in (*_headings(detail), *(row.text for row in _titles(detail)))
    )
    return _called_detail(detail) and (has_invoices or of_checks)


def pays_invoices_by_check(detail: Detail) -> bool:
    """A column is headed as invoices, and another as the check's or the payment's number."""
    sheet, grouping = detail.reading.sheet, detail.reading.grouping
    invoices = hints.suggests(sheet.heading(sheet.number), hints.INVOICE, hints.DOCUMENT)
    return invoices and hints.suggests(grouping.heading(grouping.roles.reference), hints.CHECK_NUMBER)


def has_several_rows_to_a_check(detail: Detail) -> bool:
    """Invoices on the books stand under one check's number, where a bank would show that check as one line."""
    grouping = detail.reading.grouping
    by_check = hints.suggests(grouping.heading(grouping.roles.reference), hints.CHECK_NUMBER)
    numbered = (payment for payment in grouping.payments if payment.about[grouping.roles.reference].text)
    return by_check and any(len(payment.items) > 1 for payment in numbered) and _mostly_on_the_books(detail)


def is_a_bank_lines_parts(detail: Detail) -> bool:
    """Its invoices are on the books, and together are one line at the bank."""
    return (
        len(detail.reading.grouping.entries) > 1 and bool(detail.reading.bank_credits) and _mostly_on_the_books(detail)
    )


_AGAINST = (lists_what_is_owed, has_money_out, is_an_accounts_activity)
_SURE = (checks_add_up, is_called_detail, pays_invoices_by_check, has_several_rows_to_a_check, is_a_bank_lines_parts)
