"""Money out. Most of it is none of Settle's business; a return or a refund is."""

import re
from collections.abc import Iterator
from datetime import timedelta

from settle.core.cash import inbox, references, watching
from settle.core.cash.cases import Case
from settle.core.cash.combinations import ROUND, grain
from settle.core.cash.desk import Cash, Desk
from settle.core.cash.keys import unpadded
from settle.core.cash.narration import read_payment
from settle.core.cash.records import Refund
from settle.core.cash.refunds import LinkRefund
from settle.core.cash.remittances import cheques_returned
from settle.core.cash.undoing import ReturnPayment, cash_on_invoices
from settle.core.decisions import Evidence, Proposal
from settle.core.money import format_money
from settle.core.org import like_dollars
from settle.core.receivables import Payment
from settle.core.work import Need

RETURN_WINDOW = timedelta(90)
USUAL_RETURN = timedelta(10)
REFUND_WINDOW = timedelta(30)  # a refund is sometimes paid at the bank before it is approved here

_RETURN = re.compile(
    r"\b(?:(?<!TAX )RETURN(?:ED)?|RTN|RET(?:D)? (?:ITEM|CHECK|CHQ)|NSF|INSUFFICIENT FUNDS|REFER TO (?:MAKER|DRAWER)"
    r"|CHARGE ?BACK|ACH RETN?|STOP PAYMENT|PAYMENT STOPPED|R0[1-9]|(?:ACH|RET|CODE|REASON):? R[1-8]\d"
    r"|UNPAID (?:CHEQUE|ITEM|DD)|BOUNCED?|DISHONOU?RED|REVERSAL|RECALL|R(?:Ü|UE?)CK(?:LASTSCHRIFT|SCHECK|BUCHUNG)"
    r"|RETOURE?|STORNO|IMPAY[EÉ])\b",
    re.I,
)
# Beside a stranger's name, a word such as "return" may be about goods or a deposit unless the bank's own words follow.
_BANKS_WORDS = re.compile(
    r"\b(?:ITEM|CHECK|CHEQUE|CHQ|CH?K|ACH|NEFT|NSF|FUNDS|MAKER|DRAWER|R\d\d|CHARGE ?BACK|BANK|RETURNED)\b", re.I
)
_FEE = re.compile(r"\b(?:FEES?|CHARGES?|CHGS?|GEB(?:Ü|UE?)HR\w*)\b(?! ?BACK)", re.I)
_REFUND = re.compile(r"\b(?:REFUND|RFND|OVERPAY\w*|ERSTATTUNG|REMBOURSEMENT)\b", re.I)
_REDEPOSIT = re.compile(r"\b(?:RE-?DEPOSIT\w*|RE-?PRESENT\w*|RETRY PYMT)\b", re.I)
_CHEQUE = re.compile(r"\b(?:CK|CHK|CHQ|CHECK|CHEQUE|TRACE|UTR) ?(?:NO)?[#:. ]*([0-9]{3,})", re.I)


def _text(payment: Payment) -> str:
    return f"{payment.payer_name} {payment.narration}"


def is_return(payment: Payment) -> bool:
    if payment.amount >= 0 or not (payment.reversal or _RETURN.search(_text(payment))):
        return False
    return not (_FEE.search(_text(payment)) and -payment.amount <= like_dollars(100, payment.currency))


def bank_numbers(payment: Payment) -> set[str]:
    """What the bank knows the item by: a cheque, trace or transfer number."""
    given = (each for each in (*payment.references, payment.bank_reference) if each.isdigit() and len(each) > 2)
    return {unpadded(each) for each in (*_CHEQUE.findall(_text(payment)), *given)}


def _cash(desk: Desk, payment: Payment) -> Cash:
    cash = desk.cash(read_payment(payment), abs(payment.amount), payment.currency, payment.booked_on)
    desk.load_for([cash])
    return cash


def _ties(desk: Desk, line: Payment, cash: Cash, earlier: Payment) -> list[Evidence] | None:
    """What links a line to an earlier payment beside the amount. None where something sets them apart."""
    ties = []
    ours, theirs = bank_numbers(line), bank_numbers(earlier)
    if shared := ours & theirs:
        ties.append(Evidence(kind="reference", text=f"Both carry the number {min(shared)}.", quote=min(shared)))
    elif _CHEQUE.search(_text(line)) and _CHEQUE.search(_text(earlier)) and max(map(len, ours)) < 10:
        return None
    payer = desk.payer(cash)
    if payer.sure and earlier.customer_id:
        if desk.names.head(earlier.customer_id) not in map(desk.names.head, payer.customer_ids):
            return None
        ties += payer.evidence
    elif cash.marks.keys() & _cash(desk, earlier).marks.keys():
        ties.append(Evidence(kind="payer", text="Both carry the same payer."))
    named = {each.id: each for found in desk.named_by(cash).values() for each in found}
    paid = [each.invoice_id for each in cash_on_invoices(desk.books, earlier.id)] if named else []
    both = [named[each] for each in paid if each in named]
    if paid and not both and not shared and _names_other_invoices(desk, cash, earlier):
        return None
    return ties + [Evidence(kind="reference", text=f"It names {x.number}, which that payment paid.") for x in both]


def _names_other_invoices(desk: Desk, cash: Cash, earlier: Payment) -> bool:
    named = references.resolve(cash.narration, desk.named_by(cash), repairs=False)
    return any(each.marked and each.key not in _cash(desk, earlier).keys for each in named)


def _to_a_stranger(debit: Payment) -> bool:
    named = debit.payer_name.strip() and not _RETURN.search(debit.payer_name)
    return bool(named) and not debit.reversal and not _BANKS_WORDS.search(_text(debit))


def _best(desk: Desk, line: Payment, earlier: list[Payment]) -> tuple[list[Payment], list[Evidence]]:
    """The earlier payments that are tied to the line most closely, and what ties the first."""
    cash = _cash(desk, line)
    tied = [(each, ties) for each in earlier if (ties := _ties(desk, line, cash, each)) is not None]
    most = max((len(ties) for _, ties in tied), default=0)
    best = [(each, ties) for each, ties in tied if len(ties) == most]
    return [each for each, _ in best], best[0][1] if best else []


def review_return(desk: Desk, debit: Payment) -> Case:
    amount, since = -debit.amount, debit.booked_on - RETURN_WINDOW
    found = desk.books.find(
        Payment, amount=amount, currency=debit.currency, booked_on__gte=since, booked_on__lte=debit.booked_on
    )
    earlier = [each for each in found if each.status not in ("returned", "reversed", "payout")]
    best, ties = _best(desk, debit, earlier)
    cheques = [] if ties else cheques_returned(desk, debit, bank_numbers(debit), since)
    options = [ReturnPayment(debit_id=debit.id, payment_id=each.id) for each in best] + cheques
    history = debit.booked_on <= (desk.books.org.opening_on or since)
    if len(options) == 1:
        original = desk.books.get(Payment, options[0].payment_id)
        telling = grain([amount]) < ROUND or debit.booked_on - original.booked_on <= USUAL_RETURN
        likely = ties or (telling and not _to_a_stranger(debit))
        if likely and not (history and original.status == "history"):
            same = Evidence(kind="amount", text=f"It takes back just what came in on {original.booked_on}.")
            proposal = Proposal(action=options[0], origin="proof", rule="return", evidence=(*ties, same))
            return Case(payment=debit, proposals=[proposal])
    need = None if history else _return_need(desk, debit, options)
    return Case(payment=debit, status="money_out", need=need, watch=[watching.original(amount)])


def _return_need(desk: Desk, debit: Payment, options: list[ReturnPayment]) -> Need:
    originals = [desk.books.get(Payment, each.payment_id) for each in options[:10]]
    return Need(
        kind="return",
        key=inbox.cash_key(debit.id),
        title=f"The bank took back {format_money(-debit.amount, debit.currency)}",
        detail="Say which payment it returns." if options else "No payment of the last 90 days fits it.",
        amount=-debit.amount,
        currency=debit.currency,
        payment_id=debit.id,
        data={"payment_ids": [each.id for each in originals]},
    )


def redeposit_of(desk: Desk, payment: Payment, returned: list[Payment]) -> tuple[Payment, list[Evidence]] | None:
    """The returned payment that this one presents again."""
    alike = [
        each
        for each in returned
        if (each.amount, each.currency) == (payment.amount, payment.currency)
        and each.booked_on <= payment.booked_on <= each.booked_on + RETURN_WINDOW
    ]
    best, ties = _best(desk, payment, alike) if alike else ([], [])
    if said := _REDEPOSIT.search(_text(payment)):
        ties = [*ties, Evidence(kind="reference", text="The bank calls it a redeposit.", quote=said[0])]
    return (best[0], ties) if len(best) == 1 and ties else None


def refunds_paid(desk: Desk, refunds: list[Refund]) -> Iterator[Proposal]:
    """A debit of the very amount that names the customer, or calls itself a refund and names nobody else."""
    amounts, taken = sorted({-each.amount for each in refunds}), set()
    debits = desk.books.find(Payment, status="money_out", amount__in=amounts)
    for refund in refunds:
        fitting = []
        for debit in debits:
            alike = (-debit.amount, debit.currency) == (refund.amount, refund.currency) and debit.id not in taken
            if alike and debit.booked_on >= refund.approved_on - REFUND_WINDOW and not is_return(debit):
                payer = desk.payer(_cash(desk, debit))
                theirs = refund.customer_id and desk.names.head(refund.customer_id) in map(
                    desk.names.head, payer.customer_ids
                )
                if theirs or (_REFUND.search(_text(debit)) and not payer.sure):
                    fitting.append((debit, payer.evidence))
        if len(fitting) == 1:
            ((debit, evidence),) = fitting
            taken.add(debit.id)
            action = LinkRefund(refund_id=refund.id, debit_id=debit.id)
            yield Proposal(
                action=action, origin="proof", rule="refund", evidence=evidence, key=f"refund:{refund.id}:{debit.seq}"
            )
