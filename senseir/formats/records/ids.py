"""Ids for records that bring none."""

import json
import re
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from xxhash import xxh3_128_hexdigest

from senseir.formats.document import Document

_DIGITS = 20  # 80 bits: among a billion records, two share an id with a chance of 4 in 10 million
_ENCODER = json.JSONEncoder(sort_keys=True, separators=(",", ":"))
_CONTENT_ID = re.compile(f"rec-[0-9a-f]{{{_DIGITS}}}")


def is_content_id(identifier: str) -> bool:
    """Tell an id that `content_id` made. Two records with one such id are the same record."""
    return _CONTENT_ID.fullmatch(identifier) is not None


def content_id(content: object) -> str:
    """Return an id that depends on a record's JSON values alone, and not on its file or its position.

    Indexes keep these ids, so the recipe must never change.
    """
    return f"rec-{xxh3_128_hexdigest(_ENCODER.encode(content).encode())[:_DIGITS]}"


def with_key(document: Document, key: str) -> Document:
    """Set the id of a message, reference or feed entry to its public key or, without one, to a content id."""
    document.written = document.written or [document.title, document.text, document.fields]
    document.id, document.has_key = key or content_id(document.written), bool(key)
    return document


def key_of(document: Document) -> str:
    """Return the public key in a document's id."""
    return document.id.partition("#rec-")[0]


def suffixed_id(document: Document, key: str) -> str:
    """Return the id of a record whose key belongs to another record."""
    written = document.written
    return f"{key}#{content_id(without_blanks(written) if isinstance(written, dict) else written)}"


def without_blanks(record: Mapping[str, Any]) -> dict[str, Any]:
    """Return what a content id is made from. An empty column counts as one that is not there."""
    return {name: value for name, value in record.items() if value not in (None, "")}


def with_distinct_keys(documents: Iterable[Document]) -> Iterator[Document]:
    """Give each public key to its first record, and a suffixed id to any different record with that key."""
    first_with_key: dict[str, int] = {}
    for document in documents:
        if document.has_key:
            digest = hash((document.title, document.text, repr(document.fields)))
            if first_with_key.setdefault(document.id, digest) != digest:
                document.id = suffixed_id(document, document.id)
        yield document
