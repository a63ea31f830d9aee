"""Previous-day reports, as banks' treasury portals export them."""

import pytest

from settle.files.options import Options
from settle.files.reader import read

CODED = """As Of,Account,BAI Code,Description,Amount,Text
11/25/2026,5227129635,010,Opening Ledger,1000.00,
11/25/2026,5227129635,015,Closing Ledger,{closing},
11/25/2026,5227129635,045,Closing Available,1250.00,
11/25/2026,5227129635,100,Total Credits,318.04,
11/25/2026,5227129635,400,Total Debits,68.04,
11/25/2026,5227129635,165,Preauthorized,318.04,ALDER INC INV 7101
11/25/2026,5227129635,475,Item,68.04,4923
"""


@pytest.mark.parametrize(("closing", "ties"), [("1250.00", True), ("1251.00", False)])
def test_bai_codes_tell_lines_from_summaries_and_money_in_from_money_out(closing, ties):
    parsed = read(CODED.format(closing=closing).encode(), Options())
    assert [line.amount for line in parsed.rows] == [318_04, -68_04]
    assert (not parsed.disagreements) == ties


def test_one_title_may_give_both_balances_and_a_total_may_be_the_accounts():
    text = """Opening Ledger Balance,1000.00,,Closing Ledger Balance,1250.00
Post Date,Reference,Narrative,Credits,Debits
11/25/2026,41855,ALDER INC INV 7101,318.04,
11/25/2026,41856,CHECK 4923,,68.04
Account Total,,,318.04,68.04
"""
    parsed = read(text.encode(), Options())
    assert [(statement.opening, statement.closing) for statement in parsed.statements] == [(1000_00, 1250_00)]
    assert len(parsed.rows) == 2 and not parsed.disagreements
