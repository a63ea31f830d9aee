"""Small books with some of everything, and the means to tamper with them as the database's owner could."""

from contextlib import contextmanager

import psycopg

from settle.store.session import Session


def tell_story(org):
    org.invoice("A-1", "alder", 4_000_00, po_number="PO-77")
    org.invoice("B-1", "birch", 900_00)
    org.credit_note("CN-1", "birch", 50_00)
    org.payment("p", 1_000_00, "ALDERWOOD MACHINE", "A-1")
    org.propose("credit_note", "A-1", 100_00)
    assert org.approve(org.user("collector").propose("write_off", "B-1", 200_00)["approval_id"]).is_success
    org.run()
    org.post("/audit/checkpoints")


@contextmanager
def as_database_owner(endpoints, org):
    """A session with every right and no trigger. What it does is rolled back."""
    with psycopg.connect(endpoints.migration_url) as connection:
        connection.execute("SET timezone = 'UTC'; SET session_replication_role = replica")
        connection.execute("SELECT set_config('settle.org', %s, false)", [org.id])
        yield Session(connection, org.id, org.database.clock)
        connection.rollback()


@contextmanager
def as_application(session):
    session.execute("SET ROLE settle_app")
    yield session
    session.execute("RESET ROLE")


def tamper(endpoints, org, sql, params=()):
    org.tampered = True
    with as_database_owner(endpoints, org) as session:
        assert session.execute(sql, params).rowcount
        session.connection.commit()


def failures(report):
    return {check.name: check for check in report.checks if not check.ok}
