"""How many of an ambiguous query's subtopics the first page covers, by default and with --diversify."""

import argparse
import tempfile
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from eval.conflated_titles import AmbiguousQueries, conflated_titles
from eval.datasets import load
from eval.subtopics import TUNING_QUERIES, dictionary_senses, namesakes, news_topics
from eval.tables import markdown_table, publish
from senseir import Index
from senseir.arrays import Doubles
from senseir.formats.io.files import read_lines
from senseir.formats.topics.reading import read_topics

PAGE = "experiments/diversity.md"
SYSTEMS: dict[str, dict[str, Any]] = {
    "`word`": {"mode": "word"},
    "`--without diversity`": {"without": "diversity"},
    "The default": {},
    "`--diversify`": {"diversify": True},
}
_SEEDS, _COLLECTIONS, _ARTICLES = 3, 4, 12_000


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


def subtopic_recall(ids: Sequence[str], judged: dict[str, set[str]]) -> float:
    return len({one for name in ids for one in judged.get(name, ())}) / len(set().union(*judged.values()))


def subtopic_recalls(queries: AmbiguousQueries, seed: int = 0) -> Doubles:
    """Return recall at 10, with a row for each query and a column for each of SYSTEMS."""
    with tempfile.TemporaryDirectory() as folder:
        index, rows = Index.build(queries.documents, folder, seed=seed), []
        for query, judged in queries.subtopics.items():
            pages = (index.search(query, 10, plain=True, **options) for options in SYSTEMS.values())
            rows.append([subtopic_recall(page.ids, judged) for page in pages])
    return np.array(rows)


def _measurements() -> Iterator[tuple[str, bool, Doubles]]:
    """Yield the name of each set of queries, whether the method was chosen on it, and its recalls."""
    real = ambient()
    recalls = np.mean([subtopic_recalls(real, seed) for seed in range(_SEEDS)], axis=0)
    is_sparse = np.array([len(judged) < 50 for judged in real.subtopics.values()])
    yield "ambient", True, recalls
    yield "ambient, where most results are unjudged", True, recalls[is_sparse]
    yield "Namesakes of two or three words", True, subtopic_recalls(namesakes(range(2, 4)))
    yield "Namesakes of one word", False, subtopic_recalls(namesakes(range(1, 2), _ARTICLES, TUNING_QUERIES))
    conflated = conflated_titles(_COLLECTIONS, seed=1)  # the method was chosen with seed 0
    yield "Conflated titles", False, np.vstack([subtopic_recalls(one) for one in conflated])
    yield "Dictionary senses", False, subtopic_recalls(dictionary_senses())
    yield "News topics", False, subtopic_recalls(news_topics())


def table() -> str:
    rows = []
    for name, is_tuned, recalls in _measurements():
        errors = (recalls - recalls[:, :1]).std(axis=0, ddof=1) / np.sqrt(len(recalls))
        word, *means = recalls.mean(axis=0).tolist()
        cells = [f"{mean:.3f} ± {error:.3f}" for mean, error in zip(means, errors[1:], strict=True)]
        rows.append([name, len(recalls), "yes" if is_tuned else "no", word, *cells])
    return markdown_table(["Subtopic recall@10", "Queries", "Tuned on", *SYSTEMS], rows)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--publish", action="store_true", help=f"rewrite the table in docs/{PAGE}")
    arguments = parser.parse_args()
    print(text := table())
    if arguments.publish:
        publish(PAGE, "diversity", text)


if __name__ == "__main__":
    main()
