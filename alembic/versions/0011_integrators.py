"""Webhooks, and start-up checks.

How far a webhook has got, and its log, are transport and not business, so they stay off the chain.
"""

from settle.store.ddl import record_table, run, tenant_table

revision = "0011"
down_revision = "0010"


def upgrade() -> None:
    record_table(
        "webhooks",
        """url text NOT NULL, name text NOT NULL, topics jsonb NOT NULL, active boolean NOT NULL,
        stopped_because text NOT NULL, rotations int NOT NULL, rotated_at timestamptz, created_at timestamptz NOT NULL,
        removed boolean NOT NULL""",
    )
    tenant_table(
        "webhook_positions",
        """webhook_id text PRIMARY KEY, after bigint NOT NULL, failures int NOT NULL DEFAULT 0,
        turn bigint NOT NULL DEFAULT 0, free_at timestamptz NOT NULL DEFAULT now(), delivered_at timestamptz""",
        every_org=True,
    )
    tenant_table(
        "webhook_deliveries",
        """webhook_id text NOT NULL, seq bigint NOT NULL, type text NOT NULL, status text NOT NULL DEFAULT 'pending',
        failures int NOT NULL DEFAULT 0, attempts jsonb NOT NULL DEFAULT '[]', due_at timestamptz DEFAULT now(),
        created_at timestamptz NOT NULL DEFAULT now(), PRIMARY KEY (org_id, webhook_id, seq)""",
        "(webhook_id, seq) WHERE status = 'pending'",
        "(created_at)",
    )
    run("""
        CREATE TABLE key_fingerprint (sole boolean PRIMARY KEY DEFAULT true CHECK (sole), value text NOT NULL);
        GRANT SELECT, INSERT ON key_fingerprint TO settle_app;
        GRANT SELECT ON alembic_version TO settle_app""")
