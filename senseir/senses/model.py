"""The frozen result of training, which is all that tagging needs."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from senseir.arrays import Arrays, Bytes, Floats, Int8s, Ints, Longs, UInt16s, kernel_input
from senseir.compiled.simd import padded
from senseir.senses.corpus import NO_CLUSTER, TokenBatch, Vocabulary
from senseir.senses.labelled.names import SenseNames
from senseir.senses.labelled.words import LabelledWords
from senseir.senses.settings import MOST_CLUSTERS, SenseSettings
from senseir.senses.tagging.contexts import context_vectors, contexts_at, unit_rows
from senseir.senses.tagging.cues import read_cues
from senseir.senses.tagging.evidence import CueEvidence
from senseir.senses.tagging.likeliest import (
    ClusterTable,
    CueRows,
    likeliest_clusters,
    nearest_clusters,
    spread_to_tokens,
)
from senseir.senses.tagging.stretches import BEGIN, END, choose_uses, cut_into_stretches
from senseir.senses.topics import find_topics
from senseir.text.strings import pack, unpack

_LEARNED = {
    "word_vectors": ("int8", 2),
    "cluster_starts": ("int64", 1),
    "centroids": ("int8", 2),
    "centroid_scales": ("float32", 1),
    "cluster_sizes": ("float32", 1),
    "cluster_senses": ("uint16", 1),
}
_BY_CLUSTER = ("centroid_scales", "cluster_sizes", "cluster_senses")
_VOCABULARY = {
    "terms": ("uint8", 1),
    "words": ("uint8", 1),
    "frequencies": ("int64", 1),
    "document_frequencies": ("int64", 1),
    "is_stop": ("bool", 1),
    "totals": ("int64", 1),
}


def vocabulary_arrays(vocabulary: Vocabulary) -> Arrays:
    return {
        "terms": pack(vocabulary.terms),
        "words": pack(vocabulary.words),
        "frequencies": vocabulary.frequencies,
        "document_frequencies": vocabulary.document_frequencies,
        "is_stop": vocabulary.is_stop,
        "totals": np.array([vocabulary.document_count, vocabulary.token_count], np.int64),
    }


def _check(arrays: Mapping[str, NDArray[Any]]) -> None:
    for name, kind in (_LEARNED | _VOCABULARY).items():
        if name not in arrays or (arrays[name].dtype.name, arrays[name].ndim) != kind:
            raise ValueError(f"the sense model's {name} is missing or of the wrong type")
    words, clusters, starts = len(arrays["is_stop"]), len(arrays["centroids"]), arrays["cluster_starts"]
    vectors, counts = arrays["word_vectors"], np.diff(starts)
    if not (
        all(len(arrays[name]) == words for name in ("frequencies", "document_frequencies"))
        and all(len(arrays[name]) - np.count_nonzero(arrays[name]) == words for name in ("terms", "words"))
        and all(len(arrays[name]) == clusters for name in _BY_CLUSTER)
        and len(arrays["totals"]) == 2
        and 1 <= len(vectors) <= words + 1
        and not vectors[-1].any()
        and 1 <= vectors.shape[1] == arrays["centroids"].shape[1]
        and len(starts) == words + 1
        and (starts[0], starts[-1]) == (0, clusters)
        and ((counts >= 0) & (counts <= MOST_CLUSTERS)).all()
        and arrays["cluster_senses"].all()
        and np.isfinite(arrays["centroid_scales"]).all()
    ):
        raise ValueError("the sense model's arrays do not fit together")
    if arrays.get("distinctness", arrays["is_stop"]).shape != (words,):
        raise ValueError("the sense model's distinctness does not fit its words")
    topics = arrays.get("cluster_topics", arrays["cluster_senses"])
    if topics.dtype != np.uint16 or topics.shape != (clusters,):
        raise ValueError("the sense model's topics do not fit its clusters")
    CueEvidence.from_arrays(arrays, words)


@dataclass(frozen=True, eq=False)
class SenseModel:
    """A word space and each frequent word's clusters. All arrays are read-only."""

    settings: SenseSettings
    word_vectors: Int8s  # by word id, weighted; the last row is zeros and stands for all later ids
    cluster_starts: Longs  # word w has the rows cluster_starts[w]:cluster_starts[w + 1], largest first
    centroids: Int8s
    centroid_scales: Floats  # a centroid times its scale is a unit sense vector
    cluster_sizes: Floats  # estimated occurrences in the training text
    cluster_senses: UInt16s  # from 1 within each word; retraining leaves gaps
    tables: Arrays  # the vocabulary, and whatever else is stored with the model

    def __post_init__(self) -> None:
        for name, (dtype, _) in _LEARNED.items():
            object.__setattr__(self, name, kernel_input(getattr(self, name), np.dtype(dtype).type))

    def __reduce__(self) -> tuple[Any, ...]:
        return SenseModel.from_arrays, (self.settings, self.to_arrays())

    @classmethod
    def from_arrays(cls, settings: SenseSettings, arrays: Mapping[str, NDArray[Any]]) -> "SenseModel":
        """Load a model. Raise ValueError if its arrays could make a kernel go out of bounds."""
        _check(arrays)
        tables = {name: array for name, array in arrays.items() if name not in _LEARNED}
        return cls(settings, tables=tables, **{name: arrays[name] for name in _LEARNED})

    def to_arrays(self) -> Arrays:
        return {name: getattr(self, name) for name in _LEARNED} | self.tables

    @cached_property
    def vocabulary(self) -> Vocabulary:
        tables = self.tables
        counts = tables["frequencies"], tables["document_frequencies"], tables["is_stop"]
        return Vocabulary(
            unpack(tables["terms"]), unpack(tables["words"]), *counts, *tables["totals"].tolist()
        )

    @cached_property
    def labelled(self) -> LabelledWords:
        """The words whose senses come from a user's examples."""
        return LabelledWords(self.tables, self.word_vectors)

    @cached_property
    def names(self) -> SenseNames:
        return SenseNames(self.tables)

    @cached_property
    def distinctness(self) -> Floats:
        """By word id, the log odds that the word is ambiguous; 0 for one sense, and in older models."""
        return self.tables.get("distinctness", np.zeros(len(self.cluster_starts) - 1, np.float32))

    @cached_property
    def cluster_topics(self) -> UInt16s:
        """Each cluster's topic, from 1 within its sense. Models of formats 1 and 2 do not store them."""
        if "cluster_topics" in self.tables:
            return self.tables["cluster_topics"]
        words = np.repeat(np.arange(len(self.cluster_starts) - 1), np.diff(self.cluster_starts))
        senses = self.cluster_senses.astype(np.int64)
        return find_topics(words, senses, np.zeros_like(words), self.centroids, self.cluster_sizes)

    def with_topics(self, topics: NDArray[Any]) -> "SenseModel":
        return replace(self, tables=self.tables | {"cluster_topics": topics.astype(np.uint16)})

    @cached_property
    def _cluster_table(self) -> ClusterTable:
        """The clusters as the tagging kernels read them. A word with one sense has its topics as senses."""
        starts, senses, counts = self.cluster_starts, self.cluster_senses, np.diff(self.cluster_starts)
        firsts, counts = starts[:-1][counts > 0], counts[counts > 0]
        is_sole = np.minimum.reduceat(senses, firsts) == np.maximum.reduceat(senses, firsts)
        meanings = np.where(is_sole.repeat(counts), self.tables.get("cluster_topics", senses), senses)
        return ClusterTable.of(starts, self.centroids, self.centroid_scales, meanings, self.evidence)

    @cached_property
    def evidence(self) -> CueEvidence:
        return CueEvidence.from_arrays(self.tables, len(self.cluster_starts) - 1)

    def clusters_of(self, word: int) -> slice:
        """Return the word's rows in the arrays of clusters."""
        return slice(int(self.cluster_starts[word]), int(self.cluster_starts[word + 1]))

    def sense_vectors(self, word: int) -> Floats:
        """Return a unit vector for each of the word's clusters."""
        return unit_rows(self.centroids[self.clusters_of(word)])

    def tag(self, batch: TokenBatch, only: Ints | None = None) -> Bytes:
        """Return each token's cluster within its word, or NO_CLUSTER. It depends on its document alone.

        With `only`, just these word ids are tagged, which is faster.
        """
        stretches = cut_into_stretches(batch, self.tables["is_stop"], self.settings)
        has_clusters = np.diff(self.cluster_starts).astype(np.float64)
        if only is not None:
            has_clusters *= np.bincount(only, minlength=len(has_clusters)) > 0
        uses = choose_uses(stretches, has_clusters, self.settings.one_sense_per_discourse)
        table, tags = self._cluster_table, np.full(len(batch.words), NO_CLUSTER, np.uint8)
        without_cues = np.where(table.ranks < 0, np.arange(len(table.ranks), dtype=np.int32), -1)
        for part in uses.parts():
            contexts = padded(context_vectors(self.word_vectors, stretches, uses, self.settings, part))
            first, end = uses.firsts[part.start], uses.firsts[part.stop]
            nearest = nearest_clusters(contexts, without_cues.take(uses.words[first:end]), table)
            span = slice(stretches.bounds[part.start, BEGIN], stretches.bounds[part.stop - 1, END])
            spread_to_tokens(nearest, first, uses.of_place[span], stretches.positions[span], tags)
            cues, places = read_cues(batch, stretches, uses, table.ranks >= 0, part)
            rows = CueRows(
                cues, uses.of_place[places] - int(first), table.ranks.take(stretches.words[places])
            )
            tags[stretches.positions[places]] = likeliest_clusters(contexts, rows, table, self.evidence)
        if only is None or any(word in self.labelled for word in only.tolist()):
            self.labelled.retag(batch, tags, self.settings)
            if only is not None:
                tags[~np.isin(batch.words, only)] = NO_CLUSTER
        return tags

    def contexts(self, batch: TokenBatch, positions: Longs) -> Floats:
        """Return the unit context vectors by which these tokens are tagged; zeros where there is none."""
        return contexts_at(self.word_vectors, self.tables["is_stop"], self.settings, batch, positions)
