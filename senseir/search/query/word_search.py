"""A plain BM25 search, with which spelling and completion find the documents that a query is about."""

import numpy as np

from senseir.arrays import Longs
from senseir.search.options import SearchOptions
from senseir.search.query.weighting import weigh_terms
from senseir.search.reader import Reader
from senseir.search.scoring.terms import WeightedTerms
from senseir.storage.snapshot import Snapshot

_BY_WORDS = SearchOptions(mode="word")


def weigh_words(snapshot: Snapshot, terms: list[str]) -> WeightedTerms:
    return weigh_terms(snapshot, terms, [1] * len(terms), np.array([0, len(terms)]), _BY_WORDS)


def top_documents(reader: Reader, terms: WeightedTerms, k: int) -> Longs:
    return reader.top_k(terms, k, _BY_WORDS, reader.snapshot.live)[0]
