"""How likely a hit is to answer its query, on one scale for all queries.

It is the product of two logistic regressions: that the collection can answer the query at all, and that this
hit then does.
"""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np

from senseir.arrays import Doubles, Floats
from senseir.compiled import kernel
from senseir.search import evidence as column

_SIGNS = {
    "coverage": column.COVERAGE,
    "letter coverage": column.LETTER_COVERAGE,
    "passage": column.PASSAGE,
    "window": column.WINDOW,
    "phrase": column.PHRASE,
    "title": column.TITLE,
    "cosine": column.COSINE,
}
_COLUMNS = tuple(_SIGNS.values())
_FROM_EXCERPT = (column.LETTER_COVERAGE, column.PASSAGE, column.WINDOW, column.COSINE)
_BEST_HITS = 5  # whose mean says whether the collection has the query's subject

QUERY_FEATURES = ("constant", *_SIGNS, *(f"best {sign}" for sign in _SIGNS), *column.TRAITS)
HIT_FEATURES = ("constant", "log share", *_SIGNS, *column.TRAITS)


class Calibration(NamedTuple):
    answerable: Doubles  # a weight for each of QUERY_FEATURES
    relevant: Doubles  # and for each of HIT_FEATURES

    @classmethod
    def from_json(cls, stored: Mapping[str, Any]) -> "Calibration":
        return cls(
            np.array([float(stored["answerable"][name]) for name in QUERY_FEATURES]),
            np.array([float(stored["relevant"][name]) for name in HIT_FEATURES]),
        )

    def to_json(self) -> dict[str, dict[str, float]]:
        return {
            "answerable": dict(zip(QUERY_FEATURES, self.answerable.round(4).tolist(), strict=True)),
            "relevant": dict(zip(HIT_FEATURES, self.relevant.round(4).tolist(), strict=True)),
        }

    def confidences(self, query: Doubles, hits: Doubles) -> Doubles:
        """Return each hit's confidence, given the query's and the hits' arrays from `features`."""
        return logistic(query @ self.answerable) * logistic(hits @ self.relevant)


def logistic(log_odds: Doubles) -> Doubles:
    chances: Doubles = 0.5 + 0.5 * np.tanh(log_odds / 2)  # which cannot overflow
    return chances


@kernel
def features(evidence: Floats, sums: Floats, traits: Floats, leaders: int) -> tuple[Doubles, Doubles]:
    """Return the features of one query and of each candidate. `sums` is their weighted evidence."""
    signs, top, total = len(_COLUMNS), -np.inf, 0.0
    for hit in range(leaders):
        top = max(top, sums[hit])
    for hit in range(leaders):
        total += np.exp(sums[hit] - top)
    hits = np.empty((len(sums), 2 + signs + len(traits)))
    for hit in range(len(sums)):
        # The weights are fitted so that a softmax of the sums gives each leader's chance to be the answer.
        hits[hit, 0], hits[hit, 1] = 1, min(sums[hit] - top - np.log(total), 0)
        # A hit that matches by a wildcard, a synonym or another field has no typed word in its excerpt.
        is_unread = evidence[hit, column.WINDOW] == 0
        for sign, kind in enumerate(_COLUMNS):
            hits[hit, 2 + sign] = evidence[
                hit, column.COVERAGE if is_unread and kind in _FROM_EXCERPT else kind
            ]
        for trait in range(len(traits)):
            hits[hit, 2 + signs + trait] = traits[trait]

    query = np.zeros(1 + 2 * signs + len(traits))
    query[0] = 1
    for hit in range(leaders):
        rank = 0
        for other in range(leaders):
            rank += (sums[other] > sums[hit]) | (sums[other] == sums[hit]) & (other < hit)
        for sign in range(signs if rank < _BEST_HITS else 0):
            query[1 + sign] += hits[hit, 2 + sign] / min(leaders, _BEST_HITS)
            query[1 + signs + sign] = max(query[1 + signs + sign], hits[hit, 2 + sign])
    for trait in range(len(traits)):
        query[1 + 2 * signs + trait] = traits[trait]
    return query, hits
