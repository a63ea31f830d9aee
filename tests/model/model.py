"""What the books should say, worked out with none of Settle's code.

It has no reversals. A mistake is simply forgotten, and a locked day is a copy of what that day showed when it was
locked. Which invoice a payment is for is told to it; the dates and the sums are its own.
"""

from collections import Counter
from dataclasses import dataclass, field
from datetime import date, timedelta

NEVER = date.max


@dataclass(eq=False)
class Invoice:
    number: str
    customer: str
    issued_on: date
    amount: int
    booked_on: date
    file: str | None = None
    voided_on: date = NEVER
    erp_had_it_first: object = None  # what an aging settled before its bank line came


@dataclass(eq=False)
class Line:
    """A bank line, one check of a deposit, or a credit note."""

    id: str
    on: date
    amount: int
    deposit: object = None  # the bank line that holds it
    customer: str | None = None  # of a credit note
    voided_on: date = NEVER


@dataclass(eq=False)
class Use:
    """Something that lowers an invoice, a bank line's cash or both, from one day until another."""

    kind: str  # cash, note, credit, write_off, erp, refund, aside or returned
    amount: int
    since: date
    invoice: Invoice | None = None
    line: Line | None = None
    until: date = NEVER
    cause: object = None  # the aging or the debit that it came from
    ended_by: object = None
    rests_on: object = None  # the cash that a credit note was netted with
    forgives_the_rest_of: list = field(default_factory=list)  # the cash that left a small balance
    replaced: int = 0  # the part of this cash that took the place of what the ERP had settled
    outlives_a_reload: bool = True  # all but Settle's own matches, which it makes again

    @property
    def first_part(self):
        return self.cause.first_part if isinstance(self.cause, Use) else self

    @property
    def unbroken_from(self):
        """The first part, if it has counted on every day since."""
        return self.cause.unbroken_from if isinstance(self.cause, Use) and self.cause.until == self.since else self

    def counts_on(self, day):
        return self.since <= day < self.until


@dataclass
class Model:
    first_day: date
    today: date
    invoices: list = field(default_factory=list)
    lines: list = field(default_factory=list)
    notes: list = field(default_factory=list)
    awaiting_reload: list = field(default_factory=list)  # what was on the invoices of a reversed aging
    uses: list = field(default_factory=list)
    merged: dict = field(default_factory=dict)
    locked: dict = field(default_factory=dict)  # each locked day's position
    locked_balances: dict = field(default_factory=dict)  # and its balances, record by record
    told: Counter = field(default_factory=Counter)  # by invoice number, what the ERP is known to have of our entries

    # Reading

    @property
    def first_open(self):
        return max(self.locked) + timedelta(1) if self.locked else self.first_day

    def uses_of(self, subject):
        return [use for use in self.uses if subject in (use.invoice, use.line)]

    def left(self, subject, day=None):
        """Of an invoice or a bank line, at the end of that day."""
        day = day or self.today
        there = (subject.booked_on if isinstance(subject, Invoice) else subject.on) <= day < subject.voided_on
        used = sum(use.amount for use in self.uses_of(subject) if use.counts_on(day))
        return max(subject.amount, 0) - used if there else 0

    def position(self, day):
        """What each customer owed, the cash on no invoice, and the credit on none."""
        if day in self.locked:
            return self.locked[day]
        owed = Counter()
        for invoice in self.invoices:
            owed[self.merged.get(invoice.customer, invoice.customer)] += self.left(invoice, day)
        cash, credit = (sum(self.left(source, day) for source in sources) for sources in (self.lines, self.notes))
        return {name: amount for name, amount in owed.items() if amount}, cash, credit

    def balances(self, day):
        records = (*self.invoices, *self.lines, *self.notes)
        uses = {use for use in self.uses if use.counts_on(day)}
        return {record: left for record in records if (left := self.left(record, day))}, uses

    def turning_days(self):
        """Every day on which a balance can differ from the day before."""
        days = {self.first_day, self.first_open, self.today, *(line.on for line in self.lines)}
        days |= {day for invoice in self.invoices for day in (invoice.booked_on, invoice.voided_on)}
        days |= {day for note in self.notes for day in (note.on, note.voided_on)}
        days |= {day for use in self.uses for day in (use.since, use.until)}
        days |= {day for day in self.locked if self.locked[day] != self.locked.get(day - timedelta(1))}
        return days - {NEVER}

    def to_post(self):
        """By invoice number: what we have taken off it, less what the ERP knows of."""
        ours = Counter()
        for use in self.uses:
            if use.kind in ("cash", "note", "credit", "write_off") and use.until == NEVER:
                ours[use.invoice.number] += use.amount
        ours.subtract(self.told)
        return {number: amount for number, amount in ours.items() if amount}

    # What happens

    def take(self, kind, amount, wanted, invoice=None, line=None, cause=None):
        """From the first open day since which both sides have had room for it."""
        day = since = max(wanted, self.first_open)
        while day <= self.today:
            if any(self.left(side, day) < amount for side in (invoice, line) if side):
                since = day + timedelta(1)
            day += timedelta(1)
        assert since <= self.today, f"Settle allowed a {kind} of {amount} that there is no room for"
        self.uses.append(use := Use(kind, amount, since, invoice, line, cause=cause))
        return use

    def apply(self, line, invoice, amount):
        if replaced := invoice.erp_had_it_first and min(amount, invoice.erp_had_it_first.amount):
            self.replace_settlement(invoice, replaced)
        cash = self.take("cash", amount, line.on, invoice, line)
        cash.replaced = replaced or 0
        return cash

    def replace_settlement(self, invoice, cash):
        """Cash takes the place of as much of what the ERP had settled, and negative cash gives that place back."""
        settled = invoice.erp_had_it_first
        settled.amount -= cash
        self.uses = [use for use in self.uses if use is not settled] + [settled] * (settled.amount > 0)
        self.told[invoice.number] += cash

    def end(self, uses, on, ended_by=None):
        for use in uses:
            if use.until == NEVER:
                use.until, use.ended_by = max(on, use.since, self.first_open), ended_by

    def bounce(self, line, debit):
        self.forget(use for use in self.uses_of(line) if use.kind == "aside")
        cash = [use for use in self.uses_of(line) if use.kind == "cash" and use.until == NEVER]
        netted = [use for use in self.uses if use.rests_on in [part.first_part for part in cash]]
        self.end([*cash, *netted, *self.forgiven_after(cash)], debit.on, debit)
        refunded = sum(use.amount for use in self.uses_of(line) if use.kind == "refund")  # the payer now owes that
        self.take("returned", -debit.amount - refunded, debit.on, line=line, cause=debit)

    def forgiven_after(self, cash):
        return [use for use in self.uses if not set(cash).isdisjoint(use.forgives_the_rest_of)]

    def void(self, invoice):
        self.end(self.uses_of(invoice), self.today)
        invoice.voided_on = max(self.today, self.first_open)
        del self.told[invoice.number]

    def void_note(self, note):
        self.end(self.uses_of(note), self.today)
        note.voided_on = max(self.today, self.first_open)

    def reopen(self, after):
        """Says whether it could: the model cannot reopen a day that still shows a mistake which it has forgotten."""
        days = [day for day in self.locked if day > after]
        if any(self.balances(day) != self.locked_balances[day] for day in days):
            return False
        self.locked = {day: position for day, position in self.locked.items() if day <= after}
        return True

    def lock(self, through):
        while self.first_open <= through:
            self.locked_balances[self.first_open] = self.balances(self.first_open)
            self.locked[self.first_open] = self.position(self.first_open)

    # Mistakes

    def forget(self, uses):
        gone = set(uses)
        gone |= {use for use in self.uses if use.rests_on in gone} | {*self.forgiven_after(gone)}
        self.uses = [use for use in self.uses if use not in gone]
        for use in gone:
            if use.replaced:  # so it is settled in the ERP again
                self.replace_settlement(use.invoice, -use.replaced)

    def forget_line(self, line):
        self.lines.remove(line)
        self.forget(use for use in self.uses if line in (use.line, use.cause))
        for use in [use for use in self.uses if use.ended_by is line]:  # it never bounced
            use.ended_by = None
            if amount := min(use.amount, self.left(use.invoice), self.left(use.line)):
                again = self.take(use.kind, amount, use.until, use.invoice, use.line, cause=use)
                again.rests_on = use.rests_on
                if (again.amount, again.since) == (use.amount, use.until):
                    self.uses.remove(again)
                    use.until = NEVER

    def forget_cash(self, line):
        """A person takes a payment off its invoices."""
        wrong = [use for use in self.uses_of(line) if use.kind == "cash" and use.until == NEVER]
        for use in wrong:
            wrong += [use.cause] if isinstance(use.cause, Use) else []
        self.forget(wrong)

    def forget_invoice(self, invoice):
        self.invoices.remove(invoice)
        for use in self.uses_of(invoice):
            if use.until == NEVER and use.unbroken_from.outlives_a_reload:
                self.awaiting_reload.append(use)
                use.since = use.unbroken_from.since
        self.forget(self.uses_of(invoice))

    def reload(self, invoices):
        self.invoices += invoices
        reloaded = {invoice.number: invoice for invoice in invoices}
        for use in self.awaiting_reload:
            use.since = max(use.since, self.first_open)
        put_back = {}
        latest = {(use.kind, use.invoice.number): use.invoice for use in self.awaiting_reload}
        for use in sorted(self.awaiting_reload, key=lambda use: invoices.index(reloaded[use.invoice.number])):
            invoice, sources = reloaded[use.invoice.number], [use.line] if use.line else []
            owners = {self.merged.get(owned.customer, owned.customer) for owned in (invoice, use.invoice)}
            still_there = all(source in (*self.lines, *self.notes) for source in sources)
            amount = min(use.amount, *map(self.left, (invoice, *sources)))
            if amount and len(owners) == 1 and still_there and latest[use.kind, invoice.number] is use.invoice:
                put_back[use.first_part] = again = self.take(use.kind, amount, use.since, invoice, use.line)
                again.rests_on = put_back.get(use.rests_on)
                self.awaiting_reload.remove(use)
