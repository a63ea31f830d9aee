"""The remittance advice in a batch of mail, in its bodies and its attachments, read against the books."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from datetime import timedelta
from itertools import chain

from msgspec import Struct
from msgspec.structs import replace

from settle.advices.records import AdviceReading, AdviceReview
from settle.advices.rules import look_up, reviews
from settle.books.books import Reader
from settle.books.receivables import Remittance
from settle.collections.rules.replies import advice_tables, advice_words, cues, notices, skimming
from settle.collections.rules.replies.advice import ProseAdvice
from settle.collections.service.enclosures import OpenedAttachment, Reach, open_files
from settle.files.detail import doubts, parsing
from settle.files.detail.advices import advices_of
from settle.files.detail.cells import keys_in
from settle.files.detail.on_books import OnBooks, name_key
from settle.files.detail.reader import Detail, Source, read_detail, texts_of
from settle.files.detail.roles import Told
from settle.files.formats.advice import add_advices
from settle.files.options import Mapping
from settle.files.parsed import Parsed
from settle.files.rows import RemittanceRow, lines_of
from settle.mail.records.messages import Message, Words
from settle.mail.rules.authentication import organization_of
from settle.mail.rules.mentions import plain, sums_in
from settle.mail.rules.senders import Senders, is_public_provider
from settle.runtime.errors import Invalid

NEAR_ITS_MAIL = timedelta(35)  # a date further off is misread, or is not the payment's
LONGEST_NUMBER, LONGEST_CODE = 40, 60  # these are kept though the mail be erased
SERVICES_RECALLED = 500


class MailedAdvice(Struct, kw_only=True):
    """What one mail's text and files came to."""

    rest: str  # its text, less the lines that an advice accounts for
    texts: list[str] = []  # of its files, for the guardrails
    unseen: list[str] = []
    prose: list[str] = []  # those texts in which no table was read
    advices: list[ProseAdvice] = []
    reviews: list[AdviceReview] = []
    unread: str | None = None  # why what seems to be an advice could not be taken
    without_advice: str | None = None  # names a file that gave none
    is_notice: bool = False
    imitates: str | None = None  # a payment service

    @property
    def spoken_of(self) -> str:
        """The text in which to look for invoices. An advice's other numbers are known to be none."""
        listed = (line.number for advice in self.advices for line in advice.lines if (line.amount or 0) >= 0)
        return "\n\n\n".join([self.rest, *self.prose, " ".join(f"invoice {number}" for number in listed)])


def read(
    books: Reader, directory: Senders, messages: Sequence[Message], words: dict[str, Words]
) -> dict[str, MailedAdvice]:
    """By message. The files of a stranger are opened only if the mail may be a payment service's notice."""
    found = {message.id: MailedAdvice(rest=words[message.id].text) for message in messages}
    trusted = [message for message in messages if message.is_trusted and message.automatic in (None, "generated")]
    senders = {message.id: directory.customers_of(message, words[message.id].sender) for message in trusted}
    names = {name_key(customer.name): customer.id for customer in directory.customers.values()} if trusted else {}
    reach = {message.id: _reach(message, words[message.id], senders[message.id], names) for message in trusted}
    files = open_files(books, messages, words, {key: its for key, its in reach.items() if its})
    sources = {
        message.id: _sources(message, words[message.id], files[message.id], senders[message.id]) for message in trusted
    }
    batch = _Batch(books, directory, _on_books(books, directory, chain(*sources.values())), names)
    for message in trusted:
        mail = _Mail(batch, message, words[message.id], senders[message.id], found[message.id])
        if senders[message.id]:
            mail.read_as_a_customers(files[message.id])
        elif sources[message.id]:
            mail.read_as_a_notice(files[message.id])
    return found


def _sources(message: Message, words: Words, files: list[OpenedAttachment], senders: list[str]) -> list[Source]:
    """All in which numbers are looked for. Anyone can have an address at a public provider, so that is no service."""
    sources = [*_body(words), *(source for file in files for source in file.sources)]
    if senders or not sources:
        return sources
    return [] if is_public_provider(message.domain) else [*sources, words.subject]


def _on_books(books: Reader, directory: Senders, sources: Iterable[Source]) -> OnBooks:
    if not (keys := keys_in(text for source in sources for text in texts_of(source))):
        return OnBooks(today=books.today)
    return look_up.on_books(books, keys, {customer.id: customer.name for customer in directory.customers.values()})


def _reach(message: Message, words: Words, senders: list[str], names: Collection[str]) -> Reach | None:
    said = f"{words.subject}\n{words.text}"
    if senders:
        is_titled = skimming.is_titled_advice(words.subject, words.text)
        return Reach(pictured_pdfs=True, images=is_titled or bool(cues.PAID.search(plain(said))))
    of_paying = cues.PAYING.search(plain(said)) or advice_words.speaks_of_paying(said)
    of_a_payment = words.enclosures and not is_public_provider(message.domain) and of_paying
    return Reach(pictured_pdfs=False, images=False) if of_a_payment and notices.names_in(said) & set(names) else None


def _body(words: Words) -> list[Source]:
    return [words.text] if sums_in(plain(words.text)) or "\t" in words.text else []


class _Batch:
    """What the mails of a batch share. The rarer things are looked up when the first mail needs them."""

    def __init__(self, books: Reader, directory: Senders, known: OnBooks, names: dict[str, str]) -> None:
        self.books, self.directory, self.known, self.names = books, directory, known, names
        self._services: set[str] | None = None

    def services(self) -> set[str]:
        if self._services is None:
            where = {"via__ne": "", "payment_id__ne": None}
            borne_out = self.books.find(Remittance, limit=SERVICES_RECALLED, newest_first=True, **where)
            self._services = {notice.via for notice in borne_out}
        return self._services


class _Mail:
    def __init__(self, batch: _Batch, message: Message, words: Words, senders: list[str], found: MailedAdvice) -> None:
        self.batch, self.message, self.words, self.senders, self.found = batch, message, words, senders, found
        self.heads = {batch.directory.head(customer_id) for customer_id in senders}

    def read_as_a_customers(self, files: list[OpenedAttachment]) -> None:
        found = self.found
        for file in files:
            found.texts.append(file.text)
            found.unseen.append(file.unseen)
            if not self._take_file(file):
                found.prose += filter(None, [file.text])
                found.without_advice = (
                    f"Its attachment {file.enclosure.name} is no remittance advice, and was not read."
                )
        for source in _body(self.words):
            detail = self._detail(source)
            if detail and advice_tables.is_a_table(detail) and self._take(detail, None):
                found.rest = advice_tables.without_the_advice(self.words.text, detail)

    def read_as_a_notice(self, files: list[OpenedAttachment]) -> None:
        words, found = self.words, self.found
        found.texts, found.unseen = [file.text for file in files], [file.unseen for file in files]
        found.prose = list(filter(None, found.texts))
        whole = f"{words.subject}\n{words.text}"
        attached = [source for file in files for source in file.sources]
        for source in (*attached, *_body(words), whole):
            if not (detail := self._detail(source)):
                continue
            rest = (
                advice_tables.without_the_advice(source, detail)
                if source in (whole, words.text) and isinstance(source, str)
                else words.text
            )
            payer = notices.payer_named(
                detail, "\n".join([whole, words.sender_name, words.wrapping, *found.texts]), self.batch.names
            )
            if payer and notices.only_tells_of_a_payment(detail, words.subject, rest):
                via = organization_of(self.message.domain) or self.message.domain
                found.imitates = notices.imitated_service(via, self.batch.services())
                found.advices = [
                    replace(advice, via=via, payer_name=payer[:100]) for advice in self._advices(_parsed(detail).rows)
                ]
                found.is_notice = bool(found.advices)
                if via not in self.batch.services() and not notices.is_understood(detail, words.subject, rest, payer):
                    found.unread = notices.NOT_UNDERSTOOD
                return

    def _detail(self, source: Source, told: Told | None = None) -> Detail | None:
        batch = self.batch

        def is_theirs(customer_id: str) -> bool:
            return not self.heads or batch.directory.head(customer_id) in self.heads

        def known(keys: Collection[str]) -> OnBooks:
            return replace(look_up.only_of(batch.known, keys, is_theirs), today=self.message.dated_on)

        try:
            detail = read_detail(source, known, batch.books.org.currency, Mapping(), told or {})
        except Invalid:
            return None
        if detail.rivals and self.senders and told is None:
            answer = reviews.answers(batch.books, [detail.layout]).get((self.senders[0], detail.layout))
            return self._detail(source, answer) if answer else detail
        return detail

    def _take_file(self, file: OpenedAttachment) -> bool:
        """Whether it gave an advice, or rows to mend."""
        name = file.enclosure.name
        if file.parsed and not file.parsed.disagreements:
            self._keep(file.parsed.rows)
            return True
        if fault := file.fault or (file.parsed and file.parsed.disagreements[0]):
            self.found.unread = f"Its attachment {name} could not be read. {fault}"
            return False
        details = sorted(filter(None, map(self._detail, file.sources)), key=lambda detail: -detail.reading.known_items)
        taken = [self._take(detail, file) for detail in parsing.of_other_invoices(details)]
        is_titled = skimming.is_titled_advice(self.words.subject, f"{self.words.text}\n{name}\n{file.text[:500]}")
        if not any(taken) and file.document and file.document.is_scan and is_titled:
            self._put_to_a_person(None, file, "No table of invoices could be read in it.")
            return True
        return any(taken)

    def _take(self, detail: Detail, file: OpenedAttachment | None) -> bool:
        words = self.words
        text = words.text if file else advice_tables.without_the_advice(words.text, detail)
        if not advice_tables.is_of_a_payment(detail, words.subject, text, file.enclosure.name if file else ""):
            return False
        if why := advice_tables.why_not_all_paid(detail, words.subject, text):
            self.found.unread = why
            return False
        parsed = _parsed(detail)
        if why := parsing.doubt_of(file.document if file else None, detail, parsed):
            self._put_to_a_person(detail, file, why)
        else:
            self._keep(parsed.rows)
        return True

    def _keep(self, rows: Sequence[RemittanceRow]) -> None:
        """The same advice may be both in the body and attached, or attached twice."""
        for advice in self._advices(rows):
            numbers = {line.number for line in advice.lines}
            alike = (known for known in self.found.advices if known.amount == advice.amount)
            if not any(numbers & {line.number for line in known.lines} for known in alike):
                self.found.advices.append(advice)

    def _advices(self, rows: Sequence[RemittanceRow]) -> Iterator[ProseAdvice]:
        payments: dict[int, list[RemittanceRow]] = defaultdict(list)
        for row in rows:
            if row.payment_amount > 0:
                payments[row.payment].append(row)
        for first, *more in payments.values():
            lines = tuple(
                replace(
                    line,
                    number=line.number[:LONGEST_NUMBER],
                    reason=line.reason[:LONGEST_CODE],
                    claim_number=line.claim_number[:LONGEST_NUMBER],
                )
                for line in lines_of([first, *more])
            )
            is_near = first.dated_on and abs(first.dated_on - self.message.dated_on) <= NEAR_ITS_MAIL
            yield ProseAdvice(
                currency=first.currency,
                amount=first.payment_amount,
                reference=first.reference[:LONGEST_NUMBER],
                lines=lines,
                dated_on=first.dated_on if is_near else None,
            )

    def _put_to_a_person(self, detail: Detail | None, file: OpenedAttachment | None, why: str) -> None:
        name = file.enclosure.name if file else f"in the mail of {self.message.dated_on}"
        currency = detail.advices[0].currency if detail else self.batch.books.org.currency
        review = replace(
            reviews.draft(
                name,
                why,
                currency,
                _parsed(detail).rows if detail else [],
                self.message.dated_on,
                doubts.other_total(detail) if detail else None,
            ),
            payer_name="",
            message_id=self.message.id,
            blob=self.message.raw_blob,
            attachment=file.place if file else None,
            pages=file.document.pages if file and file.document else 0,
            customer_id=self.senders[0],
            layout=detail.layout if detail else "",
            readings=tuple(_readings(detail)) if detail and detail.rivals else (),
        )
        self.found.reviews.append(review)


def _parsed(detail: Detail) -> Parsed:
    parsed = Parsed(format="mail", kind="remittance", rows=[])
    parsing.add_detail(parsed, detail)
    return parsed


def _readings(detail: Detail) -> Iterator[AdviceReading]:
    field, labels = doubts.readings_to_choose(detail)
    for reading in (detail.reading, *detail.rivals):
        column = reading.sheet.number if field == "number" else reading.paid.column
        parsed = Parsed(format="mail", kind="remittance", rows=[])
        add_advices(parsed, advices_of(reading, detail.advices[0].currency, None)[:1])
        if column is not None:
            amount = parsed.rows[0].payment_amount
            yield AdviceReading(
                label=labels[column], field=field, column=column, amount=amount, lines=lines_of(parsed.rows)
            )
