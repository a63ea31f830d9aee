"""Falls in the ERP that are held back, because they may be our own cash on another invoice."""

from settle.store.ddl import record_table

revision = "0014"
down_revision = "0013"


def upgrade() -> None:
    record_table(
        "erp_held_falls",
        """invoice_id text NOT NULL, customer_id text NOT NULL, currency text NOT NULL, amount bigint NOT NULL,
        as_of date NOT NULL, source_id text NOT NULL, posting_ids jsonb NOT NULL, held boolean NOT NULL""",
        "(id) WHERE held",
    )
