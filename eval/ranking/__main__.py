"""`python -m eval.ranking`: every mode and control on every collection, with held-out constants."""

import argparse
import sys
from concurrent.futures import ProcessPoolExecutor
from functools import partial

from eval.ranking import comparison
from eval.ranking.bench import AP, COLLECTIONS, NDCG, reported_bench
from eval.ranking.comparison import COMBINED, CONTEXT, EXPANDED, TUNED, WORD, Measured
from eval.tables import publish

PAGE = "experiments/ranking.md"


def _measure(seeds: int, version: str | None, name: str) -> tuple[Measured, Measured]:
    benches = [reported_bench(name, seed, version) for seed in range(seeds)]
    measured = comparison.measure_systems(benches), comparison.measure_ablations(benches[0])
    print(name, file=sys.stderr)
    return measured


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
    results, ablations = (dict(zip(COLLECTIONS, part, strict=True)) for part in zip(*measured, strict=True))
    tables = {
        ("../README.md", "results"): comparison.gain_table(
            results, (WORD, TUNED, COMBINED, CONTEXT, EXPANDED)
        ),
        (PAGE, "gains"): comparison.gain_table(results),
        (PAGE, "ndcg"): comparison.main_table(results, NDCG),
        (PAGE, "ap"): comparison.main_table(results, AP),
        (PAGE, "ablations"): comparison.ablation_table(ablations),
    }
    for (page, name), table in tables.items():
        print(table, end="\n\n")
        if arguments.publish:
            publish(page, name, table)
    if worse := comparison.losses(results):
        raise SystemExit(f"Significantly worse than word mode: {'; '.join(worse)}.")


if __name__ == "__main__":
    main()
