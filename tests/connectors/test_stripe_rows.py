"""A Stripe charge counts once and keeps its order, whether it comes by file, by the connector, or both."""

import pytest

from tests.support.merchants import booked, exceptions, reported

pytestmark = pytest.mark.parametrize("service", ["stripe"])
HEADER = "balance_transaction_id,source_id,reporting_category,created,gross,fee,net,currency,order_id\n"


def load_report(org, *rows):
    text = HEADER + "".join(f"{row}\n" for row in rows)
    started = org.call("POST", "/imports", files={"file": ("balance.csv", text.encode())}, data={"kind": "payouts"})
    assert org.wait("imports", started["id"])["status"] == "done"


def lines(org):
    return [(line["gross"], line["reference"]) for line in org.all("payout-lines")]


def charge_of(fake):
    fake.new_thing(500_00)
    return fake.rows[-1][1]


@pytest.mark.parametrize("file_first", [True, False])
@pytest.mark.parametrize("ids", ["{id},{source}", "{id},", ",{source}"], ids=["both", "txn", "charge"])
def test_a_charge_counts_once_and_keeps_the_files_order(connect, org, fake, file_first, ids):
    charge = charge_of(fake)
    fake.sources[charge["source"]] = {"metadata": {"order_id": "77"}}
    row = f"{ids.format(**charge)},charge,2026-02-27,500.30,0.30,500.00,usd,WEB-1077"
    for step in (lambda: load_report(org, row), connect)[:: 1 if file_first else -1]:
        step()
    assert lines(org) == [(500_30, "WEB-1077")]


def test_a_file_finds_the_charge_that_the_last_release_stored_by_its_transaction(org, service):
    reported(org, "txn_1", "ch_1", 500_30, fee=30, on="2026-02-27", provider="Stripe")
    load_report(org, ",ch_1,charge,2026-02-27,500.30,0.30,500.00,usd,WEB-1077")
    load_report(org, ",ch_1,charge,2026-02-27,500.30,0.30,500.00,usd,", ",ch_2,charge,2026-02-27,9.00,0,9.00,usd,")
    assert lines(org) == [(500_30, "WEB-1077"), (9_00, "ch_2")]


@pytest.mark.parametrize(("may_read_charges", "order"), [(True, "77"), (False, "1077")])
def test_the_order_comes_from_the_metadata_or_else_the_description(connect, org, fake, may_read_charges, order):
    charge, fake.may_read_charges = charge_of(fake), may_read_charges
    charge["description"] = "Larkspur - Order 1077"
    fake.sources[charge["source"]] = {"metadata": {"order_id": "77"}}
    connect()
    assert lines(org) == [(500_30, order)]


@pytest.mark.parametrize("by_file", [True, False])
def test_a_sale_whose_debit_failed_is_not_collected(connect, org, fake, by_file):
    charge = charge_of(fake)
    day = org.today
    if by_file:
        paid = f"txn_1,py_1,charge,{day},500.30,0.30,500.00,usd,77"
        load_report(org, paid, f"txn_2,py_1,charge_failure,{day},-500.30,-0.30,-500.00,usd,")
    else:
        failure = {"id": "txn_f", "source": "pyr_1", "reporting_category": "charge_failure", "fee_details": []}
        fake.rows.append((fake.rows[-1][0], charge | failure | {"amount": -500_30, "fee": -30, "net": -500_00}))
        fake.sources |= {charge["source"]: {"metadata": {"order_id": "77"}}, "pyr_1": {"charge": charge["source"]}}
        connect()
        day = org.all("payout-lines")[0]["occurred_on"]
    booked(org, "sale", "77", 500_30, on=day, provider="Stripe")
    org.run(day)
    assert lines(org) == [(500_30, "77"), (-500_30, "77")]
    assert ("amount_mismatch", "77") in exceptions(org)
