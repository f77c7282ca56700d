"""Regenerate the tables of the papers' experiments in docs/, all of them or those named."""

import argparse
import time
from importlib import import_module

from eval.tables import publish

EXPERIMENTS = {
    "accuracy": ("schutze_accuracy", "experiments/schutze-1998.md"),
    "representations": ("schutze_representations", "experiments/schutze-1998.md"),
    "gap": ("schutze_gap", "experiments/schutze-1998.md"),
    "retrieval": ("schutze_retrieval", "experiments/schutze-1998.md"),
    "bayes": ("bayes", "experiments/gale-1992.md"),
    "discourse": ("discourse", "experiments/gale-1992.md"),
}


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m eval.papers", description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", help=", ".join(EXPERIMENTS))
    names = parser.parse_args().names or list(EXPERIMENTS)
    if unknown := [name for name in names if name not in EXPERIMENTS]:
        parser.error(f"Unknown experiment {unknown[0]!r}. Choose from: {', '.join(EXPERIMENTS)}.")
    for name in names:
        started, (module, page) = time.process_time(), EXPERIMENTS[name]
        for marker, table in import_module(f"eval.papers.{module}").tables().items():
            print(f"{marker}\n{table}\n", flush=True)
            publish(page, marker, table)
        print(f"{name}: docs/{page} is up to date ({time.process_time() - started:.0f} CPU-seconds).\n")


if __name__ == "__main__":
    main()
