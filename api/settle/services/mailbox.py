"""An organisation's mail servers, and fetching what has arrived."""

from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta

from msgspec.structs import asdict

from settle.adapters.mail import imap, smtp
from settle.adapters.mail.servers import Server, operators_relay
from settle.core import work
from settle.core.books import Books
from settle.core.collections.mailbox import Account, Mailbox
from settle.core.errors import Invalid, SettleError, Unavailable
from settle.core.people import AGENT
from settle.runtime.keys import unseal
from settle.services import executor, messages
from settle.services.jobs import job
from settle.store.database import Database
from settle.store.jobs import Job

FIRST_FETCH = timedelta(10)  # how far back a mailbox is read when it is new to Settle
PER_FETCH = 500


def _server(account: Account, sealed: str) -> Server:
    return Server(**asdict(account), password=unseal(sealed) if sealed else "", guarded=True)


def way_out(mailbox: Mailbox | None) -> tuple[Server, str]:
    """The SMTP server and the address to send from: the organisation's own, or else the operator's."""
    if mailbox and mailbox.smtp:
        return _server(mailbox.smtp, mailbox.sealed_smtp_password), mailbox.address
    if relay := operators_relay():
        return relay
    raise smtp.NotSent("No mail server is set. Give one in the mail settings.")


def trouble(mailbox: Mailbox | None) -> dict[str, str | None]:
    """Signs in to each server, and sends nothing. Gives what is wrong with each, or None."""
    found: dict[str, str | None] = {"smtp": None, "imap": None}
    try:
        with smtp.connected(way_out(mailbox)[0]):
            pass
    except SettleError as error:
        found["smtp"] = str(error)
    try:
        if mailbox and mailbox.imap:
            with imap.opened(_server(mailbox.imap, mailbox.sealed_imap_password), mailbox.folder):
                pass
    except SettleError as error:
        found["imap"] = str(error)
    return found


@contextmanager
def as_agent(database: Database, org_id: str, *, wake: bool = False) -> Iterator[executor.OpenBooks]:
    with database.session(org_id) as session, executor.writing(session, AGENT, wake=wake) as books:
        yield books


def report(database: Database, org_id: str, kind: str, title: str, problem: str | None) -> None:
    """Keeps one work item open for as long as a server is in trouble."""
    with as_agent(database, org_id) as books:
        books.event(f"{kind}.checked")
        needs = [work.Need(kind=kind, key=f"mail:{kind}", title=title, detail=problem)] if problem else []
        work.keep_only(books, [kind], needs, "It is working again.")


@job("fetch_mail", lane="mail", every=timedelta(minutes=5))
def fetch_job(database: Database, started: Job) -> None:
    with database.session(started.org_id) as session:
        mailbox, since = session.first(Mailbox), session.today - FIRST_FETCH
    if not (mailbox and mailbox.imap):
        return
    problem = None
    try:
        with imap.opened(_server(mailbox.imap, mailbox.sealed_imap_password), mailbox.folder) as folder:
            # A folder that was renumbered is read again; what is known already is recognised.
            last_uid = mailbox.last_uid if folder.validity == mailbox.uid_validity else 0
            for uid in folder.after(last_uid, since)[:PER_FETCH]:
                raw = folder.fetch(uid)
                with as_agent(database, started.org_id, wake=True) as books:
                    now = books.get(Mailbox, mailbox.id)
                    if (now.imap, now.folder) != (mailbox.imap, mailbox.folder):
                        return
                    if raw is not None:
                        _take(books, raw, f"{folder.validity}:{uid}")
                    books.event("mailbox.read")
                    books.update(now, uid_validity=folder.validity, last_uid=uid)
    except Unavailable:
        raise
    except SettleError as error:
        problem = str(error)
    report(database, started.org_id, "mailbox", "Customers' replies cannot be fetched", problem)


def _take(books: Books, raw: bytes, place: str) -> None:
    try:
        if len(raw) > imap.LARGEST_MAIL_BYTES:
            raise Invalid(f"It is over {imap.LARGEST_MAIL_BYTES // 2**20} MB.")
        messages.receive(books, raw, relayed=True)
    except Invalid as error:
        books.event("message.refused")
        title = "A mail in the mailbox could not be taken in. Read it there."
        work.raise_needs(
            books, [work.Need(kind="mail_unreadable", key=f"mail:{place}", title=title, detail=str(error))]
        )
