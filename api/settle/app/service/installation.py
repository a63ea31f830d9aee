"""Opening a data folder: its servers, started or joined, with the schema brought up to date."""

import os
import time
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path

import msgspec
from filelock import FileLock, Timeout
from msgspec import Struct

from settle.runtime import keys, settings
from settle.runtime.errors import Conflict
from settle.runtime.processes import Child, interruptible
from settle.store import operations
from settle.store.database import EVERY_ORG, Database

CONNECTIONS = 20  # the most that one API or worker opens
WAIT_FOR_FOLDER_SECONDS = 600  # while another command has its database


class Endpoints(Struct, frozen=True, kw_only=True):
    database_url: str
    migration_url: str
    redis_url: str | None
    public_url: str
    operator_gave_url: bool = False

    @property
    def address(self) -> dict[str, str]:
        return {settings.PUBLIC_URL if self.operator_gave_url else settings.OWN_URL: self.public_url}

    def environment(self, data: Path) -> dict[str, str]:
        """The environment for the API and the workers, which never get the role that migrates."""
        ours = {settings.DATABASE_URL: self.database_url, settings.REDIS_URL: self.redis_url or ""}
        ours |= {settings.DATA: str(data), **self.address, settings.MIGRATION_URL: ""}
        return {settings.LOG_LEVEL: "WARNING", **os.environ, **ours}


def configured_database() -> Database:
    """The database of an API or a worker process. It refuses the wrong schema or the wrong keys."""
    if (url := settings.setting(settings.DATABASE_URL)) is None:
        raise Conflict(f"Set {settings.DATABASE_URL} and {settings.REDIS_URL}, or use `settle serve`.")
    database = Database(url, settings.setting(settings.REDIS_URL), connections=CONNECTIONS)
    with database.session(EVERY_ORG) as session:
        if (revision := operations.schema_revision(session)) != latest_revision():
            raise Conflict(
                f"The database is at revision {revision} and this release needs {latest_revision()}. "
                "Run `settle migrate` from the later release."
            )
        if operations.agreed_fingerprint(session, keys.fingerprint()) != keys.fingerprint():
            raise Conflict(
                f"{settings.data_folder()} does not hold this database's keys. "
                f"Every API and worker needs the same {settings.DATA} folder."
            )
    return database


def latest_revision() -> str:
    """The newest migration, from the files' names, so that a server which never migrates need not load Alembic."""
    package = Path(__file__).parents[2]
    scripts = package / "_migrations" if (package / "_migrations").exists() else package.parents[1] / "alembic"
    return max(file.name[:4] for file in (scripts / "versions").glob("[0-9]*.py"))


@contextmanager
def serving(data: Path, public_url: str) -> Iterator[tuple[Endpoints, list[Child]]]:
    """Holds the folder for a server, and lets commands join it. Gives the embedded servers that it started."""
    data.mkdir(mode=0o700, parents=True, exist_ok=True)
    with ExitStack() as stack:
        try:
            stack.enter_context(FileLock(data / "serve.lock").acquire(timeout=0.5))
        except Timeout:
            raise Conflict(f"Settle is already serving {data}. Stop it, or give another --data folder.") from None
        published = _published(data)
        published.unlink(missing_ok=True)
        try:
            stack.enter_context(FileLock(data / "servers.lock").acquire(timeout=WAIT_FOR_FOLDER_SECONDS))
        except Timeout:
            raise _in_use(data) from None
        endpoints, children = stack.enter_context(_started(data, public_url, with_redis=True))
        draft = published.with_suffix(".new")
        draft.write_bytes(msgspec.json.encode(endpoints))
        draft.rename(published)
        stack.callback(published.unlink)
        yield endpoints, children


@contextmanager
def joined(data: Path) -> Iterator[Endpoints]:
    """The running server's database, or else one that is started for as long as a command lasts."""
    data.mkdir(mode=0o700, parents=True, exist_ok=True)
    lock, deadline = FileLock(data / "servers.lock"), time.monotonic() + WAIT_FOR_FOLDER_SECONDS
    while True:
        try:
            held = lock.acquire(timeout=0)
            break
        except Timeout:
            if _published(data).exists():
                yield msgspec.json.decode(_published(data).read_bytes(), type=Endpoints)
                return
            if time.monotonic() > deadline:
                raise _in_use(data) from None
            time.sleep(0.05)
    _published(data).unlink(missing_ok=True)
    with held, interruptible(), _started(data, settings.public_url(), with_redis=False) as (endpoints, _):
        yield endpoints


@contextmanager
def stopped(data: Path) -> Iterator[Endpoints]:
    """The database for a restore: with nothing else on it, and its schema left as it is."""
    data.mkdir(mode=0o700, parents=True, exist_ok=True)
    try:
        held = FileLock(data / "servers.lock").acquire(timeout=0)
    except Timeout:
        raise Conflict(f"Settle is running on {data}. Stop it, or give another --data folder.") from None
    with held, interruptible(), _started(data, settings.public_url(), with_redis=False, upgrade=False) as (found, _):
        yield found


@contextmanager
def opened(data: Path) -> Iterator[Database]:
    """Opens a data folder's database, and points this process's settings at its keys and its server's address."""
    with joined(data) as endpoints, closing(Database(endpoints.database_url, endpoints.redis_url)) as database:
        os.environ.update({settings.DATA: str(data), **endpoints.address})
        yield database


def _in_use(data: Path) -> Conflict:
    minutes = WAIT_FOR_FOLDER_SECONDS // 60
    return Conflict(f"Another Settle command has been using {data} for {minutes} minutes. Try again when it ends.")


def _published(data: Path) -> Path:
    return keys.key_folder(data) / "endpoints.json"


@contextmanager
def _started(
    data: Path, public_url: str, *, with_redis: bool, upgrade: bool = True
) -> Iterator[tuple[Endpoints, list[Child]]]:
    # Imported here because a command that joins a running server has no need of it.
    from settle.runtime import embedded

    with ExitStack() as stack:
        children = []
        if database_url := settings.setting(settings.DATABASE_URL):
            migration_url = settings.setting(settings.MIGRATION_URL) or database_url
        else:
            server, database_url, migration_url = stack.enter_context(embedded.postgres(data))
            children.append(server)
        redis_url = settings.setting(settings.REDIS_URL)
        if with_redis and redis_url is None:
            server, redis_url = stack.enter_context(embedded.redis(data))
            children.append(server)
        if upgrade:
            _migrate(migration_url)
        urls = {"database_url": database_url, "migration_url": migration_url, "public_url": public_url}
        given = settings.address_for_customers() is not None
        yield Endpoints(redis_url=redis_url, operator_gave_url=given, **urls), children


def _migrate(url: str) -> None:
    from settle.store import table_files

    with table_files.connected(url) as connection:
        revision = table_files.revision(connection) or ""
    if revision > latest_revision():
        raise Conflict("This database was written by a later release of Settle. Upgrade Settle.")
    if revision < latest_revision():
        from settle.store import migrations  # Alembic takes a fifth of a second to import

        migrations.migrate(url)
