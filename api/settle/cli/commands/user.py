from pathlib import Path
from typing import Any

import click

from settle.cli import options
from settle.core.money import MAX_AMOUNT


@click.group()
def command() -> None:
    """Add people."""


@command.command()
@click.argument("email")
@options.data
@options.org
@click.option(
    "--role", required=True, type=click.Choice(["owner", "controller", "collector", "auditor", "integration"])
)
@click.option("--approval-limit", type=click.IntRange(0, MAX_AMOUNT), default=0, help="In minor units.")
@options.as_json
def add(email: str, data: Path, org_id: str | None, role: Any, approval_limit: int, as_json: bool) -> None:
    """Add a member, and print their token."""
    from settle.core.people import OPERATOR
    from settle.services import executor, installation, people

    with installation.opened(data) as database:
        org = options.chosen_org(database, org_id)
        with database.session(org.id) as session, executor.writing(session, OPERATOR, wake=False) as books:
            member = people.add_member(books, email, role, approval_limit)
            _, token = people.issue_token(books, member, "First token")
    words = f"Added {member.email} to {org.name} as {role}. Their token, shown only now:\n{token}"
    options.say(as_json, {"id": member.id, "token": token}, words)
