"""The sense model in a file of its own, which is all that tagging needs."""

from dataclasses import asdict
from functools import cached_property, reduce
from operator import xor
from pathlib import Path
from typing import Any

import numpy as np

from senseir.arrays import Arrays
from senseir.senses.labelled.edited_model import check_edits, with_edits
from senseir.senses.labelled.edits import EditedSenses, EditedWord
from senseir.senses.model import SenseModel
from senseir.senses.settings import SenseSettings
from senseir.storage.array_file import ArrayFile, json_arrays
from senseir.storage.segment.reader import reading
from senseir.storage.sense_edits import edited_words
from senseir.text.analyzer import Analyzer
from senseir.text.strings import StringTable, pack


def model_arrays(model: SenseModel, analyzer: Analyzer) -> Arrays:
    return {
        **model.to_arrays(),  # first, so that a reopened model's old settings and lookup are replaced
        **json_arrays({"senses": asdict(model.settings), "analyzer": analyzer.settings()}),
        **StringTable.of(pack(model.vocabulary.terms)).to_arrays("lookup"),
    }


def _check_supervised_parts(model: SenseModel) -> None:
    """Raise ValueError for damaged lessons or names at opening, and not in the middle of a search."""
    tables = model.tables
    for word, lesson in model.labelled.lessons.items():
        clusters = range(np.diff(model.cluster_starts[word : word + 2]).item())
        if word < 0 or lesson.targets != tuple(clusters) or not set(lesson.labels.values()) <= set(clusters):
            raise ValueError("a labelled word's lesson does not fit its clusters")
    if "names.table" in tables:
        _ = model.names
        names, text_count = tables["names.table"], np.count_nonzero(tables["names.texts"] == 0)
        if names.dtype != np.int64 or names.min(initial=0) < 0 or (names[2] >= text_count).any():
            raise ValueError("a sense's name is missing")


def _open(*paths: Path) -> "StoredModel":
    return StoredModel(*map(ArrayFile, paths))


class StoredModel:
    def __init__(self, file: ArrayFile, edits: ArrayFile | None = None) -> None:
        self.file, self._edits = file, edits

    def __reduce__(self) -> tuple[Any, ...]:
        files = filter(None, [self.file, self._edits])
        return _open, tuple(file.path for file in files)  # a worker maps the files itself

    def with_edits(self, edits: ArrayFile | None) -> "StoredModel":
        """Return the model under other edits, keeping what has been read and checked."""
        if edits is self._edits:
            return self
        other = StoredModel(self.file, edits)
        vars(other).update({name: vars(self)[name] for name in vars(self).keys() & {"plain", "lookup"}})
        return other

    @property
    def checksum(self) -> str:
        """Equal for models that tag new text alike. Adding documents keeps it, and undo restores it."""
        stamps = (edit.stamp for own in self.edited.values() for edit in (own.kept, *own.history))
        taught = reduce(xor, stamps, 0)
        return self.file.path.name.partition("-")[2] + (f"{taught:016x}.notes" if taught else "")

    @cached_property
    def edited(self) -> dict[int, EditedWord]:
        """By word id."""
        if self._edits is None:
            return {}
        with reading(self._edits):
            edited = edited_words(self._edits, self.plain)
            check_edits(self.plain, edited)
            return edited

    @cached_property
    def senses(self) -> SenseModel:
        """The model with the users' edits, which all tagging and searching use."""
        return with_edits(self.plain, self.edited)

    def edited_senses(self, word: int) -> EditedSenses:
        return self.edited.get(word, EditedWord()).senses(self.plain, word)

    @cached_property
    def plain(self) -> SenseModel:
        """The model as it was trained."""
        with reading(self.file):
            model = SenseModel.from_arrays(SenseSettings.from_stored(self.file.json()["senses"]), self.file)
            _check_supervised_parts(model)
            return model

    @cached_property
    def analyzer(self) -> Analyzer:
        with reading(self.file):
            return Analyzer(**self.file.json()["analyzer"])

    @cached_property
    def lookup(self) -> StringTable:
        """Finds a term's word id."""
        with reading(self.file):
            table = StringTable.from_arrays(self.file, "lookup")
            if not np.array_equal(table.packed, self.plain.tables["terms"]):
                raise ValueError("two vocabularies disagree")
            return table
