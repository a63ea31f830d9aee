"""Holding an aging's rows to its totals."""

import re
from bisect import bisect_left
from collections.abc import Sequence
from itertools import islice, pairwise

from settle.files.formats.values import shown
from settle.files.parsed import Parsed
from settle.files.tables.amounts import Amounts
from settle.files.tables.outline import ReportOutline

_NO_TOTAL = "is in a row with no date or number, and is no total of the rows"
_GRAND_TOTAL = re.compile(r"(?i)\W*(?:grand|report)?\W*(?:totals?|gesamt\w*|summe|총?합 ?계|合[計计])\W*$")


def tie_to_total(
    parsed: Parsed, outline: ReportOutline, read: Amounts, fields: list[str], amounts: Sequence[int]
) -> bool:
    """Whether `amounts` sum to the report's total of `fields`."""
    _check_totals_over(outline, read, fields, amounts)
    if not outline.totals or not amounts:
        return False
    table, currency = read.table, read.currencies[0]
    stated = _stated_totals(outline, read, fields, amounts)
    parsed.totalled = True
    (last, label), whole = outline.totals[-1], sum(amounts)
    if last > read.at[-1] and stated[last] == whole:
        parsed.proved(f"The rows sum to the report's total of {shown(whole, currency)}.")
        return True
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
