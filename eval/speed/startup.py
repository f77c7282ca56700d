"""What a command costs as a fresh process, with its kernels already compiled."""

import sys
import tempfile
from pathlib import Path
from statistics import median

from eval.datasets import wikipedia_passages
from eval.speed.building import build_once
from eval.speed.engines import OURS
from eval.speed.peers import index_folders
from eval.speed.processes import SENSEIR, run_process
from eval.tables import markdown_table

REPEATS = 15

_BARE_KERNEL = """
import numba

@numba.njit(cache=True)
def double(number):
    return 2 * number

double(1)
"""


def measure() -> dict[str, str]:
    index = index_folders("passages")[OURS]
    if not index.exists():
        build_once(OURS, wikipedia_passages(), index)
    with tempfile.TemporaryDirectory() as folder:
        script = Path(folder, "bare_kernel.py")
        script.write_text(_BARE_KERNEL)
        commands: dict[str, list[object]] = {
            "`senseir --help`": [*SENSEIR, "--help"],
            "`senseir search`, on the passages": [*SENSEIR, "search", "crane bird", "--index", index],
            "Importing numba and calling one cached kernel": [sys.executable, script],
        }
        rounds = [[run_process(command).seconds for command in commands.values()] for _ in range(REPEATS + 1)]
    seconds = [median(column) for column in zip(*rounds[1:], strict=True)]
    goals = ["under 0.3", f"under {seconds[2] + 0.4:.2f}: 0.4 more than the next row", None]
    rows = zip(commands, seconds, goals, strict=True)
    return {"startup": markdown_table(["Fresh process", "Seconds", "Goal"], rows, digits=2)}
