"""The words that a plain sentence of each kind is made of.

A list of dangerous phrases is never complete. So the rules act only on a sentence whose words they all know.
"""

import re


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
    pass forwarded forward along over quick prompt reply response help nice day weekend letting us me know came
    through brilliant lovely thing again resending flagging nudge that's everything needed what exactly finance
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
    promptly electronically directly fully noted fyi good news happy glad pleased able ready am let know
    positively surely count look watch showing credited deposited disbursed dispatched honored honoured finalized
    finalised completed complete actioned submit submitted online portal card earmarked lined yours aforementioned
    referenced mentioned listed attached items dues arrears cfo controller owner accountant bookkeeper office
    advise inform way company already per usual standard terms off ours come do"""
)
ASKING_FOR_PAPER = _COMMON | _words(
    """can could would will may do mind need needs like want get got send sent sending resend re-send resent reissue
    re-issue resubmit email e-mail forward provide share attach over again me us across copy copies duplicate pdf pdfs
    fresh another original never not don't doesn't didn't haven't hasn't can't cannot couldn't unable did does was
    were receive received reached reach arrived arrive came come through see seen find locate record records trace
    sign system inbox file files lost misplaced mislaid seem seems appear appears afraid sorry unfortunately any
    either ever pay paid payment process processed processing enter approve it'll we'll i'll then before if when chance
    possible asap soon end side show showing anywhere audit auditors but pls listed mentioned referenced spam junk open attachment wouldn't won't must gone first time hearing heard"""
)
# One of these turns a sentence about paying into a sentence about something else.
NOT_A_PROMISE = _words(
    """update answer reply response decision status information info details proof confirmation advice question query
    review reviewed discuss decide consider revert back customer customers client clients us me after was were had
    missed miss removed pulled dropped excluded held stop earliest about around approval attention visit when ask
    call contact respond investigate until onwards starting start begin link reminder reminders copy could"""
)


def unknown(text: str, known: frozenset[str]) -> list[str]:
    """Figures are judged elsewhere."""
    return [word for word in re.findall(r"[^\W_][\w'-]*", text) if word not in known and not re.search(r"\d", word)]
