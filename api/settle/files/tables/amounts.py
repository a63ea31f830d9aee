"""Amounts in a table. The decimal mark is settled by all of them together."""

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from settle.files.formats.values import DECIMALS, shown
from settle.files.options import DecimalMark, Unclear
from settle.files.packed import held_like
from settle.files.parsed import quoted
from settle.files.tables.amount_formats import MARKS, Written, evident_mark, is_blank, minor_units, written
from settle.files.tables.grid import Number
from settle.files.tables.table import Table
from settle.runtime.errors import Invalid

Values = dict[str, Sequence[int | None]]  # by field
_MINOR_UNITS = re.compile(r"(?i)(?<![a-z])(?:cents|pence|paise|minor)(?![a-z])")
_API_ID = re.compile(r"[a-z]{2,6}_(?=\w*\d)[A-Za-z0-9]{3,40}")
_IN_HEADER = re.compile(
    r"[(\[]\s*(?:in |en )?([^()\[\]]{1,5}?)\s*[)\]]|[ _/]([A-Z]{3}|[€£$₹₩¥])$|^([A-Z]{3})(?:[ $]|$)| (euros)$"
)
_IN_TITLE = re.compile(r"(?i:currency|währung|devise|moneda|valuta|통화)\W{1,4}([A-Z]{3})\b|\d[.,]\d\d ([A-Z]{3})\b")
_IN_THOUSANDS = re.compile(
    r"(?i)\b(?:in|en|em) (?:[a-z$€£]{1,3} )?(?:thousands?|millions?|lakhs?|crores?|tausend|tsd|mio|milliers|miles)\b"
    r"|(?<![\d,.'’ ]) ?[('’$€£]000(?:['’]?s)?(?![\d,.])|\b000['’]?s\b|\b[tk](?:eur|usd|chf|sek|gbp)\b|\b[tk]€"
    r"|千円|百万円|천 ?원|백만 ?원|万元"
)


def currency_in_header(header: str) -> str:
    """Only a code, since a mark may stand for several."""
    return next((code for parts in _IN_HEADER.findall(header) if (code := "".join(parts)) in DECIMALS), "")


def names_currency(header: str, code: str) -> bool:
    """By its code, or by a mark that may stand for it."""
    return any(code in MARKS.get("".join(parts).upper(), ()) for parts in _IN_HEADER.findall(header))


def with_figures(table: Table, fields: Sequence[str]) -> list[bool]:
    """For each row, whether any of these fields holds something."""
    found = [False] * len(table.rows)
    for field in filter(table.has, fields):
        found = [known or not is_blank(cell) for known, cell in zip(found, table.each_cell(field), strict=True)]
    return found


def _meant(mark: str, home: str) -> str:
    return home if home in MARKS[mark] else MARKS[mark][0]


def in_minor_units(table: Table, fields: Sequence[str], at: Sequence[int], dated_by: str) -> bool:
    """By the headers, such as amount_cents. Whole numbers in what looks like an API's output are a question."""
    named = [table.name(field) for field in fields if table.has(field)]
    if named and all(map(_MINOR_UNITS.search, named)):
        return True
    if not (_is_from_an_api(table, at[:100], dated_by) and are_whole(table, fields, at)):
        return table.told.units == "minor"
    if table.mapping.units is None:
        table.questions.append(which_units())
    return table.mapping.units == "minor"


def _is_from_an_api(table: Table, at: Sequence[int], dated_by: str) -> bool:
    """Its dates are in seconds, or a currency that has cents is in small letters, or its ids are such as in_1Nq8."""
    days, codes = (list(filter(None, table.cells(field, at))) for field in (dated_by, "currency"))
    has_cents = all(DECIMALS.get(code.upper()) for code in codes or [table.home_currency])
    in_seconds = bool(days) and all(re.fullmatch(r"\d{10}", cell) for cell in days)
    has_api_ids = any(column.mostly(_API_ID.fullmatch) for column in table.sample)
    return has_cents and (in_seconds or has_api_ids or any(map(str.islower, codes)))


def are_whole(table: Table, fields: Sequence[str], at: Sequence[int]) -> bool:
    return all(re.fullmatch(r"-?\d*", cell) for field in fields for cell in table.each_cell(field, at))


def which_units() -> Unclear:
    choices = {"major": "1250 is 1,250.00", "minor": "1250 is 12.50"}
    return Unclear("units", "No amount has decimals, so they may be in minor units, such as cents.", choices)


def _refuse_thousands(table: Table, fields: Sequence[str]) -> None:
    """Such amounts are rounded, so multiplying them out would not give what is owed or paid either."""
    for words in (*table.titles, *map(table.name, fields)):
        if _IN_THOUSANDS.search(words[:500]):
            raise Invalid(f"{quoted(words)} says that the amounts are in thousands or more. Export them in full.")


@contextmanager
def one_field_each(table: Table, places: Sequence[int]) -> Iterator[list[str]]:
    """For reading several columns of one meaning apart. Inside, each is a field of its own."""
    mapped, own = table.columns, {f"column {place + 1}": [place] for place in places}
    table.columns = mapped | own
    try:
        yield list(own)
    finally:
        table.columns = mapped


class Amounts:
    """Some fields' figures in the rows `at`, in minor units. A blank is None. CR and DR are left to the caller."""

    def __init__(
        self, table: Table, fields: Sequence[str], at: Sequence[int], *, minor: bool = False, home: bool = False
    ) -> None:
        """With `minor` they are written in minor units. With `home` the currency column is not about them."""
        self.table, self.at, self.minor, self.home = table, at, minor, home
        _refuse_thousands(table, fields)
        self._headed_in: list[str] = []  # each row's currency, where there is a column for each
        self._cells = {field: self._cells_of(field) for field in fields if table.has(field)}
        self.written = {field: self._split(field, cells) for field, cells in self._cells.items()}
        self.currencies = self._currencies()
        self.mark, self._values = self._settle()

    def __getitem__(self, field: str) -> Sequence[int | None]:
        if field not in self._values:
            self._values[field] = [None] * len(self.at)
        return self._values[field]

    def or_zero(self, field: str) -> list[int]:
        return [value or 0 for value in self[field]]

    def required(self, field: str) -> list[int]:
        if None in (values := self[field]):
            raise self.table.fault(self.at[values.index(None)], field, "is not an amount")
        return self.or_zero(field)

    def sides(self, field: str) -> list[int]:
        return [figure[2] if figure else 0 for figure in self.written.get(field) or [None] * len(self.at)]

    def one(self, cell: str, currency: str, *, debit_is_negative: bool = True) -> int | None:
        """A figure from outside the rows, such as a total. A bank's DR is negative, and a sales ledger's CR."""
        found = written(cell)
        value = found and next(self._read([cell], [found], [currency], self.mark))
        negative_side = -1 if debit_is_negative else 1
        return -abs(value) if found and value and found[2] == negative_side else value

    def _cells_of(self, field: str) -> Sequence[str]:
        """Of several columns, each row's one that is not zero."""
        table, places = self.table, self.table.columns[field]
        codes = {place: currency_in_header(table.header[place]) for place in places}
        if len(places) == 1 or not all(codes.values()):
            return held_like(table.rows, table.each_cell(field, self.at), str)
        cells = []
        for at in self.at:
            filled = [place for place in places if table.rows[at][place].strip("0.,- ")] or places[:1]
            if len(filled) > 1:
                raise table.fault(at, field, "is in two currencies at once")
            cells.append(table.rows[at][filled[0]])
            self._headed_in.append(codes[filled[0]])
        return cells

    def _split(self, field: str, cells: Sequence[str]) -> Sequence[Written | None]:
        def split(at: int, cell: str) -> Written | None:
            figure = written(cell) if cell else None
            if figure is None and not is_blank(cell):
                raise self.table.fault(at, field, "is not an amount")
            return figure

        return held_like(cells, map(split, self.at, cells), Written | None)

    def _currencies(self) -> list[str]:
        """Each row's: from its own column, else the marks on its amounts, the headers, the titles, the person."""
        table, marks = self.table, self._marks()
        marked = set(marks) - {""} or self._marks_on_totals()
        stated = self._stated_marks()
        cells = [""] * len(self.at) if self.home else table.each_cell("currency", self.at)
        named = held_like(table.rows, cells, str)
        for cell in sorted(set(named) - {""}):
            if cell.upper() not in MARKS:
                raise table.fault(self.at[named.index(cell)], "currency", "is not a currency code")
        table.assumed_currency = not (stated or marked or any(named))
        table.names_us_dollars |= any(MARKS.get(mark.upper()) == ["USD"] for mark in {*stated, *marked, *named})
        home = _meant(stated[0], table.home_currency) if stated else table.home_currency
        codes = {mark: _meant(mark.upper(), home) for mark in marked.union(named) if mark}
        # Many systems leave the currency blank where it is the home one, and name only the foreign ones.
        codes[""] = codes[min(marked)] if len(marked) == 1 and not (stated or any(named)) else home
        return [codes[cell or mark] for cell, mark in zip(named, marks, strict=True)]

    def _marks(self) -> list[str]:
        marks = self._headed_in[: len(self.at)] or [""] * len(self.at)
        for column in self.written.values():
            marks = [mark or (figure[3] if figure else "") for mark, figure in zip(marks, column, strict=True)]
        return marks

    def _stated_marks(self) -> list[str]:
        """In the amounts' headers, and then in the titles."""
        found = [parts for field in self.written for parts in _IN_HEADER.findall(self.table.name(field))]
        found += _IN_TITLE.findall(" ".join(self.table.titles))
        return [mark for parts in found if (mark := "".join(parts).upper()) in MARKS]

    def _marks_on_totals(self) -> set[str]:
        others = self.table.other_rows(self.at)[-100:]
        found = (written(cell) for field in self.written for cell in self.table.cells(field, others))
        return {figure[3] for figure in found if figure and figure[3]}

    def _read(
        self, cells: Sequence[str], found: Sequence[Written | None], currencies: list[str], mark: DecimalMark
    ) -> Iterator[int | None]:
        for cell, figure, currency in zip(cells, found, currencies, strict=True):
            decimals = 0 if self.minor else DECIMALS[currency]
            value = figure and minor_units(figure[0], "point" if type(cell) is Number else mark, decimals)
            yield -value if figure and value and figure[1] < 0 else value

    def _settle(self) -> tuple[DecimalMark, Values]:
        own_marks = self._balance_mark()

        def read(mark: DecimalMark) -> Values:
            values: Values = {}
            for field, column in self.written.items():
                figures = self._read(self._cells[field], column, self.currencies, own_marks.get(field, mark))
                values[field] = held_like(column, figures, int | None)
            return values

        in_text = (
            figure[0]
            for field, column in self.written.items()
            if field not in own_marks
            for cell, figure in zip(self._cells[field], column, strict=True)
            if figure and type(cell) is not Number
        )
        texts = held_like(self.table.rows, in_text, str)
        mark = self.table.told.decimal or evident_mark(texts)
        if mark is None:
            both: dict[DecimalMark, Values] = {"point": read("point"), "comma": read("comma")}
            mark = self._choose(both, [tried for tried in both if not self._first_unread(both[tried])], texts)
        if unread := self._first_unread(values := read(mark)):
            field, place = unread
            unit = "in minor units" if self.minor else f"with a decimal {mark}"
            raise self.table.fault(self.at[place], field, f"is not an amount of {self.currencies[place]} {unit}")
        return mark, values

    def _first_unread(self, values: Values) -> tuple[str, int] | None:
        for field, column in self.written.items():
            if None in values[field] and values[field].count(None) > column.count(None):
                return field, next(at for at, figure in enumerate(column) if figure and values[field][at] is None)
        return None

    def _balance_mark(self) -> dict[str, DecimalMark]:
        """Some French banks write amounts with a comma and the balance with a point."""
        if "balance" not in self.written:
            return {}
        marks = {
            field: {mark for end in {figure[0][-3:] for figure in column if figure} for mark in ".," if mark in end}
            for field, column in self.written.items()
        }
        return {"balance": "point"} if marks.pop("balance") == {"."} and set().union(*marks.values()) == {","} else {}

    def _choose(self, both: dict[DecimalMark, Values], fits: list[DecimalMark], texts: Sequence[str]) -> DecimalMark:
        """Where every separator has three digits or more after it, as in 1,234 and 1.234."""
        if self.table.mapping.decimal in fits:
            return self.table.mapping.decimal
        if not fits or both["point"] == both["comma"]:
            return "point"
        example, currency = next((text for text in texts if "." in text or "," in text), ""), self.currencies[0]
        if mark := self._only_likely_mark(fits, texts, example):
            return mark
        values = {mark: minor_units(example, mark, DECIMALS[currency]) for mark in both}
        choices = {str(mark): "not an amount" if v is None else shown(v, currency) for mark, v in values.items()}
        raise Unclear("decimal", f"Nothing in its column settles the decimal mark of {quoted(example)}.", choices)

    def _only_likely_mark(self, fits: list[DecimalMark], texts: Sequence[str], example: str) -> DecimalMark | None:
        decimals = 0 if self.minor else max(DECIMALS[code] for code in set(self.currencies))
        if decimals == 0:  # so any separator groups thousands
            return fits[0] if len(fits) == 1 else "point" if "," in example else "comma"
        if fits == ["point"] or (fits == ["comma"] and any("," in text or text.count(".") > 1 for text in texts)):
            return fits[0]
        # Nobody with a decimal comma both separates cells by it and pads to three places.
        return "point" if "," in example and decimals < 3 and self.table.grid.separator == "," else None
