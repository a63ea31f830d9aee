"""A controller who knows the truth, as a real one would after a phone call. Each thing it does is a touch."""

from datetime import date

from msgspec import Struct

from settle.sim.company.facts import Truth
from settle.sim.desk import Desk, Json, Refused


class Touch(Struct, frozen=True, kw_only=True):
    on: date
    kind: str  # the work item's kind, or "approve:" and the action
    customer: str | None
    outcome: str


class Controller:
    def __init__(self, desk: Desk, truth: Truth) -> None:
        self.desk, self.truth = desk, truth
        self.touches: list[Touch] = []

    def work(self, today: date) -> None:
        for approval in self.desk.all("approvals", status="pending"):
            self.judge(approval, today)
        for item in self.desk.all("work-items", status="open"):
            self.resolve(item, today)

    def judge(self, approval: Json, today: date) -> None:
        token = self.desk.post(f"/approvals/{approval['id']}/preview")["token"]
        self.desk.post(f"/approvals/{approval['id']}/approve", token=token)

    def resolve(self, item: Json, today: date) -> None:
        try:
            self.desk.post(f"/work-items/{item['id']}/dismiss", reason="Dealt with.")
        except Refused:
            pass
