"""Every mode and control on every collection, as the tables of docs/experiments/ranking.md."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from eval import baselines
from eval.datasets import EVERYDAY, LARGE, THE_SEVEN, WIKI_ENTITIES, WIKI_QUESTIONS
from eval.ranking.bench import AP, HAVE_MANY_ANSWERS, MEASURES, NDCG, Bench, genre_of
from eval.ranking.constants import FOLDS, held_out, read_folds
from eval.ranking.fitting import SYSTEMS
from eval.tables import markdown_table, percent
from senseir.arrays import Doubles
from senseir.evaluation.comparison import SIGNIFICANCE_LEVEL, holm
from senseir.fitting.significance import paired_t_test
from senseir.search.evidence import CLUSTERS, EVIDENCE
from senseir.search.options import SearchOptions

Measured = dict[str, Doubles]  # system -> (seed, topic, measure)
Results = Mapping[str, Measured]  # by collection

WORD, TUNED = "`word`", "`word`, with k1 and b tuned"
COMBINED, CONTEXT, EXPANDED = "`combined`", "`context`", "`expanded`"
NO_CLUSTERS, NO_SENSES = "{} without clusters", "`context` without clusters or word space"
NEW_GENRE = "`context`, fitted without the genre"
NEURAL, FUSED = "all-MiniLM-L6-v2", "BM25 fused with all-MiniLM-L6-v2"

_SYSTEMS = {
    "`sense`": (SearchOptions(mode="sense"), "context"),
    NO_CLUSTERS.format(COMBINED): (SearchOptions(mode="combined", without=CLUSTERS), "context"),
    COMBINED: (SearchOptions(mode="combined"), "context"),
    NO_SENSES: (SYSTEMS["no senses"], "no senses"),
    NO_CLUSTERS.format(CONTEXT): (SYSTEMS["no clusters"], "no clusters"),
    CONTEXT: (SYSTEMS["context"], "context"),
    EXPANDED: (SearchOptions(mode="expanded"), "context"),
}
_BM25_GRID = [(k1, b) for k1 in (0.4, 0.8, 1.2, 2.0) for b in (0.2, 0.4, 0.6, 0.75, 0.9)]
_KINDS = [kind for kind in EVIDENCE if kind != "reranker"]
_SHALLOW = 11  # hits; one may be the topic's own document
_SEVEN = "The seven"


def _depth(bench: Bench) -> int:
    return 1_000 if bench.collection.name in HAVE_MANY_ANSWERS else _SHALLOW


def _tuned_bm25(bench: Bench) -> Doubles:
    """Score each fold with the k1 and b that have the best nDCG@10 on the collection's other folds."""
    runs = (bench.rank(SearchOptions(mode="word", k1=k1, b=b), _depth(bench)) for k1, b in _BM25_GRID)
    tried = np.array([bench.score(ranking) for ranking in runs])
    best = np.array([tried[:, bench.folds != fold, NDCG].mean(axis=1).argmax() for fold in range(FOLDS)])
    chosen: Doubles = tried[best[bench.folds], np.arange(len(bench.folds))]
    return chosen


def measure_systems(benches: Sequence[Bench]) -> Measured:
    """Score one collection, which has a bench for each seed."""
    first, depth = benches[0], _depth(benches[0])
    measured = {
        WORD: first.score(first.rank(SearchOptions(mode="word"), depth))[None],
        TUNED: _tuned_bm25(first)[None],
    }
    for name, (options, fitted) in _SYSTEMS.items():
        by_fold = read_folds(fitted)
        measured[name] = np.array([bench.score(bench.rank(options, depth, by_fold)) for bench in benches])
    strangers = [held_out()[genre_of(first.collection.name)]] * FOLDS
    measured[NEW_GENRE] = np.array(
        [one.score(one.rank(SearchOptions(), depth, strangers)) for one in benches]
    )
    return measured


def measure_model(bench: Bench) -> Measured:
    collection = bench.collection
    fused = baselines.fused_with_neural(collection, baselines.reference_bm25(collection))
    runs = {NEURAL: baselines.neural(collection), FUSED: fused}
    return {name: bench.score(bench.ranking_of(run))[None] for name, run in runs.items()}


def measure_ablations(bench: Bench) -> Measured:
    """Switch off one kind of evidence at a time, and leave the other weights as they are."""
    systems = {WORD: SearchOptions(mode="word"), CONTEXT: SearchOptions()}
    systems |= {kind: replace(systems[CONTEXT], without=kind) for kind in _KINDS}
    by_fold = read_folds()
    return {
        name: bench.score(bench.rank(options, _SHALLOW, by_fold))[None] for name, options in systems.items()
    }


def _changes(measured: Measured, name: str, measure: int) -> Doubles:
    changes: Doubles = (measured[name].mean(axis=0) - measured[WORD].mean(axis=0))[:, measure]
    return changes


def marked_cells(measured: Measured, measure: int) -> dict[str, str]:
    changes = {name: _changes(measured, name, measure) for name in measured if name != WORD}
    corrected = holm([*map(paired_t_test, changes.values())])
    marks = {
        name: "" if p >= SIGNIFICANCE_LEVEL else "▲" if change.mean() > 0 else "▼"
        for (name, change), p in zip(changes.items(), corrected, strict=True)
    }
    return {
        name: f"{values[..., measure].mean():.3f}".lstrip("0") + marks.get(name, "")
        for name, values in measured.items()
    }


def gains(results: Results, collection: str, name: str, measure: int, baseline: str = WORD) -> Doubles:
    """Return by seed the relative change on a collection, or its mean over the seven."""
    ratios = [
        results[each][name][..., measure].mean(axis=1) / results[each][baseline][..., measure].mean(axis=1)
        for each in (THE_SEVEN if collection == _SEVEN else [collection])
    ]
    mean: Doubles = np.mean(ratios, axis=0) - 1
    return mean


_HEADLINES = (*((name, NDCG) for name in (WIKI_ENTITIES, WIKI_QUESTIONS, *EVERYDAY, _SEVEN)), (_SEVEN, AP))


def _gain(results: Results, collection: str, name: str, measure: int) -> str | None:
    if name not in results[THE_SEVEN[0] if collection == _SEVEN else collection]:
        return None
    return percent(gains(results, collection, name, measure).mean())


def gain_table(results: Results, names: Sequence[str]) -> str:
    """The gains over word mode, in nDCG@10 unless a column says otherwise."""
    columns = (*_HEADLINES, ("homonyms", AP))
    header = [collection + ", AP" * (measure == AP) for collection, measure in columns]
    rows = [[name, *(_gain(results, one, name, measure) for one, measure in columns)] for name in names]
    return markdown_table(["Ranking", *header], rows)


def main_table(results: Results, measure: int) -> str:
    shown = [name for name in results if measure != AP or name in HAVE_MANY_ANSWERS]
    columns = [marked_cells(results[name], measure) for name in shown]
    return markdown_table(
        [MEASURES[measure], *shown], [[name, *(one[name] for one in columns)] for name in columns[0]]
    )


def ablation_table(results: Results) -> str:
    """The points of gain in nDCG@10 that are lost without each kind of evidence."""
    shown = [*LARGE, _SEVEN, *(name for name in results if name not in (*LARGE, *THE_SEVEN))]
    rows = [
        [
            f"`{kind}`",
            *(
                f"{100 * (gains(results, one, CONTEXT, NDCG) - gains(results, one, kind, NDCG))[0]:z.1f}"
                for one in shown
            ),
        ]
        for kind in _KINDS
    ]
    return markdown_table(["Without", *shown], rows)


def losses(results: Results) -> list[str]:
    """Name each place where one of our modes is worse than word mode, even by an uncorrected test."""
    return [
        f"{name} on {collection}, {MEASURES[measure]}"
        for collection, measured in results.items()
        for name in (COMBINED, CONTEXT, EXPANDED)
        for measure in (AP, NDCG)
        if (change := _changes(measured, name, measure)).mean() < 0
        and paired_t_test(change) < SIGNIFICANCE_LEVEL
    ]
