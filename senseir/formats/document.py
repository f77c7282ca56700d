"""A document on its way into an index."""

from dataclasses import dataclass
from typing import Any


@dataclass(slots=True)
class Document:
    id: str
    title: str
    text: str
    fields: dict[str, Any] | None = None  # everything else in the record; JSON values only
    source: str = ""  # where it was read, for messages
    line: int = 0
    origin: int = 0  # stands for the file whose removal deletes it, if there is one
