"""Big books: loading them, one payment among them, and the screens' queries over them."""

import time
from collections.abc import Iterator
from datetime import UTC, date, datetime, timedelta
from functools import partial
from random import Random
from typing import Any

from settle.core.loading.customers import CustomerIn
from settle.core.loading.invoices import InvoiceIn
from settle.core.loading.payments import PaymentIn
from settle.core.money import to_major
from settle.sim.bench.rig import Figure, Rig, p95_ms, seconds
from settle.sim.company import names
from settle.sim.desk import Desk

OPEN_INVOICES = 100_000
CUSTOMERS = 3_000
SAMPLES = 40
AUTOVACUUM_SECONDS = 30  # for PostgreSQL to catch up with the load


class Book:
    """Generated invoices, a hundred thousand at a time, each lot older than the one before."""

    def __init__(self, seed: int, today: date) -> None:
        self.luck, self.today = Random(seed), today
        named = zip(range(CUSTOMERS), names.company_names(self.luck), strict=False)
        self.customers = [CustomerIn(external_id=str(number), name=name) for number, name in named]

    def invoices(self, lot: int) -> list[InvoiceIn]:
        made = []
        for serial in range(lot * OPEN_INVOICES, (lot + 1) * OPEN_INVOICES):
            issued = self.today - timedelta(lot * 90 + self.luck.randrange(90))
            invoice = InvoiceIn(
                external_id=f"INV-{serial + 1_000_000}",
                number=f"INV-{serial + 1_000_000}",
                customer_external_id=str(self.luck.randrange(CUSTOMERS)),
                issued_on=issued,
                due_on=issued + timedelta(30),
                currency="USD",
                amount=self.luck.randrange(20_00, 20_000_00),
            )
            made.append(invoice)
        return made

    def payment(self, invoices: list[InvoiceIn], on: date) -> PaymentIn:
        return PaymentIn(
            external_id=f"for {invoices[0].number}",
            booked_on=on,
            currency="USD",
            amount=sum(invoice.amount for invoice in invoices),
            payer_name=self.customers[int(invoices[0].customer_external_id)].name.upper(),
            narration=" ".join(invoice.number for invoice in invoices),
        )


def _rate(path: str, rows: int, spent: float) -> Figure:
    return Figure(path=path, size=f"{rows:,} rows", value=rows / spent, unit="a second", goal=20_000)


def loading(rig: Rig) -> Iterator[Figure]:
    today = date(2026, 3, 31)
    book = Book(rig.seed, today)
    invoices = book.invoices(0)
    payments = [book.payment([invoice], invoice.issued_on) for invoice in invoices]
    _, desk = rig.found(today)
    desk.load("customers", book.customers)
    yield _rate("batch API, invoices", len(invoices), seconds(desk.load, "invoices", invoices))
    yield _rate("batch API, bank lines", len(payments), seconds(desk.load, "payments", payments))

    aging = [f"A/R Aging Detail\nAs of {today}\nDate,Transaction Type,Num,Customer,Due Date,Amount,Open Balance"]
    for each in invoices:
        name, amount = book.customers[int(each.customer_external_id)].name, to_major(each.amount, "USD")
        aging.append(f'{each.issued_on},Invoice,{each.number},"{name}",{each.due_on},{amount},{amount}')
    bank = ["Date,Description,Amount"]
    bank += [f'{p.booked_on},"{p.payer_name} {p.narration}",{to_major(p.amount, "USD")}' for p in payments]
    _, desk = rig.found(today)
    for path, kind, lines in (("file import, aging", "invoices", aging), ("file import, bank", "bank", bank)):
        yield _rate(path, len(lines) - 1, seconds(_upload, desk, kind, "\n".join(lines).encode()))


def _upload(desk: Desk, kind: str, content: bytes) -> None:
    headers = {"Authorization": f"Bearer {desk.token}"}
    reply = desk.client.post("/v1/imports", files={"file": ("rows.csv", content)}, data={"kind": kind}, headers=headers)
    desk.wait("imports", reply.raise_for_status().json())


def one_payment(rig: Rig) -> Iterator[Figure]:
    book = Book(rig.seed, datetime.now(UTC).date())
    invoices = book.invoices(0)
    _, desk = rig.found(None)
    desk.load("customers", book.customers)
    desk.load("invoices", invoices)
    desk.run(book.today)

    def until_applied(payment: PaymentIn) -> None:
        desk.load("payments", [payment])
        while desk.get("/payments", external_id=payment.external_id)["items"][0]["status"] == "new":
            time.sleep(0.005)

    timings = []
    for invoice in book.luck.sample(invoices, 100):
        timings.append(seconds(until_applied, book.payment([invoice], book.today)))
        time.sleep(0.2)
    size = f"{OPEN_INVOICES:,} open invoices"
    yield Figure(path="one payment, until applied (p95)", size=size, value=p95_ms(timings), unit="ms", goal=250)


def screens(rig: Rig) -> Iterator[Figure]:
    """All but the newest hundred thousand invoices are paid, through the real pipeline."""
    book, lots = Book(rig.seed, date(2026, 3, 31)), 10 if rig.full else 1
    _, desk = rig.found(book.today - timedelta(90 * lots))
    desk.load("customers", book.customers)
    for lot in range(lots - 1, 0, -1):
        invoices, paid_on = book.invoices(lot), book.today - timedelta(90 * lot)
        by_customer: dict[str, list[InvoiceIn]] = {}
        for invoice in invoices:
            by_customer.setdefault(invoice.customer_external_id, []).append(invoice)
        groups = [own[start : start + 10] for own in by_customer.values() for start in range(0, len(own), 10)]
        desk.load("invoices", invoices)
        desk.load("payments", [book.payment(group, paid_on) for group in groups])
        desk.run(paid_on)
    desk.load("invoices", book.invoices(0))
    desk.run(book.today)
    time.sleep(AUTOVACUUM_SECONDS)
    size = f"{lots * OPEN_INVOICES:,} invoices"
    for name, (path, params) in _requests(desk, book).items():
        timings = [seconds(partial(desk.get, path, **params)) for _ in range(SAMPLES)]
        yield Figure(path=f"{name} (p95)", size=size, value=p95_ms(timings), unit="ms", goal=100)
        if timings[0] > 3 * max(timings[1:]):  # kept in memory afterwards, which a p95 would hide
            yield Figure(path=f"{name}, first", size=size, value=1000 * timings[0], unit="ms", goal=100)


def _requests(desk: Desk, book: Book) -> dict[str, tuple[str, dict[str, Any]]]:
    near_the_end = desk.get("/invoices", sort="-id", limit=101)
    invoice, word = near_the_end["items"][0], book.customers[7].name.split()[0]
    return {
        "invoices, first page": ("/invoices", {}),
        "invoices, last page": ("/invoices", {"cursor": near_the_end["next_cursor"]}),
        "overdue invoices by due date": ("/invoices", {"status": "overdue", "sort": "due_on"}),
        "invoice search by number": ("/invoices", {"q": invoice["number"]}),
        "invoice search by customer": ("/invoices", {"q": word}),
        "an invoice": (f"/invoices/{invoice['id']}", {}),
        "customers": ("/customers", {"sort": "name"}),
        "payments": ("/payments", {"sort": "-booked_on"}),
        "payment search": ("/payments", {"q": "no such words"}),
        "decisions": ("/decisions", {"sort": "-id"}),
        "aging": ("/reports/aging", {}),
        "command center, cash in": ("/overview/cash", {}),
        "command center, what waits": ("/overview/waiting", {}),
        "command center, forecast": ("/forecast/weeks", {}),
        "worklist": ("/collections/worklist", {}),
        "a customer's timeline": (f"/customers/{invoice['customer_id']}/timeline", {}),
    }
