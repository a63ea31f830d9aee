"""Secrets that live in the data folder, so that a copy of the database does not hold them."""

import os
import secrets
import tempfile
from contextlib import suppress
from pathlib import Path

from settle.runtime import settings


def key_folder(data: Path | None = None) -> Path:
    folder = (data or settings.data_folder()) / "keys"
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    return folder


def secret(name: str, data: Path | None = None) -> bytes:
    """32 random bytes, made on first use. Of two processes that make it at once, one wins and both read that."""
    path = key_folder(data) / name
    if not path.exists():
        with tempfile.NamedTemporaryFile(dir=path.parent) as draft, suppress(FileExistsError):
            draft.write(secrets.token_bytes(32))
            draft.flush()
            os.fsync(draft.fileno())
            os.link(draft.name, path)
    return path.read_bytes()
