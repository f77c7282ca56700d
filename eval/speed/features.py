"""Each feature through Python, HTTP and the command, on inputs that nothing was tuned to."""

import shutil
import tempfile
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing, contextmanager
from functools import partial
from itertools import pairwise
from pathlib import Path
from statistics import median
from string import ascii_lowercase
from typing import Any, TypeVar

from eval.cache import cache_path
from eval.datasets import load, timing_queries
from eval.speed import inputs
from eval.speed.building import disk_bytes
from eval.speed.processes import SENSEIR, run_process
from eval.speed.serving import COMMON_WORDS, Client, serving
from eval.tables import markdown_table
from eval.typos import with_slip
from senseir import Index
from senseir.filtering.conditions import parse_filters

T = TypeVar("T")
Asked = dict[str, Any]  # the parameters of /api/search

QUERIES = 30
COMMAND_QUERIES = 3

_FLAGS = {"mode": "--mode", "filter": "--filter", "k": "-k", "unit": "--unit", "sort": "--sort"}


def _milliseconds(step: Callable[[T], object], items: Iterable[T]) -> float:
    """The median over different items, so that no cache answers."""
    times = []
    for item in items:
        start = time.perf_counter()
        step(item)
        times.append(1000 * (time.perf_counter() - start))
    return median(times)


def _command(*arguments: object) -> None:
    run_process([*SENSEIR, *arguments])


class Fronts:
    """One index behind all three interfaces."""

    def __init__(self, index: Index, client: Client) -> None:
        self.index, self.client = index, client

    def _in_python(self, asked: Asked) -> object:
        options = {name: value for name, value in asked.items() if name not in ("q", "explain", "filter")}
        conditions = parse_filters([asked["filter"]]) if "filter" in asked else None
        return self.index.search(asked["q"], filter=conditions, **options).to_json("explain" in asked)

    def _by_command(self, asked: Asked) -> None:
        flags = [part for name, flag in _FLAGS.items() if name in asked for part in (flag, asked[name])]
        switches = [
            f"--{name.replace('_', '-')}" for name in ("explain", "diversify", "as_you_type") if name in asked
        ]
        _command("search", "--json", "--index", self.index.path, *flags, *switches, "--", asked["q"])

    def search(self, queries: Sequence[str], **options: Any) -> list[float]:
        asked = [{"q": query, **options} for query in queries]
        self._in_python(asked[-1])  # compiles, if this feature has a kernel of its own
        return [
            _milliseconds(self._in_python, asked),
            _milliseconds(lambda parameters: self.client.get("search", **parameters), asked),
            _milliseconds(self._by_command, asked[:COMMAND_QUERIES]),
        ]

    def complete(self, prefixes: Sequence[str]) -> list[float]:
        command = partial(_command, "search", "--complete", "--index", self.index.path, "--")
        return [
            _milliseconds(self.index.complete, prefixes),
            _milliseconds(lambda prefix: self.client.get("complete", prefix=prefix), prefixes),
            _milliseconds(command, prefixes[:COMMAND_QUERIES]),
        ]

    def senses(self, words: Sequence[str]) -> list[float]:
        return [
            _milliseconds(lambda word: self.index.senses(word).to_json(3), words),
            _milliseconds(lambda word: self.client.get("senses", word=word), words),
            _milliseconds(partial(_command, "senses", "--index", self.index.path), words[:COMMAND_QUERIES]),
        ]


@contextmanager
def _fronts(folder: Path) -> Iterator[Fronts]:
    with serving(folder) as address, closing(Client(address)) as client:
        yield Fronts(Index.open(folder), client)


def _queries() -> list[str]:
    return timing_queries()[-QUERIES:]


def _input_row(name: str, source: Path, folder: Path, language: str = "en") -> list[object]:
    cost = run_process(
        [*SENSEIR, "build-index", source, "--index", folder, "--language", language, "--overwrite"]
    )
    queries = _queries() if language == "en" else list(load(f"xquad-{language}").topics.values())[:QUERIES]
    size = disk_bytes(source) if source.is_dir() else source.stat().st_size
    with _fronts(folder) as fronts:
        return [name, size / 1e6, cost.seconds, round(cost.peak_bytes / 1e6), *fronts.search(queries)]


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


def _features_table(folder: Path) -> str:
    queries, common = _queries(), COMMON_WORDS.split()
    texts = [passage["text"] for passage in inputs.passages(100 * QUERIES)][::100]
    phrases = [" ".join(text.split()[5:9]).replace('"', "") for text in texts]
    unfinished = [query[: 2 * len(query) // 3] for query in queries]
    with _fronts(folder) as fronts:
        rows = {
            "Top 10": fronts.search(queries),
            "Top 100": fronts.search(queries, k=100),
            "A passage as the query": fronts.search([text[:2_000] for text in texts], k=10),
            "A phrase of four words": fronts.search([f'"{phrase}"' for phrase in phrases]),
            "A phrase of stop words": fronts.search(
                ['"one of the"', '"of the"', '"to be or not to be"', '"it is"', '"The Who"']
            ),
            "Two phrases with OR": fronts.search([f'"{a}" OR "{b}"' for a, b in pairwise(phrases)]),
            "Proximity": fronts.search([f'"{a} {b}"~5' for a, b in pairwise(common)]),
            "Required and excluded words": fronts.search(
                [f"+{a} -{b} history" for a, b in zip(common, common[::-1], strict=True)]
            ),
            "A prefix": fronts.search([f"{word[:3]}*" for word in common]),
            "Twenty one-letter prefixes": fronts.search(
                [
                    " ".join(f"{letter}*" for letter in ascii_lowercase[first : first + 20])
                    for first in range(3)
                ]
            ),
            "As you type": fronts.search(unfinished, as_you_type=True),
            "Completion": fronts.complete(unfinished),
            "Passages": fronts.search(queries, unit="passage"),
            "Sorted by a field": fronts.search(queries, sort="year"),
            "A pinned sense": fronts.search([f"{word}#1" for word in common]),
            "A misspelt word": fronts.search(list(map(with_slip, queries))),
            "Filter by value": fronts.search(queries, filter="source=s7"),
            "Filter by range": fronts.search(queries, filter="year=1950..1990"),
            "Explained": fronts.search(queries, explain=True),
            "Expanded": fronts.search(queries, mode="expanded"),
            "Diversified": fronts.search(common, diversify=True),
            "Senses of a very common word": fronts.senses(
                ["first", "also", "new", "year", "used", "many", "city"]
            ),
        }
    header = ["Feature", "Python (ms)", "HTTP (ms)", "Command (ms)"]
    return markdown_table(header, ([name, *times] for name, times in rows.items()), digits=1)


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
            "changes": _changes_table(scratch, with_fields),
        }
