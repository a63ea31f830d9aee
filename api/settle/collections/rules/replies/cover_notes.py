"""Whether the text that comes with a remittance advice says anything that a person should read.

Each sentence must be routine, be a label or a row, or be a form letter's.
"""

import re
from collections.abc import Container, Sequence
from typing import NamedTuple

from settle.collections.rules.replies import advice_words, cues, routine_sentences
from settle.collections.rules.replies.alarms import alarm
from settle.collections.rules.replies.clauses import intent_of
from settle.collections.rules.replies.costly_news import is_costly_news
from settle.collections.rules.replies.sentences import sentences
from settle.customers.rules.names import ends_in_legal_form
from settle.disputes.rules.reasons import reason_in
from settle.mail.rules.mentions import mentions_in, sums_in, without_addresses
from settle.mail.rules.message_marks import CLAUSE
from settle.mail.rules.small_print import is_small_print
from settle.mail.rules.wrapping import GREETING, lines_of

SAYS_MORE = "Besides a remittance advice, it says something else."
CARRIED_BEFORE = 2  # earlier advices, in which a person was shown the sentence
FEWEST_WORDS_OF_A_FORM = 2
FEWEST_WORDS_BEYOND_CHANCE = 6  # that two customers would hardly both choose
MOST_WORDS_OF_A_LABEL = 5
MOST_WORDS_OF_A_ROW, MOST_STRANGE_WORDS_OF_A_ROW = 6, 3
_WORD = re.compile(r"\b[^\W\d]{2,}\b")
_DAY_IN_WORDS = re.compile(r"\b\d\d?\.? (?:de )?[^\W\d]{3,10} (?:de )?\d{4}\b")
_NEVER_IN_A_NAME = r"(?i:please|we|our|your|with|from|by|to|is|are|not)\b"
_COMPANY = re.compile(rf"\b(?:(?!{_NEVER_IN_A_NAME})[A-Z][\w&'-]{{0,30}},? |& ){{1,5}}(?i:inc|co|corp|ltd|llc|gmbh)\b")
# The point in "Alder, Inc. has paid you" ends no sentence.
_POINT_OF_A_LEGAL_FORM = re.compile(r"\b(Inc|Co|Corp|Ltd|Bros|LLC)\.(?= [a-z(])")
_ANY_COMPANY = "Company"
_FILLED_IN = re.compile(f"{_ANY_COMPANY.lower()}|{routine_sentences.DAY_NAMES}")
_LEGEND = re.compile(r"(?m)(?:^ *[A-Z0-9]{1,4}(?: ?[=:] ?| - | {2,}|\t)[A-Za-z][A-Za-z /-]{2,40}(?:\n|$)){2,}")
_DECORATION = re.compile(r"[*=_#~]{2,}")
_A_QUESTION = re.compile(r"\?|^(?:did|do|does|can|could|would|what|when|where|why|who|how|any)\b")
_IN_PERSON = re.compile(r"\b(?:i|me|my|we|us|our)\b")


class EarlierNote(NamedTuple):
    """The mail of an earlier advice."""

    wording: str
    is_the_senders: bool = True


def beyond_advice(text: str, earlier: Sequence[EarlierNote] = (), sender: str = "") -> str | None:
    """Why a person should read a mail whose advice is in hand. `sender` is the name of its customer."""
    if why := alarm(text, in_a_form=True):
        return why
    unaccounted = unaccounted_in_advice(text, sender)
    return None if all(_is_a_form_letters(sentence, earlier) for sentence in unaccounted) else SAYS_MORE


def unaccounted_in_advice(text: str, sender: str = "") -> list[str]:
    """The sentences that are neither routine nor labels, in lower case."""
    names = _capitalized_in(text)
    return [sentence for sentence in sentences_of_note(text, sender) if not _belongs_in_advice(sentence, names)]


def doubtful_sentences(text: str) -> str:
    """Those in which an "if" or a "not" would cast doubt on a payment. A routine one does not, nor does the reason for
    a short pay, such as "Freight not allowed"."""
    doubtful = (said for said in unaccounted_in_advice(text) if cues.UNPAID.search(said) or not gives_a_reason(said))
    return "\n".join(doubtful)


def gives_a_reason(sentence: str) -> bool:
    """For a deduction. "Short" alone says only that there is one."""
    return reason_in(re.sub(r"\bshort\b", "", sentence)) is not None


def sentences_of_note(text: str, sender: str = "") -> list[str]:
    """Without its small print, its greetings, any list of reason codes, and the names of companies."""
    text = _LEGEND.sub("", _DECORATION.sub("", text))
    lines = (line.text for line in lines_of(text) if not _is_only_small_print(line.text))
    found = (GREETING.sub("", sentence) for line in lines for sentence in sentences(without_companies(line, sender)))
    return [sentence for sentence in found if re.search(r"\w", sentence)]


def _is_only_small_print(line: str) -> bool:
    """A customer's news may be shaped like a notice: "Our registered office has moved"."""
    return is_small_print(line) and not any(map(routine_sentences.is_surely_news, sentences(line)))


def without_companies(text: str, sender: str = "") -> str:
    """The words of "Reliable Freight Claims Inc" say nothing of freight or of claims."""
    text = _POINT_OF_A_LEGAL_FORM.sub(r"\1", text)
    if sender:
        text = re.sub(rf"(?i)\b{re.escape(sender.rstrip('.'))}\b", _ANY_COMPANY, text)
    return text if text.isupper() else _COMPANY.sub(_ANY_COMPANY, text)


def _capitalized_in(text: str) -> set[str]:
    """The words that may be names, in lower case. A sentence's first word has its capital anyway."""
    sentences_written = (part for part in re.split(r"[.!?] +(?=\w+ [a-z])|\n", text) if not _is_shouted(part))
    return {word.lower() for part in sentences_written for word in re.findall(r"(?!^\w+ [a-z])\b[A-Z][^\W\d]*", part)}


def _is_shouted(written: str) -> bool:
    """A sentence in capitals, as against a name or a label in them."""
    return written.isupper() and not is_a_label(written.lower())


def is_a_label(sentence: str) -> bool:
    """Such as "Vendor no: 20931", a heading or a row: nobody speaks, and nothing ends it."""
    ends_a_sentence = sentence.endswith((".", "!")) and not ends_in_legal_form(sentence)
    return not (CLAUSE.search(sentence) or ends_a_sentence or _A_QUESTION.search(sentence))


def _belongs_in_advice(sentence: str, names: set[str]) -> bool:
    if is_costly_news(sentence):
        return False
    if routine_sentences.is_routine(sentence, names) or _tells_of_a_sum_paid(sentence, names):
        return True
    if "?" not in sentence and advice_words.are_all_known(_words_in(sentence), names):
        return True
    return is_a_label(sentence) and _is_a_plain_label(sentence, names)


def _tells_of_a_sum_paid(sentence: str, names: Container[str]) -> bool:
    """Its sum must be the advice's (see `other_money`), so it is enough that it is more likely routine than not."""
    is_of_paying = sums_in(sentence) and (cues.PAID.search(sentence) or cues.PAYING.search(sentence))
    doubts = (cues.NEGATED, cues.PROMISE, cues.MORE_TO_COME)
    is_in_doubt = any(cue.search(sentence) for cue in doubts) or routine_sentences.strange_words(sentence, names)
    return bool(is_of_paying and not is_in_doubt) and routine_sentences.score(sentence) < 0


def _is_a_plain_label(label: str, names: Container[str]) -> bool:
    """A few words give little to weigh, so it is enough that they are more likely routine than not."""
    strange = routine_sentences.strange_words(label, names)
    if mentions_in(label) and sums_in(label):  # a row, with the payer's reason for a deduction
        return len(strange) <= MOST_STRANGE_WORDS_OF_A_ROW and len(_WORD.findall(label)) <= MOST_WORDS_OF_A_ROW
    is_short = len(label.split()) <= MOST_WORDS_OF_A_LABEL
    denies = cues.NEGATED.search(re.sub(r"\bno\b", "", label))  # "no" is a number's
    return is_short and not (strange or denies or _wants_something(label)) and routine_sentences.score(label) < 0


def wording(text: str, sender: str = "") -> str:
    """The same in each mail that carries it, whatever figures, dates, links and company names were filled in."""
    return _words_in("\n".join(without_companies(line, sender) for line in text.splitlines()))


def _words_in(text: str) -> str:
    words = advice_words.words_in(_DAY_IN_WORDS.sub("", without_addresses(text)))
    return f" {' '.join(word for word in words if not _FILLED_IN.fullmatch(word))} "


def _is_a_form_letters(sentence: str, earlier: Sequence[EarlierNote]) -> bool:
    """What comes word for word with advice after advice was written by a program, in whatever language.

    But a customer may ask the same thing each time, so a request must have come from others too.
    """
    said = _words_in(sentence)
    length, carriers = len(said.split()), [note for note in earlier if said in note.wording]
    of_others = sum(not note.is_the_senders for note in carriers)
    if length < FEWEST_WORDS_OF_A_FORM:
        return False
    if _wants_something(sentence) and not _is_a_standing_rule(sentence):
        return of_others >= CARRIED_BEFORE and length >= FEWEST_WORDS_BEYOND_CHANCE and not mentions_in(sentence)
    enough = 1 if _is_plainly_impersonal(sentence, said) else CARRIED_BEFORE
    return len(carriers) >= enough or (of_others > 0 and length >= FEWEST_WORDS_BEYOND_CHANCE)


def _is_plainly_impersonal(sentence: str, words: str) -> bool:
    """It is mostly English, so a request, a denial or a "we" in it would have been noticed."""
    is_english = len(routine_sentences.strange_words(words)) * 4 <= len(words.split())
    return is_english and not any(cue.search(sentence) for cue in (_IN_PERSON, cues.ASKS, cues.DOUBTS))


def _is_a_standing_rule(sentence: str) -> bool:
    """Such as "Deductions must be disputed within 90 days": nobody speaks, asks, or names an invoice."""
    personal = "?" in sentence or _IN_PERSON.search(sentence) or cues.ASKS.search(sentence)
    return len(sentence.split()) >= FEWEST_WORDS_BEYOND_CHANCE and not (
        personal or sums_in(sentence) or re.search(r"\d{3}", sentence)
    )


def _wants_something(sentence: str) -> bool:
    return "?" in sentence or intent_of(sentence) not in (None, "paid", "promise")
