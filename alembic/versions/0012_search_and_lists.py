"""Packed words for search, and indexes for the long lists."""

from settle.store.ddl import run, tenant_table

revision = "0012"
down_revision = "0011"


def upgrade() -> None:
    run("ALTER TABLE jobs DROP payload")
    _search_blocks()
    _lists()


def _lists() -> None:
    """So that each order and filter of a long list starts at its first row."""
    run("""
        DROP INDEX invoices_org_id_open_amount_idx;
        CREATE INDEX ON invoices (org_id, open_amount, id);
        CREATE INDEX ON invoices (org_id, due_on, id);
        CREATE INDEX ON invoices (org_id, id) WHERE open_amount > 0;
        CREATE INDEX ON invoices (org_id, id) WHERE voided;
        CREATE INDEX ON allocations (org_id, kind, id) WHERE kind <> 'cash';
        CREATE INDEX ON postings (org_id, customer_id);
        CREATE INDEX ON postings (org_id, status, id) WHERE status <> 'to_post';
        CREATE INDEX ON postings (org_id, exported_on, write_id) WHERE status = 'to_post'""")


def _search_blocks() -> None:
    """An index over records, and so not on the chain."""
    tenant_table(
        "search_blocks",
        'source text NOT NULL, last_id text COLLATE "C", ids text[] NOT NULL, words text NOT NULL',
        "(source, last_id)",
    )
    run("""
        ALTER TABLE search_blocks ALTER ids SET STORAGE MAIN, ALTER words SET STORAGE MAIN;
        DO $$ BEGIN
            ALTER TABLE search_blocks ALTER ids SET COMPRESSION lz4, ALTER words SET COMPRESSION lz4;
        EXCEPTION WHEN feature_not_supported THEN NULL;
        END $$""")
    for table, words in (("payments", "{0}.payer_name || ' ' || {0}.narration"), ("decisions", "{0}.summary")):
        run(f"""
            CREATE FUNCTION pack_{table}_again() RETURNS trigger LANGUAGE plpgsql AS $$
            BEGIN
                INSERT INTO search_blocks VALUES
                    (NEW.org_id, '{table}', NULL, ARRAY[NEW.id], lower(replace({words.format("NEW")}, E'\\n', ' ')));
                RETURN NULL;
            END $$;
            CREATE TRIGGER reworded AFTER UPDATE ON {table} FOR EACH ROW
                WHEN ({words.format("OLD")} <> {words.format("NEW")}) EXECUTE FUNCTION pack_{table}_again()""")
