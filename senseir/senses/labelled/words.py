"""The words whose senses come from a file of labels, as part of a model. Their clusters are those senses."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from senseir.arrays import Bytes, Doubles, Int8s, Ints
from senseir.senses.bayes_windows import RADIUS
from senseir.senses.corpus import NO_CLUSTER, UNKNOWN, TokenBatch
from senseir.senses.labelled.lessons import apply_lessons, read_lessons, use_tables
from senseir.senses.settings import SenseSettings


class LabelledWords:
    """A lesson for each labelled word, by word id; there may be none."""

    def __init__(self, tables: Mapping[str, NDArray[Any]], word_vectors: Int8s) -> None:
        self._is_stop = tables["is_stop"]
        self.lessons = read_lessons(tables, self._is_stop, word_vectors)
        self.discriminators = {w: own.discriminator for w, own in self.lessons.items() if own.discriminator}

    def __contains__(self, word: int) -> bool:
        return word in self.lessons

    def retag(self, batch: TokenBatch, clusters: Bytes, settings: SenseSettings) -> None:
        """Overwrite the clusters of the labelled words' tokens. A use with no evidence gets no sense."""
        if not self.lessons:
            return
        for word, positions, uses in use_tables(batch, list(self.lessons), self._is_stop, settings):
            untagged, settled = np.full(len(positions), NO_CLUSTER, np.uint8), np.zeros(len(positions), bool)
            clusters[positions] = apply_lessons([self.lessons[word]], uses, untagged, settled)

    def posterior(self, words: Ints, position: int) -> Doubles | None:
        """Return the probability of each sense of a query's word, from the query's other word ids.

        None means that the word is not labelled, or that no other content word tells its senses apart.
        Stop words and priors are left out: neither says what a searcher wants.
        """
        if (discriminator := self.discriminators.get(int(words[position]))) is None:
            return None
        content = np.where(self._is_stop[words], UNKNOWN, words)
        window = np.pad(content, RADIUS, constant_values=UNKNOWN)[position : position + 2 * RADIUS + 1]
        scores = discriminator.log_likelihoods(window[None])[0]
        if np.ptp(scores) == 0:
            return None
        odds: Doubles = np.exp(scores - scores.max())
        return odds / float(odds.sum())
