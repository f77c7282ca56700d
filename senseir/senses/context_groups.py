"""Context-group discrimination (Schütze 1998) for one word, from the parts that train a whole index."""

from dataclasses import dataclass

import numpy as np

from senseir.arrays import Bools, Doubles, Floats, Int8s, Ints, Longs
from senseir.senses.bayes import Discriminator
from senseir.senses.bayes_training import Examples, train_discriminator
from senseir.senses.corpus import TokenBatch, Vocabulary
from senseir.senses.induction.clustering import cluster_contexts
from senseir.senses.settings import SenseSettings
from senseir.senses.tagging.contexts import contexts_at

NO_GROUP = -1
"""The cluster of an occurrence with no word of the word space around it."""

_RELABELLINGS = 3


@dataclass(frozen=True, eq=False)
class WordSpace:
    """Word vectors, with the vocabulary and the settings that turn them into context vectors."""

    vocabulary: Vocabulary
    word_vectors: Int8s
    settings: SenseSettings

    def contexts(self, batch: TokenBatch, positions: Longs) -> Floats:
        """Return the unit context vectors of these tokens. Only the documents that hold them are read."""
        return contexts_at(
            self.word_vectors, self.vocabulary.is_stop, self.settings, *batch.around(positions)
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
        if settings.one_sense_per_discourse:  # a stretch's occurrences share a context, which counts once
            rows = np.array([*{contexts[row].tobytes(): row for row in rows}.values()], np.int64)
        sample = np.random.default_rng(seed % 2**64).permutation(rows)[: settings.contexts_per_word]
        return cls(*cluster_contexts(contexts[sample], clusters, settings, seed))

    def nearest(self, contexts: Floats, count: int = 1) -> Longs:
        """Return each context's `count` closest clusters, best first; ties go to the larger cluster."""
        return _best(contexts @ self.sense_vectors.T, contexts, count)


@dataclass(frozen=True, eq=False)
class SharpenedGroups:
    """Clusters as labels for the Bayesian discriminator of Gale, Church and Yarowsky (1992).

    It adds what a context vector loses: the exact words around an occurrence, and their order.
    """

    discriminator: Discriminator
    count: int  # of clusters

    @classmethod
    def learn(
        cls,
        groups: ContextGroups,
        space: WordSpace,
        contexts: Floats,
        windows: Ints,
        documents: Longs,
        seed: int = 0,
    ) -> "SharpenedGroups":
        """Train on the clusters of these occurrences. Each document has a total weight of one.

        First, a discriminator trained on a random half of the documents relabels the other half, a few times.
        One that relabelled its own examples would recognise them by their rare words, and change nothing.
        """
        clusters = groups.nearest(contexts)[:, 0]
        known = clusters != NO_GROUP
        clusters, windows = clusters[known], windows[known]
        _, documents, sizes = np.unique(documents[known], return_inverse=True, return_counts=True)

        def train(rows: Bools | slice) -> Discriminator:
            examples = Examples(windows[rows], clusters[rows], 1 / sizes[documents[rows]])
            return train_discriminator(examples, space.vocabulary, space.word_vectors)

        random = np.random.default_rng(seed % 2**64)
        for _ in range(_RELABELLINGS if len(sizes) > 1 else 0):
            half, relabelled = random.permutation(len(sizes))[documents] % 2 == 0, clusters.copy()
            for rows in (half, ~half):
                relabelled[rows] = train(~rows).classify(windows[rows])
            if np.isin(clusters, relabelled).all():  # with few texts, a half can lack a whole cluster
                clusters = relabelled
        return cls(train(slice(None)), len(groups.sizes))

    def nearest(self, contexts: Floats, windows: Ints, count: int = 1) -> Longs:
        """Return each occurrence's `count` likeliest clusters, best first."""
        priors = self.discriminator.log_priors
        scores = np.full((len(windows), self.count), -np.inf)  # the last clusters may have had no example
        scores[:, : len(priors)] = self.discriminator.log_likelihoods(windows) + priors
        return _best(scores, contexts, count)


def _best(scores: Floats | Doubles, contexts: Floats, count: int) -> Longs:
    order = (-scores).argsort(axis=1, kind="stable")[:, :count]
    return np.where(contexts.any(axis=1, keepdims=True), order, NO_GROUP)
