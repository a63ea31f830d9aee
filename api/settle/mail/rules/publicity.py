"""What a firm says to advertise itself. Each rule takes a sentence, and its `plain` form."""

import re

from settle.mail.rules import message_marks as marks
from settle.mail.rules.any_reader import WEB, is_for_anyone
from settle.mail.rules.mentions import plain, sums_in, without_addresses

_INVITES = re.compile(
    r"(?:^|[:,-] |\b(?:please|and|or|to|can) )(?:visit|follow|see|read|download|join|discover|explore|subscribe|rate"
    r"|sign up"
    r"|check (?:us )?out|learn|find|book|schedule|watch|shop|meet|like|connect|stay connected|ask (?:us )?about"
    r"|tell us|leave"
    r"|try|listen|scan|browse|view|take|come|get|refer|share|register|apply|save|donate|support|give|help|catch|request"
    r"|create|chat|hear|tune|don't miss|let us know how|review|order|go|keep up|manage|update|call|sponsor|tell|ask"
    r"|have you (?:seen|tried|heard))\b"
)
_PUBLICITY = re.compile(
    r"\b(?:web ?site|blog|podcast|webinars?|newsletter|brochure|catalog(?:ue)?|white ?paper|e-?book|case stud\w+"
    r"|videos?"
    r"|app|survey|feedback|a review|testimonials?|careers?|jobs|openings|vacanc\w+|open (?:roles|positions|house|day)"
    r"|hiring"
    r"|expo|exhibition|trade (?:show|fair)|conference|summit|booth|(?:stand|hall) \w?\d+|showroom|(?:product )?range"
    r"|products|collection(?= at| now| online)|demo|tour|story|news|updates|offers|deals|sale|promo\w*|coupon|inbox"
    r"|here(?=\W*$)|a quote today|about our \w+"
    r"|a friend|free|linkedin|facebook|instagram|twitter|youtube|tiktok|trustpilot|google|yelp|social media|teams"
    r"|(?:find out|learn|read|see) more|paperless|our new online|e-billing|signature|preferences"
    r"|fundrais\w+|(?:my|our) (?:service"
    r"|calendar)"
    r"|(?:a meeting|time) with me|a meeting\W*$|this reply|my name|(?:ethics|hot|help) ?line|(?:how|what) (?:we"
    r"|i)(?:'m|'re| are| am)? d\w+)\b"
)
_PUBLICITY_ABROAD = re.compile(
    r"(?:besuchen sie|folgen sie|entdecken sie|abonnieren sie|jetzt|suivez|retrouvez|découvrez|rejoignez|visitez"
    r"|síg[au]\w*nos|visít\w+nos|visite|descubr[ae]|seguici|scopri|volg ons|bezoek|siga-nos)\b"
)
_ANNOUNCES = re.compile(
    r"\b(?:(?:we're|we are|now|is) (?:hiring|recruiting|exhibiting)(?! an? (?:firm|law|coll|consult|advis))|^new[:!]"
    r"|^now (?:shipping|open|offering|available|serving|booking|stocking)|^free (?:delivery|shipping|quotes?"
    r"|estimates?) "
    r"|was this (?:\w+ )?(?:helpful|useful)|^let us know: \W+$|(?:is|are) (?:out now|now (?:out|live|online"
    r"|available)|online)"
    r"|(?:spring|summer|autumn|fall|winter|flash) sale|\d+% off (?:all|your (?:first|next)|every|select)|coming soon"
    r"|introducing"
    r"|we have (?:openings|vacancies)|(?:value|welcome|love) your (?:feedback|opinion)|your (?:feedback"
    r"|opinion) matters"
    r"|how (?:did|am|are|was) (?:we|i|my|our) (?:do|doing|service)\b(?: today)?\?)"
)
_CREDENTIALS = re.compile(
    r"\b(?:certified|accredited|iso ?\d{4,5}|award\w*|winners?|shortlisted|finalist|voted"
    r"|named (?:one|a|among)|ranked|rated"
    r"|top \d+"
    r"|(?:member|signatory|sponsor|supporter|partner)s? (?:of|to)|employer|(?:place|places) to work|b corp\w*|licensed"
    r"|(?:family|employee|wom[ae]n|veteran|minority|locally|independently)[ -](?:owned|run)|celebrating"
    r"|est(?:ablished|\.) (?:in )?\d{4}"
    r"|(?:serving|supplying|making|building)\b.{0,60}\b(?:since|years)|trusted (?:by|since|for)|made in"
    r"|carbon.(?:neutral|footprint)"
    r"|net.zero"
    r"|sustainab\w+|renewable|recycl\w+|landfill|charity (?:of|partner)|our (?:core )?(?:mission|vision|values"
    r"|purpose)|workplace|member [a-z]+\.?$"
    r"|homelands?|(?:protected|secured) by|plants? a tree|for charity|diversity|inclusi(?:on|ve)"
    r"|modern slavery|code of conduct|prompt payment code|traditional (?:owners|custodians|lands?|territor\w+)"
    r"|unceded|elders"
    r"|ancestral|powered by|a (?:division|subsidiary|member) of|(?<!now )part of (?:the )?\w+ (?:group|family)"
    r"|treaty \d+)\b"
)
_PRAISE = re.compile(
    r"\b(?:quality|precision|excellen\w+|innovat\w+|integrity|trust\w*|reliab\w+|expert\w*|speciali[sz]\w+|solutions?"
    r"|partners?"
    r"|leading|leaders?|finest|premier|world|future|tomorrow|together|passion\w*|pride|proud\w*|crafts?\w*|built"
    r"|engineer\w+"
    r"|deliver(?:ing|ed)|powering|empower\w+|connecting|helping|making|keeping|driving|shaping|bringing|smarter"
    r"|safety|care|family"
    r"|success|performance|communit\w+|count on|one roof|every (?:day|time)|we (?:make|build|move|keep|bring|help)"
    r"|since \d{4}"
    r"|reuse|green|inspir\w+|possible|perfect\w*|matters|simpl\w+|dependable|fresh|heart|great|ideas?|people|covered"
    r"|better|beyond|life|home)\b"
)
_NO_SLOGAN = re.compile(
    r"\b(?:i|me|my|not|no|never|nothing|but|if|please|must|should|need\w*|expect\w*|these|those|this|that|it|is|are"
    r"|has|have|will|can't|cannot|\w+n't|too|another|reminder|less|lack\w*|low)\b|\?|^the\b|\d(?<!since \d)(?<!\d\d)"
)
LONGEST_SLOGAN = 12  # words


def invites_anyone(written: str, text: str) -> bool:
    """ "Listen to our podcast", or "Visit us at www.alder.example"."""
    said = re.sub(r"^\W+", "", without_addresses(text, "@"))
    just_to_look = WEB.search(text) and not re.search(r"\b(?:the|your|my|this|these|it)\b|\bour (?!new|latest)", said)
    an_event = re.search(
        r"\b(?:[Vv]isit|[Ss]ee|[Mm]eet|[Jj]oin|[Ff]ind|[Cc]atch) (?:us|you(?= at [A-Z]{3})|(?:the|our) team) (?:at"
        r"|in) (?:the )?[A-Z]",
        written,
    )
    invites = _INVITES.search(said) and (_PUBLICITY.search(said) or just_to_look or an_event)
    links_to_publicity = WEB.search(text) and _PUBLICITY.search(said)
    abroad = _PUBLICITY_ABROAD.match(said)
    if re.search(
        r"\byour (?!first|next|seat|place|spot|inbox|own|free|quote|feedback|opinion|pod|exp|pref|copy|fav)|\battached",
        said,
    ):
        return False
    return bool(invites or links_to_publicity or abroad or _ANNOUNCES.search(said)) and is_for_anyone(
        text, advertises=True
    )


def is_a_hook(written: str) -> bool:
    """What leads up to an invitation: "Happy with our service?", or "Our catalog has arrived"."""
    text = plain(written)
    asks_anyone = text.endswith("?") and not re.match(
        r"why|who|where|when|what|can|could|will|would you (?!like)", text
    )
    rest = re.sub(r"your (?:problem|issue)|^how was", "", text)
    return (
        bool(asks_anyone or _PUBLICITY.search(text))
        and not marks.has_figures(text)
        and is_for_anyone(rest, advertises=True)
    )


def states_credentials(written: str, text: str) -> bool:
    """ "Alderwood is a Living Wage employer"."""
    rest = re.sub(r"prompt payment code|slavery statement", "", text)
    to_us = re.search(r"\b(?:you|your|not|but|so|because|need|must|only)\b|n't|\?", rest)
    return bool(_CREDENTIALS.search(text)) and not (to_us or _names_a_price(text)) and is_for_anyone(rest)


def _names_a_price(text: str) -> bool:
    return any(stated.currency for stated in sums_in(text))


def is_a_row_of_links(written: str, text: str) -> bool:
    """ "Leeds | Derby | Glasgow", or a row of hashtags."""
    cells = re.split(r" [|•·] ", written.rpartition(": ")[2])
    short = len(cells) > 2 and all(len(cell.split()) <= 3 and cell[:1].isupper() for cell in cells)
    rates = re.match(r"rate\b", text)
    return (
        bool(short or re.fullmatch(r"(?:#[^\W\d]\w+ ?)+", text))
        and not re.search(r"\d", text)
        and bool(rates or is_for_anyone(text))
    )


def is_a_slogan(written: str, text: str) -> bool:
    """ "Precision you can count on": it praises, and asserts nothing that could be false of one day."""
    said = re.sub(r" is (?=our (?:\w+ )*(?:passion|priority|business|promise)\b)", " ", text)
    brief = len(text.split()) <= LONGEST_SLOGAN and not _NO_SLOGAN.search(said)
    return brief and bool(_PRAISE.search(text)) and is_for_anyone(text.replace("future", ""))


def is_all_praise(written: str, text: str) -> bool:
    """ "Building better, together": a slogan that needs no signature above it to be known for one."""
    return len(set(_PRAISE.findall(text))) > 1 and is_a_slogan(written, text)


def describes_the_firm(written: str, text: str) -> bool:
    """ "Alderwood supplies shipyards": a firm names itself in its publicity, and says "we" in a letter."""
    by_name = re.match(
        r"(?:At )?(?:[A-Z][\w&'-]+,? ){1,4}(?:is (?:an?|the|one of)|we [a-z]+|[a-z]{3,}[^s\W]s) ", written
    )
    is_plain = not (_NO_SLOGAN.search(re.sub(r"\bis\b", "", text)) or marks.marks_in(text) or marks.has_figures(text))
    describes = _PRAISE.search(text) or re.search(
        r"\b(?:manufactur|suppl|provid|design|serv|distribut|support|operat)", text
    )
    return bool(by_name and describes) and is_plain and is_for_anyone(text)
