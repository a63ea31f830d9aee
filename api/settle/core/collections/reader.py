"""The rules agent's reading of a mail. It takes the clear cases, and says why it is unsure of the rest."""

import re
from datetime import timedelta

from msgspec.structs import replace

from settle.core.collections import cues, dates, vocabulary
from settle.core.collections.clauses import asks_for_more, intent_of, interval, is_loose_end, quantity_claimed
from settle.core.collections.mentions import mentions_in, plain, resolve, sums_in
from settle.core.collections.messages import Intent
from settle.core.collections.readings import Point, Reading, Setting
from settle.core.collections.skimming import alarm, is_weighty, sentences
from settle.core.receivables import Invoice

LONGEST_READ = 4_000  # characters; a longer mail is never routine
JUST_SENT = timedelta(3)
_TURN = re.compile(r",? (?:but|however,?|whereas|while|and) (?=(?:\S+ ){0,5}?(?:inv|\d{4}|the (?:rest|other)))")
_AND_PLEASE = re.compile(r"(?:,|,? and)(?: also)? (?=(?:please|kindly|(?:can|could) you) )")
_LEAD_IN = re.compile(
    r"(?:,? (?:so|but|and)| -|,)(?= (?:we|i|you|it|they|both|payments?|the (?:payment|funds|check|transfer|wire))\b)"
)
_REPORTED = re.compile(r"\b(?:confirm(?:s|ed)?|say|advise|inform you|let you know|assure you) that ")
_SEEMS: dict[Intent, str] = {
    "promise": "promise payment",
    "paid": "say that it is paid",
    "copy": "ask for a copy",
    "statement": "ask for a statement",
    "missing_po": "ask for an order number",
    "plan": "ask for a payment plan",
    "awaiting_approval": "say that it awaits approval",
}
_UNIT_PRICE = re.compile(r"\b(?:each|per|apiece|unit price|quoted|agreed|instead of|should (?:be|have been)|total)\b")


class _Unsure(Exception):
    pass


def read(subject: str, text: str, setting: Setting) -> Reading:
    if len(text) > LONGEST_READ:
        return Reading(unsure="It is too long to be routine.")
    subject, said = plain(subject), list(sentences(text))
    for mention in mentions_in(f"{subject}\n{' '.join(said)}"):
        if mention.called_invoice and len(mention.key) >= 3 and not resolve(mention, setting.invoices):
            return Reading(unsure="It names an invoice that Settle cannot place.")
    if _only_acknowledges(said) and not is_weighty(subject, text, setting.written_on):
        return Reading((Point(intent="acknowledgement"),))
    if said and cues.AWAY.search(said[0]) and not any(map(intent_of, said)) and "?" not in text:
        return Reading((Point(intent="acknowledgement"),))
    try:
        return _Mail(subject, said, setting).read(alarm(text))
    except _Unsure as why:
        return Reading(unsure=str(why))


def _only_acknowledges(said: list[str]) -> bool:
    if len(said) > 1 and len(said[-1].split()) <= 2 and not re.search(r"[.!?\d]", said[-1]):
        said = said[:-1]  # a name
    return bool(said) and not vocabulary.unknown(" ".join(said), vocabulary.ACKNOWLEDGING)


class _Mail:
    def __init__(self, subject: str, said: list[str], setting: Setting) -> None:
        self.subject, self.setting, self.today = subject, setting, setting.written_on
        plainly = (
            re.sub(r"\bno later than\b|\bon or before\b|\bwithout fail\b", "by", cues.COURTESY.sub("", each))
            for each in said
        )
        clauses = [clause for each in plainly for clause in self._clauses(each)]
        self.clauses = [clause for clause in clauses if not self._clears_another(clause, clauses)]
        self.whole = " ".join(self.clauses)

    def _clears_another(self, clause: str, clauses: list[str]) -> bool:
        """The second sentence of "20411 is damaged. 20412 is fine." asks for nothing."""
        if not (cues.IS_FINE.fullmatch(clause) and (cleared := set(self.setting.named(clause)))):
            return False
        disputed = [self.setting.named(each) for each in clauses if intent_of(each) == "dispute"]
        return bool(disputed) and all(named and cleared.isdisjoint(named) for named in disputed)

    def _clauses(self, sentence: str) -> list[str]:
        """Split only where each part says something of its own: "20411 is damaged, but we will pay 20412 today"."""
        if len(parts := _AND_PLEASE.split(sentence)) > 1 and len({*map(self._intent, parts), None}) > len(parts):
            return parts
        parts = _TURN.split(sentence)
        if len(parts) > 1 and self._intent(parts[0]) == "promise":
            # "We will pay 20411 on Monday and 20412 on Friday."
            parts[1:] = [each if self._intent(each) else f"we will pay {each}" for each in parts[1:]]
            parts = (
                parts
                if all(dates.days_in(each, self.today) or intent_of(each) != "promise" for each in parts)
                else [sentence]
            )
        if len(parts) > 1 and all(map(self._intent, parts)):
            return parts
        # "I spoke to her, and she confirmed that we will pay on Monday."
        *said, reported = _REPORTED.split(sentence)
        if (
            said
            and not cues.NEGATED.search(said[-1])
            and self._intent(reported) == "promise"
            and not intent_of(said[-1])
        ):
            return [*said, reported]
        # "Our controller is away this week, so we will pay on Monday."
        *excuse, last = (each.strip() for each in _LEAD_IN.split(sentence))
        led_in = excuse and self._intent(last) == "promise" and dates.days_in(last, self.today)
        return [", ".join(excuse), last] if led_in else [sentence]

    def _intent(self, clause: str) -> Intent | None:
        intent = intent_of(clause)
        if intent == "paid" and any(day > self.today for day in dates.days_in(clause, self.today)):
            intent = None
        ahead = (
            intent is None
            and cues.PAYING.search(clause)
            and any(day >= self.today for day in dates.days_in(clause, self.today))
        )
        return "promise" if ahead and not self._strange(clause) else intent

    @staticmethod
    def _strange(clause: str, intent: Intent = "promise") -> list[str]:
        text = re.sub(r"^[a-z]+ (?=will (?:send|make|pay|wire|release|process|cut|mail)\b)", "", clause)  # a name
        return vocabulary.unknown(dates.without_dates(text), vocabulary.KNOWN[intent])

    def read(self, unsure: str | None) -> Reading:
        intents = [self._intent(clause) for clause in self.clauses]
        found: list[Point] = []
        for index, (clause, intent) in enumerate(zip(self.clauses, intents, strict=True)):
            if self._is_background(index, intents):
                continue
            if intent:
                found.append(self._point(intent, clause, self._about(index, intent, intents)))
            elif is_loose_end(clause, intents):
                unsure = unsure or "Part of it asks or says something that Settle does not follow."
        points = _reconciled(found)
        if not points:
            raise _Unsure(unsure or "Settle could not tell what the customer wants.")
        spoken_of = {invoice.id for point in points for invoice in point.invoices}
        if any(each.open_amount and each.id not in spoken_of for each in self.setting.named(self.whole)):
            unsure = unsure or "It names an invoice without saying clearly what of it."
        if any(asks_for_more(clause, intents) for clause in self.clauses):
            unsure = unsure or "It asks for more than Settle followed."
        return Reading(points, unsure)

    def _is_background(self, index: int, intents: list[Intent | None]) -> bool:
        """A reason that leads up to a plain promise or request needs no understanding of its own."""
        clause, intent = self.clauses[index], intents[index]
        if "?" in clause or sums_in(clause) or cues.ASKS.search(clause) or cues.COMPLAINS.search(clause):
            return False
        later = intents[index + 1 :]
        if intent in ("copy", "missing_po"):
            requests = (each for each, its in zip(self.clauses[index + 1 :], later, strict=True) if its == intent)
            return bool(self._strange(clause, intent)) and any(not self._strange(each, intent) for each in requests)
        own_subject = intent and self.setting.named(clause)
        return intent in (None, "awaiting_approval") and not own_subject and not {"promise", "plan"}.isdisjoint(later)

    def _about(self, index: int, intent: Intent, intents: list[Intent | None]) -> tuple[Invoice, ...]:
        setting, clause = self.setting, self.clauses[index]
        others = [each for each, its in zip(self.clauses, intents, strict=True) if its not in (None, intent)]
        taken = setting.named(" ".join(others))
        if named := setting.named(clause):
            return named
        if cues.THE_REST.search(clause):
            if not taken:
                raise _Unsure("It speaks of part of what is owed.")
            return tuple(invoice for invoice in setting.chased if invoice not in taken)
        earlier = next((named for each in reversed(self.clauses[:index]) if (named := setting.named(each))), ())
        anywhere = setting.named(self.whole) or setting.named(self.subject)
        if intent in ("promise", "plan") and cues.EVERYTHING.search(clause) and len(anywhere) < 2:
            return setting.chased
        if intent != "dispute" and cues.EVERYTHING.search(clause):
            earlier = ()
        by_amount = [
            it for it in setting.chased for each in sums_in(clause) if each.minor(it.currency) == it.open_amount
        ]
        return earlier or anywhere or (tuple(by_amount) if len(by_amount) == 1 else setting.chased)

    def _point(self, intent: Intent, clause: str, invoices: tuple[Invoice, ...]) -> Point:
        point = Point(intent=intent, invoices=invoices)
        if intent in vocabulary.KNOWN and self._strange(clause, intent):
            raise _Unsure(f"It seems to {_SEEMS[intent]}, in words that Settle is not sure of.")
        if intent in ("copy", "statement", "missing_po") and cues.NO_REQUEST.search(clause):
            raise _Unsure("It mentions a document, but may not be asking for it.")
        if intent == "promise":
            return self._promise(point, clause)
        if intent == "dispute":
            return self._dispute(point, clause)
        if intent == "plan":
            return self._plan(point, clause)
        if intent == "paid":
            days = dates.days_in(clause, self.today)
            recent = len(days) == 1 and self.today - JUST_SENT <= days[0] <= self.today
            if recent and not (cues.PARTLY.search(self.whole) or cues.HEDGE.search(self.whole)):
                self._check_amounts(point)
                return replace(point, day=self.today)
        if intent in ("copy", "missing_po") and re.search(
            r"correct|revis|amend|updat|address|name|wrong|new ", self.whole
        ):
            raise _Unsure("It asks for an invoice to be changed.")
        return point

    def _promise(self, point: Point, clause: str) -> Point:
        around = " ".join(each for each in self.clauses if self._intent(each) in (None, "promise"))
        if cues.HEDGE.search(around) or cues.NEGATED.search(clause) or cues.NO_PROMISE.search(clause) or "?" in clause:
            raise _Unsure("It speaks of paying, but not firmly.")
        afterwards = " ".join(each for each in self.clauses[self.clauses.index(clause) + 1 :] if not self._intent(each))
        if cues.DOUBTS.search(afterwards):
            raise _Unsure("It speaks of paying, and then qualifies it.")
        if cues.PARTLY.search(re.sub(r"\b(?:as|be|are|is) part of", "", clause)):
            raise _Unsure("It offers part of what is owed.")
        told = [each for each in self.clauses if cues.RUN_DATE.search(each) or self._intent(each) == "promise"]
        days = dates.days_in(clause, self.today) or dates.days_in(" ".join(told), self.today)
        if len(days) != 1 or days[0] < self.today:
            raise _Unsure("It speaks of paying, but gives no one clear date.")
        untold = " ".join(each for each in self.clauses if not self._intent(each))
        if any(day > days[0] for day in dates.days_in(untold, self.today)):
            raise _Unsure("It gives more than one date.")
        if re.search(r"\bfrom {3}", dates.without_dates(clause)):
            raise _Unsure("It says when payments start, and not when this one comes.")
        self._check_invoices(point, clause)
        self._check_amounts(point, clause)
        return replace(point, day=days[0])

    def _check_invoices(self, point: Point, clause: str) -> None:
        """A figure that is no invoice of theirs may be part of the amount, or somebody else's invoice."""
        named = self.setting.named(f"{self.subject} {self.whole}")
        in_subject = [] if named else [it for it in mentions_in(self.subject) if re.fullmatch(r"\d{4,}", it.token)]
        strays = [
            *mentions_in(re.sub(r"\b\d\d?(?::\d\d)?[ap]m\b", "", clause)),
            *(it for it in in_subject if it.token != str(self.today.year)),
        ]
        if not all(resolve(each, self.setting.invoices) for each in strays):
            raise _Unsure("It gives a figure that is neither a date, a balance nor one of their invoices.")
        several = len(point.invoices) > 1 and not (self.setting.named(clause) or sums_in(clause))
        counted = re.search(r"\b(?:two|three)\b", dates.without_dates(clause))
        if several and (
            (cues.ONE_OF_THEM.search(dates.without_dates(clause)) and not cues.EVERYTHING.search(clause))
            or (counted and dates.count(counted[0]) != len(point.invoices))
        ):
            raise _Unsure("It promises some of the invoices, without saying which.")

    def _check_amounts(self, point: Point, clause: str | None = None) -> None:
        balances = [invoice.open_amount for invoice in point.invoices]
        for each in sums_in(clause or self.whole) if point.invoices else ():
            stated = abs(each.minor(point.invoices[0].currency) or 0)
            if stated != sum(balances) and not (stated in balances and len(sums_in(clause or self.whole)) > 1):
                raise _Unsure("The amount that it gives is not what is open.")

    def _dispute(self, point: Point, clause: str) -> Point:
        if cues.NO_DISPUTE.search(cues.PART_OF_A_CLAIM.sub("", self.whole)) or re.match(
            r"(?:if|should|in case|is|are|was|were|did|do|can|could)\b", clause
        ):
            raise _Unsure("It mentions a problem, but may not be disputing anything.")
        if cues.SUSPECTED.search(clause):
            raise _Unsure("It suspects a problem, but does not yet claim one.")
        if cues.PAPERWORK.search(clause) and re.search(r"wrong|incorrect|not correct", clause):
            raise _Unsure("It asks for an invoice to be changed.")
        kind = next(kind for kind, pattern in cues.DISPUTES if pattern.search(clause))
        if cues.ELSEWHERE.search(re.sub(r"(?:at|to|in|reached) our \w+", "", clause)) or (
            kind == "damaged" and not cues.GOODS_OR_ARRIVAL.search(clause)
        ):
            raise _Unsure("It mentions a problem that may not be with our goods.")
        if len(point.invoices) > 1 and point.invoices == self.setting.named(clause) and kind == "other":
            return point
        if len(point.invoices) != 1:
            raise _Unsure("It disputes something, but not clearly one invoice.")
        (invoice,) = point.invoices
        sums = {each.minor(invoice.currency) for each in sums_in(self.whole)} - {invoice.amount, invoice.open_amount}
        amount = abs(sums.pop() or 0) if len(sums) == 1 and not _UNIT_PRICE.search(self.whole) else None
        return replace(point, kind=kind, quantity=quantity_claimed(kind, clause), amount=amount or None)

    def _plan(self, point: Point, clause: str) -> Point:
        from_the_ask = clause[ask.start() :] if (ask := cues.ASKS_FOR_TERMS.search(clause)) else None
        if (
            from_the_ask is None
            or cues.NEGATED.search(from_the_ask)
            or not re.search(r"pay|instal|balance|settle|spread", self.whole)
        ):
            raise _Unsure("It mentions instalments, but may not be asking for them.")
        counts = {dates.count(word) for word in cues.PLAN_COUNT.findall(dates.without_dates(self.whole))}
        days = dates.days_in(self.whole, self.today)
        uneven = sums_in(self.whole) or re.search(
            r"%|half|deposit|up ?front|quarterly|(?:a|per|each) quarter|missed|existing|current", self.whole
        )
        every = interval(self.whole)
        if len(counts) != 1 or min(counts) < 2 or len(days) > 1 or uneven or every is None:
            raise _Unsure("It asks for a payment plan, on terms that a person should set.")
        return replace(point, quantity=counts.pop(), day=days[0] if days else None, every=every)


def _reconciled(found: list[Point]) -> tuple[Point, ...]:
    """One point for each thing said, however many sentences said it."""
    intents = {point.intent for point in found}
    lesser = {"copy"} if "missing_po" in intents else set()
    lesser |= {"cash_trouble"} if intents & {"plan", "promise"} else set()
    points: list[Point] = []
    for point in sorted((each for each in found if each.intent not in lesser), key=lambda each: each.kind == "other"):
        overlapping = [each for each in points if set(each.invoices) & set(point.invoices)]
        if any(_says_the_same(each, point) for each in overlapping):
            continue
        if any({each.intent, point.intent}.isdisjoint({"copy", "statement", "missing_po"}) for each in overlapping):
            raise _Unsure("It says more than one thing about the same invoice.")
        points.append(point)
    return tuple(points)


def _says_the_same(earlier: Point, point: Point) -> bool:
    same = earlier.intent == point.intent and set(point.invoices) <= set(earlier.invoices)
    return same and point.day in (None, earlier.day) and point.kind in ("other", earlier.kind)
