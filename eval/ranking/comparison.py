"""Every system on every collection, as the tables of docs/reference/ranking.md."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from eval import baselines
from eval.datasets import THE_SEVEN
from eval.ranking.bench import MEASURES, Bench, System
from eval.ranking.guards import GUARDS
from eval.ranking.rm3 import rm3
from eval.ranking.tuning import Constants, system
from eval.tables import markdown_table, percent
from senseir.arrays import Doubles
from senseir.evaluation.comparison import SIGNIFICANCE_LEVEL, holm, paired_t_test
from senseir.search.options import SearchOptions

Measured = dict[str, Doubles]  # system -> (seed, topic, measure)

BM25, WORD = "BM25 (bm25s)", "`word`"
COMBINED, EXPANDED = "`combined`", "`expanded`"
OFF, _SHIPPED = "{}, senses off", "{}, shipped constants"
OUR_MODES = (COMBINED, EXPANDED, _SHIPPED.format(COMBINED), _SHIPPED.format(EXPANDED))


def senses_off(with_senses: System) -> System:
    """Nothing that clusters tell is used. The weights of words and the word space stay."""
    flat = with_senses.weighting._replace(closeness=0.0, contrast=0.0, centrality=0.0, focus=0.0)
    return replace(with_senses, weighting=flat)


def measure_systems(benches: Sequence[Bench], held_out: Constants) -> Measured:
    """Score one collection. It has a bench for each seed, and constants that were chosen without it."""
    first, collection = benches[0], benches[0].collection
    has_all = collection.name not in GUARDS  # Whoosh and the neural model would take long on those

    def other(run: baselines.Scores) -> Doubles:
        return first.score(first.ranking_of(run))[None]

    def ours(chosen: System) -> Doubles:
        return np.array([bench.score(bench.rank(chosen)) for bench in benches])

    reference = baselines.reference_bm25(collection)
    measured = {BM25: other(reference)}
    if has_all:
        measured |= {
            "BM25 with RM3": other(rm3(collection)),
            "Whoosh": other(baselines.whoosh(collection)),
            "all-MiniLM-L6-v2": other(baselines.neural(collection)),
            "BM25 fused with MiniLM": other(baselines.fused_with_neural(collection, reference)),
        }
    measured[WORD] = ours(System(SearchOptions(mode="word")))
    measured["`sense`"] = ours(system("sense", held_out))
    for name in (COMBINED, EXPANDED):
        mode = name.strip("`")
        measured[OFF.format(name)] = ours(senses_off(system(mode, held_out)))
        measured[name] = ours(system(mode, held_out))
        measured[_SHIPPED.format(name)] = ours(System(SearchOptions(mode=mode)))
    if has_all:
        runs = (bench.run(system("expanded", held_out)) for bench in benches)
        fused = [other(baselines.fused_with_neural(collection, run)) for run in runs]
        measured[f"{EXPANDED} fused with MiniLM"] = np.concatenate(fused)
    return measured


def _changes(measured: Measured, name: str, measure: int) -> Doubles:
    changes: Doubles = (measured[name].mean(axis=0) - measured[WORD].mean(axis=0))[:, measure]
    return changes


def marked_cells(measured: Measured, measure: int) -> dict[str, str]:
    changes = {name: _changes(measured, name, measure) for name in measured if name != WORD}
    marks = {
        name: "" if p >= SIGNIFICANCE_LEVEL else "▲" if change.mean() > 0 else "▼"
        for (name, change), p in zip(
            changes.items(), holm([*map(paired_t_test, changes.values())]), strict=True
        )
    }
    return {
        name: f"{values[..., measure].mean():.3f}".lstrip("0") + marks.get(name, "")
        for name, values in measured.items()
    }


def gains(results: Mapping[str, Measured], name: str, baseline: str) -> Doubles:
    """Return (seed, measure): the mean over the seven of the relative change."""
    ratios = [results[each][name].mean(axis=1) / results[each][baseline].mean(axis=1) for each in THE_SEVEN]
    mean: Doubles = np.mean(ratios, axis=0) - 1
    return mean


def main_table(results: Mapping[str, Measured]) -> str:
    rows: list[list[object]] = []
    for measure, title in enumerate(MEASURES):
        columns = [marked_cells(measured, measure) for measured in results.values()]
        rows.append([f"**{title}**", *[None] * (len(results) + 1)])
        for name in results[THE_SEVEN[0]]:
            gain = percent(gains(results, name, BM25)[:, measure].mean()) if name != BM25 else None
            rows.append([name, gain, *(column.get(name) for column in columns)])
    return markdown_table(["System", "Gain on the seven", *results], rows)


def gain_table(results: Mapping[str, Measured]) -> str:
    rows = []
    for name in (COMBINED, EXPANDED):
        for baseline in (WORD, OFF.format(name)):
            by_seed = gains(results, name, baseline).T
            spans = (
                f"{percent(row.mean())} ({percent(row.min())} to {percent(row.max())})" for row in by_seed
            )
            rows.append([name, baseline, *spans])
    return markdown_table(["System", "Against", *(f"{title} (range over seeds)" for title in MEASURES)], rows)


def losses(results: Mapping[str, Measured]) -> list[str]:
    """Name each place where one of our modes is worse than word mode, even by an uncorrected test.

    The guards are there to restrain the constants, so they test only those that are shipped.
    """
    return [
        f"{name} on {collection}, {title}"
        for collection, measured in results.items()
        for name in (OUR_MODES[2:] if collection in GUARDS else OUR_MODES)
        for measure, title in enumerate(MEASURES)
        if (change := _changes(measured, name, measure)).mean() < 0
        and paired_t_test(change) < SIGNIFICANCE_LEVEL
    ]
