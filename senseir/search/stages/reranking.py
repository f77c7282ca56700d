"""Reordering the first hits by the scores that a user's reranker gives their best passages."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from senseir.arrays import Doubles, Floats, Longs
from senseir.search.candidates import NO_PASSAGE, Candidates, Change
from senseir.search.reader import Reader
from senseir.search.request import Request
from senseir.search.rerankers import EmbeddingModel
from senseir.search.rescoring.reranker import reranker_scores
from senseir.search.results.explanation import Part

_EMBEDDING_WEIGHT = 0.5  # a cosine misses exact names and numbers, so it is used together with our score


class _Reranked(NamedTuple):
    """One query's hits, best first."""

    addresses: Longs
    passages: Longs
    scores: Floats
    replaced: int  # how many of the first have the reranker's score in place of ours


@dataclass
class _Scores(Change):
    replaced: tuple[int, ...]  # by query

    def parts(self, query: int, address: int, passage: int, earlier: list[Part]) -> list[Part]:
        row = self.hits.row_of(query, address, passage)
        if row is not None and row - self.hits.starts[query] < self.replaced[query]:
            return [Part("the reranker's score", float(self.hits.scores[row]), kind=self.kind)]
        return super().parts(query, address, passage, earlier)


def apply(reader: Reader, candidates: Candidates, request: Request) -> Candidates:
    lists = [_rerank(reader, candidates, query, request) for query in range(len(candidates))]
    addresses, passages, scores, replaced = zip(*lists, strict=True)
    reranked = candidates.replaced(addresses, scores, passages)
    return reranked.traced(_Scores(reranked, "moved by the reranker", "reranker", replaced))


def _rerank(reader: Reader, candidates: Candidates, query: int, request: Request) -> _Reranked:
    rows, options, batch = candidates.rows(query), request.options, candidates.queries
    addresses, scores = candidates.addresses[rows], candidates.scores[rows].astype(np.float64)
    passages = (
        np.full(len(addresses), NO_PASSAGE)
        if candidates.passages is None
        else candidates.passages[rows].copy()
    )
    size = min(options.reranker_depth, len(addresses))
    if not size or not batch.texts[query].strip():  # more like a document, with no words to judge by
        return _Reranked(addresses, passages, candidates.scores[rows], 0)
    given = reranker_scores(reader, candidates, query, passages[:size], request)
    weight = options.reranker_weight
    if weight is None:
        weight = _EMBEDDING_WEIGHT if isinstance(request.reranker, EmbeddingModel) else 1
    is_mixed = weight < 1
    if is_mixed:
        scores[:size] = _mixed(scores[:size], given, weight)
    else:
        scores[size:] -= max(scores[size:].max(initial=-np.inf) - (given.min() - 1), 0)
        scores[:size] = given
    order = np.append((-scores[:size]).argsort(kind="stable"), np.arange(size, len(scores)))
    return _Reranked(
        addresses[order], passages[order], scores[order].astype(np.float32), 0 if is_mixed else size
    )


def _mixed(own: Doubles, given: Doubles, weight: float) -> Doubles:
    """Average the two scores, after bringing the reranker's into the range of our own."""
    if not np.ptp(given):
        return own
    spread = np.ptp(own) or own.max()  # ties are broken upwards, so that no hit falls below a later one
    mixed: Doubles = (1 - weight) * own + weight * (
        own.min() + spread * (given - given.min()) / np.ptp(given)
    )
    return mixed
