"""Episodes and their search index, playbooks, and people's word on what Settle believes."""

from settle.store.ddl import record_table, run, tenant_table

revision = "0007"
down_revision = "0006"


def upgrade() -> None:
    record_table(
        "episodes",
        """customer_id text COLLATE "C", text text NOT NULL, source text NOT NULL, source_id text COLLATE "C" NOT NULL,
        occurred_on date NOT NULL, retracted boolean NOT NULL, retracted_reason text NOT NULL""",
        "UNIQUE (source_id)",
        "(customer_id, id)",
    )
    record_table("fresh_starts", "customer_id text NOT NULL, made_on date NOT NULL, reason text NOT NULL")
    record_table(
        "opinions",
        'decision_id text COLLATE "C" NOT NULL, agreed boolean NOT NULL, member_id text NOT NULL',
        "UNIQUE (decision_id)",
    )
    record_table(
        "playbooks",
        """customer_id text COLLATE "C" NOT NULL, title text NOT NULL, condition jsonb NOT NULL, move text NOT NULL,
        bounds jsonb NOT NULL, baseline jsonb, replay jsonb NOT NULL, status text NOT NULL, since date NOT NULL,
        watched_from date, note text NOT NULL, approval_id text""",
        "(customer_id)",
        "(status, id)",
    )
    # These three are worked out from the records above, and so are not on the chain. Terms are rows under a B-tree
    # because row-level security keeps a GIN index from being used.
    tenant_table(
        "episode_terms",
        'term text COLLATE "C" NOT NULL, episode_id text COLLATE "C" NOT NULL, PRIMARY KEY (org_id, term, episode_id)',
    )
    tenant_table(
        "episode_vectors",
        """model text NOT NULL, episode_id text COLLATE "C" NOT NULL, vector bytea NOT NULL,
        PRIMARY KEY (org_id, model, episode_id)""",
    )
    tenant_table("memory_progress", "seq bigint NOT NULL, PRIMARY KEY (org_id)")
    for table, rows in (
        ("decisions", "origin = 'person'"),
        ("approvals", "status IN ('approved', 'rejected')"),
        ("work_items", "status = 'dismissed'"),
        ("short_pays", "true"),
        ("payments", "status = 'returned'"),
    ):
        run(f"CREATE INDEX ON {table} (org_id, seq) WHERE {rows}")
    run("CREATE INDEX ON decisions (org_id, playbook_id) WHERE playbook_id IS NOT NULL")
