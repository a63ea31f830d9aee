"""Beside an ERP: its agings, our entries on their way into it, and connectors."""

from settle.store.ddl import record_table

revision = "0004"
down_revision = "0003"


def upgrade() -> None:
    record_table(
        "postings",
        """allocation_id text COLLATE "C" NOT NULL, kind text NOT NULL, posted_on date NOT NULL,
        invoice_id text COLLATE "C", payment_id text COLLATE "C", credit_note_id text COLLATE "C", customer_id text,
        currency text NOT NULL, amount bigint NOT NULL, unconfirmed bigint NOT NULL, reverses_id text,
        decision_id text, status text NOT NULL CHECK ((status = 'to_post') = (unconfirmed <> 0)), confirmed_on date,
        exported_on date, write_id text""",
        "UNIQUE (allocation_id)",
        "(invoice_id)",
        "(credit_note_id) WHERE credit_note_id IS NOT NULL",
        "(id) WHERE status = 'to_post'",
    )
    record_table(
        "erp_reports",
        """source_id text NOT NULL, as_of date, digest text NOT NULL, totals jsonb NOT NULL, opening boolean NOT NULL,
        loaded_on date NOT NULL, undone boolean NOT NULL""",
        "(digest)",
    )
    record_table(
        "erp_trails",
        "source_id text NOT NULL, allocation_ids jsonb NOT NULL, edits jsonb NOT NULL",
        "(source_id)",
        append_only=True,
    )
    record_table(
        "erp_twins",
        "credit_note_id text NOT NULL, original_id text NOT NULL",
        "UNIQUE (credit_note_id)",
        "(original_id)",
        append_only=True,
    )
