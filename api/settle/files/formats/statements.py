"""Holding a statement to its own balances."""

from collections.abc import Sequence
from datetime import date

from settle.files.formats.values import shown
from settle.files.parsed import Parsed, check_count
from settle.files.rows import BankLine, Statement


def tie_balances(parsed: Parsed, statement: Statement, moved: int) -> None:
    opening, closing, currency = statement.opening, statement.closing, statement.currency
    if opening is None or closing is None:
        return
    if opening + moved == closing:
        parsed.proved("The opening balance plus the lines is the closing balance.")
        return
    which = " of ".join(filter(None, (f"The statement to {statement.last_on}", statement.account)))
    parsed.disagree(
        f"{which} opens at {shown(opening, currency)} and its lines come to {shown(moved, currency)}, but it closes at "
        f"{shown(closing, currency)}: a difference of {shown(closing - opening - moved, currency)}."
    )


def add_statement(
    parsed: Parsed,
    lines: Sequence[BankLine],
    account: str,
    currency: str,
    period: tuple[date | None, date | None] = (None, None),
    balances: tuple[int | None, int | None] = (None, None),
) -> None:
    """Adds a statement and its lines. `period` is the first and last day that the file says it covers."""
    parsed.add(*lines)
    check_count(len(parsed.rows))
    if days := [line.booked_on for line in lines] + [day for day in period if day]:
        statement = Statement(
            account=account,
            currency=currency,
            first_on=min(days),
            last_on=max(days),
            opening=balances[0],
            closing=balances[1],
            declared=all(period),
        )
        parsed.statements.append(statement)
        tie_balances(parsed, statement, sum(line.amount for line in lines))
