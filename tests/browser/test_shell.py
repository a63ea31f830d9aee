from playwright.sync_api import expect


def books(live):
    company = live.found()
    company.customer("alder", "Alderwood Machine Works Inc")
    company.invoice("INV-20411", "alder", 120_417, due="2026-02-10")
    company.invoice("INV-20412", "alder", 98_000, due="2026-03-20")
    return company


def test_a_list_is_worked_by_keyboard_and_its_state_survives_a_reload(live, visit, look):
    page = visit(books(live), "/invoices")
    expect(page.get_by_role("row")).to_have_count(3)
    page.keyboard.press("j")
    expect(page.get_by_role("heading", name="Invoice INV-20412")).to_be_visible()
    page.keyboard.press("j")
    expect(page.get_by_role("heading", name="Invoice INV-20411")).to_be_visible()
    page.get_by_role("button", name="Overdue").click()
    page.get_by_role("cell", name="INV-20411").click()
    page.reload()
    expect(page.get_by_role("heading", name="Invoice INV-20411")).to_be_visible()
    expect(page.get_by_role("table", name="Invoices").get_by_role("row")).to_have_count(2)
    look(page, "invoices")


def test_the_palette_goes_to_a_screen(live, visit, look):
    page = visit(books(live), "/nowhere")
    expect(page.get_by_text("There is no such page")).to_be_visible()
    page.keyboard.press("Control+k")
    page.get_by_role("combobox").fill("invoices")
    page.keyboard.press("Enter")
    expect(page.get_by_role("heading", name="Invoices")).to_be_visible()


def test_money_and_dates_follow_the_readers_locale(live, visit):
    page = visit(books(live), "/invoices", locale="de-DE")
    expect(page.get_by_role("row", name="INV-20411")).to_contain_text("10.02.2026")
    expect(page.get_by_role("row", name="INV-20411")).to_contain_text("1.204,17 $")


def test_the_api_reference_needs_no_other_host(visit):
    expect(visit(None, "/docs").get_by_role("link", name="invoices", exact=True)).to_be_visible()
