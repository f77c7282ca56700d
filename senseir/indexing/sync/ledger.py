"""What an index remembers of the files that it was read from."""

import hashlib
import os
import time
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

from xxhash import xxh3_64_intdigest, xxh3_128

from senseir.formats.records.options import ReadOptions
from senseir.storage.segment.reader import reading
from senseir.storage.snapshot import Snapshot

LEDGER = "files"

_COARSEST_CLOCK_NS = 2_000_000_000  # FAT's
_SAMPLED_FILES = 50


def origin_of(file_id: str) -> int:
    """Return what a segment keeps beside each document that the file owns. Zero means no owner."""
    return xxh3_64_intdigest(file_id.encode()) | 1


def stamp_of(status: os.stat_result) -> list[int] | None:
    """Return what any edit changes, or None if the file is so new that an edit could share its times."""
    if abs(time.time_ns() - max(status.st_mtime_ns, status.st_ctime_ns)) < _COARSEST_CLOCK_NS:
        return None
    return [status.st_size, status.st_mtime_ns, status.st_ctime_ns]


def digest_of(path: str | Path) -> str | None:
    try:
        with open(path, "rb", buffering=0) as file:  # noqa: PTH123 (a Path costs more than a small file)
            return hashlib.file_digest(file, xxh3_128).hexdigest()
    except OSError:
        return None


class Entry(NamedTuple):
    """One file as it was last read. With neither stamp nor digest, it is read again."""

    stamp: list[int] | None
    digest: str | None
    options: str  # a hash of how it was read
    documents: int
    device: int


@dataclass
class Ledger:
    base: str | None = None  # the folder that file ids start from
    base_from_index: str | None = None  # the same, for when both have moved
    files: dict[str, Entry] = field(default_factory=dict)  # by file id
    folders: dict[str, dict[str, Any]] = field(default_factory=dict)  # the options given for each, by id

    @classmethod
    def of(cls, snapshot: Snapshot) -> "Ledger":
        if LEDGER not in snapshot.manifest.notes:
            return cls()
        with reading(snapshot.files[snapshot.manifest.notes[LEDGER]]):
            stored = snapshot.note(LEDGER)
            entries = {name: Entry(*row) for name, row in dict(stored["files"]).items()}
            if not all(type(entry.documents) is int for entry in entries.values()):
                raise ValueError("a count is no number")
            base, from_index = (
                stored[name].encode().decode("unicode_escape") for name in ("base", "base_from_index")
            )
            if "\0" in base + from_index + "".join(entries):
                raise ValueError("a path holds a NUL")
            for options in stored["folders"].values():
                ReadOptions(**options)
            return cls(base, from_index, entries, stored["folders"])

    def to_json(self) -> dict[str, Any]:
        return {
            # Escaped, since a path need not be UTF-8.
            "base": str(self.base).encode("unicode_escape").decode(),
            "base_from_index": str(self.base_from_index).encode("unicode_escape").decode(),
            "files": {name: list(entry) for name, entry in self.files.items()},
            "folders": self.folders,
        }

    def _lies_in(self, base: str) -> bool:
        """Say whether this folder holds the files that we know: at least half of a sample, unchanged."""
        known = [(name, entry.digest) for name, entry in self.files.items() if entry.digest]
        sample = list(islice(known, 0, None, len(known) // _SAMPLED_FILES + 1))
        paths = [(Path(base, os.fsdecode(name.encode())), digest) for name, digest in sample]
        return (
            2 * sum(path.is_file() and digest_of(path) == digest for path, digest in paths) >= len(paths) > 0
        )

    def locate(self, index_folder: Path, sources_base: str | None) -> None:
        """Settle on the base, following files that have moved. `sources_base` holds today's sources."""
        if self.base is None or self.base_from_index is None:
            self.base = sources_base
        elif sources_base is not None and not Path(sources_base).is_relative_to(self.base):
            beside_index = os.path.realpath(index_folder / self.base_from_index)
            candidates = [beside_index] if Path(sources_base).is_relative_to(beside_index) else []
            if not Path(self.base).exists():
                candidates += [sources_base, *map(str, Path(sources_base).parents)]
            self.base = next(filter(self._lies_in, candidates), self.base)
        if self.base is not None:
            place = os.path.realpath(index_folder)
            same_drive = Path(place).drive == Path(self.base).drive
            self.base_from_index = os.path.relpath(self.base, place) if same_drive else self.base
