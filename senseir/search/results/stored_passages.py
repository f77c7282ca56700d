"""Stored documents by their ids, and their passages by their numbers, with no query."""

import re
from dataclasses import dataclass, replace

import numpy as np

from senseir.errors import UsageError
from senseir.formats.document import Document
from senseir.search.reader import Reader
from senseir.storage.segment.addresses import document_of, segment_of
from senseir.storage.segment.reader import Segment
from senseir.storage.segment.tokens import FIELD, TEXT_FIELD

_PASSAGE_ID = re.compile(r"(.+)#(0|[1-9][0-9]{0,9})", re.DOTALL)


@dataclass(frozen=True, slots=True)
class Passage:
    text: str  # hit.text[start:end]
    start: int
    end: int
    heading: tuple[str, ...]  # the headings above it, outermost first
    anchor: str  # of the innermost, without "#"; empty if it has none
    number: int  # among its document's passages, from 0


def stored_passages(segment: Segment, document: int, numbers: slice = slice(None)) -> list[Passage]:
    """Return some of the passages of a document's text. An empty text has one that is empty."""
    first, end = segment.tokens.first_passages[document : document + 2].tolist()
    places = first + np.flatnonzero(segment.passages[first:end, FIELD] >> 1 == TEXT_FIELD)
    passages = []
    for number in range(len(places))[numbers]:
        text, start, end = segment.passage(int(places[number]))[:3]
        passages.append(Passage(text, start, end, *segment.heading(document, start), number))
    return passages if len(places) else [Passage("", 0, 0, (), "", 0)][numbers]


def find(reader: Reader, name: str) -> tuple[int, Passage | None] | None:
    """Return the address of the visible document with this id or, for ID#NUMBER, also that passage."""
    if (address := reader.address_of(name)) is not None:
        return address, None
    if not (parts := _PASSAGE_ID.fullmatch(name)) or (address := reader.address_of(parts[1])) is None:
        return None
    segment, number = reader.snapshot.segments[segment_of(address)].segment, int(parts[2])
    passages = stored_passages(segment, document_of(address), slice(number, number + 1))
    return (address, passages[0]) if passages else None


def require(reader: Reader, name: str) -> tuple[int, Passage | None]:
    """Return what find() does, or raise UsageError. A hidden document is reported as a missing one."""
    if (found := find(reader, name)) is None:
        which = (
            "No document that passes the filter has"
            if reader.fields.is_filtered
            else "The index has no document with"
        )
        raise UsageError(f"{which} the id {name!r}.")
    return found


def stored_document(reader: Reader, name: str) -> Document | None:
    """Return a visible document. A passage is returned as its document, with its own id and text."""
    if (found := find(reader, name)) is None:
        return None
    document, passage = reader.snapshot.document(found[0]), found[1]
    return document if passage is None else replace(document, id=name, text=passage.text, outline=None)
