"""What a mail server says about a mail, above it: where it came from, what was checked, and how to stay safe.

Each rule takes one sentence in `plain` form. The server is no party to the account, so it never says "I", asks us for
nothing, and speaks of the sender as somebody else.
"""

import re
from collections.abc import Callable

from settle.mail.rules.mentions import without_addresses
from settle.mail.rules.message_marks import points_at_a_sale, speaks_of_trade, tells_of_trouble
from settle.mail.rules.notice_signs import ITSELF

_A_PARTY_SPEAKS = re.compile(
    r"\b(?:i|me|my)\b|\bfrom you\b|\byour (?:e-?mails?|messages?|links?|attachments?|reminders?|name|domain)\b"
    r"(?! (?:provider|admin|server|system|program|outside|address))|\b(?:can|could|would) you\b|\bno longer\b"
    r"|\bany ?more\b|\bour new\b|^who\b|\bsender of the (?!e-?mail|message)|^it (?:came|arrived)\b"
)
_THE_MAIL = re.compile(
    r"\b(?:e-?mail(?:s|ed)?|mail|messages?|senders?|address|contact|source|domain|author|writer|wrote|written"
    r"|corresponded|inbound|incoming)\b|@|^(?:this|it)\b|^(?:sent|received|not|from)\b"
)
_INSIDERS = r"(?:colleagues?|co-?workers?|employees?|staff|team ?mates?|internal|one of us|directory|address book)"
_FROM_ELSEWHERE = re.compile(
    r"\b(?:outside|beyond|external\w*|off.network|internet|third.party|another (?:organi[sz]ation|domain)|inbound)\b"
    rf"|(?:\bnot|n't|\bnon)\b.{{0,30}}\b{_INSIDERS}|\bnot (?:from |an? )+\w+ (?:address|account|mailbox)"
    r"|\b(?:person who|whoever|sender)\b.{0,30}(?:not|n't) (?:work|belong|part)|(?:\bnot|n't) from (?:anyone|inside)"
)
_UNFAMILIAR = re.compile(
    r"\b(?:first.time|new|unknown|unfamiliar|unusual|infrequent|rare) (?:sender|correspondent)|\bfrom a new contact"
    r"|(?:\b(?:you|nobody|no one|anyone|someone|sender|address)\b.{0,30}(?:not|n't|never|rarely|seldom)|\bnobody"
    r"|\bno one|\bfirst (?:time|e-?mail|message))\b.{0,50}\b(?:th(?:is|at) (?:sender|address|person|domain)"
    r"|from (?:them|@)"
    r"|(?:e-?mailed|written|corresponded)\b.{0,20}\bbefore)"
)
_PARTS_OF_A_MAIL = re.compile(
    r"\b(?:links|urls?|attachments|images|pictures|threats?|virus(?:es)?|malware|macros|trackers|tracking pixels?)\b"
)
_CHECKED = re.compile(
    r"\b(?:scann|check|inspect|analy[sz]|rewrit|block|remov|disabl|sandbox|detect|found|clean|screen|protect|filter"
    r"|hidden|strip)\w*"
)
_MAIL_SECURITY = re.compile(
    r"\b(?:spf|dkim|dmarc|tls|spam (?:score|confidence)|graymail|bulk mail|sender'?s? (?:reputation|identity|failed)"
    r"|display name|reply-to|(?:mail|secure) (?:relay|gateway|security)|(?:block|allow|trust|report) (?:this )?sender"
    r"|(?:mark|report) (?:it )?as|from quarantine|reply above this line|in your browser)\b"
)
_ADVICE = re.compile(
    r"\b(?:hover|gift cards?|qr codes?|passwords?|one.time codes?|mfa|phish\w*|cyber ?security|security (?:tip|team"
    r"|awareness)"
    r"|fraudsters|scammers|(?:ask|contact|call|tell|from|to) it(?: security| support)?(?= if|:| at)|who (?:sent"
    r"|wrote) (?:this|it)"
    r"|(?:you|were) (?:were |not )?expect(?:ing|ed)?(?: it| this|\W*$)|(?:stay|be) (?:alert|vigilant|careful|cautious)"
    r"|(?:stop|pause|look|think)\W+(?:and )?(?:think|look|check|verify)|(?:think|pause|moment) before you"
    r"|watch out for|on the strength of)"
)
_MAIL_AT_LARGE = re.compile(
    r"\b(?:th(?:is|e) (?:sender|domain)|this (?:e-?mail|message|conversation)|e-?mails|domain|ransomware|malware"
    r"|mailbox"
    r"|(?:information|it|e-?mail|mail) (?:security|department|team)|(?:service|help) ?desk|report button"
    r"|(?:pictures|images)\b.*\bdownload)"
)
_A_CORRESPONDENT = re.compile(
    r"\b(?:we|us|our|please|kindly|send|sending|sent to|forward(?:ing)?|attached|thanks?|sorry|stop|confirms?|serves"
    r"|is (?:to|about)"
    r"|regarding|concerns|notice|went|bounc\w+|fake|should|full|down|your)\b"
)
_MARKING = re.compile(
    r"\W*(?:(?:(?:data |security )?classifi\w+|sensitivity|marked|label\w*)(?: label| as)?\W+(?:\w+\W*){1,4}"
    r"|(?:(?:c\d|official|sensitive|restricted|internal|public|general|unclassified|protected|business|use|only|non"
    r"|personal"
    r"|external|fyi)\b\W*)+)"
)


def _says_it_came_from_elsewhere(sentence: str) -> bool:
    """ "This one is not from a coworker"."""
    return bool(_FROM_ELSEWHERE.search(sentence) and _THE_MAIL.search(sentence))


def _says_the_sender_is_unfamiliar(sentence: str) -> bool:
    """ "Nobody here has written to this address before"."""
    return bool(_UNFAMILIAR.search(sentence))


def reports_a_scan(sentence: str) -> bool:
    """ "No threats were found", or "Two links were rewritten". A sender's own server says so too, below the mail."""
    scanned = _PARTS_OF_A_MAIL.search(sentence) and _CHECKED.search(sentence)
    return bool(scanned) and not (_A_PARTY_SPEAKS.search(sentence) or re.search(r"\b(?:please|our)\b", sentence))


def _speaks_as_a_mail_system(sentence: str) -> bool:
    """ "SPF: pass", or "Block sender"."""
    return bool(_MAIL_SECURITY.search(sentence) or (ITSELF.search(sentence) and _CHECKED.search(sentence)))


def _gives_security_advice(sentence: str) -> bool:
    """ "Hover over a link first". A customer who has lost a password speaks of "our" or "the" one."""
    of_their_own = re.search(
        r"\b(?:we(?! will never| never|'ll never|'ll take| (?:cannot|can't|could not) (?:be sure|tell|verify"
        r"|confirm))|us|the password|was|our(?! ceo))\b",
        sentence,
    )
    return bool(_ADVICE.search(sentence)) and not of_their_own


def _speaks_of_mail_at_large(sentence: str) -> bool:
    """ "This is the third message from this sender": about mail, in no correspondent's voice."""
    return bool(_MAIL_AT_LARGE.search(sentence)) and not (
        _A_CORRESPONDENT.search(sentence) or speaks_of_trade(sentence)
    )


def _is_a_marking(sentence: str) -> bool:
    """ "OFFICIAL-SENSITIVE"."""
    return len(sentence) < 60 and bool(_MARKING.fullmatch(sentence))


_KINDS: tuple[Callable[[str], bool], ...] = (
    _says_it_came_from_elsewhere,
    _says_the_sender_is_unfamiliar,
    reports_a_scan,
    _speaks_as_a_mail_system,
    _gives_security_advice,
    _speaks_of_mail_at_large,
    _is_a_marking,
)


def is_from_a_gateway(sentence: str) -> bool:
    text = without_addresses(sentence, "@")
    if _A_PARTY_SPEAKS.search(text) or points_at_a_sale(text) or tells_of_trouble(text):
        return False
    return any(kind(text) for kind in _KINDS)
