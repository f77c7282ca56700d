"""senseir beside the other engines on the Wikipedia passages, in one run."""

import os
from importlib.metadata import version
from pathlib import Path

from eval.cache import cache_path
from eval.datasets import load, timing_queries, wikipedia_passages
from eval.speed.building import Build, time_builds
from eval.speed.chart import draw_chart
from eval.speed.engines import (
    DEFAULT,
    ENGINES,
    EXPANDED,
    OURS,
    PEERS,
    SAMPLED,
    SHARES_AN_INDEX,
    TWO_THREADS,
    WORDS_ONLY,
)
from eval.speed.searching import Rate, Task, time_searches
from eval.tables import DOCS, markdown_table

TOP_10, TOP_1000, SINGLE = Task("short", 10), Task("short", 1000), Task("short", 10, is_batch=False)
SNIPPETS = Task("short", 10, is_batch=False, has_snippets=True)
TASKS = {
    "Top 10": TOP_10,
    "Top 1,000": TOP_1000,
    "Long, top 10": Task("long", 10),
    "Long, top 1,000": Task("long", 1000),
    "Single calls": SINGLE,
}

Rates = dict[tuple[str, Task], Rate]


def query_sets() -> dict[str, list[str]]:
    return {"short": timing_queries(), "long": list(load("xquad-en").topics.values())}


def available(names: list[str]) -> list[str]:
    """Lucene is timed only where ANSERINI_JAR and JAVA_HOME are set."""
    return [name for name in names if name != "Lucene" or {"ANSERINI_JAR", "JAVA_HOME"} <= os.environ.keys()]


def index_folders(corpus_name: str) -> dict[str, Path]:
    names = list(ENGINES)
    return {
        name: cache_path("speed", corpus_name, str(names.index(SHARES_AN_INDEX.get(name, name))))
        for name in names
    }


def _label(name: str) -> str:
    package = ENGINES[name].package
    if name == "Lucene":
        return f"Lucene ({Path(os.environ['ANSERINI_JAR']).stem.removesuffix('-fatjar')})"
    return name if package == "senseir" else f"{name} ({package} {version(package)})"


def build_table(builds: dict[str, Build]) -> str:
    rows = [
        [_label(name), build.seconds, round(build.peak_bytes / 1e6), round(build.disk_bytes / 1e6)]
        for name, build in builds.items()
    ]
    return markdown_table(["Engine", "Build (s)", "Peak memory (MB)", "Disk (MB)"], rows, digits=1)


def search_table(rates: Rates, tasks: dict[str, Task]) -> str:
    def row(name: str) -> list[object]:
        own = [rates.get((name, task)) for task in tasks.values()]
        single = rates.get((name, SINGLE))
        tail = [single and 1000 * (single.p99_seconds or 0)] if SINGLE in tasks.values() else []
        return [name, *(rate and round(rate.per_second) for rate in own), *tail]

    tail_header = ["Single calls, 99th percentile (ms)"] if SINGLE in tasks.values() else []
    names = dict.fromkeys(name for name, _ in rates)
    return markdown_table(["Queries a second", *tasks, *tail_header], map(row, names), digits=2)


def against_fastest_peer(rates: Rates, ours: str, what: str, task: Task) -> list[object]:
    """Return a row of ratio_table: our rate over that of the fastest peer."""
    peers = [name for name in PEERS if (name, task) in rates]
    hits = {name: rates[name, task].hits_per_query for name in (ours, *peers)}
    if min(hits.values()) < 0.9 * max(hits.values()):
        raise RuntimeError(f"The engines did not do the same work. Hits a query: {hits}")
    peer = max(peers, key=lambda name: rates[name, task].per_second)
    ratio = rates[ours, task].per_second / rates[peer, task].per_second
    return [f"`{ours.split()[1]}`: {what.lower()}", f"{peer} ({rates[peer, task].setting})", ratio]


def ratio_table(rows: list[list[object]]) -> str:
    return markdown_table(["Measure", "Against", "Ratio"], rows, digits=2)


def _ratios(builds: dict[str, Build], rates: Rates) -> str:
    ours, tantivy, tasks = builds[OURS], builds["tantivy"], TASKS | {"With snippets": SNIPPETS}
    rows = [
        against_fastest_peer(rates, name, what, task)
        for name in (DEFAULT, OURS, EXPANDED)
        for what, task in tasks.items()
        if (name, task) in rates
    ]
    rows += [
        [
            f"`combined`: two threads, {what.lower()}",
            "one thread",
            rates[TWO_THREADS, task].per_second / rates[OURS, task].per_second,
        ]
        for what, task in TASKS.items()
        if (TWO_THREADS, task) in rates
    ]
    rows += [
        ["Build speed", "tantivy", tantivy.seconds / ours.seconds],
        ["Build speed, no senses", "tantivy", tantivy.seconds / builds[WORDS_ONLY].seconds],
        ["Index size", "tantivy", ours.disk_bytes / tantivy.disk_bytes],
    ]
    return ratio_table(rows)


def measure() -> dict[str, str]:
    names, folders = available(list(ENGINES)), index_folders("passages")
    builds = time_builds(
        [name for name in names if name not in SHARES_AN_INDEX], wikipedia_passages(), folders
    )
    every = list(TASKS.values())
    tasks = {
        DEFAULT: [TOP_10, TASKS["Long, top 10"], SINGLE, SNIPPETS],
        OURS: [*every, SNIPPETS],
        "tantivy": [*every, SNIPPETS],
        EXPANDED: [TOP_10],
        TWO_THREADS: [TOP_10, TOP_1000],
        SAMPLED: [TOP_10],
    }
    rates = time_searches({name: tasks.get(name, every) for name in names}, folders, query_sets())
    shown = [name for name in (OURS, *PEERS) if name in names]
    draw_chart(
        DOCS / "images" / "speed.svg",
        {
            "Top 10, queries a second": {name: rates[name, TOP_10].per_second for name in (DEFAULT, *shown)},
            "Top 1,000, queries a second": {name: rates[name, TOP_1000].per_second for name in shown},
            "Build, passages a second": {name: _passage_count() / builds[name].seconds for name in shown},
        },
    )
    return {
        "ratios": _ratios(builds, rates),
        "searches": search_table(rates, TASKS | {"With snippets": SNIPPETS}),
        "builds": build_table(builds),
    }


def _passage_count() -> int:
    with wikipedia_passages().open("rb") as lines:
        return sum(1 for _ in lines)
