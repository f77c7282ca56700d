"""Context mode: rescore the first candidates from their tokens.

The first 20 hits are chosen from the leaders. Each later tier of ranks is chosen from more candidates and
leaves the earlier tiers unchanged, so a short list is a prefix of a longer one.
"""

from dataclasses import dataclass

import numpy as np

from senseir.arrays import Floats, Longs
from senseir.compiled import kernel
from senseir.search.candidates import Candidates, Trace
from senseir.search.evidence import EVIDENCE, NAMED, RETRIEVAL, WEIGHTED
from senseir.search.reader import Reader
from senseir.search.request import Request
from senseir.search.rescoring.measuring import LEADERS
from senseir.search.rescoring.scoring import Rescored, lifts_named, reranker_is_evidence, rescore
from senseir.search.results.explanation import Part
from senseir.search.scoring.selection import sort_best, sort_key

TIERS = ((20, LEADERS), (100, 128), (1_000, 1_000))
"""Pairs of a rank, and the number of candidates from which the hits down to that rank are chosen."""


def _rescored_depth(hits: int) -> int:
    for rank, candidates in TIERS:
        if hits <= rank:
            return candidates
    return TIERS[-1][1]


def candidates_for(hits: int) -> int:
    return max(hits, _rescored_depth(hits)) if hits else 0


def apply(reader: Reader, candidates: Candidates, request: Request, k: int) -> Candidates:
    if not len(candidates.addresses):
        return candidates
    first, rows = candidates.first(_rescored_depth(k))
    rescored = rescore(reader, first, request)
    scores, passages = rescored.scores, rescored.passages
    if first is not candidates:
        scores, passages = candidates.scores.copy(), candidates.chosen_passages()
        scores[rows], passages[rows] = rescored.scores, rescored.passages
    order, scores = _rank(scores, candidates.starts, TIERS)
    # A batch's evidence would take kilobytes a query, so it is kept only if a reranker's is among it.
    known = {0: rescored} if len(candidates) == 1 else {}
    if not known and reranker_is_evidence(reader.snapshot, request):
        known = {query: rescored.of_query(query, first.rows(query)) for query in range(len(first))}
    traces = (*candidates.traces, Rescoring(reader, request, first, known))
    ranked = Candidates(
        candidates.queries, candidates.addresses[order], scores, candidates.starts, passages[order], traces
    )
    return ranked.explained("kept below the first hits", "tier")


@kernel
def _rank(scores: Floats, starts: Longs, tiers: tuple[tuple[int, int], ...]) -> tuple[Longs, Floats]:
    """Return the rows in their new order, and their scores. A tier is scaled to stay below the one before."""
    order, keys, stack = np.arange(len(scores)), np.empty(len(scores), np.int64), np.empty(128, np.int64)
    ranked = np.empty(len(scores), np.float32)
    for query in range(len(starts) - 1):
        first, end, settled = starts[query], starts[query + 1], starts[query]
        for tier in range(len(tiers) + 1):
            last, pool = end, end
            if tier < len(tiers):
                last, pool = min(first + tiers[tier][0], end), min(first + tiers[tier][1], end)
            for place in range(settled, pool):
                keys[place] = sort_key(scores[order[place]], end - order[place])
            sort_best(keys[settled:pool], order[settled:pool], pool - settled, stack)
            ceiling = ranked[settled - 1] if settled > first else np.float32(np.inf)
            for place in range(settled, last):
                ranked[place] = min(scores[order[place]] * min(ceiling / scores[order[settled]], 1), ceiling)
            settled = last
    return order, ranked


@dataclass
class Rescoring(Trace):
    reader: Reader
    request: Request
    candidates: Candidates  # those that were rescored, before it
    known: dict[int, Rescored]  # by query. The others are rescored again on request

    def of_query(self, query: int) -> tuple[Candidates, Rescored]:
        own = self.candidates.of_query(query)
        if query not in self.known:
            self.known[query] = rescore(self.reader, own, self.request)
        return own, self.known[query]

    def parts(self, query: int, address: int, passage: int, earlier: list[Part]) -> list[Part]:
        own, rescored = self.of_query(query)
        if (row := own.row_of(0, address, passage)) is None:
            return earlier
        weights = rescored.weights[0] * (own.scores[:LEADERS].max() / rescored.weights[0, RETRIEVAL])
        scores = (rescored.evidence[row, :WEIGHTED] * weights).tolist()[1:]
        kinds = zip(EVIDENCE.items(), scores, strict=True)
        parts = [Part(text, score, kind=kind) for (kind, text), score in kinds if score]
        if rescored.evidence[row, NAMED] and lifts_named(self.request):
            lift = float(rescored.scores[row] - own.scores[row]) - sum(scores)
            parts.append(Part("its title is the query", lift, kind="named"))
        return earlier + parts
