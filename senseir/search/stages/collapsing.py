"""Leaving out the hits whose value of a field already has `per_group` hits above them.

The first thousand hits nearly always fill the page. If they do not, more are retrieved from outside the full
groups, and ranked by their words alone. So a huge group costs one more pass, however many hits it has.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from senseir.arrays import Bools, Floats, Longs
from senseir.filtering.groups import Groups
from senseir.lexicon.occurrences import marks_of
from senseir.search.candidates import NO_PASSAGE, Candidates, Trace, matches, with_added_terms
from senseir.search.reader import Reader
from senseir.search.request import Request
from senseir.search.results.explanation import Part
from senseir.search.stages import passages, sorting
from senseir.storage.snapshot import Masks

_ROUND = 1_000  # hits; fixed, so that a short list is the start of a longer one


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


@dataclass(frozen=True)
class _Collapsed(Trace):
    later: list[_Hits]  # by query, all hits of the documents that a later round found
    remarks: list[str]

    def _later_score(self, query: int, address: int, passage: int) -> list[float]:
        hits = self.later[query]
        scores: list[float] = hits.scores[(hits.addresses == address) & (hits.passages == passage)].tolist()
        return scores

    def is_first(self, query: int, address: int) -> bool:
        return address in self.later[query].addresses

    def parts(self, query: int, address: int, passage: int, earlier: list[Part]) -> list[Part]:
        rest = [
            score - sum(part.score for part in earlier)
            for score in self._later_score(query, address, passage)
        ]
        return earlier + [
            Part("its place among the collapsed hits", one, kind="tier") for one in rest if abs(one) > 1e-5
        ]

    def notes(self, query: int) -> list[str]:
        return self.remarks


def depth(request: Request) -> int:
    return _ROUND if request.k else 0


def apply(reader: Reader, candidates: Candidates, request: Request) -> Candidates:
    assert request.collapse is not None
    notes, lists, later = list[str](), list[_Hits](), list[_Hits]()
    for query in range(len(candidates)):
        groups = Groups(reader.fields, request.collapse, request.per_group, notes)
        first = _Hits.of(candidates, query).at(slice(_ROUND))
        kept = first.at(groups.admit(first.addresses, request.k))
        settled = len(kept.addresses)
        if settled < request.k and len(first.addresses) == _ROUND:
            for hits in _later_rounds(reader, candidates, query, request, groups):
                new = hits.at(~np.isin(hits.keys, first.keys) if _lists_passages(request) else slice(None))
                kept = kept.followed_by(new.at(groups.admit(new.addresses, request.k - len(kept.addresses))))
                if len(kept.addresses) == request.k:
                    break
            if request.sort is None:
                np.minimum.accumulate(kept.scores[settled - 1 :], out=kept.scores[settled - 1 :])
        lists.append(kept)
        later.append(kept.at(np.isin(kept.addresses, kept.addresses[settled:])))
    addresses, numbers, scores = zip(*lists, strict=True)
    trace = _Collapsed(later, notes)
    return candidates.replaced(addresses, scores, trace, None if candidates.passages is None else numbers)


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
    seen = candidates.addresses[candidates.rows(query)][: 0 if _lists_passages(request) else _ROUND]
    while True:
        left = groups.with_room([a & ~b for a, b in zip(left, marks_of(snapshot, seen), strict=True)])
        if not any(marked.any() for marked in left):
            return
        alone = replace(batch, terms=terms, masks=Masks([*left]))
        found = Candidates(
            alone, *reader.top_k(terms, _ROUND * (request.sort is None), request.options, alone.masks)
        )
        if request.sort is not None:
            found = sorting.apply(reader, found, request._replace(k=_ROUND))
        if not len(seen := found.addresses):
            return
        if _lists_passages(request):
            found = passages.apply(reader, found, request._replace(k=2**40))
        yield _Hits.of(found, 0)
