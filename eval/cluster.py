"""`python -m eval.cluster`: what a build on Dask workers costs, and from that an estimate for a large one."""

import argparse
import pickle
import resource
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from itertools import islice
from pathlib import Path
from types import SimpleNamespace
from typing import Any
from unittest.mock import patch

from distributed import Client

from eval.datasets import wikipedia_passages
from eval.tables import markdown_table, publish
from senseir import Files, Index
from senseir.indexing import build
from senseir.indexing import distributed as cluster
from senseir.senses.induction import training

LARGE = 100_000_000  # passages
WORKER_COUNTS = (8, 32, 128)
WARM_UP = 2_000  # passages, so that no compiling is counted
SPOOL_READS = 4  # for the vocabulary, the word space, the contexts and the segments


def usage() -> tuple[float, int]:
    """Return this process's CPU seconds and its peak memory in bytes."""
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    return time.process_time(), peak if sys.platform == "darwin" else peak << 10


@contextmanager
def watching(costs: dict[str, float]) -> Iterator[None]:
    """Count, in the client, what a finished index no longer shows."""
    stage_shards: Callable[..., Any] = cluster.stage_shards
    train = training.train

    def stage(*arguments: Any) -> Any:
        staged = stage_shards(*arguments)
        costs["spool"] = sum(batch.path.stat().st_size for batch in staged)
        return staged

    def learn(*arguments: Any) -> Any:
        process, thread = time.process_time(), time.thread_time()
        model = train(*arguments)
        costs["training"] = time.process_time() - process
        costs["client"] -= time.thread_time() - thread
        return model

    def loads(result: bytes) -> Any:
        costs["results"] += len(result)
        return pickle.loads(result)

    with (
        patch.object(build, "stage_shards", stage),
        patch.object(training, "train", learn),
        patch.object(cluster, "pickle", SimpleNamespace(dumps=pickle.dumps, loads=loads)),
    ):
        yield


def head(source: Path, count: int, target: Path) -> Path:
    with source.open("rb") as lines, target.open("wb") as file:
        file.writelines(islice(lines, count))
    return target


def measure(source: Path, folder: Path, client: Any) -> dict[str, float]:
    Index.build(Files(head(source, WARM_UP, folder / "few.jsonl")), folder / "warm", cluster=client)
    workers_before = client.run(usage)
    costs = {
        "client": -time.thread_time(),
        "results": 0,
    }  # this thread's time leaves out the idle scheduler's
    with watching(costs):
        index = Index.build(Files(source), folder / "index", cluster=client)
    costs["client"] += time.thread_time()
    workers, (_, client_peak) = client.run(usage), usage()
    segments = [live.segment.file.size for live in index.snapshot.segments]
    return costs | {
        "passages": len(index),
        "segments": len(segments),
        "workers": sum(seconds - workers_before[name][0] for name, (seconds, _) in workers.items()),
        "worker peak": max(peak for _, peak in workers.values()),
        "client peak": client_peak,
        "input": source.stat().st_size,
        "index": sum(segments),
    }


def duration(seconds: float) -> str:
    return f"{seconds:.1f} s" if seconds < 120 else f"{seconds / 60:,.0f} min"


def size(count: float) -> str:
    return f"{count / 1e6:,.0f} MB" if count < 1e9 else f"{count / 1e9:,.1f} GB"


def cost_table(costs: dict[str, float]) -> str:
    scale = LARGE / costs["passages"]
    traffic = 2 * costs["input"] + (1 + SPOOL_READS) * costs["spool"] + costs["index"]
    parts: list[tuple[str, float, Callable[[float], str], bool]] = [
        ("Workers' CPU", costs["workers"], duration, True),
        ("Client's CPU: SVD and clustering", costs["training"], duration, False),
        ("Client's CPU: all else", costs["client"], duration, True),
        ("A worker's peak memory", costs["worker peak"], size, False),
        ("Client's peak memory", costs["client peak"], size, False),
        ("Input", costs["input"], size, True),
        ("Spooled batches, deleted at the commit", costs["spool"], size, True),
        ("Segments", costs["index"], size, True),
        ("Segment files", costs["segments"], "{:,.0f}".format, True),
        ("Traffic with shared storage, at most (derived)", traffic, size, True),
        ("Results sent to the client", costs["results"], size, False),
    ]
    header = ["", f"Measured: {costs['passages']:,} passages", f"Estimate: {LARGE:,}", "Taken to be"]
    return markdown_table(
        header,
        [
            [name, show(value), show(value * scale if grows else value), "linear" if grows else "bounded"]
            for name, value, show, grows in parts
        ],
    )


def time_table(costs: dict[str, float]) -> str:
    scale = LARGE / costs["passages"]
    serial = costs["training"] + scale * costs["client"]
    times = [duration(serial + scale * costs["workers"] / count) for count in WORKER_COUNTS]
    return markdown_table(["Worker processes", *map(str, WORKER_COUNTS)], [["Estimated time", *times]])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("source", nargs="?", type=Path, help="JSON Lines; by default the Wikipedia passages")
    parser.add_argument(
        "--publish", action="store_true", help="rewrite the tables in docs/experiments/scaling.md"
    )
    arguments = parser.parse_args()
    source = arguments.source or wikipedia_passages()
    options = {
        "n_workers": 2,
        "threads_per_worker": 1,
        "host": "127.0.0.1",
        "dashboard_address": "127.0.0.1:0",
    }
    with (
        tempfile.TemporaryDirectory() as folder,
        Client(**options) as client,  # type: ignore[no-untyped-call]
    ):
        costs = measure(source, Path(folder), client)
    for name, table in (("costs", cost_table(costs)), ("times", time_table(costs))):
        print(table, end="\n\n")
        if arguments.publish:
            publish("experiments/scaling.md", name, table)


if __name__ == "__main__":
    main()
