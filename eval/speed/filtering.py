"""What filters, sort keys, collapsing and boosts add to a search of the Wikipedia passages."""

import tempfile
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from statistics import median, quantiles
from typing import Any

from eval.cache import cache_path
from eval.datasets import timing_queries
from eval.speed import inputs
from eval.tables import markdown_table
from senseir import Files, Index, restricted

QUERIES = 60

_TENANT = {"source": "s7"}
_SEARCHES: dict[str, dict[str, Any]] = {
    "No option": {},
    "One tenant of twenty": {"filter": _TENANT},
    "Collapsed by article": {"collapse": "title"},
    "Collapsed by a field of twenty values, 30 hits": {"collapse": "source", "k": 30},
    "Passages": {"unit": "passage"},
    "Passages, one for each document": {"unit": "passage", "collapse": "id"},
    "Boosted by year": {"boost": "year"},
    "Sorted by year": {"sort": "-year"},
    "Sorted by year, then title": {"sort": ["-year", "title"]},
}


def _row(name: str, step: Callable[[Any], object], items: Sequence[Any]) -> list[object]:
    """The first use of a field reads its values, and is timed apart."""
    times = []
    for item in items:
        start = time.process_time()
        step(item)
        times.append(1000 * (time.process_time() - start))
    return [name, median(times[1:]), quantiles(times[1:], n=10)[-1], times[0]]


def table(index: Index) -> str:
    """The index has the fields of `inputs.passages_with_fields`."""
    queries = timing_queries()[-QUERIES:]
    # No two filters are alike, so that none is answered from a cache.
    asked = [(query, {"year": {"gte": 1900 + number}}) for number, query in enumerate(queries)]
    ids = [name for query in queries for name in index.search(query, 1, unit="passage").passage_ids]

    def answer(query: str, **options: Any) -> object:
        return index.search(query, **options).to_json()

    for query in queries:
        answer(query)
    rows = [
        *(_row(name, lambda q: answer(q, **own), queries) for name, own in _SEARCHES.items()),  # noqa: B023
        _row("A new range", lambda pair: answer(pair[0], filter=pair[1]), asked),
        _row(
            "A new `$or` of two fields",
            lambda pair: answer(pair[0], filter={"$or": [_TENANT, pair[1]]}),
            asked,
        ),
        _row(
            "A new range within a tenant",
            lambda pair: answer(pair[0], filter=restricted(_TENANT, pair[1])),
            asked,
        ),
        _row(
            "Counted by year within a tenant",
            lambda q: index.search(q, filter=_TENANT).counts("year"),
            queries,
        ),
        _row(
            "No query, sorted by year, then title",
            lambda k: answer("", offset=k, sort="-year,title"),
            range(QUERIES),
        ),
        _row(
            "`get` of a passage within a tenant",
            lambda name: index.get(name, filter={"source": {"ne": "s7"}}),
            ids,
        ),
    ]
    return markdown_table(["Search", "Median (CPU ms)", "90th percentile", "First use"], rows, digits=1)


def measure() -> dict[str, str]:
    with tempfile.TemporaryDirectory(dir=cache_path("speed", "inputs").parent) as folder:
        return {"filtering": table(Index.build(Files(inputs.passages_with_fields()), Path(folder, "index")))}
