"""Context-group discrimination (Schütze 1998) for every word that is frequent enough."""

from functools import partial

import numpy as np

from senseir.arrays import Bools, Doubles, Floats, Int8s, Longs
from senseir.senses.clustering import cluster_contexts, sampled_contexts
from senseir.senses.contexts import context_vectors
from senseir.senses.corpus import Batches, TokenBatch, Vocabulary
from senseir.senses.grouping import group_clusters
from senseir.senses.model import SenseModel, vocabulary_arrays
from senseir.senses.sampling import Drawn, Sample, in_parallel, keep_lowest_draws, rates_for, share_out
from senseir.senses.settings import SenseSettings
from senseir.senses.stretches import choose_uses, cut_into_stretches
from senseir.senses.word_space import learn_word_space
from senseir.text.strings import frozen

_FEWEST_WORDS = 4
_MOST_OCCURRENCES_PER_USE = 8  # on average; it bounds what a few very long documents offer to the sample


def _draw_contexts(
    word_vectors: Int8s, is_stop: Bools, rates: Doubles, settings: SenseSettings, seed: int, batch: TokenBatch
) -> Drawn:
    stretches = cut_into_stretches(batch, is_stop, settings)
    uses = choose_uses(stretches, rates, settings.one_sense_per_discourse, seed)
    return (
        uses.words.copy(),
        uses.draws.copy(),
        context_vectors(frozen(word_vectors), stretches, uses, settings),
    )


def sample_contexts(
    vocabulary: Vocabulary,
    batches: Batches,
    word_vectors: Int8s,
    words: Longs,
    settings: SenseSettings,
    seed: int,
) -> Sample:
    """Draw context vectors of these words from the whole collection, as many for a rare word as fit."""
    uses = vocabulary.frequencies
    quotas = np.zeros(len(uses), np.int64)
    quotas[words] = share_out(np.minimum(uses[words], settings.contexts_per_word), settings.context_sample)
    if settings.one_sense_per_discourse:
        uses = np.maximum(vocabulary.document_frequencies, uses // _MOST_OCCURRENCES_PER_USE)
    draw = partial(
        _draw_contexts, word_vectors, vocabulary.is_stop, rates_for(quotas, uses), settings, seed + 1
    )
    return keep_lowest_draws(batches.map(draw), quotas, word_vectors.shape[1], np.int8)


def quantise(sense_vectors: Floats) -> tuple[Int8s, Floats]:
    """Return 8-bit centroids, and the scale that gives each unit length."""
    largest = np.abs(sense_vectors).max(axis=1, keepdims=True)
    rounded = np.rint(sense_vectors * (127 / np.maximum(largest, 1e-20)))
    return rounded.astype(np.int8), 1 / np.maximum(np.linalg.norm(rounded, axis=1), 1).astype(np.float32)


def _cluster_words(
    sample: Sample, frequencies: Longs, settings: SenseSettings, seed: int, words: Longs
) -> tuple[Int8s, Floats, Floats, Longs]:
    centroids, sizes = [], []
    for word, frequency in zip(words.tolist(), frequencies[words].tolist(), strict=True):
        count = min(max(frequency // settings.occurrences_per_cluster, 1), settings.max_clusters)
        contexts = sampled_contexts(sample, word)
        vectors, members = cluster_contexts(contexts, count, settings, seed * 2**24 + word)
        centroids.append(vectors)
        sizes.append(members * (frequency / max(len(contexts), 1)))
    counts = np.array([len(part) for part in sizes])
    return *quantise(np.concatenate(centroids)), np.concatenate(sizes, dtype=np.float32), counts


def train(
    vocabulary: Vocabulary, batches: Batches, settings: SenseSettings, seed: int = 0, threads: int = 1
) -> SenseModel | None:
    """Learn a word space and sense vectors, or return None if the collection is too small to have any.

    The result does not depend on the threads, or on the order and batching of the documents.
    """
    frequencies, is_content = vocabulary.frequencies, ~vocabulary.is_stop
    words = np.flatnonzero(is_content & (frequencies >= settings.min_frequency))
    if not len(words) or is_content.sum() < _FEWEST_WORDS:
        return None
    word_vectors = learn_word_space(vocabulary, batches, settings, seed, threads)
    sample = sample_contexts(vocabulary, batches, word_vectors, words, settings, seed)
    parts = in_parallel(partial(_cluster_words, sample, frequencies, settings, seed), words, threads)
    del sample
    centroids, scales, sizes, counts = map(np.concatenate, zip(*parts, strict=True))
    if counts.max() < min(2, settings.max_clusters):
        return None
    starts = np.zeros(len(frequencies) + 1, np.int64)
    starts[words + 1] = counts
    starts = starts.cumsum()
    senses = group_clusters(centroids, scales, sizes, starts)
    return SenseModel(
        settings, word_vectors, starts, centroids, scales, sizes, senses, vocabulary_arrays(vocabulary)
    )
