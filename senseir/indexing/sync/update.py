"""Bringing an index in step with its sources: read what is new or edited, and delete what is gone."""

import os
import shlex
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path

from senseir.errors import DataError
from senseir.formats.document import Document
from senseir.formats.sources.folders import SourceFile
from senseir.formats.sources.reading import read_file
from senseir.indexing.draft import Draft
from senseir.indexing.sync.absence import Absence, Absences
from senseir.indexing.sync.files import Changes, Files
from senseir.indexing.sync.history import History
from senseir.indexing.sync.known_ids import with_known_ids
from senseir.indexing.sync.ledger import LEDGER, Ledger, digest_of, origin_of
from senseir.indexing.sync.moves import new_place
from senseir.indexing.sync.scan import Scan, file_prefix, is_whole_file
from senseir.indexing.sync.versions import Versions


class Update:
    """One add of files to an index that exists."""

    def __init__(self, draft: Draft, files: Files) -> None:
        self._draft, self._files, self._notes = draft, files, files.report.notes
        self._ledger, self._history = Ledger.of(draft.snapshot), History.of(draft.snapshot)
        self._scan = Scan(files, draft.snapshot.folder, self._ledger)
        self._scan.versions.history = self._history
        self._earlier, self._origins_in_history = self._scan.earlier.files, self._history.origins()
        self._old_ids: dict[str, str] = {}  # by the new id of each file that was moved or renamed

    def apply(self) -> Changes:
        scan, draft = self._scan, self._draft
        self._follow_missing_sources()
        changed = [file for file in scan.listed if not scan.is_unchanged(file)]
        self._find_renamed(changed)
        staged = draft.stage(scan.documents(changed, self._recognised))
        if self._files.prune is not False:
            self._forget_removed()
        if self._origins_in_history:
            scan.versions.missing |= self._origins_in_history - set(map(origin_of, self._ledger.files))
            scan.versions.mirrored |= scan.versions.missing
        changes = draft.add_staged(staged, scan.versions)
        returned = self._restore_earlier_versions(scan.versions.to_reread)
        changes.replaced += returned
        changes.deleted = max(changes.deleted - returned, 0)
        changes.unchanged_files = len(scan.listed) - len(changed)
        self._notes += self._final_notes()
        if changes == Changes() and not (staged or scan.faulty):
            self._notes.append(scan.nothing_found())
        if scan.has_changed_ledger():
            draft.set_metadata(LEDGER, self._ledger.to_json())
        return changes

    def _final_notes(self) -> Iterator[str]:
        scan = self._scan
        for name in scan.faulty:
            yield f"{name} has a fault, so none of its documents were deleted."
        for origin, count in scan.versions.kept_out.items():
            yield (
                f"Left out {count:,} deleted record{'s' * (count != 1)} of {scan.name_of(origin)}. To undo a "
                "deletion, name the file as a source."
            )
        for (source, origin), count in (+scan.versions.overridden).items():
            yield (
                f"{source} replaced {count:,} of the documents from {scan.name_of(origin)}, which had the "
                "same ids. To keep both files' records, pass --repeated-ids prefix."
            )

    def _follow_missing_sources(self) -> None:
        """Follow the remembered sources that have moved, and drop those that are named with `prune`."""
        ledger, scan, folder = self._ledger, self._scan, self._draft.snapshot.folder
        named = {os.path.realpath(source): source for source in self._files.sources if ledger.is_gone(source)}
        missing = {ledger.path_of(prefix) for prefix in ledger.sources if prefix not in scan.roots.values()}
        for path in sorted(path for path in missing | named.keys() if not os.path.lexists(path)):
            inside = ledger.names_in(path, ledger.files)
            entries = {inner: ledger.files[name] for name, inner in inside.items()}
            new_files = (file for file in scan.listed if file.folder and file.id not in ledger.files)
            if self._files.prune is not False and (prefix := new_place(entries, new_files)) is not None:
                self._old_ids |= {prefix + inner: name for name, inner in inside.items()}
                moved = {prefix + inner: settings for inner, settings in ledger.pop_sources(path).items()}
                ledger.sources |= {name: old | ledger.sources.get(name, {}) for name, old in moved.items()}
                if any(moved.values()):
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
            ledger.pop_sources(path)
            for name in inside:
                scan.forget(name)

    def _forget_removed(self) -> None:
        """Drop from the ledger the source folders' files that were certainly removed."""
        ledger, scan = self._ledger, self._scan
        absences = Absences(scan.with_documents, scan.selection.left_out)
        unlisted = ledger.files.keys() - {file.id for file in scan.listed}
        for root in scan.roots:
            kept = 0
            for name, inner in ledger.names_in(root, unlisted).items():
                absence = absences.of(Path(root), inner, ledger.files[name].device)
                if absence is Absence.REMOVED or (absence is Absence.UNMOUNTED and self._files.prune):
                    scan.forget(name)
                    unlisted.remove(name)
                else:
                    kept += absence is Absence.UNMOUNTED
            if kept:
                self._notes.append(
                    f"Kept the documents of {kept:,} missing files: {root}, or a folder in it, has no "
                    "documents, as if it were not mounted. If they are really gone, pass --prune (in Python, "
                    "prune=True)."
                )

    def _find_renamed(self, changed: list[SourceFile]) -> None:
        """Pair each new file with a missing one that had the same bytes, so that deletions can follow it."""
        new = [file for file in changed if file.stamp and file.id not in self._earlier]
        if not (new and (self._origins_in_history or self._history.is_migrated)):
            return
        listed = {file.id for file in self._scan.listed}
        unlisted = {e.digest: name for name, e in self._earlier.items() if e.digest and name not in listed}
        for file in new if unlisted else ():
            name = unlisted.get(digest_of(file.path) or "")
            # On a case-insensitive file system, a name whose case changed still seems to exist.
            if name and (name.lower() == file.id.lower() or not os.path.lexists(self._ledger.path_of(name))):
                self._old_ids.setdefault(file.id, name)

    def _recognised(self, file: SourceFile, documents: Iterator[Document]) -> Iterator[Document]:
        """Match a file's records with the documents and deletions that the index has under other ids."""
        old_id, policy = self._old_ids.get(file.id, file.id), self._scan.policy_of(file)
        has_history = origin_of(old_id) in self._origins_in_history
        origins, prefix_of = {origin_of(old_id), origin_of(file.id)}, partial(policy.prefix, file)
        documents = with_known_ids(documents, self._draft.snapshot, self._history, origins, prefix_of)
        entry = self._earlier.get(old_id)
        has_new_ids = old_id != file.id or (entry and entry.options != policy.fingerprint)
        return self._with_deletions(file, old_id, documents) if has_history and has_new_ids else documents

    def _with_deletions(
        self, file: SourceFile, old_id: str, documents: Iterator[Document]
    ) -> Iterator[Document]:
        """Carry deletions over to the new ids of a file that was renamed, or gained or lost its prefix."""
        policy, deleted = self._scan.policy_of(file), []
        for document in documents:
            name = document.id
            has_path = name.startswith(f"{file.id}:") or is_whole_file(file, document)
            with_path = name if has_path else file_prefix(file, document) + name
            for old_name in (name, old_id + with_path.removeprefix(file.id)):
                versions, is_deleted = self._history.get(old_name)
                if is_deleted and origin_of(old_id) in (version.origin for version in versions):
                    deleted.append(policy.prefix(file, document) + name)
            yield document
        self._history.delete(deleted)

    def _restore_earlier_versions(self, wanted: dict[int, set[str]]) -> int:
        """Index the older versions of ids whose newest version was removed, and return how many.

        `wanted` has the ids by the origin of the file that holds their older version.
        """
        if not wanted:
            return 0
        names = [name for name in self._ledger.files if origin_of(name) in wanted]
        documents = (d for name in names for d in self._read_again(name, wanted[origin_of(name)]))
        return self._draft.add_staged(
            self._draft.stage(documents), Versions(self._history, lambda _: True)
        ).added

    def _read_again(self, file_id: str, wanted: set[str]) -> Iterator[Document]:
        file, missing = self._ledger.source_file(file_id), set(wanted)
        policy = self._scan.policy_of(file)
        documents = self._recognised(file, read_file(file, replace(policy.options, skip_bad=True)))
        for document in policy.with_origins(file, documents):
            if document.id in wanted:
                missing.discard(document.id)
                yield document
        if missing:
            self._ledger.invalidate(file_id)
