"""From a sample of some words' uses to their clusters, their senses and the evidence that tags them."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from senseir.arrays import Bytes, Doubles, Floats, Int8s, Ints, Longs, UInt16s
from senseir.compiled import kernel, signed
from senseir.senses.corpus import Vocabulary
from senseir.senses.induction.clustering import cluster_words, nearest_centroids, sum_contexts
from senseir.senses.induction.cue_counts import count_cues, cue_rates, number_cues
from senseir.senses.induction.grouping import group_clusters, word_traits
from senseir.senses.induction.overlap import CueViews, cue_views, overlaps
from senseir.senses.induction.sharpening import cue_smoothing, follow_topics, list_evidence, sharpen
from senseir.senses.induction.uses import WordUses
from senseir.senses.induction.weights import AMBIGUOUS, AMBIGUOUS_UNSHARPENED, SAME_SENSE
from senseir.senses.settings import SenseSettings
from senseir.senses.tagging.cues import KEYS
from senseir.senses.tagging.evidence import USAGES
from senseir.senses.tagging.stretches import scramble_all

_TOPIC_ROUNDS = 2


class ClusterRows(NamedTuple):
    """A row for each cluster, word by word, and each word's largest first."""

    words: Longs
    centroids: Int8s
    scales: Floats
    sizes: Floats  # estimated occurrences
    senses: Longs  # from 1, the commonest first
    usages: Longs


class CueRows(NamedTuple):
    """A row for each telling cue of an ambiguous word, word by word."""

    words: Longs
    keys: Ints
    log_odds: Bytes


class WordSenses(NamedTuple):
    words: Longs
    log_odds: Doubles  # that each word has several senses
    clusters: ClusterRows
    cues: CueRows

    @classmethod
    def joined(cls, parts: Sequence["WordSenses"]) -> "WordSenses":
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


class _Found(NamedTuple):
    """The kernel's results. Clusters are still in the order of k-means, and some may be empty."""

    centroids: Floats
    sizes: Longs
    groups: Longs
    log_odds: Doubles
    usages: Longs
    key_counts: Longs
    keys: Ints
    key_odds: Bytes


@kernel
def _learn(
    contexts: Floats, cues: UInt16s, firsts: Longs, starts: Longs, rounds: int, earlier_odds: Doubles,
    smoothing: Floats, views: CueViews, same_sense: Doubles, ambiguous: Doubles, scratch: Ints, found: _Found,
) -> None:  # fmt: skip
    """Word w has the uses firsts[w]:firsts[w + 1] and the clusters starts[w]:starts[w + 1]."""
    written = signed(0)
    for word in range(len(starts) - 1):
        start, end = starts[word], starts[word + 1]
        if end - start < 2:
            continue
        own_contexts, own_cues = (
            contexts[firsts[word] : firsts[word + 1]],
            cues[firsts[word] : firsts[word + 1]],
        )
        clusters = nearest_centroids(own_contexts, found.centroids[start:end])
        recurring = number_cues(own_cues, scratch)
        counts = count_cues(recurring, clusters, end - start)
        sharpen(own_contexts, recurring, smoothing, rounds, clusters, counts)
        sums, sizes = sum_contexts(own_contexts, clusters, end - start)
        overlap = overlaps(sums, sizes, clusters, own_cues, recurring, counts, views)
        usages = found.usages[start:end]
        traits = word_traits(overlap, len(clusters), earlier_odds[word])
        found.log_odds[word] = group_clusters(
            overlap, sizes, traits, same_sense, ambiguous, found.groups[start:end], usages
        )
        if rounds and found.log_odds[word] > 0:
            keys, key_odds = found.keys[written:], found.key_odds[written:]
            found.key_counts[word] = list_evidence(recurring, usages[clusters], smoothing, keys, key_odds)
            written += found.key_counts[word]
            follow_topics(own_contexts, usages, signed(_TOPIC_ROUNDS), clusters)
            sums, sizes = sum_contexts(own_contexts, clusters, end - start)
            for cluster in range(end - start):
                found.sizes[start + cluster] = sizes[cluster]
                for axis in range(sums.shape[1]):
                    found.centroids[start + cluster, axis] = sums[cluster, axis]


def _ranks(owners: Longs, sizes: Longs) -> Longs:
    """Return each item's place by falling size among those of its owner. `owners` is sorted."""
    ranks = np.empty(len(owners), np.int64)
    ranks[np.lexsort((-sizes, owners))] = np.arange(len(owners)) - np.searchsorted(owners, owners)
    return ranks


class SenseLearner:
    """Learns the senses of any words of one collection. Threads may share one."""

    def __init__(self, vocabulary: Vocabulary, word_vectors: Int8s, seed: int) -> None:
        self._frequencies, self._seed = vocabulary.frequencies, np.uint64(seed % 2**64)
        self.smoothing = cue_smoothing(cue_rates(vocabulary))
        self.views = cue_views(vocabulary, word_vectors)

    def learn(
        self, uses: WordUses, counts: Longs, settings: SenseSettings, rounds: int, earlier_odds: Doubles
    ) -> WordSenses:
        """Give each word at most its count of clusters, and sharpen them for this many rounds."""
        words, size = uses.words, len(uses.words)
        draws = scramble_all(words.astype(np.uint64)) ^ self._seed
        centroids, sizes, owners = cluster_words(uses.contexts, uses.owners, counts, settings, draws)
        firsts, starts = (np.searchsorted(part, np.arange(size + 1)) for part in (uses.owners, owners))
        most_keys = uses.cues.size // 2 if rounds else 0
        found = _Found(
            centroids, sizes, np.zeros(len(owners), np.int64), np.full(size, -np.inf),
            np.zeros(len(owners), np.int64), np.zeros(size, np.int64), np.empty(most_keys, np.int32),
            np.empty((most_keys, USAGES), np.uint8),
        )  # fmt: skip
        _learn(
            uses.contexts, uses.cues, firsts, starts, rounds, earlier_odds, self.smoothing, self.views,
            SAME_SENSE, AMBIGUOUS if rounds else AMBIGUOUS_UNSHARPENED, np.zeros(KEYS, np.int32), found,
        )  # fmt: skip
        groups = starts[owners] + found.groups * (found.log_odds > 0)[owners]
        senses = 1 + _ranks(owners, np.bincount(groups, sizes, len(owners)).astype(np.int64))[groups]
        order = np.lexsort((-sizes, owners))
        order = order[sizes[order] > 0]
        occurrences = sizes * (self._frequencies[words] / np.diff(firsts).clip(1))[owners]
        key_words = np.repeat(words, found.key_counts)
        return WordSenses(
            words,
            found.log_odds,
            ClusterRows(
                words[owners[order]], *quantise(centroids[order]), occurrences[order].astype(np.float32),
                senses[order], found.usages[order],
            ),
            CueRows(key_words, found.keys[: len(key_words)].copy(), found.key_odds[: len(key_words)].copy()),
        )  # fmt: skip
