from datetime import date

from settle.audit.service.verification import verify_org
from settle.cash.records import Belief
from tests.support.cash import ALDER, invoices, unapply


def pay(org, number, customer, amount, payer, narration="", paid=None):
    org.invoice(number, customer, amount)
    org.payment(number, paid or amount, payer, narration)
    org.run()
    return org.applied(number)


def test_a_payer_is_learned_from_references_on_a_rail_with_no_labels(paper):
    rail = "Innbetaling {} fra Oakmont Holdings mottatt melding {}"
    assert pay(paper, "INV-7301", "alder", 1_204_17, "", rail.format(55102, "INV-7301"))
    (belief,) = paper.all("beliefs")
    assert (belief["source"], belief["payment_id"]) == ("payment", paper.one("payments", "INV-7301")["id"])
    assert pay(paper, "INV-7302", "alder", 877_45, "", rail.format(61990, ""))
    assert not pay(paper, "INV-7303", "alder", 96_21, "", rail.replace("Oakmont", "Elmtree").format(1, ""))


def test_undoing_or_retracting_unlearns(org):
    pay(org, "INV-7301", "alder", 1_204_17, "OAKMONT HOLDINGS", "INV-7301")
    pay(org, "INV-7302", "birch", 877_45, "ELMTREE PARTNERS", "INV-7302")
    unapply(org, "INV-7301")
    (belief,) = org.all("beliefs")
    org.post(f"/beliefs/{belief['id']}/retract", reason="Sold")
    assert not pay(org, "INV-7303", "alder", 96_21, "OAKMONT HOLDINGS")
    assert not pay(org, "INV-7304", "birch", 55_31, "ELMTREE PARTNERS")


def test_an_intermediary_is_never_learned_as_a_customer(paper):
    pay(paper, "INV-7301", "alder", 1_204_17, "BILL.COM", "RECEIVABLE 016KQZTRW INV-7301")
    pay(paper, "INV-7302", "alder", 877_45, "PAYWAVE", "OBO Alderwood Machine Works INV-7302")
    for number, payer in (("INV-7310", "AVIDPAY CLEARINGHOUSE"), ("INV-7320", "TELLER DEPOSIT")):
        assert pay(paper, number, "birch", 310_17, payer, number)
        assert not pay(paper, f"{number}0", "birch", 411_19, payer)
        paper.allocate(f"{number}0", {f"{number}0": 411_19})
    assert not pay(paper, "INV-7303", "alder", 96_21, "BILL.COM", "RECEIVABLE 016ABCDEF")
    assert not pay(paper, "INV-7304", "alder", 55_31, "PAYWAVE")


def test_a_company_that_pays_through_a_service_is_learned_but_not_a_lockboxs_bank(paper):
    assert pay(paper, "INV-7301", "alder", 1_204_17, "ELM GROUP LLC COUPA PAY CCD", "INV-7301")
    assert pay(paper, "INV-7302", "alder", 877_45, "ELM GROUP LLC COUPA PAY CCD")
    assert not pay(paper, "INV-7303", "alder", 96_21, "OAK GROUP LLC COUPA PAY CCD")
    assert pay(paper, "INV-7310", "birch", 310_17, "FIRST HARBOR CORP LOCKBOX", "INV-7310")
    assert not pay(paper, "INV-7311", "birch", 411_19, "FIRST HARBOR CORP LOCKBOX")


def test_a_payer_seen_for_two_customers_identifies_neither(paper):
    pay(paper, "INV-7301", "alder", 1_204_17, "OAKMONT BOOKKEEPING", "INV-7301")
    assert not pay(paper, "INV-7302", "birch", 877_45, "OAKMONT BOOKKEEPING", "INV-7302")
    paper.allocate("INV-7302", {"INV-7302": 877_45})
    assert not pay(paper, "INV-7303", "alder", 96_21, "OAKMONT BOOKKEEPING")
    assert pay(paper, "INV-7304", "birch", 55_31, "OAKMONT BOOKKEEPING", "INV-7304")


def test_a_match_on_the_amount_teaches_nothing_and_nor_does_anything_with_learning_off(paper):
    assert pay(paper, "INV-7301", "alder", 1_204_17, "", f"ORIG CO NAME:{ALDER} ORIG ID:9000417263")
    paper.settings(learning=False)
    assert pay(paper, "INV-7302", "alder", 877_45, "OAKMONT HOLDINGS", "INV-7302")
    assert paper.all("beliefs") == []


def test_a_standing_fee_explains_a_later_payment_that_names_nothing(paper):
    assert not pay(paper, "INV-7301", "alder", 1_204_17, ALDER, paid=1_179_17)
    paper.allocate("INV-7301", {"INV-7301": 1_179_17})
    assert pay(paper, "INV-7302", "alder", 2_877_45, ALDER, paid=2_852_45) == {"INV-7302": 2_852_45}


def test_how_old_invoices_are_when_paid_tells_equal_ones_apart(paper):
    for month in range(1, 5):
        paper.invoice(f"INV-730{month}", "alder", 499_00, due=f"2026-0{month + 2}-01")
    for month in range(1, 4):
        paper.payment(f"p{month}", 499_00, ALDER, on=f"2026-0{month + 2}-05")
        paper.run(f"2026-0{month + 2}-05")
        if month < 3:
            paper.allocate(f"p{month}", {f"INV-730{month}": 499_00})
    assert paper.applied("p3") == {"INV-7303": 499_00}


def test_old_references_are_passed_over_once_a_person_has_but_never_for_a_double_payment(paper):
    invoices(paper, "alder", {"INV-7301": 1_204_17, "INV-8455": 877_45, "INV-9120": 96_21, "INV-9688": 1_204_17})
    for key, amount in (("first", 1_204_17), ("second", 877_45)):
        paper.payment(key, amount, ALDER, "INV-7301")
    paper.run()
    paper.allocate("second", {"INV-8455": 877_45})
    paper.payment("third", 96_21, ALDER, "INV-7301")
    paper.payment("double", 1_204_17, ALDER, "INV-7301")
    paper.run()
    assert (paper.applied("third"), paper.applied("double")) == ({"INV-9120": 96_21}, {})


def test_the_verifier_fails_on_a_belief_with_nothing_behind_it(org):
    org.tampered = True
    with org.writing() as books:
        books.event("belief.planted")
        made_up = {"kind": "payer", "key": "name:X", "text": "X", "payment_id": "pay_1", "decision_id": "dec_1"}
        belief = books.put(Belief(id=books.new_id(Belief), source="verdict", learned_on=date(2026, 3, 1), **made_up))
    (failed,) = [check for check in verify_org(org.database, org.id).checks if not check.ok]
    assert (failed.name, failed.record_id) == ("memory", belief.id)
