"""How well a displayed sense matches a labelled one (homonyms), and what --diversify covers (ambient)."""

import argparse
import tempfile
from collections.abc import Iterator, Sequence
from statistics import mean

import numpy as np

from eval.datasets import Collection, load
from eval.tables import markdown_table, percent, publish
from senseir import Index
from senseir.evaluation import evaluate
from senseir.formats.qrels import read_judgments
from senseir.formats.topics.reading import read_topics
from senseir.search.candidates import Candidates
from senseir.search.query.batch import QueryBatch
from senseir.search.request import Request
from senseir.search.results.hits import Results, results_of
from senseir.search.stages.diversity import Evidence, apply

PAGE = "reference/senses.md"
SEEDS = range(10)
_MEASURES = ("StRecall@10", "alpha_nDCG@10")
_DEPTH = 1_000


def _indexes(collection: Collection) -> Iterator[Index]:
    for seed in SEEDS:
        with tempfile.TemporaryDirectory() as folder:
            yield Index.build(collection.documents, folder, seed=seed)


def _range(scores: Sequence[float]) -> str:
    return f"{min(scores):.3f} to {max(scores):.3f}"


def _f1(found: set[str], relevant: set[str]) -> float:
    return 2 * len(found & relevant) / (len(found) + len(relevant))


def best_matches(index: Index, homonyms: Collection) -> dict[str, tuple[float, float, int]]:
    """Return the mean F1 of the best choice for each labelled sense, and the mean and most choices a word."""
    words = {topic: query.split()[0] for topic, query in homonyms.topics.items()}
    queries = {
        "The bare word, no choice": {word: [word] for word in words.values()},
        "Best displayed sense": {
            w: [f"{w}#{s.number}" for s in index.senses(w)] or [w] for w in words.values()
        },
    }
    results = {}
    for name, by_word in queries.items():
        found = {word: [set(index.search(q, len(index)).ids) for q in by_word[word]] for word in by_word}
        scores = [
            max(_f1(ids, set(homonyms.qrels[topic])) for ids in found[word]) for topic, word in words.items()
        ]
        results[name] = (mean(scores), mean(map(len, found.values())), max(map(len, found.values())))
    return results


def choosing_table() -> str:
    homonyms = load("homonyms")
    trials = [best_matches(index, homonyms) for index in _indexes(homonyms)]
    rows = []
    for name in trials[0]:
        scores, choices, most = zip(*(trial[name] for trial in trials), strict=True)
        rows.append([name, mean(scores), _range(scores), f"{mean(choices):.1f}", max(most)])
    return markdown_table(["homonyms", "Mean F1", "Over seeds", "Choices a word", "At most"], rows)


def diversified(results: Results, evidence: Evidence) -> Results:
    batch = QueryBatch([0], [results.query], results.own_terms, results.masks)
    found = Candidates(batch, results.addresses, results.score_array, np.array([0, len(results)]))
    request = Request(len(results), results.options)
    return results_of(results.reader, apply(results.reader, found, request, evidence), request)[0]


def rankings(index: Index, query: str) -> dict[str, list[str]]:
    by_word, combined = (index.search(query, _DEPTH, mode=mode, plain=True) for mode in ("word", "combined"))
    return {
        "`word`": by_word.ids,
        "`combined`": combined.ids,
        "`--diversify`": index.search(query, _DEPTH, plain=True, diversify=True).ids,
        "The same, by senses alone": diversified(combined, Evidence(1, 0, 0)).ids,
        "The same, without senses": diversified(by_word, Evidence(senses=0)).ids,
    }


def diversity_table() -> str:
    ambient = load("ambient")
    topics = read_topics(ambient.folder / "diversity-topics.jsonl")
    judgments = read_judgments(ambient.folder / "diversity-qrels.txt")
    scores: dict[str, list[list[float]]] = {}
    for index in _indexes(ambient):
        by_topic = {topic: rankings(index, query) for topic, query in topics.items()}
        for name in next(iter(by_topic.values())):
            measures = evaluate(
                {t: runs[name] for t, runs in by_topic.items()}, judgments, " ".join(_MEASURES)
            ).measures
            scores.setdefault(name, []).append([measures[measure] for measure in _MEASURES])
    base_recall, base_gain = scores["`word`"][0]
    rows = []
    for name, trials in scores.items():
        recalls, gains = zip(*trials, strict=True)
        recall, gain = mean(recalls), mean(gains)
        rows.append(
            [
                name,
                recall,
                percent(recall / base_recall - 1),
                _range(recalls),
                gain,
                percent(gain / base_gain - 1),
            ]
        )
    return markdown_table(
        ["ambient", "Subtopic recall@10", "Gain", "Over seeds", "alpha-nDCG@10", "Gain"], rows
    )


def tables() -> dict[str, str]:
    return {"choosing": choosing_table(), "diversity": diversity_table()}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--publish", action="store_true", help=f"rewrite the tables in docs/{PAGE}")
    arguments = parser.parse_args()
    for name, table in tables().items():
        print(table, end="\n\n")
        if arguments.publish:
            publish(PAGE, name, table)


if __name__ == "__main__":
    main()
