"""What a column holds, told from its cells and never from its header."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from datetime import date
from functools import cached_property
from itertools import islice
from typing import Literal

from settle.files.formats.values import DECIMALS
from settle.files.options import DecimalMark
from settle.files.tables.amount_formats import MARKS, evident_mark, is_blank, minor_units, written
from settle.files.tables.date_formats import ORDERS, is_date, readings
from settle.files.tables.grid import Number
from settle.files.tables.schema import in_words, plain

Shape = Literal["empty", "currency", "flag", "date", "whole", "rate", "money", "email", "account", "words", "text"]
PLACES = 4  # `Column.figures` are in ten-thousandths, so that any two columns can be compared
UNIT = 10**PLACES
VALUES_TRIED = 200
MOST_WORDS = 12  # more different values than this are not a type or a status
FEW_ROWS = 8  # in which a type or a status need not repeat
_NOTHING = frozenset({"n/a", "#n/a", "null", "nan", "nat", "none", "0000-00-00", "00/00/0000", "00.00.0000"})
YES = frozenset({"yes", "y", "true", "t", "1", "x", "*", "✓", "✔", "ja", "j", "oui", "si", "sí", "sim", "wahr", "vrai"})
NO = frozenset({"no", "n", "false", "f", "0", "nein", "nee", "nej", "non", "não", "falsch", "faux"})
_WHOLE = re.compile(r"-?(?:0|[1-9]\d{0,17})(?:\.0)?")
_IN_CENTS = re.compile(r"-?[0-9]{1,12}\.[0-9]{2}")
_RATE = re.compile(r"-?(?:[\d.,]+ ?%|\d+[.,]\d{3,}[1-9]\d*|0[.,]\d\d[1-9])")
_IBAN = re.compile(r"[A-Z]{2}\d\d(?: ?[A-Z0-9]){11,30}")
_LETTER_AND_SERIAL = re.compile(r"[A-Z]\d{4,}\.\d{3}")  # too many digits for a group, and too many for cents
_ACCOUNT_NUMBER = re.compile(r"'?\d[\d ./-]{6,}\d")
_ID = re.compile(r"(?:[^\W\d_]{0,5}[-_./#]?\d[\w./-]*|[a-z]{2,6}_\w+|[0-9a-fA-F-]{32,36})")


def is_account_number(cell: str) -> bool:
    return len(cell) < 50 and bool(_IBAN.fullmatch(cell) or _ACCOUNT_NUMBER.fullmatch(cell))


def _is_nothing(cell: str) -> bool:
    return is_blank(cell) or (len(cell) < 11 and cell.lower() in _NOTHING)


def _is_day(cell: str) -> bool:
    """Bare digits are a date only as a year, a month and a day. Spreadsheet day numbers look like any id."""
    return is_date(cell) and not (re.fullmatch(r"\d+(?:\.\d+)?", cell) and not re.match(r"(?:19|20)\d{6}", cell))


def _is_money(cell: str) -> bool:
    """With decimals, grouping or a currency's sign, which ids such as C-100 and 0042 lack."""
    found = None if _LETTER_AND_SERIAL.fullmatch(cell) else written(cell)
    if found is None or all(minor_units(found[0], mark, 8) is None for mark in ("point", "comma")):
        return False
    signed = bool(found[3]) and (not found[3].isalpha() or " " in cell)
    return signed or "." in found[0] or "," in found[0] or cell[0] == "(" or bool(re.fullmatch(r"\+\d{1,8}", cell))


def _is_word(cell: str) -> bool:
    digits = sum(map(str.isdigit, cell[:40]))
    is_id = " " not in cell and digits > 2
    return len(cell) <= 40 and len(cell.split()) <= 4 and digits * 2 < len(cell) and not is_id


class Column:
    """One column's cells, in the rows that are data."""

    def __init__(self, place: int, header: str, cells: Sequence[str]) -> None:
        self.place, self.header, self.cells = place, header, cells
        self.name = header[:60] or f"column {place + 1}"

    @cached_property
    def values(self) -> Counter[str]:
        """How often each value comes, without the blanks."""
        counts = Counter(self.cells)
        for cell in [cell for cell in counts if len(cell) < 11 and _is_nothing(cell)]:
            del counts[cell]
        return counts

    @cached_property
    def filled(self) -> list[bool]:
        return list(map(self.values.__contains__, self.cells))

    @property
    def is_partly_filled(self) -> bool:
        return 0 < self.values.total() < len(self.cells)

    @property
    def is_constant(self) -> bool:
        return len(self.values) == 1 and not self.is_partly_filled

    @property
    def holds_ids(self) -> bool:
        """Such as C-100, cus_A1 or 20411, where a name would have a word or two."""
        return self.mostly(lambda cell: len(cell) < 60 and bool(_ID.fullmatch(cell)))

    def is_named(self, words: re.Pattern[str]) -> bool:
        return bool(words.search(in_words(self.header)) or words.fullmatch(self.header.lower()))  # as MwSt is one word

    def mostly(self, test: Callable[[str], object]) -> bool:
        """Over half, so that one "TBD" among the amounts hides no column."""
        tried = list(islice(self.values, VALUES_TRIED))
        return sum(bool(test(cell)) for cell in tried) * 2 > len(tried)

    @cached_property
    def shape(self) -> Shape:
        return next((shape for shape, fits in _SHAPES if fits(self)), "text")

    @property
    def is_numeric(self) -> bool:
        return self.shape in ("money", "whole") or (self.shape == "flag" and set(self.values) <= {"0", "1"})

    @cached_property
    def figures(self) -> list[int]:
        """For comparing columns only: nothing that reaches the books is read this way. A blank is zero."""
        if all(map(_IN_CENTS.fullmatch, self.cells)):  # the usual case, made quick
            return [int(cell.replace(".", "")) * (UNIT // 100) for cell in self.cells]
        found = {cell: figure for cell in self.values if (figure := written(cell))}
        texts = [figure[0] for cell, figure in found.items() if type(cell) is not Number]
        mark = evident_mark(texts) or "point"
        values = {
            cell: _figure(digits, "point" if type(cell) is Number else mark) * (-1 if sign < 0 else 1)
            for cell, (digits, sign, _, _) in found.items()
        }
        return [values.get(cell, 0) for cell in self.cells]

    @cached_property
    def sizes(self) -> list[int]:
        return list(map(abs, self.figures))

    @cached_property
    def days(self) -> list[list[date | None]]:
        """Its dates, in each order of day and month that suits the most of them."""
        read = {cell: readings(cell) for cell in self.values}
        counts = [sum(bool(days[order]) for days in read.values()) for order in range(len(ORDERS))]
        orders = [order for order, count in enumerate(counts) if count == max(counts)]
        return [[read[cell][order] if cell in read else None for cell in self.cells] for order in orders]


def _figure(digits: str, mark: DecimalMark) -> int:
    other: DecimalMark = "comma" if mark == "point" else "point"
    return minor_units(digits, mark, PLACES) or minor_units(digits, other, PLACES) or 0


def _is_currency(column: Column) -> bool:
    """Codes, or signs such as € and 元. All and Top are words, though ALL and TOP are currencies."""
    codes = (cell.upper() in (DECIMALS if cell.isascii() else MARKS) and not cell.istitle() for cell in column.values)
    return len(column.values) < 200 and all(codes)


def _is_flag(column: Column) -> bool:
    return len(column.values) < 5 and all(cell.lower() in YES or cell.lower() in NO for cell in column.values)


def _is_whole(column: Column) -> bool:
    return column.mostly(_WHOLE.fullmatch) and not any(
        _is_money(cell) and not _WHOLE.fullmatch(cell) for cell in islice(column.values, 10 * VALUES_TRIED)
    )


def _is_category(column: Column) -> bool:
    """A few short words that come again and again, as a type's or a status's do."""
    different, rows = len(set(map(plain, islice(column.values, 50)))), column.values.total()
    repeated = rows <= FEW_ROWS or different * 3 <= rows * 2
    return different <= MOST_WORDS and repeated and column.mostly(_is_word)


_SHAPES: tuple[tuple[Shape, Callable[[Column], bool]], ...] = (
    ("empty", lambda column: not column.values),
    ("currency", _is_currency),
    ("flag", _is_flag),
    ("date", lambda column: column.mostly(_is_day)),
    ("whole", _is_whole),
    ("rate", lambda column: column.mostly(lambda cell: _RATE.fullmatch(cell[:40]))),
    ("money", lambda column: column.mostly(lambda cell: _is_money(cell) or _WHOLE.fullmatch(cell))),
    ("email", lambda column: column.mostly(lambda cell: re.search(r"\w@[\w-]+\.\w", cell[:300]))),
    ("account", lambda column: column.mostly(is_account_number)),
    ("words", _is_category),
)
