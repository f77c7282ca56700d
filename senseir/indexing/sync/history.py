"""The history: a tombstone for each deleted id, and the versions of each id that several files hold."""

from collections.abc import Collection, Iterable, Iterator
from itertools import compress

import numpy as np
from xxhash import xxh3_128_intdigest

from senseir.arrays import Arrays, Bools, Hashes
from senseir.formats.document import Document
from senseir.indexing.segments.duplicates import Version
from senseir.storage.array_file import json_arrays
from senseir.storage.segment.reader import LiveSegment, reading
from senseir.storage.snapshot import Snapshot
from senseir.text.strings import pack

HISTORY = "history"

_ROW = 1 + len(Version._fields)  # a key and a version


def _key_of(document_id: str) -> int:
    """Hash an id. The history stores only hashes, so that a purged id leaves no trace."""
    return xxh3_128_intdigest(document_id.encode()) >> 64


def _isin_sorted(ordered: Hashes, keys: Hashes) -> Bools:
    held: Bools = ordered.searchsorted(keys, "right") > ordered.searchsorted(keys)
    return held


class History:
    """Two sorted arrays, of deleted ids and of versions. Changes are buffered until an array is read."""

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
        self._flush()
        return bool(self._deleted.size or self._rows.size)

    def to_arrays(self) -> Arrays:
        self._flush()
        about = json_arrays({"is_migrated": self.is_migrated})
        return {"deleted": self._deleted, "versions": self._rows.ravel(), **about}

    def get(self, document_id: str) -> tuple[list[Version], bool]:
        """Return the id's versions, oldest first, and whether the id is deleted."""
        if (key := _key_of(document_id)) in self._changes:
            return self._changes[key]
        bounds = (self._rows[0].searchsorted(np.uint64(key), side) for side in ("left", "right"))
        versions = [Version(*row) for row in self._rows[1:, slice(*bounds)].T.tolist()]
        return versions, bool(_isin_sorted(self._deleted, np.array([key], np.uint64))[0])

    def set(self, document_id: str, versions: list[Version], is_deleted: bool) -> None:
        self.set_key(_key_of(document_id), versions, is_deleted)

    def set_key(self, key: int, versions: list[Version], is_deleted: bool) -> None:
        self._changes[key] = versions, is_deleted

    def delete(self, ids: Iterable[str]) -> None:
        self._flush()
        self._deleted = np.union1d(self._deleted, np.fromiter(map(_key_of, ids), np.uint64))

    def knows(self, ids: Iterable[str]) -> Bools:
        """Mark the ids that are deleted or have versions here."""
        self._flush()
        keys = np.fromiter(map(_key_of, ids), np.uint64)
        return _isin_sorted(self._deleted, keys) | _isin_sorted(self._rows[0], keys)

    def origins(self) -> frozenset[int]:
        """Return the files that have a version here."""
        self._flush()
        return frozenset(np.unique(self._rows[1]).tolist()) - {0}

    def drop_versions(self, origins: Collection[int], missing: Collection[int]) -> None:
        """Drop the versions that these files held before this commit. Buffered changes are not affected.

        Versions of deleted ids stay. So do a `missing` file's versions of ids that have an unowned version.
        """
        keys, owners = self._rows[:2]
        is_kept = ~np.isin(owners, np.fromiter(origins, np.uint64)) | _isin_sorted(self._deleted, keys)
        is_kept |= np.isin(owners, np.fromiter(missing, np.uint64)) & _isin_sorted(keys[owners == 0], keys)
        self._rows = self._rows.compress(is_kept, axis=1)

    def _flush(self) -> None:
        if not (changes := self._changes):
            return
        keys = np.sort(np.fromiter(changes, np.uint64))
        deleted = np.fromiter((key for key, (_, is_deleted) in changes.items() if is_deleted), np.uint64)
        self._deleted = np.sort(np.append(self._deleted[~_isin_sorted(keys, self._deleted)], deleted))
        new = [(key, *version) for key, (versions, _) in changes.items() for version in versions]
        kept = self._rows[:, ~_isin_sorted(keys, self._rows[0])]
        rows = np.append(kept, np.array(new, np.uint64).reshape(-1, _ROW).T, axis=1)
        self._rows, self._changes = rows.take(rows[0].argsort(kind="stable"), axis=1), {}


def stored_documents(segments: Iterable[LiveSegment], ids: Iterable[str]) -> Iterator[Document]:
    """Yield the documents that the segments have under these ids."""
    packed = pack(ids)
    for live in segments if len(packed) else ():
        numbers = live.find(packed)
        yield from live.segment.read(np.unique(numbers[numbers >= 0]).tolist())


def known_versions(segments: list[LiveSegment], history: History, ids: list[str]) -> dict[str, list[Version]]:
    """Return the stored and remembered versions of those of the ids that the index knows."""
    known = {name: history.get(name)[0] for name in compress(ids, history.knows(ids))}
    for document in stored_documents(segments, ids):
        known[document.id] = [*known.get(document.id, ()), Version.of(document)]
    return known
