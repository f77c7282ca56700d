"""The sense model in a file of its own, which is all that tagging needs."""

from dataclasses import asdict
from functools import cached_property
from pathlib import Path
from typing import Any

from senseir.arrays import Arrays
from senseir.senses.model import SenseModel
from senseir.senses.settings import SenseSettings
from senseir.storage.array_file import ArrayFile, json_arrays
from senseir.storage.segment import reading
from senseir.text.analyzer import Analyzer
from senseir.text.strings import StringTable, pack


def model_arrays(model: SenseModel, analyzer: Analyzer) -> Arrays:
    return {
        **json_arrays({"senses": asdict(model.settings), "analyzer": analyzer.settings()}),
        **StringTable.of(pack(model.vocabulary.terms)).to_arrays("lookup"),
        **model.to_arrays(),
    }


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
            return SenseModel.from_arrays(SenseSettings(**self.file.json()["senses"]), self.file)

    @cached_property
    def analyzer(self) -> Analyzer:
        with reading(self.file):
            return Analyzer(**self.file.json()["analyzer"])

    @cached_property
    def lookup(self) -> StringTable:
        """Finds a term's word id."""
        with reading(self.file):
            table = StringTable.from_arrays(self.file, "lookup")
            if table.size != len(self.senses.vocabulary.frequencies):
                raise ValueError("two vocabularies disagree")
            return table
