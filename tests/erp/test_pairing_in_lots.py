"""A very long aging is compared with the books lot by lot, and must pair just as a short one does."""

from datetime import date, timedelta

import pytest
from hypothesis import given
from hypothesis import strategies as st

from settle.books.receivables import Customer, Invoice
from settle.customers.rules.importing import ImportedCustomers
from settle.erp.rules.document_identity import NO_NUMBER, pair_up
from settle.files import packed
from settle.files.rows import DocumentRow

NAMES = ["Alder Works", "Birch Foods", "Alder Works Group", "Cedar Mills"]  # we have the first two
TERMS = st.tuples(
    st.sampled_from(["INV-101", "inv-101", "101", "INV-102", "2026-103", "A", NO_NUMBER]),
    st.integers(0, 2).map(lambda days: date(2026, 3, 1) + timedelta(20 * days)),
    st.sampled_from([10_00, 25_00, 40_00]),
)


class TwoCustomers:
    def find(self, kind, **where):
        return [Customer(id=f"cus_{at}", external_id=f"c{at}", name=NAMES[at]) for at in range(2)]

    find_mostly_known = find


def invoice(at, owner, number, day, amount):
    ours = {"id": f"inv_{at:02}", "external_id": str(at), "customer_id": f"cus_{owner}", "number_key": ""}
    days = dict.fromkeys(("issued_on", "due_on", "posted_on", "open_since"), day)
    amounts = {"amount": amount, "booked_amount": amount, "open_amount": amount * (at % 3 > 0)}
    return Invoice(number=number, currency="USD", **ours, **days, **amounts)


def row(name, number, day, amount):
    amounts = {"amount": amount, "open_amount": amount}
    return DocumentRow(row=1, customer=name, number=number, issued_on=day, due_on=day, currency="USD", **amounts)


@given(
    st.lists(st.tuples(st.integers(0, 1), TERMS), min_size=4, max_size=20),
    st.lists(st.tuples(st.sampled_from(NAMES), TERMS), min_size=4, max_size=20),
)
def test_rows_pair_and_customers_are_renamed_the_same_in_lots(ours, theirs):
    invoices = [invoice(at, owner, *terms) for at, (owner, terms) in enumerate(ours)]
    rows = [row(name, *terms) for name, terms in theirs]

    def outcome():
        directory = ImportedCustomers(TwoCustomers())
        pairs = pair_up(rows, packed.Pile(invoices).items, directory, full=True)
        return pairs, [party.name for party in directory.by_id.values()]

    whole = outcome()
    with pytest.MonkeyPatch.context() as monkeypatch:
        for name, size in (("MOST_UNPACKED", 0), ("BLOCK", 2), ("LOT", 3)):
            monkeypatch.setattr(packed, name, size)
        assert outcome() == whole
