"""Keeping at most `per_group` hits for each value of a field.

The first thousand hits nearly always fill the page. If they do not, more are retrieved from outside the full
groups, and ranked by their words alone. So a huge group costs one more pass, however many hits it has.
"""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from senseir.arrays import Bools, Floats, Longs
from senseir.filtering.groups import Groups
from senseir.lexicon.occurrences import marks_of
from senseir.search.candidates import NO_PASSAGE, Candidates, matches, with_added_terms
from senseir.search.reader import Reader
from senseir.search.request import Request
from senseir.search.stages import passages, sorting
from senseir.storage.snapshot import Masks

ROUND = 1_000  # hits; fixed, so that a short list is the start of a longer one


class _Hits(NamedTuple):
    addresses: Longs
    passages: Longs
    scores: Floats

    @classmethod
    def of(cls, candidates: Candidates, query: int) -> "_Hits":
        rows = candidates.rows(query)
        addresses, numbers = candidates.addresses[rows], candidates.passages
        own = np.full(len(addresses), NO_PASSAGE) if numbers is None else numbers[rows]
        return cls(addresses, own, candidates.scores[rows])

    def at(self, places: Longs | Bools | slice) -> "_Hits":
        return _Hits(self.addresses[places], self.passages[places], self.scores[places])

    def followed_by(self, other: "_Hits") -> "_Hits":
        return _Hits(
            np.append(self.addresses, other.addresses),
            np.append(self.passages, other.passages),
            np.append(self.scores, other.scores),
        )

    @property
    def keys(self) -> Longs:
        return self.addresses << 32 | self.passages + 1


def apply(reader: Reader, candidates: Candidates, request: Request) -> Candidates:
    assert request.collapse is not None
    notes, lists = list[str](), list[_Hits]()
    for query in range(len(candidates)):
        groups = Groups(reader.fields, request.collapse, request.per_group, notes)
        first = _Hits.of(candidates, query).at(slice(ROUND))
        kept = first.at(groups.admit(first.addresses, request.k))
        settled = len(kept.addresses)
        if settled < request.k and len(first.addresses) == ROUND:
            for hits in _later_rounds(reader, candidates, query, request, groups):
                new = hits.at(~np.isin(hits.keys, first.keys) if _lists_passages(request) else slice(None))
                kept = kept.followed_by(new.at(groups.admit(new.addresses, request.k - len(kept.addresses))))
                if len(kept.addresses) == request.k:
                    break
            if request.sort is None:
                np.minimum.accumulate(kept.scores[settled - 1 :], out=kept.scores[settled - 1 :])
        lists.append(kept)
    addresses, numbers, scores = zip(*lists, strict=True)
    collapsed = candidates.replaced(addresses, scores, None if candidates.passages is None else numbers)
    return collapsed.explained("its place among the collapsed hits", "tier").noted([notes] * len(lists))


def _lists_passages(request: Request) -> bool:
    return request.options.unit == "passage" and request.sort is None


def _later_rounds(
    reader: Reader, candidates: Candidates, query: int, request: Request, groups: Groups
) -> Iterator[_Hits]:
    """Yield the next documents' hits, each time from the groups that still have room."""
    batch, snapshot = candidates.queries, reader.snapshot
    terms = with_added_terms(batch.terms.query(query), candidates.traces, query)
    left = matches(snapshot, None if batch.parsed and batch.parsed.browses else terms, batch.masks)
    # A document among the first hits may have more passages, so it is read again.
    seen = candidates.addresses[candidates.rows(query)][: 0 if _lists_passages(request) else ROUND]
    while True:
        left = groups.with_room([a & ~b for a, b in zip(left, marks_of(snapshot, seen), strict=True)])
        if not any(marked.any() for marked in left):
            return
        alone = replace(batch, terms=terms, masks=Masks([*left]))
        found = Candidates(
            alone, *reader.top_k(terms, ROUND * (request.sort is None), request.options, alone.masks)
        )
        if request.sort is not None:
            found = sorting.apply(reader, found, request, ROUND)
        if not len(seen := found.addresses):
            return
        if _lists_passages(request):
            found = passages.apply(reader, found, 2**40)
        yield _Hits.of(found, 0)
