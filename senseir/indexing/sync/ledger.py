"""The ledger: the index's record of its source files, with their digests and their folders' settings."""

import hashlib
import os
import time
from collections.abc import Iterable, Mapping
from copy import deepcopy
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, NamedTuple

from xxhash import xxh3_64_intdigest, xxh3_128

from senseir.formats.records.options import ReadOptions
from senseir.formats.sources.folders import SourceFile, id_prefix, portable, relative_path
from senseir.formats.sources.selection import Patterns
from senseir.storage.segment.reader import reading
from senseir.storage.snapshot import Snapshot

LEDGER = "files"

_COARSEST_CLOCK_NS = 2_000_000_000  # FAT's
_SAMPLED_FILES = 50


def origin_of(file_id: str) -> int:
    """Return a file's origin: the hash that is stored with each document that the file owns. Never 0."""
    return xxh3_64_intdigest(file_id.encode()) | 1


def stamp_of(file: SourceFile, listed_at_ns: int) -> list[int] | None:
    """Return a file's size, mtime and ctime, or None if it is so new that an edit might not change them."""
    if file.stamp is None:
        return None
    latest = max(file.stamp[1], file.changed_ns)
    if listed_at_ns - _COARSEST_CLOCK_NS < latest < time.time_ns() + _COARSEST_CLOCK_NS:
        return None
    return [*file.stamp, file.changed_ns]


def digest_of(path: str | Path) -> str | None:
    try:
        with open(path, "rb", buffering=0) as file:  # noqa: PTH123 (a Path costs more than a small file)
            return hashlib.file_digest(file, xxh3_128).hexdigest()
    except OSError:
        return None


class FileEntry(NamedTuple):
    """One file as it was last read. With neither stamp nor digest, it is read again."""

    stamp: list[int] | None  # size, mtime and ctime
    digest: str | None
    options: str  # the fingerprint of its ReadPolicy
    device: int


def sample_of(entries: Mapping[str, FileEntry]) -> list[tuple[str, str]]:
    """Return the ids and digests of a few files, evenly spread."""
    known = [(name, entry.digest) for name, entry in entries.items() if entry.digest]
    return known[:: len(known) // _SAMPLED_FILES + 1]


def is_same_folder(unchanged: int, present: int, sampled: int) -> bool:
    """Say whether most of the sampled files are present, and at least half unchanged.

    A weaker test would take two folders for one because they share a README.
    """
    return 2 * unchanged >= sampled and 2 * present > sampled


@dataclass
class Ledger:
    """A file's id is its path from the base. A folder is known by the prefix of its files' ids."""

    base: str | None = None  # the folder that file ids start from
    base_from_index: str | None = None  # its path from the index, which finds it if both move together
    files: dict[str, FileEntry] = field(default_factory=dict)  # by file id
    # By each added folder's prefix, what was given for it: "options", "repeated_ids", "include", "exclude".
    sources: dict[str, dict[str, Any]] = field(default_factory=dict)

    @classmethod
    def of(cls, snapshot: Snapshot) -> "Ledger":
        if LEDGER not in snapshot.manifest.metadata:
            return cls()
        with reading(snapshot.files[snapshot.manifest.metadata[LEDGER]]):
            stored = snapshot.metadata(LEDGER)
            entries = {name: FileEntry(*row) for name, row in dict(stored["files"]).items()}
            base, from_index = (
                stored[name].encode().decode("unicode_escape") for name in ("base", "base_from_index")
            )
            if "\0" in base + from_index + "".join(entries):
                raise ValueError("a path holds a NUL")
            for settings in stored["sources"].values():  # validate now, so that damage is reported as such
                ReadOptions(**settings.get("options", {}))
                if patterns := [*settings.get("include", ()), *settings.get("exclude", ())]:
                    Patterns(patterns)
            return cls(base or None, from_index or None, entries, stored["sources"])

    def to_json(self) -> dict[str, Any]:
        return {
            # Escaped, since a path need not be UTF-8.
            "base": (self.base or "").encode("unicode_escape").decode(),
            "base_from_index": (self.base_from_index or "").encode("unicode_escape").decode(),
            "files": {name: list(entry) for name, entry in self.files.items()},
            "sources": self.sources,
        }

    def copy(self) -> "Ledger":
        return replace(self, files=dict(self.files), sources=deepcopy(self.sources))

    def has_changed_since(self, old: "Ledger") -> bool:
        """Compare two ledgers. A file that has only gained or lost its stamp does not justify a commit."""
        if (self.base, self.sources, self.files.keys()) != (old.base, old.sources, old.files.keys()):
            return True
        pairs = ((entry, old.files[name]) for name, entry in self.files.items())
        return any(a != b and ((a.stamp and b.stamp) or a[1:] != b[1:]) for a, b in pairs)

    def prefix_of(self, folder: str) -> str:
        return portable(id_prefix(folder, self.base or folder))

    def path_of(self, name: str) -> str:
        """Return the absolute path of a file's id or a folder's prefix."""
        return os.path.normpath(Path(self.base or "", os.fsdecode(name.encode())))

    def source_file(self, file_id: str) -> SourceFile:
        """Return a known file as a walk of its folder would, for reading it again."""
        path = self.path_of(file_id)
        return SourceFile(path, path, file_id, (0, 0), str(Path(path).parent))

    def invalidate(self, file_id: str) -> None:
        """Make the next add of a file's folder read it again."""
        self.files[file_id] = self.files[file_id]._replace(stamp=None, digest=None)

    def names_in(self, path: str, names: Iterable[str]) -> dict[str, str]:
        """Select the file ids or prefixes at or under a path, and map each to its path from there."""
        folder = portable(path).rstrip(os.sep) + os.sep
        paths = ((name, portable(self.path_of(name)) + os.sep) for name in names)
        return {
            name: inner[len(folder) : -1].replace(os.sep, "/")
            for name, inner in paths
            if inner.startswith(folder)
        }

    def is_gone(self, source: str) -> bool:
        """Say whether a source that has files in the ledger no longer exists."""
        return not os.path.lexists(path := os.path.realpath(source)) and bool(self.names_in(path, self.files))

    def remember(self, prefix: str, settings: dict[str, Any]) -> None:
        """Store a folder's settings. They override those of its subfolders, except that patterns add up."""
        for inner in self.names_in(self.path_of(prefix), self.sources):
            for name in settings.keys() - {"include", "exclude"}:
                self.sources[inner].pop(name, None)
        self.sources[prefix] = self.sources.get(prefix, {}) | settings

    def setting(self, name: str, file_id: str) -> Any:
        """Return a setting from the nearest folder around a file id or a prefix that has it, or None."""
        given = {self.path_of(prefix): one[name] for prefix, one in self.sources.items() if name in one}
        nearest = max((path for path in given if self.names_in(path, [file_id])), key=len, default="")
        return given.get(nearest)

    def pop_sources(self, path: str) -> dict[str, dict[str, Any]]:
        """Remove the settings of the folders at or under a path, and return them by their prefixes in it."""
        inside = self.names_in(path, self.sources)
        return {inner and f"{inner}/": self.sources.pop(prefix) for prefix, inner in inside.items()}

    def _holds_known_files(self, base: str) -> bool:
        """Say whether this folder holds the known files, going by a sample."""
        paths = [(Path(base, os.fsdecode(name.encode())), digest) for name, digest in sample_of(self.files)]
        agreements = [digest_of(path) == digest for path, digest in paths if path.is_file()]
        return is_same_folder(sum(agreements), len(agreements), len(paths))

    def locate(self, index_folder: Path, sources_base: str | None) -> None:
        """Set the base folder, or update it after a move. `sources_base` holds this call's sources."""
        if self.base is None or self.base_from_index is None:
            self.base = sources_base
        elif sources_base is not None and not Path(sources_base).is_relative_to(self.base):
            beside_index = os.path.realpath(index_folder / self.base_from_index)
            candidates = [beside_index] if Path(sources_base).is_relative_to(beside_index) else []
            if not Path(self.base).exists():
                candidates += [sources_base, *map(str, Path(sources_base).parents)]
            self.base = next(filter(self._holds_known_files, candidates), self.base)
        if self.base is not None:
            self.base_from_index = relative_path(self.base, os.path.realpath(index_folder))
