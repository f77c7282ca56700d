"""The application: the API, the page's files, and errors as JSON."""

import logging
import mimetypes
from collections.abc import Sequence
from importlib.metadata import version
from pathlib import Path

from fastapi import FastAPI, Request
from fastapi.exceptions import RequestValidationError
from starlette.exceptions import HTTPException
from starlette.responses import FileResponse, HTMLResponse, Response
from starlette.staticfiles import StaticFiles

from senseir.errors import DataError, StorageError, UsageError
from senseir.index import Index
from senseir.search.query.synonyms import SynonymSource
from senseir.search.rerankers import Reranker
from senseir.web.answers import Json, refusal
from senseir.web.api import collection, edits, searching, words
from senseir.web.guards import guards
from senseir.web.latest import LatestCommit, ServedIndex

LOOPBACK_NAMES = ("localhost", "127.0.0.1", "[::1]")

_STATIC = Path(__file__).with_name("static")
# All are at one level, so that links can be relative.
_PAGES = ("/", "/compare", "/concordance", "/word", "/words", "/document", "/docs")


async def _page(request: Request) -> FileResponse:
    return FileResponse(_STATIC / "index.html")


async def _not_found(request: Request, error: HTTPException) -> Response:
    """Answer in JSON under /api/, and elsewhere with a page whose relative links lead to the root."""
    path = request.url.path.removeprefix(request.scope.get("root_path", ""))
    if path.startswith("/api/"):
        return refusal(404, error.detail)
    root = "../" * (path.count("/") - 1) or "./"
    return HTMLResponse((_STATIC / "missing.html").read_text("utf-8").replace('"./', f'"{root}'), 404)


async def _invalid(request: Request, error: RequestValidationError) -> Json:
    if any(fault["type"] == "json_invalid" or fault["loc"] == ("body",) for fault in error.errors()):
        return refusal(422, "The body must be a JSON object, sent with Content-Type: application/json.")
    faults = (
        f"{'.'.join(map(str, fault['loc'][1:] or fault['loc']))}: "
        + ("There is no such parameter" if fault["type"] == "extra_forbidden" else fault["msg"])
        for fault in error.errors()[:5]
    )
    return refusal(422, f"{'. '.join(faults)}.")


async def _refused(request: Request, error: Exception) -> Json:
    return refusal(400, str(error))


async def _unreadable(request: Request, error: Exception) -> Json:
    logging.getLogger("uvicorn.error").error("%s", error)  # it names paths, which visitors need not see
    return refusal(503, "The index cannot be read. The server's log says why.")


def create_app(
    index: Index,
    hosts: Sequence[str] = LOOPBACK_NAMES,
    *,
    edit: bool = False,
    reranker: Reranker | None = None,
    synonyms: SynonymSource | None = None,
) -> FastAPI:
    """Return an ASGI application that follows the index's commits, and answers requests for these hosts.

    `edit` lets visitors on this machine edit senses. `reranker` and `synonyms` go to Index.search.
    """
    app = FastAPI(
        title="senseir",
        version=version("senseir"),
        description="Search, senses, tagging and documents. Offsets count Unicode code points.",
        docs_url=None,  # FastAPI's own pages load their scripts from another site
        redoc_url=None,
        telemetry={"tracing": False, "metrics": False, "logs": False},  # queries are private
        middleware=guards(hosts),
        exception_handlers={
            404: _not_found,
            RequestValidationError: _invalid,
            UsageError: _refused,
            DataError: _refused,
            StorageError: _unreadable,
        },
    )
    app.state.latest = LatestCommit(ServedIndex(index.snapshot, edit, reranker, synonyms))
    for module in (searching, words, collection, *([edits] if edit else [])):
        app.routes.extend(
            module.router.routes
        )  # include_router() would add a level to each request's routing
    for path in _PAGES:
        app.add_route(path, _page, include_in_schema=False)
    # Windows' registry may say text/plain, which browsers refuse.
    mimetypes.add_type("text/javascript", ".js")
    app.mount("/static", StaticFiles(directory=_STATIC))
    return app
