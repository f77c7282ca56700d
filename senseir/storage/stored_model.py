"""The sense model in a file of its own, which is all that tagging needs."""

from dataclasses import asdict
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from senseir.arrays import Arrays
from senseir.senses.model import SenseModel
from senseir.senses.settings import SenseSettings
from senseir.storage.array_file import ArrayFile, json_arrays
from senseir.storage.segment.reader import reading
from senseir.text.analyzer import Analyzer
from senseir.text.strings import StringTable, offsets_of, pack


def model_arrays(model: SenseModel, analyzer: Analyzer) -> Arrays:
    return {
        **json_arrays({"senses": asdict(model.settings), "analyzer": analyzer.settings()}),
        **StringTable.of(pack(model.vocabulary.terms)).to_arrays("lookup"),
        **model.to_arrays(),
    }


def _check_supervised_parts(model: SenseModel) -> None:
    """Raise now what would otherwise be raised in the middle of a search."""
    tables, word_count = model.tables, len(model.cluster_starts) - 1
    for word, part in model.labelled.discriminators.items():
        clusters = np.diff(model.cluster_starts[word : word + 2]).item()
        words = part.features // part.evidence.slot_count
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


def _open(path: Path) -> "StoredModel":
    return StoredModel(ArrayFile(path))


class StoredModel:
    def __init__(self, file: ArrayFile) -> None:
        self.file = file

    def __reduce__(self) -> tuple[Any, ...]:
        return _open, (self.file.path,)  # a worker maps the file itself

    @cached_property
    def senses(self) -> SenseModel:
        with reading(self.file):
            model = SenseModel.from_arrays(SenseSettings(**self.file.json()["senses"]), self.file)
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
                table.packed, self.senses.tables["terms"]
            ):
                raise ValueError("two vocabularies disagree")
            return table
