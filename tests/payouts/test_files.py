"""From a platform's statement file to its findings."""

from tests.support.merchants import disputes, findings, links

HEADER = "주문번호,주문일,주문금액,중개이용료,조정금액,입금금액"


def send(kitchen, *rows):
    file = ("정산.csv", "\n".join([HEADER, *rows]).encode("cp949"))
    sent = kitchen.call("POST", "/imports", files={"file": file}, data={"kind": "fees", "provider": "배달의민족"})
    assert kitchen.wait("imports", sent["id"])["error"] is None
    kitchen.run("2026-04-02")


def test_a_statement_with_korean_headers_is_audited_once_however_often_it_is_sent(kitchen):
    for _ in range(2):
        send(kitchen, 'BM-1,2026-02-10,"30,000","2,440",0,"27,560"', "BM-2,2026-02-11,50000,3400,-3000,43600")
    assert findings(kitchen) == [("BM-1", "rate_mismatch", 400, "filed"), ("BM-2", "unexplained_gap", 3_000, "asked")]
    assert len(disputes(kitchen)) == 1


def test_an_order_that_returns_in_the_next_file_does_not_replace_its_sale(kitchen):
    send(kitchen, "BM-1,2026-02-10,30000,2040,0,27960")
    for _ in range(2):
        send(kitchen, "BM-9,2026-03-10,30000,2040,0,27960", "BM-1,2026-02-10,0,2040,0,-2040")
    assert findings(kitchen) == [("BM-1", "rate_mismatch", 2_040, "filed")]
    assert kitchen.all("findings")[0]["statement"] == "2026-03"


def load(org, name, *rows, **options):
    sent = org.call("POST", "/imports", files={"file": (name, "\n".join(rows).encode())}, data=options)
    assert org.wait("imports", sent["id"])["error"] is None


def entries(org):
    return [
        (entry["provider"], entry["reference"], entry["kind"], entry["amount"]) for entry in org.all("merchant-entries")
    ]


def test_a_shops_order_export_meets_its_stripe_report(found):
    shop = found("USD")
    load(
        shop,
        "orders.csv",
        "Order Number,Order Status,Order Date,Payment Method Title,Order Refund Amount,Order Total Amount",
        "1041,Completed,2026-02-02 13:50,Credit Card (Stripe),0.00,61.59",
        "1042,Failed,2026-02-02 14:02,Credit Card (Stripe),0.00,26.14",
        "1043,Refunded,2026-02-02 15:11,Credit Card (Stripe),80.00,80.00",
        "1044,Completed,2026-02-02 16:40,Cash on delivery,0.00,19.32",
        "1045,Processing,2026-02-02 17:05,PayPal,0.00,54.37",
    )
    load(
        shop,
        "report.csv",
        "automatic_payout_id,automatic_payout_effective_at,balance_transaction_id,created,currency,gross,fee,net,"
        "reporting_category,description,payment_metadata[order_id]",
        "po_1,2026-02-04,txn_1,2026-02-02,usd,61.59,2.09,59.50,charge,,1041.0",  # as a spreadsheet saves it
        "po_1,2026-02-04,txn_2,2026-02-02,usd,80.00,2.62,77.38,charge,Fernleaf - Order 1043,",
        "po_2,2026-02-09,txn_3,2026-02-05,usd,-80.00,0.00,-80.00,refund,REFUND FOR CHARGE (Fernleaf - Order 1043),",
    )
    shop.payment("in", 136_88, "STRIPE", on="2026-02-04")
    shop.payment("out", -80_00, "STRIPE", on="2026-02-09")
    shop.run("2026-03-02")
    assert [item["title"] for item in shop.work()] == ["$54.37 of PayPal sales is not settled"]
    assert links(shop) == {"po_1": "in", "po_2": "out"}


def test_an_export_with_a_row_for_each_item_counts_each_order_once(found):
    shop = found("USD")
    load(
        shop,
        "orders_export.csv",
        "Name,Financial Status,Currency,Taxes,Total,Created at,Lineitem name,Payment Method,Refunded Amount,Id",
        "#1001,partially_refunded,USD,2.00,42.00,2026-02-02 10:22:11 -0500,Fern,Shopify Payments,10.00,55012",
        "#1001,,,,,2026-02-02 10:22:11 -0500,Pot,,,",
        "#1002,voided,USD,1.00,21.00,2026-02-02 11:00:00 -0500,Fern,Shopify Payments,0.00,55013",
    )
    assert entries(shop) == [("Shopify", "1001", "sale", 42_00), ("Shopify", "1001", "refund", 10_00)]


def test_an_order_is_the_same_with_or_without_its_number_sign(found):
    shop = found("USD")
    load(
        shop,
        "orders.csv",
        "Name,Financial Status,Currency,Total,Created at,Lineitem name,Payment Method",
        "#1001,paid,USD,42.00,2026-02-02 10:22:11 -0500,Fern,Stripe",
        "1002,paid,USD,21.00,2026-02-02 11:00:00 -0500,Pot,Stripe",
    )
    load(
        shop,
        "report.csv",
        "automatic_payout_id,automatic_payout_effective_at,balance_transaction_id,created,currency,gross,fee,net,"
        "reporting_category,description,payment_metadata[order_id]",
        "po_1,2026-02-04 00:00:00,txn_1,2026-02-02 15:22:11,usd,42.00,1.52,40.48,charge,Order #1001,",
        "po_1,2026-02-04 00:00:00,txn_2,2026-02-02 16:00:00,usd,21.00,0.91,20.09,charge,,#1002",
    )
    shop.run("2026-03-02")
    assert [item["kind"] for item in shop.all("payout-exceptions")] == ["missing_bank_credit"]


def test_a_list_of_payouts_keeps_a_negative_one_negative(found):
    shop = found("USD")
    load(shop, "payouts.csv", "id,Amount,Currency,Arrival Date (UTC),Status", "po_1,-108.44,usd,2026-02-16 00:00,paid")
    assert shop.one("payouts", "po_1")["amount"] == -108_44


def test_a_statements_payout_days_are_read_and_an_unpaid_order_has_none(kitchen):
    rows = ("BM-1,2026.02.10,30000,2040,0,27960,2026.02.13", "BM-2,2026.02.27,30000,2040,0,27960,미정")
    load(kitchen, "정산.csv", f"{HEADER},입금일", *rows, provider="배민")
    kitchen.run("2026-03-02")
    assert [(payout["paid_on"], payout["amount"]) for payout in kitchen.all("payouts")] == [("2026-02-13", 27_960)]


def test_an_orders_total_counts_once_whatever_its_items_are_called_and_however_it_is_typed(found):
    shop = found("USD")
    load(
        shop,
        "orders.csv",
        "Order Number,Order Status,Order Date,Payment Method Title,Order Total Amount,Product",
        "1501,Completed,2026-02-13 10:22,Stripe,1042.50,Fern",
        "1501.0,Completed,2026-02-13 10:22,Stripe,1042.5,Pot",
        "１５０１,Completed,2026-02-13 10:22,Stripe,1042.50,Soil",
    )
    assert entries(shop) == [("Stripe", "1501", "sale", 1_042_50)]


def test_a_ledgers_entries_of_one_order_and_total_all_count(found):
    shop = found("USD")
    rows = ("J1,sale", "J2,sale", "J3,refund")
    header = "Entry ID,Type,Order Number,Status,Date,Payment Method,Total"
    load(shop, "ledger.csv", header, *(f"{reference},1501,Paid,2026-02-13,Stripe,42.00" for reference in rows))
    assert len(entries(shop)) == 3
