"""`python -m eval.ranking.reranking`: what a pretrained reranker gains on wiki-questions, and what it costs.

It needs the extra `reranker`. The models' scores are kept on disk, so a second run is quick.
"""

import argparse
import random
import sqlite3
import time
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import xxhash

from eval.cache import cache_path
from eval.datasets import WIKI_QUESTIONS
from eval.ranking.bench import NDCG, Bench, reported_bench
from eval.ranking.constants import read_folds, using
from eval.tables import markdown_table, percent, publish
from senseir.arrays import Doubles
from senseir.fitting.significance import paired_t_test
from senseir.search.rerankers import load_reranker, with_headings

CROSS_ENCODER, EMBEDDINGS = "cross-encoder/ms-marco-MiniLM-L6-v2", "sentence-transformers/all-MiniLM-L6-v2"
_TIMED_QUESTIONS = 3


class System(NamedTuple):
    mode: str
    model: str | None = None
    depth: int = 20
    weight: float = 1.0


BM25, BM25_RERANKED = System("word"), System("word", CROSS_ENCODER, 50)
SYSTEMS = (
    BM25,
    *(System("word", CROSS_ENCODER, depth) for depth in (10, 20, 50)),
    System("context"),
    *(System("context", CROSS_ENCODER, depth) for depth in (10, 20, 50)),
    System("context", EMBEDDINGS, 20),
    System("context", EMBEDDINGS, 20, 0.5),
)


class RememberingReranker:
    """Scores each pair of a question and a passage once."""

    def __init__(self, name: str) -> None:
        self.model = load_reranker(name)
        self._scores = sqlite3.connect(cache_path("reranking", f"{name.replace('/', '--')}.sqlite"))
        self._scores.execute("CREATE TABLE IF NOT EXISTS scores (pair BLOB PRIMARY KEY, score REAL)")

    def __call__(self, query: str, passages: Sequence[str]) -> list[float]:
        keys = [xxhash.xxh3_128_digest(f"{query}\0{with_headings(text)}".encode()) for text in passages]
        select = f"SELECT pair, score FROM scores WHERE pair IN ({','.join('?' * len(keys))})"
        known = dict(self._scores.execute(select, keys))
        if missing := {key: text for key, text in zip(keys, passages, strict=True) if key not in known}:
            known |= zip(missing, self.model(query, list(missing.values())), strict=True)
            with self._scores:
                self._scores.executemany("REPLACE INTO scores VALUES (?, ?)", known.items())
        return [known[key] for key in keys]


def measure(bench: Bench, system: System, reranker: RememberingReranker | None) -> tuple[Doubles, float]:
    """Return each question's nDCG@10, and the CPU seconds of one search with nothing remembered."""
    options: dict[str, Any] = {
        "mode": system.mode,
        "reranker_depth": system.depth,
        "reranker_weight": system.weight,
    }
    ranking, by_fold = [], read_folds()
    for query, fold in zip(bench.queries, bench.folds, strict=True):
        with using(by_fold[fold], bench.index.reader):
            ranking.append(
                bench.index.search_many([query], 10, plain=True, reranker=reranker, **options)[0].addresses
            )
    timed, start = bench.queries[: _TIMED_QUESTIONS if reranker else None], time.process_time()
    for query in timed:
        bench.index.search_many([query], 10, plain=True, reranker=reranker and reranker.model, **options)
    return bench.score(ranking)[:, NDCG], (time.process_time() - start) / len(timed)


def table(results: dict[System, tuple[Doubles, float]]) -> str:
    header = [
        "First stage",
        "Reranker",
        "Candidates",
        "nDCG@10",
        "Against BM25",
        "Against BM25's 50 reranked",
    ]
    base, reranked, rows = results[BM25][0], results[BM25_RERANKED][0], []
    for system, (scores, seconds) in results.items():
        model = {
            None: None,
            CROSS_ENCODER: "Cross-encoder",
            EMBEDDINGS: f"Embeddings, weight {system.weight:g}",
        }
        against = (
            f"{percent(scores.mean() / reranked.mean() - 1)} (p = {paired_t_test(scores - reranked):.2f})"
        )
        rows.append(
            [
                f"`{system.mode}`", model[system.model], system.model and system.depth, float(scores.mean()),
                None if system == BM25 else percent(scores.mean() / base.mean() - 1),
                None if system == BM25_RERANKED else against.replace("= 0.00", "< 0.01"),
                f"{1000 * seconds:,.{0 if system.model else 1}f}",
            ]
        )  # fmt: skip
    return markdown_table([*header, "CPU ms a query"], rows)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--questions", type=int, default=100, help="the size of the sample")
    parser.add_argument("--indexes", metavar="NAME", help="keep the index under this name, whatever changes")
    parser.add_argument("--publish", action="store_true", help="rewrite docs/experiments/reranking.md")
    arguments = parser.parse_args()
    every = reported_bench(WIKI_QUESTIONS, 0, arguments.indexes)
    topics = random.Random(0).sample(every.topics, len(every.topics))[: arguments.questions]
    bench = Bench(every.collection, every.index, topics)
    rerankers = {name: RememberingReranker(name) for name in (CROSS_ENCODER, EMBEDDINGS)}
    results = {}
    for system in SYSTEMS:
        results[system] = measure(bench, system, rerankers[system.model] if system.model else None)
        print(system, f"{np.mean(results[system][0]):.4f}", flush=True)
    text = f"{table(results)}\n\nThe sample has {len(topics):,} questions."
    print(text)
    if arguments.publish:
        publish("experiments/reranking.md", "reranking", text)


if __name__ == "__main__":
    main()
