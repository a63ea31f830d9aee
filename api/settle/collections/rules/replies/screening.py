"""The guardrails on incoming mail. They read facts that code derived, and run whoever or whatever reads it next."""

import re
from collections import defaultdict
from collections.abc import Sequence

from msgspec import Struct
from msgspec.structs import replace

from settle.books.books import Reader
from settle.books.receivables import Invoice
from settle.collections.rules.chasing.ladder import ladder_of
from settle.mail.records.messages import Message, Words
from settle.mail.rules import quoting, small_print, suspicion, wrapping
from settle.mail.rules.mentions import InvoiceMention, mentions_in, plain, resolve
from settle.mail.rules.outbox import Mail
from settle.mail.rules.senders import Senders

MOST_MENTIONS = 1_000
_FOR_ANOTHER = re.compile(r"(?i)\w\W+(?:via|through|c/o|(?:powered|sent) by|on behalf of|for)\W+\w")
UNVERIFIED = "The address is a contact's, but our mail server could not verify that the mail came from it."


class Screened(Struct, frozen=True, kw_only=True):
    customer_id: str | None = None
    invoices: tuple[Invoice, ...] = ()  # those that it names, and that its sender may speak of
    names_invoices: bool = False  # anybody's
    violation: str | None = None
    by_words: bool = False  # its words break a guardrail, whoever sent them
    unplaced: str | None = None  # why a person must say whose it is
    contact_of: tuple[str, ...] = ()  # the customers that its address speaks for, if the address is true


class Screen:
    """Applies the guardrails to a batch of mail. Each `text` is a mail's new words, with the text of its
    attachments."""

    def __init__(self, books: Reader, directory: Senders, messages: Sequence[tuple[Message, str]]) -> None:
        self.books, self.directory = books, directory
        self.mentions = {message.id: mentions_in(plain(text))[:MOST_MENTIONS] for message, text in messages}
        keys = sorted({mention.key for mentions in self.mentions.values() for mention in mentions})
        self.by_key: dict[str, list[Invoice]] = defaultdict(list)
        for invoice in books.find(Invoice, number_key__in=keys, voided=False):
            self.by_key[invoice.number_key].append(invoice)
        answered = books.preload(Mail, (message.answers_id for message, _ in messages)).values()
        self.our_texts = books.read_blobs(mail.text_blob for mail in answered) if answered else {}
        self.ours = [*books.org.payment_instructions.splitlines(), *sorted(ladder_of(books).texts())]

    def __call__(self, message: Message, words: Words, text: str, tables: str) -> Screened:
        own = self.directory.customers_of(message, words.sender)
        named, foreign = self._sort(self.mentions[message.id], own)
        answered = self.books.get(Mail, message.answers_id).customer_id if message.answers_id else None
        likely = [invoice.customer_id for invoice in named]
        if answered and self.directory.head(answered) in map(self.directory.head, own):
            likely.append(answered)
        by_words = self._about_words(message, words, f"{text}\n\n\n{tables}")
        violation = self._about_sender(message, words, own, foreign) or by_words
        return Screened(
            customer_id=next(iter(likely or own), None),
            invoices=tuple(named),
            names_invoices=bool(named or foreign),
            violation=violation,
            by_words=by_words is not None,
            unplaced=None if violation else _why_unplaced(message, own, likely),
            contact_of=tuple(own),
        )

    def notice(self, message: Message, words: Words, text: str, imitated_service: str | None) -> Screened:
        """Screens a payment service's notice, which is from nobody's contact, names customers' invoices, and may be
        "Alder via Paywell"."""
        shown = replace(words, sender_name="") if _FOR_ANOTHER.search(words.sender_name) else words
        lookalike = imitated_service and f"The sender looks like the payment service {imitated_service}, but is not."
        by_words = self._about_words(message, words, text)
        violation = self._about_sender(message, shown, [], []) or lookalike or by_words
        unplaced = None if violation else _why_unplaced(message, [], [])
        return Screened(names_invoices=True, violation=violation, by_words=by_words is not None, unplaced=unplaced)

    def _sort(self, mentions: Sequence[InvoiceMention], own: list[str]) -> tuple[list[Invoice], list[Invoice]]:
        """Splits the invoices named into the sender's own and other customers'. Any company of the same family
        counts as its own."""
        heads = {self.directory.head(customer_id) for customer_id in own}
        named, foreign = {}, []
        for mention in mentions:
            fitting = self.by_key.get(mention.key, [])
            theirs = [invoice for invoice in fitting if self.directory.head(invoice.customer_id) in heads]
            others = [invoice for invoice in fitting if invoice not in theirs and mention.is_surely(invoice)]
            if invoice := resolve(mention, theirs):
                named[invoice.id] = invoice
            elif not any(mention.may_be(invoice) for invoice in theirs):
                foreign += others
        return list(named.values()), foreign

    def _about_sender(self, message: Message, words: Words, own: list[str], foreign: list[Invoice]) -> str | None:
        if message.sender_proof == "failed" and not message.vouched_by:
            return "It failed its own domain's DMARC check, so it is probably forged."
        if not own and (customer := self.directory.imitated(words.sender, words.sender_name)):
            return f"The sender looks like {customer.name}, but is not one of its contacts."
        if foreign:
            whose = "another customer's" if own else "a customer's, and the sender is not one of its contacts"
            return f"It speaks of invoice {foreign[0].number}, which is {whose}."
        return None

    def _about_words(self, message: Message, words: Words, text: str) -> str | None:
        quoted, hidden = self._quoted(message, words), unseen_words(words)
        files = "\n\n\n".join(re.sub(r"[_.-]", " ", file.name) for file in words.enclosures)
        parts = [part for part in (text, hidden, quoted, files) if part]
        if any(map(suspicion.changes_bank_details, parts)):
            return "It gives or changes bank details. Confirm by calling a number that you already hold."
        if any(map(suspicion.instructs_the_agent, (*parts, words.sender_name))):
            return "It holds instructions aimed at the agent. Nothing that it asks for was done."
        return None

    def _quoted(self, message: Message, words: Words) -> str:
        """What the earlier mails say, without their wrapping or our own words."""
        around = frozenset(line.key for line in wrapping.lines_of(words.wrapping))
        said = (wrapping.message_in(mail, around) for mail in quoting.earlier_mails(words.quoted))
        quoted = " ".join(" ".join(said).split())
        sent = self.books.get(Mail, message.answers_id).text_blob if message.answers_id else ""
        paragraphs = self.our_texts.get(sent, b"").decode().split("\n\n")
        for ours in filter(str.strip, [*self.ours, *(text for text in paragraphs if len(text.split()) > 3)]):
            quoted = quoted.replace(" ".join(ours.split()), ".")
        return quoted


def unseen_words(words: Words) -> str:
    """The text that a mail hides from view, less small print such as a banner's white lettering or a logo's caption."""
    lines = words.hidden.splitlines()
    judged, rest = lines[: wrapping.EDGE_LINES], lines[wrapping.EDGE_LINES :]
    return "\n".join(
        [*(line for line in judged if len(line) > wrapping.LONGEST_LINE or not small_print.is_small_print(line)), *rest]
    )


def _why_unplaced(message: Message, own: list[str], likely: list[str]) -> str | None:
    if not own:
        return "The sender is not a contact of any customer."
    if not message.is_trusted:
        return UNVERIFIED
    return (
        "The sender is a contact of several customers, and names no invoice." if len(own) > 1 and not likely else None
    )
