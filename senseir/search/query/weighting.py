"""From plain words to weighted terms."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from senseir.arrays import Longs
from senseir.search.options import SearchOptions
from senseir.search.query.disambiguation import disambiguate
from senseir.search.scoring.terms import WeightedTerms, term_weights
from senseir.senses.corpus import UNKNOWN
from senseir.storage.segment.lookup import locate
from senseir.storage.segment.postings import TABLE_SIZE
from senseir.storage.snapshot import Snapshot
from senseir.text.analyzer import STOP, TITLE
from senseir.text.strings import pack


def weigh_terms(
    snapshot: Snapshot, terms: list[str], repeats: Sequence[float], starts: Longs, options: SearchOptions
) -> WeightedTerms:
    """Weigh a batch of queries whose terms are distinct, and disambiguate each word from the others."""
    model = snapshot.model
    spans, frequencies = snapshot.locate(terms)
    weights = term_weights(
        frequencies,
        np.array(repeats, np.float64),
        starts,
        snapshot.document_count,
        options.similarity == "cosine",
    )
    word_ids = model.lookup.find(pack(terms)) if model else np.full(len(terms), UNKNOWN, np.int32)
    tables, beliefs = np.zeros((2, len(terms), TABLE_SIZE), np.float32)
    tables.fill(1)
    weighted = WeightedTerms(terms, starts, spans, frequencies, word_ids, weights, tables, beliefs)
    if model and options.mode != "word" and options.sense_weight:
        disambiguate(model.senses, weighted, options)
    return weighted


def weigh_texts(snapshot: Snapshot, texts: Sequence[str], options: SearchOptions) -> WeightedTerms:
    sequence, firsts = snapshot.analyzer.sequences(texts)
    terms: list[str] = []
    repeats: list[int] = []
    starts = [0]
    for first, last in pairwise(firsts.tolist()):
        counts: dict[str, int] = {}
        for term in sequence[first:last]:
            if term[0] != STOP:
                counts[term] = counts.get(term, 0) + 1
        terms += counts
        repeats += counts.values()
        starts.append(len(terms))
    return weigh_terms(snapshot, terms, repeats, np.array(starts), options)


def restrict_to_titles(snapshot: Snapshot, weighted: WeightedTerms, rows: Longs) -> None:
    """Make these rows match in titles only. They keep their weights."""
    for row in rows.tolist():
        weighted.terms[row] = TITLE + weighted.terms[row]
    packed = pack(weighted.terms[row] for row in rows.tolist())
    weighted.spans[rows], weighted.frequencies[rows] = locate(
        snapshot.table, snapshot.live.table, packed, len(rows)
    )


def with_title_weight(snapshot: Snapshot, weighted: WeightedTerms, title_weight: float) -> WeightedTerms:
    """Follow each row with one that adds to its score where the word is in the title."""
    if title_weight == 1:
        return weighted
    copies = np.array([1 if term[0] == TITLE else 2 for term in weighted.terms], np.int64)
    ends = copies.cumsum()
    doubled = weighted.select(np.repeat(np.arange(len(copies)), copies))
    doubled.starts = np.append(0, ends)[weighted.starts]
    added = ends[copies == 2] - 1
    restrict_to_titles(snapshot, doubled, added)
    doubled.weights[added] *= title_weight - 1
    return doubled
