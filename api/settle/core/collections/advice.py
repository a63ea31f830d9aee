"""Remittance advice written out in a mail or a PDF. Only code reads it, so no model can change a match."""

import re
from collections.abc import Sequence

from msgspec import Struct

from settle.core.collections import cues
from settle.core.collections.dates import without_dates
from settle.core.collections.mentions import Mention, mentions_in, plain, resolve, sums_in
from settle.core.collections.readings import Setting
from settle.core.errors import Invalid
from settle.core.money import EXPONENTS, format_money
from settle.core.receivables import CreditNote, RemittanceLine

MOST_LINES = 2_000
_REASONS = {
    "damage": "damag|short|broken|defect",
    "withholding tax": "withh|tds",
    "bank fee": "fee",
    "discount": "disc",
}
_REFERENCE = re.compile(
    r"\b(?:check|cheque|chk|trace|utr|(?:payment|transfer|wire|ach|bank) ref\w*)\b[ .:#]*(?:(?:number|no)\b[ .:#]*)?"
    r"([a-z-]{0,10}\d[\w-]{2,30})(?![,.]?\d)"
)
_TOTAL = re.compile(r"\b(?:total|payment|paid|sent|wired|remitted|transfer\w*|amount|ach|check|cheque|wire)\b")
_PAYING = re.compile(
    r"\b(?:payment of|paying|covers?|covering|apply|allocate|(?:ach|wire|check|cheque|transfer) (?:of|for))\b"
)


class Advice(Struct, frozen=True, kw_only=True):
    currency: str
    amount: int
    lines: tuple[RemittanceLine, ...]
    reference: str = ""


def reason_in(words: str) -> str:
    """A line's reason in our words, because the sender's own must stay erasable."""
    return next((reason for reason, cue in _REASONS.items() if re.search(cue, plain(words))), "")


def read_advice(subject: str, text: str, setting: Setting, credits: Sequence[CreditNote]) -> Advice | None:
    """None where it is no advice. Raises `Invalid` where it is one that does not add up."""
    subject, text = plain(subject), plain(text)
    if text.count("\n") > MOST_LINES:
        raise Invalid(f"It has over {MOST_LINES:,} lines. Load it as a file.")
    titled = cues.REMITTANCE.search(f"{subject}\n{text}")
    asks = any("?" in line and sums_in(line) for line in text.splitlines() if not cues.PAID.search(line))
    if not titled and (asks or cues.PROMISE.search(text) or cues.HEDGE.search(text) or cues.NEGATED.search(text)):
        return None
    if not (titled or cues.PAID.search(text) or _PAYING.search(text)) or not (named := setting.named(text)):
        return None
    stated = {each.currency for each in sums_in(text) if each.currency in EXPONENTS}
    currency = str(stated.pop()) if len(stated) == 1 else named[0].currency
    rows = [_row(line, setting, credits, currency) for line in _lines(text, setting)]
    totals = [amounts[-1] for numbers, amounts, line in rows if amounts and not numbers and _TOTAL.search(line)]
    totals += [amount for each in sums_in(subject) if (amount := each.minor(currency))]
    items = [(numbers, amounts) for numbers, amounts, _ in rows if numbers]
    found = _itemised(items, totals, currency) or _lump(items, totals)
    if found is None:
        return None
    reference = _REFERENCE.search(f"{subject}\n{text}")
    return Advice(
        currency=currency, amount=found[0], lines=found[1], reference=reference[1].upper() if reference else ""
    )


def _lines(text: str, setting: Setting) -> list[str]:
    """A list that is run into a sentence is taken apart: "paid $30: INV-1 $10, INV-2 $20"."""
    lines: list[str] = []
    for line in text.splitlines():
        parts = re.split(r"[,;:.] +| and ", line)
        together = len(setting.named(line)) > 1 and all(sums_in(part) for part in parts if setting.named(part))
        lines += parts if together else [line]
    return lines


def _row(line: str, setting: Setting, credits: Sequence[CreditNote], currency: str) -> tuple[list[str], list[int], str]:
    amounts = [amount for each in sums_in(without_dates(line)) if (amount := each.minor(currency))]
    numbers = []
    for mention in mentions_in(line):
        if credit := next((each for each in credits if mention.is_surely(each)), None):
            numbers.append(credit.number)
            amounts = [-abs(amount) for amount in amounts]
        elif invoice := resolve(mention, setting.invoices):
            numbers.append(invoice.number)
            # Brackets round an invoice's amount are punctuation, not a minus sign.
            amounts = [abs(amount) for amount in amounts] if "(" in line else amounts
        elif _is_unknown_invoice(mention):
            numbers.append(mention.token.upper())
    return list(dict.fromkeys(numbers)), amounts, line


def _is_unknown_invoice(mention: Mention) -> bool:
    return mention.called_invoice and len(mention.key) >= 3


Items = list[tuple[list[str], list[int]]]
Found = tuple[int, tuple[RemittanceLine, ...]] | None


def _itemised(items: Items, totals: list[int], currency: str) -> Found:
    """The last figure of a row is what was paid, where the total bears that out."""
    rows = [(numbers[0], amounts) for numbers, amounts in items if len(numbers) == 1 and amounts]
    listed = [number for number, _ in rows]
    if not rows or any(number not in listed for numbers, _ in items for number in numbers):
        return None
    lines = tuple(RemittanceLine(number=number, amount=amounts[-1]) for number, amounts in rows)
    total = sum(amounts[-1] for _, amounts in rows)
    proven = total in totals if totals else all(len(set(amounts)) == 1 for _, amounts in rows)
    if total <= 0 or not proven or len(set(listed)) < len(listed):
        raise Invalid(f"Its remittance lines come to {format_money(total, currency)}, which no total in it confirms.")
    return total, lines


def _lump(items: Items, totals: list[int]) -> Found:
    """One amount for a list of invoices."""
    amounts = {*totals, *(amount for _, its in items for amount in its)}
    if len(amounts) != 1 or min(amounts) <= 0:
        return None
    numbers = dict.fromkeys(number for its, _ in items for number in its)
    return amounts.pop(), tuple(RemittanceLine(number=number) for number in numbers)
