"""Xero: signing in, and reading it within its allowance of calls."""

from collections.abc import Iterable, Sequence
from datetime import UTC, date, datetime, timedelta
from functools import cached_property, partial
from typing import Literal
from urllib.parse import urlencode

import jwt

from settle.connectors.providers import xero_api, xero_writes
from settle.connectors.providers import xero_rows as rows
from settle.connectors.providers.base import Field, Ledger, check_return_url, chunks, clean, id_of, minor
from settle.connectors.providers.rows import read_each
from settle.connectors.providers.service_client import Json, Refused, SignedOut
from settle.connectors.providers.xero_api import Api, guid
from settle.connectors.providers.xero_rows import COLLECTIONS
from settle.erp.rules.connections import Write
from settle.erp.rules.connector_data import HeldInErp, LedgerReading, RemoteDocument, UnreadableRecord
from settle.runtime.errors import Conflict

AUTHORIZE_URL = "https://login.xero.com/identity/connect/authorize"
TOKEN_URL = "https://identity.xero.com/connect/token"
CONNECTIONS_URL = "https://api.xero.com/connections"
SCOPES = (
    "offline_access accounting.invoices accounting.payments accounting.banktransactions accounting.contacts.read "
    "accounting.settings.read accounting.reports.balancesheet.read"
)
IDS_PER_CALL = 40  # more would pass the length of address that Xero takes
MOST_BY_ID = 200  # past this, listing them all takes fewer calls
PAYMENTS_REACH = timedelta(100)
# The free plan allows 1,000 calls a day, all given back at one hour that Xero does not tell. Writes may come just after
# it, so they leave a whole day's reading: about 350 calls for syncs, and 48 for the first PDF of each half hour.
CALLS_KEPT_FROM = {"writes": 450, "originals": 850}


class Xero(Ledger):
    service = "xero"
    fields = (
        Field("client_id", "Client ID", r"[0-9A-Fa-f]{32}"),
        Field("client_secret", "Client secret", r"[A-Za-z0-9_-]{20,100}", secret=True),
    )
    signs_in = True
    throttle_seconds = 60
    page_size = 1_000
    writes_per_sync = 40  # at 60 calls a minute
    fault = staticmethod(xero_api.fault)

    def start_sign_in(self, return_url: str, state: str) -> str:
        check_return_url(self.label, return_url, localhost=True)
        query = {"client_id": self.secrets["client_id"], "redirect_uri": return_url, "state": state}
        return f"{AUTHORIZE_URL}?{urlencode(query | {'response_type': 'code', 'scope': SCOPES})}"

    def finish_sign_in(self, return_url: str, code: str, realm: str) -> None:
        """The token reaches every organization that this person ever allowed the app, and says which was just now."""
        self.keep_tokens(self._grant(grant_type="authorization_code", code=code, redirect_uri=return_url))
        claims = jwt.decode(self.secrets["access_token"], options={"verify_signature": False})  # it came from Xero
        listed = self.wire.call("GET", CONNECTIONS_URL, bearer=self.bearer).get("items", ())
        allowed = [tenant for tenant in listed if tenant.get("tenantType") == "ORGANISATION"]
        chosen = [tenant for tenant in allowed if tenant.get("authEventId") == claims.get("authentication_event_id")]
        if len(chosen or allowed) != 1:
            raise Conflict(
                "Xero did not say which organization was chosen. Disconnect the app from it in Xero, under Settings, "
                "Connected apps, and then connect again and choose just that one."
            )
        (tenant,) = chosen or allowed
        self.secrets |= {"account": guid(tenant["tenantId"]), "connection": guid(tenant["id"])}

    def new_tokens(self) -> Json:
        return self._grant(grant_type="refresh_token", refresh_token=self.secrets["refresh_token"])

    def sign_out(self) -> None:
        """Revoking the token would cut off that person's other organizations too."""
        self.wire.call("DELETE", f"{CONNECTIONS_URL}/{self.secrets['connection']}", bearer=self.bearer, writes=True)

    def has_calls_for(self, work: Literal["writes", "originals"]) -> bool:
        left = self.wire.last_headers.get("X-DayLimit-Remaining", "")
        return not left.isdecimal() or int(left) > CALLS_KEPT_FROM[work]

    def changes(self, since: datetime | None) -> LedgerReading:
        reading = LedgerReading()
        for prefix, collection in COLLECTIONS.items():
            where = f'Type=="{collection.sales}"' + ("" if since else ' AND Status=="AUTHORISED"')
            reading.add(self._documents(prefix, self._api.listed(collection.path, {"where": where}, since)))
        reading.add(self._receipts(since))
        # Last, so that every document's customer is among them.
        contacts = self._contacts({id_of(document.customer_key) for document in reading.documents.values()}, since)
        customers = read_each(contacts, rows.customer, _contact_name, reading.odd)
        reading.customers = {customer.key: customer for customer in customers}
        return reading

    def fetch(self, keys: Sequence[str]) -> LedgerReading:
        reading = LedgerReading()
        for prefix, collection in COLLECTIONS.items():
            wanted = [key for key in keys if key.startswith(f"{prefix}:")]
            if prefix == "invoice":
                found = self._by_ids(collection.path, wanted)
            else:  # only invoices and contacts can be asked for several at a time
                found = [row for key in wanted if (row := self._api.one(collection.path, key))]
            reading.add(self._documents(prefix, found))
        reading.deleted = set(keys) - reading.keys
        return reading

    def chart(self) -> tuple[dict[str, str], dict[str, str]]:
        """A credit is booked to an account, by its code. A payment names its account by id."""
        active = [row for row in self._accounts if row.get("Status", "ACTIVE") == "ACTIVE"]
        banks = [row for row in active if row.get("Type") == "BANK"]
        others = [row for row in active if row.get("Type") != "BANK" and "Code" in row and not row.get("SystemAccount")]
        return (
            {row["AccountID"]: clean(row.get("Name"), 100) for row in banks},
            {row["Code"]: clean(f"{row['Code']} {row.get('Name', '')}", 100) for row in others},
        )

    def receivables(self, through: date) -> dict[str, int]:
        debtors = {row["AccountID"] for row in self._accounts if row.get("SystemAccount") == "DEBTORS"}
        try:
            reports = self._api.get("Reports/BalanceSheet", {"date": through.isoformat(), "standardLayout": "true"})
        except SignedOut as error:  # the same sign-in has just read the accounts, so it lacks only this permission
            raise Refused("Xero does not show this user its balance sheet.", "", 403) from error
        sections = (section for report in reports.get("Reports", ()) for section in report.get("Rows", ()))
        for cells in (line.get("Cells", ()) for section in sections for line in section.get("Rows", ())):
            if len(cells) > 1 and any(mark.get("Value") in debtors for mark in cells[0].get("Attributes", ())):
                return {self._home: minor(cells[1].get("Value"), self._home)}
        return {self._home: 0}  # the report leaves out an account with no balance

    def invoice_pdf(self, key: str) -> bytes:
        return self._api.pdf(f"Invoices/{guid(key)}")

    def look(self, write: Write) -> HeldInErp:
        return xero_writes.look(self._api, write)

    def put(self, write: Write, held: HeldInErp) -> None:
        xero_writes.put(self._api, write, held)

    def _documents(self, prefix: str, found: Iterable[Json]) -> LedgerReading:
        reading = LedgerReading()
        read = partial(rows.document, prefix, home=lambda: self._home)
        documents = read_each(filter(rows.is_posted, found), read, partial(rows.name, prefix), reading.odd)
        reading.documents = {document.key: document for document in documents}
        return reading

    def _receipts(self, since: datetime | None) -> LedgerReading:
        """One payment of a batch can change without the others, which are then found by the date that they share."""
        reading, where = LedgerReading(), 'PaymentType=="ACCRECPAYMENT"'

        def read(listed: list[Json]) -> dict[str, RemoteDocument]:
            payment = partial(rows.payment, home=lambda: self._home)
            return rows.by_receipt(read_each(listed, payment, _payment_name, reading.odd))

        receipts = read(self._api.listed("Payments", {"where": where}, since or datetime.now(UTC) - PAYMENTS_REACH))
        batches = {key: receipt.issued_on for key, receipt in receipts.items() if rows.is_batch(receipt)}
        if since and batches:
            first, last = (f"DateTime({pick(batches.values()):%Y,%m,%d})" for pick in (min, max))
            whole = read(self._api.listed("Payments", {"where": f"{where} AND Date>={first} AND Date<={last}"}))
            receipts |= {key: whole[key] for key in batches if key in whole}
        reading.documents = receipts
        return reading

    def _contacts(self, billed: set[str], since: datetime | None) -> list[Json]:
        """Suppliers are contacts too, and becoming a customer does not count as a change to one."""
        everyone = {"includeArchived": "true"}
        found = self._api.listed("Contacts", everyone, None if len(billed) > MOST_BY_ID else since)
        unchanged = billed - {row["ContactID"] for row in found}
        found += self._by_ids("Contacts", sorted(unchanged), everyone)
        return [row for row in found if row.get("IsCustomer") or row["ContactID"] in billed]

    def _by_ids(self, collection: str, keys: Sequence[str], params: Json | None = None) -> list[Json]:
        batches = ({"IDs": ",".join(map(guid, chunk))} | (params or {}) for chunk in chunks(keys, IDS_PER_CALL))
        return [row for batch in batches for row in self._api.listed(collection, batch)]

    @cached_property
    def _api(self) -> Api:
        return Api(self.wire, self.bearer, self.account(), self.page_size)

    @cached_property
    def _accounts(self) -> list[Json]:
        return list(self._api.get("Accounts").get("Accounts", ()))

    @cached_property
    def _home(self) -> str:
        if not (found := self._api.get("Organisation").get("Organisations")):
            raise Refused("Xero did not describe the organization.", "", 404)
        return str(found[0].get("BaseCurrency") or self.home_currency)

    def _grant(self, **form: str) -> Json:
        app = self.secrets["client_id"], self.secrets["client_secret"]
        return self.wire.call("POST", TOKEN_URL, data=form, auth=app)


def _payment_name(row: Json) -> UnreadableRecord:
    return UnreadableRecord(f"payment:{row['PaymentID']}", "payment", clean(row.get("Reference"), 200))


def _contact_name(row: Json) -> UnreadableRecord:
    return UnreadableRecord(f"customer:{row['ContactID']}", "contact")
