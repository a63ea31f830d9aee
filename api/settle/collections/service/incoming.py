"""The run's first look at each mail that has come in: unwrap it, screen it, and take out any advice."""

import logging
from datetime import timedelta
from itertools import compress
from typing import Any

from msgspec.structs import replace

from settle.advices.rules.reviews import IN_A_MAIL
from settle.books.books import Reader
from settle.books.receivables import CreditNote, Customer
from settle.collections.rules.replies import alarms, skimming
from settle.collections.rules.replies.advice import read_advice
from settle.collections.rules.replies.intake import Intake, settings_of, take_in
from settle.collections.rules.replies.other_money import NOT_IN_THE_ADVICE, sentences_on_other_money
from settle.collections.rules.replies.readings import Setting
from settle.collections.rules.replies.screening import Screen, Screened, unseen_words
from settle.collections.rules.replies.short_pay_remarks import with_remarks, without_remarks
from settle.collections.service import mailed_advice
from settle.collections.service.form_letters import FormLetters
from settle.collections.service.mailed_advice import MailedAdvice
from settle.mail.records.messages import Message, Words, unwrapped, words_as_sent
from settle.mail.rules.senders import Senders
from settle.mail.service.unwrapping import wrapping_of
from settle.pipeline.run import Run, stage
from settle.runtime.errors import Invalid, Unavailable
from settle.store import pending

log = logging.getLogger(__name__)
PER_BATCH = 200
SHADOW_READ_AGAIN = timedelta(30)


@stage("messages", woken_by=[Message], only_with=[Message])
def screen_messages(run: Run) -> None:
    with run.reading() as session:
        unread: list[dict[str, Any]] = [{"status": "new", "dated_on__lte": run.today}]
        if run.org.mode != "shadow":
            unread.insert(0, {"status": "shadow", "dated_on__gte": run.today - SHADOW_READ_AGAIN})
        waiting = compress(unread, pending.which(session, *((Message, where) for where in unread)))
        if not (messages := [message for where in waiting for message in session.find(Message, **where)]):
            return
        directory = Senders(session.find_mostly_known(Customer))
    for start in range(0, len(messages), PER_BATCH):
        intakes = _screen_batch(run, directory, messages[start : start + PER_BATCH])
        run.in_batches(intakes, take_in, lambda intake: f"the mail of {intake.message.dated_on} ({intake.message.id})")


def _screen_batch(run: Run, directory: Senders, messages: list[Message]) -> list[Intake]:
    """Screens a batch. If that fails, each mail is tried alone, and the one that fails goes to a person and stops no
    run."""
    try:
        with run.reading() as session:
            return intakes_of(session, directory, messages)
    except Unavailable:
        raise
    except Exception:
        if len(messages) > 1:
            return [intake for message in messages for intake in _screen_batch(run, directory, [message])]
        log.exception("could not screen %s", messages[0].id)
        return [
            Intake(
                message=messages[0],
                words=Words(sender=""),
                unsure="Settle could not check this mail. Treat it with care.",
            )
        ]


def intakes_of(books: Reader, directory: Senders, messages: list[Message]) -> list[Intake]:
    """All that code alone can tell of each mail: its own words, whose it is, any broken guardrail, and any advice."""
    sent = words_as_sent(books, messages)
    wrapping = wrapping_of(books, directory, messages, sent)
    words = {key: unwrapped(said, wrapping[key]) for key, said in sent.items()}
    erased = [Intake(message=message) for message in messages if message.id not in words]
    messages = [message for message in messages if message.id in words]
    advised = mailed_advice.read(books, directory, messages, words)
    spoken = [(message, f"{words[message.id].subject}\n\n\n{advised[message.id].spoken_of}") for message in messages]
    screen = Screen(books, directory, spoken)
    found = {message.id: _screen(screen, message, words[message.id], advised[message.id]) for message in messages}
    placed = [_with_screening(message, found[message.id]) for message in messages]
    settings = settings_of(books, placed)
    credits = books.find(CreditNote, customer_id__in=[message.customer_id for message in placed], open_amount__gt=0)
    intakes, forms = [], FormLetters(books, placed)
    for message in messages:
        said, documents = words[message.id], [*advised[message.id].texts, unseen_words(words[message.id])]
        documents += [said.quoted] if alarms.is_forwarded(said.subject) else []
        intake = Intake(
            message=message,
            words=said,
            wrapping_lines=wrapping[message.id],
            screened=found[message.id],
            legal=alarms.tells_of_lawyers_or_insolvency(said.subject, said.text, documents),
        )
        own = [credit for credit in credits if credit.customer_id == intake.screened.customer_id]
        if advised[message.id].is_notice and not (intake.screened.violation or intake.legal):
            intake = replace(intake, notices=advised[message.id].advices, unsure=advised[message.id].unread)
        elif intake.screened.unplaced:
            intake = replace(intake, unsure=intake.screened.unplaced)
        elif not intake.screened.violation:
            intake = _with_advice(intake, words[message.id], advised[message.id], settings[message.id], own, forms)
        intakes.append(intake)
    return erased + intakes


def _with_screening(message: Message, screened: Screened) -> Message:
    return replace(
        message, customer_id=screened.customer_id, invoice_ids=tuple(invoice.id for invoice in screened.invoices)
    )


def _screen(screen: Screen, message: Message, words: Words, found: MailedAdvice) -> Screened:
    text, unseen = "\n\n\n".join((words.subject, words.text, *found.texts)), "\n\n\n".join(found.unseen)
    if found.is_notice:
        return screen.notice(message, words, f"{text}\n\n\n{unseen}", found.imitates)
    return screen(message, words, text, unseen)


def _with_advice(
    intake: Intake, words: Words, found: MailedAdvice, setting: Setting, credits: list[CreditNote], forms: FormLetters
) -> Intake:
    """Adds the mail's remittance advices: those in its tables, which are read already, and any written in sentences."""
    advices, unread = list(found.advices), found.unread
    for text in (*found.prose, without_remarks(found.rest, setting)):
        try:
            advice = None if found.advices or found.reviews else read_advice(words.subject, text, setting, credits)
        except Invalid as error:
            unread = str(error)
            continue
        if advice and not any(known.amount == advice.amount for known in advices):
            advices.append(advice)
    if advices or found.reviews:
        unopened = found.without_advice if found.advices or not found.prose else None
        rest = found.rest
        if len(advices) == 1:
            advices[0], rest = with_remarks(advices[0], words.text, rest, setting)
        said_besides = forms.beyond_advice(rest, intake.screened.customer_id)
        if not said_besides and sentences_on_other_money(rest, advices, setting):
            said_besides = NOT_IN_THE_ADVICE
        unsure = found.unread or unopened or said_besides or (IN_A_MAIL if found.reviews else None)
        return replace(intake, advices=advices, reviews=found.reviews, unsure=unsure)
    if setting.in_dispute and words.enclosures:
        return replace(intake, unsure="It answers our mail about a dispute, and its attachment may be evidence.")
    return replace(intake, unsure=unread if skimming.is_titled_advice(words.subject, words.text) else None)
