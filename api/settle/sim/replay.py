"""Running a history again: what people and systems put in is copied, and what runs did is worked out afresh."""

import itertools
from collections.abc import Iterator
from contextlib import closing, contextmanager
from datetime import datetime
from typing import Any

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from settle.app.service import installation
from settle.audit.verifier.source import Source
from settle.books import catalog
from settle.books.events import Event, decode_event
from settle.books.org import Org
from settle.models import service as recorder
from settle.models.records import ModelCall
from settle.pipeline.history import records_in
from settle.pipeline.run import RunRequest, run_as_marked
from settle.runtime.errors import Invalid
from settle.sim import scratch
from settle.sim.fingerprint import Fingerprint, essence
from settle.store import chain
from settle.store.database import Database
from settle.store.session import Session
from settle.store.writer import INSERT_BLOBS, OpenBooks, start_chain


class Difference(Struct, frozen=True, kw_only=True):
    seq: int
    recorded: Any  # the event's fingerprinted fields, or null where there is no such event
    replayed: Any


class Replayed(Struct, frozen=True, kw_only=True):
    events: int
    runs: int
    fingerprint: str
    replayed_fingerprint: str  # as far as the first difference
    difference: Difference | None


class _Diverged(BaseException):
    """Not an `Exception`, which a run would take for one bad case and go on."""

    def __init__(self, seq: int, recorded: Event | None, replayed: Event | None) -> None:
        sides = [msgspec.json.decode((event and essence(event)) or b"null") for event in (recorded, replayed)]
        self.difference = Difference(seq=seq, recorded=sides[0], replayed=sides[1])


def fingerprint(source: Source) -> str:
    found = Fingerprint(source.org_id)
    for event in _events(source):
        found.add(event)
    return str(found)


def replay(source: Source) -> Replayed:
    with (
        scratch.folder() as data,
        installation.opened(data) as server,
        closing(_Replay(server.url, source)) as again,
        recorder.replaying(source.rows(ModelCall), source.read_blobs),
    ):
        difference = None
        try:
            again.play()
        except _Diverged as stop:
            difference = stop.difference
        return Replayed(
            events=source.head()[0],
            runs=again.runs,
            fingerprint=fingerprint(source),
            replayed_fingerprint=str(again.fingerprint),
            difference=difference,
        )


def _events(source: Source) -> Iterator[Event]:
    return (decode_event(body) for _, body, _ in source.links())


class _Replay(Database):
    """An empty database that keeps the recorded time, and compares each commit with the record."""

    def __init__(self, url: str, source: Source) -> None:
        super().__init__(url, None)
        self.source, self.org_id = source, source.org_id
        self.fingerprint, self.runs = Fingerprint(source.org_id), 0
        self._last_of_run = {event.run.began_at: event.seq for event in _events(source) if event.run}
        self._recorded = _events(source)
        self._next = next(self._recorded, None)
        if self._next is None:
            raise Invalid("There are no events to replay.")
        self._now, self._length, self._run_ends, self._writers = self._next.at, 0, 0, 0

    def clock(self) -> datetime:
        return self._now

    def play(self) -> None:
        with super().session(self.org_id) as session:
            start_chain(session)
            blobs = iter(self.source.stored_blobs())
            while some := list(itertools.islice(blobs, 200)):
                session.execute(INSERT_BLOBS, [self.org_id, *map(list, zip(*some, strict=True))])
        while event := self._next:
            if event.run is None:
                self._copy_transaction(event)
                continue
            self.runs += 1
            self._now, self._run_ends = event.run.began_at, self._last_of_run[event.run.began_at]
            as_of = records_in(event, Org)[0].clock if event.type == "clock.moved" else None
            run_as_marked(self, self.org_id, RunRequest(as_of, event.run.woken_by), event.actor, event.run)
            if self._next is event:
                raise _Diverged(event.seq, event, None)

    @contextmanager
    def session(self, org_id: str, *, snapshot: bool = False, one_instant: bool = False) -> Iterator[Session]:
        """What came in while the run was going on is let in at the same place."""
        while not self._writers and (event := self._next) and not event.run and event.seq < self._run_ends:
            self._copy_transaction(event)
        self._writers += not snapshot
        try:
            with super().session(org_id, snapshot=snapshot, one_instant=one_instant) as session:
                yield session
        finally:
            self._writers -= not snapshot
        if not snapshot:
            self._compare_what_was_written()

    def _compare_what_was_written(self) -> None:
        with super().session(self.org_id, snapshot=True) as session:
            written = list(chain.every_link(session, self._length)) if session.length > self._length else []
        for seq, body, _ in written:
            recorded, replayed = self._next, decode_event(body)
            if recorded is None or essence(recorded) != essence(replayed):
                self.fingerprint.add(replayed)
                raise _Diverged(seq, recorded, replayed)
            self._passed(replayed)

    def _copy_transaction(self, first: Event) -> None:
        with super().session(self.org_id) as session:
            books = OpenBooks(session, first.actor)
            if first.seq == 1:
                books.remember([replace(org, seq=0) for org in records_in(first, Org)])
            while (event := self._next) and not event.run and event.at == first.at:
                books.events.append(
                    (replace(event, records={}, changed={}, erased=[], blobs=[*event.blobs, *event.erased]), {})
                )
                for table in event.records:
                    rows = records_in(event, catalog.records()[table])
                    books.preload(catalog.records()[table], (row.id for row in rows if row.prior))
                    for row in rows:
                        books.put(replace(row, seq=row.prior, prior=0))
                        books.next_id = max(books.next_id, int(row.id.partition(self.org_id[3:])[2] or "0", 16))
                self._passed(event)
            books.commit()

    def _passed(self, event: Event) -> None:
        self.fingerprint.add(event)
        self._length, self._next = event.seq, next(self._recorded, None)
        if self._next and self._next.seq <= self._run_ends:
            self._now = self._next.at
