"""Telling a notice from a message, by weighing each sentence's signs of a notice against its ties to one occasion.

    This message has been checked and is believed to be clean.     about this very mail, and tied to nothing
    The link in your email looks suspicious.                       a notice's words, but it answers our mail

What has too few signs is left in the message, where it sends the mail to a person.
"""

import re
from collections.abc import Callable

from settle.mail.rules import message_marks as marks
from settle.mail.rules import notice_signs as signs
from settle.mail.rules import notice_topics as topics
from settle.mail.rules import suspicion
from settle.mail.rules.cache import remembered
from settle.mail.rules.fraud_warnings import warns_of_fraud
from settle.mail.rules.grave_news import tells_of_lawyers
from settle.mail.rules.mentions import mentions_in, plain, without_addresses
from settle.mail.rules.standing_text import gives_hours, instructs_any_supplier

ENOUGH = 3
ENOUGH_OUTSIDE = 2  # below a signature, where people seldom write
SURE = 8  # a line of this weight is a notice, and its weaker sentences get the benefit of the doubt
SHAPES_ALONE = 3  # for a sentence on a subject that no list has
WORDS_OF_AN_ASIDE = 10
CURT = 2  # what a lone short sentence loses, unless it advertises
MARK = 4  # what one mark of a message outweighs

Shape = Callable[[str], bool]
# Each of these counts as much as a notice's subject.
_CLEAR_SHAPES: tuple[Shape, ...] = (
    signs.points_to_a_site,
    signs.directs_whoever_it_concerns,
    signs.cites_a_reference,
    signs.is_a_row_of_fields,
)
# Each of these adds one, to a sentence that has some weight already.
_SHAPES: tuple[Shape, ...] = (
    signs.speaks_of_always,
    signs.has_a_general_subject,
    signs.holds_a_name,
    signs.is_mostly_names,
    signs.is_labeled,
    signs.is_decorated,
    signs.is_wordy,
    signs.lists_alternatives,
    signs.exclaims,
    signs.is_framed,
)
_EVERY_CASE = re.compile(r"\b\w+(?:, \w+(?: \w+)?){1,9},? or \w+")  # "altered, lost or delayed" tells of no loss
_MISDELIVERED = re.compile(r"\b(?:intended|meant|addressee|in error|by mistake)\b")
_ABBREVIATIONS = ("no", "ltd", "inc", "co", "reg", "ext", "est", "lic", "art", "cap", "soc", "dec", "jan", r"\w\.\w")
_SENTENCE_END = re.compile(
    "(?<=[.!?])" + "".join(rf"(?<!\b{short}\.)" for short in _ABBREVIATIONS) + " +|(?<=。)(?=.)", re.IGNORECASE
)
_NEW_STATEMENT = re.compile(r"[;:] | - |,? but |,? (?:and|so|because|as) (?=(?:i|we|our|the)\b)|, (?=(?:i|we)\b)")
_COURTESY_OR_CONDITION = re.compile(r"(?:we )?(?:thank|appreciate|apologi)|sorry|if (?:you|it|not|someone)")


def sentences_in(text: str) -> list[str]:
    return _SENTENCE_END.split(" ".join(text.split()))


def is_small_print(text: str, *, outside: bool = False) -> bool:
    """For a line or a paragraph. `outside` is for one that stands below a signature."""
    sentences = sentences_in(text)
    weights = {sentence: _weight(sentence, outside) for sentence in sentences}
    total = sum(max(weight, 0) for weight in weights.values())
    if len(sentences) == 1 and signs.is_curt(text) and not topics.advertises(plain(text)):
        total -= CURT
    if total < (ENOUGH_OUTSIDE if outside else ENOUGH) or any(map(must_be_read, sentences)):
        return False
    belongs = _belongs_to_a_sure_notice if total >= SURE else only_goes_with_a_notice
    weaker = [sentence for sentence in sentences if weights[sentence] < ENOUGH_OUTSIDE]
    return all(belongs(sentence) or _leads_up_to(sentences[-1], sentence) for sentence in weaker)


@remembered
def must_be_read(written: str) -> bool:
    """Grave news, an invoice, a new account, an order to the agent, or a remark joined on to a notice."""
    text = plain(written)
    if marks.GRAVE.search(text) or any(mention.called_invoice for mention in mentions_in(text)):
        return True
    if warns_of_fraud(text):
        return False
    if suspicion.changes_bank_details(text) or marks.points_at_a_sale(text):
        return True
    if suspicion.instructs_the_agent(text) and not _MISDELIVERED.search(text):
        return True
    if text.startswith("if ") or instructs_any_supplier(written):
        return False
    off_the_subject = (part for part in _NEW_STATEMENT.split(text)[1:] if topics.weight_of_topic(part) < topics.SUBJECT)
    return any(marks.marks_in(topics.without_subjects(part)) for part in off_the_subject)


def only_goes_with_a_notice(written: str) -> bool:
    """Such as "Register today" or "Heads up!": with a notice taken away, it would tell us nothing."""
    if must_be_read(written) or _marks_in(written):
        return False
    if _subject(written) or _COURTESY_OR_CONDITION.match(plain(written)):
        return True
    return not (written.endswith("?") or marks.names_particulars(written) or signs.states_a_fact(written))


def _belongs_to_a_sure_notice(written: str) -> bool:
    """ "We are not liable for any damage" does. "The owner died" does not."""
    text = plain(written)
    if marks.has_figures(text) or not (_subject(written) or signs.speaks_of_always(written)):
        return only_goes_with_a_notice(written)
    return _marks_in(written) <= bool(_subject(written)) + bool(topics.DISOWNS.search(text))


def _leads_up_to(last: str, written: str) -> bool:
    """ "Spotted something wrong?", or "Every $1 buys a meal" before "Donate at www.alder.example"."""
    if written == last:
        return False
    text = plain(written)
    is_an_offer = topics.invites(plain(last)) and (signs.points_to_a_site(last) or not marks.has_figures(text))
    is_news = marks.marks_in(text) > topics.invites(text) or marks.tells_of_trouble(text)
    return signs.is_a_hook(written) or (is_an_offer and not is_news)


def _weight(written: str, outside: bool) -> int:
    text = plain(written)
    if warns_of_fraud(text):
        return SURE
    if gives_hours(written) or (outside and instructs_any_supplier(written)):
        return ENOUGH + CURT
    if _is_a_remark(written):
        return 0
    subject, form = _subject(written), sum(shape(written) for shape in _SHAPES)
    against = MARK * _marks_in(written) + marks.ties_in(topics.without_subjects(written))
    is_personal = marks.is_between_the_parties(text) and form <= 1
    if (against or is_personal) and not _has_a_clear_sign(written, outside):
        return 0  # customers too write of mail, links and addresses
    if not subject:
        return ENOUGH_OUTSIDE if form >= SHAPES_ALONE else 0
    return subject + form - against - (is_personal and _is_short(text) and not topics.advertises(text))


def _is_a_remark(written: str) -> bool:
    """Whatever its subject, it has a figure, or is short and has a mark. Only advertising may sound like that."""
    text = plain(written)
    is_marked = _is_short(text) and (_marks_in(written) > 0 or ", but " in text) and topics.count_subjects(text) < 3
    return (is_marked or marks.has_figures(text)) and not topics.advertises(text)


def _is_short(text: str) -> bool:
    return len(text.split()) <= WORDS_OF_AN_ASIDE


def _has_a_clear_sign(written: str, outside: bool) -> bool:
    """A notice's subject or shape, a slogan's praise, or hints in a sentence that is too long for an aside."""
    said = without_addresses(plain(written))
    if topics.has_a_notices_subject(said) or any(shape(written) for shape in _CLEAR_SHAPES):
        return True
    if topics.praises(said) + (signs.exclaims(written) or signs.has_a_general_subject(written)) > 1:
        return True
    if _is_short(said) or (signs.is_foreign(written) and not topics.ITSELF.search(said)):
        return False  # in another language, marks cannot be seen
    return _subject(written) >= (ENOUGH_OUTSIDE if outside else ENOUGH)


@remembered
def _subject(written: str) -> int:
    said = without_addresses(plain(written))
    shapes = sum(shape(written) for shape in _CLEAR_SHAPES)
    return topics.weight_of_topic(said) + topics.IN_PASSING * topics.praises(said) + topics.SUBJECT * shapes


@remembered
def _marks_in(written: str) -> int:
    """Names and a notice's own phrases are left out: "Pellam Freight" is no complaint, and "We're hiring" no news."""
    text = without_addresses(plain(signs.without_names(written)))
    if topics.has_a_notices_subject(text):
        text = topics.without_subjects(_EVERY_CASE.sub("_", text))
    has_figures = marks.has_figures(plain(written))
    return marks.marks_in(text) + marks.tells_of_trouble(text) + tells_of_lawyers(text) + has_figures
