"""The ERP's own total on a day, and the entries that explain how it differs from ours."""

from collections import Counter
from datetime import date
from typing import Any

from msgspec import Struct

from settle.books.books import Reader
from settle.books.ledger import Allocation
from settle.books.receivables import Invoice
from settle.erp.records import ErpReport, Posting
from settle.erp.rules import unexplained_drops
from settle.erp.rules.entries import only_in_our_books


class ErpTotal(Struct, frozen=True, kw_only=True):
    as_of: date
    invoices: int
    credit: int
    unposted: int  # our entries up to that day that it lacks, less our later ones that it shows and the drops held back


def erp_total(books: Reader, on: date, currency: str) -> ErpTotal | None:
    """The total of the last aging, or connector's reading, dated that very day. None if there is none."""
    reports = books.find(ErpReport, as_of=on, undone=False, newest_first=True)
    for report in reports:
        total = next((total for total in report.totals if total.currency == currency), None)
        if total or not report.totals:
            return ErpTotal(
                as_of=on,
                invoices=total.invoices if total else 0,
                credit=total.credit if total else 0,
                unposted=_unposted(books, report, on, currency),
            )
    return None


def _unposted(books: Reader, report: ErpReport, on: date, currency: str) -> int:
    """How far the ERP's total of invoices should be above ours on that day.

    A month is closed during the next, so an entry can be dated before the day on one side and after it on the other.
    """
    ours: dict[str, Any] = {"currency": currency, "invoice_id__ne": None}
    tests: list[dict[str, Any]] = [{"status": "to_post"}]
    tests += [{f"{day}__gt": on} for day in ("confirmed_on", "posted_on", "booked_on")]
    entries = {entry.id: entry for test in tests for entry in books.find(Posting, **ours, **test)}
    # An entry that took the place of what the ERP had settled by itself moved no balance.
    settled_since = Counter[str | None]()
    for allocation in books.find(Allocation, kind="erp_settled", posted_on__gt=on, seq__lt=report.seq, **ours):
        settled_since[allocation.invoice_id] += allocation.amount
    invoices = books.preload(Invoice, [*settled_since, *(entry.invoice_id for entry in entries.values())])
    there = {key for key, invoice in invoices.items() if invoice.posted_on <= on}
    originals = books.preload(Posting, (entry.reverses_id for entry in entries.values()))
    one_sided = sum(
        only_in_our_books(entry, originals.get(entry.reverses_id or ""), on, report.seq)
        for entry in entries.values()
        if entry.invoice_id in there
    )
    held = sum(drop.amount for drop in unexplained_drops.held(books) if drop.currency == currency and drop.as_of <= on)
    return one_sided - held - sum(min(amount, 0) for key, amount in settled_since.items() if key in there)
