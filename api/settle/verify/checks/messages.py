"""Every mail had a decision, an allowed recipient and true figures."""

from settle.core.fees.records import FeeContract
from settle.core.money import format_money
from settle.core.outbox import STAFF_KINDS, Mail
from settle.core.people import AGENT
from settle.core.receivables import Customer, Invoice
from settle.verify.check import Check, Moment, require

TEXTS_PER_READ = 500
_FIXED = ("kind", "to", "subject", "text_blob", "attachments", "invoice_ids", "balances", "decision_id")


class Messages(Check):
    name = "messages"
    proves = "Every mail had a decision, went only to contacts on file, stated true balances, and left once."
    watches = (Mail, Customer, Invoice, FeeContract)

    def __init__(self) -> None:
        self.customers: dict[str, Customer] = {}
        self.providers: dict[str, str | None] = {}  # where each fee contract sends disputes
        self.open: dict[str, Invoice] = {}
        self.unread: list[tuple[Mail, list[str]]] = []  # with what each one's text must say

    def see(self, moment: Moment) -> None:
        for customer in moment.rows(Customer):
            self.customers[customer.id] = customer
        for contract in moment.rows(FeeContract):
            self.providers[contract.id] = contract.dispute_email
        for invoice in moment.rows(Invoice):
            if invoice.open_amount:
                self.open[invoice.id] = invoice
            else:
                self.open.pop(invoice.id, None)
        for mail in moment.rows(Mail):
            if (before := moment.before(mail)) is None:
                self._queued(moment, mail)
            else:
                self._changed(moment, before, mail)
        if len(self.unread) >= TEXTS_PER_READ:
            self.finish(moment)

    def finish(self, moment: Moment) -> None:
        texts = moment.blobs.read_blobs(mail.text_blob for mail, _ in self.unread) if self.unread else {}
        for mail, figures in self.unread:
            text = texts.get(mail.text_blob, b"").decode()
            for figure in figures:
                require(figure in text, mail.id, f"Its text does not state {figure}, as the books did.")
        self.unread = []

    def _queued(self, moment: Moment, mail: Mail) -> None:
        require(mail.status == "queued", mail.id, "It skipped the queue.")
        if mail.kind not in STAFF_KINDS:
            decision = moment.decision
            decided = decision and decision.status == "executed" and decision.id == mail.decision_id
            require(decided, mail.id, "No decision allowed this mail.")
        invoices = self._true_now(moment, mail)
        if invoices:
            figures = [
                text for each in invoices for text in (each.number, format_money(each.open_amount, each.currency))
            ]
            self.unread.append((mail, figures))

    def _changed(self, moment: Moment, before: Mail, mail: Mail) -> None:
        same = all(getattr(before, field) == getattr(mail, field) for field in _FIXED)
        require(same, mail.id, "It was rewritten after it was decided.")
        if mail.status in ("sending", "sent") and before.status == "queued":
            require(mail.kind in STAFF_KINDS or not moment.org.paused, mail.id, "It left while the agent was paused.")
            self._true_now(moment, mail)
        elif mail.status in ("queued", "sending") and before.status not in ("queued", "sending"):
            by_person = before.status in ("unknown", "failed") and moment.event.actor != AGENT
            require(by_person, mail.id, "It was sent again without a person's word.")

    def _true_now(self, moment: Moment, mail: Mail) -> list[Invoice]:
        require(mail.to and set(mail.to) <= self._allowed(moment, mail), mail.id, "A recipient was not on file.")
        invoices = []
        for invoice_id, balance in zip(mail.invoice_ids, mail.balances, strict=False):
            invoice = self.open.get(invoice_id)
            true = invoice and (invoice.open_amount, invoice.customer_id) == (balance, mail.customer_id)
            require(true, mail.id, "It stated a balance that this customer did not owe.")
            invoices.append(self.open[invoice_id])
        return invoices

    def _allowed(self, moment: Moment, mail: Mail) -> set[str]:
        if mail.kind in STAFF_KINDS:
            return {member.email for member in moment.members.values() if member.removed_on is None}
        if mail.customer_id is None:
            return set(filter(None, self.providers.values()))
        customer = self.customers[mail.customer_id]
        while not customer.emails and customer.parent_id:
            customer = self.customers[customer.parent_id]
        return set(customer.emails)
