"""The names and merges that users give to senses. They are kept by term, apart from the model."""

from dataclasses import dataclass, field
from typing import Any

from senseir.storage.segment.reader import reading
from senseir.storage.snapshot import Snapshot

EDITS = "sense_edits"


@dataclass
class WordEdits:
    names: dict[int, str] = field(default_factory=dict)  # "" takes a name away
    merged: dict[int, int] = field(default_factory=dict)  # to the sense that a number now stands for


def read_edits(snapshot: Snapshot) -> dict[str, WordEdits]:
    if EDITS not in snapshot.manifest.notes:
        return {}
    with reading(snapshot.files[snapshot.manifest.notes[EDITS]]):
        return {
            str(term): WordEdits(
                {int(number): str(name) for number, name in names},
                {int(number): int(kept) % 2**16 for number, kept in merged},
            )
            for term, names, merged in snapshot.note(EDITS)
        }


def edits_json(edits: dict[str, WordEdits]) -> list[Any]:
    return [
        [term, list(word.names.items()), list(word.merged.items())] for term, word in sorted(edits.items())
    ]
