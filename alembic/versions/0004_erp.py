"""Beside an ERP: its agings, our entries on their way into it, and connectors."""

from settle.store.ddl import record_table, tenant_table

revision = "0004"
down_revision = "0003"


def upgrade() -> None:
    _agings()
    _connectors()


def _agings() -> None:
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
        "(payment_id) WHERE payment_id IS NOT NULL",
        "(id) WHERE status = 'to_post'",
    )
    record_table(
        "erp_reports",
        """source_id text NOT NULL, as_of date, digest text NOT NULL, totals jsonb NOT NULL, opening boolean NOT NULL,
        balances_only boolean NOT NULL, loaded_on date NOT NULL, undone boolean NOT NULL""",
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
        "(credit_note_id)",
        "(original_id)",
        append_only=True,
    )


def _connectors() -> None:
    record_table(
        "connections",
        """service text NOT NULL, account text NOT NULL, status text NOT NULL, connected_on date NOT NULL,
        cursor jsonb NOT NULL, synced_at timestamptz, error text NOT NULL, tied_on date, tie_out jsonb NOT NULL,
        write_back boolean NOT NULL, accounts jsonb NOT NULL""",
        "UNIQUE (service, account)",
    )
    record_table("erp_charts", "connection_id text NOT NULL, accounts jsonb NOT NULL, items jsonb NOT NULL")
    record_table(
        "connection_links",
        """connection_id text NOT NULL, key text COLLATE "C" NOT NULL, record_id text COLLATE "C" NOT NULL,
        seen text NOT NULL""",
        "UNIQUE (key, connection_id)",
        "(record_id)",
    )
    record_table(
        "erp_writes",
        """connection_id text NOT NULL, kind text NOT NULL, stamp text NOT NULL, summary text NOT NULL,
        customer_key text NOT NULL, dated_on date NOT NULL, currency text NOT NULL, total bigint NOT NULL,
        parts jsonb NOT NULL, before jsonb NOT NULL, invoice_key text, credit_key text, account text,
        memo text NOT NULL, posting_ids jsonb NOT NULL, status text NOT NULL, attempts int NOT NULL,
        queued_on date NOT NULL, sent_on date, error text NOT NULL, decision_id text""",
        "(stamp)",
        "(status, id)",
    )
    # Secrets, so not on the chain. A row that expires is a sign-in at the service which has not come back yet.
    tenant_table(
        "connection_secrets",
        "name text NOT NULL, sealed text NOT NULL, expires_at timestamptz, PRIMARY KEY (org_id, name)",
    )
