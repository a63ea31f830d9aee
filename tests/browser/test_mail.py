from playwright.sync_api import expect

from tests.support.mail import letter

ROUNDS = 2  # of eight mails
BANNER = "CAUTION: This email came from outside Larkspur. Do not click links unless you know the sender."
# Each mail, and the keys that deal with it.
MIXED = [
    ("We will pay {number} on March 20. Our roof fell in last week, so bear with us.", {}, ["1"]),
    ("We need a W-9 before we can release {number}.", {}, ["r", "Alt+1", "Control+Enter"]),
    ("Is Martin still with you?", {}, ["e"]),
    ("Die Ware aus {number} war kaputt.", {}, ["1"]),
    ("We will pay {number} on March 24.", {"dmarc": "none"}, ["1"]),
    ("Our bank details have changed.", {}, ["e", "x", "Control+Enter"]),
    ("We filed for Chapter 11 on Friday.", {}, ["e"]),
    ("Could we stretch this out a little?", {}, ["o", "Control+Enter"]),
]


def test_a_collector_clears_mixed_mails_from_the_keyboard(live, visit, look):
    company = live.found()
    names = [f"firm{chr(97 + n // 8)}{chr(97 + n % 8)}" for n in range(len(MIXED) * ROUNDS)]
    company.load(
        "customers", *({"external_id": name, "name": name.title(), "emails": [f"ap@{name}.example"]} for name in names)
    )
    terms = {"issued_on": "2026-02-01", "due_on": "2026-03-01", "currency": "USD", "amount": 1_200_00}
    numbers = {name: f"INV-{7100 + n}" for n, name in enumerate(names)}
    company.load(
        "invoices",
        *(
            {"external_id": number, "number": number, "customer_external_id": key, **terms}
            for key, number in numbers.items()
        ),
    )
    mails = list(zip(names, MIXED * ROUNDS, strict=True))
    for name, (text, options, _) in mails:
        body = f"{BANNER}\n\n{text.format(number=numbers[name])}\n\nRegards,\nDana Reyes\nAccounts Payable"
        raw = letter(company.today, body, f"About {numbers[name]}", f"ap@{name}.example", **options)
        company.call("POST", "/messages", content=raw, headers={"Content-Type": "message/rfc822"})
    company.run()

    page = visit(company.user("collector"), "/queue?tab=mail")
    order = [item["customer_name"].lower() for item in company.all("queue", tab="mail")]
    assert sorted(order) == names
    for place, (name, (_, _, keys)) in enumerate(sorted(mails, key=lambda mail: order.index(mail[0]))):
        expect(page.get_by_role("heading", name=f"About {numbers[name]}")).to_be_visible()
        expect(page.get_by_role("dialog")).to_have_count(0)
        if place == 0:
            look(page, f"mail-{place}")
        first, *in_a_dialog = keys
        page.keyboard.press(first)
        for key in in_a_dialog:
            expect(page.get_by_role("dialog").locator("input,textarea").first).to_be_visible()
            if first == "r" and key == "Control+Enter":
                look(page, f"mail-{place}")
            page.keyboard.press(key)
    expect(page.get_by_text("No mail needs you")).to_be_visible()
    assert "/queue" in page.url and company.work() == []
    counts = [len(company.all(things)) for things in ("promises", "disputes", "holds")]
    assert counts == [3 * ROUNDS, ROUNDS, ROUNDS] and len(company.all("outbox", kind="reply")) == ROUNDS

    page.goto(f"/customers/{company.one('customers', names[1])['id']}")
    expect(page.get_by_text("We are looking into it.").first).to_be_visible()
