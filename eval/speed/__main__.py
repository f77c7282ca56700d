"""Time senseir beside other engines, and rewrite the tables and the chart of the performance page."""

import argparse
import tempfile
from importlib import import_module
from pathlib import Path

from eval.speed.processes import SENSEIR, run_process
from eval.tables import publish

PARTS = ("peers", "serial", "startup", "features", "syntax", "filtering", "scale")


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m eval.speed", description=__doc__)
    parser.add_argument("parts", nargs="*", metavar="PART", help=", ".join(PARTS))
    parts = parser.parse_args().parts or PARTS
    if unknown := set(parts) - set(PARTS):
        parser.error(f"unknown part {min(unknown)!r}")
    with tempfile.TemporaryDirectory() as folder:  # compiles the kernels, which happens once on a machine
        run_process([*SENSEIR, "demo", "--index", Path(folder, "demo")])
    for part in parts:
        for name, table in import_module(f"eval.speed.{part}").measure().items():
            print(table, end="\n\n", flush=True)
            publish("experiments/performance.md", name, table)


if __name__ == "__main__":
    main()
