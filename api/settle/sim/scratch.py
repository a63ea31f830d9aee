"""A throwaway Settle, cut off from the operator's database, mail server and model."""

import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

_MODEL_SETTINGS = ("ANTHROPIC_", "SETTLE_MODEL", "SETTLE_ROUTER", "SETTLE_BEDROCK")


@contextmanager
def folder(*, keep_model: bool = False) -> Iterator[Path]:
    """An empty data folder. Inside, this process and its children have none of the operator's settings."""
    before = dict(os.environ)
    for name in [name for name in before if name.startswith(("SETTLE_", "ANTHROPIC_"))]:
        if not (keep_model and name.startswith(_MODEL_SETTINGS)):
            del os.environ[name]
    try:
        with tempfile.TemporaryDirectory(prefix="settle-scratch-") as path:
            yield Path(path)
    finally:
        os.environ.clear()
        os.environ.update(before)
