"""A short way to the answer for an ordinary search.

FastAPI's routing, its dependency solver and the change to a worker thread together cost more than such a
search. This middleware answers it on the event loop, with the same parameters and the same function.
"""

from typing import Any
from urllib.parse import parse_qsl

from pydantic import ValidationError
from starlette.types import ASGIApp, Receive, Scope, Send

from senseir.errors import SenseirError
from senseir.web.answers import Json
from senseir.web.api.parameters import Search

# The event loop answers nobody else meanwhile, so whatever may take long goes the ordinary way.
_QUICK_PARAMETERS = {"q", "k", "offset", "mode"}
_LONGEST_QUERY_STRING = 400
_DEEPEST = 50


def _quick_answer(scope: Scope) -> dict[str, Any] | None:
    if len(scope["query_string"]) > _LONGEST_QUERY_STRING:
        return None
    given = dict(parse_qsl(scope["query_string"].decode("latin-1"), keep_blank_values=True))
    if not given.get("q") or not given.keys() <= _QUICK_PARAMETERS:
        return None
    try:
        asked = Search.model_validate(given)
        return (
            asked.results(scope["app"].state.latest()).to_json()
            if asked.k + asked.offset <= _DEEPEST
            else None
        )
    except (ValidationError, SenseirError):
        return None  # the ordinary way meets the same error, and puts it into words


def with_quick_searches(app: ASGIApp) -> ASGIApp:
    async def respond(scope: Scope, receive: Receive, send: Send) -> None:
        is_search = scope.get("path") == "/api/search" and scope.get("method") == "GET"
        answer = _quick_answer(scope) if is_search else None
        await (app if answer is None else Json(answer))(scope, receive, send)

    return respond
