"""The word space: a vector for each word, from the words that stand near it."""

import numpy as np
from scipy.sparse import csr_array
from threadpoolctl import threadpool_limits

from senseir.arrays import Floats, Int8s, Longs, on_cache_lines
from senseir.errors import UsageError
from senseir.senses.burstiness import burstiness
from senseir.senses.corpus import Batches, Vocabulary
from senseir.senses.sampling import in_parallel
from senseir.senses.settings import SenseSettings
from senseir.senses.tagging.contexts import unit_rows
from senseir.senses.word_space.cooccurrence import Cooccurrences
from senseir.senses.word_space.refinement import StretchSample
from senseir.senses.word_space.style import without_style
from senseir.text.strings import frozen

_SPARE_DIMENSIONS = 16  # oversampling in the randomised SVD
_POWER_ROUNDS = 3
_HALF_TRUSTED = 8  # a word with this many occurrences has half its weight
_MOST_BURSTINESS = 3
_NOISE = 0.05  # of the largest variance, added to each so that whitening does not amplify empty axes
_UNSHORTENED = 0.999  # the share of the word vectors that rounding to bytes does not shorten
_MOST_CELLS = 2**26
_TINY = 1e-20


def _singular_vectors(
    blocks: list[csr_array], dimensions: int, seed: int, threads: int
) -> tuple[Floats, Floats]:
    """Return the leading right singular vectors of the stacked blocks, and their singular values.

    By subspace iteration (Halko, Martinsson and Tropp 2011). Columns beyond the matrix's rank are zero.
    """
    features = blocks[0].shape[1]
    random = np.random.default_rng(seed % 2**64)
    image = random.standard_normal((features, min(dimensions + _SPARE_DIMENSIONS, features)), np.float32)

    def times_gram_matrix(basis: Floats) -> Floats:
        def step(numbers: Longs) -> Floats:
            return np.asarray(sum(blocks[number].T @ (blocks[number] @ basis) for number in numbers))

        return np.asarray(sum(in_parallel(step, np.arange(len(blocks)), threads, -(-len(blocks) // 8))))

    with threadpool_limits(1):  # a threaded BLAS rounds differently for each number of threads
        for _ in range(_POWER_ROUNDS):
            basis = np.ascontiguousarray(np.linalg.qr(image)[0])
            image = times_gram_matrix(basis)
        vectors, squares, _ = np.linalg.svd(image, full_matrices=False)
    rank = np.count_nonzero(squares[:dimensions] > squares[0] * 1e-7)
    kept, values = np.zeros((features, dimensions), np.float32), np.ones(dimensions, np.float32)
    kept[:, :rank], values[:rank] = vectors[:, :rank], np.sqrt(squares[:rank])
    return kept, values


def _directions(
    counts: Cooccurrences, words: Longs, settings: SenseSettings, seed: int, threads: int
) -> Floats:
    if not settings.svd:
        return unit_rows(counts.rows(words).toarray())
    blocks = in_parallel(counts.rows, words[: settings.basis_words], threads)
    basis, values = _singular_vectors(blocks, settings.dimensions, seed, threads)
    basis *= values ** (settings.singular_value_power - 1)
    del blocks
    return np.concatenate(in_parallel(lambda some: unit_rows(counts.rows(some) @ basis), words, threads))


def word_weights(vocabulary: Vocabulary, settings: SenseSettings) -> Floats:
    """Return what each word counts for in a context: log(N / df), and by default two more factors.

    One lowers rare words, whose vectors are mostly noise. The other is burstiness.
    """
    frequencies, document_frequencies = vocabulary.frequencies, np.maximum(vocabulary.document_frequencies, 1)
    weights = np.log((vocabulary.document_count + 1) / document_frequencies)
    if settings.weighting == "topical":
        weights *= frequencies / (frequencies + _HALF_TRUSTED)
        weights *= np.minimum(burstiness(frequencies, document_frequencies), _MOST_BURSTINESS)
    return np.asarray(weights, np.float32)


def _standardise(vectors: Floats, mass: Floats, settings: SenseSettings) -> Floats:
    """Centre and whiten, so that in running text no direction dominates. `mass` sums to one."""
    if settings.centre:
        vectors = np.subtract(vectors, mass @ vectors, out=np.zeros_like(vectors), where=mass[:, None] > 0)
    if settings.whiten and settings.svd and vectors.any():
        variances, axes = np.linalg.eigh(((vectors.T * mass) @ vectors).astype(np.float64))
        vectors = vectors @ (axes / np.sqrt(variances + _NOISE * variances[-1]))[:, ::-1].astype(np.float32)
    return vectors


def _to_bytes(vectors: Floats) -> Int8s:
    """Round to bytes on one scale. The few longest vectors are shortened, to give the others precision."""
    peaks = np.abs(vectors).max(axis=1)
    full = np.quantile(peaks[peaks > 0], _UNSHORTENED) if peaks.any() else 1
    return np.asarray(np.rint(vectors * (127 / np.maximum(peaks, full))[:, None]), np.int8)


def place_words(
    counts: Cooccurrences,
    vocabulary: Vocabulary,
    words: Longs,
    settings: SenseSettings,
    seed: int = 0,
    threads: int = 1,
    stretches: StretchSample | None = None,
) -> Int8s:
    """Return the word space from `counts.rows` of these sorted words, refined by `stretches` if given."""
    directions = _directions(counts, words, settings, seed, threads)
    size = len(vocabulary.terms) if stretches else words[-1] + 1
    vectors = np.zeros((size, directions.shape[1]), np.float32)
    vectors[words] = directions
    del directions
    weights = word_weights(stretches.vocabulary if stretches else vocabulary, settings)[:size]
    weights *= vectors.any(axis=1)
    mass = weights * vocabulary.frequencies[:size].astype(np.float32)
    mass /= max(mass.sum(), _TINY)
    with threadpool_limits(1):
        vectors = _standardise(vectors, mass, settings)
        if stretches:
            for _ in range(settings.refinements):
                vectors = _standardise(stretches.refine(vectors, weights, threads), mass, settings)
        vectors *= weights[:, None]
        if stretches and stretches.vocabulary.document_count > vocabulary.document_count:
            vectors = without_style(vectors, stretches.vectors(vectors), stretches.documents)
    space = on_cache_lines((words[-1] + 2, vectors.shape[1]), np.int8)
    space[:-1], space[-1] = _to_bytes(vectors[: words[-1] + 1]), 0
    return frozen(space)


def learn_word_space(
    vocabulary: Vocabulary,
    batches: Batches,
    settings: SenseSettings,
    seed: int = 0,
    threads: int = 1,
    local_features: Longs | None = None,
) -> Int8s:
    """Return a row for each word id, weighted and ready to add up into contexts.

    Local features, if given, are both the rows and the columns of the matrix. Words without a vector have
    zeros; the array ends with one such row, which stands for all later ids.
    """
    content = np.flatnonzero(~vocabulary.is_stop & (vocabulary.frequencies > 0))
    words, features = content[: settings.space_words], content[: settings.features]
    if local_features is not None:
        words = features = np.sort(local_features)
    if not settings.svd and len(words) * len(features) > _MOST_CELLS:
        raise UsageError(
            f"Without the SVD, {len(words):,} words by {len(features):,} features would not fit in memory. "
            "Lower space_words and features, or set svd=True."
        )
    is_refined = settings.svd and settings.refinements
    stretches = StretchSample(vocabulary, batches, settings, seed) if is_refined else None
    counts = Cooccurrences.count(vocabulary, batches, words, features, settings, seed)
    return place_words(counts, vocabulary, words, settings, seed, threads, stretches)
