"""The sentences of a mail that the advice in hand accounts for, whatever they would mean without it."""

import re
from collections.abc import Callable, Sequence
from datetime import date

from msgspec import Struct

from settle.books.money import to_major
from settle.collections.rules.replies import cues, vocabulary
from settle.collections.rules.replies.advice import ProseAdvice
from settle.collections.rules.replies.advice_tables import is_about_to_land
from settle.collections.rules.replies.alarms import alarm
from settle.collections.rules.replies.cover_notes import IN_PERSON, is_a_standing_rule, wants_something
from settle.mail.rules import message_marks
from settle.mail.rules.dates import without_dates
from settle.mail.rules.mentions import plain, sums_in

MOST_WORDS_OF_ITS_OWN = 3
_ANOTHER_CLAUSE = re.compile(r"[,;:] *\w| - |\b(?:because|since|as|so)\b")
_SENTENCE_END = re.compile(r"(?<=[.!?] )|(?<=\n)")
_THE_ATTACHMENT = re.compile(r"\b(?:attach\w+|enclos\w+|accompan\w+|workbook|spreadsheet|pdf|file|remittance)\b")
_CODE_AND_MEANING = re.compile(r"(?P<code>[a-z0-9]{1,5})(?: ?[=:-] ?| )[a-z][a-z/-]*(?: [a-z/-]+){0,3}\.?")
_HOW_TO_CONTEST = re.compile(r"(?:\w+ )?(?:disputes|deductions|claims|chargebacks)\b.*\b(?:must|should|may|can)\b")
_OF_DEDUCTIONS = re.compile(r"\b(?:disputes?|deductions?|claims?|chargebacks?|debit memos?)\b")
_WHERE_OR_HOW_SOON = re.compile(r"\b(?:portal|online|site|guide|tab|within \d\d days)\b")
_OF_A_PROCEDURE = frozenset({"filed", "relations", "second", "support", "website", "when", "partner"})


class InHand(Struct, frozen=True):
    advices: Sequence[ProseAdvice]
    attached: bool
    written_on: date


def gives_its_total(sentence: str, in_hand: InHand) -> bool:
    """ "ACH for $830.50 goes out on Friday" promises no other money than the advice's."""
    undated = without_dates(sentence)
    says_no_more = not (vocabulary.unknown(undated, vocabulary.ADVISING) or cues.MORE_TO_COME.search(sentence))
    return (
        bool(sums_in(undated)) and _names_no_other_sum(undated, in_hand) and says_no_more and _only_of_paying(sentence)
    )


def says_when_it_lands(sentence: str, in_hand: InHand) -> bool:
    """ "These were in this week's run, and should hit your account on Monday" tells of the advice's own money."""
    if not is_about_to_land(sentence, in_hand.written_on) or wants_something(sentence):
        return False
    undated = without_dates(sentence)
    strange = vocabulary.unknown(cues.LANDING.sub("", undated), vocabulary.ADVISING)
    doubts = any(cue.search(sentence) for cue in (cues.NEGATED, cues.HEDGE, cues.DOUBTS))
    return (
        _names_no_other_sum(undated, in_hand)
        and not strange
        and not doubts
        and not message_marks.tells_of_trouble(sentence)
    )


def describes_the_attachment(sentence: str, in_hand: InHand) -> bool:
    """ "Your payment stub is attached" tells nothing that the file does not, and the file has been read.

    A payer has its own words for it, but one who asks, or speaks as "we", may be saying more.
    """
    if not (in_hand.attached and _THE_ATTACHMENT.search(sentence)) or wants_something(sentence) or sums_in(sentence):
        return False
    says_more = (cues.DOUBTS, cues.NEGATED, cues.UNHAPPY, cues.MORE_TO_COME, cues.ADVICE_TO_COME, _ANOTHER_CLAUSE)
    strange = vocabulary.unknown(_THE_ATTACHMENT.sub("", without_dates(sentence)), vocabulary.ADVISING)
    most_strange = 0 if IN_PERSON.search(sentence) or cues.ASKS.search(sentence) else MOST_WORDS_OF_ITS_OWN
    if message_marks.tells_of_trouble(sentence):
        return False
    return len(strange) <= most_strange and not any(cue.search(sentence) for cue in says_more)


def explains_its_codes(sentence: str, in_hand: InHand) -> bool:
    """ "Codes: 024 carton shortage, 030 damage" claims nothing that the rows with those codes do not."""
    listed = re.split(r"[,;|] *| +(?=\w{1,5} ?=)", re.sub(r"^[a-z ]{1,25}: *", "", sentence))
    codes = [found["code"] for part in listed if (found := _CODE_AND_MEANING.fullmatch(part))]
    used = {line.reason.lower().partition(" ")[0] for advice in in_hand.advices for line in advice.lines}
    return len(codes) == len(listed) > 1 and not used.isdisjoint(codes)


def says_how_to_contest_it(sentence: str, in_hand: InHand) -> bool:
    """ "Disputes must be filed in the portal within 60 days" is said to every supplier."""
    return bool(_HOW_TO_CONTEST.match(sentence)) and is_a_standing_rule(sentence)


def says_where_deductions_are_dealt_with(sentence: str, in_hand: InHand) -> bool:
    """ "Backup for deductions is on the vendor portal", in an advice's own words and with nobody speaking."""
    if not (_OF_DEDUCTIONS.search(sentence) and _WHERE_OR_HOW_SOON.search(sentence)):
        return False
    strange = vocabulary.unknown(_OF_DEDUCTIONS.sub("", sentence), vocabulary.ADVISING | _OF_A_PROCEDURE)
    is_news = cues.PROMISE.search(sentence) or message_marks.marks_in(sentence) > 1 or "will" in sentence.split()
    return not (
        strange or is_news or IN_PERSON.search(sentence) or sums_in(sentence) or re.search(r"\?|\d{3}", sentence)
    )


RULES: tuple[Callable[[str, InHand], bool], ...] = (
    gives_its_total,
    says_when_it_lands,
    describes_the_attachment,
    explains_its_codes,
    says_how_to_contest_it,
    says_where_deductions_are_dealt_with,
)


def left_to_read(text: str, in_hand: InHand) -> str:
    def is_accounted_for(sentence: str) -> bool:
        return any(rule(plain(sentence).strip(), in_hand) for rule in RULES) and not alarm(sentence, in_a_form=True)

    return "".join(sentence for sentence in _SENTENCE_END.split(text) if not is_accounted_for(sentence))


def _names_no_other_sum(undated: str, in_hand: InHand) -> bool:
    totals = {to_major(advice.amount, advice.currency) for advice in in_hand.advices}
    return all(mentioned.value in totals for mentioned in sums_in(undated))


def _only_of_paying(sentence: str) -> bool:
    return bool(cues.PAYING.search(sentence)) and not (cues.NEGATED.search(sentence) or wants_something(sentence))
