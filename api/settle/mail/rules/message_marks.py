"""What shows a statement to be somebody's own words, in `plain` text.

A notice is true of every mail. A message is about one occasion: it tells what happened or has changed, points at our
mail or at our dealings, or says what its writer wants. Most of that shows in its grammar, whatever its subject.
"""

import re
from collections.abc import Callable
from datetime import date

from settle.mail.rules import dates
from settle.mail.rules.grave_news import INSOLVENCY
from settle.mail.rules.mentions import mentions_in, plain, sums_in, without_addresses
from settle.mail.rules.notice_topics import ITSELF

# Never wrapping, wherever it stands: "Alder Ltd (in liquidation)" is news even in a signature.
GRAVE = re.compile(
    rf"{INSOLVENCY.pattern}|\bceased?\b|\bwrit(?:e|ten)[- ](?:\w+ )?off\b|\bout of business\b|^\W*p\.? ?p?s\b"
    r"|\bunder protest\b"
)
CLAUSE = re.compile(
    r"\b(?:i(?![.-])|we|is|are|was|were|has|have|had|will|cannot|please|kindly|\w+n't|\w+'(?:ll|re|ve|m))\b"
)
_TRADE = re.compile(
    r"\b(?:pays?(?! (?:\w+ )?(?:respects?|attention))|paying|paid|payments?|invoic\w+|balance|credit\w*|refund\w*"
    r"|owe[sd]?|owing|debts?|goods"
    r"|(?<!privacy )(?<!slavery )(?<!accessibility )statement|disput\w+|lawyers?|solicitors?|attorneys?(?!.client)"
    r"|counsel)\b"
)
_DEALINGS = re.compile(
    r"\b(?:(?:the|your|our|all|open|next|last) (?:\w+ )?(?:orders?|contract|account|delivery|prices?|charge|fee|form"
    r"|parts|po|pdf|audit\w*)|accounts? (?:under|on)|terminat\w+|cancel(?!la[rt][ea])\w*|clos(?:ing"
    r"|ure)|shut\w*|reject\w*|claim damages)\b"
)
# What customers write about. These lists only ever keep words in the message, so a word too many costs a question.
_OF_A_SALE = (
    r"(?:ship(?:ment|ping)?|freight|pallet|carton|charge|fee|amount|total|che(?:ck|que)|quantity|discount|debt|bill"
    r"|invoice|loan|deal|offer|quote|photo|driver|rest|remainder|arrears|interest|money|cash|fund|owner|cost)s?"
)
_POINTS_AT_A_SALE = re.compile(
    rf"\b(?:the|these|those|this|that) (?:(?:first|second|last|other|same|whole|late|\w+ing) )?{_OF_A_SALE}\b"
    r"(?! (?:of (?!the|it)|status|run|process|portal|number))|\bthis (?:account|order)\b"
    r"|^(?:that|which) (?:\w+s|was|will|should|would)\b|\b(?:a deal|pay (?:us|me)|the (?:books|paperwork))\b"
    r"|^(?:remit\w*|che(?:ck|que)|payment|advice|stub)(?: advice| details?)? (?:is |are )?"
    r"(?:attached|enclosed)\b(?! files)"
)
_TROUBLE = re.compile(
    r"\b(?:wrong|incorrect|damage[ds]?|broken?|faulty|defect\w*|missing|short|late(?:r|ness)?|delay\w*|overdue|unpaid"
    r"|complain\w*|unhappy|disappoint\w*|terrible|awful|poor|bad|wors[et]|unacceptable|protest|problems?|issues?"
    r"|afford|tight|struggl\w+|deduct\w*|withh[oe]ld\w*|offset\w*|minus|half|exempt|arrears|freight|pending|on hold"
    r"|suspend\w*|frozen|finished|permanent\w*|fire|flood\w*|hack\w*|ill|died|hospital|for sale|resend|reissue"
    r"|shocking|rubbish|useless|furious|angry|against us|so much for|restructur\w+|duplicates?(?! invoices)|haircut"
    r"|no (?:money|cash|funds|trust)|net of|better price\w*|leak\w*|crushed|nothing (?:came|arrived)|in court"
    r"|new owners?"
    r"|(?:not|n't) (?:agree|ship|deposit|cash|work(?:ing)?\W*$|open\W*$|ours))\b"
)
_TRADE_ABROAD = re.compile(
    r"\b(?:rechnung(?:en)?\b|(?:be)?zahl(?:en|t|ung)|betrag|gutschrift|ware\b|lieferung|mahnung|fa[ck]?t+ur|factuur"
    r"|pa[iy](?:er|ement)|paiero|solde\b|avoir\b|règlement de|marchandise|(?<!por )(?<!contas a )pag(?:ar|o\b|os\b|am"
    r"|at)|saldo|mercanc"
    r"|beta[al]+(?:en|ing|a|d)\b|zapła|płatno|lasku|ödeme|verkauft|vendu|vendid|schließen|fermons|cerramos)|плат"
    r"|сч[её]т|支払|請求|付款|发票"
)
_SUPPOSED = re.compile(r"\b(?:if|unless|when|should you|whether|in case|although|who|which|that|before)\b[^,;]*")
_HAPPENED = re.compile(
    r"\b(?:was|were|had|did(?! you know| we| i )|went|got|came|took|sent me|said|says|told|sold|left|lost"
    r"|broke)(?:n't)?\b|\b(?:has|have|'ve)(?:n't| not| just| now)? (?:been|gone|\w+(?:ed|en))\b"
    r"|(?<!be )(?<!have )\b\w{3,}ed (?:the|our|my|us)\b|(?<![/(])\bs?he\b(?! ?/| or)"
    r"|\b(?:am|is|are|'re|'m|keeps?) \w{2,}ing\b(?! towards)|^(?!.* (?:is|are|may|do) )(?:i|we|you|they|s?he"
    r"|(?:the|our|my|your)(?: \w+){1,2}?)(?: never| just)? \w{2,}ed\b(?! (?:in|by|office|address)\b)"
)
_CHANGED = re.compile(
    r"\b(?:no (?:longer|more|further)|any ?more|again|from now|(?:is|are) now|(?<!the )future"
    r"|a different (?!address than)|further (?:notice|e-?mail|message|contact|corresp\w+)|instead|for good|former(?!ly)"
    r"|still|yet|already|yesterday|these days|(?:after|from|until) \w+day(?! to)"
    r"|(?:next|last|this|all) (?:week|month|year)|the new|our new (?!(?:\w+ )?(?:_|web|online))\w*"
    r"|new (?:e-?mail|address|contact)|stops? \w+ing (?!these))"
)
_OUR_MAIL = re.compile(
    r"\b(?<!type )your (?:last )?(?:e-?mails?|messages?|links?|reminders?|letters?|attachments?|domain|terms"
    r"|(?:privacy|_) (?:policy|notice)|name|mailing)\b(?! (?:address|in accord|provider|admin|server|system|outside))"
    r"|^the (?:link|attachment|file|pdf)\b|\bfrom you\b|\bthe (?:file|pdf)\b|\bthe attached\b|\breminders\b"
    r"|\breceipt of this|^(?:this|that) (?:looks|seems|is (?!an? |the |not |from |priv|_))"
    r"|^(?:please )?send (?:us |me )?your\b"
)
_DECLARES = re.compile(
    r"\bthis \w+ (?:serves|confirms|is to|is our|is my|should have|is (?:\w+ )?notice)\b"
    r"|\bthis \w+ (?:as (?:\w+ )?notice|our)\b"
)
_WANTS = re.compile(
    r"\b(?:i|we)(?:'d| would| also| still| do not| don't)? (?:need|want|require|suspect|think|believe|refuse"
    r"|disagree)\b|\b(?:i am|i'm|we are|we're) not\b|\b(?:sent|meant|addressed) (?:to|for) (?:me|us)\b"
    r"|\b(?:call|ring|phone|on|about) me\b|\bplease send (?:me|us) an?\b"
    r"|\b(?:i|we)(?:'ll| will| shall)\b(?! (?:never|not|only|always))"
    r"|\b(?:can|could|would|will) you\b|\b(?:delete|remove|erase) (?:all )?(?:my|our|me|us)\b"
)
_GOES_ON = re.compile(
    r"^\W*(?:also|and|but|so|plus|oh|btw|fyi|by the way|one more|that|only if|subject to|update|urgent|edit)\b"
    r"|\b(?:though|anyway|about this)\W*$"
)
_NO_FIGURE = re.compile(
    r"(?<![\d,.])(?![\d ()-]+\.\d\d\b(?![.-]\d))(?!\d{4}-\d\d-\d\d"
    r"|\d\d?[.-]\d\d?[.-]20\d\d)\+?\d(?:[ ().-]{0,2}\d){6,}"  # a phone
    r"|\b(?:mon|tues?|wed(?:nes)?|thu(?:rs)?|fri|sat(?:ur)?|sun)(?:days?)?\b|\btoday\b|\b24/7\b"
    r"|\bcap(?:ital\b|\. soc).{0,30}|\b20\d\d/\d{3}(?: of \d+ \w+ \d+)?|\b\d\d?[.:]\d\d ?(?:[ap]m|-|to)"
    r"|(?:-|to) ?\d\d?[.:]\d\d\b"
)
_ANY_DAY = date(2024, 1, 1)  # only to ask whether there is a date at all


def has_figures(text: str) -> bool:
    """An amount, a date or an invoice number. Phone numbers and office hours are none."""
    if not re.search(r"\d|tomorrow|next week", text):
        return False
    invoices = any(mention.called_invoice for mention in mentions_in(text))
    text = _NO_FIGURE.sub(" ", without_addresses(text))
    return invoices or bool(sums_in(text) or dates.days_in(text, _ANY_DAY))


def speaks_of_trade(text: str) -> bool:
    return bool(_TRADE.search(text))


def points_at_a_sale(text: str) -> bool:
    """ "The second shipment" or "these charges", or an invoice or a payment in another language."""
    return bool(_POINTS_AT_A_SALE.search(text) or _TRADE_ABROAD.search(without_addresses(text)))


def tells_of_trouble(text: str) -> bool:
    """What is only supposed, as in "if anything looks wrong", is none."""
    return bool(_TROUBLE.search(re.sub(r"\b(?:if|unless)\b[^,;]*", "", without_addresses(text))))


def tells_of_a_change(statement: str) -> bool:
    """ "This address is no longer read"."""
    return bool(_CHANGED.search(statement))


def answers_our_mail(statement: str) -> bool:
    """A notice speaks of "this email", and a customer of "your email"."""
    return bool(_OUR_MAIL.search(statement))


def tells_what_happened(statement: str) -> bool:
    """ "The owner died". What happened to this very mail, or only might have, is no news."""
    return not ITSELF.search(statement) and bool(_HAPPENED.search(_SUPPOSED.sub("", statement)))


def speaks_of_our_dealings(statement: str) -> bool:
    """ "The next order goes elsewhere". "If a mail asks for a payment" speaks of none."""
    asserted = _SUPPOSED.sub("", statement) if re.match(r"if|when|should", statement) else statement
    return speaks_of_trade(asserted) or bool(_DEALINGS.search(asserted))


def speaks_for_its_writer(statement: str) -> bool:
    """ "We need your privacy policy", or "This email serves as notice"."""
    return bool(_WANTS.search(_SUPPOSED.sub("", statement)) or _DECLARES.search(statement))


def _goes_on_from_the_message(statement: str) -> bool:
    """ "Also, the driver is rude"."""
    return bool(_GOES_ON.search(statement))


_MARKS: tuple[Callable[[str], bool], ...] = (
    tells_what_happened,
    tells_of_a_change,
    speaks_of_our_dealings,
    answers_our_mail,
    speaks_for_its_writer,
    _goes_on_from_the_message,
)


def marks_in(statement: str) -> int:
    statement = without_addresses(statement)
    return sum(mark(statement) for mark in _MARKS)


# Small words that tie a sentence to its occasion. Notices use them too, so each counts for little.
_PARTICULARS = (
    re.compile(r"\b(?:I|[Mm]e|[Mm]y)\b"),
    re.compile(r"\b(?:[Tt]he|[Tt]hese|[Tt]hose) (?!same|right|future|world|latest|[\w-]+ of )[a-z]"),
    re.compile(
        r"\b(?:(?:mon|tues|wednes|thurs|fri)day|soon|next|last|until|after|nothing|nobody|none|but|so|because)\b",
        re.IGNORECASE,
    ),
    re.compile(r"\b(?:wir|ich|nous|je|nosotros|podemos|vamos|wij|possiamo|мы)\b", re.IGNORECASE),
)
_CONVERSATION = (
    re.compile(r"\b(?:please|kindly)\b|\?$"),
    re.compile(r"\b(?:it|that|them|he|she|they)\b|(?<!be )(?<!is )(?<!are )(?<!or )\b\w{3,}ed\.$"),
    re.compile(r"\b(?:will|would|should|must)\b"),
)


def is_between_the_parties(text: str) -> bool:
    return bool(
        re.search(r"\b(?:our|your(?! (?:ticket|case|query|request)))\b|\b(?:bitte|uns|merci|favor|leider)\b", text)
    )


def names_particulars(written: str) -> bool:
    return any(word.search(written) for word in _PARTICULARS)


def ties_in(written: str) -> int:
    text = plain(written)
    return sum(bool(word.search(written)) for word in _PARTICULARS) + sum(
        bool(word.search(text)) for word in _CONVERSATION
    )
