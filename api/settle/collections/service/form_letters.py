"""The wording of earlier advices' mails, by which a cover note in any language is known for a form letter."""

from collections.abc import Sequence
from functools import cached_property

from settle.books.books import Reader
from settle.books.receivables import Customer, Remittance
from settle.collections.rules.replies import cover_notes
from settle.mail.records.messages import Message, words_as_sent

LATEST_ADVICES, SENDERS_OWN_ADVICES = 60, 200
LONGEST_COMPARED = 20_000  # characters
Worded = tuple[str | None, str]  # a mail's customer, and its wording


class FormLetters:
    """For one batch of mail, oldest first. Only customers' own advices teach, and never a stranger's mail."""

    def __init__(self, books: Reader, batch: Sequence[Message]) -> None:
        self._books, self._batch = books, batch
        self._in_the_batch: list[Worded] = []

    def beyond_advice(self, text: str, customer_id: str | None) -> str | None:
        if cover_notes.beyond_advice(text, sender=self._name(customer_id)) is None:
            return None
        worded = (*self._before_the_batch, *self._in_the_batch)
        earlier = [cover_notes.EarlierNote(wording, whose == customer_id) for whose, wording in worded]
        if why := cover_notes.beyond_advice(text, earlier, self._name(customer_id)):
            self._in_the_batch.append(self._worded(text, customer_id))
        return why

    def _name(self, customer_id: str | None) -> str:
        return self._books.get(Customer, customer_id).name if customer_id else ""

    def _worded(self, text: str, customer_id: str | None) -> Worded:
        return customer_id, cover_notes.wording(text[:LONGEST_COMPARED], self._name(customer_id))

    @cached_property
    def _before_the_batch(self) -> list[Worded]:
        books, customer_ids = self._books, sorted({it.customer_id for it in self._batch if it.customer_id})
        mailed = {"source": "mail", "via": ""}
        latest = books.find(Remittance, limit=LATEST_ADVICES, newest_first=True, **mailed)
        own = books.find(
            Remittance, limit=SENDERS_OWN_ADVICES, newest_first=True, customer_id__in=customer_ids, **mailed
        )
        messages = books.preload(Message, (advice.message_id for advice in (*latest, *own)))
        sent = words_as_sent(books, list(messages.values()))
        books.preload(Customer, (message.customer_id for message in messages.values()))
        return [self._worded(words.text, messages[key].customer_id) for key, words in sent.items()]
