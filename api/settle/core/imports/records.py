"""The record of each file that was sent, the statements that came in them, and what people said of their layouts."""

from datetime import date, datetime
from typing import ClassVar, Literal

from settle.core.imports.options import Kind, Mapping, Options, Question
from settle.core.record import Record

ImportState = Literal[
    "waiting",
    "loading",  # checked whole, and part written; `Org.loading_import_id` hides it
    "loaded",
    "refused",  # nothing of it is on the books
    "reversing",
    "reversed",
]


class Import(Record, frozen=True, kw_only=True):
    table: ClassVar[str] = "imports"
    prefix: ClassVar[str] = "imp"

    number: int  # counted from 1, to name its rows by
    name: str
    sha256: str
    options: Options
    state: ImportState = "waiting"
    job_id: str
    sent_by: str
    sent_at: datetime
    confirmed_by: str | None = None
    kind: Kind | None = None
    format: str = ""
    layout: str = ""  # files of one layout word the same line the same way
    rows: int = 0
    counts: dict[str, int] = {}
    notes: tuple[str, ...] = ()
    overlaps: tuple[str, ...] = ()  # the imports that already held some of its lines
    refusal: str | None = None
    question: Question | None = None


class BankStatement(Record, frozen=True, kw_only=True):
    table: ClassVar[str] = "bank_statements"
    prefix: ClassVar[str] = "stm"

    external_id: str
    account_id: str
    printed_account: str  # the account's number as this file gave it, by which later files find the account
    currency: str
    first_on: date
    last_on: date
    opening: int | None
    closing: int | None
    declared: bool
    withdrawn: bool = False
    import_id: str


class SavedMapping(Record, frozen=True, kw_only=True):
    table: ClassVar[str] = "saved_mappings"
    prefix: ClassVar[str] = "map"

    layout: str
    account: str  # two banks may share headers and still differ in their dates and signs
    kind: Kind
    headers: tuple[str, ...]
    mapping: Mapping
    forgotten: bool = False
