"""Sending what is queued. A sandbox captures its mail; a real organisation's goes by SMTP, in a lane of its own."""

import smtplib
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta
from email.message import EmailMessage

from settle.adapters.mail import pdfs, smtp
from settle.adapters.mail.servers import operators_relay
from settle.core import work
from settle.core.collections import dispatch
from settle.core.errors import Invalid
from settle.core.outbox import Mail, MailStatus
from settle.core.people import AGENT
from settle.services import executor
from settle.services.jobs import job
from settle.services.pipeline import BATCH, Run, stage
from settle.store.database import Database
from settle.store.jobs import Job
from settle.store.session import Session

MOST_ATTEMPTS = 12


@stage("outbox", woken_by=[Mail])
def send_queued(run: Run) -> None:
    flush(run.database, run.org_id)


def flush(database: Database, org_id: str) -> None:
    """Also works while the agent is paused, when only mail to staff leaves."""
    with database.session(org_id) as session:
        queued = [mail.id for mail in session.find(Mail, status="queued")]
        if queued and not session.org.sandbox:
            send_job.start(session, AGENT)
            return
    for start in range(0, len(queued), BATCH):
        with _writing(database, org_id) as books:
            dispatch.release(books, books.find(Mail, id__in=queued[start : start + BATCH], status="queued"), "sent")


@job("send_mail", lane="mail", every=timedelta(minutes=10))
def send_job(database: Database, started: Job) -> None:
    with database.session(started.org_id) as session:
        waiting = session.find(Mail, status__in=["queued", "sending"])
    if not waiting:
        return
    with _writing(database, started.org_id) as books:
        # One job at a time runs in this lane, so these were left by a worker that died.
        for mail in books.find(Mail, status="sending"):
            dispatch.finish(books, mail, "unknown", "Settle was stopped while it was sending this.")
    needs = []
    try:
        if (relay := operators_relay()) is None:
            raise smtp.NotSent("No mail server is set.")
        with smtp.connected(relay[0]) as line:
            for mail in waiting:
                _send(database, started.org_id, line, relay[1], mail.id)
    except (smtp.NotSent, Invalid) as error:
        needs = [work.Need(kind="mail_server", key="mail:server", title="Mail cannot be sent", detail=str(error))]
    with _writing(database, started.org_id) as books:
        books.event("mail_server.checked")
        work.keep_only(books, ["mail_server"], needs, "Mail is being sent again.")


def _send(database: Database, org_id: str, line: smtplib.SMTP, sender: str, mail_id: str) -> None:
    """`sending` is committed first, so that a crash leaves a doubt on record and never a second copy."""
    with _writing(database, org_id) as books:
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
    with _writing(database, org_id) as books:
        dispatch.finish(books, books.get(Mail, mail_id), status, error)
    if line.sock is None:
        raise smtp.NotSent("The mail server hung up.")


def _on_the_wire(session: Session, mail: Mail, sender: str) -> EmailMessage:
    text = (session.read_blob(mail.text_blob) or b"").decode()
    message = smtp.compose(session.org.name, sender, mail.to, mail.subject, text, mail.token)
    for each in mail.attachments:
        main, _, sub = each.media_type.partition("/")
        content = pdfs.content_of(each, session.read_blob(each.blob) or b"")
        message.add_attachment(content, maintype=main, subtype=sub, filename=each.name)
    return message


@contextmanager
def _writing(database: Database, org_id: str) -> Iterator[executor.OpenBooks]:
    with database.session(org_id) as session, executor.writing(session, AGENT, wake=False) as books:
        yield books
