"""What counts for a document besides its words."""

from dataclasses import dataclass

import numpy as np

from senseir.arrays import Doubles, Floats, Longs
from senseir.search.expansion.descriptions import description_table, evidence_about, summarise
from senseir.search.expansion.settings import Expansion
from senseir.search.terms import WeightedTerms
from senseir.senses.contexts import unit_rows
from senseir.senses.corpus import NO_CLUSTER
from senseir.senses.documents import vector_bytes
from senseir.storage.snapshot import Snapshot
from senseir.storage.stored_model import StoredModel

NAMES = {"topic": "close to the topic", "opening": "query words near the start", "length": "length"}
"""By kind, in the order of the columns."""


@dataclass
class Evidence:
    """One query's view of the documents' descriptions."""

    snapshot: Snapshot
    model: StoredModel
    terms: WeightedTerms
    settings: Expansion

    def __post_init__(self) -> None:
        self._table = description_table(self.snapshot, self.model.senses)
        self._axes = 2 * vector_bytes(self.model.senses)
        self._shares = self.terms.weights / np.float32(self.terms.weights.sum() or 1)

    def query_vector(self) -> Floats:
        """A pinned word is left out, since its vector mixes all its senses."""
        vectors, words = self.model.senses.word_vectors, self.terms.word_ids
        words = words[(words >= 0) & (words < len(vectors)) & (self.terms.tables[:, NO_CLUSTER] > 0)]
        return unit_rows(vectors[words, : self._axes].sum(axis=0))

    def summary(self, documents: Longs, says: Doubles) -> tuple[Floats, Longs, Doubles]:
        return summarise(documents, says, self._table, self._axes, self.model.lookup.size)

    def parts(self, documents: Longs, topic: Floats, topic_weight: float) -> Floats:
        """Return a row for each document, in units of the query's best score for words."""
        snapshot, settings = self.snapshot, self.settings
        mean_length = max(snapshot.word_count / snapshot.document_count, 1.0)
        parts = evidence_about(
            documents, self._table, snapshot.table, topic, self.terms.word_ids, self._shares, mean_length
        )
        parts *= np.array([topic_weight, settings.opening_weight, settings.length_weight], np.float32)
        return parts
