"""Checkpoints, verification reports and period closes."""

from settle.store.ddl import record_table

revision = "0010"
down_revision = "0009"


def upgrade() -> None:
    record_table(
        "checkpoints",
        """cause text NOT NULL, length bigint NOT NULL, head text NOT NULL, signed_at timestamptz NOT NULL,
        note text NOT NULL""",
        append_only=True,
    )
    record_table(
        "verifications",
        """job_id text NOT NULL, requested_by text NOT NULL, requested_at timestamptz NOT NULL,
        finished_at timestamptz NOT NULL, report jsonb NOT NULL""",
        "(job_id)",
        append_only=True,
    )
    record_table(
        "period_closes",
        """through date NOT NULL, closed_by text NOT NULL, closed_at timestamptz NOT NULL, standing jsonb NOT NULL,
        certificate text NOT NULL""",
        append_only=True,
    )
