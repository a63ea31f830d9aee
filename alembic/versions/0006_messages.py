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
    run("CREATE INDEX ON decisions (org_id, message_id) WHERE message_id IS NOT NULL")
    record_table(
        "mailboxes",
        """address text NOT NULL, receiver text, smtp jsonb, imap jsonb, folder text NOT NULL,
        sealed_smtp_password text NOT NULL, sealed_imap_password text NOT NULL, uid_validity bigint NOT NULL,
        last_uid bigint NOT NULL""",
    )
    record_table(
        "model_calls",
        """purpose text NOT NULL, subject_id text NOT NULL, model text NOT NULL, called_at timestamptz NOT NULL,
        input_tokens bigint NOT NULL, output_tokens bigint NOT NULL, cost_microdollars bigint NOT NULL,
        input_blob text NOT NULL, output_blob text NOT NULL, failure text NOT NULL""",
        "(subject_id)",
        "(called_at)",
        append_only=True,
    )
    record_table("staff_told", "last_flag_id text NOT NULL, digest_on date, digest_seq bigint NOT NULL")
