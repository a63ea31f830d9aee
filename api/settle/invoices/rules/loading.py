"""Loading, correcting and voiding invoices and credit notes."""

from collections import Counter
from collections.abc import Callable, Sequence
from datetime import date
from typing import Annotated, Any

from msgspec import Meta, Struct

from settle.books import ledger, mistakes
from settle.books.batches import Loaded, by_external_id, load
from settle.books.books import Books, Reader
from settle.books.corrections import amend
from settle.books.exchange_rates import RateText
from settle.books.fields import Amount, AmountOrZero, BasisPoints, Currency, Input, Key, Line, check_dates
from settle.books.invoice_keys import payment_key, reference_key
from settle.books.ledger import Account, Allocation, Cause
from settle.books.receivables import CreditNote, Customer, Discount, Invoice, InvoiceLine, Payment, Receipt
from settle.books.stated_rates import StatedRate, check_rates, record_rates
from settle.customers.rules.loading import owners
from settle.runtime.errors import Conflict, Invalid

CORRECTED = "Corrected by its source"


class DiscountIn(Input, frozen=True, kw_only=True):
    basis_points: BasisPoints
    until: date


class InvoiceLineIn(Input, frozen=True, kw_only=True):
    sku: Line = ""
    description: Line = ""
    quantity: Annotated[int, Meta(gt=0, le=10**9)]
    amount: AmountOrZero


class InvoiceIn(Input, frozen=True, kw_only=True):
    external_id: Key
    number: Key
    customer_external_id: Key
    issued_on: date
    due_on: date
    currency: Currency
    amount: Amount
    po_number: Line | None = None
    payment_reference: Annotated[Line, Meta(description="What the invoice asks the payer to quote.")] | None = None
    discount: DiscountIn | None = None
    lines: Annotated[tuple[InvoiceLineIn, ...], Meta(max_length=1_000)] = ()
    exchange_rate: Annotated[RateText, Meta(description="Your own currency for one unit of `currency`.")] | None = None


class CreditNoteIn(Input, frozen=True, kw_only=True):
    external_id: Key
    number: Key
    customer_external_id: Key
    issued_on: date
    currency: Currency
    amount: Amount


class Booking(Struct, frozen=True, kw_only=True):
    """How a new document comes onto the books."""

    open_amount: int | None = None  # of one that was partly settled before it came to us
    against: Account = "sales"
    import_id: str | None = None
    on: date | None = None  # of one that is booked after its date


_AS_ISSUED = Booking()


def load_invoices(books: Books, items: Sequence[InvoiceIn], on_added: Callable[[Invoice], None]) -> Loaded:
    customer_ids = _owners(books, items)
    stated = [StatedRate(item.currency, item.issued_on, item.exchange_rate) for item in items if item.exchange_rate]
    check_rates(books, stated)
    record_rates(books, stated, "invoice")

    def create(item: InvoiceIn) -> None:
        on_added(add_invoice(books, item, customer_ids[item.customer_external_id]))

    def revise(invoice: Invoice, item: InvoiceIn) -> None:
        correct_invoice(books, invoice, item, customer_ids[item.customer_external_id])

    return load(books, Invoice, items, create, revise)


def add_invoice(books: Books, item: InvoiceIn, customer_id: str, booking: Booking = _AS_ISSUED) -> Invoice:
    fields = _as_booked(books, item, booking)
    booked, on = fields["booked_amount"], fields["posted_on"]
    invoice = Invoice(
        id=books.new_id(Invoice),
        closed_on=None if booked else on,
        exchange_rate=item.exchange_rate,
        **fields,
        **_invoice_terms(item, customer_id),
    )
    ledger.post(books, on, "receivable", booking.against, booked, item.currency, invoice.id, rate=item.exchange_rate)
    return books.put(invoice)


def correct_invoice(books: Books, invoice: Invoice, item: InvoiceIn, customer_id: str) -> Invoice:
    _check_correction(books, invoice, item.currency, item.amount, customer_id)
    if item.amount != invoice.amount:
        change_amount(books, invoice, invoice.amount - item.amount, CORRECTED)
    return amend(books, invoice, **_invoice_terms(item, customer_id))


def load_credit_notes(books: Books, items: Sequence[CreditNoteIn]) -> Loaded:
    customer_ids = _owners(books, items)

    def create(item: CreditNoteIn) -> None:
        add_credit_note(books, item, customer_ids[item.customer_external_id])

    def revise(note: CreditNote, item: CreditNoteIn) -> None:
        customer_id = customer_ids[item.customer_external_id]
        _check_correction(books, note, item.currency, item.amount, customer_id)
        if item.amount != note.amount:
            change_amount(books, note, note.amount - item.amount, CORRECTED)
        amend(books, note, **_terms(item, customer_id))

    return load(books, CreditNote, items, create, revise)


def add_credit_note(books: Books, item: CreditNoteIn, customer_id: str, booking: Booking = _AS_ISSUED) -> CreditNote:
    note = CreditNote(id=books.new_id(CreditNote), **_as_booked(books, item, booking), **_terms(item, customer_id))
    ledger.post(books, note.posted_on, booking.against, "customer_credit", note.booked_amount, note.currency, note.id)
    return books.put(note)


def record_void(books: Books, document: Invoice | CreditNote, reason: str) -> None:
    """Voids a document, as an event of its own."""
    if isinstance(document, CreditNote):
        check_not_refunded(books, [document])
    books.event("invoice.voided" if isinstance(document, Invoice) else "credit_note.voided", note=reason)
    void(books, document, reason)


def check_not_refunded(books: Reader, notes: Sequence[CreditNote]) -> None:
    """A refund is owed or paid whatever becomes of its credit note, so the note must stay to show it."""
    numbers = {note.id: note.number for note in notes}
    if refunds := ledger.standing(books.find(Allocation, credit_note_id__in=list(numbers), kind="refund")):
        number = numbers[refunds[0].credit_note_id or ""]
        raise Conflict(f"Credit note {number} was refunded, so it stays on the books unless that refund is canceled.")


def void(books: Books, document: Invoice | CreditNote, reason: str) -> None:
    """It is void from today. Whatever was allocated to it is reversed first, so its cash is unapplied again."""
    if document.voided:
        raise Conflict(f"{document.number} is already void.")
    for allocation in mistakes.in_undoing_order(_settlements(books, document)):
        ledger.reverse(books, allocation, on=books.today, reason=reason)
        look_again(books, allocation)
    if left := books.get(type(document), document.id).open_amount:
        ledger.allocate(books, "void", left, reason=reason, **ledger.link_to(document))
    books.update(document, voided=True)


def _owners(books: Books, items: Sequence[InvoiceIn | CreditNoteIn]) -> dict[str, str]:
    keys = [item.customer_external_id for item in items]
    try:
        return owners(books, keys)
    except Invalid as error:
        known = by_external_id(books, Customer, keys)
        at = next(at for at, key in enumerate(keys) if key not in known)
        raise Invalid(f"{error} The first to name one is items[{at}], {items[at].external_id!r}.") from None


def _as_booked(books: Books, item: InvoiceIn | CreditNoteIn, booking: Booking) -> dict[str, Any]:
    booked = item.amount if booking.open_amount is None else booking.open_amount
    on = books.org.first_open(booking.on or item.issued_on)
    return {
        "external_id": item.external_id,
        "currency": item.currency,
        "booked_amount": booked,
        "posted_on": on,
        "open_amount": booked,
        "open_since": on,
        "import_id": booking.import_id,
    }


def _terms(item: InvoiceIn | CreditNoteIn, customer_id: str) -> dict[str, Any]:
    check_dates(item.number, item.issued_on)
    return {"number": item.number, "customer_id": customer_id, "issued_on": item.issued_on, "amount": item.amount}


def _invoice_terms(item: InvoiceIn, customer_id: str) -> dict[str, Any]:
    offer = item.discount
    check_dates(item.number, item.due_on, offer.until if offer else None)
    return _terms(item, customer_id) | {
        "due_on": item.due_on,
        "po_number": item.po_number or None,
        "number_key": reference_key(item.number),
        "po_key": reference_key(item.po_number) if item.po_number else None,
        "payment_reference": item.payment_reference or None,
        "payment_key": payment_key(item.payment_reference or ""),
        "discount": offer and Discount(basis_points=offer.basis_points, until=offer.until),
        "lines": tuple(
            InvoiceLine(sku=line.sku, description=line.description, quantity=line.quantity, amount=line.amount)
            for line in item.lines
        ),
    }


def _check_correction(
    books: Books, document: Invoice | CreditNote, currency: str, amount: int, customer_id: str
) -> None:
    if currency != document.currency:
        raise Conflict(f"{document.number} is in {document.currency}. Void it and load a new one in {currency}.")
    if document.voided and amount != document.amount:
        raise Conflict(f"{document.number} is void. Load its replacement under a new external_id.")
    if customer_id != document.customer_id and _settlements(books, document):
        raise Conflict(f"{document.number} is partly settled. Undo that before moving it to another customer.")


def _settlements(books: Books, document: Invoice | CreditNote) -> list[Allocation]:
    allocations = ledger.standing(books.find(Allocation, **ledger.link_to(document)))
    return [allocation for allocation in allocations if allocation.kind not in ("correction", "void")]


def change_amount(
    books: Books, document: Invoice | CreditNote, lower_by: int, reason: str, on: date | None = None
) -> Allocation | None:
    """Lowers a document's amount, or raises it, and gives the correcting allocation.

    With no `on` the old amount was mistyped, so the new one counts from the document's day. Lowering it below what was
    settled takes settlements off it, and raising it puts them back.
    """
    short = _make_room(books, document, lower_by - document.open_amount, reason, on)
    # What was settled before the document reached us is not ours to take back.
    if not (amount := lower_by - short):
        return None
    if amount < 0 and on is None:
        amount += _reverse_held_back_corrections(books, document, reason)
    day, link, made = on or document.posted_on, ledger.link_to(document), None
    if amount:
        cause: Cause | None = None if on else "mistake"
        made = ledger.allocate(books, "correction", amount, on=day, reason=reason, cause=cause, **link)
    if lower_by < 0:
        put_back_settlements(books, document)
    return made


def _reverse_held_back_corrections(books: Books, document: Invoice | CreditNote, reason: str) -> int:
    """Reverses each lower amount that could not count from the document's day, and gives their total to book again.

    An invoice of 1,000 is paid on the 6th, and the check bounces on the 10th. Mistyped as 100, it has room for that
    correction only from the 10th. A rise of 900 from its own day would make it 1,900 until then.
    """
    history = books.find(Allocation, **ledger.link_to(document)) if document.prior else []
    dates, own_day = ledger.booked_dates(history), books.org.first_open(document.posted_on)
    held_back = Counter[date]()  # a rise on the same day has already made up for one
    for allocation in ledger.standing(history):
        if allocation.kind == "correction" and allocation.cause == "mistake" and dates[allocation.id] > own_day:
            held_back[dates[allocation.id]] += allocation.amount
    for day, amount in (+held_back).items():
        ledger.allocate(
            books, "correction", -amount, on=day, reason=reason, cause="mistake", **ledger.link_to(document)
        )
    return (+held_back).total()


def put_back_settlements(books: Books, document: Invoice | CreditNote) -> None:
    """Restores the settlements that a lower amount took off a document, now that it has room for them again."""
    if document.prior:
        for reversal, amount in mistakes.displaced(books.find(Allocation, **ledger.link_to(document))):
            mistakes.restore(books, reversal, amount, "Put back, as the amount rose again")


def look_again(books: Books, allocation: Allocation) -> None:
    """Hands the cash that came off a document to the next run."""
    if allocation.payment_id and (payment := books.get(Payment, allocation.payment_id)).unapplied_amount:
        books.update(payment, status="new")
        if allocation.receipt_id and (receipt := books.get(Receipt, allocation.receipt_id)).unapplied_amount:
            books.update(receipt, status="new")


def _make_room(books: Books, document: Invoice | CreditNote, short: int, reason: str, on: date | None) -> int:
    """Takes back what settled it: concessions before cash, and the newest first. Gives what is still short."""
    settlements = _settlements(books, document) if short > 0 else []
    for settlement in sorted(
        settlements, key=lambda settlement: (settlement.payment_id is None, settlement.id), reverse=True
    ):
        if short > 0 and settlement.amount > 0:
            before = books.get(type(document), document.id)
            _take_off(books, before, settlement, min(short, settlement.amount), reason, on)
            short -= books.get(type(document), document.id).open_amount - before.open_amount
    return max(short, 0)


def _take_off(
    books: Books, document: Invoice | CreditNote, settlement: Allocation, amount: int, reason: str, on: date | None
) -> None:
    if isinstance(document, Invoice) and settlement.kind == "erp_settled":
        # Only as much as no bank line has taken the place of.
        if amount := min(amount, document.erp_settled_amount):
            day, link = max(on or date.min, settlement.posted_on), ledger.link_to(document)
            ledger.allocate(books, "erp_settled", -amount, on=day, reason=reason, cause="lower_amount", **link)
        return
    reversal = ledger.reverse(books, settlement, on=on, reason=reason, cause="lower_amount")
    mistakes.restore(books, reversal, settlement.amount - amount, settlement.reason)
    look_again(books, settlement)
