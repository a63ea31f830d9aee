"""The invoices and amounts that a mail names."""

import re
import unicodedata
from collections.abc import Iterable
from decimal import Decimal

from msgspec import Struct

from settle.books.invoice_keys import reference_key
from settle.books.money import EXPONENTS, to_minor
from settle.books.receivables import CreditNote, Invoice
from settle.mail.rules.cache import remembered
from settle.mail.rules.dates import without_dates
from settle.runtime.errors import Invalid

_PUNCTUATION = str.maketrans("‘’“”‐‑‒–—−\t", "''\"\"------ ")
_SIGNS = {"€": "EUR", "£": "GBP", "₹": "INR", "rs": "INR", "rs.": "INR", "₩": "KRW", "¥": "JPY"}
_COMMON_CODES = "usd|eur|gbp|inr|krw|jpy|cad|aud|nzd|chf|sgd|aed|sek|nok|dkk|pln|mxn|brl|zar|cny|hkd|kwd|bhd"
_UNIT = rf"[$€£₹₩¥]|\brs\.?|\b(?:{_COMMON_CODES})"
_FIGURE = r"\d{1,3}(?:[,.']\d{2,3}){1,6}(?:[.,]\d{1,2})?|\d{1,15}(?:[.,]\d{1,2})?"
_AMOUNT = re.compile(
    rf"(?<![\w/.,#-])(?P<minus>[-(])?(?:(?:us|[ac])?(?P<unit>{_UNIT}) ?(?P<inner>-)?)?(?P<figure>{_FIGURE})"
    rf"(?![\w/%]|[.,-]\d)(?: ?(?P<after>(?:{_COMMON_CODES}|dollars)\b|€)(?! ?\d))?(?P<credit> ?cr\b)?"
)
_TOKEN = re.compile(r"(?<![\w@])[a-z0-9]+(?:[-/_][a-z0-9]+|(?<=\d{4})\.\d{3}\b)*")
_CALLED_INVOICE = re.compile(r"\b(?:invoices?|inv|bill)\b[ .:#]*(?:(?:number|no|nr)s?\b[ .:#]*)?$")
_CALLED_OTHERWISE = re.compile(
    r"\b(?:po|p\.o|order|check|cheque|chk|account|acct|routing|ext|tel|phone|suite|box|trace|ticket|case|tracking)"
    r"\b[ .:#]*(?:(?:number|no|nr|is)\b[ .:#]*)*$"
)
_COUNTS_THINGS = re.compile(r" (?:of (?:the )?\d|units|pieces|pcs|items|cartons|boxes|cases|days|pallets)")


def plain(text: str) -> str:
    """Lower case, with look-alike punctuation made plain and invisible characters dropped."""
    if text.isascii():
        return text.replace("\t", " ").lower()
    text = unicodedata.normalize("NFKC", text).translate(_PUNCTUATION).lower()
    return "".join(char for char in text if unicodedata.category(char) != "Cf")


def without_addresses(text: str, instead: str = "") -> str:
    """Each mail address and link is replaced."""
    return re.sub(r"\S+", lambda word: instead if re.search(r"\w@\w|://|www\.", word[0]) else word[0], text)


class AmountMention(Struct, frozen=True):
    value: Decimal
    currency: str | None

    def minor(self, currency: str) -> int | None:
        """None where it cannot be an amount of that currency."""
        if self.currency not in (None, currency) and (self.currency != "$" or currency in _SIGNS.values()):
            return None
        try:
            return to_minor(self.value, currency)
        except Invalid:
            return None


def _is_money(found: re.Match[str]) -> bool:
    return bool(found["unit"] or found["after"] or re.search(r"[.,]\d\d$|,\d{3}$", found["figure"]))


def sums_in(text: str) -> list[AmountMention]:
    """In `plain` text. A bare whole number is not taken for money."""
    sums = []
    for found in _AMOUNT.finditer(text):
        unit, figure = found["unit"] or found["after"], found["figure"]
        if not _is_money(found):
            continue
        currency = "$" if unit == "dollars" else unit and _SIGNS.get(unit, unit.upper())
        places = "1,3" if EXPONENTS.get(currency or "") == 3 else "1,2"
        parts = re.fullmatch(rf"(.*?)(?:[.,](\d{{{places}}}))?", figure)
        assert parts is not None
        value = Decimal(f"{re.sub(r'[^0-9]', '', parts[1])}.{parts[2] or 0}")
        bracketed = found["minus"] == "(" and text.startswith(")", found.end())
        negative = found["minus"] == "-" or found["inner"] or found["credit"] or bracketed
        sums.append(AmountMention(-value if negative else value, currency))
    return sums


def amounts_in(text: str, currency: str) -> list[int]:
    """The positive sums in `plain` text that can be of this currency."""
    return [amount for stated in sums_in(text) if (amount := stated.minor(currency) or 0) > 0]


def without_figures(text: str) -> str:
    """Without its dates and its sums of money."""
    return _AMOUNT.sub(lambda figure: " " if _is_money(figure) else figure[0], without_dates(text))


class InvoiceMention(Struct, frozen=True):
    token: str
    called_invoice: bool

    @property
    def key(self) -> str:
        return reference_key(self.token)

    def is_surely(self, document: Invoice | CreditNote) -> bool:
        """Enough to say that it means this one, even where it is somebody else's."""
        whole = _squashed(self.token) == _squashed(document.number)
        if self.token.isdigit():
            return self.called_invoice and self.key == reference_key(document.number) and len(self.key) >= 3
        return whole

    def may_be(self, document: Invoice | CreditNote) -> bool:
        if self.key != reference_key(document.number):
            return False
        token, number = _squashed(self.token), _squashed(document.number)
        if self.token.isdigit():
            return self.called_invoice or (len(self.key) >= 4 and not re.fullmatch(r"20[23]\d", self.token))
        return number.endswith(token) or bool(re.fullmatch(r"inv(?:oice)?\d+", token))


@remembered
def mentions_in(text: str) -> tuple[InvoiceMention, ...]:
    """In `plain` text: each token with a digit in it that is no date, amount, quantity or other kind of number."""
    if not re.search(r"\d", text):
        return ()
    text = without_figures(text)
    found: list[InvoiceMention] = []
    for token in _TOKEN.finditer(text):
        before = text[max(0, token.start() - 30) : token.start()]
        if not re.search(r"\d", token[0]) or len(token[0]) > 40 or _CALLED_OTHERWISE.search(before):
            continue
        called = bool(_CALLED_INVOICE.search(before) or re.match(r"inv", token[0]))
        if found and found[-1].called_invoice and len(token[0]) == len(last := found[-1].token):
            called = called or bool(re.search(rf"{last}(?:,|,? and| &) #?$", before))  # "invoices 7101 and 7102"
        if not (_COUNTS_THINGS.match(text, token.end()) and token[0].isdigit() and len(token[0]) < 4):
            found.append(InvoiceMention(token[0], called))
    return tuple(found)


def resolve(mention: InvoiceMention, invoices: Iterable[Invoice]) -> Invoice | None:
    """The one that it can mean. An open invoice is likelier than last year's with the same number."""
    key = mention.key
    fitting = [invoice for invoice in invoices if invoice.number_key == key and mention.may_be(invoice)]
    fitting = [invoice for invoice in fitting if mention.is_surely(invoice)] or fitting
    fitting = [invoice for invoice in fitting if invoice.open_amount] or fitting
    return fitting[0] if len(fitting) == 1 else None


def _squashed(text: str) -> str:
    return re.sub(r"[\W_]", "", text.lower())
