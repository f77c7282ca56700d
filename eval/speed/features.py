"""Each feature through Python, HTTP and the command, on inputs that nothing was tuned to.

`python -m eval.speed.features [COLLECTION...]` times only the features, on some of the everyday collections
or on "wikipedia".
"""

import json
import shutil
import sys
import tempfile
import time
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from functools import partial
from itertools import pairwise
from pathlib import Path
from statistics import median
from typing import Any, NamedTuple, TypeVar

from eval.cache import cache_path
from eval.datasets import EVERYDAY, load, timing_queries
from eval.speed import inputs
from eval.speed.building import disk_bytes
from eval.speed.processes import SENSEIR, run_process
from eval.speed.serving import Client, serving
from eval.tables import markdown_table
from eval.typos import with_slip
from senseir import Index, parse_filters

T = TypeVar("T")
Asked = dict[str, Any]  # the parameters of an operation of the API

QUERIES = 20
WIKIPEDIA = "wikipedia"

_SECONDS_A_CELL = 1.0  # a slow feature gets fewer queries, though at least three
_FITTED_QUERIES = 100


def _milliseconds(step: Callable[[T], object], items: Iterable[T], seconds: float = float("inf")) -> float:
    """The median over different items, so that no cache answers."""
    times: list[float] = []
    for item in items:
        start = time.perf_counter()
        step(item)
        times.append(time.perf_counter() - start)
        if len(times) >= 3 and sum(times) > seconds:
            break
    return 1000 * median(times)


def _command(*arguments: object) -> None:
    run_process([*SENSEIR, *arguments])


def _flags(asked: Asked) -> Iterator[object]:
    for name, value in asked.items():
        if name == "filter" and value.startswith("{"):
            yield from ("--filter-json", value)
        elif name != "q":
            yield "-k" if name == "k" else f"--{name.replace('_', '-')}"
            yield from () if value is True else (value,)


def _filter(asked: Asked) -> Any:
    text = asked.get("filter")
    return text and (json.loads(text) if text.startswith("{") else parse_filters([text]))


def _search(index: Index, asked: Asked) -> object:
    options = {name: value for name, value in asked.items() if name not in ("q", "explain", "filter")}
    explain = "explain" in asked
    return index.search(asked["q"], filter=_filter(asked), **options).to_json(explain, labels=explain)


class Operation(NamedTuple):
    """One operation as each interface names it."""

    route: str
    subject: str  # the route's parameter for the query or word
    in_python: Callable[[Index, Asked], object]
    command: tuple[str, ...]


_SEARCH = Operation("search", "q", _search, ("search", "--json"))
_COMPLETE = Operation(
    "complete",
    "prefix",
    lambda index, asked: index.complete(asked["q"], filter=_filter(asked)),
    ("search", "--complete"),
)
_SENSES = Operation(
    "senses",
    "word",
    lambda index, asked: index.senses(asked["q"], filter=_filter(asked)).to_json(),
    ("senses", "--json"),
)
_CONCORDANCE = Operation(
    "concordance",
    "q",
    lambda index, asked: index.concordance(asked["q"], sort=asked.get("sort")).page(0, 20),
    ("concordance", "--json", "--limit", "20"),
)


class Feature(NamedTuple):
    queries: Sequence[str]
    options: Mapping[str, Any] = {}
    operation: Operation = _SEARCH


class Fronts:
    """One index behind all three interfaces."""

    def __init__(self, index: Index, client: Client) -> None:
        self.index, self.client = index, client

    def time(self, feature: Feature, commands: int = 1) -> list[float | None]:
        """Return the milliseconds in Python, over HTTP and by the command, which runs for a few queries."""
        (route, subject, in_python, words), options = feature.operation, feature.options
        *queries, last = feature.queries

        def call(query: str) -> object:
            return in_python(self.index, {"q": query, **options})

        def request(query: str) -> object:
            return self.client.get(route, **{subject: query, **options})

        command = partial(_command, *words, "--index", self.index.path, *_flags({**options}), "--")
        times: list[float | None] = []
        for step in (call, request):
            self.client.close()  # the server drops an idle connection, and the next request opens another
            step(last)  # loads the feature's kernels and fields
            times.append(_milliseconds(step, queries, _SECONDS_A_CELL))
        return [*times, _milliseconds(command, queries[:commands]) if commands else None]


@contextmanager
def _fronts(folder: Path) -> Iterator[Fronts]:
    with serving(folder) as address, closing(Client(address)) as client:
        yield Fronts(Index.open(folder), client)


def _queries(collection: str = WIKIPEDIA) -> list[str]:
    """Return the last queries, without the signs that would be read as syntax."""
    texts = timing_queries() if collection == WIKIPEDIA else list(load(collection).topics.values())
    return [" ".join(word.strip('"+-=*^#:') for word in text.split()) for text in texts[-QUERIES - 1 :]]


def _features(index: Index, queries: list[str]) -> dict[str, Feature]:
    """Make each feature's queries from the collection's own, from its texts and from its ambiguous words."""
    texts = [hits[0].passage.text for hits in index.search_many(queries, 1, plain=True) if hits]
    phrases = [" ".join(text.split()[:9][-4:]).replace('"', "") for text in texts]
    longest = [max(filter(str.isalpha, query.split()), key=len, default="word") for query in queries]
    unfinished = [query[: 2 * len(query) // 3] for query in queries]
    # Another Index lists the words, so that the timed one has not yet labelled their senses.
    words = [found.word for found in Index.open(index.path).ambiguous_words(QUERIES + 1)] or longest
    tenant = {"filter": "source=s7"}
    either = {"filter": json.dumps({"$or": [{"source": "s7"}, {"$not": {"year": {"lt": 2000}}}]})}
    return {
        "Top 10": Feature(queries),
        "Top 100": Feature(queries, {"k": 100}),
        "A passage as the query": Feature([text[:2_000] for text in texts], {"plain": True}),
        "A phrase of four words": Feature([f'"{phrase}"' for phrase in phrases]),
        "Only stop words": Feature(['"one of the"', '"of the"', "to be or not to be", "it is", "The Who"]),
        "Two phrases with OR": Feature([f'"{a}" OR "{b}"' for a, b in pairwise(phrases)]),
        "Proximity": Feature([f'"{a} {b}"~5' for a, b in pairwise(words)]),
        "Required and excluded words": Feature([f"+{a} -{b} time" for a, b in pairwise(words)]),
        "A prefix of three letters": Feature([f"{word[:3]}*" for word in longest]),
        "A suffix of four letters": Feature([f"*{word[-4:]}" for word in longest]),
        "As you type": Feature(unfinished, {"as_you_type": True}),
        "Completion": Feature(unfinished, {}, _COMPLETE),
        "Completion under a filter": Feature(unfinished, tenant, _COMPLETE),
        "A misspelt word": Feature(list(map(with_slip, queries))),
        "A misspelt word under a filter": Feature(list(map(with_slip, queries)), tenant),
        "Two words run together": Feature([f"{a}{b}" for a, b in pairwise(words)]),
        "Passages": Feature(queries, {"unit": "passage"}),
        "Filter by value": Feature(queries, tenant),
        "Filter with `$or` and `$not`": Feature(queries, either),
        "Sorted by two fields": Feature(queries, {"sort": "-year,source"}),
        "Collapsed by a field": Feature(queries, {"collapse": "source"}),
        "Boosted by a field": Feature(queries, {"boost": "year"}),
        "With `min_confidence`": Feature(queries, {"min_confidence": 0.05}),
        "Explained": Feature(queries, {"explain": True}),
        "Expanded": Feature(queries, {"mode": "expanded"}),
        "Diversified": Feature(words, {"diversify": True}),
        "Two pinned senses": Feature([f"{word}#1,2" for word in words]),
        "A pinned topic": Feature([f"{word}#1.1" for word in words]),
        "A word's senses and topics": Feature(words, {}, _SENSES),
        "A word's senses under a filter": Feature(words, tenant, _SENSES),
        "A concordance in order of doubt": Feature(words, {"sort": "doubt"}, _CONCORDANCE),
    }


def _feature_times(folder: Path, collection: str) -> dict[str, list[float | None]]:
    """Most of a command's time is start-up, so on a small collection it runs only for the first feature."""
    with _fronts(folder) as fronts:
        features = _features(fronts.index, _queries(collection))
        return {
            name: fronts.time(feature, commands=3 if name == "Top 10" else collection == WIKIPEDIA)
            for name, feature in features.items()
        }


def _features_table(folder: Path) -> str:
    rows = ([name, *times] for name, times in _feature_times(folder, WIKIPEDIA).items())
    return markdown_table(["Feature", "Python (ms)", "HTTP (ms)", "Command (ms)"], rows, digits=1)


def _everyday_table(folder: Path, collections: Sequence[str] = EVERYDAY) -> str:
    """A cell has the milliseconds in Python and over HTTP."""
    cells: dict[str, list[str]] = {}
    for name in collections:
        collection = load(name)
        records = inputs.with_fields(collection.documents)
        index = Index.build(records, folder, overwrite=True)
        times = _feature_times(folder, name)
        for feature, (in_python, over_http, _) in times.items():
            cells.setdefault(feature, []).append(f"{in_python:.1f} / {over_http:.1f}")
        topics = dict(list(collection.topics.items())[:_FITTED_QUERIES])
        fitting = _milliseconds(partial(index.fit, topics), [collection.qrels])
        cells.setdefault("Top 10 by the command", []).append(f"{times['Top 10'][2]:.0f}")
        cells.setdefault(f"Fitting to {_FITTED_QUERIES} queries, in Python", []).append(f"{fitting:,.0f}")
    return markdown_table(["Feature", *collections], ([name, *row] for name, row in cells.items()))


def _input_row(name: str, source: Path, folder: Path, language: str = "en") -> list[object]:
    cost = run_process(
        [*SENSEIR, "build-index", source, "--index", folder, "--language", language, "--overwrite"]
    )
    queries = _queries(WIKIPEDIA if language == "en" else f"xquad-{language}")
    size = disk_bytes(source) if source.is_dir() else source.stat().st_size
    with _fronts(folder) as fronts:
        times = fronts.time(Feature(queries), commands=3)
    return [name, size / 1e6, cost.seconds, round(cost.peak_bytes / 1e6), *times]


def _inputs_table(scratch: Path, with_fields: Path) -> str:
    rows = [
        _input_row("1,000 passages", inputs.few_passages(), scratch),
        _input_row("All passages, with two fields", inputs.passages_with_fields(), with_fields),
        _input_row("Whole articles", inputs.articles(), scratch),
        _input_row("One document", inputs.one_large_document(), scratch),
        _input_row("100,000 small files", inputs.small_files(), scratch),
        _input_row("1,000 passages among 31 million blank lines", inputs.blank_lines(), scratch),
        *(
            _input_row(f"{name}, 100,000 paragraphs", inputs.repeated_xquad(code), scratch, code)
            for name, code in (("German", "de"), ("Arabic", "ar"), ("Chinese", "zh"))
        ),
    ]
    header = [
        "Input",
        "MB",
        "Build (s)",
        "Peak memory (MB)",
        "Search: Python (ms)",
        "HTTP (ms)",
        "Command (ms)",
    ]
    return markdown_table(header, rows, digits=1)


def _word_study_rows(folder: Path) -> Iterator[list[object]]:
    index = Index.open(folder)
    lines = index.concordance("bank")
    yield [
        "`senseir concordance use --csv` on all passages",
        _milliseconds(partial(_command, "concordance", "use", "--csv", "--index"), [folder] * 3),
    ]
    yield [
        f"Make a sense of a word with {len(lines):,} uses, from three",
        _milliseconds(lambda first: index.create_sense("bank", uses=lines.page(first, 3)), [0, 1_000, 2_000]),
    ]
    yield ["Undo that", _milliseconds(index.undo_sense_edit, ["bank"] * 3)]
    phrases = [index.concordance(f'"{word} bank"') for word in ("central", "west", "river")]
    yield [
        "Preview giving a phrase to a sense, with the uses that would follow",
        _milliseconds(lambda uses: index.preview_move("bank", uses, None, follow=True), phrases),
    ]
    yield [
        "Give a phrase to a sense",
        _milliseconds(lambda uses: index.move_uses("bank", uses, None), phrases),
    ]


def _changes_table(scratch: Path, with_fields: Path) -> str:
    records = [passage | {"_id": f"new-{number}"} for number, passage in enumerate(inputs.passages(10_000))]
    shutil.rmtree(scratch)
    grown = Index.build([], scratch)
    growing = _milliseconds(grown.add, [records[first : first + 10] for first in range(0, 10_000, 10)])
    searching = _milliseconds(grown.search, timing_queries())
    at_once = Index.build(records, scratch, overwrite=True)
    qrels, run = inputs.long_run()
    rows = [
        ["Each of 1,000 commits of 10 passages, from empty", growing],
        ["Rank the top 10 after those commits", searching],
        [
            "Rank the top 10 in the same passages, built at once",
            _milliseconds(at_once.search, timing_queries()),
        ],
        [
            "`senseir check` on all passages",
            _milliseconds(partial(_command, "check", "--index"), [with_fields]),
        ],
        [
            "`senseir evaluate` on 7 million lines",
            _milliseconds(partial(_command, "evaluate", "--qrels", qrels), [run]),
        ],
        *_word_study_rows(with_fields),
    ]
    return markdown_table(["Step", "Milliseconds"], rows, digits=2)


def measure() -> dict[str, str]:
    with tempfile.TemporaryDirectory(dir=cache_path("speed", "inputs").parent) as folder:
        scratch, with_fields = Path(folder, "scratch"), Path(folder, "fields")
        return {
            "inputs": _inputs_table(scratch, with_fields),
            "features": _features_table(with_fields),
            "everyday": _everyday_table(scratch),
            "changes": _changes_table(scratch, with_fields),
        }


def main(collections: Sequence[str]) -> None:
    with tempfile.TemporaryDirectory() as folder:
        if everyday := [name for name in collections if name != WIKIPEDIA]:
            print(_everyday_table(Path(folder), everyday), flush=True)
        if WIKIPEDIA in collections:
            Index.build(inputs.with_fields(inputs.passages()), folder, overwrite=True)
            print(_features_table(Path(folder)))


if __name__ == "__main__":
    main(sys.argv[1:] or [*EVERYDAY, WIKIPEDIA])
