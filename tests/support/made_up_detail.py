"""Remittance detail in layouts that are drawn by lot: columns, their order, their spelling and the totals."""

import random
from dataclasses import dataclass

from settle.files.tables.grid import Number
from tests.support.detail import books

NAMES = ("Alderwood Machine Works", "Birchfield Dairy", "Cedar Point Marine", "Dunmore Tile & Stone", "Elkhorn Feed Co")
CODES = ("A4 late", "SHORT SHIPPED", "22", "PD")
NO_STUB = ("", "", "No stub", "N/A", "UNKNOWN", "** NO REMITTANCE **", "-", "0", "ON ACCOUNT")
AMOUNT_SPELLINGS = (
    lambda cents: f"{cents / 100:.2f}",
    lambda cents: f"{cents / 100:,.2f}",
    lambda cents: f"(${-cents / 100:,.2f})" if cents < 0 else f"${cents / 100:,.2f}",
    lambda cents: f"{abs(cents) / 100:,.2f}{'-' * (cents < 0)}",
    lambda cents: f"{cents / 100:,.2f}".translate(str.maketrans(",.", ".,")),
    lambda cents: f"{cents / 100:,.2f}".translate(str.maketrans(",.", " ,")),
)
DAY_SPELLINGS = ("03/04/2026", "04.03.2026", "4-Mar-26", "2026-03-04", "20260304", "Mar 4, 2026")
ISSUE_DAY_SPELLINGS = ("02/03/2026", "03.02.2026", "3-Feb-26", "2026-02-03", "20260203", "Feb 3, 2026")
NUMBERINGS = ("{}", "INV-{}", "SI{:07}", "2026-{}", "F26/{:05}")


@dataclass
class MadeUp:
    rows: list[list[str]]
    owed: dict[str, tuple[str, int]]
    payments: list[tuple[int, dict[str, int]]]  # each amount, and what it puts on each number

    @property
    def look_up(self):
        return books(self.owed)

    def as_text(self):
        width = max(len(cell) for row in self.rows if len(row) > 1 for cell in row) + 3
        return "\n".join("".join(cell.ljust(width) for cell in row).rstrip() for row in self.rows)


class _Office:
    def __init__(self, seed, in_a_workbook):
        """A workbook keeps no zeros after the point, so its office has many round amounts."""
        self.luck = luck = random.Random(seed)
        self.money, self.numbering = luck.choice(AMOUNT_SPELLINGS), luck.choice(NUMBERINGS)
        self.in_a_workbook = in_a_workbook
        if in_a_workbook:
            self.money = lambda cents: Number(f"{cents / 100:.15g}")
        self.day, self.issued = luck.choice(list(zip(DAY_SPELLINGS, ISSUE_DAY_SPELLINGS, strict=True)))
        self.owed = {}

    def documents(self, customer, most):
        """Some invoices, and now and then a credit memo."""
        amounts = [self.luck.randrange(200_00, 4_000_00) for _ in range(self.luck.randint(1, most))]
        if self.in_a_workbook:
            amounts = [round(amount, self.luck.choice((0, -1, -2))) for amount in amounts]
        new = {self.numbering.format(7101 + len(self.owed) + at): amount for at, amount in enumerate(amounts)}
        if self.luck.random() < 0.2:
            new[f"CM{310 + len(self.owed)}"] = -self.luck.randrange(10_00, 40_00)
        self.owed |= {number: (customer, amount) for number, amount in new.items()}
        return new

    def columns(self, needed, optional):
        chosen = [*needed, *(field for field in optional if self.luck.random() < 0.5)]
        self.luck.shuffle(chosen)
        return chosen

    def digits(self, count):
        return str(self.luck.randrange(10 ** (count - 1), 10**count))


def _table(columns, records):
    header = [f"Col{chr(ord('a') + at)}" for at in range(len(columns))]
    return [header, *([record.get(column, "") for column in columns] for record in records)]


def lockbox(seed, in_a_workbook=False):
    office = _Office(seed, in_a_workbook)
    luck, money = office.luck, office.money
    columns = office.columns(("check", "payer", "amount", "number", "paid"), ("day", "box", "routing", "item", "kind"))
    style, records, payments = luck.choice(("on every row", "on the first row", "on its own row")), [], []
    names, no_stub = luck.sample(NAMES, luck.randint(1, 5)), luck.choice(NO_STUB)
    surely_keyed = luck.choice(names)
    for item, name in enumerate(names, 1):
        paid, keyed = office.documents(name, 3), name == surely_keyed or luck.random() < 0.7
        check = {"check": office.digits(5), "payer": name.upper(), "amount": money(sum(paid.values()))}
        check |= {"day": office.day, "box": "55810", "routing": office.digits(9), "item": str(item), "kind": "CHECK"}
        stubs = [{"number": number, "paid": money(amount)} for number, amount in paid.items() if keyed]
        if style == "on its own row" or not keyed:
            records += [check if keyed else check | {"number": no_stub}, *stubs]
        else:
            records += [check | stub if style == "on every row" or stub is stubs[0] else stub for stub in stubs]
        payments.append((sum(paid.values()), paid if keyed else {}))
    if luck.random() < 0.5:
        label = luck.choice(("Total", "Yhteensa", ""))
        records.append({"payer": label, "amount": money(sum(amount for amount, _ in payments))})
        records += [{"payer": "Item count", luck.choice(("check", "amount")): str(len(names))}] * luck.randint(0, 1)
    return MadeUp(_table(columns, records), office.owed, payments)


def card_batch(seed, in_a_workbook=False):
    office = _Office(seed, in_a_workbook)
    luck, records, payments = office.luck, [], []
    columns = office.columns(("number", "paid", "day"), ("payer", "sale", "card", "brand", "batch", "tip"))
    for name in luck.sample(NAMES, luck.randint(1, 5)):
        sale = {"payer": name, "sale": office.digits(10), "card": f"xxxx{office.digits(4)}", "brand": "Visa"}
        sale |= {"day": office.day, "batch": "B0304", "tip": office.money(0)}
        paid = {number: amount for number, amount in office.documents(name, 2).items() if amount > 0}
        records += [sale | {"number": number, "paid": office.money(amount)} for number, amount in paid.items()]
        payments.append((sum(paid.values()), paid))
    return MadeUp(_table(columns, records), office.owed, payments)


def retailers_advice(seed, in_a_workbook=False):
    """A deduction is a column, or a row under the invoice's number or under one that is made from it."""
    office = _Office(seed, in_a_workbook)
    luck, money = office.luck, office.money
    style = luck.choice(("column", "{}", "{}SC", "CB-{}", "99{}"))
    needed = ("number", "paid", "code", *(("gross", "deducted") if style == "column" else ()))
    columns = office.columns(needed, ("issued", "voucher", "store", "discount"))
    records, at_the_end, paid = [], [], office.documents(NAMES[0], 9)
    below = luck.choice((records, at_the_end))
    for number, amount in dict(paid).items():
        deducted = luck.randrange(15_00, 90_00) if amount > 0 and luck.random() < 0.3 else 0
        row = {"number": number, "issued": office.issued, "voucher": office.digits(8), "store": "0412"}
        row |= {"gross": money(amount), "deducted": money(deducted), "discount": money(0), "paid": money(amount)}
        code, paid[number] = luck.choice(CODES), amount - deducted
        records.append(row | {"paid": money(paid[number]), "code": code} if deducted and style == "column" else row)
        if deducted and style != "column":
            own = {"number": style.format(number), "voucher": office.digits(8)}
            below.append(row | own | {"paid": money(-deducted), "code": code})
    total = sum(paid.values())
    titles = [[NAMES[0]], [f"Maksu {office.digits(6)}"], [office.day]]
    last = [{"number": luck.choice(("Total", "Yhteensa", "")), "paid": money(total)}] if luck.random() < 0.7 else []
    return MadeUp([*titles, *_table(columns, [*records, *at_the_end, *last])], office.owed, [(total, paid)])
