"""`python -m eval.word_mode`: word mode beside other engines' BM25."""

import argparse
import tempfile
from statistics import mean

from eval import baselines
from eval.datasets import AMBIGUOUS, THE_SEVEN, Collection, load
from eval.tables import markdown_table, percent, publish
from senseir import Index
from senseir.evaluation import Retrieved, evaluate
from senseir.evaluation.scoring import RunLike

TOLERANCE = 0.02


def average_precisions(collection: Collection) -> dict[str, float]:
    with tempfile.TemporaryDirectory() as folder:
        index = Index.build(collection.documents, folder, senses=False)
        analyzer = index.snapshot.analyzer
        runs: dict[str, RunLike] = {
            "word": Retrieved(index, collection.topics, mode="word"),
            "same": baselines.bm25s_run(collection, lambda texts: [*map(analyzer.terms, texts)]),
            "reference": baselines.reference_bm25(collection),
            "whoosh": baselines.whoosh(collection),
        }
        return {name: evaluate(run, collection.qrels, "AP").measures["AP"] for name, run in runs.items()}


def table(results: dict[str, dict[str, float]]) -> str:
    header = ["AP", "`word`", "bm25s, our analysis", "Difference", "bm25s, reference analysis", "Whoosh"]
    seven = {system: mean(results[name][system] for name in THE_SEVEN) for system in results[THE_SEVEN[0]]}
    ordered = {**{name: results[name] for name in THE_SEVEN}, "Mean of the seven": seven} | results
    rows = [
        [name, ap["word"], ap["same"], percent(ap["word"] / ap["same"] - 1), ap["reference"], ap["whoosh"]]
        for name, ap in ordered.items()
    ]
    return markdown_table(header, rows)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--publish", action="store_true", help="rewrite the table in docs/experiments/other-engines.md"
    )
    arguments = parser.parse_args()
    results = {name: average_precisions(load(name)) for name in (*THE_SEVEN, *AMBIGUOUS)}
    print(table(results))
    if arguments.publish:
        publish("experiments/other-engines.md", "word-mode", table(results))
    if apart := [name for name, ap in results.items() if abs(ap["word"] / ap["same"] - 1) > TOLERANCE]:
        raise SystemExit(f"Word mode is more than {TOLERANCE:.0%} from bm25s on: {', '.join(apart)}.")


if __name__ == "__main__":
    main()
