"""Context-group discrimination (Schütze 1998) for every word that is frequent enough."""

from functools import partial

import numpy as np

from senseir.arrays import Bools, Bytes, Doubles, Floats, Int8s, Longs
from senseir.senses.corpus import Batches, TokenBatch, Vocabulary
from senseir.senses.induction.clustering import cluster_words
from senseir.senses.induction.collocations import NEIGHBOUR_BYTES, neighbour_weights, with_neighbours
from senseir.senses.induction.grouping import group_into_senses
from senseir.senses.model import SenseModel, vocabulary_arrays
from senseir.senses.sampling import (
    MOST_SAMPLE_BYTES,
    Drawn,
    Sample,
    in_parallel,
    keep_lowest_draws,
    rates_for,
    share_out,
)
from senseir.senses.settings import SenseSettings
from senseir.senses.tagging.contexts import context_vectors, unit_rows
from senseir.senses.tagging.stretches import choose_uses, cut_into_stretches, scramble_all
from senseir.senses.word_space.learning import learn_word_space

_FEWEST_WORDS = 4
_WORDS_AT_ONCE = 64
_CLUSTER_GROWTH = 0.4  # under a tight budget, a word's clusters grow as its frequency to this power
_MOST_OCCURRENCES_PER_USE = 8  # on average; it bounds what a few very long documents offer to the sample


def count_clusters(vocabulary: Vocabulary, settings: SenseSettings) -> Longs:
    """Return how many clusters each word may have. One that the budget would leave a single one has none."""
    frequencies = vocabulary.frequencies
    words = np.flatnonzero(~vocabulary.is_stop & (frequencies >= settings.min_frequency))
    wanted = np.clip(frequencies[words] // settings.occurrences_per_cluster, 1, settings.max_clusters)
    granted = share_out(wanted, settings.cluster_budget, frequencies[words] ** _CLUSTER_GROWTH)
    counts = np.zeros(len(frequencies), np.int64)
    counts[words] = granted * (granted >= np.minimum(wanted, 2))
    return counts


def _draw_contexts(
    word_vectors: Int8s, is_stop: Bools, rates: Doubles, settings: SenseSettings, seed: int, batch: TokenBatch
) -> Drawn:
    stretches = cut_into_stretches(batch, is_stop, settings)
    uses = choose_uses(stretches, rates, settings.one_sense_per_discourse, seed)
    return (
        uses.words.copy(),
        uses.draws.copy(),
        with_neighbours(context_vectors(word_vectors, stretches, uses, settings), batch, stretches, uses),
    )


def sample_contexts(
    vocabulary: Vocabulary,
    batches: Batches,
    word_vectors: Int8s,
    clusters: Longs,
    settings: SenseSettings,
    seed: int,
) -> Sample:
    """Draw context vectors from the whole collection, for each word in proportion to its clusters."""
    uses, words = vocabulary.frequencies, np.flatnonzero(clusters)
    quotas = np.zeros(len(uses), np.int64)
    wanted = np.minimum(uses[words], settings.contexts_per_word)
    width = word_vectors.shape[1] + NEIGHBOUR_BYTES
    budget = min(settings.context_sample, MOST_SAMPLE_BYTES // width)
    quotas[words] = share_out(wanted, budget, clusters[words].astype(np.float64))
    if settings.one_sense_per_discourse:
        uses = np.maximum(vocabulary.document_frequencies, uses // _MOST_OCCURRENCES_PER_USE)
    draw = partial(
        _draw_contexts, word_vectors, vocabulary.is_stop, rates_for(quotas, uses), settings, seed + 1
    )
    return keep_lowest_draws(batches.map(draw), quotas, width, np.int8)


def quantise(sense_vectors: Floats) -> tuple[Int8s, Floats]:
    """Return 8-bit centroids, and the scale that gives each unit length."""
    largest = np.abs(sense_vectors).max(axis=1, keepdims=True)
    rounded = np.rint(sense_vectors * (127 / np.maximum(largest, 1e-20)))
    return rounded.astype(np.int8), 1 / np.maximum(np.linalg.norm(rounded, axis=1), 1).astype(np.float32)


def _cluster_words(
    sample: Sample,
    frequencies: Longs,
    weights: Doubles,
    clusters: Longs,
    settings: SenseSettings,
    seed: int,
    words: Longs,
) -> tuple[Int8s, Floats, Floats, Longs, Bytes]:
    rows, owners = sample.rows_of(words)
    contexts = unit_rows(rows[:, :-NEIGHBOUR_BYTES])
    if not (usable := contexts.any(axis=1)).all():
        contexts, owners = contexts[usable], owners[usable]
    draws = scramble_all(words.astype(np.uint64)) ^ np.uint64(seed % 2**64)
    found = cluster_words(contexts, owners, clusters[words], settings, draws)
    occurrences_per_context = frequencies[words] / np.bincount(owners, minlength=len(words)).clip(1)
    sizes = (found.sizes * occurrences_per_context[found.owners]).astype(np.float32)
    counts = np.bincount(found.owners, minlength=len(words))
    centroids, scales = quantise(found.centroids)
    return (
        centroids,
        scales,
        sizes,
        counts,
        group_into_senses(sample, words, centroids, scales, counts, weights),
    )


def train(
    vocabulary: Vocabulary, batches: Batches, settings: SenseSettings, seed: int = 0, threads: int = 1
) -> SenseModel | None:
    """Learn a word space and sense vectors, or return None if the collection is too small to have any.

    The result does not depend on the threads, or on the order and batching of the documents.
    """
    frequencies, is_content = vocabulary.frequencies, ~vocabulary.is_stop
    clusters = count_clusters(vocabulary, settings)
    words = np.flatnonzero(clusters)
    if not len(words) or is_content.sum() < _FEWEST_WORDS:
        return None
    word_vectors = learn_word_space(vocabulary, batches, settings, seed, threads)
    sample = sample_contexts(vocabulary, batches, word_vectors, clusters, settings, seed)
    parts = in_parallel(
        partial(_cluster_words, sample, frequencies, neighbour_weights(vocabulary), clusters, settings, seed),
        words,
        threads,
        _WORDS_AT_ONCE,
    )
    del sample
    centroids, scales, sizes, counts, senses = map(np.concatenate, zip(*parts, strict=True))
    if counts.max() < min(2, settings.max_clusters):
        return None
    starts = np.zeros(len(frequencies) + 1, np.int64)
    starts[words + 1] = counts
    starts = starts.cumsum()
    return SenseModel(
        settings, word_vectors, starts, centroids, scales, sizes, senses, vocabulary_arrays(vocabulary)
    )
