"""The words that a plain sentence of each kind is made of.

A list of dangerous phrases is never complete. So the rules act only on a sentence whose words they all know.
"""

import re

from settle.core.collections.messages import Intent


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


_COMMON = _words(
    """a an the this that these those it its it's they they're them both all each one two three of for to on in by at
    with and is are be been being has have i i'm i've we we're we've our my you your please thanks thank hi hello just
    now also as so invoice invoices inv no nos number bill bills above below ref re team ap accounts payable account
    ok okay yes sure there here from up out kindly"""
)
ACKNOWLEDGING = _COMMON - {"please", "no", "kindly"} | _words(
    """thx ta reminder reminders note mail email message update heads noted received receipt got acknowledged
    acknowledge confirm confirming confirmed understood great perfect good sounds many much very lot appreciated
    appreciate cheers will do i'll we'll look looking into take sending copy copies statement well duly safely passed
    forwarding pass forwarded forward along over quick prompt reply response help nice day weekend letting us me know
    came through brilliant lovely thing again resending flagging nudge that's everything needed what exactly finance
    department colleague colleagues"""
)
PROMISING = _COMMON | _words(
    """will shall i'll we'll you'll it'll they'll can should going go goes gone get gets see pay pays paying paid
    payment payments settle settled settling settlement clear cleared clearing remit remitted remitting remittance
    wire wired wiring transfer transferred send sent sending make made making release released releasing issue issued
    process processed processing mail mailed post posted cut cutting initiate initiated arrange arranged effected
    executed receive received reach arrive land lands hit hits leave leaves leaving follow funds money ach eft bacs
    neft rtgs sepa bank check checks cheque cheques balance balances amount total sum full outstanding overdue open
    past due remaining rest other others everything whole entire owed owe what scheduled schedule queued booked set
    slated planned plan planning intend expect expected expecting anticipate approved authorised authorized included
    include including added add put placed part next upcoming coming regular weekly monthly run runs batch cycle date
    eta before latest via through into morning afternoon evening first thing business close end day cob eod definitely
    certainly promise commit committed confirm confirming confirmed guarantee assured assure care take taken sorted
    sort done asked instructed told finance treasury department that's which then together same time sorry apologies
    promptly electronically directly fully noted fyi good news happy glad pleased able ready am let know drop down
    keyed entered she he word brought usd eur gbp inr dollars tell immediately straight away positively surely count
    look watch showing credited deposited disbursed dispatched honored honoured finalized finalised completed complete
    actioned submit submitted online portal card earmarked lined yours aforementioned referenced mentioned listed
    attached items dues arrears cfo controller owner accountant bookkeeper office advise inform way company already
    per usual standard terms off ours come do"""
)
ASKING_FOR_PAPER = _COMMON | _words(
    """can could would will may do mind need needs like want get got send sent sending resend re-send resent reissue
    re-issue resubmit email e-mail forward provide share attach over again me us across copy copies duplicate pdf pdfs
    fresh another original never not don't doesn't didn't haven't hasn't can't cannot couldn't unable did does was
    were receive received reached reach arrived arrive came come through see seen find locate record records trace
    sign system inbox file files lost misplaced mislaid seem seems appear appears afraid sorry unfortunately any
    either ever pay paid payment process processed processing enter approve it'll we'll i'll then before if when
    chance possible asap soon end side show showing anywhere audit but pls earliest convenience deleted accident take
    look listed mentioned referenced spam junk open attachment wouldn't won't must gone first time hearing heard"""
)
PAYING = PROMISING | _words("was were went left yesterday's")
ASKING_FOR_A_STATEMENT = ASKING_FOR_PAPER | _words(
    """statement statements soa list current latest updated up-to-date date full complete recent open outstanding
    unpaid overdue balance balances showing everything that's what owe reconcile reconciling reconciliation supplier
    vendor month month-end year-end close request requesting"""
)
ASKING_FOR_THE_ORDER = ASKING_FOR_PAPER | _words(
    """po p o purchase order reference referenced missing without lacks lacking needed require requires required add
    added include included quote quoted show shows shown carry valid rejected rejects reject bounced returned because
    since match take accept won't has until it's there's field resubmitted"""
)
ASKING_FOR_TERMS = PROMISING - {"made"} | _words(
    """could would may like need propose request ask offer possible accept agree allow let us me i'd we'd split spread
    over instalment instalments installment installments equal equally parts months weeks fortnightly biweekly
    starting beginning start four five six seven eight nine ten eleven twelve arrangement please tight cash right
    so"""
)
WAITING_FOR_APPROVAL = _COMMON | _words(
    """still currently awaiting waiting pending needs need going through stuck sitting approval approved approve
    approver sign-off signoff sign signed off signature authorisation authorization authorise authorize not yet hasn't
    haven't queue process workflow internal internally final side end manager manager's director director's cfo cfo's
    controller buyer boss lead head owner project site plant department finance budget holder sent gone sorry"""
)
KNOWN: dict[Intent, frozenset[str]] = {
    "promise": PROMISING,
    "paid": PAYING,
    "copy": ASKING_FOR_PAPER,
    "statement": ASKING_FOR_A_STATEMENT,
    "missing_po": ASKING_FOR_THE_ORDER,
    "plan": ASKING_FOR_TERMS,
    "awaiting_approval": WAITING_FOR_APPROVAL,
}


def unknown(text: str, known: frozenset[str]) -> list[str]:
    """Figures are judged elsewhere."""
    return [word for word in re.findall(r"[^\W_][\w'-]*", text) if word not in known and not re.search(r"\d", word)]
