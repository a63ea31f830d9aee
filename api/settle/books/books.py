"""An organization's books as a rule sees them: records to read, and events to add."""

from abc import ABC, abstractmethod
from collections.abc import Iterable
from datetime import date, datetime
from typing import Any, cast

from msgspec.structs import replace

from settle.books.events import Event, blob_name
from settle.books.org import Org
from settle.books.record import R, Record, changed_fields, noun
from settle.runtime.errors import NotFound

Rows = dict[str, Record]


class Reader(ABC):
    """Reads one organization's records. Each is fetched once and then cached, so `preload` before a loop makes it
    one query."""

    def __init__(self, org_id: str, now: datetime) -> None:
        self.org_id = org_id
        self.now = now
        self._known: Rows = {}

    @abstractmethod
    def find(self, kind: type[R], /, *, limit: int | None = None, newest_first: bool = False, **where: Any) -> list[R]:
        """The records that pass the filters, in order of creation.

        A filter is a field, or a field with `__in`, `__ne`, `__lt`, `__lte`, `__gt` or `__gte`. `None` matches null.
        """

    @abstractmethod
    def read_blobs(self, names: Iterable[str]) -> dict[str, bytes]:
        """The content of these blobs, by name. An erased blob is left out."""

    @abstractmethod
    def prefetch(self, kind: type[Record], field: str, values: Iterable[str | None], /, **where: Any) -> None:
        """One query, after which a `find` on any of those values, with at least those filters, costs none."""

    def read_blob(self, name: str) -> bytes | None:
        return self.read_blobs([name]).get(name)

    @property
    def org(self) -> Org:
        return self.get(Org, self.org_id)

    @property
    def today(self) -> date:
        return self.org.today(self.now)

    def get(self, kind: type[R], record_id: str) -> R:
        record = self._known.get(record_id) or self.preload(kind, [record_id]).get(record_id)
        if not isinstance(record, kind):
            raise NotFound(f"There is no {noun(kind)} with the id {record_id!r}.")
        return record

    def preload(self, kind: type[R], ids: Iterable[str | None]) -> dict[str, R]:
        """Fetches these records in one query, and gives them by id. Ids that do not exist are left out."""
        known, wanted = self._known, sorted({record_id for record_id in ids if record_id})
        if missing := [record_id for record_id in wanted if record_id not in known]:
            self.remember(self._fetch(kind, missing))
        return {key: record for key in wanted if isinstance(record := known.get(key), kind)}

    def find_mostly_known(self, kind: type[R], /, **where: Any) -> list[R]:
        """As `find`, for records that are asked for again and again: only those not yet known are read whole."""
        return list(self.preload(kind, self._find_ids(kind, where)).values())

    def first(self, kind: type[R], /, **where: Any) -> R | None:
        return next(iter(self.find(kind, limit=1, **where)), None)

    def remember(self, records: list[R]) -> list[R]:
        self._known.update((record.id, record) for record in records)
        return records

    def forget(self) -> None:
        self._known = {}

    def share(self, known: Rows) -> None:
        """Starts from, and adds to, records that are known to be their latest versions."""
        self._known = known

    def stop_sharing(self) -> None:
        self._known = dict(self._known)

    @abstractmethod
    def _find_ids(self, kind: type[Record], where: dict[str, Any]) -> list[str]: ...

    @abstractmethod
    def _fetch(self, kind: type[R], ids: list[str]) -> list[R]: ...


class Books(Reader):
    """Readable and writable, under the organization's lock. Begin an event with `event`, then `put` its records."""

    def __init__(self, org_id: str, now: datetime, actor: str, length: int, next_id: int) -> None:
        Reader.__init__(self, org_id, now)
        self.actor = actor
        self.next_id = next_id
        self.events: list[tuple[Event, Rows]] = []
        self.blobs: dict[str, tuple[bytes, bytes]] = {}  # salt and content, by name
        self.length = length  # of the chain before these events
        self.memo: dict[str, Any] = {}  # what a rule has worked out under this lock, and keeps up to date itself
        self._replaced: Rows = {}
        self._unsaved: dict[type[Record], Rows] = {}

    @abstractmethod
    def _salt(self) -> bytes: ...

    def event(self, kind: str, *, decision_id: str | None = None, note: str = "") -> None:
        """Begins an event. `kind` reads as noun.verb, such as `invoice.voided`. An event in which nothing is put is
        dropped."""
        self.drop_empty_event()
        seq = self.length + len(self.events) + 1
        event = Event(
            org=self.org_id,
            seq=seq,
            type=kind,
            actor=self.actor,
            on=self.today,
            at=self.now,
            decision_id=decision_id,
            note=note,
        )
        self.events.append((event, {}))

    def drop_empty_event(self) -> None:
        if self.events:
            event, rows = self.events[-1]
            if not (rows or event.blobs or event.erased):
                self.events.pop()

    @property
    def decision_id(self) -> str | None:
        """The decision that the present event carries out."""
        return self.events[-1][0].decision_id

    def new_id(self, kind: type[Record]) -> str:
        self.next_id += 1
        return f"{kind.prefix}_{self.org_id[4:]}{self.next_id:08x}"

    def put(self, record: R) -> R:
        """Adds a record, or the next version of one."""
        event, rows = self.events[-1]
        latest = self.get(type(record), record.id) if record.seq else self._known.get(record.id, record)
        if latest.seq != record.seq:
            raise RuntimeError(f"{record.id} was changed from a version that is out of date")
        if record.seq != event.seq:
            self._replaced[record.id] = latest
            record = replace(record, seq=event.seq, prior=record.seq)
        if record.prior:
            event.changed[record.id] = changed_fields(self._replaced[record.id], record)
        rows[record.id] = self._known[record.id] = self._unsaved.setdefault(type(record), {})[record.id] = record
        return record

    def update(self, record: R, **changes: Any) -> R:
        """Changes the latest version of `record`. Changing nothing writes nothing."""
        latest = cast(R, self._known.get(record.id)) or self.get(type(record), record.id)
        changed = replace(latest, **changes)
        return self.put(changed) if changed != latest and changed_fields(latest, changed) else latest

    def put_blob(self, content: bytes) -> str:
        """Stores bulky or personal content, and gives its name. The chain holds only that hash, so the content can
        be erased."""
        salt = self._salt()
        name = blob_name(salt, content)
        self.blobs[name] = (salt, content)
        self.events[-1][0].blobs.append(name)
        return name

    def erase_blob(self, name: str) -> None:
        self.events[-1][0].erased.append(name)
