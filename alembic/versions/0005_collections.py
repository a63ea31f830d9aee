"""Reminders, promises, plans, holds, disputes, delivery records and notes."""

from settle.store.ddl import record_table, run

revision = "0005"
down_revision = "0004"

_CUSTOMER = 'customer_id text COLLATE "C" NOT NULL'


def upgrade() -> None:
    record_table("collection_settings", "ladder jsonb NOT NULL")
    record_table(
        "chases",
        f"""{_CUSTOMER}, reminded_on date, reminded_ids jsonb NOT NULL, rung int NOT NULL, mail_id text,
        quiet_until date, snoozed_until date, bounced jsonb NOT NULL""",
        "(customer_id)",
    )
    run("CREATE INDEX ON decisions (org_id, decided_on) WHERE action IN ('remind', 'request_balance')")
    run("CREATE INDEX ON short_pays (org_id, paid_on) WHERE reason = 'damage'")
    agreed = f"""{_CUSTOMER}, invoice_ids jsonb NOT NULL, currency text NOT NULL, amount bigint NOT NULL,
        made_on date NOT NULL, status text NOT NULL, closed_on date, message_id text"""
    indexes = ("(customer_id)", "(customer_id) WHERE status = 'open'")
    record_table("promises", f"{agreed}, owed bigint NOT NULL, promised_on date NOT NULL", *indexes)
    record_table("plans", f"{agreed}, instalments jsonb NOT NULL", *indexes)
    record_table(
        "holds",
        f"""{_CUSTOMER}, invoice_ids jsonb NOT NULL, placed_on date NOT NULL, until date NOT NULL,
        reason text NOT NULL, playbook_id text""",
        "(customer_id, until)",
    )
    record_table(
        "disputes",
        f"""{_CUSTOMER}, invoice_id text COLLATE "C" NOT NULL, currency text NOT NULL, kind text NOT NULL,
        claimed_quantity bigint, claimed_amount bigint, status text NOT NULL, opened_on date NOT NULL,
        holds_until date, asked_on date, judged_on date, verdict text, finding text NOT NULL, credit bigint NOT NULL,
        closed_on date, outcome text, message_id text""",
        "(customer_id)",
        "(invoice_id)",
        "UNIQUE (invoice_id) WHERE status <> 'closed'",
    )
    record_table(
        "deliveries",
        """external_id text NOT NULL, invoice_id text COLLATE "C" NOT NULL, sku text NOT NULL, carrier text NOT NULL,
        tracking text NOT NULL, status text NOT NULL, dated_on date NOT NULL, shipped bigint NOT NULL,
        received bigint NOT NULL, damaged bigint NOT NULL, signed_by text NOT NULL, import_id text""",
        "UNIQUE (external_id)",
        "(invoice_id)",
    )
    record_table(
        "notes",
        f"""external_id text NOT NULL, {_CUSTOMER}, kind text NOT NULL, dated_on date NOT NULL, author text NOT NULL,
        text text NOT NULL, import_id text""",
        "UNIQUE (external_id)",
        "(customer_id, id)",
    )
