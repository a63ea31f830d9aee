"""Which invoices and credit notes a line's numbers name: outright, or after a repair."""

from collections.abc import Iterable, Iterator, Mapping
from functools import lru_cache

from msgspec import Struct

from settle.core.cash.keys import YEAR, reference_key, serial, unpadded
from settle.core.cash.narration import Mention, Narration, split
from settle.core.cash.words import CUES, LINKS, THROUGH
from settle.core.receivables import CreditNote, Invoice

Document = Invoice | CreditNote
Index = Mapping[str, list[Document]]
SHORT = 4  # digits: a bare number up to this long could be anything
LONGEST_RANGE = 500


class Reference(Struct, gc=False):
    """One thing that the payer wrote, and the documents that it could mean."""

    quote: str
    key: str
    documents: list[Document]  # empty where it names nothing of this payer's
    cue: str | None = None
    marked: bool = False  # announced by a word, or written in full: not just a number that happens to be there
    repair: str | None = None  # how it had to be read, in words
    amount: int | None = None
    cut: bool = False


def keys_of(document: Document) -> Iterator[str]:
    if isinstance(document, CreditNote):
        yield reference_key(document.number)
    else:
        yield document.number_key
        if document.po_key and document.po_key != document.number_key:
            yield document.po_key


def index(documents: Iterable[Document]) -> dict[str, list[Document]]:
    found: dict[str, list[Document]] = {}
    for document in documents:
        for key in keys_of(document):
            found.setdefault(key, []).append(document)
    return found


@lru_cache(maxsize=4096)
def _shape(number: str) -> tuple[list[str], int]:
    """A number's runs of letters and digits, and which is its serial."""
    parts = [atom.text for atom in split(number.upper())]
    runs = [at for at, part in enumerate(parts) if part.isdigit()]
    return parts, runs[serial([parts[at] for at in runs])] if runs else 0


def _align(narration: Narration, at: int, number: str) -> tuple[int, int, bool] | None:
    """The atoms around `at` that agree with the number, and whether that is all of it. None if they contradict it."""
    atoms, (parts, centre) = narration.atoms, _shape(number)
    edges = []
    for step, rest in ((-1, parts[:centre][::-1]), (1, parts[centre + 1 :])):
        edge = at
        for part in rest:
            if not 0 <= edge + step < len(atoms):
                break
            word, gap = atoms[edge + step].text, atoms[max(edge, edge + step)].gap
            if word.lstrip("0") != part.lstrip("0") or len(gap) > 3 or "\n" in gap or "|" in gap:
                same_sort = word.isdigit() == part.isdigit() and len(word) == len(part)
                if (
                    same_sort
                    and gap in ("", "-", "/")
                    and word not in CUES
                    and word not in LINKS
                    and _rival(part, word)
                ):
                    return None
                break
            edge += step
        edges.append(edge)
    return edges[0], edges[1], edges[1] - edges[0] + 1 == len(parts)


def _rival(part: str, word: str) -> bool:
    """Another year, series or suffix. Other digits beside a serial are more often the next number of a list."""
    return not part.isdigit() or len(part) <= 2 or bool(YEAR.fullmatch(part) and YEAR.fullmatch(word))


def _outright(narration: Narration, mention: Mention, documents: Index) -> tuple[Reference, int, int] | None:
    """The documents that agree best with what is written, and the atoms that this takes."""
    key, best, chosen = mention.key, (-1, 0, 0, False), list[Document]()
    for document in documents.get(key, ()):
        is_note = isinstance(document, CreditNote)
        numbers = [(document.number, "credit" if is_note else "invoice")]
        if isinstance(document, Invoice) and document.po_key == key:
            numbers = [*numbers[: document.number_key == key], (document.po_number or "", "order")]
        for number, sort in numbers:
            if (aligned := _align(narration, mention.at, number)) is None:
                continue
            first, last, whole = aligned
            in_full = whole and last > first
            other_sort = mention.cue not in (None, sort) and (mention.cue, sort) != ("invoice", "order")
            if not in_full and (mention.buried or other_sort):
                continue
            rank = (2 * (last - first) + (sort == (mention.cue or "invoice")) + 2 * whole, first, last, in_full)
            if rank[0] > best[0]:
                best, chosen = rank, [document]
            elif rank[0] == best[0]:
                chosen.append(document)
    if not chosen:
        return None
    _, first, last, in_full = best
    marked = in_full or mention.cue is not None
    quote = narration.quote(first, last)
    return Reference(quote, key, chosen, mention.cue, marked, None, mention.amount, mention.cut), first, last


def resolve(narration: Narration, documents: Index, *, repairs: bool = True) -> list[Reference]:
    """Reads the numbers from left to right against one payer's documents."""
    mentions = narration.mentions
    exact = {mention.at: found for mention in mentions if (found := _outright(narration, mention, documents))}
    spans = sorted(exact, key=lambda at: exact[at][1] - exact[at][2])
    taken: dict[int, int] = {}
    for at in spans:  # the longest first: the year in 2026-0417 is no reference of its own
        if at not in taken:
            taken |= dict.fromkeys(range(exact[at][1], exact[at][2] + 1), at)
    found: list[Reference] = []
    before, skip = "", -1
    for place, mention in enumerate(mentions):
        if taken.get(mention.at, mention.at) != mention.at or mention.at == skip:
            continue
        following = mentions[place + 1] if place + 1 < len(mentions) else None
        if following and (following.at != mention.at + 1 or narration.atoms[following.at].gap.strip()):
            following = None
        if mention.at in exact:
            reference = exact[mention.at][0]
        elif mention.buried:
            continue
        else:
            quote = narration.quote(mention.at, mention.at)
            reference = Reference(quote, mention.key, [], mention.cue, bool(mention.cue), None, mention.amount)
            if repairs and _repair(narration, mention, following, before, documents, reference) and following:
                skip = following.at
        if repairs and before and (span := _range(narration, mention, before, documents)):
            found.append(span)
        found.append(reference)
        if reference.documents or len(mention.digits) >= len(before):
            before = reference.key
    return found


def _repair(
    narration: Narration, mention: Mention, following: Mention | None, before: str, documents: Index, loose: Reference
) -> bool:
    """Mends what the bank or a list's shorthand did to a number. True where that took the following number too."""
    digits, short_for = mention.digits, "it shares its first digits with the number before"
    listed = narration.atoms[mention.at - 1].text.isdigit() or narration.atoms[mention.at - 1].text in LINKS | THROUGH
    pieces = [(digits + following.digits, True)] if following else []
    readings = [(text, "a line break split it", True) for text, _ in pieces]
    for tail, joined in (*pieces, (digits, False)):
        if listed and len(tail) < len(before):
            readings.append((before[: -len(tail)] + tail, short_for, joined))
    for text, how, joined in readings:
        if named := documents.get(unpadded(text)):
            loose.key, loose.documents, loose.repair = unpadded(text), list(named), how
            loose.quote = narration.quote(mention.at, mention.at + joined)
            return joined
    for size in range(2, len(digits) - 1):  # 2026-0417 without its hyphen, or two numbers without their space
        head, tail = digits[:size], unpadded(digits[size:])
        for document in documents.get(tail, ()):
            if "".join(part for part in _shape(document.number)[0] if part.isdigit()) == digits:
                loose.key, loose.documents = tail, [document]
                return False
        if size >= SHORT and size * 2 == len(digits) and unpadded(head) in documents and tail in documents:
            loose.documents, loose.repair = documents[unpadded(head)] + documents[tail], "two numbers ran together"
    return False


def _range(narration: Narration, mention: Mention, before: str, documents: Index) -> Reference | None:
    """What lies between the ends of 20417-20420 or 20417-20. It may be a list of two, so none of it is certain."""
    atoms, at = narration.atoms, mention.at
    start = at - 1
    while start > 0 and at - start < 3 and not atoms[start].text.isdigit():
        start -= 1
    between = atoms[start + 1 : at + 1]
    if not (between[0].gap.strip() in ("-", "..", "–") or between[0].text in THROUGH):
        return None
    low, high = before, before[: max(len(before) - len(mention.digits), 0)] + mention.digits
    if unpadded(atoms[start].text) != low or len(high) > 18 or not 1 < int(high) - int(low) <= LONGEST_RANGE:
        return None
    inside = [
        document
        for key in range(int(low) + 1, int(high))
        for document in documents.get(str(key), ())
        if isinstance(document, Invoice) and document.number_key == str(key)
    ]
    return Reference(narration.quote(start, at), high, inside, repair="it is a range") if inside else None


def transpositions(key: str) -> set[str]:
    swapped = {key[:at] + key[at + 1] + key[at] + key[at + 2 :] for at in range(len(key) - 1)}
    return swapped - {key}


def slips(key: str, documents: Index, *, any_digit: bool) -> Iterator[tuple[Document, str]]:
    """The documents that a mistyped or mangled number may have meant, and how."""
    if len(key) < 3:
        return
    swapped = transpositions(key)
    for other, named in documents.items():
        how = None
        if other in swapped:
            how = "two digits are swapped"
        elif len(key) >= SHORT and other != key and other.startswith(key):
            how = "it is cut short"
        elif len(other) >= SHORT and len(key) - len(other) in (1, 2) and key.startswith(other):
            how = "a check digit is added"
        elif any_digit and len(key) > SHORT and _one_digit_apart(key, other):
            how = "one digit is wrong"
        if how:
            yield from ((document, how) for document in named)


def _one_digit_apart(key: str, other: str) -> bool:
    if len(key) == len(other):
        return sum(a != b for a, b in zip(key, other, strict=True)) == 1
    short, long = sorted((key, other), key=len)
    return len(long) - len(short) == 1 and any(long[:at] + long[at + 1 :] == short for at in range(len(long)))
