"""What accounting systems call the columns of an aging, an invoice export and a customer list."""

import re

from settle.files.tables.bank_headers import CURRENCY
from settle.files.tables.schema import Schema
from settle.files.tables.vocabulary import Vocabulary

CUSTOMER = """customer full name, customer:job, customer:project, customer/project, customer/job,
    customer display name, customer, customer name, display name, contact name, client, client name, debtor,
    debtor name, party's name, party name, name, contact, account name, bill to name, bill to, billing name,
    sell-to customer name, bill-to customer name, customer company, company name, company, partner, partner name,
    party, to, kunde, kundenname, debitor, nom du client, cliente, klant, debiteur, naam, kund, namn, navn, kontrahent,
    거래처, 거래처명, 고객, 고객명, 상호, 得意先, 得意先名, 取引先, 取引先名, 客户, 客户名称"""
CUSTOMER_KEY = """customer id, customer external id, customer no, customer number, customer code, customer account,
    customer ref, client id, client no, contact account number, account number, account no, account reference,
    account ref, account code, a/c, kundennummer, kunden-nr, debitorennummer, code client, kundnr, 거래처코드,
    得意先コード"""
EMAIL = """email, emails, e-mail address, email addresses, main email, primary email, billing email, customer email,
    contact email, ap email, cc email, courriel, correo, 이메일"""
CONTACT = """contact, contact name, primary contact, contact person, bill to contact, full name, first name, last name,
    attention, ansprechpartner"""
PHONE = """phone, phone numbers, phone number, main phone, telephone, contact phone, work phone, mobile, tel, telefon,
    téléphone, teléfono"""
INVOICE_NUMBER = """invoice number, invoice no, invoice num, inv no, inv num, invoice/cm no, invoice, invoice nbr,
    rechnungsnummer, rechnungsnr, rechnung, numéro de facture, no de facture, no facture, facture, factura,
    número de factura, factuurnummer, factuurnr, fattura, numero fattura, fakturanr, fakturanummer, numer faktury,
    nota fiscal, fatura, 송장번호, 청구서번호, 청구번호, 계산서번호, 請求書番号, 請求番号, 发票号, 发票号码"""

INVOICES = Schema(
    "invoices",
    {
        "number": f"""{INVOICE_NUMBER}, num, document number, document no, doc no, doc number, transaction number,
            number, ref no, reference number, reference nbr, ref, no, bill no, voucher no, reference, invoice id,
            source, transaction, item id, journal entry, belegnummer,
            belegnr, numéro, número, no pièce, numero documento, onze ref, 전표번호""",
        "customer": CUSTOMER,
        "customer_key": CUSTOMER_KEY,
        "type": """transaction type, type, document type, doc type, invoice type, trans type, txn type, entry type,
            journal entry type, belegart, 구분, 유형""",
        "issued_on": """invoice date, issue date, issued on, issued, date issued, date, document date, doc date,
            transaction date, trans date, txn date, posting date, accounting date, bill date,
            ref date, rechnungsdatum, belegdatum, datum,
            date de facture, date facture, fecha de factura, fecha de emisión, fecha, factuurdatum, data fattura,
            data documento, data de emissão, emissão, fakturadatum, fakturadato, data wystawienia, data, 발행일,
            발행일자, 작성일자, 청구일, 일자, 請求日, 発行日, 开票日期""",
        "due_on": """due date, due on, date due, due, net due date, payment due, payment due date, maturity date,
            due date/receive by, fälligkeit, fällig am, fällig, fälligkeitsdatum, échéance, date d'échéance,
            vencimiento, fecha de vencimiento, scadenza, vervaldatum, 만기일, 지급기일, 결제기한, 지급기한, 납기일,
            수금예정일, 支払期日, 支払期限, 到期日""",
        "open_amount": """open balance, open amount, amount due, invoice amount due, balance due, amount remaining,
            remaining amount, remaining balance, amount outstanding, outstanding amount, outstanding balance,
            outstanding, remaining amt, amount due remaining, current trx amount, amount open, amt due, total due,
            due amount, amount owing, still owing, still owed, pending amount,
            unpaid amount, unpaid, open, due, remaining, balance amount,
            balance, offener betrag, offen, restbetrag, saldo, solde, reste à payer, reste dû, restant dû, solde dû,
            importe pendiente, pendiente, residuo, openstaand, pozostało do zapłaty, restbeløp,
            미수금, 미수금액, 미수잔액,
            잔액, 未回収額, 残高, 未收金额, 余额""",
        "amount": """original amount, invoice amount, invoice total, amount, total amount, amount gross, gross amount,
            total, gross, document amount, inv amount, invoiced amount, billed amount,
            amount due original, requested amount,
            amount in document currency, amount in doc curr, amount in local currency, rechnungsbetrag, bruttobetrag,
            gesamtbetrag brutto, betrag, montant ttc, total ttc, montant, importe, importo, valor, bedrag, totalt,
            wartość brutto, 청구금액, 합계금액, 금액, 請求金額, 請求額, 金額, 价税合计, 金额""",
        "paid": """amount paid, invoice amount paid, paid amount, paid, payments, amount received, paid to date,
            total paid, payment total, amount credited, credited, credits applied, amount applied, bezahlt, déjà réglé,
            cobrado, incassato, valor recebido, betaald, zapłacono, 수금액, 입금액""",
        "added": "",
        "paid_on": """paid on, paid date, date paid, paid at, fully paid on date, fully paid on, settled date,
            settled on, date settled, settlement date, clearing date, clear date, cleared on, date closed, closed on,
            closed date, payment date, bezahlt am, ausgleichsdatum""",
        "voided_on": "voided at, voided on, void date, cancelled on, canceled on, cancelled at, canceled at",
        "foreign_open_amount": "foreign open balance, foreign balance, amount remaining (foreign currency)",
        "foreign_amount": "foreign amount, amount (foreign currency)",
        "currency": f"{CURRENCY}, invoice currency, document currency",
        "po_number": """po no, po number, po, po num, purchase order, purchase order no, purchase order number,
            customer po, po/check number, order no, order number, invoice reference, reference, bestellnummer""",
        "terms": "terms, payment terms",
        "days_late": "past due, days past due, days overdue, overdue by days, days late, aging, ageing, age",
        "email": EMAIL,
        "contact": CONTACT,
        "phone": PHONE,
        "status": "status, invoice status, payment status, state, statut, estado, stato",
        "line_item": "line amount, unit amount, item price, item total, quantity",
    },
    needs=("number type", "open_amount amount", "issued_on due_on"),
    many=("email", "contact", "paid", "added", "status"),
    labels={
        "number": "invoice number",
        "customer": "customer's name",
        "customer_key": "customer's id",
        "type": "type of document",
        "issued_on": "invoice date",
        "due_on": "due date",
        "open_amount": "amount still owed",
        "amount": "invoice's total",
        "paid": "amount paid or credited so far",
        "added": "tax or charge on top of the total",
        "paid_on": "date or mark of being paid in full",
        "voided_on": "date or mark of being voided",
        "foreign_open_amount": "amount still owed, in the invoice's own currency",
        "foreign_amount": "invoice's total, in its own currency",
        "po_number": "purchase order number",
        "terms": "payment terms",
        "days_late": "days past due",
        "email": "customer's mail address",
        "contact": "contact's name",
        "phone": "phone number",
        "status": "status: open, paid or void",
        "line_item": "one item of the invoice, which has a row for each",
    },
    asides="signed, in transaction currency, transaction, document, sales, invoice, item, display",
)

CUSTOMERS = Schema(
    "customers",
    {
        "name": CUSTOMER,
        "key": f"{CUSTOMER_KEY}, external id, id, no",
        "email": EMAIL,
        "parent": """parent, parent customer, parent name, parent company, parent external id, parent id,
            sub-customer of""",
        "phone": PHONE,
        "contact": CONTACT,
        "role": "role, contact role, job title, position, function",
        "language": "language, language code, preferred language, locale, sprache, langue, idioma",
        "segment": "segment, customer segment",
    },
    needs=("name",),
    many=("email", "contact"),
    labels={
        "name": "customer's name",
        "key": "customer's id",
        "email": "mail address",
        "parent": "parent customer",
        "phone": "phone number",
        "contact": "contact's name",
        "role": "contact's role",
        "language": "language of its mail",
    },
)

# The heading or the column of an aging bucket.
BUCKET = re.compile(
    r"(?i)(?:current|future|older|not (?:yet )?due|(?:past due|past|overdue)(?= ?\W*\d)|period \d"
    r"|(?:over|above|more than|up to|[<>]=?) ?\d+(?: ?(?:days?|months?|weeks?))?"
    r"|\d+ ?(?:(?:-|–|to) ?\d+|\+|and over|or more|or less)(?: ?(?:days?|months?|weeks?))?"
    r"|\d+ (?:days?|months?|weeks?))"
    r"(?:[ \d+–-]|days?|past due|overdue|and over|or more|\(.*\))*$"
)
AGING_TITLE = re.compile(
    r"(?i)\b(?:ar)?ag(?:e?ing|ed)\b|(?:open|unpaid) (?:invoices|items|receivables)|bills receivable"
    r"|offene posten|balance âgée|연령"
)
RECEIVABLES_TITLE = re.compile(r"(?i)\ba/?r\b|receivable|debtor")
PAYABLES = re.compile(
    r"(?i)\ba/?p ag|payables?\b|creditors?\b|\b(?:unpaid|open|outstanding) bills\b|purchase (?:invoice|ledger|register)"
    r"|\b(?:vendor|supplier)s? (?:balance|bill|invoice|ledger|aging|ageing|statement)|kreditor|lieferant|fournisseurs"
    r"|proveedor|fornitor|crediteur|leverancier|leverantör|매입|買掛|应付"
    r"|^(?:bills|purchases)\W*$|eingangsrechnung|facturas recibidas|factures d.achat|inkoopfactu|contas a pagar"
)
SUPPLIER_HEADER = re.compile(r"^(?:vendor|supplier|creditor|kreditor|lieferant|fournisseur|proveedor|fornitore)\b")
OFFERS = re.compile(r"(?i)\b(?:estimates?|quotes?|quotations?|pro.?formas?|(?:sales|purchase) orders|angebote|devis)\b")
RECEIVABLES = re.compile(r"(?i)\b(?:receivables?|outstanding|a/r)\b")
# The first is surely the day that a report is of. Beside it, the second may be the day on which it was printed.
AS_AT = re.compile(r"(?i)\b(?:as[ -](?:of|at|on)|(?:ag(?:e|e?ing)|key) date|aged on|date for ag(?:e?ing))\b|@ ?\d")
AS_OF = re.compile(r"(?i)\b(?:report date|stichtag|per|au)\b|기준")

# A refund of a payment, or a reversed invoice, goes the other way. Such a type is asked about.
_UNDOES_NOTHING = r"(?!.*(?:refund|revers|return|cancel|void|storn|correct|korrektur))"
TYPES = Vocabulary(
    "invoice",
    payable=(
        "something that we owe a supplier: leave it out",
        r"accpay|bills?(?: (?:payment|pmt|credit).*)?$|(?:vendor|supplier|purchase|expense|payable|ap)\b"
        r"|(?:\d+ )?accounts payable|a p\b|in(?:coming)? (?:invoice|refund)|p[icp]$|eingangsrechnung",
    ),
    not_a_debt=(
        "an estimate, an order or a sale that was paid at once: leave it out",
        r"estimate|quot|pro ?forma|(?:sales )?order\b|sales receipt|cash sale|angebot|devis|presupuesto|offerte"
        r"|draft|.*template",
    ),
    credit_note=(
        "a credit note: it lowers what the customer owes",
        _UNDOES_NOTHING
        + r"(?:.*(?:credit(?! (?:card|sale))|gutschrift|avoir|crédito)|(?:cm|cn|sc|crn|sales crd note)$)",
    ),
    payment=(
        "a payment from the customer",
        _UNDOES_NOTHING
        + r"(?!.*(?:invoice$|request)|down)(?:.*(?:payment|pmt|receipt|deposit|zahlung)|(?:sa|sr|pay)$)",
    ),
    journal=("an adjustment, which counts as its sign says", r".*(?:journal|genjrnl|adjust)|(?:je|jnl)$"),
    invoice=(
        "an invoice: the customer owes it",
        _UNDOES_NOTHING + r"(?:.*(?:invoice|rechnung$|factur[ea]$|fattura$|factuur$|faktura$)|debit (?:memo|note)"
        r"|(?:inv|si|accrec|ar|(?:credit )?sales?|standard|dm)$|청구|請求"
        r"|(?:finance|statement|stmt|service|interest) (?:charge|chg))",
    ),
)
# A status means "owed" only if all its words do, since "Issued, then credited" does not.
_OWED = (
    r"(?:not |un)paid|(?:not |un)?(?:(?:yet )?due|sent|viewed|printed|e ?mailed)|open|outstanding|overdue|past due|late"
    r"|current|issued|posted|approved"
    r"|authori[sz]ed|(?:awaiting|pending) payment|payment (?:due|pending|overdue)|pending|unapplied|disputed|in dispute"
    r"|active|invoiced|billed|part\w* (?:shipped|delivered)|offen|(?:über)?fällig|unbezahlt|impayée?"
    r"|en retard|à encaisser|pendiente(?: de (?:pago|cobro))?|vencid[oa]|em aberto"
)
_ABOUT_WHEN = r"\d+|days?|weeks?|months?|today|tomorrow|soon|in|on|by|and|to customer|online|invoice"
STATUSES = Vocabulary(
    "owed",
    not_issued=(
        "a draft, or void: leave it out",
        r"(?:draft|void|delet|cancel|submitted|(?:awaiting|pending|needs) approval|entwurf|storniert|annul|brouillon"
        r"|borrador|estimate|quote|pro ?forma)\w*$",
    ),
    written_off=("written off: nothing is owed", r"(?:marked )?(?:uncollect[ai]ble|written off|bad debt|ausgebucht)"),
    part_paid=(
        "partly paid",
        r"part(?:ial(?:ly)?|ly)?(?: ?(?:paid|payment)|$)|.* partially paid$|teil(?:weise )?bezahlt"
        r"|parcial$|partiellement",
    ),
    settled=(
        "paid in full: nothing is owed",
        r"(?:(?:fully )?paid(?: in full)?|closed|settled|deposited|fully applied|bezahlt|payée?|pagad[oa]|betaald)$",
    ),
    owed=(
        "still owed",
        rf"(?:invoice )?(?:{_OWED})(?: (?:{_OWED}|{_ABOUT_WHEN}))*$",
    ),
)
# Where no column gives the type, the letters that begin a number may show that it is no invoice.
NOT_AN_INVOICE_NUMBER = re.compile(
    r"(?i)(?:est|(?:s-)?(?:quo?t?e?|ord)|pf|pro(?:forma)?|cn|cm|crn|r?bill|p-?inv|[ps]o|pa?ymn?t|pmt)(?=[-_ /.#]?\d)"
)
