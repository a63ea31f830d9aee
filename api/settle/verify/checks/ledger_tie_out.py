"""The journal against the subledgers."""

from datetime import date

from settle.core.ledger import Allocation, JournalEntry
from settle.core.receivables import CreditNote, Invoice, Payment
from settle.verify.check import Check, Failure, Moment

CONTROL_ACCOUNTS = frozenset({"receivable", "unapplied_cash", "customer_credit"})


class LedgerTieOut(Check):
    """Holding event by event, for each date and currency, makes it hold for the aging as of any date."""

    name = "ledger_tie_out"
    proves = "On every date, the ledger's receivables, unapplied cash and customer credit equal their subledgers."
    watches = (Invoice, CreditNote, Payment, Allocation, JournalEntry)

    def see(self, moment: Moment) -> None:
        gaps: dict[tuple[str, str, date], int] = {}
        culprits: dict[tuple[str, str, date], str] = {}

        def debit(account: str, currency: str, on: date, amount: int, record_id: str) -> None:
            place = (account, currency, on)
            gaps[place] = gaps.get(place, 0) + amount
            culprits[place] = record_id

        for entry in moment.rows(JournalEntry):
            if entry.amount <= 0 or entry.debit == entry.credit:
                raise Failure(entry.id, "This entry does not move an amount between two accounts.")
            if entry.debit in CONTROL_ACCOUNTS:
                debit(entry.debit, entry.currency, entry.posted_on, -entry.amount, entry.id)
            if entry.credit in CONTROL_ACCOUNTS:
                debit(entry.credit, entry.currency, entry.posted_on, entry.amount, entry.id)
        currencies = {}
        for invoice in moment.rows(Invoice):
            if not invoice.prior:
                debit("receivable", invoice.currency, invoice.posted_on, invoice.booked_amount, invoice.id)
        for note in moment.rows(CreditNote):
            currencies[note.id] = note.currency
            if not note.prior:
                debit("customer_credit", note.currency, note.posted_on, -note.booked_amount, note.id)
        for payment in moment.rows(Payment):
            currencies[payment.id] = payment.currency
            if not payment.prior:
                debit("unapplied_cash", payment.currency, payment.posted_on, -max(payment.amount, 0), payment.id)
        for each in moment.rows(Allocation):
            if each.invoice_id:
                debit("receivable", each.currency, each.posted_on, -each.amount, each.id)
            if source_id := each.payment_id or each.credit_note_id:
                account = "unapplied_cash" if each.payment_id else "customer_credit"
                debit(account, currencies.get(source_id, ""), each.posted_on, each.source_amount, each.id)
        for place, gap in gaps.items():
            if gap:
                raise Failure(culprits[place], f"The account {place[0]} and its subledger part on {place[2]}.")
