"""BAI2 cash management balance reports."""

import re
from collections.abc import Iterator
from datetime import date

from settle.books.money import MAX_AMOUNT
from settle.files.formats import values
from settle.files.formats.statements import add_statement
from settle.files.options import Options
from settle.files.parsed import LINE, Parsed, check_count, cut_off, joined, quoted, references, tidy
from settle.files.rows import BankLine
from settle.runtime.errors import Invalid

SIGN = re.compile(r"\A01,[^,\n]*,[^,\n]*,\d{6},(?s:.{0,200}?)[/\s](?:02|88|99),")
_CODES = r"(?=(?:0[123]|16|49|88|9[89]),)"
_RECORD = re.compile(rf"\n[ \t]{{0,200}}{_CODES}|(?<=/)[ \t]{{1,200}}{_CODES}")
_ON_ONE_LINE = re.compile(rf"(?<=/)[ \t]{{0,200}}{_CODES}")
_FULL_WIDTH = 80
_RETURNS = frozenset(
    {"168", "252", "255", "256", "257", "258", "266", "468", "496", "552", "555", "556", "557", "558", "566"}
)
_CALLED = {"115": "LOCKBOX DEPOSIT", "301": "DEPOSIT", "555": "DEPOSITED ITEM RETURNED", "557": "ACH RETURN"}
_PAYER = re.compile(r"\b(?:DBNM:|ORG:?=|ORIG CO NAME:) ?(.{1,60}?)(?=\n|$| ORIG ID| [A-Z]{3}=)")


def direction(code: str) -> int:
    """1 for a type code of money in, -1 for one of money out, and 0 for any other."""
    if len(code) != 3 or not code.isdigit():
        return 0
    if "100" <= code < "400" or "920" <= code < "960" or "720" <= code < "760":
        return 1
    return -1 if "400" <= code < "700" or "960" <= code <= "999" or "760" <= code < "800" else 0


def _records(text: str) -> Iterator[tuple[str, list[str]]]:
    """Each record's code, and its text with that of the 88 records that continue it."""
    text = text.replace("\r\n", "\n").replace("\r", "\n").strip()
    check_count(text.count("\n16,"))
    code, pieces = "", list[str]()
    for record in (_RECORD if text.count("\n") > 1 else _ON_ONE_LINE).split(text):
        if record[:2] != "88":
            if code:
                yield code, pieces
            code, pieces = record[:2], []
        pieces.append(record[3:])
    yield code, pieces


def _bare(piece: str) -> str:
    return piece.rstrip().removesuffix("/")


def _number(text: str, where: str) -> int:
    if not re.fullmatch(r"[+-]?[0-9]{1,25}|", text := text.strip()):
        raise Invalid(f"{where}: {quoted(text)} is not an amount in minor units.")
    return int(text or 0)


def _after_funds(fields: list[str], at: int) -> int:
    """The place of the field that follows the funds type at `at`, whose own fields vary in number."""
    kind = fields[at].strip().upper() if at < len(fields) else ""
    if kind == "D" and at + 1 < len(fields):
        return at + 2 + 2 * abs(_number(fields[at + 1], "A funds distribution"))
    return at + {"S": 4, "V": 3}.get(kind, 1)


def read(text: str, options: Options) -> Parsed:
    reader = _Reader(options)
    for code, pieces in _records(text):
        if code == "16":
            reader.detail(pieces)
        else:
            reader.record(code, ",".join(map(_bare, pieces)).replace("\n", "").split(",") + [""] * 6)
    if reader.last != "99":
        raise cut_off("its trailer (record 99)")
    reader.parsed.left_out(reader.tests, "lines that the bank marked as a test")
    return reader.parsed


class _Reader:
    _MAY_FOLLOW = {"01": "99", "02": "01 98", "03": "02 49", "16": "03 16", "49": "03 16", "98": "02 49", "99": "01 98"}

    def __init__(self, options: Options) -> None:
        self.parsed, self.options = Parsed(format="bai2", kind="bank", rows=[]), options
        self.last, self.count, self.tests = "99", 0, 0
        self.day, self.status, self.final, self.group_currency = date.min, "", True, ""
        self.account, self.currency = "", ""
        self.lines: list[BankLine] = []
        self.balances: dict[str, int] = {}
        self.sums = {"49": 0, "98": 0, "99": 0}

    def _follow(self, code: str) -> None:
        if self.last not in self._MAY_FOLLOW.get(code, "").split():
            raise Invalid(f"Record {quoted(code)} cannot follow record {self.last}, so part of the file is missing.")
        self.last = code

    def record(self, code: str, fields: list[str]) -> None:
        self._follow(code)
        if code == "02":
            self.status, self.day = fields[2].strip(), values.day(fields[3], "The group's as-of date")
            self.group_currency, self.final = fields[5].strip(), fields[6].strip() not in ("1", "3")
            if self.status == "2":
                raise Invalid(f"The file deletes what was reported for {self.day}. Reverse the import that held it.")
            if self.status == "3":
                words = (
                    f"The file corrects what was reported for {self.day}, and the lines that it replaces would stay."
                )
                self.parsed.disagree(f"{words} Reverse the import that held them first.")
        elif code == "03":
            self._open(fields)
        elif code in self.sums:
            self._close(code, _number(fields[0], f"Record {code}"))

    def _open(self, fields: list[str]) -> None:
        self.account, self.lines, self.balances = tidy(fields[0], 100), [], {}
        named, where = fields[1].strip() or self.group_currency, f"Account {self.account}"
        self.parsed.assumed_currency = self.parsed.assumed_currency or not named
        self.currency = values.currency_code(named or self.options.currency or "USD", where)
        at = 2
        while at + 1 < len(fields):
            amount = _number(fields[at + 1], where)
            self.sums["49"] += amount
            if fields[at + 1].strip() and abs(amount) <= MAX_AMOUNT:
                self.balances[fields[at].strip()] = amount
            at = _after_funds(fields, at + 3)

    def _close(self, code: str, stated: int) -> None:
        if stated == self.sums[code]:
            self.parsed.proved("The control totals agree with the records.")
        else:
            which = {"49": f"account {self.account}", "98": f"the group of {self.day}", "99": "the file"}[code]
            self.parsed.disagree(f"The control total of {which} is {stated}, but its records sum to {self.sums[code]}.")
        self.sums[code] = 0
        if code != "99":
            self.sums["98" if code == "49" else "99"] += stated
        if code == "49" and self.status == "4":
            self.tests += len(self.lines)
        elif code == "49":
            ends = (self.balances.get("010"), self.balances.get("015")) if self.final else (None, None)
            add_statement(self.parsed, self.lines, self.account, self.currency, (self.day, self.day), ends)

    def detail(self, pieces: list[str]) -> None:
        self._follow("16")
        self.count += 1
        where, (fields, words) = f"Detail {self.count} (record 16)", _split_detail(pieces)
        code, amount = fields[0].strip(), _number(fields[1], where)
        self.sums["49"] += amount
        if code == "890":  # a message, with no money
            return
        if not (sign := direction(code)):
            raise Invalid(f"{where}: the type code {quoted(code)} is neither a credit nor a debit.")
        if abs(amount) > MAX_AMOUNT or not fields[1].strip():
            raise Invalid(f"{where}: {quoted(fields[1])} is not an amount of {self.currency}.")
        payer = _PAYER.search(words) if sign > 0 else None
        line = BankLine(
            row=self.count,
            booked_on=self.day,
            amount=sign * amount,
            currency=self.currency,
            account=self.account,
            payer_name=tidy(payer[1]) if payer else "",
            narration=joined(words.replace("\n", " ").strip() or _CALLED.get(code, "")),
            references=references(fields[-1].strip()),
            bank_reference=fields[-2].strip()[:LINE],
            reversal=code in _RETURNS,
        )
        self.lines.append(line)


def _split_detail(pieces: list[str]) -> tuple[list[str], str]:
    """The fields up to the customer's reference, and then the text, in which commas and slashes are only text."""
    fields, used = _bare(pieces[0]).split(","), 1
    while len(fields) <= _after_funds(fields, 2) + 2 and used < len(pieces):
        fields += _bare(pieces[used]).split(",")
        used += 1
    count = min(_after_funds(fields, 2) + 2, len(fields) + 5)
    words = [",".join(fields[count:])]
    for before, piece in zip(pieces[used - 1 :], pieces[used:], strict=False):
        runs_on = len(before) + 3 == _FULL_WIDTH and before == _bare(before)
        words += ["" if runs_on else "\n", _bare(piece)]
    return (fields + [""] * 5)[:count], "".join(words)
