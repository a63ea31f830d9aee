"""What notices are about, in `plain` text. These words are hints: each adds weight, and none decides."""

import re

_A_MAIL = (
    r"(?:e?-?mail|messag|mensa[jg]|communicat|transmi|correspond|conversation|nachricht|courriel|correo|bericht|mejl"
    r"|meddel|wiadomo|viesti|e-posta|comunica[czç]|сообщени|письм)\w*"
)
_THIS = r"(?:this|these|the following|cet?|diese[rs]?|est[ae]|quest[ao]|dit|deze|de[nt]+[ae]|ta|tämä|tento|bu|это)"
ITSELF = re.compile(
    rf"\b{_THIS} (?:is an? )?(?:[\w-]+ )?(?:{_A_MAIL}\b(?! address)|sender|person|foot\w+|ticket|request|domain)"
    r"|\b(?:receiv\w+|sending) this\b|^the following\b|\byour (?:ticket|case|query|request)\b"
    r"|\b(?:ticket|request|case)(?: number| id)?\W+[a-z-]{0,4}\d{4}"
    r"|(?:この|本|外部|此|社外)(?:からの|電子|电子)?(?:メール|邮件|郵件)"
    r"|(?:본|이|외부) ?(?:메일|이메일)"
)
_MAIL_SECURITY = (
    r"e[sx]t[eé]r[ni]|outside|originat|senders?\b|(?:un)?trust|recogni[sz]|unverified|[ck]li(?:c?k|c\b|qu)|phish|hover"
    r"|suspicio|unexpected|unusual|unsolicited|quarantin|malware|malicious|(?:anti)?virus|ransomware|scann|threats?\b"
    r"|cautio|beware|vigilan|encrypt|credentials|passwor[dt]|spoof|impersonat|cyber"
    r"|(?:payment |invoice )?(?:fraud|scam)|this line|do you know (?:who|this)"
    r"|never ask|graymail|bulk mail|attacker|criminal|spam|intercept"
    r"|(?:often|usually) (?:get|receive)|(?:were|weren't) (?:you )?(?:not )?expecting|mfa\b|junk|rewrit|spf\b|dkim"
    r"|dmarc|tls\b|browser|gift card|qr code|afzender|expéditeur|absender|remitente"
)
_DISCLAIMERS = (
    r"[ck]onfiden[tcz]i(?!ally)|vert?r[aeo]u\w*li|riservat|privileg|proprietary|intended|meant (?:\w+ )?for\b"
    r"|address?(?:ee|at)|recipient|empfänger|destinat[aá][ir]|unauthori[sz]ed|prohibit|unlawful|disclos|disseminat"
    r"|in error|by (?:mistake|accident)|(?:right|named) person|person named|rgpd|p[eoa]r (?:error|erreur|engano)"
    r"|irrtüml|disclaim|liab|views\b|opinion|(?:un)?monitor|privacy|gdpr|datenschutz|personal (?:data|information)"
    r"|data protection|copyright|trade ?mark|reserved|bind|bound\b|constitute|(?:un)?classifi|(?:do not|don't) reply"
    r"|automat|subject line|unsubscribe|preferences|opt out|archived|be recorded|omissions"
    r"|(?:electronic|email) signature|without notice|public record|legal proceedings|e&oe"
    r"|(?:trading|standard|general|and|&) conditions|voorwaarden|conditions générales|geschäftsbedingungen"
)
_THE_FIRM = (
    r"regist(?:ered|ration)|incorporated|regulated|part of the \w+ group"
    r"|trading (?:name|as|style)|(?:company|vat|charity|reg\.?) n[ou]"
    r"|handelsregister|geschäftsführ\w+:|vorstand|certified|accredited|licensed|iso ?\d{4}|award|winner|voted"
    r"|shortlisted|employer|code of conduct|net.zero|(?:family|employee|\w+ly)[ -]owned|proud|traditional \w+|unceded"
    r"|homelands|ancestral|treaty|hospitality|discriminat|ranked|modern slavery|equal opp|environment|print(?:ing)?\b"
    r"|imprim|umwelt|trees?\b|planet|green\b|recycl|sustainab|carbon|paperless|responsibly"
    r"|(?:office|work\w*|opening|business|of) (?:hours|days?|pattern)|flexibl|abus|tolerat|ethic|anonymous"
)
_ADVERTISING = (
    r"(?:follow|visit|find|like|join|meet|see|rate|connect with) us (?:on|at|in)\b|careers|hiring|newsletter|subscribe"
    r"|blog|podcast|webinar|brochure|openings|vacanc|sponsor|sign up|ask (?:about our|for a quote)"
    r"|(?:see you|meet the team) at(?! \d)|free delivery on|shop (?:now|online)|discover|a (?:\w+ )?review"
    r"|rate (?:the|this|our|my)\b|a friend|our (?:latest|mission)|catalog|expo\b|booth|showroom|survey|feedback"
    r"|linkedin|facebook|instagram|youtube|trustpilot|donat|(?:learn|read|find out) more"
    r"|(?:powered|delivered|protected|secured) by|how (?:did|am|are) (?:we|i) do(?:ing)?(?: today)?\??"
    r"|how (?:i'm|we're) doing|was this (?:\w+ )?helpful\??|on teams|(?:our|the) (?:\w+ )?app\b|besuchen sie|folgen sie"
    r"|suivez|découvrez|síg[au]\w*nos"
)
_OF_MAIL = re.compile(rf"\b(?:{_MAIL_SECURITY})")
_SUBJECTS = re.compile(rf"\b(?:{_MAIL_SECURITY}|{_DISCLAIMERS}|{_THE_FIRM}|{_ADVERTISING})|©", re.IGNORECASE)
# Customers use these words too, so they count for less.
_IN_PASSING = re.compile(
    rf"\b(?:{_A_MAIL}|attach|links?\b|files\b|images|content|informati|organi[sz]a|source|network|internet|system"
    r"|domain|address(?:es)?\b|gateway|filter|server|screen|repl(?:y|ies)|safe|secur|protect|alert|precaution|care|harm"
    r"|delet|destroy|notif|report|verif|genuine|legitima|authentic|doubt|unsure|(?:help|service) ?desk|responsib"
    r"|warrant|guarantee|author|employee|staff|co-?worker|colleague|distribut|copying|forward|rel(?:y|iance)\b|polic"
    r"|paper\b|data\b|respon[ds]e?\b|(?:sent|received?|comes?|came) (?:\w+ )?(?:by|from)\b|personal|private|sensitiv"
    r"|restricted|internal|on request|third.party|laws?\b|ticket|comment|online|web|download|reference|wr(?:ote|itten)"
    r"|in writing|subject to our|member|electronic|terms\b|format|language)"
)
_PRAISE = re.compile(
    r"\b(?:quality|precision|excellen|innovat|integrity|reliab|expert|speciali[sz]|solution|partner\b|leading|finest"
    r"|world|together|matters|ideas|under one roof|passion|pride|craft|buil[dt]|engineer|safety|communit"
    r"|every\w* (?:day|time|life)|great \w+|committed|value|mission|respect|support|free\b"
    r"|(?:since|est\.|established) \d{4}|celebrat|made in|serving|divers)"
)
DISOWNS = re.compile(r"\b(?:not?|cannot)\b.{0,30}\b(?:liab|responsib)")
SUBJECT, IN_PASSING, MOST_IN_PASSING = 3, 2, 4


def weight_of_topic(text: str) -> int:
    return SUBJECT * count_subjects(text) + _weight_in_passing(text)


def weight_of_mail(text: str) -> int:
    """Without what only a firm would say of itself."""
    return SUBJECT * len(set(_OF_MAIL.findall(text))) + _weight_in_passing(text)


def _weight_in_passing(text: str) -> int:
    return IN_PASSING * (min(len(set(_IN_PASSING.findall(text))), MOST_IN_PASSING) + bool(ITSELF.search(text)))


def count_subjects(text: str) -> int:
    return len(set(_SUBJECTS.findall(text)))


def has_a_notices_subject(text: str) -> bool:
    return bool(_SUBJECTS.search(text))


def without_subjects(text: str) -> str:
    """Each becomes a word with no meaning."""
    return re.sub(r"\0\w*", "_", _SUBJECTS.sub("\0", text))


def advertises(text: str) -> bool:
    return bool(praises(text)) or invites(text)


def invites(text: str) -> bool:
    return bool(re.search(rf"\b(?:{_ADVERTISING})", text))


def praises(text: str) -> int:
    """In how many ways, up to two."""
    return min(len(set(_PRAISE.findall(text))), 2)
