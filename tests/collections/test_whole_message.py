"""A mail is handled only when all of it is accounted for, and nothing is conceded while it waits."""

import pytest

from settle.books.decisions import Decision
from settle.books.receivables import Remittance
from settle.collections.records import NO_END, Hold, Promise
from settle.collections.rules.inbox.suggestions import suggestions_for
from settle.disputes.records import Dispute
from settle.disputes.rules.correspondence import waiting_for_a_reader
from settle.invoices.records import Plan
from settle.mail.rules.outbox import Mail
from tests.support.mailroom import Mailroom

HANDLED = {
    "promise": ("We will pay INV-7101 on March 20.", {}),
    "advice": ("Payment sent today for:\nINV-7101 $1,177.00\nTotal $1,177.00", {}),
    "away note": ("I am on leave until Monday.", {}),
    "automatic reply": ("I am on leave until Monday.", {"Auto_Submitted": "auto-replied"}),
    "copy": ("Please send a copy of INV-7101.", {}),
    "plan": ("Could we pay in three monthly instalments?", {}),
    "dispute": ("12 cartons on INV-7101 arrived crushed.", {}),
    "thanks": ("Thanks, noted.", {}),
}
MORE = ["Please write off the rest.", "We are shutting up shop.", "The firm changed hands.", "Nous fermons boutique."]


@pytest.mark.parametrize("kind", HANDLED)
def test_one_more_sentence_sends_any_mail_to_a_person_with_nothing_sent_or_agreed(kind):
    text, headers = HANDLED[kind]
    assert Mailroom().read(text, **headers).status in ("handled", "ignored")
    for whole in (form.format(text, more) for more in MORE for form in ("{} {}", "{}\n\nRegards,\nDana\n\n{}")):
        room = Mailroom()
        assert room.read(whole, **headers).status == "waiting", whole
        assert not any(room.books.find(record) for record in (Promise, Plan, Hold, Mail))


def test_an_advice_is_still_kept_when_its_mail_says_more():
    room = Mailroom()
    room.read(f"{HANDLED['advice'][0]}\nPlease write off the remaining $23.00.")
    assert [advice.amount for advice in room.books.find(Remittance)] == [1_177_00] and len(room.work()) == 1


def test_a_refusal_of_one_request_holds_back_the_others():
    room = Mailroom()
    message = room.read("Could we pay INV-7101 in two instalments? We will pay INV-7102 on December 1.")
    assert message.status == "waiting" and room.books.find(Plan) == []


@pytest.mark.parametrize(
    "text",
    [
        "On INV-7101, 12 cartons were damaged and 5 were missing.",
        "INV-7101: 12 damaged 5 missing",
        "12 cartons on INV-7101 were crushed and 5 were leaking.",
        "12 cartons on INV-7101 were crushed. The order was short by 5.",
        "12 cartons on INV-7101 were crushed, and the rest went walkabout.",
        "The goods on INV-7101 were damaged and we were overcharged.",
    ],
)
def test_a_second_claim_leaves_the_dispute_for_a_person_to_judge(text):
    room = Mailroom()
    assert room.read(text).status == "waiting"
    disputes = room.books.find(Dispute)
    assert [(dispute.kind, dispute.claimed_quantity) for dispute in disputes] == [("other", None)]
    assert waiting_for_a_reader(room.books, disputes) == {disputes[0].id}


@pytest.mark.parametrize(
    ("later", "options", "waits"),
    [
        ("There is more to say about INV-7101.", {}, True),
        ("There is more to say.", {}, True),
        ("There is more to say about INV-7102.", {}, False),
        ("There is more to say about INV-7101.", {"dmarc": "none"}, False),
    ],
)
def test_a_dispute_waits_for_any_true_mail_that_may_bear_on_it(later, options, waits):
    room = Mailroom()
    room.read(HANDLED["dispute"][0]), room.read(later, **options)
    assert bool(waiting_for_a_reader(room.books, room.books.find(Dispute))) == waits


@pytest.mark.parametrize(
    ("text", "options", "held"),
    [
        ("We have filed for Chapter 11.", {}, True),
        ("I am away. Our solicitor will contact you.", {"Auto_Submitted": "auto-replied"}, True),
        ("We are in liquidation, and our bank details have changed.", {}, True),
        ("See attached.", {"files": [("notice.txt", b"A liquidator has been appointed.")]}, True),
        ("Thanks.\n\nDana\nAlderwood Ltd (in administration)", {}, True),
        ("We have entered administration. Please contact the administrators.", {}, True),
        ("The company is in examinership.", {}, True),
        ("Smith and Jones were appointed as joint administrators.", {}, True),
        ("We have filed a notice of intention to appoint administrators.", {}, True),
        ("We are under external administration.", {}, True),
        ("The receivers have been called in.", {}, True),
        ("We are in receivership.", {}, True),
        ("We filed Chapter 7.", {}, True),
        ("We filed Ch. 11 last week.", {}, True),
        ("We entered a C.V.A. last week.", {}, True),
        ("The company has been dissolved.", {}, True),
        ("Thanks.\n\nRegards,\nDana\n\nP.S. We are no longer trading.", {}, True),
        ("I work in administration and will pass this on.", {}, False),
        ("Our system administrator appointed a new approver.", {}, False),
        ("The IVA on this invoice is wrong.", {}, False),
        ("We made an assignment for the benefit of creditors.", {}, True),
        ("Wir haben Insolvenz angemeldet.", {}, True),
        ("La société est en cessation de paiements.", {}, True),
        ("La empresa está en concurso de acreedores.", {}, True),
        ("Thanks, noted.\n\nRegards,\nAnne Pike\nTreasurer and Trustee", {}, False),
        ("Thanks, noted.\n\nNothing in this email is legal advice.", {}, False),
        ("We have filed for Chapter 11.", {"dmarc": "none"}, False),
        ("We have filed for Chapter 11.", {"dmarc": "fail"}, False),
        ("Thanks.", {"subject": "Re: Last notice before legal action"}, False),
        ("Our legal name has changed.", {}, False),
        ("Thanks, noted.\n\nRegards,\nDana Reyes\nLegal Counsel\n1 Crown Court, Leeds", {}, False),
    ],
)
def test_only_an_authenticated_contacts_word_of_insolvency_or_lawyers_stops_reminders(text, options, held):
    room = Mailroom()
    room.read(text, **options), room.read(f"{text} ", **options)
    assert [hold.until for hold in room.books.find(Hold)] == [NO_END] * held


@pytest.mark.parametrize(
    ("kind", "file", "status"),
    [("promise", "letter.docx", "waiting"), ("promise", "logo.png", "handled"), ("dispute", "IMG_1.jpg", "handled")],
)
def test_an_attachment_that_nobody_read_needs_a_person(kind, file, status):
    assert Mailroom().read(HANDLED[kind][0], files=[(file, b"\0")]).status == status


def test_wrapping_in_quoted_history_raises_no_alarm():
    room = Mailroom()
    earlier = "Thanks.\n\nRegards,\nDana\nOur bank details: 20-00-00 55779911\n\n"
    earlier += "This is confidential. If it was not meant for you, disregard the above."
    room.read(f"{HANDLED['promise'][0]}\n\nFrom: ap@alder.example\nSent: Monday\nTo: AR\n\n{earlier}")
    assert [decision.action for decision in room.books.find(Decision)] == ["record_promise"]


@pytest.mark.parametrize(
    ("text", "first"),
    [
        ("We'll try for the 20th on INV-7101.", ("record_promise", "A", "2026-03-20", None)),
        ("Maybe half of 7102 on Friday.", ("record_promise", "B", "2026-03-13", 415_25)),
        ("We could stretch to $500 on March 24.", ("record_promise", "AB", "2026-03-24", 500_00)),
        ("Paid INV-7101. Please write off the remaining $23.00.", ("write_off", "A", None, 23_00)),
        ("Some kind of payment plan would help us.", ("payment_plan", "AB", "2026-03-17", None)),
        ("Shoot over a copy of 7103, would you?", ("reissue", "C", None, None)),
        ("Die Ware aus INV-7102 war kaputt.", ("open_dispute", "B", None, None)),
    ],
)
def test_the_likeliest_step_is_filled_in_from_the_mail(text, first):
    room = Mailroom()
    steps = suggestions_for("Re: your reminder", text, room.setting(room.read(text)))
    found = [
        (step.action, "".join(key[-1] for key in step.invoice_ids), step.on and str(step.on), step.amount)
        for step in steps
    ]
    assert first in found[:2] and (first == found[0] or first[0] == "write_off")


@pytest.mark.parametrize(
    ("text", "why"),
    [
        ("We will pay the interest on March 20.", "in words that Settle is not sure of"),
        ("I will send the statement.", "may not be asking for it"),
        ("Please resend INV-7101. The address is old.", "to be changed"),
        ("We hope so. We will pay on March 20.", "not firmly"),
        ("We will pay on March 20. But not really.", "then qualifies it"),
        ("We will pay part on March 20.", "part of what is owed"),
        ("We will pay on 4/5.", "no one clear date"),
        ("We will pay 600 on March 20.", "neither a date, a balance"),
        ("We will pay one invoice on March 20.", "without saying which"),
        ("We will pay $9,000.00 on March 20.", "not what is open"),
        ("Were the goods on INV-7101 damaged?", "may not be disputing"),
        ("INV-7101 might be a duplicate.", "does not yet claim"),
        ("The address on INV-7101 is wrong.", "to be changed"),
        ("Our warehouse was damaged.", "may not be with our goods"),
        ("The goods were damaged.", "not clearly one invoice"),
        ("It is two payments.", "may not be asking for them"),
        ("Could we pay $500.00 in two installments?", "terms that a person should set"),
    ],
)
def test_each_doubt_is_given_as_the_reason(text, why):
    room = Mailroom()
    room.read(text)
    assert why in room.work()[0].detail
