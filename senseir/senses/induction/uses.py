"""A bounded sample of each word's uses: their context vectors and their cues."""

from functools import partial
from typing import NamedTuple

import numpy as np

from senseir.arrays import Bools, Doubles, Floats, Int8s, Longs, UInt16s, on_cache_lines
from senseir.senses.corpus import Batches, TokenBatch, Vocabulary
from senseir.senses.sampling import MOST_SAMPLE_BYTES, Drawn, Sample, keep_lowest_draws, rates_for
from senseir.senses.settings import SenseSettings
from senseir.senses.tagging.contexts import context_vectors, unit_rows
from senseir.senses.tagging.cues import COLUMNS, read_cues
from senseir.senses.tagging.stretches import PooledUses, choose_uses, cut_into_stretches

_CUE_BYTES = 2 * COLUMNS
_MOST_OCCURRENCES_PER_USE = 8  # on average; this keeps a few very long documents from being oversampled


class WordUses(NamedTuple):
    """The sampled uses of some words, word by word. Each has a context."""

    words: Longs
    owners: Longs  # each use's index in `words`
    contexts: Floats  # unit rows
    cues: UInt16s

    @classmethod
    def of(cls, sample: Sample, words: Longs) -> "WordUses":
        rows, owners = sample.rows_of(words)
        usable = rows[:, 0] != 0  # this settles nearly every row
        usable[~usable] = rows[~usable, :-_CUE_BYTES].any(axis=1)
        if not usable.all():
            rows, owners = rows[usable], owners[usable]
        contexts = on_cache_lines((len(rows), rows.shape[1] - _CUE_BYTES), np.float32)
        cues = rows[:, -_CUE_BYTES:].copy().view(np.uint16)
        return cls(words, owners, unit_rows(rows[:, :-_CUE_BYTES], contexts), cues)


def most_uses(word_vectors: Int8s) -> int:
    """Return how many uses fit in one sample."""
    return MOST_SAMPLE_BYTES // int(word_vectors.shape[1] + _CUE_BYTES)


def _count_uses(vocabulary: Vocabulary, settings: SenseSettings) -> Longs:
    """Estimate each word's uses, from its occurrences and its documents."""
    if not settings.one_sense_per_discourse:
        return vocabulary.frequencies
    return np.maximum(vocabulary.document_frequencies, vocabulary.frequencies // _MOST_OCCURRENCES_PER_USE)


def _offered(uses: PooledUses, quotas: Longs) -> Bools:
    """Mark a batch's candidates for the sample: all uses or, if too many, those with the lowest draws."""
    if len(uses.words) <= quotas.sum():
        return np.ones(len(uses.words), np.bool_)
    numbers = np.arange(len(uses.words), dtype=np.int32)[:, None]
    best = keep_lowest_draws([(uses.words, uses.draws, numbers)], quotas, 1, np.int32)
    is_offered = np.zeros(len(uses.words), np.bool_)
    is_offered[best.rows_of(np.flatnonzero(quotas))[0]] = True
    return is_offered


def _draw_uses(
    word_vectors: Int8s, is_stop: Bools, quotas: Longs, rates: Doubles, settings: SenseSettings, seed: int,
    batch: TokenBatch,
) -> Drawn:  # fmt: skip
    stretches = cut_into_stretches(batch, is_stop, settings)
    uses = choose_uses(stretches, rates, settings.one_sense_per_discourse, seed)
    is_offered, filled = _offered(uses, quotas), 0
    rows = np.empty((np.count_nonzero(is_offered), word_vectors.shape[1] + _CUE_BYTES), np.int8)
    for part in uses.parts():
        first, end = uses.firsts[part.start], uses.firsts[part.stop]
        cues, places = read_cues(batch, stretches, uses, rates > 0, part)
        last_rows = np.zeros(end - first, np.int64)  # a use's first occurrence may be in a title
        np.maximum.at(last_rows, uses.of_place[places] - first, np.arange(len(places)))
        contexts = context_vectors(word_vectors, stretches, uses, settings, part)
        offered = slice(None) if is_offered.all() else is_offered[first:end]
        parts = contexts[offered], cues.take(last_rows[offered], 0).view(np.int8)
        filled += len(np.concatenate(parts, axis=1, out=rows[filled : filled + len(parts[0])]))
    return uses.words[is_offered], uses.draws[is_offered], rows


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
    draw = partial(_draw_uses, word_vectors, vocabulary.is_stop, quotas, rates, settings, seed)
    return keep_lowest_draws(batches.map(draw), quotas, word_vectors.shape[1] + _CUE_BYTES, np.int8)
