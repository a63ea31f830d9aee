"""The text that comes with an advice goes to a person only if it says more than that a payment was made."""

import json
from datetime import date
from pathlib import Path

import pytest

from settle.books.receivables import RemittanceLine
from settle.collections.rules.replies import notices
from settle.collections.rules.replies.advice import ProseAdvice
from settle.collections.rules.replies.alarms import alarm
from settle.collections.rules.replies.cover_notes import EarlierNote, beyond_advice, wording
from settle.collections.rules.replies.other_money import sentences_on_other_money
from settle.collections.rules.replies.readings import Setting
from settle.mail.rules.wrapping import message_in
from tests.support.detail import ALDER, detail
from tests.support.letters import invoice

POLISH = "W załączeniu przesyłamy awizo płatności numer {}."


@pytest.mark.parametrize(
    ("note", "for_a_person"),
    [
        ("Details are in the enclosed file. This mailbox is not monitored.", False),
        ("Questions? Contact Accounts Payable.", False),
        ("The table below lists the items covered. No action is required.", False),
        ("Please review it and contact us with any questions.", False),
        ("Bonjour,\nVeuillez trouver ci-joint notre avis de virement du 4 mars 2026.", False),
        ("Sehr geehrte Damen und Herren,\nanbei erhalten Sie unser Zahlungsavis.", False),
        ("Adjuntamos el detalle de la transferencia realizada hoy.", False),
        ("Nous avons réglé les factures, mais la livraison est incomplète.", True),
        ("Wir haben die Rechnung nicht bezahlt.", True),
        ("Anbei unser Avis mit der Reklamation.", True),
        ("¿Han recibido el pago?", True),
        ("This is not a check. Non-negotiable.", False),
        ("This is not a check that we can honor.", True),
        (POLISH.format(1), True),
    ],
)
def test_a_note_passes_only_if_it_is_routine_in_a_language_that_settle_knows(note, for_a_person):
    assert bool(beyond_advice(note)) == for_a_person


@pytest.mark.parametrize(
    ("note", "for_a_person"),
    [
        ("ACH for $830.50 goes out on 03/04/2026. Please apply as follows:", False),
        ("Your payment stub is attached.", False),
        ("These were in Friday's ACH run, should hit your bank 3/3.", False),
        ("You should see the wire tomorrow for $830.50.", False),
        ("The balance should hit your account tomorrow.", True),
        ("Another check should arrive tomorrow.", True),
        ("Our debit memo should arrive tomorrow.", True),
        ("You should see the wire on 3/20.", True),
        ("You should see a wire tomorrow for $400.00.", True),
        ("It should hit your account tomorrow if our lender agrees.", True),
        ("Please find attached the payment voucher.", False),
        ("Items are in the attached workbook.", False),
        ("The workbook lists the invoices and any claims taken.", False),
        ("This week's list is attached.", False),
        ("The attached shows the damaged pallets.", True),
        ("Remittance attached, kindly reopen ordering.", True),
        ("Our new address is in the attachment.", True),
        ("The remittance is wrong.", True),
        ("Please sign the attached.", True),
        ("Please Cancel Our Account With Acme Inc", True),
        ("Goods Damaged", True),
        ("We have paid $830.50 for invoice 7101.", False),
        ("We have paid $500.00 for invoice 7101.", True),
        ("No more money will be sent.", True),
        ("It was sent by wire in error.", True),
        ("If you received this in error, please delete it.", False),
        ("Please allow two business days for the reversal to appear on your bank statement.", True),
        ("This payment is issued by the receiver of Alder Tool Company.", True),
        ("We don't recognize these charges:", True),
        ("Did you get it", True),
        ("By means of this note we inform you that our registered office has relocated.", True),
        ("Reason codes:\n  QT  Quantity short at check-in\n  DG  Goods damaged", False),
        ("Hi Dana call me!", True),
        ("Next payment: March 30", True),
        ("This pays invoice 7101.", False),
        ("This pays invoice 7102.", True),
        ("Codes: 011 cost difference, 024 carton shortage, 030 concealed damage.", False),
        ("RSN: 024=SHORT SHIP  OC=OVERCHARGE", False),
        ("Disputes must be filed in the vendor portal within 60 days.", False),
        ("Backup for deductions is on the vendor portal.", False),
        ("Send disputes to Vendor Relations within 60 days.", False),
        ("Your claims on the portal were rejected.", True),
        ("Deductions will be taken within 30 days.", True),
        ("Payment is enclosed under protest and with all rights reserved.", True),
        ("12 pallets damaged, 30 cartons missing.", True),
        ("Claims for our damaged goods must be settled within 10 days.", True),
        ("ACH for $900.00 goes out on 03/04/2026.", True),
        ("ACH for $830.50 goes out on 03/04/2026. The rest goes out on 04/04/2026.", True),
        ("We will pay $830.50 monthly.", True),
        ("This payment of $830.50 is final.", True),
        ("Your payment stub is attached. Our warehouse has moved.", True),
    ],
)
def test_a_sentence_that_the_advice_in_hand_accounts_for_needs_nobody(note, for_a_person):
    advice = ProseAdvice(currency="USD", amount=830_50, lines=(RemittanceLine(number="7101", reason="024"),))
    other_money = sentences_on_other_money(
        note, [advice], Setting(written_on=date(2026, 3, 2), invoices=[invoice("7101"), invoice("7102")])
    )
    assert bool(beyond_advice(note) or other_money) == for_a_person


@pytest.mark.parametrize(
    ("note", "asks"),
    [
        ("Please waive the fee.", True),
        ("We ask for a waiver of interest.", True),
        ("Lien waivers are enclosed.", False),
        ("We request a waiver.", True),
        ("Acceptance waives all lien rights.", False),
    ],
)
def test_only_waiving_what_is_owed_asks_for_money(note, asks):
    assert bool(alarm(note, in_a_form=True)) == asks


def test_a_note_that_came_with_two_earlier_advices_is_a_form_letter():
    earlier = [EarlierNote(wording(f"Dzień dobry\n{POLISH.format(number)}")) for number in (551, 608)]
    assert beyond_advice(POLISH.format(733), earlier[:1]) and not beyond_advice(POLISH.format(733), earlier)
    assert beyond_advice(f"{POLISH.format(733)} Towar dotarł uszkodzony.", earlier)


def test_a_form_letter_is_the_same_whatever_day_it_names():
    note = "Zrobiliśmy przelew, dotrze do Państwa w {}."
    assert not beyond_advice(note.format("Friday"), [EarlierNote(wording(note.format(day))) for day in ("Mon", "Tue")])


def test_an_impersonal_english_sentence_that_a_person_was_shown_once_is_a_form_letter():
    form, own = "This payment was raised in the Northern division.", "We raised this payment under protest."
    assert beyond_advice(form) and not beyond_advice(form, [EarlierNote(wording(form))])
    assert beyond_advice(own, [EarlierNote(wording(own))])


def test_a_long_sentence_that_another_customer_sent_word_for_word_is_a_form_letter():
    note = "{} przesyła w załączeniu awizo płatności za poniższe faktury."
    earlier = [EarlierNote(wording(note.format("Birchfield Dairy"), "Birchfield Dairy"), is_the_senders=False)]
    assert not beyond_advice(note.format(ALDER), earlier, ALDER)
    assert beyond_advice(note.format(ALDER), [earlier[0]._replace(is_the_senders=True)], ALDER)


@pytest.mark.parametrize(
    ("note", "for_a_person"),
    [
        ("Could you send us a statement?", True),
        ("We dispute the freight on these invoices.", True),
        ("Invoice 7101 is disputed for its price this time.", True),
        ("Deductions must be disputed within 90 days through the portal.", False),
    ],
)
def test_a_customers_own_request_is_read_however_often_it_comes(note, for_a_person):
    assert bool(beyond_advice(note, [EarlierNote(wording(note))] * 3)) == for_a_person


@pytest.mark.parametrize(
    ("words", "understood"),
    [(f"{ALDER} hat Ihnen eine Zahlung gesendet.", True), (f"{ALDER} widerspricht dieser Zahlung.", False)],
)
def test_a_notice_in_another_language_waits_quietly_only_if_it_is_understood(words, understood):
    found = detail(f"{words}\n7101   1.200,00\n7102   830,50\nSumme   2.030,50")
    assert notices.only_tells_of_a_payment(found, "", words)
    assert notices.is_understood(found, "", words, ALDER) == understood


@pytest.mark.parametrize(
    "note", ["Remittance attached. Please send us a catalog.", "Check attached. Please sign the waiver."]
)
def test_a_note_on_an_attached_payment_is_no_banner(note):
    assert beyond_advice(message_in(note))


def test_few_held_out_notes_are_misjudged():
    """A model wrote and labelled them. They are not among the sentences that the weights are fitted to: keep it so."""
    notes = json.loads(Path(__file__).with_name("held_out_notes.json").read_text())
    asked = {
        label: sum(bool(beyond_advice(message_in(note), sender="Alder Machine Inc")) for note in its) / len(its)
        for label, its in notes.items()
    }
    assert asked["routine"] < 0.1 and asked["needs_a_person"] >= 0.98
