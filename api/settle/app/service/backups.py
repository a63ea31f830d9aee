"""A backup is one encrypted zip file: every table at one instant, and the keys without which they cannot be used."""

import os
import re
import sys
import tempfile
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import UTC, datetime
from pathlib import Path
from typing import IO

import msgspec
from msgspec import Struct

from settle.access.service import people
from settle.access.service.credentials import SHORTEST_PASSWORD
from settle.app.service import installation
from settle.audit.records import Report
from settle.audit.service.verification import verify_org
from settle.books.org import Org
from settle.books.people import OPERATOR
from settle.books.work import Need, raise_needs
from settle.pipeline import executor
from settle.runtime import keys, passphrases
from settle.runtime.errors import Conflict, Invalid
from settle.store import table_files

_MANIFEST = "settle-backup.json"
_KEY_NAME = re.compile(r"\w[\w.-]*", re.ASCII)
_THIS_MACHINES = ("postgres-", "endpoints.", "tmp")


class BackupManifest(Struct, frozen=True, kw_only=True):
    taken_at: datetime
    revision: str
    orgs: list[str]
    tables: table_files.Tables
    keys: list[str]


@contextmanager
def new_file(target: Path) -> Iterator[IO[bytes]]:
    """It appears whole or not at all, and only its owner can read it."""
    if target.exists():
        raise Conflict(f"{target} already exists. Give a new name.")
    if not (target.parent.is_dir() and os.access(target.parent, os.W_OK)):
        raise Invalid(f"{target.parent} is not a folder that this user can write to.")
    with tempfile.NamedTemporaryFile(dir=target.parent) as draft:
        yield draft
        draft.flush()
        os.fsync(draft.fileno())
        os.rename(draft.name, target)
        Path(draft.name).touch()  # for the temporary file to remove


def back_up(data: Path, file: IO[bytes], passphrase: str) -> BackupManifest:
    """Safe while Settle is serving."""
    if len(passphrase) < SHORTEST_PASSWORD:
        raise Invalid(f"A passphrase needs at least {SHORTEST_PASSWORD} characters. A few unrelated words work well.")
    with installation.joined(data) as endpoints:
        before = _read_keys(data)  # first, so that no checkpoint among them is ahead of the tables
        with (
            table_files.connected(endpoints.migration_url, snapshot=True) as connection,
            passphrases.encrypting(file, passphrase) as encrypted,
            zipfile.ZipFile(encrypted, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive,
        ):
            tables, orgs = table_files.tables(connection), table_files.org_ids(connection)
            if not orgs:
                raise Conflict(f"There is nothing to back up: {data} has no organization. Is --data right?")
            table_files.copy_out(
                connection, tables, lambda table: archive.open(f"tables/{table}", "w", force_zip64=True)
            )
            since = {name: key for name, key in _read_keys(data).items() if not name.startswith("checkpoint-")}
            for name, key in (held := since | before).items():
                archive.writestr(f"keys/{name}", key)
            revision = table_files.revision(connection) or ""
            manifest = BackupManifest(
                taken_at=datetime.now(UTC), revision=revision, orgs=orgs, tables=tables, keys=[*held]
            )
            archive.writestr(_MANIFEST, msgspec.json.encode(manifest))
    return manifest


def restore(data: Path, source: Path, passphrase: Callable[[], str] = str) -> list[tuple[Org, Report]]:
    """Into a database with no organization. Each one is then verified.

    A real one comes back paused: what it sent or posted after the backup, it would otherwise do again.
    """
    try:
        with opened(source, passphrase) as archive:
            manifest = msgspec.json.decode(archive.read(_MANIFEST), type=BackupManifest)
            if archive.testzip() or not all(_KEY_NAME.fullmatch(name) for name in manifest.keys):
                raise zipfile.BadZipFile
            _load(data, archive, manifest)
    except (zipfile.BadZipFile, zlib.error, KeyError, msgspec.DecodeError):
        raise Invalid(
            f"{source} is not a whole backup of Settle's: it is cut short, damaged or another file."
        ) from None
    with installation.opened(data) as database:
        for org in people.organizations(database):
            if org.business_clock.runs_by_itself:
                with database.session(org.id) as session, executor.writing(session, OPERATOR, wake=False) as books:
                    books.event("org.restored", note=f"From the backup of {manifest.taken_at:%Y-%m-%d %H:%M} UTC")
                    books.update(books.put(books.org), paused=True)
                    raise_needs(books, [_to_check(manifest)])
        return [(org, verify_org(database, org.id)) for org in people.organizations(database)]


def _to_check(manifest: BackupManifest) -> Need:
    return Need(
        kind="restore",
        key=f"restore:{manifest.taken_at:%Y%m%d%H%M%S}",
        title=f"The books were restored to {manifest.taken_at:%Y-%m-%d %H:%M} UTC",
        detail="Remove again any person or token that was removed since. Then check what mail was sent and what was "
        "posted to the ERP since, because the agent does not know of it, and resume the agent.",
    )


@contextmanager
def opened(source: Path, passphrase: Callable[[], str]) -> Iterator[zipfile.ZipFile]:
    """Opens a backup, decrypting it if need be. `-` is standard input. Release 0.1.0 wrote the zip file bare."""
    with sys.stdin.buffer if str(source) == "-" else source.open("rb") as file, tempfile.TemporaryFile() as plain:
        if encrypted := file.read(len(passphrases.LABEL)) == passphrases.LABEL:
            passphrases.decrypt(file, passphrase(), plain)
        with zipfile.ZipFile(plain if encrypted else file) as archive:
            yield archive


def _load(data: Path, archive: zipfile.ZipFile, manifest: BackupManifest) -> None:
    if manifest.revision > installation.latest_revision():
        raise Conflict("This backup is from a later release of Settle. Upgrade, then restore it.")
    theirs = {name: archive.read(f"keys/{name}") for name in manifest.keys}
    with installation.stopped(data) as endpoints:
        with table_files.connected(endpoints.migration_url) as connection:
            revision = table_files.revision(connection)
            if revision and (revision > manifest.revision or table_files.org_ids(connection)):
                raise Conflict(
                    "This database is already in use. Restore into a new --data folder or an empty database."
                )
        if any(theirs.get(name) != key for name, key in _read_keys(data).items()):
            raise Conflict(f"{data} holds other keys than the backup's. Restore into a new --data folder.")
        from settle.store import migrations  # Alembic takes a fifth of a second to import

        migrations.migrate(endpoints.migration_url, manifest.revision)
        with table_files.connected(endpoints.migration_url) as connection:
            table_files.copy_in(connection, manifest.tables, lambda table: archive.open(f"tables/{table}"))
            for name, key in theirs.items():
                keys.keep(name, key, data)


def _read_keys(data: Path) -> dict[str, bytes]:
    files = sorted(keys.key_folder(data).iterdir())
    return {file.name: file.read_bytes() for file in files if not file.name.startswith(_THIS_MACHINES)}
