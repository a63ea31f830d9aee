"""The stored forecast of large books, and indexes for mining and watching playbooks."""

from settle.store.ddl import run, tenant_table

revision = "0016"
down_revision = "0015"


def upgrade() -> None:
    # All three are worked out from the records, and so are not on the chain.
    tenant_table("forecasts", "day date NOT NULL, seq bigint NOT NULL, body bytea NOT NULL, PRIMARY KEY (org_id)")
    customer = 'customer_id text COLLATE "C" NOT NULL'
    tenant_table("customer_forecasts", f"{customer}, body bytea NOT NULL, PRIMARY KEY (org_id, customer_id)")
    # An invoice's `seq` tells that its customer's balance has changed, but not that of a customer it was moved from.
    tenant_table("invoice_moves", f"{customer}, seq bigint NOT NULL, PRIMARY KEY (org_id, seq, customer_id)")
    run("""
        CREATE FUNCTION note_move() RETURNS trigger LANGUAGE plpgsql AS $$
        BEGIN
            INSERT INTO invoice_moves VALUES (OLD.org_id, OLD.customer_id, NEW.seq) ON CONFLICT DO NOTHING;
            RETURN NULL;
        END $$;
        CREATE TRIGGER moved AFTER UPDATE ON invoices FOR EACH ROW WHEN (OLD.customer_id <> NEW.customer_id)
            EXECUTE FUNCTION note_move()""")
    for table in ("promises", "plans", "disputes"):
        run(f"CREATE INDEX IF NOT EXISTS {table}_changed ON {table} (org_id, seq)")
    run("CREATE INDEX ON decisions (org_id, playbook_id) WHERE status = 'rejected'")
    run("""CREATE INDEX ON work_items (org_id, customer_id, closed_on)
        WHERE closed_by <> 'agent' AND kind IN ('short_pay', 'mail')""")
