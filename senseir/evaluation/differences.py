"""Runs and how they differ, as the tables and the report read them."""

from dataclasses import dataclass

from senseir.evaluation.measures import is_count
from senseir.evaluation.scoring import Evaluation

SIGNIFICANCE_LEVEL = 0.05

TEST_NAMES = {"t": "two-sided paired t-test", "randomisation": "two-sided paired randomisation test"}


@dataclass(frozen=True)
class Difference:
    """How a run differs from an earlier one on one measure."""

    gain: float | None  # 0.05 is 5% better; None where the earlier run scores 0
    p: float  # corrected
    better: int  # topics
    worse: int

    @property
    def significant(self) -> bool:
        return self.p < SIGNIFICANCE_LEVEL

    @property
    def shown_gain(self) -> str:
        return "n/a" if self.gain is None else f"{self.gain:+z.1%}"

    @property
    def shown_p(self) -> str:
        return "<0.001" if self.p < 0.001 else f"{self.p:.3f}"


@dataclass(frozen=True)
class ComparedRuns:
    runs: list[Evaluation]  # the first is the baseline
    pairs: dict[tuple[str, str], dict[str, Difference]]  # (earlier run, later run) -> measure
    test: str = "t"
    all_pairs: bool = False  # or only those with the baseline

    @property
    def differences(self) -> dict[str, dict[str, Difference]]:
        """Each run's differences from the baseline, by measure. The baseline has none."""
        return {run.name: self.pairs.get((self.runs[0].name, run.name), {}) for run in self.runs}

    @property
    def method(self) -> str:
        family = "all pairs of runs" if self.all_pairs else "the runs compared"
        return f"{TEST_NAMES[self.test]}, with Holm's correction over {family} on each measure"

    @property
    def notes(self) -> list[str]:
        """The runs' notes. One that holds for all of them stands once; the others name their run."""
        shared = [note for note in self.runs[0].notes if all(note in run.notes for run in self.runs)]
        return shared + [
            f"{run.name}: {note}" for run in self.runs for note in run.notes if note not in shared
        ]

    @property
    def explanation(self) -> list[str]:
        """The sentences that a reader needs beside a table."""
        runs = self.runs
        lowest, highest = min(run.depth for run in runs), max(run.depth for run in runs)
        depths = f"{highest:,}" if lowest == highest else f"{lowest:,} to {highest:,}, by run"
        lines = [f"Judged topics: {len(runs[0].topics):,}. Most hits for one topic: {depths}."]
        if len(runs) > 1:
            lines.append(f"Gains are against {runs[0].name}, and * marks p < {SIGNIFICANCE_LEVEL}.")
            lines.append(f"p: {self.method}.")
        return lines

    def beaten_by(self, run: Evaluation, measure: str) -> list[int]:
        """Return the places of the runs that this one is significantly better than, of those tested."""
        beaten = []
        for place, other in enumerate(self.runs):
            pair = self.pairs.get((other.name, run.name)) or self.pairs.get((run.name, other.name)) or {}
            if measure in pair and pair[measure].significant and run.mean(measure) > other.mean(measure):
                beaten.append(place)
        return beaten

    def is_best(self, run: Evaluation, measure: str) -> bool:
        best = max(other.mean(measure) for other in self.runs)
        return len(self.runs) > 1 and not is_count(measure) and run.mean(measure) == best
