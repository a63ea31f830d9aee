"""Every column's fate: used, kept as text, ignored for a reason, or put to a person.

Each kind of table lists its rules in order. A rule looks at one column that holds no field, and gives the reason why
it can change nothing, or a `DoubtfulColumn`, or None to leave it to the next rule.
"""

import re
from collections.abc import Callable, Sequence
from functools import cached_property
from typing import TypeVar

from msgspec import Struct

from settle.files.options import Choice, Question, Unclear
from settle.files.parsed import ColumnFate, Layout, RowsSetAside, quoted
from settle.files.tables import arithmetic
from settle.files.tables.columns import UNIT, Column
from settle.files.tables.schema import IGNORE
from settle.files.tables.table import SAMPLE_ROWS, Table

ROWS_NAMED = 5
_A_NUMBER = re.compile(r"#|\b(?:no|nr|num|number|id|code|ref|qty|quantity|count|days?|year|month|period|zip)\b|nummer")
NOT_NEEDED = "Settle has no use for it"
NOT_YET_WEIGHED = "for now, until the question is answered"


class DoubtfulColumn(Struct, frozen=True):
    """A column that may change what is owed or paid."""

    what: str  # such as "holds amounts that the other columns do not explain"
    fields: tuple[str, ...]  # the likeliest meanings


class ColumnEvidence:
    """A table's columns in the rows that are loaded. Each kind adds what it has worked out."""

    def __init__(self, table: Table, at: Sequence[int], money: Sequence[str] = ()) -> None:
        self.table, self.columns = table, table.profile(at)
        self.money = [column for field in money for column in table.held(self.columns, field)]
        self.spare = table.spare(self.columns)
        self.used = [column for column in self.columns if table.field_of(column.place)]

    def first(self, *fields: str) -> Column | None:
        return next((column for field in fields for column in self.table.held(self.columns, field)), None)

    def may_be_money(self, column: Column) -> bool:
        """Whole numbers may be money if they are no larger than the amounts, and are written as those are."""
        if column.shape != "whole" or not self.money:
            return column.shape == "money"
        pairs = [(size, most) for size, most in zip(column.sizes, self._largest, strict=True) if size]
        if column.is_named(_A_NUMBER) or counts_the_rows(column) or any(size > 2 * most for size, most in pairs):
            return False
        are_codes = len(column.cells) > 4 and len(set(map(len, column.cells))) == 1
        has_zeros = "0" in column.values
        return any(size == most for size, most in pairs) or has_zeros or (self._lacks_decimals and not are_codes)

    @cached_property
    def _largest(self) -> list[int]:
        return [max(sizes) for sizes in zip(*(money.sizes for money in self.money), strict=True)]

    @cached_property
    def _lacks_decimals(self) -> bool:
        return any(not re.search(r"[.,]\d{2,4}\D*$", cell) for money in self.money for cell in money.values)


E = TypeVar("E", bound=ColumnEvidence)
Verdict = str | DoubtfulColumn | None
Rule = Callable[[Column, E], Verdict]


def counts_the_rows(column: Column) -> bool:
    steps = set(arithmetic.less(column.figures[1:], column.figures[:-1]))
    return len(steps) == 1 and abs(steps.pop()) == UNIT


def empty_or_zero(column: Column, _: ColumnEvidence) -> Verdict:
    """A column with nothing in it changes nothing."""
    if column.shape == "empty":
        return "it is empty"
    return "it is zero throughout" if column.is_numeric and not any(column.figures) else None


def copy_of_another(column: Column, evidence: ColumnEvidence) -> Verdict:
    """A column that repeats one in use says nothing new. Amounts may differ in their signs."""
    for other in evidence.used:
        same_figures = column.is_numeric and other in evidence.money and column.sizes == other.sizes
        if same_figures or column.cells == other.cells:
            return f"it repeats {other.name}"
    return None


def harmless_header(words: str, *shapes: str, unless: str = "(?!)") -> Rule[ColumnEvidence]:
    """A header that is well known to say nothing of what is owed spares the question."""
    any_word = "|".join(word.strip() for word in words.split(","))
    pattern = re.compile(rf"^(?!.*\b(?:{unless})).*\b(?:{any_word})s?\b")

    def rule(column: Column, _: ColumnEvidence) -> Verdict:
        return NOT_NEEDED if (not shapes or column.shape in shapes) and column.is_named(pattern) else None

    return rule


def further_money(*fields: str) -> Rule[ColumnEvidence]:
    """Amounts that no earlier rule explains are a question."""

    def rule(column: Column, evidence: ColumnEvidence) -> Verdict:
        doubt = DoubtfulColumn("holds amounts that the other columns do not explain", fields)
        return doubt if evidence.may_be_money(column) else None

    return rule


def marks_some_rows(*fields: str) -> Rule[ColumnEvidence]:
    """A date or a flag that only some rows have sets those rows apart, so it is a question."""

    def rule(column: Column, _: ColumnEvidence) -> Verdict:
        if column.shape == "date" and column.is_partly_filled:
            return DoubtfulColumn("has a date on only some rows", fields)
        return (
            DoubtfulColumn("marks only some rows", fields)
            if column.shape == "flag" and not column.is_constant
            else None
        )

    return rule


def account_for(evidence: E, rules: Sequence[Rule[E]]) -> None:
    """Gives a reason, or asks a question, for each column that holds no field and has no reason yet."""
    table = evidence.table
    for column in evidence.spare:
        if column.place in table.reasons or not column.cells:
            continue
        verdict = next((verdict for rule in rules if (verdict := rule(column, evidence))), NOT_NEEDED)
        if isinstance(verdict, DoubtfulColumn):
            ask_meaning(table, column, verdict)
        else:
            table.explain(column.place, verdict)


def ask_meaning(table: Table, column: Column, doubt: DoubtfulColumn) -> None:
    examples = ", ".join(quoted(cell) for cell, _ in column.values.most_common(2))
    name = f"The column {quoted(column.header)}" if column.header else f"Column {column.place + 1}"
    choices = {field: table.schema.label(field) for field in doubt.fields} | {IGNORE: "it changes nothing: ignore it"}
    text = f"{name} ({examples}) {doubt.what}. What is it?"
    table.questions.append(Unclear("meanings", text, choices, table.key_of(column.place)))


def layout_of(table: Table, stopped_at: Unclear | None = None) -> Layout:
    """`stopped_at` is a question that ended the reading, so that some columns were never weighed."""
    schema = table.schema
    return Layout(
        key=table.key,
        headers=table.header,
        columns={field: [place + 1 for place in places] for field, places in table.columns.items()},
        fields=schema.fields,
        sample=[[str(cell)[:200] for cell in row] for row in _first_rows(table)],
        fates=[_fate(table, place, stopped_at) for place in range(len(table.header))],
        meanings=[Choice(field, schema.label(field)) for field in schema.fields],
        several=sorted(schema.many),
        rows_set_aside=[
            RowsSetAside(why=why, count=len(rows), first=[table.numbers[at] for at in sorted(rows)[:ROWS_NAMED]])
            for why, rows in table.rows_set_aside.items()
            if rows
        ],
    )


def _first_rows(table: Table) -> list[list[str]]:
    return [row for row in table.grid.rows[table.start : table.start + 5 * SAMPLE_ROWS] if any(row)][:SAMPLE_ROWS]


def _fate(table: Table, place: int, stopped_at: Unclear | None) -> ColumnFate:
    key, field, told = table.key_of(place), table.field_of(place), place in table.told_meanings
    why = "you said so" if told else table.reasons.get(place, "")
    questions = [unclear.question for unclear in (stopped_at, *table.questions) if unclear]
    if any(question.option == "meanings" and question.field == key for question in questions):
        return ColumnFate(key=key, fate="asked", why="it may change what is owed or paid")
    if field:
        return ColumnFate(key=key, fate="used", field=field, label=table.schema.label(field), why=why)
    if not told and (wanted := _offered_as(questions, place)):
        return ColumnFate(key=key, fate="asked", why=f"it may be the {table.schema.label(wanted)}")
    if place in table.kept_as_text:
        return ColumnFate(key=key, fate="text", why="its words may name the payer or an invoice")
    if not why and table.sample[place].shape == "empty":
        why = "it is empty"
    return ColumnFate(key=key, fate="ignored", why=why or (NOT_YET_WEIGHED if stopped_at else NOT_NEEDED))


def _offered_as(questions: Sequence[Question], place: int) -> str | None:
    """The field that a person is asked to choose a column for, if this column is among the choices."""
    offers = (question for question in questions if question.option == "columns")
    return next((offer.field for offer in offers if str(place + 1) in (choice.value for choice in offer.choices)), None)
