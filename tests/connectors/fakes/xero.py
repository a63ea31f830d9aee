"""Xero, as its API reference describes it.

The ledger's one entry for a payment stands for all that Xero holds under its reference: a payment for each invoice, and
an overpayment for the rest, with its allocations.
"""

import json
import re
from collections import Counter, defaultdict
from dataclasses import dataclass
from datetime import datetime
from decimal import Decimal
from urllib.parse import parse_qsl, urlsplit
from uuid import UUID

import httpx
import jwt

from settle.runtime import pdf
from tests.connectors.fakes import xero_types
from tests.connectors.fakes.ledger import Entry, FakeLedger
from tests.connectors.fakes.service import Refusal, answer, basic, cents, major


def guid(number):
    return str(UUID(int=number))


def number_of(text):
    return UUID(text).int


TENANT, LINK, DEBTORS = guid(900_001), guid(900_002), guid(900_003)
_SCOPES = {
    "Invoices": "invoices",
    "CreditNotes": "invoices",
    "Payments": "payments",
    "Overpayments": "payments",
    "Prepayments": "payments",
    "BankTransactions": "banktransactions",
    "Contacts": "contacts",
    "Accounts": "settings",
    "Organisation": "settings",
    "Reports": "reports.balancesheet",
}


def invalid(words):
    errors = [{"ValidationErrors": [{"Message": words}]}]
    return Refusal(400, {"ErrorNumber": 10, "Type": "ValidationException", "Message": "Invalid", "Elements": errors})


def moment(when):
    when = datetime.fromisoformat(f"{when}T00:00Z") if isinstance(when, str) else when
    return f"/Date({int(when.timestamp() * 1000)}+0000)/"


def fits(row, clause):
    """Whether a row passes one clause of a `where`."""
    if bound := re.fullmatch(r"Date([<>])=DateTime\((\d{4},\d\d,\d\d)\)", clause):
        day = moment(bound[2].replace(",", "-"))
        return row["Date"] >= day if bound[1] == ">" else row["Date"] <= day
    field, value = re.fullmatch(r'([\w.]+)==(?:Guid\()?"([^"]*)"\)?', clause).groups()
    outer, _, inner = field.partition(".")
    return (row.get(outer, {}).get(inner) if inner else row.get(outer)) == value


@dataclass
class Piece:
    """A payment; an allocation from `source`; or, with no invoice, an overpayment."""

    id: int
    entry: Entry
    amount: int
    invoice: int = 0
    source: int = 0
    gone: bool = False


class FakeXero(FakeLedger):
    service, hosts = "xero", ("api.xero.com", "identity.xero.com")
    credentials = {"client_id": "A7" * 16, "client_secret": "xK-9_" * 9}
    bank, clearing, item = guid(900_035), guid(900_036), "13"
    chart = {"accounts": {bank: "Operating", clearing: "Clearing"}, "items_by_id": {"13": "13 Allowances"}}

    def __init__(self):
        self.pieces, self.pieces_of = {}, defaultdict(list)
        super().__init__()
        self.issued.append(self.credentials["client_secret"])
        self.replies, self.codes, self.refresh, self.scopes = {}, {}, None, set()
        self.calls, self.allowance, self.others = 0, 1_000_000, defaultdict(list)  # rows that are in no entry
        self.due_on, self.shows_reports = "2026-04-30", True  # a new due date does not count as a change

    def sign_in(self, url):
        query = dict(parse_qsl(urlsplit(url).query))
        assert url.startswith("https://login.xero.com/identity/connect/authorize?")
        self.scopes = set(query["scope"].split())
        assert "offline_access" in self.scopes and "accounting.transactions" not in self.scopes
        self.codes[code := self.secret("code")], self.revoked = query["redirect_uri"], False
        return {"state": query["state"], "code": code}

    def is_list(self, request):
        return request.url.path.endswith("/Invoices")

    def is_write(self, request):
        return request.method != "GET" and request.url.path.startswith("/api.xro/")

    def asks_for_pdf(self, request, entry):
        return request.url.path.endswith(f"/Invoices/{guid(entry.id)}")

    def spoil(self, entry):
        self.without[entry.id] = ["Contact"]

    def stored(self, entry):
        """What a test keys as one entry is broken into Xero's records."""
        if entry.kind not in ("payment", "credit"):
            return
        live = self._live(entry)
        if entry.id not in self.entries or self._totals(entry) != (entry.amount, entry.applies):
            for piece in live:
                piece.gone = True
            if entry.id in self.entries:
                for invoice, amount in entry.applies.items():
                    self._piece(entry, amount, invoice, entry.id if entry.kind == "credit" else 0)
                if entry.kind == "payment" and entry.left:
                    self._piece(entry, entry.left)

    def _piece(self, entry, *details):
        piece = Piece(next(self.ids), entry, *details)
        self.pieces[piece.id] = piece
        self.pieces_of[entry.id].append(piece)
        return piece

    def _live(self, entry):
        return [piece for piece in self.pieces_of[entry.id] if not piece.gone]

    def _totals(self, entry):
        applies = Counter()
        for piece in self._live(entry):
            applies[piece.invoice] += piece.amount
        applies.pop(0, None)
        received = sum(piece.amount for piece in self._live(entry) if not piece.source)
        return entry.amount if entry.kind == "credit" else received, dict(applies)

    def _restate(self, entry):
        amount, applies = self._totals(entry)
        self.edit(entry, amount=amount, applies=applies) if amount else self.delete(entry)

    def serve(self, request, trouble):
        if request.url.host == "identity.xero.com":
            return self._tokens(request)
        if not self.authorised(request):
            raise Refusal(401, {"Title": "Unauthorized", "Status": 401, "Detail": "TokenExpired"})
        if request.url.path.startswith("/connections"):
            return self._connections(request)
        self.calls += 1
        if self.calls > self.allowance:
            return answer({}, 429, **{"Retry-After": "40000"})
        assert request.headers["xero-tenant-id"] == TENANT and len(str(request.url)) < 2_048
        path = request.url.path.removeprefix("/api.xro/2.0/")
        scope = f"accounting.{_SCOPES[path.partition('/')[0]]}"
        assert scope in self.scopes or (request.method == "GET" and f"{scope}.read" in self.scopes), scope
        kind = xero_types.check_request(request.method, path, request.url.params.keys())
        if request.headers["Accept"] == "application/pdf":
            reply = self._print(number_of(path.removeprefix("Invoices/")))
        else:
            assert request.headers["Accept"] == "application/json"  # or it answers in XML
            body = self._get(path, request, trouble) if request.method == "GET" else self._once(path, request)
            reply = answer(xero_types.check(body, kind))
        reply.headers["X-DayLimit-Remaining"] = str(self.allowance - self.calls)
        return reply

    def _tokens(self, request):
        assert request.url.path == "/connect/token"
        assert request.headers["Authorization"] == basic(*self.credentials.values())
        form = dict(parse_qsl(request.content.decode()))
        if form["grant_type"] == "authorization_code":
            granted = self.codes.pop(form["code"], None) == form["redirect_uri"]
        else:
            granted = form["refresh_token"] == self.refresh and not self.revoked
        if not granted:
            raise Refusal(400, {"error": "invalid_grant"})
        self.refresh = self.secret("refresh")
        token = jwt.encode({"authentication_event_id": "now", "jti": str(next(self.ids))}, "k" * 32)
        self.issued.append(token)
        self.access.add(token)
        return answer({"access_token": token, "refresh_token": self.refresh, "expires_in": 1800})

    def _connections(self, request):
        if request.method == "DELETE":
            self.revoked = request.url.path == f"/connections/{LINK}"
            return httpx.Response(204)
        earlier = {"id": guid(1), "tenantId": guid(2), "authEventId": "last year", "tenantType": "ORGANISATION"}
        return answer([earlier, earlier | {"id": LINK, "tenantId": TENANT, "authEventId": "now"}])

    def _print(self, key):
        if key not in self.entries:
            return httpx.Response(404, text="The resource you're looking for cannot be found")
        entry = self.entries[key]
        content = pdf.document(f"Invoice {entry.number}", [f"Total {major(entry.amount)}"])
        return httpx.Response(200, content=content, headers={"Content-Type": "application/pdf"})

    # Reading.

    def _get(self, path, request, trouble):
        if path == "Organisation":
            return {"Organisations": [{"Name": "Larkspur Supply", "BaseCurrency": "USD"}]}
        if path == "Accounts":
            banks = [{"AccountID": key, "Name": name, "Type": "BANK"} for key, name in self.chart["accounts"].items()]
            owed = {"AccountID": DEBTORS, "Code": "610", "Type": "CURRENT", "SystemAccount": "DEBTORS"}
            return {"Accounts": [*banks, owed, {"AccountID": guid(900_013), "Code": "13", "Name": "Allowances"}]}
        if path == "Reports/BalanceSheet":
            if not self.shows_reports:
                raise Refusal(401, {"Title": "Unauthorized", "Status": 401, "Detail": "AuthorizationUnsuccessful"})
            cells = [{"Value": "Debtors", "Attributes": [{"Id": "account", "Value": DEBTORS}]}]
            line = {"RowType": "Row", "Cells": [*cells, {"Value": str(major(self.receivables()))}]}
            return {"Reports": [{"Rows": [{"RowType": "Section", "Rows": [line]}]}]}
        collection, _, key = path.partition("/")
        params, id_field = request.url.params, f"{collection.removesuffix('s')}ID"
        ids = {key} if key else set(params["IDs"].split(",")) if "IDs" in params else None
        since = datetime.fromisoformat(request.headers.get("If-Modified-Since", "2000-01-01T00:00:00") + "Z")
        records = [(record, changed) for record, changed in self._records(collection) if changed >= since]
        records.sort(key=lambda pair: (pair[1], pair[0].id), reverse=True)
        rows = [self._shown(collection, record) for record, _ in records if ids is None or guid(record.id) in ids]
        rows += [row for row in self.others[collection] if ids is None or row[id_field] in ids]
        if key:
            if not rows:
                raise Refusal(404, {})
            return {collection: rows}
        for clause in params["where"].split(" AND ") if "where" in params else ():
            rows = [row for row in rows if fits(row, clause)]
        page, size = int(params["page"]), int(params["pageSize"])
        assert params["order"] == "UpdatedDateUTC DESC" and 0 < size <= 1_000
        told = {"page": page, "pageSize": size, "pageCount": -(-len(rows) // size), "itemCount": len(rows)}
        return {"pagination": told, collection: [] if trouble == "empty page" else rows[(page - 1) * size :][:size]}

    def _records(self, collection):
        if kind := {"Invoices": "invoice", "CreditNotes": "credit", "Contacts": "customer"}.get(collection):
            return [(entry, entry.changed) for entry in (*self.entries.values(), *self.deleted) if entry.kind == kind]
        pieces = [piece for piece in self.pieces.values() if not piece.source and collection != "Prepayments"]
        return [(piece, piece.entry.changed) for piece in pieces if bool(piece.invoice) == (collection == "Payments")]

    def _shown(self, collection, record):
        if collection == "Contacts":
            phones = [
                {"PhoneType": "FAX", "PhoneNumber": "555-0100"},
                {"PhoneType": "DEFAULT", "PhoneNumber": record.phone},
            ]
            row = {"ContactID": guid(record.id), "Name": record.number, "EmailAddress": record.email, "Phones": phones}
            given, _, family = record.person.partition(" ")
            return self.less(record, row | {"IsCustomer": True, "FirstName": given, "LastName": family})
        entry = getattr(record, "entry", record)
        row = {"Contact": {"ContactID": guid(entry.customer)}, "CurrencyCode": entry.currency}
        if collection == "Payments":
            row = {"PaymentID": guid(record.id), "Invoice": row | {"InvoiceID": guid(record.invoice)}}
            row |= {"PaymentType": "ACCRECPAYMENT", "Status": "DELETED" if record.gone else "AUTHORISED"}
            row |= {"BatchPaymentID": guid(entry.id)} if len(entry.applies) > 1 and not entry.stamp else {}
            return row | {"Amount": major(record.amount), "Reference": entry.number, "Date": moment(entry.on)}
        given = [piece for piece in self._live(entry) if piece.source == record.id]
        left = entry.left if record is entry else record.amount - sum(piece.amount for piece in given)
        void = entry.void or entry.id not in self.entries or getattr(record, "gone", False)
        row |= {f"{collection.removesuffix('s')}ID": guid(record.id), "Date": moment(entry.on)}
        row |= {"Total": major(record.amount), "Status": "VOIDED" if void else "AUTHORISED" if left else "PAID"}
        row["CurrencyRate"] = round(1 / Decimal(entry.rate), 6)
        if collection == "Invoices":
            row |= {"Type": "ACCREC", "InvoiceNumber": entry.number, "DueDate": moment(self.due_on)}
            return self.less(entry, row | {"AmountDue": major(left)})
        row |= {"RemainingCredit": major(left), "Allocations": list(map(self._allocation, given))}
        if collection == "CreditNotes":
            return self.less(entry, row | {"Type": "ACCRECCREDIT", "CreditNoteNumber": entry.number})
        # The reference that an app sends with an overpayment is not kept.
        named = {"LineItems": [{"Description": entry.number}]} if entry.stamp else {"Reference": entry.number}
        return row | named | {"Type": "RECEIVE-OVERPAYMENT"}

    def _allocation(self, piece):
        invoice = {"InvoiceID": guid(piece.invoice)}
        return {"AllocationID": guid(piece.id), "Amount": major(piece.amount), "Invoice": invoice}

    # Writing.

    def _once(self, path, request):
        if request.method == "DELETE":
            return self._remove(self.pieces[number_of(path.rpartition("/")[2])]) | {"IsDeleted": True}
        key, body = request.headers["Idempotency-Key"], json.loads(request.content, parse_float=Decimal)
        assert len(key) <= 128
        if key not in self.replies:
            try:
                self.replies[key] = request.content, self._write(request.method, path.split("/"), body)
            except Refusal as refusal:
                self.replies[key] = request.content, refusal
        asked, reply = self.replies[key]
        assert asked == request.content
        if isinstance(reply, Refusal):
            raise reply
        return reply

    def _write(self, method, path, body):
        xero_types.check(body, "PaymentDelete" if "Status" in body else next(iter(body)), sent=True)
        match method, path:
            case "POST", ["Payments", key]:
                assert body == {"Status": "DELETED"}
                return self._remove(self.pieces[number_of(key)])
            case "PUT", ["Payments"]:
                return self._pay(body["Payments"])
            case "PUT", ["BankTransactions"]:
                return self._overpay(*body["BankTransactions"])
            case "PUT", [_, key, "Allocations"]:
                return self._allocate(number_of(key), *body["Allocations"])
        (note,) = body["CreditNotes"]
        entry = self.entries[number_of(path[1])] if method == "POST" else None
        if entry and entry.applies:
            raise invalid("This document cannot be edited as it has a payment or credit note allocated to it.")
        if note["Status"] == "VOIDED":
            self.delete(entry)
            return {}
        (line,) = note["LineItems"]
        assert (line["AccountCode"], note["LineAmountTypes"], note["Type"]) == ("13", "Inclusive", "ACCRECCREDIT")
        fields = self._heading(note) | {"amount": cents(line["UnitAmount"] * line["Quantity"])}
        entry = self.edit(entry, **fields) if entry else self.add("credit", note["CreditNoteNumber"], **fields)
        return {"CreditNotes": [self._shown("CreditNotes", entry)]}

    def _heading(self, row):
        customer = number_of(row["Contact"]["ContactID"])
        if objection := self.objection(None, customer, 0, row["Date"], {}, {}):
            raise invalid(objection)
        return {"customer": customer, "on": row["Date"], "currency": row["CurrencyCode"]}

    def _receipt(self, reference, **fields):
        known = next((entry for entry in self.of("payment") if entry.number == reference), None)
        return known or self.add("payment", reference, stamp=reference, **fields)

    def _invoice_taking(self, row):
        invoice, amount = self.entries[number_of(row["Invoice"]["InvoiceID"])], cents(row["Amount"])
        if objection := self.objection(None, invoice.customer, amount, row["Date"], {invoice.id: amount}, {}):
            raise invalid(objection)
        return invoice

    def _pay(self, rows):
        for row, invoice in [(row, self._invoice_taking(row)) for row in rows]:
            assert row["Account"]["AccountID"] in self.chart["accounts"]
            entry = self._receipt(
                row["Reference"], customer=invoice.customer, on=row["Date"], currency=invoice.currency
            )
            self._piece(entry, cents(row["Amount"]), invoice.id)
            self._restate(entry)
        return {"Payments": [{"Reference": row["Reference"]} for row in rows]}

    def _overpay(self, row):
        assert row["Type"] == "RECEIVE-OVERPAYMENT" and row["BankAccount"]["AccountID"] in self.chart["accounts"]
        (line,) = row["LineItems"]
        entry = self._receipt(line["Description"].split()[0], **self._heading(row))
        piece = self._piece(entry, cents(line["LineAmount"]))
        self._restate(entry)
        return {"BankTransactions": [{"OverpaymentID": guid(piece.id)}]}

    def _allocate(self, key, row):
        source, invoice = self.entries.get(key) or self.pieces[key], self._invoice_taking(row)
        entry = getattr(source, "entry", source)
        if (
            cents(row["Amount"]) + sum(piece.amount for piece in self._live(entry) if piece.source == key)
            > source.amount
        ):
            raise invalid("The allocated amount exceeds the remaining credit.")
        piece = self._piece(entry, cents(row["Amount"]), invoice.id, key)
        self._restate(entry)
        return {"Allocations": [self._allocation(piece)]}

    def _remove(self, piece):
        assert piece.invoice  # an app cannot take an overpayment away
        if piece.gone:
            raise Refusal(404, {})
        piece.gone = True
        self._restate(piece.entry)
        return {}

    def void_overpayments(self):
        """As a person can."""
        for piece in [piece for piece in self.pieces.values() if not piece.invoice]:
            piece.gone = True
            self._restate(piece.entry)
