"""`python -m eval.ranking.adapting`: what `senseir fit` gains, and how well confidence is calibrated.

Each collection starts from the constants that were fitted without its whole genre.
"""

import time
from collections.abc import Iterator, Mapping
from itertools import pairwise
from statistics import fmean

import numpy as np
from scipy.stats import mannwhitneyu

from eval import baselines, minilm
from eval.datasets import EVERYDAY, THE_SEVEN, WIKI_QUESTIONS
from eval.ranking.bench import NDCG, Bench, fitting_benches, genre_of, index_argument
from eval.ranking.constants import FOLDS, Constants, held_out
from eval.ranking.foreign import foreign_bench
from eval.tables import markdown_table, percent, publish
from senseir.arrays import Doubles
from senseir.evaluation.comparison import SIGNIFICANCE_LEVEL
from senseir.fitting.calibration import Examples, examples_of
from senseir.fitting.fit import fit_weights
from senseir.fitting.lists import Lists
from senseir.fitting.significance import paired_t_test
from senseir.search.evidence import RERANKER
from senseir.search.options import SearchOptions
from senseir.search.rescoring.confidence import logistic
from senseir.search.rescoring.measuring import LEADERS
from senseir.search.rescoring.weights import Weights

PAGE = "experiments/fitting.md"
_SIZES, _DRAWS = (30, 100, 300), 8
_FEWEST_TESTED = 50  # queries
_BANDS = (0, 0.05, 0.2, 0.4, 0.6, 0.8, 1)
_PARTS = 5


def _lists(bench: Bench, constants: Constants) -> Lists:
    return bench.lists(SearchOptions(), [constants] * FOLDS)


def _draws(lists: Lists, start: Weights, size: int) -> Iterator[tuple[Doubles, Doubles]]:
    """Fit on some queries, and yield the others' nDCG@10 before and after."""
    for seed in range(_DRAWS):
        order = np.random.default_rng(seed).permutation(len(lists.sizes))
        fitted, others = fit_weights(lists.select(order[:size]), start)[0], lists.select(order[size:])
        yield others.ndcg(others.sums(start.table)), others.ndcg(others.sums(fitted.table))


def gain_table(lists: Mapping[str, Lists], starts: Mapping[str, Weights]) -> str:
    gains: dict[int, dict[str, float]] = {size: {} for size in _SIZES}
    losses, seconds = dict.fromkeys(_SIZES, 0), dict.fromkeys(_SIZES, 0.0)
    for size in _SIZES:
        for name in (name for name, own in lists.items() if len(own.sizes) >= size + _FEWEST_TESTED):
            started = time.process_time()
            draws = [*_draws(lists[name], starts[name], size)]
            seconds[size] = max(seconds[size], (time.process_time() - started) / _DRAWS)
            gains[size][name] = fmean(new.mean() / old.mean() - 1 for old, new in draws)
            losses[size] += sum(
                new.mean() < old.mean() and paired_t_test(new - old) < SIGNIFICANCE_LEVEL
                for old, new in draws
            )
    rows: list[list[object]] = [
        [name, *(percent(gains[size][name]) if name in gains[size] else None for size in _SIZES)]
        for name in gains[_SIZES[0]]
    ]
    rows.append(["Mean", *(percent(fmean(gains[size].values())) for size in _SIZES)])
    rows.append(["Significant losses", *(f"{losses[n]} of {_DRAWS * len(gains[n])} draws" for n in _SIZES)])
    rows.append(["CPU seconds of learning, at most", *(f"{seconds[size]:.2f}" for size in _SIZES)])
    return markdown_table(["Judged queries", *map(str, _SIZES)], rows)


def _with_model(bench: Bench, lists: Lists, constants: Constants) -> Lists:
    """Add the model's cosine with each candidate's document as the reranker's evidence."""
    cosines, evidence = minilm.scores(bench.collection), lists.evidence.copy()
    row = {topic: number for number, topic in enumerate(bench.collection.topics)}
    column = {bench.address(name): number for number, name in enumerate(bench.collection.ids)}
    for topic, addresses in bench.leaders([constants] * FOLDS).items():
        given = cosines[row[bench.topics[topic]], [column[one] for one in addresses[:LEADERS].tolist()]]
        evidence[topic, : len(given), RERANKER] = (given - given.min()) / (np.ptp(given) or 1)
    return lists._replace(evidence=evidence)


def _cross_validated(lists: Lists, start: Weights) -> float:
    parts, values = np.arange(len(lists.sizes)) % _PARTS, []
    for part in range(_PARTS):
        fitted, others = fit_weights(lists.select(parts != part), start)[0], lists.select(parts == part)
        values.append(others.ndcg(others.sums(fitted.table)))
    return float(np.concatenate(values).mean())


def model_table(
    benches: Mapping[str, Bench], lists: Mapping[str, Lists], constants: Mapping[str, Constants]
) -> str:
    rows: dict[str, list[float]] = {}
    for name in (*EVERYDAY, *THE_SEVEN):
        bench, start = benches[name], constants[name].weights
        collection = bench.collection
        runs = (
            baselines.neural(collection),
            baselines.fused_with_neural(collection, baselines.reference_bm25(collection)),
        )
        rows[name] = [
            *(float(bench.score(bench.ranking_of(run))[:, NDCG].mean()) for run in runs),
            _cross_validated(lists[name], start),
            _cross_validated(_with_model(bench, lists[name], constants[name]), start),
        ]
    rows["Mean"] = np.mean([*rows.values()], axis=0).tolist()
    header = ["nDCG@10", "MiniLM", "BM25 fused with MiniLM", "`fit`", "`fit --reranker`"]
    return markdown_table(header, [[name, *values] for name, values in rows.items()])


def _confidences(examples: Examples, weights: Weights) -> Doubles:
    calibration = weights.calibration
    return logistic(examples.queries @ calibration.answerable) * logistic(
        examples.hits @ calibration.relevant
    )


def _auc(higher: Doubles, lower: Doubles) -> float | None:
    if min(len(higher), len(lower)) < 10:
        return None
    return float(mannwhitneyu(higher, lower).statistic / len(higher) / len(lower))


def _first_hits(lists: Lists, weights: Weights) -> tuple[Doubles, Doubles]:
    """Return the confidence of each query's first hit, and whether it is relevant."""
    examples = examples_of(lists, lists.sums(weights.table))
    return _confidences(examples, weights)[examples.ranks == 0], examples.is_relevant[examples.ranks == 0]


def confidence_tables(
    benches: Mapping[str, Bench], lists: Mapping[str, Lists], constants: Mapping[str, Constants]
) -> tuple[str, str]:
    """A foreign query that finds nothing is left out, since it needs no confidence."""
    rows: dict[str, list[float | None]] = {}
    firsts = []
    for name, own in lists.items():
        weights = constants[name].weights
        foreign = _first_hits(_lists(foreign_bench(benches[name], benches), constants[name]), weights)[0]
        found, is_right = _first_hits(own, weights)
        rows[name] = [_auc(found, foreign), _auc(found[is_right > 0], found[is_right == 0])]
        firsts.append((found, is_right, np.full(len(found), 1 / len(found) / len(lists))))
    rows["Mean"] = [
        fmean(one for one in column if one is not None) for column in zip(*rows.values(), strict=True)
    ]
    found, is_right, shares = map(np.concatenate, zip(*firsts, strict=True))
    bands = []
    for low, high in pairwise(_BANDS):
        inside = (found >= low) & (found < high)
        means = (np.average(values[inside], weights=shares[inside]) for values in (found, is_right))
        bands.append([f"{low} to {high}", f"{shares[inside].sum():.0%}", *(f"{mean:.2f}" for mean in means)])
    header = ["AUC", "Own queries against foreign ones", "Right first hits against wrong ones"]
    return (
        markdown_table(header, [[name, *values] for name, values in rows.items()]),
        markdown_table(["Confidence", "Share of first hits", "Mean confidence", "Judged relevant"], bands),
    )


def main() -> None:
    benches, by_genre = fitting_benches(index_argument(__doc__)), held_out()
    constants = {name: by_genre[genre_of(name)] for name in (*EVERYDAY, *THE_SEVEN, WIKI_QUESTIONS)}
    lists = {name: _lists(benches[name], own) for name, own in constants.items()}
    tables = dict(zip(("telling", "calibration"), confidence_tables(benches, lists, constants), strict=True))
    tables["gains"] = gain_table(lists, {name: own.weights for name, own in constants.items()})
    tables["model"] = model_table(benches, lists, constants)
    for name, table in tables.items():
        print(table, end="\n\n")
        publish(PAGE, name, table)


if __name__ == "__main__":
    main()
