"""Imports, the statements that came in them, and saved mappings."""

from settle.store.ddl import record_table, run, tenant_table

revision = "0003"
down_revision = "0002"


def upgrade() -> None:
    record_table(
        "imports",
        """number integer NOT NULL, name text NOT NULL, sha256 text NOT NULL, options jsonb NOT NULL,
        state text NOT NULL, job_id text NOT NULL, sent_by text NOT NULL, sent_at timestamptz NOT NULL,
        confirmed_by text, kind text, format text NOT NULL, layout text NOT NULL, "rows" integer NOT NULL,
        counts jsonb NOT NULL, notes jsonb NOT NULL, "overlaps" jsonb NOT NULL, refusal text, question jsonb""",
        "UNIQUE (number)",
    )
    record_table(
        "bank_statements",
        """external_id text NOT NULL, account_id text NOT NULL, printed_account text NOT NULL, currency text NOT NULL,
        first_on date NOT NULL, last_on date NOT NULL, opening bigint, closing bigint, declared boolean NOT NULL,
        withdrawn boolean NOT NULL, import_id text NOT NULL""",
        "UNIQUE (external_id)",
    )
    record_table(
        "saved_mappings",
        """layout text NOT NULL, account text NOT NULL, kind text NOT NULL, headers jsonb NOT NULL,
        mapping jsonb NOT NULL, forgotten boolean NOT NULL""",
        "UNIQUE (layout, account)",
    )
    # Not a record: a file is kept only until it is loaded or its question lapses. Its hash and rows are on the chain.
    tenant_table(
        "import_files",
        """import_id text NOT NULL, content bytea NOT NULL, kept_at timestamptz NOT NULL DEFAULT now(),
        PRIMARY KEY (org_id, import_id)""",
    )
    run("ALTER TABLE import_files ALTER content SET STORAGE EXTERNAL")  # compressing it would only slow the upload
    run("CREATE INDEX ON payments (org_id, import_id) WHERE import_id IS NOT NULL")
    run("CREATE INDEX ON bank_statements (org_id, account_id, last_on)")
