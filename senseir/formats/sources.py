"""Reading documents from whatever the user names."""

import os
from collections.abc import Iterable, Iterator

from senseir.formats.document import Document
from senseir.formats.files import FilePath, open_file
from senseir.formats.jsonl import read_jsonl
from senseir.formats.reading import Reading, ReadOptions, ReadReport

__all__ = ["ReadOptions", "ReadReport", "read_documents"]


def read_documents(
    sources: FilePath | Iterable[FilePath],
    options: ReadOptions | None = None,
    report: ReadReport | None = None,
) -> Iterator[Document]:
    reading = Reading(options or ReadOptions(), report or ReadReport())
    for source in [sources] if isinstance(sources, str | os.PathLike) else sources:
        with open_file(source, reading.options.encoding) as file:
            yield from read_jsonl(file, reading)
