"""Changing an organisation's controls. Tightening one is at once; loosening one is a proposal."""

from datetime import date
from typing import Any, ClassVar, get_args
from zoneinfo import available_timezones

from msgspec import UNSET, UnsetType
from msgspec.structs import asdict

from settle.core.books import Books, Reader
from settle.core.decisions import Action, Decision, Stakes
from settle.core.errors import Conflict, Invalid
from settle.core.fields import check_dates
from settle.core.org import Grant, Limits, Mode, Org
from settle.core.policy import Effect
from settle.core.receivables import Customer

_MODES = get_args(Mode)  # from the tightest
_FLOORS = ("min_confidence", "min_fee_evidence")  # lowering these loosens; raising any other limit does


def effect_of(org: Org, field: str, value: Any) -> Effect:
    match field:
        case "paused":
            return "note" if value else "resume"
        case "mode":
            looser = _MODES.index(value) > _MODES.index(org.mode)
        case "locked_through":
            looser = (value or date.min) < (org.locked_through or date.min)
        case "limits":
            now = asdict(org.limits)
            looser = any(new < now[key] if key in _FLOORS else new > now[key] for key, new in asdict(value).items())
        case "grants":
            looser = not set(value) <= set(org.grants)
        case _:
            looser = field == "payment_instructions"
    return "loosen" if looser else "note"


def check_timezone(name: str) -> None:
    if name not in available_timezones():
        raise Invalid(f"{name!r} is not a time zone. Use a name such as America/Chicago.")


class ChangeSettings(Action, frozen=True, kw_only=True):
    name: ClassVar[str] = "change_settings"

    org_name: str | UnsetType = UNSET
    timezone: str | UnsetType = UNSET
    mode: Mode | UnsetType = UNSET
    paused: bool | UnsetType = UNSET
    locked_through: date | UnsetType | None = UNSET
    limits: Limits | UnsetType = UNSET
    grants: tuple[Grant, ...] | UnsetType = UNSET
    payment_instructions: str | UnsetType = UNSET
    learning: bool | UnsetType = UNSET

    def changes(self, org: Org) -> dict[str, Any]:
        sent = {field.removeprefix("org_"): value for field, value in asdict(self).items() if value is not UNSET}
        return {field: value for field, value in sent.items() if value != getattr(org, field)}

    def by_effect(self, org: Org) -> list["ChangeSettings"]:
        """Split, so that a tightening never waits for the approval of a loosening sent with it."""
        parts: dict[Effect, dict[str, Any]] = {"note": {}, "resume": {}, "loosen": {}}
        for field, value in self.changes(org).items():
            parts[effect_of(org, field, value)]["org_name" if field == "name" else field] = value
        return [ChangeSettings(**part) for part in parts.values() if part]

    def validate(self, books: Reader) -> Stakes:
        if not (changes := self.changes(books.org)):
            raise Conflict("The settings are already as proposed.")
        if "timezone" in changes:
            check_timezone(changes["timezone"])
        if locked := changes.get("locked_through"):
            check_dates("locked_through", locked)
            if locked > books.today:
                raise Conflict(f"A period cannot be locked before it ends: today is {books.today}.")
        for grant in changes.get("grants", ()):
            if grant.customer_id:
                books.get(Customer, grant.customer_id)
        effects = {effect_of(books.org, field, value) for field, value in changes.items()}
        effect: Effect = "loosen" if "loosen" in effects else "resume" if "resume" in effects else "note"
        return Stakes(effect=effect, summary="; ".join(_in_words(*change) for change in changes.items()))

    def execute(self, books: Books, decision: Decision) -> None:
        books.update(books.org, **self.changes(books.org))


def _in_words(field: str, value: Any) -> str:
    match field:
        case "paused":
            return "Pause the agent" if value else "Resume the agent"
        case "mode":
            return f"Switch to {value} mode"
        case "locked_through":
            return f"Lock the books through {value}" if value else "Reopen every period"
        case "learning":
            return "Start learning" if value else "Stop learning"
        case "grants":
            return "Change where the agent acts alone"
    return f"Change the {field.replace('_', ' ')}"
