"""Our reason for a payer's deduction code. A person says it once per customer; until then its words suggest one."""

import re

from settle.books.books import Books, Reader
from settle.books.receivables import CreditNote, Customer
from settle.cash.records import ShortPay
from settle.disputes.records import DeductionCode, DisputeReason

_BY_WORDS: tuple[tuple[DisputeReason, str], ...] = (  # the first that fits
    ("fine", r"fines?|penalt\w+|otif|compliance|late (?:ship|deliver)\w*|asn|violation"),
    ("promotion", r"promo\w*|co-?op|advertis\w+|rebates?|markdowns?|slotting|billback|mdf"),
    (
        "freight",
        r"freight|frt|fob|shipping|delivery (?:charge|chg|fee)s?|free delivery|carriage|lumper|detention|fracht",
    ),
    ("price", r"pric\w+|cost diff\w*|overbill\w*|overcharg\w+|preis\w*"),
    ("returned", r"returns?|returned|rma|rtv"),
    ("damaged", r"damag\w*|dmg|broken|unsale?able|spoil\w*"),
    ("quality", r"quality|defect\w*"),
    ("not_delivered", r"not (?:received|delivered)|no pod|undelivered"),
    ("short", r"shortages?|short(?! ?pa)|shrt|quantity|qty"),
    ("duplicate", r"duplicate\w*"),
    ("discount", r"disc|discount|skonto"),
    ("tax", r"tax|vat|gst|tds|withh[eo]ld\w*"),
)
# The adjustment reason codes of an X12 820 that retailers' own lists seldom give another meaning.
_BY_X12_CODE: dict[str, DisputeReason] = {
    "01": "price",
    "04": "damaged",
    "05": "quality",
    "06": "short",
    "59": "not_delivered",
    "L2": "discount",
}
_PATTERNS = tuple((reason, re.compile(rf"(?<![a-z])(?:{words})(?![a-z])")) for reason, words in _BY_WORDS)


def code_key(code: str) -> str:
    return "".join(filter(str.isalnum, code.casefold()))


def suggested_reason(books: Reader, short: ShortPay) -> DisputeReason:
    """What the figures alone suggest is too weak to file a deduction under, so only what the payer said counts."""
    if short.note and books.first(CreditNote, customer_id=short.customer_id, number=short.claim_number):
        return "credit_taken_twice"
    return reason_in(short.code) or ("damaged" if short.reason == "damage" else "unknown")


def reason_in(code: str) -> DisputeReason | None:
    return next((reason for reason, pattern in _PATTERNS if pattern.search(code.lower())), _BY_X12_CODE.get(code))


def code_owner(books: Reader, customer_id: str) -> str:
    """A retailer's stores and divisions share its codes."""
    customer = books.get(Customer, customer_id)
    while customer.parent_id:
        customer = books.get(Customer, customer.parent_id)
    return customer.id


def mapped(books: Books, customer_id: str, code: str) -> DeductionCode | None:
    if not code_key(code):
        return None
    if "deduction_codes" not in books.memo:  # so that a check of many deductions costs one query
        books.memo["deduction_codes"] = {(known.customer_id, known.key): known for known in books.find(DeductionCode)}
    codes: dict[tuple[str, str], DeductionCode] = books.memo["deduction_codes"]
    return codes.get((code_owner(books, customer_id), code_key(code)))


def keep(books: Books, customer_id: str, code: str, reason: DisputeReason, owner_id: str | None) -> DeductionCode:
    """Within an event."""
    known = mapped(books, customer_id, code)
    books.memo.pop("deduction_codes", None)
    if known:
        return books.update(known, reason=reason, owner_id=owner_id)
    return books.put(
        DeductionCode(
            id=books.new_id(DeductionCode),
            customer_id=code_owner(books, customer_id),
            key=code_key(code),
            code=code,
            reason=reason,
            owner_id=owner_id,
        )
    )
