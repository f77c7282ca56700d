"""Which stages a search runs after retrieval, and in what order.

Each stage takes candidates and returns candidates. In each, a short list is the start of a longer one, so
the stages may rank more hits than the caller wants.
"""

from senseir.search.candidates import Candidates
from senseir.search.reader import Reader
from senseir.search.request import Request
from senseir.search.rescoring.measuring import LEADERS
from senseir.search.rescoring.scoring import reranker_is_evidence
from senseir.search.stages import (
    as_typed,
    boosting,
    collapsing,
    confidence,
    diversity,
    expansion,
    passages,
    reranking,
    rescoring,
    sorting,
    titles,
)


def _listed(request: Request) -> int:
    """Return how many hits must be listed before any are collapsed."""
    return collapsing.ROUND if request.collapse and request.k else request.k


def _ranked(request: Request) -> int:
    """Return how many hits must be ranked by relevance, for the stages that reorder them."""
    options, hits = request.options, _listed(request)
    if options.min_confidence:
        hits = confidence.ELIGIBLE
    elif not hits or request.sort is not None:
        return 0
    elif request.boost is not None:
        hits = max(hits, boosting.BOOSTED)
    return hits if request.reranker is None else max(hits, options.reranker_depth)


def _candidates(request: Request, ranked: int) -> int:
    return rescoring.candidates_for(ranked) if request.options.rescores else ranked


def _documents(request: Request, candidates: int) -> int:
    return passages.documents_for(candidates) if request.options.unit == "passage" else candidates


def retrieval_depth(request: Request) -> int:
    """Return how many documents retrieval must find for each query."""
    if request.options.mode == "expanded":  # which retrieves again
        return 0 if request.relevant else LEADERS
    return _documents(request, _candidates(request, _ranked(request)))


def run_stages(reader: Reader, hits: Candidates, request: Request) -> Candidates:
    options, ranked = request.options, _ranked(request)
    candidates = _candidates(request, ranked)
    if options.mode == "expanded":
        hits = expansion.apply(reader, hits, request, _documents(request, candidates))
    elif options.rescores and ranked:
        hits = titles.apply(reader, hits, request)
    if options.unit == "passage":
        hits = passages.apply(reader, hits, candidates)
    if options.rescores and ranked:
        hits = rescoring.apply(reader, hits, request, ranked)
        if ranked > diversity.BY_DEFAULT.kept and diversity.applies_by_default(request):
            hits = diversity.apply(reader, hits, request, diversity.BY_DEFAULT)
    if request.reranker is not None and ranked and not reranker_is_evidence(reader.snapshot, request):
        hits = reranking.apply(reader, hits, request)
    if options.min_confidence:
        hits = confidence.apply(reader, hits, request)
    if request.boost is not None:
        hits = boosting.apply(reader, hits, request)
    if options.diversify and ranked:
        hits = diversity.apply(reader, hits, request, diversity.ON_REQUEST)
    if request.correct and options.unit == "document":
        hits = as_typed.apply(reader, hits, request)
    if request.sort is not None:
        hits = sorting.apply(reader, hits, request, _listed(request))
    if request.collapse is not None:
        hits = collapsing.apply(reader, hits, request)
    return hits
