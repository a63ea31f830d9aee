"""Remittance detail as a file that is being loaded."""

from settle.files.detail import documents, doubts, hints
from settle.files.detail.documents import DocumentText
from settle.files.detail.on_books import LookUp
from settle.files.detail.reader import Detail, NoDetail, read_detail
from settle.files.detail.recognition import recognize
from settle.files.formats.advice import add_advices
from settle.files.options import Options
from settle.files.parsed import Parsed, ToMend
from settle.runtime.errors import Invalid


def add_detail(parsed: Parsed, detail: Detail) -> None:
    reading = detail.reading
    add_advices(parsed, detail.advices)
    for words in doubts.disagreements(detail):
        parsed.disagree(words)
    if reading.known_items:
        parsed.proved(f"Rows whose invoice or credit memo is on the books: {reading.known_items:,}.")
    if reading.support.adds_up and reading.support.proved_checks:
        parsed.proved("Each check's rows sum to its amount.")
    if reading.support.adds_up and reading.support.stated:
        parsed.proved("Its rows sum to the total that it states.")
    if reading.support.at_the_bank:
        parsed.proved("Its total is that of a bank line which is on no invoice yet.")
    if reading.sheet.number is None:
        parsed.warnings.append("No column holds invoice numbers, so only the payers and their amounts were read.")
    parsed.left_out(len(reading.unpaid), "rows that are marked as declined, refunded, returned or on hold")
    of_nothing = (not advice.amount or (advice.amount < 0 and not advice.deposit) for advice in detail.advices)
    parsed.left_out(sum(of_nothing), "payments of no money in")


def read_pages(content: bytes, options: Options, look_up: LookUp) -> Parsed:
    """A PDF or a scan. Only a remittance advice is read from one."""
    what = "a PDF" if documents.PDF.match(content) else "an image"
    otherwise = "If it is no remittance advice, export it as CSV or Excel, or in a bank statement format."
    try:
        document = documents.typed_document(content) or documents.scanned_document(content)
    except Invalid as fault:
        raise Invalid(f"The file is {what}. {fault} {otherwise}") from None
    if options.kind is None and not _is_an_advice(document, options, look_up):
        raise Invalid(
            f"The file is {what}. If it is a remittance advice, load it with the kind remittance. {otherwise}"
        )
    return _read_document(document, content, "scan" if document.is_scan else "pdf", options, look_up)


def read_printed(text: str, content: bytes, options: Options, look_up: LookUp) -> Parsed | None:
    """An advice or a lockbox report that was printed to a text file, with spaces between its columns."""
    if options.kind not in (None, "remittance") or not documents.is_printed(text):
        return None
    document = DocumentText(text=text, pages=0)
    is_advice = options.kind or _is_an_advice(document, options, look_up)
    return _read_document(document, content, "text", options, look_up) if is_advice else None


def _read_document(document: DocumentText, content: bytes, format: str, options: Options, look_up: LookUp) -> Parsed:
    """What is in doubt is loaded as rows for a person to mend beside the pages."""
    currency = options.currency or "USD"
    parsed = Parsed(format=format, kind="remittance", rows=[])
    try:
        detail = read_detail(document.text, look_up, currency, options, {})
    except NoDetail as nothing:
        parsed.to_mend = ToMend(why=str(nothing), content=content, pages=document.pages, currency=currency)
    else:
        add_detail(parsed, detail)
        if why := doubt_of(document, detail, parsed):
            parsed.to_mend = ToMend(
                why=why,
                content=content,
                pages=document.pages,
                currency=detail.advices[0].currency,
                rows=list(parsed.rows),
                stated=doubts.other_total(detail),
            )
            parsed.rows, parsed.disagreements, parsed.proofs = [], [], []
    if parsed.to_mend:
        parsed.warnings = [f"{parsed.to_mend.why} It waits under Remittances to mend, beside its pages."]
    return parsed


def doubt_of(document: DocumentText | None, detail: Detail, parsed: Parsed) -> str | None:
    if parsed.disagreements:
        return parsed.disagreements[0]
    if document and document.is_scan:
        return doubts.why_a_scan_is_doubted(detail)
    return doubts.question_about(doubts.readings_to_choose(detail)[0]) if detail.rivals else None


def _is_an_advice(document: DocumentText, options: Options, look_up: LookUp) -> bool:
    top = [line for line in document.text.splitlines() if line.strip()][:15]
    titled = any(hints.ADVICE_TITLE.search(hints.words(line)) for line in top)
    return titled or recognize(document.text, look_up, options.currency or "USD").likeness == "surely"


def of_other_invoices(details: list[Detail]) -> list[Detail]:
    """Of a workbook's sheets, in order: the first, and each that pays invoices which no earlier one does.

    A summary, or a sheet that explains the deductions, lists the same invoices again.
    """
    taken, seen = (
        details[:1],
        {item.number for detail in details[:1] for advice in detail.advices for item in advice.items},
    )
    for detail in details[1:]:
        numbers = {item.number for advice in detail.advices for item in advice.items}
        if detail.reading.known_items and seen.isdisjoint(numbers):
            taken.append(detail)
            seen |= numbers
    return taken
