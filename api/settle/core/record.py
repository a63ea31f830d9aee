"""The one shape of stored state. A record is a row of a table, and is written only by an event."""

from itertools import compress
from operator import ne
from typing import ClassVar, TypeVar

from msgspec import Struct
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


R = TypeVar("R", bound=Record)


def changed_fields(before: Record, after: Record) -> list[str]:
    """In alphabetical order, leaving out `seq` and `prior`."""
    differs = map(ne, astuple(before), astuple(after))
    return sorted(field for field in compress(after.__struct_fields__, differs) if field not in ("seq", "prior"))


def noun(kind: type[Record]) -> str:
    """What a person calls one such record."""
    return kind.table.replace("_", " ").replace("ies", "ys").removesuffix("s")
