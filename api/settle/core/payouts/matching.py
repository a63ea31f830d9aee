"""Splitting bank credits into their payouts.

Evidence is the transfer reference, the payer and the amount. A match needs two that agree and none that conflicts.
References go first, and what they leave is searched by amount to the standard of cash application.
"""

from collections import Counter
from collections.abc import Iterable, Sequence
from datetime import timedelta
from math import comb
from typing import Literal

from msgspec import Struct

from settle.core.cash.combinations import Fit, Search, search
from settle.core.payouts.days import overdue
from settle.core.payouts.narration import DISTINCTIVE, Narration, Payers, References
from settle.core.payouts.providers import squeezed
from settle.core.payouts.records import Payout
from settle.core.receivables import Payment

LATEST = timedelta(30)  # how long after its date a payout is still looked for by amount
EARLIEST = timedelta(3)  # how far ahead of its date a credit is still suggested for it
MOST_CANDIDATES = 5
NEARLY = 100  # a difference of one part in this many looks like a bank's charge
FEW_WAYS, SCATTERED_ODDS = 100, 10_000
PASSES = 3  # each match can settle a doubt about an earlier credit

Rule = Literal["reference", "damaged_reference", "reference_and_sum", "sum"]
Doubt = Literal[
    "short_or_over",  # the reference fits and the amount does not
    "nearly",
    "already_received",
    "same_again",  # no reference, and the amount of a transfer that has come
    "failed",
    "listed_twice",
    "contested",  # another credit fits the same payouts
    "other_reference",
    "several_fit",
    "luck",
    "capped",
    "outside_window",
    "manual",
    "nothing_fits",
]


class Transfer(Struct, eq=False, gc=False):
    """Payouts that left under one reference, and so arrive together. One with no reference is a transfer by itself."""

    payouts: list[Payout]
    reference: str | None
    amount: int = 0
    taken: bool = False
    brought: bool = False  # taken by a credit on its reference


class Verdict(Struct, frozen=True, kw_only=True):
    credit: Payment
    provider: str
    rule: Rule | None = None  # set when the first candidate is proved
    doubt: Doubt | None = None
    candidates: tuple[tuple[Payout, ...], ...] = ()
    quote: str | None = None  # the reference that the narration shows
    searched: tuple[Payout, ...] = ()


class _Credit:
    def __init__(self, line: Payment, payers: Payers) -> None:
        self.line, self.narration = line, Narration(line)
        self.provider = payers.of(self.narration)
        self.verdict: Verdict | None = None
        self.took: Sequence[Transfer] = ()

    def prove(self, rule: Rule, transfers: Sequence[Transfer], quote: str | None = None) -> None:
        if self.line.manual:
            return self.doubt("manual", [transfers], quote)
        self.took, payouts = transfers, _payouts(transfers)
        for each in transfers:
            each.taken, each.brought = True, rule != "sum"
        provider = payouts[0].provider
        self.verdict = Verdict(credit=self.line, provider=provider, rule=rule, candidates=(payouts,), quote=quote)
        return None

    def doubt(
        self,
        doubt: Doubt,
        fits: Sequence[Sequence[Transfer]],
        quote: str | None = None,
        searched: Sequence[Transfer] = (),
    ) -> None:
        candidates = tuple(_payouts(fit) for fit in fits[:MOST_CANDIDATES])
        self.took = ()
        self.verdict = Verdict(
            credit=self.line,
            provider=self.provider or candidates[0][0].provider,
            doubt=doubt,
            candidates=candidates,
            quote=quote,
            searched=_payouts(searched),
        )


def _payouts(transfers: Iterable[Transfer]) -> tuple[Payout, ...]:
    return tuple(payout for each in transfers for payout in each.payouts)


def match(credits: Sequence[Payment], payouts: Sequence[Payout], payers: Payers) -> list[Verdict]:
    """A verdict for each credit that is a provider's. `payouts` may include received and failed ones, for contrast."""
    matcher = _Matcher(payouts)
    lines = [_Credit(each, payers) for each in sorted(credits, key=lambda each: (each.booked_on, each.id))]
    quoting = [(each, matcher.quoted(each)) for each in lines]
    # Exact amounts first, so that a credit that merely quotes a reference cannot hold up the one that it belongs to.
    for credit, quoted in sorted(quoting, key=lambda pair: _total(pair[1]) != pair[0].line.amount):
        if quoted:
            matcher.by_reference(credit, quoted)
    for credit in lines:
        if credit.verdict is None:
            matcher.by_damaged_reference(credit)
    searching = waiting = [each for each in lines if each.verdict is None and each.provider]
    for _ in range(PASSES):
        for credit in waiting:
            matcher.by_sum(credit)
        if len(left := [each for each in waiting if not each.took]) == len(waiting):
            break
        waiting = left
    matcher.find_contests(searching)
    return [each.verdict for each in lines if each.verdict]


def _total(transfers: Iterable[Transfer]) -> int:
    return sum(each.amount for each in transfers)


class _Matcher:
    def __init__(self, payouts: Sequence[Payout]) -> None:
        self.every: dict[tuple[str, str], list[Transfer]] = {}  # by provider and currency, oldest first
        self.by_amount: dict[tuple[int, str], list[Transfer]] = {}
        known: dict[str, list[Transfer]] = {}
        grouped: dict[object, Transfer] = {}
        for payout in sorted(payouts, key=lambda each: (each.paid_on, each.id)):
            reference = squeezed(payout.reference or "") or None
            closed = payout.payment_id is not None or payout.failed
            together = reference or payout.payment_id or payout.id
            key = (together, payout.payment_id, payout.provider, payout.currency, payout.failed)
            if (transfer := grouped.get(key)) is None:
                transfer = grouped[key] = Transfer([], reference, taken=closed)
                if reference:
                    known.setdefault(reference, []).append(transfer)
            transfer.payouts.append(payout)
            transfer.amount += payout.amount
            if len(own_id := squeezed(payout.external_id)) >= DISTINCTIVE and own_id != reference:
                known.setdefault(own_id, []).append(transfer)
        for transfer in grouped.values():
            self.every.setdefault((transfer.payouts[0].provider, transfer.payouts[0].currency), []).append(transfer)
            if transfer.reference and not transfer.taken:
                self.by_amount.setdefault((transfer.amount, transfer.payouts[0].currency), []).append(transfer)
        self.references = References(known)

    def quoted(self, credit: _Credit) -> list[Transfer]:
        """A short reference counts only from the provider that issued it."""
        found: dict[Transfer, None] = {}
        for key in self.references.quoted(credit.narration):
            for transfer in self.references.known[key]:
                first = transfer.payouts[0]
                long = len(key) >= DISTINCTIVE and credit.provider is None and not key.isalpha()
                if first.currency == credit.line.currency and (long or first.provider == credit.provider):
                    found[transfer] = None
        return [each for each in found if not each.taken] or list(found)

    def by_reference(self, credit: _Credit, quoted: list[Transfer], damaged: str | None = None) -> None:
        free = [each for each in quoted if not each.taken]
        first, rest = (free or quoted)[0].payouts[0], credit.line.amount - _total(free)
        quote = damaged or first.reference or first.external_id
        if not free:
            return credit.doubt("failed" if first.failed else "already_received", [quoted], quote)
        if not rest:
            return credit.prove("damaged_reference" if damaged else "reference", free, quote)
        if credit.provider is None and squeezed(quote).isdigit():
            return None  # a bare number on a stranger's credit for another amount is no evidence
        if rest > 0:
            others = [each for each in self._pool(credit, first.provider) if not each.reference and each not in free]
            found, fits = _search(others, rest)
            if found.proved:
                return credit.prove("reference_and_sum", [*free, *fits[0]], quote)
        repeats = Counter((each.amount, each.paid_on) for each in _payouts(free))
        twice = sum(amount * (count - 1) for (amount, _), count in repeats.items()) == -rest
        for each in free:
            each.taken = True  # they belong to this credit, whatever a person makes of the difference
        return credit.doubt("listed_twice" if twice else "short_or_over", [free], quote)

    def by_damaged_reference(self, credit: _Credit) -> None:
        """What is left of it must point to one transfer, by itself or together with the amount."""
        near = self._near(credit, credit.provider)
        misread = [(each, word) for each in near if (word := credit.narration.misreads(each.reference or ""))]
        if len(misread) == 1:
            return self.by_reference(credit, [misread[0][0]], misread[0][1])
        fitting = [
            (each, word)
            for each in self.by_amount.get((credit.line.amount, credit.line.currency), ())
            if not each.taken
            and credit.provider in (None, each.payouts[0].provider)
            and -EARLIEST <= credit.line.booked_on - each.payouts[0].paid_on <= LATEST
            and (word := credit.narration.resembles(each.reference or ""))
        ]
        if len(fitting) == 1:
            credit.prove("damaged_reference", [fitting[0][0]], fitting[0][1])
        return None

    def _near(self, credit: _Credit, provider: str | None) -> list[Transfer]:
        day, transfers = credit.line.booked_on, self.every.get((provider or "", credit.line.currency), ())
        first, last = day - LATEST, day + EARLIEST
        return [each for each in transfers if first <= each.payouts[-1].paid_on <= last]

    def _pool(self, credit: _Credit, provider: str | None) -> list[Transfer]:
        return [each for each in self._near(credit, provider) if not each.taken and _in_window(each, credit)]

    def by_sum(self, credit: _Credit) -> None:
        near = [each for each in self._near(credit, credit.provider) if not each.taken]
        possible = [each for each in near if not (each.reference and credit.narration.contradicts(each.reference))]
        paid = [each for each in possible if each.payouts[-1].paid_on <= credit.line.booked_on]
        pool = [each for each in paid if _in_window(each, credit)]
        found, fits = _search(pool, credit.line.amount)
        if not (fits and len(fits[0]) == 1) and (again := self._came_before(credit)):
            return credit.doubt("same_again", [again, *fits])
        if found.proved:
            amounts = {credit.line.amount, *(each.amount for each in fits[0])}
            if not (late := [each for each in paid if each.amount in amounts and not _in_window(each, credit)]):
                return credit.prove("sum", fits[0])
            return credit.doubt("several_fit", [fits[0], *(_swapped(fits[0], each, credit) for each in late)])
        if fits:
            return credit.doubt(found.doubt or "luck", fits, searched=pool)
        close = [each for each in pool if abs(each.amount - credit.line.amount) * NEARLY <= each.amount]
        wider, fits = _search(paid, credit.line.amount) if len(paid) > len(pool) else (found, fits)
        if wider.proved and wider.luck_ruled_out:
            return credit.prove("sum", fits[0])
        wider, fits = _search(near, credit.line.amount) if len(near) > len(paid) and not fits else (wider, fits)
        if fits and (len(fits[0]) == 1 or wider.proved or found.doubt != "capped"):
            quotes = (credit.narration.contradicts(each.reference) for each in fits[0] if each.reference)
            quote = next(filter(None, quotes), None)
            return credit.doubt("other_reference" if quote else "outside_window", fits, quote)
        if len(close) == 1:
            return credit.doubt("nearly", [close])
        return credit.doubt(found.doubt or "nothing_fits", [], searched=pool)

    def _came_before(self, credit: _Credit) -> list[Transfer]:
        """A transfer of just this amount that another credit brought is a likelier story than any sum."""
        return [
            each
            for each in self._near(credit, credit.provider)
            if each.amount == credit.line.amount
            and (each.brought or each.payouts[0].payment_id)
            and _in_window(each, credit)
            and not (each.reference and credit.narration.contradicts(each.reference))
        ][:1]

    def find_contests(self, credits: Sequence[_Credit]) -> None:
        """Taking credits in order must not decide between two that each fit the same payout."""
        takers = {transfer: each for each in credits for transfer in each.took}
        for credit in credits:
            if credit.verdict and credit.verdict.doubt in ("nothing_fits", "capped", "nearly"):
                near = [each for each in self._near(credit, credit.provider) if _in_window(each, credit)]
                pool = [each for each in near if each in takers or not each.taken]
                found, fits = _search(pool, credit.line.amount)
                if found.proved and (rivals := dict.fromkeys(takers[each] for each in fits[0] if each in takers)):
                    credit.doubt("contested", fits[:1])
                    for rival in rivals:
                        if rival.took:
                            rival.doubt("contested", [rival.took])


def _in_window(transfer: Transfer, credit: _Credit) -> bool:
    paid_on, booked_on = transfer.payouts[-1].paid_on, credit.line.booked_on
    return paid_on <= booked_on and not overdue(paid_on, booked_on)


def _search(pool: Sequence[Transfer], total: int) -> tuple[Search, list[list[Transfer]]]:
    found = search([each.amount for each in pool], total)
    if found.proved and _scattered(pool, found.proved, total):
        found = Search(found.fits, "luck")
    return found, [[pool[at] for at in fit] for fit in found.fits[:MOST_CANDIDATES]]


def _scattered(pool: Sequence[Transfer], fit: Fit, total: int) -> bool:
    """Credits come every day and some fit nothing that we hold, so a pick from here and there needs longer odds."""
    first, last = (pool[at].payouts[-1].paid_on for at in (fit[0], fit[-1]))
    ways = comb(sum(first <= each.payouts[-1].paid_on <= last for each in pool), len(fit))
    return fit[-1] - fit[0] >= len(fit) and ways > FEW_WAYS and ways * SCATTERED_ODDS > total


def _swapped(fit: list[Transfer], late: Transfer, credit: _Credit) -> list[Transfer]:
    if late.amount == credit.line.amount:
        return [late]
    twin = next(each for each in fit if each.amount == late.amount)
    return [late, *(each for each in fit if each is not twin)]
