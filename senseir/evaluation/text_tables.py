"""A comparison as lines for a terminal."""

from collections.abc import Sequence

from senseir.evaluation.comparison import SIGNIFICANCE_LEVEL, TEST, Comparison, Difference
from senseir.evaluation.measures import is_count


def summary(comparison: Comparison) -> list[str]:
    """Return a table with a row for each measure and a column for each run, and what is needed to read it."""
    runs = comparison.runs
    rows = [["measure", runs[0].name, *(cell for run in runs[1:] for cell in (run.name, "gain", "p "))]]
    means = [run.measures for run in runs]
    for measure, base in means[0].items():
        rows.append([measure, shown_value(measure, base)])
        for run, values in zip(runs[1:], means[1:], strict=True):
            difference = comparison.differences[run.name].get(measure)
            test = (
                (shown_gain(difference), shown_p(difference) + " *"[difference.significant])
                if difference
                else ("", "")
            )
            rows[-1] += [shown_value(measure, values[measure]), *test]
    return [*_aligned(rows), "", *explanation(comparison), *comparison.notes]


def topic_table(comparison: Comparison) -> list[str]:
    runs = comparison.runs
    rows = [["topic", "measure", *(run.name for run in runs)]]
    for topic in runs[0].topics:
        for measure in runs[0].per_topic:
            rows.append(
                [topic, measure, *(shown_value(measure, run.per_topic[measure][topic]) for run in runs)]
            )
    return _aligned(rows, left=2)


def explanation(comparison: Comparison) -> list[str]:
    runs = comparison.runs
    depths = ", ".join(dict.fromkeys(f"{run.depth:,}" for run in runs))
    lines = [f"Judged topics: {len(runs[0].topics):,}. Most hits for one topic: {depths}."]
    if len(runs) > 1:
        lines += [f"Gains are against {runs[0].name}, and * marks p < {SIGNIFICANCE_LEVEL}.", f"p: {TEST}."]
    return lines


def shown_value(measure: str, value: float) -> str:
    return f"{value:.0f}" if is_count(measure) else f"{value:.4f}"


def shown_gain(difference: Difference) -> str:
    return "n/a" if difference.gain is None else f"{difference.gain:+z.1%}"


def shown_p(difference: Difference) -> str:
    return "<0.001" if difference.p < 0.001 else f"{difference.p:.3f}"


def _aligned(rows: Sequence[Sequence[str]], left: int = 1) -> list[str]:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return [
        "  ".join(
            cell.ljust(width) if place < left else cell.rjust(width)
            for place, (cell, width) in enumerate(zip(row, widths, strict=True))
        ).rstrip()
        for row in rows
    ]
