"""Changes to the lead tables."""

from settle.store.ddl import run

revision = "0012"
down_revision = "0011"


def upgrade() -> None:
    run("ALTER TABLE jobs DROP payload")
