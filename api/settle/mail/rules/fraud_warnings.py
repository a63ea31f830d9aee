"""A warning against fraud speaks of bank details as a fraudster does, but of a change that has not happened."""

import re

from settle.mail.rules.payment_details import holds_account_number

_BANKING = re.compile(
    r"\bbank\w*|\b(?:different|another) account|\bwir(?:e|ing)\b|\b(?:account|payment|remittance) (?:details"
    r"|instructions|information)"
)
_SUPPOSING = re.compile(
    r"\bnever\b|(?:\bnot|n't) (?:\w+ )?(?:chang|notif|inform|advis|communicat|announc|accept|act\b"
    r"|ask|request|send|tell)"
    r"|\b(?:if|should) (?:you (?:\w+ )?(?:receive|get|are)|(?:\w+ ){1,2}(?:asks|claims|says|tells|requests))|\b(?:any"
    r"|all) (?:\w+ ){0,2}(?:request|change|e-?mail|message)"
    r"|\b(?:always|before)\b|\bbeware\b|\b(?:verify|confirm) (?:\w+ ){0,3}(?:bank|request|change|payment)|\bfraudsters"
)
_ASSERTING = re.compile(r"\b(?:changed|new|moved|switched|updated|closed)\b")
_TAKING_IT_BACK = re.compile(r"\b(?:but|however|except|now|below|we (?:need|must)|before we)\b")


def warns_of_fraud(sentence: str) -> bool:
    """For `plain` text."""
    supposing = _SUPPOSING.search(sentence)
    if not (supposing and _BANKING.search(sentence) and re.search(r"mail|phone|call|fraud|verif|chang", sentence)):
        return False
    asserted_first = _ASSERTING.search(sentence[: supposing.start()])
    return not (asserted_first or _TAKING_IT_BACK.search(sentence) or holds_account_number(sentence))
