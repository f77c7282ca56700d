"""Fitting the two logistic regressions of a hit's confidence."""

from typing import NamedTuple

import numpy as np
from scipy.optimize import minimize

from senseir.arrays import Doubles, Floats
from senseir.fitting.lists import Lists
from senseir.search.rescoring.confidence import Calibration, features, logistic

_TINY = 1e-9
_USUAL_LOG_ODDS = 3  # that a collection can answer one of its own queries
_HITS = 10  # of each query
_FIRST_HIT_SHARE = 0.5  # of a query's weight. People trust or doubt an answer by its first hit


class Examples(NamedTuple):
    """A row for each of the first hits of some queries."""

    queries: Doubles  # the features of the hit's query
    hits: Doubles
    is_relevant: Doubles
    ranks: Doubles  # from 0

    @property
    def shares(self) -> Doubles:
        return np.where(self.ranks == 0, _FIRST_HIT_SHARE, (1 - _FIRST_HIT_SHARE) / (_HITS - 1))


def examples_of(lists: Lists, sums: Floats) -> Examples:
    parts, orders = [], lists.order(sums)
    for place in np.flatnonzero(lists.sizes).tolist():
        size = int(lists.sizes[place])
        query, hits = features(lists.evidence[place, :size], sums[place, :size], lists.traits[place], size)
        first = orders[place, : min(size, _HITS)]
        is_relevant = (lists.gains[place, first] > 0).astype(np.float64)
        parts.append((np.tile(query, (len(first), 1)), hits[first], is_relevant, np.arange(len(first))))
    return Examples(*map(np.concatenate, zip(*parts, strict=True)))


def fit_logistic(
    rows: Doubles, outcomes: Doubles, shares: Doubles, start: Doubles, penalties: Doubles,
    ceilings: Doubles | float = 1.0,
) -> Doubles:  # fmt: skip
    """Return the likeliest weights, less a penalty for the square of each one's change from `start`.

    A row's chance is its ceiling times the logistic function.
    """

    def objective(weights: Doubles) -> tuple[float, Doubles]:
        own, change = logistic(rows @ weights), weights - start
        chances = (ceilings * own).clip(_TINY, 1 - _TINY)
        loss = penalties @ change**2 - shares @ np.log(np.where(outcomes > 0, chances, 1 - chances))
        slopes = (chances - outcomes) / (1 - chances) * (1 - own)
        return float(loss), (shares * slopes) @ rows + 2 * penalties * change

    weights: Doubles = minimize(objective, start, jac=True, method="L-BFGS-B").x
    return weights


def recalibrated(start: Calibration, examples: Examples) -> Calibration:
    """Adapt a calibration to a collection's own judged queries.

    They hold no query that it cannot answer, so the first regression only gets a higher constant, if it
    doubts the usual one of them.
    """
    usual = np.median(examples.queries[examples.ranks == 0] @ start.answerable)
    raised = start.answerable.copy()
    raised[0] += np.clip(_USUAL_LOG_ODDS - usual, 0, _USUAL_LOG_ODDS)
    penalties = np.full(len(start.relevant), 0.5)
    penalties[0] = 0.05  # the constant follows how many documents were judged, which differs most
    answerable = logistic(examples.queries @ raised)
    relevant = fit_logistic(
        examples.hits, examples.is_relevant, examples.shares, start.relevant, penalties, answerable
    )
    return Calibration(raised, relevant)
