"""An index's documents or passages with their sparse vectors, as records for any engine."""

import os
from collections.abc import Iterator, Mapping
from itertools import tee
from typing import Any

import numpy as np
import orjson
from tqdm import tqdm

from senseir.formats.document import Document, Outline, Section
from senseir.formats.io.output import open_output
from senseir.search.encoding.encoder import Encoder
from senseir.search.results.stored_passages import stored_passages

Record = dict[str, Any]


def records(encoder: Encoder, progress: bool = False) -> Iterator[Record]:
    """Yield {"id", "title", "text", "fields", "vector"} for each document or passage of the encoder's index.

    A passage also has "passage", which says where it stands. "structure" is what context mode needs beyond
    the text, if anything.
    """
    if encoder.options.unit == "passage":
        passages, again = tee(_passage_records(encoder))
        vectors = encoder.encode_documents(map(as_candidate, again))
        found, total = (one | {"vector": vector} for one, vector in zip(passages, vectors, strict=True)), None
    else:
        found = (_record(one, one.outline) | {"vector": vector} for one, vector in encoder.indexed_vectors())
        total = encoder.snapshot.document_count
    yield from tqdm(
        found, "Exporting", total, unit=f" {encoder.options.unit}s", disable=not progress, delay=1
    )


def _record(document: Document, outline: Outline | None) -> Record:
    record: Record = {
        "id": document.id,
        "title": document.title,
        "text": document.text,
        "fields": document.fields or {},
    }
    structure: Record = {"searched": [*document.searched]} if document.searched else {}
    if outline:
        structure |= {"sections": [*map(list, outline.sections)], "blocks": [*map(list, outline.blocks)]}
    return record | ({"structure": structure} if structure else {})


def _passage_records(encoder: Encoder) -> Iterator[Record]:
    for live in encoder.indexed_segments():
        for number, document in zip(np.flatnonzero(live.live).tolist(), live.documents(), strict=True):
            for one in stored_passages(live.segment, number):
                place = {"document": document.id, "start": one.start, "end": one.end}
                place |= {"heading": [*one.heading], "anchor": one.anchor}
                yield _record(document, None) | {
                    "id": f"{document.id}#{one.number}",
                    "text": one.text,
                    "passage": place,
                }


def as_candidate(record: Mapping[str, Any]) -> Document:
    """Return the document that a record's vector was made from. A passage's headings join its title."""
    structure, title, text = record.get("structure", {}), record["title"], record["text"]
    outline = None
    if "sections" in structure:
        outline = Outline(
            tuple(Section(*row) for row in structure["sections"]), tuple(map(tuple, structure["blocks"]))
        )
    if "passage" in record:
        above = (heading for heading in record["passage"]["heading"] if not text.startswith(heading))
        title = "\n".join(dict.fromkeys(filter(None, [title, *above])))
    return Document(
        record["id"],
        title,
        text,
        record["fields"],
        outline=outline,
        searched=tuple(structure.get("searched", ())),
    )


def write_jsonl(encoder: Encoder, path: str | os.PathLike[str], progress: bool = False) -> int:
    """Write a record a line, compressed if the name says so, and return how many."""
    count = 0
    with open_output(path) as file:
        for record in records(encoder, progress):
            file.write(orjson.dumps(record, option=orjson.OPT_APPEND_NEWLINE))
            count += 1
    return count
