"""What each cue says about the sense of an ambiguous word, as it is stored with a model."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from senseir.arrays import Arrays, Bytes, Ints, Longs, kernel_input
from senseir.senses.tagging.cues import KEYS

USAGES = 8
"""A word's clusters fall into at most this many *usages*, which cues tell apart. Each lies within a sense."""

STEPS_PER_NAT = 16

_PREFIX = "evidence."


class CueEvidence(NamedTuple):
    """The log odds that cues give to usages. Only the words that were sharpened have any."""

    words: Ints  # rising
    usages: Bytes  # (words, most clusters): each cluster's usage
    starts: Longs  # words[n] has the rows starts[n]:starts[n + 1] of the two arrays below
    keys: Ints  # of cues, each once for a word
    log_odds: Bytes  # (keys, USAGES), in units of 1 / STEPS_PER_NAT

    def to_arrays(self) -> Arrays:
        return {_PREFIX + name: array for name, array in self._asdict().items()}

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, NDArray[Any]], word_count: int) -> "CueEvidence":
        """Load the evidence. Raise ValueError if its arrays could make a kernel go out of bounds."""
        usages, log_odds = np.zeros((0, 1), np.uint8), np.zeros((0, USAGES), np.uint8)
        empty = cls(np.zeros(0, np.int32), usages, np.zeros(1, np.int64), np.zeros(0, np.int32), log_odds)
        pairs = [(arrays.get(name, default), default) for name, default in empty.to_arrays().items()]
        found = cls(*(part for part, _ in pairs))
        if not (
            all((part.dtype, part.ndim) == (like.dtype, like.ndim) for part, like in pairs)
            and len(found.words) == len(found.usages) == len(found.starts) - 1
            and (np.diff(found.words, prepend=-1, append=word_count) > 0).all()
            and (np.diff(found.starts, prepend=0, append=len(found.keys)) >= 0).all()
            and found.log_odds.shape == (len(found.keys), USAGES)
            and 0 <= found.keys.min(initial=0) <= found.keys.max(initial=0) < KEYS
            and found.usages.max(initial=0) < USAGES
        ):
            raise ValueError("the sense model's evidence does not fit together")
        return cls(*(kernel_input(part) for part, _ in pairs))
