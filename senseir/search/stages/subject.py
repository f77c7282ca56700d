"""Combined mode without clusters: the word space alone says which documents are on the query's subject.

It is the control for what clusters add.
"""

from dataclasses import dataclass, replace

import numpy as np

from senseir.search.candidates import Candidates, Trace
from senseir.search.reader import Reader
from senseir.search.request import Request
from senseir.search.results.explanation import Part
from senseir.search.stages.context.ranking import RESCORED
from senseir.search.stages.context.rescoring import Hits, Rescorer

STRENGTH = 1.5


def depth(request: Request) -> int:
    return max(request.k, RESCORED) if request.k else 0


def apply(reader: Reader, candidates: Candidates, request: Request) -> Candidates:
    """Multiply the first scores by exp(STRENGTH * the document's cosine with the query), if that is more."""
    hits = Hits.of(reader.snapshot, candidates)
    rescorer = Rescorer.of(reader.snapshot, request.options, candidates.queries)
    strength, orders, raised = STRENGTH * min(request.options.sense_weight, 1), [], hits.scores.copy()
    for query in range(len(candidates)):
        cosines = rescorer.of_query(query).measure(hits.of_query(query, RESCORED)).cosines
        scores = raised[candidates.rows(query)]
        scores[: len(cosines)] *= np.exp(strength * cosines.clip(0))
        orders.append((-scores).argsort(kind="stable"))
    ordered = [raised[candidates.rows(query)][order] for query, order in enumerate(orders)]
    return candidates.reordered(orders, ordered, _Gains(replace(hits, scores=raised - hits.scores)))


@dataclass(frozen=True)
class _Gains(Trace):
    gains: Hits

    def parts(self, query: int, address: int, passage: int, earlier: list[Part]) -> list[Part]:
        gains = self.gains.of_query(query, RESCORED)
        is_same = (gains.addresses == address) & (gains.passages is None or gains.passages == passage)
        found = gains.scores[is_same].tolist()
        return earlier + [
            Part("close to the query's subject", gain, kind="subject") for gain in found if gain
        ]
