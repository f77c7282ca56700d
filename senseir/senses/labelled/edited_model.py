"""A sense model with the users' edits applied."""

from collections.abc import Mapping
from dataclasses import dataclass, fields, replace
from typing import Any

import numpy as np

from senseir.arrays import Bytes, Ints
from senseir.senses.corpus import NO_CLUSTER, TokenBatch
from senseir.senses.labelled.edits import EditedWord
from senseir.senses.labelled.lessons import use_tables
from senseir.senses.model import SenseModel
from senseir.senses.tagging.contexts import unit_rows


@dataclass(frozen=True, eq=False)
class EditedModel(SenseModel):
    """A model whose edited words have extra clusters. Queries weigh those like any others."""

    plain: SenseModel
    edited: Mapping[int, EditedWord]  # by word id

    def __reduce__(self) -> tuple[Any, ...]:
        return with_edits, (self.plain, self.edited)

    def tag(self, batch: TokenBatch, only: Ints | None = None) -> Bytes:
        is_unchanged = self.settings is self.plain.settings
        plain = self.plain if is_unchanged else replace(self.plain, settings=self.settings)
        tags = plain.tag(batch, only)
        words = [word for word in self.edited if only is None or word in only]
        for word, positions, uses in use_tables(batch, words, self.tables["is_stop"], self.settings):
            tags[positions] = self.edited[word].tags(self.plain, word, uses, tags[positions])
        return tags


def check_edits(model: SenseModel, edited: Mapping[int, EditedWord]) -> None:
    """Raise ValueError for damaged edits, so that opening the index fails and not a later search."""
    for word, own in edited.items():
        numbers, edits = own.senses(model, word).numbers, (own.kept, *own.history)
        named = {cluster for edit in edits for cluster in edit.lesson.clusters()}
        shapes = {part.vector.shape for edit in edits for part in edit.added.values()}
        trained = len(model.sense_vectors(word))
        if not (
            word >= 0
            and len(own.numbers) in (0, trained)
            and len(numbers) < NO_CLUSTER
            and named <= set(range(len(numbers)))
            and ((numbers > 0) & (numbers < 2**16)).all()
            and shapes <= {model.centroids.shape[1:]}
        ):
            raise ValueError("an edit names a cluster or a sense that its word cannot have")


def with_edits(model: SenseModel, edited: Mapping[int, EditedWord]) -> SenseModel:
    """Return the model with the clusters and lessons of these edits."""
    if not (taught := {word: own for word, own in sorted(edited.items()) if own.lessons()}):
        return model
    counts, zeros = np.diff(model.cluster_starts), np.zeros(model.centroids.shape[1], np.float32)
    rows, senses, sizes, vectors = [], [], [], []
    for word, own in taught.items():
        numbers, added = own.first_numbers(model, word), own.added()
        for number in range(counts[word], len(numbers)):
            rows.append(model.cluster_starts[word + 1])
            senses.append(numbers[number])
            sizes.append(sum(part.size for part in added.get(number, [])))
            vectors.append(sum((part.vector * part.size for part in added.get(number, [])), zeros))
        counts[word] = len(numbers)
    centroids = np.rint(unit_rows(np.reshape(vectors, (len(rows), model.centroids.shape[1]))) * 127)
    new_rows: dict[str, Any] = {
        "centroids": centroids,
        "centroid_scales": 1 / np.linalg.norm(centroids, axis=1).clip(1),
        "cluster_sizes": sizes,
        "cluster_senses": senses,
    }
    places = np.array(rows, np.int64)
    arrays = {part.name: getattr(model, part.name) for part in fields(SenseModel)}
    arrays |= {name: np.insert(arrays[name], places, new, axis=0) for name, new in new_rows.items()}
    arrays["tables"] = model.tables | {"cluster_topics": np.insert(model.cluster_topics, places, 0)}
    arrays["cluster_starts"] = np.append(0, counts.cumsum())
    return EditedModel(**arrays, plain=model, edited=taught)
