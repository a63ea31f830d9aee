"""March is closed in April, so our entries and the ERP's fall on either side of the 31st."""

import pytest

from tests.support.erp import QUARRY, export, invoice, row, statement, to_post


@pytest.fixture
def april(found):
    org = found(today="2026-04-02")
    export(org, "2026-03-01", row("10412", QUARRY, 2_310_40), row("10413", QUARRY, 500_00))
    statement(org, ("2026-03-08", f"{QUARRY} INV 10412", 2_285_40))
    org.propose("credit_note", "erp:10412", 25_00)
    return org


def mark_posted(org, **how):
    org.run()
    org.post("/postings/mark-posted", ids=[posting["id"] for posting in org.all("postings", status="to_post")], **how)


def tie(org):
    (found,) = [tie for tie in org.get("/reports/close", through="2026-03-31")["ties"] if "ERP" in tie["name"]]
    return found["ours"] - found["theirs"], found["explained"]


@pytest.mark.parametrize("marked", ["never", "before the aging", "after the aging"])
@pytest.mark.parametrize("left_in_erp", [0, 25_00, 2_310_40])
def test_the_erp_ties_whichever_month_it_posted_our_entries_in(april, left_in_erp, marked):
    if marked == "before the aging":
        mark_posted(april)
    still_open = [row("10412", QUARRY, left_in_erp, 2_310_40)] if left_in_erp else []
    export(april, "2026-03-31", *still_open, row("10413", QUARRY, 500_00))
    if marked == "after the aging" and left_in_erp:
        mark_posted(april)
    assert tie(april) == (25_00 - left_in_erp, 25_00 - left_in_erp)


def test_an_april_entry_that_replaces_what_the_erp_settled_in_march_explains_nothing(april):
    export(april, "2026-03-15", row("10412", QUARRY, 25_00, 2_310_40), row("10413", QUARRY, 460_00, 500_00))
    april.propose("credit_note", "erp:10413", 40_00)
    april.run()
    (entry,) = [posting for posting in april.all("postings", status="to_post") if posting["invoice_number"] == "10413"]
    april.post("/postings/mark-posted", ids=[entry["id"]], same_as_settled=True)
    export(april, "2026-03-31", row("10412", QUARRY, 25_00, 2_310_40), row("10413", QUARRY, 460_00, 500_00))
    assert tie(april) == (0, 0)


def test_an_entry_that_march_lacked_and_its_reversal_in_april_explain_nothing(found):
    org = found(today="2026-04-02")
    export(org, "2026-03-01", row("10412", QUARRY, 2_310_40))
    wrong = statement(org, ("2026-04-01", f"{QUARRY} INV 10412", 2_310_40))
    mark_posted(org)
    export(org, "2026-03-31", row("10412", QUARRY, 2_310_40))
    org.post(f"/imports/{wrong}/reverse", reason="The wrong file")
    org.settle()
    mark_posted(org)
    export(org, "2026-03-31", row("10412", QUARRY, 2_310_40), row("10413", QUARRY, 500_00))
    assert tie(org) == (0, 0)


def test_what_was_posted_on_an_invoice_that_was_reversed_and_loaded_again_still_explains_march(found):
    org, opening = found(today="2026-04-02"), [row("10412", QUARRY, 2_310_40), row("10413", QUARRY, 500_00)]
    first = export(org, "2026-03-01", *opening)
    wrong = statement(org, ("2026-03-08", f"{QUARRY} INV 10412", 1_000_00))
    mark_posted(org)
    for import_id in (wrong, first):
        org.post(f"/imports/{import_id}/reverse", reason="The wrong file")
        org.settle()
    mark_posted(org)
    export(org, "2026-03-01", *opening)
    export(org, "2026-03-31", row("10412", QUARRY, 1_310_40, 2_310_40), opening[1])
    assert org.aging("2026-04-02") == 2_810_40
    assert tie(org) == (1_000_00, 1_000_00)


def test_a_march_aging_that_comes_late_lacks_the_corrections_that_were_posted_in_april(found):
    org = found(today="2026-04-02")
    export(org, "2026-03-01", row("10412", QUARRY, 2_310_40))
    wrong = statement(org, ("2026-03-08", f"{QUARRY} INV 10412", 1_000_00))
    statement(org, ("2026-03-20", f"{QUARRY} INV 10412", 310_15))
    mark_posted(org)
    org.post(f"/imports/{wrong}/reverse", reason="The wrong file")
    org.settle()
    statement(org, ("2026-03-09", f"{QUARRY} INV 10412", 700_35))
    mark_posted(org)
    export(org, "2026-04-02", row("10412", QUARRY, 1_299_90, 2_310_40))
    export(org, "2026-03-31", row("10412", QUARRY, 1_000_25, 2_310_40))
    assert tie(org) == (299_65, 299_65)


def test_reversing_an_aging_lists_again_an_entry_that_was_reloaded_since_it_confirmed_it(found):
    org, line = found(today="2026-04-02"), ("2026-03-08", f"{QUARRY} INV 10412", 1_000_00)
    export(org, "2026-03-01", row("10412", QUARRY, 2_310_40))
    bank_file = statement(org, line)
    aging = export(org, "2026-03-31", row("10412", QUARRY, 1_310_40, 2_310_40))
    org.post(f"/imports/{bank_file}/reverse", reason="The wrong account")
    org.settle()
    statement(org, line)
    assert to_post(org) == []
    org.post(f"/imports/{aging}/reverse", reason="Not final")
    org.settle()
    assert to_post(org) == [("10412", 1_000_00)]


def test_a_posted_credit_that_a_wrong_aging_took_off_and_gave_back_still_ties_march(found):
    org = found(today="2026-03-22")
    export(org, "2026-03-01", row("10412", QUARRY, 2_310_40))
    statement(org, ("2026-03-08", f"{QUARRY} INV 10412", 1_000_00))
    org.propose("credit_note", "erp:10412", 40_00)
    org.run()
    export(org, "2026-03-22", row("10412", QUARRY, 1_270_40, 2_310_40))
    org.run("2026-04-07")
    wrong = export(org, "2026-04-07", row("10412", QUARRY, 10_00, 1_000_00))
    org.post(f"/imports/{wrong}/reverse", reason="The wrong company")
    org.settle()
    org.run()
    export(org, "2026-03-31", row("10412", QUARRY, 1_270_40, 2_310_40))
    assert tie(org) == (0, 0)


def test_a_check_that_never_bounced_is_in_an_aging_of_before_the_false_return(found):
    org = found(today="2026-04-07")
    export(org, "2026-03-01", row("10412", QUARRY, 2_310_40), row("10413", QUARRY, 500_00))
    statement(org, ("2026-03-20", f"{QUARRY} INV 10412", 2_310_40))
    wrong = statement(org, ("2026-04-03", f"RETURNED ITEM {QUARRY} INV 10412", -2_310_40))
    org.post(f"/imports/{wrong}/reverse", reason="Another company's")
    org.settle()
    org.run()
    export(org, "2026-04-07", row("10413", QUARRY, 500_00))
    export(org, "2026-03-31", row("10413", QUARRY, 500_00), row("10414", QUARRY, 0, 1_00))
    assert tie(org) == (0, 0)


@pytest.mark.parametrize("merged", [True, False])
def test_an_entry_follows_an_invoice_that_is_loaded_again_under_another_customer(found, merged):
    org, rows = found(today="2026-04-02"), [row("10412", QUARRY, 2_310_40), row("10413", "Oxbow Freight", 500_00)]
    opening = export(org, "2026-03-01", *rows)
    statement(org, ("2026-03-08", f"{QUARRY} INV 10412", 2_310_40))
    mark_posted(org)
    org.post(f"/imports/{opening}/reverse", reason="Not final")
    org.settle()
    ids = {customer["name"]: customer["id"] for customer in org.all("customers")}
    if merged:
        org.post(f"/customers/{ids[QUARRY]}/merge", into_id=ids["Oxbow Freight"])
    export(org, "2026-03-01", row("10412", QUARRY if merged else f"{QUARRY} West", 2_310_40), rows[1])
    assert invoice(org, "10412")["open_amount"] == 0 and to_post(org) == []


def test_reversing_an_earlier_aging_lists_no_cash_that_the_later_one_shows(found):
    org, other = found(today="2026-04-07"), row("10413", QUARRY, 500_00)
    export(org, "2026-03-01", row("10412", QUARRY, 2_310_40), other)
    export(org, "2026-04-07", other)
    earlier = export(org, "2026-03-31", other)
    statement(org, ("2026-03-30", f"{QUARRY} INV 10412", 2_310_40))
    org.post(f"/imports/{earlier}/reverse", reason="Not final")
    org.settle()
    assert invoice(org, "10412")["open_amount"] == 0 and to_post(org) == []
    assert [org.aging(day) for day in ("2026-03-29", "2026-03-31", "2026-04-07")] == [2_810_40, 500_00, 500_00]
