"""The document behind an advice that waits to be mended. It is taken from its mail each time, so erasure reaches it."""

from settle.advices.records import AdviceReview
from settle.books.books import Reader
from settle.files.detail import documents, scans
from settle.files.tables import grid
from settle.files.text import decode
from settle.mail.transport import mime
from settle.runtime.errors import NotFound

ROWS_SHOWN, CELLS_SHOWN, CHARACTERS_SHOWN = 2_000, 40, 500


def content(books: Reader, review: AdviceReview) -> bytes:
    if (stored := books.read_blob(review.blob)) is None:
        raise NotFound("Its mail was erased.")
    if review.message_id is None:
        return stored
    return (
        mime.parse(stored).words.text.encode()
        if review.attachment is None
        else mime.files(stored)[review.attachment][1]
    )


def page_image(books: Reader, review: AdviceReview, number: int) -> bytes:
    if number > review.pages:
        raise NotFound(f"It has no page {number}.")
    return scans.page_image(content(books, review), number)


def table(books: Reader, review: AdviceReview) -> list[list[str]]:
    """Text that is laid out with spaces comes as one cell a line."""
    rows = _rows(content(books, review), review.name.lower())
    return [[cell[:CHARACTERS_SHOWN] for cell in row[:CELLS_SHOWN]] for row in rows if any(row)][:ROWS_SHOWN]


def _rows(data: bytes, name: str) -> list[list[str]]:
    if documents.IMAGE.match(data):
        return []
    if documents.PDF.match(data):
        return [[line] for page in documents.pdf_pages(data) for line in page.splitlines()]
    if data.startswith((b"PK", b"\xd0\xcf")):
        return [[str(cell) for cell in row] for sheet in grid.from_workbook(data, "xlsx") for row in sheet.rows]
    text = decode(data)
    if name.endswith((".csv", ".tsv")):
        return list(grid.from_text(text).rows)
    return [line.split("\t") for line in (mime.from_html(text)[0] if text.lstrip()[:1] == "<" else text).splitlines()]
