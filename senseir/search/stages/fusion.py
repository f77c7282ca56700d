"""Joining the word and sense rankings by the sum of ranks (Schütze and Pedersen 1995)."""

from dataclasses import dataclass, fields
from functools import cached_property

import numpy as np

from senseir.arrays import Bools, Longs
from senseir.search.results.explanation import Part
from senseir.search.results.hits import Results

RANK_SUM_DEPTH = 10_000
"""A document below this rank earns nothing, however many hits are asked for."""


@dataclass(eq=False, repr=False, kw_only=True)
class _FusedResults(Results):
    """It has the sense ranking's reading of the query, and the word ranking's matches, which are more."""

    by_word: Results

    @cached_property
    def matches(self) -> list[Bools]:
        return self.by_word.matches


def _points(results: Results) -> Longs:
    return (RANK_SUM_DEPTH - np.arange(len(results))).clip(0)


def fuse_by_rank(by_word: Results, by_sense: Results, k: int) -> Results:
    """A document earns a point less for each rank down each ranking. Ties keep the word ranking's order."""
    listed = np.concatenate([by_word.addresses, by_sense.addresses])
    points = np.concatenate([_points(by_word), _points(by_sense)])
    addresses, first_listed, places = np.unique(listed, return_index=True, return_inverse=True)
    scores = np.bincount(places, points, len(addresses)).astype(np.float32)
    best = np.lexsort((first_listed, -scores))[:k]

    def explain(address: int) -> list[Part]:
        return [
            Part(f"{name} rank {place + 1}", float(_points(results)[place]), kind="rank")
            for name, results in (("word", by_word), ("sense", by_sense))
            for place in np.flatnonzero(results.addresses == address).tolist()
        ]

    shared = {field.name: getattr(by_sense, field.name) for field in fields(Results)}
    shared.update(addresses=addresses[best], score_array=scores[best], explain=explain)
    return _FusedResults(**shared, by_word=by_word)
