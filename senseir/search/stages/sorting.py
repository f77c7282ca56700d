"""Listing all of a query's matches in the order of a field."""

from dataclasses import dataclass

import numpy as np

from senseir.filtering.sorting import first_in_order
from senseir.search.candidates import Candidates, Trace, matches, with_added_terms
from senseir.search.reader import Reader
from senseir.search.request import INDEX_ORDER, Request
from senseir.storage.segment.addresses import address_of


@dataclass(frozen=True)
class _Sorted(Trace):
    remarks: list[str]

    def is_first(self, query: int, address: int) -> bool:
        return True

    def notes(self, query: int) -> list[str]:
        return self.remarks


def depth(request: Request) -> int:
    return 0


def apply(reader: Reader, candidates: Candidates, request: Request) -> Candidates:
    """Each hit has the score of its words. A sorted query is alone in its batch."""
    batch, notes = candidates.queries, list[str]()
    assert batch.parsed is not None and request.sort is not None
    terms = None if batch.parsed.browses else with_added_terms(batch.terms, candidates.traces, 0)
    marks = matches(reader.snapshot, terms, batch.masks)
    if request.sort == INDEX_ORDER:
        firsts = [
            address_of(segment, np.flatnonzero(marked)[: request.k]) for segment, marked in enumerate(marks)
        ]
        addresses = np.concatenate([np.zeros(0, np.int64), *firsts])[: request.k]
    else:
        addresses = first_in_order(reader.fields, request.sort, marks, request.k, notes)
    return candidates.replaced(
        [addresses], [reader.scores(batch.terms, addresses, request.options)], _Sorted(notes)
    )
