"""The Bayesian discriminator of Gale, Church and Yarowsky (1992): a sum of log-likelihood ratios."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from senseir.arrays import Bools, Doubles, Floats, Int8s, Ints, Longs, kernel_input
from senseir.compiled import kernel, unsigned
from senseir.errors import UsageError
from senseir.senses.corpus import UNKNOWN
from senseir.senses.tagging.contexts import unit_rows

_WINDOWS_AT_ONCE = 2_048
_NEAR = np.arange(1, 11)  # weights are scaled to average 1 over these distances


@dataclass(frozen=True, kw_only=True)
class BayesSettings:
    """What counts as evidence. docs/experiments/gale-1992.md measures each choice."""

    radius: int = 50  # words either side, as far as the windows reach
    decay: float = 1 / 3  # a word's weight falls as its distance to this power
    stop_weight: float = 0.3
    neighbours: tuple[float, ...] = (1.0, 0.5)  # weights of the words 1, 2, ... away, as ordered features
    vector_weight: float = 12.0  # of the cosine between the context vector and a sense's vector
    differing_share: float | None = None  # the prior that a word's rate depends on the sense; None: estimate

    def __post_init__(self) -> None:
        object.__setattr__(self, "neighbours", tuple(self.neighbours))  # JSON gives lists
        weights = (self.decay, self.stop_weight, self.vector_weight, *self.neighbours)
        if self.radius < 1 or not all(0 <= weight < np.inf for weight in weights):
            raise UsageError(f"{self} needs a radius of at least 1, and weights of at least 0.")
        if self.differing_share is not None and not 0 < self.differing_share < 1:
            raise UsageError(f"differing_share is {self.differing_share}. It must lie between 0 and 1.")


GALE_1992 = BayesSettings(decay=0, stop_weight=1, neighbours=(), vector_weight=0)
"""The paper's model: a bag of 100 words."""


class WindowWords(NamedTuple):
    """The features of n windows: a column for each position, and a second, ordered one for neighbours."""

    words: Ints  # (n, columns)
    present: Bools  # (n, columns); false beyond the document, for unknown words and for the word itself
    slots: Longs  # by column: 0 in the bag of words, then one for each neighbouring position
    closeness: Doubles  # by column: the weight of its distance


@kernel
def _weighted_rows(table: Floats | Int8s, rows: Ints, weights: Floats) -> Floats:
    """Return each window's weighted sum of the table's rows. A row outside the table counts as the last."""
    sums = np.zeros((len(rows), table.shape[1]), np.float32)
    for window in range(unsigned(len(rows))):
        for column in range(unsigned(rows.shape[1])):
            row, weight = (
                min(unsigned(rows[window, column]), unsigned(len(table) - 1)),
                weights[window, column],
            )
            for axis in range(unsigned(table.shape[1] if weight else 0)):
                sums[window, axis] += weight * np.float32(table[row, axis])
    return sums


@dataclass(frozen=True, eq=False)
class WindowReader:
    """Turns windows into features. It is the same for every word of a collection."""

    settings: BayesSettings
    is_stop: Bools
    word_vectors: Int8s  # as in SenseModel; one row of zeros where there is no word space

    @property
    def slot_count(self) -> int:
        return 1 + 2 * len(self.settings.neighbours)

    def cues(self, windows: Ints) -> WindowWords:
        settings, middle = self.settings, windows.shape[1] // 2
        reach = np.arange(1, min(settings.radius, middle) + 1)
        bag = np.concatenate([-reach, reach])
        near = np.stack([-reach, reach], axis=1)[: len(settings.neighbours)].ravel()
        words = windows.take(middle + np.concatenate([bag, near]), axis=1).astype(np.int32, copy=False)
        closeness = np.abs(bag) ** -float(settings.decay) / np.mean(_NEAR ** -float(settings.decay))
        return WindowWords(
            words,
            (words != UNKNOWN) & (words != windows[:, [middle]]),
            np.concatenate([np.zeros_like(bag), np.arange(1, len(near) + 1)]),
            np.concatenate([closeness, np.ones(len(near))]),
        )

    def features(self, cues: WindowWords) -> Longs:
        return cues.words.astype(np.int64) * self.slot_count + cues.slots

    def emphasis(self, features: Longs) -> Doubles:
        """Return the factor by which each feature's log ratio counts."""
        words, slots = np.divmod(features, self.slot_count)
        by_slot = np.concatenate([[1], np.repeat(self.settings.neighbours, 2)])
        return np.where((slots == 0) & self.is_stop[words], self.settings.stop_weight, by_slot[slots])

    def context_vectors(self, windows: Ints) -> Floats:
        """Return each window's unit context vector, or zeros."""
        vectors = np.zeros((len(windows), self.word_vectors.shape[1]), np.float32)
        for first in range(0, len(windows), _WINDOWS_AT_ONCE):
            cues = self.cues(windows[first : first + _WINDOWS_AT_ONCE])
            weights = (cues.present * cues.closeness * (cues.slots == 0)).astype(np.float32)
            sums = _weighted_rows(kernel_input(self.word_vectors), cues.words, weights)
            vectors[first : first + _WINDOWS_AT_ONCE] = sums
        return unit_rows(vectors)


@dataclass(frozen=True, eq=False)
class Discriminator:
    """Tells the senses of one word apart. `bayes_training.train_discriminator` makes one."""

    reader: WindowReader
    features: Longs  # rising; those seen in training
    log_ratios: Floats  # (features, senses): log Pr(feature | sense) / Pr(feature), times its emphasis
    log_priors: Floats
    sense_vectors: Floats  # (senses, dimensions), unit rows or zeros

    def _rows_of(self, features: Longs) -> Ints:
        """Return each feature's row, or -1. For many windows, a dense table is quicker than binary search."""
        size = len(self.reader.is_stop) * self.reader.slot_count
        if features.size < size // 100:
            found = self.features.searchsorted(features).clip(max=len(self.features) - 1)
            return np.where(self.features[found] == features, found, -1).astype(np.int32)
        rows = np.full(size, -1, np.int32)
        rows[self.features] = np.arange(len(self.features))
        return rows.take(features, mode="clip")

    def log_likelihoods(self, windows: Ints) -> Doubles:
        """Return (windows, senses) scores without the priors. A window with no evidence gets zeros."""
        scores, log_ratios = np.zeros((len(windows), len(self.log_priors))), kernel_input(self.log_ratios)
        for first in range(0, len(windows) if len(self.features) else 0, _WINDOWS_AT_ONCE):
            cues = self.reader.cues(windows[first : first + _WINDOWS_AT_ONCE])
            rows = self._rows_of(self.reader.features(cues))
            weights = ((cues.present & (rows >= 0)) * cues.closeness).astype(np.float32)
            scores[first : first + _WINDOWS_AT_ONCE] = _weighted_rows(log_ratios, rows, weights)
        if weight := self.reader.settings.vector_weight:
            vectors = self.reader.context_vectors(windows)
            scores += weight * np.einsum("nd,sd->ns", vectors, self.sense_vectors)
        return scores

    def classify(self, windows: Ints, discourses: Longs | None = None) -> Longs:
        """Return each window's likeliest sense. Windows with the same number in `discourses` share one."""
        scores = self.log_likelihoods(windows)
        senses: Longs = (pool(scores, discourses) + self.log_priors).argmax(axis=1)
        return senses


def pool(scores: Doubles, discourses: Longs | None) -> Doubles:
    """One sense per discourse: give each row the sum of its discourse's rows."""
    if discourses is None:
        return scores
    distinct, groups = np.unique(discourses, return_inverse=True)
    sums = np.zeros((len(distinct), scores.shape[1]))
    np.add.at(sums, groups, scores)
    return sums[groups]
