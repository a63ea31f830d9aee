"""The demo as its visitor finds it. What waits differs a little with the week in which it is started."""

import re
import tempfile
from datetime import date, timedelta
from urllib.parse import parse_qs, urlsplit

import pytest
from playwright.sync_api import expect

from tests.browser.conftest import DESKTOP
from tests.support.demo import demo

DOUBLE_TAP_MS = 250


@pytest.fixture
def data():
    with tempfile.TemporaryDirectory(prefix="settle-demo-") as folder:
        yield folder


def test_the_demo_leaves_a_days_work_for_the_keyboard_and_when_reopened_goes_on_trading(data, windows):
    windows.faults.clear()
    with demo(data) as (desk, link):
        check_what_it_leaves(desk)
        page = windows.lend(str(desk.client.base_url), "en-US")
        page.set_viewport_size(DESKTOP)
        page.goto(link)
        clear_the_queue(desk, page)
        assert windows.faults == []
        page.context.close()
        before = desk.all("payments")
    today = date.fromisoformat(max(payment["booked_on"] for payment in before))
    with demo(data) as (desk, _):
        assert desk.all("payments") == before
        desk.run(today + timedelta(14))
        new = desk.all("payments", booked_from=str(today + timedelta(1)))
        assert len({payment["booked_on"] for payment in new if payment["status"] == "applied"}) > 5
        assert desk.wait("verifications", desk.post("/verifications"))["ok"]


def check_what_it_leaves(desk):
    assert "credit_note" in {approval["action"] for approval in desk.all("approvals", status="pending")}
    assert desk.all("disputes", status="open") and desk.all("work-items", status="open", kind="cash")
    assert [paid["status"] for paid in desk.all("online-payments")] == ["paid"]
    assert any(len(line["receipts"]) > 1 for line in desk.all("payments"))
    assert desk.all("remittances") and desk.all("deductions")
    for month in desk.get("/reports/months")["items"][-3:]:
        pack, close = (
            desk.get("/reports/month", month=month["month"]),
            desk.get("/reports/close", through=month["through"]),
        )
        ledger = next(tie["theirs"] for tie in close["ties"] if tie["name"] == "Receivables to the ledger")
        assert pack["figures"]["closing"] == sum(row["total"] for row in pack["by_parent"]) == ledger > 0


def finish(page, kind):
    """By the keys that the item's buttons show."""
    keys, details = page.keyboard, page.get_by_label("Details", exact=True)

    def press(button):
        shown = details.get_by_role("button", name=button).first
        expect(shown).to_be_enabled()
        keys.press(shown.locator("kbd").inner_text().lower())

    def give_reason(button):
        press(button)
        expect(page.get_by_role("dialog").locator("textarea")).to_be_focused()
        keys.type("Checked by phone")
        keys.press("Control+Enter")

    if kind == "cash":
        expect(details.get_by_role("button", name="Not a receivable")).to_be_visible()
        if details.get_by_text("Exact", exact=True).count():
            keys.press("1")
            expect(details.get_by_role("button", name="Apply", exact=True)).to_be_enabled()
            keys.press("Enter")
        else:
            give_reason(re.compile("Leave on account|Not a receivable"))
    elif kind in ("approval", "mail"):
        page.wait_for_timeout(DOUBLE_TAP_MS)  # or the key would be taken for a slip of the last item's
        press(re.compile("^(Approve|Dealt with)"))
    else:
        give_reason(re.compile("Close the flag|Charge back|Forgive it|Close with no credit|Dismiss"))


def clear_the_queue(api, page):
    expect(page.get_by_role("heading", name="Command center")).to_be_visible()
    waiting = {item["id"]: item["kind"] for item in api.all("queue")}
    assert set(waiting.values()) >= {"security", "cash", "approval", "deduction"}
    page.keyboard.type("gq")
    page.wait_for_url(re.compile("id="))
    while waiting:
        (item_id,) = parse_qs(urlsplit(page.url).query)["id"]
        expect(page.locator("[role=dialog], [aria-busy=true]")).to_have_count(0)
        title = page.get_by_label("Details", exact=True).get_by_role("heading", level=2).first.element_handle()
        finish(page, waiting.pop(item_id))
        title.wait_for_element_state("hidden")
        expect(page).not_to_have_url(re.compile(item_id))
    expect(page.get_by_text("Nothing needs you")).to_be_visible()
    assert api.all("queue", view="everyone") == []
