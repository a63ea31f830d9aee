"""Telling the model what was decided, by a person or by Settle."""

from settle.books.decisions import Decision
from settle.books.receivables import Invoice as StoredInvoice
from settle.books.receivables import Receipt
from tests.model.model import NEVER, Line


def catch_up(office):
    """Lets Settle run, and tells the model what was decided, by a person or by Settle."""
    office.org.settle()
    with office.org.session() as session:
        decisions = session.find(Decision, seq__gt=office.heard_through, status="executed")
        numbers = {invoice.id: invoice.number for invoice in session.find(StoredInvoice)} if decisions else {}
        hear_of_deposits(office, session.find(Receipt, withdrawn=False))
    invoices = {
        key: invoice for key, number in numbers.items() for invoice in office.model.invoices if invoice.number == number
    }
    for decision in sorted(decisions, key=lambda decision: decision.seq):
        office.heard_through = decision.seq
        follow(office, decision, invoices)


def hear_of_deposits(office, receipts):
    for line in list(office.model.lines):
        if checks := [receipt for receipt in receipts if receipt.payment_id == line.id]:
            assert sum(check.amount for check in checks) == line.amount
            office.model.lines.remove(line)
            office.model.lines += [Line(check.id, line.on, check.amount, line) for check in checks]


def follow(office, decision, invoices):
    action, params, amount = decision.action, decision.params, decision.amount
    model, lines = office.model, {line.id: line for line in (*office.model.lines, *office.model.notes)}
    line = lines.get(params.get("receipt_id") or params.get("payment_id"))
    match action:
        case "apply_cash":
            model.forget(use for use in model.uses_of(line) if use.kind == "aside")
            for share in params["lines"]:
                invoice = invoices[share["invoice_id"]]
                made = [cash := model.apply(line, invoice, share["amount"])]
                for use in (
                    credit for credit in params.get("credits", ()) if credit["invoice_id"] == share["invoice_id"]
                ):
                    made.append(model.take("note", use["amount"], cash.since, invoice, lines[use["credit_note_id"]]))
                    made[-1].rests_on = cash
                for use in made:
                    use.outlives_a_reload = decision.origin == "person"
        case "unapply_cash":
            model.forget_cash(line)
        case "return_payment":
            model.bounce(line, lines[params["debit_id"]])
        case "not_receivable":
            model.take("aside", amount, line.on, line=line)
        case "release_payment":
            model.forget(use for use in model.uses_of(line) if use.kind == "aside")
        case "refund":
            model.take("refund", amount, model.today, line=line)
        case "forgive_small_balance":
            invoice = invoices[decision.invoice_id]
            cash = [use for use in model.uses_of(invoice) if use.kind == "cash" and use.until == NEVER]
            forgiven = model.take("credit", amount, cash[-1].since, invoice)
            forgiven.forgives_the_rest_of, forgiven.outlives_a_reload = cash, False
        case "credit_note" | "write_off":
            model.take(action.removesuffix("_note"), amount, model.today, invoices[params["invoice_id"]])
