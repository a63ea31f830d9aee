"""Bytes into text."""

import unicodedata

import chardet

from settle.core.errors import Invalid

# What banks and spreadsheets write. With every code page in the running, a short file is taken for an exotic one.
_ENCODINGS = ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1250", "cp1251", "cp1252", "cp932", "cp949")


def decode(content: bytes) -> str:
    found = chardet.detect(content, include_encodings=(*_ENCODINGS, "gb18030"), max_bytes=len(content))
    if found["encoding"] is None:
        raise Invalid("The file is not text, a workbook or a zip. Export it as CSV, or in a bank statement format.")
    text = content.decode(found["encoding"], "replace")
    return unicodedata.normalize("NFC", text.replace("\x00", "").replace("\ufeff", "").rstrip("\x1a"))
