"""What --diversify covers, with its weights chosen by cross-validation."""

import argparse
import tempfile
from collections.abc import Iterator
from itertools import product

import numpy as np

from eval.conflated_titles import AmbiguousQueries, conflated_titles
from eval.datasets import load
from eval.tables import markdown_table, percent, publish
from senseir import Index
from senseir.arrays import Doubles
from senseir.formats.io.files import read_lines
from senseir.formats.topics.reading import read_topics
from senseir.search.stages.diversity import DiversityWeights, diverse_order

PAGE = "experiments/diversity.md"
GRID = [
    DiversityWeights(*values) for values in product((0.0, 0.2, 0.5), (0.0, 0.2, 0.5), (1.0, 3.0), (0.0, 0.5))
]
_SEEDS, _COLLECTIONS, _FOLDS, _DEPTH = 3, 4, 11, 1_000
_BASELINES = 2  # columns before those of the grid


def ambient() -> AmbiguousQueries:
    collection = load("ambient")
    topics, made = (
        read_topics(collection.folder / "diversity-topics.jsonl"),
        AmbiguousQueries(collection.documents, {}),
    )
    for topic, subtopic, document, _ in (
        line.split() for _, line in read_lines(collection.folder / "diversity-qrels.txt", "utf-8") if line
    ):
        made.subtopics.setdefault(topics[topic], {}).setdefault(document, set()).add(subtopic)
    return made


def _rankings(index: Index, query: str) -> Iterator[list[str]]:
    results = index.search(query, _DEPTH, plain=True)
    yield from (index.search(query, 10, mode="word", plain=True).ids, results.ids)
    for weights in GRID:
        order = diverse_order(
            index.reader, results.answer.own_terms, results.addresses, results.score_array, weights
        )
        yield results.ids if order is None else [results.ids[place] for place in order[:10]]


def subtopic_recalls(queries: AmbiguousQueries, seed: int = 0) -> Doubles:
    """Return a row for each query: recall at 10 in word mode, in the default, and with each of GRID."""
    with tempfile.TemporaryDirectory() as folder:
        index, rows = Index.build(queries.documents, folder, seed=seed), []
        for query, judged in queries.subtopics.items():
            found = (
                {s for name in ids[:10] for s in judged.get(name, ())} for ids in _rankings(index, query)
            )
            rows.append([len(own) / len(set().union(*judged.values())) for own in found])
    return np.array(rows)


def cross_validated(recalls: Doubles, allowed: list[int]) -> Doubles:
    """Score each query with the weights that do best on the queries of the other folds."""
    folds, columns = np.arange(len(recalls)) % _FOLDS, _BASELINES + np.array(allowed)
    best = [columns[recalls[folds != fold][:, columns].mean(axis=0).argmax()] for fold in range(_FOLDS)]
    return np.array([row[best[fold]] for row, fold in zip(recalls, folds, strict=True)])


def tables() -> dict[str, str]:
    real = np.mean([subtopic_recalls(ambient(), seed) for seed in range(_SEEDS)], axis=0)
    recalls = np.vstack([real, *map(subtopic_recalls, conflated_titles(_COLLECTIONS))])
    words_alone = [place for place, weights in enumerate(GRID) if not (weights.contexts or weights.clusters)]
    by_query = {
        "`word`": recalls[:, 0],
        "The default mode": recalls[:, 1],
        "`--diversify`, cross-validated": cross_validated(recalls, list(range(len(GRID)))),
        "The same, by shared words alone": cross_validated(recalls, words_alone),
    }
    rows = []
    for name, scores in by_query.items():
        row: list[object] = [name]
        for part in (slice(len(real)), slice(len(real), None)):
            mean, error = scores[part].mean(), scores[part].std(ddof=1) / np.sqrt(len(scores[part]))
            row += [f"{mean:.3f} ± {error:.3f}", percent(mean / recalls[part, 0].mean() - 1)]
        rows.append(row)
    print("Best on all the queries:", GRID[int(recalls[:, _BASELINES:].mean(axis=0).argmax())])
    header = [
        "Subtopic recall@10",
        f"ambient ({len(real)})",
        "Gain",
        f"Conflated titles ({len(recalls) - len(real)})",
        "Gain",
    ]
    return {"diversity": markdown_table(header, rows)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--publish", action="store_true", help=f"rewrite the table in docs/{PAGE}")
    arguments = parser.parse_args()
    for name, table in tables().items():
        print(table)
        if arguments.publish:
            publish(PAGE, name, table)


if __name__ == "__main__":
    main()
