"""Playing the simulated company against a sandbox, a day at a time."""

from collections import defaultdict
from collections.abc import Callable
from datetime import date

from settle.sim.company.facts import Day, Letter
from settle.sim.company.mail import as_rfc822
from settle.sim.company.world import World
from settle.sim.desk import Desk, Json


class Story:
    def __init__(self, world: World, desk: Desk, run: Callable[[date], object] | None = None) -> None:
        """`run` moves the clock and does what is due. By default the workers are asked to."""
        self.world, self.desk, self.run = world, desk, run or desk.run

    def catch_up(self, through: date) -> None:
        """Brings a new world to where an earlier one was, from the mail that it was sent."""
        sent: defaultdict[str, list[Json]] = defaultdict(list)
        for mail in self.desk.all("outbox", status="sent"):
            sent[mail["sent_on"]].append(mail)
        while self.world.today < through:
            self._deliver(sent[str(self.world.next_day().on)])

    def play(self, through: date, each_evening: Callable[[date], object] = lambda day: None) -> None:
        while self.world.today < through:
            day = self.world.next_day()
            if day.on.weekday() < 5 or day.on == through:
                self.load(day)
                self.run(day.on)
                each_evening(day.on)
                self._deliver(self.desk.all("outbox", status="sent", sent_on=str(day.on)))

    def load(self, day: Day) -> None:
        if day.on == self.world.start:
            self.desk.load("customers", self.world.customers)
        self.desk.load("invoices", day.invoices)
        self.desk.load("payments", day.payments)
        self.desk.load("deliveries", day.deliveries)
        for mail in day.mail:
            self.desk.call("POST", "/messages", as_rfc822(mail), "message/rfc822")

    def _deliver(self, mails: list[Json]) -> None:
        for mail in mails:
            self.world.hear(
                Letter(kind=mail["kind"], invoice_numbers=tuple(mail["invoice_numbers"]), text=mail["text"])
            )
