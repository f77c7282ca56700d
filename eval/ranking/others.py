"""`python -m eval.ranking.others`: BM25, RM3, Whoosh and a neural model, which our code does not change."""

import argparse

import numpy as np

from eval import baselines, minilm
from eval.datasets import THE_SEVEN, WIKI_ENTITIES, WIKI_QUESTIONS
from eval.ranking.bench import AP, HAVE_MANY_ANSWERS, MEASURES, NDCG, Bench, reported_bench
from eval.ranking.comparison import CONTEXT, WORD
from eval.ranking.constants import read_folds
from eval.ranking.rm3 import rm3
from eval.tables import markdown_table, percent, publish
from senseir.search.options import SearchOptions

PAGE = "experiments/ranking.md"
BM25, FUSED = "BM25 (bm25s)", "BM25 fused with MiniLM"
_SYSTEMS: dict[str, baselines.System] = {
    BM25: baselines.reference_bm25,
    "BM25 with RM3": rm3,
    "Whoosh": baselines.whoosh,
    "all-MiniLM-L6-v2": baselines.neural,
    FUSED: lambda collection: baselines.fused_with_neural(collection, baselines.reference_bm25(collection)),
}
_REORDERED, _CHARACTERS = 50, 2_000


def small_collections(version: str | None) -> str:
    benches = [reported_bench(name, 0, version) for name in HAVE_MANY_ANSWERS]
    means = {
        name: np.array([one.score(one.ranking_of(system(one.collection))).mean(axis=0) for one in benches])
        for name, system in _SYSTEMS.items()
    }
    rows: list[list[object]] = []
    for measure in (AP, NDCG):
        rows.append([f"**{MEASURES[measure]}**", *[None] * (len(benches) + 1)])
        for name, values in means.items():
            gain = (values / means[BM25])[: len(THE_SEVEN), measure].mean() - 1
            cells = (f"{value:.3f}".lstrip("0") for value in values[:, measure])
            rows.append([name, percent(gain) if name != BM25 else None, *cells])
    return markdown_table(["System", "Gain on the seven", *HAVE_MANY_ANSWERS], rows)


def _reordered(bench: Bench) -> dict[str, float]:
    """Return the nDCG@10 of word mode, of its first hits fused with the model, and of context mode."""
    fused = {}
    for topic, hits in bench.search(SearchOptions(mode="word"), _REORDERED):
        texts = [bench.queries[topic], *(f"{hit.title} {hit.text[:_CHARACTERS]}" for hit in hits)]
        vectors = minilm.cached_vectors(bench.collection.name, texts)
        scores = vectors[1:] @ vectors[0] + 0.5 * hits.score_array / hits.score_array.max(initial=1e-9)
        fused[topic] = hits.addresses[(-scores).argsort(kind="stable")]
    rankings = {
        WORD: bench.rank(SearchOptions(mode="word"), 10),
        f"{WORD} fused with MiniLM": [fused[topic] for topic in sorted(fused)],
        CONTEXT: bench.rank(SearchOptions(), 10, read_folds()),
    }
    return {name: float(bench.score(ranking)[:, NDCG].mean()) for name, ranking in rankings.items()}


def wikipedia(version: str | None) -> str:
    entities, questions = (reported_bench(name, 0, version) for name in (WIKI_ENTITIES, WIKI_QUESTIONS))
    columns = [
        _reordered(entities),
        _reordered(Bench(questions.collection, questions.index, questions.topics[::4])),
    ]
    rows = [
        [
            name,
            *(
                f"{one[name]:.3f}" + f" ({percent(one[name] / one[WORD] - 1)})" * (name != WORD)
                for one in columns
            ),
        ]
        for name in columns[0]
    ]
    return markdown_table(["nDCG@10", WIKI_ENTITIES, WIKI_QUESTIONS], rows)


def main() -> None:
    tables = {"others": small_collections, "neural": wikipedia}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=tables)
    parser.add_argument(
        "--indexes", metavar="NAME", help="keep the indexes under this name, whatever changes"
    )
    arguments = parser.parse_args()
    for name in [arguments.only] if arguments.only else tables:
        print(table := tables[name](arguments.indexes))
        publish(PAGE, name, table)


if __name__ == "__main__":
    main()
