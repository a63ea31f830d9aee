"""Reading a table: choosing its sheet and its kind, and stopping at what a person must answer."""

from collections.abc import Sequence

from msgspec.structs import replace

from settle.files.detail.on_books import LookUp
from settle.files.options import Kind, Mapping, Options, Question, Unclear
from settle.files.parsed import Layout, Parsed
from settle.files.tables import kinds
from settle.files.tables.fates import layout_of
from settle.files.tables.grid import Grid
from settle.files.tables.table import Saved, Table, merged
from settle.runtime.errors import Invalid


class Unmapped(Unclear):
    """A question about a table, with as much as was understood. `draft` is how it reads while `questions` are open."""

    def __init__(
        self, unclear: Unclear, layout: Layout, kind: Kind, more: Sequence[Unclear] = (), draft: Parsed | None = None
    ) -> None:
        Invalid.__init__(self, str(unclear))
        self.question, self.layout, self.kind, self.draft = unclear.question, layout, kind, draft
        self.questions: list[Question] = [unclear.question, *(other.question for other in more)]


def read_table(grids: Sequence[Grid], options: Options, saved: Saved, look_up: LookUp) -> Parsed:
    table = _choose_sheet([grid for grid in grids if any(map(any, grid.rows))], options, saved, look_up)
    try:
        parsed = kinds.KINDS[table.schema.kind].read(table)
    except Unclear as unclear:
        raise Unmapped(unclear, layout_of(table, stopped_at=unclear), table.schema.kind, table.questions) from None
    except Invalid:
        if not table.questions:
            raise
        parsed = None  # the answers may do away with the fault
    layout = layout_of(table)
    if parsed:
        parsed.layout, parsed.assumed_currency = layout, table.assumed_currency
        parsed.day_first = table.day_first and not table.names_us_dollars
        parsed.to_remember = _to_remember(table, saved)
    if table.questions or parsed is None:
        raise Unmapped(table.questions[0], layout, table.schema.kind, table.questions[1:], parsed)
    return parsed


def _to_remember(table: Table, saved: Saved) -> Mapping | None:
    """The person's answers, to save for this layout. An empty mapping is saved if they gave only the kind, which is
    part of its key."""
    said = merged(None, table.told)
    if said.meanings or (said.columns and table.mapping.meanings):
        return replace(said, meanings={table.key_of(place): field for place, field in table.told_meanings.items()})
    return said if said != Mapping() or (table.told.kind and not _kind_is_evident(table, saved)) else None


def _kind_is_evident(table: Table, saved: Saved) -> bool:
    try:
        found = kinds.by_its_content(table.grid, Options(), saved, table.look_up)
    except Invalid:
        return False
    # A kind that overrules the evident one is for this file alone: its headers may serve both.
    return found is not None


def _choose_sheet(grids: list[Grid], options: Options, saved: Saved, look_up: LookUp) -> Table:
    if not grids:
        raise Invalid("The file is empty.")
    if options.sheet and grids[0].name:
        names = ", ".join(grid.name for grid in grids)
        if not (grids := [grid for grid in grids if grid.name == options.sheet]):
            raise Invalid(f"The workbook has no sheet {options.sheet!r}. It has {names}.")
    tables, doubts = _tables(grids, options, saved, look_up)
    complete = [table for table in tables if not table.schema.missing(table.columns)] or tables
    if len(complete) + len(doubts) > 1:
        sheets = [*(table.grid for table in complete), *(grid for grid, _ in doubts)]
        choices = {grid.name: f"{grid.name}, with {len(grid.rows):,} rows" for grid in sheets}
        raise Unclear("sheet", "The workbook has several sheets that could be the one to load.", choices)
    if not complete:
        raise doubts[0][1] if doubts else kinds.unknown_kind(grids[0])
    return complete[0]


def _tables(
    grids: list[Grid], options: Options, saved: Saved, look_up: LookUp
) -> tuple[list[Table], list[tuple[Grid, Unclear]]]:
    """The sheets of a known kind, and those whose kind is a question."""
    if options.kind:
        return [kinds.as_told(grid, options.kind, options, saved, look_up) for grid in grids], []
    tables: list[Table] = []
    doubts = []
    for grid in grids:
        try:
            tables += filter(None, [kinds.by_its_content(grid, options, saved, look_up)])
        except Unclear as unclear:
            doubts.append((grid, unclear))
    return tables, doubts
