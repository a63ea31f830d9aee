"""A company whose cash is applied by the rules alone, with no database. It reads as `Company` does."""

from datetime import date, timedelta

import msgspec

from settle.bank.rules.loading import PaymentIn, load_payments
from settle.books import catalog, ledger
from settle.books.authority import decide
from settle.books.decisions import Proposal
from settle.books.ledger import Allocation
from settle.books.receipts import receipts_of
from settle.books.receivables import Customer, Invoice, Payment, Remittance
from settle.books.work import WorkItem
from settle.cash.records import ShortPay
from settle.cash.rules import by_hand, cases, deposits, late_advice, small_balances
from settle.cash.rules.payers import NamedCustomer, PayerNames
from settle.cash.rules.remittances import RemittanceIn, load_remittances
from settle.cash.rules.review import Review, in_order
from settle.cash.rules.undoing import Unapply
from settle.customers.rules.loading import CustomerIn, load_customers
from settle.invoices.rules.loading import CreditNoteIn, InvoiceIn, load_credit_notes, load_invoices
from settle.pipeline.executor import submit
from tests.support.paper import PaperBooks

LOADERS = {
    "customers": (CustomerIn, load_customers),
    "invoices": (InvoiceIn, lambda books, items: load_invoices(books, items, lambda _: None)),
    "credit-notes": (CreditNoteIn, load_credit_notes),
    "payments": (PaymentIn, load_payments),
    "remittances": (RemittanceIn, load_remittances),
}
WAITING = ("unapplied", "unidentified", "money_out")


class PaperCompany:
    def __init__(self, currency="USD", today="2026-03-01", **settings):
        self.books, self.currency, self.today = PaperBooks(currency, today, **settings), currency, today

    def load(self, things, *items):
        kind, load = LOADERS[things]
        load(self.books, msgspec.convert(items, list[kind]))
        self.books.commit()

    def customer(self, key, name, **fields):
        self.load("customers", {"external_id": key, "name": name, **fields})

    def invoice(self, number, customer, amount, due="2026-03-01", **fields):
        item = {"external_id": number, "number": number, "customer_external_id": customer, "amount": amount}
        dates = {"issued_on": str(date.fromisoformat(due) - timedelta(30)), "due_on": due}
        self.load("invoices", {**item, **dates, "currency": self.currency, **fields})

    def credit_note(self, number, customer, amount):
        item = {"external_id": number, "number": number, "customer_external_id": customer, "amount": amount}
        self.load("credit-notes", {**item, "issued_on": "2026-02-20", "currency": self.currency})

    def payment(self, key, amount, payer="", narration="", on=None, **fields):
        item = {"external_id": key, "amount": amount, "payer_name": payer, "narration": narration}
        self.load("payments", {**item, "booked_on": on or self.today, "currency": self.currency, **fields})

    def change(self, record, **changes):
        self.books.event("test.changed")
        self.books.update(record, **changes)
        self.books.commit()

    def settings(self, **changes):
        self.books.remember([msgspec.structs.replace(self.books.org, **changes)])

    @property
    def names(self):
        return PayerNames(msgspec.convert(self.books.find(Customer), list[NamedCustomer], from_attributes=True))

    def run(self, as_of=None):
        """As the cash stage does, but it looks at every waiting line twice, where that looks only after a change."""
        books, self.today = self.books, as_of or self.today
        self.settings(clock=date.fromisoformat(self.today))
        for _ in range(2):
            lines = books.find(Payment, booked_on__lte=books.today)
            self._review(
                [
                    receipt.id
                    for receipt in lines
                    if receipt.status == "new" or (receipt.status in WAITING and not receipt.manual)
                ]
            )
        submit(books, small_balances.proposals(books, books.find(ShortPay, undone=False)))
        late_advice.record(books, list(late_advice.find(books, books.find(Remittance, payment_id=None))))
        books.commit()

    def _review(self, ids):
        books = self.books
        while ids:
            deposits.rejoin(books, deposits.without_detail(books, books.find(Payment, id__in=ids)))
            deposits.split(books, deposits.find_splits(books, self.names, books.find(Payment, id__in=ids)))
            books.commit()
            review = Review(books, self.names, in_order(books.find(Payment, id__in=ids)), self._find_mirrors)
            cases.record(books, list(review.cases()), submit)
            books.commit()
            ids = [line.id for line in review.postponed]

    def _find_mirrors(self, searches):
        every = [receipt for found in receipts_of(self.books, self.books.find(Payment)).values() for receipt in found]
        return {
            search.debit_id: [
                receipt.id
                for receipt in every
                if search.low <= receipt.amount <= search.high and receipt.booked_on <= search.until
            ]
            for search in searches
        }

    def act(self, *actions):
        """As a person."""
        for action in actions:
            decide(self.books, Proposal(action=action, origin="person"))
        self.books.commit()

    def allocate(self, key, cash, **more):
        lines = [{"invoice_external_id": number, "amount": amount} for number, amount in cash.items()]
        asked = msgspec.convert({"allocations": lines, **more}, by_hand.AllocationsIn)
        self.act(*by_hand.allocations(self.books, self.names, self.line(key).id, asked))

    def unapply(self, key, **more):
        self.act(Unapply(payment_id=self.line(key).id, **more))

    def line(self, key):
        return self.books.first(Payment, external_id=key)

    def receipts(self, key):
        line = self.line(key)
        return receipts_of(self.books, [line])[line.id]

    def all(self, things, **filters):
        standing = {"beliefs": {"retracted": False}, "short-pays": {"undone": False}}.get(things, {})
        kind = catalog.records()[things.replace("-", "_")]
        return msgspec.to_builtins(self.books.find(kind, **standing, **filters))

    def one(self, things, key):
        (item,) = self.all(things, external_id=key)
        return item

    def open_amount(self, number):
        return self.one("invoices", number)["open_amount"]

    def applied(self, key):
        cash = {}
        for allocation in ledger.standing(self.books.find(Allocation, payment_id=self.line(key).id, kind="cash")):
            number = self.books.get(Invoice, allocation.invoice_id).external_id
            cash[number] = cash.get(number, 0) + allocation.amount
        return cash

    def work(self, kind=None):
        """A short pay's item closes in a later stage, once its invoice is settled."""
        lines = {line.id: line.external_id for line in self.books.find(Payment)}
        settled = {invoice.id for invoice in self.books.find(Invoice, open_amount=0)}
        items = [item for item in self.books.find(WorkItem, status="open") if item.invoice_id not in settled]
        return [
            msgspec.to_builtins(item) | {"payment_external_id": lines.get(item.payment_id)}
            for item in items
            if kind in (None, item.kind)
        ]

    def aging(self, as_of):
        day = date.fromisoformat(as_of)
        taken = self.books.find(Allocation, invoice_id__ne=None, posted_on__lte=day)
        billed = self.books.find(Invoice, posted_on__lte=day)
        return sum(invoice.booked_amount for invoice in billed) - sum(allocation.amount for allocation in taken)
