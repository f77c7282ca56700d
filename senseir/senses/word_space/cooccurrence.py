"""How strongly each word goes with each feature word: the rows of the word space before its SVD."""

from dataclasses import dataclass
from functools import partial

import numpy as np
from scipy.sparse import csr_array

from senseir.arrays import Bools, Doubles, Floats, Ints, Longs, UInt16s
from senseir.compiled import kernel, trailing_zeros, unsigned
from senseir.senses.corpus import Batches, TokenBatch, Vocabulary
from senseir.senses.sampling import MOST_SAMPLE_BYTES, Drawn, Sample, keep_lowest_draws, rates_for, share_out
from senseir.senses.settings import SenseSettings
from senseir.senses.tagging.stretches import (
    BEGIN,
    DOCUMENT_BEGIN,
    DOCUMENT_END,
    END,
    choose_uses,
    cut_into_stretches,
)

_QUOTA_GROWTH = 0.4  # common words stand in more contexts, so their vectors deserve more windows


@kernel
def _copy_windows(words: Ints, bounds: Longs, of_place: Ints, columns: UInt16s, windows: UInt16s) -> None:
    """Write the feature columns of the words around each chosen occurrence, other than its own word."""
    radius = windows.shape[1] // 2
    for stretch in range(len(bounds)):
        for place in range(bounds[stretch, BEGIN], bounds[stretch, END]):
            use = of_place[unsigned(place)]
            if use >= 0:
                filled, begin = unsigned(0), max(place - radius, bounds[stretch, DOCUMENT_BEGIN])
                for other in range(
                    unsigned(begin), unsigned(min(place + radius + 1, bounds[stretch, DOCUMENT_END]))
                ):
                    if words[other] != words[unsigned(place)]:
                        windows[unsigned(use), filled] = columns[unsigned(words[other])]
                        filled += unsigned(1)


def _draw_windows(
    is_stop: Bools, rates: Doubles, columns: UInt16s, settings: SenseSettings, seed: int, batch: TokenBatch
) -> Drawn:
    stretches = cut_into_stretches(batch, is_stop, settings)
    uses = choose_uses(stretches, rates, False, seed)
    windows = np.full((len(uses.words), 2 * settings.space_window), columns[-1], np.uint16)
    _copy_windows(stretches.words, stretches.bounds, uses.of_place, columns, windows)
    return uses.words.copy(), uses.draws.copy(), windows


@kernel
def _associate(
    windows: UInt16s, starts: Longs, counts: Longs, words: Longs, shares: Floats, ppmi: bool
) -> tuple[Floats, Ints, Ints]:
    """Return these words' rows as a CSR matrix: its values, their columns, and each row's end.

    A value is a mean count for each window or, with `ppmi`, its ratio to the count that chance would give.
    """
    features, capacity = len(shares), 1  # the column `features` stands for all other words
    for word in words:
        capacity += min(counts[word] * windows.shape[1], features)
    values, columns = np.empty(capacity, np.float32), np.empty(capacity, np.int32)
    ends, filled = np.zeros(len(words) + 1, np.int32), 0
    tally, seen = np.zeros(features + 1, np.int32), np.zeros(features // 64 + 1, np.uint64)  # a bit set
    for row, word in enumerate(words):
        for window in range(unsigned(starts[word]), unsigned(starts[word] + counts[word])):
            for slot in range(unsigned(windows.shape[1])):
                column = windows[window, slot]
                tally[column] += 1
                seen[unsigned(column >> 6)] |= unsigned(column < features) << unsigned(column & 63)
        total, tally[features] = np.float32(counts[word] * windows.shape[1] - tally[features]), 0
        for block in range(len(seen)):  # in column order, whatever the order of the windows
            bits, seen[block] = seen[block], 0
            while bits:
                feature, bits = unsigned(64 * block + trailing_zeros(bits)), bits & bits - unsigned(1)
                count, tally[feature] = np.float32(tally[feature]), 0
                value = count / (total * shares[feature]) if ppmi else count / np.float32(counts[word])
                values[unsigned(filled)], columns[unsigned(filled)] = value, feature
                filled += int(not ppmi or value > 1)
        ends[row + 1] = filled
    return values[:filled], columns[:filled], ends


@dataclass(frozen=True)
class Cooccurrences:
    """A sample of each word's windows, from which rows of the matrix are made when they are needed."""

    sample: Sample
    frequencies: Longs
    feature_shares: Floats
    ppmi: bool

    @classmethod
    def count(
        cls,
        vocabulary: Vocabulary,
        batches: Batches,
        words: Longs,
        features: Longs,
        settings: SenseSettings,
        seed: int,
    ) -> "Cooccurrences":
        frequencies = vocabulary.frequencies
        budget = min(settings.space_sample, MOST_SAMPLE_BYTES // (4 * settings.space_window))
        quotas = np.zeros(len(frequencies), np.int64)
        quotas[words] = share_out(frequencies[words], budget, frequencies[words] ** _QUOTA_GROWTH)
        columns = np.full(len(frequencies) + 1, len(features), np.uint16)
        columns[features] = np.arange(len(features))
        rates = rates_for(quotas, frequencies)
        draw = partial(_draw_windows, vocabulary.is_stop, rates, columns, settings, seed)
        sample = keep_lowest_draws(batches.map(draw), quotas, 2 * settings.space_window, np.uint16)
        shares = (frequencies[features] / frequencies[features].sum()).astype(np.float32)
        return cls(sample, frequencies, shares, settings.association == "ppmi")

    def rows(self, words: Longs) -> csr_array:
        """Return positive pointwise mutual information, or counts scaled up to the whole collection."""
        windows, _, starts, counts = self.sample
        values, columns, ends = _associate(windows, starts, counts, words, self.feature_shares, self.ppmi)
        if self.ppmi:
            np.log(values, out=values)
        else:
            values *= np.repeat(self.frequencies[words], np.diff(ends))
        return csr_array((values, columns, ends), (len(words), len(self.feature_shares)))
