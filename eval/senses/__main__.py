"""Regenerate the tables of docs/experiments/senses.md, all of them or those named."""

import argparse

from eval.senses import ablation, meanings
from eval.tables import publish

EXPERIMENTS = {
    "held-out": meanings.held_out_tables,
    "shipped": meanings.shipped_tables,
    "ablation": ablation.tables,
}


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m eval.senses", description=__doc__)
    parser.add_argument("name", nargs="?", choices=[*EXPERIMENTS])
    chosen = parser.parse_args().name
    for name in [chosen] if chosen else EXPERIMENTS:
        for marker, table in EXPERIMENTS[name]().items():
            print(f"{marker}\n{table}\n", flush=True)
            publish("experiments/senses.md", marker, table)


if __name__ == "__main__":
    main()
