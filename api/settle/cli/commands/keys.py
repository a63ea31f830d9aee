import os
from pathlib import Path

import click

from settle.cli import options
from settle.runtime import settings


@click.command()
@options.data
@click.option("--rotate", is_flag=True, help="Sign with a new key from now on. Old checkpoints still verify.")
def command(data: Path, rotate: bool) -> None:
    """Print the public keys that sign checkpoints, oldest first."""
    from settle.runtime import signing

    os.environ[settings.DATA] = str(data)
    if rotate:
        signing.rotate()
    click.echo("\n".join(signing.public_keys()))
