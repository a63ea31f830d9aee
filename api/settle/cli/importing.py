"""`settle import`: from files, on a fresh install too, to applied cash and a verification."""

import sys
import threading
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import click
import msgspec
from msgspec import Struct
from msgspec.structs import replace

from settle.access.service import people
from settle.app.service import installation
from settle.audit.service.verification import verify_org
from settle.books.money import EXPONENTS
from settle.books.org import Org
from settle.books.people import OPERATOR
from settle.cli import file_options, options
from settle.cli.import_report import MOST_LISTED, in_words
from settle.files.options import Kind, Options, Question, Unclear
from settle.files.parsed import Layout, Parsed
from settle.files.reader import read
from settle.files.tables.reader import Unmapped
from settle.imports.records import Import
from settle.imports.service import loading, planning, suggestions
from settle.imports.service.outcome import outcome
from settle.models import service as models
from settle.pipeline import jobs
from settle.pipeline import run as pipeline
from settle.runtime.errors import Conflict, Invalid, Unavailable
from settle.store.database import Database
from settle.store.jobs import Job

# Bank lines go last, so that the run which follows them has all the evidence.
ORDER = ("customers", "invoices", "deliveries", "notes", "remittance", "ledger", "payouts", "fees", "bank")
# Answers about one file, which would misread another. With a kind, the only file of that kind takes it unasked.
_OWN_ANSWERS: dict[str, Kind | None] = {
    "sign": "bank",
    "oldest_line": "bank",
    "as_of": "invoices",
}
_OWN_ANSWERS |= {"units": "payouts", **dict.fromkeys(("kind", "date_order", "decimal", "sheet", "provider"))}
_OWN_ANSWERS |= dict.fromkeys(("columns", "meanings", "values"))


class CheckedFile(Struct, frozen=True, kw_only=True):
    path: Path
    options: Options
    kind: Kind
    company: str
    currency: str | None  # where the file names one
    day_first: bool
    layout: Layout | None
    day: str  # what files of one kind are loaded in the order of


def load_and_report(
    paths: Sequence[Path], data: Path, org_id: str | None, name: str | None, told: Options, as_json: bool
) -> None:
    with installation.opened(data) as database:
        org = _existing_org(database, data, org_id)
        checked = _check_all(database, org, paths, told)
        org = org or _new_org(database, checked, name, told.currency, as_json)
        loaded = [_load(database, org, file, as_json) for file in checked]
        with database.session(org.id) as session:
            started = pipeline.request_run(session, OPERATOR, None)
        run = _see_through(database, started, "Applying cash")
        if stopped := run.error or run.result.get("stopped"):
            click.echo(f"The files are loaded, but the run stopped. {stopped}", err=True)
        with database.session(org.id, snapshot=True) as session:
            found = outcome(session, [outcome.id for outcome in loaded], MOST_LISTED)
        report = verify_org(database, org.id)
    if as_json:
        click.echo(msgspec.json.encode({"org": org.id, "imports": loaded, "outcome": found, "verification": report}))
    else:
        click.echo("\n".join(map(file_options.printable, in_words(found, report, data))))
    if run.error or not report.ok:
        sys.exit(1)


def _existing_org(database: Database, data: Path, org_id: str | None) -> Org | None:
    """Real books never go into the demo's companies unless one is named."""
    from settle.sim import demo

    shown = demo.saved(database, data)
    simulated = {sandbox.org_id for sandbox in (shown.company, shown.shop, shown.kitchen)} if shown else set()
    others = [org for org in people.organizations(database) if org.id not in simulated]
    if org_id or len(others) > 1:
        return options.chosen_org(database, org_id)
    return others[0] if others else None


def _check_all(database: Database, org: Org | None, paths: Sequence[Path], told: Options) -> list[CheckedFile]:
    """Every file is read before any is loaded. Among several, an answer goes only to the file that it is about."""
    shared = replace(told, **{name: getattr(Options(), name) for name in _OWN_ANSWERS}) if paths[1:] else told
    checked = [_check(database, org, path, shared, told) for path in paths]
    kinds = Counter(file.kind for file in checked)
    for place, file in enumerate(checked):
        given = {name: getattr(told, name) for name, kind in _OWN_ANSWERS.items() if kind == file.kind}
        own = replace(file.options, **{name: value for name, value in given.items() if value})
        if kinds[file.kind] == 1 and own != file.options:
            checked[place] = _check(database, org, file.path, own, told)
    for name, kind in _OWN_ANSWERS.items():
        if (
            kind
            and kinds[kind] > 1
            and getattr(told, name)
            and not any(getattr(file.options, name) for file in checked)
        ):
            flag = f"--{name.replace('_', '-')}"
            raise Invalid(f"{flag} could be about any of {kinds[kind]} files. Load the one that it is about by itself.")
    return sorted(checked, key=lambda file: (ORDER.index(file.kind), file.day))


def _check(database: Database, org: Org | None, path: Path, own: Options, told: Options) -> CheckedFile:
    parsed, own = _read_with_answers(database, org, path, own, told)
    if parsed.aging and not parsed.as_of and told.as_of:
        return _check(database, org, path, replace(own, as_of=told.as_of), told)
    named = None if parsed.assumed_currency else next((code for code in parsed.totals() if code in EXPONENTS), None)
    named = None if named == "USD" and parsed.day_first else named
    if parsed.kind in ("payouts", "ledger", "fees") and not all(row.provider for row in parsed.rows):
        own = replace(own, provider=told.provider)
    day = parsed.as_of or min((statement.first_on for statement in parsed.statements), default="")
    own = own if parsed.kind == "bank" else replace(own, account=None)
    return CheckedFile(
        path=path,
        options=own,
        kind=parsed.kind,
        company=parsed.company,
        currency=named,
        day_first=parsed.day_first,
        layout=parsed.layout,
        day=str(day),
    )


def _read_with_answers(
    database: Database, org: Org | None, path: Path, own: Options, told: Options
) -> tuple[Parsed, Options]:
    """Reads a file, answering each question from the command line's options (`told`) or else at the terminal.

    Gives the file's `own` options too, with those answers in them.
    """
    content = file_options.content_of(path)
    while True:
        try:
            if org:
                with database.session(org.id) as session:
                    reading = planning.ImportReader(database, session, own)
                return reading.read(content, path.name), own
            return read(content, own, name=path.name), own
        except Unclear as unclear:
            option = unclear.question.option
            if getattr(told, option) and not getattr(own, option):
                own = replace(own, **{option: getattr(told, option)})
            elif not sys.stdin.isatty():
                raise file_options.refusal(path, unclear) from None
            else:
                if org and isinstance(unclear, Unmapped):
                    _show_suggestion(database, org, unclear)
                own = unclear.question.answered(own, _ask(path, unclear.question))
        except Invalid as error:
            raise file_options.refusal(path, error) from None


def _show_suggestion(database: Database, org: Org, unmapped: Unmapped) -> None:
    question = unmapped.question
    if question.option not in suggestions.ABOUT_MEANINGS or not models.available("columns"):
        return None
    if not click.confirm("Send the headers and five rows to your model, for a suggestion?", err=True):
        return None
    try:
        found = suggestions.suggest(database, org.id, unmapped)
    except (Conflict, Unavailable) as error:
        return click.echo(str(error), err=True)
    values = {answer.value for answer in found if (answer.option, answer.field) == (question.option, question.field)}
    label = next((choice.label for choice in question.choices if choice.value in values), "nothing")
    return click.echo(file_options.printable(f"The model suggests: {label}"), err=True)


def _ask(path: Path, question: Question) -> str:
    if not sys.stdin.isatty():
        raise Invalid(f"{path}: {file_options.asked(question)}")
    click.echo(file_options.printable(f"{path}: {question.text}"), err=True)
    if question.option == "confirm":
        click.confirm("Load it as it is?", abort=True, err=True)
        return "true"
    by_number = question.option in ("meanings", "values")
    for number, choice in enumerate(question.choices, 1):
        click.echo(file_options.printable(f"  {number if by_number else choice.value}  {choice.label}"), err=True)
    if by_number:
        return question.choices[
            click.prompt("Which", type=click.IntRange(1, len(question.choices)), err=True) - 1
        ].value
    return str(click.prompt("YYYY-MM-DD, or partial" if question.option == "as_of" else "Which", err=True))


def _new_org(
    database: Database, checked: list[CheckedFile], name: str | None, currency: str | None, quiet: bool
) -> Org:
    name = name or next((file.company for file in checked if file.company), "My company")
    named = currency or next((file.currency for file in checked if file.currency), None)
    if not named and sys.stdin.isatty():
        codes = click.Choice(sorted(EXPONENTS), case_sensitive=False)
        named = click.prompt("Which currency are your books in", "USD", type=codes, show_choices=False, err=True)
    elif not named and any(file.day_first for file in checked):
        raise Invalid("No file shows which currency your books are in. Run it again with --currency, such as GBP.")
    org, _, _ = people.create_org(database, name, named or "USD", with_token=False)
    guessed = "" if named else " No file names a currency; for another, start again with --currency and a new --data."
    click.echo(
        file_options.printable(f"Made the organization {org.name} ({org.id}), in {org.currency}.{guessed}"), err=quiet
    )
    return org


def _load(database: Database, org: Org, file: CheckedFile, quiet: bool) -> Import:
    with database.session(org.id) as session:
        source = loading.start_import(
            session, OPERATOR, file.path.name, file_options.content_of(file.path), file.options
        )
    while True:
        with database.session(org.id) as session:
            started = loading.import_job.get(session, source.job_id)
        ended = _see_through(database, started, file.path.name)
        with database.session(org.id) as session:
            source = session.get(Import, source.id)
        if source.question is None:
            break
        answer = _ask(file.path, source.question)
        with database.session(org.id) as session:
            source = loading.answer_import(session, OPERATOR, source.id, answer)
    if source.state != "loaded":
        raise Conflict(f"{file.path}: {source.refusal or ended.error}")
    counts = ", ".join(f"{words}: {count:,}" for words, count in source.counts.items()) or "nothing new"
    for line in (f"{source.name} ({source.format}, {source.kind}), {counts}", *(f"  {note}" for note in source.notes)):
        click.echo(file_options.printable(line), err=quiet)
    for line in file_options.layout_in_words(file.layout) if file.layout else ():
        click.echo(f"  {line}", err=quiet)
    return source


def _see_through(database: Database, started: Job, label: str) -> Job:
    with _progress(database, started, label):
        return jobs.work_until_done(database, started)


@contextmanager
def _progress(database: Database, started: Job, label: str) -> Iterator[None]:
    """From a thread, because this one does the job itself when no server is running."""
    done, terminal = threading.Event(), sys.stderr.isatty()

    def show() -> None:
        shown = None
        while not done.wait(0.25 if terminal else 2):
            with database.session(started.org_id) as session:
                progress = jobs.kinds()[started.kind].get(session, started.id).progress
            if progress != shown:
                shown, line = progress, f"{label}: {progress or 'working'}"
                click.echo(f"\r\033[K{line}" if terminal else line, nl=not terminal, err=True)

    thread = threading.Thread(target=show, daemon=True)
    thread.start()
    try:
        yield
    finally:
        done.set()
        thread.join()
        click.echo("\r\033[K" * terminal, nl=False, err=True)
