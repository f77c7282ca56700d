"""Two passes over the postings, with feedback between them, and a rescoring of the second's best."""

from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from senseir.arrays import Floats, Longs
from senseir.search.expansion.evidence import NAMES, Evidence
from senseir.search.expansion.feedback import added_terms, choose_documents, votes_from_text
from senseir.search.expansion.results import ExpandedResults
from senseir.search.expansion.settings import Expansion
from senseir.search.explanation import Part, Reading
from senseir.search.matching import holding_any
from senseir.search.results import Results
from senseir.search.terms import WeightedTerms
from senseir.senses.corpus import NO_CLUSTER
from senseir.storage.snapshot import Masks, Snapshot

if TYPE_CHECKING:
    from senseir.search.searcher import Request, Searcher

DEFAULTS = Expansion()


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
    """Leave out marked documents, and those whose only link to the query is a pinned word in another sense."""
    pinned = np.flatnonzero(own.tables[:, NO_CLUSTER] == 0)
    if not len(pinned) and not marked:
        return masks
    allowed = []
    for place, (mask, segment) in enumerate(zip(masks.masks, snapshot.segments, strict=True)):
        marks = (segment.live if mask is None else mask).copy()
        if len(pinned):
            any_sense = holding_any(snapshot, place, own.spans[pinned], np.ones_like(own.tables[pinned]))
            marks &= ~any_sense | holding_any(snapshot, place, own.spans, own.tables)
        allowed.append(marks)
    for address in marked:
        allowed[address >> 16][address & 0xFFFF] = False
    return Masks([*allowed])


def _joined(own: WeightedTerms, added: WeightedTerms) -> WeightedTerms:
    names = ("spans", "frequencies", "word_ids", "weights", "tables", "beliefs")
    arrays = {name: np.concatenate([getattr(own, name), getattr(added, name)]) for name in names}
    return replace(own, terms=own.terms + added.terms, starts=own.starts + added.starts, **arrays)


class _Expander:
    """One query. Without a sense model there are no descriptions, and only words are added."""

    def __init__(
        self, searcher: "Searcher", query: str, own: WeightedTerms, masks: Masks, request: "Request",
        settings: Expansion,
    ) -> None:  # fmt: skip
        snapshot = searcher.snapshot
        self._searcher, self._query, self._own, self._request = searcher, query, own, request
        self._settings = settings
        self._masks = _narrowed(snapshot, masks, own, request.relevant)
        self._evidence = Evidence(snapshot, snapshot.model, own, settings) if snapshot.model else None
        self._topic = np.zeros(0, np.float32)
        share = settings.marked_share if request.relevant else settings.added_share
        self._added = added_terms(snapshot, own, self._take_feedback(), share, request.options, settings)
        self._terms = _joined(own, self._added)
        self._unit = np.float32(0)
        self._rescored = np.zeros(0, np.int64)

    def _search(self, terms: WeightedTerms, depth: int) -> tuple[Longs, Floats]:
        found, scores, ends = self._searcher.top_k(terms, depth, self._request.options, self._masks)
        return found[: ends[1]], scores[: ends[1]]

    def _take_feedback(self) -> dict[str, float]:
        """Set the topic, and return the votes for terms to add."""
        snapshot, evidence, settings = self._searcher.snapshot, self._evidence, self._settings
        if marked := self._request.relevant:
            documents, says = np.array(marked, np.int64), np.full(len(marked), 1 / len(marked))
        else:
            found, scores = self._search(self._own, settings.first_depth)
            if not len(found):
                return {}
            scores = scores / scores[0]
            if evidence:
                scores += evidence.parts(found, evidence.query_vector(), settings.query_weight).sum(axis=1)
            documents, says = choose_documents(found, scores, settings)
        if evidence:
            self._topic, words, votes = evidence.summary(documents, says)
            if not marked:
                best = np.argsort(-votes, kind="stable")[: settings.added_words + len(self._own.terms)]
                return dict(
                    zip(evidence.model.lookup.strings(words[best]), votes[best].tolist(), strict=True)
                )
        return votes_from_text(snapshot, documents, says)

    def _other_parts(self, documents: Longs) -> Floats:
        if not self._evidence:
            return np.zeros((len(documents), len(NAMES)), np.float32)
        return self._evidence.parts(documents, self._topic, self._settings.topic_weight) * self._unit

    def _rank(self, k: int) -> tuple[Longs, Floats]:
        """Fill each tier from its own fixed number of candidates. After the last, words alone decide."""
        tiers = self._settings.tiers
        found, by_words = self._search(self._terms, next((depth for end, depth in tiers if k <= end), k))
        if not len(found):
            return found, by_words
        self._unit, self._rescored = by_words[0], found[: tiers[-1][1]]
        scores = by_words.copy()
        scores[: len(self._rescored)] += self._other_parts(self._rescored).sum(axis=1)
        order, listed = np.arange(len(found)), 0
        for end, depth in tiers:
            if listed >= min(k, len(found)):
                break
            order[listed:depth] = order[listed:depth][np.argsort(-scores[order[listed:depth]], kind="stable")]
            if listed and (ceiling := scores[order[listed - 1]]) < scores[order[listed]]:
                # A late candidate may outscore the tier above, whose order is already settled.
                rest = order[listed:]
                scale = ceiling / scores[rest[0]]
                scores[rest] = np.minimum(scores[rest] * scale, ceiling)
            listed = end
        return found[order[:k]], scores[order[:k]]

    def results(self, notes: list[str]) -> Results:
        searcher, options = self._searcher, self._request.options
        found, scores = self._rank(self._request.k)

        def explain(address: int) -> list[Part]:
            parts = Reading(searcher, self._query, self._own, options).parts(address)
            added = Reading(searcher, self._query, self._added, options).parts(address)
            parts += [replace(part, kind="added") for part in added]
            if address in self._rescored:
                others = zip(NAMES.items(), self._other_parts(np.array([address]))[0].tolist(), strict=True)
                parts += [Part(name, score, kind=kind) for (kind, name), score in others if score]
            total = sum(part.score for part in parts)
            if (held_back := float(scores[found == address][0]) - total) < -1e-5 * total:
                parts.append(Part("kept below the first hits", held_back, kind="tier"))
            return parts

        return ExpandedResults(
            searcher, self._query, options, self._terms, 0, self._masks, found, scores, notes, explain,
            own_rows=len(self._own.terms),
        )  # fmt: skip
