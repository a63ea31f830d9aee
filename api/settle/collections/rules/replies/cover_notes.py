"""Whether the text that comes with a remittance advice says anything that a person should read.

Each statement must be a label or a row, be made of words that only tell of a payment, or be a form letter's.
"""

import re
from collections.abc import Container, Sequence
from typing import NamedTuple

from settle.collections.rules.replies import advice_words, cues, vocabulary
from settle.collections.rules.replies.alarms import alarm
from settle.collections.rules.replies.clauses import intent_of
from settle.collections.rules.replies.sentences import sentences, statements
from settle.customers.rules.names import ends_in_legal_form
from settle.mail.rules import dates
from settle.mail.rules.mentions import mentions_in, sums_in, without_addresses
from settle.mail.rules.message_marks import CLAUSE
from settle.mail.rules.small_print import is_small_print
from settle.mail.rules.wrapping import GREETING, lines_of

CARRIED_BEFORE = 2  # earlier advices, in which a person was shown the statement
FEWEST_WORDS_OF_A_FORM = 2
FEWEST_WORDS_BEYOND_CHANCE = 6  # that two customers would hardly both choose
# The point in "Alder, Inc. has paid you" ends no sentence.
_LEGAL_FORM = re.compile(r"\b(Inc|Co|Corp|Ltd|Bros|LLC)\.(?! (?:We|I|Please|The|This|Our|It)\b)")
_THE_MAIL_ITSELF = re.compile(
    r"this (?:is an? \w+ )?(?:e-?mail|message|mailbox|inbox|address)\b|(?:please )?do not (?:reply|respond)"
)
_NO_MONEY_ITSELF = re.compile(  # as on the stub of a printed check
    r"(?:this (?:advice |notice |document )?is )?(?:not an? (?:check|cheque|invoice|bill)|no[nt][- ]negotiable)[.!]?"
)
_DAY_IN_WORDS = re.compile(r"\b\d\d?\.? (?:de )?[^\W\d]{3,10} (?:de )?\d{4}\b")
_COMPANY = re.compile(r"(?:[A-Z][\w&'-]*,? |& ){1,6}(?i:inc|co|corp|ltd|llc|gmbh)\b")
_OFFER_OF_HELP = re.compile(r"(?im)^\W*(?:(?:have |any |got )*(?:questions?|queries)|need help)[^.?\n]{0,40}\?")
_DECORATION = re.compile(r"[*=_#~]{2,}")
IN_PERSON = re.compile(r"\b(?:i|me|my|we|us|our)\b")


class EarlierNote(NamedTuple):
    """The mail of an earlier advice."""

    wording: str
    is_the_senders: bool = True


def beyond_advice(text: str, earlier: Sequence[EarlierNote] = (), sender: str = "") -> str | None:
    """Why a person should read a mail whose advice is in hand. `sender` is the name of its customer."""
    if why := alarm(text, in_a_form=True):
        return why
    left_out = _names_in(text, sender)
    is_new = any(not _is_a_form_letters(statement, left_out, earlier) for statement in unaccounted_in_advice(text))
    return "Besides a remittance advice, it says something else." if is_new else None


def wording(text: str, sender: str = "") -> str:
    """The same in each mail that carries it, whatever figures, dates, links and company names were filled in."""
    return _words_but(text, _names_in(text, sender))


def _names_in(text: str, sender: str) -> set[str]:
    return set(advice_words.words_in(" ".join([sender, *_COMPANY.findall(text)])))


def _words_but(text: str, left_out: Container[str] = ()) -> str:
    words = advice_words.words_in(_DAY_IN_WORDS.sub("", without_addresses(text)))
    return f" {' '.join(word for word in words if word not in left_out)} "


def _is_a_form_letters(statement: str, names: set[str], earlier: Sequence[EarlierNote]) -> bool:
    """What comes word for word with advice after advice was written by a program, in whatever language.

    But a customer may ask the same thing each time, so a request must have come from others too.
    """
    said = _words_but(statement, names)
    length, carriers = len(said.split()), [note for note in earlier if said in note.wording]
    of_others = sum(not note.is_the_senders for note in carriers)
    if length < FEWEST_WORDS_OF_A_FORM:
        return False
    if wants_something(statement) and not is_a_standing_rule(statement):
        return of_others >= CARRIED_BEFORE and length >= FEWEST_WORDS_BEYOND_CHANCE and not mentions_in(statement)
    enough = 1 if _is_plainly_impersonal(statement, said) else CARRIED_BEFORE
    return len(carriers) >= enough or (of_others > 0 and length >= FEWEST_WORDS_BEYOND_CHANCE)


def _is_plainly_impersonal(statement: str, words: str) -> bool:
    """It is mostly an advice's own English, so a request, a denial or a "we" in it would have been noticed."""
    is_english = len(vocabulary.unknown(words, vocabulary.ADVISING)) * 2 <= len(words.split())
    return is_english and not any(cue.search(statement) for cue in (IN_PERSON, cues.ASKS, cues.DOUBTS))


def is_a_standing_rule(statement: str) -> bool:
    """Such as "Deductions must be disputed within 90 days": nobody speaks, asks, or names an invoice."""
    personal = "?" in statement or IN_PERSON.search(statement) or cues.ASKS.search(statement)
    return len(statement.split()) >= FEWEST_WORDS_BEYOND_CHANCE and not (
        personal or sums_in(statement) or re.search(r"\d{3}", statement)
    )


def unaccounted_in_advice(text: str, payer_name: str = "") -> list[str]:
    text = _OFFER_OF_HELP.sub("", _DECORATION.sub("", text))
    capitalized = re.findall(r"\b[A-Z][\w'-]*", text) if not text.isupper() else []
    names = {word.lower() for word in capitalized}
    lines = (_LEGAL_FORM.sub(r"\1", line.text) for line in lines_of(text) if not is_small_print(line.text))
    lines = (line.replace(payer_name, "") for line in lines) if payer_name else lines
    said = (cues.COURTESY.sub("", GREETING.sub("", sentence)) for line in lines for sentence in sentences(line))
    return [part for sentence in said for part in statements(sentence) if not _belongs_in_advice(part, names)]


def wants_something(statement: str) -> bool:
    return "?" in statement or intent_of(statement) not in (None, "paid", "promise")


def _belongs_in_advice(statement: str, names: set[str]) -> bool:
    ends_a_sentence = statement.endswith((".", "!")) and not ends_in_legal_form(statement)
    is_label = not (CLAUSE.search(statement) or ends_a_sentence)
    undated = _DAY_IN_WORDS.sub("", dates.without_dates(statement))
    unknown = set(vocabulary.unknown(without_addresses(undated), vocabulary.ADVISING))
    if "?" in statement:
        return False
    if _NO_MONEY_ITSELF.fullmatch(statement):
        return True
    if advice_words.are_all_known(_words_but(statement), names):
        return True
    if is_label and mentions_in(statement) and sums_in(statement):  # a row, with the payer's reason for a deduction
        return len(unknown - names) <= 3
    if wants_something(statement):
        return False
    if is_label:
        return not cues.NEGATED.search(re.sub(r"\bno\b", "", statement)) and len(unknown - names) <= 1
    return _only_tells_of_the_payment(statement, unknown, names) or _is_about_the_mail_itself(statement)


def _is_about_the_mail_itself(sentence: str) -> bool:
    """ "This mailbox is not monitored", in a paragraph that is no small print as a whole."""
    return bool(_THE_MAIL_ITSELF.match(sentence)) and is_small_print(sentence, outside=True)


def _only_tells_of_the_payment(sentence: str, unknown: set[str], names: set[str]) -> bool:
    if intent_of(sentence) == "promise" and not cues.ARRIVING.search(sentence):
        return False  # of other money, to come later
    has_a_day = sentence != dates.without_dates(sentence)
    if has_a_day and cues.MORE_TO_COME.search(sentence) and not cues.PAID.search(sentence):
        return False  # "The rest goes out on the 30th"
    about_the_payment = cues.PAYING.search(sentence) or cues.REMITTANCE.search(sentence)
    return not (unknown - names if about_the_payment else unknown)
