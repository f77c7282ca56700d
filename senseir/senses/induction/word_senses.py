"""From a sample of some words' uses to their clusters, their senses and the evidence that tags them."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from senseir.arrays import Bytes, Doubles, Floats, Hashes, Int8s, Ints, Longs, UInt16s
from senseir.compiled import kernel, signed
from senseir.senses.corpus import Vocabulary
from senseir.senses.induction.clustering import Clusters, cluster_words, nearest_centroids, sum_contexts
from senseir.senses.induction.cue_counts import count_cues, cue_rates, number_cues
from senseir.senses.induction.grouping import group_clusters, word_traits
from senseir.senses.induction.overlap import CueViews, cue_views, overlaps
from senseir.senses.induction.sharpening import cue_smoothing, list_evidence, sharpen
from senseir.senses.induction.uses import WordUses
from senseir.senses.induction.weights import AMBIGUOUS, AMBIGUOUS_UNSHARPENED, SAME_SENSE
from senseir.senses.settings import SenseSettings
from senseir.senses.tagging.cues import KEYS
from senseir.senses.tagging.evidence import USAGES
from senseir.senses.tagging.stretches import scramble_all
from senseir.senses.topics import places_by_size

_USES_PER_CLUSTER, _MOST_CLUSTERS = 25, 40  # a small sense needs a cluster of its own
_FEWEST_USES_PER_CLUSTER, _FEW_CLUSTERS = 6, 16  # in a small sample
_FINE_ROUNDS = 4  # of k-means within a usage
_FINE_PERCENT = 70  # of the sharpened clusters: the fewest that a word ends with
_SEEDING_ROUNDS = 2  # of k-means; sharpening carries it on


class ClusterRows(NamedTuple):
    """A row for each cluster, word by word, and each word's largest first."""

    words: Longs
    centroids: Int8s
    scales: Floats
    sizes: Floats  # estimated occurrences
    senses: Longs  # from 1, the commonest first
    usages: Longs
    topics: Longs  # a number that the clusters of one topic share


class CueRows(NamedTuple):
    """A row for each telling cue of an ambiguous word, word by word."""

    words: Longs
    keys: Ints
    log_odds: Bytes


class InducedSenses(NamedTuple):
    words: Longs
    log_odds: Doubles  # that each word has several senses
    clusters: ClusterRows
    cues: CueRows

    @classmethod
    def joined(cls, parts: Sequence["InducedSenses"]) -> "InducedSenses":
        words, log_odds, clusters, cues = zip(*parts, strict=True)
        return cls(
            np.concatenate(words),
            np.concatenate(log_odds),
            ClusterRows(*map(np.concatenate, zip(*clusters, strict=True))),
            CueRows(*map(np.concatenate, zip(*cues, strict=True))),
        )


def quantise(sense_vectors: Floats) -> tuple[Int8s, Floats]:
    """Return 8-bit centroids, and the scale that gives each unit length."""
    largest = np.abs(sense_vectors).max(axis=1, keepdims=True)
    rounded = np.rint(sense_vectors * (127 / np.maximum(largest, 1e-20)))
    return rounded.astype(np.int8), 1 / np.maximum(np.linalg.norm(rounded, axis=1), 1).astype(np.float32)


class _Groups(NamedTuple):
    """How some words' clusters fall into senses and usages. Some clusters may be empty."""

    log_odds: Doubles  # by word
    clusters: Longs  # by use, within its word
    senses: Longs  # by cluster: the first cluster of its sense, supposing that the word is ambiguous
    usages: Longs  # by cluster
    key_counts: Longs  # by word
    keys: Ints
    key_odds: Bytes


class _Method(NamedTuple):
    rounds: int  # of sharpening
    is_frugal: bool
    most_usages: int
    smoothing: Floats
    views: CueViews
    same_sense: Doubles
    ambiguous: Doubles


@kernel
def _group(
    contexts: Floats, cues: UInt16s, firsts: Longs, centroids: Floats, starts: Longs, earlier_odds: Doubles,
    method: _Method, scratch: Ints, found: _Groups,
) -> None:  # fmt: skip
    """Word w has the uses firsts[w]:firsts[w + 1] and the clusters starts[w]:starts[w + 1]."""
    written = signed(0)
    for word in range(len(starts) - 1):
        first, last, start, end = firsts[word], firsts[word + 1], starts[word], starts[word + 1]
        if end - start < 2:
            continue
        clusters = nearest_centroids(contexts[first:last], centroids[start:end])
        recurring = number_cues(cues[first:last], scratch)
        counts = count_cues(recurring, clusters, end - start)
        sharpen(contexts[first:last], recurring, method.smoothing, method.rounds, clusters, counts)
        sums, sizes = sum_contexts(contexts[first:last], clusters, end - start)
        overlap = overlaps(sums, sizes, clusters, cues[first:last], recurring, counts, method.views)
        traits = word_traits(last - first, earlier_odds[word])
        found.log_odds[word] = group_clusters(
            overlap, sizes, traits, method.same_sense, method.ambiguous, method.most_usages,
            found.senses[start:end], found.usages[start:end],
        )  # fmt: skip
        for use in range(last - first):
            found.clusters[first + use], clusters[use] = clusters[use], found.usages[start + clusters[use]]
        if method.rounds:
            keys, key_odds = found.keys[written:], found.key_odds[written:]
            found.key_counts[word] = list_evidence(
                recurring, clusters, method.smoothing, method.is_frugal, keys, key_odds
            )
            written += found.key_counts[word]


def sharpened_clusters(uses: Longs) -> Longs:
    """Return how many clusters are sharpened for words with so many sampled uses."""
    few = np.minimum(uses // _FEWEST_USES_PER_CLUSTER, _FEW_CLUSTERS)
    return np.clip(np.maximum(uses // _USES_PER_CLUSTER, few), 2, _MOST_CLUSTERS)


def quick_settings(settings: SenseSettings, rounds: int = _SEEDING_ROUNDS) -> SenseSettings:
    """Return the settings of a short k-means, such as the one that sharpening starts from."""
    return replace(settings, rounds=min(settings.rounds, rounds), restarts=1)


def _share_clusters(sizes: Longs, counts: Longs) -> Longs:
    """Share each word's count among its usages, which have these (words, USAGES) sizes. Each gets one."""
    spare = (counts - np.count_nonzero(sizes, axis=1)).clip(0)
    ends = spare[:, None] * sizes.cumsum(axis=1) // sizes.sum(axis=1, keepdims=True).clip(1)
    return np.asarray(np.diff(ends, prepend=0) + (sizes > 0))


class SenseLearner:
    """Learns the senses of any words of one collection. Threads may share one."""

    def __init__(
        self, vocabulary: Vocabulary, word_vectors: Int8s, settings: SenseSettings, seed: int
    ) -> None:
        self._frequencies, self._settings, self._seed = (
            vocabulary.frequencies,
            settings,
            np.uint64(seed % 2**64),
        )
        self._is_numeral = np.array([not any(map(str.isalpha, term)) for term in vocabulary.terms])
        self.smoothing = cue_smoothing(cue_rates(vocabulary))
        self.views = cue_views(vocabulary, word_vectors)

    def by_topics(self, uses: WordUses, counts: Longs) -> InducedSenses:
        """Give each word at most its count of clusters, from its context vectors alone."""
        clusters = cluster_words(uses.contexts, uses.owners, counts, self._settings, self._draws(uses.words))
        found = self._group(uses, clusters, 0, np.zeros(len(uses.words)), False)
        return self._rows(uses, found, clusters, found.senses, found.usages)

    def by_cues(self, uses: WordUses, counts: Longs, earlier_odds: Doubles, is_frugal: bool) -> InducedSenses:
        """Find each word's usages from sharpened clusters, and then cluster each usage's context vectors.

        Ranking wants clusters that are topics, so cues decide only the usage. To be frugal is to keep only
        the clearest cues, and neither cues nor clusters of a word with one sense.
        """
        size, settings = len(uses.words), self._settings
        many = sharpened_clusters(np.bincount(uses.owners, minlength=size))
        sharp = cluster_words(
            uses.contexts, uses.owners, many, quick_settings(settings), self._draws(uses.words)
        )
        found = self._group(uses, sharp, settings.sharpening_rounds, earlier_odds, is_frugal)
        of_use = np.searchsorted(sharp.owners, uses.owners) + found.clusters
        usages = uses.owners * USAGES + found.usages[of_use]  # numbered through all the words
        senses = np.zeros(size * USAGES, np.int64)
        senses[usages] = found.senses[of_use]
        order = np.argsort(usages, kind="stable")
        order = order[found.log_odds[uses.owners[order]] > 0] if is_frugal else order
        counts = np.maximum(counts, np.minimum(many * _FINE_PERCENT // 100, settings.max_clusters))
        shares = _share_clusters(np.bincount(usages, minlength=size * USAGES).reshape(size, USAGES), counts)
        draws = self._draws((uses.words[:, None] * USAGES + np.arange(USAGES)).ravel())
        fine = cluster_words(
            uses.contexts[order], usages[order], shares.ravel(), quick_settings(settings, _FINE_ROUNDS), draws
        )
        by_word = fine._replace(owners=fine.owners // USAGES)
        return self._rows(uses, found, by_word, senses[fine.owners], fine.owners % USAGES)

    def _draws(self, numbers: Longs) -> Hashes:
        return np.asarray(scramble_all(numbers.astype(np.uint64)) ^ self._seed)

    def _group(
        self, uses: WordUses, clusters: Clusters, rounds: int, earlier_odds: Doubles, is_frugal: bool
    ) -> _Groups:
        size, most_keys = len(uses.words), uses.cues.size // 2 if rounds else 0
        firsts, starts = (np.searchsorted(part.owners, np.arange(size + 1)) for part in (uses, clusters))
        found = _Groups(
            np.full(size, -np.inf), np.zeros(firsts[-1], np.int64), np.zeros(starts[-1], np.int64),
            np.zeros(starts[-1], np.int64), np.zeros(size, np.int64), np.empty(most_keys, np.int32),
            np.empty((most_keys, USAGES), np.uint8),
        )  # fmt: skip
        method = _Method(
            rounds, is_frugal, min(self._settings.max_clusters, USAGES), self.smoothing, self.views,
            SAME_SENSE, AMBIGUOUS if rounds else AMBIGUOUS_UNSHARPENED,
        )  # fmt: skip
        scratch = np.zeros(KEYS, np.int32)
        _group(
            uses.contexts, uses.cues, firsts, clusters.centroids, starts, earlier_odds, method, scratch, found
        )
        found.log_odds[self._is_numeral[uses.words]] = -np.inf  # what it counts is no meaning of "39"
        return found

    def _rows(
        self, uses: WordUses, found: _Groups, clusters: Clusters, groups: Longs, usages: Longs
    ) -> InducedSenses:
        """`groups` has a number for each cluster, which the clusters of one sense of a word share."""
        words, (centroids, sizes, owners) = uses.words, clusters
        numbers = places_by_size(owners, groups * (found.log_odds > 0)[owners], sizes)
        occurrences = (
            sizes * self._frequencies[words[owners]] / np.bincount(uses.owners, minlength=len(words))[owners]
        )
        order, key_words = np.lexsort((-sizes, owners)), np.repeat(words, found.key_counts)
        kept = np.flatnonzero(np.isin(key_words, words[owners]))
        return InducedSenses(
            words,
            found.log_odds,
            ClusterRows(
                words[owners[order]], *quantise(centroids[order]), occurrences[order].astype(np.float32),
                numbers[order], usages[order], np.where(found.log_odds[owners] > 0, usages, groups)[order],
            ),
            CueRows(key_words[kept], found.keys[kept], found.key_odds[kept]),
        )  # fmt: skip
