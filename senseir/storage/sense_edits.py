"""The edits that users make to senses, in one small file. It uses the word ids of the model."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any, Protocol

import numpy as np
from xxhash import xxh3_64_hexdigest

from senseir.arrays import Arrays
from senseir.senses.labelled.edits import AddedCluster, Edit, EditedWord
from senseir.senses.labelled.lessons import Lesson, lesson_arrays, read_lessons
from senseir.senses.model import SenseModel
from senseir.storage.array_file import ArrayFile, json_arrays
from senseir.storage.manifest import Manifest
from senseir.storage.segment.reader import reading

EDITS = "sense_edits"
HIGHEST_NUMBERS = "sense_numbers"  # by term: the highest sense and edit numbers that were ever given
HIGHEST_NUMBER = 2**16 - 1


def term_key(term: str) -> str:
    """Return a term's key in HIGHEST_NUMBERS. It is a hash, so that a purged word cannot be read there."""
    return xxh3_64_hexdigest(term.encode())


def edit_key(term: str) -> str:
    """Return the key of the highest number that an edit of this term has had."""
    return term_key(f"{term} edits")


class _Snapshot(Protocol):
    manifest: Manifest
    files: dict[str, ArrayFile]


def read_highest_numbers(snapshot: _Snapshot) -> dict[str, int]:
    if (name := snapshot.manifest.metadata.get(HIGHEST_NUMBERS)) is None:
        return {}
    with reading(snapshot.files[name]):
        return {key: int(number) for key, number in snapshot.files[name].json().items()}


def edit_arrays(edited: Mapping[int, EditedWord]) -> Arrays:
    lessons: dict[int, Lesson] = {}

    def described(edit: Edit) -> dict[str, Any]:
        lessons[len(lessons)] = edit.lesson
        added = [[n, own.sense, own.vector.tolist(), own.size] for n, own in sorted(edit.added.items())]
        return vars(edit) | {"lesson": len(lessons) - 1, "added": added}

    words = [
        [word, own.numbers, [described(edit) for edit in (own.kept, *own.history)]]
        for word, own in sorted(edited.items())
        if own.history
    ]
    return json_arrays(words) | lesson_arrays(lessons)


def _added_cluster(sense: int, values: list[float], size: float) -> AddedCluster:
    vector = np.array(values, np.float32)
    if not ((np.abs(vector) <= 1.001).all() and 0 <= size < 2**62):
        raise ValueError("an added cluster's vector or size is out of range")
    return AddedCluster(int(sense), vector, float(size))


def _edit(data: dict[str, Any], lessons: Mapping[int, Lesson]) -> Edit:
    typed: dict[str, Any] = {
        "number": int(data["number"]),
        "sense": int(data["sense"]),
        "named": int(data["named"]),
        "name": None if data["name"] is None else str(data["name"]),
        "clusters": tuple(map(int, data["clusters"])),
        "lesson": lessons[data["lesson"]],
        "added": {int(number): _added_cluster(*rest) for number, *rest in data["added"]},
        "texts": tuple(map(str, data["texts"])),
        "stamp": int(data["stamp"]),
    }
    return Edit(**data | typed)


def edited_words(file: ArrayFile, model: SenseModel) -> dict[int, EditedWord]:
    """Return the edited words by word id."""
    lessons, edited = read_lessons(file, model.tables["is_stop"], model.word_vectors), {}
    for word, numbers, edits in file.json():
        kept, *history = (_edit(edit, lessons) for edit in edits)
        edited[int(word)] = EditedWord(tuple(history), tuple(map(int, numbers)), kept)
    return edited


def without_texts(edited: Mapping[int, EditedWord]) -> dict[int, EditedWord]:
    """Leave out users' example sentences, which only retraining needs."""
    return {
        word: replace(own, history=tuple(replace(edit, texts=()) for edit in own.history))
        for word, own in edited.items()
    }
