"""Windows: the form in which the Bayesian discriminator sees an occurrence.

A window is a row of word ids with the ambiguous word in the middle, and UNKNOWN beyond the document's ends.
"""

from functools import partial

import numpy as np

from senseir.arrays import Bools, Doubles, Ints, Longs
from senseir.senses.corpus import Batches, TokenBatch, Vocabulary
from senseir.senses.sampling import Drawn, keep_lowest_draws, rates_for, share_out
from senseir.senses.settings import SenseSettings
from senseir.senses.tagging.stretches import choose_uses, cut_into_stretches

RADIUS = 50
"""Words either side: the paper's 100-word context."""

_MOST_WINDOWS = 400_000  # in one sample; 160 MB


def windows_at(batch: TokenBatch, positions: Longs, radius: int = RADIUS) -> Ints:
    """Return the window around each of these tokens, as an (n, 2 * radius + 1) array."""
    return batch.windows(positions, radius)


def _draw_windows(is_stop: Bools, rates: Doubles, seed: int, batch: TokenBatch) -> Drawn:
    stretches = cut_into_stretches(batch, is_stop, SenseSettings())
    uses = choose_uses(stretches, rates, False, seed)
    return uses.words, uses.draws, windows_at(batch, stretches.positions[uses.of_place >= 0])


def sample_windows(
    vocabulary: Vocabulary, batches: Batches, words: Longs, per_word: int, seed: int = 0
) -> dict[int, Ints]:
    """Draw up to `per_word` occurrences of each word, the same in whatever order the documents come."""
    quotas = np.zeros(len(vocabulary.terms), np.int64)
    quotas[words] = share_out(np.minimum(vocabulary.frequencies[words], per_word), _MOST_WINDOWS)
    draw = partial(_draw_windows, vocabulary.is_stop, rates_for(quotas, vocabulary.frequencies), seed)
    rows, draws, starts, counts = keep_lowest_draws(batches.map(draw), quotas, 2 * RADIUS + 1, np.int32)
    parts = {word: slice(starts[word], starts[word] + counts[word]) for word in words.tolist()}
    return {word: rows[part][draws[part].argsort()] for word, part in parts.items()}
