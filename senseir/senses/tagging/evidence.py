"""What each cue says about the sense of an ambiguous word, as it is stored with a model."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from senseir.arrays import Arrays, Bytes, Floats, Ints, Longs, UInt16s
from senseir.compiled import prefetch, signed, unsigned, vector_kernel
from senseir.senses.tagging.cues import COLUMNS, CUE_WEIGHTS, KEYS, cue_key
from senseir.senses.tagging.stretches import kernel_input

USAGES = 8
"""A word's clusters fall into at most this many *usages*, which cues tell apart. Each lies within a sense."""

STEPS_PER_NAT = 16

_PREFIX = "evidence."
_AHEAD = 8  # rows between asking for cues and needing them


class CueEvidence(NamedTuple):
    """Only ambiguous words have any, and a model that was not sharpened has none."""

    words: Ints  # rising
    usages: Bytes  # (words, most clusters): each cluster's usage
    starts: Longs  # words[n] has the rows starts[n]:starts[n + 1] of the two arrays below
    keys: Ints  # of cues, each once for a word
    log_odds: Bytes  # (keys, USAGES), in steps

    def to_arrays(self) -> Arrays:
        return {_PREFIX + name: array for name, array in self._asdict().items()}

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, NDArray[Any]], word_count: int) -> "CueEvidence":
        """Raise ValueError unless every kernel stays inside the arrays."""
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
        return cls(*(kernel_input(part, part.dtype.type) for part, _ in pairs))


@vector_kernel
def weigh_cues(cues: UInt16s, ranks: Ints, order: Ints, evidence: CueEvidence) -> Floats:
    """Return what each row of cues says for each usage, in `order`, which brings a word's rows together.

    A row's rank is its word's place in the evidence.
    """
    _, _, starts, keys, log_odds = evidence
    weighed, row_of_key = np.zeros((len(order), USAGES), np.float32), np.zeros(KEYS, np.int32)
    rank, first, end = -1, signed(0), signed(0)
    for turn, row in enumerate(order):
        prefetch(cues, order[min(turn + _AHEAD, len(order) - 1)] * COLUMNS)
        if ranks[row] != rank:
            rank = ranks[row]
            first, end = starts[rank], starts[rank + 1]
            for at in range(unsigned(first), unsigned(end)):
                row_of_key[unsigned(keys[at])] = at  # what earlier words left here lies before `first`
        for column in range(COLUMNS if end > first else 0):
            key = cue_key(column, cues[unsigned(row), column])
            at = unsigned(max(row_of_key[unsigned(key)], first))
            weight = np.float32(CUE_WEIGHTS[column] / STEPS_PER_NAT) * np.float32(keys[at] == key)
            for usage in range(USAGES):
                weighed[unsigned(turn), usage] += weight * np.float32(log_odds[at, usage])
    return weighed
