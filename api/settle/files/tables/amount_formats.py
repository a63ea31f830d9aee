"""How one amount is written, before its currency and its decimal mark are known."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable
from functools import lru_cache

from settle.books.money import MAX_AMOUNT
from settle.files.formats.values import DECIMALS, scaled
from settle.files.options import DecimalMark

# Its digits and separators, then its sign (1 for a plus, 0 for none), CR or DR (1, -1 or 0), and its currency's mark.
Written = tuple[str, int, int, str]
_SHAPE = re.compile(r"(\D*?)(\d(?:[\d.,' ]*\d)?(?:[.,](?!\w))?|(?<![A-Za-z])[.,]\d+)(\D*)", re.ASCII)
_PLAIN = re.compile(r"-?\d{1,20}(?:\.\d\d?)?", re.ASCII)
_LOOK_ALIKES = str.maketrans("−–—‒‐△▲’‘`", "-------'''", "\u200b\u200e\u200f\u202a\u202c")
_GROUPED: dict[DecimalMark, re.Pattern[str]] = {
    "point": re.compile(r"(\d*|[1-9]\d{0,2}(?:[,' ]\d{3})+|[1-9]\d?(?:,\d\d)+,\d{3})(?:\.(\d*))?"),
    "comma": re.compile(r"(\d*|[1-9]\d{0,2}(?:[.' ]\d{3})+)(?:,(\d*))?"),
}
_SURELY_IN_RANGE = len(str(MAX_AMOUNT)) - 1  # digits
_NO_GROUPS = str.maketrans("", "", ",.' ")
_SIDES = {"CR": 1, "C": 1, "H": 1, "DR": -1, "DB": -1, "D": -1, "S": -1}
# A mark that several currencies share means the organization's own if that is among them, and else the first.
MARKS = {
    mark: codes.split()
    for marks, codes in {
        "$": "USD CAD AUD NZD SGD HKD MXN TWD CLP COP ARS UYU DOP JMD TTD BBD BSD BZD XCD FJD NAD BRL",
        "€ EURO EUROS": "EUR",
        "£": "GBP EGP GIP",
        "¥": "JPY CNY",
        "円": "JPY",
        "\\": "JPY KRW",  # where Shift-JIS and CP949 keep their currency's sign
        "元 RMB 人民币": "CNY TWD",
        "₩ 원": "KRW",
        "₹ RS ₨": "INR PKR LKR NPR MUR",
        "KR": "SEK NOK DKK ISK",
        "FR SFR": "CHF",
        "US$ U$S": "USD",
        "C$ CA$": "CAD",
        "A$ AU$": "AUD",
        "NZ$": "NZD",
        "S$": "SGD",
        "HK$": "HKD",
        "NT$": "TWD",
        "R$": "BRL",
        "R": "ZAR",
        "RM": "MYR",
        "RP": "IDR",
        "ZŁ": "PLN",
        "KČ": "CZK",
        "FT": "HUF",
        "₽ РУБ": "RUB",
        "₺ TL": "TRY",
        "₪": "ILS",
        "₱": "PHP",
        "₦": "NGN",
        "฿": "THB",
        "₫": "VND",
    }.items()
    for mark in marks.split()
} | {code: [code] for code in DECIMALS}


def written(cell: str) -> Written | None:
    if _PLAIN.fullmatch(cell):
        return (cell[1:], -1, 0, "") if cell[0] == "-" else (cell, 0, 0, "")
    if cell.startswith("<") and cell.endswith(">"):  # as Oracle's reports print a negative
        cell = f"({cell[1:-1]})"
    if not cell.isascii():
        cell = unicodedata.normalize("NFKC", cell).translate(_LOOK_ALIKES)
    found = _SHAPE.fullmatch(cell) if len(cell) < 50 else None
    around = found and _around(found[1], found[3])
    return (found[2], *around) if found and around else None


@lru_cache(1024)
def _around(before: str, after: str) -> tuple[int, int, str] | None:
    text = re.sub(r"(?i)\((cr|dr)\)", r" \1", f"{before} {after}").upper()
    brackets = "(" in before and ")" in after
    if text.count("-") + text.count("+") > 1 or (not brackets and ("(" in text or ")" in text)):
        return None
    words = re.sub(r"[-+().']", " ", text).split()
    sides, marks = [_SIDES[word] for word in words if word in _SIDES], [word for word in words if word not in _SIDES]
    if len(sides) > 1 or len(marks) > 2 or any(mark not in MARKS for mark in marks):
        return None
    return -1 if brackets or "-" in text else int("+" in text), sum(sides), max(marks, key=len, default="")


def is_blank(cell: str) -> bool:
    """Accounting formats print nothing as a dash."""
    return not cell or (len(cell) < 8 and not cell.strip("-–— $€£"))


def minor_units(digits: str, mark: DecimalMark, decimals: int) -> int | None:
    """None where the digits do not suit that decimal mark, or would have to be rounded."""
    whole, _, fraction = digits.partition("." if mark == "point" else ",")
    if (joined := whole + fraction).isdigit():
        is_usual = len(fraction) == decimals and len(joined) <= _SURELY_IN_RANGE
        return int(joined) if is_usual else scaled(whole, fraction, decimals)
    found = _GROUPED[mark].fullmatch(digits)
    return scaled(found[1].translate(_NO_GROUPS), found[2] or "", decimals) if found else None


def evident_mark(digits: Iterable[str]) -> DecimalMark | None:
    """A last separator that is not followed by three digits can only be the decimal mark."""
    ends = Counter(text[-3:] for text in digits)
    points, commas = (sum(count for end, count in ends.items() if mark in end) for mark in ".,")
    return ("comma" if commas > points else "point") if points or commas else None
