"""Queries as the kernels see them: rows of terms, each with a weight and a table of weights by cluster."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from senseir.arrays import Bools, Doubles, Floats, Ints, Longs, UInts
from senseir.compiled import inner_kernel, kernel
from senseir.search.scoring.matching import count_holding, holding_any
from senseir.search.scoring.overlay import Overlay
from senseir.storage.snapshot import Masks

_BY_ROW = ("spans", "frequencies", "word_ids", "weights", "tables", "beliefs")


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
    beliefs: Floats  # (row, TABLE_SIZE): the probability that the query means each cluster, or zeros
    table: Longs  # the postings that `spans` point into: the snapshot's, or else the overlay's
    overlay: Overlay | None = None
    variants: Bools | None = None  # marks the rows that are other ways of writing a word of the query
    quoted: frozenset[str] = frozenset()  # the terms that the query has only inside its phrases

    @property
    def is_variant(self) -> Bools:
        return np.zeros(len(self.terms), np.bool_) if self.variants is None else self.variants

    def select(self, rows: Longs) -> "WeightedTerms":
        """Return a copy of these rows as one query."""
        return WeightedTerms(
            [self.terms[row] for row in rows.tolist()], np.array([0, len(rows)]), self.spans[rows],
            self.frequencies[rows], self.word_ids[rows], self.weights[rows], self.tables[rows],
            self.beliefs[rows], self.table, self.overlay,
            None if self.variants is None else self.variants[rows], self.quoted,
        )  # fmt: skip

    def followed_by(self, other: "WeightedTerms") -> "WeightedTerms":
        """Return each query's rows and then those of the same query in another batch."""
        rows: dict[str, Any] = {n: np.concatenate([getattr(self, n), getattr(other, n)]) for n in _BY_ROW}
        variants = np.append(self.is_variant, other.is_variant)
        both = replace(self, terms=self.terms + other.terms, variants=variants, **rows)
        if len(self.starts) > 2:
            sizes = np.append(np.diff(self.starts), np.diff(other.starts))
            queries = np.repeat(np.arange(len(sizes)) % (len(sizes) // 2), sizes)
            both = both.select(queries.argsort(kind="stable"))
        both.starts = self.starts + other.starts
        if overlay := self.overlay or other.overlay:
            both.overlay = overlay.with_phrases(other.overlay.phrases) if other.overlay else overlay
            both.table, both.spans, _ = both.overlay.locate(both.terms)
        return both

    def holding(self) -> list[Bools]:
        """Mark, by segment, the documents to which these rows give a score, deleted ones included."""
        return [holding_any(self.table, place, self.spans, self.tables) for place in range(len(self.table))]

    def count_matches(self, masks: Masks) -> int:
        """Count the documents that holding() marks and the masks allow."""
        return count_holding(self.table, masks, self.spans, self.tables)

    def query(self, number: int) -> "WeightedTerms":
        return self.select(np.arange(self.starts[number], self.starts[number + 1]))


@inner_kernel
def idf(frequency: int, documents: int) -> float:
    """Lucene's form of BM25's idf, which is never negative."""
    return float(np.log(1 + (documents - frequency + 0.5) / (frequency + 0.5)))


@kernel
def term_weights(frequencies: Longs, repeats: Doubles, starts: Longs, documents: int, cosine: bool) -> Floats:
    """Return BM25's idf, or the query's unit "ltc" vector."""
    weights = np.zeros(len(frequencies), np.float32)
    for query in range(len(starts) - 1):
        squares = 0.0
        for row in range(starts[query], starts[query + 1]):
            frequency = frequencies[row]
            if not cosine:
                weights[row] = repeats[row] * idf(frequency, documents)
            elif frequency:
                # One more document than there are, so that a word which is in all of them still matches.
                weights[row] = (1 + np.log(repeats[row])) * np.log((documents + 1) / frequency)
                squares += weights[row] ** 2
        for row in range(starts[query], starts[query + 1] if squares else 0):
            weights[row] /= np.sqrt(squares)
    return weights
