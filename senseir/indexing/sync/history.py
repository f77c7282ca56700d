"""The ids that were deleted, and the versions of each id that several files hold."""

from collections.abc import Collection, Iterable

import numpy as np
from xxhash import xxh3_128_intdigest

from senseir.arrays import Arrays, Bools, Hashes
from senseir.indexing.segments.duplicates import Version
from senseir.storage.array_file import json_arrays
from senseir.storage.segment.reader import reading
from senseir.storage.snapshot import Snapshot

HISTORY = "history"
NO_FILE = 2  # the origin of a deleted version that no file owned; those of files are odd

_ROW = 1 + len(Version._fields)  # a key and a version


def key_of(document_id: str) -> int:
    """Ids are kept as hashes, so that a purged one leaves no trace."""
    return xxh3_128_intdigest(document_id.encode()) >> 64


def _holds(ordered: Hashes, keys: Hashes) -> Bools:
    held: Bools = ordered.searchsorted(keys, "right") > ordered.searchsorted(keys)
    return held


class History:
    """Sorted arrays as they were stored, and this commit's changes to them."""

    def __init__(
        self, deleted: Iterable[int] = (), rows: Iterable[int] = (), is_migrated: bool = False
    ) -> None:
        self.is_migrated = is_migrated  # so records may be known by the ids that release 0.2.0 gave them
        self._deleted = np.asarray(deleted, np.uint64)
        self._rows = np.asarray(rows, np.uint64).reshape(_ROW, -1)  # by key, and then oldest first
        self._changes: dict[int, tuple[list[Version], bool]] = {}

    @classmethod
    def of(cls, snapshot: Snapshot) -> "History":
        if HISTORY not in snapshot.manifest.metadata:
            return cls()
        with reading(file := snapshot.files[snapshot.manifest.metadata[HISTORY]]):
            return cls(file["deleted"].ravel(), file["versions"], file.json()["is_migrated"])

    def __bool__(self) -> bool:
        self._settle()
        return bool(self._deleted.size or self._rows.size)

    def to_arrays(self) -> Arrays:
        self._settle()
        about = json_arrays({"is_migrated": self.is_migrated})
        return {"deleted": self._deleted, "versions": self._rows.ravel(), **about}

    def get(self, document_id: str) -> tuple[list[Version], bool]:
        """Return the versions that files hold, oldest first, and whether the id is deleted."""
        if (key := key_of(document_id)) in self._changes:
            return self._changes[key]
        bounds = (self._rows[0].searchsorted(np.uint64(key), side) for side in ("left", "right"))
        versions = [Version(*row) for row in self._rows[1:, slice(*bounds)].T.tolist()]
        return versions, bool(_holds(self._deleted, np.array([key], np.uint64))[0])

    def set(self, document_id: str, versions: list[Version], is_deleted: bool) -> None:
        self.set_key(key_of(document_id), versions, is_deleted)

    def set_key(self, key: int, versions: list[Version], is_deleted: bool) -> None:
        self._changes[key] = [version for version in versions if version.origin], is_deleted

    def delete(self, ids: Iterable[str]) -> None:
        self._settle()
        self._deleted = np.union1d(self._deleted, np.fromiter(map(key_of, ids), np.uint64))

    def knows(self, ids: Iterable[str]) -> Bools:
        self._settle()
        keys = np.fromiter(map(key_of, ids), np.uint64)
        return _holds(self._deleted, keys) | _holds(self._rows[0], keys)

    def origins(self) -> frozenset[int]:
        self._settle()
        return frozenset(np.unique(self._rows[1]).tolist())

    def release(self, origins: Collection[int]) -> None:
        """Forget what these files held before this commit. A deleted id's versions stay, to recognise it."""
        is_released = np.isin(self._rows[1], np.fromiter(origins, np.uint64))
        self._rows = self._rows.compress(~is_released | _holds(self._deleted, self._rows[0]), axis=1)

    def _settle(self) -> None:
        if not (changes := self._changes):
            return
        keys = np.sort(np.fromiter(changes, np.uint64))
        deleted = np.fromiter((key for key, (_, is_deleted) in changes.items() if is_deleted), np.uint64)
        self._deleted = np.sort(np.append(self._deleted[~_holds(keys, self._deleted)], deleted))
        new = [(key, *version) for key, (versions, _) in changes.items() for version in versions]
        kept = self._rows[:, ~_holds(keys, self._rows[0])]
        rows = np.append(kept, np.array(new, np.uint64).reshape(-1, _ROW).T, axis=1)
        self._rows, self._changes = rows.take(rows[0].argsort(kind="stable"), axis=1), {}
