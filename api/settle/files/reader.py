"""Reading the files that finance teams have. A format is told from the content, never from the name."""

import io
import re
import zipfile
import zlib
from collections import Counter
from collections.abc import Callable

from msgspec.structs import replace

from settle.files.detail import documents, parsing
from settle.files.detail.on_books import LookUp, no_books
from settle.files.formats import bai2, camt, einvoice, lockbox, mt940, ofx, x12, xml
from settle.files.options import Options, Unclear
from settle.files.parsed import MAX_BYTES, Parsed, check_count
from settle.files.tables import aging_date, grid
from settle.files.tables.reader import Unmapped, read_table
from settle.files.tables.table import Saved
from settle.files.text import decode
from settle.runtime.errors import Invalid, TooLarge

__all__ = ["Content", "Options", "Parsed", "Unmapped", "check_size", "fetched", "read"]

Content = bytes | Callable[[], bytes]  # or how to fetch it, so that nobody holds it while its table is read
Opened = Parsed | list[grid.Grid]  # a table is still to be read from its sheets
MAX_FILES_IN_ZIP = 5_000
_ZIP, _XLS = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"
_PACKINGS = (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED)  # the others are unpacked whole, whatever size they claim
_NOT_DATA = {
    "a PDF": rb"\s{0,20}%PDF-",
    "an image": rb"\x89PNG|\xff\xd8\xff|GIF8[79]a|II\*\x00|MM\x00\*|RIFF.{4}WEBP|.{4}ftyp|BM.{4}\x00{4}",
    "an archive other than a zip": rb"\x1f\x8b|7z\xbc\xaf|Rar!|BZh[1-9]1AY|\xfd7zXZ",
    "JSON": rb'(?:\xef\xbb\xbf)?\s*(?:\{\s*["}]|\[\s*[\[{\]])',
    "QIF": rb"(?:\xef\xbb\xbf)?\s*!(?:Type|Account|Option)",
}
_TEXT_FORMATS: list[tuple[re.Pattern[str], Callable[[str, Options], Parsed]]] = [
    (module.SIGN, module.read) for module in (ofx, x12, bai2, mt940, lockbox)
]


def check_size(content: bytes) -> None:
    if len(content) > MAX_BYTES:
        raise TooLarge(f"The file is over {MAX_BYTES // 2**20} MB, which is the limit. Split it by date.")


def fetched(content: Content) -> bytes:
    return content() if callable(content) else content


def read(
    content: Content,
    options: Options,
    saved: Saved = lambda layout: None,
    look_up: LookUp = no_books,
    *,
    name: str = "",
) -> Parsed:
    """Raises `Invalid` with the cause, or `Unclear` with a question.

    `saved` gives what was said of a layout before, and `look_up` what the books know of its numbers. The file's
    `name` can only date an aging.
    """
    parsed = _read_opened(_open(fetched(content), options, saved, look_up), options, saved, look_up)
    if options.kind not in (None, parsed.kind):
        raise Invalid(f"The file is {parsed.format}, which is of the kind {parsed.kind} and not {options.kind}.")
    check_count(len(parsed.rows))
    if parsed.aging and parsed.as_of is None:
        aging_date.date_by_name(parsed, name)
    moving = Counter(
        statement
        for statement in parsed.statements
        if statement.opening != statement.closing and statement.opening is not None
    )
    for statement, count in moving.items():
        if count > 1:
            parsed.disagree(f"The statement to {statement.last_on} is in the file {count} times, with its lines.")
    return parsed


def _open(content: bytes, options: Options, saved: Saved, look_up: LookUp) -> Opened:
    check_size(content)
    if content.startswith(_ZIP):
        return _read_zip(content, options, saved, look_up)
    return _open_one(content, options, look_up)


def _read_opened(opened: Opened, options: Options, saved: Saved, look_up: LookUp) -> Parsed:
    return opened if isinstance(opened, Parsed) else read_table(opened, options, saved, look_up)


def _open_one(content: bytes, options: Options, look_up: LookUp) -> Opened:
    if content.startswith(_XLS):
        return grid.from_workbook(content, "xls")
    if options.kind in (None, "remittance") and (documents.PDF.match(content) or documents.IMAGE.match(content)):
        return parsing.read_pages(content, options, look_up)
    for what, sign in _NOT_DATA.items():
        if re.match(sign, content[:200], re.DOTALL):
            raise Invalid(f"The file is {what}. Export it as CSV or Excel, or in a bank statement format.")
    if not content.strip():
        raise Invalid("The file is empty.")
    root = xml.root_name(content)
    if root in camt.ROOTS:
        return camt.read(content, options)
    if root in einvoice.ROOTS:
        return einvoice.read(content, options)
    text = decode(content)
    start = text[:20_000].lstrip()
    for pattern, reader in _TEXT_FORMATS:
        if pattern.search(start):
            return reader(text, options)
    if start.startswith("<") and re.search(r"(?i)<(?:html|table|(?:ss:)?workbook)\b", start):
        return [grid.from_markup(text)]
    if root:
        raise Invalid(f"The file is XML, but {root[:60]!r} is not a camt statement, OFX, or a UBL or CII invoice.")
    return parsing.read_printed(text, content, options, look_up) or [grid.from_text(text)]


def _read_zip(content: bytes, options: Options, saved: Saved, look_up: LookUp) -> Parsed:
    """A workbook, or a bank's or a portal's bundle of files of one format."""
    try:
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            members = [member for member in archive.infolist() if not member.filename.endswith("/")]
            if sum(member.file_size for member in members) > MAX_BYTES or len(members) > MAX_FILES_IN_ZIP:
                limits = f"{MAX_BYTES // 2**20} MB or {MAX_FILES_IN_ZIP:,} files"
                raise TooLarge(f"The file unpacks to over {limits}, which is the limit. Save it as CSV, or split it.")
            if any(member.compress_type not in _PACKINGS for member in members):
                raise Invalid("The zip is packed in a way that Settle does not read. Unpack it and load the files.")
            names = {member.filename for member in members}
            if names & {"xl/workbook.xml", "xl/workbook.bin", "content.xml"}:
                return read_table(grid.from_workbook(content, "xlsx"), options, saved, look_up)
            if "[Content_Types].xml" in names:
                raise Invalid("The file is an Office document, but not a workbook.")
            wanted = sorted(
                (member for member in members if not re.search(r"(^|/)(\.|__MACOSX)", member.filename)), key=_name
            )
            files = [(member.filename, archive.open(member).read(member.file_size)) for member in wanted]
    except (zipfile.BadZipFile, zlib.error, EOFError, OSError, RuntimeError, ValueError):
        raise Invalid("The zip or workbook cannot be opened: it is cut off, damaged, or has a password.") from None
    return _together([_member(name, inner, options, saved, look_up) for name, inner in files])


def _name(member: zipfile.ZipInfo) -> str:
    return member.filename


def _member(name: str, content: bytes, options: Options, saved: Saved, look_up: LookUp) -> Parsed:
    try:
        if content.startswith(_ZIP):
            raise Invalid("It is a zip or a workbook inside a zip. Unpack it first.")
        return _read_opened(_open_one(content, options, look_up), options, saved, look_up)
    except Unclear:
        raise
    except Invalid as error:
        raise Invalid(f"{name[:100]!r} in the zip: {error}") from None


def _together(parts: list[Parsed]) -> Parsed:
    if not parts:
        raise Invalid("The zip is empty.")
    whole, *rest = parts
    # Tables and OFX downloads may overlap, which only loading them one by one finds.
    apart = {
        (parsed.variant, parsed.kind) for parsed in parts if parsed.format in ("camt", "mt940", "bai2", "ubl", "cii")
    }
    if rest and (
        len(apart) != 1 or any(parsed.layout or parsed.format in ("ofx", "x12", "lockbox") for parsed in parts)
    ):
        raise Invalid("A zip may hold one file, or statements or e-invoices of one format. Unpack it and load each.")
    seen = {repr((whole.rows, whole.statements))} if rest else set()
    for part in rest:
        if (said := repr((part.rows, part.statements))) not in seen:
            seen.add(said)
            offset = whole.rows[-1].row if whole.rows else 0
            whole.add(*(replace(row, row=row.row + offset) for row in part.rows))
            whole.statements += part.statements
            whole.quotes += part.quotes
            whole.warnings = list(dict.fromkeys(whole.warnings + part.warnings))
            for words in part.disagreements:
                whole.disagree(words)
    return whole
