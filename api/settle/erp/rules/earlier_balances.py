"""Comparing one invoice with an aging that is loaded out of order, as a month end's often is.

Today's balance never depends on it. It shows which of our entries the ERP had by that date, and how much of what a
later aging settled had been settled already.
"""

from collections.abc import Sequence
from datetime import date

from msgspec import Struct


class Confirmed(Struct, frozen=True):
    """An entry of ours that was confirmed only after the aging's date."""

    id: str
    booked_on: date
    amount: int
    posted_on: date | None = None  # the date that the ERP was given, where a correction made that a later one

    @property
    def erp_date(self) -> date:
        return self.posted_on or self.booked_on


class EarlierState(Struct, frozen=True, kw_only=True):
    not_shown: list[str]
    settled_already: int = 0


def compare(as_of: date, theirs: int, if_all_shown: int, entries: Sequence[Confirmed]) -> EarlierState:
    """Works out which entries the aging lacks, from the balance `theirs` that it shows.

    `if_all_shown` is the balance that it would show if the ERP had had all of these entries by then.
    """
    in_order = sorted(entries, key=lambda entry: (entry.erp_date, entry.id))
    later = [entry for entry in in_order if entry.erp_date > as_of]
    # Likeliest is that it has just those that it was to date up to then. Next, that it took our own dates, or that it
    # is some way behind or ahead.
    guesses = [
        later,
        [entry for entry in in_order if entry.booked_on > as_of],
        *(in_order[first:] for first in range(len(in_order) + 1)),
        *([entry] for entry in in_order),
    ]
    for missing in guesses:
        if if_all_shown + sum(entry.amount for entry in missing) == theirs:
            return EarlierState(not_shown=[entry.id for entry in missing])
    expected = if_all_shown + sum(entry.amount for entry in later)
    return EarlierState(not_shown=[entry.id for entry in later], settled_already=max(expected - theirs, 0))


def take_from(settled_later: Sequence[tuple[date, int]], amount: int) -> list[tuple[date, int]]:
    """Spreads an amount over the later settlements, earliest first. Gives each day with its part."""
    taken = []
    for day, settled in sorted(settled_later):
        if (part := min(amount, settled)) > 0:
            taken.append((day, part))
            amount -= part
    return taken
