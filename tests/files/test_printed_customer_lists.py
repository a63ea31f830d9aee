"""Lists of customers with footers, codes in their names, and addresses on rows of their own."""

import pytest

from settle.files.options import Options
from settle.files.reader import read

NAMES = ["Alder Inc", "Birch LLC", "Cedar Co", "Dunmore Corp"]


def listed(header, row, end=""):
    rows = (row.format(code=f"C10{at}", name=name, mail=f"ap@c{at}.example") for at, name in enumerate(NAMES))
    return [(found.key, found.name) for found in read("\n".join([header, *rows, end]).encode(), Options()).rows]


@pytest.mark.parametrize(
    ("header", "row", "end"),
    [
        ("Customer ID,Customer name,Email", "{code},{name},{mail}", "Sum Total,,\nCreated on: 11/16/2026,,"),
        ("Cust #,Bill To Name,Email", "{code},{name},{mail}", "TOTAL,4 CUSTOMERS,"),
        ("Customer,Sort key,Email", "{code},{name},{mail}", ""),
        ("Name,Email", "{code} {name},{mail}", ""),
        (
            "Cust ID,Customer / Address,Contact,E-mail",
            "{code},{name},Dana Reyes,{mail}\n,12 Mill Rd,,\n,Erie PA 16510,,",
            "",
        ),
    ],
)
def test_each_customer_is_read_once_by_its_code_and_its_name(header, row, end):
    assert listed(header, row, end) == [(f"C10{at}", name) for at, name in enumerate(NAMES)]


def test_names_beside_mail_addresses_under_an_unknown_header_are_customers():
    rows = [f"A{at}01,{name} Inc,ap@{name.lower()}.example" for at, name in enumerate(["Alder", "Birch", "Cedar"])]
    found = read("\n".join(["Bill-To,Bill-To Name,Invoice Delivery", *rows]).encode(), Options())
    assert (found.kind, found.rows[0].name, found.rows[0].emails) == ("customers", "Alder Inc", ("ap@alder.example",))
