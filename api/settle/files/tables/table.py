"""A table: its rows under its header, the field that each column holds, and what is still in doubt."""

import hashlib
import re
from array import array
from collections.abc import Callable, Iterable, Iterator, MutableSequence, Sequence
from functools import cached_property
from itertools import compress, islice, repeat
from operator import itemgetter

from msgspec.structs import asdict, replace

from settle.files.detail.on_books import LookUp, no_books
from settle.files.options import Kind, Mapping, Options, Unclear
from settle.files.packed import held_like, picked
from settle.files.parsed import Parsed, check_count, cut_off, quoted
from settle.files.tables.columns import Column
from settle.files.tables.date_formats import is_date
from settle.files.tables.grid import MAX_CELLS, MAX_COLUMNS, Grid
from settle.files.tables.header import CENTS, Score, find_header, is_figure
from settle.files.tables.schema import IGNORE, Columns, Schema, column_key, in_words, places_named, plain
from settle.runtime.errors import Invalid, TooLarge

SAMPLE_ROWS = 10
ROWS_TRIED = 1_000  # from each end of the table, to tell what its columns hold
UNBROKEN = ROWS_TRIED // 2  # so many of a sample's first rows follow one another, as a running balance needs
Saved = Callable[[str], Mapping | None]  # by layout key
TOTAL = re.compile(
    r"(?i)\W*(?:(?:grand|report|sub|page|net)[ -]?)?"
    r"(?:totals?|totale|totaal|totaux|summe|gesamt\w*|zwischensumme"
    r"|합 ?계|소 ?계|총 ?계|총합계|合\s?[計计]|小[計计]|总计|人民币合计)\b"
)
_AS_QUANTITY = re.compile(r"(\d{1,3}(?:[,'’\xa0\u202f]\d{3})+|\d+(?=\.0$))(?:\.0)?|(\d[.,]\d+E\+\d\d)")
_CENTS_CUT = re.compile(r"[-+]?\d[\d.,]*(?<![.,]\d\d)")
_RULES = ("---", "===", "***")
_EAST_ASIAN = re.compile("[\u3040-\u9fff\uac00-\ud7af]")


def _key(kind: Kind, names: Sequence[str]) -> str:
    return hashlib.sha256("|".join([kind, *filter(None, map(plain, names))]).encode()).hexdigest()[:20]


def row_places(at: Iterable[int] = ()) -> MutableSequence[int]:
    """For the places or the numbers of many rows. A list of them is ten times as large."""
    return array("i", at)


class Table:
    """`rows` are those under the header that hold anything. A row is named by its place among them."""

    def __init__(self, grid: Grid, schema: Schema, options: Options, saved: Saved, look_up: LookUp = no_books) -> None:
        if unknown := {*options.columns, *options.meanings.values()} - {*schema.fields, IGNORE}:
            raise Invalid(f"A {schema.kind} table has no field {min(unknown)!r}. It has {', '.join(schema.fields)}.")
        self.grid, self.schema, self.told, self.look_up = grid, schema, options, look_up
        self.home_currency, self.assumed_currency = options.currency or "USD", False
        self.day_first, self.names_us_dollars = False, False
        found = find_header(grid.rows, self._score, lambda cells: saved(_key(schema.kind, cells)) is not None)
        self.header, self.start = found.cells, found.end
        if len(self.header) > MAX_COLUMNS:
            raise TooLarge(f"The table has over {MAX_COLUMNS} columns, which is the limit.")
        self.key = _key(schema.kind, self.header if any(self.header) else [f"{len(self.header)} columns"])
        self.mapping = merged(saved(self.key), options)
        self.told_meanings = self._told_meanings()
        self.columns = self._match()
        self.title_rows = [row for row in grid.rows[: found.top] if any(row)]
        self.titles = [" ".join(filter(None, row))[:500] for row in self.title_rows]
        self.east_asian = bool(_EAST_ASIAN.search("".join(self.header)))
        self.kept_as_text: list[int] = []
        self.reasons: dict[int, str] = {}  # by place: why a column is used as it is, or is not used
        self.rows_set_aside: dict[str, list[int]] = {}  # by reason
        self.questions: list[Unclear] = []  # reading goes on, so that a person sees the totals as they answer
        self._cells_by_place: dict[int, Sequence[str]] = {}

    def _score(self, header: list[str]) -> Score:
        named = {field: name for field, name in self.told.columns.items() if not name[:1].isdigit()}
        told = {field: places_named(header, name) for field, name in named.items()}
        told |= {field: places_named(header, name) for name, field in self.told.meanings.items() if not name.isdigit()}
        columns = self.schema.match(header, told)
        headers = (in_words(header[places[0]]).split() or [""] for places in columns.values())
        return not self.schema.missing(columns), sum(map(len, headers)) if len(columns) > 1 else 0

    def _told_meanings(self) -> dict[int, str]:
        """By place. What a person says now goes before what they said of this layout earlier."""
        meanings: dict[int, str] = {}
        for said in (self.told, self.mapping):
            by_field = [(name, field) for field, name in said.columns.items()]
            for name, field in (*said.meanings.items(), *by_field):
                if field in self.schema.many or field == IGNORE or field not in meanings.values():
                    meanings = dict.fromkeys(places_named(self.header, name), field) | meanings
        return meanings

    def _match(self) -> Columns:
        told: Columns = {field: [] for field in self.mapping.columns}
        for place, field in self.told_meanings.items():
            told.setdefault(field, []).append(place)
        # Naming one more column for a field that takes many leaves it those that its headers gave it.
        added = {field: told.pop(field) for field in self.schema.many & told.keys() - self.mapping.columns.keys()}
        columns = self.schema.match(self.header, told | {IGNORE: list(self.told_meanings)})
        return columns | {field: sorted(places + columns.get(field, [])) for field, places in added.items()}

    @cached_property
    def _body(self) -> tuple[Sequence[list[str]], Sequence[int]]:
        numbers = row_places()
        rows = held_like(self.grid.rows, self._filled_rows(numbers), list[str])
        check_count(len(rows))
        self._check_last_row(numbers)
        return rows, numbers

    def _filled_rows(self, numbers: MutableSequence[int]) -> Iterator[list[str]]:
        """Each as wide as the header. Adds their numbers to `numbers`."""
        width, header = len(self.header), self.header
        if width * len(self.grid.rows) > MAX_CELLS:
            raise TooLarge(f"The table has over {MAX_CELLS:,} cells, which is the limit. Split it by date.")
        for number, row in enumerate(islice(self.grid.rows, self.start, None), self.start + 1):
            if not any(row) or row == header or (row[0][:3] in _RULES and not "".join(row).strip("-=* ")):
                continue
            if len(row) > width and any(row[width:]) and any(header):
                extra = quoted(next(filter(None, row[width:])))
                raise Invalid(
                    f"Row {number} has {extra} beyond the last column. Quote the cell that holds a separator."
                )
            numbers.append(number)
            yield row if len(row) >= width else row + [""] * (width - len(row))

    def _check_last_row(self, numbers: Sequence[int]) -> None:
        """With no line end after it, a row that is shorter than the others was cut."""
        if self.grid.ends_mid_line and len(numbers) > 1:
            last, others = self.grid.rows[numbers[-1] - 1], (self.grid.rows[number - 1] for number in numbers[:-1])
            short = len(last) < len(self.header) and not any(1 < len(row) <= len(last) for row in others)
            if short and is_figure(last[0]):
                raise cut_off(f"the last cells of row {numbers[-1]}")

    def _amount_that_seems_cut(self) -> str:
        """The file's very last cell, if no line end follows it and it lacks the decimals of all those above it."""
        if not self.grid.ends_mid_line or self.grid.ends_quoted or not self.rows:
            return ""
        place = len(self.grid.rows[-1]) - 1
        last = self.grid.rows[-1][place] if place >= 0 else ""
        above = [row[place] for row in self.rows[-200:-1] if place < len(row) and row[place]]
        lacks_decimals = above and all(map(CENTS.fullmatch, above)) and _CENTS_CUT.fullmatch(last)
        return last if lacks_decimals or re.fullmatch(r"[-+]?\d[\d.,]*[.,]", last) else ""

    @cached_property
    def rows(self) -> Sequence[list[str]]:
        return self._body[0]

    @cached_property
    def numbers(self) -> Sequence[int]:
        """Each row's number, as a spreadsheet shows it."""
        return self._body[1]

    def profile(self, at: Sequence[int]) -> list[Column]:
        """Every column, in the rows `at`."""
        return [self.column(place, at) for place in range(len(self.header))]

    def column(self, place: int, at: Sequence[int]) -> Column:
        return Column(place, self.header[place], picked(self._whole_column(place), at))

    def _whole_column(self, place: int) -> Sequence[str]:
        """It is taken out of the rows once, since it is far quicker to unpack alone."""
        if place not in self._cells_by_place:
            self._cells_by_place[place] = held_like(self.rows, map(itemgetter(place), self.rows), str)
        return self._cells_by_place[place]

    def other_rows(self, at: Iterable[int]) -> list[int]:
        """The places of all rows but these, in order."""
        others = [True] * len(self.rows)
        for place in at:
            others[place] = False
        return list(compress(range(len(others)), others))

    @cached_property
    def sample(self) -> list[Column]:
        """Every column, in the first and last rows that have a date. It serves before the rows are sorted."""
        key = (self.start, *self.header, self.schema.kind == "customers")  # the one kind whose rows need no date
        if key not in self.grid.samples:
            self.grid.samples[key] = self._sample(dated_only=not key[-1])
        return self.grid.samples[key]

    def _sample(self, dated_only: bool) -> list[Column]:
        every, width, first_end = self.grid.rows, len(self.header), self.start + ROWS_TRIED
        ends = [*every[self.start : first_end], *every[max(first_end, len(every) - ROWS_TRIED) :]]
        rows = [row + [""] * (width - len(row)) for row in ends if sum(map(bool, row)) > 1 and row != self.header]
        columns = self._profile(rows)
        if not dated_only:
            return columns
        dated = [column for column in columns if column.shape == "date"]
        dated = dated or [column for column in columns if "dat" in plain(column.header) and column.mostly(is_date)]
        dated = dated or list(filter(_has_dates_among_headings, columns))
        days = {cell for column in dated for cell in column.values if is_date(cell)}
        data = [row for row in rows if any(row[column.place] in days for column in dated)]
        return self._profile(data) if 0 < len(data) < len(rows) else columns

    def _profile(self, rows: list[list[str]]) -> list[Column]:
        return [Column(place, name, list(map(itemgetter(place), rows))) for place, name in enumerate(self.header)]

    def has(self, *fields: str) -> bool:
        return any(field in self.columns for field in fields)

    def is_told(self, *fields: str) -> bool:
        """Whether a person has said which column holds one of these fields, or that none does."""
        return any(field in self.mapping.columns or field in self.told_meanings.values() for field in fields)

    def field_of(self, place: int) -> str | None:
        return next((field for field, places in self.columns.items() if place in places), None)

    def spare(self, columns: Sequence[Column]) -> list[Column]:
        """Those that hold no field, and of which no person has spoken."""
        taken = {*self.told_meanings, *(place for places in self.columns.values() for place in places)}
        return [column for column in columns if column.place not in taken]

    def held(self, columns: Sequence[Column], field: str) -> list[Column]:
        return [columns[place] for place in self.columns.get(field, ())]

    def use(self, column: Column, field: str, why: str = "") -> None:
        """Takes a column for a field, on the evidence of its cells."""
        self.release(column)
        others = self.columns.get(field, []) if field in self.schema.many else []
        self.columns[field] = sorted([*others, column.place])
        self.explain(column.place, why)

    def release(self, column: Column) -> None:
        """Its header hinted at a field that its cells do not bear out."""
        kept = {field: [at for at in places if at != column.place] for field, places in self.columns.items()}
        self.columns = {field: places for field, places in kept.items() if places}

    def explain(self, place: int, why: str) -> None:
        if why:
            self.reasons[place] = why

    def set_aside(self, rows: Iterable[int], why: str) -> None:
        self.rows_set_aside.setdefault(why, []).extend(rows)

    def key_of(self, place: int) -> str:
        return column_key(self.header, place)

    def which_column(self, field: str, words: str, places: Iterable[int] | None = None) -> Unclear:
        places = range(len(self.header)) if places is None else places
        return Unclear("columns", words, {str(place + 1): self.label(place) for place in places}, field)

    def require(self, waived: Sequence[str] = ()) -> None:
        """Asks for a column that is needed and was not found."""
        if lost := [name for name in self.told.meanings if not places_named(self.header, name)]:
            raise Invalid(f"The table has no column {quoted(lost[0])}.")
        lost = [field for field, name in self.mapping.columns.items() if name and not places_named(self.header, name)]
        for field in lost + [field for field in self.schema.missing(self.columns) if field not in waived]:
            words = f"No column is known to hold the {self.schema.label(field)}. Which is it?"
            raise self.which_column(field, words, [column.place for column in self.sample if column.values] or None)

    def cells(self, field: str, at: Sequence[int] | None = None) -> list[str]:
        return list(self.each_cell(field, at))

    def each_cell(self, field: str, at: Sequence[int] | None = None) -> Iterator[str]:
        """Blanks where the table lacks the field. Several columns are joined."""
        if not (places := self.columns.get(field)):
            return repeat("", len(self.rows if at is None else at))
        whole = map(self._whole_column, places)
        columns = [iter(cells) if at is None else map(cells.__getitem__, at) for cells in whole]
        if len(columns) == 1:
            return columns[0]
        return (" ".join(dict.fromkeys(filter(None, cells))) for cells in zip(*columns, strict=True))

    def identifiers(self, field: str, at: Sequence[int]) -> Sequence[str]:
        """Numbers that name something, as they were before a spreadsheet took them for quantities."""

        def restored(row: int, cell: str) -> str:
            if not (found := cell[:1].isdigit() and _AS_QUANTITY.fullmatch(cell)):
                return cell
            if found[2]:
                raise self.fault(row, field, "has lost digits in a spreadsheet. Use the file as exported")
            return re.sub(r"\D", "", found[1])

        return held_like(self.rows, map(restored, at, self.each_cell(field, at)), str)

    def name(self, field: str) -> str:
        return self.header[self.columns[field][0]] if field in self.columns else ""

    def label(self, place: int) -> str:
        example = next((row[place] for row in self.rows[:SAMPLE_ROWS] if row[place]), "")
        return self.header[place][:60] or f"such as {quoted(example)}"

    def fault(self, at: int | None, field: str, problem: str, value: str | None = None) -> Invalid:
        """Names the row, the column and the value. With no row, the value is in a title."""
        if at is None:
            return Invalid(f"In the title: {quoted(value or '')} {problem}.")
        value = self.cells(field, [at])[0] if value is None else value
        column = quoted(self.name(field)) if self.name(field) else self.columns.get(field, [0])[0] + 1
        return Invalid(f"Row {self.numbers[at]}, column {column}: {quoted(value) if value else 'a blank'} {problem}.")

    def parsed(self) -> Parsed:
        parsed = Parsed(format=self.grid.format, kind=self.schema.kind, rows=[])
        if cut := self._amount_that_seems_cut():
            words = f"The file may be cut off inside its last amount: {quoted(cut)} in row {self.numbers[-1]}"
            parsed.disagree(f"{words} lacks its decimals, and no line end follows it. If so, download it again.")
        return parsed


def _has_dates_among_headings(column: Column) -> bool:
    """Customers' headings may stand in the columns of dates, and have more different values than those do."""
    days = {cell for cell in column.values if not cell.isdigit() and len(cell) > 5 and is_date(cell)}
    return sum(cell in days for cell in column.cells) * 3 > sum(map(bool, column.cells))


def merged(saved: Mapping | None, told: Mapping) -> Mapping:
    """What the person says now, over what was said of this layout before."""
    before = saved or Mapping()
    fields = {name: getattr(told, name) or value for name, value in asdict(before).items()}
    return replace(
        Mapping(**fields),
        columns=before.columns | told.columns,
        meanings=before.meanings | told.meanings,
        values=before.values | told.values,
    )
