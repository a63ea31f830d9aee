"""Sending what is queued. A sandbox captures its mail; a real organisation's goes by SMTP, in a lane of its own."""

import smtplib
from collections.abc import Sequence
from datetime import timedelta
from email.message import EmailMessage

from settle.adapters.mail import pdfs, smtp
from settle.adapters.mail.servers import operators_relay
from settle.core.books import Books
from settle.core.collections import dispatch
from settle.core.collections.mailbox import Mailbox
from settle.core.collections.messages import Message, words_of
from settle.core.errors import SettleError, Unavailable
from settle.core.outbox import STAFF_KINDS, Mail, MailStatus
from settle.core.people import AGENT
from settle.services.jobs import job
from settle.services.mailbox import as_agent, report, way_out
from settle.services.pipeline import Run, stage
from settle.store.database import Database
from settle.store.jobs import Job
from settle.store.session import Session

MOST_ATTEMPTS = 12


@stage("outbox", woken_by=[Mail])
def send_queued(run: Run) -> None:
    with run.reading() as session:
        queued = session.find_mostly_known(Mail, status="queued")
    if run.org.sandbox:
        run.in_batches(queued, _capture, lambda mail: f"sending the mail {mail.id}")
    elif queued:
        flush(run.database, run.org_id)


def flush(database: Database, org_id: str) -> None:
    """Needs no run, so it also works while the agent is paused, when only mail to staff leaves."""
    with database.session(org_id) as session:
        if not session.org.sandbox:
            send_job.start(session, AGENT)
            return
    with as_agent(database, org_id) as books:
        _capture(books, books.find(Mail, status="queued"))


def _capture(books: Books, mails: Sequence[Mail]) -> None:
    latest = books.preload(Mail, (mail.id for mail in mails)).values()
    dispatch.release(books, [mail for mail in latest if mail.status == "queued"], "sent")


@job("send_mail", lane="mail", every=timedelta(minutes=10))
def send_job(database: Database, started: Job) -> None:
    with database.session(started.org_id) as session:
        waiting, mailbox = session.find(Mail, status__in=["queued", "sending"]), session.first(Mailbox)
    if not waiting:
        return
    with as_agent(database, started.org_id) as books:
        # One job at a time runs in this lane, so these were left by a worker that died.
        for mail in books.find(Mail, status="sending"):
            dispatch.finish(books, mail, "unknown", "Settle was stopped while it was sending this.")
    if (
        not (mailbox and mailbox.smtp)
        and operators_relay() is None
        and all(each.kind in STAFF_KINDS for each in waiting)
    ):
        # Someone who only applies cash has no need of a mail server, and sees all this in the web app.
        with as_agent(database, started.org_id) as books:
            for mail in books.find(Mail, status="queued", kind__in=STAFF_KINDS):
                dispatch.finish(books, mail, "cancelled", "No mail server is set.")
        return
    problem = None
    try:
        server, sender = way_out(mailbox)
        with smtp.connected(server) as line:
            for mail in waiting:
                _send(database, started.org_id, line, sender, mail.id)
    except Unavailable:
        raise
    except SettleError as error:
        problem = str(error)
    report(database, started.org_id, "mail_server", "Mail cannot be sent", problem)


def _send(database: Database, org_id: str, line: smtplib.SMTP, sender: str, mail_id: str) -> None:
    """`sending` is committed first, so that a crash leaves a doubt on record and never a second copy."""
    with as_agent(database, org_id) as books:
        going = dispatch.release(books, books.find(Mail, id=mail_id, status="queued"), "sending")
        if not going:
            return
        message = _on_the_wire(books, going[0], sender)
    status: MailStatus
    try:
        refused = smtp.transmit(line, message)
        status, error = "sent", f"The server refused {', '.join(refused)}." if refused else ""
    except smtp.MaybeSent as doubt:
        status, error = "unknown", str(doubt)
    except smtp.NotSent as refusal:
        for_good = isinstance(refusal, smtp.Refused) or going[0].attempts >= MOST_ATTEMPTS
        status, error = "failed" if for_good else "queued", str(refusal)
    with as_agent(database, org_id) as books:
        dispatch.finish(books, books.get(Mail, mail_id), status, error)
    if line.sock is None:
        raise smtp.NotSent("The mail server hung up.")


def _on_the_wire(session: Session, mail: Mail, sender: str) -> EmailMessage:
    text = (session.read_blob(mail.text_blob) or b"").decode()
    message = smtp.compose(session.org.name, sender, mail.to, mail.subject, text, mail.token)
    if (mailbox := session.first(Mailbox)) and mailbox.address != sender:
        message["Reply-To"] = mailbox.address
    if mail.answers_id:
        message.replace_header("Auto-Submitted", "auto-replied")
        for words in words_of(session, [session.get(Message, mail.answers_id)]).values():
            if words.message_id:
                message["In-Reply-To"] = message["References"] = words.message_id
    for each in mail.attachments:
        main, _, sub = each.media_type.partition("/")
        content = pdfs.content_of(each, session.read_blob(each.blob) or b"")
        message.add_attachment(content, maintype=main, subtype=sub, filename=each.name)
    return message
