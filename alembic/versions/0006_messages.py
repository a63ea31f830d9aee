"""Mail in and out, and calls to models."""

from settle.store.ddl import run

revision = "0006"
down_revision = "0005"


def upgrade() -> None:
    run("""ALTER TABLE outbox ADD balances jsonb NOT NULL DEFAULT '[]', ADD answers_id text,
        ADD attempts int NOT NULL DEFAULT 0""")
