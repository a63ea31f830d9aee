"""Reads on large books: a close finds a withdrawn bank line's entries, and sums and counts stay on their indexes."""

from settle.store.ddl import run

revision = "0033"
down_revision = "0032"


def upgrade() -> None:
    run("CREATE INDEX ON journal_entries (org_id, source_id) WHERE 'bank' IN (debit, credit)")
    # An index answers alone only for rows that a vacuum has seen. Of a million invoices, the newest 5% waited for one,
    # and they are half of all that are open.
    run("""ALTER TABLE invoices SET (autovacuum_vacuum_insert_scale_factor = 0.005);
        ALTER TABLE postings SET (autovacuum_vacuum_insert_scale_factor = 0.02)""")
