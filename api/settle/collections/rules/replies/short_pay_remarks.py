"""A payer's remark on why it paid an invoice short. It is kept as that line's reason, so that a person meets it once,
on the deduction, and not a second time in the mail."""

import re
from collections.abc import Iterator

from msgspec.structs import replace

from settle.books.receivables import Invoice
from settle.collections.rules.replies import cues
from settle.collections.rules.replies.advice import DEDUCTED, ProseAdvice
from settle.collections.rules.replies.alarms import alarm
from settle.collections.rules.replies.cover_notes import MOST_WORDS_OF_A_ROW, gives_a_reason
from settle.collections.rules.replies.readings import Setting
from settle.collections.rules.replies.sentences import sentences
from settle.mail.rules.dates import without_dates
from settle.mail.rules.mentions import plain, sums_in
from settle.mail.rules.message_marks import tells_of_a_change, tells_of_trouble

LONGEST_REMARK = 160
Shortfalls = dict[Invoice, int]
_LABEL = re.compile(r"(?i) *(?:reason|comments?|notes?|memo|remarks?) *: *")
_LEADER = re.compile(r"\.{2,}")  # the dots that lead to an amount
_SENTENCE_END = re.compile(r"(?<=[.!?])(?<!\.\.)(?<!\b(?i:inv)\.)(?<!\b(?i:no)\.) +(?=[A-Z\d])")
_AN_ORDER_OR_NEWS = re.compile(
    r"(?:^|[,;-] *|\band )(?:(?:re)?send|need|issue|re-?bill|correct|call|stop|remove|credit)\b"
    r"|\b(?:next(?!-)|too|also|we need|will|\w+'ll|(?:are|'re|am) (?!(?:not |short.)?(?:pay|tak|deduct)ing)\w+ing)\b"
)
_ROW_AND_REMARK = re.compile(r"(.{1,60}?\d[.,]\d\d)[ \t]+[-(]* *([^\W\d].+?)\)?[ \t]*")


def without_remarks(text: str, setting: Setting) -> str:
    """The text in which to read what was paid. A remark's figures would be taken for further payments."""
    listed: set[Invoice] = set()
    lines = []
    for line in text.splitlines():
        found, kept = _row_and_remark(line, setting), []
        for sentence in [found[0]] if found else _SENTENCE_END.split(line):
            named = setting.named(plain(sentence))
            if not (len(named) == 1 and named[0] in listed and _is_about_a_deduction(sentence)):
                kept.append(sentence)
                listed.update(named if sums_in(plain(sentence)) else ())
        lines.append(" ".join(kept))
    return "\n".join(lines)


def _is_about_a_deduction(remark: str) -> bool:
    """In words, as against a row of its own such as "1042 freight -40.25"."""
    said = plain(remark)
    return (
        gives_a_reason(said)
        and not cues.UNPAID.search(said)
        and not DEDUCTED.match(said)
        and len(said.split()) > MOST_WORDS_OF_A_ROW
    )


def _row_and_remark(line: str, setting: Setting) -> tuple[str, str] | None:
    """ "1042 $790.25 (billed $830.50, freight was prepaid)": the remark's figure proves the row's to be what was
    paid."""
    if not (parts := _ROW_AND_REMARK.fullmatch(line)) or len(named := setting.named(plain(line))) != 1:
        return None
    row, remark, invoice = parts[1], parts[2], named[0]
    paid, figures = _sums(row, invoice), set(_sums(remark, invoice))
    if len(paid) != 1 or not 0 < paid[0] < invoice.open_amount or not setting.named(plain(row)):
        return None
    is_proved = bool(figures) and figures <= {invoice.open_amount, invoice.open_amount - paid[0]}
    return (row, remark) if is_proved and gives_a_reason(remark) and not cues.UNPAID.search(plain(remark)) else None


def _sums(text: str, invoice: Invoice) -> list[int]:
    return [abs(amount) for mentioned in sums_in(plain(text)) if (amount := mentioned.minor(invoice.currency))]


def with_remarks(advice: ProseAdvice, text: str, rest: str, setting: Setting) -> tuple[ProseAdvice, str]:
    """The advice with its remarks as reasons, and `rest`, what is left to read of the mail's `text`, without them."""
    unexplained = [line for line in advice.lines if line.amount and not _is_a_reason_or_a_code(line.reason)]
    paid = {line.number: line.amount or 0 for line in unexplained}
    short = {
        invoice: invoice.open_amount - paid[invoice.number]
        for invoice in setting.invoices
        if invoice.currency == advice.currency and 0 < paid.get(invoice.number, 0) < invoice.open_amount
    }
    reasons: dict[str, str] = {}
    for invoice, written, remark in _remarks(text, setting, short) if short else ():
        remark = _LEADER.sub(" ", remark)
        whole = f"{reasons.get(invoice.number, '')} {' '.join(remark.split())}".strip()
        is_a_reason = gives_a_reason(remark) or _accounts_for(remark, invoice, short[invoice])
        if written in rest and len(whole) <= LONGEST_REMARK and is_a_reason and _says_no_more(remark):
            reasons[invoice.number] = whole
            rest = rest.replace(written, "", 1)
    lines = (
        replace(line, reason=reasons.get(line.number, line.reason))
        if line.number in paid and (line.amount or 0) > 0
        else line
        for line in advice.lines
    )
    return replace(advice, lines=tuple(lines)), rest


def _is_a_reason_or_a_code(written: str) -> bool:
    """As against nothing, or words beside a row that may only describe the goods."""
    return gives_a_reason(plain(written)) or any(letter.isdigit() for letter in written) or written.isupper()


def _remarks(text: str, setting: Setting, short: Shortfalls) -> Iterator[tuple[Invoice, str, str]]:
    """Each invoice that was paid short, with words about it as they were written, and the remark in those words."""
    above: tuple[Invoice, ...] = ()
    for line in text.splitlines():
        named = setting.named(plain(line))
        above = named or (above if line.strip() else ())
        if (found := _row_and_remark(line, setting)) and named[0] in short:
            yield named[0], line, found[1]
            continue
        label = _LABEL.match(line)
        for sentence in _SENTENCE_END.split(line):
            meant = setting.named(plain(sentence)) or (above if label else ()) or _by_figure(sentence, short)
            if len(meant) == 1 and meant[0] in short and _keeps_to_it(sentence, meant[0], short[meant[0]]):
                yield meant[0], sentence, sentence.removeprefix(label[0] if label else "")


def _by_figure(sentence: str, short: Shortfalls) -> tuple[Invoice, ...]:
    """The invoices whose exact shortfall it gives."""
    return tuple(invoice for invoice, amount in short.items() if amount in _sums(sentence, invoice))


def _keeps_to_it(sentence: str, invoice: Invoice, shortfall: int) -> bool:
    """Its figures are the short pay's. With none, it must be a single clause, lest a second be about something else."""
    if figures := set(_sums(sentence, invoice)):
        return figures <= {shortfall, invoice.open_amount, invoice.open_amount - shortfall}
    return not re.search(r",|\b(?:and|but)\b", sentence)


def _accounts_for(remark: str, invoice: Invoice, shortfall: int) -> bool:
    """In words that Settle has no reason for, it gives the exact shortfall, and tells of no other trouble."""
    return shortfall in _sums(remark, invoice) and not tells_of_trouble(re.sub(r"\bshort\b", "", plain(remark)))


def _says_no_more(remark: str) -> bool:
    """It is one sentence, and asks, promises and announces nothing."""
    said = re.sub(r"\bper (?:our|the|your|po|contract|quote)\b", "", plain(remark))
    says_more = (cues.ASKS, cues.PROMISE, cues.MORE_TO_COME, _AN_ORDER_OR_NEWS)
    dated = without_dates(said) != said
    if len(remark) > LONGEST_REMARK or len(sentences(remark)) > 1 or "?" in remark or dated:
        return False
    return not (alarm(remark) or tells_of_a_change(said) or any(cue.search(said) for cue in says_more))
