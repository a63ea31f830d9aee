"""`settle preview` and `settle import`."""

import json
import re
import shutil
import tempfile
from datetime import UTC, datetime, timedelta
from pathlib import Path

import pytest
from click.testing import CliRunner

from settle.cli import importing, main
from settle.files.options import Options
from settle.runtime.errors import Invalid
from tests.support.live import settle


def test_preview_needs_no_database_and_gives_the_option_that_answers_its_question(tmp_path):
    (file := tmp_path / "bank.csv").write_text("Date,Description,Amount\n01/02/2026,ALDERWOOD \x1b[2J,12.50\n")
    asked = CliRunner().invoke(main, ["preview", str(file)])
    assert (asked.exit_code, "--date-order dmy  day, then month: 01 February 2026" in asked.stderr) == (1, True)
    told = ["preview", str(file), "--date-order", "dmy", "--currency", "gbp"]
    (row,) = json.loads(CliRunner().invoke(main, [*told, "--json"]).stdout)["rows"]
    assert (row["booked_on"], row["amount"], row["currency"]) == ("2026-02-01", 12_50, "GBP")
    shown = CliRunner().invoke(main, told, color=True).stdout
    assert "12.50 GBP in" in shown and "\x1b" not in shown


def test_preview_shows_a_shops_orders_by_number_and_takes_their_refunds_off(tmp_path):
    (file := tmp_path / "orders.csv").write_text(
        "Order Number,Order Status,Order Date,Payment Method Title,Order Refund Amount,Order Total Amount\n"
        "1043,Refunded,2026-02-02 15:11,Credit Card (Stripe),30.00,80.00\n"
    )
    shown = CliRunner().invoke(main, ["preview", str(file)]).stdout
    assert "2026-02-02  1043  refund" in shown and "80.00 USD added, 30.00 USD taken off" in shown


def test_an_aging_and_a_bank_export_are_enough_on_a_fresh_install(tmp_path):
    def ago(days):
        return datetime.now(UTC).date() - timedelta(days)

    (aging := tmp_path / "a").write_text(
        f"Larkspur Supply\nA/R Aging Detail\nAs of {ago(10)}\nDate,Num,Customer,Due Date,Open Balance\n"
        f"{ago(40)},2041,Alderwood Machine Works,{ago(10)},£320.00\n"
    )
    (bank := tmp_path / "b").write_text(
        f"Date,Description,Amount\n{ago(12)},DEPOSIT,9.00\n{ago(2)},ALDERWOOD MACHINE INV 2041,320.00\n"
        f"{ago(1)},CASH,7.00\n"
    )
    data = tempfile.mkdtemp(prefix="settle-import-")
    try:
        done = settle("import", bank, aging, "--data", data, input="")
    finally:
        shutil.rmtree(data)
    assert done.returncode == 0, done.stderr
    for words in ("Made the organization Larkspur Supply", "1  taken as history", "£320.00 to 2041", "£7.00", "passed"):
        assert words in done.stdout


def test_among_several_files_a_cards_sign_goes_only_to_the_card(tmp_path):
    (card := tmp_path / "card").write_text("Date,Description,Amount\n2026-03-13,SQ *PINE DELI,9.00\n")
    (bank := tmp_path / "bank").write_text("Date,Description,Amount\n2026-03-16,DEPOSIT,250.00\n")

    def signs(*paths):
        return [file.options.sign for file in importing._check_all(None, None, paths, Options(sign="out"))]

    (customers := tmp_path / "customers").write_text("Customer,Email\nCedar Point Labs,ap@cedar.example\n")
    assert (signs(card, bank), signs(customers, bank)) == (["out", None], [None, "out"])
    with pytest.raises(Invalid, match="--sign could be about any of 2 files"):
        signs(bank, bank)


@pytest.mark.parametrize("amount", ["250.00", "$250.00"])
def test_books_with_the_day_first_are_not_taken_to_be_in_us_dollars(tmp_path, amount):
    (bank := tmp_path / "bank").write_text(f"Date,Description,Amount\n16/03/2026,DEPOSIT,{amount}\n")
    with pytest.raises(Invalid, match="--currency"):
        importing._new_org(None, importing._check_all(None, None, [bank], Options()), None, None, quiet=True)


@pytest.mark.parametrize("table", ["Amount,Currency\n{},250.00,USD", "Amount (USD)\n{},250.00", "Amount\n{},US$250.00"])
def test_a_file_with_the_day_first_may_say_that_it_is_in_us_dollars(tmp_path, table):
    (bank := tmp_path / "bank").write_text(f"Date,Description,{table.format('16/03/2026,DEPOSIT')}\n")
    assert importing._check_all(None, None, [bank], Options())[0].currency == "USD"


def test_the_readmes_import_command_applies_the_examples_deposit_check_by_check():
    root, data = Path(__file__).parents[2], tempfile.mkdtemp(prefix="settle-import-")
    named = re.search(r"^\./run import (examples/\S+)", (root / "README.md").read_text(), re.M)[1]
    try:
        done = settle("import", *(path for name in named.split() for path in root.glob(name)), "--data", data, input="")
    finally:
        shutil.rmtree(data)
    assert re.findall(r"No\. (\d+) from .*: Apply", done.stdout) == ["4471", "20918", "775102", "1187"], done.stderr
    assert "$250.00 from J MARLOW is unidentified" in done.stdout and "$0.01 was" not in done.stdout
    assert f"`settle serve --data {Path(data).resolve()}`" in done.stdout
