"""Inputs of other shapes than the passages. Each is made once, in the cache."""

import random
from collections.abc import Callable, Iterable, Iterator
from itertools import islice
from pathlib import Path
from typing import Any

import orjson

from eval.cache import cache_path, completing
from eval.datasets import load, read_records, wikipedia_articles, wikipedia_passages

Record = dict[str, Any]


def _made(name: str, write: Callable[[Path], object]) -> Path:
    path = cache_path("speed", "inputs", name)
    if not path.exists():
        with completing(path) as partial:
            write(partial)
    return path


def _jsonl(name: str, records: Callable[[], Iterable[Record]]) -> Path:
    def write(path: Path) -> None:
        with path.open("wb") as file:
            file.writelines(orjson.dumps(record, option=orjson.OPT_APPEND_NEWLINE) for record in records())

    return _made(f"{name}.jsonl", write)


def passages(count: int | None = None) -> Iterator[Record]:
    return islice(read_records(wikipedia_passages()), count)


def few_passages() -> Path:
    return _jsonl("few", lambda: passages(1_000))


def with_fields(records: Iterable[Record]) -> Iterator[Record]:
    """Give each record a made-up year and one of twenty made-up sources."""
    return (one | {"year": 1900 + n % 120, "source": f"s{n % 20}"} for n, one in enumerate(records))


def passages_with_fields() -> Path:
    return _jsonl("fields", lambda: with_fields(passages()))


def articles() -> Path:
    return _jsonl("articles", wikipedia_articles)


def one_large_document() -> Path:
    text = (passage["text"] for passage in passages(100_000))
    return _made("large.txt", lambda path: path.write_text("\n\n".join(text)[:50_000_000], "utf-8"))


def blank_lines() -> Path:
    """1,000 passages, each followed by 31,000 blank lines."""
    lines = (orjson.dumps(passage) + b"\n" * 31_001 for passage in passages(1_000))
    return _made("blank.jsonl", lambda path: path.write_bytes(b"".join(lines)))


def small_files() -> Path:
    def write(folder: Path) -> None:
        for number, passage in enumerate(passages(100_000)):
            path = folder / str(number // 1_000) / f"{number}.txt"
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(passage["text"], "utf-8")

    return _made("files", write)


def repeated_xquad(language: str) -> Path:
    """100,000 documents: the collection's paragraphs again and again, under new ids."""

    def records() -> Iterator[Record]:
        texts = load(f"xquad-{language}").texts
        return ({"id": str(number), "text": texts[number % len(texts)]} for number in range(100_000))

    return _jsonl(f"xquad-{language}", records)


def long_run() -> tuple[Path, Path]:
    """Random judgments and a random run of 7,000 topics by 1,000 documents, as MS MARCO's are."""
    chance = random.Random(0)

    def write_run(path: Path) -> None:
        with path.open("w") as file:
            for topic in range(7_000):
                hits = enumerate(chance.sample(range(20_000), 1_000), start=1)
                file.writelines(f"{topic} Q0 d{hit} {rank} {50 - rank / 40:.4f} run\n" for rank, hit in hits)

    judged = (f"{topic} 0 d{hit} 1\n" for topic in range(7_000) for hit in chance.sample(range(20_000), 3))
    return _made("qrels.txt", lambda path: path.write_text("".join(judged))), _made("run.txt", write_run)
