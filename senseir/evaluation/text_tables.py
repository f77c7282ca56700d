"""A comparison as a table for a terminal."""

from collections.abc import Sequence

from senseir.evaluation.differences import ComparedRuns, Difference
from senseir.evaluation.measures import shown_value
from senseir.evaluation.scoring import Evaluation

MOST_RUNS_ACROSS = 4  # more would not fit a terminal's width, so they go down the page
_MEASURES_ACROSS = 3


def text(compared: ComparedRuns, per_topic: bool = False) -> str:
    """Return the tables, and the sentences that are needed to read them."""
    blocks = [_aligned(_topic_rows(compared), left=2)] if per_topic else []
    measures = list(compared.runs[0].per_topic)
    if len(compared.runs) <= MOST_RUNS_ACROSS:
        blocks.append(_aligned(_rows_by_measure(compared)))
    else:
        for first in range(0, len(measures), _MEASURES_ACROSS):
            blocks.append(_aligned(_rows_by_run(compared, measures[first : first + _MEASURES_ACROSS])))
    if compared.all_pairs and any(compared.pairs.values()):
        blocks.append(_aligned(_pair_rows(compared), left=3))
    blocks.append([*compared.explanation, *compared.notes])
    return "\n\n".join("\n".join(" ".join(line.splitlines()) for line in block) for block in blocks)


def _tested(difference: Difference | None) -> list[str]:
    if difference is None:
        return ["", ""]
    return [difference.shown_gain, difference.shown_p + ("*" if difference.significant else " ")]


def _cells(compared: ComparedRuns, run: Evaluation, measure: str) -> list[str]:
    """Return a run's mean, its gain and its p-value."""
    difference = compared.pairs.get((compared.runs[0].name, run.name), {}).get(measure)
    return [shown_value(measure, run.mean(measure)), *_tested(difference)]


def _rows_by_measure(compared: ComparedRuns) -> list[list[str]]:
    baseline, *others = compared.runs
    rows = [["measure", baseline.name, *(cell for run in others for cell in (run.name, "gain", "p "))]]
    for measure in baseline.per_topic:
        cells = (cell for run in others for cell in _cells(compared, run, measure))
        rows.append([measure, shown_value(measure, baseline.mean(measure)), *cells])
    return rows


def _rows_by_run(compared: ComparedRuns, measures: Sequence[str]) -> list[list[str]]:
    rows = [["run", *(cell for measure in measures for cell in (measure, "gain", "p "))]]
    for run in compared.runs:
        rows.append([run.name, *(cell for measure in measures for cell in _cells(compared, run, measure))])
    return rows


def _pair_rows(compared: ComparedRuns) -> list[list[str]]:
    rows = [["measure", "run", "against", "gain", "p ", "better", "worse"]]
    for measure in compared.runs[0].per_topic:
        for (earlier, later), differences in compared.pairs.items():
            if one := differences.get(measure):
                rows.append([measure, later, earlier, *_tested(one), f"{one.better:,}", f"{one.worse:,}"])
    return rows


def _topic_rows(compared: ComparedRuns) -> list[list[str]]:
    runs = compared.runs
    return [["topic", "measure", *(run.name for run in runs)]] + [
        [topic, measure, *(shown_value(measure, run.per_topic[measure][topic]) for run in runs)]
        for topic in runs[0].topics
        for measure in runs[0].per_topic
    ]


def _aligned(rows: Sequence[Sequence[str]], left: int = 1) -> list[str]:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return [
        "  ".join(
            cell.ljust(width) if place < left else cell.rjust(width)
            for place, (cell, width) in enumerate(zip(row, widths, strict=True))
        ).rstrip()
        for row in rows
    ]
