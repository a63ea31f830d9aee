from pathlib import Path

import click


@click.command()
@click.option(
    "--heartbeat",
    type=click.Path(dir_okay=False, path_type=Path),
    help="A file to touch every few seconds while PostgreSQL and Redis answer, for a health check.",
)
def command(heartbeat: Path | None) -> None:
    """Run one worker on the configured PostgreSQL and Redis."""
    from settle.runtime import logs
    from settle_worker.main import run

    logs.configure("INFO")
    run(heartbeat)
