"""What correction and completion cost on the Wikipedia passages, with and without a filter.

python -m eval.speed.spelling [--cpu]
"""

import argparse
import time
from collections.abc import Callable, Sequence
from functools import partial
from itertools import count
from statistics import mean, median
from typing import Any

from eval.cache import cache_path
from eval.datasets import read_records, timing_queries
from eval.speed import inputs
from eval.tables import markdown_table, publish
from eval.typos import with_slip
from senseir import Index
from senseir.search.options import SearchOptions
from senseir.search.query.typos import correct_plain, most_documents
from senseir.search.query.weighting import weigh_texts
from senseir.search.scoring.terms import WeightedTerms

QUERIES = 100

Conditions = dict[str, Any] | None
Step = Callable[[str, Conditions], object]


def _index() -> Index:
    """Spelling reads no senses, so the index has none."""
    path = cache_path("speed", "spelling")
    if not path.exists():
        Index.build(read_records(inputs.passages_with_fields()), path, senses=False)
    return Index.open(path)


def _filters() -> dict[str, Callable[[], Conditions]]:
    """Each new filter passes about half of the passages, and no cache has seen its documents."""
    numbers = count()

    def new() -> Conditions:
        number = next(numbers)
        return {"year": [1900 + (number + step) % 120 for step in range(55 + number // 120 % 10)]}

    return {
        "No filter": lambda: None,
        "5% pass": lambda: {"source": "s3"},
        "Half pass": lambda: {"year": list(range(1900, 1960))},
        "Half pass, a new filter each time": new,
    }


def _cell(
    index: Index,
    step: Step,
    texts: Sequence[str],
    filters: Callable[[], Conditions],
    clock: Callable[[], float],
) -> str:
    """Leave out the time that the filter itself takes."""
    times = []
    for text in [with_slip(texts[-1]), *texts]:  # the first call loads what the others share
        conditions = filters()
        index.search("", filter=conditions)
        start = clock()
        step(text, conditions)
        times.append(1000 * (clock() - start))
    return f"{median(times[1:]):.2f} ({mean(times[1:]):.2f})"


def table(clock: Callable[[], float]) -> str:
    index, queries = _index(), timing_queries()[-QUERIES:]

    index.search("wetlnad")  # loads the word list

    def search(query: str, conditions: Conditions, correct: bool = True, **options: Any) -> object:
        return index.search(query, filter=conditions, mode="word", correct=correct, **options).notes

    def complete(prefix: str, conditions: Conditions) -> object:
        return index.complete(prefix, filter=conditions)

    content = [
        words[-2:]
        for words in map(str.split, queries)
        if len(index.snapshot.analyzer.terms(" ".join(words[-2:]))) == 2
    ]
    unfinished = [query[: 2 * len(query) // 3] for query in queries]
    rows: dict[str, tuple[Step, list[str]]] = {
        "A query, with no correction": (partial(search, correct=False), queries),
        "The same, checked for typos": (search, queries),
        "With a typo": (search, list(map(with_slip, queries))),
        "With two typos": (search, [with_slip(with_slip(query)) for query in queries]),
        "Two words run together": (search, ["".join(pair) for pair in content]),
        "A word cut in two": (search, [f"{word[:4]} {word[4:]}" for word, _ in content if len(word) > 6]),
        "An identifier, with no correction": (
            partial(search, correct=False),
            ["_".join(pair) for pair in content],
        ),
        "An identifier with a typo": (
            search,
            [with_slip(" ".join(pair)).replace(" ", "_") for pair in content],
        ),
        "As you type": (partial(search, as_you_type=True), unfinished),
        "As you type, in the title": (
            partial(search, as_you_type=True),
            [f"title:{word[:4]}" for word, _ in content],
        ),
        "Completing a word": (complete, [word[:3] for word, _ in content]),
        "Completing a query": (complete, unfinished),
    }
    filters = _filters()
    cells = [
        [name, *(_cell(index, step, texts, one, clock) for one in filters.values())]
        for name, (step, texts) in rows.items()
    ]
    return markdown_table(["Median (mean) ms", *filters], cells)


def check_table(clock: Callable[[], float]) -> str:
    """Time the search for typos alone, over all the timing queries. The best of three rounds counts."""
    reader, groups = _index().reader, dict[str, list[tuple[str, WeightedTerms]]]()
    for query in timing_queries():
        terms = weigh_texts(reader.snapshot, [query], SearchOptions(mode="word"))
        is_common = terms.frequencies.min(initial=10**9) > most_documents(reader.snapshot)
        kind = "Every word is common" if is_common else "A word is rare or absent"
        for name in ("Corrected" if correct_plain(reader, query, terms) else f"{kind}, not corrected", "All"):
            groups.setdefault(name, []).append((query, terms))

    def microseconds(queries: list[tuple[str, WeightedTerms]]) -> float:
        start = clock()
        for query, terms in queries:
            correct_plain(reader, query, terms)
        return 1e6 * (clock() - start) / len(queries)

    rows = [
        [name, len(own), min(microseconds(own) for _ in range(3))] for name, own in sorted(groups.items())
    ]
    return markdown_table(["Queries", "Number", "Mean µs"], rows, digits=0)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--cpu", action="store_true", help="print CPU times, which a busy machine disturbs less"
    )
    is_cpu = parser.parse_args().cpu
    for name, measure in {"typo-check": check_table, "spelling-speed": table}.items():
        print(measured := measure(time.process_time if is_cpu else time.perf_counter))
        if not is_cpu:
            publish("experiments/typos.md", name, measured)


if __name__ == "__main__":
    main()
