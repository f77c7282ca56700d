"""Joining the rankings of several retrievers into one."""

import math
from collections.abc import Iterable, Mapping, Sequence
from itertools import pairwise
from numbers import Integral, Real
from typing import Any, NamedTuple

from senseir.errors import UsageError
from senseir.search.results.results import Results

METHODS = ("rank", "score")
RANK_CONSTANT = 60  # Cormack, Clarke and Büttcher 2009

_REMEDY = "Give each ranking as search results, or as a list of (id, score)."


class FusedHit(NamedTuple):
    id: str
    score: float


def _id(value: object) -> str:
    """Return an id as a string. An object such as another library's document gives its `id` attribute."""
    value = getattr(value, "id", value)
    if not isinstance(value, str | Integral):
        raise UsageError(f"An id is a string or a whole number, not {type(value).__name__}. {_REMEDY}")
    return str(value)


def _pair(hit: Any) -> tuple[str, float | None]:
    if isinstance(hit, tuple | list) and len(hit) == 2:
        key, score = hit
    else:
        key, score = hit, getattr(hit, "score", None)
    if score is not None and not (isinstance(score, Real) and math.isfinite(score)):
        raise UsageError(f"The score of {_id(key)!r} is {score!r:.40}, not a finite number. {_REMEDY}")
    return _id(key), None if score is None else float(score)


def _best_first(ranking: Any) -> dict[str, float | None]:
    """Return each id's score, in the order of rank. A repeated id keeps its first rank."""
    if isinstance(ranking, str | bytes) or not isinstance(ranking, Iterable):
        raise UsageError(f"A ranking cannot be of type {type(ranking).__name__}. {_REMEDY}")
    if isinstance(ranking, Results):
        return dict(zip(ranking.run_ids, ranking.scores, strict=True))
    pairs = [*map(_pair, ranking.items() if isinstance(ranking, Mapping) else ranking)]
    scores = [score for _, score in pairs if score is not None]
    are_distances = not isinstance(ranking, Mapping) and all(a <= b for a, b in pairwise(scores))
    if len(scores) == len(pairs) and not are_distances:
        pairs.sort(key=lambda pair: -(pair[1] or 0))
    first: dict[str, float | None] = {}
    for key, score in pairs:
        first.setdefault(key, score)
    return first


def normalised(scores: Sequence[float]) -> list[float]:
    """Scale scores that are in order of rank, so that the first is 1 and the last is 0. Equals are all 1."""
    return [
        (score - scores[-1]) / (scores[0] - scores[-1]) if scores[0] != scores[-1] else 1 for score in scores
    ]


def _points(ranking: Mapping[str, float | None], method: str, rank_constant: float) -> list[float]:
    if method == "rank":
        return [1 / (rank_constant + rank) for rank in range(1, len(ranking) + 1)]
    scores = [score for score in ranking.values() if score is not None]
    if len(scores) < len(ranking):
        raise UsageError('A ranking has ids without scores. Give (id, score) pairs, or use method="rank".')
    return normalised(scores)


def fuse(
    rankings: Iterable[Any],
    k: int | None = None,
    *,
    method: str = "rank",
    weights: Sequence[float] | None = None,
    rank_constant: float = RANK_CONSTANT,
) -> list[FusedHit]:
    """Return the best k of several rankings' hits, or all, as (id, score).

    A ranking is search results, {id: score}, or a list of (id, score), best first; scores that rise are read
    as distances. The method "rank" sums 1 / (rank_constant + rank), and "score" sums the scores after scaling
    each ranking's from 0 to 1. Ties keep the order in which the hits first appear.
    """
    if method not in METHODS:
        raise UsageError(f"Unknown method {method!r}. Choose from: {', '.join(METHODS)}.")
    if isinstance(rankings, Results | Mapping | str):
        raise UsageError("Give a list of rankings, even if there is only one.")
    listed = [*map(_best_first, rankings)]
    weights = [1] * len(listed) if weights is None else weights
    if len(weights) != len(listed):
        raise UsageError(f"There are {len(listed)} rankings and {len(weights)} weights. Give one for each.")
    for value in (*weights, rank_constant, k or 0):
        if not (isinstance(value, Real) and 0 <= float(value) < math.inf):
            raise UsageError(f"k, the weights and the rank constant must be 0 or more, not {value!r}.")
    totals: dict[str, float] = {}
    for ranking, weight in zip(listed, weights, strict=True):
        for key, points in zip(ranking, _points(ranking, method, rank_constant), strict=True):
            totals[key] = totals.get(key, 0.0) + weight * points
    return [FusedHit(*hit) for hit in sorted(totals.items(), key=lambda hit: -hit[1])[:k]]
