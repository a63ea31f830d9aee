"""Rows that would count money a second time, though no word that Settle knows says so."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import groupby

from settle.files.packed import repeated
from settle.files.parsed import Parsed, quoted
from settle.files.rows import BankLine, DocumentRow

_A_BALANCE = re.compile(r"\b(?i:(?:opening|closing|ending|ledger|available|daily) (?:balance|ledger|available))\b")
SHORTEST_ID = 5
_REMOVE = "If it is a total or a balance, remove that row."


def doubt_bank_totals(parsed: Parsed) -> None:
    """A total or a closing balance may be dated like a line. It has words of its own, and is the sum of the others."""
    lines: Sequence[BankLine] = parsed.rows
    # Of three round amounts, one is often the sum of the other two by luck.
    if len(lines) < 3 or (len(lines) == 3 and not any(line.amount % 100 for line in lines)):
        return
    ends = (_sums_the_rest(lines[-1], lines[:-1]), _sums_the_rest(lines[0], lines[1:]))
    if total := next(filter(None, ends), None) or _daily_total(lines):
        words = f"Row {total.row}, {quoted(total.narration)}, is the sum of other lines, and would be loaded as cash."
        parsed.disagree(f"{words} {_REMOVE}")


def doubt_balances(parsed: Parsed) -> None:
    """A report of each day's balances, alone or among the lines, words them in its own way."""
    for line in parsed.rows:
        if _A_BALANCE.search(line.narration) or _A_BALANCE.search(line.account):
            words = f"Row {line.row}, {quoted(line.narration or line.account)}, may be a balance."
            parsed.disagree(f"{words} It would be loaded as cash. {_REMOVE}")
            return


def doubt_split_lines(parsed: Parsed) -> None:
    """An export with a row for each category of a line repeats its id and its amount. Twins have the same words."""
    first: dict[tuple[str, str, int, object], BankLine] = {}
    for line in (line for line in parsed.rows if len(line.bank_reference) >= SHORTEST_ID):
        other = first.setdefault((line.account, line.bank_reference, line.amount, line.booked_on), line)
        if other.narration != line.narration and other.payer_name == line.payer_name:
            words = f"Rows {other.row} and {line.row} have one id, day and amount, and each would be loaded as cash."
            parsed.disagree(f"{words} If they are parts of one line, export a row for each line.")
            return


def _sums_the_rest(line: BankLine, rest: Sequence[BankLine]) -> BankLine | None:
    is_label = line.narration and not any(map(str.isdigit, line.narration)) and not line.payer_name
    is_sum = is_label and line.amount and line.amount == sum(other.amount for other in rest)
    return line if is_sum and all(other.narration != line.narration for other in rest) else None


def _daily_total(lines: Sequence[BankLine]) -> BankLine | None:
    """Each of several days ends in one, under the same words."""
    totals = []
    for _, of_a_day in groupby(lines, key=lambda line: line.booked_on):
        *rest, last = of_a_day
        if not _sums_the_rest(last, rest):
            return None
        totals.append(last)
    return totals[0] if len(totals) > 1 and len({total.narration for total in totals}) == 1 else None


def doubt_invoice_total(parsed: Parsed) -> None:
    """The one row with no number is the last, and is the sum of the others."""
    if len(parsed.rows) < 3 or parsed.rows[-1].number:
        return
    last, unnumbered = parsed.rows[-1], sum(not row.number for row in parsed.rows)
    if last.open_amount and unnumbered == 1 and last.open_amount == sum(r.open_amount for r in parsed.rows if r.number):
        words = f"Row {last.row}, {quoted(last.customer)}, is the sum of the others, and would be loaded as owed."
        parsed.disagree(f"{words} {_REMOVE}")


def doubt_repeated_invoices(parsed: Parsed) -> None:
    """An export with a row for each item or payment repeats the invoice. Installments fall due on different days."""

    def invoices() -> Iterator[DocumentRow]:
        return (row for row in parsed.rows if row.kind == "invoice" and row.number and row.open_amount)

    if not (numbers := repeated(invoice.number for invoice in invoices())):
        return
    suspects = (row for row in invoices() if row.number in numbers)
    alike = Counter((row.number, row.customer, row.issued_on, row.due_on, row.amount) for row in suspects)
    (number, *_), count = alike.most_common(1)[0]
    if count > 1:
        words = f"The invoice {quoted(number)} is on {count} rows with one amount and due date, and each would be owed."
        parsed.disagree(f"{words} If they are its items or its payments, export one row for each invoice.")
