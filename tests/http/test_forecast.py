from datetime import date, timedelta


def habit(org, customer, days_late):
    for month in range(6):
        due, number = date(2025, 7, 1) + timedelta(31 * month), f"{customer}-{month}"
        org.invoice(number, customer, 700_00, due=str(due))
        org.payment(number, 700_00, on=str(due + timedelta(days_late)))
        cash = [{"invoice_external_id": number, "amount": 700_00}]
        org.post(f"/payments/{org.one('payments', number)['id']}/allocations", allocations=cash)


def test_each_open_invoice_is_expected_when_its_customer_usually_pays(org):
    habit(org, "alder", 15)
    habit(org, "birch", 0)
    org.customer("cedar", "Cedar Point Labs")
    for customer in ("alder", "birch", "cedar"):
        org.invoice(customer, customer, 500_00, due="2026-03-09")
    org.invoice("not yet issued", "alder", 500_00, due="2026-05-01")
    found = {each["invoice_external_id"]: each for each in org.all("forecast")}
    assert {key: each["basis"] for key, each in found.items()} == {
        "alder": "habit",
        "birch": "habit",
        "cedar": "new_customer",
    }
    assert (found["alder"]["expected_on"], found["birch"]["expected_on"]) == ("2026-03-24", "2026-03-09")
    assert found["cedar"]["earliest_on"] < found["alder"]["earliest_on"]


def test_the_weeks_account_for_the_whole_open_book_and_follow_it(org):
    org.invoice("old", "alder", 6_000_00, due="2026-01-10")
    org.invoice("euros", "alder", 50_00, currency="EUR")
    assert org.get("/forecast/weeks")["open_amount"] == 6_000_00
    org.invoice("new", "birch", 3_000_01, due="2026-03-20")
    cash = org.get("/forecast/weeks")
    assert [week["due"] for week in cash["weeks"]] == [6_000_00, 0, 3_000_01, *[0] * 10]
    assert sum(week["expected"] for week in cash["weeks"]) + cash["later"] == 9_000_01
    assert (cash["dso"], cash["best_dso"]) == (90, 30)
    assert org.get("/forecast/weeks", currency="EUR")["open_amount"] == 50_00


def test_empty_books_have_no_dso(org):
    assert org.get("/forecast/weeks")["dso"] is None
