"""Turning the best documents into their matching passages."""

from typing import NamedTuple

import numpy as np

from senseir.arrays import Floats, Longs
from senseir.search.candidates import Candidates, with_added_terms
from senseir.search.passages.choosing import matching_passages
from senseir.search.passages.targets import targets_of
from senseir.search.reader import Reader

# The first hundred passages come from the first hundred documents, the first thousand from the first
# thousand, and so on. So a list does not depend on its length.
_FIRST_TIER = 100
PASSAGE_WEIGHT = 4.0  # of a passage's own score, where its document's has 1
_ONE_USE = 1.6  # a passage's score for one use of a word is this much less than BM25's


class _Listed(NamedTuple):
    addresses: Longs
    numbers: Longs
    scores: Floats


def documents_for(passages: int) -> int:
    """Return how many documents the first passages are chosen from."""
    documents = _FIRST_TIER
    while documents < passages:
        documents *= 10
    return documents if passages else 0


def apply(reader: Reader, candidates: Candidates, k: int) -> Candidates:
    lists = [_list(reader, candidates, query, k) for query in range(len(candidates))]
    addresses, numbers, scores = zip(*lists, strict=True)
    divided = candidates.replaced(addresses, scores, numbers)
    return divided.explained("the query's words in this passage", "passage")


def _list(reader: Reader, candidates: Candidates, query: int, k: int) -> _Listed:
    batch, rows = candidates.queries, candidates.rows(query)
    addresses, terms = (
        candidates.addresses[rows],
        with_added_terms(batch.terms.query(query), candidates.traces, query),
    )
    targets = targets_of(reader.snapshot, terms, batch.parsed.binding if batch.parsed else (), addresses)
    places, numbers, own = matching_passages(reader.snapshot, addresses, targets)
    whole = candidates.scores[rows][places]
    scores = whole + np.float32(PASSAGE_WEIGHT) * np.where(own < 0, whole, own * np.float32(_ONE_USE))
    order, tier = np.zeros(0, np.int64), _FIRST_TIER
    while len(order) < min(k, len(scores)):
        is_free = places < tier
        is_free[order] = False
        free = np.flatnonzero(is_free)
        chosen = free[(-scores[free]).argsort(kind="stable")[: tier - len(order)]]
        if len(order):  # a passage of a later document may outscore those whose order is settled
            scores[chosen] = np.minimum(scores[chosen], scores[order[-1]])
        order, tier = np.append(order, chosen), tier * 10
    order = order[:k]
    return _Listed(addresses[places[order]], numbers[order], scores[order].astype(np.float32))
