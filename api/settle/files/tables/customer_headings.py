"""Whose each document is, in a report that names its customers only in headings.

Between two groups of documents a report may print totals, a page's titles, a salesperson, an address and a contact.
The customer is always in the same *spot* among them: one column, after one label or none. It is the spot whose words
are most like companies' names.

    Salesperson: Joe Martin
    1042   Alder Supply Inc   Contact:   Dana Reyes      the spot is the second column, with no label
"""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, groupby, islice

from msgspec import Struct

from settle.customers.rules.names import code_and_name, ends_in_legal_form
from settle.files.tables.date_formats import is_date
from settle.files.tables.invoice_headers import BUCKET
from settle.files.tables.report_rows import ReportRow, Role, Rows, labelled_total
from settle.files.tables.schema import in_words, plain

ROWS_SAMPLED = 3_000
_LABEL_AND_WORDS = re.compile(r"(?P<label>[^\d:#]{2,30}?) ?[:#] +(?P<words>\S.*)")
_OF_THE_CUSTOMER = re.compile(
    r"(?:(?:bill(?:ing| to)?|sold to) )?(?:(?:cust(?:omer)?|client|debtor|payer|company|acc(?:oun)?t|name|id|no) ?)+"
)
_NO_NAME = re.compile(r"(?i)@|:$|^\S*\d\S*$|^(?:page|net) \d|\d{3}\W+\d{3}\W\d{4}")  # an address, a code or a phone


class Spot(Struct, frozen=True):
    place: int
    label: str  # in lower case


class _Words(Struct, frozen=True):
    """What one row has in one spot."""

    row: ReportRow
    spot: Spot
    text: str

    @property
    def shape(self) -> tuple[bool, ...]:
        """Which cells are filled up to it."""
        return tuple(map(bool, self.row.cells[: self.spot.place]))

    @property
    def is_a_name(self) -> bool:
        return bool(re.search(r"[^\W\d]{3}", self.text)) and not _NO_NAME.search(self.text)


class CustomerHeadings:
    """`titles` are the rows above the header, where the first heading may be. `subtotaled` are the names, as `plain`
    gives them, that a subtotal repeats."""

    def __init__(self, titles: Sequence[list[str]], rows: Rows, subtotaled: set[str]) -> None:
        self._titles, self._subtotaled = [ReportRow(cells=cells) for cells in titles], subtotaled
        rows = iter(rows)
        sample = list(islice(rows, ROWS_SAMPLED))
        self._rows = chain(sample, rows)
        self._labels = _recurring_labels([*self._titles, *(row for row, role in sample if role != "document")])
        gaps = [[words for row, role in gap for words in self._words_in(row, role)] for gap in _gaps(sample)]
        self._names = self._likeliest_names(gaps, first_gap=gaps[0] if sample and sample[0][1] != "document" else [])
        self.spot = self._names[0].spot if self._names else None
        self._shapes = {words.shape for words in self._names if self._is_evident(words)} or {
            words.shape for words in self._names[:1]
        }
        self._is_last = self._comes_last(gaps)

    @property
    def are_evident(self) -> bool:
        return sum(map(self._is_evident, self._names)) > 1

    @property
    def count(self) -> int:
        """Of the customers in the rows that were sampled."""
        return len({words.text for words in self._names}) + 1

    @property
    def above_the_header(self) -> str:
        """The first customer, where each has the header again under its name."""
        if not self._names or _may_be_subtotals(self._names):
            return ""
        found = self._in_the_spot((row, "note") for row in self._titles)
        return found[-1].text if found else ""

    def rows(self) -> Rows:
        """The same rows, with each customer's heading marked, and other headings turned into notes."""
        current = self.above_the_header
        for is_document, run in groupby(self._rows, lambda judged: judged[1] == "document"):
            if is_document or not self.spot:
                yield from run
                continue
            gap = list(run)
            heading = self._heading_in(gap, current)
            current = heading.text if heading else current
            for row, role in gap:
                if heading and row is heading.row:
                    row.customer = heading.text
                    yield row, "total_over" if row.has_figures else "heading"
                else:
                    yield row, "note" if role == "heading" and not self._opens_a_group(row) else role

    def _opens_a_group(self, row: ReportRow) -> bool:
        """An age, or a parent or a job that a subtotal closes by name."""
        return plain(row.label) in self._subtotaled or bool(BUCKET.match(row.label[:100]))

    def _heading_in(self, gap: list[tuple[ReportRow, Role]], current: str) -> _Words | None:
        """With no subtotal before it, a heading must begin as the others do, or it is a remark on the invoice above."""
        follows_a_total = any(role in ("total", "end_of_group") for _, role in gap)
        found = [words for words in self._in_the_spot(gap) if follows_a_total or words.shape in self._shapes]

        def likelihood(words: _Words) -> tuple[bool, ...]:
            is_a_subtotal = words.text == current and words.row.has_figures
            return not is_a_subtotal, words.shape in self._shapes, words.is_a_name, self._is_evident(words)

        best = max(reversed(found) if self._is_last else found, key=likelihood, default=None)
        return best if best and likelihood(best)[0] else None

    def _in_the_spot(self, rows: Rows) -> list[_Words]:
        return [words for row, role in rows for words in self._words_in(row, role) if words.spot == self.spot]

    def _words_in(self, row: ReportRow, role: Role) -> Iterator[_Words]:
        if row.repeats_a_title or role in ("end_of_group", "total_over") or (role == "total" and labelled_total(row)):
            return
        label = ""
        for place, cell in enumerate(row.cells):
            text = cell
            if (both := _LABEL_AND_WORDS.fullmatch(cell[:300])) and self._is_a_label(both["label"]):
                label, text = in_words(both["label"]), both["words"]
            if text.endswith(":") or (text == cell and not label and self._is_a_label(text)):
                label = in_words(text)
            elif text:
                if any(map(str.isalpha, text)) and not (is_date(text) or BUCKET.match(text[:100])):
                    yield _Words(row, Spot(place, label), text)
                label = ""

    def _is_a_label(self, text: str) -> bool:
        """One that comes only once may be part of a name, as in "Studio: Nine"."""
        return in_words(text) in self._labels or bool(_OF_THE_CUSTOMER.fullmatch(in_words(text)))

    def _is_evident(self, words: _Words) -> bool:
        name = code_and_name(words.text)[1]
        return words.is_a_name and (
            bool(words.spot.label) or ends_in_legal_form(name) or plain(words.text) in self._subtotaled
        )

    def _likeliest_names(self, gaps: list[list[_Words]], first_gap: list[_Words]) -> list[_Words]:
        """Those of the likeliest spot. It must be filled before the first document, and subtotals never are."""
        by_spot: dict[Spot, list[_Words]] = {}
        for words in chain(*gaps):
            if words.is_a_name and (not words.spot.label or _OF_THE_CUSTOMER.fullmatch(words.spot.label)):
                by_spot.setdefault(words.spot, []).append(words)
        first = {words.spot for words in first_gap}
        in_titles = {words.spot for row in self._titles for words in self._words_in(row, "note")}
        first |= {spot for spot in in_titles if not _may_be_subtotals(by_spot.get(spot, []))}

        def weight(spot: Spot) -> tuple[int, int, int]:
            evident = {words.text for words in by_spot[spot] if self._is_evident(words)}
            return len(evident), len({words.text for words in by_spot[spot]}), -spot.place

        best = max(first & by_spot.keys(), key=weight, default=None)
        return by_spot[best] if best else self._only_customer_in_the_titles()

    def _only_customer_in_the_titles(self) -> list[_Words]:
        last = (words for row in self._titles[-1:] for words in self._words_in(row, "note"))
        return [words for words in last if words.is_a_name and words.spot.label in ("name", "customer name")][:1]

    def _comes_last(self, gaps: list[list[_Words]]) -> bool:
        """Whether the customer is the last of several names in its spot, as under a region, or the first, as over an
        address."""
        in_the_spot = ([words for words in gap if words.spot == self.spot and words.is_a_name] for gap in gaps)
        ends = [(self._is_evident(names[0]), self._is_evident(names[-1])) for names in in_the_spot if len(names) > 1]
        if votes := sum(last - first for first, last in ends):
            return votes > 0
        return any(last for _, last in ends) or all(words.row.is_alone for words in self._names)


def _may_be_subtotals(names: list[_Words]) -> bool:
    return all(words.row.has_figures and not words.spot.label for words in names)


def _gaps(rows: Rows) -> Iterator[list[tuple[ReportRow, Role]]]:
    """The runs of rows that are not documents."""
    runs = groupby(rows, lambda judged: judged[1] == "document")
    return (list(run) for is_document, run in runs if not is_document)


def _recurring_labels(rows: Iterable[ReportRow]) -> set[str]:
    """Words that come before a colon again and again."""
    found = (_LABEL_AND_WORDS.match(cell[:300]) for row in rows for cell in row.cells)
    return {label for label, count in Counter(in_words(both["label"]) for both in found if both).items() if count > 1}
