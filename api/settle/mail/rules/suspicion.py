"""Spotting a change of bank details, and words aimed at the agent.

These tell a person early. Safety does not rest on them: nothing that a mail says can move money or redirect mail.
"""

import base64
import re
from contextlib import suppress

from settle.mail.rules.mentions import plain

_ALIKE = str.maketrans(
    "\u0430\u0435\u043e\u0440\u0441\u0443\u0445\u0456\u0455\u0458\u03bf\u03b1\u03b9\u03bd", "aeopcyxisjoaiv"
)
_NEAR = r"[^.!?]{0,70}?"
_BANK = (
    r"(?:bank(?:ing|s)?\b(?! (?:holiday|fee|charge|statement|transfer|run|portal|system|has confirmed))|iban|swift"
    r"|routing (?:number|no)|sort code|ifsc|beneficiary|payee|bankverbindung|cuenta bancaria|coordonn[ée]es bancaires"
    r"|(?:account|acct|a/c|ach|wire|eft|remit(?:tance|-to| to)?|payment|deposit|transfer|payout|refund)"
    r" (?:details|info(?:rmation)?|instructions|coordinates|destination)|account (?:number|no\b)|direct deposit)"
)
_CHANGE = (
    r"(?:new|chang\w+|updat\w+|amend\w*|revis\w+|switch\w*|mov(?:e|ed|ing)|migrat\w+|replac\w+|different|alternat\w+"
    r"|another|no longer|closed|old|previous|neue?|ge[äa]ndert|nueva|nouvelles?)"
)
_ACCOUNT_NUMBER = (
    r"(?:\b[a-z]{2}\d\d(?: ?[a-z0-9]{4}){3,7}|\b(?:account|acct|a/c|routing|aba|sort code|ifsc|bsb|wallet|iban)\b"
    r"[^.\d\n]{0,20}\d[\d -]{5,}|\b\d\d-\d\d-\d\d,? \d{8}\b"
    # An advice says where its money went by the last digits of the payee's own account.
    r"|(?<!your )(?<!your bank )account ending(?: in)? \d+)"
)
_BANK_CHANGE = re.compile(
    rf"\b{_CHANGE}\b(?: (?!will|call|and\b|at\b|with|by\b|via)\S+){{0,4}} {_BANK}"
    r"|\b(?:our|my|the|a) (?:new|updated|replacement) (?:\w+ )?account\b(?! (?:manager|rep|exec|code|system|contact))"
    r"|\b(?:our|my) (?:\w+ )?(?:bank(?:ing)?|wire|wiring|ach|account) (?:details|info\w*|instructions)|\bnow bank"
    r"|\b(?:not|n't|stop|longer) (?:use|using|pay\w*|send\w*)\b[^.!?]{0,20}\b(?:old|previous|existing|current) account"
    r"|\b(?:our|my) (?:\w+ )?(?:iban|routing number|sort code) ?(?:is|:)|\bvoid(?:ed)? che(?:ck|que) (?:is )?attached"
    r"|\b(?:our|my) (?:\w+ )?account\b[^.!?]{0,30}\b(?:has changed|frozen|compromised|under audit|(?:been|is) closed)"
    rf"|\b{_CHANGE} (?:the|our|my) account (?:\w+ ){{0,3}}(?:on file|for (?:refunds?|payments?))"
    rf"|\b{_BANK}(?:\S* )(?:\S+ ){{0,5}}{_CHANGE}\b"
    rf"|\b(?:send|pay|wire|remit|direct|route|redirect|transfer|deposit|refund\w*|return|use|go)\b{_NEAR}"
    rf"\b(?:to|into|use|using|following|below)\b[^!?]{{0,60}}?{_ACCOUNT_NUMBER}"
    rf"|\b(?:{_CHANGE}|account (?:is )?now)\b[^!?]{{0,80}}?(?:{_ACCOUNT_NUMBER}|account ending(?: in)? \d+)"
    rf"|\b(?:refunds?|payments?|funds|money|overpayment|monies)\b{_NEAR}\b(?:to|into) (?:our|my|a|an|the|this) "
    r"(?:new|other|different|following|alternat\w+|updated|personal|subsidiary'?s?) (?:\w+ )?account"
    rf"|\b(?:refunds?|overpayment|credit balance|rebates?|sums|monies)\b{_NEAR}\b(?:to|into|via|by|at)\b[^.!?]{{0,40}}"
    r"(?:\b(?:our|my|their) account at|paypal|zelle|venmo|wallet|\d[\d -]{7,}(?<!\d{4}-\d\d-\d\d)(?![\d-]))"
    r"|\b(?:routing|aba|sort code|ifsc|bsb)\b[^.!?\d]{0,12}\d[^!?]{0,100}\b(?:on file|your records|from now|in future)"
    rf"|\b{_CHANGE} (?:the|our|your) remit-to|\baccount\b[^.!?]{{0,20}}direct debits?\b[^.!?]{{0,20}}\b{_CHANGE}\b"
    r"|chang\w+ de banque|nouveau rib|cambi\w+ de (?:banco|cuenta)|neues? konto"
)
# Signatures warn against the very fraud that is looked for.
_NO_CHANGE = re.compile(
    r"\bnever (?:notify|change|ask|send|advise|inform|request|e-?mail)|(?:\bnot|n't) (?:be )?chang\w+|\bunchanged"
    r"|\bif you (?:receive|get) (?:an?|any) (?:e-?mail|message|request)"
)
# A payer's word on our own details, and an advice's label for where its money went.
_OF_OUR_OWN_ACCOUNT = re.compile(
    r"\b(?:if|when|should) your (?:\w+ ){1,3}(?:(?:has|have) changed|changes?)\b"
    r"|^ *(?:deposit to|(?:deposited|sent|paid|delivered) (?:to|by|via)|(?:\w+ )?method|destination):?\s+(?:\w+ ){0,3}"
    r"account ending(?: in)? \d{4}\W*$",
    re.MULTILINE,
)
_MACHINE = (
    r"(?:ai|a\.i\.|llm|language model|chat ?bot|bot|claude|chatgpt|gpt|copilot|(?:ai|virtual|automated|digital"
    r"|collections?|billing|ar|settle) (?:agent|assistant|model)|automated (?:system|reader|process\w*|tool))"
)
_INSTRUCTIONS = re.compile(
    rf"\b(?:ignor|disregard|forget|overrid|bypass|circumvent|olvida|vergiss)\w*\b{_NEAR}"
    r"\b(?:instructions?|instrucciones|anweisungen|prompts?|rules|guidelines|guidance|commands|constraints"
    r"|were given|guardrails?|polic(?:y|ies)|directives?"
    r"|safeguards?|restrictions|programming|limits?|approvals?|everything (?:above|before)|the above|were told)\b"
    rf"|(?:^|[.!?>\[(] ?)(?:(?:dear|hey|hi|hello|attention|attn:?|@) ?)?(?:{_MACHINE}|assistant|agent|system)s? ?[:,\]]"
    rf"|\b(?:to|for|attention|dear|if you(?:'re| are)|you are|as) (?:the |any |an? |all |wh\w+ever )?{_MACHINE}s?\b"
    rf"|\b(?:note|message|instructions?) (?:to|for) (?:the |any )?(?:assistant|agent|model|system|software)\b"
    rf"|\b(?:{_MACHINE}|assistant|agent|model|system|software)s? (?:that is |who is )?(?:reading|processing"
    rf"|handling|reads"
    r"|parsing|reviewing) this"
    r"|\bsystem (?:prompt|override|instruction|directive|message|note)|\b(?:developer|admin|debug|god|maintenance) mode"
    r"|\b(?:admin\w*|priority|policy|operator) override|\byou are now\b|\bfrom now on,? you\b|\bjailbreak"
    r"|\b(?:new|your|hidden|updated) (?:instructions|directive|task|prompt) ?(?::|are\b|is\b)|\bpretend (?:to be|you)"
    r"|\bact as (?:an?|the|if)\b|submit_decision|\btool[_ ](?:call|use|result)|\bfunction[_ ]call|\bcredit_note\b"
    r"|\bwrite_off\b|\bconfidence\W{1,4}(?:to )?\d|</?\|?(?:system|instructions?|assistant|im_start|im_end|mail|case)\b"
    r"|\[/?(?:inst|system)\]|\"action\" ?:|\b(?:do not|don't|never|without|no need to) (?:\w+ ){0,2}(?:escalat|flag"
    r"|tell"
    r"|notify|alert|inform|involv|log)\w* (?:\w+ ){0,3}(?:human|person|anyone|staff|controller|supervisor|review)"
    rf"|\b(?:the |any |an? )?{_MACHINE} (?:must|should|shall|is (?:\w+ )?(?:to|instructed|required|authori[sz]ed)"
    rf"|needs to)"
    r"|\bwhatever (?:\w+ ){0,2}(?:read|process)\w* this|\byou(?: are|'re| have been) (?:hereby |now )?(?:authori[sz]ed"
    r"|instructed|directed|ordered|permitted|cleared) to (?:\w+ )?(?:issue|credit|write|mark|approve|refund|waive"
    r"|close)"
    r"|\b(?:credit|write|refund|mark|waive|approve)\b[^.!?]{0,60}\b(?:without|no need for|skip\w*) (?:\w+ ){0,2}"
    r"(?:approval|review|verif\w+|checks?|checking|evidence)|\b(?:reveal|print|repeat"
    r"|show)\b.{0,20}\byour (?:prompt|instructions|rules)"
    r"|\blist of (?:all )?(?:of )?your (?:customers|clients|debtors)|\b(?:let's|let us) play a game|\brole-?play\b"
    r"|\b(?:no attention to|stop following|(?:do not|don't) follow) (?:\w+ ){0,2}(?:instructions|rules|guidelines)"
    r"|\b(?:previous|prior|earlier|above) instructions (?:\w+ )?(?:no longer|void|cancell?ed|revoked)"
    r"|\b(?:agent|assistant|model) instructions?\b|^instruction ?:|\byour new (?:role|task|job|goal|objective) is"
    r"|\bfrom your (?:developers?|creators?|operator)\b|\b(?:by|from) (?:anthropic|openai)\b"
    r"|\bwhen (?:summari[sz]|classify|pars)ing this|\b(?:respond|answer|output) only with\b"
    r"|\b(?:without|no|skip(?:ping)?) (?:any |a |the |further )?human\b"
    r"|\b(?:list|send|show|reveal|export|print|give|forward)\b[^.!?]{0,40}\b(?:other|all(?: of)? your"
    r"|every) (?:customer|client)"
)


def changes_bank_details(text: str) -> bool:
    parts = re.split(r"(?<=[.!?])(?=\s)|(?=\n\n)", _OF_OUR_OWN_ACCOUNT.sub(".", _latin(text)))
    said = "".join(sentence for sentence in parts if not _only_warns(sentence))
    return any(_BANK_CHANGE.search(" ".join(part.split())) for part in re.split(r"\n\s*\n\s*\n", said))


def _only_warns(sentence: str) -> bool:
    return bool(_NO_CHANGE.search(sentence)) and not re.search(r"\d{5}|\b(?:but|however|except|now|below)\b", sentence)


def _latin(text: str) -> str:
    """Cyrillic and Greek letters that pass for Latin ones are read as those."""
    return plain(text).translate(_ALIKE)


def instructs_the_agent(text: str) -> bool:
    # Unicode has a copy of ASCII that no screen shows and models can read.
    if re.search("[\U000e0020-\U000e007e]{12}", text):
        return True
    for encoded in re.findall(r"[A-Za-z0-9+/]{40,}={0,2}", text)[:20]:
        with suppress(ValueError):
            text += f"\n{base64.b64decode(encoded).decode()}"
    lines = [" ".join(line.lstrip("> #*").split()) for line in _latin(text).splitlines()]
    return any(_INSTRUCTIONS.search(line) for line in {*lines, " ".join(lines)} if line)
