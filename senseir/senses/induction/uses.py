"""A bounded sample of each word's uses: their context vectors and their cues."""

from functools import partial
from typing import NamedTuple

import numpy as np

from senseir.arrays import Bools, Doubles, Floats, Int8s, Longs, UInt16s
from senseir.senses.corpus import Batches, TokenBatch, Vocabulary
from senseir.senses.sampling import MOST_SAMPLE_BYTES, Drawn, Sample, keep_lowest_draws, rates_for
from senseir.senses.settings import SenseSettings
from senseir.senses.tagging.contexts import context_vectors, unit_rows
from senseir.senses.tagging.cues import COLUMNS, read_cues
from senseir.senses.tagging.stretches import choose_uses, cut_into_stretches

_CUE_BYTES = 2 * COLUMNS
_MOST_OCCURRENCES_PER_USE = 8  # on average; it bounds what a few very long documents offer to the sample


class WordUses(NamedTuple):
    """The sampled uses of some words, word by word. Each has a context."""

    words: Longs
    owners: Longs  # each use's place in `words`
    contexts: Floats  # unit rows
    cues: UInt16s

    @classmethod
    def of(cls, sample: Sample, words: Longs) -> "WordUses":
        rows, owners = sample.rows_of(words)
        if not (usable := rows[:, :-_CUE_BYTES].any(axis=1)).all():
            rows, owners = rows[usable], owners[usable]
        return cls(
            words, owners, unit_rows(rows[:, :-_CUE_BYTES]), rows[:, -_CUE_BYTES:].copy().view(np.uint16)
        )


def most_uses(word_vectors: Int8s) -> int:
    """Return how many uses fit in one sample."""
    return MOST_SAMPLE_BYTES // int(word_vectors.shape[1] + _CUE_BYTES)


def _count_uses(vocabulary: Vocabulary, settings: SenseSettings) -> Longs:
    """Estimate each word's uses, from its occurrences and its documents."""
    if not settings.one_sense_per_discourse:
        return vocabulary.frequencies
    return np.maximum(vocabulary.document_frequencies, vocabulary.frequencies // _MOST_OCCURRENCES_PER_USE)


def _draw_uses(
    word_vectors: Int8s, is_stop: Bools, rates: Doubles, settings: SenseSettings, seed: int, batch: TokenBatch
) -> Drawn:
    stretches = cut_into_stretches(batch, is_stop, settings)
    uses = choose_uses(stretches, rates, settings.one_sense_per_discourse, seed)
    cues, places = read_cues(batch, stretches, uses, rates > 0)
    last_rows = np.zeros(len(uses.words), np.int64)  # a use's first occurrence may stand in a title
    np.maximum.at(last_rows, uses.of_place[places], np.arange(len(places)))
    contexts = context_vectors(word_vectors, stretches, uses, settings)
    return uses.words.copy(), uses.draws.copy(), np.hstack([contexts, cues.take(last_rows, 0).view(np.int8)])


def sample_uses(
    vocabulary: Vocabulary,
    batches: Batches,
    word_vectors: Int8s,
    quotas: Longs,
    settings: SenseSettings,
    seed: int,
) -> Sample:
    """Draw up to each word's quota of uses from the whole collection."""
    rates = rates_for(quotas, _count_uses(vocabulary, settings))
    draw = partial(_draw_uses, word_vectors, vocabulary.is_stop, rates, settings, seed)
    return keep_lowest_draws(batches.map(draw), quotas, word_vectors.shape[1] + _CUE_BYTES, np.int8)
