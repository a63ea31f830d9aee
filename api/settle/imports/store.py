"""The files of imports that are not loaded yet."""

from datetime import timedelta

from settle.store.jobs import JobStatus
from settle.store.session import Session

KEPT_FOR = timedelta(days=7)
PIECE = 8 * 2**20  # bytes


def keep_file(session: Session, import_id: str, content: bytes) -> None:
    sql = "INSERT INTO import_files (org_id, import_id, content) VALUES (%s, %s, %b)"
    session.execute(sql, [session.org_id, import_id, content])


def has_file(session: Session, import_id: str) -> bool:
    return bool(session.value("SELECT true FROM import_files WHERE import_id = %s", [import_id]))


def file(session: Session, import_id: str) -> bytes:
    """Fetched in pieces, since a connection keeps a buffer as large as the largest row that it has received."""
    sql, pieces = "SELECT substr(content, %s, %s) FROM import_files WHERE import_id = %s", list[bytes]()
    while not pieces or len(pieces[-1]) == PIECE:
        row = session.connection.execute(sql, [len(pieces) * PIECE + 1, PIECE, import_id], binary=True).fetchone()
        pieces.append(row[0] if row else b"")
    return b"".join(pieces)


def drop_file(session: Session, import_id: str) -> None:
    session.execute("DELETE FROM import_files WHERE import_id = %s", [import_id])


def drop_unanswered_files(session: Session) -> None:
    sql = """DELETE FROM import_files WHERE kept_at < now() - %s
        AND import_id IN (SELECT id FROM imports WHERE state = 'refused')"""
    session.execute(sql, [KEPT_FOR])


def jobs_of(session: Session, job_ids: list[str]) -> dict[str, tuple[JobStatus, str, str | None]]:
    """Each job's status, progress and error."""
    rows = session.execute("SELECT id, status, progress, error FROM jobs WHERE id = ANY(%s)", [job_ids])
    return {job_id: (status, progress, error) for job_id, status, progress, error in rows}


def lines_by_status(session: Session, import_ids: list[str]) -> dict[str, int]:
    sql = "SELECT status, count(*) FROM payments WHERE import_id = ANY(%s) GROUP BY status ORDER BY status"
    return dict(session.execute(sql, [import_ids]).fetchall())


def customer_names(session: Session) -> dict[str, str]:
    """By id."""
    return dict(session.execute("SELECT id, name FROM customers").fetchall())


def detail_layouts(session: Session) -> frozenset[str]:
    """Those of the files that are loaded as remittance detail."""
    sql = "SELECT DISTINCT layout FROM imports WHERE kind = 'remittance' AND state = 'loaded'"
    return frozenset(layout for (layout,) in session.execute(sql))
