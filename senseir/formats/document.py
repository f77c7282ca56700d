"""A document on its way into an index."""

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
    origin: int = 0  # a hash of the file that owns it, and whose removal deletes it; 0 if none does
    outline: Outline | None = None
    searched: tuple[str, ...] = ()  # the fields that a query finds without naming them
    # The rest is not stored. It lets an index recognise a record that it knows under another id.
    # `written` is what a content id is made from: the untyped columns, or the title, text and fields.
    written: dict[str, Any] | list[Any] | None = field(default=None, compare=False, repr=False)
    has_key: bool = field(default=False, compare=False, repr=False)  # the id is a public key, such as a DOI
    former_id: str = field(default="", compare=False, repr=False)  # in release 0.2.0, if that differs
