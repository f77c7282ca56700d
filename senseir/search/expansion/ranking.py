"""Which documents expanded mode scores, and in what order it lists them."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import count
from typing import TYPE_CHECKING

import numpy as np

from senseir.arrays import Floats, Longs
from senseir.search.expansion.evidence import Evidence
from senseir.search.expansion.feedback import says_of, votes_from_text, with_added_terms
from senseir.search.expansion.results import ExpandedResults
from senseir.search.expansion.settings import Expansion
from senseir.search.results.explanation import Part, Reading
from senseir.search.results.hits import Results
from senseir.search.scoring.matching import holding_any
from senseir.search.scoring.terms import WeightedTerms
from senseir.senses.corpus import NO_CLUSTER
from senseir.storage.snapshot import Masks, Snapshot

if TYPE_CHECKING:
    from senseir.search.searcher import Request, Searcher

DEFAULTS = Expansion()
_NONE = np.zeros(0, np.int64)


def expand(
    searcher: "Searcher", queries: Sequence[str], terms: WeightedTerms, masks: Masks, notes: list[str],
    request: "Request", settings: Expansion = DEFAULTS,
) -> list[Results]:  # fmt: skip
    if request.relevant:
        notes = [*notes, "The documents marked as relevant are left out."]
    return [
        _Expander(searcher, query, terms.query(number), masks, request, settings).results(notes)
        for number, query in enumerate(queries)
    ]


def _narrowed(snapshot: Snapshot, masks: Masks, own: WeightedTerms, marked: Sequence[int]) -> Masks:
    """Leave out marked documents, and those linked to the query only by a pinned word in another sense."""
    if own.tables[:, NO_CLUSTER].all() and not marked:
        return masks
    pinned, allowed = np.flatnonzero(own.tables[:, NO_CLUSTER] == 0), []
    for place, (mask, segment) in enumerate(zip(masks.masks, snapshot.segments, strict=True)):
        marks = (segment.live if mask is None else mask).copy()
        if len(pinned):
            any_sense = holding_any(snapshot, place, own.spans[pinned], np.ones_like(own.tables[pinned]))
            marks &= ~any_sense | holding_any(snapshot, place, own.spans, own.tables)
        allowed.append(marks)
    for address in marked:
        allowed[address >> 16][address & 0xFFFF] = False
    return Masks([*allowed])


def _tiers(settings: Expansion) -> Iterator[tuple[int, int]]:
    """Yield the hits that are listed by the end of each tier, and the candidates among which it chooses."""
    yield settings.first_hits, settings.first_candidates
    for power in count():
        hits = settings.later_hits * 10**power
        yield hits, int(hits * settings.candidates_per_later_hit)


class _Expander:
    """One query. Without a sense model there are no descriptions of documents, and only words are added."""

    def __init__(
        self, searcher: "Searcher", query: str, own: WeightedTerms, masks: Masks, request: "Request",
        settings: Expansion,
    ) -> None:  # fmt: skip
        snapshot, marked = searcher.snapshot, np.unique(request.relevant) if request.relevant else _NONE
        self._searcher, self._query, self._request, self._settings = searcher, query, request, settings
        self._masks, self._own_rows = _narrowed(snapshot, masks, own, request.relevant), len(own.terms)
        self._terms = own  # the rows that score
        if len(marked):
            self._add_words_of(marked, np.full(len(marked), 1 / len(marked), np.float32))
        self._first, scores = self._search(self._terms, settings.first_candidates)
        self._evidence = None
        if len(scores) and snapshot.model:
            self._evidence = Evidence(
                searcher, snapshot.model.senses, self._terms, request.options, settings, self._first,
                float(scores[0]), marked,
            )  # fmt: skip
        elif len(scores) and not len(marked):
            says = says_of(scores / scores[0], settings)
            self._add_words_of(self._first[says > 0], says[says > 0])

    def _add_words_of(self, documents: Longs, says: Floats) -> None:
        snapshot, share = self._searcher.snapshot, self._settings.text_share
        votes = votes_from_text(snapshot, documents, says)
        self._terms = with_added_terms(
            snapshot, self._terms, votes, share, self._request.options, self._settings
        )

    def _search(self, terms: WeightedTerms, depth: int) -> tuple[Longs, Floats]:
        found, scores, ends = self._searcher.top_k(terms, depth, self._request.options, self._masks)
        return found[: ends[1]], scores[: ends[1]]

    @cached_property
    def _all_terms(self) -> WeightedTerms:
        """The rows that find candidates beyond the first. Most searches for one page never need them."""
        snapshot, evidence, settings = self._searcher.snapshot, self._evidence, self._settings
        if not evidence or not snapshot.model:
            return self._terms
        votes = dict(zip(snapshot.model.lookup.strings(evidence.voted), evidence.votes.tolist(), strict=True))
        options = replace(self._request.options, mode="word")
        return with_added_terms(snapshot, self._terms, votes, settings.added_share, options, settings)

    def _rank(self, evidence: Evidence, k: int) -> tuple[Longs, Floats]:
        found, scores, listed = self._first, evidence.first_scores(), 0
        for hits, candidates in _tiers(self._settings):
            if len(found) < candidates:
                more = self._search(self._all_terms, candidates)[0]
                more = more[~np.isin(more, found)]
                found, scores = np.append(found, more), np.append(scores, evidence.scores(more))
            order = np.arange(len(found))
            order[listed:] = listed + (-scores[listed:]).argsort(kind="stable")
            found, scores = found[order], scores[order]
            if 0 < listed < len(found) and (ceiling := scores[listed - 1]) < scores[listed]:
                # A late candidate may outscore the tier above, whose order is already settled.
                scores[listed:hits] = np.minimum(scores[listed:hits] * (ceiling / scores[listed]), ceiling)
            listed = hits
            if listed >= k or listed > len(found):
                break
        return found[:k], scores[:k]

    def _explain(self, address: int, score: float) -> list[Part]:
        searcher, terms, options = self._searcher, self._terms, self._request.options
        own, added = (
            Reading(searcher, self._query, terms.select(rows), options)
            for rows in np.split(np.arange(len(terms.terms)), [self._own_rows])
        )
        parts = own.parts(address) + [replace(part, kind="added") for part in added.parts(address)]
        if self._evidence:
            parts += self._evidence.parts(address)
        if (held_back := score - sum(part.score for part in parts)) < -1e-5 * score:
            parts.append(Part("kept below the first hits", held_back, kind="tier"))
        return parts

    def results(self, notes: list[str]) -> Results:
        k, evidence = self._request.k, self._evidence
        found, scores = self._rank(evidence, k) if evidence else self._search(self._terms, k)
        return ExpandedResults(
            self._searcher, self._query, self._request.options, lambda: self._all_terms, self._masks, found,
            scores, notes, lambda address: self._explain(address, float(scores[found == address][0])),
            own_rows=self._own_rows,
        )  # fmt: skip
