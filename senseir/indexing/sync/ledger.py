"""What an index remembers of the files that it was read from."""

import hashlib
import os
import re
import time
from collections.abc import Iterable, Mapping
from copy import deepcopy
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

from xxhash import xxh3_64_intdigest, xxh3_128, xxh3_128_hexdigest

from senseir.formats.records.options import ReadOptions
from senseir.formats.sources.folders import SourceFile, portable
from senseir.formats.sources.selection import Patterns
from senseir.storage.segment.reader import reading
from senseir.storage.snapshot import Snapshot

LEDGER = "files"

_COARSEST_CLOCK_NS = 2_000_000_000  # FAT's
_SAMPLED_FILES = 50
_UPWARD = re.compile(r"(?:\.\./)*")


def origin_of(file_id: str) -> int:
    """Return what a segment keeps beside each document that the file owns. Zero means no owner."""
    return xxh3_64_intdigest(file_id.encode()) | 1


def stamp_of(file: SourceFile, listed_at_ns: int) -> list[int] | None:
    """Return what any edit changes, or None if the file was so new that an edit could share its times."""
    if file.stamp is None:
        return None
    latest = max(file.stamp[1], file.changed_ns)
    if listed_at_ns - _COARSEST_CLOCK_NS < latest < time.time_ns() + _COARSEST_CLOCK_NS:
        return None
    return [*file.stamp, file.changed_ns]


def digest_of_bytes(content: bytes) -> str:
    return xxh3_128_hexdigest(content)


def digest_of(path: str | Path) -> str | None:
    try:
        with open(path, "rb", buffering=0) as file:  # noqa: PTH123 (a Path costs more than a small file)
            return hashlib.file_digest(file, xxh3_128).hexdigest()
    except OSError:
        return None


class FileEntry(NamedTuple):
    """One file as it was last read. With neither stamp nor digest, it is read again."""

    stamp: list[int] | None
    digest: str | None
    options: str  # a hash of how it was read
    device: int


def sample_of(entries: Mapping[str, FileEntry]) -> list[tuple[str, str]]:
    """Return the ids and digests of a few files, evenly spread."""
    known = [(name, entry.digest) for name, entry in entries.items() if entry.digest]
    return known[:: len(known) // _SAMPLED_FILES + 1]


def is_same_folder(unchanged: int, present: int, sampled: int) -> bool:
    """Most names must be there and half the contents, or one shared README would make two folders one."""
    return 2 * unchanged >= sampled and 2 * present > sampled


def _steps_up(name: str) -> int:
    return (len(name) - len(_UPWARD.sub("", name, count=1))) // 3 if name.startswith("../") else 0


def _is_under(name: str, prefix: str) -> bool:
    """Both are paths from the base, so a prefix of "../" holds the base itself too."""
    if _UPWARD.fullmatch(prefix):
        return _steps_up(name) <= len(prefix) // 3 and not name.startswith("/")
    return name.startswith(prefix)


def _innermost(prefixes: Iterable[str], inner: str) -> str | None:
    around = (prefix for prefix in prefixes if _is_under(inner, prefix))
    return max(around, key=lambda prefix: prefix.count("/") - 2 * _steps_up(prefix), default=None)


@dataclass
class Ledger:
    """A file's id is its path from the base. A folder is known by the prefix of its files' ids."""

    base: str | None = None  # the folder that file ids start from
    base_from_index: str | None = None  # the same, for when both have moved
    files: dict[str, FileEntry] = field(default_factory=dict)  # by file id
    folders: dict[str, dict[str, Any]] = field(default_factory=dict)  # the ReadOptions given for each
    sources: dict[str, dict[str, Any]] = field(default_factory=dict)  # each one added, and its other settings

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
            for options in stored["folders"].values():
                ReadOptions(**options)
            for settings in stored["sources"].values():
                if patterns := [*settings.get("include", ()), *settings.get("exclude", ())]:
                    Patterns(patterns)
            return cls(base or None, from_index or None, entries, stored["folders"], stored["sources"])

    def to_json(self) -> dict[str, Any]:
        return {
            # Escaped, since a path need not be UTF-8.
            "base": (self.base or "").encode("unicode_escape").decode(),
            "base_from_index": (self.base_from_index or "").encode("unicode_escape").decode(),
            "files": {name: list(entry) for name, entry in self.files.items()},
            "folders": self.folders,
            "sources": self.sources,
        }

    def prefix_of(self, folder: str) -> str:
        base = self.base or folder
        same_drive = Path(base).drive == Path(folder).drive
        inner = Path(os.path.relpath(folder, base) if same_drive else folder).as_posix()
        return "" if inner == "." else f"{portable(inner)}/"

    def path_of(self, name: str) -> str:
        """Return the absolute path of a file's id or a folder's prefix."""
        return os.path.normpath(Path(self.base or "", os.fsdecode(name.encode())))

    def files_in(self, path: str, among: Iterable[str] | None = None) -> dict[str, str]:
        """Return the ids of the known files at or under a path, each with its path from there."""
        prefix, absolute, found = self.prefix_of(path), f"{portable(Path(path).as_posix())}/", {}
        for name in self.files if among is None else among:
            if name in (prefix[:-1], absolute[:-1]):
                found[name] = name.rpartition("/")[2]
            elif name.startswith(absolute):  # release 0.2.0 gave such ids to XML files that were named
                found[name] = name.removeprefix(absolute)
            elif _is_under(name, prefix):
                is_nearer = not name.startswith(prefix)
                inner = Path(self.path_of(name)).relative_to(path).as_posix() if is_nearer else ""
                found[name] = portable(inner) or name[len(prefix) :]
        return found

    def is_gone(self, source: str) -> bool:
        """Say whether nothing lies at a path that has given documents."""
        return not os.path.lexists(path := os.path.realpath(source)) and bool(self.files_in(path))

    # What was given for each source

    def settings(self) -> object:
        """Return a copy of everything but the files, for telling whether it has changed."""
        return deepcopy((self.base, self.folders, self.sources))

    def remember(self, prefix: str, options: dict[str, Any], settings: dict[str, Any]) -> None:
        """How a folder is read replaces what was given for the folders inside it. Patterns add up."""
        if options:
            self.folders = {name: old for name, old in self.folders.items() if not _is_under(name, prefix)}
            self.folders[prefix] = options
        for name, old in self.sources.items() if "repeated_ids" in settings else ():
            if _is_under(name, prefix):
                old.pop("repeated_ids", None)
        self.sources[prefix] = self.sources.get(prefix, {}) | settings

    def options_for(self, prefix: str) -> dict[str, Any]:
        around = _innermost(self.folders, prefix)
        return {} if around is None else self.folders[around]

    def repeated_ids_for(self, prefix: str) -> str | None:
        around = _innermost((name for name in self.sources if "repeated_ids" in self.sources[name]), prefix)
        return None if around is None else self.sources[around]["repeated_ids"]

    def move_settings(self, path: str, new_prefix: str) -> bool:
        """Give a moved folder what it had, but for what is given anew. Say whether it had anything."""
        old_prefix, had_any = self.prefix_of(path), False
        for table in (self.folders, self.sources):
            for name in [
                name for name in table if name.startswith(old_prefix) and _is_under(name, old_prefix)
            ]:
                moved, had_any = new_prefix + name[len(old_prefix) :], had_any or bool(table[name])
                old = table.pop(name)
                table[moved] = old | table.get(moved, {}) if table is self.sources else table.get(moved, old)
        return had_any

    def drop_settings(self, path: str) -> None:
        prefix = self.prefix_of(path)
        for table in (self.folders, self.sources):
            for name in [name for name in table if _is_under(name, prefix)]:
                del table[name]

    # Following the base

    def _lies_in(self, base: str) -> bool:
        """Say whether this folder holds the files that we know, going by a sample."""
        paths = [(Path(base, os.fsdecode(name.encode())), digest) for name, digest in sample_of(self.files)]
        agreements = [digest_of(path) == digest for path, digest in paths if path.is_file()]
        return is_same_folder(sum(agreements), len(agreements), len(paths))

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
