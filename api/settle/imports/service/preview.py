"""What a file holds and what loading it would do, with nothing written."""

from datetime import date
from typing import Any

import msgspec
from msgspec import Struct

from settle.files.options import Kind, Options, Question, Unclear
from settle.files.parsed import Layout, Parsed
from settle.files.tables.reader import Unmapped
from settle.imports.records import Import
from settle.imports.service import planning
from settle.store.database import Database

ROWS_SHOWN = 100


class PreviewTotal(Struct, frozen=True, kw_only=True):
    currency: str
    rows: int
    positive: int  # money in, or invoices
    negative: int  # money out, or credit held


class FilePreview(Struct, frozen=True, kw_only=True):
    """With a `question`, loading would stop until it is answered, and only what was understood so far is given."""

    question: Question | None = None
    questions: list[Question] = []  # that one, and the others that are known already
    format: str | None = None
    kind: Kind | None = None
    layout: Layout | None = None
    as_of: date | None = None
    row_count: int = 0
    rows: list[dict[str, Any]] = []  # the first of them
    totals: list[PreviewTotal] = []
    proofs: list[str] = []
    disagreements: list[str] = []
    warnings: list[str] = []
    counts: dict[str, int] = {}
    notes: list[str] = []


def preview(database: Database, org_id: str, name: str, content: bytes, options: Options) -> FilePreview:
    with database.session(org_id, snapshot=True) as session:
        reading = planning.ImportReader(database, session, options)
    try:
        parsed = reading.read(content, name)
    except Unmapped as unclear:
        asked: dict[str, Any] = {"question": unclear.question, "questions": unclear.questions}
        if unclear.draft:
            return _preview(unclear.draft, **asked)
        return FilePreview(layout=unclear.layout, kind=unclear.kind, **asked)
    except Unclear as unclear:
        return FilePreview(question=unclear.question, questions=[unclear.question])
    with database.session(org_id, snapshot=True) as session:
        unsent = Import(
            id="", number=0, name="", sha256="", options=options, job_id="", sent_by="", sent_at=session.now
        )
        try:
            plan = planning.plan_load(session, unsent, parsed)
        except Unclear as unclear:
            return _preview(parsed, question=unclear.question, questions=[unclear.question])
    said = {*parsed.proofs, *parsed.warnings, *parsed.disagreements}
    return _preview(parsed, counts=plan.counts, notes=[note for note in plan.notes if note not in said])


def _preview(parsed: Parsed, **more: Any) -> FilePreview:
    same = ("format", "kind", "layout", "as_of", "proofs", "disagreements", "warnings")
    totals = [
        PreviewTotal(currency=code, rows=rows, positive=positive, negative=negative)
        for code, (rows, positive, negative) in parsed.totals().items()
    ]
    rows = msgspec.to_builtins(parsed.rows[:ROWS_SHOWN])
    fields = {name: getattr(parsed, name) for name in same}
    return FilePreview(row_count=len(parsed.rows), rows=rows, totals=totals, **fields, **more)
