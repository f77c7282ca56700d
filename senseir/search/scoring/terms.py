"""Queries as the kernels see them: rows of terms, each with a weight and a table of weights by cluster."""

from dataclasses import dataclass

import numpy as np

from senseir.arrays import Doubles, Floats, Ints, Longs, UInts
from senseir.compiled import kernel


@dataclass(slots=True)
class WeightedTerms:
    """A batch of queries; query q is rows starts[q]:starts[q + 1].

    A posting scores weights[row] * tables[row, its cluster] * the document's weight for the term.
    """

    terms: list[str]
    starts: Longs
    spans: UInts  # (row, segment, 4): where the postings are
    frequencies: Longs  # the documents that hold each term
    word_ids: Ints  # in the sense model, or UNKNOWN
    weights: Floats
    tables: Floats  # (row, TABLE_SIZE), never negative
    beliefs: Floats  # like tables: the probability that the query means each cluster; zeros without a clue

    def select(self, rows: Longs) -> "WeightedTerms":
        """Return a copy of these rows as one query."""
        return WeightedTerms(
            [self.terms[row] for row in rows.tolist()],
            np.array([0, len(rows)]),
            *(getattr(self, name)[rows] for name in self.__slots__[2:]),
        )

    def followed_by(self, other: "WeightedTerms") -> "WeightedTerms":
        """Return one query's rows and then another's, as one query."""
        return WeightedTerms(
            self.terms + other.terms,
            self.starts + other.starts,
            *(np.concatenate([getattr(self, name), getattr(other, name)]) for name in self.__slots__[2:]),
        )

    def query(self, number: int) -> "WeightedTerms":
        return self.select(np.arange(self.starts[number], self.starts[number + 1]))


@kernel
def term_weights(frequencies: Longs, repeats: Doubles, starts: Longs, documents: int, cosine: bool) -> Floats:
    """Return BM25's idf (Lucene's form, which is never negative), or the query's unit "ltc" vector."""
    weights = np.zeros(len(frequencies), np.float32)
    for query in range(len(starts) - 1):
        squares = 0.0
        for row in range(starts[query], starts[query + 1]):
            frequency = frequencies[row]
            if not cosine:
                weights[row] = repeats[row] * np.log(1 + (documents - frequency + 0.5) / (frequency + 0.5))
            elif frequency:
                # One more document than there are, so that a word which is in all of them still matches.
                weights[row] = (1 + np.log(repeats[row])) * np.log((documents + 1) / frequency)
                squares += weights[row] ** 2
        for row in range(starts[query], starts[query + 1] if squares else 0):
            weights[row] /= np.sqrt(squares)
    return weights
