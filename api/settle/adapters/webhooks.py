"""One try at one webhook, signed to the Standard Webhooks specification."""

import time
from collections.abc import Sequence
from datetime import UTC, datetime

import httpx
from standardwebhooks import Webhook

from settle.adapters.network import GuardedTransport
from settle.core.errors import Invalid
from settle.store.webhooks import DeliveryAttempt

TIMEOUT_SECONDS = 15
_SHORT_REPLY_BYTES = 4096


def client() -> httpx.Client:
    """A redirect counts as a failure, as the specification asks, and is never followed."""
    headers = {"User-Agent": "Settle", "Content-Type": "application/json"}
    return httpx.Client(transport=GuardedTransport(), timeout=TIMEOUT_SECONDS, headers=headers, trust_env=False)


def post(line: httpx.Client, url: str, secrets: Sequence[str], message_id: str, body: bytes) -> DeliveryAttempt:
    """What the receiver says is never kept, so that a webhook cannot be used to read a page."""
    now, started, code, error = datetime.now(UTC), time.monotonic(), None, None
    headers = {
        "webhook-id": message_id,
        "webhook-timestamp": str(int(now.timestamp())),
        "webhook-signature": " ".join(Webhook(secret).sign(message_id, now, body.decode()) for secret in secrets),
    }
    try:
        with line.stream("POST", url, content=body, headers=headers) as reply:
            code = reply.status_code
            if not reply.is_success:
                error = f"It answered {code}." + (" Redirects are not followed." if 300 <= code < 400 else "")
            # Reading a short reply to its end lets the next delivery use the same connection.
            for _ in reply.iter_raw():
                if reply.num_bytes_downloaded > _SHORT_REPLY_BYTES or time.monotonic() - started > TIMEOUT_SECONDS:
                    break
    except Invalid as refusal:
        error = str(refusal)
    except httpx.HTTPError as failure:
        if code is None:
            error = _in_words(failure)
    return DeliveryAttempt(at=now, status_code=code, error=error, milliseconds=int((time.monotonic() - started) * 1000))


def _in_words(failure: httpx.HTTPError) -> str:
    if isinstance(failure, httpx.TimeoutException):
        return f"It did not answer within {TIMEOUT_SECONDS} seconds."
    return f"It could not be reached: {failure}" if isinstance(failure, httpx.ConnectError) else "It broke off."
