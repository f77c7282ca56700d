"""Joining the word and sense rankings by the sum of ranks (Schütze and Pedersen 1995)."""

from dataclasses import replace

import numpy as np

from senseir.search.explanation import Part
from senseir.search.results import Results

RANK_SUM_DEPTH = 10_000
"""Each ranking is cut here, unless more hits are asked for. A document below the cut earns nothing."""


def fuse_by_rank(by_word: Results, by_sense: Results, depth: int, k: int) -> Results:
    """A document earns depth + 1 - rank from each ranking. Ties keep the word ranking's order."""
    listed = np.concatenate([by_word.addresses, by_sense.addresses])
    points = np.concatenate([depth - np.arange(len(by_word)), depth - np.arange(len(by_sense))])
    addresses, first_listed, places = np.unique(listed, return_index=True, return_inverse=True)
    scores = np.bincount(places, points, len(addresses)).astype(np.float32)
    best = np.lexsort((first_listed, -scores))[:k]

    def explain(address: int) -> list[Part]:
        return [
            Part(f"{name} rank {place + 1}", float(depth - place), kind="rank")
            for name, results in (("word", by_word), ("sense", by_sense))
            for place in np.flatnonzero(results.addresses == address).tolist()
        ]

    return replace(by_sense, addresses=addresses[best], score_array=scores[best], explain=explain)
