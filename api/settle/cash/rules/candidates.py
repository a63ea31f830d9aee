"""The ways that a person might apply a payment that is not proved, likeliest first."""

from collections.abc import Sequence

from msgspec.structs import replace

from settle.books.books import Reader
from settle.books.combinations import ROUND, grain
from settle.books.receivables import Invoice
from settle.cash.rules.applying import earned_discount
from settle.cash.rules.open_items import Cash, OpenItems, payable
from settle.cash.rules.outcomes import Doubt, Match, Option
from settle.cash.rules.payers import Payer
from settle.cash.rules.references import Document
from settle.cash.rules.work_items import Candidate, CandidateLine

MOST_CANDIDATES = 5
MOST_OF_ROUND_AMOUNTS = 1_000


def open_invoices_by_amount(books: Reader, amounts: set[int]) -> dict[tuple[int, str], list[Invoice]]:
    """Any customer's open invoices of these amounts, by amount and currency, to offer for cash from an unknown
    payer."""
    found: dict[tuple[int, str], list[Invoice]] = {}
    # Thousands of invoices can share a round amount. A limit on the others would cost their index.
    common = {amount for amount in amounts if grain([amount]) >= ROUND}
    for some, limit in ((amounts - common, None), (common, MOST_OF_ROUND_AMOUNTS)):
        for invoice in (
            books.find(Invoice, limit=limit, open_amount__in=sorted(some), open_amount__gt=0) if some else ()
        ):
            found.setdefault((invoice.open_amount, invoice.currency), []).append(invoice)
    return found


def rank(items: OpenItems, cash: Cash, payer: Payer, doubt: Doubt, same_amount: Sequence[Invoice]) -> list[Candidate]:
    """The doubt's own options, then guesses among the payer's invoices, then anyone's invoices of the same amount."""
    options = [*doubt.options, *_guesses(items, cash, payer)]
    options += [Option([invoice], "It is for the same amount, and nothing else agrees.") for invoice in same_amount]
    ranked: dict[tuple[str, ...], Candidate] = {}
    for option in options:
        if (
            lines := _lines_of_match(items, cash, option.match) if option.match else _spread(cash, option.documents)
        ) and len(ranked) < MOST_CANDIDATES:
            customer_id = items.invoice(lines[0].invoice_id).customer_id
            ids = {document.id for document in option.documents}
            candidate = Candidate(
                customer_id=customer_id,
                customer_name=items.names.name(customer_id),
                reason=option.reason,
                allocations=lines,
                credit_note_ids=_credit_note_ids(option),
                rate=option.match.rate if option.match else None,
                evidence=(*payer.evidence, *(evidence for evidence in doubt.evidence if evidence.record_id in ids)),
            )
            ranked.setdefault(tuple(sorted(line.invoice_id for line in lines)), candidate)
    return list(ranked.values())


def _guesses(items: OpenItems, cash: Cash, payer: Payer) -> list[Option]:
    documents = items.documents(dict.fromkeys(map(items.names.head, payer.customer_ids)), cash)
    invoices = [
        document
        for document in documents
        if isinstance(document, Invoice) and document.open_amount and document.currency == cash.currency
    ]
    larger = sorted(
        (invoice for invoice in invoices if invoice.open_amount >= cash.amount), key=lambda invoice: invoice.open_amount
    )
    reasons = ("It is the payer's nearest in amount.", "It is the payer's next nearest in amount.")
    nearest = [Option([invoice], reason) for invoice, reason in zip(larger, reasons, strict=False)]
    return [*nearest, Option(sorted(invoices, key=lambda invoice: invoice.due_on), "Oldest first.")]


def _credit_note_ids(option: Option) -> list[str]:
    if option.match:
        return list(dict.fromkeys(use.credit_note_id for use in option.match.credits))
    return [document.id for document in option.documents if not isinstance(document, Invoice)]


def _lines_of_match(items: OpenItems, cash: Cash, match: Match) -> list[CandidateLine]:
    return [
        replace(
            _line(cash, items.invoice(line.invoice_id), line.amount, line.discount), payment_amount=line.source_amount
        )
        for line in match.lines
    ]


def _line(cash: Cash, invoice: Invoice, amount: int, discount: int) -> CandidateLine:
    return CandidateLine(
        invoice_id=invoice.id,
        invoice_external_id=invoice.external_id,
        number=invoice.number,
        due_on=str(invoice.due_on),
        currency=invoice.currency,
        open_amount=payable(invoice, cash.paid_on),
        amount=amount,
        discount=discount,
    )


def _spread(cash: Cash, documents: Sequence[Document]) -> list[CandidateLine]:
    """Spreads the cash over the invoices in their order, after netting any credit notes among them."""
    credit = sum(document.open_amount for document in documents if not isinstance(document, Invoice))
    net = cash.amount < sum(payable(document, cash.paid_on) for document in documents)
    left, lines = cash.amount, []
    for invoice in documents:
        if not isinstance(invoice, Invoice) or not (owed := payable(invoice, cash.paid_on)) or not left:
            continue
        credited, offer = min(credit, owed), earned_discount(invoice, cash.paid_on) if net else 0
        amount = min(owed - credited - offer, left) if invoice.currency == cash.currency else owed
        credit, left = credit - credited, max(left - amount, 0)
        lines.append(_line(cash, invoice, amount, offer if amount == owed - credited - offer else 0))
    return lines
