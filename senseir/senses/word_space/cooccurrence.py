"""How strongly each word goes with each feature word: the rows of the word space before its SVD."""

from dataclasses import dataclass
from functools import partial

import numpy as np
from scipy.sparse import csr_array

from senseir.arrays import Bools, Doubles, Floats, Ints, Longs, UInt16s
from senseir.compiled import kernel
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
    radius = windows.shape[1] // 2
    for stretch in range(len(bounds)):
        for place in range(bounds[stretch, BEGIN], bounds[stretch, END]):
            if of_place[place] >= 0:
                filled = 0
                begin = max(place - radius, bounds[stretch, DOCUMENT_BEGIN])
                for other in range(begin, min(place + radius + 1, bounds[stretch, DOCUMENT_END])):
                    if words[other] != words[place]:
                        windows[of_place[place], filled] = columns[words[other]]
                        filled += 1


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
    features = len(shares)  # also the column of whatever is no feature
    room = 1
    for word in words:
        room += min(counts[word] * windows.shape[1], features)
    values, columns = np.empty(room, np.float32), np.empty(room, np.int32)
    ends = np.zeros(len(words) + 1, np.int32)
    tally = np.zeros(features + 1, np.int32)
    seen = np.empty(features + 1, np.uint16)
    filled = 0
    for row, word in enumerate(words):
        for window in range(np.uint64(starts[word]), np.uint64(starts[word] + counts[word])):
            for slot in range(np.uint64(windows.shape[1])):
                tally[windows[window, slot]] += 1
        total = np.float32(counts[word] * windows.shape[1] - tally[features])
        distinct = 0
        for column in range(np.uint64(features)):  # in column order, whatever the order of the windows
            seen[np.uint64(distinct)] = column
            distinct += tally[column] > 0
        for column in seen[:distinct]:
            count = np.float32(tally[column])
            value = np.log(count / (total * shares[column])) if ppmi else count / np.float32(counts[word])
            values[np.uint64(filled)], columns[np.uint64(filled)] = value, column
            filled += int(value > 0)
            tally[column] = 0
        tally[features] = 0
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
        draw = partial(
            _draw_windows, vocabulary.is_stop, rates_for(quotas, frequencies), columns, settings, seed
        )
        sample = keep_lowest_draws(batches.map(draw), quotas, 2 * settings.space_window, np.uint16)
        shares = (frequencies[features] / frequencies[features].sum()).astype(np.float32)
        return cls(sample, frequencies, shares, settings.association == "ppmi")

    def rows(self, words: Longs) -> csr_array:
        """Return positive pointwise mutual information, or counts scaled up to the whole collection."""
        windows, _, starts, counts = self.sample
        values, columns, ends = _associate(windows, starts, counts, words, self.feature_shares, self.ppmi)
        if not self.ppmi:
            values *= np.repeat(self.frequencies[words], np.diff(ends))
        return csr_array((values, columns, ends), (len(words), len(self.feature_shares)))
