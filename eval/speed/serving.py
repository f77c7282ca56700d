"""The JSON API over loopback: latency for one client, and many clients while documents are added.

python -m eval.speed.serving INDEX [--seconds 60] [--queries 2000] [--workers 2] [--no-publish]
"""

import argparse
import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from http.client import HTTPConnection, HTTPException
from itertools import count, cycle, islice
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import urlencode, urlsplit

import numpy as np

from eval.datasets import timing_queries
from eval.tables import markdown_table, publish
from senseir import Index

CLIENTS = 32
ADDED_AT_ONCE = 5_000
COMMON_WORDS = "time state water world city music war people school system power line group form law"

_SENSEIR = (sys.executable, "-m", "senseir")


@contextmanager
def serving(index_path: str | Path, *options: str) -> Iterator[str]:
    """Run `senseir serve` on a free loopback port, and yield its address, such as http://127.0.0.1:4000."""
    command = [*_SENSEIR, "serve", "--index", str(index_path), "--port", "0", *options]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as server:
        assert server.stderr is not None
        relay = threading.Thread(target=shutil.copyfileobj, args=(server.stderr, sys.stderr))
        try:
            said = ""
            while not (address := re.search(r"http://[\d.:]+", said)):
                if not (line := server.stderr.readline()):
                    raise RuntimeError(f"The server did not start:\n{said}")
                said += line
            relay.start()
            yield address[0]
        finally:
            server.terminate()
            if relay.is_alive():
                relay.join()


class Client:
    """One kept-alive connection."""

    def __init__(self, address: str) -> None:
        self._connection = HTTPConnection(urlsplit(address).netloc, timeout=30)

    def get(self, operation: str, **parameters: Any) -> Any:
        self._connection.request("GET", f"/api/{operation}?{urlencode(parameters)}")
        response = self._connection.getresponse()
        body = response.read()
        if response.status != 200:
            raise HTTPException(f"{operation} {parameters} gave {response.status}: {body[:200]!r}")
        return json.loads(body)

    def close(self) -> None:
        self._connection.close()


class Trial(NamedTuple):
    seconds: list[float]  # of each answer
    errors: list[str]
    elapsed: float

    def row(self, name: str) -> list[object]:
        milliseconds = (np.percentile(self.seconds, [50, 95, 99]) * 1000).tolist()
        return [
            name,
            len(self.seconds),
            len(self.errors),
            round(len(self.seconds) / self.elapsed),
            *milliseconds,
        ]


def _ask(address: str, queries: Iterator[str], as_page: bool = False) -> Trial:
    """Time each query from request to parsed answer. The page asks for more, and for the row of senses."""
    seconds, errors, began = [], [], time.perf_counter()
    with closing(Client(address)) as client:
        for query in queries:
            start = time.perf_counter()
            try:
                client.get("search", q=query, k=10, explain=as_page, diversify=as_page)
                if as_page:
                    client.get("choices", q=query)
                seconds.append(time.perf_counter() - start)
            except (OSError, HTTPException, ValueError) as error:
                errors.append(repr(error))
                client.close()
    return Trial(seconds, errors, time.perf_counter() - began)


def _keep_adding(index_path: Path, until: float) -> int:
    """Run `senseir add` on copies of the first documents, again and again. Return how many were added."""
    originals = list(islice(Index.open(index_path).documents(), ADDED_AT_ONCE))
    source = index_path.with_name("added.jsonl")
    for batch in count(1):
        copies = (document | {"id": f"added-{batch}-{document['id']}"} for document in originals)
        source.write_text("".join(f"{json.dumps(document)}\n" for document in copies))
        subprocess.run([*_SENSEIR, "add", source, "--index", index_path], check=True, capture_output=True)
        if time.perf_counter() > until:
            break
    return batch * len(originals)


def crowd(address: str, index_path: Path, queries: Sequence[str], seconds: float) -> tuple[Trial, int]:
    """Search without a pause until the last `add` commits, and check that the server has followed."""
    before, done, began = len(Index.open(index_path)), threading.Event(), time.perf_counter()

    def turns(client: int) -> Iterator[str]:
        for query in islice(cycle(queries), client * len(queries) // CLIENTS, None):
            if done.is_set():
                return
            yield query

    with ThreadPoolExecutor(CLIENTS) as pool:
        running = [pool.submit(_ask, address, turns(client)) for client in range(CLIENTS)]
        try:
            added = _keep_adding(index_path, began + seconds)
        finally:
            done.set()
    trials = [future.result() for future in running]
    errors = [error for trial in trials for error in trial.errors]
    with closing(Client(address)) as client:
        if (served := client.get("info")["documents"]) != before + added:
            errors.append(f"The server has {served:,} documents, not {before + added:,}.")
    return Trial([s for trial in trials for s in trial.seconds], errors, time.perf_counter() - began), added


def _trials(index: Path, queries: list[str], seconds: float, workers: int) -> dict[str, Trial]:
    trials = {}
    with tempfile.TemporaryDirectory(prefix="senseir-serving-") as scratch:
        copy = shutil.copytree(index, Path(scratch, "index"))
        os.sync()  # or the copy would be written out during the timing
        with serving(copy, "--workers", str(workers)) as address:
            _ask(address, iter(["start"]))  # workers are ready a little after the address is announced
            if workers == 1:
                trials["One client, a new server"] = _ask(address, iter(queries))
                trials["The same queries again"] = _ask(address, iter(queries))
                trials["The page's first answer for a common word"] = _ask(
                    address, iter(COMMON_WORDS.split()), as_page=True
                )
            busy, added = crowd(address, copy, queries, seconds)
    return trials | {
        f"{CLIENTS} clients of `--workers {workers}`, while `add` commits {added:,} documents": busy
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("index", type=Path, help="an index of the Wikipedia passages; it is left unchanged")
    parser.add_argument("--seconds", type=float, default=20)
    parser.add_argument("--queries", type=int, default=None)
    parser.add_argument("--publish", action=argparse.BooleanOptionalAction, default=True)
    arguments = parser.parse_args()
    queries, trials = timing_queries()[: arguments.queries], dict[str, Trial]()
    for workers in (1, 2):
        trials |= _trials(arguments.index, queries, arguments.seconds, workers)
    header = ["Load", "Answers", "Errors", "Per second", "Median, ms", "95th percentile", "99th"]
    table = markdown_table(header, (trial.row(name) for name, trial in trials.items()), digits=1)
    print(table)
    if arguments.publish:
        publish("experiments/performance.md", "http", table)
    if errors := [error for trial in trials.values() for error in trial.errors]:
        sys.exit(f"{len(errors):,} errors. The first: {errors[0]}")


if __name__ == "__main__":
    main()
