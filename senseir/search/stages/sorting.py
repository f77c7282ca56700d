"""Listing all of a query's matches in the order of some fields."""

import numpy as np

from senseir.arrays import Bools, Longs
from senseir.filtering.sorting import first_in_order, in_index_order
from senseir.search.candidates import Candidates, matches, with_added_terms
from senseir.search.reader import Reader
from senseir.search.request import Request
from senseir.storage.snapshot import Masks


def apply(reader: Reader, candidates: Candidates, request: Request, k: int) -> Candidates:
    """Return the first k matches of a batch's only query, sorted. Retrieval's score breaks the last tie."""
    batch, notes = candidates.queries, list[str]()
    assert batch.parsed is not None and request.sort is not None
    terms = None if batch.parsed.browses else with_added_terms(batch.terms, candidates.traces, 0)

    def by_relevance(marks: list[Bools], k: int) -> Longs:
        best = reader.top_k(batch.terms, k, request.options, Masks([*marks]))[0]
        if len(best) < k:  # the others match only by the words that expansion added
            rest = in_index_order(marks, k + len(best))
            return np.append(best, rest[~np.isin(rest, best)])[:k]
        return best

    marks = matches(reader.snapshot, terms, batch.masks)
    break_ties = by_relevance if request.sort and terms is not None else in_index_order
    addresses = first_in_order(reader.fields, request.sort, marks, k, notes, break_ties)
    scores = reader.scores(batch.terms, addresses, request.options)
    return candidates.replaced([addresses], [scores]).noted([notes])
