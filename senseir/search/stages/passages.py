"""Turning the best documents into their matching passages."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from senseir.arrays import Floats, Longs
from senseir.search.candidates import Candidates, Trace, with_added_terms
from senseir.search.passages.choosing import matching_passages
from senseir.search.passages.targets import targets_of
from senseir.search.reader import Reader
from senseir.search.request import Request
from senseir.search.results.explanation import Part

# The first hundred passages come from the first hundred documents, the first thousand from the first
# thousand, and so on. So a list does not depend on its length.
_FIRST_TIER = 100
PASSAGE_WEIGHT = 4.0  # of a passage's own score, where its document's has 1
_ONE_USE = 1.6  # a passage's score for one use of a word is this much less than BM25's


class _Listed(NamedTuple):
    addresses: Longs
    numbers: Longs
    scores: Floats


@dataclass(frozen=True)
class _Divided(Trace):
    lists: list[_Listed]

    def parts(self, query: int, address: int, passage: int, earlier: list[Part]) -> list[Part]:
        addresses, numbers, scores = self.lists[query]
        own = float(scores[(addresses == address) & (numbers == passage)][0]) - sum(
            part.score for part in earlier
        )
        return [*earlier, Part("the query's words in this passage", own, kind="passage")]


def depth(request: Request) -> int:
    documents = _FIRST_TIER
    while documents < request.k:
        documents *= 10
    return documents if request.k else 0


def apply(reader: Reader, candidates: Candidates, request: Request) -> Candidates:
    lists = [_list(reader, candidates, query, request.k) for query in range(len(candidates))]
    addresses, numbers, scores = zip(*lists, strict=True)
    return candidates.replaced(addresses, scores, _Divided(lists), numbers)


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
