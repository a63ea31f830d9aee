"""Reading the mail that passed the guardrails."""

from collections.abc import Sequence

from settle.core.books import Books
from settle.core.collections import reader
from settle.core.collections.intake import settings_of
from settle.core.collections.messages import Message, words_of
from settle.core.collections.responses import Response, by_rules, respond
from settle.services.pipeline import Run, stage


@stage("replies", woken_by=[Message])
def read_replies(run: Run) -> None:
    with run.reading() as session:
        if not (messages := session.find(Message, status="screened")):
            return
        words, settings = words_of(session, messages), settings_of(session, messages)
    responses = [by_rules(it, reader.read(words[it.id].subject, words[it.id].text, settings[it.id])) for it in messages]
    run.in_batches(responses, _commit, lambda response: f"reading the mail {response.message_id}")


def _commit(books: Books, responses: Sequence[Response]) -> None:
    for response in responses:
        if books.get(Message, response.message_id).status == "screened":
            respond(books, response)
