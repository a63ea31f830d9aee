"""What a firm puts under every mail besides its disclaimer: its hours, its registration, its rules and its advertising.

Each rule takes one sentence as it was written. These are addressed to any reader, so they may hold a date or a price
that is none of ours:

    Our offices are closed from 24 December to 2 January.      hours
    Our office is closed until further notice.                 news
    Join our webinar on 12 May.                                an invitation
    Join our call on Friday to discuss terms.                  a request
"""

import re
from collections.abc import Callable

from settle.mail.rules import message_marks as marks
from settle.mail.rules.any_reader import WEB, is_for_anyone
from settle.mail.rules.gateway_notices import reports_a_scan
from settle.mail.rules.mentions import plain, sums_in
from settle.mail.rules.office_hours import gives_hours, sends_good_wishes
from settle.mail.rules.publicity import (
    describes_the_firm,
    invites_anyone,
    is_a_row_of_links,
    is_a_slogan,
    is_all_praise,
    states_credentials,
)

_REGISTER = re.compile(
    r"\b(?:hr[ab]|rcs|sire[nt]|kvk|btw|tva|ust-?id\w*|p\.? ?iva|rea|[cn]if|nip|krs|regon|cvr|a[bc]n|nzbn|gstin|cin|cnpj"
    r"|uen|ein|org\.? ?n[ro]|che|lic(?:en[cs]e)?|steuernummer|registro mercantil|amtsgericht"
    r"|firmenbuch)\b\W[^;]{0,30}\d{4}"
    r"|\b(?:sitz der gesellschaft|au capital de|cap\. soc|as trustee for|limited by guarantee)"
)
_STATUTE = re.compile(
    r"\b(?:regulation \(eu\)|2016/679|gdpr|dsgvo|rgpd|hipaa|ferpa|ccpa|popia|cfr|u\.s\.c"
    r"|circular 230|itar|public records?"
    r"|freedom of information|datenschutz\w*|(?:act|directive) (?:of )?(?:19|20)\d\d)\b"
)
_HOUSE_RULES = re.compile(
    r"\b(?:calls\b.{0,30}\b(?:recorded|monitored)|(?:aim|endeavou?r|strive|try) to (?:answer|respond|reply|get back)"
    r"|(?:respond|reply|response|answer)\w*\b.{0,30}\bwithin \w+(?:-\d+)? (?:working |business )?(?:hours|days?)"
    r"|(?:outside(?: of)?|during|in) your (?:own |normal |usual )*(?:work\w* )?(?:hours|day|time)"
    r"|work(?:ing)? flexibl\w+|flexible working"
    r"|when you are (?:back )?at work|allow (?:up to )?\w+ (?:\w+ )?(?:days|hours) for an? (?:response|reply)"
    r"|in the subject line"
    r"|in the order (?:they are )?received|your privacy|(?:be|go|think|stay) green|if i(?:'m| am) (?:not available"
    r"|unavailable|away|out)"
    r"|(?:time|when it) (?:that )?(?:suits|works for)|large print|(?:another|alternative|accessible) format|braille"
    r"|welcome correspondence|(?:abus\w+|threatening)\b.{0,40}\btolerated|zero.tolerance|without abuse"
    r"|deserves? respect"
    r"|gifts or hospitality|(?:drafted|written|generated) (?:with|by|using)\b.{0,20}\bai\b"
    r"|receiving this (?:\w+ )?because"
    r"|(?:quot(?:e|ation)s|prices|estimates) (?:are )?(?:valid|exclude|subject|exclusive)|archived|retention"
    r"|(?:all )?(?:purchases|sales|orders|dealings|business) (?:is|are) (?:\w+ )?(?:governed|subject|conducted"
    r"|undertaken)"
    r"|terms of (?:business|sale|purchase) apply|service of (?:legal )?(?:proceedings|documents|process)"
    r"|never ask (?:you )?for|before (?:you )?(?:ink|print)\w*|need to print|umwelt|ausdruck\w*"
    r"|imprim\w+|stampa\w+|sheet of paper)"
)
_TO_ANY_SUPPLIER = re.compile(
    r"\b(?:suppliers?|vendors?|invoices|statements|remittances|queries|[ei]nquiries|questions|e-?invoic\w+"
    r"|^payments (?=are (?:made|issued|run|processed))|(?:payment|invoice) (?:status|runs?)"
    r"|standard (?:payment )?terms|(?:every|each|an|one) invoice|no po\b"
    r"|this (?:mailbox|inbox))"
)
_A_PROCEDURE = re.compile(
    r"\b(?:portal|coupa|ariba|tungsten|peppol|self.service|online|help ?(?:cent\w+|desk)|pdf|purchase order"
    r"|po (?:number|ref)"
    r"|hub|standard|paper|duplicate invoices|(?:must|should) (?:always )?(?:quote|show|include|carry|reference|state"
    r"|bear)"
    r"|without an? (?:valid )?(?:po|order)|no pay\b|(?:every|each) \w+|weekly|monthly|fortnightly|\w+days\b"
    r"|sent (?:here|to this)|queries only"
    r"|(?:ap|accounts?|invoic|payable|statement|vendor|supplier|finance|billing|purchas|quer|remit|help"
    r"|support)[\w.-]*@)"
)
_OF_OUR_OWN_INVOICES = re.compile(
    r"\b(?:th(?:e|ese|ose|is|at)|both|two|open|outstanding) invoices?\b(?! (?:status|number|date))"
    r"|^(?:\w+ )?your (?:invoices?|statements?)"
    r"|\b(?:i|me|my|new|addressed to|made out|effective|starting|moving|moved|changing|cop(?:y|ies)"
    r"|not in|yet|still|need|on\W*$"
    r"|before any)\b|^from\b|^this one"
)


def _cites_a_register(written: str, text: str) -> bool:
    """ "Amtsgericht Stuttgart HRB 12345". A firm's share capital is no amount of ours."""
    return bool(_REGISTER.search(text)) and not (marks.CLAUSE.search(text) or marks.marks_in(text))


def _cites_a_statute(written: str, text: str) -> bool:
    """ "Data is processed under Regulation (EU) 2016/679 of 27 April 2016"."""
    asks = re.search(r"\b(?:i|me|my|please|request|demand|hereby|we(?! (?:process|hold|handle|comply)))\b", text)
    return bool(_STATUTE.search(text)) and not asks and is_for_anyone(text) and not sums_in(text)


def _states_a_house_rule(written: str, text: str) -> bool:
    """ "Calls may be recorded", or "I don't expect a reply outside your own hours"."""
    rest = re.sub(
        r"the order (?:they are )?received|\b(?:a|any) supplier's invoice|\b(?:i am|i'm|we are) (?:sending|writing"
        r"|emailing)",
        "",
        text,
    )
    demands = re.search(
        r"^(?:please )?(?:reply|respond|answer|send)\b(?!.*suits)|\b(?:you must|we expect|i expect)\b", text
    )
    return bool(_HOUSE_RULES.search(text)) and not (demands or marks.has_figures(text)) and is_for_anyone(rest)


def _reports_a_scan(written: str, text: str) -> bool:
    """ "Scanned for viruses. No threats were found"."""
    return reports_a_scan(text) and bool(re.search(r"threat|virus|malware", text))


def _instructs_any_supplier(written: str, text: str) -> bool:
    """ "Invoices must quote a purchase order", which holds for every supplier and always has."""
    general = _TO_ANY_SUPPLIER.search(text) and (_A_PROCEDURE.search(text) or WEB.search(text))
    undated = re.sub(r"\b\d\d?(?:st|nd|rd|th)\b(?=.*\b(?:each|every) month)|\d+ days|end of (?:the )?month", "", text)
    if not general or _OF_OUR_OWN_INVOICES.search(text) or marks.has_figures(undated):
        return False
    rest = re.sub(
        r"^did you know|(?<=returned )unpaid|\b(?:avoid|prevent|in|cause|be|will|may) (?:\w+ )?delay\w*", "", text
    )
    news = (marks.tells_what_happened, marks.tells_of_a_change, marks.tells_of_trouble, marks.points_at_a_sale)
    return not any(tells(rest) for tells in news)


def _points_any_supplier_to_a_site(written: str, text: str) -> bool:
    """ "Suppliers can check payment status at portal.alder.example"."""
    to_all = re.search(r"\b(?:suppliers?|vendors?|status)\b", text) and (WEB.search(text) or "portal" in text)
    return bool(to_all) and not re.search(r"\b(?:must|need|have to)\b", text) and _instructs_any_supplier(written, text)


def _says_whom_to_reach(written: str, text: str) -> bool:
    """ "For urgent matters, call the main office on 555-0100"."""
    for_a_topic = re.match(
        r"for (?!the|this|that|these|your|now)[\w ,/&-]{3,50}?\b(?:call|ring|phone|contact|e-?mail|visit|write)\b", text
    )
    gives_a_way = re.search(r"\w@\w|\d(?:[ ().-]{0,2}\d){6}", text) or WEB.search(text)
    directions = text[for_a_topic.end() :] if for_a_topic else ""
    is_standing = not (marks.has_figures(text) or marks.tells_of_a_change(text) or marks.tells_of_trouble(text))
    return bool(for_a_topic and gives_a_way) and is_standing and is_for_anyone(directions) and " me" not in directions


Kind = Callable[[str, str], bool]
_ANYWHERE_BELOW: tuple[Kind, ...] = (
    gives_hours,
    sends_good_wishes,
    _cites_a_register,
    _cites_a_statute,
    invites_anyone,
    states_credentials,
    _states_a_house_rule,
    _reports_a_scan,
    is_a_row_of_links,
    is_all_praise,
    _points_any_supplier_to_a_site,
)
# Next to the message, these could as well be the customer's reason for not paying.
_ONLY_BELOW_A_SIGNATURE: tuple[Kind, ...] = (
    _instructs_any_supplier,
    _says_whom_to_reach,
    describes_the_firm,
    is_a_slogan,
)


def is_standing_text(written: str, *, signed: bool) -> bool:
    """`signed` is for a sentence that stands below a signature."""
    text = plain(written)
    return any(kind(written, text) for kind in _ANYWHERE_BELOW + _ONLY_BELOW_A_SIGNATURE * signed)
