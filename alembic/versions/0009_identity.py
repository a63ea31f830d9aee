"""Signing in. These are secrets or short-lived, so none is on the chain; what they are used to do is.

Each is looked up before the organisation is known, so a session on every organisation may use it.
"""

from settle.store.ddl import run, tenant_table

revision = "0009"
down_revision = "0008"


def upgrade() -> None:
    run("ALTER TABLE members ADD demoted_on date")
    tenant_table(
        "logins",
        "member_id text PRIMARY KEY, email text NOT NULL, password_hash text, totp_secret text, totp_step bigint",
        every_org=True,
    )
    run("CREATE INDEX ON logins (email)")
    tenant_table(
        "sessions",
        """secret_hash text NOT NULL, member_id text NOT NULL, chosen_at timestamptz, seen_at timestamptz NOT NULL,
        expires_at timestamptz NOT NULL, PRIMARY KEY (secret_hash, member_id)""",
        every_org=True,
    )
    tenant_table(
        "links",
        """secret_hash text NOT NULL, place int NOT NULL, kind text NOT NULL, member_id text, made_by text NOT NULL,
        expires_at timestamptz NOT NULL, PRIMARY KEY (secret_hash, place)""",
        every_org=True,
    )
    tenant_table("attempts", "key text PRIMARY KEY, count int NOT NULL, ends_at timestamptz NOT NULL", every_org=True)
