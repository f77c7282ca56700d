"""What passes from retrieval through the stages to the results."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from senseir.arrays import Bools, Floats, Longs
from senseir.search.query.batch import QueryBatch
from senseir.search.results.explanation import Part
from senseir.search.scoring.terms import WeightedTerms
from senseir.storage.snapshot import Masks, Snapshot

NO_PASSAGE = -1


class Trace:
    """A stage's record for later explanations and notes. `query` is an index into the batch."""

    def parts(self, query: int, address: int, passage: int, earlier: list[Part]) -> list[Part]:
        """Return the parts of a hit's score after this stage, given those before it.

        `passage` is NO_PASSAGE unless the hits are passages.
        """
        return earlier

    def added_terms(self, query: int) -> WeightedTerms | None:
        """Return the terms that this stage added to a query, strongest first."""
        return None

    def added_text(self, query: int) -> str:
        """Return the words of those terms, as documents spell them."""
        return ""

    def notes(self, query: int) -> list[str]:
        """Return what the user should be told about this stage."""
        return []


@dataclass(slots=True)
class Candidates:
    """The hits of a batch of queries, best first. Query q has the rows starts[q]:starts[q + 1]."""

    queries: QueryBatch
    addresses: Longs
    scores: Floats
    starts: Longs
    passages: Longs | None = None  # each hit's best within its document, or NO_PASSAGE if none was chosen
    traces: tuple[Trace, ...] = ()

    def __len__(self) -> int:
        """Return the number of queries."""
        return len(self.starts) - 1

    def rows(self, query: int) -> slice:
        return slice(int(self.starts[query]), int(self.starts[query + 1]))

    def chosen_passages(self) -> Longs:
        """Return a copy of `passages`, with NO_PASSAGE for each hit if there are none yet."""
        if self.passages is not None:
            return self.passages.copy()
        passages = np.empty(len(self.addresses), np.int64)
        passages.fill(NO_PASSAGE)
        return passages

    def _at(self, rows: Longs | slice, starts: Longs, queries: QueryBatch) -> "Candidates":
        passages = None if self.passages is None else self.passages[rows]
        return Candidates(queries, self.addresses[rows], self.scores[rows], starts, passages, self.traces)

    def first(self, most: int) -> tuple["Candidates", Longs | slice]:
        """Return each query's first hits, and their rows."""
        if len(self.addresses) <= most or (sizes := self.starts[1:] - self.starts[:-1]).max() <= most:
            return self, slice(None)
        rows = np.flatnonzero(np.arange(len(self.addresses)) - self.starts[:-1].repeat(sizes) < most)
        return self._at(rows, np.append(0, sizes.clip(max=most).cumsum()), self.queries), rows

    def of_query(self, query: int) -> "Candidates":
        """Return one query's hits. The traces still use its index in the whole batch."""
        if len(self) == 1:
            return self
        batch, rows = self.queries, self.rows(query)
        own = replace(
            batch,
            places=[batch.places[query]],
            texts=[batch.texts[query]],
            terms=batch.terms.query(query),
            tokens=None,
        )
        return self._at(rows, np.array([0, rows.stop - rows.start]), own)

    def row_of(self, query: int, address: int, passage: int) -> int | None:
        """Find a document or, unless `passage` is NO_PASSAGE, one of its passages."""
        rows = self.rows(query)
        is_same = self.addresses[rows] == address
        if passage != NO_PASSAGE and self.passages is not None:
            is_same &= self.passages[rows] == passage
        return rows.start + int(is_same.argmax()) if is_same.any() else None

    def replaced(
        self, addresses: Sequence[Longs], scores: Sequence[Floats], passages: Sequence[Longs] | None = None
    ) -> "Candidates":
        """Return other hits for the same queries, given as an array for each query."""
        return replace(
            self,
            addresses=np.concatenate(addresses),
            scores=np.concatenate(scores),
            starts=np.cumsum([0, *map(len, addresses)]),
            passages=None if passages is None else np.concatenate(passages),
        )

    def reordered(
        self, orders: Sequence[Longs], scores: Sequence[Floats], trace: Trace | None = None
    ) -> "Candidates":
        """Return each query's hits with new scores. An order lists indices into that query's hits."""
        rows = [start + order for start, order in zip(self.starts.tolist(), orders, strict=False)]
        passages = None if self.passages is None else [self.passages[chosen] for chosen in rows]
        moved = self.replaced([self.addresses[chosen] for chosen in rows], scores, passages)
        return moved.traced(trace) if trace else moved

    def traced(self, trace: Trace) -> "Candidates":
        return Candidates(
            self.queries, self.addresses, self.scores, self.starts, self.passages, (*self.traces, trace)
        )

    def explained(self, description: str, kind: str) -> "Candidates":
        """Record these scores, so that an explanation shows this stage's change to them as one part."""
        return self.traced(Change(self, description, kind))

    def noted(self, notes: Sequence[list[str]]) -> "Candidates":
        """Add each query's notes for the user."""
        return self.traced(_Notes(notes))


@dataclass
class Change(Trace):
    hits: Candidates  # after the stage
    description: str
    kind: str

    def parts(self, query: int, address: int, passage: int, earlier: list[Part]) -> list[Part]:
        if (row := self.hits.row_of(query, address, passage)) is None:
            return earlier
        score = float(self.hits.scores[row])
        change = score - sum(part.score for part in earlier)
        is_rounding = abs(change) < 1e-5 * max(abs(score), 1)
        return earlier if is_rounding else [*earlier, Part(self.description, change, kind=self.kind)]


@dataclass(frozen=True)
class _Notes(Trace):
    by_query: Sequence[list[str]]

    def notes(self, query: int) -> list[str]:
        return self.by_query[query]


def with_added_terms(own: WeightedTerms, traces: Sequence[Trace], query: int) -> WeightedTerms:
    """Return a query's own terms, and then those that stages added."""
    for trace in traces:
        if (added := trace.added_terms(query)) is not None:
            own = own.followed_by(added)
    return own


def matches(snapshot: Snapshot, terms: WeightedTerms | None, masks: Masks) -> list[Bools]:
    """Mark, by segment, every allowed document that holds one of the terms; with None, every allowed one."""
    held = [live.live for live in snapshot.segments] if terms is None else terms.holding()
    return [marks if mask is None else marks & mask for marks, mask in zip(held, masks.masks, strict=True)]
