"""Finding a table's header among its titles."""

import re
from collections.abc import Callable, Iterator, Sequence

from msgspec import Struct

from settle.customers.rules.names import ends_in_legal_form
from settle.files.formats.values import DECIMALS

HEADER_WITHIN = 60  # rows from the top
ROWS_OF_A_HEADING = 4
Rows = Sequence[list[str]]
Score = tuple[bool, int]  # whether it has all the columns that are needed, and how many of its words name a field
CENTS = re.compile(r"[-+]?\d[\d.,]*[.,]\d\d")
_AN_AGE = re.compile(r"\d{1,3} ?(?:[-–] ?\d{1,3}|\+)|30|60|90|120")
_MAIL_ADDRESS = re.compile(r"[^@\s]{1,64}@[\w-]+\.[\w.-]+")
_FIGURE = re.compile(
    rf"\W{{0,3}}(?:(?=[A-Z]{{3}} ?\d)(?:{'|'.join(DECIMALS)}) ?)?"  # only a currency: "VWZ1" is a header
    r"\d[\d.,:/' -]*(?:[T\[].*|\W*|[A-Z]{2,3})$"  # an amount, or a date in numbers
    r"|(?:\d\d?[- ]?[^\W\d]{3,9}|[^\W\d]{3,9} \d\d?)[-, ]{1,2}\d{2,4}$"
)


class Header(Struct, frozen=True):
    top: int  # the place of its first row
    end: int  # the place of the first row under it
    cells: list[str]  # blank ones if the table has no header


def is_figure(cell: str) -> bool:
    return bool(_FIGURE.match(cell[:40]))


def find_header(rows: Rows, score: Callable[[list[str]], Score], is_saved: Callable[[list[str]], bool]) -> Header:
    """One that was answered for before; else the one that names the most fields; else the words above the figures."""
    rows = rows[:HEADER_WITHIN]
    candidates = list(_candidates(rows))
    if saved := next((header for header in candidates if any(header.cells) and is_saved(header.cells)), None):
        return saved
    best, complete = _best_known(candidates, score)
    first_figures = next((place for place, row in enumerate(rows) if sum(map(_is_a_value, row)) > 1), None)
    if best and (complete or first_figures is None or _is_over_the_figures(rows, best, first_figures)):
        return best
    return _above_the_figures(rows, first_figures)


def _is_over_the_figures(rows: Rows, header: Header, first_figures: int) -> bool:
    """Only the first customer's heading may stand between them, and that has fewer cells."""
    between, width = rows[header.end : first_figures], sum(map(bool, header.cells))
    return len(between) <= ROWS_OF_A_HEADING and all(sum(map(bool, row)) < width for row in between)


def _candidates(rows: Rows) -> Iterator[Header]:
    """Each row of words, alone and joined with a row of words under it."""
    for place, row in enumerate(rows):
        if _is_data(row):
            continue
        yield Header(place, place + 1, row)
        if place + 1 < len(rows) and any(row) and _may_go_on_a_header(below := rows[place + 1]):
            yield Header(place, place + 2, [f"{a} {b}".strip() for a, b in zip(row, below, strict=False)])


def _may_go_on_a_header(row: Sequence[str]) -> bool:
    """Not data, and not the first customer's heading."""
    return not any(_is_a_value(cell) or cell.endswith(":") or ends_in_legal_form(cell) for cell in row)


def _is_a_value(cell: str) -> bool:
    return is_figure(cell) and not _AN_AGE.fullmatch(cell)


def _is_data(row: Sequence[str]) -> bool:
    """An amount and another figure make it data, though a word of it, such as "Debit", may be a header too."""
    figures = sum(map(_is_a_value, row))
    has_amount = any(CENTS.fullmatch(cell[:40].lstrip("$€£")) and cell.count(".") < 2 for cell in row)
    return any(map(_MAIL_ADDRESS.fullmatch, row)) or figures * 2 > sum(map(bool, row)) or (figures > 1 and has_amount)


def _best_known(candidates: list[Header], score: Callable[[list[str]], Score]) -> tuple[Header | None, bool]:
    best, best_score = None, (False, 1)
    for header in candidates:
        own = score(header.cells)
        lower_row_is_enough = own == best_score and best is not None and best.end == header.end == best.top + 2
        if own > best_score or lower_row_is_enough:
            best, best_score = header, own
    return best, best_score[0]


def _above_the_figures(rows: Rows, first: int | None) -> Header:
    if first is None:
        first = int(bool(rows) and not any(map(is_figure, rows[0])))
    width = max((len(row) for row in rows[first:]), default=0)
    filled = [place for place in reversed(range(first)) if any(rows[place])]
    # The first group's heading may stand between them.
    above = next((place for place in filled[:2] if sum(map(bool, rows[place])) * 2 > width), None)
    if above is not None and not any(map(is_figure, rows[above])):
        return Header(above, above + 1, rows[above])
    return Header(first, first, [""] * width)
