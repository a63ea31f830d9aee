"""A remark on why an invoice was paid short goes with its deduction, and anything more still goes to a person."""

import pytest

from tests.support.detail import ALDER
from tests.support.mail import write

ROWS = "ACH went out today.\n\nInvoice\tAmount\n7101\t$1,200.00\n7102\t$790.25\nTotal\t$1,990.25\n\n"
TYPED = "You should see our ACH for $1,990.25 tomorrow.\n\nInv 7101 - $1,200.00\nInv 7102 - $790.25 {}"
RECORDS = "Total paid: $1,990.25\n\nBill: 7101\nPaid: $1,200.00\n{}\nBill: 7102\nPaid: $790.25\n{}\n\nThank you."


@pytest.mark.parametrize(
    ("text", "code"),
    [
        (
            f"{ROWS}7102 is $40.25 less for the freight, we collected it ourselves.",
            "7102 is $40.25 less for the freight",
        ),
        (TYPED.format("(billed $830.50, we don't pay freight)"), "we don't pay freight"),
        (TYPED.format("\tshort paid $40.25, freight was prepaid"), "short paid $40.25, freight was prepaid"),
        (f"{ROWS}See you soon. The delivery charge on 7102 was not approved.", "The delivery charge on 7102"),
        (
            "We paid 7101 ($1,200.00) and 7102 ($790.25) by ACH. 7102 is $40.25 less as we get free delivery.",
            "7102 is $40.25",
        ),
        (f"{ROWS}Invoice 7102: freight charge not on purchase order.", "Invoice 7102: freight"),
        (
            "Paid 7101 $1,200.00\nPaid 7102 $790.25\nTotal $1,990.25\n\nWe took $40.25 off 7102 for the freight.",
            "We took",
        ),
        (f"{ROWS}We took $40.25 off for freight.", "We took $40.25 off for freight."),
        (f"{ROWS}The delivery charge on 7101 was not approved.", None),
        (RECORDS.format("", "Note: Freight not agreed"), "Freight not agreed"),
        (RECORDS.format("Note: Freight not agreed\n", ""), None),  # that invoice was paid in full
        (RECORDS.format("", "Note: freight deducted, we are closing this store"), None),
        (f"{ROWS}7102 is $40.25 less for the freight, send us a corrected invoice.", None),
        (f"{ROWS}7102 freight was wrong; resend the invoice.", None),
        (f"{ROWS}7102 was damaged, need a replacement.", None),
        (f"{ROWS}7102 is $45.00 less for the freight.", None),
        (f"{ROWS}7102 is $40.25 less for the freight, can you send the waybill?", None),
        (f"{ROWS}7102 is $40.25 less for now, since our bank has frozen the account.", None),
    ],
)
def test_a_remark_on_a_short_pay_is_met_once_on_its_deduction(org, text, code):
    org.invoice("7101", "alder", 1_200_00, due="2026-02-10")
    org.invoice("7102", "alder", 830_50, due="2026-02-10")
    write(org, text, subject="Remittance advice")
    org.payment("p", 1_990_25, ALDER, "ACH CREDIT")
    org.run()
    assert org.applied("p") == {"7101": 1_200_00, "7102": 790_25}
    assert bool(org.work("mail")) == (code is None)
    deductions = [(found["kind"], found["code"][: len(code or "")]) for found in org.all("disputes")]
    assert deductions == ([("freight", code)] if code else [])


def test_what_follows_a_remark_is_still_read_by_a_person(org):
    org.invoice("7101", "alder", 1_200_00, due="2026-02-10")
    org.invoice("7102", "alder", 830_50, due="2026-02-10")
    write(org, f"{ROWS}7102 is $40.25 less for the freight. We are moving in May.", subject="Remittance advice")
    org.run()
    assert len(org.work("mail")) == 1


@pytest.mark.parametrize(
    ("text", "is_read"),
    [
        ("Breakdown on our ACH:\n\n#7102\t790.25  short pd 40.25 frt - it was over the minimum\nTotal\t$790.25", True),
        (
            "ACH hits 3/2:\n\n7102 ... 830.50\n  less freight on 7102 (we picked up) ... (40.25)\n\nNet sent $790.25",
            True,
        ),
        ("Payment sent today.\n\n7102 830.50\nless freight 40.25\n\nTotal $790.25", True),
        ("Payment sent today.\n\n7102 830.50\nless freight 45.00\n\nTotal $790.25", False),
    ],
)
def test_a_typed_list_with_a_deduction_and_a_total_is_an_advice(org, text, is_read):
    org.invoice("7102", "alder", 830_50, due="2026-02-10")
    write(org, text, subject="This week")
    org.payment("p", 790_25, ALDER, "ACH CREDIT")
    org.run()
    assert bool(org.work("mail")) != is_read
    assert [found["kind"] for found in org.all("disputes")] == ["freight"] * is_read


def test_a_remark_goes_before_words_that_only_describe_the_goods(org):
    org.invoice("7102", "alder", 830_50, due="2026-02-10")
    rows = "Invoice\tFor\tBilled\tPaid\n7102\tcorner board\t$830.50\t$790.25\nTotal\t\t\t$790.25"
    write(org, f"{rows}\n\nThe $40.25 difference on 7102 is the delivery charge.", subject="Remittance advice")
    org.payment("p", 790_25, ALDER, "ACH CREDIT")
    org.run()
    assert org.work("mail") == [] and [found["kind"] for found in org.all("disputes")] == ["freight"]
