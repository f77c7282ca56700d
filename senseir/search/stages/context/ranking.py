"""Which candidates are rescored, and in what order they are listed.

The first page comes from a few dozen candidates. Only a longer list pays for rescoring a thousand, and it
keeps that page as it was, so that no list depends on its length.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np

from senseir.arrays import Floats, Longs
from senseir.search.candidates import NO_PASSAGE, Candidates, Trace
from senseir.search.evidence import EVIDENCE
from senseir.search.reader import Reader
from senseir.search.request import Request
from senseir.search.results.explanation import Part
from senseir.search.stages.context import weights
from senseir.search.stages.context.measuring import LEADERS, Measured
from senseir.search.stages.context.rescoring import Hits, Rescorer
from senseir.search.stages.context.weights import Weights, weighted_sums

FIRST_HITS = 20
RESCORED = 1_000


def depth(request: Request) -> int:
    return max(request.k, RESCORED) if request.k > FIRST_HITS else LEADERS if request.k else 0


def apply(reader: Reader, candidates: Candidates, request: Request) -> Candidates:
    if not (request.k and candidates.starts[-1]):
        return candidates
    hits = Hits.of(reader.snapshot, candidates)
    rescorer = Rescorer.of(reader.snapshot, request.options, candidates.queries)
    ranker = Ranker(rescorer, hits, weights.shipped(), request.relevant, request.k > FIRST_HITS)
    if ranker.is_deep or request.relevant:
        lists = [ranker.rank(query) for query in range(len(candidates))]
        addresses = [hits.addresses[first + one.rows] for first, one in zip(hits.starts, lists, strict=False)]
        return candidates.replaced(
            addresses, [one.scores for one in lists], ranker, [one.passages for one in lists]
        )
    first = ranker.first_pages()
    return replace(
        candidates, addresses=first.addresses, scores=first.scores, starts=first.starts,
        passages=first.passages, traces=(*candidates.traces, ranker),
    )  # fmt: skip


def _falling(scores: Floats, starts: Longs) -> Longs:
    """Return the order that sorts each query's rows, at most 65,536 of them. Ties keep their order."""
    sizes = starts[1:] - starts[:-1]
    firsts = starts[:-1].repeat(sizes)
    # The bits of a float that is not negative sort as it does, and one array of whole numbers sorts fastest.
    keys = (np.arange(len(sizes)) << 47).repeat(sizes) - (scores.view(np.int32).astype(np.int64) << 16)
    keys += np.arange(len(scores)) - firsts
    keys.sort()
    order: Longs = firsts + (keys & 0xFFFF)
    return order


class _Ranked(NamedTuple):
    """One query's hits, best first."""

    rows: Longs  # among its candidates
    scores: Floats
    passages: Longs
    evidence: Floats  # by row, for those that were rescored
    first_worth: Floats
    later_worth: Floats


@dataclass(frozen=True)
class Ranker(Trace):
    """It keeps no evidence, which would take kilobytes a query. An explanation gathers it again."""

    rescorer: Rescorer
    hits: Hits
    weights: Weights
    marked: Sequence[int]
    is_deep: bool
    _explained: dict[int, _Ranked] = field(default_factory=dict)

    @property
    def _tables(self) -> tuple[Floats, Floats, Floats]:
        """The weights that choose feedback, the first hits and the later ones."""
        weights = self.weights
        if self.hits.passages is None:
            return weights.feedback, weights.first, weights.later
        return weights.passage_feedback, weights.passage, weights.passage

    def first_pages(self) -> Hits:
        """Rank every query's leaders at once."""
        hits, (feedback, first, _) = self.hits.leaders(), self._tables
        measured = self.rescorer.with_feedback(hits, feedback)
        scores = hits.scores + weighted_sums(
            measured.evidence, self.rescorer.worth(measured, hits, first), hits.starts
        )
        order = _falling(scores, hits.starts)
        return Hits(hits.addresses[order], scores[order], hits.starts, measured.passages[order])

    def measure(self, query: int) -> tuple[Hits, Measured]:
        """Return the candidates of one query that are rescored, and their evidence."""
        rescorer, hits = (
            self.rescorer.of_query(query),
            self.hits.of_query(query, RESCORED if self.is_deep else LEADERS),
        )
        if self.marked:
            return hits, rescorer.with_marked(hits, self.marked)
        return hits, rescorer.with_feedback(hits, self._tables[0])

    def rank(self, query: int) -> _Ranked:
        every, (hits, measured) = self.hits.of_query(query, len(self.hits.addresses)), self.measure(query)
        worths = [self.rescorer.worth(measured, hits, table) for table in self._tables[1:]]
        first, later = (
            hits.scores + weighted_sums(measured.evidence, worth, hits.starts) for worth in worths
        )
        settled = (-first[:LEADERS]).argsort(kind="stable")[:FIRST_HITS]
        later = np.append(later, every.scores[len(later) :])
        later[settled] = np.inf
        rest = (-later).argsort(kind="stable")[len(settled) :]
        scores = later[rest]
        if len(rest) and scores[0] > (ceiling := first[settled[-1]]):
            scores = np.minimum(scores * (ceiling / scores[0]), ceiling)
        rows = np.append(settled, rest)
        passages = np.full(len(later), NO_PASSAGE) if every.passages is None else every.passages.copy()
        passages[: len(measured.passages)] = measured.passages
        return _Ranked(
            rows,
            np.append(first[settled], scores),
            passages[rows],
            measured.evidence,
            worths[0][0],
            worths[1][0],
        )

    def parts(self, query: int, address: int, passage: int, earlier: list[Part]) -> list[Part]:
        if query not in self._explained:
            self._explained[query] = self.rank(query)
        ranked, hits = self._explained[query], self.hits.of_query(query, len(self.hits.addresses))
        is_same = hits.addresses[ranked.rows] == address
        place = int((is_same if hits.passages is None else is_same & (ranked.passages == passage)).argmax())
        row, parts = ranked.rows[place], []
        if row < len(ranked.evidence):
            worth = ranked.first_worth if place < FIRST_HITS else ranked.later_worth
            scores = (ranked.evidence[row] * worth).tolist()[1:]
            parts = [
                Part(text, score, kind=kind)
                for (kind, text), score in zip(EVIDENCE.items(), scores, strict=True)
                if score
            ]
        score = float(ranked.scores[place])
        if (lowered := score - hits.scores[row] - sum(part.score for part in parts)) < -1e-5 * score:
            parts.append(Part("kept below the first hits", float(lowered), kind="tier"))
        return earlier + parts
