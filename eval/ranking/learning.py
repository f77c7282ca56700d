"""Fitting one table of weights to judged lists, by a smooth stand-in for nDCG (Qin, Liu and Li 2010)."""

from typing import NamedTuple

import numpy as np
from scipy.optimize import minimize

from senseir.arrays import Bools, Doubles, Floats, Longs
from senseir.compiled import vector_kernel

_SHARPNESS = np.float32(3)  # of the sigmoid that stands in for "ranks above"
_LIKELIHOOD = 0.1  # the part of the loss that is cross-entropy, which is convex and steadies the search
_WEIGHT_PENALTY, _EXPONENT_PENALTY = 0.006, 0.001
_LARGEST_EXPONENT, _STEP = 1.6, 4  # exponents are searched in larger steps than weights
_LEAST_RETRIEVAL = 0.05


class Lists(NamedTuple):
    """A row for each topic, padded to one length."""

    evidence: Floats  # (topic, hit, column)
    gains: Floats  # (topic, hit)
    sizes: Longs
    traits: Floats
    importance: Doubles  # what one unit of discounted gain is worth
    folds: Longs

    def select(self, topics: Bools) -> "Lists":
        return Lists(*(getattr(self, name)[topics] for name in self._fields))


@vector_kernel
def _loss(
    evidence: Floats, gains: Floats, sizes: Longs, importance: Doubles, cutoff: float, weights: Floats,
    gradient: Floats,
) -> float:  # fmt: skip
    """Return the loss, and add its gradient by each topic's weights."""
    loss, room = 0.0, np.empty((4, evidence.shape[1]), np.float32)
    scores, odds, slopes, pulls = room[0], room[1], room[2], room[3]
    for topic in range(len(sizes)):
        size, total = sizes[topic], gains[topic].sum()
        for hit in range(size):
            score = np.float32(0)
            for column in range(evidence.shape[2]):
                score += evidence[topic, hit, column] * weights[topic, column]
            scores[hit] = score
        scores[:size] -= scores[:size].max()
        partition, share = np.exp(scores[:size]).sum(), _LIKELIHOOD * importance[topic] * np.sqrt(total)
        for hit in range(size):
            odds[hit] = np.exp(max(_SHARPNESS * scores[hit], np.float32(-60)))
            pulls[hit] = share * (np.exp(scores[hit]) / partition - gains[topic, hit] / total)
            loss -= share * gains[topic, hit] / total * (scores[hit] - np.log(partition))
        for hit in range(size):
            if not gains[topic, hit]:
                continue
            rank, own = np.float32(0.5), odds[hit]
            for other in range(size):
                above = odds[other] / (odds[other] + own)
                rank, slopes[other] = rank + above, above * (np.float32(1) - above)
            inside = 1 / (1 + np.exp(min(float(rank - cutoff) / 3, 60.0)))
            value = importance[topic] * gains[topic, hit] * inside / np.log2(1 + rank)
            fall = np.float32(_SHARPNESS * value * ((1 - inside) / 3 + 1 / ((1 + rank) * np.log(1 + rank))))
            loss, sum_of_slopes = loss - value, np.float32(0)
            for other in range(size):
                pulls[other] += fall * slopes[other]
                sum_of_slopes += slopes[other]
            pulls[hit] -= fall * sum_of_slopes
        for hit in range(size):
            for column in range(evidence.shape[2]):
                gradient[topic, column] += pulls[hit] * evidence[topic, hit, column]
    return loss


def fit_table(lists: Lists, cutoff: int) -> Floats:
    """Return the weights, none of them negative, that rank these lists best down to about `cutoff`."""
    lists = lists.select(lists.gains.sum(axis=1) > 0)
    importance = lists.importance
    shares = importance / importance.sum()
    means = lists.evidence.sum(axis=1) / lists.sizes[:, None]
    spreads = np.sqrt(shares @ ((lists.evidence**2).sum(axis=1) / lists.sizes[:, None] - means**2).clip(0))
    scales = np.divide(1, spreads, out=np.zeros_like(spreads), where=spreads > 1e-4)
    centre = shares @ lists.traits
    widths = np.sqrt(shares @ (lists.traits - centre) ** 2) + 0.02
    traits, columns = (lists.traits - centre) / widths, len(scales)

    def objective(flat: Doubles) -> tuple[float, Doubles]:
        base, exponents = flat[:columns], flat[columns:].reshape(-1, columns) * _STEP
        factors = np.exp(traits @ exponents) * scales
        gradient = np.zeros(factors.shape, np.float32)
        weights = (factors * base).astype(np.float32)
        loss = _loss(lists.evidence, lists.gains, lists.sizes, importance, cutoff + 1.0, weights, gradient)
        by_base = (gradient * factors).sum(axis=0) + 2 * _WEIGHT_PENALTY * base
        by_exponents = traits.T @ (gradient * weights) + 2 * _EXPONENT_PENALTY * exponents
        loss += _WEIGHT_PENALTY * base @ base + _EXPONENT_PENALTY * (exponents**2).sum()
        return loss, np.append(by_base, _STEP * by_exponents)

    size, limit = traits.shape[1] * columns, _LARGEST_EXPONENT / _STEP
    start = np.append(2 / columns * (scales > 0), np.zeros(size))
    bounds = [(_LEAST_RETRIEVAL, np.inf), *[(0, np.inf)] * (columns - 1), *[(-limit, limit)] * size]
    best = minimize(
        objective, start, jac=True, method="L-BFGS-B", bounds=bounds, options={"maxiter": 40, "ftol": 2e-5}
    ).x
    exponents = best[columns:].reshape(-1, columns).T * _STEP / widths
    return np.column_stack([best[:columns] * scales * np.exp(-exponents @ centre), exponents]).astype(
        np.float32
    )
