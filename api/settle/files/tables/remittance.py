"""Remittance detail as a table: a payer's advice, a lockbox export, or an ERP's report of payments or deposits."""

import re
from collections.abc import Sequence

from settle.files.detail import doubts
from settle.files.detail.items import Items
from settle.files.detail.parsing import add_detail
from settle.files.detail.reader import Detail, NoDetail, read_detail
from settle.files.detail.recognition import Recognition, recognize
from settle.files.detail.roles import Told
from settle.files.formats.advice import Advice, Item, add_advices
from settle.files.formats.values import shown
from settle.files.options import Unclear
from settle.files.parsed import Parsed, tidy
from settle.files.tables.amount_formats import is_blank
from settle.files.tables.amounts import Amounts
from settle.files.tables.bank_headers import CURRENCY
from settle.files.tables.dates import read_dates
from settle.files.tables.invoice_headers import CUSTOMER, INVOICE_NUMBER, INVOICES, TYPES
from settle.files.tables.schema import IGNORE, Schema, plain
from settle.files.tables.table import TOTAL, Table

# These headers only help to tell the kind of a file, and to find the header among its titles.
REMITTANCE = Schema(
    "remittance",
    {
        "number": f"""{INVOICE_NUMBER}, invoice numbers, invoices, invoice reference, invoice ref, invoice id,
            applied to, applied to invoice, applied to transaction, your invoice, your reference, your ref,
            supplier invoice, vendor invoice, document number, document no, document, num, number, belegnummer""",
        "amount": """amount paid, paid amount, amount applied, applied amount, net amount paid, net paid,
            invoice amount paid, invoice payment, this payment, net amount, net payment, paid, applied, net, amount,
            amount received, payment, zahlbetrag, betrag, montant réglé, montant, importe, 입금액, 지급액, 금액,
            支払額""",
        "payment_amount": """check amount, cheque amount, payment amount, payment total, total payment, check total,
            remittance amount, total paid""",
        "billed": "invoice amount, invoice total, gross amount, original amount",
        "reference": """check number, check no, cheque number, cheque no, check, cheque, chq no, check serial number,
            serial number, payment reference, payment ref, payment number, payment no, payment id, trace number,
            eft reference, remittance number, reference number, ref no, reference, ref, utr""",
        "payer": f"payer, payer name, remitter, remitter name, received from, paid by, from, {CUSTOMER}",
        "date": """deposit date, payment date, date paid, paid on, date received, received date, receipt date,
            check date, cheque date, remittance date, value date, date, transaction date, zahlungsdatum, datum,
            입금일""",
        "deposit": "deposit id, deposit number, deposit no, deposit reference, lockbox, lockbox number, lockbox no",
        "batch": "batch, batch number, batch no, batch id",
        "type": "transaction type, type, document type",
        "reason": "reason, deduction reason, reason code, adjustment reason, comment, comments, notes, memo",
        "deduction": "",
        "fee": "",
        "currency": CURRENCY,
    },
    needs=("amount payment_amount billed", "number payer"),
    labels={
        "number": "our invoice number",
        "amount": "paid on the invoice",
        "payment_amount": "the whole check's amount",
        "billed": "the invoice's own amount",
        "reference": "check or payment number",
        "reason": "deduction code",
        "fee": "the processor's fee",
    },
)
_TITLE = re.compile(r"(?i)remittance|deposit detail|received payments|payments received|lockbox|zahlungsavis")
_ERPS_TITLE = re.compile(r"(?i)deposit detail|received payments|payments received")
_DEPOSIT = re.compile(r"(?i)(?:bank )?deposit$")


def is_advice(table: Table) -> bool:
    headers = set(map(plain, table.header))
    if any(map(_TITLE.search, table.titles)) or (table.has("deposit", "batch") and table.has("payer")):
        return "balance" not in headers
    paid = table.has("payment_amount") or re.search("paid|applied|payment", plain(table.name("amount")))
    open_items = any(INVOICES.hints(header).keys() & {"open_amount", "due_on", "status"} for header in table.header)
    return bool(table.has("number") and paid and not open_items)


def verdict(table: Table) -> Recognition:
    return recognize(table.grid.rows, table.look_up, table.home_currency, table.key)


def read_remittance(table: Table) -> Parsed:
    """By what its columns do. A header counts only for an ERP's own report, whose rows say what they are."""
    if _is_an_erps_report(table):
        return _read_erps_report(table)
    parsed, told = table.parsed(), _told(table)
    try:
        detail = read_detail(table.grid.rows, table.look_up, table.home_currency, table.mapping, told)
    except NoDetail:
        table.require()
        raise
    _show_columns(table, detail)
    add_detail(parsed, detail)
    if detail.rivals:
        field, choices = doubts.readings_to_choose(detail)
        numbered = {str(place + 1): label for place, label in choices.items()}
        table.questions.append(Unclear("columns", doubts.question_about(field), numbered, field))
    return parsed


def _told(table: Table) -> Told:
    told: Told = {field: None for field, name in table.mapping.columns.items() if not name}
    return told | {field: place for place, field in table.told_meanings.items() if field != IGNORE}


def _show_columns(table: Table, detail: Detail) -> None:
    """So that the preview says what each column was taken for, and why."""
    reading, roles = detail.reading, detail.reading.grouping.roles
    found = {
        "number": (reading.sheet.number, "its values are on the books" if reading.known_items else ""),
        "amount": (reading.paid.column, "its sums agree" if doubts.is_borne_out(reading) else ""),
        "payment_amount": (roles.check_amount, "each check's rows sum to it"),
        "payer": (roles.payer, ""),
        "reference": (roles.reference, ""),
        "date": (roles.date, ""),
        **{field: (place, "") for field, place in zip(("deposit", "batch"), roles.deposit, strict=False)},
    }
    items = Items(reading.grouping, reading.others)
    found |= {field: (place, "") for field, place in items.columns().items()}
    table.columns = {}
    for field, (place, why) in found.items():
        if place is not None and (own := place % reading.sheet.width) < len(table.header) and not table.field_of(own):
            table.columns[field] = [own]
            table.explain(own, why)


def _is_an_erps_report(table: Table) -> bool:
    """A deposit's row over its payments, or, under such a title, a payment's over its invoices."""
    if not (table.has("type") and table.has("amount")):
        return False
    kinds = {
        row[table.columns["type"][0]][:50] for row in table.grid.rows[table.start :] if len(row) == len(table.header)
    }
    by_payments = any(TYPES.known(kind) == "payment" for kind in kinds) and not table.has("payment_amount")
    return any(map(_DEPOSIT.match, kinds)) or (by_payments and any(map(_ERPS_TITLE.search, table.titles)))


def _read_erps_report(table: Table) -> Parsed:
    parsed, (at, headings) = table.parsed(), _sort_rows(table)
    read, days = Amounts(table, ("amount",), at), read_dates(table, ("date",), at)
    columns: list[Sequence[str]] = [table.cells(field, at) for field in ("type", "payer")]
    columns += [table.identifiers(field, at) for field in ("number", "reference")]
    rows = []
    for place, (kind, payer, number, reference, amount) in enumerate(
        zip(*columns, read.required("amount"), strict=True)
    ):
        advice = Advice(
            row=table.numbers[at[place]],
            currency=read.currencies[place],
            payer_name=tidy(payer) or headings[place],
            dated_on=days["date"][place],
            reference=reference,
        )
        rows.append((kind, advice, Item(advice.row, number, amount)))
    add_advices(parsed, _from_ledger_rows(parsed, rows))
    return parsed


def _sort_rows(table: Table) -> tuple[list[int], list[str]]:
    """The rows that are neither headings nor totals, and the heading that each stands under."""
    at, headings, heading = [], [], ""
    for place, (amount, day) in enumerate(zip(table.cells("amount"), table.cells("date"), strict=True)):
        filled = [cell for cell in table.rows[place] if cell]
        if len(filled) == 1 and is_blank(amount):
            heading = filled[0]
        elif len(filled) > 1 and (day[:1].isdigit() or not TOTAL.match(filled[0])):
            at.append(place)
            headings.append("" if table.has("payer") else heading)
    return at, headings


def _from_ledger_rows(parsed: Parsed, rows: list[tuple[str, Advice, Item]]) -> list[Advice]:
    """An ERP's report, where a deposit's row is followed by its payments, and a payment's by its invoices."""
    advices: list[Advice] = []
    deposits: list[tuple[Advice, int, list[Advice]]] = []
    for kind, advice, item in rows:
        if _DEPOSIT.match(kind) and (item.amount or 0) > 0:
            deposits.append((advice, item.amount or 0, []))
        elif deposits or TYPES.known(kind[:50]) == "payment":
            advice.amount, advice.reference = item.amount, advice.reference or item.number
            advices.append(advice)
            if deposits:
                deposits[-1][2].append(advice)
        elif advices and advice.payer_name in ("", advices[-1].payer_name):
            advices[-1].items.append(item)
    for deposit, total, payments in deposits:
        _fill_deposit(parsed, deposit, total, payments)
    for advice in advices:
        advice.amount = advice.amount if deposits else abs(advice.amount or 0)
        _drop_mere_faces(advice)
    return advices


def _fill_deposit(parsed: Parsed, deposit: Advice, total: int, payments: list[Advice]) -> None:
    # The report is a journal, so what was deposited may stand on the other side.
    sign = -1 if sum(payment.amount or 0 for payment in payments) < 0 else 1
    for payment in payments:
        payment.amount, payment.dated_on = sign * (payment.amount or 0), deposit.dated_on
        payment.deposit = f"{deposit.dated_on} deposit of {shown(total, deposit.currency)}"
    if (summed := sum(payment.amount or 0 for payment in payments)) != total and payments:
        stated, found = shown(total, deposit.currency), shown(summed, deposit.currency)
        parsed.disagree(f"The deposit in row {deposit.row} is {stated}, but its payments come to {found}.")


def _drop_mere_faces(advice: Advice) -> None:
    """These reports give each invoice's face, which is what was paid on it only if the faces make up the payment."""
    if sum(item.amount or 0 for item in advice.items) != advice.amount:
        advice.items = [Item(item.row, item.number, None) for item in advice.items]
