"""A file's cells as text: from CSV, a workbook, or the HTML and XML that some systems name .xls."""

import csv
import io
import re
import subprocess
import sys
import unicodedata
import zipfile
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import islice
from pathlib import Path
from typing import Any

import msgspec
from lxml import etree
from msgspec import Struct

from settle.files.packed import held
from settle.files.parsed import MAX_BYTES, check_count, cut_off
from settle.runtime.errors import Invalid, TooLarge

MAX_COLUMNS = 500
MAX_CELLS = 30_000_000
MAX_MARKUP = 25 * 2**20  # an HTML or XML table is held whole, at many times its size
WORKBOOK_SECONDS = 120
MAX_MEMORY = 2 * 2**30  # for reading a workbook
SPARE_CELLS, SPARE_MEMORY = 250_000, 48 * 2**20  # what the smallest workbook may take
_PIECE = 2**18  # characters
_SEPARATORS = ",;\t|"
_KEPT_AS_TEXT = re.compile(r'="(.*)"')  # how exports stop Excel from dropping leading zeros


class Number(str):
    """A workbook's numeric cell. Its point is a decimal point, however the text cells around it are written."""

    __slots__ = ()


class Grid(Struct, frozen=True):
    format: str
    rows: Sequence[list[str]]  # those of a very long CSV are packed
    name: str = ""
    separator: str = ""
    ends_mid_line: bool = False
    ends_quoted: bool = False  # so its last cell is whole
    samples: dict[object, list[Any]] = {}  # its profiled columns, kept for each kind of table that it is tried as


def from_text(text: str) -> Grid:
    declared = re.match(r'"?sep=(.)"?[^\w\r\n]*[\r\n]', text, re.IGNORECASE)
    separator = declared[1] if declared and declared[1] in _SEPARATORS else _separator(text[:100_000])
    if text.count(separator) > MAX_CELLS:
        raise TooLarge(f"The table has over {MAX_CELLS:,} cells, which is the limit. Split it by date.")
    check_count(text.count("\n") // 4)  # before the work of splitting; a cell may hold a few line breaks
    rows = held(_rows(text, separator), list[str], expected=max(map(text.count, "\n\r")))
    return Grid(
        "csv", rows, separator=separator, ends_mid_line=not text.endswith(("\n", "\r")), ends_quoted=text.endswith('"')
    )


def _rows(text: str, separator: str) -> Iterator[list[str]]:
    reader = csv.reader(_lines(text), delimiter=separator, skipinitialspace=separator != "\t")
    once = lru_cache(2**14)(str)  # a date or a name that fills a column is held once
    rows = ([*map(once, map(str.strip, row))] for row in reader)
    if '="' in text:
        rows = ([kept[1] if (kept := _KEPT_AS_TEXT.fullmatch(cell)) else cell for cell in row] for row in rows)
    try:
        row, number = next(rows), 1
        for following in rows:
            yield row
            row, number = following, number + 1
            check_count(number - 999)
    except csv.Error:
        raise Invalid(f"Line {reader.line_num} has a quote that is never closed, or a cell that is too long.") from None
    if row != ["\0"]:  # an open quote swallowed the mark that was put after the last line
        raise cut_off(f"closing the quote that row {number} opens")


def _lines(text: str) -> Iterator[str]:
    """With a mark after the last. They are split a piece at a time, so that the whole text is never copied."""
    start = 0
    while end := text.find("\n", start + _PIECE) + 1:
        yield from _split(text[start:end])
        start = end
    yield from _split(text[start:] + "\n\0")


def _split(text: str) -> Iterator[str]:
    return io.TextIOWrapper(io.BytesIO(text.encode()), "utf-8", newline="")  # StringIO is four times as large


def _separator(start: str) -> str:
    """The one that cuts the most rows to one width, and leaves no other lying between the cells."""

    def fit(separator: str) -> tuple[float, int]:
        try:
            rows = list(islice(csv.reader(io.StringIO(start, newline=""), delimiter=separator), 200))
        except csv.Error:
            return 0, 0
        widths = Counter(len(row) for row in rows if len(row) > 1)
        wide = sum(count for width, count in widths.items() if width > 2)
        # Decimal commas cut every row evenly too, but never the header, and a comma is likelier than the rest in text.
        even = (max(widths.values(), default=0) + wide) * (0.9 if separator == "," else 1)
        return even, max(widths, default=0)

    return max(_SEPARATORS, key=fit)


def from_workbook(content: bytes, format: str) -> list[Grid]:
    # The reader fills in every cell up to the last one, so what it may spend goes by the size of the workbook.
    size = _unpacked_size(content)
    limits = (min(SPARE_CELLS + size, MAX_CELLS), 2 * MAX_BYTES, min(SPARE_MEMORY + 100 * size, MAX_MEMORY))
    program = [sys.executable, "-P", str(Path(__file__).with_name("workbook.py")), *map(str, limits)]
    try:
        done = subprocess.run(program, input=content, capture_output=True, timeout=WORKBOOK_SECONDS, check=True)
    except subprocess.SubprocessError:
        causes = (
            "it is damaged, cut off, locked with a password, or has cells far outside its table, which you can delete"
        )
        raise Invalid(f"The workbook cannot be read: {causes}. Save it again, or as CSV.") from None
    sheets = msgspec.json.decode(done.stdout, type=dict[str, list[list[str | int | float | bool | None]]])
    for rows in sheets.values():
        check_count(len(rows) - 1000)
    return [Grid(format, [[_text(cell) for cell in row] for row in rows], name) for name, rows in sheets.items()]


def _unpacked_size(content: bytes) -> int:
    try:
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            return sum(member.file_size for member in archive.infolist())
    except (zipfile.BadZipFile, OSError, ValueError, RuntimeError):
        return len(content)


def _text(cell: str | int | float | None) -> str:
    if isinstance(cell, str):
        return unicodedata.normalize("NFC", cell.replace("\0", "").strip())
    if cell is None or isinstance(cell, bool):
        return str(cell).upper()
    # A formula's result carries binary noise, which lies far below any currency's smallest unit.
    return Number(f"{cell:.0f}" if cell % 1 == 0 else f"{round(cell, 7):.15g}")


def from_markup(text: str) -> Grid:
    """An HTML table, or Excel 2003 XML."""
    if len(text) > MAX_MARKUP:
        raise TooLarge(f"An HTML or XML table may have {MAX_MARKUP // 2**20} MB at most. Save it as CSV or xlsx.")
    root = etree.fromstring(re.sub("(?i)<br ?/?>", " ", text).encode(), etree.HTMLParser(encoding="utf-8"))
    rows = []
    for row in () if root is None else root.iter("tr", "row"):
        cells: list[str] = []
        for cell in row.iterchildren("td", "th", "cell"):
            cells += [""] * (_count(cell.get("ss:index")) - 1 - len(cells))
            words = "" if cell.find(".//tr") is not None else " ".join("".join(map(str, cell.itertext())).split())
            numeric = any(data.get("ss:type") == "Number" for data in cell)
            cells.append(Number(words) if numeric else words)
            cells += [""] * max(_count(cell.get("colspan")) - 1, _count(cell.get("ss:mergeacross")))
            if len(cells) > MAX_COLUMNS:
                raise TooLarge(f"The table has over {MAX_COLUMNS} columns, which is the limit.")
        rows.append(cells)
    if not rows:
        raise Invalid("The file is a web page with no table in it. Download the export itself.")
    if not re.search(r"(?i)</(table|workbook|html)\s*>", text[-20_000:]):
        raise cut_off("the end of its table")
    return Grid("xls", rows)


def _count(attribute: str | None) -> int:
    return min(int(attribute), MAX_COLUMNS) if attribute and re.fullmatch("[0-9]{1,9}", attribute) else 0
