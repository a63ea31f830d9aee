from playwright.sync_api import expect

from tests.support.audited import tamper, tell_story


def books(live):
    org = live.found()
    org.customer("alder", "Alderwood Machine Works Inc")
    org.customer("birch", "Birchfield Clinics LLC")
    tell_story(org)
    return org


def test_an_auditor_verifies_and_exports_but_can_change_nothing(live, visit, look):
    page = visit(books(live).user("auditor"), "/audit")
    page.get_by_role("button", name="Verify now").click()
    expect(page.get_by_role("heading", name="Every check passed")).to_be_visible()
    look(page, "audit")
    page.get_by_role("link", name="Exports").click()
    with page.expect_download() as download:
        page.get_by_role("listitem", name="Journal").get_by_role("link", name="CSV").click()
    assert "bad_debt,receivable,USD,200.00" in download.value.path().read_text()
    look(page, "exports")
    page.get_by_role("link", name="Close", exact=True).click()
    expect(page.get_by_role("table", name="Ties")).to_be_visible()
    expect(page.get_by_role("button", name="Close the period")).to_have_count(0)


def test_a_failed_verification_names_the_record(live, visit, look):
    org = books(live)
    tamper(
        live.endpoints, org, "UPDATE invoices SET due_on = due_on + 9 WHERE org_id = %s AND number = 'A-1'", [org.id]
    )
    page = visit(org, "/audit")
    page.get_by_role("button", name="Verify now").click()
    expect(page.get_by_text("Invoice A-1 differs from what event")).to_be_visible()
    look(page, "audit-failed")
    assert org.get("/settings")["paused"]


def test_a_controller_closes_a_month(live, visit, look):
    page = visit(books(live).user("controller"), "/close")
    page.get_by_role("button", name="Close the period").click()
    page.get_by_role("button", name="Lock and certify").click()
    expect(page.get_by_text("The books are locked through Feb 28, 2026.")).to_be_visible()
    expect(page.get_by_role("table", name="Certificates")).to_contain_text("$0.00")
    look(page, "close")
