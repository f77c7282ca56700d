"""What small changes cost on a large index: python -m eval.updates INDEX

A copy of the index takes 1,000 commits. Each adds three of its own passages under new ids, and every fifth
also replaces an old one. The table in docs/experiments/scaling.md gives medians before and after.
"""

import argparse
import random
import shutil
import tempfile
import time
from collections.abc import Callable, Iterator
from functools import partial
from itertools import count, islice
from pathlib import Path
from statistics import mean, median
from typing import Any

from eval.tables import markdown_table, publish
from senseir import Index
from senseir.storage.segment.addresses import address_of

_COMMITS = 1_000
_REPEATS = 5
_SAMPLED = 4_000
_QUERIES = 300

Record = dict[str, Any]


class Trial:
    def __init__(self, index: Index, clock: Callable[[], float]) -> None:
        self._index, self._clock = index, clock
        chance, segments = random.Random(0), index.snapshot.segments
        addresses = [
            address_of(place, number)
            for place, segment in enumerate(segments)
            for number in chance.sample(
                range(len(segment.live)), min(_SAMPLED // len(segments), len(segment.live))
            )
        ]
        chance.shuffle(addresses)
        stored = map(index.snapshot.document, addresses)
        self._sample = [{"id": one.id, "title": one.title, "text": one.text} for one in stored]
        self._queries = [" ".join(one["text"].split()[5:11]) for one in self._sample[:_QUERIES]]
        self._old = iter(self._sample)
        self._new: Iterator[Record] = (
            self._sample[n % len(self._sample)] | {"id": f"new-{n}"} for n in count()
        )

    def _milliseconds(self, action: Callable[[], object]) -> float:
        start = self._clock()
        action()
        return 1000 * (self._clock() - start)

    def add(self, size: int, replacing: int = 0) -> float:
        documents = [*islice(self._new, size), *islice(self._old, replacing)]
        return self._milliseconds(partial(self._index.add, documents))

    def _search(self) -> float:
        def search_all() -> None:
            for query in self._queries:
                self._index.search(query, plain=True)

        return self._milliseconds(search_all) / len(self._queries)

    def _delete(self) -> float:
        return self._milliseconds(partial(self._index.delete, next(self._old)["id"]))

    def measure(self) -> dict[str, object]:
        steps: dict[str, Callable[[], float]] = {
            "Search, top 10 (ms)": self._search,
            "Add 100 passages (ms)": partial(self.add, 100),
            "Add one (ms)": partial(self.add, 1),
            "Delete one (ms)": self._delete,
        }
        facts = self._index.info()
        times = {name: median(step() for _ in range(_REPEATS)) for name, step in steps.items()}
        return {**times, "Segments": facts["segments"], "Disk (MB)": facts["bytes"] // 10**6}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("index", type=Path)
    parser.add_argument("--cpu", action="store_true", help="print CPU times, for a busy machine")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory(dir=arguments.index.parent) as scratch:  # on the same disk
        index = Index.open(shutil.copytree(arguments.index, Path(scratch, "index")))
        trial = Trial(index, time.process_time if arguments.cpu else time.perf_counter)
        size, first = len(index), trial.add(100)
        before = trial.measure()
        commits = [trial.add(3, replacing=number % 5 == 0) for number in range(_COMMITS)]
        after = trial.measure()
    rows = [(name, before[name], after[name]) for name in before]
    table = markdown_table([f"{size:,} passages", "At first", f"After {_COMMITS:,} commits"], rows, digits=2)
    table += (
        f"\n\nThe first add of 100 in a process, which also loads the kernels and verifies the model, took "
        f"{first:.0f} ms.\nThe small commits took {mean(commits):.0f} ms on average, merges included, and "
        f"the slowest {max(commits):.0f} ms."
    )
    print(table)
    if not arguments.cpu:
        publish("experiments/scaling.md", "updates", table)


if __name__ == "__main__":
    main()
