"""Comparing runs topic by topic: relative gains, and paired significance tests with a correction."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import asdict
from itertools import combinations
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from senseir.errors import UsageError
from senseir.evaluation import paper_tables, text_tables
from senseir.evaluation.differences import SIGNIFICANCE_LEVEL, TEST_NAMES, ComparedRuns, Difference
from senseir.evaluation.measures import is_count
from senseir.evaluation.scoring import Evaluation
from senseir.fitting.significance import ROUNDING, paired_t_test

__all__ = ["SIGNIFICANCE_LEVEL", "Comparison", "compare", "holm", "paired_t_test", "randomisation_test"]

_RANDOMISATIONS = 100_000
_SIGNS_AT_ONCE = 2_000_000

_TABLES = {
    "text": text_tables.text,
    "markdown": paper_tables.markdown,
    "latex": paper_tables.latex,
    "csv": paper_tables.csv,
}


class Comparison(ComparedRuns):
    """Runs with their tested differences. Printing one gives a table."""

    def table(self, format: str = "text", per_topic: bool = False) -> str:
        """Return the means as "text", "markdown", "latex" or "csv", with each topic's values if asked."""
        if format not in _TABLES:
            raise UsageError(f"Unknown format {format!r}. Choose from: {', '.join(_TABLES)}.")
        return _TABLES[format](self, per_topic)

    def __str__(self) -> str:
        return self.table()

    def to_json(self, per_topic: bool = False) -> dict[str, Any]:
        runs = []
        for run in self.runs:
            entry: dict[str, Any] = {"name": run.name, "measures": run.measures, "depth": run.depth}
            entry |= {"topics": len(run.topics), "empty_topics": run.empty, "unjudged_topics": run.unjudged}
            if differences := self.differences[run.name]:
                entry["against_baseline"] = _as_json(differences)
            if per_topic:
                entry["per_topic"] = {
                    topic: {measure: values[topic] for measure, values in run.per_topic.items()}
                    for topic in run.topics
                }
            runs.append(entry)
        answer: dict[str, Any] = {"runs": runs}
        if len(runs) > 1:
            answer |= {"baseline": self.runs[0].name, "test": self.method}
        if self.all_pairs:
            answer["pairs"] = [
                {"run": later, "against": earlier, "measures": _as_json(differences)}
                for (earlier, later), differences in self.pairs.items()
            ]
        return answer | {"notes": self.notes}


def _as_json(differences: dict[str, Difference]) -> dict[str, Any]:
    return {name: {**asdict(one), "significant": one.significant} for name, one in differences.items()}


def compare(runs: Sequence[Evaluation], *, test: str = "t", all_pairs: bool = False) -> Comparison:
    """Compare each run with the first, or with every other. `test` is "t" or "randomisation"."""
    test = test.replace("randomization", "randomisation")
    if test not in TEST_NAMES:
        raise UsageError(f"Unknown test {test!r}. Choose from: {', '.join(TEST_NAMES)}.")
    if not runs or len({run.name for run in runs}) < len(runs):
        raise UsageError("Compare one or more runs, each with its own name: evaluate(run, qrels, name=...).")
    baseline, *others = runs
    for run in others:
        if set(run.topics) != set(baseline.topics) or run.per_topic.keys() != baseline.per_topic.keys():
            raise UsageError(f"Evaluate {run.name} with the same judgments and measures as {baseline.name}.")
    names = [run.name for run in runs]
    tested = list(combinations(names, 2)) if all_pairs else [(baseline.name, name) for name in names[1:]]
    pairs: dict[tuple[str, str], dict[str, Difference]] = {pair: {} for pair in tested}
    for measure in (name for name in baseline.per_topic if tested and not is_count(name)):
        values = {
            run.name: np.array([run.per_topic[measure][one] for one in baseline.topics]) for run in runs
        }
        changes = np.array([values[later] - values[earlier] for earlier, later in tested])
        p_values = [*map(paired_t_test, changes)] if test == "t" else randomisation_test(changes)
        for pair, change, p in zip(tested, changes, holm(p_values), strict=True):
            total = math.fsum(values[pair[0]])
            gain = float(change.sum() / total) if total else None
            better, worse = int((change > ROUNDING).sum()), int((change < -ROUNDING).sum())
            pairs[pair][measure] = Difference(gain, p, better, worse)
    return Comparison(list(runs), pairs, test, all_pairs)


def randomisation_test(differences: ArrayLike) -> list[float]:
    """Return a two-sided p-value for each row of per-topic differences, by Fisher's test.

    It is the share of the ways to swap the two runs, topic by topic, that give as large a mean difference.
    Up to 16 topics every way is tried, and beyond that a seeded sample.
    """
    changes = np.atleast_2d(np.asarray(differences, float))
    totals = changes.sum(axis=1)
    extreme, tried = np.zeros(len(changes)), 0
    for swaps in _swaps(changes.shape[1]):
        extreme += (abs(totals - 2 * (swaps @ changes.T)) >= abs(totals) - ROUNDING).sum(axis=0)
        tried += len(swaps)
    return [*map(float, extreme / tried)]


def _swaps(topics: int) -> Iterator[NDArray[Any]]:
    """Yield matrices with a 1 for each topic that is swapped. The first row swaps none, so p is never 0."""
    if 2**topics <= _RANDOMISATIONS:
        yield np.arange(2**topics)[:, None] >> np.arange(topics) & 1
        return
    yield np.zeros((1, topics))
    chance, step = np.random.default_rng(0), max(_SIGNS_AT_ONCE // topics, 1)
    for done in range(0, _RANDOMISATIONS, step):
        bits = chance.integers(256, size=(min(step, _RANDOMISATIONS - done), -(-topics // 8)), dtype=np.uint8)
        yield np.unpackbits(bits, axis=1, count=topics).astype(float)


def holm(p_values: Sequence[float]) -> list[float]:
    """Correct p-values for being several (Holm 1979)."""
    corrected, highest = [1.0] * len(p_values), 0.0
    for rank, position in enumerate(np.argsort(p_values)):
        highest = max(highest, (len(p_values) - rank) * p_values[position])
        corrected[position] = min(1.0, highest)
    return corrected
