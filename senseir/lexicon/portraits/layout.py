"""Context vectors on a plane, with similar ones close together."""

import numpy as np

from senseir.arrays import Floats

_NEIGHBOURS = 20
_ROUNDS = 120
_EARLY_ROUNDS = 40


def lay_out(contexts: Floats) -> Floats:
    """Return (x, y) in the unit square for each row, by t-SNE (van der Maaten and Hinton 2008).

    It starts from the principal components, so it needs no seed.
    """
    count = len(contexts)
    if count < 2:
        return np.full((count, 2), 0.5, np.float32)
    cosines = contexts @ contexts.T
    ranks = (-cosines).argsort(axis=1, kind="stable").argsort(axis=1)
    affinity = np.exp(-ranks / min(_NEIGHBOURS, count / 4), dtype=np.float32)
    np.fill_diagonal(affinity, 0)
    affinity = (affinity + affinity.T) / (2 * affinity.sum())
    centred = np.pad(contexts - contexts.mean(axis=0), ((0, 0), (0, 1)))
    points = centred @ np.linalg.eigh(centred.T @ centred)[1][:, -2:]
    step = np.zeros_like(points)
    for done in range(_ROUNDS):
        squares = (points**2).sum(axis=1)
        closeness = 1 / (1 + squares[:, None] + squares - 2 * points @ points.T)
        np.fill_diagonal(closeness, 0)
        forces = ((4 if done < _EARLY_ROUNDS else 1) * affinity - closeness / closeness.sum()) * closeness
        step = 0.7 * step + count / 4 * (forces @ points - forces.sum(axis=1)[:, None] * points)
        points += step
    points -= (points.min(axis=0) + points.max(axis=0)) / 2
    placed: Floats = (0.5 + points / max(2 * np.abs(points).max(), 1e-6)).astype(np.float32)
    return placed
