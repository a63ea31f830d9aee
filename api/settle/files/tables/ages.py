"""The columns of an aging that spread what is owed by its age, and other signs that a table is an aging."""

from collections.abc import Iterator, Sequence
from datetime import date
from itertools import compress, pairwise

from settle.files.tables import invoice_headers as words
from settle.files.tables.columns import UNIT, Column
from settle.files.tables.table import Table

FEWEST_AGES = 3  # that hold amounts; two may be debits and credits
FEWEST_DAYS = 5  # different ones, to show that a column counts them


def is_titled_aging(table: Table) -> bool:
    """By a word such as Aging, or as receivables as of a day."""
    titles = "\n".join(table.titles)
    return bool(words.AGING_TITLE.search(titles) or (words.RECEIVABLES.search(titles) and words.AS_AT.search(titles)))


def age_columns(table: Table) -> list[int]:
    """By their headers, such as Current, 1 - 30 and Older, or under any headers by how they sort the rows."""
    return sorted({*_by_their_headers(table), *_by_their_dates(table)})


def _by_their_headers(table: Table) -> list[int]:
    """It takes two to show that they are ages."""
    places = [column.place for column in table.spare(table.sample) if words.BUCKET.match(column.header[:100])]
    return [*places, *_further_ages(table, places)] if len(places) > 1 else []


def _further_ages(table: Table, ages: list[int]) -> list[int]:
    """Whatever its header, a column beside the ages is one too if it has just those amounts that they lack."""
    aged = [any(sizes) for sizes in zip(*(table.sample[place].sizes for place in ages), strict=True)]
    beside = (column for column in table.spare(table.sample) if column.place in (ages[0] - 1, ages[-1] + 1))
    figures = (column for column in beside if column.is_numeric and column.place not in table.reasons)
    return [column.place for column in figures if any(column.sizes) and not any(map(min, column.sizes, aged))]


def _by_their_dates(table: Table) -> list[int]:
    """Neighbors of which each row fills one, and the further right the older it is."""
    dated = [column for column in table.sample if column.shape == "date"]
    if len(dated) < 2 and not is_titled_aging(table):
        return []
    for run in _runs_filled_once_a_row(table):
        filled = [column for column in run if max(column.figures) > 0]
        covers_the_rows = sum(sum(map(bool, column.sizes)) for column in run) * 10 >= len(run[0].cells) * 8
        in_order = (_get_older(filled, days) for column in dated for days in column.days)
        is_enough = len(filled) >= FEWEST_AGES or (len(filled) > 1 and _add_up_to_what_is_owed(table, run))
        if is_enough and covers_the_rows and any(in_order):
            return [column.place for column in run]
    return []


def _add_up_to_what_is_owed(table: Table, run: list[Column]) -> bool:
    sums = [sum(parts) for parts in zip(*(column.figures for column in run), strict=True)]
    return any(owed.figures == sums for owed in table.held(table.sample, "open_amount") if owed not in run)


def _runs_filled_once_a_row(table: Table) -> Iterator[list[Column]]:
    """From each column of amounts, the longest run of neighbors of which no row fills two."""
    free = [column for column in table.sample if column.place not in table.told_meanings]
    amounts = {column.place: column for column in free if column.is_numeric or column.shape == "empty"}
    for first in (place for place, column in amounts.items() if any(column.sizes)):
        run, taken = list[Column](), [0] * len(amounts[first].cells)
        while (column := amounts.get(first + len(run))) and not any(map(min, column.sizes, taken)):
            run.append(column)
            taken = list(map(max, column.sizes, taken))
        while not any(run[-1].sizes) and table.field_of(run[-1].place):
            run.pop()
        yield run


def _get_older(columns: Sequence[Column], days: Sequence[date | None]) -> bool:
    """Credit is left out, since systems age it in different ways."""
    spans = [list(filter(None, compress(days, (figure > 0 for figure in column.figures)))) for column in columns]
    return all(spans) and all(min(newer) > max(older) for newer, older in pairwise(spans))


def counts_days_past_due(table: Table) -> bool:
    """Whether a column counts every row's days from its due date to one day, before which some are not yet due.

    The count of a paid invoice would have stopped, so all these are open.
    """
    counts = [column for column in table.sample if column.shape == "whole" and len(column.values) >= FEWEST_DAYS]
    counts = [column for column in counts if min(column.figures) < 0 < max(column.figures)]
    return any(
        len({day and day.toordinal() + count // UNIT for day, count in zip(days, column.figures, strict=True)}) == 1
        for due in table.sample
        if due.shape == "date" and due.place not in table.columns.get("issued_on", ())
        for days in due.days
        for column in counts
        if all(days)
    )
