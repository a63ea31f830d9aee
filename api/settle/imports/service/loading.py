"""An import's life: sent, checked whole, written in batches, and taken back if that fails or a person asks."""

import hashlib
import logging
import math
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import timedelta
from typing import Any

from settle.bank.rules import statements
from settle.books.fields import BATCH_LIMIT
from settle.books.import_plan import ImportPlan
from settle.books.people import AGENT
from settle.books.work import WorkItem
from settle.customers.rules.loading import OWNERS
from settle.files.options import Options, Unclear
from settle.files.parsed import tidy
from settle.files.reader import check_size
from settle.imports import store
from settle.imports.records import Import
from settle.imports.service import planning
from settle.pipeline import executor
from settle.pipeline.executor import OpenBooks
from settle.pipeline.jobs import job, report_progress
from settle.pipeline.run import Run, stage
from settle.runtime.errors import Conflict, Invalid, SettleError, Unavailable
from settle.runtime.processes import give_back_free_memory
from settle.store import jobs
from settle.store.database import Database
from settle.store.jobs import Job
from settle.store.session import Session

log = logging.getLogger(__name__)
BATCH = BATCH_LIMIT  # rows in one transaction, as in the API
REVERSAL_BATCH = 1_000  # a line that was worked on takes several rows to undo, and the lock is held meanwhile
MOST_ATTEMPTS = jobs.MAX_ATTEMPTS // 2  # at loading; the job's other attempts are for taking it back
_OUR_FAULT = "Settle met a fault of its own, and loaded nothing. The server's log has the details."
_KEPT_STOPPING = "Its worker stopped every time that it was tried, so nothing was loaded."


def start_import(session: Session, actor: str, name: str, content: bytes, options: Options) -> Import:
    check_size(content)
    digest = hashlib.sha256(content).hexdigest()
    with executor.writing(session, actor, wake=False) as books:
        books.event("import.sent")
        import_id, last = books.new_id(Import), books.find(Import, newest_first=True, limit=1)
        source = Import(
            id=import_id,
            number=last[0].number + 1 if last else 1,
            name=tidy(name.replace("\0", "").encode(errors="replace").decode()) or "file",
            sha256=digest,
            options=options,
            job_id=import_job.start(session, actor, {"import_id": import_id}).id,
            sent_by=actor,
            sent_at=books.now,
            confirmed_by=actor if options.confirm else None,
        )
        store.keep_file(session, import_id, content)
        return books.put(source)


def answer_import(session: Session, actor: str, import_id: str, value: str, only: str | None = None) -> Import:
    """Tries a file again, now that its question is answered. With `only`, the question must be about that option."""
    with executor.writing(session, actor, wake=False) as books:
        source = books.get(Import, import_id)
        if source.state != "refused" or source.question is None:
            raise Conflict(f"{source.name} is not waiting for an answer.")
        if only not in (None, source.question.option):
            raise Conflict(f"{source.name} is waiting for another answer: {source.refusal}")
        if not store.has_file(session, import_id):
            raise Conflict(
                f"{source.name} waited over {store.KEPT_FOR.days} days and is no longer kept. Send it again."
            )
        options = source.question.answered(source.options, value)
        books.event("import.answered")
        changes: dict[str, Any] = {"options": options, "refusal": None, "question": None}
        changes |= {"confirmed_by": source.confirmed_by or actor} if options.confirm else {}
        job_id = import_job.start(session, actor, {"import_id": import_id}).id
        return books.update(source, state="waiting", job_id=job_id, **changes)


def reverse_import(session: Session, actor: str, import_id: str, reason: str) -> Import:
    with executor.writing(session, actor, wake=False) as books:
        source = books.get(Import, import_id)
        stalled = source.state in ("loading", "reversing") and _job_ended(books, source)
        if source.state != "loaded" and not stalled:
            raise Conflict(f"{source.name} is {source.state}, and only a loaded import can be reversed.")
        planning.plan_reversal(books, source)
        books.event("import.reversal_asked", note=reason)
        job_id = import_job.start(session, actor, {"import_id": import_id}).id
        return books.update(source, state="reversing", job_id=job_id)


def _job_ended(session: Session, source: Import) -> bool:
    found = jobs.get(session, import_job.name, source.job_id)
    return found is None or found.status in ("done", "failed")


@job("import", lane=executor.BOOKS_LANE)
def import_job(database: Database, started: Job) -> None:
    worker = _Worker(database, started, started.params["import_id"])
    _clear_stalled(database, started, unless=worker.import_id)
    if worker.source().state in ("waiting", "loading"):
        worker.load()
    if worker.source().state == "reversing":
        worker.take_back()


@job("import_upkeep", lane=executor.BOOKS_LANE, every=timedelta(hours=1))
def upkeep_job(database: Database, started: Job) -> None:
    _clear_stalled(database, started)
    with database.session(started.org_id) as session:
        store.drop_unanswered_files(session)


def _clear_stalled(database: Database, running: Job, unless: str | None = None) -> None:
    """Takes back any other import that is still part written. This job holds the lane, so that import's job is dead."""
    with database.session(running.org_id) as session:
        stalled = session.org.loading_import_id
        ours = stalled and stalled != unless and session.preload(Import, [stalled])
    if stalled and ours:
        worker = _Worker(database, running, stalled)
        if worker.source().state == "loading":
            worker.refuse(Conflict(_KEPT_STOPPING))
        worker.take_back()


@stage("cash")
def close_filled_gaps(run: Run) -> None:
    """Closes the work item for a missing statement once a feed or the API has brought its lines."""
    with run.reading() as session:
        any_open = session.first(WorkItem, kind=statements.GAP, status="open")
    if any_open:
        with run.writing() as books:
            books.event("statements.reviewed")
            statements.show_gaps(books)


class _Worker:
    """Loads one import, or takes it back, as one attempt of its job."""

    def __init__(self, database: Database, running: Job, import_id: str) -> None:
        self.database, self.running, self.import_id = database, running, import_id

    def source(self) -> Import:
        with self.database.session(self.running.org_id) as session:
            return session.get(Import, self.import_id)

    @contextmanager
    def _writing(self, *, wake: bool = True) -> Iterator[OpenBooks]:
        with self.database.session(self.running.org_id) as session:
            actor = self.running.actor if self.running.params.get("import_id") == self.import_id else AGENT
            with executor.writing(session, actor, wake=wake) as books:
                now = jobs.get(session, self.running.kind, self.running.id)
                if now is None or (now.attempts, now.status) != (self.running.attempts, "running"):
                    raise Unavailable("This import's lease has passed to another worker.")
                yield books

    def load(self) -> None:
        try:
            if self.running.attempts > MOST_ATTEMPTS:
                raise Conflict(_KEPT_STOPPING)
            self._load()
        except Unavailable:
            raise
        except Exception as error:
            if not isinstance(error, SettleError):
                log.exception("import %s failed", self.import_id)
            self.refuse(error)

    def _load(self) -> None:
        report_progress(self.database, self.running, "Reading the file")
        with self.database.session(self.running.org_id) as session:
            source = session.get(Import, self.import_id)
            reading = planning.ImportReader(self.database, session, source.options)
        parsed = reading.read(lambda: self._content(source), source.name)
        give_back_free_memory()
        report_progress(self.database, self.running, f"Checking {len(parsed.rows):,} rows against the books")
        with self.database.session(self.running.org_id, snapshot=True) as session:
            plan = planning.plan_load(session, source, parsed)
        give_back_free_memory()
        read = planning.described(source, parsed)
        facts: dict[str, Any] = {name: getattr(read, name) for name in ("kind", "format", "layout", "rows")}
        if source.state == "waiting":  # a second attempt sees its own rows on the books, and would miscount
            facts |= {"counts": plan.counts, "notes": tuple(plan.notes), "overlaps": plan.overlaps}

        def finish(books: OpenBooks, counted: Counter[str]) -> None:
            books.event("import.loaded")
            books.update(source, state="loaded", counts=dict(counted) | books.get(Import, source.id).counts)
            planning.save_mapping(books, parsed, source.options)
            store.drop_file(books, source.id)

        self._write(plan, "Loading", {"state": "loading", **facts}, finish)

    def _content(self, source: Import) -> bytes:
        with self.database.session(self.running.org_id) as session:
            content = store.file(session, source.id)
        if hashlib.sha256(content).hexdigest() != source.sha256:
            raise Invalid("The stored file is no longer the one that was sent. Send it again.")
        return content

    def refuse(self, error: Exception) -> None:
        """Records why the file was refused, and marks a part-written import to be taken back. If the reason is a
        question, the file is kept for the answer."""
        question = error.question if isinstance(error, Unclear) else None
        with self._writing(wake=False) as books:
            source = books.get(Import, self.import_id)
            books.event("import.refused")
            refusal = str(error)[:5_000] if isinstance(error, SettleError) else _OUR_FAULT
            if source.state == "loading":
                books.update(source, state="reversing", refusal=refusal, counts={}, notes=())
            else:
                books.update(source, state="refused", refusal=refusal, question=question)
            if question is None or source.state == "loading":
                store.drop_file(books, source.id)

    def take_back(self) -> None:
        try:
            with self.database.session(self.running.org_id, snapshot=True) as session:
                source = session.get(Import, self.import_id)
                begun = session.org.loading_import_id == source.id
                plan = planning.plan_reversal(session, source)
        except Conflict:
            if not begun:  # a later import came to rely on it while this waited its turn
                with self._writing(wake=False) as books:
                    books.event("import.reversal_refused")
                    books.update(source, state="loaded")
            raise

        def finish(books: OpenBooks, _: Counter[str]) -> None:
            books.event("import.reversed")
            outcome = {"counts": source.counts | plan.counts, "notes": (*source.notes, *plan.notes)}
            books.update(source, **({"state": "refused"} if source.refusal else {"state": "reversed", **outcome}))

        self._write(plan, "Reversing", {}, finish)

    def _write(
        self, plan: ImportPlan, verb: str, begin: dict[str, Any], finish: Callable[[OpenBooks, Counter[str]], None]
    ) -> None:
        """Writes a plan, one transaction for each batch.

        With several batches, `Org.loading_import_id` hides the import until the last. `begin` is set on the `Import`
        with the first batch, and `finish` runs with the last.
        """
        size, counted = BATCH if begin else REVERSAL_BATCH, Counter[str]()
        count = max(math.ceil(sum(len(part.items) for part in plan.parts) / size), 1)
        owners, length = dict[str, str](), 0
        for number, batch in enumerate(plan.batches(size), 1):
            last = number == count
            with self._writing() as books:
                # Whoever wrote since the last batch may have merged two customers.
                books.memo[OWNERS] = owners = owners if books.length == length else {}
                if number == 1:
                    books.event("import.begun")
                    books.update(books.get(Import, self.import_id), **begin)
                    books.update(books.org, loading_import_id=books.org.loading_import_id if last else self.import_id)
                for part in batch:
                    if loaded := part.write(books, part.items, self.import_id):
                        counted[f"new {part.noun}"] += loaded.created
                        counted.update({"corrected": loaded.updated, "already loaded": loaded.unchanged})
                if last:
                    finish(books, +counted)
                    books.update(books.org, loading_import_id=None)
                else:
                    jobs.renew(books, self.running, f"{verb}: {100 * number // count}%")
            length = books.length + len(books.events)
