"""The word space: a vector for each word, from the words that stand near it."""

import numpy as np
from scipy.sparse import csr_array
from threadpoolctl import threadpool_limits

from senseir.arrays import Floats, Int8s, Longs
from senseir.senses.contexts import unit_rows
from senseir.senses.cooccurrence import Cooccurrences
from senseir.senses.corpus import Batches, Vocabulary
from senseir.senses.sampling import in_parallel
from senseir.senses.settings import SenseSettings
from senseir.text.strings import frozen

_SPARE_DIMENSIONS = 16
_POWER_ROUNDS = 3


def _singular_vectors(blocks: list[csr_array], dimensions: int, seed: int, threads: int) -> Floats:
    """Return the leading right singular vectors of the stacked blocks, by subspace iteration.

    Halko, Martinsson and Tropp 2011. Columns beyond the matrix's rank are zero.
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
    kept = (vectors * (squares > squares[0] * 1e-7))[:, :dimensions]
    return np.ascontiguousarray(np.pad(kept, ((0, 0), (0, dimensions - kept.shape[1]))), np.float32)


def _directions(
    counts: Cooccurrences, words: Longs, settings: SenseSettings, seed: int, threads: int
) -> Floats:
    if not settings.svd:
        return unit_rows(counts.rows(words).toarray())
    blocks = in_parallel(counts.rows, words[: settings.basis_words], threads)
    basis = _singular_vectors(blocks, settings.dimensions, seed, threads)
    del blocks
    return np.concatenate(in_parallel(lambda some: unit_rows(counts.rows(some) @ basis), words, threads))


def learn_word_space(
    vocabulary: Vocabulary,
    batches: Batches,
    settings: SenseSettings,
    seed: int = 0,
    threads: int = 1,
    local_features: Longs | None = None,
) -> Int8s:
    """Return a row for each word id, weighted by log(N / df) and ready to add up into contexts.

    Local features, if given, are both the rows and the columns of the matrix. Words without a vector have
    zeros; the array ends with one such row, which stands for all later ids.
    """
    content = np.flatnonzero(~vocabulary.is_stop)
    words, features = content[: settings.space_words], content[: settings.features]
    if local_features is not None:
        words = features = np.sort(local_features)
    counts = Cooccurrences.count(vocabulary, batches, words, features, settings, seed)
    directions = _directions(counts, words, settings, seed, threads)
    del counts
    weights = np.log((vocabulary.document_count + 1) / vocabulary.document_frequencies[words])
    weights *= directions.any(axis=1)
    if settings.centre and weights.any():
        mass = weights * vocabulary.frequencies[words]
        directions -= np.einsum("w,wd->d", mass / mass.sum(), directions).astype(np.float32)
    directions *= weights[:, None].astype(np.float32)
    vectors = np.zeros((words[-1] + 2, directions.shape[1]), np.int8)
    vectors[words] = np.rint(directions * (127 / max(np.abs(directions).max(), 1e-20)))
    return frozen(vectors)
