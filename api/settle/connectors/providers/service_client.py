"""What every connector does on the wire, written once: tokens, back-off, paging, and what a failure means."""

import math
import time
from collections.abc import Callable, Hashable, Iterator
from decimal import Decimal
from typing import Any, TypeVar

import httpx
import msgspec

from settle.runtime.errors import SettleError

Json = dict[str, Any]
Token = TypeVar("Token")
HEADERS = {"Accept": "application/json"}
TRIES = 5
LONGEST_WAIT_SECONDS = 60
MOST_PAGES, MOST_RESTARTS, MOST_IDLE_PAGES = 20_000, 5, 5
_TIMEOUT = httpx.Timeout(60, connect=10)
_NEVER_LEFT = (httpx.ConnectError, httpx.ConnectTimeout, httpx.PoolTimeout)
# An amount never passes through a float.
_decode = msgspec.json.Decoder(float_hook=Decimal).decode
_encode = msgspec.json.Encoder(decimal_format="number").encode
pause = time.sleep


class ServiceError(SettleError):
    """Nothing was changed at the service, and the same may work later."""


class SignedOut(ServiceError):
    """The service no longer accepts the credentials."""


class OutOfCalls(ServiceError):
    """The service's allowance of calls is spent, and it has said for how long."""


class MaybeDone(ServiceError):
    """A write went out and no answer came back."""


class Refused(ServiceError):
    def __init__(self, message: str, code: str, status: int) -> None:
        super().__init__(message)
        self.code, self.status = code, status


class PagesShifted(Exception):
    """The list changed under the reader, who must start again or miss a row."""


def open_client() -> httpx.Client:
    return httpx.Client(timeout=_TIMEOUT, headers=HEADERS)


class ServiceClient:
    def __init__(self, label: str, fault: Callable[[Json], tuple[str, str] | None], throttle_seconds: int) -> None:
        """`fault` finds the service's error code and words in a reply."""
        self._label, self._fault, self._throttle = label, fault, throttle_seconds
        self._client = open_client()
        self.last_headers = httpx.Headers()

    def close(self) -> None:
        self._client.close()

    def call(
        self,
        method: str,
        url: str,
        *,
        body: Json | None = None,
        bearer: Callable[[bool], str] | None = None,
        writes: bool = False,
        **options: Any,
    ) -> Json:
        return self._read(self._ask(method, url, body, bearer, writes, options), writes)

    def download(self, url: str, media_type: str, bearer: Callable[[bool], str], headers: Json | None = None) -> bytes:
        reply = self._ask("GET", url, None, bearer, False, {"headers": {"Accept": media_type, **(headers or {})}})
        if not (reply.is_success and reply.headers.get("Content-Type", "").startswith(media_type)):
            self._read(reply, writes=False)  # it raises the service's own error, where the reply is one
            raise Refused(f"{self._label} sent no file.", "", reply.status_code)
        return reply.content

    def _ask(
        self,
        method: str,
        url: str,
        body: Json | None,
        bearer: Callable[[bool], str] | None,
        writes: bool,
        options: Json,
    ) -> httpx.Response:
        """A request that `writes` is repeated only when it surely did nothing. `bearer(True)` gets a new token."""
        headers, renew, renewed, trouble = options.pop("headers", {}), False, False, ""
        if body is not None:
            options["content"], headers = _encode(body), headers | {"Content-Type": "application/json"}
        for attempt in range(TRIES):
            if bearer:
                headers, renew = headers | {"Authorization": f"Bearer {bearer(renew)}"}, False
            wait = 2**attempt
            try:
                reply = self._client.request(method, url, headers=headers, **options)
            except httpx.RequestError as error:
                trouble, unsure = f"could not be reached ({type(error).__name__})", not isinstance(error, _NEVER_LEFT)
            else:
                self.last_headers = reply.headers
                if reply.status_code == 401 and bearer and not renewed:
                    renew = renewed = True
                    continue
                if reply.status_code != 429 and reply.status_code < 500:
                    return reply
                trouble, unsure = f"answered {reply.status_code} {reply.reason_phrase}", reply.status_code != 429
                asked = reply.headers.get("Retry-After", "")
                wait = int(asked) if asked.isdecimal() else wait if unsure else max(wait, self._throttle)
                if not unsure and wait > LONGEST_WAIT_SECONDS:
                    raise OutOfCalls(f"{self._label}'s allowance of calls is used up for {_about(wait)}.")
            if writes and unsure:
                raise MaybeDone(f"{self._label} {trouble}, so it may or may not have taken this.")
            if wait > LONGEST_WAIT_SECONDS or attempt == TRIES - 1:
                break
            pause(wait)
        raise ServiceError(f"{self._label} {trouble or 'refused a new token'}.")

    def _read(self, reply: httpx.Response, writes: bool) -> Json:
        try:
            found = _decode(reply.content or b"{}")
        except msgspec.DecodeError:
            found = None
        if isinstance(found, list):
            found = {"items": found}
        # QuickBooks can send a fault under 200.
        fault = self._fault(found) if isinstance(found, dict) else None
        if reply.is_success and not fault:
            if isinstance(found, dict):
                return found
            raise (MaybeDone if writes else ServiceError)(f"{self._label} sent a reply that is not JSON.")
        code, words = fault or ("", f"{reply.status_code} {reply.reason_phrase}")
        if reply.status_code == 401:
            raise SignedOut(f"{self._label} does not accept the credentials. Connect it again.")
        raise Refused(f"{self._label} said: {words[:500]}", code, reply.status_code)


def _about(seconds: int) -> str:
    minutes = math.ceil(seconds / 60)
    return f"about {minutes} minutes" if minutes < 120 else f"about {math.ceil(minutes / 60)} hours"


def pages(fetch: Callable[[Token | None], tuple[list[Any], Token | None]]) -> list[Any]:
    """Every row. `fetch` gives a page and the token of the next, or None after the last. A page may be empty."""
    for _ in range(MOST_RESTARTS):
        try:
            return list(_walk(fetch))
        except PagesShifted:
            continue
    raise ServiceError("The list kept changing while it was being read.")


def _walk(fetch: Callable[[Token | None], tuple[list[Any], Token | None]]) -> Iterator[Any]:
    token, idle = None, 0
    for _ in range(MOST_PAGES):
        rows, following = fetch(token)
        yield from rows
        if following is None:
            return
        idle, token = idle + 1 if following == token else 0, following
        if idle == MOST_IDLE_PAGES:
            break
    raise ServiceError("The list did not come to an end.")


def offset_pages(fetch: Callable[[int], list[Json]], size: int, key: Callable[[Json], Hashable]) -> list[Json]:
    """Each page starts on the last row of the one before. If that row is not there, one was missed."""
    seen: dict[Hashable, Json] = {}

    def page(offset: int | None) -> tuple[list[Json], int | None]:
        rows = fetch(offset or 0)
        if offset is None:
            seen.clear()
        elif not rows or key(rows[0]) not in seen:
            raise PagesShifted
        seen.update((key(row), row) for row in rows)
        return [], (offset or 0) + size - 1 if len(rows) >= size else None

    pages(page)
    return list(seen.values())
