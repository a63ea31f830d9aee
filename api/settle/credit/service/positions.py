"""Where customers stand against their credit limits."""

from collections import Counter, defaultdict
from collections.abc import Iterable

from settle.books.exchange_rates import rates_of
from settle.books.receipts import unapplied_receipts
from settle.books.receivables import CreditNote
from settle.cash.rules.payers import NamedCustomer
from settle.cash.store import parties
from settle.credit import store
from settle.credit.records import CreditLimit, OrderCheck
from settle.credit.rules.exposure import ORDER_COUNTS_FOR, CreditPosition, OrderVerdict, judge_order, position
from settle.customers.rules.directory import Directory
from settle.store import balances
from settle.store.session import Session

Amounts = defaultdict[str, Counter[str]]  # by customer, and then by currency


class CreditBook:
    """For some customers, with the parents above them and the branches below those. With None, for all with a limit."""

    def __init__(self, session: Session, customer_ids: Iterable[str] | None, *, leaving_out: str | None = None) -> None:
        self._session, self._rates = session, rates_of(session)
        self.families = Directory(parties(session))
        self.limits = limits_of(session, self.families)
        wanted = self.limits if customer_ids is None else customer_ids
        tops = {above for customer_id in wanted for above in self._answerable(customer_id)}
        members = sorted({member for top in tops for member in self.families.with_branches(top)})
        self._owed = _owed(session, members)
        self._on_order: Amounts = defaultdict(Counter)
        since = session.today - ORDER_COUNTS_FOR
        let_through = session.find(OrderCheck, status__in=["fits", "released"], answered_on__gt=since)
        orders = [order for order in let_through if order.id != leaving_out]
        for order, amount in zip(orders, store.not_yet_invoiced(session, orders).values(), strict=True):
            self.add_order(order.customer_id, amount, order.currency)

    def add_order(self, customer_id: str, amount: int, currency: str) -> None:
        self._on_order[self.families.current(customer_id)][currency] += amount

    def position(self, customer_id: str) -> CreditPosition:
        owed, on_order = Counter[str](), Counter[str]()
        for member in self.families.with_branches(customer_id):
            owed.update(self._owed[member])
            on_order.update(self._on_order[member])
        name, limit = self.families.name(customer_id), self.limits.get(customer_id)
        return position(customer_id, name, limit, owed, on_order, self._rates, self._session.today)

    def positions_over(self, customer_id: str) -> list[CreditPosition]:
        """The customer's own position, then that of each parent who has a limit."""
        return [self.position(above) for above in self._answerable(customer_id)]

    def judge(self, customer_id: str, amount: int, currency: str) -> OrderVerdict:
        return judge_order(amount, currency, self.positions_over(customer_id), self._rates, self._session.today)

    def _answerable(self, customer_id: str) -> list[str]:
        own, *parents = self.families.with_parents(customer_id)
        return [own, *(parent for parent in parents if parent in self.limits)]


def limits_of(session: Session, families: Directory[NamedCustomer]) -> dict[str, int]:
    """A customer who was never given one takes the lowest of those who were merged into them."""
    records = session.find(CreditLimit)
    inherited: dict[str, int] = {}
    own = {record.customer_id: record.amount for record in records}
    for customer_id, amount in own.items():
        if amount is not None and (current := families.current(customer_id)) not in own:
            inherited[current] = min(amount, inherited.get(current, amount))
    standing = {key: amount for key, amount in own.items() if amount is not None and families.current(key) == key}
    return inherited | standing


def _owed(session: Session, customer_ids: list[str]) -> Amounts:
    owed: Amounts = defaultdict(Counter)
    for customer_id, found in balances.balances(session, customer_ids).items():
        owed[customer_id].update({balance.currency: balance.open_amount for balance in found})
    for note in session.find(CreditNote, customer_id__in=customer_ids, open_amount__gt=0, posted_on__lte=session.today):
        owed[note.customer_id][note.currency] -= note.open_amount
    for receipt in unapplied_receipts(session, customer_ids):
        owed[receipt.customer_id or ""][receipt.currency] -= receipt.unapplied_amount
    return owed
