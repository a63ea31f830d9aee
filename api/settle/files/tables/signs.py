"""Which way each line of a bank table went."""

import re
from collections.abc import Callable

from msgspec import Struct

from settle.files.detail import hints
from settle.files.formats import bai2
from settle.files.options import Sign, Unclear
from settle.files.parsed import quoted
from settle.files.tables import bai_codes, balances, cards, fates
from settle.files.tables.amounts import Amounts
from settle.files.tables.bank_headers import BANK, BOOKING, side
from settle.files.tables.columns import Column
from settle.files.tables.invoice_headers import SUPPLIER_HEADER
from settle.files.tables.schema import IGNORE
from settle.files.tables.table import Table
from settle.files.tables.vocabulary import Vocabulary

_CHOICES = {"in": "an amount with no minus is money in", "out": "it is money out, as on a card"}
_A_CODE = re.compile(r"\b(?:code|type|key)\b")
_NEVER = "(?!)"  # `side` knows the words; a person's answers add to them
DIRECTIONS = Vocabulary("in", **{"in": ("money in", _NEVER), "out": ("money out", _NEVER)})


class Signed(Struct, frozen=True):
    readings: list[list[int]]  # the lines' amounts, the likeliest first; a running balance may prove another
    marks: list[int] = []  # 1 or -1 for each line that a word calls money in or money out


class OneColumn(Struct, frozen=True):
    """What is known of a table whose amounts are all in one column."""

    table: Table
    read: Amounts
    amounts: list[int]
    marks: list[int]
    opening: int | None

    @property
    def plus(self) -> list[int]:
        return _rows(self.read, self.amounts, 1)

    @property
    def minus(self) -> list[int]:
        return _rows(self.read, self.amounts, -1)

    @property
    def pluses(self) -> list[bool]:
        return [bool(figure and figure[1] > 0) for figure in self.read.written["amount"]]

    def flipped(self) -> list[int]:
        return [-amount for amount in self.amounts]


def signed(table: Table, read: Amounts, opening: int | None) -> Signed:
    if table.has("debit", "credit") and not (table.has("amount") and table.has("debit") != table.has("credit")):
        return Signed(_with_fees(table, read, _two_columns(table, read)))
    marks = read.sides("amount")
    if not any(marks) and not table.is_told("sign"):
        codes = bai_codes.codes_of(table)
        coded = [bai2.direction(codes[at]) for at in read.at]
        marks = coded if all(coded) else marks
    column = OneColumn(table, read, read.or_zero("amount"), marks if any(marks) else _marks(table, read), opening)
    amounts = next((found for rule in RULES if (found := rule(column)) is not None), column.amounts)
    return Signed(_with_fees(table, read, [amounts]), column.marks)


def _with_fees(table: Table, read: Amounts, readings: list[list[int]]) -> list[list[int]]:
    """A fee is in the amount already, unless the balance or a person says that it is not."""
    if not any(fees := read.or_zero("fee")):
        return readings
    less_fees = [[amount - abs(fee) for amount, fee in zip(amounts, fees, strict=True)] for amounts in readings]
    return less_fees if table.is_told("fee") else readings + less_fees


def _two_columns(table: Table, read: Amounts) -> list[list[int]]:
    debits, credits = read.or_zero("debit"), read.or_zero("credit")
    if min(credits, default=0) < 0 and max(credits) <= 0 and min(debits) >= 0 and max(debits) > 0:
        return _credits_with_a_minus(table, read, debits, credits)
    unsigned, with_minus = ([c + way * d for d, c in zip(debits, credits, strict=True)] for way in (-1, 1))
    minuses = sum(debit < 0 for debit in debits)
    if not minuses:
        return [unsigned]
    # Where debits are printed with a minus, the one without is a reversal; and the other way round.
    return [with_minus, unsigned] if minuses * 2 >= sum(map(bool, debits)) else [unsigned, with_minus]


def _credits_with_a_minus(table: Table, read: Amounts, debits: list[int], credits: list[int]) -> list[list[int]]:
    """A card prints what lowers the debt so. An account prints a deposit that was taken back so."""
    card, account = ([way * credit - debit for debit, credit in zip(debits, credits, strict=True)] for way in (-1, 1))
    if told := table.mapping.sign:
        return [card if told == "out" else account]
    if cards.pays_card(table, _rows(read, credits, -1)):
        return [card, account]
    if len(card) > 1 and None not in read["balance"]:
        return [account, card]
    choices = {"in": "they are deposits taken back", "out": "they are money in, as on a card"}
    raise Unclear("sign", "Every amount in the credit column has a minus sign.", choices)


def _rows(read: Amounts, amounts: list[int], way: int) -> list[int]:
    return [at for at, amount in zip(read.at, amounts, strict=True) if amount * way > 0]


def marks_that_only_describe(column: OneColumn) -> list[int] | None:
    """Where the debits have a minus, the amounts carry their own signs."""
    pairs = list(zip(column.amounts, column.marks, strict=True))
    debits = [amount for amount, mark in pairs if mark < 0 and amount] or [a for a, mark in pairs if not mark]
    minuses = sum(amount < 0 for amount in debits)
    return column.amounts if any(column.marks) and minuses and minuses * 2 >= len(debits) else None


def marks_against_the_signs(column: OneColumn) -> list[int] | None:
    """Credits with a minus beside debits with none are a card's own view, or a mistake. A balance or a person tells."""
    credits = [amount for amount, mark in zip(column.amounts, column.marks, strict=True) if mark > 0 and amount]
    if not (credits and max(credits) < 0 and -1 in column.marks):
        return None
    table = column.table
    if not (table.mapping.sign or (table.has("balance") and None not in column.read["balance"])):
        words = "The signs contradict the types: every credit has a minus, and no debit has one."
        choices = {"out": "the types are right, as on a card", "in": "the signs are right"}
        table.questions.append(Unclear("sign", words, choices))
    return column.amounts if table.mapping.sign == "in" else column.flipped()


def marks_give_the_signs(column: OneColumn) -> list[int] | None:
    """Where only one side is marked, the rest are the other."""
    if not any(column.marks):
        return None
    both_marked = 1 in column.marks and -1 in column.marks
    for at, amount, mark in zip(column.read.at, column.amounts, column.marks, strict=True):
        if both_marked and amount and not mark:
            raise column.table.fault(at, "amount", "has no sign: it is marked as neither money in nor money out")
    unmarked = -1 if 1 in column.marks else 1
    return [amount * (mark or unmarked) for amount, mark in zip(column.amounts, column.marks, strict=True)]


def as_a_person_said(column: OneColumn) -> list[int] | None:
    """A card and an account may share headers, so what was said with no account named yields to the file's words."""
    table, said = column.table, column.table.mapping.sign
    if said is None:
        return None
    if not (table.told.sign or table.told.account) and _reads_otherwise(column, said):
        words = f"In the last file with these headers an amount with no minus was money {said}, and this one differs."
        raise Unclear("sign", f"{words} If it is of another account, name that too.", _CHOICES)
    return column.amounts if said == "in" else column.flipped()


def _reads_otherwise(column: OneColumn, said: Sign) -> bool:
    table, plus, minus = column.table, column.plus, column.minus
    charges = cards.like_charges(table, plus, minus)
    return charges if said == "in" else not charges and (cards.like_deposits(table, plus) or len(minus) > len(plus))


def a_card_is_a_question(column: OneColumn) -> None:
    """On a card, an amount with no sign is a charge."""
    table, plus, minus = column.table, column.plus, column.minus
    only_names = not any(column.pluses) and cards.only_names(table, plus, minus, column.amounts)
    if only_names or cards.like_charges(table, plus, minus):
        raise Unclear("sign", "This may be a card's statement, where an amount with no sign is a charge.", _CHOICES)


def a_minus_is_money_out(column: OneColumn) -> list[int] | None:
    """One minus shows that the amounts are signed."""
    return column.amounts if min(column.amounts, default=0) < 0 else None


def the_balance_gives_the_signs(column: OneColumn) -> list[int] | None:
    """Each step of the running balance is an amount, up or down. The oldest line has no step before it."""
    table, read, sizes = column.table, column.read, column.amounts
    if len(sizes) < 2:
        return None
    if balances.follow(sizes, read["balance"], newest_first=False):
        return sizes
    if len(ways := balances.signed_by_balance(sizes, read["balance"])) != 1:
        return None
    oldest = ways[0].index(None)
    step = None if column.opening is None else (read["balance"][oldest] or 0) - column.opening
    if told := table.told.oldest_line:
        step = sizes[oldest] if told == "in" else -sizes[oldest]
    if step is None or abs(step) != sizes[oldest]:
        cell, row = quoted(table.cells("amount", [read.at[oldest]])[0]), table.numbers[read.at[oldest]]
        words = f"The balances give the sign of every amount but the oldest, {cell} in row {row}."
        raise Unclear("oldest_line", words, {"in": "it is money in", "out": "it is money out"})
    return [step if amount is None else amount for amount in ways[0]]


def our_own_name_gives_the_signs(column: OneColumn) -> list[int] | None:
    """Where each row says who paid whom, the one name that is on every row is ours."""
    if not (column.table.has("payer") and column.table.has("payee")):
        return None
    payers, payees = (column.table.cells(field, column.read.at) for field in ("payer", "payee"))
    both_ways = set(payers) & set(payees) - {""}
    ours = [name for name in {*payers[:1], *payees[:1]} & both_ways if _on_every_row(name, payers, payees)]
    if len(ours) != 1:
        return None
    return [-amount if payer == ours[0] else amount for amount, payer in zip(column.amounts, payers, strict=True)]


def _on_every_row(name: str, payers: list[str], payees: list[str]) -> bool:
    return all((payer == name) != (payee == name) for payer, payee in zip(payers, payees, strict=True))


def plus_signs(column: OneColumn) -> list[int] | None:
    """If some amounts have a plus, those without may be money out."""
    if not any(pluses := column.pluses):
        return None
    if any(amount and not plus for amount, plus in zip(column.amounts, pluses, strict=True)):
        raise Unclear("sign", "Some amounts have a plus sign, and none has a minus.", _CHOICES)
    return column.amounts


def words_that_may_be_directions(column: OneColumn) -> list[int] | None:
    """With no sign anywhere, a type or a code that is not known may say that the money went out."""
    table, profile = column.table, column.table.profile(column.read.at)
    named = table.held(profile, "sign") or table.held(profile, "type")
    others = [other for other in profile if table.field_of(other.place) in (None, "narration", "status")]
    coded = [other for other in others if _may_give_directions(other) and other.place not in table.told_meanings]
    for words in [found for found in (*named, *coded) if found.values][:1]:
        ways = {word: _direction(table, words.place, word) or int(cards.is_receipt(word)) for word in words.values}
        DIRECTIONS.ask(table, words, [word for word, way in ways.items() if not way])
        return [amount * (ways.get(cell) or 1) for amount, cell in zip(column.amounts, words.cells, strict=True)]
    return None


def _may_give_directions(column: Column) -> bool:
    """A few codes or words, under a header that is not known to be a description, and which are no status."""
    if column.shape == "whole":
        return len(column.values) > 1 and max(map(len, column.values)) < 5 and column.is_named(_A_CODE)
    if column.shape not in ("words", "flag") or all(map(BOOKING.known, column.values)):
        return False
    if BANK.hints(column.header).keys() - {"status"}:
        return False
    are_codes = len(column.values) < column.values.total() or all(" " not in word for word in column.values)
    differ = len(column.values) > 1 and (are_codes or any(map(side, column.values)))
    return differ or any(map(cards.is_spending, column.values))


def our_own_payments_are_a_question(column: OneColumn) -> None:
    """A check register has no signs either. It names payees, or its checks are numbered in turn."""
    table = column.table
    profile = table.profile(column.read.at[: cards.LINES_TRIED])
    headed = [other for other in profile if other.values and _names_who_was_paid(other)]
    names_payers = any(other not in headed and other.values for other in table.held(profile, "payer"))
    in_turn = any(_are_our_checks(other) for other in profile)
    if ((headed and not names_payers) or in_turn) and not cards.like_deposits(table, column.plus):
        raise Unclear("sign", "This may be a list of your own payments, which has no signs.", _CHOICES)


def _names_who_was_paid(column: Column) -> bool:
    return "payee" in BANK.hints(column.header) or column.is_named(SUPPLIER_HEADER)


def _are_our_checks(column: Column) -> bool:
    is_numbered = column.shape == "whole" and len(column.cells) > 2 and fates.counts_the_rows(column)
    return is_numbered and hints.suggests(column.header, hints.CHECK_NUMBER)


def an_unknown_header_is_a_question(column: OneColumn) -> None:
    """Only a header such as Amount or Deposits lets unsigned figures be money in."""
    table = column.table
    named = table.is_told("amount") or "amount" in BANK.hints(table.name("amount")) or len(table.columns["amount"]) > 1
    if column.amounts and not named:
        raise Unclear("sign", "No amount has a sign, and no column shows which way the money went.", _CHOICES)


RULES: tuple[Callable[[OneColumn], list[int] | None], ...] = (
    marks_that_only_describe,
    marks_against_the_signs,
    marks_give_the_signs,
    as_a_person_said,
    a_card_is_a_question,
    a_minus_is_money_out,
    the_balance_gives_the_signs,
    plus_signs,
    our_own_name_gives_the_signs,
    our_own_payments_are_a_question,
    words_that_may_be_directions,
    an_unknown_header_is_a_question,
)


def _direction(table: Table, place: int, word: str) -> int:
    return {"in": 1, "out": -1}.get(DIRECTIONS.told(table, place, word) or "") or side(word)


def _marks(table: Table, read: Amounts) -> list[int]:
    """From the sign column, or else from any column that holds nothing but words for in and out."""
    for place in table.columns.get("sign") or range(len(table.header)):
        filled = (cell for at in read.at if (cell := table.rows[at][place]))
        if table.told_meanings.get(place) == IGNORE or not all(_direction(table, place, cell) for cell in filled):
            continue  # at its first other word, so that a column of narrations costs nothing
        sides = {cell: _direction(table, place, cell) for cell in {table.rows[at][place] for at in read.at} if cell}
        if sides and (table.has("sign") or _shows_directions(table, place, sides)):
            if table.field_of(place) is None:
                table.use(table.sample[place], "sign", "it holds only words for in and out")
            return [sides.get(table.rows[at][place], 0) for at in read.at]
    return [0] * len(read.at)


def _shows_directions(table: Table, place: int, sides: dict[str, int]) -> bool:
    """With no header to go by, one letter or one "Deposit" throughout could be anything."""
    if len(set(sides.values())) == 2:
        return True
    is_word = len(sides) > 1 or len(min(sides)) > 1
    return is_word and (table.field_of(place) in ("type", None) or not table.header[place])
