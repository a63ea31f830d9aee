"""Beliefs about payers, short pays, refunds, and what waiting cash is waiting for."""

from settle.store.ddl import record_table, run, tenant_table

revision = "0002"
down_revision = "0001"


def upgrade() -> None:
    record_table(
        "beliefs",
        """kind text NOT NULL, key text COLLATE "C" NOT NULL, text text NOT NULL, customer_id text COLLATE "C",
        source text NOT NULL, payment_id text COLLATE "C" NOT NULL, decision_id text NOT NULL,
        learned_on date NOT NULL, retracted boolean NOT NULL, retracted_reason text NOT NULL""",
        "(key)",
        "(customer_id)",
        "(payment_id)",
        "(seq)",
    )
    record_table(
        "short_pays",
        """invoice_id text COLLATE "C" NOT NULL, payment_id text COLLATE "C" NOT NULL,
        customer_id text COLLATE "C" NOT NULL, currency text NOT NULL, amount bigint NOT NULL CHECK (amount > 0),
        owed bigint NOT NULL, reason text NOT NULL, paid_on date NOT NULL, undone boolean NOT NULL""",
        "(payment_id)",
        "(customer_id)",
    )
    record_table(
        "refunds",
        """customer_id text, payment_id text, credit_note_id text, currency text NOT NULL,
        amount bigint NOT NULL CHECK (amount > 0), decision_id text NOT NULL, approved_on date NOT NULL,
        debit_id text""",
        "UNIQUE (debit_id)",
    )
    # These two are a cache, and so not on the chain: without them a run only looks at every waiting payment again.
    tenant_table("cash_progress", "seq bigint NOT NULL, day date NOT NULL, setting text NOT NULL, PRIMARY KEY (org_id)")
    tenant_table(
        "cash_watches",
        'payment_id text COLLATE "C" NOT NULL, key text COLLATE "C" NOT NULL, PRIMARY KEY (org_id, key, payment_id)',
        "(payment_id)",
    )
    for table in ("customers", "invoices", "credit_notes", "remittances"):
        run(f"CREATE INDEX IF NOT EXISTS {table}_changed ON {table} (org_id, seq)")
    run("CREATE INDEX ON invoices (org_id, customer_id) WHERE erp_settled_amount > 0")
    run("CREATE INDEX ON invoices (org_id, open_amount) WHERE open_amount > 0")
    run("CREATE INDEX ON payments (org_id, amount)")
