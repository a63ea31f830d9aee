"""What a header or a label suggests. A hint only decides between readings that the books and the sums leave open."""

import re
from functools import lru_cache

from anyascii import anyascii

_NO = r"(?:no|nr|num|nbr|number|id|ref|reference)"
_CHECK = r"(?:check|cheque|chk|chq|ck)"
_PAYMENT = r"(?:payment|pmt|pymt|pay|remittance|remit|eft|ach|wire|transfer)"
_AMOUNT = r"(?:amount|amt|total|value)"


def _any(*forms: str) -> re.Pattern[str]:
    return re.compile(rf"\b(?:{'|'.join(forms)})\b")


INVOICE = _any(
    rf"(?:invoices?|inv|bill)(?! (?:{_AMOUNT}|date|dt|balance|payment|paid|count))",
    r"rechnung(?:snummer|snr)?|factur[ae]|fattura|factuur\w*|applied to|your ref\w*",
)
DOCUMENT = _any(rf"doc(?:ument)?(?: {_NO})?$|^(?:num|number)$|beleg(?:nummer|nr)?")
PAID = _any(r"paid|applied|net|payment|pmt|remitted|received|zahlbetrag|regle|pagado|pagato|betaald")
PAID_SURELY = _any(r"paid|applied|payment|pmt|remitted|zahlbetrag|regle|pagado|pagato|betaald")
NET = _any(r"net|netto")
EARLIER = _any(r"prior|prev\w*|earlier|to date|ytd")
AMOUNT = _any(rf"{_AMOUNT}|gross|\w*betrag|montant|importe|importo|bedrag|geumaeg|ibgeumaeg|jigeubaeg")
CHECK_AMOUNT = _any(rf"(?:{_CHECK}|{_PAYMENT}) {_AMOUNT}|total (?:payment|paid|remitted)|amount of (?:check|payment)")
DEDUCTION = _any(r"ded\w*|adj\w*|short\w*|charge ?backs?|claims?|allowances?|withh[eo]ld\w*|abzug|kurzung")
DISCOUNT = _any(r"disc\w*|skonto|escompte|descuento")
FEE = _any(r"fees?|commission|gebuhr\w*|frais")
PART_OF_THE_PRICE = _any(r"^(?:sales )?(?:tax|vat|gst|freight|shipping|surcharge|tip)")
OWED = _any(r"balance|bal|open|outstanding|remaining|due|aging|ageing|overdue|status|saldo|offen\w*|fallig\w*|solde")
OPEN_ITEMS = _any(r"balance|bal|outstanding|aging|ageing|saldo|solde")
CODE = _any(r"code|cd")
REASON = _any(r"reason|rsn|comments?|notes?|memo|remarks?|explanation|grund|motif|motivo")
PAYER = _any(
    r"pay[eo]r|remitter|customer|client|cardholder|maker|drawer",
    r"received from|paid by|^from$|^name$|kunde|zahler|cliente",
)
CUSTOMER = _any(r"remitter|customer|client|cardholder|kunde|cliente")
NARRATION = _any(r"desc\w*|narra\w+|details?|memo|text|particulars")
CHECK_NUMBER = _any(
    rf"{_CHECK}(?: serial)?(?: {_NO})?$|serial|trace|utr|zahlungs(?:beleg|nummer|referenz)\w*",
    rf"(?:{_PAYMENT}|transaction|trans|txn|confirmation|advice) (?:doc\w* )?{_NO}|{_PAYMENT} doc\w*",
)
REFERENCE = _any(r"ref|reference|auth\w*|referenz|referencia")
NO_REFERENCE = _any(r"po|order|routing|aba|rtn|transit|account|acct|last|card|store|vendor|supplier|cust\w*")
DATE = _any(r"date|dt|day|datum|fecha")
PAYER_LABEL = re.compile(r"(?:pay[eo]r|remitter|received from|paid by|from|zahler)(?: name)?")
REFERENCE_LABEL = re.compile(
    rf"(?:{CHECK_NUMBER.pattern}|\b(?:{_PAYMENT}|advice|ref|reference|confirmation|zahlung|virement))(?: {_NO})*$"
)
DEPOSIT = _any(r"deposit|dep|lock ?box|lbx|box|batch|settle\w*|funding|funded")
INVOICE_DATE = _any(r"invoice|inv|doc\w*|due|bill|rechnung\w*|beleg\w*")
PAYMENT_DATE = _any(rf"{_PAYMENT}|{_CHECK}|paid|deposit\w*|value|effective|arriv\w+|zahlung\w*")
TOTAL_WORD = _any(r"totals?|sub ?total")
TOTAL = _any(rf"totals?|sub ?total|summe|gesamt\w*|{CHECK_AMOUNT.pattern}|payment of|amount paid|net amount")
TOTAL_LABEL = re.compile(
    r"(?:\w+ ){0,3}(?:sub ?)?(?:totals?|totale|totaal|totaux|summe|gesamt\w*|habgye)"
    r"(?: (?:for|of) .*"
    rf"|(?: (?:{_AMOUNT}|{_PAYMENT}s?|{_CHECK}s?|paid|net|gross|remitted|deposit\w*|batch|items?|usd))*)"
)
LABEL = re.compile(rf"(?:(?:invoice|inv|bill|for|paid|payment|{_AMOUNT}|{_NO}|date|due) ?)+")
CREDIT = _any(r"credit(?! card)|cm|cn|gutschrift|avoir")
REFUND = re.compile(r"(?:card |partial )?refund|erstattung|remboursement|devolucion")
UNPAID = re.compile(
    r"(?:(?:payment|card|charge|item) )?(?:declined?|failed|rejected|void(?:ed)?|cancell?ed|refund(?:ed)?|reversed"
    r"|returned|nsf|stop payment|(?:on )?hold|held|blocked|not paid|unpaid|abgelehnt|storniert|refusee?|rechazad[oa])"
)
ADVICE_TITLE = _any(
    rf"remittance|remit advice|{_PAYMENT} (?:advice|notification|notice|confirmation|detail|details|stub|summary)",
    rf"advice of payment|{_CHECK} stub|zahlungs ?avis|avis de (?:paiement|virement|reglement)|aviso de pago",
    rf"(?:deposit|eft|ach|bacs|wire|transfer|disbursement)(?: credit)? (?:advice|notice|notification)|advice {_NO}",
    r"avviso di pagamento|betalingsspecificatie|betaalspecificatie",
)
DEPOSIT_DETAIL = _any(rf"remitter|lock ?box|lbx|cardholder|{_CHECK} {_AMOUNT}|deposit {_NO}|batch")
# Each is on a payer's or a bank's detail of payments, and on no aging and no statement of an account.
DETAIL = _any(
    rf"remit\w*|lock ?box|lbx|batch|cardholder|auth\w*|zahlungsavis|avis de paiement|{_CHECK} {_AMOUNT}",
    rf"deposit {_NO}|{_PAYMENT} advice",
)


@lru_cache(4096)
def words(text: str) -> str:
    """In lower case and with single spaces, so that "CHK_AMT", "ChkAmt" and "Chk. Amt" are alike."""
    apart = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", text[:200]).replace("#", " no ").replace("°", "o ")
    return " ".join(re.findall(r"[a-z]+", anyascii(apart).lower()))


def suggests(text: str, *hints: re.Pattern[str]) -> bool:
    return any(hint.search(words(text)) for hint in hints)
