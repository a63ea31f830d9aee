"""Telling small print from a message, by weighing the signs of a notice against the marks of somebody's own words.

    This message has been checked and is believed to be clean.     about this very mail, and no mark
    The link in your email looks suspicious.                       a notice's words, but it answers our mail

What has too few signs is left in the message, where it sends the mail to a person.
"""

import re
from collections.abc import Callable
from functools import partial

from settle.mail.rules import suspicion
from settle.mail.rules.cache import remembered
from settle.mail.rules.gateway_notices import is_from_a_gateway
from settle.mail.rules.mentions import mentions_in, plain, without_addresses
from settle.mail.rules.message_marks import GRAVE, has_figures, marks_in, points_at_a_sale, tells_of_trouble
from settle.mail.rules.notice_signs import (
    ITSELF,
    LINK,
    has_a_notices_subject,
    is_foreign,
    is_framed,
    speaks_of_always,
    weight_of_form,
    weight_of_topic,
)
from settle.mail.rules.payment_details import holds_account_number
from settle.mail.rules.publicity import is_a_hook
from settle.mail.rules.standing_text import is_standing_text

ENOUGH = 3
ENOUGH_IN_PASSING = 4
ENOUGH_OUTSIDE = 2  # below a signature or above a greeting, where people seldom write
FEWEST_WORDS_ON_ONE_SIGN = 8  # notices are wordy, and "Unauthorized purchase." is none
MARK = 3  # what one mark of a message outweighs
WARNING = 6  # what a warning against fraud weighs

_BANKING = re.compile(
    r"\bbank\w*|\b(?:different|another) account|\bwir(?:e|ing)\b|\b(?:account|payment|remittance) (?:details"
    r"|instructions|information)"
)
# A warning against fraud speaks of a change that has not happened.
_SUPPOSING = re.compile(
    r"\bnever\b|(?:\bnot|n't) (?:\w+ )?(?:chang|notif|inform|advis|communicat|announc|accept|act\b"
    r"|ask|request|send|tell)"
    r"|\b(?:if|should) (?:you (?:\w+ )?(?:receive|get|are)|(?:\w+ ){1,2}(?:asks|claims|says|tells|requests))|\b(?:any"
    r"|all) (?:\w+ ){0,2}(?:request|change|e-?mail|message)"
    r"|\b(?:always|before)\b|\bbeware\b|\b(?:verify|confirm) (?:\w+ ){0,3}(?:bank|request|change|payment)|\bfraudsters"
)
_ASSERTING = re.compile(r"\b(?:changed|new|moved|switched|updated|closed)\b")
_TAKING_IT_BACK = re.compile(r"\b(?:but|however|except|now|below|we (?:need|must)|before we)\b")
_MISDELIVERED = re.compile(r"\b(?:intended|meant|addressee|in error|by mistake)\b")
_ABBREVIATIONS = ("no", "ltd", "inc", "co", "reg", "ext", "est", "lic", "art", "cap", "soc", "dec", "jan", r"\w\.\w")
_SENTENCE_END = re.compile(
    "(?<=[.!?])" + "".join(rf"(?<!\b{short}\.)" for short in _ABBREVIATIONS) + " +|(?<=。)(?=.)", re.IGNORECASE
)
_POINTS_AT_SOMETHING = re.compile(
    r"\b(?:the|these|those|my) (?!same|law|right|phone|company|firm|future|world|latest)\w"
)
_SPEAKS_ABROAD = re.compile(r"\b(?:wir|ich|nous|je|nosotros|podemos|vamos|wij|non possiamo|мы)\b")
_BETWEEN_THE_PARTIES = re.compile(
    r"\b(?:i|(?<!let )me|our|your(?! co-?operation| understanding)|(?<!let )(?<!tell )(?<!call )(?<!contact )us)\b"
    r"|^(?:no|nothing|send|kindly)\b|(?<!#)\b\d{5}|\battached"
)
_JUDGES = re.compile(
    r"(?:this|that|it) (?:looks|seems|feels|smells|is(?! (?:an?|not|from|confidential|private|privileged"
    r"|intended)\b))\b"
)
_DISOWNS = re.compile(
    r"\b(?:held (?:responsible|liable)|(?:no|not accept(?: any)?) (?:responsibility|liability))\b|\be-?mails? (?:is"
    r"|are|can)\b"
)
_ASKS_FOR_THEIR_DATA = re.compile(r"\byou (?:hold|have|keep) (?:on|about) (?:me|us)\b")
_CALLS_TO_ACT = re.compile(r"(?:save|book|reserve|claim|get) your \w+|no po\b")
_PROTESTS = re.compile(r"\b(?:(?:our|formal|a) complaint(?!s)|to (?:tell|inform|let) you)\b")
_NEW_STATEMENT = re.compile(r"[;:] | - |,? but |,? (?:and|so|because|as) (?=(?:i|we|our)\b)|, (?=(?:i|we)\b)")
_CONVERSES = re.compile(r"^(?:please|kindly) (?!visit|note|see)|\b(?:i|me|my|nous|wir)\b")
_FIRST_PERSON = re.compile(r"\b(?:i|we|me|my|nous|je|wir|ich|nosotros)\b")
_STATES_SOMETHING = re.compile(r"^(?:i|we|our|my)\b|^(?!(?:if|do|please)\b)(?:\S+ ){1,4}(?:is|are|will|cannot)\b")


def is_small_print(text: str, *, outside: bool = False) -> bool:
    """For a line or a paragraph. `outside` is for one that stands below a signature or above a greeting."""
    return _weighs_as_small_print(" ".join(text.split()))[outside]


def is_banner(text: str, *, outside: bool) -> bool:
    """For text above the message."""
    if is_small_print(text, outside=outside) or _is_a_foreign_warning(text):
        return True
    return _is_of_a_kind(text, lambda said: is_from_a_gateway(plain(said)))


def is_footer(text: str, *, outside: bool) -> bool:
    """For text below the message."""
    return is_small_print(text, outside=outside) or _is_of_a_kind(text, partial(is_standing_text, signed=outside))


def _is_of_a_kind(written: str, is_known: Callable[[str], bool]) -> bool:
    """One sentence is of a known kind, and each of the others is too, or is small print, or only goes with them."""
    sentences = _SENTENCE_END.split(" ".join(written.split()))
    others = [sentence for sentence in sentences if not is_known(sentence)]
    if len(others) == len(sentences) or any(_is_never_wrapping(plain(sentence)) for sentence in sentences):
        return False
    return all(
        is_small_print(sentence)
        or only_goes_with_a_notice(sentence)
        or (sentence != sentences[-1] and is_a_hook(sentence))
        for sentence in others
    )


def only_goes_with_a_notice(written: str) -> bool:
    """Such as "Register today" or "Heads up!": with a notice taken away, it would tell us nothing."""
    text = plain(written)
    if _is_never_wrapping(text) or has_figures(text) or marks_in(text) or _is_somebodys_own(text):
        return False
    if _BETWEEN_THE_PARTIES.search(text) and not (weight_of_topic(text) or _CALLS_TO_ACT.match(text)):
        return False
    return bool(weight_of_topic(text)) or not (_STATES_SOMETHING.match(text) or is_foreign(text))


def _is_somebodys_own(sentence: str) -> bool:
    """Whatever stands beside it. Only a sentence on a notice's own subject may speak of damage, or of "the" things."""
    if _ASKS_FOR_THEIR_DATA.search(sentence):
        return True
    if ITSELF.search(sentence):
        return bool(_PROTESTS.search(sentence))
    if points_at_a_sale(sentence):
        return True
    if _DISOWNS.search(sentence):
        return False
    if has_a_notices_subject(sentence):
        passes_judgment = tells_of_trouble(sentence) or _JUDGES.match(sentence)
        return bool(passes_judgment) and weight_of_topic(sentence) <= ENOUGH and not speaks_of_always(sentence)
    if tells_of_trouble(sentence) and weight_of_topic(sentence) < ENOUGH:
        return True
    if weight_of_topic(without_addresses(sentence)) or sentence.startswith("if "):
        return False
    if re.search(r"\babout (?:it|this|that)\W*$|^this one\b", sentence) and not sentence.startswith("sorry"):
        return True
    return bool(_POINTS_AT_SOMETHING.search(sentence) or _SPEAKS_ABROAD.search(sentence))


def _is_added_to_a_notice(sentence: str) -> bool:
    """For one that follows a notice on its line. It is off the subject, and asks, tells, or speaks for a party."""
    if ITSELF.search(sentence) or sentence.startswith(("if ", "should ")):
        return False
    if has_a_notices_subject(sentence):
        is_general = speaks_of_always(sentence) or re.search(r"\bit\b", sentence)
        return bool(marks_in(sentence)) and weight_of_topic(sentence) < ENOUGH and not is_general
    if sentence.endswith("?") and re.match(r"can|could|how about|what|why|are you|will", sentence):
        return True
    on_topic = weight_of_topic(without_addresses(sentence))
    if marks_in(sentence):
        return on_topic < ENOUGH_OUTSIDE
    return not (on_topic or LINK.search(sentence)) and bool(_BETWEEN_THE_PARTIES.search(sentence))


@remembered
def _weighs_as_small_print(written: str) -> tuple[bool, bool]:
    """Where it adjoins the message, and where it stands outside."""
    text = plain(written)
    signs = weight_of_topic(text) + weight_of_form(written)
    sentences = _SENTENCE_END.split(text)
    others = [sentence for sentence in sentences if not _warns_of_fraud(sentence)]
    warned = len(others) < len(sentences)
    if not signs or any(_must_be_read(sentence, warned) for sentence in sentences):
        return False, False
    if not warned and any(map(_is_somebodys_own, others)):
        return False, False
    if len(sentences) > 1 and not warned and any(map(_is_added_to_a_notice, others[1:])):
        return False, False
    statements = [statement for sentence in others for statement in _statements(sentence)]
    if (len(statements) > 1 or warned) and any(
        _is_hidden_among_notices(statement, text, warned) for statement in statements
    ):
        return False, False
    marks = sum(map(marks_in, statements)) + (len(sentences) == 1 and text.endswith("?"))
    weight = signs + WARNING * warned - MARK * marks - bool(_FIRST_PERSON.search(text))
    if warned or has_a_notices_subject(text):
        is_curt = text.endswith(".") and len(text.split()) < FEWEST_WORDS_ON_ONE_SIGN
        return weight >= ENOUGH, weight >= ENOUGH or not (marks or is_curt)
    # Customers too write of mail, links and addresses, so words in passing prove less, and capitals alone nothing.
    if marks or _CONVERSES.search(text) or not (weight_of_topic(text) or is_framed(written)):
        return False, False
    return weight >= ENOUGH_IN_PASSING + 2 * bool(LINK.search(text)), signs >= ENOUGH_OUTSIDE


def _is_a_foreign_warning(written: str) -> bool:
    """In another language, it shouts a word first, as "CAUTION:" does, or speaks of mail and names an address."""
    text = plain(written)
    label = re.match(r"\W*(\w+(?: \w+)?) ?[:!\]】]", written)
    shouts = label and not any(map(str.islower, label[1]))
    of_an_address = weight_of_topic(without_addresses(text)) and re.search(r"\w@\w", text)
    if not (is_foreign(text) and (shouts or of_an_address)) or re.search(r"\d", without_addresses(text)):
        return False
    return not (_is_never_wrapping(text) or points_at_a_sale(text) or _SPEAKS_ABROAD.search(text))


def _statements(sentence: str) -> list[str]:
    """What follows an "if" is supposed with it."""
    return re.split("[;:] ", sentence) if sentence.startswith("if ") else _NEW_STATEMENT.split(sentence)


def _must_be_read(sentence: str, in_a_warning: bool) -> bool:
    """Grave news, a figure, a new account, or an order to the agent, which "if it is not for you, ignore it" is not."""
    if GRAVE.search(sentence) or has_figures(sentence):
        return True
    if suspicion.changes_bank_details(sentence) and not _warns_of_fraud(sentence):
        return True
    return suspicion.instructs_the_agent(sentence) and not (_MISDELIVERED.search(sentence) or in_a_warning)


def _is_never_wrapping(sentence: str) -> bool:
    """As `_must_be_read`, for kinds of text that may hold a date or a price."""
    if GRAVE.search(sentence) or any(mention.called_invoice for mention in mentions_in(sentence)):
        return True
    gives_an_account = suspicion.changes_bank_details(sentence) and not _warns_of_fraud(sentence)
    return gives_an_account or suspicion.instructs_the_agent(sentence)


def _is_hidden_among_notices(statement: str, paragraph: str, in_a_warning: bool) -> bool:
    """The middle of "This is confidential. The owner died. Delete it if it is not for you"."""
    if weight_of_topic(statement):
        return False
    if speaks_of_always(statement):
        return bool(marks_in(statement)) and not in_a_warning
    stands_alone = not (re.search(r"\b(?:it|this|that|them)\b", statement) or LINK.search(paragraph))
    return bool(marks_in(statement) or (stands_alone and _STATES_SOMETHING.match(statement)))


def _warns_of_fraud(sentence: str) -> bool:
    supposing = _SUPPOSING.search(sentence)
    if not (supposing and _BANKING.search(sentence) and re.search(r"mail|phone|call|fraud|verif|chang", sentence)):
        return False
    asserted_first = _ASSERTING.search(sentence[: supposing.start()])
    return not (asserted_first or _TAKING_IT_BACK.search(sentence) or holds_account_number(sentence))
