"""Members who have yet to join, links that need a second person's code, and recovery codes."""

from settle.store.ddl import run

revision = "0013"
down_revision = "0012"


def upgrade() -> None:
    run("""
        ALTER TABLE members ADD invited boolean NOT NULL DEFAULT false;
        ALTER TABLE links ADD needs_code boolean NOT NULL DEFAULT false, ADD code_hash text;
        ALTER TABLE logins ADD recovery_hashes text[] NOT NULL DEFAULT '{}'""")
