"""Keeping an index in step with folders: read what is new or edited, and delete what is gone."""

import os
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import orjson
from xxhash import xxh3_64_hexdigest

from senseir.errors import DataError
from senseir.formats.document import Document
from senseir.formats.io.files import display_name
from senseir.formats.records.options import ReadOptions, ReadReport
from senseir.formats.sources.folders import SourceFile, base_folder, portable
from senseir.formats.sources.reading import Sources, list_files, read_file
from senseir.indexing.sync.absence import Absence, Absences
from senseir.indexing.sync.ledger import LEDGER, Entry, Ledger, digest_of, origin_of, stamp_of

if TYPE_CHECKING:
    from senseir.indexing.revision import Revision

_NOT_REMEMBERED = ("skip_bad", "base_folder", "exclude")


@dataclass
class Changes:
    """What one add did."""

    added: int = 0
    replaced: int = 0
    deleted: int = 0
    unchanged_files: int = 0

    def __str__(self) -> str:
        count = self.unchanged_files
        unchanged = f"; {count:,} file{'s' * (count != 1)} unchanged" if count else ""
        return f"Added {self.added:,}, replaced {self.replaced:,}, deleted {self.deleted:,}{unchanged}."


def _chosen(options: ReadOptions) -> dict[str, Any]:
    """Return the options that were given and that shape documents."""
    defaults = asdict(ReadOptions())
    return {k: v for k, v in asdict(options).items() if v != defaults[k] and k not in _NOT_REMEMBERED}


def claim(file: SourceFile, document: Document) -> bool:
    """A file in a folder owns its documents. One that was named owns those that take their ids from it."""
    is_named_after_it = document.id == file.id or document.id.startswith((f"{file.id}#page=", f"{file.id}:"))
    if is_owned := bool(file.stamp and (file.folder or is_named_after_it)):
        document.origin = origin_of(file.id)
    return is_owned


class Files:
    """Sources for Index.build and Index.add, whose files the index remembers.

    Adding a folder again reads only its new and edited files, and deletes the documents of removed ones:
    always if `prune` is True, never if it is False, and by default unless the folder looks unmounted.
    `report` and `changes` describe the last use. With `required`, finding no document is an error.
    """

    def __init__(
        self, sources: Sources, options: ReadOptions | None = None, *, prune: bool | None = None,
        required: bool = False,
    ) -> None:  # fmt: skip
        self.sources = [
            os.fspath(s) for s in ([sources] if isinstance(sources, str | os.PathLike) else sources)
        ]
        self.options, self.prune, self.required = options or ReadOptions(), prune, required
        self.report, self.changes = ReadReport(), Changes()

    def start(self, index_folder: Path, ledger: Ledger | None = None) -> "Scan":
        self.changes = Changes()
        for listed in vars(self.report).values():
            listed.clear()
        return Scan(self, index_folder, ledger or Ledger())

    def add_to(self, revision: "Revision") -> int:
        """Return how many documents were indexed."""
        self.start(revision.snapshot.folder, Ledger.of(revision.snapshot)).apply(revision)
        return self.changes.added + self.changes.replaced


class Scan:
    """One pass over the sources. It brings the ledger up to date as the documents are read."""

    def __init__(self, files: Files, index_folder: Path, ledger: Ledger) -> None:
        self._files, self._report, self._ledger = files, files.report, ledger
        self.sources = files.sources
        ledger.locate(index_folder, base_folder(files.sources, files.options))
        exclude = (*files.options.exclude, str(index_folder))
        self.options = replace(files.options, base_folder=ledger.base, exclude=exclude)
        listed = list_files(files.sources, self.options, self._report)
        self.listed = list({file.id if file.stamp else n: file for n, file in enumerate(listed)}.values())
        self._roots = [os.path.realpath(source) for source in files.sources if Path(source).is_dir()]
        self._ways = {root: self._way_to_read(root) for root in [*self._roots, None]}
        self._superseded: list[str] = []  # files that were read whole, or are gone
        self._is_news = False  # for the ledger

    def _prefix(self, root: str) -> str:
        base = self._ledger.base or root
        inner = Path(os.path.relpath(root, base) if Path(base).drive == Path(root).drive else root).as_posix()
        return "" if inner == "." else f"{portable(inner)}/"

    def _way_to_read(self, root: str | None) -> tuple[ReadOptions, str]:
        """Return the options and their hash. A folder given none is read as it was before."""
        chosen, folders = _chosen(self.options), self._ledger.folders
        if root is not None and chosen:
            folders[self._prefix(root)] = chosen
        elif root is not None:
            around = [prefix for prefix in folders if _is_under(self._prefix(root), prefix)]
            chosen = folders[max(around, key=len)] if around else {}
        return replace(self.options, **chosen), xxh3_64_hexdigest(orjson.dumps(chosen))

    def _is_unchanged(self, file: SourceFile) -> bool:
        entry = self._ledger.files.get(file.id)
        if entry is None or file.folder is None or entry.options != self._ways[file.folder][1]:
            return False
        if (status := _status(file)) is None:
            return False
        if (stamp := stamp_of(status)) and stamp == entry.stamp:
            return True
        if entry.digest is None or entry.digest != digest_of(file.path):
            return False
        self._ledger.files[file.id] = entry._replace(stamp=stamp, device=status.st_dev)
        self._is_news |= bool(stamp and entry.stamp)
        return True

    def _read(self, file: SourceFile) -> Iterator[Document]:
        report, owned = ReadReport(), 0
        try:
            for document in read_file(file, self._ways[file.folder][0], report):
                owned += claim(file, document)
                yield document
        finally:
            self._report.extend(report)
        self.record(file, owned, report)

    def record(self, file: SourceFile, owned: int, report: ReadReport) -> None:
        """Remember a file that has just been read, with how many documents it claimed and its own report."""
        if not owned and not (file.folder and file.id in self._ledger.files):
            return
        digest, status = None if report.not_indexed else digest_of(file.path), _status(file)
        entry = Entry(None, None, self._ways[file.folder][1], owned, status.st_dev if status else 0)
        if digest and status and (status.st_size, status.st_mtime_ns) == file.stamp:
            entry = entry._replace(stamp=stamp_of(status), digest=digest)
        if not (report.not_indexed or report.skipped):  # or what is bad today would lose its good version
            self._superseded.append(file.id)
        self._is_news |= entry != self._ledger.files.get(file.id)
        self._ledger.files[file.id] = entry

    def documents(self, files: Iterable[SourceFile] | None = None) -> Iterator[Document]:
        for file in self.listed if files is None else files:
            for document in self._read(file):
                self._files.changes.added += 1
                yield document
        self._require_documents()

    def record_all(self, owned: Mapping[str, int], reports: Mapping[str, ReadReport], documents: int) -> None:
        """Take in, by file id, what other processes found in the listed files."""
        for file in self.listed:
            self._report.extend(reports[file.id])
            self.record(file, owned[file.id] if file.stamp else 0, reports[file.id])
        self._files.changes.added += documents
        self._require_documents()

    def _require_documents(self) -> None:
        if not self._files.changes.added and self._files.required:
            raise DataError(f"{self._nothing_found()} Name files or folders that hold some.")

    def _nothing_found(self) -> str:
        return f"Found no documents in {', '.join(map(display_name, self.sources))}."

    def notes(self) -> dict[str, Any]:
        """Return what the index must keep, by purpose."""
        return {LEDGER: self._ledger.to_json()} if self._is_news else {}

    def _forget_removed(self) -> None:
        absences, unlisted = Absences(), self._ledger.files.keys() - {file.id for file in self.listed}
        for root in self._roots:
            prefix, kept = self._prefix(root), 0
            for name in [name for name in unlisted if _is_under(name, prefix)]:
                absence = absences.of(Path(root), name[len(prefix) :], self._ledger.files[name].device)
                if absence is Absence.REMOVED or (absence is Absence.UNMOUNTED and self._files.prune):
                    del self._ledger.files[name]
                    unlisted.remove(name)
                    self._superseded.append(name)
                    self._is_news = True
                else:
                    kept += absence is Absence.UNMOUNTED
            if kept:
                self._report.notes.append(
                    f"Kept the documents of {kept:,} missing files: {root}, or a folder in it, is empty as "
                    "if it were not mounted. If they are really gone, pass --prune (in Python, prune=True)."
                )

    def _restore(self, revision: "Revision", unchanged: list[SourceFile]) -> Iterator[Document]:
        """Yield unchanged files' documents that were deleted by id. Replaced ones stay as they are."""
        snapshot = revision.snapshot
        counts = snapshot.count_by_origin()
        for file in unchanged:
            if counts.get(origin := origin_of(file.id), 0) < self._ledger.files[file.id].documents:
                for document in read_file(file, replace(self._ways[file.folder][0], skip_bad=True)):
                    if snapshot.address_of(document.id) is None:
                        yield replace(document, origin=origin)

    def apply(self, revision: "Revision") -> None:
        changes, earlier = self._files.changes, revision.snapshot.manifest.files()
        unchanged: list[SourceFile] = []
        changed: list[SourceFile] = []
        for file in self.listed:
            (unchanged if self._is_unchanged(file) else changed).append(file)
        given, changes.replaced = revision.add(self.documents(changed))
        if self._files.prune is not False:
            self._forget_removed()
        changes.deleted = revision.delete_owned(list(map(origin_of, self._superseded)), among=earlier)
        if unchanged:
            given += revision.add(self._restore(revision, unchanged))[0]
        changes.added, changes.unchanged_files = given - changes.replaced, len(unchanged)
        if changes == Changes():
            self._report.notes.append(self._nothing_found())
        for purpose, note in self.notes().items():
            revision.set_note(purpose, note)


def _is_under(name: str, prefix: str) -> bool:
    return name.startswith(prefix) and not name.startswith(f"{prefix}../") and (prefix or name[:1]) != "/"


def _status(file: SourceFile) -> os.stat_result | None:
    try:
        return os.stat(file.path) if file.stamp else None  # noqa: PTH116 (a Path costs more than the call)
    except OSError:
        return None
