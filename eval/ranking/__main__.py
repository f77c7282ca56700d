"""`python -m eval.ranking`: every mode and baseline on every collection."""

import argparse
import sys
from collections.abc import Iterable

from eval.ranking.bench import COLLECTIONS, SEEDS, Bench, cached_index
from eval.ranking.comparison import gain_table, losses, main_table, measure_systems
from eval.ranking.guards import load_any
from eval.ranking.tuning import ALL, read_choices, tune, write_choices
from eval.tables import publish


def _benches(name: str, seeds: Iterable[int], version: str | None) -> list[Bench]:
    collection = load_any(name)
    return [Bench(collection, cached_index(name, collection.documents, seed, version)) for seed in seeds]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tune", action="store_true", help="choose the constants again, and stop")
    parser.add_argument(
        "--publish", action="store_true", help="rewrite the tables in docs/reference/ranking.md"
    )
    parser.add_argument(
        "--indexes", metavar="NAME", help="keep the indexes under this name, whatever changes"
    )
    arguments = parser.parse_args()
    if arguments.tune:
        write_choices(tune([_benches(name, SEEDS[:1], arguments.indexes)[0] for name in COLLECTIONS]))
        print("The defaults of Weighting and Expansion should be:", read_choices()[ALL])
        return

    results = {}
    for name in COLLECTIONS:
        print(name, file=sys.stderr)
        results[name] = measure_systems(_benches(name, SEEDS, arguments.indexes), read_choices()[name])
    for name, table in {"ranking": main_table(results), "gains": gain_table(results)}.items():
        print(table, end="\n\n")
        if arguments.publish:
            publish("reference/ranking.md", name, table)
    if worse := losses(results):
        raise SystemExit(f"Significantly worse than word mode: {'; '.join(worse)}.")


if __name__ == "__main__":
    main()
