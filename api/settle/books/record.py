"""The one shape of stored state. A record is a row of a table, and is written only by an event."""

from itertools import compress, count
from operator import ne
from typing import ClassVar, TypeVar

from msgspec import Struct
from msgspec.json import encode
from msgspec.structs import astuple


class Record(Struct, frozen=True, kw_only=True, gc=False):
    """Each field is a column of `table`. Nested structs and tuples are jsonb; there are no floats.

    `id` sorts in order of creation. `seq` is the event that wrote this version and `prior` the event that wrote the
    one before it (0 for the first), so a record's history is a walk back along the chain. `Books.put` sets both.
    """

    table: ClassVar[str]
    prefix: ClassVar[str]

    id: str
    seq: int = 0
    prior: int = 0

    def why_ended(self) -> str | None:
        """For a record that can be the cause of a proposal: why nothing may be done for it any more."""
        return None


R = TypeVar("R", bound=Record)


def changed_fields(before: Record, after: Record) -> list[str]:
    """The fields that differ between two versions, in alphabetical order, leaving out `seq` and `prior`."""
    old, new = astuple(before), astuple(after)
    fields = after.__struct_fields__
    return sorted(
        fields[at]
        for at in compress(count(), map(ne, old, new))
        if fields[at] not in ("seq", "prior") and not _stored_alike(old[at], new[at])
    )


def _stored_alike(was: object, now: object) -> bool:
    """Free-form JSON is read back with lists where it was written with tuples."""
    return isinstance(now, (dict, list, tuple)) and encode(was, order="sorted") == encode(now, order="sorted")


def noun(kind: type[Record]) -> str:
    """What a person calls one such record."""
    return kind.table.replace("_", " ").replace("ies", "ys").removesuffix("s")


def made_before(record_id: str, other_id: str) -> bool:
    """Whether the first record was created before the other.

    After their prefixes, one organization's ids sort in order of creation, whatever their kinds.
    """
    return record_id.partition("_")[2] < other_id.partition("_")[2]
