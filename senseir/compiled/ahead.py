"""Compiling kernels before they are called, on several cores.

numba compiles one kernel at a time, when it first sees the arguments. signatures.jsonl lists those of the
engine, so helper processes can fill the cache side by side. The list affects only speed: a kernel that it
lacks, or that a helper fails on, is compiled when it is called.
"""

import gc
import json
import os
import subprocess
import sys
from collections import deque
from collections.abc import Callable, Collection, Iterable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

from tqdm import tqdm

from senseir.compiled.cache import KERNELS, callees, is_missing
from senseir.compiled.signatures import decode_type, encode_type, qualified_name

SIGNATURES = Path(__file__).with_name("signatures.jsonl")
"""Lines of [stage, kernel, argument types], written by `senseir compile --list`."""

_MOST_HELPERS = 8  # with more, all would wait for the largest kernel
_SEARCH_STAGE = "search"


def _code_size(kernel: Any) -> int:
    """Count the bytecode of a kernel and its callees, which tells roughly how long it takes to compile."""
    return sum(len(one.py_func.__code__.co_code) for one in {kernel, *callees(kernel)})


def list_signatures(stages: Iterable[str]) -> list[str]:
    """Run through the stages, and return a line for each signature, under the stage that first used it."""
    lines: dict[tuple[str, str], str] = {}
    for stage in stages:
        outermost = {*KERNELS}.difference(*map(callees, KERNELS))  # the others are compiled with these
        used = [(qualified_name(kernel), types) for kernel in outermost for types in kernel.signatures]
        for name, encoded in ((name, [*map(encode_type, types)]) for name, types in used):
            lines.setdefault((name, repr(encoded)), json.dumps([stage, name, encoded]))
    return sorted(lines.values())


def _read(line: str) -> tuple[str, Any, tuple[Any, ...]]:
    stage, name, arguments = json.loads(line)
    return stage, resolve_name(name), tuple(map(decode_type, arguments))


def _missing_lines(stages: Collection[str]) -> deque[str]:
    """List the kernels that the cache lacks: the search's at one end, and the others at the other.

    A helper keeps to one end, whose kernels share callees. The largest are outermost, and so start first.
    """
    places = {}
    for line in SIGNATURES.read_text(encoding="utf-8").splitlines(keepends=True):
        if json.loads(line)[0] in stages:
            with suppress(ImportError, AttributeError):  # the list is older than the code
                stage, kernel, arguments = _read(line)
                if is_missing(kernel, arguments):
                    places[line] = _code_size(kernel) * (1 if stage == _SEARCH_STAGE else -1)
    return deque(sorted(places, key=places.__getitem__))


def _feed_helper(take: Callable[[], str], on_compiled: Callable[[], object]) -> None:
    """Start a helper process, and send it one line at a time. It exits when its input is closed."""
    command = [sys.executable, "-P", "-c", f"import {__name__} as ahead; ahead.serve()"]
    environment = os.environ | {"PYTHONPATH": os.pathsep.join(sys.path), "OPENBLAS_NUM_THREADS": "1"}
    with (
        suppress(IndexError, OSError),  # nothing is left to take, or the helper has failed
        subprocess.Popen(
            command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, env=environment
        ) as helper,
    ):
        assert helper.stdin and helper.stdout
        while True:
            helper.stdin.write(take().encode())
            helper.stdin.flush()
            if not helper.stdout.readline():
                break
            on_compiled()


def compile_ahead(stages: Collection[str], processes: int) -> None:
    """Put the kernels of these stages in the cache. The processes have ended when this returns."""
    lines = _missing_lines(stages)
    helpers = min(processes, len(lines), _MOST_HELPERS)
    if helpers < 2:
        return
    ends = [(lines.pop, lines.popleft)[number % 2] for number in range(helpers)]
    with (
        tqdm(desc="Compiling", total=len(lines), unit=" kernels", leave=False, disable=None) as progress,
        ThreadPoolExecutor(helpers) as pool,
    ):
        try:
            list(pool.map(_feed_helper, ends, [progress.update] * helpers))
        finally:
            lines.clear()  # after an interrupt


def serve() -> None:
    """Compile each line of the input. A helper process is too short-lived to need garbage collection."""
    gc.disable()
    for line in sys.stdin:
        with suppress(Exception):  # the kernel's caller will meet the error, if it is a real one
            _, kernel, arguments = _read(line)
            kernel.compile(arguments)
        print(flush=True)
    os._exit(0)
