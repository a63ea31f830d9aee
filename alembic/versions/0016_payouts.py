"""Changes to the payouts tables."""

revision = "0016"
down_revision = "0015"


def upgrade() -> None:
    pass
