"""Writing a table as an Excel workbook, row by row. Text is written as text, so none can run as a formula.

The few parts of a workbook are written here because the libraries that do it take five times as long over each cell.
"""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from datetime import UTC, date, datetime, timedelta
from decimal import Decimal
from functools import lru_cache
from itertools import chain, islice
from string import ascii_uppercase
from typing import IO, Any
from zipfile import ZIP_DEFLATED, ZipFile

from settle.core.sheets import CSV_TYPE as CSV_TYPE
from settle.core.sheets import Cell as Cell
from settle.core.sheets import write_csv as write_csv

_TYPE = "application/vnd.openxmlformats-officedocument.spreadsheetml"
XLSX_TYPE = f"{_TYPE}.sheet"
ROWS_PER_SHEET = 1_000_000  # Excel's own limit is 1,048,576
_LONGEST_TEXT = 32_767
_ROWS_AT_A_TIME = 1_000
_EPOCH = datetime(1899, 12, 30, tzinfo=UTC)
_SCHEMAS = "http://schemas.openxmlformats.org"
_MAIN, _LINK = f'xmlns="{_SCHEMAS}/spreadsheetml/2006/main"', f"{_SCHEMAS}/officeDocument/2006/relationships"
# A cell's style is its format's place here. The style after the last is the header's.
_FORMATS = ("General", "yyyy-mm-dd", "yyyy-mm-dd hh:mm:ss", "#,##0", "#,##0.0", "#,##0.00", "#,##0.000", "#,##0.0000")
_DAY, _INSTANT, _WHOLE, _HEADER = 1, 2, 3, len(_FORMATS)
_NEEDS_ESCAPE = re.compile("[&<>\x00-\x08\x0b-\x1f\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4}_)")
_ENTITIES = {"&": "&amp;", "<": "&lt;", ">": "&gt;"}


def _text(text: str) -> str:
    escaped = _NEEDS_ESCAPE.sub(
        lambda found: _ENTITIES.get(found[0]) or f"_x{ord(found[0]):04X}_", text[:_LONGEST_TEXT]
    )
    return f' t="inlineStr"><is><t xml:space="preserve">{escaped}</t></is></c>'


def _amount(amount: Decimal) -> str:
    digits = f"{amount:f}"
    return f' s="{_WHOLE + len(digits.partition(".")[2][:4])}"><v>{digits}</v></c>'


# What follows a cell's address, by the type of its value.
_CELLS: dict[type, Callable[[Any], str]] = {
    str: lru_cache(1024)(_text),
    Decimal: _amount,
    int: "><v>{}</v></c>".format,
    date: lambda day: f' s="{_DAY}"><v>{day.toordinal() - _EPOCH.toordinal()}</v></c>',
    datetime: lambda at: f' s="{_INSTANT}"><v>{(at.replace(tzinfo=UTC) - _EPOCH) / timedelta(1)}</v></c>',
}


def write_xlsx(target: IO[bytes], header: Sequence[str], rows: Iterable[Sequence[Cell]]) -> None:
    """For up to 26 columns."""
    rest, sheets = iter(rows), 0
    with ZipFile(target, "w", ZIP_DEFLATED, compresslevel=1) as book:
        while (first := list(islice(rest, 1))) or not sheets:
            sheets += 1
            pieces = _sheet(header, chain(first, islice(rest, ROWS_PER_SHEET - 1)))
            with book.open(f"xl/worksheets/sheet{sheets}.xml", "w") as sheet:
                while lot := "".join(islice(pieces, _ROWS_AT_A_TIME)):
                    sheet.write(lot.encode())
        for name, content in _other_parts(range(1, sheets + 1)).items():
            book.writestr(name, content)


def _sheet(header: Sequence[str], rows: Iterable[Sequence[Cell]]) -> Iterator[str]:
    columns = [f'<c r="{ascii_uppercase[place]}' for place in range(len(header))]
    titles = "".join(f'{start}1" s="{_HEADER}"{_text(title)}' for start, title in zip(columns, header, strict=True))
    yield (
        f'<worksheet {_MAIN}><sheetViews><sheetView workbookViewId="0"><pane ySplit="1" topLeftCell="A2" '
        f'activePane="bottomLeft" state="frozen"/></sheetView></sheetViews><cols><col min="1" max="{len(header)}" '
        f'width="18" customWidth="1"/></cols><sheetData><row r="1">{titles}</row>'
    )
    for number, row in enumerate(rows, 2):
        line, filled = str(number), zip(columns, row, strict=False)
        cells = [f'{start}{line}"{_CELLS[type(cell)](cell)}' for start, cell in filled if cell is not None]
        yield f'<row r="{line}">{"".join(cells)}</row>'
    yield "</sheetData></worksheet>"


def _other_parts(sheets: range) -> dict[str, str]:
    def links(*targets: tuple[str, str]) -> str:
        each = (
            f'<Relationship Id="rId{n}" Type="{_LINK}/{kind}" Target="{to}"/>'
            for n, (kind, to) in enumerate(targets, 1)
        )
        return f'<Relationships xmlns="{_SCHEMAS}/package/2006/relationships">{"".join(each)}</Relationships>'

    parts = [*(("worksheet", f"worksheets/sheet{number}.xml") for number in sheets), ("styles", "styles.xml")]
    types = (
        f'<Override PartName="/xl/{name}" ContentType="{_TYPE}.{kind}+xml"/>'
        for kind, name in (*parts, ("sheet.main", "workbook.xml"))
    )
    tabs = "".join(f'<sheet name="Sheet{number}" sheetId="{number}" r:id="rId{number}"/>' for number in sheets)
    return {
        "[Content_Types].xml": f'<Types xmlns="{_SCHEMAS}/package/2006/content-types"><Default Extension="rels" '
        f'ContentType="application/vnd.openxmlformats-package.relationships+xml"/>{"".join(types)}</Types>',
        "_rels/.rels": links(("officeDocument", "xl/workbook.xml")),
        "xl/_rels/workbook.xml.rels": links(*parts),
        "xl/workbook.xml": f'<workbook {_MAIN} xmlns:r="{_LINK}"><bookViews><workbookView/></bookViews>'
        f"<sheets>{tabs}</sheets></workbook>",
        "xl/styles.xml": _styles(),
    }


def _styles() -> str:
    own = dict(enumerate(_FORMATS[1:], 164))  # lower numbers are Excel's
    formats = "".join(f'<numFmt numFmtId="{number}" formatCode="{code}"/>' for number, code in own.items())
    fonts = "".join(f'<font>{weight}<sz val="11"/><name val="Calibri"/></font>' for weight in ("", "<b/>"))
    fills = "".join(f'<fill><patternFill patternType="{kind}"/></fill>' for kind in ("none", "gray125"))
    styles = "".join(f'<xf numFmtId="{number}" fontId="0" xfId="0" applyNumberFormat="1"/>' for number in (0, *own))
    return (
        f"<styleSheet {_MAIN}><numFmts>{formats}</numFmts><fonts>{fonts}</fonts><fills>{fills}</fills>"
        '<borders><border/></borders><cellStyleXfs><xf numFmtId="0" fontId="0"/></cellStyleXfs>'
        f'<cellXfs>{styles}<xf numFmtId="0" fontId="1" xfId="0" applyFont="1"/></cellXfs>'
        '<cellStyles><cellStyle name="Normal" xfId="0" builtinId="0"/></cellStyles></styleSheet>'
    )
