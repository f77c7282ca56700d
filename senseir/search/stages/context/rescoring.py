"""From candidates to all of their evidence."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from senseir.arrays import Floats, Longs
from senseir.search.candidates import NO_PASSAGE, Candidates
from senseir.search.evidence import ANCHOR, EVIDENCE, FROM_FEEDBACK, RETRIEVAL
from senseir.search.options import SearchOptions
from senseir.search.query.batch import QueryBatch
from senseir.search.stages.context.anchors import anchored_passages
from senseir.search.stages.context.exactness import exactness
from senseir.search.stages.context.feedback import choose_feedback, weigh_feedback
from senseir.search.stages.context.measuring import LEADERS, Measured, measure
from senseir.search.stages.context.queries import QueryTokens, read_tokens
from senseir.search.stages.context.vocabulary import keyed_words
from senseir.search.stages.context.weights import scaled_by_traits, weighted_sums
from senseir.storage.segment.addresses import document_of, segment_of
from senseir.storage.segment.tokens import FIELD, TEXT_FIELD
from senseir.storage.snapshot import Snapshot

_MARKED_TRUST = 2  # the user's word counts for more than a guess at the best results
_MARKED_PASSAGES = 32  # that are read from the start of each marked document

_FROM_QUERY = [column for column, name in enumerate(EVIDENCE, 1) if name not in FROM_FEEDBACK]
_FROM_FEEDBACK = [column for column, name in enumerate(EVIDENCE, 1) if name in FROM_FEEDBACK]


@dataclass(frozen=True, slots=True)
class Hits:
    """Candidates without their queries. Query q has the rows starts[q]:starts[q + 1], best first."""

    addresses: Longs
    scores: Floats
    starts: Longs
    passages: Longs | None  # given only where each hit is a passage
    exactness: Floats | None = None
    anchored: Longs | None = None  # the passage whose anchor is the query

    @classmethod
    def of(cls, snapshot: Snapshot, candidates: Candidates) -> "Hits":
        batch, addresses, starts = candidates.queries, candidates.addresses, candidates.starts
        factors = exactness(batch.terms, addresses, starts)
        anchored = anchored_passages(snapshot, batch.texts, addresses, starts)
        if factors is not None and anchored is not None:  # the anchor spells out what the text may not
            factors[anchored != NO_PASSAGE] = 1
        return cls(addresses, candidates.scores, starts, candidates.passages, factors, anchored)

    def take(self, rows: Longs | slice, starts: Longs) -> "Hits":
        passages = None if self.passages is None else self.passages[rows]
        factors = None if self.exactness is None else self.exactness[rows]
        anchored = None if self.anchored is None else self.anchored[rows]
        return Hits(self.addresses[rows], self.scores[rows], starts, passages, factors, anchored)

    def of_query(self, query: int, most: int) -> "Hits":
        first = int(self.starts[query])
        size = min(int(self.starts[query + 1]) - first, most)
        return self.take(slice(first, first + size), np.array([0, size]))

    def leaders(self) -> "Hits":
        sizes = self.starts[1:] - self.starts[:-1]
        if sizes.max() <= LEADERS:
            return self
        ranks = np.arange(len(self.addresses)) - self.starts[:-1].repeat(sizes)
        return self.take(np.flatnonzero(ranks < LEADERS), np.append(0, sizes.clip(max=LEADERS).cumsum()))


def _discounted(measured: Measured, hits: Hits, columns: list[int]) -> Measured:
    if hits.exactness is not None:
        measured.evidence[:, columns] *= hits.exactness[:, None]
    return measured


def marked_passages(snapshot: Snapshot, marked: Sequence[int]) -> tuple[Hits, Floats]:
    """Return the first passages of the documents that the user marked, and their weights as feedback."""
    addresses, weights = [], []
    passages: list[int] = []
    for address in (distinct := sorted(set(marked))):
        segment, document = snapshot.segments[segment_of(address)].segment, document_of(address)
        rows = segment.passages[slice(*segment.tokens.first_passages[document : document + 2])]
        count = min(int(np.count_nonzero(rows[:, FIELD] >> 1 == TEXT_FIELD)), _MARKED_PASSAGES) or 1
        addresses += [address] * count
        passages += range(count)
        weights += [1 / count / len(distinct)] * count
    hits = Hits(
        np.array(addresses),
        np.zeros(len(addresses), np.float32),
        np.array([0, len(addresses)]),
        np.array(passages),
    )
    return hits, np.array(weights, np.float32)


@dataclass(frozen=True, slots=True)
class Rescorer:
    """Gathers evidence for a batch of queries."""

    snapshot: Snapshot
    options: SearchOptions
    tokens: QueryTokens

    @classmethod
    def of(cls, snapshot: Snapshot, options: SearchOptions, batch: QueryBatch) -> "Rescorer":
        tokens = read_tokens(snapshot, keyed_words(snapshot), batch.texts, batch.terms, batch.has_pins)
        return cls(snapshot, options, tokens)

    def of_query(self, query: int) -> "Rescorer":
        tokens, bounds = self.tokens, slice(query, query + 2)
        return replace(
            self, tokens=tokens._replace(starts=tokens.starts[bounds], row_starts=tokens.row_starts[bounds])
        )

    def measure(self, hits: Hits) -> Measured:
        """Return the evidence that needs no feedback."""
        keyed = keyed_words(self.snapshot)
        measured = measure(
            self.snapshot, keyed, self.tokens, hits.addresses, hits.scores, hits.starts, hits.passages
        )
        if hits.anchored is not None:
            is_anchored = hits.anchored != NO_PASSAGE
            measured.evidence[:, ANCHOR] = (
                is_anchored if hits.passages is None else hits.anchored == hits.passages
            )
            if hits.passages is None:
                measured.passages[is_anchored] = hits.anchored[is_anchored]
        return _discounted(measured, hits, _FROM_QUERY)

    def feedback_weights(self, measured: Measured, table: Floats) -> Floats:
        scores = weighted_sums(
            measured.evidence, scaled_by_traits(table, measured.traits, self.options), measured.starts
        )
        weights = np.zeros_like(scores)
        choose_feedback(scores, measured.starts, weights)
        return weights

    def with_feedback(self, hits: Hits, table: Floats) -> Measured:
        """Return all the evidence. `table` chooses the feedback documents."""
        measured = self.measure(hits)
        weigh_feedback(measured, self.feedback_weights(measured, table), keyed_words(self.snapshot))
        return _discounted(measured, hits, _FROM_FEEDBACK)

    def with_marked(self, hits: Hits, marked: Sequence[int]) -> Measured:
        """Return all the evidence for one query's hits, with the user's documents as the feedback."""
        feedback, weights = marked_passages(self.snapshot, marked)
        size = len(hits.addresses)
        assert feedback.passages is not None
        both = Hits(
            np.append(hits.addresses, feedback.addresses),
            np.append(hits.scores, feedback.scores),
            hits.starts + feedback.starts,
            np.append(
                np.full(size, NO_PASSAGE) if hits.passages is None else hits.passages, feedback.passages
            ),
        )
        measured = self.measure(both)
        weigh_feedback(measured, np.append(np.zeros(size, np.float32), weights), keyed_words(self.snapshot))
        own = measured._replace(
            starts=hits.starts, evidence=measured.evidence[:size], passages=measured.passages[:size]
        )
        own.evidence[:, _FROM_FEEDBACK] *= _MARKED_TRUST
        return _discounted(own, hits, _FROM_QUERY + _FROM_FEEDBACK)

    def worth(self, measured: Measured, hits: Hits, table: Floats) -> Floats:
        """Return for each query what one unit of each kind of evidence adds to the score of retrieval."""
        weights = scaled_by_traits(table, measured.traits, self.options)
        best = np.append(hits.scores, np.float32(0))[hits.starts[:-1]]
        weights *= (best / weights[:, RETRIEVAL])[:, None]
        weights[:, RETRIEVAL] = 0
        return weights
