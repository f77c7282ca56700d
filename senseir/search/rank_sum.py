"""Joining the word and sense rankings by the sum of ranks (Schütze and Pedersen 1995)."""

from dataclasses import dataclass, replace

import numpy as np

from senseir.arrays import Floats, Longs
from senseir.search.candidates import Candidates, Trace
from senseir.search.results.explanation import Part
from senseir.search.scoring.terms import WeightedTerms

RANK_SUM_DEPTH = 10_000
"""A document below this rank earns nothing, however many hits are asked for."""


def _points(count: int) -> Longs:
    return (RANK_SUM_DEPTH - np.arange(count)).clip(0)


@dataclass(frozen=True)
class _Ranks(Trace):
    rankings: list[tuple[Longs, Longs]]  # for each query, the addresses by word and by sense

    def parts(self, query: int, address: int, passage: int, earlier: list[Part]) -> list[Part]:
        return [
            Part(f"{name} rank {place + 1}", float(_points(len(ranking))[place]), kind="rank")
            for name, ranking in zip(("word", "sense"), self.rankings[query], strict=True)
            for place in np.flatnonzero(ranking == address).tolist()
        ]


def _beliefs_for(wanted: WeightedTerms, source: WeightedTerms) -> Floats:
    """Copy cluster probabilities to the rows of `wanted`, by term. A term that `source` lacks gets zeros."""
    beliefs = np.zeros_like(wanted.beliefs)
    for query in range(len(wanted.starts) - 1):
        rows = {source.terms[row]: row for row in range(*source.starts[query : query + 2])}
        for row in range(*wanted.starts[query : query + 2]):
            if wanted.terms[row] in rows:
                beliefs[row] = source.beliefs[rows[wanted.terms[row]]]
    return beliefs


def sum_ranks(by_word: Candidates, by_sense: Candidates, k: int) -> Candidates:
    """Score by RANK_SUM_DEPTH minus the rank, summed over both rankings. Ties follow the word ranking."""
    rankings = [
        (by_word.addresses[by_word.rows(query)], by_sense.addresses[by_sense.rows(query)])
        for query in range(len(by_word))
    ]
    best_addresses, best_scores = [], []
    for pair in rankings:
        points = np.concatenate([_points(len(ranking)) for ranking in pair])
        addresses, first_listed, places = np.unique(
            np.concatenate(pair), return_index=True, return_inverse=True
        )
        scores = np.bincount(places, points, len(addresses)).astype(np.float32)
        best = np.lexsort((first_listed, -scores))[:k]
        best_addresses.append(addresses[best])
        best_scores.append(scores[best])
    # The matches are the word ranking's, which are more. The query's senses are those of the other.
    terms = replace(
        by_word.queries.terms, beliefs=_beliefs_for(by_word.queries.terms, by_sense.queries.terms)
    )
    fused = by_word.replaced(best_addresses, best_scores).traced(_Ranks(rankings))
    return replace(fused, queries=replace(by_word.queries, terms=terms))
