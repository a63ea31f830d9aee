"""The form under which an invoice is found from a narration's tokens."""

import re

_DIGITS = re.compile(r"\d+")


def reference_key(reference: str) -> str:
    """Payers drop prefixes, separators and leading zeros, so the key is the last run of digits without them."""
    runs = _DIGITS.findall(reference)
    return (runs[-1].lstrip("0") or "0") if runs else reference.upper()
