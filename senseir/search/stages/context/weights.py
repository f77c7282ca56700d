"""What each kind of evidence counts for. `python -m eval.ranking.fitting` writes weights.json."""

from collections.abc import Mapping
from functools import cache, lru_cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
import orjson

from senseir.arrays import Floats, Longs
from senseir.search.evidence import EVIDENCE, IN_WORD_SPACE
from senseir.search.options import SearchOptions

FILE = Path(__file__).with_name("weights.json")
NAMES = ("retrieval", *EVIDENCE)


class Weights(NamedTuple):
    """Each table has a row for each column of evidence: a weight, and then an exponent for each trait."""

    feedback: Floats  # chooses the feedback documents
    first: Floats  # orders the first hits
    later: Floats
    passage_feedback: Floats  # the same, where each hit is a passage
    passage: Floats

    @classmethod
    def from_json(cls, tables: Mapping[str, Mapping[str, list[float]]]) -> "Weights":
        return cls(*(np.array([tables[field][name] for name in NAMES], np.float32) for field in cls._fields))


@cache
def shipped() -> Weights:
    return Weights.from_json(orjson.loads(FILE.read_bytes()))


@lru_cache(maxsize=64)
def _switches(omitted: frozenset[str], word_space: float) -> Floats:
    shares = [0 if name in omitted else word_space if name in IN_WORD_SPACE else 1 for name in NAMES]
    return np.array(shares, np.float32)


def scaled_by_traits(table: Floats, traits: Floats, options: SearchOptions) -> Floats:
    """Return a row of weights for each query."""
    switches = _switches(options.omitted, min(options.sense_weight, 1))
    scaled: Floats = np.exp(np.einsum("qt,et->qe", traits, table[:, 1:])) * (table[:, 0] * switches)
    return scaled


def weighted_sums(evidence: Floats, weights: Floats, starts: Longs) -> Floats:
    """Return each candidate's evidence times its query's weights."""
    sums: Floats = np.einsum("he,he->h", evidence, weights.repeat(starts[1:] - starts[:-1], axis=0))
    return sums
