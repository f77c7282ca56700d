"""The names that a user's labels or thesaurus give to senses."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from senseir.arrays import Arrays
from senseir.text.strings import pack, unpack

Names = dict[int, dict[int, str]]
"""By word id, then by sense number."""


def name_arrays(names: Names) -> Arrays:
    rows = sorted((word, sense, name) for word in names for sense, name in names[word].items())
    distinct = {name: number for number, name in enumerate(sorted({name for _, _, name in rows}))}
    table = np.array([(word, sense, distinct[name]) for word, sense, name in rows], np.int64).reshape(-1, 3)
    return {"names.table": np.ascontiguousarray(table.T), "names.texts": pack(list(distinct))}


class SenseNames:
    """Reads what `name_arrays` wrote; most senses have no name."""

    def __init__(self, tables: Mapping[str, NDArray[Any]]) -> None:
        arrays = tables if "names.table" in tables else name_arrays({})
        self._words, self._senses, self._numbers = arrays["names.table"]
        self._texts = unpack(arrays["names.texts"])

    def of(self, word: int) -> dict[int, str]:
        """Return the names of a word's senses, by sense number. Two senses may share a thesaurus category."""
        rows = range(*self._words.searchsorted([word, word + 1])) if self._texts else ()
        return {int(self._senses[row]): self._texts[self._numbers[row]] for row in rows}

    def all(self) -> Names:
        return {word: self.of(word) for word in np.unique(self._words).tolist()}
