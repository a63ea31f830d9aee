"""What stands between a table's rows: headings, and the header of a second table. Either may change their meaning."""

from collections.abc import Sequence

from settle.files.parsed import Parsed, quoted
from settle.files.tables.header import is_figure
from settle.files.tables.table import Table

FEWEST_HEADERS = 3


def rows_between(table: Table, loaded: Sequence[int]) -> list[int]:
    """The rows that are not loaded, and have a loaded one somewhere under them."""
    if not loaded or loaded[-1] == len(loaded) - 1:
        return []
    return [at for at in table.other_rows(loaded) if at < loaded[-1]]


def headings(table: Table, loaded: Sequence[int]) -> dict[int, str]:
    """By row: words that stand alone in the first column."""
    alone = (at for at in rows_between(table, loaded) if table.rows[at][0] and not any(table.rows[at][1:]))
    return {at: table.rows[at][0][:200] for at in alone}


def doubt_second_table(parsed: Parsed, table: Table, loaded: Sequence[int]) -> None:
    """Its rows would be read by the first table's header."""
    for at in rows_between(table, loaded):
        cells = [cell for cell in table.rows[at] if cell]
        is_words = len(cells) >= FEWEST_HEADERS and not any(map(is_figure, cells))
        is_new = is_words and not all(any(cell in name for name in table.header) for cell in cells)
        if is_new and sum(bool(table.schema.hints(cell)) for cell in cells) > 1:
            words = f"Row {table.numbers[at]}, {quoted(', '.join(cells))}, begins a table with other columns."
            parsed.disagree(f"{words} Its rows would be read by the first header. Load each table as its own file.")
            return
