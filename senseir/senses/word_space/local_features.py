"""Local feature selection (Schütze 1998, section 2.1): the words that stand near one ambiguous word."""

import numpy as np

from senseir.arrays import Doubles, Ints, Longs
from senseir.senses.corpus import UNKNOWN, Vocabulary

CRITERIA = ("frequency", "chi-squared")
RADIUS = 25
"""A neighbour stands at most this many words away, stop words included."""


def signed_chi_squared(both: Longs, word_only: Longs, candidate_only: Longs, neither: Longs) -> Doubles:
    """Return the chi-squared of 2 by 2 tables of contexts: negative where the two words avoid each other."""
    a, b, c, d = (np.asarray(cell, np.float64) for cell in (both, word_only, candidate_only, neither))
    excess, margins = a * d - b * c, (a + b) * (c + d) * (a + c) * (b + d)
    scores: Doubles = (a + b + c + d) * excess * np.abs(excess) / np.maximum(margins, 1)
    return scores


def local_features(vocabulary: Vocabulary, windows: Ints, criterion: str, count: int = 1_000) -> Longs:
    """Return the ids of the word's best `count` neighbours, best first. Ties go to the commoner neighbour.

    `windows` are those of `windows_at`, for every occurrence. For chi-squared, the rest of the collection
    counts as cut into contexts of the same width, each with a candidate at most once.
    """
    size, middle = len(vocabulary.terms), windows.shape[1] // 2
    present = (windows != UNKNOWN) & (windows != windows[:, [middle]])
    rows, words = np.nonzero(present)[0], windows[present]
    occurrences = np.bincount(words, minlength=size)
    candidates = np.flatnonzero((occurrences > 0) & ~vocabulary.is_stop)
    candidates = candidates[np.argsort(-occurrences[candidates], kind="stable")]
    if criterion == "frequency":
        return candidates[:count]
    both = np.bincount(np.unique(rows * size + words) % size, minlength=size)[candidates]
    others = max(vocabulary.token_count - len(words), 0) // (2 * middle)
    elsewhere = (vocabulary.frequencies - occurrences)[candidates].clip(0, others)
    scores = signed_chi_squared(both, len(windows) - both, elsewhere, others - elsewhere)
    return candidates[np.argsort(-scores, kind="stable")[:count]]
