"""How well a displayed sense matches a labelled one (homonyms)."""

import argparse
import tempfile
from collections.abc import Iterator, Sequence
from statistics import mean

from eval.datasets import Collection, load
from eval.tables import markdown_table, publish
from senseir import Index

PAGE = "reference/senses.md"
SEEDS = range(10)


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


def tables() -> dict[str, str]:
    return {"choosing": choosing_table()}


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
