"""From a sample of some words' uses to their clusters, their senses and the evidence that tags them."""

from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from senseir.arrays import Bytes, Doubles, Floats, Hashes, Int8s, Ints, Longs, UInt16s
from senseir.compiled import inner_kernel, kernel, signed
from senseir.compiled.simd import padded
from senseir.senses.corpus import Vocabulary
from senseir.senses.induction.ambiguity import SENSE_CUT, TOPIC_CUT, Hierarchy, WordTraits, ambiguity_log_odds
from senseir.senses.induction.clustering import Clusters, cluster_words
from senseir.senses.induction.cue_counts import count_cues, cue_rates, number_cues
from senseir.senses.induction.grouping import MERGER_TRAITS, keep_last_mergers
from senseir.senses.induction.overlap import CueViews, cue_views, overlaps
from senseir.senses.induction.sharpening import cue_smoothing, list_evidence, sharpen
from senseir.senses.induction.uses import WordUses
from senseir.senses.induction.weights import Weights
from senseir.senses.settings import SenseSettings
from senseir.senses.tagging.cues import KEYS
from senseir.senses.tagging.evidence import USAGES
from senseir.senses.tagging.stretches import scramble_all
from senseir.senses.topics import ranks_by_size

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
    """A row for each stored cue of a sharpened word, word by word."""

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


class Grouping(NamedTuple):
    """How some words' sampled uses fall into clusters, and those into groups. Some clusters may be empty."""

    owners: Longs  # by cluster: the index of its word
    clusters: Ints  # by use, within its word
    usages: Longs  # by cluster
    hierarchy: Hierarchy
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


@inner_kernel
def _number_usages(groups: Longs, level: int, sizes: Floats, usages: Longs) -> None:
    """Number the groups of one level from 0. In `groups`, a group has the number of its first cluster."""
    count = 0
    for cluster in range(len(usages)):
        is_first = groups[cluster, level] == cluster
        usages[cluster] = (count if sizes[cluster] else 0) if is_first else usages[groups[cluster, level]]
        count += is_first and sizes[cluster] > 0


@kernel
def _group(
    contexts: Floats, cues: UInt16s, firsts: Longs, starts: Longs, method: _Method,
    found: Grouping,
) -> None:  # fmt: skip
    """Sharpen and merge each word's clusters, and fill in `found`.

    Word w has the uses firsts[w]:firsts[w + 1] and the clusters starts[w]:starts[w + 1].
    """
    written, scratch = signed(0), np.zeros(KEYS, np.int32)
    groups, traits, is_division = found.hierarchy
    for word in range(len(starts) - 1):
        first, last, start, end = firsts[word], firsts[word + 1], starts[word], starts[word + 1]
        if end - start < 2:
            continue
        own, count = contexts[first:last], end - start
        clusters = found.clusters[first:last].copy()
        recurring = number_cues(cues[first:last], scratch)
        counts = count_cues(recurring, clusters, count)
        for _ in range(method.rounds):
            sharpen(own, recurring, method.smoothing, clusters, counts, count)
        compared = overlaps(own, cues[first:last], recurring, clusters, counts, count, method.views)
        sizes = compared.sizes.copy()
        keep_last_mergers(compared, method.same_sense, groups[start:end], traits[word], is_division[word])
        _number_usages(groups[start:end], method.most_usages - 1, sizes, found.usages[start:end])
        for use in range(last - first):
            found.clusters[first + use], clusters[use] = clusters[use], found.usages[start + clusters[use]]
        if method.rounds:
            keys, key_odds = found.keys[written:], found.key_odds[written:]
            found.key_counts[word] = list_evidence(
                recurring, clusters, method.smoothing, method.is_frugal, keys, key_odds
            )
            written += found.key_counts[word]


def _sharpened_clusters(uses: WordUses) -> Longs:
    """Return how many clusters are sharpened for each word."""
    counts = np.bincount(uses.owners, minlength=len(uses.words))
    few = np.minimum(counts // _FEWEST_USES_PER_CLUSTER, _FEW_CLUSTERS)
    return np.clip(np.maximum(counts // _USES_PER_CLUSTER, few), 2, _MOST_CLUSTERS)


@lru_cache(maxsize=8)  # checking the settings again for each run of words would be slow
def _quick(settings: SenseSettings, rounds: int) -> SenseSettings:
    """Return the settings of a short k-means, such as the one that sharpening starts from."""
    return replace(settings, rounds=min(settings.rounds, rounds), restarts=1)


def _share_clusters(sizes: Longs, counts: Longs) -> Longs:
    """Divide each word's clusters among its usages by their (words, USAGES) sizes. Each gets at least one."""
    spare = (counts - np.count_nonzero(sizes, axis=1)).clip(0)
    ends = spare[:, None] * sizes.cumsum(axis=1) // sizes.sum(axis=1, keepdims=True).clip(1)
    return np.asarray(np.diff(ends, prepend=0) + (sizes > 0))


class _Verdict(NamedTuple):
    log_odds: Doubles  # by word
    senses: Longs  # by cluster: a number that those of one sense share, supposing that the word is ambiguous
    topics: Longs  # the same for the topics beneath those senses

    def for_clusters(self, rows: Longs) -> "_Verdict":
        return _Verdict(self.log_odds, self.senses[rows], self.topics[rows])


class SenseLearner:
    """Learns the senses of any words of one collection. Threads may share one."""

    def __init__(
        self,
        vocabulary: Vocabulary,
        word_vectors: Int8s,
        settings: SenseSettings,
        seed: int,
        weights: Weights,
    ) -> None:
        self._frequencies, self._settings, self._weights = vocabulary.frequencies, settings, weights
        self._seed = np.uint64(seed % 2**64)
        self._is_numeral = np.array([not any(map(str.isalpha, term)) for term in vocabulary.terms])
        self._smoothing = cue_smoothing(cue_rates(vocabulary))
        self.views, self.word_traits = cue_views(vocabulary, word_vectors), WordTraits(vocabulary)

    def group_by_topics(self, uses: WordUses, counts: Longs) -> tuple[Clusters, Grouping]:
        clusters = cluster_words(uses.contexts, uses.owners, counts, self._settings, self._draws(uses.words))
        return clusters, self._group(uses, clusters, 0, False)

    def group_by_cues(self, uses: WordUses, is_frugal: bool) -> Grouping:
        counts, settings = _sharpened_clusters(uses), _quick(self._settings, _SEEDING_ROUNDS)
        seeds = cluster_words(uses.contexts, uses.owners, counts, settings, self._draws(uses.words))
        return self._group(uses, seeds, self._settings.sharpening_rounds, is_frugal)

    def by_topics(self, uses: WordUses, counts: Longs) -> InducedSenses:
        """Give each word at most its count of clusters, from its context vectors alone."""
        clusters, found = self.group_by_topics(uses, counts)
        verdict = self._judge(uses, found, np.zeros(len(uses.words)), self._weights.ambiguous_unsharpened)
        return self._rows(uses, found, clusters, verdict, found.usages)

    def by_cues(self, uses: WordUses, counts: Longs, earlier_odds: Doubles, is_frugal: bool) -> InducedSenses:
        """Find each word's usages from sharpened clusters, and then cluster each usage's context vectors.

        Ranking is best with clusters by topic, so cues decide only the usage. With `is_frugal`, only the
        strongest cues are kept, and a word with one sense gets neither cues nor new clusters.
        """
        size, settings, found = len(uses.words), self._settings, self.group_by_cues(uses, is_frugal)
        verdict = self._judge(uses, found, earlier_odds, self._weights.ambiguous)
        of_use = np.searchsorted(found.owners, uses.owners) + found.clusters
        usages = uses.owners * USAGES + found.usages[of_use]  # numbered through all the words
        members = np.zeros(size * USAGES, np.int64)
        members[usages] = of_use  # any sharpened cluster of a usage has its sense and topic
        order = np.argsort(usages, kind="stable")
        order = order[verdict.log_odds[uses.owners[order]] > 0] if is_frugal else order
        fewest = np.minimum(_sharpened_clusters(uses) * _FINE_PERCENT // 100, settings.max_clusters)
        sizes = np.bincount(usages, minlength=size * USAGES).reshape(size, USAGES)
        shares = _share_clusters(sizes, np.maximum(counts, fewest)).ravel()
        draws = self._draws((uses.words[:, None] * USAGES + np.arange(USAGES)).ravel())
        quick = _quick(settings, _FINE_ROUNDS)
        fine = cluster_words(uses.contexts[order], usages[order], shares, quick, draws)
        verdict, by_word = (
            verdict.for_clusters(members[fine.owners]),
            fine._replace(owners=fine.owners // USAGES),
        )
        return self._rows(uses, found, by_word, verdict, fine.owners % USAGES)

    def _draws(self, numbers: Longs) -> Hashes:
        return np.asarray(scramble_all(numbers.astype(np.uint64)) ^ self._seed)

    def _group(self, uses: WordUses, clusters: Clusters, rounds: int, is_frugal: bool) -> Grouping:
        size, most_keys = len(uses.words), uses.cues.size // 2 if rounds else 0
        firsts, starts = (np.searchsorted(part.owners, np.arange(size + 1)) for part in (uses, clusters))
        hierarchy = Hierarchy(
            np.zeros((starts[-1], USAGES), np.int64),
            np.zeros((size, USAGES - 1, MERGER_TRAITS)),
            np.zeros((size, USAGES - 1), np.bool_),
        )
        found = Grouping(
            clusters.owners, clusters.nearest, np.zeros(starts[-1], np.int64), hierarchy,
            np.zeros(size, np.int64), np.empty(most_keys, np.int32), np.empty((most_keys, USAGES), np.uint8),
        )  # fmt: skip
        most = min(self._settings.max_clusters, USAGES)
        method = _Method(rounds, is_frugal, most, self._smoothing, self.views, self._weights.same_sense)
        _group(padded(uses.contexts), uses.cues, firsts, starts, method, found)
        hierarchy.is_division[:, most - 1 :] = False
        return found

    def _judge(self, uses: WordUses, found: Grouping, earlier_odds: Doubles, weights: Doubles) -> _Verdict:
        hierarchy, of_words = found.hierarchy, self.word_traits.of(uses, earlier_odds)
        log_odds = ambiguity_log_odds(hierarchy.traits, hierarchy.is_division, of_words, weights)
        log_odds[self._is_numeral[uses.words]] = -np.inf  # a numeral has one sense, whatever it counts
        levels = (hierarchy.levels(self._weights.same_sense, cut) for cut in (SENSE_CUT, TOPIC_CUT))
        senses, topics = (hierarchy.groups[np.arange(len(found.owners)), own[found.owners]] for own in levels)
        return _Verdict(log_odds, senses, topics)

    def _rows(
        self, uses: WordUses, found: Grouping, clusters: Clusters, verdict: _Verdict, usages: Longs
    ) -> InducedSenses:
        """Return these words' results. A word that the verdict finds unambiguous gets a single sense."""
        words, (centroids, sizes, owners, _) = uses.words, clusters
        is_ambiguous = verdict.log_odds[owners] > 0
        senses = ranks_by_size(owners, verdict.senses * is_ambiguous, sizes)
        sampled = np.bincount(uses.owners, minlength=len(words))[owners]
        occurrences = sizes * self._frequencies[words[owners]] / sampled
        order, key_words = np.lexsort((-sizes, owners)), np.repeat(words, found.key_counts)
        kept = np.flatnonzero(np.isin(key_words, words[owners]))
        return InducedSenses(
            words,
            verdict.log_odds,
            ClusterRows(
                words[owners[order]], *quantise(centroids[order]), occurrences[order].astype(np.float32),
                senses[order], usages[order], verdict.topics[order],
            ),
            CueRows(key_words[kept], found.keys[kept], found.key_odds[kept]),
        )  # fmt: skip
