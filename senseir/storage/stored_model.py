"""The sense model in a file of its own, which is all that tagging needs."""

from dataclasses import asdict
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from senseir.arrays import Arrays
from senseir.senses.correction.tagging import corrected
from senseir.senses.model import SenseModel
from senseir.senses.settings import SenseSettings
from senseir.storage.array_file import ArrayFile, json_arrays
from senseir.storage.corrections import read_corrections
from senseir.storage.segment.reader import reading
from senseir.text.analyzer import Analyzer
from senseir.text.strings import StringTable, offsets_of, pack


def model_arrays(model: SenseModel, analyzer: Analyzer) -> Arrays:
    return {
        **model.to_arrays(),  # first, since a model that was read carries the next two as they were
        **json_arrays({"senses": asdict(model.settings), "analyzer": analyzer.settings()}),
        **StringTable.of(pack(model.vocabulary.terms)).to_arrays("lookup"),
    }


def _check_supervised_parts(model: SenseModel) -> None:
    """Raise now what would otherwise be raised in the middle of a search."""
    tables, word_count = model.tables, len(model.cluster_starts) - 1
    for word, part in model.labelled.discriminators.items():
        clusters = np.diff(model.cluster_starts[word : word + 2]).item()
        words = part.features // part.reader.slot_count
        if not (
            word >= 0
            and words.dtype == np.int64
            and ((words >= 0) & (words < word_count)).all()
            and (*words.shape, *part.log_priors.shape) == part.log_ratios.shape == (len(words), clusters)
            and part.sense_vectors.shape == (clusters, model.word_vectors.shape[1])
        ):
            raise ValueError("a labelled word's arrays do not fit together")
    if "names.table" in tables:
        _ = model.names
        names, text_count = tables["names.table"], np.count_nonzero(tables["names.texts"] == 0)
        if names.dtype != np.int64 or names.min(initial=0) < 0 or (names[2] >= text_count).any():
            raise ValueError("a sense's name is missing")


def _open(*paths: Path) -> "StoredModel":
    return StoredModel(*map(ArrayFile, paths))


class StoredModel:
    def __init__(self, file: ArrayFile, corrections: ArrayFile | None = None) -> None:
        self.file, self._corrections = file, corrections

    def __reduce__(self) -> tuple[Any, ...]:
        files = filter(None, [self.file, self._corrections])
        return _open, tuple(file.path for file in files)  # a worker maps the files itself

    def with_corrections(self, corrections: ArrayFile | None) -> "StoredModel":
        """Return the model under other corrections, keeping what has been read and checked."""
        if corrections is self._corrections:
            return self
        other = StoredModel(self.file, corrections)
        vars(other).update({name: vars(self)[name] for name in vars(self).keys() & {"plain", "lookup"}})
        return other

    @property
    def checksum(self) -> str:
        """Equal for models that tag alike."""
        files = [self.file, self._corrections if self.senses is not self.plain else None]
        return "".join(file.path.name.partition("-")[2] for file in files if file)

    @cached_property
    def senses(self) -> SenseModel:
        """The model with the users' corrections, which all tagging and searching use."""
        if self._corrections is None:
            return self.plain
        with reading(self._corrections):
            return corrected(self.plain, read_corrections(self._corrections.json()))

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
            if not np.array_equal(table.offsets, offsets_of(table.packed)) or not np.array_equal(
                table.packed, self.plain.tables["terms"]
            ):
                raise ValueError("two vocabularies disagree")
            return table
