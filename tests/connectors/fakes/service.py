"""What the fakes share: a wire that can be made to fail in each way that a real one does."""

import base64
import itertools
import json
from decimal import Decimal

import httpx
import msgspec

_encode = msgspec.json.Encoder(decimal_format="number").encode


class Killed(BaseException):
    """The worker dies here."""


class Refusal(Exception):
    def __init__(self, status, body):
        self.reply = answer(body, status)


def answer(body, status=200, **headers):
    return httpx.Response(status, content=_encode(body), headers={"Content-Type": "application/json", **headers})


def major(amount):
    return Decimal(amount).scaleb(-2)


def cents(amount):
    assert isinstance(amount, int | Decimal) and amount * 100 == int(amount * 100), amount
    return int(amount * 100)


def body_of(request, required=(), optional=()):
    assert request.headers["Content-Type"] == "application/json"
    body = json.loads(request.content, parse_float=Decimal)
    assert set(required) <= body.keys() <= {*required, *optional}, body
    return body


def basic(user, password):
    return "Basic " + base64.b64encode(f"{user}:{password}".encode()).decode()


class Service:
    """A request that the real service would not understand fails an assertion, and is kept in `misuse`."""

    hosts = ()

    def __init__(self):
        self.ids = itertools.count(1)
        self.requests, self.misuse, self.issued, self.late = [], [], [], []
        self.trouble = lambda request: None  # gives the name of a fault to meet it with
        self.revoked = False

    def __call__(self, request):
        self.requests.append(request)
        fault = self.trouble(request)
        if fault == "throttled":
            return self.throttled()
        if fault == "down":
            return httpx.Response(503, text="<html>Service Unavailable</html>")
        if fault == "unreachable":
            raise httpx.ConnectError("refused", request=request)
        if fault == "killed before":
            raise Killed
        if fault == "late":  # it lands after the sender has given up on it
            self.late.append(request)
        if fault in ("lost on the way", "late"):
            raise httpx.ReadTimeout("timed out", request=request)
        reply = self._serve(request, fault)
        if fault == "killed after":
            raise Killed
        if fault == "reply lost":
            raise httpx.ReadTimeout("timed out", request=request)
        return httpx.Response(502, text="Bad Gateway") if fault == "gateway" else reply

    def land_late_requests(self):
        while self.late:
            self._serve(self.late.pop(0), None)

    def once(self, fault, when=lambda request: True, skip=0):
        """Meets one request with a fault, or calls `fault` just before it."""
        matching = itertools.count()

        def trouble(request):
            if when(request) and next(matching) == skip:
                self.met = True
                return fault() and None if callable(fault) else fault
            return None

        self.trouble, self.met = trouble, False

    def secret(self, prefix):
        self.issued.append(f"{prefix}-{next(self.ids):06}-zq7w")
        return self.issued[-1]

    def throttled(self):
        return answer({}, 429, **{"Retry-After": "2"})

    def _serve(self, request, fault):
        try:
            assert request.url.scheme == "https" and request.url.host in self.hosts, request.url
            return self.serve(request, fault)
        except Refusal as refusal:
            return refusal.reply
        except (AssertionError, KeyError, TypeError, AttributeError) as error:
            self.misuse.append(f"{request.method} {request.url}: {error!r}")
            raise
