"""Changing an index that exists: add, delete, merge and retrain, under one commit."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import Any

from senseir.formats.document import Document
from senseir.indexing import advice
from senseir.indexing.arguments import Documents, Ids, as_documents, as_ids
from senseir.indexing.draft import Draft
from senseir.indexing.merge_policy import segments_to_merge
from senseir.indexing.resources import Resources
from senseir.indexing.segments.writing import stage
from senseir.indexing.sync.files import Files
from senseir.indexing.sync.history import History
from senseir.indexing.sync.known_ids import with_known_ids
from senseir.indexing.sync.update import Update
from senseir.indexing.sync.versions import Versions
from senseir.storage.drift import stemmer_fingerprint
from senseir.storage.manifest import read_manifest
from senseir.storage.snapshot import Snapshot
from senseir.storage.transaction import Transaction, transaction

_MOST_MERGES = 12  # in one commit; a cascade through every tier takes fewer


class Writer(Draft):
    """A draft that can add, delete and retrain, and that merges its segments before it commits."""

    def __init__(self, change: Transaction, snapshot: Snapshot, resources: Resources) -> None:
        super().__init__(change, snapshot, resources)
        self.notes: list[str] = []  # for the user
        # Called with the new segment files, to apply edits that hold queries. This layer cannot search.
        self.on_added: Callable[[Draft, set[str]], None] | None = None
        self._earlier_files = snapshot.manifest.files()
        self._has_added = self._must_purge = False

    def add(self, documents: Documents | Files, **resources: Any) -> int:
        """Add documents, replacing any with the same id, and return how many were indexed."""
        self._has_added, before = True, self.snapshot.manifest.files()
        if resources:
            self._resources = Resources.of(vars(self._resources) | resources)
        if isinstance(documents, Files):
            changes = documents.changes = Update(self, documents).apply()
            self.notes += documents.report.messages()
        else:
            history = History.of(self.snapshot)
            records = with_known_ids(as_documents(documents), self.snapshot, history)
            staged = self.stage(_with_stored_structure(self.snapshot, records))
            changes = self.add_staged(staged, Versions(history))
        if self.on_added:
            self.on_added(self, self.snapshot.manifest.files() - before)
        return changes.added + changes.replaced

    def delete(self, ids: Ids, *, purge: bool = False) -> int:
        """Delete documents, and return how many existed. `purge` retrains, which erases their text."""
        self._must_purge |= purge
        return self.remove([name for name in as_ids(ids) if "\0" not in name])

    def retrain(self) -> None:
        from senseir.indexing.pipeline import index_staged  # loads the training code, which add does not need
        from senseir.indexing.recipe import Recipe

        old, recipe = self.snapshot, Recipe.of(self.snapshot)
        staged = stage(self._change, recipe.analyzer, old.documents(), self._resources, recipe.senses is None)
        manifest = index_staged(self._change, old.manifest, staged, recipe, self._resources, old, self.notes)
        self.snapshot = Snapshot(old.folder, manifest, old)
        self._must_purge = False
        self.notes += advice.after_training(self.snapshot)

    def _has_outgrown_provisional_senses(self) -> bool:
        manifest = self.snapshot.manifest
        growth = 1 if manifest.model else 0.25
        return (
            manifest.senses is not None
            and manifest.provisional
            and manifest.added_words > growth * manifest.trained_words
        )

    def _retrain_and_merge(self) -> None:
        if self._must_purge or self._has_outgrown_provisional_senses():
            self.retrain()
        self._update(stemmer=stemmer_fingerprint(self.snapshot.analyzer))
        batch_bytes = self._resources.batch_bytes
        for _ in range(_MOST_MERGES):
            if not (merged := segments_to_merge(self.snapshot.segments, self._earlier_files, batch_bytes)):
                break
            self.merge([segment.entry for segment in merged])

    def finish(self, start: Snapshot) -> None:
        """Commit, if anything has changed since the start."""
        if self._must_purge or self.snapshot.manifest != start.manifest:
            self._retrain_and_merge()
            self._change.commit(self.snapshot.manifest)
        if self._has_added:
            self.notes += advice.after_adding(self.snapshot)


def _with_stored_structure(snapshot: Snapshot, documents: Iterator[Document]) -> Iterator[Document]:
    """Give a record with unchanged text its stored headings and searched fields, which Index.get omits."""
    has_structure = any("outlines.firsts" in live.segment.file for live in snapshot.segments)
    for document in documents:
        address = snapshot.address_of(document.id) if has_structure else None
        if address is not None and (stored := snapshot.document(address)).text == document.text:
            searched = tuple(dict.fromkeys(document.searched + stored.searched))
            yield replace(document, outline=document.outline or stored.outline, searched=searched)
        else:
            yield document


@contextmanager
def open_writer(known: Snapshot, resources: Resources) -> Iterator[Writer]:
    """Start from the latest commit, whoever made it, and commit once at the end if anything changed."""
    read_manifest(known.folder)  # without one, a transaction would make the folder, or clear it
    with transaction(known.folder) as change:
        latest = Snapshot.open(known.folder, known)
        writer = Writer(change, latest, resources)
        yield writer
        writer.finish(latest)
