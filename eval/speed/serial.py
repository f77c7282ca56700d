"""What share of a build more cores cannot speed up: python -m eval.speed.serial CORPUS FOLDER [FLAG...].

A timer that counts CPU time interrupts whichever thread is running, and a compiled handler notes what that
thread is. Waiting uses no CPU time, so other load on the machine hardly changes the shares.
"""

import ctypes
import signal
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Callable
from contextlib import redirect_stdout

import numba
import numpy as np

from senseir.arrays import Doubles
from senseir.cli import main
from senseir.compiled import pointer

_SAMPLE_SECONDS = 0.004
_KINDS = _HOLDING_GIL, _MAIN_THREAD, _PARALLEL = range(3)


def _cpu_seconds_by_kind(work: Callable[[], object]) -> Doubles:
    process, samples = ctypes.CDLL(None), np.zeros(len(_KINDS), np.int64)
    holds_gil = ctypes.CFUNCTYPE(ctypes.c_int)(("PyGILState_Check", process))
    this_thread = ctypes.CFUNCTYPE(ctypes.c_uint64)(("pthread_self", process))
    address, size, main_thread = samples.ctypes.data, len(samples), np.uint64(threading.get_ident())

    def count(_: int) -> None:
        kind = _HOLDING_GIL if holds_gil() else _MAIN_THREAD if this_thread() == main_thread else _PARALLEL
        numba.carray(pointer(address), size, np.int64)[kind] += 1  # type: ignore[attr-defined]

    # Python's own handlers run later, in the main thread, so they cannot tell who was interrupted.
    handler = numba.cfunc("void(intc)")(count)
    process.signal(signal.SIGPROF, ctypes.c_void_p(handler.address))
    start = time.process_time()
    signal.setitimer(signal.ITIMER_PROF, _SAMPLE_SECONDS, _SAMPLE_SECONDS)
    try:
        work()
    finally:
        signal.setitimer(signal.ITIMER_PROF, 0)
    return np.asarray(samples / samples.sum() * (time.process_time() - start))


def _profile_build(corpus: str, folder: str, *flags: str) -> Doubles:
    def build() -> None:
        sys.argv[1:] = ["build-index", corpus, "--index", folder, *flags]
        try:
            with redirect_stdout(sys.stderr):
                main()
        except SystemExit as end:
            if end.code:
                raise

    starting = time.process_time()
    seconds = _cpu_seconds_by_kind(build)
    seconds[_HOLDING_GIL] += starting
    return seconds


def measure() -> dict[str, str]:
    from eval.datasets import wikipedia_passages  # the profiled process must not pay for these
    from eval.speed.inputs import small_files
    from eval.tables import markdown_table

    builds = {
        "The passages": (wikipedia_passages(),),
        "The passages, `--no-senses`": (wikipedia_passages(), "--no-senses"),
        "100,000 small files": (small_files(),),
    }
    rows = []
    for name, (corpus, *flags) in builds.items():
        with tempfile.TemporaryDirectory() as folder:
            command = [sys.executable, "-m", __name__, str(corpus), folder, *map(str, flags)]
            seconds = np.array(subprocess.check_output(command).split(), np.float64)
        rows.append([name, float(seconds.sum()), *(f"{share:.0%}" for share in seconds / seconds.sum())])
    header = ["Build", "CPU (s)", "Holding the GIL", "Main thread, without it", "Parallel"]
    return {"serial": markdown_table(header, rows, digits=1)}


if __name__ == "__main__":
    print(*_profile_build(*sys.argv[1:]))
