"""Cash that the ERP does not show where we put it, while it took just as much off the payer's other invoices.

Booking that fall too would count the money twice, so it is held back until the books or a person say which it is.
"""

from collections.abc import Iterator, Sequence
from datetime import date

from settle.core.books import Books, Reader
from settle.core.erp import postings
from settle.core.erp.directory import family_heads
from settle.core.erp.linking import Fall, coming_to, could_show
from settle.core.erp.records import FLOAT, HeldFall, Posting
from settle.core.erp.trail import Trail
from settle.core.ledger import Allocation
from settle.core.money import format_money
from settle.core.receivables import Invoice, Payment
from settle.core.work import Need, WorkItem, keep_only

MISPLACED = "erp_misplaced"


def hold(books: Books, on: date, source_id: str) -> None:
    """After an aging's falls are booked, and before anyone sees them."""
    trail = Trail(books, on)
    for entries, falls in list(_suspects(books, on)):
        books.event("invoice.fall_held")
        for invoice, amount in falls:
            trail.move(invoice, "erp_settled", -amount, "It may be our own entry on another invoice")
            held = HeldFall(
                id=books.new_id(HeldFall),
                invoice_id=invoice.id,
                customer_id=invoice.customer_id,
                currency=invoice.currency,
                amount=amount,
                as_of=on,
                source_id=source_id,
                posting_ids=tuple(each.id for each in entries),
                held=False,
            )
            trail.edit(books.put(held), held=True)  # so that undoing the import lets go of it
    trail.keep(source_id)


def _suspects(books: Reader, on: date) -> Iterator[tuple[list[Posting], list[Fall]]]:
    cash = books.find(Posting, status="to_post", kind="cash", unconfirmed__gt=0, posted_on__lte=on + FLOAT)
    fallen = books.find(Invoice, erp_settled_amount__gt=0, erp_settled_on__gte=on) if cash else []
    if not fallen:
        return
    answered = {each.key for each in books.find(WorkItem, kind=MISPLACED, status="dismissed")}
    asked = {key for each in held(books) for key in each.posting_ids}
    lines = books.preload(Payment, (each.payment_id for each in cash))
    heads = family_heads(books, [*(each.customer_id for each in cash), *(each.customer_id for each in fallen)])
    ours: dict[tuple[str, str], dict[str | None, list[Posting]]] = {}
    for each in cash:
        if could_show(on, lines[each.payment_id or ""]) and each.id not in asked:
            ours.setdefault((heads[each.customer_id], each.currency), {}).setdefault(each.payment_id, []).append(each)
    theirs: dict[tuple[str, str], list[Fall]] = {}
    for fall in _falls(books, [each for each in fallen if (heads[each.customer_id], each.currency) in ours], on):
        theirs.setdefault((heads[fall[0].customer_id], fall[0].currency), []).append(fall)
    for family, falls in theirs.items():
        payments = [entries for entries in ours[family].values() if _key(entries[0].id) not in answered]
        unexplained: list[Posting] = []
        for entries in payments:
            if found := _same_money(entries, falls):
                falls = [each for each in falls if each not in found]
                yield entries, found
            else:
                unexplained += entries
        # An ERP that pays off the oldest first puts several payments on one invoice.
        if len(payments) > 1 and unexplained and (found := _same_money(unexplained, falls)):
            yield unexplained, found


def _same_money(entries: list[Posting], falls: list[Fall]) -> list[Fall]:
    own = {each.invoice_id for each in entries}
    return coming_to([each for each in falls if each[0].id not in own], sum(each.unconfirmed for each in entries))


def _falls(books: Reader, invoices: list[Invoice], on: date) -> list[Fall]:
    """What this aging took off each, apart from any earlier fall that no bank line has explained either."""
    fell = dict.fromkeys((each.id for each in invoices), 0)
    for each in books.find(Allocation, invoice_id__in=list(fell), kind="erp_settled", posted_on__gte=on):
        fell[each.invoice_id or ""] += each.amount
    return [(each, min(fell[each.id], each.erp_settled_amount)) for each in invoices if fell[each.id] > 0]


def held(books: Reader) -> list[HeldFall]:
    return books.find(HeldFall, held=True)


def review(books: Books) -> list[HeldFall]:
    """Keeps a question open for each doubt that stands, and gives the falls that can now be booked."""
    by_doubt: dict[tuple[str, ...], list[HeldFall]] = {}
    for each in (falls := held(books)):
        by_doubt.setdefault(each.posting_ids, []).append(each)
    entries = books.preload(Posting, (key for keys in by_doubt for key in keys))
    books.preload(Invoice, [*(each.invoice_id for each in falls), *(each.invoice_id for each in entries.values())])
    own = postings.waiting_on(books, "invoice_id", (each.invoice_id for each in falls))
    keys = [_key(each[0]) for each in by_doubt]
    answered = {each.key for each in books.find(WorkItem, key__in=keys, status="dismissed")} if keys else set()
    needs, free = [], []
    for ids, group in by_doubt.items():
        still_ours = sum(entries[key].unconfirmed for key in ids) == sum(each.amount for each in group)
        paid_too = any(_paid_by_then(each, own.get(each.invoice_id, ())) for each in group)
        if still_ours and not paid_too and _key(ids[0]) not in answered:
            needs.append(_need(books, [entries[key] for key in ids], group))
        else:
            free += group
    keep_only(books, [MISPLACED], needs, "The ERP and our books agree on it now.")
    return free


def _paid_by_then(fall: HeldFall, entries: Sequence[Posting]) -> bool:
    return sum(each.unconfirmed for each in entries if each.posted_on <= fall.as_of + FLOAT) == fall.amount


def _key(posting_id: str) -> str:
    return f"{MISPLACED}:{posting_id}"


def _need(books: Reader, entries: list[Posting], falls: list[HeldFall]) -> Need:
    first, amount = entries[0], sum(each.amount for each in falls)
    ours, theirs = (
        ", ".join(dict.fromkeys(books.get(Invoice, each.invoice_id or "").number for each in side[:6]))
        for side in (entries, falls)
    )
    return Need(
        kind=MISPLACED,
        key=_key(first.id),
        title=f"The ERP may have put the payment of {format_money(amount, first.currency)} on {theirs}",
        detail=f"It does not show our entry on {ours}, and took just as much off {theirs}. That fall is held back, so "
        "the money counts once. If it is the same money, move it in the ERP, or undo it here and apply it there. "
        "If it is other money, dismiss this, and the fall is booked.",
        amount=amount,
        currency=first.currency,
        customer_id=first.customer_id,
        invoice_id=first.invoice_id,
        subject_id=first.payment_id,
        data={"held_invoice_ids": [each.invoice_id for each in falls]},
    )
