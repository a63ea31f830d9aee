"""The words that a plain sentence of each kind is made of.

A list of dangerous phrases is never complete. So the rules act only on a sentence whose words they all know.
"""

import re

from settle.mail.records.messages import Intent


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


_COMMON = _words(
    """a above account all also an and ap are at be been below bill both by each for from has have hello here hi i in
    inv invoice it just kindly my no now number of ok okay on one our out payable please re ref s so sure team thank
    that the them there these they this those three thx to two up we with you your"""
)
# Small words that change the sense of no sentence, and words of time, which could move a promise's date.
_PLAIN = _COMMON | _words("currently do does into over quite really right shortly soon through very")
_TIME = _words("afternoon day evening last month morning next quarter week year")
_PLAIN_OR_TIME = _PLAIN | _TIME
ACKNOWLEDGING = _COMMON - {"please", "no", "kindly"} | _words(
    """acknowledge acknowledged again along appreciate appreciated brilliant came cheers colleague confirm confirmed
    copies copy day department do duly email everything exactly finance flagging forward forwarded good got great heads
    help into know letting look lot lovely mail many me message much needed nice note noted nudge over pass passed
    perfect prompt quick receipt received reminder reply resending response safely sending sounds statement ta take
    thing through understood update us very weekend well what will"""
)
COURTEOUS = ACKNOWLEDGING | _words(
    """about advance afternoon apologies apologise apologize best can finds hope kind late mistake morning oversight
    patience quickly reaching regards sorry understanding"""
)
PROMISING = _PLAIN | _words(
    """able accountant ach actioned add added advise aforementioned afternoon already am amount anticipate apologies
    approved arrange arranged arrears arrive asked assure assured attached authorised authorized automatically away
    bacs balance bank batch before booked bookkeeper brought can card care certainly cfo check checked cheque clear
    cleared cob come commit committed complete completed confirm confirmed controller count credited cut cutting cycle
    date day debt definitely department deposited directly disbursed dispatched dollars done down drop due earmarked
    effected eft electronically end entered entire eod eta eur evening everything executed expect expected finalised
    finalized finance first follow full fully funds fyi gbp get glad go goes gone good guarantee happy he hit honored
    honoured immediately include included inform initiate initiated inr instructed intend issue issued items keyed know
    land latest leave let lined listed look made mail mailed make mentioned money monthly morning neft news next noted
    off office online open other ours outstanding overdue owe owed owner paid part past pay payment per placed plan
    planned planning pleased portal positively post posted process processed promise promptly put queued reach ready
    receive received referenced regular release released remaining remit remittance remitted remitting rest rtgs run
    same schedule scheduled see send sent sepa set settle settled settlement shall she should showing slated sorry sort
    sorted standard straight submit submitted sum surely system take taken tell terms then thing time together told
    total totalling transfer transferred treasury undertake upcoming usd usual via watch way weekly were what which
    whole will wire wired word yes yours"""
)
ASKING_FOR_PAPER = _PLAIN_OR_TIME | _words(
    """accident across again another any anywhere appear approve approved arrive arrived asap attach attachment audit
    before booked but came can chance come convenience copies copy could deleted did duplicate e-mail earliest either
    email end enter entered ever file find first forward fresh further get gone got heard hearing if inbox junk ledger
    like listed locate look lost may me mentioned mind mislaid misplaced must need never not open original paid pay
    payment pdf pls possible process processed provide re-issue re-send reach reached receive received record
    referenced reissue release resend resent resubmit saw see seem seen send sent share show side sign sorry spam
    system take then time trace unable unfortunately us want was well were when will would"""
)
PAYING = PROMISING | _words("was went left")
PAID = PAYING | _TIME | _words("believe record show")
ASKING_FOR_A_STATEMENT = ASKING_FOR_PAPER | _words(
    """balance complete current date everything full latest list month-end open outstanding overdue owe recent
    reconcile reconciliation request showing soa statement supplier unpaid up-to-date updated vendor what year-end"""
)
ASKING_FOR_THE_ORDER = ASKING_FOR_PAPER | _words(
    """accept add added because bounced carry field include included lacking lacks match missing needed not o order p
    po purchase quote quoted reference referenced reject rejected require required returned show shown since take until
    valid will without"""
)
ASKING_FOR_TERMS = PROMISING - {"made"} | _words(
    """accept acceptable agree allow arrangement ask beginning biweekly cash could eight eleven equal equally five
    fortnightly four installment instalment let like may me months need nine offer parts possible propose request seven
    six split spread start ten twelve us weeks work would"""
)
WAITING_FOR_APPROVAL = _PLAIN_OR_TIME | _words(
    """another approval approve approved approver authorisation authorise authorization authorize awaiting boss budget
    buyer cfo controller department director end final finance going gone head holder internal internally lead manager
    more need not off owner pending plant process project queue sent side sign sign-off signature signed signoff site
    sitting sorry still stuck waiting workflow yet"""
)
SHORT_OF_CASH = _PLAIN_OR_TIME | _words(
    """afford bit cash cashflow difficulties flow funds having liquidity little moment money problems short sorry
    things tight"""
)
DISPUTING = ASKING_FOR_PAPER | _words(
    """adjust adjusted advise agreed amount attached balance billed charged correct corrected credit credited
    difference dispute expect hold into invoiced issue issued match memo note order ordered paying photo picture price
    purchase quantity raise replace replaced replacement resolved should units until what withholding"""
)
_OF_AN_AWAY_NOTE = _words(
    """absence access aim answer any anything assistance assisted automated automatic away back business call closed
    contact direct due e-mail enquiries enquiry high holiday hour if immediate inbox inquiries inquiry leave limited
    mailbox matter meantime meanwhile member monitored need not office open or order otherwise please possible public
    queries query question reach reopen request require respond return shall should someone then ticket time touch
    until upon urgent vacation volume when who within working"""
)
BEING_AWAY = COURTEOUS | _PLAIN_OR_TIME | _OF_AN_AWAY_NOTE
KNOWN: dict[Intent, frozenset[str]] = {
    "promise": PROMISING,
    "paid": PAID,
    "copy": ASKING_FOR_PAPER,
    "statement": ASKING_FOR_A_STATEMENT,
    "missing_po": ASKING_FOR_THE_ORDER,
    "plan": ASKING_FOR_TERMS,
    "awaiting_approval": WAITING_FOR_APPROVAL,
    "cash_trouble": SHORT_OF_CASH,
}


_CONTRACTIONS = (
    (r"\bcan(?:'t|not)\b", "can not"),
    (r"\bwon't\b", "will not"),
    (r"n't\b", " not"),
    (r"'ll\b", " will"),
    (r"'d\b", " would"),
    (r"'(?:s|re|ve|m)\b", ""),
)


def unknown(text: str, known: frozenset[str]) -> list[str]:
    """Figures are judged elsewhere."""
    for short, in_full in _CONTRACTIONS:
        text = re.sub(short, in_full, text)
    words = re.findall(r"[^\W_][\w'-]*", text)
    return [word for word in words if known.isdisjoint(_forms(word)) and not re.search(r"\d", word)]


def _forms(word: str) -> tuple[str, ...]:
    """A known word is known with -s and -ing too. Not with -ed: "we intended to pay" is no promise."""
    stem = word.removesuffix("ing")
    return (word, word.removesuffix("s")) if stem == word else (word, stem, f"{stem}e")
