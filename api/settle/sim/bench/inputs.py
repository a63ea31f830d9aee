"""Large or awkward inputs: a full mailbox, a long scan, a workbook with a stray cell, and a very long aging."""

import io
from collections.abc import Iterator
from datetime import date, timedelta
from functools import partial
from itertools import count

import xlsxwriter
from msgspec.structs import replace
from PIL import Image, ImageDraw, ImageFont

from settle.files.detail.scans import can_read_scans
from settle.invoices.rules.loading import InvoiceIn
from settle.mail.service.mailbox import as_agent
from settle.mail.service.receiving import receive
from settle.mail.transport import mime
from settle.sim.bench import browser
from settle.sim.bench.book import Book, dollars
from settle.sim.bench.rig import Figure, Rig, Timings, at_ten_times, command_on, expect, job_seconds, seconds
from settle.sim.company.facts import Inbound, Intent
from settle.sim.company.mail import TEXTS, as_rfc822

TODAY = date(2026, 3, 31)
ROWS_ON_A_PAGE = 25
_MIX: tuple[Intent, ...] = ("thanks", "away", "promise", "never_received", "missing_po", "instalments")


def mailbox(rig: Rig) -> Iterator[Figure]:
    """Mail is taken in as a mailbox's is, fifty at a time, but with no mail server in between."""

    def timings(size: int) -> Timings:
        book = Book(rig.seed, TODAY, size)
        invoices = book.invoices(0)
        org_id, desk = rig.found(TODAY)
        desk.load("customers", [replace(known, emails=(_address(known.external_id),)) for known in book.customers])
        desk.load("invoices", invoices)
        *mails, last = (_mail(book, invoice) for invoice in invoices)

        def take_in() -> None:
            for start in range(0, len(mails), 50):
                parsed = list(map(mime.parse, mails[start : start + 50]))
                with as_agent(rig.database, org_id) as books:
                    for mail in parsed:
                        receive(books, mail, relayed=True)

        yield "take them in", seconds(take_in)
        yield "a run that reads them", job_seconds(desk, "runs")[0]
        expect(not desk.get("/messages", status="new")["items"], "every mail to be read")
        rig.wait_until_idle()
        yield "one more mail", seconds(desk.call, "POST", "/messages", last, "message/rfc822")
        yield "its run", job_seconds(desk, "runs")[0]
        yield "list what needs a person", seconds(partial(desk.get, "/messages", status="open", sort="-id"))
        newest = desk.get("/messages", sort="-id")["items"][0]["id"]
        yield "read a thread", seconds(desk.get, f"/messages/{newest}/thread")
        yield from browser.screens(rig, org_id, {"mail": "/mail", "the queue": "/queue"})

    return at_ten_times(rig, 50_000, "mails", timings)


def _address(customer: str) -> str:
    return f"payables@buyer{customer}.example"


def _mail(book: Book, invoice: InvoiceIn) -> bytes:
    words = book.luck.choice(TEXTS[book.luck.choice(_MIX)])
    mail = Inbound(
        message_id=f"<{invoice.number}@mail.example>",
        sent_on=max(invoice.issued_on, TODAY - timedelta(book.luck.randrange(30))),
        sender=_address(invoice.customer_external_id),
        subject=f"Re: Invoice {invoice.number}",
        text=words.format(number=invoice.number, day=TODAY + timedelta(10), parts=3),
    )
    return as_rfc822(mail)


def scan(rig: Rig) -> Iterator[Figure]:
    """Left out where the extra that reads scans is not installed."""
    if not can_read_scans():
        return
    for pages in (2, 20) if rig.full else (2,):
        book = Book(rig.seed, TODAY, pages * ROWS_ON_A_PAGE)
        invoices = [replace(invoice, customer_external_id="0") for invoice in book.invoices(0)]
        _, desk = rig.found(TODAY)
        desk.load("customers", book.customers)
        desk.load("invoices", invoices)
        file = "advice.pdf", _scanned(book.customers[0].name, invoices)
        spent = seconds(desk.wait, "imports", desk.upload("/imports", file))
        yield Figure(path="import a scanned advice", size=f"{pages} pages", value=spent, unit="s")


def _scanned(payer: str, invoices: list[InvoiceIn]) -> bytes:
    """A PDF of pictures, with no text in it."""
    rows = [(invoice.number, str(invoice.issued_on), dollars(invoice.amount)) for invoice in invoices]
    total = "Total", "", dollars(sum(invoice.amount for invoice in invoices))
    font, pages, output = ImageFont.load_default(30), [], io.BytesIO()
    for start in range(0, len(rows), ROWS_ON_A_PAGE):
        end = start + ROWS_ON_A_PAGE
        head = [(payer,), ("Remittance advice",), (f"Payment date: {TODAY}",), (), ("Invoice", "Date", "Amount paid")]
        pages.append(Image.new("L", (1700, 2200), "white"))
        pen = ImageDraw.Draw(pages[-1])
        for top, row in zip(count(150, 58), [*head, *rows[start:end], *([total] if end >= len(rows) else [])]):
            for left, cell in zip(count(150, 500), row):
                pen.text((left, top), cell, font=font, fill="black")
    pages[0].save(output, "PDF", save_all=True, append_images=pages[1:], resolution=200)
    return output.getvalue()


def stray_cell(rig: Rig) -> Iterator[Figure]:
    """Through the command line, whose start is counted."""
    content = io.BytesIO()
    with xlsxwriter.Workbook(content, {"in_memory": True}) as workbook:
        sheet = workbook.add_worksheet()
        sheet.write_row(0, 0, ["Date", "Description", "Amount"])
        sheet.write_row(1, 0, [str(TODAY), "ACH CREDIT INV-1000001", 1250.75])
        sheet.write(900_000, 30, "x")
    spent, megabytes = command_on(content.getvalue(), "preview", "bank.xlsx", may_refuse=True)
    size = "a stray cell at row 900,001"
    yield Figure(path="settle preview of a workbook", size=size, value=spent, unit="s", goal=1)
    yield Figure(path="its memory", size=size, value=megabytes, unit="MB", goal=100)


def long_aging(rig: Rig) -> Iterator[Figure]:
    """A first aging, and then one in which a tenth of those invoices are gone and as many are new."""
    book = Book(rig.seed, TODAY, rig.scaled(1_000_000))
    first, size = book.invoices(0), f"{book.lot_size:,} rows"
    later = [*(invoice for at, invoice in enumerate(first) if at % 10), *book.invoices(1)[::10]]
    _, desk = rig.found(TODAY)

    def load(content: bytes) -> None:
        desk.wait("imports", desk.upload("/imports", ("aging.csv", content)))

    for path, invoices in (("import a first aging", first), ("import a later aging", later)):
        yield Figure(path=path, size=size, value=seconds(load, book.aging_file(invoices)), unit="s")
        yield Figure(path="a worker's memory", size=size, value=rig.worker_megabytes(), unit="MB", goal=500)
