"""What a command costs as a fresh process, and what the first ones cost on a new machine."""

import compileall
import shutil
import sys
import tempfile
from itertools import islice
from pathlib import Path
from statistics import median

import senseir
from eval.datasets import wikipedia_passages
from eval.speed.building import build_once
from eval.speed.engines import OURS
from eval.speed.peers import index_folders
from eval.speed.processes import SENSEIR, run_process
from eval.tables import markdown_table

REPEATS = 15
FIRST_RUNS = 3
FIRST_PASSAGES = 3_000

_PACKAGE = Path(senseir.__file__).parent
_BARE_KERNEL = """
import numba

@numba.njit(cache=True)
def double(number):
    return 2 * number

double(1)
"""


def first_run_seconds(corpus: Path) -> float:
    """Time a build and a search with a copy of the package as pip leaves it: bytecode, and no kernels."""
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        shutil.copytree(_PACKAGE, folder / "senseir", ignore=shutil.ignore_patterns("__pycache__"))
        compileall.compile_dir(folder, quiet=1)
        with corpus.open("rb") as lines:
            (folder / "passages.jsonl").write_bytes(b"".join(islice(lines, FIRST_PASSAGES)))
        settings = ["-u", "NUMBA_CACHE_LOCATOR_CLASSES", "NUMBA_CACHE_DIR=", f"PYTHONPATH={folder}"]
        program = ["env", *settings, sys.executable, "-P", "-m", "senseir"]
        commands: list[list[object]] = [["build-index", folder / "passages.jsonl"], ["search", "state war"]]
        return sum(run_process([*program, *words, "--index", folder / "index"]).seconds for words in commands)


def measure() -> dict[str, str]:
    index = index_folders("passages")[OURS]
    if not index.exists():
        build_once(OURS, wikipedia_passages(), index)
    compileall.compile_dir(_PACKAGE, quiet=1)  # as pip does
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
    first = median(first_run_seconds(wikipedia_passages()) for _ in range(FIRST_RUNS))
    rows = [*zip(commands, seconds, strict=True), (f"The first run, on {FIRST_PASSAGES:,} passages", first)]
    return {"startup": markdown_table(["Fresh process", "Seconds"], rows, digits=2)}
