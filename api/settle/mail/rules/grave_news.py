"""Word of insolvency or lawyers, in `plain` text of the languages that Settle writes in.

These words hold reminders until a person lifts the hold. Other wording still reaches a person, as a sentence that
nothing accounts for, and holds them ten days.
"""

import re

_OFFICERS = r"(?<!system )(?<!portal )(?<!office )(?<!account )(?<!accounts )(?:administrator|receiver)s?\b"
_THE_FIRM = r"(?:company|business|firm|partnership)"
_PROCEDURES = (
    r"bankr[ou]|insolven|liquidat(?!ed damages)|receivership|examinership|business rescue|judicial management"
    r"|(?:chapter|ch\.?)[ -]?(?:7|11|13|15|seven|eleven|thirteen)\b|sub-?chapter (?:v|5)\b|debtor.in.possession"
    r"|(?:into|(?<!work )(?<!mba )(?<!degree )in|enter(?:s|ed|ing)?|under|for(?= administration[.,])|voluntary)"
    r" (?:(?:external|special|judicial) )?administration\b(?! of)|administration (?:order|proceedings)"
    r"|(?:creditors?'?|voluntary) (?:meeting|protection|arrangement)|deed of company arrangement"
    r"|(?:benefit|meeting) of (?:\w+ )?creditors|protection from (?:\w+ )?creditors"
    r"|(?<!cpa, )c\.?v\.?[al]\b|(?:in|into|entered) an iva\b|ccaa\b|automatic stay|proof of (?:claim|debt)"
    r"|(?:a|statutory) moratorium (?:is|has|was|applies)"
)
_WHO_TAKES_OVER = (
    rf"(?:the|a) trustee\b|{_OFFICERS}[^.]{{0,30}}\b(?:appointed|called in)"
    rf"|(?:appoint\w*(?: \w+){{0,2}}|call\w* in(?: the)?|hands of(?: the)?|joint|official) {_OFFICERS}"
    r"|the (?:administrators|receivers)\b(?! of (?:our|the|your) (?:portal|system))|restructuring practitioner"
)
_THE_END_OF_TRADE = (
    rf"wound up\b|winding[- ]up|wind(?:ing)? (?:up|down) (?:the|our) {_THE_FIRM}"
    rf"|{_THE_FIRM} (?:\w+ ){{1,2}}(?:dissolved|struck off)"
    r"|(?:ceased|stop(?:s|ped)|no longer) trading\b(?! (?:as|under|with|from))"
    r"|(?:gone|going|went) (?:bust|out of business)"
)
_IN_OTHER_LANGUAGES = (
    r"redressement|faillite|failliet|sauvegarde judiciaire|procédure (?:de sauvegarde|collective)"
    r"|cessation des? paiements|dépôt de bilan|konkurs|zahlungsunfähig|schutzschirm|concurso de acreedores|preconcurso"
    r"|concursal|quiebra|liquidación (?:judicial|de la (?:empresa|sociedad))|en liquidación|suspensión de pagos"
)
INSOLVENCY = re.compile(rf"\b(?:{_PROCEDURES}|{_WHO_TAKES_OVER}|{_THE_END_OF_TRADE}|{_IN_OTHER_LANGUAGES})")
_LAWYERS = re.compile(
    r"\b(?:lawyers?|attorneys?(?![- /]+(?:client|work))|solicitors?(?![- /]+(?:client|regulation))|counsel"
    r"|avocats?|\w*anw[aä]lt\w*|abogad[oa]s?|(?:to|in|the) courts?|(?:to|will) sue|ceased? \w+|harass\w*)\b"
)
# By itself the word also heads a disclaimer, and names a holiday or a company's registered name.
_LEGAL = re.compile(
    r"(?<!aviso )\blegal\b(?! (?:name|entity|holiday|disclaimer|notice ?(?::|$)|privilege|information|statement))"
)
_DISCLAIMS = re.compile(
    r"\bthis (?:e-?mail|message|communication)\b.{0,60}\b(?:not|no)\b|\bnothing in\b|\bnot?\b.{0,80}\bby e-?mail"
)


def tells_of_lawyers(text: str) -> bool:
    """A disclaimer's "this email is not legal advice" does not."""
    said = (sentence for sentence in re.split(r"(?<=[.!?]) ", text) if not _DISCLAIMS.search(sentence))
    return bool(_LAWYERS.search(text)) or any(map(_LEGAL.search, said))
