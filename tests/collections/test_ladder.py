"""Who is reminded or called, when, and in what words. These rules need no database."""

from datetime import date, timedelta

import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace

from settle.books.authority import decide
from settle.books.decisions import Proposal
from settle.books.ledger import Allocation
from settle.books.receivables import Contact, CreditNote, Customer, Invoice, Payment, Receipt
from settle.cash.records import ShortPay
from settle.collections.records import Promise
from settle.collections.rules.chasing import dispatch, due_today, promises_kept, reminders
from settle.collections.rules.chasing.arrangements import AgreePlan, PlaceHold, RecordPromise
from settle.collections.rules.chasing.copies import SendStatement
from settle.collections.rules.chasing.ladder import (
    CallRung,
    ChangeLadder,
    CollectionSettings,
    Ladder,
    Rung,
    SegmentLadder,
    Translation,
    ladder_of,
)
from settle.collections.rules.chasing.probably_paid import covered
from settle.customers.records import Note
from settle.disputes.records import Dispute
from settle.disputes.rules.actions import AnswerDispute, RequestEvidence
from settle.disputes.rules.deductions import ChargeBack
from settle.invoices.records import Plan
from settle.invoices.rules.account import accounts_of, oldest_first
from settle.mail.rules.outbox import Mail
from settle.runtime.errors import Conflict, Invalid
from tests.support.letters import invoice
from tests.support.paper import PaperBooks

ALDER = Customer(id="cus_alder", external_id="alder", name="Alderwood", emails=("ap@alder.example",))
FEBRUARY = date(2026, 2, 20)
OWN = Rung(days_overdue=1, subject="Pay {total}", opening="Our own words.", closing="Thanks.")


class Office(PaperBooks):
    def __init__(self, *records, ladder=None, **customer):
        super().__init__()
        for record in (replace(ALDER, **customer), CollectionSettings(id="cst_1", ladder=ladder or Ladder()), *records):
            self.put(record)

    def due_before(self, day):
        return oldest_first(self.find(Invoice, due_on__lt=day), self.today)

    def do(self, action):
        return decide(self, Proposal(action=action, origin="person"))

    def on(self, day):
        """A run's chasing on that day. Gives the mail that left."""
        self.event("clock.moved")
        self.update(self.org, clock=date.fromisoformat(str(day)))
        promises_kept.track(self)
        for due in due_today.due_reminders(self, ladder_of(self), self.due_before):
            decide(self, due_today.proposal(due, self.today))
        return self.send()

    def send(self):
        return dispatch.release(self, self.find(Mail, status="queued"), "sent")

    def text(self, mail):
        return self.read_blob(mail.text_blob).decode()

    def calls(self):
        return [need.detail for need in due_today.due_calls(self, ladder_of(self), self.due_before)]


def credit(amount, number="CN-1"):
    days = dict.fromkeys(("issued_on", "posted_on", "open_since"), FEBRUARY)
    amounts = dict.fromkeys(("amount", "booked_amount", "open_amount"), amount)
    names = {"id": f"crn_{number}", "external_id": number, "number": number}
    return CreditNote(customer_id=ALDER.id, currency="USD", **names, **days, **amounts)


def leftover(amount):
    days = dict.fromkeys(("booked_on", "posted_on", "open_since"), FEBRUARY)
    fields = {"customer_id": ALDER.id, "currency": "USD", "amount": amount + 1, "unapplied_amount": amount}
    return Payment(id="pay_1", external_id="p", **fields, **days)


def test_a_reminder_gives_credit_unapplied_cash_and_the_net_balance():
    books = Office(invoice("A-1", 4_200_00), invoice("A-2", 99_00, "2026-04-01"), credit(400_00), leftover(25_00))
    (mail,) = books.on("2026-03-05")
    assert mail.subject == "A reminder from Larkspur Supply: $3,775.00 is overdue"
    assert (
        "Total overdue: $4,200.00\n\n"
        "Your account also shows:\n"
        "  Credit memo CN-1 of Feb 20, 2026: -$400.00\n"
        "  Your payment of Feb 20, 2026, not yet applied: -$25.00\n"
        "  Other open invoices: $99.00\n"
        "Net balance: $3,874.00\n"
        "To pay, after your credit: $3,775.00\n"
    ) in books.text(mail)


def test_a_customers_own_check_in_a_deposit_holds_its_reminder():
    deposit = replace(leftover(500_00), amount=500_00, customer_id=None, receipt_count=1)
    fields = {"booked_on": FEBRUARY, "currency": "USD", "amount": 500_00, "unapplied_amount": 500_00}
    check = Receipt(id="rcp_1", payment_id=deposit.id, customer_id=ALDER.id, **fields)
    assert Office(invoice("A-1", 4_200_00), deposit, check).on("2026-03-05") == []


def test_an_account_that_unexplained_cash_holds_is_not_gone_through_again_for_more_cash():
    unexplained = replace(leftover(500_00), amount=500_00)
    cash = [leftover(400_00), replace(unexplained, id="pay_2"), replace(unexplained, id="pay_3")]
    books = Office(invoice("A-1", 400_00), invoice("A-2", 900_00), *cash)
    held = covered(books, {ALDER.id: ALDER}, books.due_before(date.max))
    reasons = [(owed.number, money_id) for owed, _, money_id in held]
    assert reasons == [("A-1", "pay_1"), ("A-1", "pay_2"), ("A-2", "pay_2")]


def test_credit_that_holds_one_invoice_is_not_also_taken_off_another():
    books = Office(invoice("A-1", 400_00), invoice("A-2", 900_00), credit(400_00))
    (mail,) = books.on("2026-03-05")
    assert mail.invoice_ids == ("inv_A-2",) and "$900.00 is overdue" in mail.subject


@given(st.lists(st.integers(1, 5_000_00), max_size=4), st.lists(st.integers(1, 5_000_00), min_size=1, max_size=3))
def test_a_statements_lines_add_up_to_its_net_balance(owed, credits):
    invoices = (invoice(f"A-{at}", amount) for at, amount in enumerate(owed))
    books = Office(*invoices, *(credit(amount, f"CN-{at}") for at, amount in enumerate(credits)))
    books.do(SendStatement(customer_id=ALDER.id))
    lines = [line for line in books.text(books.send()[0]).splitlines() if line.startswith(("  ", "Net balance"))]
    *parts, net = (int(line.rpartition(": ")[2].translate(str.maketrans("", "", "$,."))) for line in lines)
    assert sum(parts) == net == sum(owed) - sum(credits) == accounts_of(books, [ALDER.id])[ALDER.id].net["USD"]


def test_a_mail_that_no_longer_gives_the_customers_credit_does_not_leave():
    books = Office(invoice("A-1", 4_200_00, "2026-02-01"))
    books.do(reminders.Remind(customer_id=ALDER.id))
    books.put(credit(20_00))
    assert books.send() == [] and "credit" in books.first(Mail).error


@pytest.mark.parametrize(
    ("records", "reminded"),
    [([invoice("A-1", 1_00)], False), ([invoice("A-1", 1_01)], True), ([invoice("A-1", 1_20), credit(30)], False)],
)
def test_nobody_is_reminded_of_a_dollar_or_less(records, reminded):
    books = Office(*records, ladder=Ladder(calls=(CallRung(days_overdue=1),)))
    assert (bool(books.on("2026-04-20")), bool(books.calls())) == (reminded, reminded)


def test_a_customer_is_written_to_in_its_language_and_never_in_two():
    german = Translation(language="de", subject="Bitte {total}", opening="Eigene Worte.", closing="Danke.")
    ladder, texts = Ladder(rungs=(replace(OWN, translations=(german,)),)), {}
    for language in (None, "de", "fr-CA"):
        books = Office(invoice("A-1", 1_204_17), ladder=ladder, language=language)
        texts[language] = " ".join(books.text(books.on("2026-03-05")[0]).split())
    assert (
        "Our own words." in texts[None]
        and "Eigene Worte. Rechnung A-1, fällig am 01.03.2026: 1.204,17 $" in texts["de"]
    )
    assert "Sauf erreur de notre part" in texts["fr-CA"] and "Compte client : Alderwood" in texts["fr-CA"]


def test_a_dispute_is_answered_in_the_customers_language():
    disputed = {"customer_id": ALDER.id, "invoice_id": "inv_A-1", "currency": "USD", "opened_on": FEBRUARY}
    books = Office(invoice("A-1"), Dispute(id="dsp_1", kind="price", **disputed), language="es")
    books.do(RequestEvidence(dispute_id="dsp_1")), books.do(AnswerDispute(dispute_id="dsp_1", credited=12_50))
    asked, answered = map(books.text, books.send())
    assert "Hemos tomado nota" in asked and "Le hemos abonado 12,50" in answered and " the " not in asked + answered


@pytest.mark.parametrize(("language", "said"), [("en", "kept back $30.00 for freight."), ("de", "wurden 30,00")])
def test_a_deduction_is_charged_back_in_the_customers_language(language, said):
    on = {"customer_id": ALDER.id, "invoice_id": "inv_A-1", "currency": "USD"}
    short = ShortPay(id="shp_1", payment_id="pay_1", amount=30_00, owed=90_00, reason="damage", paid_on=FEBRUARY, **on)
    claim = Dispute(id="dsp_1", kind="freight", short_pay_id=short.id, claimed_amount=30_00, opened_on=FEBRUARY, **on)
    books = Office(invoice("A-1", 30_00), short, claim, language=language)
    books.do(ChargeBack(dispute_id=claim.id))
    assert said in books.text(books.send()[0])


def test_the_one_contact_is_greeted_by_name():
    books = Office(invoice("A-1"), contacts=(Contact(name="Dana Reyes", email="ap@alder.example"),))
    assert books.text(books.on("2026-03-05")[0]).startswith("Account: Alderwood\n\nDear Dana Reyes,")


@pytest.mark.parametrize(("segment", "days"), [("RETAIL", [2, 9, 16]), ("key accounts", []), ("other", [4, 15])])
def test_a_segment_has_its_own_ladder(segment, days):
    own = SegmentLadder(segment="Retail", rungs=(OWN,), repeat_days=7), SegmentLadder(segment="Key accounts", rungs=())
    books = Office(invoice("A-1"), ladder=Ladder(segments=own), segment=segment)
    assert [day for day in range(2, 20) if books.on(date(2026, 3, day))] == days


@pytest.mark.parametrize(("days_before", "sent"), [(None, [(23, "overdue")]), (3, [(17, "soon"), (23, "overdue")])])
def test_a_courtesy_reminder_goes_once_and_only_where_it_is_turned_on(days_before, sent):
    books = Office(invoice("A-1", due="2026-03-20"), ladder=Ladder(days_before_due=days_before))
    mails = [mail for day in range(2, 26) for mail in books.on(date(2026, 3, day))]
    assert [(mail.sent_on.day, mail.subject.split()[-1]) for mail in mails] == sent


def test_a_customer_who_is_being_chased_gets_no_courtesy():
    books = Office(invoice("A-1"), invoice("A-2", due="2026-03-12"), ladder=Ladder(days_before_due=2))
    assert {mail.kind for day in range(2, 13) for mail in books.on(date(2026, 3, day))} == {"reminder"}


def test_a_call_rung_is_a_task_with_the_number_until_a_call_is_logged():
    ladder = Ladder(calls=(CallRung(days_overdue=10, note="Ask for a date."), CallRung(days_overdue=20)))
    books = Office(invoice("A-1"), ladder=ladder, contacts=(Contact(name="Dana", phone="555-0142"),))
    books.on("2026-03-10")
    assert books.calls() == []
    books.on("2026-03-11")
    assert books.calls() == ["Call Dana on 555-0142. $100.00 is overdue, the oldest since 2026-03-01. Ask for a date."]
    books.event("call.logged")
    books.put(Note(id="not_1", external_id="1", customer_id=ALDER.id, kind="call", dated_on=books.today, text="Rang"))
    assert books.calls() == []
    books.on("2026-03-21")
    assert len(books.calls()) == 1


def test_the_reminder_after_a_broken_promise_speaks_of_it_once_and_keeps_its_rung():
    books = Office(invoice("A-1"))
    books.on("2026-03-04")
    books.do(RecordPromise(customer_id=ALDER.id, invoice_ids=("inv_A-1",), promised_on=date(2026, 3, 17)))
    broken, final = (mail for day in range(30) for mail in books.on(date(2026, 3, 5) + timedelta(day)))
    assert broken.subject == "The payment that Larkspur Supply expected by Mar 17, 2026"
    assert "seriously overdue" in final.subject


@pytest.mark.parametrize(
    "agreed",
    [
        PlaceHold(customer_id=ALDER.id, until=date(2026, 3, 31)),
        RecordPromise(customer_id=ALDER.id, invoice_ids=("inv_R-1",), promised_on=date(2026, 3, 31)),
    ],
)
def test_what_a_parent_agrees_covers_only_the_branches_that_it_gets_mail_for(agreed):
    site = Customer(id="cus_site", external_id="site", name="Site", parent_id=ALDER.id)
    roof = Customer(id="cus_roof", external_id="roof", name="Roof", parent_id=site.id)
    west = Customer(id="cus_west", external_id="west", name="West", parent_id=ALDER.id, emails=("ap@west.example",))
    books = Office(site, roof, west, invoice("R-1", customer_id=roof.id), invoice("W-1", customer_id=west.id))
    books.do(agreed)
    assert [mail.customer_id for mail in books.on("2026-03-11")] == [west.id]
    with pytest.raises(Conflict, match="not Alderwood's"):
        books.do(replace(agreed, invoice_ids=("inv_W-1",)))


def test_a_plan_leaves_out_what_is_disputed():
    disputed = {"customer_id": ALDER.id, "invoice_id": "inv_A-2", "currency": "USD", "opened_on": FEBRUARY}
    books = Office(invoice("A-1", 300_00), invoice("A-2"), Dispute(id="dsp_1", kind="price", **disputed))
    plan = AgreePlan(customer_id=ALDER.id, invoice_ids=("inv_A-2",), instalments=3, first_on=date(2026, 3, 9))
    with pytest.raises(Conflict, match="disputed"):
        books.do(plan)
    assert "leaving out the disputed A-2" in books.do(replace(plan, invoice_ids=("inv_A-1", "inv_A-2"))).summary
    assert (books.first(Plan).invoice_ids, books.first(Plan).amount) == (("inv_A-1",), 300_00)


def test_approving_new_wording_undoes_no_later_change():
    at_once, waits = ChangeLadder.toward(Ladder(rungs=(OWN,), until_hour=16), Ladder())
    assert (at_once.only, waits.only) == (("until_hour",), ("rungs",))
    assert waits.applied_to(Ladder(daily_cap=5)) == Ladder(rungs=(OWN,), daily_cap=5)


@pytest.mark.parametrize(
    "ladder",
    [
        Ladder(segments=(SegmentLadder(segment="a"), SegmentLadder(segment="A "))),
        Ladder(calls=(CallRung(days_overdue=9), CallRung(days_overdue=9))),
        Ladder(segments=(SegmentLadder(segment="a", rungs=(replace(OWN, closing="By {promised_on}"),)),)),
    ],
)
def test_a_ladder_that_makes_no_sense_is_refused(ladder):
    with pytest.raises(Invalid):
        ladder.check()


@pytest.mark.parametrize(("reverses_id", "status"), [("alc_1", "broken"), (None, "kept")])
def test_an_undone_payment_breaks_a_kept_promise_and_a_raised_invoice_does_not(reverses_id, status):
    books = Office(owed := invoice("A-1"))
    books.do(RecordPromise(customer_id=ALDER.id, invoice_ids=(owed.id,), promised_on=date(2026, 3, 17)))
    paid = books.update(owed, open_amount=0)
    books.on("2026-03-17")
    raised = {"kind": "cash", "posted_on": books.today, "currency": "USD", "amount": -50_00}
    books.put(Allocation(id="alc_2", invoice_id=owed.id, reverses_id=reverses_id, **raised))
    books.update(paid, open_amount=50_00)
    books.on("2026-03-25")
    assert [promise.status for promise in books.find(Promise)] == [status]
