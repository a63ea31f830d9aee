"""The chain, jobs, people, receivables, the ledger, decisions, work items and the outbox."""

from settle.store.ddl import THIS_ORG, record_table, run, tenant_table

revision = "0001"
down_revision = None


def upgrade() -> None:
    _role()
    _chain()
    _plumbing()
    _people()
    _receivables()
    _ledger()
    _decisions()


def _role() -> None:
    run("""DO $$ BEGIN
        IF NOT EXISTS (SELECT FROM pg_roles WHERE rolname = 'settle_app') THEN
            CREATE ROLE settle_app NOLOGIN;
            GRANT settle_app TO CURRENT_USER;
        END IF;
        IF EXISTS (SELECT FROM pg_roles WHERE rolname = 'settle_app' AND (rolsuper OR rolbypassrls)) THEN
            RAISE 'The role settle_app must not be able to bypass row-level security';
        END IF;
    END $$""")


def _chain() -> None:
    tenant_table(
        "chains",
        "length bigint NOT NULL, head bytea NOT NULL, next_id bigint NOT NULL, PRIMARY KEY (org_id)",
        rights="SELECT, INSERT, UPDATE",
    )
    tenant_table(
        "events",
        "seq bigint NOT NULL, body bytea NOT NULL, hash bytea NOT NULL, PRIMARY KEY (org_id, seq)",
        rights="SELECT, INSERT",
    )
    tenant_table(
        "blobs",
        'name text COLLATE "C" NOT NULL, salt bytea, content bytea, PRIMARY KEY (org_id, name)',
        rights="SELECT, INSERT, UPDATE",
    )
    run("""
        CREATE FUNCTION refuse_change() RETURNS trigger LANGUAGE plpgsql AS $$
            BEGIN RAISE '% is append-only', TG_TABLE_NAME; END $$;
        CREATE TRIGGER append_only BEFORE UPDATE OR DELETE OR TRUNCATE ON events EXECUTE FUNCTION refuse_change();
        DO $$ BEGIN
            ALTER TABLE events ALTER body SET COMPRESSION lz4;
            ALTER TABLE blobs ALTER content SET COMPRESSION lz4;
        EXCEPTION WHEN feature_not_supported THEN NULL;
        END $$""")


def _plumbing() -> None:
    tenant_table(
        "jobs",
        """id text PRIMARY KEY, turn bigint GENERATED ALWAYS AS IDENTITY, kind text NOT NULL, lane text NOT NULL,
        actor text NOT NULL, params jsonb NOT NULL, payload bytea, period bigint,
        status text NOT NULL DEFAULT 'queued', attempts int NOT NULL DEFAULT 0, lease_until timestamptz,
        progress text NOT NULL DEFAULT '', result jsonb, error text,
        created_at timestamptz NOT NULL DEFAULT now(), finished_at timestamptz""",
        "UNIQUE (kind, period) WHERE period IS NOT NULL",
        "UNIQUE (lane) WHERE status = 'running'",
        "(turn) WHERE status IN ('queued', 'running')",
        "(kind, turn)",
        every_org=True,
    )
    tenant_table(
        "replies",
        """member_id text NOT NULL, key text NOT NULL, digest bytea NOT NULL, reply bytea NOT NULL,
        expires_at timestamptz NOT NULL, PRIMARY KEY (member_id, key)""",
        every_org=True,
    )
    tenant_table(
        "previews",
        """token_hash text PRIMARY KEY, approval_id text NOT NULL, member_id text NOT NULL, edits jsonb NOT NULL,
        changes_hash text NOT NULL, expires_at timestamptz NOT NULL""",
        every_org=True,
    )


def _people() -> None:
    record_table(
        "orgs",
        """name text NOT NULL, currency text NOT NULL, timezone text NOT NULL, clock date, mode text NOT NULL,
        paused boolean NOT NULL, locked_through date, limits jsonb NOT NULL, grants jsonb NOT NULL,
        payment_instructions text NOT NULL, learning boolean NOT NULL, opening_on date, loading_import_id text""",
    )
    run(f"CREATE POLICY directory ON orgs FOR SELECT USING ({THIS_ORG} = '*')")
    record_table(
        "members",
        """email text NOT NULL, name text NOT NULL, role text NOT NULL, approval_limit bigint NOT NULL,
        added_on date NOT NULL, removed_on date""",
        "UNIQUE (email) WHERE removed_on IS NULL",
    )
    record_table(
        "tokens",
        """member_id text NOT NULL, name text NOT NULL, secret_hash text NOT NULL, scopes jsonb,
        created_at timestamptz NOT NULL, expires_at timestamptz, revoked_at timestamptz""",
        "UNIQUE (secret_hash)",
    )


def _receivables() -> None:
    record_table(
        "customers",
        """external_id text NOT NULL, name text NOT NULL, emails jsonb NOT NULL, parent_id text,
        key_account boolean NOT NULL, collector_id text, former_names jsonb NOT NULL, merged_into_id text,
        import_id text""",
        "UNIQUE (external_id)",
        "(name, id)",
    )
    document = """external_id text COLLATE "C" NOT NULL, number text NOT NULL, customer_id text COLLATE "C" NOT NULL,
        issued_on date NOT NULL, currency text NOT NULL, amount bigint NOT NULL CHECK (amount > 0),
        booked_amount bigint NOT NULL, posted_on date NOT NULL, open_amount bigint NOT NULL CHECK (open_amount >= 0),
        open_since date NOT NULL, voided boolean NOT NULL, import_id text"""
    record_table(
        "invoices",
        f"""{document}, due_on date NOT NULL, po_number text, discount jsonb, lines jsonb NOT NULL,
        number_key text COLLATE "C" NOT NULL, po_key text COLLATE "C", closed_on date,
        erp_settled_amount bigint NOT NULL CHECK (erp_settled_amount >= 0), erp_settled_on date""",
        "UNIQUE (external_id)",
        "(number_key)",
        "(po_key) WHERE po_key IS NOT NULL",
        "(customer_id, closed_on)",
        "(due_on, id) WHERE open_amount > 0",
        "(currency, due_on) INCLUDE (open_amount, posted_on, customer_id, import_id) WHERE open_amount > 0",
    )
    # The open invoices are a small, new part of a large table, which the default thresholds would leave unvacuumed.
    run("""ALTER TABLE invoices SET (autovacuum_analyze_scale_factor = 0.05, autovacuum_vacuum_scale_factor = 0.05,
        autovacuum_vacuum_insert_scale_factor = 0.05)""")
    record_table("credit_notes", f"{document}, kind text NOT NULL", "UNIQUE (external_id)", "(customer_id)")
    record_table(
        "bank_accounts",
        "external_id text NOT NULL, name text NOT NULL, number text, currency text NOT NULL, current_through date",
        "UNIQUE (external_id)",
    )
    record_table(
        "payments",
        """external_id text COLLATE "C" NOT NULL, account_id text, booked_on date NOT NULL, currency text NOT NULL,
        amount bigint NOT NULL, payer_name text NOT NULL, payer_account text NOT NULL, narration text NOT NULL,
        "references" jsonb NOT NULL, bank_reference text NOT NULL, reversal boolean NOT NULL, posted_on date NOT NULL,
        unapplied_amount bigint NOT NULL CHECK (unapplied_amount BETWEEN 0 AND greatest(amount, 0)),
        open_since date NOT NULL, status text NOT NULL, customer_id text COLLATE "C", manual boolean NOT NULL,
        related_payment_id text, import_id text""",
        "UNIQUE (external_id)",
        "(booked_on, id)",
        "(customer_id) WHERE customer_id IS NOT NULL",
        "(id) WHERE status = 'new'",
        "(id) WHERE unapplied_amount > 0",
    )
    record_table(
        "remittances",
        """external_id text NOT NULL, source text NOT NULL, customer_id text, payer_name text NOT NULL,
        dated_on date NOT NULL, currency text NOT NULL, amount bigint NOT NULL, reference text NOT NULL, deposit text,
        lines jsonb NOT NULL, message_id text, payment_id text, withdrawn boolean NOT NULL, import_id text""",
        "UNIQUE (external_id)",
        "(payment_id)",
    )


def _ledger() -> None:
    record_table(
        "journal_entries",
        """posted_on date NOT NULL, debit text NOT NULL, credit text NOT NULL CHECK (credit <> debit),
        currency text NOT NULL, amount bigint NOT NULL CHECK (amount > 0), source_id text NOT NULL, decision_id text""",
        append_only=True,
    )
    record_table(
        "allocations",
        """kind text NOT NULL, posted_on date NOT NULL, invoice_id text COLLATE "C", payment_id text COLLATE "C",
        credit_note_id text COLLATE "C", customer_id text, currency text NOT NULL, amount bigint NOT NULL,
        source_amount bigint NOT NULL, reason text NOT NULL, reverses_id text, decision_id text""",
        "(invoice_id) WHERE invoice_id IS NOT NULL",
        "(payment_id) WHERE payment_id IS NOT NULL",
        "(credit_note_id) WHERE credit_note_id IS NOT NULL",
        "UNIQUE (reverses_id) WHERE reverses_id IS NOT NULL",
        "(posted_on)",
        append_only=True,
    )
    # With the balances' own CHECKs, this is what keeps an invoice from being overpaid and cash from being spent twice.
    untied = " UNION ALL ".join(
        f"""SELECT id FROM (SELECT DISTINCT {link} AS id FROM added WHERE {link} IS NOT NULL) moved
            WHERE (SELECT {spent} FROM {table} r WHERE r.id = moved.id)
                IS DISTINCT FROM (SELECT sum({amount}) FROM allocations a WHERE a.{link} = moved.id)"""
        for table, link, amount, spent in (
            ("invoices", "invoice_id", "amount", "booked_amount - open_amount"),
            ("credit_notes", "credit_note_id", "source_amount", "booked_amount - open_amount"),
            ("payments", "payment_id", "source_amount", "greatest(amount, 0) - unapplied_amount"),
        )
    )
    run(f"""
        CREATE FUNCTION check_balances() RETURNS trigger LANGUAGE plpgsql AS $$
        DECLARE untied text;
        BEGIN
            EXECUTE $q${untied}$q$ INTO untied;
            IF untied IS NOT NULL THEN
                RAISE check_violation USING MESSAGE = 'the allocations of ' || untied || ' do not sum to its balance';
            END IF;
            RETURN NULL;
        END $$;
        CREATE TRIGGER balances AFTER INSERT ON allocations REFERENCING NEW TABLE AS added
            EXECUTE FUNCTION check_balances()""")


def _decisions() -> None:
    record_table(
        "decisions",
        """action text NOT NULL, params jsonb NOT NULL, summary text NOT NULL, status text NOT NULL,
        origin text NOT NULL, actor_id text NOT NULL, decided_on date NOT NULL, effect text NOT NULL,
        amount bigint NOT NULL, currency text, customer_id text COLLATE "C", invoice_id text COLLATE "C",
        payment_id text COLLATE "C", tier int NOT NULL, policy_rule text NOT NULL, policy_version int NOT NULL,
        facts jsonb NOT NULL, reason text NOT NULL, rule text NOT NULL, evidence jsonb NOT NULL, rivals jsonb NOT NULL,
        key text COLLATE "C", models jsonb NOT NULL, playbook_id text, message_id text, approval_id text""",
        "(key) WHERE key IS NOT NULL",
        "(customer_id, id) WHERE customer_id IS NOT NULL",
        "(invoice_id) WHERE invoice_id IS NOT NULL",
        "(payment_id) WHERE payment_id IS NOT NULL",
        "(tier, decided_on) WHERE tier > 0",
        "(decided_on) WHERE origin = 'person'",
    )
    record_table(
        "approvals",
        """decision_id text NOT NULL, action text NOT NULL, effect text NOT NULL, summary text NOT NULL,
        status text NOT NULL, proposer_id text NOT NULL, amount bigint NOT NULL, currency text, customer_id text,
        opened_on date NOT NULL, closed_on date, verdict_by text, verdict_reason text NOT NULL, edits jsonb,
        self_approved boolean NOT NULL, preview_hash text""",
        "(status, id)",
        "(customer_id)",
    )
    record_table(
        "work_items",
        """kind text NOT NULL, key text COLLATE "C" NOT NULL, title text NOT NULL, detail text NOT NULL, amount bigint,
        currency text, customer_id text, invoice_id text, payment_id text, subject_id text, evidence jsonb NOT NULL,
        data jsonb NOT NULL, status text NOT NULL, opened_on date NOT NULL, closed_on date, closed_by text,
        resolution text NOT NULL""",
        "UNIQUE (key) WHERE status <> 'closed'",
        "(kind, id) WHERE status = 'open'",
        "(payment_id) WHERE payment_id IS NOT NULL",
    )
    record_table(
        "outbox",
        """kind text NOT NULL, "to" jsonb NOT NULL, subject text NOT NULL, text_blob text NOT NULL,
        attachments jsonb NOT NULL, customer_id text, invoice_ids jsonb NOT NULL, decision_id text,
        status text NOT NULL, queued_on date NOT NULL, sent_on date, sent_at timestamptz, error text NOT NULL""",
        "(id) WHERE status IN ('queued', 'sending')",
        "(customer_id, queued_on)",
    )
