"""Long sequences, held compressed.

As Python objects, a million rows of a file take several hundred megabytes at each stage of reading and planning.
Packed, they take a tenth of that. An ordinary file is not worth the time that packing takes, and stays in lists.
"""

import heapq
import pickle
import zlib
from bisect import bisect_right
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from itertools import accumulate, chain, islice, pairwise
from operator import eq
from types import GenericAlias
from typing import Any, Generic, TypeVar, overload

from msgspec import Struct, msgpack

MOST_UNPACKED = 150_000  # rows of a file
BLOCK = 500  # items that are packed, and unpacked, together
SORTED_RUN = 50_000
LOT = 25_000  # items that are worked on together
T = TypeVar("T")
Text = TypeVar("Text", str, bytes)


class _Block(Struct, frozen=True):
    length: int
    unpack: Callable[[], Sequence[Any]]


class Packed(Sequence[T]):
    """Read-only, and quick only if it is read in order: one block is unpacked at a time, into copies of its items."""

    def __init__(self, blocks: list[_Block]) -> None:
        self._blocks, self._starts = blocks, list(accumulate((block.length for block in blocks), initial=0))
        self._open: Sequence[T] = ()
        self._open_from = self._open_to = 0

    def __len__(self) -> int:
        return self._starts[-1]

    def __iter__(self) -> Iterator[T]:
        return chain.from_iterable(block.unpack() for block in self._blocks)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Packed | list) and len(self) == len(other) and all(map(eq, self, other))

    __hash__ = None  # type: ignore[assignment]  # as with a list

    @overload
    def __getitem__(self, at: int) -> T: ...

    @overload
    def __getitem__(self, at: slice) -> list[T]: ...

    def __getitem__(self, at: int | slice) -> T | list[T]:
        if isinstance(at, slice):
            return [self[place] for place in range(len(self))[at]]
        if not self._open_from <= at < self._open_to:
            at = range(len(self))[at]  # which counts a negative one from the end, and raises IndexError
            number = bisect_right(self._starts, at) - 1
            self._open = self._blocks[number].unpack()
            self._open_from, self._open_to = self._starts[number : number + 2]
        return self._open[at - self._open_from]


def held(items: Iterable[T], kind: Any, *, expected: int) -> Sequence[T]:
    """Packed if very many are expected. `kind` is the type of an item, as msgspec names it."""
    return _packed(items, kind) if expected > MOST_UNPACKED else list(items)


def held_like(source: Sequence[Any], items: Iterable[T], kind: Any) -> Sequence[T]:
    """Packed if what they are made from is."""
    return _packed(items, kind) if isinstance(source, Packed) else list(items)


class Pile(Generic[T]):
    """A list that is only added to, and packs itself once it is very long. Its items may be of any types."""

    def __init__(self, items: Iterable[T] = (), *, packed: bool = False) -> None:
        self._blocks: list[_Block] = []
        self._loose: list[T] = []
        self._most_loose = BLOCK if packed else MOST_UNPACKED
        for item in items:
            self.append(item)

    def append(self, item: T) -> None:
        self._loose.append(item)
        if len(self._loose) > self._most_loose:
            for some in in_lots(self._loose, BLOCK):
                self._blocks.append(_Block(len(some), partial(_unpickled, zlib.compress(pickle.dumps(some), level=1))))
            self._loose, self._most_loose = [], BLOCK

    @property
    def items(self) -> Sequence[T]:
        return one_after_another(Packed(self._blocks), self._loose) if self._blocks else self._loose


def _unpickled(data: bytes) -> Any:
    """Only what a `Pile` pickled, in this process."""
    return pickle.loads(zlib.decompress(data))


def in_lots(items: Iterable[T], size: int | None = None) -> Iterator[list[T]]:
    rest = iter(items)
    while lot := list(islice(rest, size or LOT)):
        yield lot


def dealt(items: Iterable[T], key: Callable[[T], object], *, expected: int) -> Iterator[Sequence[T]]:
    """In lots, where very many are expected. Items with equal keys share a lot, and keep their order.

    Two dealings that expect the same number put equal keys in the same lot.
    """
    if expected <= MOST_UNPACKED:
        return iter([list(items)])
    piles = [Pile[T](packed=True) for _ in range(expected // LOT + 1)]
    for item in items:
        piles[zlib.crc32(str(key(item)).encode()) % len(piles)].append(item)
    return (pile.items for pile in piles)


def picked(source: Sequence[T], at: Sequence[int]) -> Sequence[T]:
    """The items at these places. Of a packed source they are only looked up when they are read."""

    def pick(places: Sequence[int]) -> list[T]:
        return list(map(source.__getitem__, places))

    if not isinstance(source, Packed):
        return pick(at)
    lots = (at[start : start + BLOCK] for start in range(0, len(at), BLOCK))
    return Packed([_Block(len(places), partial(pick, places)) for places in lots])


def repeated(items: Iterable[str]) -> set[str]:
    """Those that come more than once, found without a set of them all."""
    return {item for item, following in pairwise(in_order(items, str)) if item == following}


def in_order(items: Iterable[Text], kind: type[Text]) -> Iterator[Text]:
    """Sorted. Very many are sorted in runs, which are packed and then merged."""
    runs = map(sorted, in_lots(items, SORTED_RUN))
    return heapq.merge(*(_packed(run, kind) if len(run) == SORTED_RUN else run for run in runs))


def one_after_another(*parts: Sequence[T]) -> Sequence[T]:
    """What is packed among them stays so."""
    if not any(isinstance(part, Packed) for part in parts):
        return list(chain(*parts))
    return Packed([_Block(len(part), partial(_itself, part)) for part in parts])


def _itself(part: Sequence[T]) -> Sequence[T]:
    return part


def _packed(items: Iterable[T], kind: Any) -> Packed[T]:
    decoder = msgpack.Decoder(GenericAlias(list, kind))

    def unpack(data: bytes) -> Any:
        return decoder.decode(zlib.decompress(data))

    blocks = ((len(some), zlib.compress(msgpack.encode(some), level=1)) for some in in_lots(items, BLOCK))
    return Packed([_Block(length, partial(unpack, data)) for length, data in blocks])
