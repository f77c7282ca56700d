"""Which documents expanded mode scores, and in what order it lists them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import count

import numpy as np

from senseir.arrays import Floats, Longs
from senseir.search.candidates import Candidates, Trace
from senseir.search.reader import Reader
from senseir.search.request import Request
from senseir.search.results.explanation import Part, QueryReport
from senseir.search.scoring.matching import holding_any
from senseir.search.scoring.terms import WeightedTerms
from senseir.search.stages.expansion.evidence import Evidence
from senseir.search.stages.expansion.feedback import says_of, votes_from_text, with_added_terms
from senseir.search.stages.expansion.settings import Expansion
from senseir.senses.corpus import NO_CLUSTER
from senseir.storage.snapshot import Masks, Snapshot

DEFAULTS = Expansion()
_NONE = np.zeros(0, np.int64)


def depth(request: Request) -> int:
    return DEFAULTS.first_candidates


def apply(
    reader: Reader, candidates: Candidates, request: Request, settings: Expansion = DEFAULTS
) -> Candidates:
    expanders = [_Expander(reader, candidates, query, request, settings) for query in range(len(candidates))]
    trace = _Expanded(expanders, bool(request.relevant))
    expanded = candidates.replaced([one.found for one in expanders], [one.scores for one in expanders], trace)
    # Only a query with syntax has pins, and it is alone in its batch.
    return replace(expanded, queries=replace(candidates.queries, masks=expanders[0].masks))


def _narrowed(snapshot: Snapshot, masks: Masks, own: WeightedTerms, marked: Sequence[int]) -> Masks:
    """Leave out marked documents, and those linked to the query only by a pinned word in another sense."""
    if own.tables[:, NO_CLUSTER].all() and not marked:
        return masks
    pinned, allowed = np.flatnonzero(own.tables[:, NO_CLUSTER] == 0), []
    for place, (mask, segment) in enumerate(zip(masks.masks, snapshot.segments, strict=True)):
        marks = (segment.live if mask is None else mask).copy()
        if len(pinned):
            any_sense = holding_any(own.table, place, own.spans[pinned])
            marks &= ~any_sense | holding_any(own.table, place, own.spans, own.tables)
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
        self, reader: Reader, candidates: Candidates, query: int, request: Request, settings: Expansion
    ) -> None:
        snapshot, marked = reader.snapshot, np.unique(request.relevant) if request.relevant else _NONE
        batch, own = candidates.queries, candidates.queries.terms.query(query)
        self._reader, self._query, self._request, self._settings = (
            reader,
            batch.texts[query],
            request,
            settings,
        )
        self.masks, self._own_rows = _narrowed(snapshot, batch.masks, own, request.relevant), len(own.terms)
        self._terms = own  # the rows that score
        rows = candidates.rows(query)
        self._first, scores = candidates.addresses[rows], candidates.scores[rows]
        if len(marked):
            self._add_words_of(marked, np.full(len(marked), 1 / len(marked), np.float32))
            self._first, scores = self._search(self._terms, settings.first_candidates)
        self._evidence = None
        if len(scores) and snapshot.model:
            self._evidence = Evidence(
                reader, snapshot.model.senses, self._terms, request.options, settings, self._first,
                float(scores[0]), marked,
            )  # fmt: skip
        elif len(scores) and not len(marked):
            says = says_of(scores / scores[0], settings)
            self._add_words_of(self._first[says > 0], says[says > 0])
        evidence = self._evidence
        self.found, self.scores = (
            self._rank(evidence, request.k) if evidence else self._search(self._terms, request.k)
        )

    def _add_words_of(self, documents: Longs, says: Floats) -> None:
        snapshot, share = self._reader.snapshot, self._settings.text_share
        votes = votes_from_text(snapshot, documents, says)
        self._terms = with_added_terms(
            snapshot, self._terms, votes, share, self._request.options, self._settings
        )

    def _search(self, terms: WeightedTerms, depth: int) -> tuple[Longs, Floats]:
        found, scores, ends = self._reader.top_k(terms, depth, self._request.options, self.masks)
        return found[: ends[1]], scores[: ends[1]]

    @cached_property
    def _all_terms(self) -> WeightedTerms:
        """The rows that find candidates beyond the first. Most searches for one page never need them."""
        snapshot, evidence, settings = self._reader.snapshot, self._evidence, self._settings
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

    def _added_rows(self, terms: WeightedTerms) -> WeightedTerms:
        return terms.select(np.arange(self._own_rows, len(terms.terms)))

    def added_terms(self) -> WeightedTerms:
        return self._added_rows(self._all_terms)

    def parts(self, address: int, own: list[Part]) -> list[Part]:
        added = QueryReport(self._reader, self._query, self._added_rows(self._terms), self._request.options)
        parts = own + [replace(part, kind="added") for part in added.parts(address)]
        if self._evidence:
            parts += self._evidence.parts(address)
        score = float(self.scores[self.found == address][0])
        if (held_back := score - sum(part.score for part in parts)) < -1e-5 * score:
            parts.append(Part("kept below the first hits", held_back, kind="tier"))
        return parts


@dataclass(frozen=True)
class _Expanded(Trace):
    expanders: list[_Expander]
    has_marked: bool

    def parts(self, query: int, address: int, passage: int, earlier: list[Part]) -> list[Part]:
        return self.expanders[query].parts(address, earlier)

    def added_terms(self, query: int) -> WeightedTerms:
        return self.expanders[query].added_terms()

    def notes(self, query: int) -> list[str]:
        return ["The documents marked as relevant are left out."] if self.has_marked else []
