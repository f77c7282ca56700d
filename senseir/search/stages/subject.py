"""Combined mode without clusters: the word space alone says which documents are on the query's subject.

It is the control for what clusters add.
"""

from dataclasses import dataclass

import numpy as np

from senseir.search.candidates import Candidates, Trace
from senseir.search.evidence import EVIDENCE, SUBJECT
from senseir.search.reader import Reader
from senseir.search.request import Request
from senseir.search.results.explanation import Part
from senseir.search.stages.context.ranking import RESCORED
from senseir.search.stages.context.rescoring import Hits, Rescorer

STRENGTH = 1.0


def depth(request: Request) -> int:
    return max(request.k, RESCORED)


def apply(reader: Reader, candidates: Candidates, request: Request) -> Candidates:
    """Multiply each score by exp(STRENGTH * the document's cosine with the query)."""
    rescorer = Rescorer.of(reader.snapshot, request.options, candidates.queries)
    hits = Hits.of(candidates)
    strength = STRENGTH * min(request.options.sense_weight, 1) * ("subject" not in request.options.omitted)
    orders, scores = [], []
    for query in range(len(candidates)):
        cosines = rescorer.of_query(query).measure(hits.of_query(query, RESCORED)).evidence[:, SUBJECT]
        raised = candidates.scores[candidates.rows(query)].copy()
        raised[: len(cosines)] *= np.exp(strength * cosines)
        orders.append((-raised).argsort(kind="stable"))
        scores.append(raised[orders[-1]])
    reordered = candidates.reordered(orders, scores, trace := _Raised([]))
    trace.hits.append(Hits(reordered.addresses, reordered.scores, reordered.starts, reordered.passages))
    return reordered


@dataclass(frozen=True)
class _Raised(Trace):
    hits: list[Hits]

    def parts(self, query: int, address: int, passage: int, earlier: list[Part]) -> list[Part]:
        hits = self.hits[0].of_query(query, RESCORED)
        is_same = (hits.addresses == address) & (hits.passages is None or hits.passages == passage)
        gains = hits.scores[is_same] - sum(part.score for part in earlier)
        return earlier + [Part(EVIDENCE["subject"], gain, kind="subject") for gain in gains.tolist()]
