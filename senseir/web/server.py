"""Listening on a port."""

import gc
import os
import socket
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial
from ipaddress import ip_address
from pathlib import Path
from typing import Any

import uvicorn
from fastapi import FastAPI
from uvicorn.protocols.http.httptools_impl import HttpToolsProtocol
from uvicorn.supervisors import Multiprocess

from senseir.errors import UsageError
from senseir.index import Index
from senseir.search.rerankers import load_reranker
from senseir.web.api.parameters import MAX_ADDRESS_BYTES, Choices, Search
from senseir.web.app import LOOPBACK_NAMES, create_app
from senseir.web.choices import sense_choices
from senseir.web.latest import ServedIndex

_SECONDS_TO_FINISH = 3  # for requests under way at Ctrl+C
_SECONDS_TO_ANSWER = 120  # before a worker counts as hung; loading a model takes a while


class _BoundedProtocol(HttpToolsProtocol):
    """httptools parses several times faster than h11, but has no limit on the size of headers."""

    _header_bytes = 0

    def data_received(self, data: bytes) -> None:
        self._header_bytes += len(data)
        super().data_received(data)
        if self._header_bytes > 2 * MAX_ADDRESS_BYTES and not self.transport.is_closing():
            self.send_400_response("The request's address and headers are too long.")

    def on_body(self, body: bytes) -> None:
        self._header_bytes = 0
        super().on_body(body)

    def on_message_complete(self) -> None:
        self._header_bytes = 0
        super().on_message_complete()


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
    # Connections inherit this. Without it, Nagle's algorithm delays each response's body by 40 ms.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def _in_url(host: str) -> str:
    return f"[{host}]" if ":" in host and "[" not in host else host


def accepted_hosts(host: str, address: str, names: Sequence[str]) -> list[str]:
    """Return the allowed Host headers. On a public address, any is allowed unless names are given."""
    for name in names:
        if not name or "/" in name or name.count(":") == 1 or "*" in name.removeprefix("*."):
            raise UsageError(
                f"--allow-host takes a name such as search.example.org, with no port, not {name!r}."
            )
    if not names and not ip_address(address).is_loopback:
        return ["*"]
    return [*LOOPBACK_NAMES, *map(_in_url, (host, address, *names))]


def _warm_up(index: ServedIndex) -> None:
    """Load the kernels and word lists now, so that the first visitor does not wait for them."""
    word = next((found.word for found in index.ambiguous_words(1)), "word")
    for query in (word, f'"{word} {word}" {word}* {word}qzx'):
        Search.model_validate({"q": query, "diversify": True}).results(index).to_json(explain=True)
    index.search(word, mode="expanded", as_you_type=True)
    index.complete(f"{word} s")
    sense_choices(index, Choices.model_validate({"q": word}))


def _worker_app(path: Path, hosts: Sequence[str], model: str | None, **options: Any) -> FastAPI:
    """Open the index in this process. All workers map the same files, so they share that memory."""
    app = create_app(Index.open(path), hosts, reranker=load_reranker(model) if model else None, **options)
    _warm_up(app.state.latest())
    return app


def run(
    path: Path, *, host: str, port: int, names: Sequence[str], workers: int, edit: bool, reranker: str | None,
    synonyms: str | None, announce: Callable[[str], None],
) -> None:  # fmt: skip
    """Serve until interrupted."""
    with _listen(host, port) as listener:
        address, port = listener.getsockname()[:2]
        if edit and (names or not ip_address(address).is_loopback):
            raise UsageError(
                "There is no login, so --edit serves only this machine. Leave out --host and --allow-host."
            )
        hosts = accepted_hosts(host, address, names)
        make_app = partial(_worker_app, path, hosts, reranker, edit=edit, synonyms=synonyms)
        app = make_app()  # before any worker, so that faults are reported, and kernels compiled, only once
        documents = len(app.state.latest())
        config = uvicorn.Config(
            app if workers == 1 else make_app,
            factory=workers > 1,
            workers=workers,
            http=_BoundedProtocol,
            ws="none",
            log_level="warning",
            access_log=False,  # queries are private
            server_header=False,
            timeout_graceful_shutdown=_SECONDS_TO_FINISH,
            timeout_worker_healthcheck=_SECONDS_TO_ANSWER,
        )
        if not ip_address(address).is_loopback:
            announce("Warning: there is no login, so whoever can reach this address can read every document.")
        shown = "localhost" if ip_address(address).is_unspecified else _in_url(address)
        announce(f"Serving {documents:,} documents at http://{shown}:{port}/ (Ctrl+C stops)")
        with suppress(KeyboardInterrupt):
            if workers == 1:
                uvicorn.Server(config).run([listener])
            else:
                del app  # or its files would stay on disk after later commits have replaced them
                gc.collect()
                Multiprocess(config, [listener]).run()
