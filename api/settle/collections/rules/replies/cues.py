"""The phrases that the rules agent knows, for lower-case English."""

import re

from settle.disputes.records import DisputeKind
from settle.mail.rules.dates import COUNT


def _any(*forms: str) -> re.Pattern[str]:
    return re.compile(rf"(?<![\w'])(?:{'|'.join(forms)})(?![\w'])")


def _gap(words: int) -> str:
    return rf",? (?:\S+ ){{0,{words}}}?"


_NOT = r"(?:not|never|cannot|\w+n't|unable to)"
_NO = r"no(?![.:# ]+[a-z-]*\d{3})"  # not the one in "invoice no. 7101"
_PAPER = r"(?:invoices?|inv\S*|bills?|pdfs?|cop(?:y|ies))"
GOODS = (
    r"(?:goods|items?|units?|cartons?|box(?:es)?|cases?|pallets?|pieces?|pcs|products?|parts?|shipments?"
    r"|deliver(?:y|ies)"
    r"|order|consignment|stock|materials?|drums?|bags?|crates?|bottles?|rolls?|reams?|packs?)"
)
_MONEY = r"(?:payments?|funds|money|wire|ach|eft|bacs|neft|rtgs|transfer|check|cheque|remittance|balance)"
_PAID = r"(?:paid|settled|cleared|remitted|wired|transferred)"
_DONE = r"(?:sent|made|released|issued|processed|mailed|posted|cut|initiated|executed|done|completed)"
_WILL = r"(?:will|shall|\w+'ll|going to|(?:scheduled|set|slated|due|approved|queued) to|commit(?:ted)? to|promise to)"
_PO = r"(?:po|p\.o\.?|purchase order|po#|order (?:number|reference))"

PROMISE = _any(
    rf"{_WILL}{_gap(3)}(?:pay|paying|settle|settling|clear|remit|wire|{_PAID})",
    rf"{_WILL}{_gap(2)}(?:send|make|release|issue|process|mail|post|cut|initiate|transfer|arrange|have|see|receive|get)"
    rf"{_gap(3)}(?:{_MONEY}|{_PAID})",
    rf"{_MONEY}{_gap(7)}(?:{_WILL}|to|should){_gap(2)}(?:{_DONE}|go|leave|reach|arrive|follow|hit|land|with you"
    rf"|in your)",
    rf"{_MONEY}{_gap(7)}(?:scheduled|queued|booked|set up|slated|goes out|going out|leaves)",
    rf"(?:scheduled|queued|booked|set up){_gap(3)}{_MONEY}",
    r"(?:in|on|into|for|to|with) (?:\S+ ){0,4}(?:payment|pay|check|cheque|ach|bacs) (?:run|batch|cycle)",
    rf"(?:expect|should (?:have|see|receive)){_gap(3)}{_MONEY}",
    r"(?:we're|we are|i'm|i am) (?:paying|wiring|settling|remitting)",
    r"^paying|to be paid|(?:payment|pay) date(?: is|:)",
)
# Enough for a promise where the sentence has a date ahead, and no word that the rules do not know.
PAYING = _any(
    r"pays?|paying|releasing|settling|paid|payments?|settled?|clear(?:ed)?|remit\w*|wired?|transfer|funds|money|cheque"
    r"|a check|ach|eft|bacs",
    r"go(?:es|ing)? out|take care of|taken care of",
    r"(?:scheduled|queued|set) for|batch|the run|checks|cheques|(?:be )?(?:released|processed)",
)
# Each is made of a promise's words, and is none: the money comes to them, or the date is that of something else.
NO_PROMISE = _any(
    r"(?:we|i)(?:'ll|'re| will| should| are| can)? (?:expect(?:ing)?|receive|get|have|see|anticipate) (?:\w+ )?"
    rf"(?:{_MONEY}|it|them)(?! (?:\w+ )?(?:{_PAID}|{_DONE}|out|over|off to|to|with you|in the|in your|scheduled|set"
    rf"|down|going))",
    r"you(?:'ll| will| should| can| are to)? (?:pay|send|wire|make|settle)|your (?:payment|check|cheque|wire"
    r"|transfer) to",
    r"what (?!we owe|is (?:due|owed|open|outstanding|overdue))\w+|(?:is|are|be) due(?! to)|look(?:ing)? at"
    r"|terms (?:are|is)",
    r"(?:approved|authori[sz]ed|confirmed|ready|able) (?:by|on|before)|(?:out of|off|from) (?:\S+ ){0,4}(?:run|batch)",
    r"(?:plan|schedule|approve|sort out) (?:\w+ )?payments|(?:cfo|controller|owner|accountant|bookkeeper) (?:is"
    r"|will be) (?:in|out|off)",
    r"^(?:our|the) (?:next )?(?:\w+ )?(?:run|batch|cycle) (?:is|will be) (?!.*\b(?:both|these|they|it|this|included"
    r"|inv\S*)\b).*",
)
NO_REQUEST = _any(
    r"(?:we|i)(?:'ll|'ve| will| have| can)? (?:re-?)?(?:send|sent|forward|e-?mail|provide|attach|share|add|include)\w*",
    r"(?:send|sent|e-?mail|forward) you|(?:don't|do not|never|stop) (?:re-?)?(?:send|e-?mail)\w*",
    r"(?<!not )(?<!n't )(?<!never )(?<!can )(?<!could )(?<!may )(?:we|i)(?: have|'ve| now| do)* (?:got|have"
    r"|received) (?:the|a|your)",
)
RUN_DATE = _any(r"(?:run|batch|cycle|that|which|it) (?:is|goes|falls|will be)", r"that's")
PAID = _any(
    rf"(?:already|was|were|been|have|has|we've|we|i|it's|is|just){_gap(1)}{_PAID}",
    rf"{_MONEY}{_gap(6)}(?:was|were|been|already|just) (?:\w+ )?{_DONE}",
    rf"{_MONEY} (?:{_DONE}|went out|left|has gone|is on (?:its|the) way|is in the (?:mail|post))",
    rf"(?:sent|made|released|issued|mailed|posted|initiated|processed){_gap(2)}{_MONEY}",
    rf"^{_PAID}|paid (?:in full|on|by|via|today|yesterday)",
)
_ADVICE = r"(?:remittances?|payment (?:advice|notification|notice|confirmation|details)|advice of payment)"
REMITTANCE = _any(_ADVICE)
ADVICE_TO_COME = _any(
    rf"{_ADVICE}(?: advice| details)? (?:to|will|shall) (?:follow|be \w+|come)",
    rf"(?:send|provide|need|no|without|awaiting|confirm){_gap(2)}{_ADVICE}",
)
UNDONE = _any(
    rf"{_MONEY}{_gap(8)}(?:reversed|recalled|cancell?ed|voided|bounced|failed|rejected|returned|stopped|declined)",
    rf"(?:revers\w+|recall\w*|cancel\w*|void\w*|failed|rejected|returned|stop\w*){_gap(2)}{_MONEY}",
)
UNPAID = _any(
    rf"on hold|held|unpaid|{_NOT}{_gap(2)}(?:paid|paying|included)|disput\w+|pending|outstanding(?! inv)"
    r"|exclud\w+|except|still|remaining|awaiting|next (?:run|payment|week|month)|later"
)
HEDGE = _any(
    r"hop(?:e|es|ing) (?!you|this (?:helps|finds)|that helps|all is)\w+|hopefully|try|trying|aim(?:ing)?|attempt|maybe",
    r"might|may (?:be|not|have|need|take|slip|pay|go)|perhaps|possibl[ey]|probably|likely|tentative\w*|i think",
    r"if (?!you (?:have|need) any|there (?:are|is) any|you need)\w+|unless|once|provided|providing|assuming|as soon as",
    r"subject to|depend\w*|until|when|after (?:we|you|our|the|they|it)|as long as|on condition|contingent|pending",
    r"no (?:promises?|guarantees?)|do (?:our|my) best|at the earliest|or so|all being well|fingers crossed|supposed to",
    r"(?<!a )(?<!the )(?<!our )(?<!by )check(?:ing)? (?:on|into|up|the|our|your|and|back|that|it)|look into|follow up",
    r"(?:will|shall|'ll|to|can) (?:confirm|advise|inform|tell|let)(?=.{0,25}\b(?:date|by|on"
    r"|when)\b.{0,15}$)(?! (?:that|payment for))",
    r"(?:is|are|was) (?:already )?(?:full|closed|done|complete)|will have (?:made|had)",
    r"(?:we|i)(?:'ll| will)? (?:get|be|are|am) paid|correction|make that|on second thought|edit:|hold on|wait"
    r"|ignore that|that said|although|though|except",
    r"whether|would(?! like to (?:confirm|inform|advise|let))|around|sometime|roughly|but only|(?:check|see|ask"
    r"|confirm) (?:if|with|when)|scratch that|actually",
)
NEGATED = _any(
    _NOT, _NO, r"nothing|none|neither|nor|without|stop\w*|withh[eo]ld\w*|refus\w+|cancel\w*|revers\w+|bounced"
)
PARTLY = _any(
    r"half|part|partial\w*|portion|some|towards?|on account|percent|less|minus|deduct\w*|net of|except|\d+ ?%"
)
MORE_TO_COME = _any(
    r"rest(?! assured)|remain\w+|others?|then|first(?! thing)|each|per|weekly|monthly|regular|in full"
    r"|settlement|final\w*|(?:and|with) the balance|(?:a|every) (?:week|fortnight|month)"
)
EVERYTHING = _any(r"both|all|everything|(?:full|whole|entire|outstanding|overdue|total|account) (?:balance|account)")
ONE_OF_THEM = _any(r"one|first(?! thing)|(?:the|this|that|an|your) (?:\w+ )?(?:invoice|bill)(?! (?:cop|pdf)\w+)")
THE_REST = _any(r"the (?:rest|others?|remaining \w+)|everything else")

GOODS_OR_ARRIVAL = _any(GOODS, r"arriv\w+|came|delivered|received|shipped|transit|inv\S*|\d+|damage claim|them")
ASKS_FOR_TERMS = _any(
    r"can|could|would|may|propos\w+|request\w*|ask\w*|offer|like|need|please|possible|will|we'll|allow"
)
ELSEWHERE = _any(
    r"our (?:own )?(?:warehouse|roof|building|plant|truck|machine|site|customers?)|promises?|other suppliers?"
)
DISPUTES: tuple[tuple[DisputeKind, re.Pattern[str]], ...] = (
    (
        "damaged",
        _any(
            r"damaged?|expired|unusable|destroyed|crushed|broken|smashed|dented|cracked|leak(?:ing|ed)|shattered|soaked"
            r"|torn|spoil(?:ed|t)|ruined"
        ),
    ),
    (
        "short",
        _any(
            r"short[- ](?:shipped|shipment|delivered|delivery)|shortage|short by \d+",
            rf"{GOODS}{_gap(3)}(?:short|missing)|(?:missing|short) \d+",
            rf"only (?:received|got|delivered|shipped|had|counted) {COUNT}|(?:received|got|counted) only",
            rf"only {COUNT}{_gap(8)}(?:arrived|delivered|received|came|turned up|showed up)",
            rf"(?:received|got) {COUNT} (?:\w+ )?(?:out )?of",
        ),
    ),
    (
        "not_delivered",
        _any(
            rf"(?:{_NOT}|yet to){_gap(1)}(?:receiv\w+|got|get|seen?){_gap(2)}{GOODS}(?! (?:number|ref\w*))",
            rf"{GOODS}{_gap(4)}{_NOT}{_gap(2)}(?:arrived?|delivered|received|came|turn\w* up|show\w* up)",
            r"nothing (?:was |has been |has )?(?:delivered|arrived)|undelivered",
        ),
    ),
    (
        "duplicate",
        _any(
            r"(?:is|be|like|are) (?:a )?duplicates?|duplicate of|(?:billed|charged|invoiced) (?:\w+ ){0,2}twice"
            r"|double[- ](?:bill|charg)\w+"
        ),
    ),
    (
        "price",
        _any(
            r"over-?(?:charg|bill)\w+|(?:wrong|incorrect) (?:unit )?(?:price|pricing|rate|amount|total|tax)",
            rf"(?:prices?|pricing|rates?|amount|total|tax|vat){_gap(6)}(?:wrong|incorrect|too high|higher than"
            rf"|{_NOT} (?:match|right|correct|what))",
            r"(?:quoted|agreed|contract(?:ed)?) (?:price|rate|us|at)|we were quoted|quote (?:was|says)|(?:price"
            r"|pricing) (?:discrepancy|error)",
        ),
    ),
    (
        "quality",
        _any(
            rf"defective|faulty|substandard|out of spec\w*|wrong (?:{GOODS}|size|colou?r|model)(?! number)"
            rf"|poor quality"
        ),
    ),
    (
        "other",
        _any(
            rf"(?:returned|sent back){_gap(2)}{GOODS}|{GOODS}{_gap(3)}(?:were|was|been) (?:returned|sent back"
            rf"|rejected)",
            r"disput(?:e|es|ed|ing)|contest(?:ing)?|disagree with|(?:do not|don't) (?:agree with|accept|owe)",
            rf"(?:{_PAPER}|\d{{4,}}|quantit(?:y|ies)|hours|charges?) (?:is|are|looks?|seems?) (?:wrong|incorrect"
            rf"|not correct)",
            rf"{_NOT} (?:order(?:ed)?|authori[sz]ed?) (?:this|these|that|it|any\w*)|(?:charged|billed"
            rf"|invoiced) (?:us )?in error",
            rf"(?:work|job|services?|installation){_gap(4)}{_NOT}{_gap(1)}(?:completed|finished|done|performed"
            rf"|provided)",
            r"should(?: not|n't) (?:have )?be(?:en)? (?:charged|billed|invoiced)",
        ),
    ),
)
SUSPECTED = _any(
    r"whether|(?:out|see|check\w*|ask\w*|know|confirm|sure) if|might|may (?:be|have)|maybe|perhaps|possibly|could be"
)
PAPERWORK = _any(rf"(?:{_PO}|address|date|name|terms|reference|entity|contact) (?:\w+ )?(?:on|for|in|of)")
IS_FINE = re.compile(r"(?:invoice )?\S+ (?:is|looks) (?:fine|ok|okay|correct)\.?")
PART_OF_A_CLAIM = _any(
    r"sorry(?:,? but| to (?:say|report|tell you))", r"(?:to|must) be replaced|send (?:a )?replacements?"
)
NO_DISPUTE = _any(
    rf"(?:{_NOT}|no|nothing|none|without){_gap(2)}(?:disput\w+|damage\w*|broken|missing|short\w*|contest\w*|defective)",
    r"resolved|withdraw\w*|sorted|turned up after all|our (?:own )?(?:mistake|error|fault)|found (?:them|the)",
    r"(?:link|portal|system|printer|computer|server|file|pdf|attachment|website|laptop|office|staff|cash)\b.*",
    r"fine|okay|intact|usable|acceptable|minor|a bit|slightly|sorry|apolog\w+|(?:our|my) (?:\w+ ){0,2}(?:mistake"
    r"|error|fault)",
    r"how (?:do|can|should|would)|what (?:is|if|happens)|next time|in future|last (?:year|time)|avoid|prevent|used to",
    r"(?:happy|going|glad) to (?:pay|accept)|anyway|regardless|never mind|no longer|drop(?:ped|ping)|closed|settled",
    r"broken (?:down|out(?! of)|up|into)|replace(?:d|ments?)|repaired|fixed|credited already|all good|happy to pay",
)
COPY = _any(
    rf"re-?(?:send|issue)(?! (?:\S+ ){{0,2}}statement)|send(?:ing)?{_gap(3)}again",
    rf"(?:send|e-?mail|forward|provide|share|need|get|have|attach){_gap(3)}(?:cop(?:y|ies)|pdfs?|duplicate)"
    r"(?! of (?:\w+ ){0,3}(?:statement|contract|w-?9|pod|proof|delivery|order|agreement|po|credit|signed))",
    rf"(?:{_NOT}|no record of){_gap(2)}(?:receiv\w+|got|get|seen?|find|locate|have){_gap(2)}{_PAPER}",
    rf"(?:send|e-?mail|forward) (?:me |us |over )?(?:the |this |that )?{_PAPER}|(?:this|it) never (?:reached"
    rf"|came to) (?:us|me)",
    rf"no (?:record|copy|trace|sign) of{_gap(2)}{_PAPER}",
    rf"{_PAPER}{_gap(2)}{_NOT}{_gap(1)}(?:received|reached|in our system|on file|came through)",
    rf"(?:lost|misplaced|mislaid){_gap(2)}{_PAPER}",
)
COPY_OF_AN_INVOICE = _any(rf"cop(?:y|ies) of (?:the |both |all )?(?:{_PAPER}|\d+)|invoice cop(?:y|ies)")
STATEMENT = _any(
    rf"(?:send|e-?mail|forward|provide|share|need|get|have|like|request\w*|resend){_gap(6)}(?:statement|soa"
    rf"|list of (?:\w+ ){{0,3}}invoices)",
    r"statement(?: of account)?,? please",
)
MISSING_PO = _any(
    rf"(?:missing|without|no|lacks?|lacking|needs?|requires?|add|include|quote|show|reference|carry"
    rf"|with){_gap(3)}{_PO}",
    rf"{_PO}{_gap(4)}(?:missing|required|needed|must|{_NOT} (?:on|shown|listed|quoted|included|referenced))",
)
PLAN = _any(
    rf"(?:pay|settle|clear){_gap(3)}over (?:the next )?{COUNT} (?:months|weeks)",
    r"instal+ments?|payment (?:plan|arrangement|schedule)",
    rf"{COUNT} (?:\w+ ){{0,2}}(?:payments|parts)",
    "spread|split",
)
PLAN_COUNT = re.compile(rf"\b({COUNT}) (?:[a-z-]+ ){{0,2}}?(?:instal+ments|payments|parts|months|weeks)\b")
AWAITING_APPROVAL = _any(
    r"with (?:\w+ ){1,3}to (?:approve|sign off|authori[sz]e)",
    rf"(?:awaiting|waiting (?:for|on)|pending|needs?|for|going through|stuck in|still in){_gap(4)}"
    r"(?:approval|sign[- ]?off|signature|authori[sz]ation)",
    rf"(?:{_NOT}|yet to){_gap(2)}(?:approved|signed off)|approval (?:queue|process|workflow)"
    rf"|with (?:\w+ ){{1,2}}approver",
)
CASH_TROUBLE = _any(
    r"cash[- ]?flow|cash (?:is|has been) (?:\w+ )?(?:tight|short)|liquidity|short (?:of|on) (?:cash|funds)|afford",
    r"financial (?:difficult\w+|hardship|trouble)|struggling|(?:things|money|funds) (?:are|is) (?:\w+ )?tight",
)
AWAY = _any(
    r"(?:i am|i'm|i will be|i'll be) (?:currently |now )?(?:out of (?:the )?office|away|on (?:\w+ )?(?:leave"
    r"|vacation|holiday))",
    r"this is an automat\w+ (?:reply|response|acknowledge?ment)|^your message was read",
)

ABSENCE = _any(
    r"away|absen\w+|abwesen\w*|ausente|ooo|office|b[üu]ro|bureau|oficina|leave|vacation|holidays?"
    r"|travel\w*|unavailable",
    r"return\w*|back|zurück|retour|regres\w+|reopens?|then|meantime|meanwhile|access|urgen\w+|dringend\w*|assist\w*",
    r"conta\w+|kontakt\w*|call|reach|colleague|repl(?:y|ies)|respon(?:d|se)|answer\w*|automat\w+|e-?mails?|messages?",
    r"mailbox|inbox|request|ticket|[ei]nquir\w+|queries",
)
HAS_LEFT = _any(r"no longer (?:works?|with|handles?|employed)|(?:has|have) left|permanently|for good")

# What a sentence must be about, to pass as more on a point that the mail makes.
PAYMENT_ROUTINE = _any(r"runs?|batch|cycle|approved|authori[sz]ed|scheduled|entered|checked|remittance", _MONEY, _DONE)
ARRIVING = _any(r"arriv\w+|deposited|credited|reach|appear|clear|available|show|following|below|attached")
_LANDS = rf"(?:should|will){_gap(1)}(?:hit|land|arrive|(?:reach|post to|show (?:up )?in|be in) your?)"
LANDING = _any(
    rf"(?:{_MONEY}|run)(?:,| and)? (?:it )?{_LANDS}",
    r"(?:should|will) hit your (?:account|bank)|(?:ach|eft|wire|deposit) (?:hits|lands|settles)",
    rf"(?:you|y'all)(?: should| will|'ll) (?:see|have|receive){_gap(2)}{_MONEY}",
)
REMEDY = _any(
    r"credit\w*|pay\w*|hold\w*|photos?|pictures?|advise|look into|adjust\w*|correct\w*|replace\w*|agreed|charged",
    r"billed|ordered|should",
)
PAPER_ROUTINE = _any(
    r"e-?mail|open|seen|(?:re)?send\w*|pay\w*|process\w*|reject\w*|find|locate|system|records?"
    r"|receiv\w+|cop(?:y|ies)|reconcil\w+"
)
AGREEING = _any(r"acceptable|work|ok|okay|possible|agree\w*|confirm|start\w*|first")
FORBIDS = re.compile(r"^(?:please |kindly )?(?:do not|don't|never|stop)\b")
UNABLE = _any(rf"(?:can't|cannot|unable to|not able to){_gap(1)}(?:pay|clear|settle)")
REFUSAL = _any(rf"(?:{_NOT}|refus\w+){_gap(3)}pay(?:ing)?")

ASKS_FOR_MONEY = _any(
    r"refund\w*|reimburs\w+|overpa\w+|writ(?:e|ten|ing)[- ](?:\w+ )?off|goodwill|full and final|off-?set|contra",
    r"(?<!lien )waiv\w+\b(?! (?:\w+ ){0,2}liens?\b)",
    r"paid twice",
)
DISCOUNT = _any(r"discount")
UNHAPPY = _any(
    r"(?:another|other|different|new) (?:supplier|vendor)s?|elsewhere|terminat\w+|cancel\w*|unacceptable|complain\w*",
    r"fed up|disappoint\w+|reconsider\w*|competitor|ridiculous|stop (?:sending|emailing|chasing)|unsubscribe",
)
NEW_CONTACT = _any(
    r"[\w.+-]{1,64}@[\w-]+\.[\w.]+|no longer (?:works?|with|handles?)|(?:has|have) left"
    r"|new (?:address|contact|e-?mail)",
    r"wrong (?:person|company|address|entity)|portal|ariba|coupa|going forward",
)
ASKS_FOR_A_CALL = _any(r"(?:call|phone|ring) (?:me|us)|(?:a|quick) (?:call|meeting)|discuss")
ASKS = _any(
    r"please|pls|kindly|can you|could you|would you|we need|i need|we want|we require|we expect|let (?:me|us) know"
)
DOUBTS = _any(
    _NOT,
    _NO,
    r"nothing|but|however|although|unfortunately|wrong|incorrect|error|mistake|issues?|problems?|query"
    r"|discrepanc\w+",
    r"credit\w*|hold\w*|reject\w*|return\w*|instead|only|except|correction|disregard|ignore|delay\w*|changed?|why",
)
_SAME_STATEMENT = r"(?:(?!\b(?:we|i|but)\b)(?:[^.]|\.\w)){0,120}"
COURTESY = _any(
    r"(?:please |do |and |feel free to )*(?:let (?:me|us) know|reach out|(?:call|contact|e-?mail)(?: or \w+)? (?:me|us)"
    r"|(?:don't|do not) hesitate)[^.]{0,30}"
    r"(?:any(?:thing)? (?:\w+ )?(?:questions?|else|further|queries|issues|concerns)|you have questions"
    r"|if (?:that|this) (?:works"
    r"|is ok\w*))",
    rf"(?:if|should) (?:you have|there are) any (?:\w+ )?(?:questions|queries|concerns|issues){_SAME_STATEMENT}",
    r"(?:sorry|apologi\w+)(?: \w+)? (?:for|about) (?:the|this|our|any) (?:\w+ )?(?:delay|wait|oversight"
    r"|inconvenience|mix-?up|confusion|\w+ (?:reply|payment))",
    r"(?:(?:this|that|it) (?:may have|has) )?caused(?=\W*$)|as (?:agreed|discussed|promised|requested)"
    r"|no (?:problem|worries)"
    r"|(?:please )?(?:find|see) (?:\w+ )?(?:attached|below)|with (?:reference"
    r"|regard) to your \w+,|(?:please|kindly) (?:note"
    r"|be advised|be informed)(?: that)?",
    rf"(?:please )?do not reply{_SAME_STATEMENT}|how are you\??",
    r"have a (?:good|great|nice|lovely|wonderful) \w+",
    r"no (?:action|reply|response|signature) is (?:required|needed|necessary)(?: on your part| from you)?"
    r"|there(?:'s| is) nothing (?:that )?you need to do",
)
