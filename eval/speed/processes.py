"""Timing whole processes."""

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Sequence
from statistics import median
from typing import NamedTuple

SENSEIR = (sys.executable, "-m", "senseir")


class Cost(NamedTuple):
    seconds: float
    peak_bytes: int  # resident, mapped files included, of the largest process


def run_process(command: Sequence[object]) -> Cost:
    """Run a command in silence. If it fails, raise RuntimeError with the end of what it said."""
    with tempfile.TemporaryFile() as said:
        start = time.perf_counter()
        with subprocess.Popen(list(map(str, command)), stdout=subprocess.DEVNULL, stderr=said) as process:
            _, status, usage = os.wait4(process.pid, 0)
            process.returncode = os.waitstatus_to_exitcode(status)
        seconds = time.perf_counter() - start
        if process.returncode:
            said.seek(0)
            raise RuntimeError(f"{command} ended with {process.returncode}: {said.read()[-2000:].decode()}")
    return Cost(seconds, usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024))


def median_cost(costs: Sequence[Cost]) -> Cost:
    return Cost(median(cost.seconds for cost in costs), max(cost.peak_bytes for cost in costs))
