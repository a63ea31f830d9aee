"""The lines that a signature is made of: a sign-off, a name, and what a business card says."""

import re

from mailparser_reply import EmailMessage

from settle.mail.rules.mentions import plain, without_addresses
from settle.mail.rules.message_marks import (
    CLAUSE,
    GRAVE,
    has_figures,
    marks_in,
    points_at_a_sale,
    speaks_of_trade,
    tells_of_trouble,
)
from settle.mail.rules.notice_signs import without_names
from settle.mail.rules.quoting import LANGUAGES

LONGEST_CARD_LINE = 200  # characters
_OPENS_A_SIGNATURE = EmailMessage("", languages=list(LANGUAGES), keep_hyphen_lists=True).SIGNATURE_REGEX
SIGN_OFF = (
    r"(?:(?:with |many )?(?:\w+ )?(?:regards|wishes)|(?:many |with )?thanks(?: again| so much| in advance"
    r"| (?:and|&) \w* ?regards)?|best|cheers|thank you|thx|(?:yours )?(?:sincerely|faithfully|truly)(?: yours)?"
    r"|respectfully|warmly|br|rgds)"
)
_SIGN_OFF_LINE = re.compile(rf"--?|{SIGN_OFF}[,.!]?|sent (?:from|via|with|using)(?: [a-z+-]+){{1,5}}\.?")
_FROM_A_DEVICE = re.compile(
    r"(?:sent|typed|dictated) (?:from|via|with|on) (?:my |an? |the (?:go|move|road))|dictated\b"
    r"|typed (?:with|on)\b|.{0,60}\b(?:typos"
    r"|autocorrect|brevity)\b"
    r"|(?:\w+ ){1,3}(?:iphone|ipad|android|smartphone|galaxy|móvil|celular|outlook)\b(?: \w+){0,3}\.?$"
)
_WISHES_WELL = re.compile(
    r"(?:(?:have|enjoy|wishing you) (?:an?|your|the) (?:\w+ ){0,2}(?:day|week(?:end)?|evening|afternoon|one)"
    r"|take care(?: now)?|stay (?:safe|well)(?: and \w+)?|(?:talk|speak) soon|bye for now|all the best"
    r"|with (?:gratitude|appreciation))[,.!]*"
)
_PICTURE = re.compile(r"[<\[][^<>\[\]]{0,60}(?:\.(?:png|jpe?g|gif)|logo|automatically generated)[>\]]")
_MOTTO = re.compile(r"[\"'].{10,}[\"'](?: ?[-~―]? ?[\w.:, ]{1,40})?")
_INTRODUCES = re.compile(r"\b(?:she|he|they|ze) ?/ ?(?:her|him|them|they|zir)\b|\bpronoun(?:s|ced)\b")
_ORNAMENT = re.compile(r"[:;]-?[)D]| x+$|\((?:pronounced|she|he|they)\b[^)]*\)|^[-–—~/ ]+")
_LABELED_CONTACT = re.compile(r"[\w /&-]{1,30}: ?(?:@|[\d ()+.-]{7,}(?:(?:x|ext|option)\W*\d+\W*)?)")
_STREET = re.compile(r"\b\d+\w? (?:[A-Z]\w+ ){1,3}(?:St|Street|Rd|Road|Ave|Avenue|Lane|Drive|Way|Blvd)\b")
_CONTACT = re.compile(r"@|www\.|://|\w\.(?:com|net|org)\b|\d(?:[ ().-]{0,2}\d){6,}|^\[(?:cid|(?:\w+ )?(?:image|logo))")
_STANDING_ACCOUNT = re.compile(r"(?:our )?(?:bank\w*|iban|bic|swift|sort code|routing|aba|account|acct|a/c|bsb)\b")
_NEWS = re.compile(
    r"\b(?:new|now|changed?|updated?|instead|use|send|not|no(?![.:]| ?\d)|never|wrong|closed"
    r"|closing|sold|moved|refunds?"
    r"|disputed|damaged|missing|short(?= [a-z\d])|cancell?ed|rejected|hold|unpaid|paid|stop|urgent|unsubscribe|ignore"
    r"|disregard)\b"
)
_PLACE = re.compile(r"\bNew (?=[A-Z])(?!Bank|Acc|Det|Add|IBAN|Rem|Sort|Rout|Pay)")
_LINKING_WORDS = {"of", "and", "for", "the", "de", "la", "van", "von", "der", "da", "at", "in", "on"}


def is_sign_off(line: str) -> bool:
    """Such as "Kind regards,", "Sent from my phone" or a logo, in any language that the library knows."""
    if _SIGN_OFF_LINE.fullmatch(text := plain(line)) or _WISHES_WELL.fullmatch(text) or _PICTURE.fullmatch(text):
        return True
    if _signs_off_in_two_languages(text):
        return True
    if _FROM_A_DEVICE.match(text):
        return not (marks_in(text) or has_figures(text) or _is_news(text) or re.search(r"\b(?:we|our|is)\b", text))
    opening = _OPENS_A_SIGNATURE.search(f".\n{line}") if len(line.split()) <= 7 else None
    return bool(opening) and not plain(line).startswith("thank") and is_card_line(line, any_case=True)


def _signs_off_in_two_languages(text: str) -> bool:
    """ "Med vänlig hälsning / Best regards"."""
    halves = re.split(" ?[/|] ?", text)
    is_brief = len(halves) == 2 and all(len(half.split()) <= 4 for half in halves)
    if not (is_brief and any(map(_SIGN_OFF_LINE.fullmatch, halves))):
        return False
    return not (CLAUSE.search(text) or _NEWS.search(text) or _is_news(text) or marks_in(text) or has_figures(text))


def may_lead_to_a_name(line: str, *, opens_a_paragraph: bool) -> bool:
    """A sign-off that no list has, such as "Have a great day,", known by its shape and the name below it."""
    text = plain(line)
    leads_on = text.endswith(",") or (opens_a_paragraph and not text.endswith((".", "?", ":")))
    brief = len(text.split()) <= (7 if text.endswith(",") else 5) and not re.search(
        r"\d|\b(?:i|we|me|us|is|are)\b", text
    )
    return leads_on and brief and not (_NEWS.search(text) or _is_news(text) or marks_in(text))


def is_name(line: str) -> bool:
    """What a signature with no sign-off starts with: "Dana Reyes", or "Dana Reyes | Accounts Payable"."""
    name = re.split(r" ?[|,•·] | - ", _ORNAMENT.sub("", line))[0]
    words = name.split()
    plain_words = 1 <= len(words) <= 5 and not re.search(r"[\d:!?]", name) and not speaks_of_trade(plain(name))
    ends_a_sentence = bool(re.search(r"[^\W\d]{5}\.$", name))
    is_capitalized = _share_capitalized(name) == 1 or (line.islower() and " | " in line)
    return plain_words and not ends_a_sentence and is_capitalized and is_card_line(line)


def anchors_a_card(line: str) -> bool:
    """A card line with capitals or a way to reach somebody. A few words in lower case could be anything."""
    return (_share_capitalized(line) >= 0.5 or bool(_CONTACT.search(plain(line)))) and is_card_line(line)


def _is_news(text: str) -> bool:
    return bool(GRAVE.search(text)) or tells_of_trouble(text) or points_at_a_sale(text)


def is_card_line(line: str, *, any_case: bool = False) -> bool:
    """A title, a firm, an address, a number to call or the firm's own account: labels, and never a statement."""
    text = without_addresses(plain(_PLACE.sub("", _STREET.sub("Street", line))), "@")
    if _MOTTO.fullmatch(text):
        return not (marks_in(text) or has_figures(text) or GRAVE.search(text))
    if _INTRODUCES.search(text) and len(text.split()) <= 12:
        return not (marks_in(text) or has_figures(text) or _is_news(text))
    if line.endswith("。") or len(text) > LONGEST_CARD_LINE or "?" in text or GRAVE.search(text) or _NEWS.search(text):
        return False
    gives_an_account = _STANDING_ACCOUNT.match(text) and (re.search(r"[\d:]", text) or not text.endswith("."))
    if (gives_an_account and not CLAUSE.search(text)) or _LABELED_CONTACT.fullmatch(text):
        return True
    if has_figures(text) or (CLAUSE.search(text) and not line.istitle()) or re.search(r"\b(?:we|please)\b", text):
        return False
    if not re.search(r"[^\W\d]", text):
        return bool(_CONTACT.search(text))  # a bare number is more likely an invoice's
    capitalized = _share_capitalized(line)
    is_titled = capitalized > 0.7 or (capitalized >= 0.5 and not re.search(r"\w{3}\.$", text))
    reads_as_prose = (
        re.search(r" (?:it|this|that)\W*$", line)
        or (line.isupper() and marks_in(text))
        or ((line.isupper() or capitalized < 1) and _is_news(plain(without_names(line))))
    )
    if is_titled and not reads_as_prose:
        return True
    if _is_news(text) or (text.endswith(".") and capitalized < 1 and not _CONTACT.search(text)):
        return False
    a_label = len(text.split()) <= 6 and not re.search(
        r"^(?:the|our|your|this|it|they)\b|\wed\b(?! (?:since|by))|\.$", text
    )
    if re.search(r"\b(?:it|that|these|them|this|he|she|ask)\b", text):
        return False
    if _CONTACT.search(text):  # "For payment status visit ..." names a subject, and says nothing of it
        return marks_in(text) <= (speaks_of_trade(text) and bool(re.match(r"for (?!the|th[ia]|your)", text)))
    return bool(any_case or a_label) and not marks_in(text)


def _is_linking(word: str) -> bool:
    return word in _LINKING_WORDS or (len(word) == 1 and word != "a" and word.islower())


def _share_capitalized(line: str) -> float:
    words = [word for word in re.findall(r"(?<![\w'.@/-])[^\W\d_]+", line) if not _is_linking(word)]
    return sum(not word[0].islower() for word in words) / len(words) if words else 0
