"""What every remittance format comes down to: one payment, and the items that it is for."""

import re
from collections.abc import Sequence
from datetime import date

from msgspec import Struct

from settle.files.formats.values import shown
from settle.files.parsed import Parsed, check_count, tidy
from settle.files.rows import RemittanceRow

_IN_THOUSANDS = re.compile(r"[0-9]{1,3}(?: [0-9]{3})+")


class Item(Struct, gc=False):
    row: int
    number: str
    amount: int | None  # None where the file does not say how much of the payment is for it
    reason: str = ""
    deduction: int = 0
    claim_number: str = ""


class Advice(Struct, kw_only=True, gc=False):
    row: int
    amount: int | None = None  # else the sum of its items
    fee: int = 0
    currency: str
    payer_name: str = ""
    dated_on: date | None = None
    reference: str = ""
    deposit: str | None = None
    items: list[Item] = []


def _check_number(written: str) -> str:
    """Check 4471 may be typed as a quantity is, "4 471". Spaces in any other reference are part of it."""
    reference = tidy(written)
    return reference.replace(" ", "") if _IN_THOUSANDS.fullmatch(reference) else reference


def add_advices(parsed: Parsed, advices: Sequence[Advice]) -> None:
    for number, advice in enumerate(advices, 1):
        items = advice.items or [Item(advice.row, "", None)]
        listed = sum(item.amount or 0 for item in items)
        amount = listed if advice.amount is None else advice.amount
        unknown = [item for item in items if item.amount is None]
        if len(unknown) == 1:
            unknown[0].amount = amount - listed
        elif not unknown and listed != amount:
            whose = " ".join(filter(None, ("The payment", advice.reference[:60], f"from {advice.payer_name[:60]}")))
            paid, summed = shown(amount, advice.currency), shown(listed, advice.currency)
            parsed.disagree(f"{whose.removesuffix(' from ')} is {paid}, but its items come to {summed}.")
        payer_name, reference = tidy(advice.payer_name), _check_number(advice.reference)
        rows = [
            RemittanceRow(
                row=item.row,
                number=tidy(item.number),
                amount=item.amount or 0,
                amount_given=item.amount is not None,
                currency=advice.currency,
                reason=tidy(item.reason),
                deduction=item.deduction,
                claim_number=tidy(item.claim_number),
                payment=number,
                payment_fee=advice.fee,
                payment_amount=amount,
                payer_name=payer_name,
                dated_on=advice.dated_on,
                reference=reference,
                deposit=advice.deposit and tidy(advice.deposit),
            )
            for item in items
        ]
        parsed.add(*rows)
        check_count(len(parsed.rows))
