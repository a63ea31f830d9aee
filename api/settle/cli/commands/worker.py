import click


@click.command()
def command() -> None:
    """Run one worker on the configured PostgreSQL and Redis."""
    from settle.runtime import logs
    from settle_worker.main import run

    logs.configure("INFO")
    run()
