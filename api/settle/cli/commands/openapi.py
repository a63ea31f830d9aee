import json

import click


@click.command()
def command() -> None:
    """Print the OpenAPI document."""
    from settle.http.app import create_app

    click.echo(json.dumps(create_app(None).openapi_schema.to_schema(), indent=1, sort_keys=True, default=str))
