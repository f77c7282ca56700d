"""Context-group discrimination (Schütze 1998) for every word that is frequent enough.

A first, small sample gives each word its clusters. The words that may be ambiguous are then sampled again,
more fully, and those that prove to be take sharpened clusters in place of the first.
"""

from dataclasses import replace

import numpy as np
from scipy.special import expit

from senseir.arrays import Int8s, Longs
from senseir.senses.corpus import Batches, Vocabulary
from senseir.senses.induction.uses import WordUses, count_uses, most_uses, sample_uses
from senseir.senses.induction.word_senses import ClusterRows, SenseLearner, WordSenses
from senseir.senses.model import SenseModel, vocabulary_arrays
from senseir.senses.sampling import in_parallel, share_out
from senseir.senses.settings import SenseSettings
from senseir.senses.tagging.evidence import CueEvidence
from senseir.senses.word_space.learning import learn_word_space

_FEWEST_WORDS = 4
_CLUSTER_GROWTH = 0.4  # under a tight budget, a word's clusters grow as its frequency to this power
_WORDS_AT_ONCE, _CANDIDATES_AT_ONCE = 64, 16

_CANDIDATE_LOG_ODDS = -1.5  # of being ambiguous, by the first sample
_USES_PER_SHARP_CLUSTER, _SHARP_CLUSTERS = 25, 40  # a small sense needs a cluster of its own
_SEEDING_ROUNDS = 2  # of k-means; sharpening carries it on


def _wanted_clusters(vocabulary: Vocabulary, settings: SenseSettings) -> Longs:
    return np.clip(vocabulary.frequencies // settings.occurrences_per_cluster, 1, settings.max_clusters)


def count_clusters(vocabulary: Vocabulary, settings: SenseSettings) -> Longs:
    """Return how many clusters each word may have. One that the budget would leave a single one has none."""
    frequencies = vocabulary.frequencies
    words = np.flatnonzero(~vocabulary.is_stop & (frequencies >= settings.min_frequency))
    wanted = _wanted_clusters(vocabulary, settings)[words]
    granted = share_out(wanted, settings.cluster_budget, frequencies[words] ** _CLUSTER_GROWTH)
    counts = np.zeros(len(frequencies), np.int64)
    counts[words] = granted * (granted >= np.minimum(wanted, 2))
    return counts


class Induction:
    """The two rounds of sampling and clustering, in a given word space."""

    def __init__(
        self, vocabulary: Vocabulary, batches: Batches, word_vectors: Int8s, settings: SenseSettings,
        seed: int = 0, threads: int = 1,
    ) -> None:  # fmt: skip
        self._vocabulary, self._batches, self._word_vectors = vocabulary, batches, word_vectors
        self._settings, self._seed, self._threads = settings, seed, threads
        self._learner = SenseLearner(vocabulary, word_vectors, seed)
        self._clusters = count_clusters(vocabulary, settings)
        self._most_uses = min(settings.context_sample, most_uses(word_vectors))
        self._wanted_uses = np.minimum(vocabulary.frequencies, settings.contexts_per_word)

    def first_quotas(self) -> Longs:
        """Return each word's uses in the first sample, in proportion to its clusters."""
        words, quotas = np.flatnonzero(self._clusters), np.zeros_like(self._clusters)
        quotas[words] = share_out(
            self._wanted_uses[words], self._most_uses, self._clusters[words].astype(np.float64)
        )
        return quotas

    def second_quotas(self, first: WordSenses) -> Longs:
        """Return each word's uses in the second sample. The likelier it is ambiguous, the more it gets."""
        is_candidate = first.log_odds > _CANDIDATE_LOG_ODDS
        words, quotas = first.words[is_candidate], np.zeros_like(self._clusters)
        available = np.minimum(self._wanted_uses, count_uses(self._vocabulary, self._settings))
        budget = min(self._settings.sharpening_sample, self._most_uses)
        shapes = self._clusters[words] * expit(first.log_odds[is_candidate]) / expit(_CANDIDATE_LOG_ODDS)
        quotas[words] = share_out(available[words], budget, shapes)
        # A sample smaller than the first would be no better judge.
        return np.where(quotas >= np.minimum(self.first_quotas(), available), quotas, 0)

    def sharp_clusters(self, uses: WordUses) -> Longs:
        """Return how many clusters these words may have in the second sample."""
        enough = np.bincount(uses.owners, minlength=len(uses.words)) // _USES_PER_SHARP_CLUSTER
        counts = np.maximum(self._clusters[uses.words], np.minimum(enough, _SHARP_CLUSTERS))
        return np.minimum(counts, self._settings.max_clusters)

    def _learn(self, quotas: Longs, first: WordSenses | None = None) -> WordSenses:
        sharpened = first is not None
        settings, seed = self._settings, self._seed + 1 + sharpened
        sample = sample_uses(self._vocabulary, self._batches, self._word_vectors, quotas, settings, seed)
        seeding = replace(settings, rounds=min(settings.rounds, _SEEDING_ROUNDS), restarts=1)

        def learn(words: Longs) -> WordSenses:
            uses = WordUses.of(sample, words)
            if first is None:
                return self._learner.learn(uses, self._clusters[words], settings, 0, np.zeros(len(words)))
            odds = first.log_odds[np.searchsorted(first.words, words)]
            return self._learner.learn(
                uses, self.sharp_clusters(uses), seeding, settings.sharpening_rounds, odds
            )

        at_once = _CANDIDATES_AT_ONCE if sharpened else _WORDS_AT_ONCE
        return WordSenses.joined(in_parallel(learn, np.flatnonzero(quotas), self._threads, at_once))

    def run(self, only: Longs | None = None) -> SenseModel:
        """Return the model. With `only`, other words get no clusters, which makes experiments quick."""
        quotas = self.first_quotas()
        if only is not None:
            quotas *= np.isin(np.arange(len(quotas)), only)
        found = self._learn(quotas)
        if self._settings.sharpening_rounds and (quotas := self.second_quotas(found)).any():
            found = _revised(found, self._learn(quotas, found))
        clusters, distinctness = found.clusters, np.zeros(len(quotas), np.float32)
        distinctness[found.words] = found.log_odds.clip(0)
        return SenseModel(
            self._settings,
            self._word_vectors,
            np.searchsorted(clusters.words, np.arange(len(quotas) + 1)),
            clusters.centroids,
            clusters.scales,
            clusters.sizes,
            clusters.senses.astype(np.uint16),
            vocabulary_arrays(self._vocabulary)
            | {"distinctness": distinctness}
            | _evidence(found).to_arrays(),
        )


def _evidence(found: WordSenses) -> CueEvidence:
    clusters, cues = found.clusters, found.cues
    words, starts = np.unique(cues.words, return_index=True)
    rows = np.flatnonzero(np.isin(clusters.words, words))
    within_word = rows - np.searchsorted(clusters.words, clusters.words[rows])
    usages = np.zeros((len(words), within_word.max(initial=0) + 1), np.uint8)
    usages[np.searchsorted(words, clusters.words[rows]), within_word] = clusters.usages[rows]
    return CueEvidence(
        words.astype(np.int32), usages, np.append(starts, len(cues.keys)), cues.keys, cues.log_odds
    )


def _revised(first: WordSenses, second: WordSenses) -> WordSenses:
    """Let the second sample decide for its words. One that has one sense keeps its first clusters."""
    log_odds = first.log_odds.copy()
    log_odds[np.searchsorted(first.words, second.words)] = second.log_odds
    both = WordSenses.joined([first, second]).clusters
    is_second = np.arange(len(both.words)) >= len(first.clusters.words)
    both.senses[~is_second & np.isin(both.words, second.words)] = 1
    rows = np.flatnonzero(np.isin(both.words, second.words[second.log_odds > 0]) == is_second)
    rows = rows[np.argsort(both.words[rows], kind="stable")]
    return WordSenses(
        first.words, log_odds, ClusterRows._make(np.take(part, rows, 0) for part in both), second.cues
    )


def train(
    vocabulary: Vocabulary, batches: Batches, settings: SenseSettings, seed: int = 0, threads: int = 1
) -> SenseModel | None:
    """Learn a word space and sense vectors, or return None if the collection is too small to have any.

    The result does not depend on the threads, or on the order and batching of the documents.
    """
    if (
        not count_clusters(vocabulary, settings).any()
        or np.count_nonzero(~vocabulary.is_stop) < _FEWEST_WORDS
    ):
        return None
    word_vectors = learn_word_space(vocabulary, batches, settings, seed, threads)
    model = Induction(vocabulary, batches, word_vectors, settings, seed, threads).run()
    return model if np.diff(model.cluster_starts).max() >= min(2, settings.max_clusters) else None
