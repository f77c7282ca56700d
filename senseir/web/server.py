"""Listening on a port."""

import os
import socket
from collections.abc import Callable, Sequence
from contextlib import suppress
from ipaddress import ip_address

import uvicorn

from senseir.errors import UsageError
from senseir.index import Index
from senseir.web.ambiguity import ambiguous_words
from senseir.web.app import LOOPBACK_NAMES, create_app
from senseir.web.choices import sense_choices
from senseir.web.parameters import MAX_ADDRESS_BYTES

_SECONDS_TO_FINISH = 3  # for requests under way at Ctrl+C


def _listen(host: str, port: int) -> socket.socket:
    try:
        family, _, _, _, address = socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)[0]
        listener = socket.create_server(address[:2], family=family)
    except (OSError, UnicodeError) as error:
        code = getattr(error, "errno", None) or 0
        reason = os.strerror(code) if code > 0 else "the name is unknown"
        raise OSError(
            f"Cannot listen on {host}, port {port}: {reason}. Choose another --port or --host."
        ) from error
    # Connections inherit this. Without it, each response's body waits 40 ms for its header's receipt.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def _in_url(host: str) -> str:
    return f"[{host}]" if ":" in host and "[" not in host else host


def accepted_hosts(host: str, address: str, names: Sequence[str]) -> list[str]:
    """Beyond loopback we cannot know the machine's names, so any will do unless some are given."""
    for name in names:
        if not name or "/" in name or name.count(":") == 1 or "*" in name.removeprefix("*."):
            raise UsageError(
                f"--allow-host takes a name such as search.example.org, with no port, not {name!r}."
            )
    if not names and not ip_address(address).is_loopback:
        return ["*"]
    return [*LOOPBACK_NAMES, *map(_in_url, (host, address, *names))]


def _warm_up(index: Index) -> None:
    """Load the kernels and word lists now, so that the first visitor does not wait for them."""
    word = next(iter(ambiguous_words(index.reader, 1)), "word")
    for query in (word, f'"{word} {word}" {word}* {word}qzx'):
        index.search(query, diversify=True).to_json(explain=True)
    index.search(word, mode="expanded")
    sense_choices(index, word, None, {})


def run(index: Index, host: str, port: int, names: Sequence[str], announce: Callable[[str], None]) -> None:
    """Serve until interrupted."""
    with _listen(host, port) as listener:
        address, port = listener.getsockname()[:2]
        app = create_app(index, accepted_hosts(host, address, names))
        documents = len(index)
        del index  # or its files would stay on disk after later commits have replaced them
        _warm_up(app.state.latest())
        if not ip_address(address).is_loopback:
            announce("Warning: there is no login, so whoever can reach this address can read every document.")
        shown = "localhost" if ip_address(address).is_unspecified else _in_url(address)
        announce(f"Serving {documents:,} documents at http://{shown}:{port}/ (Ctrl+C stops)")
        config = uvicorn.Config(
            app,
            log_level="warning",  # queries are private, so there is no access log
            server_header=False,
            ws="none",
            h11_max_incomplete_event_size=2 * MAX_ADDRESS_BYTES,
            timeout_graceful_shutdown=_SECONDS_TO_FINISH,
        )
        with suppress(KeyboardInterrupt):
            uvicorn.Server(config).run([listener])
