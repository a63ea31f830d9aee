"""Proof of a match. Of a reference, the payer and the amount, two must agree and none may conflict."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import islice, product

from msgspec.structs import replace

from settle.core.cash import by_amount, habits, references, shortfalls
from settle.core.cash.applying import CreditUse
from settle.core.cash.combinations import ROUND, grain
from settle.core.cash.desk import Cash, Desk, payable
from settle.core.cash.keys import YEAR
from settle.core.cash.outcomes import Doubt, Match, Option, about_amount, cited, exactly, numbers, part_line
from settle.core.cash.payers import Payer
from settle.core.cash.references import SHORT, Document, Reference
from settle.core.money import format_money
from settle.core.receivables import CreditNote, Invoice

MOST_READINGS = 256
MOST_FAMILIES = 6
NOT_YET_LOADED = 2_000  # how far past a payer's newest invoice a number may be one of theirs that is still to come


def prove(desk: Desk, cash: Cash, payer: Payer) -> Match | Doubt:
    heads = list(dict.fromkeys(map(desk.names.head, payer.customer_ids)))
    outcome = outright(desk, cash, payer) or (_Reading(desk, cash, payer, heads).judge() if heads else None)
    if (
        isinstance(outcome, Match)
        and len({desk.names.head(desk.invoice(x.invoice_id).customer_id) for x in outcome.lines}) > 1
    ):
        outcome = Doubt("several_fit", "The payer's name fits several customers, and so do the invoices.")
    if outcome is None or (isinstance(outcome, Doubt) and not payer.sure):
        by_reference = _from_a_stranger(desk, cash)
        if outcome is None or isinstance(by_reference, Match):
            return by_reference
    return with_payer(outcome, payer) if isinstance(outcome, Match) else outcome


def with_payer(match: Match, payer: Payer) -> Match:
    return replace(match, evidence=payer.evidence + match.evidence)


def outright(desk: Desk, cash: Cash, payer: Payer) -> Match | None:
    """The common case, which needs none of the payer's other invoices: those named are theirs and add up exactly."""
    heads = {desk.names.head(each) for each in payer.customer_ids}
    if len(heads) != 1 or not cash.keys or cash.paid_invoice_ids:
        return None
    anyones = desk.named_by(cash).items()
    own = {
        key: kept for key, found in anyones if (kept := [d for d in found if desk.names.head(d.customer_id) in heads])
    }
    named = [each for each in references.resolve(cash.narration, own, repairs=False) if each.documents] if own else []
    documents = _distinct(named)
    plain = all(len(each.documents) == 1 and not each.cut and each.amount is None for each in named)
    if plain and all(d.currency == cash.currency and d.posted_on <= desk.today for d in documents):
        return _exact_match(cash, named, documents)
    return None


def anchors(desk: Desk, cash: Cash) -> list[str]:
    """The families whose open invoices the line names firmly enough to look at, with no payer to go by."""
    named = references.resolve(cash.narration, desk.named_by(cash), repairs=False)
    firm = (d for each in named if _is_firm(each) for d in each.documents if payable(d, cash.paid_on))
    return list(dict.fromkeys(desk.names.head(document.customer_id) for document in firm))[:MOST_FAMILIES]


def _is_firm(reference: Reference) -> bool:
    return not reference.repair and (reference.marked or len(reference.key) > SHORT)


def _from_a_stranger(desk: Desk, cash: Cash) -> Match | Doubt:
    outcomes = [_Reading(desk, cash, Payer(), [head]).judge() for head in anchors(desk, cash)]
    matches = [each for each in outcomes if isinstance(each, Match)]
    if len(matches) == 1:
        return matches[0]
    doubts = [each for each in outcomes if isinstance(each, Doubt)]
    options = [Option([desk.invoice(line.invoice_id) for line in each.lines], "Named, and exact.") for each in matches]
    if len(doubts) == 1 and not matches:
        return doubts[0]
    options += [option for doubt in doubts for option in doubt.options]
    detail = "The payer is not a customer that Settle knows, and no reference and amount agree."
    return Doubt("unknown_payer", detail, options)


def _distinct(named: Sequence[Reference]) -> list[Document]:
    return list({document.id: document for each in named for document in each.documents}.values())


def _exact_match(cash: Cash, named: Sequence[Reference], documents: Sequence[Document], more: str = "") -> Match | None:
    if (settled := exactly(cash, documents)) is None:
        return None
    discount = ", less the discount earned" if any(line.discount for line in settled[0]) else ""
    evidence = (*cited(named, documents), about_amount(cash, f"is exactly {numbers(documents)}{discount}{more}"))
    rule = "repaired_reference" if any(each.repair for each in named) else "reference_and_amount"
    return Match(rule=rule, lines=settled[0], credits=settled[1], evidence=evidence, by_reference=True)


class _Reading:
    """One line, read against the documents of the families that it may be from."""

    def __init__(self, desk: Desk, cash: Cash, payer: Payer, heads: list[str]) -> None:
        self.desk, self.cash, self.payer, self.heads = desk, cash, payer, heads
        self.documents = desk.documents(heads, cash)
        self.index = references.index(self.documents) if cash.keys else {}
        found = references.resolve(cash.narration, self.index)
        self.loose = [each for each in found if not each.documents]
        self.named = [each for each in found if any(d.id not in cash.paid_invoice_ids for d in each.documents)]
        self.live = [kept for each in self.named if (kept := self._still_open(each))]
        self.chosen = _distinct(self.live)
        self.habits = desk.habits(heads[0]) if len(heads) == 1 else []

    def _usable(self, document: Document) -> bool:
        same_money = document.currency == self.cash.currency and document.posted_on <= self.desk.today
        return (
            same_money and bool(payable(document, self.cash.paid_on)) and document.id not in self.cash.paid_invoice_ids
        )

    def _still_open(self, reference: Reference) -> Reference | None:
        usable = [document for document in reference.documents if self._usable(document)]
        return replace(reference, documents=usable) if usable else None

    @cached_property
    def pool(self) -> list[Document]:
        """What the payer could have meant without saying so: their own and their subsidiaries', issued by then."""
        names = self.desk.names
        theirs = {member for each in self.payer.customer_ids or self.heads for member in names.under(each)}
        issued = (each for each in self.documents if each.issued_on <= self.cash.paid_on)
        return [each for each in issued if each.customer_id in theirs and self._usable(each)]

    def _plain(self, reference: Reference) -> bool:
        """Whether it is surely meant as a reference, and not a number that happens to be one."""
        if reference.marked or len(reference.key) >= SHORT:
            return reference.marked or not YEAR.fullmatch(reference.key)
        return self.cash.narration.text.partition("\n")[2].strip() == reference.quote

    def _doubt(self, doubt: Doubt, options: Sequence[Option] = ()) -> Doubt:
        named = [Option(self.chosen, "The payment names these.")] if self.chosen else []
        evidence = cited(self.named, _distinct(self.named))
        return Doubt(doubt.cause, doubt.detail, [*options, *doubt.options, *named], evidence)

    def judge(self) -> Match | Doubt:
        outcome = self._as_remitted() or self._as_named() or self._with_slips() or self._with_unnamed()
        if outcome is None and self.payer.customer_ids:
            outcome = self._blocked() or (self._differing() if any(map(self._plain, self.live)) else self._unnamed())
        if outcome is None:
            detail = f"It names {numbers(self.chosen)}, but the amount differs and the payer is not one Settle knows."
            outcome = self._other_currency() or Doubt("unknown_payer", detail)
        return self._doubt(outcome) if isinstance(outcome, Doubt) else outcome

    def _as_remitted(self) -> Match | Doubt | None:
        """The payer says how much is for each invoice."""
        stated = [each for each in self.live if each.amount is not None and len(each.documents) == 1]
        unplaced = sum(each.amount or 0 for each in (*self.loose, *self.named) if not self._still_open(each))
        if not stated or len(stated) != len(self.chosen) or any(each.repair for each in stated):
            return None
        paid = {each.documents[0].id: each.amount or 0 for each in stated if isinstance(each.documents[0], Invoice)}
        notes = [(each.documents[0], abs(each.amount or 0)) for each in stated if each.documents[0].id not in paid]
        if not paid or min(paid.values()) <= 0 or unplaced < 0 or any(used > n.open_amount for n, used in notes):
            return None
        if sum(paid.values()) - sum(used for _, used in notes) + unplaced != self.cash.amount:
            return None
        invoices = [self.desk.invoice(each) for each in paid]
        exact = all(paid[each.id] == payable(each, self.cash.paid_on) for each in invoices)
        if not exact and (len(paid) == 1 or not self.payer.customer_ids) and not notes and not unplaced:
            return None  # one stated amount adds nothing to the bank's own
        lines, uses = [part_line(self.cash, each, paid[each.id]) for each in invoices], []
        for note, used in notes:
            at = max(range(len(lines)), key=lambda at: lines[at].amount)
            if used > lines[at].amount:
                return None
            uses.append(CreditUse(credit_note_id=note.id, invoice_id=lines[at].invoice_id, amount=used))
            lines[at] = replace(lines[at], amount=lines[at].amount - used)
        evidence = (*cited(stated, self.chosen), about_amount(self.cash, "is the sum of the amounts remitted"))
        return Match(rule="remittance", lines=tuple(lines), credits=tuple(uses), evidence=evidence, by_reference=True)

    def _as_named(self) -> Match | Doubt | None:
        """All that is named adds up, or one part of it does, as when an order covers several invoices."""
        if not self.chosen:
            return None
        if match := _exact_match(self.cash, self.live, self.chosen):
            return self._cut_short() or match
        # Only what might not be meant can be left out: a firm reference that goes unpaid is a short pay.
        sure = _distinct([each for each in self.live if len(each.documents) == 1 and _is_firm(each) and each.marked])
        optional = [each for each in self.chosen if each not in sure]
        rest = self.cash.amount - sum(payable(each, self.cash.paid_on) for each in sure)
        if match := _exact_match(self.cash, self.live, sure):
            return match
        found = by_amount.fits(self.cash, optional, rest)
        if found.search.proved and (self.payer.customer_ids or any(map(_is_firm, self._naming(found.sets[0] + sure)))):
            return _exact_match(self.cash, self.live, sure + found.sets[0])
        if len(found.sets) > 1:
            return Doubt("several_fit", "More than one reading of its references adds up to it.", found.options(sure))
        return None

    def _naming(self, documents: list[Document]) -> list[Reference]:
        return [each for each in self.live if any(document in documents for document in each.documents)]

    def _cut_short(self) -> Doubt | None:
        for each in self.live:
            amounts = {document.open_amount for document in each.documents}
            for key, found in self.index.items() if each.cut else ():
                if key != each.key and key.startswith(each.key) and found[0].open_amount in amounts:
                    detail = f"The bank may have cut “{each.quote}” short, and {found[0].number} is for as much."
                    return Doubt("several_fit", detail, [Option(found[:1], "Its number starts the same.")])
        return None

    def _slips(self, reference: Reference) -> list[Reference]:
        # A number past the payer's newest is likelier an invoice still to come than a slip of one digit.
        any_digit = grain([self.cash.amount]) < ROUND and not self._may_be_coming(reference)
        found = references.slips(reference.key, self.index, any_digit=any_digit)
        return [replace(reference, documents=[each], repair=how) for each, how in found if self._usable(each)]

    def _may_be_coming(self, reference: Reference) -> bool:
        serials = [int(d.number_key) for d in self.documents if isinstance(d, Invoice) and d.number_key.isdecimal()]
        ahead = len(reference.key) < 19 and 0 < int(reference.key) - max(serials, default=0) <= NOT_YET_LOADED
        return ahead and reference.key not in self.desk.named_by(self.cash)

    def _with_slips(self) -> Match | Doubt | None:
        """A mistyped number counts when exactly one reading makes the amount agree."""
        paid_before = [each for each in self.named if not self._still_open(each)]
        choices: list[list[Reference | None]] = [[each, *self._slips(each)] for each in self.live]
        choices += [[None, *slips] for each in (*self.loose, *paid_before) if (slips := self._slips(each))]
        matches: dict[frozenset[str], tuple[Match, list[Document]]] = {}
        for picked in islice(_few_changes(choices), MOST_READINGS):
            documents = _distinct(picked)
            anchored = self.payer.customer_ids or any(map(_is_firm, picked))
            if anchored and (match := _exact_match(self.cash, picked, documents)):
                matches[frozenset(each.id for each in documents)] = match, documents
        options = [Option(documents, "With a number repaired, these add up.") for _, documents in matches.values()]
        if len(matches) > 1:
            return Doubt(
                "several_fit", "Its reference is damaged, and could be repaired in more than one way.", options
            )
        if not matches:
            return self._short_as_usual([each for choice in choices for each in choice if each])
        ((match, documents),) = matches.values()
        # The number as written has the better claim wherever the amount agrees with it too.
        amounts = {each.amount for each in documents if each not in self.chosen}
        for written in _distinct([*paid_before, *self._others()]):
            if written.amount in amounts:
                detail = f"It names {written.number}, but may mean {numbers(documents)}, which is for as much."
                return Doubt("conflict", detail, options)
        return match

    def _short_as_usual(self, readings: list[Reference]) -> Match | None:
        """A repaired number is also borne out by the very amount that this customer always holds back."""
        usual = {
            invoice.id: (each, invoice, habit)
            for each in readings
            for invoice in each.documents
            if isinstance(invoice, Invoice) and (habit := habits.explaining(self.habits, invoice, self.cash.amount))
        }
        if len(usual) != 1 or not self.payer.sure or by_amount.fits(self.cash, self.pool, self.cash.amount).sets:
            return None
        ((reference, invoice, habit),) = usual.values()
        if not reference.repair or any(
            d.amount == invoice.amount for d in _distinct([*self.named, *self._others()]) if d != invoice
        ):
            return None
        match = by_amount.as_usual(self.cash, invoice, habit)
        return replace(match, evidence=(*cited([reference], [invoice]), *match.evidence))

    def _others(self) -> list[Reference]:
        """Other customers' invoices that the line names."""
        keys = {each.key for each in self.loose}
        theirs = {key: found for key, found in self.desk.named_by(self.cash).items() if key in keys}
        found = references.resolve(self.cash.narration, theirs, repairs=False) if theirs else []
        return [each for each in found if each.documents]

    def _with_unnamed(self) -> Match | None:
        """A list that the bank cut off, or a credit taken without a word: the rest must be proved by its sum."""
        firm = [each for each in self.live if _is_firm(each)]
        rest = self.cash.amount - sum(payable(each, self.cash.paid_on) for each in self.chosen)
        if not firm or not rest or self.cash.paid_invoice_ids or any(map(self._awaited, self.loose)):
            return None
        others = [each for each in self.pool if each not in self.chosen]
        if rest < 0:
            notes = [each for each in others if isinstance(each, CreditNote) and each.open_amount == -rest]
            unnamed = notes if len(notes) == 1 else []
        else:
            found = by_amount.fits(self.cash, others, rest)
            if found.search.doubt and (narrowed := by_amount.ripe(self.cash, others, self.habits)):
                found = by_amount.fits(self.cash, narrowed[0], rest)
            # A few round dollars too many is as likely an overpayment as a small invoice.
            convincing = found.search.luck_ruled_out or (self.payer.sure and rest * 10 > self.cash.amount)
            unnamed = found.sets[0] if found.search.proved and convincing else []
        if not unnamed or self._fits_without_them():
            return None
        more = f"; it does not name {numbers(unnamed)}, but nothing else makes up the sum"
        return _exact_match(self.cash, self.live, [*self.chosen, *unnamed], more)

    def _fits_without_them(self) -> list[Option]:
        """Other invoices of the payer's that the amount fits, beyond what chance would give."""
        found = by_amount.fits(self.cash, self.pool, self.cash.amount)
        named = {each.id for each in self.chosen}
        telling = found.sets if found.search.proved else [each for each in found.sets if len(each) <= 3]
        rivals = [each for each in telling if not named <= {document.id for document in each}]
        return [Option(each, "These add up to the payment.") for each in rivals[:3]]

    def _awaited(self, loose: Reference) -> bool:
        """Whether it reads as an invoice of this payer's that Settle has not been given yet."""
        sizes = {len(d.number_key) for d in self.documents if isinstance(d, Invoice)}
        if loose.cue == "invoice":
            cut_off = self.live and any(key.startswith(loose.key) for key in self.index)
            return not cut_off and (not sizes or len(loose.key) >= min(sizes))
        return loose.cue is None and len(loose.key) in sizes and self._round and self._may_be_coming(loose)

    @cached_property
    def _round(self) -> bool:
        return grain([self.cash.amount]) >= ROUND

    def _other_currency(self) -> Doubt | None:
        named = _distinct([each for each in self.named if self._plain(each)])
        if foreign := [each for each in named if each.currency != self.cash.currency and each.open_amount]:
            detail = f"{numbers(foreign)} is in {foreign[0].currency}. Give the exchange rate to apply this."
            return Doubt("other_currency", detail, [Option(foreign, "The payment names these.")])
        return None

    def _blocked(self) -> Doubt | None:
        """A reference that conflicts with whatever else might be made of the line."""
        if doubt := self._other_currency():
            return doubt
        if self.cash.paid_invoice_ids:
            return Doubt("overpaid", "This is left after the invoices that the payment names.")
        covers = self.chosen and self.cash.amount > sum(payable(each, self.cash.paid_on) for each in self.chosen)
        for each in self._others():
            fits_it = any(document.open_amount == self.cash.amount for document in each.documents)
            if fits_it or (each.marked and not covers and each.cue != "order"):
                whose = self.desk.names.name(each.documents[0].customer_id)
                named = [Option(each.documents[:1], "The payment names it.")]
                return self._beside_fits(Doubt("conflict", f"“{each.quote}” is an invoice of {whose}.", named))
        if not covers and (awaited := next(filter(self._awaited, self.loose), None)):
            detail = f"It names “{awaited.quote}”, which is not on the books. Settle will apply it when that arrives."
            return self._beside_fits(Doubt("unknown_reference", detail))
        spent = _distinct([each for each in self.named if self._plain(each) and not self._still_open(each)])
        if spent and not self._repeats_old_references(spent):
            if any(each.posted_on > self.desk.today for each in spent):
                return Doubt("not_yet_issued", f"It names {numbers(spent)}, and will be applied once that is issued.")
            detail = f"It names {numbers(spent)}, already settled. It may be a second payment, or an old reference."
            return self._beside_fits(Doubt("already_paid", detail))
        return None

    def _beside_fits(self, doubt: Doubt) -> Doubt:
        return replace(
            doubt, options=[*by_amount.fits(self.cash, self.pool, self.cash.amount).options(), *doubt.options]
        )

    def _repeats_old_references(self, spent: list[Document]) -> bool:
        known = any(each.key == habits.OLD_REFERENCES for each in self.habits)
        twice = self.cash.amount in (sum(each.amount for each in spent), *(each.amount for each in spent))
        return known and not twice and not self.chosen

    def _unnamed(self) -> Match | Doubt:
        return by_amount.prove(self.cash, self.pool, self.payer.sure, self.habits)

    def _differing(self) -> Match | Doubt:
        """The reference and the payer agree and the amount does not: a short pay or an overpayment."""
        cash, named = self.cash, [each for each in self.live if self._plain(each)]
        self.chosen = _distinct(named)
        invoices = [each for each in self.chosen if isinstance(each, Invoice)]
        owed = sum(payable(each, cash.paid_on) for each in self.chosen)
        if rivals := self._fits_without_them():
            detail = f"It names {numbers(self.chosen)}, but its amount is exactly {numbers(rivals[0].documents)}."
            return Doubt("conflict", detail, rivals)
        if any(each.repair or len(each.documents) > 1 for each in named) or not invoices or owed <= 0:
            return Doubt("nothing_fits", f"It seems to name {numbers(self.chosen)}, but the amount does not agree.")
        if twin := self._likelier_slip(named):
            detail = f"The amount differs, and the number may be a slip for {twin.number}."
            return Doubt("conflict", detail, [Option([twin], "Its number is nearly the same.")])
        gap = format_money(abs(owed - cash.amount), cash.currency)
        if cash.amount > owed:
            return self._overpaid(named, owed, gap)
        charged = owed - cash.amount == cash.narration.charges
        if len(invoices) > 1 and not charged:
            return self._all_short(named) or Doubt("nothing_fits", f"It is {gap} short, and does not say on which.")
        lines, uses = exactly(replace(cash, amount=owed), self.chosen) or ((), ())
        at = max(range(len(lines)), key=lambda at: lines[at].amount)
        invoice = invoices[at]
        short = part_line(cash, invoice, payable(invoice, cash.paid_on) - (owed - cash.amount))
        short = replace(short, amount=lines[at].amount - (owed - cash.amount))
        if short.amount <= 0:
            return Doubt("nothing_fits", f"It is {gap} short, and does not say on which.")
        evidence = (*cited(named, self.chosen), about_amount(cash, f"is {gap} short, and fits no other invoice"))
        lines = (*lines[:at], short, *lines[at + 1 :])
        return Match(rule="short_pay", lines=lines, credits=uses, evidence=evidence, by_reference=True)

    def _likelier_slip(self, named: list[Reference]) -> Document | None:
        """With no exact amount to confirm a number, a neighbour that explains the amount as well is a rival."""
        paid = self.cash.amount

        def explained(document: Document) -> bool:
            if not isinstance(document, Invoice) or len(named) > 1 or document.open_amount <= paid:
                return False
            return shortfalls.by_amount(document, document.open_amount, paid) != "unexplained"

        for each in named:
            if explained(each.documents[0]):
                continue
            for other, how in references.slips(each.key, self.index, any_digit=True):
                near = len(named) > 1 or paid * 9 <= other.open_amount * 10 <= paid * 40
                swapped = how == "two digits are swapped" and near
                if self._usable(other) and other not in self.chosen and (swapped or explained(other)):
                    return other
        return None

    def _overpaid(self, named: list[Reference], owed: int, gap: str) -> Match | Doubt:
        partly_paid = any(each.open_amount < each.amount for each in self.chosen)
        could_be_others = len(self.pool) > len(self.chosen) and not any(map(self._awaited, self.loose))
        if self.cash.amount > 2 * owed and len(self.chosen) == 1 and (partly_paid or could_be_others):
            return Doubt(
                "overpaid", f"It is {gap} more than {numbers(self.chosen)}, so the reference may be an old one."
            )
        lines, uses = exactly(replace(self.cash, amount=owed), self.chosen) or ((), ())
        evidence = (*cited(named, self.chosen), about_amount(self.cash, f"is {gap} more, which stays unapplied"))
        return Match(rule="overpayment", lines=lines, credits=uses, evidence=evidence, by_reference=True)

    def _all_short(self, named: list[Reference]) -> Match | None:
        """The same share held back from every invoice, as with a late discount or withheld tax."""
        invoices = [each for each in self.chosen if isinstance(each, Invoice)]
        paid = shortfalls.less_one_rate([payable(each, self.cash.paid_on) for each in invoices], self.cash.amount)
        if paid is None or len(invoices) < len(self.chosen):
            return None
        lines = tuple(part_line(self.cash, each, part) for each, part in zip(invoices, paid, strict=True))
        evidence = (*cited(named, invoices), about_amount(self.cash, "is these, each less the same share"))
        return Match(rule="short_pay", lines=lines, evidence=evidence, by_reference=True)


def _few_changes(choices: list[list[Reference | None]]) -> Iterator[list[Reference]]:
    """Every way to take each first choice but for one or two."""
    firsts = [each[0] for each in choices]
    changes = [(at, other) for at, each in enumerate(choices) for other in each[1:]]
    singles = ({at: other} for at, other in changes)
    pairs = (dict(pair) for pair in product(changes, changes) if pair[0][0] < pair[1][0])
    for group in (singles, pairs):
        for changed in group:
            yield [kept for at, first in enumerate(firsts) if (kept := changed.get(at, first))]
