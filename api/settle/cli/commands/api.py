import click

from settle.cli import options


@click.command()
@options.host
@options.port
def command(host: str, port: int) -> None:
    """Run one API process on the configured PostgreSQL and Redis."""
    import uvicorn

    from settle.http.app import create_app
    from settle.runtime import logs
    from settle.services.installation import configured_database

    logs.configure()
    app = create_app(configured_database())
    uvicorn.run(app, host=host, port=port, log_config=None, access_log=False, timeout_graceful_shutdown=5)
