"""Tagging a corrected word: the model's own clusters first, then those that corrections have added."""

from collections.abc import Mapping
from dataclasses import dataclass, field, fields
from typing import Any

import numpy as np

from senseir.arrays import Bytes, Floats, Ints, Longs
from senseir.senses.corpus import NO_CLUSTER, TokenBatch
from senseir.senses.correction.uses import UseTable
from senseir.senses.model import SenseModel
from senseir.senses.tagging.contexts import unit_rows

Neighbours = tuple[tuple[int, ...], ...]  # word ids just before a word, and just after

_COLLOCATION_BONUS = 0.25  # added to the cosine of a use that has one of a cluster's neighbours
_CAUTION, _MARGIN = 0.5, 0.02  # the distance from a moved use counts this much more, and then this is added


@dataclass(frozen=True)
class AddedCluster:
    """It takes the uses of its `sources` that are closer to it than to the cluster that has them.

    One with `support` holds uses that were moved to an existing sense. A mistagged use is often an oddity, so
    only very similar ones follow it, or those with the same neighbour that also lean toward that sense.
    """

    centroid: Floats  # a unit vector; zeros take nothing
    sense: int  # its number before the word's edits are applied
    sources: tuple[int, ...] = ()  # with NO_CLUSTER alone, it takes every use that has no cluster
    size: float = 0.0  # as in SenseModel.cluster_sizes
    neighbours: Neighbours = ((), ())
    allowance: float = 0.0  # added to its cosines, where its examples are less alike than a cluster's uses
    rival: Floats | None = None  # what is left of a source that it divides, to compare with instead
    support: Floats | None = None  # the nearest cluster of the sense that the uses were moved to

    def closeness(self, uses: UseTable) -> Floats:
        collocated = np.isin(uses.neighbours[:, 0], self.neighbours[0])
        collocated |= np.isin(uses.neighbours[:, 1], self.neighbours[1])
        cosines = uses.cosines(self.centroid)
        if self.support is None:
            return np.add(cosines, _COLLOCATION_BONUS * collocated + self.allowance, dtype=np.float32)
        by_neighbour = (cosines + uses.cosines(self.support)) / 2 + _COLLOCATION_BONUS
        by_context = cosines - _CAUTION * (1 - cosines) - _MARGIN
        return np.where(collocated, np.maximum(by_neighbour, by_context), by_context)

    def takes(self, uses: UseTable, clusters: Bytes, closeness: Floats) -> Longs:
        """Return the rows that it wins, given the cluster of each use and its closeness to that."""
        rows = np.flatnonzero(np.isin(clusters, self.sources))
        if self.sources == (NO_CLUSTER,):
            return rows
        offered = uses.where(rows)
        if self.rival is not None:
            return rows[offered.cosines(unit_rows(self.centroid - self.rival)) > 0]
        return rows[(self.closeness(offered) > closeness[rows]) & self.centroid.any()]


@dataclass
class Corrections:
    """What one word's tagger has been taught. Added clusters are numbered after the model's own."""

    added: list[AddedCluster] = field(default_factory=list)
    fixed: dict[int, int] = field(default_factory=dict)  # the cluster of particular uses, by key

    def __bool__(self) -> bool:
        return bool(self.added or self.fixed)

    def compete(self, uses: UseTable, sense_vectors: Floats) -> tuple[Bytes, Floats]:
        """Return each use's cluster, and how close it is to it. The vectors are the model's own clusters'."""
        clusters, closeness = uses.clusters.copy(), np.zeros(len(uses.keys), np.float32)
        tagged = np.flatnonzero(clusters != NO_CLUSTER)
        closeness[tagged] = uses.cosines(sense_vectors)[tagged, clusters[tagged]]
        for number, added in enumerate(self.added, len(sense_vectors)):
            taken = added.takes(uses, clusters, closeness)
            clusters[taken], closeness[taken] = number, added.closeness(uses.where(taken))
        rows = np.flatnonzero(np.isin(uses.keys, np.array(list(self.fixed), np.uint64)))
        clusters[rows] = [self.fixed[key] for key in uses.keys[rows].tolist()]
        return clusters, closeness


@dataclass(frozen=True, eq=False)
class CorrectedModel(SenseModel):
    """A model whose corrected words have more clusters, which queries weigh like any others."""

    plain: SenseModel
    corrections: Mapping[int, Corrections]  # by word id

    def __reduce__(self) -> tuple[Any, ...]:
        return corrected, (self.plain, self.corrections)

    def tag(self, batch: TokenBatch, only: Ints | None = None) -> Bytes:
        tags = self.plain.tag(batch, only)
        words = [word for word in self.corrections if only is None or word in only]
        positions = np.flatnonzero(np.isin(batch.words, words))
        for word in np.unique(batch.words[positions]).tolist():
            own = positions[batch.words[positions] == word]
            uses = UseTable.read(self.plain, batch, own, tags)
            tags[own] = self.corrections[word].compete(uses, self.plain.sense_vectors(word))[0]
        return tags


def corrected(model: SenseModel, corrections: Mapping[int, Corrections]) -> SenseModel:
    """Return the model with these words' corrections. Raise ValueError if they do not fit it."""
    if not (corrections := {word: corrections[word] for word in sorted(corrections) if corrections[word]}):
        return model
    counts = np.diff(model.cluster_starts)
    for word, own in corrections.items():
        counts[word] += len(own.added)
        if counts[word] >= NO_CLUSTER or not all(0 <= c < counts[word] for c in own.fixed.values()):
            raise ValueError("a correction names a cluster that its word lacks")
    added = [cluster for own in corrections.values() for cluster in own.added]
    rows = [model.cluster_starts[word + 1] for word, own in corrections.items() for _ in own.added]
    vectors = np.reshape([cluster.centroid for cluster in added], (len(added), model.centroids.shape[1]))
    centroids = np.rint(unit_rows(vectors) * 127)
    new_rows: dict[str, Any] = {
        "centroids": centroids,
        "centroid_scales": 1 / np.linalg.norm(centroids, axis=1).clip(1),
        "cluster_sizes": [cluster.size for cluster in added],
        "cluster_senses": [cluster.sense for cluster in added],
    }
    parts = {part.name: getattr(model, part.name) for part in fields(SenseModel)}
    parts |= {
        name: np.insert(parts[name], np.array(rows, int), new, axis=0) for name, new in new_rows.items()
    }
    parts["tables"] = model.tables | {
        "cluster_topics": np.insert(model.cluster_topics, np.array(rows, int), 0)
    }
    parts["cluster_starts"] = np.append(0, counts.cumsum())
    return CorrectedModel(**parts, plain=model, corrections=corrections)
