"""What every request must pass, and what every response carries."""

from collections.abc import Sequence
from ipaddress import ip_address

from starlette.exceptions import HTTPException
from starlette.middleware import Middleware
from starlette.middleware.body_limit import RequestBodyLimitMiddleware
from starlette.middleware.trustedhost import TrustedHostMiddleware
from starlette.requests import Request
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from senseir.web.answers import refusal
from senseir.web.api.parameters import MAX_ADDRESS_BYTES, MAX_BODY_BYTES

_HEADERS = {
    # With no trusted types, the browser refuses to parse any string as markup, even for our own scripts.
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; "
        "form-action 'self'; base-uri 'none'; frame-ancestors 'none'; "
        "require-trusted-types-for 'script'; trusted-types 'none'"
    ),
    "Cross-Origin-Resource-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "no-referrer",
    "Cache-Control": "no-cache",  # a commit or an upgrade shows at once
}
_RAW_HEADERS = [(name.lower().encode(), value.encode()) for name, value in _HEADERS.items()]


def _with_headers(app: ASGIApp) -> ASGIApp:
    """Add the headers to every response, and refuse an address that is too long."""
    too_long = f"The address is longer than {MAX_ADDRESS_BYTES:,} bytes. Shorten it."

    async def respond(scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                message["headers"] = [*message.get("headers", ()), *_RAW_HEADERS]
            await send(message)

        fits = len(scope.get("path", "")) + len(scope.get("query_string", b"")) <= MAX_ADDRESS_BYTES
        await (app if fits else refusal(414, too_long))(scope, receive, send_with_headers)

    return respond


def guards(hosts: Sequence[str]) -> list[Middleware]:
    """Outermost first. The check of the Host header stops DNS rebinding."""
    return [
        Middleware(_with_headers),
        Middleware(TrustedHostMiddleware, allowed_hosts=hosts, www_redirect=False),
        Middleware(RequestBodyLimitMiddleware, max_body_size=MAX_BODY_BYTES),
    ]


def _is_loopback(address: str | None) -> bool:
    try:
        return address == "localhost" or ip_address(address or "").is_loopback
    except ValueError:
        return False


async def require_own_page(request: Request) -> None:
    """Admit an edit only from this machine, and in a browser only from our own page.

    A browser sends Origin with every POST, and lets another site send JSON only after a CORS preflight.
    """
    headers = request.headers
    is_relayed = any(name in ("forwarded", "via") or name.startswith("x-forwarded-") for name in headers)
    ends = (request.client and request.client.host, request.url.hostname)
    if is_relayed or not all(map(_is_loopback, ends)):
        raise HTTPException(403, "Senses can be edited only on the server's own machine, with no proxy.")
    own = f"{request.url.scheme}://{headers['host']}"
    if headers.get("origin", own) != own or headers.get("sec-fetch-site", "same-origin") != "same-origin":
        raise HTTPException(403, "Another site cannot edit senses.")
    if headers.get("content-type", "").partition(";")[0].strip().lower() != "application/json":
        raise HTTPException(415, "Send an edit with Content-Type: application/json.")
