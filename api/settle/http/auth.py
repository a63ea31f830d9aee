"""Who is calling, and whether their role allows the route. It runs before the body is read."""

from typing import Any

from anyio import to_thread
from litestar.connection import ASGIConnection
from litestar.handlers import BaseRouteHandler
from litestar.openapi.spec import Reference, SecurityScheme

from settle.core.errors import Unauthenticated
from settle.services.people import authenticate

SCHEMES: dict[str, SecurityScheme | Reference] = {"token": SecurityScheme(type="http", scheme="bearer")}
SECURITY: list[dict[str, list[str]]] = [{"token": []}]


async def guard(connection: ASGIConnection[Any, Any, Any, Any], handler: BaseRouteHandler) -> None:
    scheme, _, secret = connection.headers.get("Authorization", "").partition(" ")
    if scheme.lower() != "bearer":
        raise Unauthenticated("Send a token as `Authorization: Bearer TOKEN`.")
    caller = await to_thread.run_sync(authenticate, connection.app.state.database, secret.strip())
    caller.require(handler.opt["needs"])
    connection.state.caller = caller
