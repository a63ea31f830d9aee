"""Mail on its way out. It is queued in the transaction that decided it, and sent afterwards."""

from datetime import date, datetime
from typing import ClassVar, Literal

from msgspec import Struct

from settle.core.books import Books
from settle.core.record import Record

# `unknown`: the server may have taken it, so it is never sent again without a person's word.
MailStatus = Literal["queued", "sending", "sent", "unknown", "failed", "cancelled", "bounced"]


class Attachment(Struct, frozen=True, kw_only=True):
    name: str
    media_type: str
    blob: str


class Mail(Record, frozen=True, kw_only=True):
    table: ClassVar[str] = "outbox"
    prefix: ClassVar[str] = "out"

    kind: str
    to: tuple[str, ...]
    subject: str
    text_blob: str
    attachments: tuple[Attachment, ...] = ()
    customer_id: str | None = None
    invoice_ids: tuple[str, ...] = ()
    decision_id: str | None = None
    status: MailStatus = "queued"
    queued_on: date
    sent_on: date | None = None
    sent_at: datetime | None = None
    error: str = ""


def queue_mail(
    books: Books,
    kind: str,
    to: tuple[str, ...],
    subject: str,
    text: str,
    *,
    attachments: tuple[Attachment, ...] = (),
    customer_id: str | None = None,
    invoice_ids: tuple[str, ...] = (),
) -> Mail:
    mail = Mail(
        id=books.new_id(Mail),
        kind=kind,
        to=to,
        subject=subject,
        text_blob=books.put_blob(text.encode()),
        attachments=attachments,
        customer_id=customer_id,
        invoice_ids=invoice_ids,
        decision_id=books.decision_id,
        queued_on=books.today,
    )
    return books.put(mail)
