"""Remittance advice written in sentences, or as a bare list. Only code reads it, so no model can change a match."""

import re
from collections.abc import Sequence
from datetime import date
from itertools import pairwise

from msgspec import Struct

from settle.books.money import EXPONENTS, format_money
from settle.books.receivables import CreditNote, RemittanceLine
from settle.collections.rules.replies import cues
from settle.collections.rules.replies.clauses import intent_of
from settle.collections.rules.replies.cover_notes import doubtful_sentences
from settle.collections.rules.replies.on_its_way import is_about_to_land, was_set_going
from settle.collections.rules.replies.readings import Setting
from settle.collections.rules.replies.sentences import sentences
from settle.collections.rules.replies.skimming import is_titled_advice
from settle.mail.rules.dates import without_dates
from settle.mail.rules.mentions import InvoiceMention, mentions_in, plain, resolve, sums_in
from settle.mail.rules.message_marks import CLAUSE
from settle.runtime.errors import Invalid

MOST_LINES = 2_000
_REFERENCE = re.compile(
    r"\b(?:check|cheque|chk|trace|utr|(?:payment|transfer|wire|ach|bank) ref\w*)\b[ .:#]*(?:(?:number|no)\b[ .:#]*)?"
    r"([a-z-]{0,10}\d[\w-]{2,30})(?![,.]?\d)"
)
_TOTAL = re.compile(r"\b(?:total|payment|paid|sent|wired|remitted|transfer\w*|amount|ach|check|cheque|wire)\b")
_PAYING = re.compile(
    r"\b(?:payment of|paying|covers?|covering|apply|allocate|(?:ach|wire|check|cheque|transfer) (?:of|for))\b"
    r"|\bsent (?:\w+ )?[$€£]\d|\b(?:on|for|of|in) (?:our|this|today's) (?:ach|eft|wire)\b"
)
_NOT_THEIR_PAYMENT = re.compile(r"\b(?:but|however|says|we (?:were|got|have been) paid|by our (?:client|customer))\b")
# A reply repeats our reminder's subject, and the sum in that is what we asked for, not what was paid.
_OUR_SUBJECT = re.compile(r"\b(?:re|aw|sv|antw|rif) ?:|overdue|reminder")
_ITS_AMOUNT = re.compile(r" *(?:amount(?: paid)?|paid|net(?: amount)?) *:")
_ENDS_UNPAID = re.compile(
    r"\b(?:paid|payment|applied)\b[^\d\n]*\b(?:balance|remaining|outstanding|open|due|unpaid|discount|deductions?"
    r"|withheld|gross|original|invoice (?:amount|total))\b[^\d\n]{0,12}$",
    re.MULTILINE,
)
DEDUCTED = re.compile(r"\W*(?:less|minus|deduct\w*)\b")
Row = tuple[list[str], list[int], str]  # the numbers that a line names, its amounts, and the line


class ProseAdvice(Struct, frozen=True, kw_only=True):
    currency: str
    amount: int
    lines: tuple[RemittanceLine, ...]
    reference: str = ""
    dated_on: date | None = None
    payer_name: str = ""
    via: str = ""  # the domain of the payment service that sent it


def read_advice(subject: str, written: str, setting: Setting, credits: Sequence[CreditNote]) -> ProseAdvice | None:
    """None where it is no advice. Raises `Invalid` where it is one that does not add up."""
    subject, text = plain(subject), plain(written)
    if text.count("\n") > MOST_LINES:
        raise Invalid(f"It has over {MOST_LINES:,} lines. Load it as a file.")
    titled = is_titled_advice(subject, text)
    text = re.sub(r"(?<=\d{4}),(?=\d+\.\d\d\b)", " ", cues.COURTESY.sub(_unless_figures, text))
    if not (named := setting.named(text)) or not (titled or _tells_of_a_payment(written, text, setting.written_on)):
        return None
    stated = {mentioned.currency for mentioned in sums_in(text) if mentioned.currency in EXPONENTS}
    currency = str(stated.pop()) if len(stated) == 1 else named[0].currency
    rows = [_row(line, setting, credits, currency) for line in _lines(text, setting)]
    totals = [amounts[-1] for numbers, amounts, line in rows if amounts and not numbers and _TOTAL.search(line)]
    if not (setting.thread or _OUR_SUBJECT.search(subject)):
        totals += [amount for mentioned in sums_in(subject) if (amount := mentioned.minor(currency))]
    items = _less_deductions(rows) if totals else [(numbers, amounts) for numbers, amounts, _ in rows if numbers]
    itemised = _itemised(items, totals, currency)
    if (found := itemised or _lump(items, totals)) is None:
        return None
    _check_all_paid(f"{subject}\n{text}", rows, proven=bool(itemised and totals))
    reference = _REFERENCE.search(f"{subject}\n{text}")
    return ProseAdvice(
        currency=currency, amount=found[0], lines=found[1], reference=reference[1].upper() if reference else ""
    )


def _tells_of_a_payment(written: str, text: str, written_on: date) -> bool:
    """For a mail that is not titled an advice. `text` is `written` in plain form, without its courtesies.

    Beside a list of invoices and amounts, an "if" or a "not" in a routine sentence casts no doubt.
    """
    rows = [line for line in text.splitlines() if _is_a_bare_row(line)]
    is_on_its_way = was_set_going(text, written_on) or (bool(rows) and is_about_to_land(text, written_on))
    asks = any("?" in line and sums_in(line) for line in text.splitlines() if not cues.PAID.search(line))
    not_routine = cues.COURTESY.sub("", "\n".join([doubtful_sentences(written), *rows])) if rows else text
    doubts = any(cue.search(not_routine) for cue in (_NOT_THEIR_PAYMENT, cues.HEDGE, cues.NEGATED))
    if asks or doubts or (cues.PROMISE.search(text) and not is_on_its_way):
        return False
    return bool(is_on_its_way or cues.PAID.search(text) or _PAYING.search(text))


def _is_a_bare_row(line: str) -> bool:
    return bool(mentions_in(line) and sums_in(line)) and not CLAUSE.search(line) and not cues.LANDING.search(line)


def _unless_figures(courtesy: re.Match[str]) -> str:
    return courtesy[0] if re.search(r"[\d\n]", courtesy[0]) else ""


def _check_all_paid(text: str, rows: list[Row], *, proven: bool) -> None:
    """An advice may also list what was not paid. Only a total that its lines add up to rules that out."""
    listed = [(amounts, line) for numbers, amounts, line in rows if numbers]
    if cues.UNDONE.search(text):
        raise Invalid("It speaks of a payment that did not go through.")
    nothing = any(sums[-1].value == 0 for _, line in listed if (sums := sums_in(line)))
    denied = any(cues.NEGATED.search(line) for _, line in listed)
    if not proven and (nothing or denied or any(cues.UNPAID.search(line) for _, _, line in rows if _heads(line))):
        raise Invalid("It may list invoices that were not paid.")
    beside = (sentence for sentence in sentences(text) if mentions_in(sentence) and not sums_in(sentence))
    several = len({number for numbers, _, _ in rows for number in numbers}) > 1
    if several and not proven and any(intent_of(sentence) not in (None, "paid") for sentence in beside):
        raise Invalid("It speaks of other invoices besides those that were paid.")
    if _ENDS_UNPAID.search(text) and any(len(set(amounts)) > 1 for amounts, _ in listed):
        raise Invalid("The last figure of its lines is not what was paid.")


def _heads(line: str) -> bool:
    """A heading or a row, and no small print."""
    return len(line) < 60 or bool(mentions_in(line))


def _lines(text: str, setting: Setting) -> list[str]:
    """A list that is run into a sentence is taken apart: "paid $30: INV-1 $10, INV-2 $20"."""
    lines: list[str] = []
    for line in text.splitlines():
        if lines and _ITS_AMOUNT.match(line) and len(setting.named(lines[-1])) == 1 and not sums_in(lines[-1]):
            lines[-1] += f" {line}"
            continue
        parts = re.split(r"[,;:.] +| and | (?:for|covers|covering) ", line)
        together = len(setting.named(line)) > 1 and all(sums_in(part) for part in parts if setting.named(part))
        lines += parts if together else [line]
    return lines


def _row(line: str, setting: Setting, credits: Sequence[CreditNote], currency: str) -> Row:
    amounts = [amount for mentioned in sums_in(without_dates(line)) if (amount := mentioned.minor(currency))]
    numbers = []
    for mention in mentions_in(line):
        if credit := next((credit_note for credit_note in credits if mention.is_surely(credit_note)), None):
            numbers.append(credit.number)
            amounts = [-abs(amount) for amount in amounts]
        elif invoice := resolve(mention, setting.invoices):
            numbers.append(invoice.number)
            # Brackets round an invoice's amount are punctuation, not a minus sign.
            amounts = [abs(amount) for amount in amounts] if "(" in line else amounts
        elif _is_unknown_invoice(mention):
            numbers.append(mention.token.upper())
    return list(dict.fromkeys(numbers)), amounts, line


def _is_unknown_invoice(mention: InvoiceMention) -> bool:
    return mention.called_invoice and len(mention.key) >= 3


Items = list[tuple[list[str], list[int]]]
Found = tuple[int, tuple[RemittanceLine, ...]] | None


def _less_deductions(rows: list[Row]) -> Items:
    """A line such as "less freight 36.84" comes off the invoice above it. Only a total can bear that out."""
    items: Items = []
    for above, (numbers, amounts, line) in pairwise([([], [], ""), *rows]):
        numbers_above, amounts_above, line_above = above
        is_under_its_invoice = len(numbers_above) == len(amounts_above) == 1 and numbers in ([], numbers_above)
        if is_under_its_invoice and len(amounts) == 1 and DEDUCTED.match(line) and not DEDUCTED.match(line_above):
            items[-1] = (numbers_above, [amounts_above[0] - abs(amounts[0])])
        elif numbers:
            items.append((numbers, amounts))
    return items


def _itemised(items: Items, totals: list[int], currency: str) -> Found:
    """The last figure of a row is what was paid, or else the first, where the total bears that out."""
    rows = [(numbers[0], amounts) for numbers, amounts in items if len(numbers) == 1 and amounts]
    listed = [number for number, _ in rows]
    if not rows or any(number not in listed for numbers, _ in items for number in numbers):
        return None
    place = next((place for place in (-1, 0) if sum(amounts[place] for _, amounts in rows) in totals), -1)
    lines = tuple(RemittanceLine(number=number, amount=amounts[place]) for number, amounts in rows)
    total = sum(amounts[place] for _, amounts in rows)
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
