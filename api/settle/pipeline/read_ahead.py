"""Batches of something that is slow to work out, of which the next can be got ready early."""

from collections.abc import Iterable, Iterator
from itertools import islice
from typing import Generic, TypeVar

T = TypeVar("T")


class ReadAhead(Generic[T]):
    def __init__(self, items: Iterable[T], size: int) -> None:
        self._items, self._size = iter(items), size
        self._next: list[T] | Exception | None = None

    def prepare(self) -> None:
        """Never raises. A failure is kept until its batch is asked for, so that it is not blamed on the one before."""
        if self._next is None:
            try:
                self._next = list(islice(self._items, self._size))
            except Exception as error:
                self._next = error

    def __iter__(self) -> Iterator[list[T]]:
        while True:
            self.prepare()
            batch, self._next = self._next, None
            if isinstance(batch, Exception):
                raise batch
            if not batch:
                return
            yield batch
