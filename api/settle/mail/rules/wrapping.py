"""Parting a message from its wrapping: the banner above it, and the signature and footers below.

A line is wrapping only when something shows it to be. Whatever is in doubt stays in the message, to be accounted for:

    CAUTION: this came from outside. Do not click links.     small print above the message
    We will pay INV-7101 on March 20.
    Regards,                                                 a sign-off
    Dana Reyes, Accounts Payable                             a card line
    P.S. We close for good in April.
    This email is confidential.                              small print below the signature
"""

import re
from collections.abc import Callable
from functools import cache
from itertools import groupby
from typing import Protocol

from msgspec import Struct

from settle.mail.records.messages import parted
from settle.mail.rules import message_marks, signatures
from settle.mail.rules.banners import is_banner
from settle.mail.rules.mentions import plain, without_addresses
from settle.mail.rules.notice_signs import is_framed
from settle.mail.rules.notice_topics import ITSELF, has_a_notices_subject, weight_of_topic
from settle.mail.rules.small_print import is_small_print, only_goes_with_a_notice

EDGE_LINES = 60  # wrapping is looked for this far from each end
SHORTEST_BANNER = 5  # words. "Many thanks" repeats too
LONGEST_LINE = 3_000  # characters
GREETING = re.compile(
    r"^(?:hi|hello|dear|hey|good (?:morning|afternoon|evening))\b"
    r"(?: (?!(?:please|pls|call|send|can|could|we|i)\b)[\w.'&/-]+){0,4}?(?:[,!:]| -|$) ?"
)
_TAGS = re.compile(
    r"^(?:[\[({*<]+ ?(?:ext|caution|warning|outside|spam|suspect|unverified|secure)[^\])}*>]{0,30}[\])}*>]+[ :-]*"
    r"|(?:ext|extern(?:al|e|o)?(?: e-?mail| sender)?|caution) ?[:-] ?)+",
    re.IGNORECASE,
)
_RULE = re.compile(r"[-_=*~#+.!—─ ]{3,}")
SHORTEST_BROKEN, NARROWEST_PAGE, WIDEST_PAGE = 45, 68, 80  # characters, in a line that a mail program broke


class BodyLine(Struct, frozen=True):
    """As its writer meant it: lines that a mail program broke are joined again."""

    text: str
    numbers: tuple[int, ...]  # of the lines that it was sent as, from 0
    paragraph: int
    last_width: int  # of the last line that it was sent as

    @property
    def key(self) -> str:
        """The same in each mail that carries it, whatever address, link or number was filled in."""
        return " ".join(re.findall(r"[^\W\d_]+", without_addresses(plain(self.text))))


class Test(Protocol):
    def __call__(self, text: str, *, outside: bool) -> bool: ...


Repeats = frozenset[str]  # the keys of lines that other mails carry too
NO_REPEATS: Repeats = frozenset()


def untagged(line: str) -> str:
    """A subject or a first line, without a tag such as "[EXTERNAL]" that a mail server put before it."""
    return _TAGS.sub("", line)


def lines_of(text: str) -> list[BodyLine]:
    lines: list[BodyLine] = []
    paragraph, previous = 0, ""
    for number, sent in enumerate(line.strip() for line in text.splitlines()):
        if not sent:
            paragraph += 1
        elif _continues(previous, sent) and len(lines[-1].text) < LONGEST_LINE:
            lines[-1] = BodyLine(f"{lines[-1].text} {sent}", (*lines[-1].numbers, number), paragraph, len(sent))
        else:
            lines.append(BodyLine(sent, (number,), paragraph, len(sent)))
        previous = sent
    return lines


def _continues(previous: str, line: str) -> bool:
    prose = not re.search(r"\t|  |\|", previous) and re.search(r"\w", previous) and re.match(r"[\w(\"'$€£]", line)
    if not prose or previous.endswith((".", "!", "?", ":")):
        return False
    if line[0].islower():
        return len(previous) >= SHORTEST_BROKEN
    would_not_fit = len(previous) + len(line.split()[0]) >= NARROWEST_PAGE
    return would_not_fit and len(previous) <= WIDEST_PAGE and not signatures.is_sign_off(line)


def wrapping_in(text: str, repeats: Repeats = NO_REPEATS) -> tuple[int, ...]:
    """The numbers of the lines that are not the message."""
    lines = lines_of(text)
    message = _message(lines, repeats)
    if repeats and not any(map(_says_something, message)):
        # What repeats was the message itself, such as a cover note. A paragraph above that is still a banner.
        message = _message(lines, repeats & {line.key for line in lines if line.paragraph == lines[0].paragraph})
        message = message if any(map(_says_something, message)) else _message(lines, NO_REPEATS)
    kept = set(message)
    return tuple(number for line in lines if line not in kept for number in line.numbers)


def _message(lines: list[BodyLine], repeats: Repeats) -> list[BodyLine]:
    for step in (_without_banner, _without_signed_ending, _without_footers, _without_unsigned_ending):
        lines = step(lines, repeats)
    return lines


def _says_something(line: BodyLine) -> bool:
    return bool(GREETING.sub("", plain(line.text))) and not signatures.is_sign_off(line.text)


def message_in(text: str, repeats: Repeats = NO_REPEATS) -> str:
    return parted(text, wrapping_in(text, repeats))[0]


def _without_banner(lines: list[BodyLine], repeats: Repeats) -> list[BodyLine]:
    greeting = next((place for place, line in enumerate(lines[:EDGE_LINES]) if GREETING.match(plain(line.text))), 0)
    is_notice = _notices(lines[: greeting or EDGE_LINES], repeats, is_banner, outside=bool(greeting))
    first = next((place for place, line in enumerate(lines) if not is_notice(line)), len(lines))
    return lines[first:]


def _without_footers(lines: list[BodyLine], repeats: Repeats) -> list[BodyLine]:
    is_notice = _notices(lines[-EDGE_LINES:], repeats)
    last = next((place for place in reversed(range(len(lines))) if not is_notice(lines[place])), 0)
    return lines[: last + 1]


def _without_signed_ending(lines: list[BodyLine], repeats: Repeats) -> list[BodyLine]:
    """From a sign-off on, all that looks like a signature goes. A postscript stays."""
    start = next((place for place in _may_start_signature(lines) if _signs_off(lines, place)), None)
    if start is None:
        return lines
    is_wrapping = _below_signature(lines[start:], repeats)
    return lines[:start] + [line for line in lines[start + 1 :] if not is_wrapping(line)]


def _signs_off(lines: list[BodyLine], place: int) -> bool:
    """A known sign-off, or a few words and a comma with a name on the next line."""
    text, below = lines[place].text, lines[place + 1 : place + 2]
    leads_on = text.endswith(",") and signatures.may_lead_to_a_name(text, opens_a_paragraph=False)
    return signatures.is_sign_off(text) or (leads_on and any(signatures.is_name(line.text) for line in below))


def _without_unsigned_ending(lines: list[BodyLine], repeats: Repeats) -> list[BodyLine]:
    """With no sign-off, a name starts a signature only if nothing but wrapping follows it."""
    places = _may_start_signature(lines)
    for place in places:
        line, above = lines[place], lines[place - 1]
        opens_it = place > 1 and lines[place - 2].paragraph != above.paragraph == line.paragraph
        signs_off = place - 1 in places and signatures.may_lead_to_a_name(above.text, opens_a_paragraph=opens_it)
        set_apart = line.paragraph != above.paragraph or not above.text[-1].isalnum() or signs_off
        if set_apart and signatures.is_name(line.text):
            rest = lines[place + 1 :]
            if all(map(_below_signature(rest, repeats), rest)):
                return _without_footers(lines[: place - signs_off], repeats)
    return lines


def _may_start_signature(lines: list[BodyLine]) -> range:
    """Something must be said first: a lone "Thanks," is the message."""
    said = next((place for place, line in enumerate(lines) if GREETING.sub("", plain(line.text))), len(lines))
    return range(max(said + 1, len(lines) - EDGE_LINES), len(lines))


def _below_signature(lines: list[BodyLine], repeats: Repeats) -> Callable[[BodyLine], bool]:
    is_notice = _notices(lines, repeats, outside=True)
    cards = {
        line.paragraph for line in lines if signatures.is_sign_off(line.text) or signatures.anchors_a_card(line.text)
    }
    cards |= {lines[0].paragraph} if lines else set()

    def is_wrapping(line: BodyLine) -> bool:
        on_a_card = line.paragraph in cards and signatures.is_card_line(line.text)
        return on_a_card or signatures.is_sign_off(line.text) or is_notice(line)

    return is_wrapping


def _notices(
    lines: list[BodyLine], repeats: Repeats, test: Test = is_small_print, *, outside: bool = False
) -> Callable[[BodyLine], bool]:
    """Whether one of `lines` is a rule across the page, repeats across mails, or passes `test`."""
    paragraphs = {number: list(its) for number, its in groupby(lines, lambda line: line.paragraph)}

    @cache
    def passes(text: str) -> bool:
        return len(text) <= LONGEST_LINE and test(text, outside=outside)

    def is_signed(line: BodyLine) -> bool:
        """A signature's capitals and addresses must not lend their weight to a sentence below them."""
        return outside and (signatures.is_sign_off(line.text) or signatures.is_card_line(line.text))

    def is_notice(line: BodyLine) -> bool:
        if line not in (paragraph := paragraphs.get(line.paragraph, [])):
            return False
        if _RULE.fullmatch(line.text) or _repeats(line, repeats, outside) or passes(line.text):
            return True
        if len(paragraph) == 1 or not (outside or len(paragraph) < len(lines)):
            return False
        worded = [part.text for part in paragraph if not (_RULE.fullmatch(part.text) or is_signed(part))]
        ended = (text if text.endswith((".", "!", "?")) else f"{text}." for text in worded)
        return _leans_on_its_neighbours(line, paragraph) and passes(" ".join(ended))

    return is_notice


def _leans_on_its_neighbours(line: BodyLine, paragraph: list[BodyLine]) -> bool:
    """A customer may type straight under a banner or over a footer, so being in its paragraph is not enough."""
    text, place = plain(line.text), paragraph.index(line)
    if place and _ran_out_of_room(paragraph[place - 1], line):
        return True  # it is judged with the line above, as if they were one
    is_enclosed = 0 < place < len(paragraph) - 1
    is_a_sentence = text.endswith((".", "?"))
    if weight_of_topic(text) > 4 or (
        (has_a_notices_subject(text) or ITSELF.search(text)) and (is_enclosed or not is_a_sentence)
    ):
        return not (message_marks.answers_our_mail(text) or message_marks.marks_in(text) > is_enclosed)
    is_a_heading = signatures.anchors_a_card(line.text) or (place == 0 and text.endswith((":", "!")))
    is_a_button = not is_a_sentence and bool(weight_of_topic(text))
    return (is_enclosed or is_a_heading or is_a_button) and only_goes_with_a_notice(line.text)


def _ran_out_of_room(above: BodyLine, line: BodyLine) -> bool:
    """A mail program broke the text at the end of a sentence, where `lines_of` does not join it."""
    width = above.last_width
    return width <= WIDEST_PAGE and width + len(line.text.split()[0]) >= NARROWEST_PAGE


def _repeats(line: BodyLine, repeats: Repeats, outside: bool) -> bool:
    """Customers repeat themselves too, so a line that could be their own words needs a second sign."""
    if not repeats or line.key not in repeats:
        return False
    text = plain(line.text)
    if message_marks.GRAVE.search(text) or message_marks.has_figures(text):
        return False
    if outside or weight_of_topic(text) or is_framed(line.text):
        return True
    their_own = message_marks.speaks_of_trade(text) or re.search(r"\b(?:i|we|me|my)\b|\?", text)
    return len(text.split()) >= SHORTEST_BANNER and not their_own
