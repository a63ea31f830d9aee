"""The shape of a sentence that is put on every mail, whatever it is about. Each rule takes it as it was written."""

import re

from settle.customers.rules.names import ends_in_legal_form
from settle.mail.rules.mentions import plain, without_addresses
from settle.mail.rules.message_marks import CLAUSE

_WEB = re.compile(r"\bwww\.|\bhttps?:|(?<![@\w.-])[\w-]+(?:\.[\w-]+)*\.(?:com|net|org|io|example|[a-z]{2}(?=/))\b(?!@)")
_MAILBOX_OR_PHONE = re.compile(r"\w@\w|\d(?:[ ().-]{0,2}\d){6}")
_ALWAYS = re.compile(
    r"\b(?:may|any\w*|never|always|every(?:one)?|unless|such|(?:if|when|before|should) (?:you|this|it|in)|do not"
    r"|don't)\b"
)
_BARE_SUBJECT = re.compile(
    r"(?!(?:the|this|that|these|those|it|they|we|you|both|there|our|your|my)\b)(?:[\w-]+ ){1,4}(?:is|are|does) "
)
_LABEL = re.compile(r"^\W*(?:[^\W\d]+(?:[ -][^\W\d]+){0,3} ?(?::|!| - )|[^\Wa-z\d]{3,}\b(?! [a-z]))")
_FRAME = re.compile(r"^(?:[\[<【|]|[*=#>!~_-]{2}|[\u2600-\u27bf\U0001f300-\U0001faff])|(?:[\]>|]|[*=#<~_-]{2})$")
_ENGLISH = re.compile(
    r"\b(?:the|an|and|is|of|to|you|your|this|that|with|from|for|are|not|it|be|please|our|will|we|on|at|by|or)\b"
)
_REFERENCE = re.compile(
    r"\b(?!INV|ISO|PO\b|IBAN)(?:[A-Z][\w.-]{0,12}[A-Z.]\w{0,8}|org\.nr):? (?:[Nn]o\.? |#)?[A-Z]{0,3}[ -]?\d[\d ./-]{3}"
)
_NAME = re.compile(r"\b(?!(?:The|Our|Your?|This|We)\b)[A-Z][a-z]+(?: [A-Z][a-z]+)+")
WORDS_OF_A_CURT_REMARK = 6
FEWEST_FOREIGN_WORDS = 7
WORDS_OF_A_LONG_NOTICE = 16


def points_to_a_site(written: str) -> bool:
    """ "Browse it at www.alder.example". A link to one file is the customer's."""
    return bool(_WEB.search(written)) and not re.search(r"\w/\S*\d|(?:is|are) (?:at|on) \S+/|files?\.", written)


def directs_whoever_it_concerns(written: str) -> bool:
    """ "To opt out, write to ...": first who is meant, and then where to turn."""
    whoever = re.match(r"(?:to \w+|for|if you)\b(?! (?:the|this|that|these|your|now)\b)", plain(written))
    names_a_person = re.search(r"[a-z] [A-Z][a-z]+ (?:on|at) ", written)
    return bool(whoever) and not names_a_person and bool(_WEB.search(written) or _MAILBOX_OR_PHONE.search(written))


def speaks_of_always(written: str) -> bool:
    return bool(_ALWAYS.search(plain(written)))


def has_a_general_subject(written: str) -> bool:
    """ "Calls may be recorded" is about no one occasion, as "The call was recorded" is."""
    return bool(_BARE_SUBJECT.match(plain(written)))


def holds_a_name(written: str) -> bool:
    """A capital inside a sentence. German gives one to every noun."""
    return bool(re.search(r"[a-z,|] (?!\w+day\b)[A-Z][A-Za-z]", written)) and not is_foreign(written)


def is_mostly_names(written: str) -> bool:
    """ "Queen's Award for Enterprise 2021", as on a letterhead."""
    words = re.findall(r"[^\W\d_]{3,}", without_addresses(written))
    capitals = sum(word[0].isupper() for word in words)
    return capitals > max(2, len(words) / 2) and not (written.isupper() or CLAUSE.search(plain(written)))


def cites_a_reference(written: str) -> bool:
    """ "HRB 12345", a number in some register."""
    return bool(_REFERENCE.search(written)) and not CLAUSE.search(plain(written))


def is_a_row_of_fields(written: str) -> bool:
    """ "Ticket 4410 | Payables", a row of hashtags, or a code that only a program would write."""
    cells = re.split(r" [|•·] ", written)
    is_a_code = re.fullmatch(r"(?:#[^\W\d]\w+ ?)+|\[[A-Z\d-]+\]|ref:\S+", written)
    return bool(is_a_code) or (len(cells) > 1 and not CLAUSE.search(plain(written)))


def is_labeled(written: str) -> bool:
    return bool(_LABEL.match(written))


def is_framed(written: str) -> bool:
    """Set off at both ends, as "[Internal use]" is."""
    return len(_FRAME.findall(written)) == 2


def is_decorated(written: str) -> bool:
    return bool(_FRAME.search(written))


def is_wordy(written: str) -> bool:
    return len(written.split()) >= WORDS_OF_A_LONG_NOTICE


def lists_alternatives(written: str) -> bool:
    """ "Copy, forward or store": a notice provides for every case."""
    return bool(re.search(r"\w or \w|\w, \w+(?: \w+)?,? and \w", written))


def exclaims(written: str) -> bool:
    return written.endswith("!")


def is_a_hook(written: str) -> bool:
    """A question with its verb left out, that leads up to an offer: "Spotted something wrong?"."""
    is_asked_of_us = re.match(
        r"(?:wh\w+|how about|can|could|will|would|is|are|any|do|does|did(?! you know)|has|have|was)\b", plain(written)
    )
    return written.endswith("?") and not (is_asked_of_us or re.search(r"\d|\b(?:the|my|me|I)\b", written))


def is_curt(written: str) -> bool:
    """Notices are wordy, and "Unauthorized purchase." is none."""
    return written.endswith((".", "?")) and len(written.split()) <= WORDS_OF_A_CURT_REMARK and not _WEB.search(written)


def states_a_fact(written: str) -> bool:
    """ "Sales are down", or "We want out"."""
    return bool(re.match(r"(?:we|our)\b|(?!(?:if|do|please)\b)(?:\S+ ){1,4}(?:is|are|will|cannot)\b", plain(written)))


def without_names(written: str) -> str:
    """Capitalized words in a row are a name, unless the whole sentence is written so."""
    if written.isupper() or (written.istitle() and not ends_in_legal_form(written.rstrip("."))):
        return written
    return _NAME.sub("Name", written)


def is_foreign(written: str) -> bool:
    """It has none of the small words that English cannot do without."""
    text = plain(written)
    has_other_letters = re.search(r"[^\W\x00-\x7f]", text)
    return not _ENGLISH.search(text) and (len(text.split()) >= FEWEST_FOREIGN_WORDS or bool(has_other_letters))
