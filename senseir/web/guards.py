"""What every request must pass, and what every response carries."""

from collections.abc import Sequence

from starlette.middleware import Middleware
from starlette.middleware.body_limit import RequestBodyLimitMiddleware
from starlette.middleware.trustedhost import TrustedHostMiddleware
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
    async def respond(scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                message["headers"] = [*message.get("headers", ()), *_RAW_HEADERS]
            await send(message)

        await app(scope, receive, send_with_headers)

    return respond


def _with_address_limit(app: ASGIApp) -> ASGIApp:
    async def respond(scope: Scope, receive: Receive, send: Send) -> None:
        if len(scope.get("path", "")) + len(scope.get("query_string", b"")) > MAX_ADDRESS_BYTES:
            message = f"The address is longer than {MAX_ADDRESS_BYTES:,} bytes. Shorten it."
            await refusal(414, message)(scope, receive, send)
        else:
            await app(scope, receive, send)

    return respond


def guards(hosts: Sequence[str]) -> list[Middleware]:
    """Outermost first. The Host check stops a web page whose own name has been pointed at this machine."""
    return [
        Middleware(_with_headers),
        Middleware(TrustedHostMiddleware, allowed_hosts=hosts, www_redirect=False),
        Middleware(_with_address_limit),
        Middleware(RequestBodyLimitMiddleware, max_body_size=MAX_BODY_BYTES),
    ]
