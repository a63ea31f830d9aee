"""Who is calling, and whether their role allows the route. It runs before the body is read."""

import hmac
from typing import Any

from anyio import to_thread
from litestar.connection import ASGIConnection
from litestar.datastructures import Cookie
from litestar.handlers import BaseRouteHandler
from litestar.openapi.spec import Reference, SecurityScheme

from settle.core.errors import Forbidden, Unauthenticated
from settle.core.people import Caller
from settle.runtime import settings
from settle.services import people, sessions

Connection = ASGIConnection[Any, Any, Any, Any]
COOKIE, CSRF_HEADER = "settle_session", "X-CSRF-Token"
SCHEMES: dict[str, SecurityScheme | Reference] = {
    "token": SecurityScheme(
        type="http", scheme="bearer", description="An API token, from `POST /v1/tokens` or `settle user add`."
    ),
    "session": SecurityScheme(
        type="apiKey",
        security_scheme_in="cookie",
        name=COOKIE,
        description=f"The web app's session. A write also needs `csrf_token` from `GET /v1/me` as `{CSRF_HEADER}`.",
    ),
}
SECURITY: list[dict[str, list[str]]] = [{"token": []}, {"session": []}]
_READS = ("GET", "HEAD", "OPTIONS")


def identify(connection: Connection) -> Caller:
    """A stream that stays open asks again now and then, so that it ends when its caller's access does."""
    database = connection.app.state.database
    scheme, _, token = connection.headers.get("Authorization", "").partition(" ")
    if scheme.lower() == "bearer":
        return people.authenticate(database, token.strip())
    if not (secret := connection.cookies.get(COOKIE)):
        raise Unauthenticated("Send a token as `Authorization: Bearer TOKEN`, or sign in.")
    caller = sessions.authenticate(database, secret)
    sent = connection.headers.get(CSRF_HEADER, "").encode()
    expected = sessions.csrf_token(secret, caller).encode()
    if connection.scope.get("method") not in _READS and not hmac.compare_digest(sent, expected):
        raise Forbidden(
            "This page is out of date, perhaps because you switched organisation in another tab. Reload it."
        )
    return caller


async def guard(connection: Connection, handler: BaseRouteHandler) -> None:
    caller = await to_thread.run_sync(identify, connection)
    connection.state.caller = caller
    connection.app.state.rate_limit.take(caller.member.id)
    if needs := handler.opt["needs"]:
        caller.require(needs)


def same_site(connection: Connection, handler: BaseRouteHandler) -> None:
    """Before there is a session there is no CSRF token, so a browser's own word on who sent the request serves."""
    site, origin = connection.headers.get("Sec-Fetch-Site"), connection.headers.get("Origin")
    ours = (None, settings.public_url(), f"{connection.url.scheme}://{connection.headers.get('Host')}")
    if connection.scope.get("method") not in _READS and (site != "same-origin" if site else origin not in ours):
        raise Forbidden("Another site cannot sign you in or out.")


def over_tls(connection: Connection) -> bool:
    return connection.scope["scheme"] == "https" or settings.public_url().startswith("https:")


def cookie(connection: Connection, value: str | None, name: str = COOKIE) -> Cookie:
    """With no value, it takes the cookie away."""
    lasts = None if value else 0
    return Cookie(name, value=value or "", max_age=lasts, httponly=True, secure=over_tls(connection), samesite="lax")


def address(connection: Connection) -> str:
    return connection.client.host if connection.client else ""
