"""senseir beside the other engines on the Wikipedia passages, in one run."""

import os
from importlib.metadata import version
from pathlib import Path

from eval.cache import cache_path
from eval.datasets import load, timing_queries, wikipedia_passages
from eval.speed.building import Build, time_builds
from eval.speed.chart import draw_chart
from eval.speed.engines import (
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
from senseir.indexing.resources import default_memory

TOP_10, TOP_1000, SINGLE = Task("short", 10), Task("short", 1000), Task("short", 10, is_batch=False)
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

    tail_header = ["99th percentile (ms)"] if SINGLE in tasks.values() else []
    names = dict.fromkeys(name for name, _ in rates)
    return markdown_table(["Queries a second", *tasks, *tail_header], map(row, names), digits=2)


def against_fastest_peer(rates: Rates, task: Task) -> tuple[str, float]:
    """Return the fastest peer with its setting, and our rate over its."""
    hits = {name: rates[name, task].hits_per_query for name in (OURS, *PEERS) if (name, task) in rates}
    if min(hits.values()) < 0.9 * max(hits.values()):
        raise RuntimeError(f"The engines did not do the same work. Hits a query: {hits}")
    peer = max(
        (name for name in PEERS if (name, task) in rates), key=lambda name: rates[name, task].per_second
    )
    return f"{peer} ({rates[peer, task].setting})", rates[OURS, task].per_second / rates[
        peer, task
    ].per_second


def goal_row(what: str, against: str, ratio: float, least: float = 0, most: float = 0) -> list[object]:
    goal, is_met = (f"at least {least:g}", ratio >= least) if least else (f"at most {most:g}", ratio <= most)
    return [what, against, ratio, goal, "met" if is_met else "**missed**"]


def goal_table(rows: list[list[object]]) -> str:
    return markdown_table(["Measure", "Against", "Ratio", "Goal", ""], rows, digits=2)


def _goals(builds: dict[str, Build], rates: Rates) -> str:
    def rate(name: str, task: Task = TOP_10) -> float:
        return rates[name, task].per_second

    ours, tantivy = builds[OURS], builds["tantivy"]
    rows = [
        goal_row(f"Rate: {what.lower()}", *against_fastest_peer(rates, task), 2)
        for what, task in TASKS.items()
    ]
    rows += [
        goal_row("Rate: two threads, top 10", "one thread", rate(TWO_THREADS) / rate(OURS), 1.8),
        goal_row(
            "Rate: two threads, top 1,000",
            "one thread",
            rate(TWO_THREADS, TOP_1000) / rate(OURS, TOP_1000),
            1.8,
        ),
        goal_row("Rate: expanded, top 10", "tantivy", rate(EXPANDED) / rate("tantivy"), 0.5),
        goal_row("Build speed", "bm25s", builds["bm25s"].seconds / ours.seconds, 2),
        goal_row("Build time", "tantivy", ours.seconds / tantivy.seconds, most=1.5),
        goal_row("Build speed, no senses", "tantivy", tantivy.seconds / builds[WORDS_ONLY].seconds, 2),
        goal_row("Index size", "tantivy", ours.disk_bytes / tantivy.disk_bytes, most=1.25),
        goal_row("Peak build memory", "`--memory`", ours.peak_bytes / default_memory(), most=1),
    ]
    return goal_table(rows)


def measure() -> dict[str, str]:
    names, folders = available(list(ENGINES)), index_folders("passages")
    builds = time_builds(
        [name for name in names if name not in SHARES_AN_INDEX], wikipedia_passages(), folders
    )
    fewer = {SAMPLED: [TOP_10], EXPANDED: [TOP_10, SINGLE], TWO_THREADS: [TOP_10, TOP_1000]}
    rates = time_searches(
        {name: fewer.get(name, list(TASKS.values())) for name in names}, folders, query_sets()
    )
    shown = [name for name in (OURS, *PEERS) if name in names]
    draw_chart(
        DOCS / "images" / "speed.svg",
        {
            "Top 10, queries a second": {name: rates[name, TOP_10].per_second for name in shown},
            "Top 1,000, queries a second": {name: rates[name, TOP_1000].per_second for name in shown},
            "Build, passages a second": {name: _passage_count() / builds[name].seconds for name in shown},
        },
    )
    return {
        "goals": _goals(builds, rates),
        "searches": search_table(rates, TASKS),
        "builds": build_table(builds),
    }


def _passage_count() -> int:
    with wikipedia_passages().open("rb") as lines:
        return sum(1 for _ in lines)
