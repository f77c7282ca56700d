"""Timing searches. Each engine has a process of its own, and they take turns."""

import multiprocessing
import os
import sys
import time
from collections import defaultdict
from concurrent.futures import ProcessPoolExecutor
from contextlib import ExitStack
from functools import cache
from pathlib import Path
from statistics import median
from typing import NamedTuple

import numpy as np

from eval.speed.engines import ENGINES, Search

REPEATS = 5
_TRIAL_QUERIES = 200


class Task(NamedTuple):
    queries: str  # the name of a set
    k: int
    is_batch: bool = True
    has_snippets: bool = False


class Rate(NamedTuple):
    per_second: float
    p99_seconds: float | None  # of single calls
    hits_per_query: float
    setting: str


def _silence() -> None:
    """Some engines log each step, from compiled code."""
    for stream in (1, 2):
        os.dup2(os.open(os.devnull, os.O_WRONLY), stream)


def _time(setting: str, search: Search, queries: list[str], task: Task) -> Rate:
    moments, hits = [time.perf_counter()], 0
    one = search.shown if task.has_snippets and search.shown else search.one
    if task.is_batch and search.many:
        hits = search.many(queries)
        return Rate(len(queries) / (time.perf_counter() - moments[0]), None, hits / len(queries), setting)
    for query in queries:
        hits += one(query)
        moments.append(time.perf_counter())
    p99 = float(np.quantile(np.diff(moments), 0.99))
    return Rate(len(queries) / (moments[-1] - moments[0]), p99, hits / len(queries), setting)


@cache
def _searches(name: str, folder: Path, k: int) -> dict[str, Search]:
    return ENGINES[name].searches(folder, k)


def _fastest_setting(name: str, folder: Path, task: Task, queries: list[str]) -> str:
    """This also warms the engine up."""
    searches, sample = _searches(name, folder, task.k), queries[:_TRIAL_QUERIES]
    trials = [_time(*named, sample, task) for _ in range(2) for named in searches.items()]
    return max(trials, key=lambda rate: rate.per_second).setting


def _measure(name: str, folder: Path, task: Task, queries: list[str], setting: str) -> Rate:
    return _time(setting, _searches(name, folder, task.k)[setting], queries, task)


def time_searches(
    tasks: dict[str, list[Task]],
    folders: dict[str, Path],
    queries: dict[str, list[str]],
    repeats: int = REPEATS,
) -> dict[tuple[str, Task], Rate]:
    """Return the median rate of each engine at each of its tasks."""
    rates: dict[tuple[str, Task], list[Rate]] = defaultdict(list)
    with ExitStack() as stack:
        spawn = multiprocessing.get_context("spawn")
        workers = {name: stack.enter_context(ProcessPoolExecutor(1, spawn, _silence)) for name in tasks}
        for task in dict.fromkeys(task for own in tasks.values() for task in own):
            jobs = {
                name: (name, folders[name], task, queries[task.queries])
                for name in tasks
                if task in tasks[name]
            }
            settings = {
                name: workers[name].submit(_fastest_setting, *job).result() for name, job in jobs.items()
            }
            for _ in range(repeats):
                for name, job in jobs.items():
                    rates[name, task].append(workers[name].submit(_measure, *job, settings[name]).result())
            print(task, {name: round(rates[name, task][-1].per_second) for name in jobs}, file=sys.stderr)
    return {key: _median_rate(repeated) for key, repeated in rates.items()}


def _median_rate(rates: list[Rate]) -> Rate:
    tails = [rate.p99_seconds for rate in rates if rate.p99_seconds]
    return rates[0]._replace(
        per_second=median(rate.per_second for rate in rates), p99_seconds=median(tails) if tails else None
    )
