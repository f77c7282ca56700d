"""Timing whole processes."""

import resource
import subprocess
import sys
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
    # A process's peak memory starts at its parent's, so a small process in between does the measuring.
    done = subprocess.run([sys.executable, "-S", "-P", __file__, *map(str, command)], capture_output=True)
    if done.returncode:
        raise RuntimeError(
            f"{command} ended with {done.returncode}: {done.stderr[-2000:].decode(errors='replace')}"
        )
    seconds, peak = done.stdout.split()
    return Cost(float(seconds), int(peak) * (1 if sys.platform == "darwin" else 1024))


def median_cost(costs: Sequence[Cost]) -> Cost:
    return Cost(median(cost.seconds for cost in costs), max(cost.peak_bytes for cost in costs))


if __name__ == "__main__":
    start = time.perf_counter()
    status = subprocess.call(sys.argv[1:], stdout=subprocess.DEVNULL)
    print(time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
    sys.exit(status)
