"""Taking mail in, and the run's first look at it."""

import hashlib
import logging
from datetime import UTC, timedelta
from itertools import compress
from typing import Any
from zoneinfo import ZoneInfo

import msgspec
from msgspec.structs import replace

from settle.adapters.mail import mime
from settle.core.books import Books, Reader
from settle.core.collections import skimming
from settle.core.collections.advice import read_advice
from settle.core.collections.intake import Intake, settings_of, take_in
from settle.core.collections.mailbox import believed_receiver
from settle.core.collections.messages import Message, Words, words_of
from settle.core.collections.readings import Setting
from settle.core.collections.screening import Screen
from settle.core.collections.senders import Directory
from settle.core.errors import Invalid, Unavailable
from settle.core.events import canonical
from settle.core.fields import FIRST_DAY, LAST_DAY
from settle.core.outbox import Mail
from settle.core.receivables import CreditNote, Customer
from settle.services import enclosures
from settle.services.pipeline import Run, stage
from settle.store import pending

log = logging.getLogger(__name__)
PER_BATCH = 200
SHADOW_READ_AGAIN = timedelta(30)


def receive(books: Books, parsed: mime.Parsed, *, relayed: bool, source: str = "") -> Message:
    """`relayed` says that it came straight from the organisation's mail server, whose headers are then believed."""
    org = books.org
    authenticated = (relayed or org.sandbox) and parsed.verdict == (believed_receiver(books), True)
    # With the verdict in the key, a forgery that arrives first cannot pass the real mail off as a repeat.
    key = hashlib.sha256(canonical([parsed.words, parsed.tokens, str(parsed.dated), authenticated])).hexdigest()
    if known := books.first(Message, key=key):
        return known
    dated_on = books.today
    if parsed.dated and FIRST_DAY < parsed.dated.date() < LAST_DAY:
        stated = parsed.dated.replace(tzinfo=parsed.dated.tzinfo or UTC).astimezone(ZoneInfo(org.timezone)).date()
        dated_on = stated if org.sandbox else min(stated, books.today)
    ours = books.preload(Mail, (token.partition(".")[0] for token in parsed.tokens))
    by_token = {mail.token: mail.id for mail in ours.values()}
    books.event("message.received", note=source)
    message = Message(
        id=books.new_id(Message),
        key=key,
        domain=parsed.words.sender.rpartition("@")[2],
        authenticated=authenticated,
        automatic=parsed.automatic,
        dated_on=dated_on,
        answers_id=next((by_token[token] for token in parsed.tokens if token in by_token), None),
        raw_blob=books.put_blob(parsed.raw),
        words_blob=books.put_blob(msgspec.json.encode(parsed.words)),
    )
    return books.put(message)


@stage("messages", woken_by=[Message])
def screen_messages(run: Run) -> None:
    with run.reading() as session:
        unread: list[dict[str, Any]] = [{"status": "new", "dated_on__lte": run.today}]
        if run.org.mode != "shadow":
            unread.insert(0, {"status": "shadow", "dated_on__gte": run.today - SHADOW_READ_AGAIN})
        waiting = compress(unread, pending.which(session, *((Message, where) for where in unread)))
        if not (messages := [message for where in waiting for message in session.find(Message, **where)]):
            return
        directory = Directory(session.find_mostly_known(Customer))
    for start in range(0, len(messages), PER_BATCH):
        intakes = _screened_apart(run, directory, messages[start : start + PER_BATCH])
        run.in_batches(intakes, take_in, lambda intake: f"the mail of {intake.message.dated_on} ({intake.message.id})")


def _screened_apart(run: Run, directory: Directory, messages: list[Message]) -> list[Intake]:
    """Anyone can send mail, so one that trips a fault goes to a person and stops no run."""
    try:
        with run.reading() as session:
            return _screened(session, directory, messages)
    except Unavailable:
        raise
    except Exception:
        if len(messages) > 1:
            return [intake for each in messages for intake in _screened_apart(run, directory, [each])]
        log.exception("could not screen %s", messages[0].id)
        return [
            Intake(
                message=messages[0],
                words=Words(sender=""),
                unsure="Settle could not check this mail. Treat it with care.",
            )
        ]


def _screened(books: Reader, directory: Directory, messages: list[Message]) -> list[Intake]:
    words = words_of(books, messages)
    erased = [Intake(message=message) for message in messages if message.id not in words]
    messages = [message for message in messages if message.id in words]
    attached = enclosures.read(books, directory, messages, words)
    texts = {key: "\n\n\n".join((said.subject, said.text, *attached[key].texts)) for key, said in words.items()}
    screen = Screen(books, directory, [(message, texts[message.id]) for message in messages])
    found = {it.id: screen(it, words[it.id], texts[it.id], "\n\n\n".join(attached[it.id].others)) for it in messages}
    placed = [
        replace(
            each, customer_id=found[each.id].customer_id, invoice_ids=tuple(it.id for it in found[each.id].invoices)
        )
        for each in messages
    ]
    settings = settings_of(books, placed)
    credits = books.find(CreditNote, customer_id__in=[each.customer_id for each in placed], open_amount__gt=0)
    intakes = []
    for message in messages:
        intake = Intake(message=message, words=words[message.id], screened=found[message.id])
        own = [credit for credit in credits if credit.customer_id == intake.screened.customer_id]
        if intake.screened.unplaced:
            intake = replace(intake, unsure=intake.screened.unplaced)
        elif not intake.screened.violation:
            intake = _with_advice(intake, words[message.id], attached[message.id], settings[message.id], own)
        intakes.append(intake)
    return erased + intakes


def _with_advice(
    intake: Intake, words: Words, attached: enclosures.Enclosed, setting: Setting, credits: list[CreditNote]
) -> Intake:
    advices, unread = list(attached.advices), attached.unread
    for text in (*attached.texts, words.text):
        try:
            advice = read_advice(words.subject, text, setting, credits)
        except Invalid as error:
            unread = str(error)
            continue
        if advice and not any(each.amount == advice.amount for each in advices):
            advices.append(advice)
    if advices:
        return replace(intake, advices=advices, unsure=skimming.beyond_advice(words.text))
    if setting.in_dispute and words.enclosures:
        return replace(intake, unsure="It answers our mail about a dispute, and its attachment may be evidence.")
    return replace(intake, unsure=unread if skimming.is_titled_advice(words.subject, words.text) else None)
