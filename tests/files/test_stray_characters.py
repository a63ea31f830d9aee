"""What typing and terminals leave in a cell is no part of a name or a number."""

import pytest

from settle.files.options import Options
from settle.files.reader import read


@pytest.mark.parametrize(
    "written",
    [
        "\x1b[1;31mAlder Works\x1b[0m",
        "Al\x07der\x7f\tWorks\x08",
        "\x1b]0;a title\x07Alder Works",
        "\u202eAlder Works\u202c",
    ],
)
def test_a_customers_name_has_no_control_characters(written):
    rows = [f"{name},204{n},2026-01-13,2026-02-13,550.00\n" for n, name in enumerate([written, *["Birch Foods"] * 9])]
    aging = "".join(["Customer,Invoice Number,Invoice Date,Due Date,Open Balance\n", *rows])
    assert read(aging.encode(), Options()).rows[0].customer == "Alder Works"


@pytest.mark.parametrize(("typed", "number"), [("4 471", "4471"), ("4\xa0471", "4471"), ("EFT 4471", "EFT 4471")])
def test_a_check_number_that_is_typed_as_a_quantity_loses_its_space(typed, number):
    deposit = f"""Payer,Check Number,Payment Date,Invoice Number,Amount Paid
Alder Works,{typed},2026-03-14,INV-7101,1200.00
Birch Foods,5120,2026-03-14,INV-7102,830.50
Cedar Cafe,882,2026-03-14,INV-7103,415.25
"""
    assert [row.reference for row in read(deposit.encode(), Options(kind="remittance")).rows] == [number, "5120", "882"]
