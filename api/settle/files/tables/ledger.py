"""The merchant's own side: a ledger of sales, refunds and deposits, or a shop's export of its orders."""

import re
from collections import Counter
from functools import cached_property
from typing import cast
from unicodedata import normalize

from msgspec.structs import replace

from settle.files.parsed import Parsed, tidy
from settle.files.tables import arithmetic, fates, recognition
from settle.files.tables.amounts import Amounts
from settle.files.tables.bank_headers import CURRENCY
from settle.files.tables.columns import Column
from settle.files.tables.deliveries_and_notes import dated_rows, meanings_of
from settle.files.tables.payout_headers import PROVIDER
from settle.files.tables.payouts import data_rows, providers
from settle.files.tables.schema import Schema
from settle.files.tables.table import Table
from settle.files.tables.vocabulary import Vocabulary
from settle.providers.inputs import MerchantEntryIn
from settle.providers.records import EntryKind
from settle.providers.rules.names import named_in

LEDGER = Schema(
    "ledger",
    {
        "id": "external_id, entry id, ledger id, id, entry no, voucher no, journal no",
        "date": "booked_on, booking date, posting date, entry date, date, order date, created_at, date created",
        "amount": "gross, gross amount, amount, order amount, order total amount, order total, grand total, total",
        "reference": """reference, order_receipt, receipt, order id, order number, order no, order, order ref,
            payment id, invoice number, ref, name""",
        "type": "kind, type, entry type, transaction type",
        "fee": "fee, fees",
        "tax": "tax, tax on fee, gst on fee",
        "description": "description, memo, narration",
        "currency": CURRENCY,
        "provider": PROVIDER,
        "status": "financial status, payment status, order status, status",
        "method": "payment method title, payment method, payment type",
        "refunded": "order refund amount, refunded amount, amount refunded, total refunded, refund amount",
        "item": "lineitem name, item name, product name, sku",
    },
    needs=("date", "amount", "reference"),
    labels={
        "id": "entry's id",
        "amount": "amount before fees",
        "reference": "order or receipt number",
        "type": "type: sale, refund or deposit",
        "tax": "tax on the fee",
        "provider": "processor's name",
        "status": "status: paid or not",
        "method": "payment method",
        "refunded": "amount refunded since",
        "item": "one item of the order, which has a row for each",
    },
)
TYPES = Vocabulary(
    "sale",
    refund=("a refund", "refund|return|credit note"),
    deposit=("a payout, as your books took it into the bank", "deposit|payout|settlement"),
    sale=("a sale", "sale|payment|order|charge|invoice|receipt"),
)
STATUSES = Vocabulary(
    "paid",
    unpaid=(
        "never paid: leave it out",
        "(?:wc )?(?:fail|cancel|pending|on hold|void|expired|unpaid|authori[sz]ed|.*draft|trash)",
    ),
    paid=(
        "paid, even if it was refunded later",
        "(?:wc |partially )?(?:paid|complete|processing|refunded|captured|settled|succe|shipped|fulfilled|delivered"
        "|posted|closed)",
    ),
)
_NO_PROCESSOR = re.compile(r"(?i).*\b(?:cash|cod|cheque|check|bank (?:transfer|deposit)|bacs|manual|gift.?card)\b")


def is_ledger(table: Table) -> bool:
    """A bank export has dates, amounts and references too, but no payment method beside an order's status."""
    of_orders = any("order" in table.name(field).lower() for field in ("reference", "date", "amount"))
    return table.has("provider") or (table.has("method") and table.has("status") and (of_orders or table.has("item")))


class LedgerEvidence(fates.ColumnEvidence):
    @cached_property
    def sums(self) -> list[dict[Column, int]]:
        return arithmetic.parts_of(self.money[0].sizes, [column for column in self.spare if column.is_numeric])


def a_part_of_the_order(column: Column, evidence: LedgerEvidence) -> fates.Verdict:
    """Subtotal, shipping and tax that make up the order's amount."""
    sums = evidence.sums if column.is_numeric else ()
    parts = next((parts for parts in sums if column in parts and len(parts) > 1), None)
    return f"{arithmetic.spelled_out(parts)} is the amount" if parts else None


def may_be_a_status_or_a_type(column: Column, evidence: fates.ColumnEvidence) -> fates.Verdict:
    """A few words may say which orders were never paid, were paid in cash, or are refunds."""
    missing = tuple(field for field in ("status", "type", "method", "provider") if not evidence.table.has(field))
    if column.shape != "words" or len(column.values) < 2:
        return None
    telling = any(_NO_PROCESSOR.match(word) or named_in(word) for word in column.values)
    is_doubt = (telling and "method" in missing) or {"status", "type"} <= set(missing)
    return fates.DoubtfulColumn("sorts the rows into a few groups", missing) if is_doubt else None


RULES: tuple[fates.Rule[LedgerEvidence], ...] = (
    fates.empty_or_zero,
    fates.copy_of_another,
    a_part_of_the_order,
    fates.harmless_header(
        """subtotal, shipping, tax\\w*, vat, discount, coupon, lineitem, item, price, cost, quantity, duties,
        outstanding, paid, fulfill\\w*, cancell?ed, completed, modified, accepts, billing, customer, name, note, tag,
        risk, source, vendor, location, employee, device, terms"""
    ),
    fates.further_money("refunded", "fee", "tax", "amount"),
    fates.marks_some_rows("status"),
    may_be_a_status_or_a_type,
)


def _find_columns(table: Table) -> None:
    if table.name("reference").lower() == "name" and not (table.has("item") or table.is_told("reference")):
        del table.columns["reference"]  # Shopify's word for an order's number, and anyone else's for a person
    recognition.currency_by_its_codes("amount")(table)
    recognition.known_by_its_words("status", STATUSES)(table)
    recognition.known_by_its_words("type", TYPES)(table)
    table.require()


def read_ledger(table: Table) -> Parsed:
    _find_columns(table)
    parsed = table.parsed()
    at, days, ids = dated_rows(table, "reference", among=_orders(table))
    read, names = Amounts(table, ("amount", "fee", "tax", "refunded"), at), providers(table, at)
    amounts, refunds, references = read.required("amount"), read.or_zero("refunded"), table.identifiers("reference", at)
    methods, descriptions = table.cells("method", at), table.cells("description", at)
    statuses, kinds = meanings_of(table, at, "status", STATUSES), meanings_of(table, at, "type", TYPES)
    fates.account_for(LedgerEvidence(table, at, ("amount", "fee", "tax", "refunded")), RULES)
    processors, left_out = {method: named_in(method) for method in set(methods)}, Counter[str]()
    for place, amount in enumerate(amounts):
        by_hand = not processors[methods[place]] and bool(_NO_PROCESSOR.match(methods[place]))
        if why := _why_left_out(amount, statuses[place] == "unpaid" and not refunds[place], by_hand):
            left_out[why] += 1
            table.set_aside([at[place]], why)
            continue
        entry = MerchantEntryIn(
            external_id=ids[place],
            provider=processors[methods[place]] or names[place],
            kind="refund" if amount < 0 and kinds[place] == "sale" else cast(EntryKind, kinds[place]),
            booked_on=days[place],
            currency=read.currencies[place],
            amount=abs(amount),
            fee=read["fee"][place],
            tax=read["tax"][place] if table.has("fee") else None,
            reference=tidy(references[place], 200),
            description=tidy(descriptions[place]),
        )
        parsed.add(entry)
        if refunds[place] and entry.kind == "sale":
            facts = {"kind": "refund", "amount": abs(refunds[place]), "fee": None, "tax": None}
            parsed.add(replace(entry, external_id=f"{entry.external_id}/refund", **facts))
    for why, count in left_out.items():
        parsed.left_out(count, why)
    return parsed


def _why_left_out(amount: int, unpaid: bool, by_hand: bool) -> str:
    if unpaid:
        return "orders that were never paid"
    if by_hand:
        return "orders paid in cash, by transfer or in another way that needs no processor"
    return "" if amount else "entries of no amount"


def _orders(table: Table) -> list[int]:
    """An export with a row for each item gives the order's total on the first, and repeats it or leaves it blank."""
    at = data_rows(table, "date")
    of_totals, itemised = "total" in table.name("amount").lower(), table.has("item")
    if not (itemised or (of_totals and table.has("status") and table.has("method"))):
        return at
    priced = [place for place, cell in zip(at, table.cells("amount", at), strict=True) if cell]
    totals = dict(zip(priced, Amounts(table, ("amount",), priced).required("amount"), strict=True))
    # With no column of items, rows with ids or types of their own are entries, such as a sale and its refund.
    own = zip(table.cells("id", at), table.cells("type", at), strict=True)
    firsts: dict[tuple[str, object], int] = {}
    kept = []
    for place, order, entry in zip(at, table.identifiers("reference", at), own, strict=True):
        first = firsts.setdefault((normalize("NFKC", order), itemised or entry), place)
        if first == place or (place in totals and not (of_totals and totals[place] == totals.get(first))):
            kept.append(place)
        else:
            table.set_aside([place], "a further item of an order")
    return kept
