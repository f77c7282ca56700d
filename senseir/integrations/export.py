"""An index's documents with their sparse vectors, as records for any engine."""

import os
from collections.abc import Iterator
from typing import Any

import orjson
from tqdm import tqdm

from senseir.formats.io.output import open_output
from senseir.search.encoding.encoder import Encoder


def records(encoder: Encoder, progress: bool = False) -> Iterator[dict[str, Any]]:
    """Yield {"id", "title", "text", "fields", "vector"} for each document of the encoder's index."""
    total = encoder.snapshot.document_count
    bar = tqdm(
        encoder.indexed_vectors(), "Exporting", total, unit=" documents", disable=not progress, delay=1
    )
    for document, vector in bar:
        yield {
            "id": document.id,
            "title": document.title,
            "text": document.text,
            "fields": document.fields or {},
            "vector": vector,
        }


def write_jsonl(encoder: Encoder, path: str | os.PathLike[str], progress: bool = False) -> int:
    """Write a record a line, compressed if the name says so, and return how many."""
    count = 0
    with open_output(path) as file:
        for record in records(encoder, progress):
            file.write(orjson.dumps(record, option=orjson.OPT_APPEND_NEWLINE))
            count += 1
    return count
