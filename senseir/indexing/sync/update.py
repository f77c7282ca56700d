"""Bringing an index in step with its sources: read what is new or edited, and delete what is gone."""

import os
import shlex
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from senseir.errors import DataError
from senseir.formats.document import Document
from senseir.formats.sources.folders import SourceFile
from senseir.formats.sources.reading import read_file
from senseir.indexing.draft import Draft
from senseir.indexing.segments.duplicates import content_digest
from senseir.indexing.sync.absence import Absence, Absences
from senseir.indexing.sync.files import Changes, Files
from senseir.indexing.sync.ledger import FileEntry, Ledger, origin_of
from senseir.indexing.sync.moves import new_place
from senseir.indexing.sync.scan import Scan
from senseir.indexing.sync.versions import Arrival, standing_versions
from senseir.indexing.sync.withheld import Version, Withheld
from senseir.text.strings import pack


class Update:
    """One add of files to an index that exists."""

    def __init__(self, draft: Draft, files: Files) -> None:
        self._draft, self._files, self._notes = draft, files, files.report.notes
        self._ledger, self._withheld = Ledger.of(draft.snapshot), Withheld.of(draft.snapshot)
        self._scan = Scan(files, draft.snapshot.folder, self._ledger)
        self._removed: dict[str, FileEntry] = {}

    def apply(self) -> Changes:
        scan, draft = self._scan, self._draft
        self._settle_missing_sources()
        unchanged: list[SourceFile] = []
        changed: list[SourceFile] = []
        for file in scan.listed:
            (unchanged if scan.is_unchanged(file) else changed).append(file)
        self._withhold_what_is_missing(unchanged)
        earlier = {file.id: self._ledger.files.get(file.id) for file in changed if file.folder}
        staged = draft.stage(scan.documents(changed, draft.snapshot))
        if self._files.prune is not False:
            self._forget_removed()
        self._carry_deletions(changed, earlier)
        changes = draft.admit(staged, scan.arrival, self._withheld)
        returned = self._bring_back_hidden()
        changes.replaced += returned
        changes.deleted = max(changes.deleted - returned, 0)
        changes.unchanged_files = len(unchanged)
        for (source, origin), count in scan.arrival.overridden.items():
            self._notes.append(
                f"{source} replaced {count:,} of the documents from {scan.name_of(origin)}, which had the "
                "same ids. To keep both files' records, pass --repeated-ids prefix."
            )
        if changes == Changes() and not staged:
            self._notes.append(scan.nothing_found())
        for purpose, value in scan.to_store().items():
            draft.set_metadata(purpose, value)
        return changes

    def _forget(self, file_id: str) -> None:
        self._removed[file_id] = self._ledger.files[file_id]
        self._scan.forget(file_id)

    def _settle_missing_sources(self) -> None:
        """Follow the remembered sources that have moved, and drop those that are named with `prune`."""
        ledger, scan, folder = self._ledger, self._scan, self._draft.snapshot.folder
        named = {os.path.realpath(source): source for source in self._files.sources if ledger.is_gone(source)}
        missing = {ledger.path_of(prefix) for prefix in ledger.sources if prefix not in scan.roots.values()}
        for path in sorted(path for path in missing | named.keys() if not os.path.lexists(path)):
            inside = ledger.files_in(path)
            entries = {inner: ledger.files[name] for name, inner in inside.items()}
            new_files = (file for file in scan.listed if file.folder and file.id not in ledger.files)
            if self._files.prune is not False and (prefix := new_place(entries, new_files)) is not None:
                if ledger.move_settings(path, prefix):
                    scan.list_files()
                self._notes.append(
                    f"{path} has moved to {ledger.path_of(prefix)}, and its documents with it."
                )
            elif path in named and not self._files.prune:
                remedy = (
                    "The index has documents from it. To delete them, pass --prune (in Python, prune=True)."
                )
                raise DataError.at(named[path], None, "there is no such file or folder", remedy)
            elif path not in named and inside:
                if not any(Path(path).is_relative_to(root) for root in scan.roots):
                    self._notes.append(
                        f"{path} is missing, and its documents stay. If it is gone for good, run: "
                        f"senseir add {shlex.quote(path)} --prune --index {shlex.quote(str(folder))}"
                    )
                continue
            ledger.drop_settings(path)
            for name in inside:
                self._forget(name)

    def _forget_removed(self) -> None:
        ledger, scan = self._ledger, self._scan
        absences = Absences(scan.with_documents, scan.selection.left_out)
        unlisted = ledger.files.keys() - {file.id for file in scan.listed}
        for root in scan.roots:
            kept = 0
            for name, inner in ledger.files_in(root, unlisted).items():
                absence = absences.of(Path(root), inner, ledger.files[name].device)
                if absence is Absence.REMOVED or (absence is Absence.UNMOUNTED and self._files.prune):
                    self._forget(name)
                    unlisted.remove(name)
                else:
                    kept += absence is Absence.UNMOUNTED
            if kept:
                self._notes.append(
                    f"Kept the documents of {kept:,} missing files: {root}, or a folder in it, has no "
                    "documents, as if it were not mounted. If they are really gone, pass --prune (in Python, "
                    "prune=True)."
                )

    def _carry_deletions(self, changed: list[SourceFile], earlier: dict[str, FileEntry | None]) -> None:
        """Keep deleted records out when the same bytes are read under another name or with other options.

        That can change a record's id and its text, so it would pass for a new one.
        """
        if not (origins := self._withheld.origins_of_deleted()):
            return
        removed = {entry.digest: name for name, entry in self._removed.items() if origin_of(name) in origins}
        for file in changed:
            old, new = earlier.get(file.id), self._ledger.files.get(file.id)
            if not (file.folder and new and new.digest) or origin_of(file.id) in self._scan.arrival.named:
                continue
            name = removed.get(new.digest) if old is None else file.id if old.digest == new.digest else None
            if name is not None and origin_of(name) in origins:
                self._keep_out(file, name)

    def _keep_out(self, file: SourceFile, old_name: str) -> None:
        for document in self._read_quietly(file):
            own_id = document.id.removeprefix(f"{file.id}:")
            old_ids = (own_id, f"{old_name}:{own_id}", old_name + document.id.removeprefix(file.id))
            if any(v.origin == origin_of(old_name) for name in old_ids for v in self._withheld.deleted(name)):
                version = Version(document.origin, content_digest(document))
                self._withheld.set_deleted(document.id, [*self._withheld.deleted(document.id), version])

    def _read_quietly(self, file: SourceFile) -> Iterator[Document]:
        """Read a file whose faults have been reported before."""
        way = self._scan.way_of(file)
        for document in read_file(file, replace(way.options, skip_bad=True)):
            way.claim(file, document)
            yield document

    def _bring_back_hidden(self) -> int:
        """Index the newest hidden version of each id that has lost its document, and return how many."""
        hidden = self._withheld.hidden
        names = [name for name, versions in hidden.items() if versions]
        packed, absent = pack(names), set(names)
        for live in self._draft.snapshot.segments if names else ():
            absent -= {name for name, number in zip(names, live.find(packed), strict=True) if number >= 0}
        wanted = {name: hidden[name][-1] for name in absent}
        origins = {version.origin for version in wanted.values()}
        files = [
            self._remembered(name) for name in self._ledger.files if origins and origin_of(name) in origins
        ]
        documents = (
            document
            for file in files
            for document in self._read_quietly(file)
            if wanted.get(document.id) == (document.origin, content_digest(document))
        )
        return (
            self._draft.admit(self._draft.stage(documents), Arrival(), self._withheld).added if files else 0
        )

    def _remembered(self, file_id: str) -> SourceFile:
        path = self._ledger.path_of(file_id)
        return SourceFile(path, path, file_id, (0, 0), str(Path(path).parent))

    def _withhold_what_is_missing(self, unchanged: list[SourceFile]) -> None:
        """Version 0.1.0 only counted a file's documents. Find those that were deleted or replaced since."""
        counted = [file for file in unchanged if self._ledger.files[file.id].documents]
        snapshot = self._draft.snapshot
        counts = snapshot.count_by_origin() if counted else {}
        for file in counted:
            if counts.get(origin := origin_of(file.id), 0) >= self._ledger.files[file.id].documents:
                continue
            own = {d.id: Version(origin, content_digest(d)) for d in self._read_quietly(file)}
            standing, lost = dict(standing_versions(snapshot.segments, own)), 0
            for name, version in own.items():
                if name not in standing:
                    self._withheld.delete(name, version)
                elif standing[name].origin != origin and version not in self._withheld.hidden.get(name, ()):
                    self._withheld.hidden.setdefault(name, []).insert(0, version)
                    lost += bool(standing[name].origin) and standing[name].digest != version.digest
            if lost:
                self._notes.append(
                    f"{lost:,} of the records in {file.name} were once replaced by another file's, with the "
                    "same ids. To keep both files' records, pass --repeated-ids prefix."
                )
            self._scan.drop_count(file.id)
