"""Processors and platforms: one name for each, however it is spelt, and the names that banks print for it."""

import re
import unicodedata
from functools import lru_cache

# The depositor names that each is known to pay under. A contract's `bank_names` adds to these.
BANK_NAMES = {
    "Razorpay": ("RAZORPAY", "RZPX"),
    "Stripe": ("STRIPE",),
    "Baemin": ("BAEMIN", "배달의민족", "배민", "우아한형제들", "WOOWA BROTHERS"),
    "Coupang Eats": ("COUPANG EATS", "쿠팡이츠", "쿠팡페이"),
    "Yogiyo": ("YOGIYO", "요기요", "위대한상상"),
}
_NOT_A_LETTER = re.compile(r"[\W_]+")


def squeezed(text: str) -> str:
    """Letters and digits only, in one case and width."""
    return _NOT_A_LETTER.sub("", text if text.isascii() else unicodedata.normalize("NFKC", text)).upper()


_KNOWN = {squeezed(name): provider for provider, names in BANK_NAMES.items() for name in (provider, *names)}


@lru_cache(maxsize=1024)
def provider_name(spelt: str) -> str:
    """`razorpay` and `배달의민족` are Razorpay and Baemin. Any other keeps its own spelling."""
    return _KNOWN.get(squeezed(spelt)) or " ".join(spelt.split())


@lru_cache(maxsize=1024)
def provider_key(provider: str) -> str:
    """What two spellings of one provider have in common."""
    return squeezed(provider)
