"""What reading a file gives, and the limits on it."""

import re
import unicodedata
from collections.abc import Container, Iterable, Sequence
from datetime import date
from typing import Any, Literal

from msgspec import Struct

from settle.books.stated_rates import Quote
from settle.files.options import Choice, Kind, Mapping
from settle.files.rows import RemittanceRow, Statement
from settle.runtime.errors import Invalid, TooLarge

MAX_BYTES = 100 * 2**20  # of a file, and of what a zip or a workbook unpacks to
MAX_ROWS = 1_000_000
MAX_NOTES = 20
LINE, TEXT = 300, 20_000  # the most characters that the books keep of a name and of a narration
_MAIN_AMOUNT = dict.fromkeys(("bank", "remittance", "ledger"), "amount")
_MAIN_AMOUNT |= {"invoices": "open_amount", "payouts": "net", "fees": "net"}
_CONTROLS = re.compile(
    r"(?:\x1b\[|\x9b)[0-?]*[ -/]*[@-~]"  # a terminal's code for a color, or for moving its cursor
    r"|\x1b\][^\x07\x1b]*(?:\x07|\x1b\\)|\x1b\([0-B]"  # for a title or a link; for a character set
    r"|(?!\s)[\x00-\x1f\x7f-\x9f]"
    r"|[\u202a-\u202e\u2066-\u2069]"  # these turn the text after them around
)


class ColumnFate(Struct, frozen=True, kw_only=True):
    """What became of one column."""

    key: str  # how an answer names it: its header, or else its number
    fate: Literal["used", "text", "ignored", "asked"]
    field: str | None = None  # what it is used as
    label: str = ""  # that field in a person's words
    why: str = ""


class RowsSetAside(Struct, frozen=True, kw_only=True):
    why: str
    count: int
    first: list[int]  # the numbers of the first few


class Layout(Struct, frozen=True, kw_only=True):
    """A table as it was understood."""

    key: str  # the same for every file with these headers
    headers: list[str]
    columns: dict[str, list[int]]  # by field, counted from 1
    fields: list[str]  # all that this kind of table can map
    sample: list[list[str]]
    fates: list[ColumnFate] = []  # one for each header
    meanings: list[Choice] = []  # the fields again, in a person's words
    several: list[str] = []  # the fields that more than one column may hold
    rows_set_aside: list[RowsSetAside] = []


class ToMend(Struct, frozen=True, kw_only=True):
    """An advice that a person must check against its pages before it counts."""

    why: str
    content: bytes
    pages: int
    currency: str
    rows: list[RemittanceRow] = []
    stated: int | None = None  # its total, where the rows do not come to that


class Parsed(Struct, kw_only=True):
    format: str
    variant: str = ""  # where the messages of one format word a line differently, such as camt.053 and camt.054
    kind: Kind
    rows: Sequence[Any]  # of the kind's type in `files.rows`. Those of a very long aging are packed
    warnings: list[str] = []
    disagreements: list[str] = []  # of the file with itself: a person confirms before it is loaded
    proofs: list[str] = []  # the balances and totals that it ties to
    statements: list[Statement] = []
    quotes: list[Quote] = []  # exchange rates that it states in passing
    aging: bool = False  # it claims to hold all that is open
    totalled: bool = False  # it ends in a total
    as_of: date | None = None
    company: str = ""  # whose report it is
    assumed_currency: bool = False
    day_first: bool = False  # its dates are not written as in the United States, nor does it say USD
    layout: Layout | None = None
    to_mend: ToMend | None = None
    to_remember: Mapping | None = None  # what a person has said of its layout, if they had to say anything

    def add(self, *rows: Any) -> None:
        if not isinstance(self.rows, list):
            self.rows = list(self.rows)
        self.rows += rows

    def totals(self) -> dict[str, list[int]]:
        """By currency: the number of rows, the sum of the positive ones, and of the negative."""
        field, totals = _MAIN_AMOUNT.get(self.kind), dict[str, list[int]]()
        for row in self.rows if field else ():
            amount, total = getattr(row, field or ""), totals.setdefault(row.currency, [0, 0, 0])
            if self.kind == "ledger" and row.kind == "refund":  # a shop's entries have no sign
                amount = -amount
            total[0] += 1
            total[1 if amount > 0 else 2] += amount
        return totals

    def disagree(self, words: str) -> None:
        if len(self.disagreements) < MAX_NOTES:
            self.disagreements.append(words)

    def proved(self, words: str) -> None:
        if words not in self.proofs:
            self.proofs.append(words)

    def left_out(self, count: int, why: str) -> None:
        if count:
            self.warnings.append(f"Left out {count:,} {why}.")


def check_count(rows: int) -> None:
    if rows > MAX_ROWS:
        raise TooLarge(f"The file has over {MAX_ROWS:,} rows, which is the limit. Split it by date.")


def cut_off(missing: str) -> Invalid:
    return Invalid(f"The file is cut off: it ends without {missing}. Download it again.")


def quoted(value: str) -> str:
    return repr(value if len(value) <= 60 else f"{value[:60]}…")


def tidy(text: str, most: int = LINE) -> str:
    """On one line, and with no control characters."""
    if not text.isprintable():
        text = _CONTROLS.sub("", text)
    return " ".join((text if text.isascii() else unicodedata.normalize("NFKC", text)).split())[:most]


def joined(*parts: str) -> str:
    """A narration from its pieces. Runs of spaces are kept, because fixed-width text is read by them."""
    text = parts[0] if len(parts) == 1 else " ".join(dict.fromkeys(filter(None, parts)))
    return (text if text.isascii() else unicodedata.normalize("NFC", text).replace("\xa0", " "))[:TEXT]


def references(*found: str) -> tuple[str, ...]:
    """Without the words that banks put where the payer gave none."""
    given = (
        reference[:LINE] for reference in found if reference and reference.upper().strip("0 ") not in _NO_REFERENCE
    )
    return tuple(dict.fromkeys(given))[:1000]


_NO_REFERENCE = frozenset({"", "NOTPROVIDED", "NOT PROVIDED", "NONREF", "N/A", "-", "KREF+", "EREF", "PREF", "MARF"})


def unwrapped(pieces: Iterable[str], widths: Container[int]) -> str:
    """A piece that fills its field runs on into the next, since the break may fall inside a number."""
    return "".join(piece if len(piece) in widths else f"{piece} " for piece in pieces).strip()
