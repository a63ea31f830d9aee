"""Knowing a payer by the names, accounts and words of their earlier payments, and learning those from a match.

A *carrier* is a bank, lockbox or payment service whose name appears on several customers' money, and so identifies
none.
"""

import re
from collections.abc import Iterable, Mapping

from msgspec.structs import replace

from settle.bank.rules.narration import Atom, Narration, split
from settle.bank.rules.words import BOILERPLATE
from settle.books.decisions import Evidence
from settle.cash.records import Belief, Lesson
from settle.cash.rules.payers import SHORTEST_CUT, Payer, PayerNames
from settle.customers.rules.names import LEGAL_FORMS

Beliefs = Mapping[str, list[Belief | Lesson]]  # by key
_DEPOSIT = re.compile(r"\b(?:LOCK ?BOX|LBX|(?<!DIRECT )(?<!ELECTRONIC )(?<!ACH )E?DEP(?:OSIT)?S?|REMISE|BATCH)\b")
_ONE_CHECK = re.compile(r"\b(?:CK|CHK|CHQ|CHECK|CHEQUE) ?(?:NO)?[#:. ]*[0-9]{3,}")
_COUNT_OF_ITEMS = re.compile(r"(?<!\S)[0-9]{1,3} (?:ITEMS?|CHECKS|CHEQUES)\b|\b(?:ITEMS|COUNT|QTY)[:# ]+[0-9]{1,3}\b")


def _distinctive_words(atoms: Iterable[Atom], own_words: frozenset[str]) -> list[str]:
    return [
        atom.text
        for atom in atoms
        if not (atom.text.isdigit() or atom.text in BOILERPLATE or atom.text in LEGAL_FORMS or atom.text in own_words)
    ]


def _signature(narration: Narration, own_words: frozenset[str]) -> list[str]:
    """The line's free-standing words. Where a bank gives no field for the name, they are all that identifies a
    payer."""
    atoms, carrier = narration.atoms, frozenset(atom.text for atom in split(narration.intermediary or ""))
    glued = {at - back for at, atom in enumerate(atoms) if not atom.gap for back in (0, 1)}
    start, end = narration.payer_span or (0, 0)
    if narration.intermediary and narration.intermediary in narration.text[start:end].upper():
        carrier |= {atom.text for atom in atoms if start <= atom.start < end}  # the rest of its own name
    prefixes = {mention.at - 1 for mention in narration.mentions if atoms[mention.at].gap in ("-", "/")}
    free = (atom for at, atom in enumerate(atoms) if at not in glued and not (at in prefixes and len(atom.text) <= 4))
    words = [word for word in _distinctive_words(free, own_words | carrier) if len(word) > 2]
    return words if len("".join(words)) >= 5 else []


def _payers_name(narration: Narration) -> list[Atom]:
    """The payer's field. Where that names a payment service, only a company that stands before it, as in "ELM GROUP LLC
    PAYWELL": the rest is the service's own name."""
    start, end = narration.payer_span or (0, 0)
    field = [atom for atom in narration.atoms if start <= atom.start < end]
    if not narration.intermediary:
        return field
    upper = narration.text.upper()
    before = [atom for atom in field if atom.end < upper.find(narration.intermediary, start, end)]
    is_a_company = len(before) > 1 and before[-1].text in LEGAL_FORMS
    return before if is_a_company and not _DEPOSIT.search(upper) else []


def payer_keys(narration: Narration, own_words: frozenset[str]) -> dict[str, str]:
    """The belief keys by which this payer could be known again, each with its words as written.

    `own_words` are the words of our own name, which identify nobody.
    """
    found = {}
    name = _payers_name(narration)
    if words := _distinctive_words(name, frozenset()):
        found[f"name:{''.join(words)}"[:200]] = narration.text[name[0].start : name[-1].end][:200]
    column = narration.payer_span and narration.payer_span[0] == 0
    if (column or not found) and (words := _signature(narration, own_words)):
        # Beside a name, it matters only where more names follow, as when a payment service says whom it pays for.
        named = sum(map(len, found)) - len("name:")
        if not found or len("".join(words)) >= named + SHORTEST_CUT:
            found[f"text:{''.join(words)}"[:200]] = " ".join(words)[:200]
    if not narration.intermediary:
        found |= {f"account:{account}": account for account in narration.accounts}
    return found


def payers_own_keys(narration: Narration, keys: Mapping[str, str]) -> dict[str, str]:
    """The keys, less any made of free words that more likely belong to a bank or a payment service."""
    return {
        key: words for key, words in keys.items() if not (key.startswith("text:") and _is_boilerplate(narration, words))
    }


def _is_boilerplate(narration: Narration, words: str) -> bool:
    """Whether free words are not the payer's: those of a deposit of checks, or a single word beside a payment
    service's name."""
    text = narration.text.upper()
    many_checks = _DEPOSIT.search(text) and not _ONE_CHECK.search(text)
    counted = not narration.payer_span and _COUNT_OF_ITEMS.search(text)
    return bool(many_checks or counted or (narration.intermediary and " " not in words))


def counts_several_checks(narration: Narration) -> bool:
    """As "DEPOSIT 3 ITEMS" does. A name beside that may be only the first check's."""
    counted = None if narration.payer_span else _COUNT_OF_ITEMS.search(narration.text.upper())
    return counted is not None and int(re.sub(r"\D", "", counted[0])) > 1


def is_a_carrier(held: Iterable[Belief | Lesson]) -> bool:
    """Whether these beliefs say that their words were seen on several payers' money at once."""
    return any(belief.kind == "sighting" and belief.customer_id is None for belief in held)


def names_nobody(narration: Narration, keys: Mapping[str, str], beliefs: Beliefs) -> bool:
    """Whether a line is in the name of a bank, a lockbox or a payment service, or in no name at all."""
    carrier = narration.intermediary or any(is_a_carrier(beliefs.get(key, ())) for key in keys)
    return bool(carrier) or not payers_own_keys(narration, keys)


def identify(
    narration: Narration, named: Payer, known_by: Mapping[str, str], beliefs: Beliefs, names: PayerNames
) -> Payer:
    """The payer, from the customer's name in the text (`named`) and from what was learned.

    The name comes first. What was learned only chooses between customers of one name, or stands in where there is no
    name.
    """
    for key, words in sorted(known_by.items(), reverse=True):  # the fullest first: text, name, account
        if not (held := beliefs.get(key)):
            continue
        for belief in held:
            if belief.kind == "not_receivable" and isinstance(belief, Belief):
                return replace(named, not_receivable=belief)
        if key in payers_own_keys(narration, known_by) and (owners := _owners(held, names)):
            source = next((belief.id for belief in held if isinstance(belief, Belief)), None)
            learned = Evidence(
                kind="memory", text=words, record_id=source, quote=words if words in narration.text else None
            )
            # An account or a name beside words that we do not know may be a payment service's.
            if payer := _as_learned(named, owners, learned, names, sure=key == max(known_by)):
                return payer
    return named


def _owners(held: list[Belief | Lesson], names: PayerNames) -> tuple[str, ...]:
    """The customers that these words have paid for. Nobody, once they were seen for unrelated customers."""
    if is_a_carrier(held) or len({names.head(belief.customer_id) for belief in held if belief.customer_id}) > 1:
        return ()
    return tuple(
        sorted({names.current(belief.customer_id) for belief in held if belief.kind == "payer" and belief.customer_id})
    )


def _as_learned(
    named: Payer, owners: tuple[str, ...], learned: Evidence, names: PayerNames, *, sure: bool
) -> Payer | None:
    """The payer according to a belief. None if the name in the text is certain, and the belief contradicts it or
    adds nothing."""
    agreed = tuple(
        customer_id for customer_id in named.customer_ids if names.head(customer_id) == names.head(owners[0])
    )
    if named.sure and len(agreed) in (0, len(named.customer_ids)):
        return None
    ids = agreed if named.sure else owners
    learned = replace(learned, text=f"{learned.text} has paid for {names.name(ids[0])} before.")
    return Payer(ids, True, (*named.evidence, learned), named.named_at) if agreed else Payer(ids, sure, (learned,))


def lessons(
    narration: Narration,
    named: Payer,
    known_by: Mapping[str, str],
    beliefs: Beliefs,
    names: PayerNames,
    customer_id: str,
) -> list[Lesson]:
    """What a proved or a person's match to this customer teaches about the payer."""
    if named.sure and names.head(customer_id) not in map(names.head, named.customer_ids):
        return []  # one customer paying another's invoice does not become that other
    beside, taught = _is_named_beside_the_payer(narration, named), []
    for key, words in _worth_learning(narration, named, known_by, beside).items():
        held = {belief.kind for belief in beliefs.get(key, ()) if belief.customer_id == customer_id}
        if "payer" not in held and not (beside and held) and not is_a_carrier(beliefs.get(key, ())):
            verb = "carried money of" if beside else "pays for"
            text = f"{'Account ' if key.startswith('account:') else ''}{words} {verb} {names.name(customer_id)}."
            taught.append(Lesson(kind="sighting" if beside else "payer", key=key, text=text, customer_id=customer_id))
    return taught


def _is_named_beside_the_payer(narration: Narration, named: Payer) -> bool:
    """Whether the customer is named outside the payer's field. Whoever is in that field may then carry others' money
    too."""
    if not (named.sure and narration.payer_span):
        return False
    start, end = narration.payer_span
    return named.named_at is None or not start <= narration.atoms[named.named_at].start < end


def _worth_learning(narration: Narration, named: Payer, known_by: Mapping[str, str], beside: bool) -> dict[str, str]:
    """The keys to learn. A payer who uses the customer's own name is known already, so only their account is
    learned."""
    keys = payers_own_keys(narration, known_by)
    if not named.sure or beside:
        return keys
    if len(named.customer_ids) == 1 and narration.payer_span is None:
        return {}
    return {key: words for key, words in keys.items() if key.startswith("account:")}
