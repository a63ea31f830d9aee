"""What each cell could be: an amount, a date, a number on the books, a name."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from itertools import starmap
from typing import Literal

from msgspec import Struct

from settle.books.invoice_keys import reference_key, serials_in
from settle.books.money import EXPONENTS
from settle.files.detail.on_books import KnownDocument, OnBooks
from settle.files.options import DecimalMark
from settle.files.tables.amount_formats import MARKS, Written, is_blank, minor_units, written
from settle.files.tables.date_formats import NO_DATE, Readings, readings
from settle.files.tables.grid import Number

# Amounts are held in thousandths until a payment's currency is known, since no currency has more places.
PLACES = 3
LONGEST_NUMBER = 40
LONGEST_SERIES = 6  # characters, as in FA2026
Kind = Literal["blank", "money", "date", "identifier", "words"]
_TOKEN = re.compile(r"[^\s,;:|()=+&]*\d[^\s,;:|()=+&]*")
_LISTED = re.compile(rf"-?\(?[$€£]?\d{{1,3}}(?:,\d{{3}})+\.\d\d\)?-?|{_TOKEN.pattern}")
_AS_QUANTITY = re.compile(r"\d{1,3}(?:,\d{3})+|\d+\.0")
_PADDING = re.compile(r"^0+(?=[A-Za-z]+-?\d)")
_WHOLE = re.compile(r"\d{1,3}(?:[,. ']\d{3})+|\d+[.,]0")
_PLAIN_AMOUNT = re.compile(r"-?[0-9]{1,9}\.[0-9]{2}")
_ONE_DECIMAL = re.compile(r"-?\d+[.,]\d")
_WITH_A_RELEASE = re.compile(r"\d{4,}\.\d{3}")  # as 4418491.001 is an order's first shipment, and no amount
_RUN_TOGETHER = re.compile(r"[A-Za-z]{0,7}-?(\d+)")
_LETTERS_THEN_DIGITS = re.compile(r"[A-Za-z]{1,3}-?\d+")
_NUMBER_LABELS = {"", "INV", "INVOICE", "NO", "INVNO", "INVOICENO"}


class Cell(Struct, frozen=True, gc=False):
    text: str
    kind: Kind
    amount: int | None = None  # a bare whole number has one too, though its kind is identifier
    currency_mark: str = ""
    days: Readings = NO_DATE
    documents: tuple[KnownDocument, ...] = ()  # those that it names as a whole
    listed: tuple["Cell", ...] = ()  # its numbers and amounts, where it is a list or a phrase that names documents


BLANK = Cell("", "blank")


class DetailRow(Struct, frozen=True, eq=False, gc=False):
    number: int  # as a spreadsheet shows it, or its line in a text
    cells: list[Cell]
    last: int = 0  # its last line, where it was written on several

    def __getitem__(self, column: int | None) -> Cell:
        return self.cells[column] if column is not None and column < len(self.cells) else BLANK

    @property
    def text(self) -> str:
        return "  ".join(cell.text for cell in self.cells if cell.text)

    def has(self, *kinds: Kind) -> bool:
        return any(cell.kind in kinds for cell in self.cells)


def has_a_number(cell: Cell) -> bool:
    """A bank fills the field of a missing stub with zeros, or with words such as "No stub"."""
    return bool(cell.documents) or any(letter in "123456789" for letter in cell.text)


def with_round_amounts(rows: list[DetailRow]) -> list[DetailRow]:
    """A spreadsheet writes 1,250.00 as 1250. So in a row that seems to have no amount, a whole number in a column of
    amounts is one, unless it is a date, is on the books, or is a count beside its label."""
    amounts = [(column, cell) for row in rows for column, cell in enumerate(row.cells) if cell.kind == "money"]
    if not any(type(cell.text) is Number or _ONE_DECIMAL.fullmatch(cell.text) for _, cell in amounts):
        return rows
    columns = {column for column, _ in amounts}

    def as_an_amount(column: int, cell: Cell) -> Cell:
        is_round = column in columns and cell.amount and not (cell.documents or any(cell.days))
        return Cell(cell.text, "money", cell.amount) if is_round else cell

    def mended(row: DetailRow) -> DetailRow:
        if row.has("money") or sum(bool(cell.text) for cell in row.cells) <= 2:
            return row
        return DetailRow(row.number, list(starmap(as_an_amount, enumerate(row.cells))))

    return list(map(mended, rows))


def thousandths(minor: int, currency: str) -> int:
    scale: int = 10 ** (PLACES - EXPONENTS[currency])
    return minor * scale


def amounts_of(documents: Iterable[KnownDocument]) -> set[int]:
    """What paying each in full would be."""
    return {
        thousandths(amount, document.currency)
        for document in documents
        for amount in (document.amount, document.open_amount)
        if amount
    }


def open_amount_of(document: KnownDocument) -> int:
    """Negative for credit. One that is settled counts whole, since detail may come after its cash."""
    amount = thousandths(document.open_amount or document.amount, document.currency)
    return -amount if document.is_credit else amount


def keys_in(texts: Iterable[str]) -> set[str]:
    """The keys under which the books would hold any number in these texts."""
    keys = set[str]()
    for text in set(texts):
        text = text if text.isascii() else unicodedata.normalize("NFKC", text)
        for token in map(unformatted, _TOKEN.findall(text)):
            keys.update((reference_key(token), *_serials_in(token)))
        keys.update(part.lstrip("0") for part in re.findall(r"\d+", text) if "/" in text)
        if _AS_QUANTITY.fullmatch(text):
            keys.add(unformatted(text))
    return keys


def _serials_in(number: str) -> list[str]:
    return serials_in(found[1]) if (found := _RUN_TOGETHER.fullmatch(number)) else []


def _run_together(number: str, books: OnBooks) -> tuple[KnownDocument, ...]:
    """The documents that have just these digits, and no other letters, but with something between them."""
    digits, prefix = re.sub(r"\D", "", number), letters(number)
    alike = (document for key in dict.fromkeys(_serials_in(number)) for document in books.documents.get(key, ()))
    return tuple(
        document
        for document in alike
        if re.sub(r"\D", "", document.number) == digits and prefix in (*_NUMBER_LABELS, letters(document.number))
    )


def unformatted(number: str) -> str:
    """As it was before a spreadsheet took it for a quantity, or a program put zeros before its letters."""
    if _AS_QUANTITY.fullmatch(number):
        return number.removesuffix(".0").replace(",", "")
    return _PADDING.sub("", number)


def letters(number: str) -> str:
    return "".join(filter(str.isalpha, number)).upper()


def documents_named(text: str, books: OnBooks) -> tuple[KnownDocument, ...]:
    """Payers drop a prefix and pad with zeros, and may add letters. A number with other letters is another's."""
    if len(text) > LONGEST_NUMBER:
        return ()
    if not (same_key := books.documents.get(reference_key(unformatted(text)))):
        return _run_together(unformatted(text), books)
    runs, written_letters = _digit_runs(unformatted(text)), letters(text)
    fitting = [document for document in same_key if runs <= _digit_runs(document.number)]
    exact = [document for document in fitting if letters(document.number) == written_letters]
    if exact or written_letters in _NUMBER_LABELS:
        return tuple(exact or [document for document in fitting if not document.is_credit] or fitting)
    return tuple(document for document in fitting if letters(document.number) in written_letters)


def _digit_runs(number: str) -> set[str]:
    return {run.lstrip("0") for run in re.findall(r"\d+", number)}


def decimal_mark(texts: Iterable[str]) -> DecimalMark | None:
    """A last separator with two digits after it can only be the decimal mark."""
    marks = Counter(
        found[0][-3]
        for text in texts
        if type(text) is not Number and (found := written(text)) and re.search(r"\d[.,]\d\d$", found[0])
        if not any(readings(text))
    )
    return None if not marks else "comma" if marks[","] > marks["."] else "point"


class CellReader:
    """Reads each text once. With `whole_units`, a bare whole number counts so many thousandths."""

    def __init__(self, books: OnBooks, mark: DecimalMark | None, whole_units: int = 10**PLACES) -> None:
        self._books, self._mark, self._whole_units = books, mark, whole_units
        self._read: dict[tuple[str, bool], Cell] = {}

    def rows(self, numbered: Iterable[tuple[int, Sequence[str]]]) -> list[DetailRow]:
        return [DetailRow(number, [self.cell(text) for text in texts]) for number, texts in numbered if any(texts)]

    def cell(self, text: str) -> Cell:
        key = (text, type(text) is Number)
        if (cell := self._read.get(key)) is None:
            cell = self._read[key] = self._cell(text)
        return cell

    def _cell(self, text: str) -> Cell:
        text = text if text.isascii() else unicodedata.normalize("NFKC", text)
        if is_blank(text):
            return BLANK
        if _PLAIN_AMOUNT.fullmatch(text) and self._mark == "point":  # most cells of a long table
            return Cell(text, "money", int(text.replace(".", "")) * 10 ** (PLACES - 2))
        if not any(map(str.isdigit, text)):
            return Cell(text, "words")
        days, bare = readings(text), text.strip("-").isdigit()
        if any(days) and not bare and type(text) is not Number and not re.fullmatch(r"\d+\.\d+", text):
            return Cell(text, "date", days=days)
        documents, figure = documents_named(text, self._books), written(text)
        if listed := self._list(text, documents):
            return Cell(text, "identifier", listed=listed)
        is_ours = documents and (letters(text) or _WITH_A_RELEASE.fullmatch(text))
        if (
            figure
            and not (is_ours or self._is_a_code(text, figure))
            and (amount := self._amount(text, figure)) is not None
        ):
            return self._figure(text, figure, amount, days, documents)
        is_number = documents or (len(text) <= LONGEST_NUMBER and not re.search(r"[^\W\d]{3} | [^\W\d]{3}", text))
        return Cell(text, "identifier" if is_number else "words", documents=documents)

    def _is_a_code(self, text: str, figure: Written) -> bool:
        """COP143 is a customer's code, unless the invoices that the table names are in Colombian pesos."""
        if not (figure[3] and _LETTERS_THEN_DIGITS.fullmatch(text)):
            return False
        return self._currencies.isdisjoint(MARKS[figure[3]])

    @cached_property
    def _currencies(self) -> set[str]:
        return {document.currency for documents in self._books.documents.values() for document in documents}

    def _figure(
        self, text: str, figure: Written, amount: int, days: Readings, documents: tuple[KnownDocument, ...]
    ) -> Cell:
        """Bare digits may be an amount, a date or a number, and only their column tells."""
        if figure[0].isdigit() and not figure[3]:
            amount = amount // 10**PLACES * self._whole_units
            return Cell(text, "identifier", amount, days=days, documents=documents if amount > 0 else ())
        as_quantity = documents if _AS_QUANTITY.fullmatch(text) else ()
        # Where amounts have their decimals, 8,802 is a number that a spreadsheet has dressed up.
        is_dressed_up = self._mark and _WHOLE.fullmatch(text)
        return Cell(text, "identifier" if is_dressed_up else "money", amount, figure[3], documents=as_quantity)

    def _amount(self, text: str, figure: Written) -> int | None:
        digits, sign, side, _ = figure
        if type(text) is Number:
            mark: DecimalMark = "point"
        else:  # with no decimals anywhere, the separator in 1.234 parts thousands
            mark = self._mark or ("comma" if re.fullmatch(r"\d{1,3}(\.\d{3})+", digits) else "point")
        amount = minor_units(digits, mark, PLACES)
        # On an advice, CR marks a credit that is taken.
        return -amount if amount and (sign < 0 or side > 0) else amount

    def _list(self, text: str, whole: tuple[KnownDocument, ...]) -> tuple[Cell, ...]:
        tokens = [] if whole else list(self._tokens(text))
        if tokens in ([], [text]) or (len(text) < 20 and re.search(r"[.,]\d\d\D*$", text) and written(text)):
            return ()
        cells = tuple(map(self.cell, tokens))
        return cells if any(cell.documents and len(cell.text) > 3 for cell in cells) else ()

    def _tokens(self, text: str) -> Iterator[str]:
        for token in _LISTED.findall(text):
            token = token.strip(".#")
            yield from self._parts(token) if "/" in token else [token]

    def _parts(self, token: str) -> list[str]:
        """Of "7101/7102" or "7101/PO88231". In "F25/00311" the first part is a series, and may be last year's."""
        parts = token.split("/")
        ours = [part for part in parts if documents_named(part, self._books)]
        beside_long_ones = all(len(part) > LONGEST_SERIES for part in parts if part not in ours)
        whole = ours != parts and documents_named(token, self._books)
        numbers = (document.number for part in ours for document in documents_named(part, self._books))
        is_a_list = ours == parts or (beside_long_ones and not whole and not any("/" in number for number in numbers))
        return ours if ours and is_a_list else [token]
