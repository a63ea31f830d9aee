"""Payouts, their report lines, the merchant's own entries, fee contracts, statements and findings."""

from settle.store.ddl import record_table, run

revision = "0008"
down_revision = "0007"

_LOADED = """external_id text COLLATE "C" NOT NULL, provider text NOT NULL, withdrawn boolean NOT NULL,
    import_id text"""


def upgrade() -> None:
    _payouts()
    _fees()


def _payouts() -> None:
    record_table(
        "providers",
        """name text NOT NULL, reconciled jsonb NOT NULL, coverage jsonb NOT NULL, audited jsonb NOT NULL,
        regrouped_seq bigint NOT NULL""",
        "UNIQUE (name)",
    )
    run("CREATE INDEX ON allocations (org_id, seq) WHERE reverses_id IS NOT NULL AND payment_id IS NOT NULL")
    record_table(
        "payouts",
        f"""{_LOADED}, paid_on date NOT NULL, currency text NOT NULL, amount bigint NOT NULL CHECK (amount > 0),
        transfer_reference text, failed boolean NOT NULL, from_report boolean NOT NULL, makeup jsonb,
        status text NOT NULL, payment_id text COLLATE "C", match_id text""",
        "UNIQUE (external_id)",
        "(paid_on, id)",
        "(seq)",
        "(payment_id)",
        "(provider, paid_on)",
    )
    record_table(
        "payout_lines",
        f"""{_LOADED}, kind text NOT NULL, occurred_on date NOT NULL, currency text NOT NULL, gross bigint NOT NULL,
        fee bigint NOT NULL, tax bigint NOT NULL, net bigint NOT NULL, reference text COLLATE "C" NOT NULL,
        payout_external_id text COLLATE "C", settled_on date, transfer_reference text, description text NOT NULL""",
        "UNIQUE (external_id)",
        "(reference)",
        "(payout_external_id)",
        "(provider, occurred_on)",
        "(seq)",
    )
    record_table(
        "merchant_entries",
        f"""{_LOADED}, kind text NOT NULL, booked_on date NOT NULL, currency text NOT NULL, amount bigint NOT NULL,
        fee bigint, tax bigint, reference text COLLATE "C" NOT NULL, description text NOT NULL""",
        "UNIQUE (external_id)",
        "(reference)",
        "(provider, booked_on)",
        "(provider, booked_on) WHERE kind = 'deposit'",
        "(seq)",
    )
    record_table("explanations", "work_item_id text NOT NULL, basis text NOT NULL, text_blob text", "(work_item_id)")


def _fees() -> None:
    record_table(
        "fee_contracts",
        f"""{_LOADED}, valid_from date NOT NULL, valid_until date, currency text,
        commission_basis_points int NOT NULL, tiers jsonb NOT NULL, tier_basis text NOT NULL, fixed_fee bigint,
        payment_basis_points int, vat_basis_points int, settlement_days int NOT NULL, dispute_email text,
        language text, bank_names jsonb NOT NULL""",
        "UNIQUE (external_id)",
    )
    record_table(
        "settlement_lines",
        f"""{_LOADED}, statement text NOT NULL, order_id text COLLATE "C" NOT NULL, ordered_on date NOT NULL,
        currency text NOT NULL, gross bigint NOT NULL, commission bigint NOT NULL, other_fees bigint NOT NULL,
        vat bigint, adjustment bigint NOT NULL, adjustment_reason text, net bigint NOT NULL""",
        "UNIQUE (external_id)",
        "(order_id)",
        "(provider, ordered_on)",
        "(statement)",
        "(seq)",
    )
    record_table(
        "fee_statements",
        """provider text NOT NULL, statement text NOT NULL, currency text NOT NULL, lines int NOT NULL,
        gross bigint NOT NULL, fees bigint NOT NULL, adjustments bigint NOT NULL, net bigint NOT NULL,
        lines_without_contract int NOT NULL, lines_waiting int NOT NULL, fees_without_terms bigint NOT NULL""",
        "UNIQUE (provider, statement, currency)",
    )
    record_table(
        "findings",
        """provider text NOT NULL, statement text NOT NULL, order_id text COLLATE "C" NOT NULL,
        ordered_on date NOT NULL, currency text NOT NULL, gross bigint NOT NULL, line_id text NOT NULL,
        contract_id text, kind text NOT NULL, amount bigint NOT NULL, workings jsonb NOT NULL,
        "offset" bigint NOT NULL, repaid bigint NOT NULL, first_statement text, status text NOT NULL,
        found_on date NOT NULL, answered_by text, note text NOT NULL, mail_id text, filed_on date,
        recovered_on_statements bigint NOT NULL, recovered_by_hand bigint NOT NULL""",
        "(order_id)",
        "(status, id)",
        "(provider, statement)",
        "(mail_id) WHERE mail_id IS NOT NULL",
    )
