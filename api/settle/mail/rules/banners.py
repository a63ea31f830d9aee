"""What a mail server or a help desk puts above a mail.

It is no party to the account. So it speaks of the mail and of its sender, never says "I", and has no complaint:

    Two links were rewritten.                     a banner
    I cannot open the links in your email.        a customer
"""

import re

from settle.mail.rules import message_marks as marks
from settle.mail.rules import notice_signs as signs
from settle.mail.rules import notice_topics as topics
from settle.mail.rules.fraud_warnings import warns_of_fraud
from settle.mail.rules.mentions import plain, without_addresses
from settle.mail.rules.small_print import is_small_print, must_be_read, sentences_in

ENOUGH = 4
LONGEST_MARKING = 60  # characters, in such as "OFFICIAL-SENSITIVE"
_A_PARTY_SPEAKS = re.compile(
    r"\b(?:i|me|my|us|he|she|sorry|thanks?|wir|ich|nous|je|nosotros)\b|\bour (?!network|firewall|organi|mail |security)"
    r"|\b(?:on|after|until) \w+day\b|\bwe\b(?! have (?:\w+ )your (?:query|request|ticket)"
    r"|(?: will|'ll)? never (?:ask|request|e-?mail|send)| (?:cannot|can't|could not) (?:be sure|tell|verify|confirm))"
    r"|\b(?:can|could|would|will) you\b|^(?:please )?(?:re)?send\b(?! it)"
)
_TELLS_OF_ONE_THING = re.compile(
    r"(?:the(?! following)|this(?= is| looks| came)|it|that|an?|someone|nothing|be \w+, the)\b"
)
_ASKS = re.compile(
    r"^(?:please|kindly) (?!do not|be\b|note|type|write|reply|quote|take|use|treat|exercise)|^(?:bitte|merci|por favor)"
)
_MARKING = re.compile(
    r"\W*(?:(?:c\d|marked as|non|official|sensitive|restricted|internal|external|public|general|unclassified|protected"
    r"|business|for|use|only)\b\W*)+"
)
_ONLY_A_PARTYS = (
    marks.has_figures,
    marks.tells_of_trouble,
    marks.answers_our_mail,
    marks.tells_of_a_change,
    marks.speaks_for_its_writer,
)
_NAMES_THE_SENDER = re.compile(r"(?:from |von |de |\(|<)\S+@")
_SHOUTS_A_WORD = re.compile(r"\W*[^\Wa-z]+ ?[:!\]】]")


def is_banner(text: str, *, outside: bool) -> bool:
    """`outside` is for text above a greeting."""
    if is_small_print(text) or (len(text) < LONGEST_MARKING and _MARKING.fullmatch(plain(text))):
        return True
    return _weight(text) + outside >= ENOUGH and not any(_is_a_partys(part, text) for part in sentences_in(text))


def _weight(written: str) -> int:
    said, sentences = without_addresses(plain(written)), sentences_in(written)
    is_set_off = signs.is_labeled(written) or signs.is_decorated(written) or signs.exclaims(sentences[0])
    warns_abroad = signs.is_foreign(written) and _SHOUTS_A_WORD.match(written)
    clear_signs = sum(map(bool, (is_set_off, warns_abroad, _NAMES_THE_SENDER.search(written))))
    slight_signs = signs.holds_a_name(written) + signs.speaks_of_always(written) + signs.is_foreign(written)
    subject = topics.weight_of_mail(said) + topics.SUBJECT * signs.is_a_row_of_fields(written)
    weight = subject + 2 * clear_signs + slight_signs
    if topics.ITSELF.search(said):
        return weight
    tells_of_one_thing = len(sentences) == 1 and bool(_TELLS_OF_ONE_THING.match(said))
    return weight - 2 * tells_of_one_thing - signs.is_curt(written)


def _is_a_partys(sentence: str, line: str) -> bool:
    """A banner may tell what happened to the mail, and may speak of paying when it warns."""
    text, whole = without_addresses(plain(sentence)), without_addresses(plain(line))
    if must_be_read(sentence):
        return True
    if warns_of_fraud(text):
        return False
    if _A_PARTY_SPEAKS.search(text) or any(mark(text) for mark in _ONLY_A_PARTYS):
        return True
    is_on_topic = topics.has_a_notices_subject(whole)
    if _ASKS.search(text) and not is_on_topic:
        return True
    if marks.speaks_of_our_dealings(text):
        warns = is_on_topic or signs.is_labeled(whole) or signs.speaks_of_always(whole) or "before" in whole
        return marks.tells_what_happened(text) or not warns
    return marks.tells_what_happened(text) and not topics.weight_of_mail(text)
