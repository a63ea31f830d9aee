"""Telling a card's charges from an account's deposits, where both are printed with no sign."""

import re
from collections.abc import Sequence

from settle.files.tables.table import Table

LINES_TRIED = 500
FEW_NAMES, MANY_NAMES = 5, 15  # an account's export with many kinds of line says somewhere that one is a deposit
PETTY = 100_00  # in minor units: most of a card's charges are under it, and few of a business's receipts
_CARD = re.compile(r"(?i)\bcard ?(?:member|holder|no\b|number|used|#)|credit card|merchant name|kreditkarte")
_CARD_PAID = re.compile(
    r"(?i)payment\W+(?:received|thank)|thank ?you|pagamento recebido|paiement.{0,20}merci|su pago|还款"
)
_PURCHASE = re.compile(r"(?i)(?:card )?purchase$")
_RECEIVED = re.compile(
    r"(?i)\b(?:dep|deposits?|credit(?! card)|cr|inv(?:oices?)?|receipts?|received|from|incoming|lockbox|payouts?"
    r"|refund|remit\w*|settlement|batch|sales|bgc|fpi|rechnung|facture|factura|factuur|faktura|fattura"
    r"|abono|ingreso|recebid[oa])(?![a-z])|gutschr|eingang|입금|入金|振込|收入"
)
_MOVED = re.compile(
    r"(?i)\b(?:ach|wire|eft|sepa|neft|rtgs|imps|upi|bacs|chaps|pix|zelle|transfer\w*|trf|tfr|payment|pmt|che(?:ck|que)"
    r"|chk|vir(?:ement)?|bonifico|overboeking|przelew)(?![a-z])|berweisung|이체"
)
_SPENT = re.compile(r"(?i)\b(?:purchase(?! order)|withdrawal|pos|atm|debit|interest charged?|annual fee)(?![a-z])")
# As "SQ *DINER", or a help line. A processor's own deposit has its date after the star.
_DESCRIPTOR = re.compile(r"(?i)^[a-z .]{2,12}\* ?(?!\d{6})\w|\bamzn\b|\b8\d\d-\d{3}-\d{4}\b")
_CHAIN = re.compile(
    r"(?i)\b(?:amazon|uber|lyft|starbucks|mcdonald'?s?|wal-?mart|costco|netflix|spotify|adobe|tesco|sainsbury'?s?"
    r"|shell oil|chevron|exxon|air ?lines|airways|home depot|staples)(?![a-z])|(?<!bill)\.com\b"
)
_DEPOSITED = re.compile(r"(?i)\b(?:dep|deposit|lockbox|bgc|fpi|payout|interest)\b|gutschr|입금|入金|振込")
_UNDOES = re.compile(r"(?i)refund|return|revers|fee|storn|rück")
_EITHER_WAY = re.compile(r"(?i)refund|return|revers|fee|inv|settlement|payout")
_GOES_OUT = re.compile(
    r"(?i)\b(?:withdrawal|outgoing|che(?:ck|que) paid|(?:ach|wire) (?:debit|out)|(?:transfer|payment) to|payroll"
    r"|(?:bank|service|monthly|wire|maintenance) (?:fee|charge)s?)\b"
)
_CAME_IN = re.compile(r"(?i)\b(?:deposit|lockbox|received|incoming|(?:ach|wire|electronic|direct) credit)\b|gutschr")
_PAID_TO = re.compile(r"(?i)\b(?:paid|sent) to\b")
_NAME = re.compile(r"[^\W\d_]{3,}")


def _texts(table: Table, at: Sequence[int]) -> list[str]:
    columns = (table.cells(field, at[:LINES_TRIED]) for field in ("payer", "narration", "type"))
    return [" ".join(parts).strip()[:200] for parts in zip(*columns, strict=True)]


def is_receipt(words: str) -> bool:
    """Whether a line's type, such as "ACH Credit" or "Lockbox", says that money came in."""
    spaced = words[:200].replace("_", " ")
    return bool(_RECEIVED.search(spaced)) and not (_SPENT.search(spaced) or _EITHER_WAY.search(spaced))


def is_spending(words: str) -> bool:
    return bool(_SPENT.search(words[:200].replace("_", " "))) or words.lower() in ("sent", "paid")


def only_goes_out(narration: str) -> bool:
    return bool(_GOES_OUT.search(narration[:200])) and not _RECEIVED.search(narration[:200])


def direction_in_words(text: str) -> int:
    """1 where a line's words say that money came in, -1 that it went out, and else 0."""
    if _UNDOES.search(text):
        return 0
    return bool(_CAME_IN.search(text)) - bool(_GOES_OUT.search(text) or _SPENT.search(text) or _PAID_TO.search(text))


def reads_backward(table: Table, at: Sequence[int], amounts: Sequence[int]) -> bool:
    """Whether most lines whose words give a direction have the other sign, as in a cash book or a data feed."""
    ways = [direction_in_words(text) * amount for text, amount in zip(_texts(table, at), amounts, strict=False)]
    against, along = sum(way < 0 for way in ways), sum(way > 0 for way in ways)
    return against > 1 and against > 2 * along


def is_bank_wording(text: str) -> bool:
    return bool(_MOVED.search(text) or _SPENT.search(text) or _DEPOSITED.search(text))


def _banking(text: str) -> bool:
    return bool(_RECEIVED.search(text) or _MOVED.search(text))


def _spent(texts: list[str]) -> int:
    """A chain of shops may be a customer, so it takes two to tell, and neither may have paid by a transfer."""
    said = [text for text in texts if _SPENT.search(text) and not _RECEIVED.search(text)]
    bare = [text for text in texts if not (_banking(text) or _SPENT.search(text))]
    chains = {found[0].lower() for text in bare if (found := _CHAIN.search(text))}
    return len(said) + sum(bool(_DESCRIPTOR.search(text) or (len(chains) > 1 and _CHAIN.search(text))) for text in bare)


def pays_card(table: Table, minus: Sequence[int]) -> bool:
    """Whether one of the rows that have a minus is the payment of a card's bill."""
    return any(_CARD_PAID.search(cell) for field in ("narration", "payer") for cell in table.cells(field, minus))


def is_called_a_card(table: Table) -> bool:
    """A bank may export every account with one header, so a column that is empty says nothing."""
    return bool(_CARD.search(" ".join([*(column.header for column in table.sample if column.values), *table.titles])))


def like_a_cards_lines(table: Table, at: Sequence[int]) -> bool:
    """Whether a header, a title or a line's words show that these are a card's."""
    return is_called_a_card(table) or pays_card(table, at[:LINES_TRIED])


def like_charges(table: Table, plus: Sequence[int], minus: Sequence[int]) -> bool:
    """Whether the headers or the words show that the rows with no minus are spending."""
    if table.has("balance") or not plus or len(plus) < len(minus):
        return False
    named = len(plus) > len(minus) and is_called_a_card(table) and not _typed_as_receipts(table, plus)
    bought = sum(bool(_PURCHASE.match(cell)) for cell in table.cells("type", plus)) * 2 > len(plus)
    texts = _texts(table, plus)
    spent = len(plus) > 2 * len(minus) and _spent(texts) * 3 >= len(texts)
    return named or bought or spent or pays_card(table, minus)


def _typed_as_receipts(table: Table, plus: Sequence[int]) -> bool:
    """Most rows with no minus call themselves credits or deposits, which no card's charges do."""
    types = table.cells("type", plus[:LINES_TRIED])
    return sum(map(is_receipt, types)) * 2 > len(types)


def only_names(table: Table, plus: Sequence[int], minus: Sequence[int], amounts: Sequence[int]) -> bool:
    """Whether nearly all the rows have no minus and name parties without a word of banking, as a card's merchants.

    A list of deposits may do that too, so one of them must read like spending, or they must be many and petty.
    """
    if table.has("balance") or len(plus) < 4 * len(minus):
        return False
    texts, tried = _texts(table, plus), amounts[:LINES_TRIED]
    if sum(map(_banking, texts)) * 5 >= len(texts):
        return False
    names = len({tuple(_NAME.findall(text)) for text in texts})
    petty = sum(amount < PETTY for amount in tried) * 2 > len(tried)
    return (names >= FEW_NAMES and _spent(texts) > 0) or (names >= MANY_NAMES and petty)


def like_deposits(table: Table, plus: Sequence[int]) -> bool:
    texts = _texts(table, plus)
    return sum(map(_banking, texts)) > _spent(texts) + len(texts) // 4
