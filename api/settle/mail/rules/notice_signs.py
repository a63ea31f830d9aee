"""How much a text looks like a notice that is added to every mail: by what it is about, and by its form.

A notice speaks of the mail that carries it, of what always holds, or of the firm. Its words are only hints, so the
signs of form count beside them, and those need no list: a label, a frame, a link, another language.
"""

import re

from settle.mail.rules.mentions import plain

_A_MAIL = (
    r"(?:e?-?mail|messag|mensa[jg]|communicat|transmi|correspondence|nachricht|courriel|correo|bericht|mejl|meddel"
    r"|wiadomo|viesti|e-posta|comunica[czç]|сообщени|письм)\w*"
)
_THIS = r"(?:this|these|the following|cet?|diese[rs]?|est[ae]|quest[ao]|dit|deze|de[nt]+[ae]|ta|tämä|tento|bu|это)"
ITSELF = re.compile(
    rf"\b{_THIS} (?:is an? )?(?:[\w-]+ )?(?:{_A_MAIL}\b(?! address)|sender|person|footer)"
    r"|\b(?:receiv\w+|sending) this\b"
    r"|(?:この|本|外部|此|社外)(?:からの|電子|电子)?(?:メール|邮件|郵件)|(?:본|이|외부) ?(?:메일|이메일)"
)
# What notices are about. A message about an invoice seldom has one of these, and hardly ever two.
_NOTICE = re.compile(
    # where the mail came from, and what may be in it
    r"\be[sx]t[eé]r[ni]\w*|\boutside\b|\boriginat\w+|\bsenders?\b|\b(?:un)?trust\w*|\brecogni[sz]\w*|\bunverified"
    r"|\b[ck]li(?:c?k|c\b|qu)\w*|\bphish\w*|\bsuspicio\w+|\bun(?:expected|usual|solicited)\b|\bquarantin\w+"
    r"|\bmal(?:ware|icious)|\bvirus\w*|\bscann(?:ed|ing)\b|\bcautio\w*|\b(?:beware|wary|vigilan\w+)\b|\bencrypt\w*"
    r"|\bcredentials|\bpasswor[dt]\w*|\blog-?in\b|\bspoof\w*|\bimpersonat\w+|\bcyber\w*|\bfraud\w*|\bscam\w*"
    r"|\b(?:often|usually) (?:get|receive)\b|\battackers?\b|\bcriminals?\b|\bafzender|\bexpéditeur|\babsender"
    r"|\belectronic signature|\b(?:be bound|concluded)\b|\b(?:person|individual|entity|party) named|\bnamed (?:person"
    r"|above)"
    r"|\bvorstand|\baufsichtsrat|\balgemene voorwaarden|\bconditions générales|\bgeschäftsbedingungen"
    r"|\bremitente|\btrade ?marks?\b|\b(?:trading|standard|general) conditions|\bauthority to\b|\bjunk\b|\bfooter\b"
    r"|\bempfänger|\bby accident|\bnot (?:meant )?for you\b|\bthe right person|\bintercept\w+|\bp[eoa]r (?:error"
    r"|errore|erreur|engano)\b|\birrtüml\w+|\briservat\w+"
    # whom it is for, and what they may do with it
    r"|\b[ck]onfiden[tcz]i(?!ally)\w+|\bvertraulich\w*|\bprivileg\w+|\bproprietary|\bintended\b|\bmeant (?:\w+ )?for\b"
    r"|\baddress?(?:ee|at)\w*|\brecipients?\b|\bdestinat[aá][ir]\w+|\bunauthori[sz]ed|\bprohibit\w+|\bunlawful"
    r"|\bdisclos\w+|\bdisseminat\w+|\b(?:in error|by mistake|mistakenly)\b|\bdisclaim\w+|\bliab(?:le|ility)"
    r"|\bviews\b|\bopinions?\b|\b(?:un)?monitor\w*|\bprivacy|\bgdpr\b|\b(?:personal data|data protection)\b"
    r"|\bcopyright|©"
    r"|\breserved\b|\bbind(?:s|ing)?\b|\bconstitutes?\b|\bclassifi\w+|\b(?:do not|don't) reply"
    r"|\bautomatically generated"
    r"|\bunsubscribe (?:here|from|at)"
    # who the firm is, and when it works
    r"|\bregist(?:ered|ration)\b|\bincorporated\b|\bregulated\b|\btrading (?:name|as|style)\b"
    r"|\bterms (?:and|&) conditions|\b(?:company|vat|charity|reg\.?) (?:no|number|reg)\w*|\bhandelsregister"
    r"|\bgeschäftsführ\w+|\bsi(?:ret|ren|ège)\b|\benvironment\w*|\bprint(?:ing)?\b|\btrees?\b|\bplanet\b|\bthink green"
    r"|\b(?:office|working|opening|business) (?:hours|days?|pattern)\b|\boffices? (?:is|are) open"
    r"|\bwork (?:on )?(?:mon|tue|wed|thu|fri|part.time)"
    r"|\b(?:follow|visit|find|like|join|connect with) us (?:on|at)\b|\bcareers\b|\bhiring\b|\baward\w*|\bproud\w*"
    r"|\bnewsletter"
)
# What notices speak of in passing. These bear one another out.
_PASSING = re.compile(
    rf"\b{_A_MAIL}|\battach\w+|\blinks?\b|\bfiles\b|\bcontents?\b|\binformati\w+|\borgani[sz]a\w+|\bsource\b"
    r"|\bnetwork\b|\binternet\b|\bdomain\b|\baddress(?:es)?\b|\bgateway\b|\bfilter\b|\bscreen\b|\brepl(?:y|ies)\b"
    r"|\bsafe\w*|\bsecur\w+|\bprotect\w+|\bspam\b|\bwarning\b|\balert\b|\bprecautions?|\bcare(?:ful)?\b|\bharm\w*"
    r"|\bdelet\w+|\bdestroy|\bnotif\w+|\breport\w*|\bverif\w+|\bgenuine|\blegitima\w+|\bauthentic\w*|\bdoubt\b|\bunsure"
    r"|\b(?:help|service) ?desk|\bresponsib\w+|\bwarrant\w*|\bguarantee\w*|\bauthor\b|\bemployees?\b|\bstaff\b"
    r"|\bdistribut\w+|\bcopying|\bforward\w*|\brel(?:y|iance)\b|\bpolic(?:y|ies)\b|\bnotice\b|\bpaper\b|\bdata\b"
    r"|\brespon(?:d|se)\b|\b(?:sent|received|comes?|came|coming) (?:by|from)\b|\binstructions\b|\bpersonal\b"
    r"|\bprivate\b|\bsensitiv\w+|\brestricted\b|\binternal\b|\bon request\b|\bthird.party\b"
)
LINK = re.compile(r"\bwww\.|\bhttps?:|\bwebsite\b|\w\.[a-z]{2,}/\w|\w@\w")
_ALWAYS = re.compile(
    r"\b(?:may|any\w*|never|always|every|unless|such|(?:if|when|before|should) (?:you|this|it)|do not|don't"
    r"|since \d{4}|(?:mon|tues|wednes|thurs|fri|holi)days)\b"
)
# "Calls may be recorded" and "Alder is accredited" are about no one occasion, as "The call was recorded" is.
_BARE_SUBJECT = re.compile(r"(?!(?:the|this|that|these|those|it|they|we|you|both|there)\b)\w+ (?:is|are|may|does) ")
_LABEL = re.compile(r"^\W*(?:[^\W\d]+(?:[ -][^\W\d]+){0,3} ?(?::|!| - )|[^\Wa-z\d]{3,}\b(?! [a-z]))")
_FRAME = re.compile(r"^(?:[\[<【|]|[*=#>!~_-]{2}|[\u2600-\u27bf\U0001f300-\U0001faff])|(?:[\]>|]|[*=#<~_-]{2})$")
_A_NAME = re.compile(r"[\w,:|] [A-Z][A-Za-z]")  # a capital inside a sentence
_A_LONG_NAME = re.compile(r"\b(?!(?:The|Our|Your?|This|If|On) )[A-Z][a-z]+ [A-Z][A-Za-z]")  # notices name the firm
_ENGLISH = re.compile(r"\b(?:the|an|and|is|of|to|you|your|this|that|with|from|for|are|not|it|be|please|our|will)\b")
FEWEST_WORDS_FOR_FORM = 6  # in less, a capital or a "never" shows nothing
FEWEST_FOREIGN_WORDS = 8
WORDS_OF_A_LONG_NOTICE = 20
MOST_IN_PASSING = 4


def weight_of_topic(text: str) -> int:
    """For `plain` text. Speaking of this very mail counts two, as does a link or a notice's word."""
    strong = len(set(_NOTICE.findall(text))) + bool(ITSELF.search(text)) + bool(LINK.search(text))
    return 2 * strong + min(len(set(_PASSING.findall(text))), MOST_IN_PASSING)


def has_a_notices_subject(text: str) -> bool:
    return bool(_NOTICE.search(text) or ITSELF.search(text))


def weight_of_form(written: str) -> int:
    """For text as it was written, with its capitals. Each sign counts one."""
    text = plain(written)
    words, on_topic = len(text.split()), weight_of_topic(text)
    set_off = bool(_LABEL.match(written)) + len(_FRAME.findall(written))
    if words < FEWEST_WORDS_FOR_FORM and not on_topic:
        return MOST_IN_PASSING if re.fullmatch(r"\[[A-Z -]+\]", written) else 0  # a marking, such as [OFFICIAL]
    if words >= FEWEST_FOREIGN_WORDS and not _ENGLISH.search(text):
        return set_off + bool(set_off or on_topic)  # its marks cannot be seen, so the language alone is not enough
    names = bool(_A_NAME.search(written)) + bool(_A_LONG_NAME.search(written))
    general = speaks_of_always(text) + bool(_BARE_SUBJECT.match(text))
    return set_off + names + general + (words >= WORDS_OF_A_LONG_NOTICE)


def is_foreign(text: str) -> bool:
    """It has none of the small words that English cannot do without."""
    return not _ENGLISH.search(text) and (len(text.split()) >= FEWEST_FOREIGN_WORDS or not text.isascii())


def speaks_of_always(text: str) -> bool:
    return bool(_ALWAYS.search(text))


def is_framed(written: str) -> bool:
    """Set off at both ends, as "[Internal use]" is."""
    return len(_FRAME.findall(written)) == 2
