"""The form under which an invoice is found from a narration's tokens."""

import re

_DIGITS = re.compile(r"[0-9]+")
_GROUPED_DIGITS = re.compile(r"(?:\bRF[0-9]{2} ?)?[0-9]+(?:[ /.-][0-9]+)*")
_CREDITOR_PREFIX = re.compile(r"^RF[0-9]{2}")
SHORTEST_PAYMENT_KEY, MOST_GROUPS, MOST_PAYMENT_KEYS = 6, 8, 400
YEAR = re.compile(r"20[1-3][0-9]")


def serial(runs: list[str]) -> int:
    """Which run of digits tells one invoice from the next: the longest that is no year, and the last of equals."""
    return max(range(len(runs)), key=lambda at: (not YEAR.fullmatch(runs[at]), len(runs[at]), at))


def unpadded(digits: str) -> str:
    return digits.lstrip("0") or "0"


def reference_key(reference: str) -> str:
    """Payers drop prefixes, separators and leading zeros, so the key is the serial without them."""
    if runs := _DIGITS.findall(reference):
        return unpadded(runs[0] if len(runs) == 1 else runs[serial(runs)])
    return reference.upper()


def serials_in(digits: str) -> list[str]:
    """2608184 may be 26-08184 without its hyphen: the keys that it would have after a year or a short series."""
    return [unpadded(digits[size:]) for size in range(1, 5)] if 4 < len(digits) <= 12 else []


def payment_key(reference: str) -> str | None:
    """The digits of a structured payment reference, however they are grouped. None where they tell too little."""
    digits = unpadded("".join(_DIGITS.findall(_CREDITOR_PREFIX.sub("", reference.upper().strip()))))
    return digits if len(digits) >= SHORTEST_PAYMENT_KEY else None


def payment_keys_in(text: str) -> dict[str, str]:
    """The key of each run of digit groups that may be a payment reference, with the characters as written."""
    found: dict[str, str] = {}
    for run in _GROUPED_DIGITS.findall(text):
        groups = list(re.finditer(r"(?:RF)?[0-9]+", run))
        for at, first in enumerate(groups):
            for last in groups[at : at + MOST_GROUPS]:
                quote = run[first.start() : last.end()]
                if (key := payment_key(quote)) and len(found) < MOST_PAYMENT_KEYS:
                    found.setdefault(key, quote)
    return found
