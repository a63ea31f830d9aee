"""Whether cash is money that the ERP has already shown. `reconcile` asks the same when the aging comes second."""

from datetime import date

from settle.core.erp.records import FLOAT
from settle.core.receivables import Invoice


def linkable(invoice: Invoice, booked_on: date, amount: int) -> int:
    """How much of `amount`, at the bank on `booked_on`, is behind what was booked as settled in the ERP."""
    settled, settled_on = invoice.erp_settled_amount, invoice.erp_settled_on
    if settled_on is None:
        return 0
    if booked_on <= settled_on or (amount == settled and booked_on <= settled_on + FLOAT):
        return min(amount, settled)
    return min(max(amount - invoice.open_amount, 0), settled)
