"""A payer's remark on why it paid an invoice short. It is kept as that line's reason, so that a person meets it once,
on the deduction, and not a second time in the mail."""

import re
from collections.abc import Iterator, Sequence

from msgspec.structs import replace

from settle.books.receivables import Invoice
from settle.collections.rules.replies import cues
from settle.collections.rules.replies.advice import ProseAdvice
from settle.collections.rules.replies.alarms import alarm
from settle.collections.rules.replies.sentences import sentences
from settle.disputes.rules.reasons import reason_in
from settle.mail.rules.dates import without_dates
from settle.mail.rules.mentions import mentions_in, plain, resolve, sums_in

LONGEST_REMARK = 140
_LABELLED = re.compile(r"(?i) *(?:reason|comments?|notes?|memo|remarks?) *: *(.+)")
_AN_ORDER_OR_NEWS = re.compile(
    r"(?:^|[,;-] *|\band )(?:send|issue|re-?bill|correct|call|stop|remove|credit)\b"
    r"|\b(?:will|\w+'ll|(?:are|'re|am) \w+ing)\b"
)
_ROW_AND_REMARK = re.compile(r"(.{1,60}?\d[.,]\d\d)[ \t]+[-(]* *([^\W\d].+?)\)?[ \t]*")


def without_row_remarks(text: str, invoices: Sequence[Invoice]) -> str:
    """With each row that goes on to explain its short pay cut back to its invoice and amount."""
    return "\n".join(found[0] if (found := _row_and_remark(line, invoices)) else line for line in text.splitlines())


def _row_and_remark(line: str, invoices: Sequence[Invoice]) -> tuple[str, str] | None:
    """ "1042 $790.25 (billed $830.50, freight was prepaid)": the remark's figure proves the row's to be what was
    paid."""
    if not (parts := _ROW_AND_REMARK.fullmatch(line)) or len(named := _named_in(line, invoices)) != 1:
        return None
    row, remark, invoice = parts[1], parts[2], named[0]
    paid, figures = _sums(row, invoice), set(_sums(remark, invoice))
    if len(paid) != 1 or not 0 < paid[0] < invoice.open_amount or not _named_in(row, invoices):
        return None
    is_proved = bool(figures) and figures <= {invoice.open_amount, invoice.open_amount - paid[0]}
    return (row, remark) if is_proved and _only_explains(remark) else None


def _named_in(line: str, invoices: Sequence[Invoice]) -> list[Invoice]:
    return [invoice for mention in mentions_in(plain(line)) if (invoice := resolve(mention, invoices))]


def _sums(text: str, invoice: Invoice) -> list[int]:
    return [amount for mentioned in sums_in(plain(text)) if (amount := mentioned.minor(invoice.currency))]


def with_remarks(advice: ProseAdvice, text: str, rest: str, invoices: Sequence[Invoice]) -> tuple[ProseAdvice, str]:
    """The advice with its remarks as reasons, and `rest`, what is left to read of the mail's `text`, without them."""
    paid = {line.number: line.amount for line in advice.lines if line.amount and not (line.reason or line.deduction)}
    short = {
        invoice: invoice.open_amount - paid[invoice.number]
        for invoice in invoices
        if invoice.currency == advice.currency and 0 < paid.get(invoice.number, 0) < invoice.open_amount
    }
    reasons: dict[str, str] = {}
    for invoice, line, remark in _remarks(text, invoices, short) if short else ():
        if invoice.number not in reasons and line in rest and _only_explains(remark):
            reasons[invoice.number] = remark
            rest = rest.replace(line, "", 1)
    lines = (replace(line, reason=reasons[line.number]) if line.number in reasons else line for line in advice.lines)
    return replace(advice, lines=tuple(lines)), rest


def _remarks(text: str, invoices: Sequence[Invoice], short: dict[Invoice, int]) -> Iterator[tuple[Invoice, str, str]]:
    """Each invoice that was paid short, with a line about it and the remark in that line. The line is its row, or
    names it and the exact shortfall, or is a note under the invoice's own lines."""
    above: list[Invoice] = []
    for line in text.splitlines():
        named = _named_in(line, invoices)
        above = named or (above if line.strip() else [])
        if len(above) != 1 or above[0] not in short:
            continue
        invoice = above[0]
        if found := _row_and_remark(line, invoices):
            yield invoice, line, found[1]
        elif named and short[invoice] in _sums(line, invoice):
            yield invoice, line, " ".join(line.split())
        elif not named and (note := _LABELLED.fullmatch(line)):
            yield invoice, line, note[1].strip()


def _only_explains(remark: str) -> bool:
    """It is one sentence, gives a reason for a deduction, and asks, promises and announces nothing."""
    said = plain(remark)
    says_more = (cues.ASKS, cues.PROMISE, cues.MORE_TO_COME, _AN_ORDER_OR_NEWS)
    dated = without_dates(said) != said
    if len(remark) > LONGEST_REMARK or len(sentences(remark)) > 1 or "?" in remark or alarm(remark) or dated:
        return False
    return reason_in(re.sub(r"\bshort\b", "", said)) is not None and not any(cue.search(said) for cue in says_more)
