"""The facts of the fee audit: our contracts, and the lines of a platform's statements."""

from datetime import date
from typing import ClassVar, Literal

from settle.core.fields import AmountOrZero, BasisPoints, Input
from settle.core.record import Record

Language = Literal["en", "ko"]
TierBasis = Literal["order", "month"]


class Tier(Input, frozen=True, kw_only=True):
    """From this much gross, the commission on the whole order is this rate."""

    from_gross: AmountOrZero
    basis_points: BasisPoints


class FeeContract(Record, frozen=True, kw_only=True):
    """In force from `valid_from` until `valid_until` or the provider's next contract. None means no such term."""

    table: ClassVar[str] = "fee_contracts"
    prefix: ClassVar[str] = "fct"

    external_id: str
    provider: str
    valid_from: date
    valid_until: date | None = None
    currency: str | None = None
    commission_basis_points: int
    tiers: tuple[Tier, ...] = ()
    tier_basis: TierBasis = "order"
    fixed_fee: int | None = None
    payment_basis_points: int | None = None
    vat_basis_points: int | None = None
    dispute_email: str | None = None
    language: Language | None = None
    bank_names: tuple[str, ...] = ()
    withdrawn: bool = False
    import_id: str | None = None


class SettlementLine(Record, frozen=True, kw_only=True):
    """One order on one statement. `net` is as printed, and should be `gross` less the fees, plus `adjustment`."""

    table: ClassVar[str] = "settlement_lines"
    prefix: ClassVar[str] = "stl"

    external_id: str
    provider: str
    statement: str
    order_id: str
    ordered_on: date
    currency: str
    gross: int
    commission: int
    other_fees: int = 0
    vat: int | None = None
    adjustment: int = 0
    adjustment_reason: str | None = None
    net: int
    withdrawn: bool = False
    import_id: str | None = None
