"""How likely a hit is to answer its query, on one scale for all queries.

It is the product of two logistic regressions: that the collection can answer the query at all, and that this
hit then does.
"""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np

from senseir.arrays import Doubles, Floats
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
_COLUMNS = [*_SIGNS.values()]
_FROM_EXCERPT = np.array(
    [[*_SIGNS].index(sign) for sign in ("letter coverage", "passage", "window", "cosine")]
)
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
        """Take what `features` returns."""
        return logistic(query @ self.answerable) * logistic(hits @ self.relevant)


def logistic(log_odds: Doubles) -> Doubles:
    chances: Doubles = 0.5 + 0.5 * np.tanh(log_odds / 2)  # which cannot overflow
    return chances


def features(evidence: Floats, sums: Floats, traits: Floats, leaders: int) -> tuple[Doubles, Doubles]:
    """Describe one query, and each of its candidates. `sums` is their weighted evidence."""
    signs, first = evidence[:, _COLUMNS], sums[:leaders]
    # A hit that matches by a wildcard, a synonym or another field has no typed word in its excerpt.
    unread = np.flatnonzero(evidence[:, column.WINDOW] == 0)
    signs[np.ix_(unread, _FROM_EXCERPT)] = evidence[unread, column.COVERAGE, None]
    best = signs[(-first).argsort(kind="stable")[:_BEST_HITS]]
    query = np.concatenate([[1], best.mean(axis=0), best.max(axis=0), traits], dtype=np.float64)
    hits = np.ones((len(sums), len(HIT_FEATURES)))
    # The weights are fitted so that a softmax of the sums gives each leader's chance to be the answer.
    hits[:, 1] = np.minimum(sums - np.logaddexp.reduce(first), 0)
    hits[:, 2 : -len(traits)], hits[:, -len(traits) :] = signs, traits
    return query, hits
