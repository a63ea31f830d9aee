"""E-invoices and credit notes in UBL and in CII, the two syntaxes of EN 16931 (Peppol, XRechnung, Factur-X)."""

import re
from collections.abc import Iterator
from datetime import date, timedelta

from settle.books.exchange_rates import parse_rate
from settle.books.fields import LAST_DAY
from settle.books.receivables import Discount, InvoiceLine
from settle.books.stated_rates import Quote
from settle.files.formats import values, xml
from settle.files.formats.xml import Element
from settle.files.options import Options, Unclear
from settle.files.parsed import Parsed, tidy
from settle.files.rows import DocumentRow
from settle.files.tables.contacts import emails
from settle.runtime.errors import Invalid

ROOTS = ("Invoice", "CreditNote", "CrossIndustryInvoice")
MOST_ITEMS = 1_000
_ITEMS = ("InvoiceLine", "CreditNoteLine", "IncludedSupplyChainTradeLineItem")
_CREDIT_NOTES = frozenset({"81", "83", "261", "262", "296", "308", "381", "396", "420", "458", "532"})
_EXCHANGES = ("TaxExchangeRate", "PaymentExchangeRate", "TaxApplicableTradeCurrencyExchange")
_CORRECTED = "384"
_SKONTO = re.compile(r"#SKONTO#TAGE=([0-9]{1,3})#PROZENT=([0-9]{1,2})\.([0-9]{2})#(?!BASIS)")

# Where each syntax keeps each fact. Spaces part the places to try in turn.
_BUYER, _SUMS = "AccountingCustomerParty/Party/", "LegalMonetaryTotal/"
_UBL = {
    "number": "ID",
    "type": "InvoiceTypeCode CreditNoteTypeCode",
    "issued": "IssueDate",
    "due": "DueDate PaymentMeans/PaymentDueDate PaymentTerms/PaymentDueDate",
    "currency": "DocumentCurrencyCode",
    "buyer": f"{_BUYER}PartyLegalEntity/RegistrationName {_BUYER}PartyName/Name",
    "buyer_key": f"AccountingCustomerParty/SupplierAssignedAccountID {_BUYER}PartyIdentification/ID",
    "email": f"{_BUYER}Contact/ElectronicMail {_BUYER}EndpointID",
    "order": "OrderReference/ID",
    "preceding": "BillingReference/InvoiceDocumentReference/ID",
    "terms": "PaymentTerms/Note",
    "reference": "PaymentMeans/PaymentID",
    "total": f"{_SUMS}TaxInclusiveAmount",
    "prepaid": f"{_SUMS}PrepaidAmount",
    "rounding": f"{_SUMS}PayableRoundingAmount",
    "payable": f"{_SUMS}PayableAmount",
    "sku": "Item/SellersItemIdentification/ID",
    "item": "Item/Name Item/Description",
    "quantity": "InvoicedQuantity CreditedQuantity",
    "item_amount": "LineExtensionAmount",
}
_DEAL = "SupplyChainTradeTransaction/ApplicableHeaderTradeAgreement/"
_PAY = "SupplyChainTradeTransaction/ApplicableHeaderTradeSettlement/"
_PARTY, _TOTALS = f"{_DEAL}BuyerTradeParty/", f"{_PAY}SpecifiedTradeSettlementHeaderMonetarySummation/"
_ADDRESS = "URIUniversalCommunication/URIID"
_CII = {
    "number": "ExchangedDocument/ID",
    "type": "ExchangedDocument/TypeCode",
    "issued": "ExchangedDocument/IssueDateTime/DateTimeString",
    "due": f"{_PAY}SpecifiedTradePaymentTerms/DueDateDateTime/DateTimeString",
    "currency": f"{_PAY}InvoiceCurrencyCode",
    "buyer": f"{_PARTY}Name",
    "buyer_key": f"{_PARTY}ID",
    "email": f"{_PARTY}DefinedTradeContact/Email{_ADDRESS} {_PARTY}{_ADDRESS}",
    "order": f"{_DEAL}BuyerOrderReferencedDocument/IssuerAssignedID",
    "preceding": f"{_PAY}InvoiceReferencedDocument/IssuerAssignedID",
    "terms": f"{_PAY}SpecifiedTradePaymentTerms/Description",
    "reference": f"{_PAY}PaymentReference",
    "total": f"{_TOTALS}GrandTotalAmount",
    "prepaid": f"{_TOTALS}TotalPrepaidAmount",
    "rounding": f"{_TOTALS}RoundingAmount",
    "payable": f"{_TOTALS}DuePayableAmount",
    "sku": "SpecifiedTradeProduct/SellerAssignedID",
    "item": "SpecifiedTradeProduct/Name",
    "quantity": "SpecifiedLineTradeDelivery/BilledQuantity",
    "item_amount": "SpecifiedLineTradeSettlement/SpecifiedTradeSettlementLineMonetarySummation/LineTotalAmount",
}


def _fact(element: Element, places: str) -> str:
    return next(filter(None, (xml.text(element, *place.split("/")) for place in places.split())), "")


def read(content: bytes, options: Options) -> Parsed:
    places = _CII if xml.root_name(content) == "CrossIndustryInvoice" else _UBL
    parsed = Parsed(format="cii" if places is _CII else "ubl", kind="invoices", rows=[])
    items: list[list[str]] = []
    for element in xml.ended(content, (*ROOTS, *_ITEMS)):
        if xml.name(element) in ROOTS:
            parsed.add(_document(parsed, element, places, items, options))
            parsed.quotes += _exchange_rates(element, parsed.rows[-1].issued_on)
            items = []
        elif len(items) <= MOST_ITEMS:
            items.append([_fact(element, places[name]) for name in ("sku", "item", "quantity", "item_amount")])
        xml.drop(element)
    return parsed


def _exchange_rates(root: Element, issued_on: date) -> Iterator[Quote]:
    """Only a plain one: the target currency for one unit of the source."""
    for exchange in root.iter(*(f"{{*}}{name}" for name in _EXCHANGES)):
        rate = parse_rate(_fact(exchange, "CalculationRate ConversionRate"))
        units = {parse_rate(xml.text(exchange, f"{side}CurrencyBaseRate") or "1") for side in ("Source", "Target")}
        if rate and units == {1} and xml.text(exchange, "MathematicOperatorCode").lower() in ("", "multiply"):
            source, target = (xml.text(exchange, f"{side}CurrencyCode") for side in ("Source", "Target"))
            yield Quote(source, target, issued_on, rate)


def _document(
    parsed: Parsed, root: Element, places: dict[str, str], items: list[list[str]], options: Options
) -> DocumentRow:
    facts = {name: _fact(root, place) for name, place in places.items()}
    for name in ("number", "issued", "buyer", "payable"):
        if not facts[name]:
            raise Invalid(f"The e-invoice has no {places[name].split()[0]}.")
    where = f"Invoice {facts['number'][:60]}"
    parsed.assumed_currency = not facts["currency"]
    currency = values.currency_code(facts["currency"] or options.currency or "USD", where)
    payable, total, prepaid, rounding = (
        values.amount(facts[name] or "0", currency, f"{where}, {places[name].rpartition('/')[2]}")
        for name in ("payable", "total", "prepaid", "rounding")
    )
    if facts["total"] and total - prepaid + rounding != payable:
        due, left = values.shown(payable, currency), values.shown(total - prepaid + rounding, currency)
        parsed.disagree(f"{where} asks for {due}, but its total less what was prepaid is {left}.")
    is_credit_note = facts["type"] in _CREDIT_NOTES or xml.name(root) == "CreditNote"
    sign = _sign_of_credit_note(facts["number"], payable or total, options) if is_credit_note else 1
    face = max(payable + prepaid, payable, key=abs) if (payable + prepaid) * payable >= 0 else payable
    issued = values.day(facts["issued"], f"{where}, its issue date")
    return DocumentRow(
        row=len(parsed.rows) + 1,
        kind="credit_note" if sign * face < 0 else "invoice",
        number=tidy(facts["number"], 200),
        customer=tidy(facts["buyer"]),
        customer_key=tidy(facts["buyer_key"], 150),
        emails=emails(facts["email"]),
        issued_on=issued,
        due_on=values.day(facts["due"], f"{where}, its due date") if facts["due"] else issued,
        currency=currency,
        amount=sign * face,
        open_amount=sign * payable,
        po_number=tidy(facts["order"]) or None,
        payment_reference=tidy(facts["reference"], 200) or None,
        discount=_discount(facts["terms"], issued),
        lines=_lines(items, currency),
        corrects=tidy(facts["preceding"], 200) if facts["type"] == _CORRECTED else "",
    )


def _sign_of_credit_note(number: str, total: int, options: Options) -> int:
    """The standard makes a negative credit note a debt, but most who write that minus mean credit."""
    if total < 0 and options.sign is None:
        words = f"The credit note {number[:60]} has a negative total, so its sign contradicts its type."
        raise Unclear("sign", words, {"out": "it is a credit for the customer", "in": "the customer owes it"})
    return 1 if total < 0 and options.sign == "out" else -1


def _discount(terms: str, issued: date) -> Discount | None:
    if not (found := _SKONTO.search(terms)):
        return None
    return Discount(basis_points=int(found[2] + found[3]), until=min(issued + timedelta(int(found[1])), LAST_DAY))


def _lines(items: list[list[str]], currency: str) -> tuple[InvoiceLine, ...]:
    """They serve to judge a short delivery, so they are kept only if all are whole quantities of goods."""
    lines = []
    for sku, name, quantity, figure in items if len(items) <= MOST_ITEMS else ():
        whole = re.fullmatch(r"([1-9][0-9]{0,8})(?:\.0*)?", quantity)
        if not whole or not re.fullmatch(
            rf"[0-9]{{1,10}}(?:\.[0-9]{{0,{values.DECIMALS[currency]}}}0{{0,9}})?", figure
        ):
            return ()
        amount = values.amount(figure, currency, "An item")
        lines.append(InvoiceLine(sku=tidy(sku), description=tidy(name), quantity=int(whole[1]), amount=amount))
    return tuple(lines)
