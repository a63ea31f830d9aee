"""Negative and split payouts, the day on which a statement's line is paid, lump sums, and bank holidays."""

from settle.store.ddl import record_table, run

revision = "0015"
down_revision = "0014"


def upgrade() -> None:
    record_table("bank_holidays", "currency text NOT NULL, days jsonb NOT NULL", "UNIQUE (currency)")
    run("""
        ALTER TABLE payouts DROP CONSTRAINT payouts_amount_check, ADD CHECK (amount <> 0),
            ADD COLUMN other_payment_ids jsonb NOT NULL DEFAULT '[]';
        CREATE INDEX ON payouts (org_id, payment_id) WHERE amount < 0;
        ALTER TABLE settlement_lines ADD COLUMN paid_on date;
        CREATE INDEX ON settlement_lines (org_id, provider, paid_on) WHERE paid_on IS NOT NULL;
        ALTER TABLE findings ADD COLUMN from_lump_sums bigint NOT NULL DEFAULT 0;
        CREATE INDEX ON findings (org_id, seq)""")
