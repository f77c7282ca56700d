"""Fitting a table of weights to judged lists, by smoothing nDCG@10 (Qin, Liu and Li 2010)."""

from typing import NamedTuple

import numpy as np
from scipy.optimize import minimize

from senseir.arrays import Doubles, Floats, Longs
from senseir.compiled import inner_kernel, vector_kernel
from senseir.fitting.lists import Lists
from senseir.search.evidence import WEIGHTED

_SHARPNESS = np.float32(3)  # of the sigmoid that stands in for "ranks above"
_LARGEST_EXPONENT, _STEP = 1.6, 4  # exponents are searched in larger steps than weights
_TRAIT_UNIT = 0.25  # not each trait's own spread, or one that hardly varies would get a huge exponent
_LEAST_RETRIEVAL = 0.05  # scores are in units of this weight, so it cannot be zero
_LEAST_SPREAD = 0.02  # evidence that hardly varies must not get a huge weight


class Restraint(NamedTuple):
    """What keeps a fit from following chance. A weight is in units of its evidence's spread."""

    weights: float  # the penalty for the square of a weight's change
    exponents: float  # the same for an exponent
    likelihood: float  # the part of the loss that is cross-entropy, which is convex and steadies the search


@inner_kernel
def _discount(rank: np.float32) -> tuple[np.float32, np.float32]:
    """Return DCG's discount, fading out after rank 10, and its slope."""
    inside = 1 / (1 + np.exp((rank - 11) / 3))
    value = inside / np.log2(1 + rank)
    return np.float32(value), np.float32(-value * ((1 - inside) / 3 + 1 / ((1 + rank) * np.log(1 + rank))))


@vector_kernel
def _loss(
    scores: Floats, gains: Floats, sizes: Longs, importance: Doubles, likelihood: float, pulls: Floats
) -> float:
    """Return the loss, and write its gradient by each score to `pulls`."""
    loss, odds, slopes = 0.0, np.empty(gains.shape[1], np.float32), np.empty(gains.shape[1], np.float32)
    for query in range(len(sizes)):
        size, total, partition, top = sizes[query], 0.0, 0.0, scores[query, 0]
        for hit in range(size):
            top, total = max(top, scores[query, hit]), total + gains[query, hit]
        for hit in range(size):
            odds[hit] = np.exp(max(_SHARPNESS * (scores[query, hit] - top), np.float32(-60)))
            partition += np.exp(scores[query, hit] - top)
        share = likelihood * importance[query] * np.sqrt(total)
        for hit in range(size):
            log_chance, wanted = scores[query, hit] - top - np.log(partition), gains[query, hit] / total
            pulls[query, hit], loss = (
                share * (np.exp(log_chance) - wanted),
                loss - share * wanted * log_chance,
            )
        for hit in range(size):
            if not gains[query, hit]:
                continue
            rank, total_pull = np.float32(0.5), np.float32(0)
            for other in range(size):
                above = odds[other] / (odds[other] + odds[hit])
                rank, slopes[other] = rank + above, _SHARPNESS * above * (np.float32(1) - above)
            (value, slope), worth = _discount(rank), np.float32(importance[query] * gains[query, hit])
            for other in range(size):
                pulls[query, other] -= worth * slope * slopes[other]
                total_pull += worth * slope * slopes[other]
            pulls[query, hit], loss = pulls[query, hit] + total_pull, loss - float(worth * value)
    return loss


def fit_table(lists: Lists, importance: Doubles, start: Floats, restraint: Restraint) -> Floats:
    """Return weights, none of them negative, that give a high nDCG@10 and stay near `start`.

    `importance` is each query's share of the mean.
    """
    has_answer = np.flatnonzero(lists.gains.any(axis=1))
    if not len(has_answer):
        return start
    lists, importance = lists.select(has_answer), importance[has_answer]
    evidence, shares = np.ascontiguousarray(lists.evidence[..., :WEIGHTED]), importance / importance.sum()
    means = evidence.sum(axis=1) / lists.sizes[:, None]
    variances = ((evidence**2).sum(axis=1) / lists.sizes[:, None] - means**2).clip(0)
    spreads, centre = np.sqrt(shares @ variances).clip(_LEAST_SPREAD), shares @ lists.traits
    traits, unit_of_gain = (lists.traits - centre) / _TRAIT_UNIT, importance / lists.ideals
    origin = np.append(
        start[:, 0] * np.exp(start[:, 1:] @ centre) * spreads, (start[:, 1:] * _TRAIT_UNIT).T / _STEP
    )
    penalties = np.where(np.arange(len(origin)) < WEIGHTED, restraint.weights, restraint.exponents * _STEP**2)

    def objective(flat: Doubles) -> tuple[float, Doubles]:
        factors = np.exp(traits @ flat[WEIGHTED:].reshape(-1, WEIGHTED) * _STEP) / spreads
        weights, pulls = (factors * flat[:WEIGHTED]).astype(np.float32), np.zeros_like(lists.gains)
        scores = (evidence @ weights[..., None])[..., 0]
        loss = _loss(scores, lists.gains, lists.sizes, unit_of_gain, restraint.likelihood, pulls)
        by_weight = (pulls[:, None] @ evidence)[:, 0]
        gradient = np.append((by_weight * factors).sum(axis=0), _STEP * traits.T @ (by_weight * weights))
        return loss + penalties @ (flat - origin) ** 2, gradient + 2 * penalties * (flat - origin)

    limit = _LARGEST_EXPONENT / _STEP
    bounds = [(_LEAST_RETRIEVAL, np.inf), *[(0, np.inf)] * (WEIGHTED - 1)]
    bounds += [(value - limit, value + limit) for value in origin[WEIGHTED:]]
    options = {"maxiter": 80, "ftol": 1e-6}
    best = minimize(objective, origin, jac=True, method="L-BFGS-B", bounds=bounds, options=options).x  # type: ignore[call-overload]
    exponents = best[WEIGHTED:].reshape(-1, WEIGHTED).T * _STEP / _TRAIT_UNIT
    return np.column_stack([best[:WEIGHTED] / spreads * np.exp(-exponents @ centre), exponents]).astype(
        np.float32
    )
