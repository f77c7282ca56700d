"""Context-group discrimination (Schütze 1998) for one word, from the parts that train a whole index."""

from dataclasses import dataclass

import numpy as np

from senseir.arrays import Floats, Int8s, Longs
from senseir.senses.bayes_windows import documents_at
from senseir.senses.clustering import cluster_contexts
from senseir.senses.contexts import contexts_at
from senseir.senses.corpus import TokenBatch, Vocabulary
from senseir.senses.settings import SenseSettings

NO_GROUP = -1
"""The cluster of an occurrence with no word of the word space around it."""


@dataclass(frozen=True, eq=False)
class WordSpace:
    """Word vectors, with all that it takes to add them up into context vectors."""

    vocabulary: Vocabulary
    word_vectors: Int8s
    settings: SenseSettings

    def contexts(self, batch: TokenBatch, positions: Longs) -> Floats:
        """Return the unit context vectors of these tokens. Only the documents that hold them are read."""
        documents, of_position = np.unique(documents_at(batch, positions), return_inverse=True)
        begins, ends = batch.starts[documents], batch.starts[documents + 1]
        starts = np.concatenate([[0], (ends - begins).cumsum()])
        words = np.concatenate(
            [batch.words[:0], *(batch.words[a:b] for a, b in zip(begins, ends, strict=True))]
        )
        return contexts_at(
            self.word_vectors,
            self.vocabulary.is_stop,
            self.settings,
            TokenBatch(words, starts, batch.keys[documents]),
            positions + (starts[:-1] - begins)[of_position],
        )


@dataclass(frozen=True, eq=False)
class ContextGroups:
    """One word's clusters, largest first."""

    sense_vectors: Floats  # (clusters, dimensions), unit rows
    sizes: Longs  # of the contexts that were clustered

    @classmethod
    def learn(
        cls, contexts: Floats, clusters: int, settings: SenseSettings, seed: int = 0
    ) -> "ContextGroups":
        """Cluster a random sample of at most `contexts_per_word` unit contexts. Zeros are left out."""
        rows = np.flatnonzero(contexts.any(axis=1))
        if (
            settings.one_sense_per_discourse
        ):  # the occurrences in a stretch share a context, which counts once
            rows = np.array([*{contexts[row].tobytes(): row for row in rows}.values()], np.int64)
        sample = np.random.default_rng(seed % 2**64).permutation(rows)[: settings.contexts_per_word]
        return cls(*cluster_contexts(contexts[sample], clusters, settings, seed))

    def nearest(self, contexts: Floats, count: int = 1) -> Longs:
        """Return each context's `count` closest clusters, best first; ties go to the larger cluster."""
        order = (-(contexts @ self.sense_vectors.T)).argsort(axis=1, kind="stable")[:, :count]
        return np.where(contexts.any(axis=1, keepdims=True), order, NO_GROUP)
