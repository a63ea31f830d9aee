"""The ladder, the collector's worklist, and what a collector does from it."""

from collections import Counter, defaultdict
from datetime import date
from typing import Annotated, Literal

from litestar.params import QueryParameter
from msgspec import Meta, Struct

from settle.core.collections import letters, reminders, worklist
from settle.core.collections.freshness import why_held
from settle.core.collections.ladder import ChangeLadder, Ladder, Rung, ladder_of
from settle.core.collections.loading import NoteIn, load_notes
from settle.core.collections.records import Note
from settle.core.collections.standing import change_chase, chases_of, contacts, standings
from settle.core.collections.worklist import Overdue
from settle.core.errors import Conflict, Invalid
from settle.core.fields import Input, Key, Reason, check_dates
from settle.core.loading.batch import Loaded
from settle.core.people import ROLES, Member
from settle.core.receivables import Customer, Invoice
from settle.http.route import Call, Cursor, Filter, Id, Limit, Order, route
from settle.http.shapes import BATCH
from settle.store import overdue
from settle.store.pages import Page, page

MOST_RANKED = 200


class CollectionsView(Struct, frozen=True, kw_only=True):
    ladder: Ladder
    held_because: str | None  # why no reminder goes out at all
    approval_id: str | None = None  # set when a change waits for a second person


class ReminderPreviewIn(Input, frozen=True, kw_only=True):
    rung: Rung
    customer_id: Annotated[Key, Meta(description="By default, a made-up customer.")] | None = None


class ReminderPreview(Struct, frozen=True, kw_only=True):
    subject: str
    text: str


class Worklist(Struct, frozen=True, kw_only=True):
    items: list[Overdue]
    overdue_customers: int


class Uncontactable(Struct, frozen=True, kw_only=True):
    customer_id: str
    customer_name: str
    totals: dict[str, int]
    bounced: tuple[str, ...]


class SnoozeIn(Input, frozen=True, kw_only=True):
    until: Annotated[date | None, Meta(description="The day on which it returns; null brings it back now.")]


class CollectorNote(Input, frozen=True, kw_only=True):
    kind: Literal["call", "note"] = "note"
    text: Reason


class Assignment(Input, frozen=True, kw_only=True):
    customer_ids: Annotated[list[Key], BATCH]
    collector_id: Key | None


class NoteBatch(Input, frozen=True, kw_only=True):
    items: Annotated[list[NoteIn], BATCH]


@route("GET", "/v1/collections/settings", needs="read")
def get_collection_settings(call: Call) -> CollectionsView:
    """Gives the reminder ladder, and why reminders are on hold if they are."""
    return CollectionsView(ladder=ladder_of(call.session), held_because=why_held(call.session))


@route("PUT", "/v1/collections/settings", needs="configure")
def set_collection_settings(call: Call, data: Ladder) -> CollectionsView:
    """Replaces the ladder. New wording or a higher cap waits for a second person, unless you are the only member."""
    session = call.session
    approval_id = call.propose(ChangeLadder(ladder=data)).approval_id if data != ladder_of(session) else None
    return CollectionsView(ladder=ladder_of(session), held_because=why_held(session), approval_id=approval_id)


@route("POST", "/v1/collections/preview", needs="read")
def preview_reminder(call: Call, data: ReminderPreviewIn) -> ReminderPreview:
    """Shows a reminder as it would be sent in this wording. Nothing is stored or sent."""
    Ladder(rungs=(data.rung,)).check()
    session = call.session
    if data.customer_id:
        customer = session.get(Customer, data.customer_id)
        if not (invoices := standings(session, [customer.id])[customer.id].chaseable):
            raise Conflict(f"Nothing of {customer.name}'s may be chased now.")
    else:
        customer, invoices = _sample(session.org.currency, session.today)
    subject, text = letters.reminder(session.org, customer, invoices, data.rung)
    return ReminderPreview(subject=subject, text=text)


def _sample(currency: str, day: date) -> tuple[Customer, list[Invoice]]:
    invoice = Invoice(
        id="",
        external_id="",
        number="INV-1001",
        number_key="1001",
        customer_id="",
        currency=currency,
        amount=125_000,
        booked_amount=125_000,
        open_amount=125_000,
        issued_on=day,
        due_on=day,
        posted_on=day,
        open_since=day,
    )
    return Customer(id="", external_id="", name="Sample Customer"), [invoice]


@route("GET", "/v1/collections/worklist", needs="read")
def get_worklist(
    call: Call,
    collector_id: Filter = None,
    snoozed: bool = False,
    limit: Annotated[int, QueryParameter(ge=1, le=1000)] = MOST_RANKED,
) -> Worklist:
    """Ranks the 200 customers with the most overdue, by cash at stake and the chance that a touch helps."""
    owed: Counter[str] = Counter()
    for debt in overdue.debts(call.session, collector_id=collector_id, snoozed=snoozed):
        owed[debt.customer_id] += reminders.worth(debt.amount, debt.currency)
    items = _ranked(call, [key for key, _ in owed.most_common(MOST_RANKED)])
    return Worklist(items=items[:limit], overdue_customers=len(owed))


def _ranked(call: Call, ids: list[str]) -> list[Overdue]:
    return worklist.ranked(call.session, ids, overdue.invoices(call.session, ids), overdue.habits(call.session, ids))


@route("GET", "/v1/collections/no-contact", needs="read")
def list_uncontactable(call: Call) -> Page[Uncontactable]:
    """Lists the overdue customers who have no working mail address, the most overdue first."""
    session = call.session
    owed: dict[str, dict[str, int]] = defaultdict(dict)
    for debt in overdue.debts(session):
        owed[debt.customer_id][debt.currency] = debt.amount
    chases = chases_of(session, owed)
    items = [
        Uncontactable(
            customer_id=key,
            customer_name=customer.name,
            totals=owed[key],
            bounced=chases[key].bounced if key in chases else (),
        )
        for key, customer in session.preload(Customer, owed).items()
        if not contacts(session, customer, chases.get(key))
    ]
    items.sort(key=lambda item: -sum(reminders.worth(amount, currency) for currency, amount in item.totals.items()))
    return Page(items=items, next_cursor=None)


@route("POST", "/v1/collections/assignments", needs="work", status=204)
def assign_customers(call: Call, data: Assignment) -> None:
    """Gives customers to a collector, or with null to nobody."""
    with call.writing() as books:
        member = books.get(Member, data.collector_id) if data.collector_id else None
        if member and (member.removed_on or "work" not in ROLES[member.role]):
            raise Invalid(f"{member.email} cannot work collections.")
        books.preload(Customer, data.customer_ids)
        books.event("customer.assigned")
        for customer_id in data.customer_ids:
            books.update(books.get(Customer, customer_id), collector_id=data.collector_id)


@route("GET", "/v1/customers/{id:str}/collections", needs="read")
def get_customer_collections(call: Call, id: Id) -> Overdue:
    """Says why each of a customer's overdue invoices is late, and why any is not being chased."""
    return _ranked(call, [call.session.get(Customer, id).id])[0]


@route("POST", "/v1/customers/{id:str}/snooze", needs="work", status=204)
def snooze_customer(call: Call, id: Id, data: SnoozeIn) -> None:
    """Takes a customer off the worklist for a while. Reminders go on."""
    check_dates("until", data.until)
    with call.writing() as books:
        books.event("customer.snoozed")
        change_chase(books, books.get(Customer, id).id, snoozed_until=data.until)


@route("DELETE", "/v1/customers/{id:str}/bounces", needs="load", status=204)
def forget_bounces(call: Call, id: Id) -> None:
    """Writes again to a customer's addresses that bounced."""
    with call.writing() as books:
        books.event("customer.bounces_forgotten")
        change_chase(books, books.get(Customer, id).id, bounced=())


@route("POST", "/v1/customers/{id:str}/notes", needs="work", status=201)
def add_note(call: Call, id: Id, data: CollectorNote) -> Note:
    """Keeps a collector's note. A call delays the next reminder by five days."""
    with call.writing() as books:
        customer, member, note_id = books.get(Customer, id), call.caller.member, books.new_id(Note)
        books.event(f"{data.kind}.logged")
        if data.kind == "call":
            change_chase(books, customer.id, quiet_until=books.today + reminders.APART)
        note = Note(
            id=note_id,
            external_id=note_id,
            customer_id=customer.id,
            kind=data.kind,
            dated_on=books.today,
            author=member.name or member.email,
            text=data.text,
        )
        return books.put(note)


@route("POST", "/v1/notes/batch", needs="load")
def load_note_batch(call: Call, data: NoteBatch) -> Loaded:
    """Adds or updates CRM notes by `external_id`, all or none."""
    with call.writing() as books:
        return load_notes(books, data.items)


@route("GET", "/v1/notes", needs="read")
def list_notes(
    call: Call, customer_id: Filter = None, sort: Order = "id", limit: Limit = 100, cursor: Cursor = None
) -> Page[Note]:
    """Lists CRM notes, and collectors' notes and calls."""
    return page(call.session, Note, limit=limit, cursor=cursor, sort=sort, customer_id=customer_id)
