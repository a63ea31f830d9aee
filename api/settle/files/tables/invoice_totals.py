"""Holding an aging's rows to its totals."""

import re
from bisect import bisect_left
from collections.abc import Sequence
from contextlib import suppress
from itertools import islice, pairwise

from settle.files.formats.values import shown
from settle.files.parsed import Parsed
from settle.files.tables.amount_formats import written
from settle.files.tables.amounts import Amounts
from settle.files.tables.outline import ReportOutline
from settle.runtime.errors import Invalid

ROWS_OF_A_SUMMARY = 30
_NO_TOTAL = "is in a row with no date, and is no total of the rows"
_GRAND_TOTAL = re.compile(r"(?i)\W*(?:grand|report)?\W*(?:totals?|gesamt\w*|summe|총?합 ?계|合[計计])\W*$")


def tie_to_total(
    parsed: Parsed, outline: ReportOutline, read: Amounts, fields: list[str], amounts: Sequence[int]
) -> bool:
    """Whether `amounts` sum to the report's total of `fields`."""
    if not amounts:
        return False
    table, currency, whole = read.table, read.currencies[0], sum(amounts)
    if _is_stated_at_the_end(outline, read, fields, whole):  # so no row that was taken for a total was a document
        parsed.totalled = True
        parsed.proved(f"The rows sum to the report's total of {shown(whole, currency)}.")
        return True
    _check_totals_over(outline, read, fields, amounts)
    if not outline.totals:
        return False
    stated = _stated_totals(outline, read, fields, amounts)
    parsed.totalled, (last, label) = True, outline.totals[-1]
    if last < read.at[-1] or not _GRAND_TOTAL.match(label):
        parsed.disagree("The report has subtotals but no total at its end, so it may be cut off.")
    elif len(set(read.currencies)) > 1:
        parsed.warnings.append("The rows are in several currencies, so the report's total was not checked.")
    elif stated[last] == 0 and table.grid.format != "csv":
        parsed.warnings.append("The total is a formula that was never calculated, so it was not checked.")
    else:
        total, rows = shown(stated[last], currency), shown(whole, currency)
        parsed.disagree(f"The report's total in row {table.numbers[last]} is {total}, but its rows sum to {rows}.")
    return False


def _is_stated_at_the_end(outline: ReportOutline, read: Amounts, fields: list[str], whole: int) -> bool:
    """In the last total, or in a summary under the rows that has it in a cell of its own."""
    below = [at for at, _ in outline.totals if at > read.at[-1]]
    with suppress(Invalid):
        if below and _stated_in(read, fields, below[-1]) == whole:
            return True
    summary = range(len(read.table.rows))[read.at[-1] + 1 :][-ROWS_OF_A_SUMMARY:]
    is_one_group = all(at > read.at[-1] for at, _ in outline.totals)
    if not whole or (is_one_group and any(_GRAND_TOTAL.match(label) for _, label in outline.totals[1:])):
        return False  # the first may be the only customer's, and the report's own total differs
    return any(_states(read, fields, at, whole) for at in summary)


def _states(read: Amounts, fields: list[str], at: int, whole: int) -> bool:
    with suppress(Invalid):
        if _stated_in(read, fields, at) == whole:
            return True
    elsewhere = not any(read.table.rows[at][place] for place in read.table.columns[fields[-1]]) or len(fields) > 1
    for cell in filter(written, read.table.rows[at]) if elsewhere else ():
        with suppress(Invalid):
            if read.one(cell, read.currencies[0], debit_is_negative=False) == whole:
                return True
    return False


def _stated_totals(outline: ReportOutline, read: Amounts, fields: list[str], amounts: Sequence[int]) -> dict[int, int]:
    """By row. One with no label must be the sum of the rows since an earlier total, or it is a lost document."""
    table, starts, stated = read.table, {0}, {}
    unsummed, running, summed = iter(amounts), 0, 0
    for at, label in outline.totals:
        above = bisect_left(read.at, at)
        running, summed = running + sum(islice(unsummed, above - summed)), above
        stated[at] = _stated_in(read, fields, at)
        if not label and running - stated[at] not in starts:
            raise table.fault(at, fields[0], f"{_NO_TOTAL} above")
        starts.add(running)
    return stated


def _check_totals_over(outline: ReportOutline, read: Amounts, fields: list[str], amounts: Sequence[int]) -> None:
    """Each must be the sum of the rows down to the next, or it is a lost document."""
    for at, end in pairwise([*outline.totals_over, len(read.table.rows)]):
        if _stated_in(read, fields, at) != sum(amounts[bisect_left(read.at, at) : bisect_left(read.at, end)]):
            raise read.table.fault(at, fields[0], f"{_NO_TOTAL} below")


def _stated_in(read: Amounts, fields: list[str], at: int) -> int:
    cells = (read.table.rows[at][place] for field in fields for place in read.table.columns[field])
    figures = (cell for cell in cells if not cell.endswith(":"))  # its label may stand in a column of amounts
    return sum(read.one(cell, read.currencies[0], debit_is_negative=False) or 0 for cell in figures)
