"""Senses as users see them: numbered groups of a word's clusters."""

import numpy as np

from senseir.arrays import Bools, Bytes
from senseir.formats.columns import fold_name
from senseir.storage.snapshot import Snapshot


class Inventory:
    def __init__(self, snapshot: Snapshot) -> None:
        self._model = snapshot.model

    def sense_numbers(self, word: int) -> Bytes:
        """Return the sense of each of a word's clusters; nothing for a word without senses."""
        if self._model is None or word < 0:
            return np.zeros(0, np.uint8)
        return self._model.senses.cluster_senses[self._model.senses.clusters_of(word)]

    def label(self, word: int, sense: int) -> str:
        assert self._model is not None
        return self._model.senses.label(word, sense)

    def pinned_clusters(self, word: int, pin: str) -> Bools:
        """Mark the clusters of the sense with this number or name."""
        numbers = self.sense_numbers(word)
        if pin.isdecimal() and len(pin) < 4:
            return np.isin(numbers, [int(pin)])
        names = self._model.senses.names.of(word) if self._model and word >= 0 else {}
        return np.isin(
            numbers, [number for number, name in names.items() if fold_name(name) == fold_name(pin)]
        )
