"""All that a customer's page shows. Its types are its own, and name every field, so that nothing else leaks."""

from collections import Counter, defaultdict
from datetime import date, timedelta
from typing import Literal, get_args

from msgspec import Struct

from settle.books.decisions import Decision
from settle.books.ledger import Allocation
from settle.books.receivables import CreditNote, Invoice
from settle.books.work import WorkItem
from settle.cash.rules.applying import earned_discount
from settle.collections.records import Promise
from settle.disputes.records import OPEN_DISPUTE, Dispute, DisputeKind
from settle.invoices.records import Plan
from settle.invoices.rules.account import AccountPosition, AvailableCredit, accounts_of
from settle.invoices.rules.documents import documents_of
from settle.mail.rules.letterhead import language_of, letterhead_of
from settle.portal import store
from settle.portal.records import Activity, Checkout, RequestKind
from settle.portal.rules import paying
from settle.portal.rules.activity import why_not_acting
from settle.portal.rules.remittances import own_receipts
from settle.portal.rules.visitors import Visitor
from settle.portal.service.gateway import WayToPay, way_to_pay
from settle.portal.store import PastPayment
from settle.store.session import Session

MOST_LISTED = 500  # invoices of one currency
RECENT = timedelta(30)
DISPUTES_SHOWN_FOR = timedelta(90)
RequestState = Literal["waiting", "agreed", "declined", "reviewed"]
DisputeState = Literal["in_review", "evidence_asked", "credited", "rejected", "closed"]
_VERDICTS: dict[str, RequestState] = {"pending": "waiting", "executed": "agreed", "rejected": "declined"}


class PortalAmount(Struct, frozen=True, kw_only=True):
    currency: str
    amount: int


class PortalDocument(Struct, frozen=True, kw_only=True):
    id: str
    name: str


class PortalInvoice(Struct, frozen=True, kw_only=True):
    id: str
    number: str
    account_name: str
    po_number: str | None
    issued_on: date
    due_on: date
    currency: str
    open_amount: int
    payable_amount: int  # less what a payment under way will settle
    discount: int  # for paying all of it today
    disputed: bool
    documents: list[PortalDocument]


class PortalCredit(Struct, frozen=True, kw_only=True):
    number: str
    dated_on: date
    currency: str
    amount: int
    usable_amount: int


class PortalUnappliedPayment(Struct, frozen=True, kw_only=True):
    id: str
    received_on: date
    currency: str
    amount: int
    answered: bool  # the payer has said what it was for, and a person has yet to apply it


class PortalOnlinePayment(Struct, frozen=True, kw_only=True):
    started_on: date
    currency: str
    amount: int
    failed: bool  # or else it is under way


class PortalPromise(Struct, frozen=True, kw_only=True):
    invoice_numbers: list[str]
    promised_on: date
    currency: str
    amount: int


class PortalInstallment(Struct, frozen=True, kw_only=True):
    due_on: date
    amount: int
    paid: bool


class PortalPlan(Struct, frozen=True, kw_only=True):
    invoice_numbers: list[str]
    currency: str
    installments: list[PortalInstallment]


class PortalDispute(Struct, frozen=True, kw_only=True):
    id: str
    invoice_number: str
    kind: DisputeKind
    opened_on: date
    open: bool
    state: DisputeState
    currency: str
    credited: int
    files: list[str]  # the names of those that the customer sent


class PortalRequest(Struct, frozen=True, kw_only=True):
    kind: RequestKind
    asked_on: date
    state: RequestState


class PortalAccount(Struct, frozen=True, kw_only=True):
    company_name: str
    has_logo: bool
    customer_name: str
    language: str
    today: date
    contacts: list[str]  # those that this link was sent to
    pays_online: WayToPay | None
    takes_requests: bool
    payment_instructions: str
    balances: list[PortalAmount]  # net of credit and unapplied cash
    invoiced: list[PortalAmount]
    invoices: list[PortalInvoice]  # the oldest, where there are many
    invoice_count: int  # all that are open
    credits: list[PortalCredit]
    unapplied_payments: list[PortalUnappliedPayment]
    online_payments: list[PortalOnlinePayment]
    payments: list[PastPayment]
    promises: list[PortalPromise]
    plans: list[PortalPlan]
    disputes: list[PortalDispute]
    requests: list[PortalRequest]  # those that went to a person


def whole_account(session: Session, visitor: Visitor) -> AccountPosition:
    """The customer's and its branches', as one."""
    accounts = accounts_of(session, visitor.accounts).values()
    invoices = (invoice for account in accounts for invoice in account.invoices)
    return AccountPosition(
        customer=visitor.customer,
        invoices=sorted(invoices, key=lambda invoice: (invoice.due_on, invoice.id)),
        credits=[credit for account in accounts for credit in account.credits],
        unapplied=[cash for account in accounts for cash in account.unapplied],
    )


def page_of(session: Session, visitor: Visitor, search: str | None = None) -> PortalAccount:
    """`search` lists only the invoices that have it in their number or their order's. The balances stay whole."""
    account, ids, acting = whole_account(session, visitor), list(visitor.accounts), not why_not_acting(session)
    checkouts = paying.family_checkouts(session, visitor)
    taken = paying.spoken_for(checkouts)
    receipts = own_receipts(session, ids)
    receipt_ids = {receipt.id for receipt in receipts}
    others = [credit for credit in account.in_its_favor if credit.id not in receipt_ids]
    notes = session.preload(CreditNote, (credit.id for credit in others))
    credits = [_credit(credit, notes.get(credit.id), taken) for credit in others]
    disputes = _recent_disputes(session, ids)
    asked = session.find(
        Activity, customer_id__in=ids, kind__ne="view", happened_on__gte=session.today - DISPUTES_SHOWN_FOR
    )
    requests = _requests(session, asked)
    answered = {activity.subject_id for activity, request in requests if request.state == "waiting"}
    return PortalAccount(
        company_name=session.org.name,
        has_logo=letterhead_of(session).logo_blob is not None,
        customer_name=visitor.customer.name,
        language=language_of(session, visitor.customer),
        today=session.today,
        contacts=list(visitor.addresses),
        pays_online=way_to_pay(session) if acting else None,
        takes_requests=acting,
        payment_instructions=session.org.payment_instructions,
        balances=[PortalAmount(currency=held.currency, amount=held.net) for held in account.balances],
        invoiced=[PortalAmount(currency=held.currency, amount=held.invoiced) for held in account.balances],
        invoices=_invoices(session, visitor, _listed(account.invoices, search or ""), taken, disputes, credits),
        invoice_count=len(account.invoices),
        credits=credits,
        unapplied_payments=[
            PortalUnappliedPayment(
                id=receipt.id,
                received_on=receipt.booked_on,
                currency=receipt.currency,
                amount=receipt.unapplied_amount,
                answered=receipt.id in answered,
            )
            for receipt in receipts
        ],
        online_payments=_online_payments(session, visitor, checkouts),
        payments=store.past_payments(session, ids),
        promises=_promises(session, ids),
        plans=_plans(session, ids),
        disputes=_disputes(session, disputes, asked),
        requests=[request for _, request in requests],
    )


def _listed(invoices: list[Invoice], search: str) -> list[Invoice]:
    sought, counts, listed = search.strip().casefold(), Counter[str](), []
    for invoice in invoices:
        if (
            counts[invoice.currency] < MOST_LISTED
            and sought in f"{invoice.number}\n{invoice.po_number or ''}".casefold()
        ):
            counts[invoice.currency] += 1
            listed.append(invoice)
    return listed


def _credit(credit: AvailableCredit, note: CreditNote | None, taken: Counter[str]) -> PortalCredit:
    """A payment uses only credit notes. Cash that Settle has yet to look at is shown, and cannot be spent."""
    return PortalCredit(
        number=credit.number,
        dated_on=credit.dated_on,
        currency=credit.currency,
        amount=credit.amount,
        usable_amount=paying.left_of(note, taken) if note else 0,
    )


def _invoices(
    session: Session,
    visitor: Visitor,
    invoices: list[Invoice],
    taken: Counter[str],
    disputes: list[Dispute],
    credits: list[PortalCredit],
) -> list[PortalInvoice]:
    documents = documents_of(session, (invoice.id for invoice in invoices))
    disputed = {dispute.invoice_id for dispute in disputes if dispute.status in OPEN_DISPUTE}
    # Credit goes on first, and earns no discount by itself.
    in_credit = {credit.currency for credit in credits if credit.usable_amount}
    return [
        PortalInvoice(
            id=invoice.id,
            number=invoice.number,
            account_name=visitor.accounts[invoice.customer_id].name,
            po_number=invoice.po_number,
            issued_on=invoice.issued_on,
            due_on=invoice.due_on,
            currency=invoice.currency,
            open_amount=invoice.open_amount,
            payable_amount=paying.left_of(invoice, taken),
            discount=0
            if taken[invoice.id] or invoice.currency in in_credit
            else earned_discount(invoice, session.today),
            disputed=invoice.id in disputed,
            documents=[PortalDocument(id=document.id, name=document.name) for document in documents[invoice.id]],
        )
        for invoice in invoices
    ]


def _online_payments(session: Session, visitor: Visitor, checkouts: list[Checkout]) -> list[PortalOnlinePayment]:
    """The payments under way, and the last one if it failed, since a debit fails days after the customer has left."""
    shown = [checkout for checkout in checkouts if checkout.under_way and checkout.customer_id in visitor.accounts]
    finished = {"customer_id__in": list(visitor.accounts), "status__in": ["processing", "paid", "failed"]}
    last = session.first(Checkout, newest_first=True, started_on__gte=session.today - RECENT, **finished)
    return [
        PortalOnlinePayment(
            started_on=one.started_on, currency=one.currency, amount=one.amount, failed=not one.under_way
        )
        for one in (*shown, *([last] if last and last.fell_through and not last.under_way else []))
    ]


def _numbers(session: Session, arrangements: list[Promise] | list[Plan]) -> list[list[str]]:
    """An invoice that has since moved to another customer is left out."""
    invoices = session.preload(Invoice, (key for agreed in arrangements for key in agreed.invoice_ids))
    return [
        [invoices[key].number for key in agreed.invoice_ids if invoices[key].customer_id == agreed.customer_id]
        for agreed in arrangements
    ]


def _promises(session: Session, ids: list[str]) -> list[PortalPromise]:
    promises = session.find(Promise, customer_id__in=ids, status="open")
    return [
        PortalPromise(invoice_numbers=named, promised_on=made.promised_on, currency=made.currency, amount=made.amount)
        for made, named in zip(promises, _numbers(session, promises), strict=True)
    ]


def _plans(session: Session, ids: list[str]) -> list[PortalPlan]:
    plans = session.find(Plan, customer_id__in=ids, status="open")
    return [
        PortalPlan(
            invoice_numbers=named,
            currency=plan.currency,
            installments=[
                PortalInstallment(due_on=part.due_on, amount=part.amount, paid=part.status == "kept")
                for part in plan.instalments
            ],
        )
        for plan, named in zip(plans, _numbers(session, plans), strict=True)
    ]


def _recent_disputes(session: Session, ids: list[str]) -> list[Dispute]:
    still_open = session.find(Dispute, customer_id__in=ids, status__in=OPEN_DISPUTE)
    return still_open + session.find(Dispute, customer_id__in=ids, closed_on__gte=session.today - DISPUTES_SHOWN_FOR)


def _disputes(session: Session, disputes: list[Dispute], asked: list[Activity]) -> list[PortalDispute]:
    """A finding is for staff until it is acted on, so one that is only judged is still in review."""
    invoices = session.preload(Invoice, (dispute.invoice_id for dispute in disputes))
    files: dict[str | None, list[str]] = defaultdict(list)
    credit: dict[str | None, list[Allocation]] = defaultdict(list)
    for activity in asked:
        files[activity.subject_id] += [file.name for file in activity.files]
    for given in session.find(Allocation, invoice_id__in=list(invoices), kind="credit") if invoices else ():
        credit[given.invoice_id].append(given)
    views = []
    for dispute in disputes:
        credited = sum(given.amount for given in credit[dispute.invoice_id] if given.posted_on >= dispute.opened_on)
        view = PortalDispute(
            id=dispute.id,
            invoice_number=invoices[dispute.invoice_id].number,
            kind=next((kind for kind in get_args(DisputeKind) if kind == dispute.kind), "other"),
            opened_on=dispute.opened_on,
            open=dispute.status in OPEN_DISPUTE,
            state=_dispute_state(dispute, credited, has_files=bool(files[dispute.id])),
            currency=dispute.currency,
            credited=credited,
            files=files[dispute.id],
        )
        views += [view] if invoices[dispute.invoice_id].customer_id == dispute.customer_id else []
    return views


def _dispute_state(dispute: Dispute, credited: int, *, has_files: bool) -> DisputeState:
    if dispute.status in OPEN_DISPUTE:
        return "evidence_asked" if dispute.status == "evidence_asked" and not has_files else "in_review"
    partly_credited = dispute.credited > 0  # a deduction, whose rest was charged back, repaid or written off
    if (dispute.outcome == "credited" or partly_credited) and credited > 0:
        return "credited"
    return "rejected" if dispute.outcome in ("rejected", "charged_back") else "closed"


def _requests(session: Session, asked: list[Activity]) -> list[tuple[Activity, PortalRequest]]:
    kinds: dict[str, RequestKind] = {kind: kind for kind in get_args(RequestKind)}
    asked = [
        activity for activity in asked if activity.kind in kinds and session.today - activity.happened_on <= RECENT
    ]
    decisions = session.preload(Decision, (activity.decision_id for activity in asked))
    keys = [activity.work_key for activity in asked if activity.for_a_person]
    unread = {item.key for item in session.find(WorkItem, key__in=keys, status="open")} if keys else set()
    requests = []
    for activity in asked:
        decision = decisions.get(activity.decision_id or "")
        state: RequestState = "waiting" if activity.work_key in unread else "reviewed"
        if activity.for_a_person or (decision and decision.approval_id):
            state = _VERDICTS.get(decision.status, "reviewed") if decision else state
            requests.append(
                (activity, PortalRequest(kind=kinds[activity.kind], asked_on=activity.happened_on, state=state))
            )
    return requests
