"""What a mail server said as it took a mail, and indexes for the worklist and the lists of mail."""

from settle.store.ddl import run

revision = "0017"
down_revision = "0016"


def upgrade() -> None:
    run("ALTER TABLE outbox ADD receipt text NOT NULL DEFAULT '', ADD wire_blob text")
    run("CREATE INDEX ON outbox (org_id, status, id) WHERE status <> 'sent'")
    run("CREATE INDEX ON outbox (org_id, sent_on) WHERE sent_on IS NOT NULL")
    run("""CREATE INDEX ON invoices (org_id, customer_id, closed_on) INCLUDE (due_on, po_number)
        WHERE closed_on IS NOT NULL AND NOT voided""")
