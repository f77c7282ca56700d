"""What corrections have taught the tagger, as JSON. It is kept beside the model, whose word ids it uses."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from senseir.arrays import Floats
from senseir.senses.correction.tagging import AddedCluster, Corrections

CORRECTIONS = "sense_corrections"


def _vector(values: list[float]) -> Floats:
    vector = np.array(values, np.float32)
    if vector.ndim != 1 or not (np.abs(vector) <= 1.001).all():
        raise ValueError("a correction's vector is not of length one")
    return vector


def corrections_json(corrections: Mapping[int, Corrections]) -> list[Any]:
    return [
        [word, list(map(_cluster_json, own.added)), sorted(own.fixed.items())]
        for word, own in sorted(corrections.items())
        if own
    ]


def _cluster_json(cluster: AddedCluster) -> dict[str, Any]:
    return {
        name: value.tolist() if isinstance(value, np.ndarray) else value
        for name, value in vars(cluster).items()
    }


def _read_cluster(data: dict[str, Any]) -> AddedCluster:
    vectors = {
        name: _vector(data[name]) for name in ("centroid", "rival", "support") if data[name] is not None
    }
    before, after = (tuple(map(int, side)) for side in data["neighbours"])
    sense, size = int(data["sense"]), float(data["size"])
    if not (0 < sense < 2**16 and size >= 0 and len(set(map(len, vectors.values()))) == 1):
        raise ValueError("a correction's cluster is inconsistent")
    return AddedCluster(
        sense=sense,
        sources=tuple(map(int, data["sources"])),
        size=size,
        allowance=float(data["allowance"]),
        neighbours=(before, after),
        **vectors,
    )


def read_corrections(data: list[Any]) -> dict[int, Corrections]:
    return {
        int(word): Corrections(
            list(map(_read_cluster, added)),
            {int(key) % 2**64: int(cluster) for key, cluster in fixed},
        )
        for word, added, fixed in data
    }
