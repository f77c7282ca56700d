"""Fitting a table of weights to judged lists, by smoothing the measure (Qin, Liu and Li 2010)."""

from typing import NamedTuple

import numpy as np
from scipy.optimize import minimize

from senseir.arrays import Bools, Doubles, Floats, Longs
from senseir.compiled import inner_kernel, vector_kernel
from senseir.search.stages.context.measuring import LEADERS

_SHARPNESS = np.float32(3)  # of the sigmoid that stands in for "ranks above"
_LIKELIHOOD = 0.1  # the part of the loss that is cross-entropy, which is convex and steadies the search
_WEIGHT_PENALTY, _EXPONENT_PENALTY = 0.012, 0.008
_DEEP_EXPONENT_PENALTY = 0.001  # a deep list has many judged hits, so it is less easily overfitted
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


@inner_kernel
def _discount(rank: np.float32) -> tuple[np.float32, np.float32, np.float32]:
    """Return DCG's discount, fading out after rank 10, with its slopes by rank and by relevant hits above."""
    inside = 1 / (1 + np.exp((rank - 11) / 3))
    value = inside / np.log2(1 + rank)
    slope = -value * ((1 - inside) / 3 + 1 / ((1 + rank) * np.log(1 + rank)))
    return np.float32(value), np.float32(slope), np.float32(0)


@inner_kernel
def _precision(rank: np.float32, relevant: np.float32) -> tuple[np.float32, np.float32, np.float32]:
    """Return the precision at a hit, with the same two slopes."""
    return relevant / rank, -relevant / (rank * rank), np.float32(1) / rank


@vector_kernel
def _loss(
    evidence: Floats, gains: Floats, sizes: Longs, importance: Doubles, is_deep: bool, weights: Floats,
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
            rank, relevant, own = np.float32(0.5), np.float32(0.5), odds[hit]
            for other in range(size):
                above = odds[other] / (odds[other] + own)
                rank, relevant = rank + above, relevant + above * gains[topic, other]
                slopes[other] = _SHARPNESS * above * (np.float32(1) - above)
            value, by_rank, by_relevant = _precision(rank, relevant) if is_deep else _discount(rank)
            worth, total_pull = importance[topic] * gains[topic, hit], np.float32(0)
            loss -= worth * value
            for other in range(size):
                pull = np.float32(worth) * slopes[other] * (by_rank + by_relevant * gains[topic, other])
                pulls[other], total_pull = pulls[other] - pull, total_pull + pull
            pulls[hit] += total_pull
        for hit in range(size):
            for column in range(evidence.shape[2]):
                gradient[topic, column] += pulls[hit] * evidence[topic, hit, column]
    return loss


def fit_table(lists: Lists) -> Floats:
    """Return the weights, none of them negative, that give the best nDCG@10, or for deep lists AP."""
    lists = lists.select(lists.gains.sum(axis=1) > 0)
    importance, is_deep = lists.importance, lists.gains.shape[1] > LEADERS
    shares, penalty = importance / importance.sum(), _DEEP_EXPONENT_PENALTY if is_deep else _EXPONENT_PENALTY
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
        loss = _loss(lists.evidence, lists.gains, lists.sizes, importance, is_deep, weights, gradient)
        by_base = (gradient * factors).sum(axis=0) + 2 * _WEIGHT_PENALTY * base
        by_exponents = traits.T @ (gradient * weights) + 2 * penalty * exponents
        loss += _WEIGHT_PENALTY * base @ base + penalty * (exponents**2).sum()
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
