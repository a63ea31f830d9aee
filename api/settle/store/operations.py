"""What the operator's metrics and start-up checks read."""

from settle.store.session import Session


def schema_revision(session: Session) -> str | None:
    readable = "SELECT has_table_privilege(to_regclass('alembic_version'), 'SELECT')"
    return session.value("SELECT version_num FROM alembic_version") if session.value(readable) else None


def agreed_fingerprint(session: Session, ours: str) -> str:
    """The first process to start says which keys belong to this database."""
    session.execute("INSERT INTO key_fingerprint (value) VALUES (%s) ON CONFLICT DO NOTHING", [ours])
    return str(session.value("SELECT value FROM key_fingerprint"))


def queue(session: Session) -> list[tuple[str, int, float]]:
    """For each lane with jobs waiting: how many, and the age of the oldest in seconds."""
    sql = """SELECT lane, count(*), extract(epoch FROM now() - min(created_at))::float FROM jobs
        WHERE status = 'queued' GROUP BY lane"""
    return session.execute(sql).fetchall()


def decisions_after(session: Session, last_id: str) -> list[tuple[int, int, str]]:
    """For each tier: how many decisions were made since, and the last of their ids."""
    return session.execute(
        "SELECT tier, count(*), max(id) FROM decisions WHERE id > %s GROUP BY tier", [last_id]
    ).fetchall()


def by_status(session: Session, table: str, statuses: tuple[str, ...]) -> dict[str, int]:
    sql = f"SELECT status, count(*) FROM {table} WHERE status = ANY(%s) GROUP BY status"
    return dict.fromkeys(statuses, 0) | dict(session.execute(sql, [list(statuses)]).fetchall())
