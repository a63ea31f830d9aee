"""Mail in and out, and calls to models."""

from settle.store.ddl import record_table, run

revision = "0006"
down_revision = "0005"


def upgrade() -> None:
    run("""ALTER TABLE outbox ADD balances jsonb NOT NULL DEFAULT '[]', ADD answers_id text,
        ADD attempts int NOT NULL DEFAULT 0""")
    record_table(
        "messages",
        """key text NOT NULL, domain text NOT NULL, authenticated boolean NOT NULL, automatic text,
        dated_on date NOT NULL, answers_id text, raw_blob text NOT NULL, words_blob text NOT NULL,
        status text NOT NULL, vouched_by text, customer_id text COLLATE "C", invoice_ids jsonb NOT NULL,
        intents jsonb NOT NULL, cause text, erased_on date""",
        "UNIQUE (key)",
        "(status, id)",
        "(customer_id, dated_on)",
        "(domain)",
    )
