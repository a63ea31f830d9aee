"""Changes to the lead tables."""

from settle.store.ddl import run, tenant_table

revision = "0012"
down_revision = "0011"


def upgrade() -> None:
    run("ALTER TABLE jobs DROP payload")
    _search_blocks()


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
