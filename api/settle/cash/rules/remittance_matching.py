"""Which remittance explains a receipt. The amounts must be equal, and something more must tie the two."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from datetime import date, timedelta
from functools import cached_property
from itertools import islice, pairwise

from msgspec import Struct

from settle.bank.rules.narration import read
from settle.bank.rules.words import BOILERPLATE
from settle.books.books import Reader
from settle.books.combinations import ROUND, grain
from settle.books.invoice_keys import reference_key, unpadded
from settle.books.receivables import Payment, Receipt, Remittance
from settle.cash.rules import learned_payers
from settle.cash.rules.deposit_detail import CLEARING, DepositDetail, details_in
from settle.cash.rules.open_items import Cash, OpenItems, payable
from settle.cash.rules.payers import Payer

ADVICE_WINDOW = timedelta(35)  # between an advice and its cash, either way
MOST_COMPARED = 20  # remittances that are equally well tied to one receipt: with more, none is taken
SHORTEST_SERVICE_NAME = 4
_NUMBER = re.compile(r"[0-9]{3,}")
_Entry = tuple[date, str]  # a remittance's date and id


class RemittanceQuery(Struct, frozen=True, gc=False):
    """A receipt whose remittance is being looked for."""

    payment: Payment
    receipt: Receipt
    cash: Cash
    payer: Payer


def unclaimed(books: Reader, days: Sequence[date]) -> list[Remittance]:
    """The remittances of about these days that are not yet known to be any receipt's."""
    first, last = min(days) - ADVICE_WINDOW, max(days) + ADVICE_WINDOW
    return books.find(
        Remittance, payment_id=None, receipt_id=None, withdrawn=False, dated_on__gte=first, dated_on__lte=last
    )


def numbers_on(payment: Payment, text: str) -> set[str]:
    return {unpadded(digits) for digits in _NUMBER.findall(f"{text} {payment.bank_reference}")}


def as_cash(items: OpenItems, remittance: Remittance) -> Cash:
    """A remittance as `Cash`. Its rows are also written out as a bank line's text, so that the same rules can read
    one with no amounts."""
    payer, rows = " ".join(remittance.payer_name.split()), remittance.lines
    said = [f"{'CN' if (row.amount or 0) < 0 else 'INV'} {' '.join(row.number.split())}" for row in rows]
    reasons = dict.fromkeys(re.sub(r"\d", "", row.reason) for row in rows if row.reason)
    narration = read("\n".join((payer, *said, *reasons)), remittance.currency)
    narration.cut, narration.charges = False, remittance.fee or None
    cash = items.cash(narration, remittance.amount - remittance.fee, remittance.currency, remittance.dated_on)
    cash.keys |= {reference_key(row.number) for row in rows if row.number}
    cash.remitted, cash.customer_id = rows, remittance.customer_id
    return cash


class Remittances:
    """The remittances that may explain a batch of receipts, indexed so that each receipt looks at only a few."""

    def __init__(self, items: OpenItems, receipts: Sequence[Receipt], seen_before: Sequence[str]) -> None:
        self.items = items
        self._about: dict[str, list[Remittance]] = {}  # by receipt, oldest first
        self._unclaimed: dict[str, Remittance] = {}
        self._of_deposits: list[Remittance] = []  # unclaimed, whatever their amounts
        self._filed: dict[Hashable, list[_Entry]] = {}
        self._places: dict[str, list[Hashable]] = {}
        if receipts:
            self._load(receipts, seen_before)
        known = (*self._unclaimed.values(), *(remittance for found in self._about.values() for remittance in found))
        self.cash = {remittance.id: as_cash(items, remittance) for remittance in known}

    def _load(self, receipts: Sequence[Receipt], seen_before: Sequence[str]) -> None:
        books, days = self.items.books, [receipt.booked_on for receipt in receipts]
        ids, amounts = (
            {receipt.id for receipt in receipts},
            {(receipt.unapplied_amount, receipt.currency) for receipt in receipts},
        )
        found = unclaimed(books, days)
        self._of_deposits = [remittance for remittance in found if remittance.deposit]
        found += books.find(Remittance, receipt_id__in=sorted(ids), withdrawn=False)
        if seen_before:
            used = books.find(Remittance, payment_id__in=seen_before, receipt_id=None, withdrawn=False)
            totals = {receipt.id: receipt.amount for receipt in receipts}
            # Release 0.2.0 tied each check of a deposit to the whole line.
            found += [
                remittance
                for remittance in used
                if not remittance.deposit or remittance.amount == totals.get(remittance.payment_id or "")
            ]
        for remittance in sorted(found, key=lambda remittance: remittance.id):
            about = remittance.receipt_id or remittance.payment_id or remittance.bank_line_id
            if about in ids:
                self._about.setdefault(about or "", []).append(remittance)
            elif about is None and (remittance.amount - remittance.fee, remittance.currency) in amounts:
                self._unclaimed[remittance.id] = remittance

    def file(self) -> None:
        """Indexes the unclaimed remittances. Call it after the beliefs about their payers are loaded."""
        for remittance in sorted(self._unclaimed.values(), key=_entry):
            cash = self.cash[remittance.id]
            labels: list[Hashable] = [None, *(("payer", head) for head in self.items.families(self.items.payer(cash)))]
            labels += [("invoice", key) for key in cash.keys]
            labels += [("number", reference_key(remittance.reference))] if remittance.reference else []
            self._places[remittance.id] = [(cash.amount, cash.currency, label) for label in labels]
            for place in self._places[remittance.id]:
                self._filed.setdefault(place, []).append(_entry(remittance))

    def origin(self, receipt: Receipt) -> Remittance | None:
        """The remittance from which this receipt of a deposit was made."""
        return next((known for known in self._about.get(receipt.id, ()) if known.id == receipt.remittance_id), None)

    def refunds_from(self, receipt: Receipt) -> list[Remittance]:
        return [known for known in self._about.get(receipt.id, ()) if known.amount < 0]

    @cached_property
    def deposits_without_a_line(self) -> list[DepositDetail]:
        return list(details_in(self._of_deposits))

    def claim(self, remittance: Remittance) -> None:
        """Takes a remittance out of the index, so that no other receipt gets it."""
        for place in self._places.pop(remittance.id, ()):
            entries = self._filed[place]
            del entries[bisect_left(entries, _entry(remittance))]

    def behind(self, sought: RemittanceQuery) -> Remittance | None:
        """The remittance that explains a receipt. What the payer sent about it comes before what a lockbox clerk
        keyed."""
        known = [
            remittance
            for remittance in self._about.get(sought.receipt.id, ())
            if remittance.lines and remittance.amount > 0
        ]
        if known and known[-1].id != sought.receipt.remittance_id:
            return known[-1]
        if not self._filed.get((sought.cash.amount, sought.cash.currency, None)):
            return next(iter(known), None)  # every tie needs one of the same amount
        for tie in TIES[:1] if known else TIES:
            if found := [remittance for remittance in tie(self, sought) if self._may_be_for(remittance, sought)]:
                return _unambiguous(found, sought.receipt.booked_on) or next(iter(known), None)
        return next(iter(known), None)

    def under(self, sought: RemittanceQuery, labels: Iterable[Hashable], within: timedelta) -> Iterator[Remittance]:
        """The unclaimed remittances of the receipt's amount that are indexed under any of these labels, and dated
        near it."""
        cash, found = sought.cash, dict[str, None]()
        for label in labels:
            entries = self._filed.get((cash.amount, cash.currency, label), [])
            first = bisect_left(entries, (cash.paid_on - within, ""))
            last = min(bisect_right(entries, (cash.paid_on + within, "~")), first + MOST_COMPARED + 1)
            found |= {remittance_id: None for _, remittance_id in entries[first:last]}
        return islice(map(self._unclaimed.__getitem__, found), MOST_COMPARED + 1)

    def _may_be_for(self, remittance: Remittance, sought: RemittanceQuery) -> bool:
        items, cash = self.items, self.cash[remittance.id]
        if remittance.deposit and (
            sought.receipt.remittance_id or abs(remittance.dated_on - sought.cash.paid_on) > CLEARING
        ):
            return False  # it is a check of some other deposit
        theirs = items.payer(cash)
        # Only the line's own naming of a customer stands against a remittance. A lesson does not.
        ours = sought.payer if sought.cash.customer_id else sought.cash.named
        if ours.sure and theirs.sure and set(items.families(ours)).isdisjoint(items.families(theirs)):
            return False
        return not remittance.via or (
            is_from_its_service(remittance, sought) and self._lists_open_invoices(cash, sought)
        )

    def _lists_open_invoices(self, notice: Cash, sought: RemittanceQuery) -> bool:
        """Whether every invoice that a payment service's notice pays is the named payer's, and open."""
        items = self.items
        families = items.families(items.payer(notice))

        def is_open(number: str) -> bool:
            invoices = items.invoices_under(reference_key(number))
            theirs = (invoice for invoice in invoices if items.names.head(invoice.customer_id) in families)
            return any(payable(invoice, sought.cash.paid_on) for invoice in theirs)

        paid = [row.number for row in notice.remitted if (row.amount or 0) >= 0]
        return bool(paid) and all(map(is_open, paid))


def _entry(remittance: Remittance) -> _Entry:
    return remittance.dated_on, remittance.id


def _unambiguous(found: list[Remittance], paid_on: date) -> Remittance | None:
    """The one remittance among these, or None. Copies of one advice count as one; of different ones, only one may be
    of that week."""
    if len(found) > MOST_COMPARED:
        return None
    for rivals in (found, [remittance for remittance in found if abs(remittance.dated_on - paid_on) <= CLEARING]):
        if len(rivals) == 1 or (rivals and all(rival.lines == rivals[0].lines != () for rival in rivals)):
            return rivals[0]
    return None


def is_from_its_service(notice: Remittance, sought: RemittanceQuery) -> bool:
    """Whether the line is from the service that sent the notice: its originator, or whom it came "via", matches the
    sender's domain, or it carries the notice's number."""
    narration, service = sought.cash.narration, re.sub("[^A-Z]", "", notice.via.partition(".")[0].upper())
    start, end = narration.payer_span or (0, 0)
    originators = [narration.intermediary or "", narration.text[start:end]]
    originators += [named.text for word, named in pairwise(narration.atoms) if word.text in ("VIA", "THROUGH", "THRU")]
    words = (atom.text for atom in narration.atoms if not narration.payer_span or start <= atom.start < end)
    originators += [word for word in words if service.startswith(word) and word not in BOILERPLATE]
    for originator in originators:
        shorter, longer = sorted((re.sub("[^A-Z]", "", originator.upper()), service), key=len)
        if len(shorter) >= SHORTEST_SERVICE_NAME and longer.startswith(shorter):
            return True
    return len(notice.reference) > SHORTEST_SERVICE_NAME and notice.reference.upper() in narration.text.upper()


def by_its_number(remittances: Remittances, sought: RemittanceQuery) -> Iterable[Remittance]:
    """The receipt carries the remittance's check, trace or payment number."""
    receipt = sought.receipt
    carried = (
        {reference_key(receipt.check_number)}
        if receipt.stored_id
        else numbers_on(sought.payment, sought.cash.narration.text)
    )
    return remittances.under(sought, (("number", number) for number in sorted(carried)), ADVICE_WINDOW)


def by_an_invoice(remittances: Remittances, sought: RemittanceQuery) -> Iterable[Remittance]:
    """Both name the same invoice of the payer's."""
    items = remittances.items
    named = {key for head in items.families(sought.payer) for key in items.named_by(sought.cash, head)}
    return remittances.under(sought, (("invoice", key) for key in sorted(named)), ADVICE_WINDOW)


def by_its_payer(remittances: Remittances, sought: RemittanceQuery) -> Iterable[Remittance]:
    """Both are from the same customer."""
    families = remittances.items.families(sought.payer)
    return remittances.under(sought, (("payer", head) for head in families), ADVICE_WINDOW)


def by_its_service(remittances: Remittances, sought: RemittanceQuery) -> Iterable[Remittance]:
    """It is a payment service's notice, and the line is from that service."""
    return (notice for notice in remittances.under(sought, [None], CLEARING) if notice.via)


def by_its_day(remittances: Remittances, sought: RemittanceQuery) -> Iterable[Remittance]:
    """The line names no payer, and a remittance of that week is for the same odd amount."""
    cash = sought.cash
    if sought.receipt.remittance_id or not learned_payers.names_nobody(
        cash.narration, cash.payer_keys, remittances.items.beliefs
    ):
        return ()
    odd = grain([cash.amount]) < ROUND
    return (remittance for remittance in remittances.under(sought, [None], CLEARING) if odd or remittance.deposit)


def by_its_amount_alone(remittances: Remittances, sought: RemittanceQuery) -> Iterable[Remittance]:
    """A report of that week lists invoices and no payer, and the line is for its odd total, in no customer's name."""
    cash = sought.cash
    if sought.receipt.stored_id or cash.customer_id or cash.named.customer_ids or grain([cash.amount]) >= ROUND:
        return ()
    return filter(names_no_payer, remittances.under(sought, [None], CLEARING))


def names_no_payer(remittance: Remittance) -> bool:
    return not (remittance.customer_id or remittance.payer_name)


TIES: tuple[Callable[[Remittances, RemittanceQuery], Iterable[Remittance]], ...] = (
    by_its_number,
    by_an_invoice,
    by_its_payer,
    by_its_service,
    by_its_day,
    by_its_amount_alone,
)
