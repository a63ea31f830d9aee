"""The `settle` command."""

import importlib
import pkgutil

import click

from settle.cli import commands
from settle.runtime.errors import SettleError
from settle.runtime.processes import collect_garbage_seldom


class Commands(click.Group):
    """Finds each command in the module of its name; a trailing underscore lets one be named after a keyword."""

    def _modules(self) -> dict[str, str]:
        return {found.name.rstrip("_"): found.name for found in pkgutil.iter_modules(commands.__path__)}

    def list_commands(self, ctx: click.Context) -> list[str]:
        return sorted(self._modules())

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        module = self._modules().get(cmd_name)
        return importlib.import_module(f"{commands.__name__}.{module}").command if module else None

    def invoke(self, ctx: click.Context) -> object:
        collect_garbage_seldom()
        try:
            return super().invoke(ctx)
        except SettleError as error:
            raise click.ClickException(str(error)) from error


@click.group(cls=Commands)
@click.version_option(package_name="settle")
def main() -> None:
    """Settle applies bank cash to invoices, chases what is late, and proves every action."""
