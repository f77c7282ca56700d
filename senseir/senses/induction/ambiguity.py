"""Whether a word has several meanings, and which of its groups of clusters are senses and which topics."""

from typing import NamedTuple

import numpy as np

from senseir.arrays import Bools, Doubles, Longs
from senseir.senses.burstiness import burstiness
from senseir.senses.corpus import Vocabulary
from senseir.senses.induction.grouping import MERGER_TRAITS, PAIR_TRAITS, SEPARATION
from senseir.senses.induction.uses import WordUses
from senseir.senses.tagging.cues import CUE_BITS, FIRST_CASE, FIRST_INFLECTION

_UNIT_SAMPLE, _USUAL_LOG_SHARE = 1_000, -8
_STOP_WORD_SHARE = 0.004  # of the tokens; a commoner word tends to be the collection's own stop word
_LARGEST_SHARE = 0.01  # the weights were not fitted on commoner words, so shares are capped here
_FEWEST_TOKENS = 200_000  # in a smaller collection, any word can have a large share
_LEAST_EARLIER_ODDS = -4.0  # the first sample's log odds are clipped here
_INFLECTIONS = FIRST_CASE - FIRST_INFLECTION
_LEFT_COLUMN, _RIGHT_COLUMN = 2, 3

# Unrelated collections in one index give a word two narrow topics that share almost nothing. The labelled
# words have too few such cases to fit a weight, so this one is set. It rises over this range of SEPARATION.
_UNRELATED_TOPICS, _UNRELATED_LOG_ODDS = (0.55, 0.85), 4.0

SENSE_CUT, TOPIC_CUT = 0.0, 1.0
"""Two groups stay apart, as senses or as topics, if their log odds of being one sense are below these."""


class Hierarchy(NamedTuple):
    """The last mergers of some words' clusters. At level n, a word has n + 1 groups."""

    groups: Longs  # (clusters, MOST_SENSES): a number that the clusters of one group share, at each level
    traits: Doubles  # (words, MOST_SENSES - 1, MERGER_TRAITS): of the merger that leads to each level
    is_division: Bools  # (words, MOST_SENSES - 1): the merger joined two groups large enough to be senses

    def levels(self, same_sense: Doubles, cut: float) -> Longs:
        """Return where each word's merging stops. The last two groups stay apart unless one is tiny."""
        stays_apart = self.traits[:, :, :PAIR_TRAITS] @ same_sense < cut
        stays_apart[:, 0] = True
        return np.asarray(((stays_apart & self.is_division) * np.arange(1, self.groups.shape[1])).max(axis=1))


def ambiguity_log_odds(traits: Doubles, is_division: Bools, of_words: Doubles, weights: Doubles) -> Doubles:
    """Return the log odds that each word is ambiguous. Any merger may show it, so their odds are added up."""
    unrelated = np.interp(traits[:, :, SEPARATION], _UNRELATED_TOPICS, (0, _UNRELATED_LOG_ODDS))
    by_merger = np.where(is_division, traits @ weights[:MERGER_TRAITS] + unrelated, -np.inf)
    return np.asarray(np.logaddexp.reduce(by_merger, axis=1) + of_words @ weights[MERGER_TRAITS:])


class WordTraits:
    """The traits of a word itself that predict ambiguity: its frequency, length and grammar.

    Length and stop words are measured against the collection's running text, as they vary by language.
    """

    def __init__(self, vocabulary: Vocabulary) -> None:
        frequencies, is_stop = vocabulary.frequencies.clip(1), vocabulary.is_stop
        length = np.log(np.array([*map(len, vocabulary.words)]).clip(1))
        length -= np.average(length, weights=frequencies * ~is_stop + 1e-9)
        share = np.minimum(frequencies / max(vocabulary.token_count, _FEWEST_TOKENS), _LARGEST_SHARE)
        repeats = burstiness(frequencies, vocabulary.document_frequencies)
        ubiquity = np.log(share / _STOP_WORD_SHARE).clip(0)
        self._by_word = np.column_stack([ubiquity, np.log(share) - _USUAL_LOG_SHARE, np.log(repeats), length])
        self._is_stop_cue = np.zeros(2**CUE_BITS)
        self._is_stop_cue[np.flatnonzero(is_stop[:FIRST_INFLECTION])] = 1
        self._is_stop_cue -= np.average(is_stop, weights=frequencies)

    def of(self, uses: WordUses, earlier_odds: Doubles) -> Doubles:
        """Return a row for each word, in the order of weights.py. `earlier_odds` are the first sample's."""
        size, owners = len(uses.words), uses.owners
        counts = np.bincount(owners, minlength=size).clip(1)
        inflections = owners * _INFLECTIONS + uses.cues[:, 0] - FIRST_INFLECTION
        forms = np.bincount(inflections, minlength=size * _INFLECTIONS)
        shares = forms.reshape(size, _INFLECTIONS) / counts[:, None]
        variety = -(shares * np.log(shares.clip(1e-9))).sum(axis=1)
        before, after = (
            np.bincount(owners, self._is_stop_cue[uses.cues[:, column]], size) / counts
            for column in (_LEFT_COLUMN, _RIGHT_COLUMN)
        )
        sample_size, earlier = np.log(counts / _UNIT_SAMPLE), earlier_odds.clip(_LEAST_EARLIER_ODDS)
        return np.column_stack([self._by_word[uses.words], variety, before, after, sample_size, earlier])
