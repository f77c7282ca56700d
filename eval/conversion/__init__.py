"""Turning collections, as their makers distribute them, into the plain files that the experiments read.

A converter takes the folder of unpacked downloads, an empty folder to fill, and its manifest's settings.
"""

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

import orjson
from xopen import xopen

from senseir.errors import DataError


def find(raw: Path, pattern: str) -> Path:
    """Return the one file of this name, however deep its archive put it."""
    found = list(raw.rglob(pattern))
    if len(found) != 1:
        fault = f"the download holds {len(found)} files of this name"
        raise DataError.at(pattern, None, fault, "Check the address in its manifest.")
    return found[0]


def write_lines(path: Path, lines: Iterable[str]) -> None:
    with xopen(path, "wb", threads=0) as file:
        file.writelines(f"{line}\n".encode() for line in lines)


def write_records(path: Path, records: Iterable[Mapping[str, Any]]) -> None:
    write_lines(path, (orjson.dumps(record).decode() for record in records))


def write_corpus(folder: Path, documents: Iterable[tuple[str, str, str]]) -> None:
    records = ({"_id": key, "title": tidy(title), "text": tidy(text)} for key, title, text in documents)
    write_records(folder / "corpus.jsonl", records)


def write_judged_topics(
    folder: Path, topics: Mapping[str, str], qrels: Mapping[str, Mapping[str, int]], split: str = "test"
) -> None:
    infix = "" if split == "test" else f".{split}"
    write_records(folder / f"queries{infix}.jsonl", ({"_id": key, "text": topics[key]} for key in topics))
    rows = (f"{topic} 0 {key} {grade}" for topic, grades in qrels.items() for key, grade in grades.items())
    write_lines(folder / f"qrels{infix}.txt", rows)


def tidy(text: str) -> str:
    return " ".join(text.split())
