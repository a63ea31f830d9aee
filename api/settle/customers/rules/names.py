"""Customers' names, as exports, banks and letters spell them."""

import re
import unicodedata
from functools import lru_cache

_FORMS = """INC INCORPORATED LLC LLP LP LTD LIMITED CORP CORPORATION CO COMPANY PLC PC PLLC GMBH AG KG UG BV NV SA SAS
    SARL SRL SPA SL AB AS OY PTY PVT PRIVATE PTE SDN BHD KK JUSIGHOESA"""
LEGAL_FORMS = frozenset(_FORMS.split())
UNSAID = frozenset({"THE", "AND"})  # kept or dropped in a name at will
_NOISE = re.compile(r"[.,'’\"()]")
_JOB = re.compile(r"(?<!\d):|:(?!\d)")  # "Studio 3:16" is one name
_MAX_LEVELS = 10
_LABEL = re.compile(r"(?i)(?:customer|client|debtor|account)(?: (?:id|no|name))? ?[:#] +")
_CODE = r"(?P<code>(?=[A-Z\d-]*(?:\d-?){3})[A-Z\d-]{3,16})"
_SET_APART = r"(?P<code>(?=[A-Z\d-]*\d)[A-Z\d-]{3,16})"  # with a dash or brackets, one digit is enough
_WITH_A_CODE = (
    re.compile(rf"{_SET_APART} [-–] (?P<name>\w.*[^\W\d].*)"),
    re.compile(rf"(?P<name>.*\S) [(\[]#?{_SET_APART}[)\]]"),
    re.compile(rf"{_CODE}(?: ?[-–:/·] | +)(?P<name>\w.*[^\W\d].*)"),
    re.compile(rf"(?P<name>.*\S) #{_CODE}"),
)


def ends_in_legal_form(text: str) -> bool:
    """Whether a name ends as "Northgate Supply, Inc." does."""
    words = _NOISE.sub("", text).upper().split()
    return len(words) > 1 and words[-1] in LEGAL_FORMS


def code_and_name(heading: str) -> tuple[str, str]:
    """Splits "Customer: C-1042 Alder Inc" or "Alder Inc (C-1042)". Only other headings can confirm that it is a
    code."""
    text = heading[label.end() :] if (label := _LABEL.match(heading)) else heading
    found = next(filter(None, (pattern.fullmatch(text[:300]) for pattern in _WITH_A_CODE)), None)
    return (found["code"], found["name"]) if found else ("", text)


@lru_cache(maxsize=100_000)
def name_key(name: str) -> str:
    """Case, spacing and punctuation differ from one export to the next."""
    plain = _NOISE.sub("", unicodedata.normalize("NFKC", name).casefold())
    return ":".join(" ".join(part.split()) for part in plain.split(":")) or name


def parent_name(name: str) -> str | None:
    """The "Customer" of a name such as "Customer:Job"."""
    cuts = [found.start() for found in _JOB.finditer(name)][:_MAX_LEVELS]
    return (name[: cuts[-1]].strip() or None) if cuts else None
