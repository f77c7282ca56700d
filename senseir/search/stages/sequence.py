"""Which stages a search runs, and in what order."""

from collections.abc import Callable
from functools import cache
from importlib import import_module
from typing import Protocol, cast

from senseir.search.candidates import Candidates
from senseir.search.reader import Reader
from senseir.search.request import Request


class Stage(Protocol):
    """A module in this folder. `request.k` is the number of hits that the next stage needs."""

    def depth(self, request: Request) -> int:
        """Return how many candidates it needs for each query."""

    def apply(self, reader: Reader, candidates: Candidates, request: Request) -> Candidates:
        """Return the best `request.k` hits or more. A shorter list must be the start of a longer one."""


_WHEN: dict[str, Callable[[Request], object]] = {
    "expansion": lambda request: request.options.mode == "expanded",
    "titles": lambda request: request.options.mode == "context" and request.options.rescores,
    "passages": lambda request: request.options.unit == "passage",
    "rescoring": lambda request: request.options.rescores,
    "reranking": lambda request: request.reranker is not None,
    "confidence": lambda request: request.options.min_confidence > 0,
    "boosting": lambda request: request.boost is not None,
    "diversity": lambda request: request.options.diversify,
    "as_typed": lambda request: request.correct and request.options.unit == "document",
    "sorting": lambda request: request.sort is not None,
    "collapsing": lambda request: request.collapse is not None,
}


@cache
def _load(name: str) -> Stage:
    """Only the stages in use are imported, which keeps a command's start short."""
    return cast(Stage, import_module(f"senseir.search.stages.{name}"))


def plan(request: Request) -> tuple[int, list[tuple[Stage, Request]]]:
    """Return the depth of retrieval, and each stage with the request that it must meet."""
    stages: list[tuple[Stage, Request]] = []
    for name, is_wanted in reversed(_WHEN.items()):
        if is_wanted(request):
            stage = _load(name)
            stages.insert(0, (stage, request))
            if (depth := stage.depth(request)) != request.k:
                request = request._replace(k=depth)
    return request.k, stages
