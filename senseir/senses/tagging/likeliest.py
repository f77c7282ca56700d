"""Giving each occurrence its likeliest cluster, by its use's context vector and the evidence of its cues."""

from typing import NamedTuple

import numpy as np

from senseir.arrays import Bytes, Floats, Int8s, Ints, Longs, UInt16s, kernel_input
from senseir.compiled import inner_kernel, kernel, prefetch, signed, simd, unsigned
from senseir.compiled.simd import LANES, NEVER, Lanes, keep_best, load, padded, products, store
from senseir.senses.corpus import NO_CLUSTER
from senseir.senses.tagging.cues import COLUMNS, CUE_WEIGHTS, KEYS, TOPIC_WEIGHT, cue_key
from senseir.senses.tagging.evidence import STEPS_PER_NAT, USAGES, CueEvidence

_DISSENT = 3.0  # nats by which an occurrence must prefer another sense, to leave the rest of its use
_AHEAD = 12  # how many rows ahead a context or a row of cues is prefetched
_ODDS_WEIGHTS = tuple(np.float32(weight / STEPS_PER_NAT) for weight in CUE_WEIGHTS)


class ClusterTable(NamedTuple):
    """A model's clusters, padded for SIMD. Word w has the rows starts[w]:starts[w + 1]."""

    starts: Longs
    centroids: Int8s
    scales: Floats
    senses: UInt16s
    usages: Bytes
    ranks: Ints  # by word: its index in the evidence, or -1 if it has no cues there

    @classmethod
    def of(
        cls, starts: Longs, centroids: Int8s, scales: Floats, senses: UInt16s, evidence: CueEvidence
    ) -> "ClusterTable":
        ranks, usages = np.full(len(starts) - 1, -1, np.int32), np.zeros(len(scales), np.uint8)
        ranks[evidence.words] = np.where(np.diff(evidence.starts), np.arange(len(evidence.words)), -1)
        rows, columns = np.nonzero(
            np.arange(evidence.usages.shape[1]) < np.diff(starts)[evidence.words, None]
        )
        usages[starts[evidence.words[rows]] + columns] = evidence.usages[rows, columns]
        by_cluster = (np.pad(array, (0, LANES), constant_values=1) for array in (scales, senses, usages))
        return cls(*map(kernel_input, (starts, padded(centroids), *by_cluster, ranks)))


class CueRows(NamedTuple):
    """A row for each occurrence of a word that has evidence."""

    cues: UInt16s
    uses: Ints  # the row of its use's context
    ranks: Ints  # as in ClusterTable


@kernel
def _in_word_order(words: Ints, word_count: int) -> Ints:
    """Return the rows sorted stably by word, skipping word -1, to keep a word's data in the CPU cache."""
    slots = np.zeros(word_count + 2, np.int32)
    for word in words:
        slots[unsigned(word + 2)] += 1
    for word in range(1, len(slots)):
        slots[word] += slots[word - 1]
    order, skipped = np.empty(len(words), np.int32), slots[1]
    for row, word in enumerate(words):
        order[unsigned(slots[unsigned(word + 1)])] = row
        slots[unsigned(word + 1)] += 1
    return order[skipped:]


@kernel
def nearest_clusters(contexts: Int8s, words: Ints, table: ClusterTable) -> Bytes:
    """Return each context's closest cluster within its word, or NO_CLUSTER for the word -1.

    Ties go to the larger cluster.
    """
    starts, centroids, scales = table[:3]
    order, nearest = _in_word_order(words, len(starts)), np.full(len(words), NO_CLUSTER, np.uint8)
    for turn, use in enumerate(order):
        coming = order[unsigned(min(turn + _AHEAD, len(order) - 1))]
        prefetch(contexts, coming * contexts.shape[1])
        prefetch(words, coming)
        word, best, highest = unsigned(words[unsigned(use)]), signed(0), NEVER
        first, end = starts[word], starts[word + unsigned(1)]
        for cluster in range(first, end, LANES):
            cosines = products(contexts, use, centroids, cluster, end) * load(scales, cluster, LANES)
            best, highest = keep_best(cosines, cluster - first, best, highest)
        if first + best < end and (highest or simd.length(contexts, use)):
            nearest[unsigned(use)] = best
    return nearest


@kernel
def _weigh_cues(cues: UInt16s, ranks: Ints, order: Ints, evidence: CueEvidence) -> Floats:
    """Return the log odds that each row of cues gives to each usage, in an order that goes word by word."""
    _, _, starts, keys, log_odds = evidence
    weighed, odds_by_key = np.empty((len(order), USAGES), np.float32), np.zeros((KEYS, USAGES), np.uint8)
    rank, first, end = -1, signed(0), signed(0)
    for turn, row in enumerate(order):
        coming = order[unsigned(min(turn + _AHEAD, len(order) - 1))]
        prefetch(cues, coming * COLUMNS)
        prefetch(cues, coming * COLUMNS + COLUMNS - 1)
        if ranks[unsigned(row)] != rank:
            for at in range(first, end):
                store(odds_by_key, (keys[unsigned(at)], 0), load(log_odds, (at, 0), USAGES) * 0)
            rank = ranks[row]
            first, end = starts[rank], starts[rank + 1]
            for at in range(first, end):
                store(odds_by_key, (keys[unsigned(at)], 0), load(log_odds, (at, 0), USAGES))
        odds = _ODDS_WEIGHTS[0] * load(odds_by_key, (cue_key(0, cues[unsigned(row), 0]), 0), USAGES)
        for column in range(1, COLUMNS):
            key = cue_key(column, cues[unsigned(row), column])
            odds += _ODDS_WEIGHTS[column] * load(odds_by_key, (key, 0), USAGES)
        store(weighed, (turn, 0), odds)
    return weighed


@inner_kernel
def _best_cluster(
    table: ClusterTable, first: int, end: int, topics: Floats, odds: Lanes, favoured: int
) -> int:
    """Return the cluster with the best sum of its topic score, its usage's odds and a bonus for one sense."""
    best, highest = signed(0), NEVER
    for cluster in range(first, end, LANES):
        scores = load(topics, cluster - first, LANES) + simd.take(odds, load(table.usages, cluster, LANES))
        scores += _DISSENT * (load(table.senses, cluster, LANES) == favoured)
        best, highest = keep_best(scores, cluster - first, best, highest)
    return min(best, end - first - 1)


@kernel
def likeliest_clusters(contexts: Int8s, rows: CueRows, table: ClusterTable, evidence: CueEvidence) -> Bytes:
    """Return the cluster of each row of cues.

    A use's occurrences pool their evidence and share a cluster, but one that plainly has another sense
    keeps it.
    """
    (cues, uses, ranks), words = rows, evidence.words
    starts, centroids, scales, senses = table[:4]
    order, clusters = _in_word_order(ranks, len(words)), np.full(len(cues), NO_CLUSTER, np.uint8)
    weighed, topics, stop = _weigh_cues(cues, ranks, order, evidence), np.empty(256, np.float32), signed(0)
    while stop < len(order):
        begin, use, word = stop, uses[order[stop]], words[ranks[order[stop]]]
        odds = load(weighed, (begin, 0), USAGES) * 0
        while stop < len(order) and uses[unsigned(order[unsigned(stop)])] == use:
            prefetch(
                contexts,
                uses[unsigned(order[unsigned(min(stop + _AHEAD, len(order) - 1))])] * contexts.shape[1],
            )
            odds, stop = odds + load(weighed, (stop, 0), USAGES), stop + 1
        first, end, length = starts[word], starts[word + 1], simd.length(contexts, use)
        if not length or first == end:
            continue
        scale = np.float32(TOPIC_WEIGHT) / length
        for cluster in range(first, end, LANES):
            cosines = products(contexts, use, centroids, cluster, end) * load(scales, cluster, LANES)
            store(topics, cluster - first, cosines * scale)
        pooled = _best_cluster(table, first, end, topics, odds / np.sqrt(np.float32(stop - begin)), -1)
        clusters[unsigned(order[unsigned(begin)])] = pooled
        for turn in range(begin, stop if stop - begin > 1 else begin):
            sense = signed(senses[first + pooled])
            alone = _best_cluster(table, first, end, topics, load(weighed, (turn, 0), USAGES), sense)
            clusters[order[turn]] = pooled if senses[first + alone] == sense else alone
    return clusters


@kernel
def spread_to_tokens(clusters: Bytes, first_use: int, of_place: Ints, positions: Longs, tags: Bytes) -> None:
    """Give each chosen occurrence its use's cluster."""
    for place in range(len(positions)):
        if of_place[place] >= 0:
            tags[unsigned(positions[place])] = clusters[unsigned(of_place[place] - first_use)]
