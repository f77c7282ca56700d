"""Each judged query's leading candidates with their evidence, and how well some weights order them."""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from senseir.arrays import Bools, Doubles, Floats, Longs
from senseir.fitting.judgments import Judged
from senseir.search import searcher
from senseir.search.candidates import Candidates
from senseir.search.evidence import COLUMNS, NAMED, TRAITS, WEIGHTED
from senseir.search.reader import Reader
from senseir.search.request import Request
from senseir.search.rescoring.measuring import LEADERS
from senseir.search.rescoring.scoring import gather
from senseir.search.stages.rescoring import Rescoring

DISCOUNTS = 1 / np.log2(np.arange(2, 12))
_QUERIES_AT_ONCE = 100


class Lists(NamedTuple):
    """A row for each query, padded to one length."""

    evidence: Floats  # (query, hit, column)
    gains: Floats  # (query, hit)
    sizes: Longs
    traits: Floats
    ideals: Doubles  # the best DCG@10 that the judgments allow

    def select(self, queries: Bools | Longs) -> "Lists":
        return Lists(*(array[queries] for array in self))  # type: ignore[arg-type]

    def sums(self, table: Floats) -> Floats:
        """Return each hit's weighted evidence, and -inf for the padding."""
        weights = table[:, 0] * np.exp(self.traits @ table[:, 1:].T)
        sums = np.einsum("qhe,qe->qh", self.evidence[..., :WEIGHTED], weights)
        return np.where(np.arange(LEADERS) < self.sizes[:, None], sums, -np.inf).astype(np.float32)

    def order(self, sums: Floats) -> Longs:
        """Return each query's hits as a search would list them."""
        return np.lexsort((-sums, -self.evidence[..., NAMED]))

    def ndcg(self, sums: Floats) -> Doubles:
        values: Doubles = (
            np.take_along_axis(self.gains, self.order(sums)[:, :10], 1) @ DISCOUNTS / self.ideals
        )
        return values


def ideal_gain(gains: Sequence[float]) -> float:
    best = sorted(gains, reverse=True)[:10]
    return float(DISCOUNTS[: len(best)] @ best)


def _leaders(reader: Reader, queries: Sequence[str], request: Request) -> Iterator[tuple[int, Candidates]]:
    """Yield the place of each query that has any, with its candidates."""
    request = request._replace(k=1, plain=True, reranker=None)
    for first in range(0, len(queries), _QUERIES_AT_ONCE):
        answers = searcher.search(reader, queries[first : first + _QUERIES_AT_ONCE], request)
        for place, results in enumerate(answers, first):
            for trace in results.answer.traces if results else ():
                if isinstance(trace, Rescoring):
                    yield place, trace.candidates.of_query(results.answer.place)


def judged_lists(
    reader: Reader, judged: Sequence[Judged], request: Request,
    gains_of: Callable[[int, Candidates], Sequence[float]] | None = None,
) -> Lists:  # fmt: skip
    """Gather the evidence, with the request's reranker if it has one. `gains_of` can judge passages."""
    size = len(judged)
    lists = Lists(
        np.zeros((size, LEADERS, COLUMNS), np.float32), np.zeros((size, LEADERS), np.float32),
        np.zeros(size, np.int64), np.zeros((size, len(TRAITS)), np.float32),
        np.array([ideal_gain([*one.gains.values()]) for one in judged]),
    )  # fmt: skip
    for place, leaders in _leaders(reader, [one.query for one in judged], request):
        measured, count = (
            gather(reader, leaders, request, request.reranker is not None),
            len(leaders.addresses),
        )
        lists.evidence[place, :count], lists.traits[place] = measured.evidence, measured.traits[0]
        gains = [judged[place].gains.get(address, 0) for address in leaders.addresses.tolist()]
        lists.gains[place, :count], lists.sizes[place] = (
            gains_of(place, leaders) if gains_of else gains,
            count,
        )
    return lists
