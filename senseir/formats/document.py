"""A document on its way into an index."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple


class Section(NamedTuple):
    """A heading, and the text from it to the next heading."""

    start: int  # in the document's text, where the heading itself stands
    level: int  # 1 is outermost
    heading: str
    anchor: str = ""  # the fragment that links to it in the source, without "#"


class Outline(NamedTuple):
    """What a reader knows about the structure of a text. Offsets are into the Python string."""

    sections: tuple[Section, ...] = ()
    blocks: tuple[tuple[int, int], ...] = ()  # (start, end) of code, which a passage should not cut


@dataclass(slots=True)
class Document:
    id: str
    title: str
    text: str
    fields: dict[str, Any] | None = None  # everything else in the record; JSON values only
    source: str = ""  # where it was read, for messages
    line: int = 0
    origin: int = 0  # stands for the file whose removal deletes it, if there is one
    outline: Outline | None = None
    searched: tuple[str, ...] = ()  # the fields that a query finds without naming them
    # The record as its file has it, by which an index recognises a record that it knows under another id.
    written: Mapping[str, Any] | None = field(default=None, compare=False, repr=False)
