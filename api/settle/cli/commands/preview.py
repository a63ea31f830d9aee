from pathlib import Path
from typing import Any

import click

from settle.cli import file_options, options

ROWS_SHOWN = 10
_SHOWN = ("row", "booked_on", "issued_on", "dated_on", "ordered_on", "number", "order_id", "external_id", "name")
# A shop's and a platform's rows are known by their order. Their ids are often made up by Settle.
_SHOWN_OF = {
    "ledger": ("booked_on", "reference", "kind"),
    "payouts": ("row", "dated_on", "external_id", "reference", "kind"),
    "fees": ("ordered_on", "order_id"),
}
_SHOWN_LAST = ("customer", "payer_name", "narration")


@click.command()
@click.argument("file", type=file_options.FILE)
@file_options.reading_options
@options.as_json
def command(file: Path, as_json: bool, **given: Any) -> None:
    """Show how a file reads, with no database."""
    import msgspec

    from settle.files.reader import read
    from settle.files.tables.reader import Unmapped
    from settle.runtime.errors import Invalid

    told = file_options.options_from(given)
    try:
        parsed = read(file_options.content_of(file), told, name=file.name)
    except Invalid as error:
        if isinstance(error, Unmapped) and not as_json:
            click.echo("\n".join([f"{file.name}: {error.kind}", *file_options.layout_in_words(error.layout), ""]))
        raise file_options.refusal(file, error) from None
    warnings = parsed.disagreements + parsed.warnings
    if parsed.aging and parsed.as_of is None:
        warnings.append("This aging has no as-of date. Loading it will ask for one.")
    if parsed.assumed_currency and not told.currency and parsed.totals():
        warnings.append(f"The file names no currency, so it is shown in {next(iter(parsed.totals()))}.")
    if as_json:
        same = ("format", "kind", "as_of", "proofs", "statements", "layout")
        shown = {name: getattr(parsed, name) for name in same} | {"rows": list(parsed.rows), "warnings": warnings}
        click.echo(msgspec.json.encode(shown))
        return
    dated = f", as of {parsed.as_of}" if parsed.as_of else ""
    click.echo(f"{file.name}: {parsed.variant or parsed.format}, {parsed.kind}{dated}, {len(parsed.rows):,} rows")
    for line in file_options.layout_in_words(parsed.layout) if parsed.layout else ():
        click.echo(line)
    rows = [_row(row, _SHOWN_OF.get(parsed.kind, _SHOWN)) for row in parsed.rows[:ROWS_SHOWN]]
    click.echo("\n".join(["", *rows, *(["  …"] * (len(parsed.rows) > ROWS_SHOWN)), ""]))
    click.echo(
        "\n".join(
            [*file_options.totals_in_words(parsed), *parsed.proofs, *(f"Warning: {warning}" for warning in warnings)]
        )
    )


def _row(row: Any, fields: tuple[str, ...]) -> str:
    from settle.files.formats.values import shown

    amount = next((getattr(row, name) for name in ("open_amount", "net", "amount") if hasattr(row, name)), None)
    cells = [
        f"{getattr(row, name):>4}" if name == "row" else str(getattr(row, name, "") or "")
        for name in fields
        if hasattr(row, name)
    ]
    cells += [] if amount is None else [f"{shown(amount, row.currency):>18}"]
    return file_options.printable("  ".join(filter(None, [*cells, *(getattr(row, name, "") for name in _SHOWN_LAST)])))[
        :120
    ]
