"""Telling a card's charges from an account's deposits, where both are printed with no sign."""

import re
from collections.abc import Sequence

from settle.adapters.files.tables.table import Table

LINES_TRIED = 500
MANY_NAMES = 5  # an account's export with this many kinds of line says somewhere that one is a deposit or a transfer
_CARD = re.compile(r"(?i)\bcard ?(?:member|holder|no\b|number|used|#)|credit card|merchant name|kreditkarte")
_CARD_PAID = re.compile(
    r"(?i)payment\W+(?:received|thank)|thank ?you|pagamento recebido|paiement.{0,20}merci|su pago|还款"
)
_PURCHASE = re.compile(r"(?i)(?:card )?purchase$")
_RECEIVED = re.compile(
    r"(?i)\b(?:dep|deposits?|credit(?! card)|cr|inv(?:oices?)?|receipts?|received|from|incoming|lockbox|payouts?"
    r"|refund|remit\w*|settlement|bgc|fpi|rechnung|facture|factura|factuur|faktura|fattura|abono|ingreso"
    r"|recebid[oa])(?![a-z])|gutschr|eingang|입금|入金|振込|收入"
)
_MOVED = re.compile(
    r"(?i)\b(?:ach|wire|eft|sepa|neft|rtgs|imps|upi|bacs|chaps|pix|zelle|transfer\w*|trf|tfr|payment|pmt|che(?:ck|que)"
    r"|chk|vir(?:ement)?|bonifico|overboeking|przelew)(?![a-z])|berweisung|이체"
)
_SPENT = re.compile(
    r"(?i)\b(?:purchase(?! order)|withdrawal|pos|atm|debit|interest charged?|annual fee|late fee|subscription"
    r"|amzn|amazon|uber|lyft|starbucks|mcdonald|wal-?mart|costco|netflix|spotify|adobe|tesco|sainsbury|shell oil"
    r"|chevron|exxon|air ?lines|airways|home depot|staples|fuel|parking)"
    r"(?![a-z])|^[a-z .]{2,12}\* ?\w|\.com\b|\b8\d\d-\d{3}-\d{4}\b"  # as "SQ *DINER", a web address or a help line
)
_NAME = re.compile(r"[^\W\d_]{3,}")


def _texts(table: Table, at: Sequence[int]) -> list[str]:
    columns = (table.cells(field, at[:LINES_TRIED]) for field in ("payer", "narration", "type"))
    return [" ".join(parts).strip()[:200] for parts in zip(*columns, strict=True)]


def _spent(texts: list[str]) -> int:
    return sum(bool(_SPENT.search(text)) and not _RECEIVED.search(text) for text in texts)


def pays_card(table: Table, minus: Sequence[int]) -> bool:
    """Whether one of the rows that have a minus is the payment of a card's bill."""
    return any(_CARD_PAID.search(cell) for field in ("narration", "payer") for cell in table.cells(field, minus))


def like_charges(table: Table, plus: Sequence[int], minus: Sequence[int]) -> bool:
    """Whether the headers or the words show that the rows with no minus are spending."""
    if table.has("balance") or not plus or len(plus) < len(minus):
        return False
    named = len(plus) > len(minus) and _CARD.search(" ".join(table.header + table.titles))
    bought = sum(bool(_PURCHASE.match(cell)) for cell in table.cells("type", plus)) * 2 > len(plus)
    texts = _texts(table, plus)
    spent = len(plus) > 2 * len(minus) and _spent(texts) * 3 >= len(texts)
    return bool(named) or bought or spent or pays_card(table, minus)


def only_names(table: Table, plus: Sequence[int], minus: Sequence[int]) -> bool:
    """Whether the rows with no minus are nearly all the rows, and name many parties without a word of banking."""
    if table.has("balance") or len(plus) < 4 * len(minus):
        return False
    texts = _texts(table, plus)
    banking = sum(bool(_RECEIVED.search(text) or _MOVED.search(text)) for text in texts)
    return banking * 5 < len(texts) and len({tuple(_NAME.findall(text)) for text in texts}) >= MANY_NAMES


def like_deposits(table: Table, plus: Sequence[int]) -> bool:
    texts = _texts(table, plus)
    return sum(bool(_RECEIVED.search(text) or _MOVED.search(text)) for text in texts) > _spent(texts) + len(texts) // 4
