"""`python -m eval.ranking`: every mode and control on every collection, with held-out constants."""

import argparse
import sys
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from statistics import fmean

from eval.datasets import EVERYDAY, THE_SEVEN, WIKI_ENTITIES, WIKI_QUESTIONS
from eval.ranking import comparison
from eval.ranking.bench import AP, COLLECTIONS, NDCG, reported_bench
from eval.ranking.comparison import (
    COMBINED,
    CONTEXT,
    EXPANDED,
    FUSED,
    NEURAL,
    NEW_GENRE,
    NO_SENSES,
    TUNED,
    WORD,
    Measured,
)
from eval.ranking.wikipedia import answered_shares
from eval.tables import markdown_table, percent, publish

PAGE = "experiments/ranking.md"
_IN_README = (TUNED, COMBINED, NO_SENSES, CONTEXT, NEW_GENRE, EXPANDED, NEURAL, FUSED)
_WITH_MODEL = (*EVERYDAY, *THE_SEVEN, "homonyms")


def _measure(seeds: int, version: str | None, name: str) -> tuple[Measured, Measured]:
    benches = [reported_bench(name, seed, version) for seed in range(seeds)]
    measured = comparison.measure_systems(benches), comparison.measure_ablations(benches[0])
    print(name, file=sys.stderr)
    return measured


def _passages(version: str | None, seed: int) -> dict[str, float]:
    articles, questions = (reported_bench(name, seed, version) for name in (WIKI_ENTITIES, WIKI_QUESTIONS))
    return answered_shares(articles.index, questions)


def _passage_table(by_seed: list[dict[str, float]]) -> str:
    means = {name: fmean(shares[name] for shares in by_seed) for name in by_seed[0]}
    baseline = next(iter(means.values()))
    rows = [[name, f"{mean:.1%}", percent(mean / baseline - 1)] for name, mean in means.items()]
    return markdown_table(["Search", "Answered", "Against the first row"], rows)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--publish", action="store_true", help=f"rewrite the tables in {PAGE} and the README")
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument("--processes", type=int, default=2)
    parser.add_argument(
        "--indexes", metavar="NAME", help="keep the indexes under this name, whatever changes"
    )
    arguments = parser.parse_args()
    with ProcessPoolExecutor(arguments.processes) as pool:
        measured = list(pool.map(partial(_measure, arguments.seeds, arguments.indexes), COLLECTIONS))
        answered = list(pool.map(partial(_passages, arguments.indexes), range(arguments.seeds)))
    results, ablations = (dict(zip(COLLECTIONS, part, strict=True)) for part in zip(*measured, strict=True))
    with_model = {
        name: own
        | (
            comparison.measure_model(reported_bench(name, 0, arguments.indexes))
            if name in _WITH_MODEL
            else {}
        )
        for name, own in results.items()
    }
    gains = comparison.gain_table(results, [name for name in results[WIKI_ENTITIES] if name != WORD])
    tables = {
        ("../README.md", "results"): comparison.gain_table(with_model, _IN_README),
        (PAGE, "gains"): f"{gains}\n\nSeeds of each index: {arguments.seeds}.",
        (PAGE, "ndcg"): comparison.main_table(results, NDCG),
        (PAGE, "ap"): comparison.main_table(results, AP),
        (PAGE, "ablations"): comparison.ablation_table(ablations),
        (PAGE, "passages"): _passage_table(answered),
    }
    for (page, name), table in tables.items():
        print(table, end="\n\n")
        if arguments.publish:
            publish(page, name, table)
    if worse := comparison.losses(results):
        print(f"Significantly worse than word mode: {'; '.join(worse)}.")
    if any(loss.startswith(CONTEXT) for loss in worse):
        raise SystemExit("The default mode must not lose to word mode.")


if __name__ == "__main__":
    main()
