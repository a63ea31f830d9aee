"""What a correction in our books means for the entries on the to-post list."""

from collections.abc import Sequence
from datetime import date

from msgspec.structs import replace

from settle.erp.records import Posting


def dated_for_the_erp(reversal: Posting, original: Posting, today: date, *, mistake: bool) -> Posting:
    """The reversal with the date that the ERP should give it.

    Our books undo a mistake on the mistake's own day. The ERP may have closed that month, so there it is undone today.
    """
    taken_back = mistake and original.has_left
    on = max(reversal.posted_on, original.posted_on, today if taken_back else date.min)
    return (
        replace(reversal, posted_on=on, booked_on=reversal.posted_on)
        if taken_back or on > reversal.posted_on
        else reversal
    )


def redated(entry: Posting, original: Posting | None, day: date) -> Posting:
    """The entry after its allocation moved to `day` in our books.

    Its date for the ERP moves too, unless the ERP may have the entry or its original already, or it has a date of its
    own there.
    """
    stays = entry.status != "cancelled" and (entry.has_left or entry.booked_on or (original and original.has_left))
    return replace(entry, booked_on=day) if stays else replace(entry, posted_on=day, booked_on=None)


def in_place_of(original: Posting, repeat: Posting) -> Posting:
    """An entry that repeats a reversed one takes over its status, as if the original had never been reversed."""
    return replace(
        repeat,
        posted_on=original.posted_on,
        booked_on=None if repeat.posted_on == original.posted_on else repeat.posted_on,
        unconfirmed=original.unconfirmed,
        status=original.status,
        confirmed_on=original.confirmed_on,
        exported_on=original.exported_on,
        absent_on=original.absent_on,
    )


def needless(original: Posting, reversal: Posting, *, voided: bool, bounced: bool) -> list[Posting]:
    """Which of an entry and its reversal nobody need post in the ERP.

    Voiding an invoice in the ERP removes its entries by itself. A mistake that was undone before its entry was exported
    never reached the ERP. A bounced check did happen, so the ERP may yet show both.
    """
    if voided:
        return [original, reversal] if original.status == "to_post" else [reversal]
    in_a_file = any(entry.exported_on or entry.write_id for entry in (original, reversal))
    cancel_out = original.unconfirmed != 0 and original.unconfirmed == -reversal.unconfirmed
    return [original, reversal] if cancel_out and not (bounced or in_a_file) else []


def repeats(amount: int, original: Posting, take_back: Posting) -> bool:
    """Whether a new entry can take the original's place, so that the ERP hears of neither it nor the take-back.

    What Settle wrote to the ERP itself is changed there by write-back instead.
    """
    whole = amount == original.amount == -take_back.amount
    return whole and take_back.status == "to_post" and not take_back.has_left and not original.write_id


def only_in_our_books(entry: Posting, original: Posting | None, as_of: date, aging_seq: int) -> int:
    """How much of an entry our books held at the end of `as_of` and the ERP's aging did not. Negative if only the
    aging held it."""
    in_ours = entry.our_date <= as_of
    if entry.status == "cancelled":
        # The ERP never had it or its reversal. The two differ in our books only while the reversal is still to come.
        pair_cancelled = original is not None and original.status == "cancelled" and original.our_date <= as_of
        return -entry.amount if pair_cancelled and not in_ours else 0
    if entry.status == "to_post":
        return entry.unconfirmed if in_ours else 0
    # What was confirmed before the aging came, and is not in it, went back on the list or is marked as absent.
    confirmed_in_time = (entry.confirmed_on or date.max) <= as_of or entry.seq < aging_seq
    # An aging that lacks an entry lacks its reversal too, though no balance says so, since the two cancel out.
    absent_on = max(side.absent_on or date.min for side in (entry, original) if side)
    in_theirs = confirmed_in_time and absent_on < as_of
    return entry.amount * (in_ours - in_theirs)


def without_cancelling_pairs(entries: Sequence[Posting]) -> list[Posting]:
    """Leaves out each confirmed entry with a confirmed reversal of the same date: no aging could show one alone."""
    posted = {entry.id: entry for entry in entries if entry.status == "confirmed"}
    paired: set[str] = set()
    for reversal in posted.values():
        original = posted.get(reversal.reverses_id or "")
        if original and (original.posted_on, original.our_date) == (reversal.posted_on, reversal.our_date):
            paired |= {original.id, reversal.id} if original.amount == -reversal.amount else set()
    return [entry for entry in entries if entry.id not in paired]


def covered(available: int, amount: int) -> int:
    """As much of `amount` as `available` covers, where the two have one sign."""
    return min(available, amount, key=abs) if available * amount > 0 else 0
