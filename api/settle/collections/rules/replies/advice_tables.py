"""Whether a table of invoices in a mail says that they were paid. It may as well list what is open or disputed."""

import re

from settle.collections.rules.replies import advice_words, cues, skimming
from settle.collections.rules.replies.alarms import alarm
from settle.collections.rules.replies.clauses import intent_of
from settle.collections.rules.replies.cover_notes import doubtful_sentences, gives_a_reason
from settle.collections.rules.replies.on_its_way import ON_ITS_WAY, is_about_to_land
from settle.files.detail import doubts, hints
from settle.files.detail.cells import DetailRow
from settle.files.detail.reader import Detail
from settle.mail.rules.mentions import plain
from settle.mail.rules.message_marks import CLAUSE

MOST_WORDS_OF_A_CELL = 5  # more is a sentence, which is read as one
MOST_WORDS_OF_A_REASON = 10
MOST_WORDS_OF_A_LABEL = 8
_RULED = re.compile(r"[-=_|+: \t]{3,}")


def _titles(detail: Detail) -> list[DetailRow]:
    reading = detail.reading
    first = reading.grouping.entries[0].row.number
    return [*reading.sheet.titles, *(row for row in reading.others if row.number < first)]


def is_of_a_payment(detail: Detail, subject: str, text: str, name: str) -> bool:
    """`text` is the mail's message, and `name` the attachment's."""
    reading = detail.reading
    paid = reading.sheet.heading(reading.paid.column)
    if _lists_what_is_owed(detail):
        return False
    if not reading.known_items and not hints.suggests(reading.sheet.heading(reading.sheet.number), hints.INVOICE):
        return False
    headings = [name.replace("_", " "), *(row.text for row in _titles(detail) if len(row.text) < 80)]
    titled = skimming.is_titled_advice(subject, "\n".join([text, *headings]))
    if titled or any(hints.ADVICE_TITLE.search(hints.words(line)) for line in (subject, *headings)):
        return True
    numbered = detail.advices[0].reference and detail.advices[0].dated_on
    not_routine = f"{plain(subject)}\n{doubtful_sentences(text)}"
    if reading.support.stated and (numbered or advice_words.speaks_of_paying("\n".join([subject, text, *headings]))):
        return not cues.NEGATED.search(not_routine)
    said = plain(f"{subject}\n{text}")
    if _is_against_paying(said, not_routine) or (_is_a_promise(said) and not _lands_soon(detail, said)):
        return False
    return hints.suggests(paid, hints.PAID_SURELY) or bool(reading.bank_credits or cues.PAYING.search(said))


def _lists_what_is_owed(detail: Detail) -> bool:
    """Its amounts are called due, or are those of a reminder of ours that was pasted in, and are not called paid."""
    reading = detail.reading
    totals = [row.text for row, amounts in reading.stated.rows.items() if reading.total in amounts]
    labels = [reading.sheet.heading(reading.paid.column), *totals]
    rows = [] if reading.sheet.headers else [entry.row.text for entry in reading.grouping.entries]
    called_owed = any(hints.suggests(text, hints.OWED) for text in (*labels, *rows))
    return called_owed and not any(hints.suggests(text, hints.PAID_SURELY) for text in (*labels, *rows))


def _is_against_paying(said: str, not_routine: str) -> bool:
    """An "if" or a "not" in a routine sentence casts no doubt."""
    anywhere = (cues.UNPAID, *(pattern for _, pattern in cues.DISPUTES))
    return any(cue.search(said) for cue in anywhere) or any(
        cue.search(not_routine) for cue in (cues.NEGATED, cues.HEDGE)
    )


def _is_a_promise(said: str) -> bool:
    return bool(cues.PROMISE.search(said)) and not (cues.PAID.search(said) or cues.ARRIVING.search(said))


def _lands_soon(detail: Detail, said: str) -> bool:
    """In whatever tense: the mail gives the rows' total, and a day for it that is as good as here."""
    day, today = detail.advices[0].dated_on, detail.reading.sheet.books.today
    if not (detail.reading.support.stated and today):
        return False
    return bool(day and day <= today + ON_ITS_WAY) or is_about_to_land(said, today)


def why_not_all_paid(detail: Detail, subject: str, text: str) -> str | None:
    """An advice may also list what was not paid. Only a total that its rows add up to rules that out."""
    reading = detail.reading
    headings = [row.text for row in (*_titles(detail), *reading.others) if len(row.text) < 60]
    if cues.UNDONE.search(plain("\n".join([subject, text, *headings]))):
        return "It speaks of a payment that did not go through."
    if doubts.is_borne_out(reading):
        return None
    rows = [entry.row.text for entry in reading.grouping.entries]
    unpaid = any(cues.UNPAID.search(plain(line)) for line in (*headings, *rows))
    if unpaid or reading.unpaid or any(cues.NEGATED.search(plain(row)) for row in rows):
        return "It may list invoices that were not paid."
    return None


def is_a_table(detail: Detail) -> bool:
    """As against sentences, or a bare list with no total, which `advice` reads with more care."""
    reading = detail.reading
    terse = all(_is_terse(entry.row) for entry in reading.grouping.entries)
    itemized = all(entry.amount is not None for entry in reading.grouping.entries if entry.is_item)
    summed = reading.support.adds_up and (reading.support.stated or reading.support.proved_checks)
    return terse and itemized and bool(reading.sheet.headers or summed)


def _is_terse(row: DetailRow) -> bool:
    """A deduction's row may have a few more words, for its reason."""
    is_a_deduction = any((cell.amount or 0) < 0 for cell in row.cells) or (
        len(row.cells) > 3 and gives_a_reason(row.text)
    )
    most = MOST_WORDS_OF_A_REASON if is_a_deduction else MOST_WORDS_OF_A_CELL
    return "?" not in row.text and all(len(hints.words(cell.text).split()) <= most for cell in row.cells)


def without_the_advice(text: str, detail: Detail) -> str:
    """What is left of a mail's text to be read."""
    reading = detail.reading
    rows = [entry.row for entry in reading.grouping.entries if _is_terse(entry.row)]
    rows += reading.sheet.headers[-1:]
    rows += (row for row in reading.stated.rows if _says_nothing(row.text))
    rows += (row for row in _titles(detail) if _is_a_title(row.text))
    taken = {number for row in rows for number in range(row.number, max(row.number, row.last) + 1)}
    lines = enumerate(text.splitlines(), 1)
    return "\n".join(line for number, line in lines if number not in taken and not _RULED.fullmatch(line)).strip()


def _says_nothing(line: str) -> bool:
    """Such as "Payment No: 4471", as against a sentence that happens to hold a figure."""
    words = hints.words(line).replace(" no", "").split()
    is_sentence = len(words) > MOST_WORDS_OF_A_LABEL or CLAUSE.search(plain(line)) or "?" in line
    return (
        not is_sentence and intent_of(" ".join(words)) in (None, "paid", "promise") and not alarm(line, in_a_form=True)
    )


def _is_a_title(line: str) -> bool:
    """Such as "Payment Notification", or "Vendor: Larkspur Supply Co."."""
    words = re.findall(r"[^\W\d_]{4,}", line)
    capitalized = all(word[0].isupper() for word in words) or hints.ADVICE_TITLE.search(hints.words(line))
    return bool(capitalized or ":" in line) and _says_nothing(line) and not cues.NEGATED.search(plain(line))
