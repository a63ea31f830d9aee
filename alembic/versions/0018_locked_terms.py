"""The terms that a locked period's aging keeps, and what each approver has approved lately."""

from settle.store.ddl import record_table, run

revision = "0018"
down_revision = "0017"


def upgrade() -> None:
    record_table(
        "locked_terms",
        """invoice_id text COLLATE "C" NOT NULL, through date NOT NULL, issued_on date NOT NULL,
        due_on date NOT NULL, customer_id text COLLATE "C" NOT NULL""",
        "(through)",
    )
    run("CREATE INDEX ON approvals (org_id, verdict_by, closed_on) WHERE verdict_by IS NOT NULL")
