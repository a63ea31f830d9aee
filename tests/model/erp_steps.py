"""The ERP: its agings, and the entries that are posted in it."""

import csv
import io
from decimal import Decimal

from settle.books.receivables import Payment, Receipt
from settle.books.work import WorkItem
from tests.model.model import NEVER, Invoice
from tests.model.office import OPENING, STRIDE, NotNow
from tests.support import files


def upload_aging(office, as_of, rows):
    lines = [
        "A/R Aging Detail",
        f"As of {as_of}",
        "Date,Transaction Type,Num,Customer,Due Date,Amount,Open Balance",
    ]
    for on, number, name, face, left in rows:
        lines.append(f"{on},Invoice,{number},{name},2027-06-30,{files.decimal(face)},{files.decimal(left)}")
    lines += [f"TOTAL,,,,,,{files.decimal(sum(row[-1] for row in rows))}"]
    return office.load("\n".join(lines) + "\n", kind="invoices", confirm="true")


def load_opening(office):
    if office.opening:
        raise NotNow
    issued = OPENING - STRIDE
    office.opening = upload_aging(office, OPENING, [(issued, *row, row[-1]) for row in office.opening_rows])["id"]
    booked_on = max(issued, office.model.first_open)
    office.model.reload(
        [Invoice(n, name, issued, amount, booked_on, office.opening) for n, name, amount in office.opening_rows]
    )


def reverse_opening(office):
    if office.agings or not office.opening:
        raise NotNow
    office.org.post(f"/imports/{office.opening}/reverse", reason="The wrong company")
    office.org.settle()
    for invoice in [invoice for invoice in office.model.invoices if invoice.file == office.opening]:
        office.model.forget_invoice(invoice)
    office.opening = None


def download_file(office):
    """While the ERP hears of cash in no other way, the files together hold each known payer's receipt whole."""
    text = office.org.request("POST", "/postings/file", json={}).content.decode("utf-8-sig")
    rows = [row for row in csv.DictReader(io.StringIO(text)) if row["Receipt Total"]]
    office.cash_in_files += sum(int(Decimal(row["Amount"]) * 100) for row in rows)
    with office.org.session() as session:
        known = {receipt.id for kind in (Payment, Receipt) for receipt in session.find(kind, customer_id__ne=None)}
        asked = {
            item.subject_id or item.payment_id
            for item in session.find(WorkItem, kind="cash", status="open")
            if item.data["cause"] == "conflict"
        }
    model = office.model
    applied = sum(use.amount for use in model.uses if use.kind == "cash" and use.until == NEVER)
    refunded = sum(use.amount for use in model.uses if use.kind == "refund" and use.line.id in known)
    on_account = sum(model.left(line) for line in model.lines if line.id in known)
    may_wait = sum(model.left(line) for line in model.lines if line.id in known & asked)  # for a person's answer
    assert not office.only_by_file or 0 <= applied + refunded + on_account - office.cash_in_files <= may_wait


def mark_posted(office):
    if office.only_by_file:
        download_file(office)
    number = office.pick(number for _, number in office.waiting())
    entries = [entry for entry, its_number in office.waiting() if its_number == number]
    office.org.post("/postings/mark-posted", ids=[entry.id for entry in entries])
    for entry in entries:
        office.erp.append((number, entry.posted_on, entry.unconfirmed))
        office.model.told[number] += entry.unconfirmed


def erp_rows(office, as_of, more=()):
    if not office.opening or office.has_credit_notes:
        raise NotNow
    rows, ledger = [], [*office.erp, *more]
    for invoice in office.model.invoices:
        posted = sum(amount for number, on, amount in ledger if number == invoice.number and on <= as_of)
        if not 0 <= posted <= invoice.amount:
            raise NotNow  # the ERP would show credit on account, which the model does not have
        if invoice.issued_on == as_of and posted == invoice.amount and more:
            raise NotNow  # one raised on the aging's own day may be missing only because the export came first
        if invoice.issued_on <= as_of and invoice.voided_on == NEVER and posted < invoice.amount:
            name = office.model.merged.get(invoice.customer, invoice.customer)
            rows.append((invoice.issued_on, invoice.number, name, invoice.amount, invoice.amount - posted))
    return office.pick([rows] if rows else [])


def load_later_aging(office):
    """Of today, or of an earlier day, before or after the last one."""
    as_of = office.pick([office.model.today, office.day()])
    loaded = upload_aging(office, as_of, erp_rows(office, as_of))
    if "loaded before" not in " ".join(loaded["notes"]):
        posted = [entry for entry in office.erp if entry[1] <= as_of]
        settled = [
            use for use in office.model.uses if use.kind == "erp" and use.since > max(as_of, office.model.first_open)
        ]
        earlier = [use for use in settled if any(number == use.invoice.number for number, *_ in posted)]
        for use in earlier:
            use.since = max(as_of, office.model.first_open)
        office.agings.append((loaded["id"], as_of, earlier))
        check_erp_tie(office, as_of)


def check_erp_tie(office, as_of):
    """The model's ERP voids and corrects backward, so its past agings are only of what has not changed since."""
    model = office.model
    if as_of >= model.first_open and all(
        invoice.voided_on <= as_of or invoice.voided_on == NEVER for invoice in model.invoices
    ):
        ties = office.org.get("/reports/close", through=str(as_of))["ties"]
        (tie,) = [tie for tie in ties if "ERP" in tie["name"]]
        assert tie["ours"] - tie["theirs"] == tie["explained"] - on_another_day(office, as_of), tie


def on_another_day(office, as_of):
    """What the ERP showed on invoices that a lock put on a later day here, less what we show on those that it held on
    an earlier one. Reopening does not move them, so the books do differ by that much, and the tie must show it."""
    difference = 0
    for invoice in office.model.invoices:
        posted = sum(amount for number, on, amount in office.erp if number == invoice.number and on <= as_of)
        side = (invoice.issued_on <= as_of) - (invoice.booked_on <= as_of)
        difference += side * (invoice.amount - posted) if invoice.voided_on == NEVER else 0
    return difference


def post_in_the_erp_and_load_its_aging(office):
    """Nobody marks the entries, so the aging has to confirm them."""
    chosen = office.pick(office.model.to_post())
    keyed = [(number, entry.posted_on, entry.unconfirmed) for entry, number in office.waiting() if number == chosen]
    post_and_load_aging(office, keyed)
    office.model.told[chosen] += sum(amount for *_, amount in keyed)


def post_and_load_aging(office, entries):
    today = office.model.today
    rows, office.only_by_file = erp_rows(office, today, entries), False
    loaded = upload_aging(office, today, rows)
    if "loaded before" in " ".join(loaded["notes"]):
        raise NotNow  # an entry and its take-back leave the day's aging as it was, so it tells Settle nothing
    office.erp += entries
    office.agings.append((loaded["id"], today, entries))
    check_erp_tie(office, today)


def hear_of_a_payment_from_the_erp_first(office):
    """Its bank line comes with some later file."""
    model = office.model
    # Beside an entry and its waiting take-back, an aging cannot say which of the two the ERP has posted.
    touched = {number for number, *_ in office.erp} | {number for _, number in office.waiting()}
    untouched = (invoice for invoice in model.invoices if invoice.number not in touched)
    invoice = office.pick(invoice for invoice in untouched if office.is_plain(invoice) and not model.uses_of(invoice))
    paid = (invoice.number, office.day(since=invoice.booked_on), invoice.amount)
    if invoice.amount in office.bank_amounts():
        raise NotNow
    post_and_load_aging(office, [paid])
    invoice.erp_had_it_first = model.take("erp", invoice.amount, model.today, invoice)
    office.unsent.append([(paid[1], f"ACH {invoice.customer.upper()} INV {invoice.number}", invoice.amount)])


def reverse_later_aging(office):
    import_id, _, keyed = office.pick(office.agings[-1:])
    if keyed:
        raise NotNow
    office.org.post(f"/imports/{import_id}/reverse", reason="Not final")
    office.org.settle()
    office.agings.pop()
