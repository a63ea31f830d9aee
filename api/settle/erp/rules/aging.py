"""Planning an aging, a list of invoices or a list of customers: all is checked before anything is written."""

import hashlib
from collections import Counter
from collections.abc import Sequence
from datetime import date
from operator import attrgetter

import msgspec
from msgspec.structs import replace

from settle.books.books import Reader
from settle.books.fields import FIRST_DAY, LAST_DAY, check_dates
from settle.books.invoice_keys import reference_key
from settle.erp.records import ErpReport, ReportedTotal
from settle.erp.rules import truncated_aging
from settle.erp.rules.document_identity import NO_NUMBER, Ours, Pairs, pair_up, unmatched
from settle.erp.rules.documents_in_lots import paired
from settle.erp.rules.earlier_aging import plan_earlier
from settle.erp.rules.planner import Planner, settle_absent
from settle.erp.rules.reports import last_aging
from settle.erp.rules.steps import AgingPlan as AgingPlan
from settle.erp.rules.steps import Finish
from settle.erp.rules.steps import apply_steps as apply_steps
from settle.erp.rules.undo import undo_aging as undo_aging
from settle.files.packed import in_order
from settle.files.rows import AgingFile, CustomerRow, DocumentRow

MOST_REVIVED = 10  # invoices that a list may add behind the last aging's back before a person is asked


def plan_aging(books: Reader, aging: AgingFile) -> AgingPlan:
    _check(aging)
    finish = _finish(books, aging)
    if books.first(ErpReport, digest=finish.digest, undone=False):
        return AgingPlan(notes=["This was loaded before, so nothing changed."])
    last = last_aging(books, _currencies(books, finish.totals))
    if finish.as_of is None:
        return _plan_list(books, aging.documents, last, finish)
    if last is None or last.as_of is None or last.as_of <= finish.as_of:
        return _plan_latest(books, aging, finish.as_of, last, finish)
    if finish.as_of < (opening_on := books.org.opening_on or date.min):
        return AgingPlan(notes=[f"This aging is older than the opening balance of {opening_on}, so nothing changed."])
    return plan_earlier(books, aging.documents, finish.as_of, last.as_of, replace(finish, rows=[]))


def _finish(books: Reader, aging: AgingFile) -> Finish:
    rows, digest = aging.documents, _digest(aging)
    if aging.as_of is None:
        return Finish(as_of=None, digest=digest, totals=totals_of(rows))
    return Finish(
        # An export "as of month end" made mid-month knows only today.
        as_of=books.org.business_clock.dated(aging.as_of, books.today),
        digest=digest,
        totals=totals_of(rows),
        balances_only=all(row.balance_only for row in rows),
        rows=truncated_aging.row_keys(rows),
    )


def _currencies(books: Reader, totals: Sequence[ReportedTotal]) -> set[str]:
    return {total.currency for total in totals} or {books.org.currency}


def _plan_list(books: Reader, rows: Sequence[DocumentRow], last: ErpReport | None, finish: Finish) -> AgingPlan:
    planner, _, _ = _compared(books, rows, None, None)
    confirm = _revived(planner, last)
    return AgingPlan(steps=planner.steps(finish), confirm=confirm, notes=planner.notes, counts=planner.tally())


def _plan_latest(books: Reader, aging: AgingFile, as_of: date, last: ErpReport | None, finish: Finish) -> AgingPlan:
    planner, documents, pairs = _compared(books, aging.documents, as_of, last.as_of if last else None)
    # An aging of one currency says nothing of another, unless the last one showed that they come together.
    covered = _currencies(books, finish.totals) | {total.currency for total in (last.totals if last else ())}
    of_covered = (document for document in documents if document.currency in covered)
    confirm = settle_absent(planner, of_covered, set(pairs), as_of)
    del pairs  # a million ids, and the next step needs as much room
    confirm = confirm or (None if aging.totalled else _cut_short(books, last, finish.rows, documents))
    if books.org.opening_on is None:
        planner.notes.append(f"This is the opening balance. Bank lines up to {as_of} are taken as history.")
    return AgingPlan(steps=planner.steps(finish), confirm=confirm, notes=planner.notes, counts=planner.tally())


def _compared(
    books: Reader, rows: Sequence[DocumentRow], as_of: date | None, last_as_of: date | None
) -> tuple[Planner, Sequence[Ours], Pairs]:
    """Gives our documents that it may speak of, and the ids of those that it lists."""
    faces = any(row.amount != row.open_amount or row.lines or row.corrects for row in rows)
    planner = Planner(books, as_of, faces=faces)
    documents = planner.candidates(rows)
    pairs = pair_up(rows, documents, planner.directory, full=as_of is not None)
    planner.add(unmatched(rows, pairs), since=last_as_of)
    for document, row in paired(books, rows, pairs):
        planner.compare(document, row)
    return planner, documents, pairs


def plan_customers(books: Reader, rows: Sequence[CustomerRow]) -> AgingPlan:
    planner = Planner(books, None, faces=False)
    planner.list_customers(rows)
    return AgingPlan(steps=planner.steps(), notes=planner.notes, counts=planner.tally())


def totals_of(rows: Sequence[DocumentRow]) -> tuple[ReportedTotal, ...]:
    sums: Counter[tuple[str, bool]] = Counter()
    for row in rows:
        sums[row.currency, row.open_amount < 0] += abs(row.open_amount)
    codes = sorted({code for code, _ in sums})
    return tuple(ReportedTotal(currency=code, invoices=sums[code, False], credit=sums[code, True]) for code in codes)


def _check(aging: AgingFile) -> None:
    check_dates("The as-of date", aging.as_of)
    for row in aging.documents:
        if not (FIRST_DAY <= row.issued_on <= LAST_DAY and FIRST_DAY <= row.due_on <= LAST_DAY) or row.discount:
            check_dates(f"Row {row.row}", row.issued_on, row.due_on, row.discount.until if row.discount else None)


def _digest(aging: AgingFile) -> str:
    """Of what it says, so that neither the order of its rows nor its encoding makes it new."""
    encode = msgspec.json.Encoder().encode
    said = attrgetter(*(name for name in DocumentRow.__struct_fields__ if name not in ("row", "contacts")))
    digest = hashlib.sha256(encode(aging.as_of))
    for encoded in in_order((encode(said(row)) for row in aging.documents), bytes):
        digest.update(encoded)
    return digest.hexdigest()


def _cut_short(books: Reader, last: ErpReport | None, keys: Sequence[str], documents: Sequence[Ours]) -> str | None:
    if not (last and last.rows_blob and (stored := books.read_blob(last.rows_blob))):
        return None
    before = stored.decode().split("\n")
    gone = set(before)
    gone.difference_update(keys)
    numbers = {key: reference_key(truncated_aging.number_in(key) or NO_NUMBER) for key in gone}
    settled = set(numbers.values())
    settled.difference_update(reference_key(document.number) for document in documents if document.open_amount)
    if not (lost := truncated_aging.lost_tail(before, gone, {key for key in gone if numbers[key] in settled})):
        return None
    return (
        f"This aging has no total, and what it leaves out is just the end of the aging of {last.as_of}: "
        f"{lost:,} of its last invoices. The file may be cut short. "
        "If it is whole, they are booked as settled in the ERP."
    )


def _revived(planner: Planner, last: ErpReport | None) -> str | None:
    """A list of every invoice raised, with no balances, would bring back those that were paid long ago."""
    if last is None or last.as_of is None:
        return None
    count = sum(step.row.open_amount > 0 and step.row.issued_on < last.as_of for step in planner.added)
    words = f"Open invoices here that the aging of {last.as_of} did not show, though they are older: {count}."
    if count:
        planner.notes.append(words)
    return f"{words} They may have been paid. Load them only if they are owed." if count > MOST_REVIVED else None
