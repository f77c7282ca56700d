"""Giving each occurrence its likeliest cluster, by its use's context vector and the evidence of its cues."""

import numpy as np

from senseir.arrays import Bytes, Floats, Int8s, Ints, Longs, UInt16s
from senseir.compiled import inner_kernel, kernel, prefetch, signed, unsigned, vector_kernel
from senseir.senses.corpus import NO_CLUSTER
from senseir.senses.tagging.cues import TOPIC_WEIGHT
from senseir.senses.tagging.evidence import USAGES, CueEvidence, weigh_cues

_DISSENT = 3.0  # nats by which an occurrence must prefer another sense, to leave the rest of its use
_NEVER = np.float32(-1e30)
_NO_MATCH = -(2**60) | NO_CLUSTER
_PRECISION = 4096
_BLOCK = 64  # a loop of constant length compiles to a few vector instructions
_AHEAD = 8  # uses between asking for a context and needing it


@inner_kernel
def _product(left: Int8s, row: int, right: Int8s, other: int) -> np.int32:
    total, size = np.int32(0), left.shape[1]
    for block in range(size // _BLOCK):
        for axis in range(_BLOCK):
            at = unsigned(block * _BLOCK + axis)
            total = np.int32(total + np.int32(left[unsigned(row), at]) * np.int32(right[unsigned(other), at]))
    for at in range(unsigned(size - size % _BLOCK), unsigned(size)):
        total = np.int32(total + np.int32(left[unsigned(row), at]) * np.int32(right[unsigned(other), at]))
    return total


@kernel
def _in_word_order(words: Ints, word_count: int) -> Ints:
    """Sort stably, by counting. Taking one word at a time keeps its part of the model in the cache."""
    slots = np.zeros(word_count + 1, np.int32)
    for word in words:
        slots[word + 1] += 1
    for word in range(1, len(slots)):
        slots[word] += slots[word - 1]
    order = np.empty(len(words), np.int32)
    for use, word in enumerate(words):
        order[slots[word]] = use
        slots[word] += 1
    return order


@vector_kernel
def nearest_clusters(
    contexts: Int8s, words: Ints, starts: Longs, ends: Longs, centroids: Int8s, scales: Floats
) -> Bytes:
    """Return each context's closest cluster within its word; ties go to the larger cluster.

    Word w has the clusters starts[w]:ends[w].
    """
    order, nearest = _in_word_order(words, len(starts)), np.full(len(words), NO_CLUSTER, np.uint8)
    for turn, use in enumerate(order):
        coming = order[min(turn + _AHEAD, len(order) - 1)]
        prefetch(contexts, coming * contexts.shape[1])
        prefetch(contexts, (coming + 1) * contexts.shape[1] - 1)
        prefetch(words, coming)
        first, best, highest, any_product = starts[words[use]], NO_CLUSTER, _NEVER, np.int32(0)
        for cluster in range(first, ends[words[use]]):
            product = _product(contexts, int(use), centroids, cluster)
            any_product |= product
            cosine = np.float32(product) * scales[unsigned(cluster)]
            best, highest = (cluster - first, cosine) if cosine > highest else (best, highest)
        nearest[use] = best if any_product else NO_CLUSTER
    return nearest


@inner_kernel
def _best_usage(scores: Floats) -> int:
    best, highest = signed(0), _NEVER
    for usage in range(USAGES):
        best, highest = (usage, scores[usage]) if scores[usage] > highest else (best, highest)
    return best


@vector_kernel
def likeliest_clusters(
    contexts: Int8s, cues: UInt16s, uses: Ints, ranks: Ints, starts: Longs, centroids: Int8s, scales: Floats,
    senses: UInt16s, evidence: CueEvidence,
) -> Bytes:  # fmt: skip
    """Return the cluster of each row of cues, given its use's row in `contexts` and its word's in `evidence`.

    Each usage competes with its nearest cluster. A use's occurrences pool their evidence and share a cluster,
    but one that plainly has another sense keeps it.
    """
    words, usages = evidence.words, evidence.usages
    order, clusters = _in_word_order(ranks, len(words)), np.full(len(cues), NO_CLUSTER, np.uint8)
    weighed = weigh_cues(cues, ranks, order, evidence)
    nearest, topics = np.empty(USAGES, np.int64), np.empty(USAGES, np.float32)
    scores, begin, end = np.empty(USAGES, np.float32), signed(0), signed(0)
    while end < len(order):
        begin, use, rank = end, uses[order[end]], ranks[order[end]]
        while end < len(order) and uses[order[end]] == use:
            coming = uses[order[min(end + _AHEAD, len(order) - 1)]]
            prefetch(contexts, coming * contexts.shape[1])
            prefetch(contexts, (coming + 1) * contexts.shape[1] - 1)
            end += 1
        first, squares = starts[words[rank]], _product(contexts, use, contexts, use)
        count = min(starts[words[rank] + 1] - first, usages.shape[1])
        if not (squares and count):
            continue
        for usage in range(USAGES):
            nearest[usage] = _NO_MATCH
        for cluster in range(
            count
        ):  # one whole number holds the product and the cluster, so one max finds both
            product = (
                np.float32(_product(contexts, use, centroids, first + cluster))
                * scales[unsigned(first + cluster)]
            )
            own = usages[unsigned(rank), unsigned(cluster)]
            nearest[own] = max(
                nearest[own], signed(product * np.float32(_PRECISION)) << 8 | NO_CLUSTER - cluster
            )
        scale = np.float32(TOPIC_WEIGHT / _PRECISION) / np.sqrt(np.float32(squares))
        share = np.float32(1) / np.sqrt(np.float32(end - begin))
        for usage in range(USAGES):
            scores[usage] = topics[usage] = np.float32(nearest[usage] >> 8) * scale
            nearest[usage] = NO_CLUSTER - (nearest[usage] & 0xFF)
        for turn in range(unsigned(begin), unsigned(end)):
            for usage in range(USAGES):
                scores[usage] += share * weighed[turn, usage]
        pooled = nearest[_best_usage(scores)]
        for turn in range(begin, end):
            alone = pooled
            if end - begin > 1:
                for usage in range(USAGES):
                    agrees = senses[unsigned(first + nearest[usage])] == senses[unsigned(first + pooled)]
                    scores[usage] = (
                        topics[usage] + weighed[unsigned(turn), usage] + np.float32(_DISSENT * agrees)
                    )
                alone = nearest[_best_usage(scores)]
            clusters[order[turn]] = pooled if senses[first + alone] == senses[first + pooled] else alone
    return clusters


@kernel
def spread_to_tokens(clusters: Bytes, first_use: int, of_place: Ints, positions: Longs, tags: Bytes) -> None:
    for place in range(len(positions)):
        if of_place[place] >= 0:
            tags[np.uint64(positions[place])] = clusters[np.uint32(of_place[place] - first_use)]
