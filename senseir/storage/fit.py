"""The weights that were fitted to an index's judgments, as the index keeps them."""

from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
from xxhash import xxh3_64_intdigest

from senseir.arrays import Arrays, Hashes
from senseir.storage.array_file import ArrayFile, json_arrays
from senseir.storage.segment.reader import reading
from senseir.storage.snapshot import Snapshot

FIT = "fit"


def _hashes(queries: Iterable[str]) -> Hashes:
    """Queries can be private, so only their hashes are kept."""
    plain = (" ".join(query.casefold().split()).encode(errors="replace") for query in queries)
    return np.array([*map(xxh3_64_intdigest, plain)], np.uint64)


def fit_arrays(report: Mapping[str, Any], weights: Mapping[str, Any], queries: Iterable[str]) -> Arrays:
    return json_arrays({"report": report, "weights": weights}) | {"queries": np.unique(_hashes(queries))}


def fit_file(snapshot: Snapshot) -> ArrayFile | None:
    return snapshot.files.get(snapshot.manifest.metadata.get(FIT, ""))


def fit_report(snapshot: Snapshot) -> dict[str, Any] | None:
    if (file := fit_file(snapshot)) is None:
        return None
    with reading(file):
        return dict(file.json()["report"])


def fitted_note(snapshot: Snapshot, queries: Iterable[str]) -> str | None:
    """Return a warning if the ranking was fitted on any of these queries."""
    if (file := fit_file(snapshot)) is None:
        return None
    with reading(file):
        is_fitted = np.isin(_hashes(queries), file["queries"]) & bool(file.json()["report"]["adopted"])
    if not is_fitted.any():
        return None
    return (
        f"The ranking was fitted on {is_fitted.sum():,} of these {len(is_fitted):,} topics, so its scores on "
        "them are too high. Use other topics, or the figure that `senseir fit` reported."
    )
