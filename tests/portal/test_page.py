"""What a link opens, and what a customer can do there."""

import io
import zipfile

import pytest

from settle.audit.service.verification import verify_org
from settle.books import ledger
from settle.books.authority import decide
from settle.books.concessions import GiveCredit
from settle.books.decisions import Proposal
from settle.files.detail.documents import pdf_pages
from settle.portal.rules import activity
from settle.portal.rules.uploads import checked_uploads
from settle.portal.service import account
from settle.runtime.errors import Invalid, TooLarge
from tests.support.audited import failures
from tests.support.mail import chased, sent, write
from tests.support.portal import holding, lines, token_in, visitor

PNG = b"\x89PNG\r\n\x1a\n<script>alert(1)</script>"


@pytest.fixture
def alder(org):
    org.invoice("INV-7101", "alder", 1_200_00), org.invoice("INV-7102", "alder", 300_00)
    org.invoice("INV-8800", "birch", 900_00, due="2026-06-01")
    org.run("2026-03-11")
    return holding(org, token_in(sent(org, "reminder")[0]["text"]))


def status(who, path, **body):
    return who.request("POST", f"/portal/{path}", json=body).status_code


def titles(org, customer="alder"):
    moments = org.get(f"/customers/{org.one('customers', customer)['id']}/timeline")["items"]
    return [moment["title"] for moment in reversed(moments) if moment["kind"] == "portal"]


def test_a_parent_sees_its_branches_and_a_branch_only_itself(org, alder):
    org.customer("annex", "Alderwood Annex", parent_external_id="alder")
    org.invoice("INV-7500", "annex", 50_00), org.credit_note("CN-4", "alder", 100_00)
    org.payment("both", 350_00, "ALDERWOOD MACHINE WORKS", "INV-7102 INV-7500")
    org.invoice("INV-7501", "annex", 70_00, due="2026-04-01")
    annex = visitor(org, "annex")
    parent, branch = alder.get("/portal/account"), annex.get("/portal/account")
    assert [invoice["number"] for invoice in parent["invoices"]] == ["INV-7101", "INV-7501"]
    assert (parent["balances"][0]["amount"], branch["balances"][0]["amount"]) == (1_170_00, 70_00)
    assert [[paid["amount"] for paid in page["payments"]] for page in (parent, branch)] == [[350_00], [50_00]]
    assert "INV-7501" in str(pdf_pages(alder.request("GET", "/portal/statement").content)) and "INV-71" not in str(
        branch
    )
    assert annex.request("GET", f"/portal/invoices/{parent['invoices'][0]['id']}/summary").status_code == 404
    preview = org.get(f"/customers/{org.one('customers', 'alder')['id']}/portal/account")
    assert preview | {"contacts": ["ap@alder.example"]} == parent and titles(org) == []


def test_a_long_account_lists_its_oldest_invoices_and_finds_the_others(org, alder, monkeypatch):
    monkeypatch.setattr(account, "MOST_LISTED", 1)
    for search, number in (("", "INV-7101"), ("v-7102", "INV-7102")):
        page = alder.get("/portal/account", **({"search": search} if search else {}))
        assert [invoice["number"] for invoice in page["invoices"]] == [number]
        assert (page["invoice_count"], page["balances"][0]["amount"]) == (2, 1_500_00)
    assert alder.get("/portal/account", search="8800")["invoices"] == []


def test_a_deposit_of_several_checks_is_on_nobodys_page_whatever_name_it_carries(org, alder):
    org.payment("d", 700_00, "", "LOCKBOX DEPOSIT 3 ITEMS ALDERWOOD MACHINE WORKS")
    org.run()
    page = alder.get("/portal/account")
    assert page["unapplied_payments"] == page["credits"] == [] and page["balances"][0]["amount"] == 1_500_00


def test_a_link_expires_and_is_renewed_only_by_mail_to_a_contact(org, alder):
    org.settings(paused=True), org.run("2026-05-10")
    assert alder.request("GET", "/portal/account").status_code == 200
    org.run("2026-05-11"), org.settings(paused=False)
    assert alder.request("GET", "/portal/account").status_code == 401
    assert [alder.post("/portal/renewals") for _ in range(2)] == [{"outcome": "done"}] * 2
    org.run()
    (mail,) = sent(org, "portal_link")
    renewed = holding(org, token_in(mail["text"]))
    assert mail["to"] == ["ap@alder.example"] and renewed.get("/portal/account")
    org.post(f"/customers/{mail['customer_id']}/portal/end-links", reason="It was forwarded.")
    assert renewed.request("GET", "/portal/account").status_code == 401 and visitor(org).get("/portal/account")


def test_a_new_contact_waits_for_a_person_and_the_old_ones_link_then_ends(org, alder):
    assert status(alder, "contact-changes", email="x@alder.example", replaces="ap@birch.example") == 422
    asked = alder.post("/portal/contact-changes", email="dana@alder.example", name="Dana", replaces="ap@alder.example")
    assert asked == {"outcome": "with_a_person"} and org.one("customers", "alder")["emails"] == ["ap@alder.example"]
    assert alder.get("/portal/account")["requests"][0]["state"] == "waiting"
    assert org.approve(org.all("approvals", status="pending")[0]["id"]).is_success
    assert org.one("customers", "alder")["emails"] == ["dana@alder.example"]
    assert (alder.request("GET", "/portal/account").status_code, status(alder, "renewals")) == (401, 401)


def test_no_quoted_link_is_kept_and_the_bundle_holds_none(org, alder):
    message = write(org, f"Is this really yours?\n\n{sent(org, 'reminder')[0]['text']}")
    org.run()
    with zipfile.ZipFile(io.BytesIO(org.request("GET", "/audit/bundle").content)) as bundle:
        kept = [bundle.read(name) for name in bundle.namelist()]
    with org.session() as session:
        kept += [bytes(content) for (content,) in session.execute("SELECT content FROM blobs")]
    kept.append(org.request("GET", f"/messages/{message}").content)
    assert any(b"#stlpxxxx" in content for content in kept)
    assert not any(alder.token[-40:].encode() in content for content in kept)


def test_a_link_that_is_pasted_into_a_change_of_contact_is_not_kept(org, alder):
    assert status(alder, "contact-changes", email=f"{alder.token}@alder.example") == 422
    alder.post("/portal/contact-changes", email="lee@alder.example", name=f"Lee /portal#{alder.token}")
    assert alder.token not in str(org.all("decisions"))


def test_only_credit_that_a_payment_would_use_is_offered_as_usable(org, alder):
    org.credit_note("CN-4", "alder", 100_00)
    org.payment("check", 77_00, "ALDERWOOD MACHINE WORKS", "CHECK 4410")
    org.run()
    org.payment("check", 77_00, "ALDERWOOD MACHINE WORKS", "CHECK 4410 DEPOSITED")  # so it is to be looked at again
    credits = alder.get("/portal/account")["credits"]
    assert [(credit["amount"], credit["usable_amount"]) for credit in credits] == [(100_00, 100_00), (77_00, 0)]


def test_an_online_payment_cannot_be_rewritten_as_a_bank_line(org, alder):
    checkout = alder.post("/portal/checkouts", lines=lines({"INV-7102": 300_00}))
    alder.post(f"/portal/checkouts/{checkout['id']}/test", outcome="paid")
    (paid,) = org.all("payments")
    item = {key: paid[key] for key in ("external_id", "amount", "currency")} | {"booked_on": "2026-03-02"}
    assert org.request("POST", "/payments/batch", json={"items": [item]}).status_code == 409


def test_promises_and_plans_meet_the_limits_of_mail(org, alder):
    def promise(day, **more):
        return alder.post("/portal/promises", invoice_numbers=["INV-7101"], promised_on=day, **more)["outcome"]

    outcomes = [promise("2026-05-01"), promise("2026-03-20", amount=399_99)]
    outcomes += [promise(day) for day in ("2026-03-20", "2026-03-25", "2026-03-30")]
    assert outcomes == ["with_a_person", "with_a_person", "done", "done", "with_a_person"]
    assert len(org.work("portal")) == 3 and "over 45 days off" in org.work("portal")[0]["detail"]
    assert status(alder, "promises", invoice_numbers=["INV-7101"], promised_on="2026-03-10") == 422
    assert status(alder, "promises", invoice_numbers=["INV-7102", "INV-8800"], promised_on="2026-03-20") == 404
    plan = {"invoice_numbers": ["INV-7102"], "first_on": "2026-03-20"}
    assert alder.post("/portal/plans", installments=4, **plan)["outcome"] == "with_a_person"
    org.post(f"/approvals/{org.all('approvals', status='pending')[0]['id']}/reject", reason="Never trust these people.")
    assert alder.post("/portal/plans", installments=3, **plan)["outcome"] == "done"
    page = alder.get("/portal/account")
    assert page["requests"][-1]["state"] == "declined" and "Never trust" not in str(page)
    assert [part["amount"] for part in page["plans"][0]["installments"]] == [100_00] * 3


def test_a_dispute_comes_with_its_files_and_can_be_followed(org, alder):
    form = {"invoice_number": "INV-7101", "kind": "damaged", "amount": "20000", "note": "<b>Two crates</b> were wet."}
    refused = alder.request("POST", "/portal/disputes", data=form, files=[("files", ("a.png", b"<svg onload=x>"))])
    assert refused.status_code == 422 and org.all("disputes") == []
    alder.call("POST", "/portal/disputes", data=form, files=[("files", ("../../crate.html", PNG))])
    (dispute,) = alder.get("/portal/account")["disputes"]
    more = [("files", (name, b"%PDF-1.7")) for name in ("note.pdf", "bill.pdf")]
    alder.call("POST", f"/portal/disputes/{dispute['id']}/evidence", files=more)
    org.run("2026-03-20")
    (dispute,) = alder.get("/portal/account")["disputes"]
    assert (dispute["state"], dispute["files"]) == ("in_review", ["crate.png", "note.pdf", "bill.pdf"])
    assert sent(org, "reminder")[-1]["invoice_numbers"] == ["INV-7102"] and sent(org, "evidence_request") == []
    sent_in = org.get(f"/portal-activity/{org.work('portal')[0]['subject_id']}")
    file = org.request("GET", f"/portal-activity/{sent_in['id']}/files/0")
    assert (sent_in["note"], file.content, file.headers["Content-Type"]) == (
        form["note"],
        PNG,
        "application/octet-stream",
    )
    org.post(f"/portal-activity/{sent_in['id']}/erase", reason="They asked us to.")
    assert org.request("GET", f"/portal-activity/{sent_in['id']}/files/0").status_code == 404
    alder.post("/portal/views"), alder.post("/portal/views")
    assert titles(org)[::2] == ["Disputed $200.00 of INV-7101, about damaged goods", "Viewed their page"]


def test_uploads_are_bounded():
    with pytest.raises(TooLarge):
        checked_uploads([("a.png", PNG)] * 6)
    with pytest.raises(TooLarge):
        checked_uploads([("a.png", PNG + bytes(6 * 2**20))] * 2)
    with pytest.raises(Invalid, match="not a PDF, PNG or JPEG"):
        checked_uploads([("empty.pdf", b"")])
    assert checked_uploads([('=cmd|"x"\r\n\u202egnp.exe', PNG)])[0].name == "cmd_x_gnp.png"


def test_requests_are_bounded_each_day_and_a_retry_counts_once(org, alder, monkeypatch):
    monkeypatch.setattr(activity, "REQUESTS_A_DAY", 2)
    body = {"invoice_numbers": ["INV-7101"], "promised_on": "2026-03-20"}
    tries = [alder.request("POST", "/portal/promises", json=body, headers={"Idempotency-Key": key}) for key in "aabc"]
    assert [reply.status_code for reply in tries] == [200, 200, 200, 429] and len(titles(org)) == 2


def test_a_known_payer_is_asked_once_and_their_answer_must_add_up(org, alder):
    org.payment("theirs", 700_00, "ALDERWOOD MACHINE WORKS"), org.payment("nameless", 77_00, "", "DEPOSIT")
    org.payment("birchs", 55_00, "BIRCHFIELD CLINICS")
    for day in ("2026-03-11", "2026-03-14", "2026-03-25"):
        org.run(day)
    asked = [mail for mail in sent(org, "ask_payer") if mail["to"] == ["ap@alder.example"]]
    assert [mail["sent_on"] for mail in asked] == ["2026-03-14"] and "$700.00" in asked[0]["text"]
    (payment,) = alder.get("/portal/account")["unapplied_payments"]
    for key, amount in (("nameless", 77_00), ("birchs", 55_00)):
        assert (
            status(alder, f"payments/{org.one('payments', key)['id']}/remittance", lines=lines({"INV-7101": amount}))
            == 404
        )
    path = f"payments/{payment['id']}/remittance"
    assert status(alder, path, lines=lines({"INV-7101": 400_00})) == 422
    assert status(alder, path, lines=lines({"INV-7102": 700_00})) == 409
    assert status(alder, path, lines=lines({"INV-7101": 400_00, "INV-7102": 300_00})) == 200
    assert org.applied("theirs") == {"INV-7101": 400_00, "INV-7102": 300_00}
    assert payment["id"] not in [item["payment_id"] for item in org.work()]


def test_a_transfer_is_applied_by_its_short_reference_alone(org, alder):
    org.credit_note("CN-4", "alder", 100_00)
    chosen = lines({"INV-7101": 600_00, "INV-7102": 300_00})
    assert status(alder, "transfers", lines=chosen, amount=900_00) == 409
    transfer = alder.post("/portal/transfers", lines=chosen, amount=800_00)
    assert alder.post("/portal/transfers", lines=chosen) == transfer
    org.run("2026-03-30")
    assert len(sent(org, "reminder")) == 2  # a reference is no promise
    org.payment("wire", 800_00, "TREASURY SERVICES HOLDINGS", f"REF {transfer['reference']}", on="2026-03-31")
    org.run("2026-03-31")
    assert (org.open_amount("INV-7101"), org.open_amount("INV-7102")) == (600_00, 0)


def test_credit_alone_pays_and_a_sandboxs_test_payment_is_marked_as_one(org, alder):
    org.credit_note("CN-4", "alder", 400_00)
    assert alder.post("/portal/checkouts", lines=lines({"INV-7102": 300_00}))["amount"] == 0
    checkout = alder.post("/portal/checkouts", lines=lines({"INV-7101": 1_200_00}))
    assert (checkout["amount"], checkout["url"]) == (1_100_00, None)
    assert [status(alder, f"checkouts/{checkout['id']}/test", outcome="paid") for _ in range(2)] == [200, 409]
    org.run("2026-03-30")
    assert (org.open_amount("INV-7101"), org.open_amount("INV-7102"), org.work()) == (0, 0, [])
    assert [payment["processor"] for payment in org.all("payments")] == ["Test payment"]
    assert len(sent(org, "reminder")) == 1 and chased(org) == {"INV-7101", "INV-7102"}


def test_cash_that_the_erp_may_have_placed_is_left_to_a_person(org, alder):
    with org.writing() as books:
        books.event("test.settled_in_erp")
        ledger.allocate(books, "erp_settled", 250_00, invoice_id=org.one("invoices", "INV-7102")["id"])
    org.payment("p", 277_13, "ALDERWOOD MACHINE WORKS")
    org.run("2026-03-15")
    path = f"/portal/payments/{org.one('payments', 'p')['id']}/remittance"
    assert alder.post(path, lines=lines({"INV-7101": 277_13})) == {"outcome": "with_a_person"}
    org.run()
    assert (org.applied("p"), sent(org, "ask_payer")) == ({}, [])
    assert org.all("portal-activity")[0]["note"] == "INV-7101: $277.13"
    assert alder.get("/portal/account")["unapplied_payments"][0]["answered"]


def test_a_dispute_sent_while_paused_waits_for_a_person_and_is_not_chased_meanwhile(org, alder):
    org.settings(paused=True)
    answer = alder.call(
        "POST", "/portal/disputes", data={"invoice_number": "INV-7101"}, files={"kind": (None, "price")}
    )
    org.settings(paused=False), org.run("2026-03-20")
    assert (answer["outcome"], org.all("disputes"), len(org.work("portal"))) == ("with_a_person", [], 1)
    assert sent(org, "reminder")[-1]["invoice_numbers"] == ["INV-7102"]


def test_the_verifier_catches_a_customer_who_gave_themselves_credit(org, alder):
    invoice = org.one("invoices", "INV-7101")
    with org.writing(f"portal:{invoice['customer_id']}") as books:
        given = decide(books, Proposal(action=GiveCredit(invoice_id=invoice["id"], amount=5_00), origin="portal"))
    org.tampered = True
    assert failures(verify_org(org.database, org.id))["online_payments"].record_id == given.id


def test_a_deduction_that_was_partly_credited_is_not_shown_as_refused(org, alder):
    line = {"number": "INV-7101", "amount": 1_125_00, "deduction": 75_00, "reason": "A4 Shortage"}
    advice = {"external_id": "r", "customer_external_id": "alder", "dated_on": "2026-03-01", "currency": "USD"}
    org.load("remittances", advice | {"amount": 1_125_00, "lines": [line]})
    org.payment("p", 1_125_00, "ALDERWOOD MACHINE")
    org.run("2026-03-12")
    (deduction,) = org.all("deductions")
    org.post(f"/disputes/{deduction['id']}/credit", amount=25_00, reason="One case was lost.")
    org.post(f"/deductions/{deduction['id']}/charge-back", reason="The rest was delivered.", tell=False)
    (shown,) = alder.get("/portal/account")["disputes"]
    assert (shown["state"], shown["credited"]) == ("credited", 25_00)
