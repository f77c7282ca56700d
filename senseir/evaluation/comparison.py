"""Comparing runs with a baseline: relative gain and a paired, corrected significance test."""

import math
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from senseir.errors import UsageError
from senseir.evaluation.measures import is_count
from senseir.evaluation.scoring import Evaluation

SIGNIFICANCE_LEVEL = 0.05
TEST = "two-sided paired t-test, with Holm's correction over the runs compared on each measure"
_ROUNDING = 1e-9  # smaller differences are ties


@dataclass(frozen=True)
class Difference:
    """How a run differs from the baseline on one measure."""

    gain: float | None  # 0.05 is 5% better; None where the baseline is 0
    p: float  # corrected
    better: int  # topics
    worse: int

    @property
    def significant(self) -> bool:
        return self.p < SIGNIFICANCE_LEVEL


@dataclass(frozen=True)
class Comparison:
    runs: list[Evaluation]  # the first is the baseline
    differences: dict[str, dict[str, Difference]]  # run's name -> measure; the baseline has none

    @property
    def notes(self) -> list[str]:
        """The runs' notes. One that holds for all of them stands once; the others name their run."""
        shared = [note for note in self.runs[0].notes if all(note in run.notes for run in self.runs)]
        return shared + [
            f"{run.name}: {note}" for run in self.runs for note in run.notes if note not in shared
        ]

    def to_json(self, per_topic: bool = False) -> dict[str, Any]:
        runs = []
        for run in self.runs:
            entry: dict[str, Any] = {"name": run.name, "measures": run.measures, "depth": run.depth}
            entry |= {"topics": len(run.topics), "empty_topics": run.empty, "unjudged_topics": run.unjudged}
            if differences := self.differences[run.name]:
                entry["against_baseline"] = {
                    measure: {**asdict(difference), "significant": difference.significant}
                    for measure, difference in differences.items()
                }
            if per_topic:
                entry["per_topic"] = {
                    topic: {measure: values[topic] for measure, values in run.per_topic.items()}
                    for topic in run.topics
                }
            runs.append(entry)
        compared = {"baseline": self.runs[0].name, "test": TEST} if len(runs) > 1 else {}
        return {"runs": runs, **compared, "notes": self.notes}

    def __str__(self) -> str:
        from senseir.evaluation.text_tables import summary

        return "\n".join(summary(self))


def compare(runs: Sequence[Evaluation]) -> Comparison:
    """Compare each run with the first, topic by topic."""
    if not runs or len({run.name for run in runs}) < len(runs):
        raise UsageError("Compare one or more runs, each with its own name: evaluate(run, qrels, name=...).")
    baseline, *others = runs
    for run in others:
        if set(run.topics) != set(baseline.topics) or run.per_topic.keys() != baseline.per_topic.keys():
            raise UsageError(f"Evaluate {run.name} with the same judgments and measures as {baseline.name}.")
    differences: dict[str, dict[str, Difference]] = {run.name: {} for run in runs}
    for measure, base in baseline.per_topic.items():
        if is_count(measure):
            continue
        changes = [
            np.array([run.per_topic[measure][topic] - base[topic] for topic in base]) for run in others
        ]
        total = math.fsum(base.values())
        for run, change, p in zip(others, changes, holm([*map(paired_t_test, changes)]), strict=True):
            gain = float(change.sum() / total) if total else None
            better, worse = int((change > _ROUNDING).sum()), int((change < -_ROUNDING).sum())
            differences[run.name][measure] = Difference(gain, p, better, worse)
    return Comparison(list(runs), differences)


def paired_t_test(differences: ArrayLike) -> float:
    """Return the two-sided p-value of a mean difference of zero."""
    from scipy.special import stdtr

    changes = np.asarray(differences, float)
    if len(changes) < 2 or (abs(changes) <= _ROUNDING).all():
        return 1.0
    error = changes.std(ddof=1) / math.sqrt(len(changes))
    if error <= _ROUNDING:  # the same change on every topic has no t statistic: this is the sign test's value
        return float(0.5 ** (len(changes) - 1))
    return float(2 * stdtr(len(changes) - 1, -abs(changes.mean()) / error))


def holm(p_values: Sequence[float]) -> list[float]:
    """Correct p-values for being several (Holm 1979)."""
    corrected, highest = [1.0] * len(p_values), 0.0
    for rank, position in enumerate(np.argsort(p_values)):
        highest = max(highest, (len(p_values) - rank) * p_values[position])
        corrected[position] = min(1.0, highest)
    return corrected
