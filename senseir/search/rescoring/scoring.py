"""From candidates to their new scores."""

from typing import NamedTuple

import numpy as np

from senseir.arrays import Floats, Longs
from senseir.compiled import leaf_kernel
from senseir.search.candidates import Candidates
from senseir.search.evidence import NAMED, RERANKER, RETRIEVAL, WEIGHTED
from senseir.search.reader import Reader
from senseir.search.request import Request
from senseir.search.rerankers import reranker_name
from senseir.search.rescoring import weights as stored
from senseir.search.rescoring.marked import marked_passages
from senseir.search.rescoring.measuring import LEADERS, Measured, measure
from senseir.search.rescoring.reranker import reranker_scores
from senseir.search.rescoring.weights import Weights, query_weights, switched_table, weighted_sum
from senseir.storage.snapshot import Snapshot


class Rescored(NamedTuple):
    """A row for each candidate, in their order, except where it says otherwise."""

    evidence: Floats
    passages: Longs
    traits: Floats  # by query
    weights: Floats  # by query and kind of evidence
    sums: Floats  # of the weighted evidence
    scores: Floats  # on the scale of retrieval's scores

    def of_query(self, query: int, rows: slice) -> "Rescored":
        own = slice(query, query + 1)
        return Rescored(
            self.evidence[rows], self.passages[rows], self.traits[own], self.weights[own], self.sums[rows],
            self.scores[rows],
        )  # fmt: skip


def reranker_is_evidence(snapshot: Snapshot, request: Request) -> bool:
    """Say whether the index was fitted with the request's reranker, and no reranker_weight overrides that."""
    options = request.options
    return (
        request.reranker is not None
        and options.rescores
        and options.reranker_weight is None
        and reranker_name(request.reranker) in stored.fitted(snapshot)
    )


def lifts_named(request: Request) -> bool:
    """Say whether a document whose title is the query ranks first. Marked documents turn this off."""
    return not request.relevant and "title" not in request.options.omitted


def weights_for(snapshot: Snapshot, request: Request) -> Weights:
    name = reranker_name(request.reranker) if reranker_is_evidence(snapshot, request) else ""
    return stored.fitted(snapshot).get(name) or stored.shipped()


def gather(
    reader: Reader, candidates: Candidates, request: Request, with_reranker: bool, leaders: int = LEADERS
) -> Measured:
    """Return all the evidence, relative to each query's first `leaders` candidates."""
    marked = marked_passages(reader, candidates.of_query(0).queries, request)[1] if request.relevant else None
    measured = measure(reader, candidates, request.options, marked, leaders)
    for query in range(len(candidates)) if with_reranker else ():
        rows = candidates.rows(query)
        first = slice(rows.start, min(rows.stop, rows.start + leaders))
        if rows.stop > rows.start and candidates.queries.texts[query].strip():
            given = reranker_scores(reader, candidates, query, measured.passages[first], request)
            measured.evidence[first, RERANKER] = (given - given.min()) / (np.ptp(given) or 1)
    return measured


@leaf_kernel
def _score(rescored: Rescored, table: Floats, retrieved: Floats, starts: Longs, is_lifting: bool) -> None:
    """Fill in the weights, the sums and the scores."""
    evidence, _, traits, weights, sums, scores = rescored
    for query in range(len(starts) - 1):
        first, end, own = starts[query], starts[query + 1], weights[query]
        query_weights(table, traits[query], own)
        best, highest = np.float32(0), np.float32(0)
        for hit in range(first, min(first + LEADERS, end)):
            best = max(best, retrieved[hit])
        for hit in range(first, end):
            sums[hit] = weighted_sum(evidence[hit], own)
            added = sums[hit] - evidence[hit, RETRIEVAL] * own[RETRIEVAL]
            scores[hit] = retrieved[hit] + best * max(added, 0) / own[RETRIEVAL]
            highest = max(highest, scores[hit] * (hit < first + LEADERS))
        for hit in range(first, end if is_lifting else 0):
            scores[hit] += highest * evidence[hit, NAMED]


def rescore(reader: Reader, candidates: Candidates, request: Request, leaders: int = LEADERS) -> Rescored:
    """Add the weighted evidence to retrieval's scores, and lift the documents whose title is the query."""
    snapshot, options = reader.snapshot, request.options
    evidence, passages, traits, _ = gather(
        reader, candidates, request, reranker_is_evidence(snapshot, request), leaders
    )
    sums, scores = np.empty(len(evidence), np.float32), np.empty(len(evidence), np.float32)
    rescored = Rescored(
        evidence, passages, traits, np.empty((len(traits), WEIGHTED), np.float32), sums, scores
    )
    table = switched_table(weights_for(snapshot, request), options)
    _score(rescored, table, candidates.scores, candidates.starts, lifts_named(request))
    return rescored
