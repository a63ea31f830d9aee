"""Plaid, as its API reference describes it."""

from urllib.parse import parse_qsl, urlsplit

from tests.connectors.fakes.service import Refusal, Service, answer, body_of, major

_TAKES = {
    "/link/token/create": (("client_name", "language", "country_codes", "user", "products", "hosted_link"), ()),
    "/link/token/get": (("link_token",), ()),
    "/item/public_token/exchange": (("public_token",), ()),
    "/transactions/sync": (("access_token",), ("cursor", "count", "options")),
}
ACCOUNTS = [
    {"account_id": key, "name": name, "mask": mask, "type": kind, "balances": {"iso_currency_code": "USD"}}
    for key, name, mask, kind in (("chk", "Operating", "4410", "depository"), ("card", "Card", "9001", "credit"))
]


def fault(code, status=400):
    return Refusal(status, {"error_type": "ERROR", "error_code": code, "error_message": code.lower()})


class FakePlaid(Service):
    service, things, hosts = "plaid", "payments", ("production.plaid.com",)
    credentials = {"client_id": "a1" * 12, "secret": "f3" * 15, "country": "US", "environment": "production"}

    def __init__(self):
        super().__init__()
        self.issued.append(self.credentials["secret"])
        self.log, self.lines, self.mutated, self.public, self.token = [], {}, False, None, None

    def sign_in(self, url):
        assert url == "https://secure.plaid.com/hl/session"
        self.public, self.revoked = self.secret("public"), False
        return dict(parse_qsl(urlsplit(self.comes_back_to).query))

    def is_list(self, request):
        return request.url.path == "/transactions/sync"

    def new_thing(self, amount, on="2026-03-10", text="DEPOSIT", pending=False, account="chk"):
        line = {"transaction_id": f"txn{next(self.ids)}", "account_id": account, "amount": major(-amount), "date": on}
        line |= {"iso_currency_code": "USD", "name": "Deposit", "original_description": text, "pending": pending}
        return self._note("added", line)

    def modify(self, line, **changes):
        return self._note("modified", line | changes)

    def remove(self, line):
        del self.lines[line["transaction_id"]]
        self.log.append(("removed", {key: line[key] for key in ("transaction_id", "account_id")}))

    def _note(self, how, line):
        self.lines[line["transaction_id"]] = line
        self.log.append((how, line))
        return line

    def change_while_paging(self):
        self.remove(next(iter(self.lines.values())))
        self.mutated = True

    def time_passes(self):
        pass

    def expected(self):
        booked = (each for each in self.lines.values() if not each["pending"] and each["account_id"] == "chk")
        return sorted(int(-100 * each["amount"]) for each in booked)

    def throttled(self):
        return fault("TRANSACTIONS_SYNC_LIMIT", 429).reply

    def serve(self, request, trouble):
        path = request.url.path
        required, optional = _TAKES.get(path, (("access_token",), ()))
        body = body_of(request, ("client_id", "secret", *required), optional)
        if (body["client_id"], body["secret"]) != tuple(self.credentials.values())[:2]:
            raise fault("INVALID_API_KEYS")
        if "access_token" in body and (self.revoked or body["access_token"] != self.token):
            raise fault("ITEM_LOGIN_REQUIRED")
        match path:
            case "/link/token/create":
                self.comes_back_to = body["hosted_link"]["completion_redirect_uri"]
                return answer(
                    {"link_token": self.secret("link"), "hosted_link_url": "https://secure.plaid.com/hl/session"}
                )
            case "/link/token/get":
                added = [{"public_token": self.public, "institution": {"name": "First Harbor Bank"}}]
                return answer({"link_sessions": [{"results": {"item_add_results": added if self.public else []}}]})
            case "/item/public_token/exchange":
                assert body["public_token"] == self.public
                self.token, self.public = self.secret("access"), None
                return answer({"access_token": self.token, "item_id": f"item{next(self.ids):06}"})
            case "/accounts/get":
                return answer({"accounts": ACCOUNTS})
            case "/item/get":
                status = {"transactions": {"last_successful_update": "2026-03-30T08:00:00Z"}}
                return answer({"item": {"error": None}, "status": status})
            case "/item/remove":
                self.revoked = True
                return answer({})
        return self._sync(body, trouble)

    def _sync(self, body, trouble):
        assert 1 <= body["count"] <= 500 and body["options"] == {"include_original_description": True}
        at, _, midway = body.get("cursor", "0").partition("+")
        if midway and self.mutated:
            self.mutated = False
            raise fault("TRANSACTIONS_SYNC_MUTATION_DURING_PAGINATION")
        page = [] if trouble == "empty page" else self.log[int(at) :][: body["count"]]
        end = int(at) + len(page)
        more = end < len(self.log)
        changes = {how: [line for kind, line in page if kind == how] for how in ("added", "modified", "removed")}
        return answer(
            changes | {"has_more": more, "next_cursor": f"{end}{'+more' if more else ''}" if self.log else ""}
        )
