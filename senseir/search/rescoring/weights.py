"""What each kind of evidence counts for: the shipped weights, or those that were fitted to an index.

`python -m eval.ranking.fitting` writes weights.json.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache, lru_cache
from pathlib import Path
from typing import Any

import numpy as np
import orjson

from senseir.arrays import Floats
from senseir.compiled import inner_kernel
from senseir.search.evidence import EVIDENCE, IN_WORD_SPACE, TRAITS, WEIGHTED
from senseir.search.options import SearchOptions
from senseir.search.rescoring.confidence import Calibration
from senseir.storage.fit import fit_file
from senseir.storage.segment.reader import reading
from senseir.storage.snapshot import Snapshot

FILE = Path(__file__).with_name("weights.json")
NAMES = ("retrieval", *EVIDENCE)


@dataclass(frozen=True, eq=False)
class Weights:
    table: Floats  # a row for each of NAMES: a weight, and then an exponent for each trait
    calibration: Calibration

    @classmethod
    def from_json(cls, stored: Mapping[str, Any]) -> "Weights":
        table = np.array([stored["evidence"][name] for name in NAMES], np.float32)
        if table.shape[1] != 1 + len(TRAITS) or not np.isfinite(table).all():
            raise ValueError("its weights are not a table of numbers")
        return cls(table, Calibration.from_json(stored))

    def to_json(self) -> dict[str, Any]:
        rows = self.table.astype(float).round(4).tolist()
        return {"evidence": dict(zip(NAMES, rows, strict=True)), **self.calibration.to_json()}


@cache
def shipped() -> Weights:
    return Weights.from_json(orjson.loads(FILE.read_bytes()))


def fitted(snapshot: Snapshot) -> dict[str, Weights]:
    """Return an index's own weights by the name of their reranker, which is "" for none."""
    if (file := fit_file(snapshot)) is None:
        return {}
    with reading(file):
        return _decoded(file["json"].tobytes())


@lru_cache(maxsize=16)
def _decoded(stored: bytes) -> dict[str, Weights]:
    return {reranker: Weights.from_json(one) for reranker, one in orjson.loads(stored)["weights"].items()}


@lru_cache(maxsize=64)
def switched_table(weights: Weights, options: SearchOptions) -> Floats:
    """Return the table without the kinds of evidence that the options leave out."""
    word_space, table = min(options.sense_weight, 1), weights.table.copy()
    table[:, 0] *= [
        0 if name in options.omitted else word_space if name in IN_WORD_SPACE else 1 for name in NAMES
    ]
    return table


@inner_kernel
def query_weights(table: Floats, traits: Floats, weights: Floats) -> None:
    """Write the weight of each kind of evidence for a query with these traits."""
    for kind in range(WEIGHTED):
        exponent = np.float32(0)
        for trait in range(len(traits)):
            exponent += table[kind, 1 + trait] * traits[trait]
        weights[kind] = table[kind, 0] * np.exp(exponent)


@inner_kernel
def weighted_sum(evidence: Floats, weights: Floats) -> np.float32:
    total = np.float32(0)
    for kind in range(WEIGHTED):
        total += evidence[kind] * weights[kind]
    return total
