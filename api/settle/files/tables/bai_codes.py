"""The BAI type codes in a treasury portal's export, which say what each row is and which way its money went."""

import re

from settle.files.tables.table import Table

OPENING_LEDGER, CLOSING_LEDGER, TOTAL_CREDITS, TOTAL_DEBITS = "010", "015", "100", "400"
_NAMED = re.compile(r"\bbai\d?\b")
_CODE = re.compile("[0-9]{2,3}")  # a spreadsheet drops the zero of 010


def codes_of(table: Table) -> list[str]:
    """For each row. They are blank unless one column is named for them and holds nothing else."""
    for column in table.sample:
        if column.is_named(_NAMED) and column.values and all(map(_CODE.fullmatch, column.values)):
            table.explain(column.place, "its BAI codes say what each row is")
            cells = (row[column.place] for row in table.rows)
            return [cell.zfill(3) if _CODE.fullmatch(cell) else "" for cell in cells]
    return [""] * len(table.rows)


def is_a_summary(code: str) -> bool:
    """A balance, or the total of the credits or of the debits."""
    return code.startswith("0") or code in (TOTAL_CREDITS, TOTAL_DEBITS)
