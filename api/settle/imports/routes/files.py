"""Files: previewing, loading and reversing them, and the mappings that were saved for their layouts."""

from datetime import date, datetime
from typing import Annotated, Any, Literal

import msgspec
from litestar.datastructures import UploadFile
from litestar.enums import RequestEncodingType
from litestar.params import BodyKwarg
from msgspec import UNSET, Meta, Struct, UnsetType

from settle.bank.records import BankStatement
from settle.books.fields import Currency, Input, Key
from settle.books.receivables import Payment
from settle.files.options import DateOrder, DecimalMark, Kind, Lookalikes, Mapping, Options, Question, Sign, Units
from settle.files.parsed import MAX_BYTES
from settle.imports import store
from settle.imports.records import Import, ImportState, SavedMapping
from settle.imports.service import loading
from settle.imports.service.planning import forget_mapping
from settle.imports.service.preview import FilePreview, preview
from settle.imports.service.suggestions import SuggestedAnswer, suggest_for_file
from settle.runtime.errors import Invalid
from settle.store.jobs import JobStatus
from settle.store.pages import Page, page
from settle.store.session import Session
from settle.web.route import Call, Cursor, Filter, Id, Limit, Search, route, viewed
from settle.web.shapes import RecordView, WithReason, actor_names, view, view_page

UPLOAD: dict[str, Any] = {"request_max_body_size": MAX_BYTES + 2**20}  # room for the other fields


class BankStatementView(RecordView, frozen=True, kw_only=True):
    external_id: str
    account_id: str
    printed_account: str
    currency: str
    first_on: date
    last_on: date
    opening: int | None
    closing: int | None
    declared: bool
    withdrawn: bool
    import_id: str


class SavedMappingView(RecordView, frozen=True, kw_only=True):
    layout: str
    account: str
    kind: Kind
    headers: tuple[str, ...]
    mapping: Mapping
    forgotten: bool


class Upload(Struct, kw_only=True, forbid_unknown_fields=True):
    """Every field but `file` is needed only where the file leaves a question open."""

    file: UploadFile
    kind: Kind | UnsetType = UNSET
    account: (
        Annotated[Key, Meta(description="The bank account's external_id or name. A new one adds it.")] | UnsetType
    ) = UNSET
    currency: Currency | UnsetType = UNSET
    date_order: DateOrder | UnsetType = UNSET
    decimal: DecimalMark | UnsetType = UNSET
    sign: Sign | UnsetType = UNSET
    units: Units | UnsetType = UNSET
    provider: Key | UnsetType = UNSET
    sheet: Key | UnsetType = UNSET
    columns: Annotated[str, Meta(description='JSON: a header or a column number by field, as {"date": "2"}.')] = ""
    meanings: Annotated[
        str, Meta(description='JSON: a field, or "ignore", by header or column number, as {"Cleared": "paid_on"}.')
    ] = ""
    values: Annotated[
        str, Meta(description='JSON: what a type or a status means, by column and word, as {"Type:DB": "credit_note"}.')
    ] = ""
    as_of: Annotated[str, Meta(description="An aging's date, as YYYY-MM-DD.")] = ""
    partial: Literal["true", "false"] = "false"
    oldest_line: Sign | UnsetType = UNSET
    lookalikes: Lookalikes | UnsetType = UNSET
    confirm: Literal["true", "false"] = "false"

    def options(self) -> Options:
        given: dict[str, Any] = {name: value for name in self.__struct_fields__[1:] if (value := getattr(self, name))}
        given |= {"partial": self.partial == "true", "confirm": self.confirm == "true"}
        try:
            for name in ("columns", "meanings", "values"):
                given[name] = msgspec.json.decode(getattr(self, name) or "{}")
            return msgspec.convert(given, Options)
        except (msgspec.DecodeError, UnicodeError, RecursionError) as error:
            raise Invalid(f"The options are not valid: {error}.") from None

    def content(self) -> bytes:
        self.file.file.seek(0)
        return self.file.file.read()


Form = Annotated[Upload, BodyKwarg(media_type=RequestEncodingType.MULTI_PART)]


class Answer(Input, frozen=True, kw_only=True):
    value: Annotated[Key, Meta(description="One of the question's choices, a date, or a new name.")]


class ImportView(RecordView, frozen=True, kw_only=True):
    """`status` is `failed` for a file that was refused, and for one that waits on its `question`."""

    number: int
    name: str
    sha256: str
    options: Options
    state: ImportState
    job_id: str
    sent_by: str
    sent_at: datetime
    confirmed_by: str | None
    kind: Kind | None
    format: str
    layout: str
    rows: int
    counts: dict[str, int]
    notes: tuple[str, ...]
    overlaps: tuple[str, ...]
    refusal: str | None
    question: Question | None
    status: JobStatus
    progress: str
    error: str | None
    sent_by_name: str
    history_lines: int | None  # its bank lines that were already in the opening balance; not counted in a list


def import_views(session: Session, found: list[Import], *, whole: bool = False) -> list[ImportView]:
    names, views = actor_names(session, (source.sent_by for source in found)), []
    jobs = store.jobs_of(session, [source.job_id for source in found])
    for source in found:
        status, progress, error = jobs.get(source.job_id, ("done", "", None))
        if status == "done" and source.state == "refused":
            status = "failed"
        counted = whole and source.kind == "bank" and source.state == "loaded"  # not for each poll while it loads
        history = session.count(Payment, import_id=source.id, status="history") if counted else None
        more = {"progress": progress if status == "running" else "", "error": source.refusal or error}
        views.append(
            view(ImportView, source, status=status, sent_by_name=names[source.sent_by], history_lines=history, **more)
        )
    return views


@route("POST", "/v1/imports", needs="load", status=202, **UPLOAD)
def start_import(call: Call, data: Form) -> ImportView:
    """Loads a file, all or nothing. Its format, and by default its kind, are told from its content."""
    source = loading.start_import(
        call.session, call.caller.member.id, data.file.filename or "", data.content(), data.options()
    )
    return import_views(call.session, [source])[0]


@route("POST", "/v1/import-previews", needs="load", secret=True, **UPLOAD)
def preview_import(call: Call, data: Form) -> FilePreview:
    """Reads a file and says what loading it would do, or what must be answered first. It writes nothing."""
    return preview(call.database, call.caller.org_id, data.file.filename, data.content(), data.options())


@route("POST", "/v1/import-suggestions", needs="load", secret=True, **UPLOAD)
def suggest_import_answers(call: Call, data: Form) -> list[SuggestedAnswer]:
    """Asks the model what a table's unknown columns and words mean. It sees the headers and five rows.

    Nothing is loaded on its word: send the answers that you accept as `meanings`, `values` or `columns`.
    """
    return suggest_for_file(call.database, call.caller.org_id, data.content(), data.options())


@route("GET", "/v1/imports", needs="read")
def list_imports(
    call: Call,
    q: Search = None,
    kind: Kind | None = None,
    in_state: ImportState | None = None,
    limit: Limit = 100,
    cursor: Cursor = None,
) -> Page[ImportView]:
    """Lists imports, the newest first."""
    found = page(call.session, Import, limit=limit, cursor=cursor, sort="-id", q=q, kind=kind, state=in_state)
    return viewed(found, lambda items: import_views(call.session, items))


@route("GET", "/v1/imports/{id:str}", needs="read")
def get_import(call: Call, id: Id) -> ImportView:
    """Gives an import's progress, and then what it loaded, why it was refused, or the question that it waits on."""
    return import_views(call.session, [call.session.get(Import, id)], whole=True)[0]


@route("POST", "/v1/imports/{id:str}/confirm", needs="load", status=202)
def confirm_import(call: Call, id: Id) -> ImportView:
    """Loads a file that was held because it disagrees with itself, or would drop over half of the open book."""
    source = loading.answer_import(call.session, call.caller.member.id, id, "true", only="confirm")
    return import_views(call.session, [source])[0]


@route("POST", "/v1/imports/{id:str}/answer", needs="load", status=202)
def answer_import(call: Call, id: Id, data: Answer) -> ImportView:
    """Answers the question that a file waits on, and tries it again."""
    return import_views(call.session, [loading.answer_import(call.session, call.caller.member.id, id, data.value)])[0]


@route("POST", "/v1/imports/{id:str}/reverse", needs="load", status=202)
def reverse_import(call: Call, id: Id, data: WithReason) -> ImportView:
    """Takes a mistaken import back as a whole, by dated reversals. Its cash comes off the invoices that it was on."""
    return import_views(call.session, [loading.reverse_import(call.session, call.caller.member.id, id, data.reason)])[0]


@route("GET", "/v1/bank-statements", needs="read")
def list_bank_statements(
    call: Call, account_id: Filter = None, limit: Limit = 100, cursor: Cursor = None
) -> Page[BankStatementView]:
    """Lists the days and balances that loaded files cover, the latest first."""
    where: dict[str, Any] = {"account_id": account_id, "withdrawn": False}
    found = page(call.session, BankStatement, limit=limit, cursor=cursor, sort="-last_on", **where)
    return view_page(BankStatementView, found)


@route("GET", "/v1/import-mappings", needs="read")
def list_import_mappings(call: Call, limit: Limit = 100, cursor: Cursor = None) -> Page[SavedMappingView]:
    """Lists what people have said about each layout of table."""
    found = page(call.session, SavedMapping, limit=limit, cursor=cursor, forgotten=False)
    return view_page(SavedMappingView, found)


@route("DELETE", "/v1/import-mappings/{id:str}", needs="load", status=204)
def forget_import_mapping(call: Call, id: Id) -> None:
    """Forgets a saved mapping, so that the next file of its layout is asked about again."""
    with call.writing() as books:
        forget_mapping(books, id)
