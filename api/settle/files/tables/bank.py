"""A bank's export as a table."""

from datetime import date
from itertools import pairwise

from msgspec.structs import replace

from settle.files.parsed import LINE, Parsed, joined, references, tidy
from settle.files.rows import BankLine, Statement
from settle.files.tables import (
    balances,
    bank_doubts,
    bank_fates,
    bank_proofs,
    rate_columns,
    signs,
)
from settle.files.tables.amounts import Amounts, in_minor_units
from settle.files.tables.bank_columns import find_columns
from settle.files.tables.bank_headers import MONEY, side
from settle.files.tables.bank_rows import BankRows, sort_rows
from settle.files.tables.columns import is_account_number
from settle.files.tables.date_formats import dates_in
from settle.files.tables.dates import Dates, read_dates
from settle.files.tables.schema import plain
from settle.files.tables.table import Table

_OUR_ACCOUNT = "account, konto, compte, cuenta, rekening, iban, 계좌번호, 口座番号, 账号, 卡号"
Groups = dict[tuple[str, str], list[int]]  # by account and currency: the places among the lines


def read_bank(table: Table) -> Parsed:
    find_columns(table)
    parsed, rows = table.parsed(), sort_rows(table)
    read = _amounts(table, rows)
    parsed.left_out(rows.not_booked, "pending or failed lines, which the bank has not booked")
    accounts = _accounts(table, rows.lines)
    groups: Groups = {}
    for place, key in enumerate(zip(accounts, read.currencies, strict=True)):
        groups.setdefault(key, []).append(place)
    opening, closing = bank_proofs.stated_balances(table, rows, read) if len(groups) == 1 else ([], [])
    running = _running_balances(table, read)
    signed = signs.signed(table, read, opening[0] if len(opening) == 1 else None)
    amounts, chains = bank_proofs.by_running_balance(parsed, rows, signed.readings, running, list(groups.values()))
    days = _days(table, rows, chains, list(groups.values()))
    for (key, places), chain in zip(groups.items(), chains, strict=True):
        own = [amounts[place] for place in places]
        statement = _statement(key, own, [days[place] for place in places], [running[place] for place in places], chain)
        parsed.statements.append(bank_proofs.with_stated(parsed, statement, sum(own), opening, closing))
    # Only balances show that a column is the cash. Lines beyond the last balance, as pending ones are, stay unproved.
    all_between = bool(opening and closing) or None not in (*running[:1], *running[-1:])
    proved = bool(parsed.proofs) and all_between
    bank_doubts.doubt_new_balance(parsed, rows)
    _release_unused_fee(table, fee_was_taken=amounts is not signed.readings[0])
    evidence = bank_fates.BankEvidence(table, read, proved)
    if conversion := rate_columns.of_bank_lines(evidence, read.currencies):
        parsed.quotes = conversion.quotes(days)
    bank_fates.account_for_columns(evidence)
    bank_proofs.tie_totals(parsed, table, rows, read, amounts)
    parsed.rows = _lines(table, rows, days, amounts, read.currencies, accounts)
    if not proved:
        bank_doubts.doubt_unproved_lines(parsed, rows, signed.marks)
    return parsed


def _running_balances(table: Table, read: Amounts) -> list[int | None]:
    """An overdrawn one is marked DR, in its own cell or in the column after it."""
    marks = read.sides("balance")
    for place in table.columns.get("balance", ()):
        for column in table.spare(table.sample[place + 1 : place + 2]):
            if column.values and all(map(side, column.values)) and table.has("sign", "debit"):
                table.explain(column.place, "it gives the sign of the balance")
                marks = [side(table.rows[at][column.place]) for at in read.at]
    return [
        -abs(figure) if figure and mark < 0 else figure for figure, mark in zip(read["balance"], marks, strict=True)
    ]


def _statement(
    key: tuple[str, str],
    amounts: list[int],
    days: list[date],
    running: list[int | None],
    chain: balances.RunningBalance | None,
) -> Statement:
    if chain and not chain.direction:
        chain = balances.follow(amounts, running, newest_first=days[0] > days[-1])
    statement = Statement(account=key[0], currency=key[1], first_on=min(days), last_on=max(days))
    return replace(statement, opening=chain.opening, closing=chain.closing) if chain else statement


def _release_unused_fee(table: Table, fee_was_taken: bool) -> None:
    """A fee that was not taken off is one more column to be explained."""
    for column in table.held(table.sample, "fee"):
        if not (fee_was_taken or table.is_told("fee")):
            table.release(column)


def _amounts(table: Table, rows: BankRows) -> Amounts:
    """Also takes the totals out from among the lines."""
    fields, minor = (*MONEY, "balance", "fee"), in_minor_units(table, MONEY, rows.lines, "date")
    read = Amounts(table, fields, rows.lines, minor=minor)
    if not (totals := bank_proofs.totals_among_the_lines(rows, read)):
        return read
    rows.lines = [at for at in rows.lines if at not in totals]
    table.set_aside(totals, "a total")
    return Amounts(table, fields, rows.lines, minor=minor)


def _accounts(table: Table, at: list[int]) -> list[str]:
    """Our own account's number, from its column or else from the titles."""
    titled = ""
    for row in reversed(table.title_rows):
        cells = [part.strip() for cell in row for part in cell.split(":") if part.strip()]
        for label, cell in pairwise(cells):
            named = len(label) < 30 and any(plain(word) in plain(label) for word in _OUR_ACCOUNT.split(","))
            if named and sum(map(str.isdigit, cell)) >= 7 and len(cell) < 60 and not dates_in(cell):
                titled = titled if "." in cell[-3:] or "," in cell[-3:] else cell
    cells = table.cells("account", at)
    named_once = set(cells) - {""}
    usual = named_once.pop() if len(named_once) == 1 else titled
    numbers = {cell: tidy(cell or usual, 100).lstrip("'") for cell in set(cells)}
    return [numbers[cell] for cell in cells]


def _days(
    table: Table, rows: BankRows, chains: list[balances.RunningBalance | None], groups: list[list[int]]
) -> list[date]:
    def in_order(columns: Dates) -> bool:
        for group, chain in zip(groups, chains, strict=True):
            days = [day for place in group if (day := columns["date"][place])]
            if not (chain and chain.direction) or days[:: chain.direction] != sorted(days):
                return False
        return True

    found = read_dates(table, ("date",), rows.lines, proof=in_order, hints=_date_hints(table, rows))["date"]
    days: list[date] = []
    for at, day in zip(rows.lines, found, strict=True):
        # Some statements print a date only on the day's first line. Without a balance, it could as well be a total.
        if day is None and not (days and all(chains) and table.cells("narration", [at])[0]):
            raise table.fault(at, "date", "is not a date")
        days.append(day or days[-1])
    return days


def _date_hints(table: Table, rows: BankRows) -> list[str]:
    titled = [found for title in table.titles for found in dates_in(title)]
    beside_lines = table.other_rows(rows.lines)
    return titled + table.cells("value_date", rows.lines) + table.cells("date", beside_lines)


def _lines(
    table: Table, rows: BankRows, days: list[date], amounts: list[int], currencies: list[str], accounts: list[str]
) -> list[BankLine]:
    at, numbers, lines = rows.lines, table.numbers, []
    texts = zip(*(table.cells(field, at) for field in ("payer", "payee", "payer_account", "narration")), strict=True)
    quotes = zip(*([table.rows[row][place] for row in at] for place in table.columns.get("reference", ())), strict=True)
    ids, other_places = table.cells("bank_reference", at), sorted([*table.columns.get("type", ()), *table.kept_as_text])
    for place, (payer, payee, payer_account, words) in enumerate(texts):
        amount, given, cells = amounts[place], next(quotes, None), table.rows[at[place]]
        name = (payee or payer) if amount < 0 else payer
        if name[-1:].isdigit() and is_account_number(name):
            name, payer_account = "", payer_account or name
        other_words = [cells[other] for other in other_places] + [party for party in (payer, payee) if party != name]
        line = BankLine(
            row=numbers[at[place]],
            booked_on=days[place],
            amount=amount,
            currency=currencies[place],
            account=accounts[place],
            payer_name=name and tidy(name),
            payer_account=payer_account[:LINE].replace(" ", ""),
            narration=_narration(joined(str(words), *rows.more_text.get(at[place], ())), other_words),
            references=references(*map(str, given)) if given else (),
            bank_reference=str(ids[place][:LINE]),
        )
        lines.append(line)
    return lines


def _narration(description: str, other_words: list[str]) -> str:
    """The other columns follow the description, each after a bar, so that no two run together into one name."""
    if not any(other_words):
        return description
    return joined(" | ".join(dict.fromkeys(filter(None, [description, *other_words]))))
