"""Analysis of variance for a balanced factorial design with replicates."""

from itertools import combinations
from typing import NamedTuple

import numpy as np
from scipy import stats

from senseir.arrays import Doubles


class Effect(NamedTuple):
    degrees_of_freedom: int
    sum_of_squares: float

    @property
    def mean_square(self) -> float:
        return self.sum_of_squares / self.degrees_of_freedom

    def test_against(self, error: "Effect") -> tuple[float, float]:
        """Return F and its p-value."""
        ratio = self.mean_square / error.mean_square
        return ratio, float(stats.f.sf(ratio, self.degrees_of_freedom, error.degrees_of_freedom))


def analyse(values: Doubles) -> tuple[dict[tuple[int, ...], Effect], Effect]:
    """Return the effects by their factors, and the error. An axis is a factor; the last holds replicates."""
    cells = values.mean(axis=-1)
    factors, effects = range(cells.ndim), {}
    for size in range(1, cells.ndim + 1):
        for chosen in combinations(factors, size):
            effect = cells.mean(axis=tuple(set(factors) - set(chosen)), keepdims=True)
            for axis in chosen:  # removes every effect of fewer factors
                effect = effect - effect.mean(axis=axis, keepdims=True)
            freedom = int(np.prod([cells.shape[axis] - 1 for axis in chosen]))
            effects[chosen] = Effect(freedom, float((effect**2).mean() * values.size))
    return effects, Effect(values.size - cells.size, float(((values - cells[..., None]) ** 2).sum()))


def tukey_w(levels: int, values_per_level: int, error: Effect, alpha: float) -> float:
    """Return the least difference between two levels' means that is significant."""
    quantile = stats.studentized_range.isf(alpha, levels, error.degrees_of_freedom)
    return float(quantile * np.sqrt(error.mean_square / values_per_level))
