"""Timing each engine's build, in a fresh process: python -m eval.speed.building ENGINE CORPUS FOLDER."""

import shutil
import sys
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from eval.speed.engines import ENGINES
from eval.speed.processes import Cost, median_cost, run_process

REPEATS = 3
REPEAT_UNDER_SECONDS = 28  # a slower build is timed once


class Build(NamedTuple):
    seconds: float
    peak_bytes: int
    disk_bytes: int


def build_once(name: str, corpus: Path, folder: Path) -> Cost:
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(parents=True)
    if prepare := ENGINES[name].prepare:
        prepare(corpus)
    return run_process([sys.executable, "-m", "eval.speed.building", name, corpus, folder])


def disk_bytes(folder: Path) -> int:
    return sum(path.stat().st_size for path in folder.rglob("*") if path.is_file())


def time_builds(names: Iterable[str], corpus: Path, folders: dict[str, Path]) -> dict[str, Build]:
    """The engines take turns, so that a slow spell of the machine falls on all of them."""
    costs: dict[str, list[Cost]] = {name: [] for name in names}
    for _ in range(REPEATS):
        for name, so_far in costs.items():
            if not so_far or so_far[0].seconds < REPEAT_UNDER_SECONDS:
                so_far.append(build_once(name, corpus, folders[name]))
                print(f"{name} built in {so_far[-1].seconds:.1f} s", file=sys.stderr)
    return {name: Build(*median_cost(costs[name]), disk_bytes(folders[name])) for name in costs}


if __name__ == "__main__":
    ENGINES[sys.argv[1]].build(Path(sys.argv[2]), Path(sys.argv[3]))
