"""Whether an aging with no total may have lost its last rows, which would read as invoices that were paid."""

import io
from collections.abc import Container, Iterable, Sequence

from settle.files.packed import held_like
from settle.files.rows import DocumentRow


def row_keys(rows: Sequence[DocumentRow]) -> Sequence[str]:
    """A key for each open invoice, in the file's order."""
    keys = (f"{row.issued_on} {' '.join(row.number.split())}" for row in rows if row.open_amount > 0)
    return held_like(rows, keys, str)


def as_blob(keys: Iterable[str]) -> bytes:
    """A line for each. Joining them would first put them all in a list."""
    blob = io.BytesIO()
    blob.writelines(f"{key}\n".encode() for key in keys)
    return blob.getvalue().removesuffix(b"\n")


def number_in(key: str) -> str:
    return key.partition(" ")[2]


def lost_tail(last: Sequence[str], gone: Container[str], paid_here: Container[str]) -> int:
    """How many rows seem cut off the end of the new aging, or 0.

    Paid invoices vanish from all over an aging, so it is suspicious when only the last rows of the previous one are
    missing. Invoices that our own books show as paid count neither way.
    """
    final_listed = max((at for at, key in enumerate(last) if key not in gone), default=-1)
    unexplained = [at for at, key in enumerate(last) if key in gone and key not in paid_here]
    return len(unexplained) if unexplained and unexplained[0] > final_listed else 0
