"""One pass over the sources of a build or an add: list the files, read them, and note them down."""

import os
import re
import time
from array import array
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import asdict, replace
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import orjson
from xxhash import xxh3_64_hexdigest

from senseir.errors import DataError
from senseir.formats.document import Document
from senseir.formats.io.files import display_name
from senseir.formats.records.options import ReadContext, ReadOptions, ReadReport
from senseir.formats.sources.folders import SourceFile, base_folder, source_files
from senseir.formats.sources.reading import read_file
from senseir.formats.sources.selection import Selection
from senseir.indexing.sync.bad_records import ids_in_bad_records
from senseir.indexing.sync.files import Changes, Files
from senseir.indexing.sync.ledger import (
    LEDGER,
    FileEntry,
    Ledger,
    digest_of,
    digest_of_bytes,
    origin_of,
    stamp_of,
)
from senseir.indexing.sync.numbering import (
    FIRST_ROW,
    NUMBERED_TABLE,
    keep_earlier_lines,
    refuse_another_table,
    table_path,
)
from senseir.indexing.sync.versions import Arrival
from senseir.storage.snapshot import Snapshot

_NOT_REMEMBERED = ("skip_bad", "base_folder", "exclude")


class Way(NamedTuple):
    """How the files of one source are read."""

    options: ReadOptions
    repeated_ids: str
    fingerprint: str  # of all that shapes the documents

    def claim(self, file: SourceFile, document: Document) -> bool:
        """Give a document its final id and its owner, and say whether the file owns it.

        A file in a folder owns its documents. One that was only named owns the whole file or its pages.
        """
        is_the_file = document.id == file.id or document.id.startswith(f"{file.id}#page=")
        if self.repeated_ids == "prefix" and not is_the_file:
            sheet = (document.fields or {}).get("sheet") if document.source != file.name else None
            prefix = f"{file.id}:{sheet}:" if sheet else f"{file.id}:"
            document.id = prefix + document.id.removeprefix(prefix)
        if is_owned := bool(file.stamp and (file.folder or is_the_file)):
            document.origin = origin_of(file.id)
        return is_owned


class Scan:
    """Lists the sources at once, so that a wrong path fails before anything is written."""

    def __init__(self, files: Files, index_folder: Path, ledger: Ledger) -> None:
        files.changes = Changes()
        for listed in vars(files.report).values():
            listed.clear()
        self.files, self.ledger, self._stored = files, ledger, ledger.settings()
        self._ids_have_paths = files.options.number_records or files.repeated_ids == "prefix"
        ledger.locate(index_folder, base_folder(files.sources, files.options, self._ids_have_paths))
        exclude = (*files.options.exclude, str(index_folder))
        self.options = replace(files.options, base_folder=ledger.base, exclude=exclude)
        roots = (os.path.realpath(source) for source in files.sources if Path(source).is_dir())
        self.roots = {root: ledger.prefix_of(root) for root in roots}
        for prefix in self.roots.values():
            self._remember(prefix)
        self.arrival = Arrival(newest_wins=self._newest_wins, name_of=self.name_of)
        self.with_documents: set[str] = set()  # paths
        self._has_new_entries, self._listed_at_ns = False, time.time_ns()
        self._numbered_table = ""
        self.list_files()

    def _given_options(self) -> dict[str, Any]:
        """Return the options that were given and that shape documents."""
        defaults = asdict(ReadOptions())
        return {
            k: v for k, v in asdict(self.options).items() if v != defaults[k] and k not in _NOT_REMEMBERED
        }

    def _remember(self, prefix: str) -> None:
        given = {name: getattr(self.files, name) for name in ("include", "exclude", "repeated_ids")}
        settings = {name: value for name, value in given.items() if value is not None}
        self.ledger.remember(prefix, self._given_options(), settings)

    def list_files(self) -> None:
        """List the files under the settings that the ledger has now."""
        self.way, self.selection = cache(self._find_way), Selection()
        known = {prefix: root for root, prefix in self.roots.items()}
        for prefix, settings in self.ledger.sources.items():
            folder = known.get(prefix) or self.ledger.path_of(prefix)
            self.selection.add_patterns(folder, settings.get("include", []), settings.get("exclude", []))
        self.files.report.not_indexed.clear()
        context, listed = ReadContext(self.options, self.files.report), dict[str | int, SourceFile]()
        rules = (settings.get("repeated_ids") for settings in self.ledger.sources.values())
        is_order_important = "newest" in rules
        for source in self.files.sources:
            if self.ledger.is_gone(source):
                continue
            found: Iterable[SourceFile] = source_files([source], context, self.selection)
            if is_order_important:
                found = sorted(found, key=_natural_order)
            for file in found:  # sources may overlap
                listed[file.id if file.stamp else len(listed)] = self._in_its_folder(file, listed)
        self.listed = list(listed.values())
        self._by_origin: dict[int, SourceFile] = {}

    def _in_its_folder(self, file: SourceFile, listed: Mapping[str | int, SourceFile]) -> SourceFile:
        """A file that is named beside its folder is both: it replaces by id, and the folder mirrors it."""
        if file.stamp and not file.folder:
            self.arrival.named.add(origin_of(file.id))
            return listed.get(file.id, file)
        return file

    def _find_way(self, prefix: str | None) -> Way:
        """What is not given is as it was last given for the folder, or for one around it."""
        options, repeated_ids = self._given_options(), self.files.repeated_ids
        if prefix is not None:
            options = options or self.ledger.options_for(prefix)
            repeated_ids = repeated_ids or self.ledger.repeated_ids_for(prefix)
        shaping = options | {"repeated_ids": "prefix"} if repeated_ids == "prefix" else options
        fingerprint = xxh3_64_hexdigest(orjson.dumps(shaping))
        return Way(replace(self.options, **options), repeated_ids or "refuse", fingerprint)

    def way_of(self, file: SourceFile) -> Way:
        """A named file is read as its folder's files are, if that decides its records' ids."""
        is_in_folder = (
            file.folder
            or file.id in self.ledger.files
            or (file.stamp and self.ledger.repeated_ids_for(file.id) == "prefix")
        )
        return self.way(file.id[: file.id.rfind("/") + 1] if is_in_folder else None)

    def _file_of(self, origin: int) -> SourceFile | None:
        self._by_origin = self._by_origin or {origin_of(file.id): file for file in self.listed}
        return self._by_origin.get(origin)

    def _newest_wins(self, origin: int) -> bool:
        file = self._file_of(origin)
        return (self.way_of(file) if file else self.way(None)).repeated_ids == "newest"

    def name_of(self, origin: int) -> str:
        if file := self._file_of(origin):
            return file.name
        names = (self.ledger.path_of(name) for name in self.ledger.files if origin_of(name) == origin)
        return next(names, "another file")

    def is_unchanged(self, file: SourceFile) -> bool:
        entry = self.ledger.files.get(file.id)
        if entry is None or file.folder is None or entry.options != self.way_of(file).fingerprint:
            return False
        if self.arrival.named and origin_of(file.id) in self.arrival.named:
            return False
        if not (stamp := stamp_of(file, self._listed_at_ns)) or stamp != entry.stamp:
            if entry.digest is None or entry.digest != digest_of(file.path):
                return False
            self.ledger.files[file.id] = entry._replace(stamp=stamp, device=file.device)
            self._has_new_entries |= bool(stamp and entry.stamp)
        self.with_documents.add(file.path)
        return True

    def documents(self, files: Iterable[SourceFile], existing: Snapshot | None = None) -> Iterator[Document]:
        """Read the files and note them down. `existing` is the index that they are added to, if any."""
        count = 0
        for file in files:
            way, report, lines = self.way_of(file), ReadReport(), array("q")
            owned, content = 0, list[bytes]()
            try:
                documents = read_file(file, way.options, report, content.append)
                for document in self._guarded(file, documents, existing) if existing else documents:
                    owned += way.claim(file, document)
                    if document.id == FIRST_ROW and file.stamp:
                        self._numbered_table = table_path(file)
                    count += 1
                    if way.options.skip_bad:
                        lines.append(document.line)
                    yield document
            finally:
                self.files.report.extend(report)
            self.record(file, owned, report, lines, digest_of_bytes(*content) if content else None)
        self.finish(count)

    def _guarded(
        self, file: SourceFile, documents: Iterator[Document], existing: Snapshot
    ) -> Iterator[Document]:
        """Keep a named file from replacing unrelated documents whose row numbers it shares."""
        way, entry = self.way_of(file), self.ledger.files.get(file.id)
        # Version 0.1.0, which alone counted documents, also noted down a named file with numbered records.
        is_in_folder = file.folder or (entry and not (entry.documents and way.options.number_records))
        if is_in_folder or not file.stamp or way.repeated_ids == "newest":
            return documents
        if way.options.number_records:
            return keep_earlier_lines(existing, file, documents)
        return refuse_another_table(existing, file, documents) if way.repeated_ids == "refuse" else documents

    def record(
        self,
        file: SourceFile,
        owned: int,
        report: ReadReport,
        lines: Sequence[int] = (),
        digest: str | None = None,
    ) -> None:
        """Remember a file that has just been read, with how many documents it owns and its own report.

        `lines` are where its good records start. `digest` is that of the bytes that were read, if known.
        """
        is_known = file.id in self.ledger.files
        if not owned and not (file.folder and is_known):
            return
        if owned:
            self.with_documents.add(file.path)
        is_read, way = not report.not_indexed, self.way_of(file)
        digest = (digest or _digest_if_still_as_listed(file)) if is_read else None
        stamp = stamp_of(file, self._listed_at_ns) if digest else None
        entry = FileEntry(stamp, digest, way.fingerprint, 0, file.device)
        if is_read and is_known:
            spared = ids_in_bad_records(file, way.options, report.skipped, lines) if report.skipped else set()
            if spared is not None:
                self.arrival.superseded.add(origin_of(file.id))
            if spared:
                self.arrival.spared[origin_of(file.id)] = spared | {f"{file.id}:{name}" for name in spared}
        self._has_new_entries |= entry != self.ledger.files.get(file.id)
        self.ledger.files[file.id] = entry

    def forget(self, file_id: str) -> None:
        """Let go of a file that is gone, and so of its documents."""
        del self.ledger.files[file_id]
        self.arrival.superseded.add(origin_of(file_id))
        self._has_new_entries = True

    def drop_count(self, file_id: str) -> None:
        self.ledger.files[file_id] = self.ledger.files[file_id]._replace(documents=0)
        self._has_new_entries = True

    def finish(self, document_count: int) -> None:
        self.files.changes.added = document_count
        if not document_count and self.files.required:
            raise DataError(f"{self.nothing_found()} Name files or folders that hold some.")

    def nothing_found(self) -> str:
        return f"Found no documents in {', '.join(map(display_name, self.files.sources))}."

    def to_store(self) -> dict[str, Any]:
        """Return what the index must keep, by purpose."""
        is_needed = self.ledger.files or (self._ids_have_paths and self.ledger.base)
        is_new = self._has_new_entries or (is_needed and self.ledger.settings() != self._stored)
        stored: dict[str, Any] = {LEDGER: self.ledger.to_json()} if is_new else {}
        return stored | {NUMBERED_TABLE: self._numbered_table} if self._numbered_table else stored


def _natural_order(file: SourceFile) -> list[Any]:
    """Put d2.jsonl before d10.jsonl."""
    return [int(part) if place % 2 else part for place, part in enumerate(re.split(r"([0-9]+)", file.id))]


def _digest_if_still_as_listed(file: SourceFile) -> str | None:
    """After an edit, the hash would vouch for other documents than those that were read."""
    digest = digest_of(file.path)
    try:
        status = Path(file.path).stat()
    except OSError:
        return None
    return digest if (status.st_size, status.st_mtime_ns) == file.stamp else None
