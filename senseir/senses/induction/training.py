"""Context-group discrimination (Schütze 1998) for every word that is frequent enough.

A first, small sample gives each word its clusters. The words likeliest to be ambiguous are then sampled
again, more fully, and sharpened clusters replace their first ones.

Samples are capped by the settings, not by the collection's size. Some ten million tokens fill them, and
beyond that only reading the text and tagging it take longer.
"""

import numpy as np

from senseir.arrays import Int8s, Ints, Longs
from senseir.senses.corpus import Batches, Vocabulary
from senseir.senses.induction.uses import WordUses, most_uses, sample_uses
from senseir.senses.induction.weights import WEIGHTS, Weights
from senseir.senses.induction.word_senses import ClusterRows, InducedSenses, SenseLearner
from senseir.senses.model import SenseModel, vocabulary_arrays
from senseir.senses.sampling import Sample, in_parallel, share_out
from senseir.senses.settings import SenseSettings
from senseir.senses.tagging.evidence import CueEvidence
from senseir.senses.topics import find_topics
from senseir.senses.word_space.learning import learn_word_space

_FEWEST_WORDS = 4
_CLUSTER_GROWTH = 0.4  # under a tight budget, a word's clusters grow as its frequency to this power
_WORDS_AT_ONCE, _SHARPENED_AT_ONCE = 64, 16

_SAMPLE_GROWTH = 3  # from a word's first sample to its second
_FEWEST_SHARPENED_USES = 12


def _wanted_clusters(vocabulary: Vocabulary, settings: SenseSettings) -> Longs:
    return np.clip(vocabulary.frequencies // settings.occurrences_per_cluster, 1, settings.max_clusters)


def count_clusters(vocabulary: Vocabulary, settings: SenseSettings) -> Longs:
    """Return how many clusters each word may have. A word that the budget cuts to one cluster gets none."""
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
        seed: int = 0, threads: int = 1, weights: Weights = WEIGHTS,
    ) -> None:  # fmt: skip
        self._vocabulary, self._batches, self._word_vectors = vocabulary, batches, word_vectors
        self._settings, self._seed, self._threads = settings, seed, threads
        self._learner = SenseLearner(vocabulary, word_vectors, settings, seed, weights)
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

    def _sample(self, quotas: Longs, seed: int) -> Sample:
        return sample_uses(self._vocabulary, self._batches, self._word_vectors, quotas, self._settings, seed)

    def _first_round(self, quotas: Longs) -> InducedSenses:
        sample = self._sample(quotas, self._seed + 1)

        def learn(words: Longs) -> InducedSenses:
            return self._learner.by_topics(WordUses.of(sample, words), self._clusters[words])

        return InducedSenses.joined(in_parallel(learn, np.flatnonzero(quotas), self._threads, _WORDS_AT_ONCE))

    def _second_round(self, first: InducedSenses, first_quotas: Longs) -> InducedSenses:
        """Sample and sharpen the words that the budget allows, the common and likely ambiguous ones first."""
        earlier, quotas = first_quotas[first.words], np.zeros_like(first_quotas)
        wanted = np.minimum(self._wanted_uses[first.words], _SAMPLE_GROWTH * earlier)
        wanted *= wanted >= _FEWEST_SHARPENED_USES
        order = np.argsort(-first.log_odds - 1.5 * np.log(earlier), kind="stable")
        fits = wanted[order].cumsum() <= min(self._settings.sharpening_sample, self._most_uses)
        quotas[first.words[order[fits]]] = wanted[order[fits]]
        if not quotas.any():
            return first
        sample = self._sample(quotas, self._seed + 2)
        # If the budget binds, save time and space by keeping no cues for words with one sense.
        is_frugal = not fits.all()

        def learn(words: Longs) -> InducedSenses:
            odds = first.log_odds[np.searchsorted(first.words, words)]
            return self._learner.by_cues(WordUses.of(sample, words), self._clusters[words], odds, is_frugal)

        parts = in_parallel(learn, np.flatnonzero(quotas), self._threads, _SHARPENED_AT_ONCE)
        return _revised(first, InducedSenses.joined(parts))

    def run(self, only: Ints | None = None) -> SenseModel:
        """Return the model. With `only`, other words get no clusters, which makes experiments quick."""
        quotas = self.first_quotas()
        if only is not None:
            quotas *= np.isin(np.arange(len(quotas)), only)
        found = self._first_round(quotas)
        if self._settings.sharpening_rounds:
            found = self._second_round(found, quotas)
        clusters, distinctness = found.clusters, np.zeros(len(quotas), np.float32)
        distinctness[found.words] = found.log_odds.clip(0)
        words, centroids, scales, sizes, senses, _, groups = clusters
        starts = words.searchsorted(np.arange(len(quotas) + 1))
        tables = (
            vocabulary_arrays(self._vocabulary)
            | {"distinctness": distinctness}
            | _evidence(found).to_arrays()
        )
        model = SenseModel(
            self._settings,
            self._word_vectors,
            starts,
            centroids,
            scales,
            sizes,
            senses.astype(np.uint16),
            tables,
        )
        return model.with_topics(find_topics(words, senses, groups, centroids, sizes))


def _evidence(found: InducedSenses) -> CueEvidence:
    clusters, cues = found.clusters, found.cues
    words, starts = np.unique(cues.words, return_index=True)
    rows = np.flatnonzero(np.isin(clusters.words, words))
    within_word = rows - np.searchsorted(clusters.words, clusters.words[rows])
    usages = np.zeros((len(words), within_word.max(initial=0) + 1), np.uint8)
    usages[np.searchsorted(words, clusters.words[rows]), within_word] = clusters.usages[rows]
    starts = np.append(starts, len(cues.keys))
    return CueEvidence(words.astype(np.int32), usages, starts, cues.keys, cues.log_odds)


def _revised(first: InducedSenses, second: InducedSenses) -> InducedSenses:
    """Return the first round's results, with the second's replacing those of the words that it covers."""
    log_odds = first.log_odds.copy()
    log_odds[np.searchsorted(first.words, second.words)] = second.log_odds
    both = InducedSenses.joined([first, second]).clusters
    is_second = np.arange(len(both.words)) >= len(first.clusters.words)
    both.senses[~is_second & np.isin(both.words, second.words[second.log_odds <= 0])] = 1
    rows = np.flatnonzero(np.isin(both.words, second.clusters.words) == is_second)
    rows = rows[np.argsort(both.words[rows], kind="stable")]
    clusters = ClusterRows._make(np.take(part, rows, 0) for part in both)
    return InducedSenses(first.words, log_odds, clusters, second.cues)


def train(
    vocabulary: Vocabulary, batches: Batches, settings: SenseSettings, seed: int = 0, threads: int = 1
) -> SenseModel | None:
    """Learn a word space and sense vectors, or return None if the collection is too small to have any.

    The result does not depend on the threads, or on the order and batching of the documents.
    """
    content_words = np.count_nonzero(~vocabulary.is_stop)
    if content_words < _FEWEST_WORDS or not count_clusters(vocabulary, settings).any():
        return None
    word_vectors = learn_word_space(vocabulary, batches, settings, seed, threads)
    model = Induction(vocabulary, batches, word_vectors, settings, seed, threads).run()
    return model if np.diff(model.cluster_starts).max() >= min(2, settings.max_clusters) else None
