"""Moving each word's vector to the mean of the stretches of text that hold it.

Windows place a word among its synonyms; stretches place it among the subjects that it is used for, which is
what a query's context has to predict. A round is one step of the power method on the word-by-stretch matrix.
"""

from dataclasses import replace
from functools import partial

import numpy as np
from scipy.sparse import csr_array

from senseir.arrays import Bools, Floats, Hashes, Ints, Longs
from senseir.senses.corpus import Batches, TokenBatch, Vocabulary
from senseir.senses.sampling import in_parallel
from senseir.senses.settings import SenseSettings
from senseir.senses.tagging.contexts import unit_rows
from senseir.senses.tagging.stretches import (
    BEGIN,
    DOCUMENT,
    DOCUMENT_BEGIN,
    END,
    count_stretches,
    cut_into_stretches,
    stretch_draws,
)

_BLOCKS = 4  # the same for any number of threads, so that sums round alike
_LENGTH_OF_MEAN = 0.5  # the usual length of the mean of a rare word's unit stretch vectors
_UNSEEN_STRETCHES = 4  # the weight of a word's previous vector, if the sample missed all its text


def _draw_stretches(
    is_stop: Bools, rate: float, settings: SenseSettings, seed: int, batch: TokenBatch
) -> tuple[tuple[Hashes, Hashes, Longs, Ints], Longs, int]:
    """Return the sampled stretches, how many stretches hold each word, and how many start mid-document."""
    stretches = cut_into_stretches(batch, is_stop, settings)
    begins, ends = stretches.bounds[:, BEGIN], stretches.bounds[:, END]
    draws, lengths = stretch_draws(stretches, seed), ends - begins
    chosen = draws <= rate * 2.0**64
    keys, words = stretches.keys[stretches.bounds[chosen, DOCUMENT]], stretches.words[chosen.repeat(lengths)]
    later = int(np.count_nonzero(begins > stretches.bounds[:, DOCUMENT_BEGIN]))
    return (draws[chosen], keys, lengths[chosen], words), count_stretches(stretches, len(is_stop)), later


class StretchSample:
    """A bounded sample of the collection, as blocks of a matrix that counts each word in each stretch."""

    def __init__(self, vocabulary: Vocabulary, batches: Batches, settings: SenseSettings, seed: int) -> None:
        frequencies = vocabulary.frequencies
        rate = settings.refinement_sample / max(frequencies[~vocabulary.is_stop].sum(), 1)
        drawn, stretch_counts, total = [], np.zeros_like(frequencies), vocabulary.document_count
        draw = partial(_draw_stretches, vocabulary.is_stop, rate, settings, seed)
        for part, counts, later_stretches in batches.map(draw):
            drawn.append(part)
            stretch_counts, total = stretch_counts + counts, total + later_stretches
        # Every long document has the everyday words, so idf is counted over stretches instead.
        self.vocabulary = replace(vocabulary, document_frequencies=stretch_counts, document_count=total)
        """The vocabulary as if each stretch were a document."""
        draws, documents, lengths, words = map(np.concatenate, zip(*drawn, strict=True))
        # One more column takes the unknown words, which are there if windows count stop words.
        shape, ends = (len(draws), len(frequencies) + 1), np.append(0, lengths.cumsum()).astype(np.int32)
        matrix = csr_array((np.ones(len(words), np.float32), words, ends), shape)
        order = draws.argsort(kind="stable")
        self._blocks = [matrix[rows] for rows in np.array_split(order, _BLOCKS)]
        self.documents = documents[order]
        """The key of each sampled stretch's document."""
        self._counts = np.bincount(words, minlength=shape[1])[:-1].astype(np.float32)
        self._unseen = (1 - self._counts / np.maximum(frequencies, 1)).astype(np.float32)

    def vectors(self, weighted: Floats) -> Floats:
        """Return each sampled stretch's unit vector."""
        padded = np.pad(weighted, ((0, 1), (0, 0)))
        return np.concatenate([unit_rows(block @ padded) for block in self._blocks])

    def refine(self, vectors: Floats, weights: Floats, threads: int) -> Floats:
        """Return each word's mean unit stretch vector. It is short for a word that is used everywhere."""
        weighted = np.pad(vectors * weights[:, None], ((0, 1), (0, 0)))

        def step(numbers: Longs) -> Floats:
            block = self._blocks[numbers[0]]
            return np.asarray(block.T @ unit_rows(block @ weighted))

        sums = np.asarray(sum(in_parallel(step, np.arange(_BLOCKS), threads, 1)))[:-1]
        prior = _UNSEEN_STRETCHES * self._unseen
        sums += unit_rows(vectors) * (_LENGTH_OF_MEAN * prior[:, None])
        sums /= np.maximum(self._counts + prior, 1)[:, None]
        return sums
