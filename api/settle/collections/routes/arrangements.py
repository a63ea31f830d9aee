"""Promises, payment plans, holds and copies, as a person proposes them. Policy applies as to the agent."""

from datetime import date
from typing import Annotated, Literal

from litestar.handlers import HTTPRouteHandler
from msgspec import Meta

from settle.books.fields import Amount, Input, Key, Line
from settle.books.receivables import Customer
from settle.collections.records import Hold, Promise
from settle.collections.rules.chasing import by_hand
from settle.collections.rules.chasing.arrangements import MOST_INSTALLMENTS, AgreePlan, Every, PlaceHold, RecordPromise
from settle.collections.rules.chasing.copies import AttachPo, Reissue, SendStatement
from settle.collections.rules.chasing.reminders import Remind
from settle.customers.rules.contacts import branches_mailed_at
from settle.invoices.records import Instalment, Plan, PromiseStatus
from settle.invoices.rules.account import open_invoices
from settle.runtime.errors import Invalid
from settle.store.pages import Page, page
from settle.web.route import Call, Cursor, Filter, Id, Limit, Order, route, viewed
from settle.web.shapes import RecordView, WithReason, view
from settle.web.views import DecisionView, proposed


class ForInvoices(Input, frozen=True, kw_only=True):
    customer_id: Key
    invoice_ids: Annotated[tuple[Key, ...], Meta(max_length=500)] = ()
    reason: Line = ""


class PromiseIn(ForInvoices, frozen=True, kw_only=True):
    promised_on: date
    amount: Annotated[Amount, Meta(description="By default, all that is open on the invoices.")] | None = None


class PlanIn(ForInvoices, frozen=True, kw_only=True):
    instalments: Annotated[int, Meta(ge=2, le=MOST_INSTALLMENTS)]
    first_on: date
    every: Every = "month"


class HoldIn(ForInvoices, frozen=True, kw_only=True):
    until: date


class AgreementView(RecordView, frozen=True, kw_only=True):
    customer_id: str
    invoice_ids: tuple[str, ...]
    currency: str
    amount: int
    made_on: date
    status: PromiseStatus
    closed_on: date | None
    message_id: str | None


class PromiseView(AgreementView, frozen=True, kw_only=True):
    owed: int  # what was open on its invoices when it was made
    promised_on: date


class PlanView(AgreementView, frozen=True, kw_only=True):
    instalments: tuple[Instalment, ...]


class HoldView(RecordView, frozen=True, kw_only=True):
    customer_id: str
    invoice_ids: tuple[str, ...]  # none is the whole account
    placed_on: date
    until: date
    reason: str
    playbook_id: str | None


class SendIn(ForInvoices, frozen=True, kw_only=True):
    action: Literal["remind", "reissue", "attach_po", "send_statement"]


def _about(call: Call, data: ForInvoices, **where: date) -> tuple[str, ...]:
    customer = call.session.get(Customer, data.customer_id)
    return data.invoice_ids or tuple(invoice.id for invoice in open_invoices(call.session, [customer.id], **where))


@route("POST", "/v1/promises", needs="propose", status=201)
def record_promise(call: Call, data: PromiseIn) -> DecisionView:
    """Records a promise to pay the invoices named, or else all that is due, from branches it gets mail for too."""
    session = call.session
    family = branches_mailed_at(session, session.get(Customer, data.customer_id).id)
    ids = data.invoice_ids or tuple(invoice.id for invoice in open_invoices(session, family, due_on__lte=session.today))
    action = RecordPromise(
        customer_id=data.customer_id, invoice_ids=ids, promised_on=data.promised_on, amount=data.amount
    )
    return proposed(call, action, data.reason)


@route("POST", "/v1/plans", needs="propose", status=201)
def propose_plan(call: Call, data: PlanIn) -> DecisionView:
    """Proposes equal installments for the invoices named, or else all that is due. What is disputed is left out."""
    ids = _about(call, data, due_on__lte=call.session.today)
    action = AgreePlan(
        customer_id=data.customer_id,
        invoice_ids=ids,
        instalments=data.instalments,
        first_on=data.first_on,
        every=data.every,
    )
    return proposed(call, action, data.reason)


@route("POST", "/v1/holds", needs="propose", status=201)
def place_hold(call: Call, data: HoldIn) -> DecisionView:
    """Holds reminders for the invoices named, or else for the whole account, for up to a year."""
    return proposed(
        call, PlaceHold(customer_id=data.customer_id, invoice_ids=data.invoice_ids, until=data.until), data.reason
    )


@route("POST", "/v1/collections/mail", needs="propose", status=201)
def send_to_customer(call: Call, data: SendIn) -> DecisionView:
    """Sends the contacts on file a reminder, a statement, or copies of invoices."""
    if data.action == "remind":
        if data.invoice_ids:
            raise Invalid(
                "A reminder covers all that may be chased, so it takes no invoice_ids. Hold the others first."
            )
        return proposed(call, Remind(customer_id=data.customer_id), data.reason)
    kind = {"reissue": Reissue, "attach_po": AttachPo, "send_statement": SendStatement}[data.action]
    return proposed(call, kind(customer_id=data.customer_id, invoice_ids=_about(call, data)), data.reason)


@route("POST", "/v1/holds/{id:str}/release", needs="work")
def release_hold(call: Call, id: Id, data: WithReason) -> HoldView:
    """Ends a hold now."""
    with call.writing() as books:
        return view(HoldView, by_hand.release_hold(books, id, data.reason))


@route("POST", "/v1/promises/{id:str}/end", needs="work", status=204)
def end_promise(call: Call, id: Id, data: WithReason) -> None:
    """Ends a promise that was recorded in error or taken back, so that reminders resume."""
    with call.writing() as books:
        by_hand.end_arrangement(books, books.get(Promise, id), data.reason)


@route("POST", "/v1/plans/{id:str}/end", needs="work", status=204)
def end_plan(call: Call, id: Id, data: WithReason) -> None:
    """Ends a plan early, so that reminders resume or a new plan can be agreed."""
    with call.writing() as books:
        by_hand.end_arrangement(books, books.get(Plan, id), data.reason)


def _listing(kind: type[Promise | Plan], shape: type[AgreementView], name: str, description: str) -> HTTPRouteHandler:
    """Promises and plans are listed alike. `name` is the operation id."""

    def listing(
        call: Call,
        status: PromiseStatus | None = None,
        customer_id: Filter = None,
        sort: Order = "id",
        limit: Limit = 100,
        cursor: Cursor = None,
    ) -> Page[AgreementView]:
        found = page(call.session, kind, limit=limit, cursor=cursor, sort=sort, status=status, customer_id=customer_id)
        return viewed(found, lambda agreements: (view(shape, agreed) for agreed in agreements))

    listing.__name__, listing.__doc__ = name, description
    listing.__annotations__["return"] = Page[shape]  # type: ignore[valid-type]
    return route("GET", f"/v1/{kind.table}", needs="read")(listing)


list_promises = _listing(Promise, PromiseView, "list_promises", "Lists promises to pay, and whether each was kept.")
list_plans = _listing(Plan, PlanView, "list_plans", "Lists payment plans, and whether each installment was kept.")


@route("GET", "/v1/holds", needs="read")
def list_holds(
    call: Call, customer_id: Filter = None, ended: bool = False, limit: Limit = 100, cursor: Cursor = None
) -> Page[HoldView]:
    """Lists the holds in force, or those that have ended."""
    today = call.session.today
    since, before = (None, today) if ended else (today, None)
    found = page(
        call.session, Hold, limit=limit, cursor=cursor, customer_id=customer_id, until__gte=since, until__lt=before
    )
    return viewed(found, lambda holds: (view(HoldView, hold) for hold in holds))
