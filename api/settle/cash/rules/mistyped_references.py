"""Mistyped and mangled references. A repair counts only where exactly one reading makes the amount agree."""

import re
from collections.abc import Iterator
from itertools import combinations, islice

from msgspec.structs import replace
from rapidfuzz.distance import Levenshtein

from settle.books.receivables import Invoice
from settle.cash.rules import by_amount, habits, shortfalls
from settle.cash.rules.comparison import Comparison, documents_of, exact_match, is_firm
from settle.cash.rules.outcomes import Doubt, Match, Option, list_numbers, reference_evidence
from settle.cash.rules.references import SHORT, Document, Index, Reference

MOST_READINGS = 256
MOST_REFERENCES = 60
SWAPPED = "two digits are swapped"
_DIGIT_GROUPS = re.compile(r"[0-9]+(?:[-/.][0-9]+)*")
_NOT_DIGITS = re.compile("[^0-9]+")
Choices = list[list[Reference | None]]  # for each number, how it was written and then what it might have been


def transpositions(key: str) -> set[str]:
    return {key[:at] + key[at + 1] + key[at] + key[at + 2 :] for at in range(len(key) - 1)} - {key}


def near_misses(key: str, documents: Index, *, any_digit: bool, stump: bool = False) -> Iterator[tuple[Document, str]]:
    """Each document that `key` may be a mistake for, with the kind of mistake in words.

    `any_digit` allows one wrong digit. `stump` allows even a short number to be the start of a longer one.
    """
    if len(key) < 3:
        return
    swapped = transpositions(key)
    for other, named in documents.items():
        if other in swapped:
            how = SWAPPED
        elif other != key and other.startswith(key) and (stump or len(key) >= SHORT):
            how = "it is cut short"
        elif len(other) >= SHORT and len(key) - len(other) in (1, 2) and key.startswith(other):
            how = "a check digit is added"
        elif any_digit and len(key) > SHORT and Levenshtein.distance(key, other, score_cutoff=1) == 1:
            how = "one digit is wrong"
        else:
            continue
        yield from ((document, how) for document in named)


def _repairs(comparison: Comparison, reference: Reference) -> list[Reference]:
    # Neighbors differ by one digit anyway, so that proves no error in a number that is the payer's own, or may yet be.
    any_digit = not (reference.documents or comparison.round or comparison.may_be_coming(reference))
    found = near_misses(
        reference.key, comparison.index, any_digit=any_digit, stump=reference.marked or bool(comparison.open_references)
    )
    repairs = {document.id: (document, how) for document, how in (*found, *_with_check_digits(comparison, reference))}
    return [
        replace(reference, documents=[document], repair=how)
        for document, how in repairs.values()
        if comparison.usable(document)
    ]


def _with_check_digits(comparison: Comparison, reference: Reference) -> Iterator[tuple[Document, str]]:
    """The documents whose whole number is written with one or two more digits. A short serial alone, as in
    2026-0042, would match too much."""
    if reference.documents:
        return
    runs = _DIGIT_GROUPS.findall(comparison.cash.narration.text)
    written = {_digits(run) for run in runs if reference.quote in run}
    shortened = {digits[:-extra] for digits in written for extra in (1, 2) if len(digits) - extra > SHORT}
    for document in comparison.documents if shortened else ():
        if _digits(document.number) in shortened:
            yield document, "a check digit is added"


def _digits(text: str) -> str:
    return _NOT_DIGITS.sub("", text)


def _readings(choices: Choices) -> Iterator[list[Reference]]:
    """The combinations to try: one number repaired, then every unknown number repaired, then any two."""
    changes = [(at, other) for at, choice in enumerate(choices) for other in choice[1:]]
    everywhere = {at: choice[1] for at, choice in enumerate(choices) if choice[0] is None}
    singles = ({at: other} for at, other in changes)
    pairs = (dict(pair) for pair in combinations(changes, 2) if pair[0][0] != pair[1][0])
    for group in (singles, [everywhere] if len(everywhere) > 2 else [], pairs):
        for changed in group:
            yield [kept for at, choice in enumerate(choices) if (kept := changed.get(at, choice[0]))]


def _choices(comparison: Comparison) -> Choices:
    choices: Choices = [[reference, *_repairs(comparison, reference)] for reference in comparison.open_references]
    for reference in (*comparison.unknown_numbers, *comparison.settled_references):
        if repairs := _repairs(comparison, reference):
            choices.append([None, *repairs])
    return choices


def repaired(comparison: Comparison) -> Match | Doubt | None:
    """A number is cut short, mistyped or given a check digit, and exactly one repair makes the amount agree."""
    if len(comparison.references) + len(comparison.unknown_numbers) > MOST_REFERENCES:
        return None
    choices = _choices(comparison)
    if not choices:
        return None
    matches: dict[frozenset[str], tuple[Match, list[Document]]] = {}
    for picked in islice(_readings(choices), MOST_READINGS):
        documents = documents_of(picked)
        anchored = comparison.payer.customer_ids or any(map(is_firm, picked))
        if anchored and (match := exact_match(comparison.cash, picked, documents)):
            matches[frozenset(document.id for document in documents)] = match, documents
    options = [Option(documents, "With a number repaired, these add up.") for _, documents in matches.values()]
    if len(matches) > 1:
        return Doubt("several_fit", "Its reference is damaged, and could be repaired in more than one way.", options)
    if not matches:
        return _short_as_usual(comparison, [reference for choice in choices for reference in choice if reference])
    ((match, documents),) = matches.values()
    # The number as written has the better claim wherever the amount agrees with it too.
    amounts = {document.amount for document in documents if document not in comparison.named_documents}
    for written in documents_of([*comparison.settled_references, *comparison.other_customers]):
        if written.amount in amounts:
            detail = f"It names {written.number}, but may mean {list_numbers(documents)}, which is for as much."
            return Doubt("conflict", detail, options)
    return match


def _short_as_usual(comparison: Comparison, readings: list[Reference]) -> Match | None:
    """Accepts a repair if the payment is that invoice less exactly what this customer always holds back."""
    usual = {
        invoice.id: (reference, invoice, habit)
        for reference in readings
        for invoice in reference.documents
        if isinstance(invoice, Invoice)
        and (habit := habits.explaining(comparison.habits, invoice, comparison.cash.amount))
    }
    if len(usual) != 1 or not comparison.payer.sure or comparison.fits.sets:
        return None
    ((reference, invoice, habit),) = usual.values()
    written = (
        document
        for document in documents_of([*comparison.references, *comparison.other_customers])
        if document != invoice
    )
    if not reference.repair or any(document.amount == invoice.amount for document in written):
        return None
    match = by_amount.usual_short_pay(comparison.cash, invoice, habit)
    return replace(match, evidence=(*reference_evidence([reference], [invoice]), *match.evidence))


def likelier_invoice(comparison: Comparison, named: list[Reference]) -> Document | None:
    """Another invoice with a similar number that explains the amount at least as well as the one named.

    It is asked where the amount differs, and so cannot confirm the number.
    """
    paid = comparison.cash.amount

    def explained(document: Document) -> bool:
        if not isinstance(document, Invoice) or len(named) > 1 or document.open_amount <= paid:
            return False
        return shortfalls.by_amount(document, document.open_amount, paid) != "unexplained"

    for reference in named[:MOST_REFERENCES]:
        for other, how in (
            () if explained(reference.documents[0]) else near_misses(reference.key, comparison.index, any_digit=True)
        ):
            could_take_it = len(named) > 1 or paid * 9 <= other.open_amount * 10 <= paid * 40
            rival = (how == SWAPPED and could_take_it) or explained(other)
            if rival and comparison.usable(other) and other not in comparison.named_documents:
                return other
    return None
