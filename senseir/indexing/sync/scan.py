"""One pass over the sources of a build or an add: list the files, read them, and update the ledger."""

import os
import re
import time
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import asdict, replace
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import orjson
from xxhash import xxh3_64_hexdigest, xxh3_128_hexdigest

from senseir.errors import DataError
from senseir.formats.document import Document
from senseir.formats.io.files import display_name
from senseir.formats.records.options import ReadContext, ReadOptions
from senseir.formats.sources.folders import SourceFile, base_folder, portable, source_files
from senseir.formats.sources.reading import read_file
from senseir.formats.sources.selection import Selection
from senseir.indexing.sync.files import Changes, Files
from senseir.indexing.sync.history import History
from senseir.indexing.sync.ledger import FileEntry, Ledger, digest_of, origin_of, stamp_of
from senseir.indexing.sync.versions import Versions

Recognise = Callable[[SourceFile, Iterator[Document]], Iterator[Document]]

_DEFAULTS = asdict(ReadOptions())
_NOT_REMEMBERED = ("skip_bad", "base_folder", "exclude")


def is_whole_file(file: SourceFile, document: Document) -> bool:
    """Tell a whole file or one of its pages from a record inside it."""
    name = document.id
    return name.startswith(file.id) and (name == file.id or name.startswith("#page=", len(file.id)))


def file_prefix(file: SourceFile, document: Document) -> str:
    """Return "FILE:", or "FILE:SHEET:" in a workbook of several sheets."""
    sheet = (document.fields or {}).get("sheet") if document.source != file.name else None
    return f"{file.id}:{sheet}:" if sheet else f"{file.id}:"


class ReadPolicy(NamedTuple):
    """How the files of one source are read."""

    options: ReadOptions
    repeated_ids: str
    fingerprint: str  # a hash of the settings that affect the documents

    def prefix(self, file: SourceFile, document: Document) -> str:
        """Return what --repeated-ids prefix puts before a document's id."""
        if self.repeated_ids != "prefix" or is_whole_file(file, document):
            return ""
        return "" if document.id.startswith(prefix := file_prefix(file, document)) else prefix

    def with_origins(
        self, file: SourceFile, documents: Iterable[Document], is_known: bool = False
    ) -> Iterator[Document]:
        """Yield a file's documents with their final ids. Set the origin of those that the file owns.

        A file owns all its documents if it is in a source folder, or was once (`is_known`). Any other file
        owns only the document that is the whole file, or its pages.
        """
        origin, owns_all = origin_of(file.id) if file.stamp else 0, file.folder or is_known
        for document in documents:
            if self.repeated_ids == "prefix":
                document.id = self.prefix(file, document) + document.id
            if owns_all or is_whole_file(file, document):
                document.origin = origin
            yield document


class Scan:
    """The files of one build or add. They are listed first, so a wrong path fails before any writing."""

    def __init__(self, files: Files, index_folder: Path, ledger: Ledger) -> None:
        files.changes = Changes()
        for listed in vars(files.report).values():
            listed.clear()
        self.files, self.ledger, self.earlier = files, ledger, ledger.copy()
        self._ids_have_paths = files.options.number_records or files.repeated_ids == "prefix"
        ledger.locate(index_folder, base_folder(files.sources, files.options, self._ids_have_paths))
        exclude = (*files.options.exclude, str(index_folder))
        self.options = replace(files.options, base_folder=ledger.base, exclude=exclude)
        given = asdict(self.options).items()
        self._given_options = {k: v for k, v in given if v != _DEFAULTS[k] and k not in _NOT_REMEMBERED}
        roots = (os.path.realpath(source) for source in files.sources if Path(source).is_dir())
        self.roots = {root: ledger.prefix_of(root) for root in roots}
        settings = {name: getattr(files, name) for name in ("include", "exclude", "repeated_ids")}
        settings["options"] = self._given_options or None
        for prefix in self.roots.values():
            ledger.remember(prefix, {name: value for name, value in settings.items() if value is not None})
        self.versions = Versions(History(), self._newest_wins, self.name_of, files.options.number_records)
        self.with_documents: set[str] = set()  # the paths of the files that have documents today
        self.faulty: list[str] = []  # the names of the files that deleted nothing because of a fault
        self._listed_at_ns = time.time_ns()
        self.list_files()

    def list_files(self) -> None:
        """List the files under the settings that the ledger has now."""
        self.policy, self.selection = cache(self._find_policy), Selection()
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
            for file in map(self._under_known_id, found):  # sources may overlap
                listed[file.id if file.stamp else len(listed)] = self._in_its_folder(file, listed)
        self.listed = list(listed.values())
        self._by_origin: dict[int, SourceFile] = {}

    def _under_known_id(self, file: SourceFile) -> SourceFile:
        """Use a file's absolute path as its id if the ledger does. Release 0.2.0 did for named XML files."""
        if not self.ledger.files or file.id in self.ledger.files:
            return file
        path = portable(file.path.replace(os.sep, "/"))
        return file._replace(id=path) if path in self.ledger.files else file

    def _in_its_folder(self, file: SourceFile, listed: Mapping[str | int, SourceFile]) -> SourceFile:
        """Record that the user named a file. If a source folder has listed it too, return that listing."""
        if file.stamp and not file.folder:
            self.versions.named.add(origin_of(file.id))
            return listed.get(file.id, file)
        return file

    def _find_policy(self, prefix: str | None) -> ReadPolicy:
        """Return the caller's settings, with those remembered for the folder at `prefix` as defaults."""
        options, repeated_ids = self._given_options, self.files.repeated_ids
        if prefix is not None:
            options = options or self.ledger.setting("options", prefix) or {}
            repeated_ids = repeated_ids or self.ledger.setting("repeated_ids", prefix)
        shaping = options | {"repeated_ids": "prefix"} if repeated_ids == "prefix" else options
        fingerprint = xxh3_64_hexdigest(orjson.dumps(shaping))
        return ReadPolicy(replace(self.options, **options), repeated_ids or "refuse", fingerprint)

    def policy_of(self, file: SourceFile) -> ReadPolicy:
        """Return a file's policy: its folder's if it was ever read from there, or if that prefixes ids."""
        is_in_folder = (
            file.folder
            or file.id in self.ledger.files
            or (file.stamp and self.ledger.setting("repeated_ids", file.id) == "prefix")
        )
        return self.policy(file.id[: file.id.rfind("/") + 1] if is_in_folder else None)

    def _file_of(self, origin: int) -> SourceFile | None:
        self._by_origin = self._by_origin or {origin_of(file.id): file for file in self.listed}
        return self._by_origin.get(origin)

    def _newest_wins(self, origin: int) -> bool:
        file = self._file_of(origin)
        return (self.policy_of(file) if file else self.policy(None)).repeated_ids == "newest"

    def name_of(self, origin: int) -> str:
        """Return a file's name for a message."""
        if file := self._file_of(origin):
            return file.name
        names = (self.ledger.path_of(name) for name in self.ledger.files if origin_of(name) == origin)
        return next(names, "another file")

    def is_unchanged(self, file: SourceFile) -> bool:
        """Say whether reading can be skipped. If only the file's times differ, update them in the ledger."""
        entry = self.ledger.files.get(file.id)
        if entry is None or file.folder is None or entry.options != self.policy_of(file).fingerprint:
            return False
        if self.versions.named and origin_of(file.id) in self.versions.named:
            return False
        if not (stamp := stamp_of(file, self._listed_at_ns)) or stamp != entry.stamp:
            if entry.digest is None or entry.digest != digest_of(file.path):
                return False
            self.ledger.files[file.id] = entry._replace(stamp=stamp, device=file.device)
        self.with_documents.add(file.path)
        return True

    def documents(
        self, files: Iterable[SourceFile], recognise: Recognise | None = None
    ) -> Iterator[Document]:
        """Yield the files' documents, and enter each file in the ledger once it has been read.

        `recognise` gives records the ids that the index already has for them.
        """
        count, report = 0, self.files.report
        for file in files:
            policy, owned, has_records, content = self.policy_of(file), 0, False, list[bytes]()
            faults, unread = len(report.faults), len(report.not_indexed)
            documents = read_file(file, policy.options, report, content.append)
            documents = recognise(file, documents) if recognise else documents
            for document in policy.with_origins(file, documents, file.id in self.ledger.files):
                has_records = has_records or not (file.folder or is_whole_file(file, document))
                owned += document.origin != 0
                count += 1
                yield document
            is_unread = len(report.not_indexed) > unread
            earlier = self.record(file, policy, owned, is_unread, *content)
            if earlier and has_records:  # a named file of records adds and replaces, but never deletes
                self._reread_if_changed(file.id, earlier)
            elif earlier and (is_unread or len(report.faults) > faults):
                self.faulty.append(file.name)
            elif earlier:
                self.versions.mirrored.add(origin_of(file.id))
        self.finish(count)

    def record(
        self, file: SourceFile, policy: ReadPolicy, owned: int, is_unread: bool, content: bytes | None = None
    ) -> FileEntry | None:
        """Enter a file in the ledger, if it owns documents or is mirrored. Return the entry that it replaces.

        `is_unread` says that the reader gave up on the file. `content` saves opening it again for its digest.
        """
        earlier = self.ledger.files.get(file.id)
        if not owned and not (file.folder and earlier):
            return None
        if owned:
            self.with_documents.add(file.path)
        digest = None
        if not is_unread:
            digest = _digest_if_still_as_listed(file) if content is None else xxh3_128_hexdigest(content)
        stamp = stamp_of(file, self._listed_at_ns) if digest else None
        self.ledger.files[file.id] = FileEntry(stamp, digest, policy.fingerprint, file.device)
        return earlier

    def _reread_if_changed(self, file_id: str, earlier: FileEntry) -> None:
        """Make the next add of the file's folder read it again, and so delete the records that it lost."""
        entry = self.ledger.files[file_id]
        if (entry.digest, entry.options) != (earlier.digest, earlier.options):
            self.ledger.invalidate(file_id)

    def forget(self, file_id: str) -> None:
        """Drop a removed file from the ledger, which deletes its documents."""
        del self.ledger.files[file_id]
        self.versions.mirrored.add(origin_of(file_id))

    def finish(self, document_count: int) -> None:
        self.files.changes.added = document_count
        if not document_count and self.files.required:
            raise DataError(f"{self.nothing_found()} Name files or folders that hold some.")

    def nothing_found(self) -> str:
        return f"Found no documents in {', '.join(map(display_name, self.files.sources))}."

    def has_changed_ledger(self) -> bool:
        """Say whether the ledger must be written. An index that no file owns or names needs none."""
        is_needed = self.ledger.files or self.earlier.files or (self._ids_have_paths and self.ledger.base)
        return bool(is_needed) and self.ledger.has_changed_since(self.earlier)


def _natural_order(file: SourceFile) -> list[Any]:
    """Put d2.jsonl before d10.jsonl."""
    return [int(part) if place % 2 else part for place, part in enumerate(re.split(r"([0-9]+)", file.id))]


def _digest_if_still_as_listed(file: SourceFile) -> str | None:
    """Return a file's digest, or None if it was edited since it was listed, so that it is read again."""
    digest = digest_of(file.path)
    try:
        status = Path(file.path).stat()
    except OSError:
        return None
    return digest if (status.st_size, status.st_mtime_ns) == file.stamp else None
