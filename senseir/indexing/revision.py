"""Changing an index that exists: add, delete, merge and retrain, under one commit."""

from collections.abc import Container, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from typing import Any

import numpy as np

from senseir.arrays import Bools, Bytes
from senseir.formats.document import Document
from senseir.indexing.merge_policy import segments_to_merge
from senseir.indexing.resources import Resources
from senseir.indexing.segments.writing import stage, write_segments
from senseir.storage.array_file import ArrayFile, json_arrays
from senseir.storage.drift import stemmer_fingerprint
from senseir.storage.manifest import SegmentEntry, read_manifest
from senseir.storage.snapshot import Snapshot
from senseir.storage.transaction import Transaction, transaction
from senseir.text.strings import pack

_MOST_MERGES = 12  # in one commit; a cascade through every tier takes fewer


class Revision:
    """`snapshot` shows the index with the changes so far. Nobody else sees them before the commit."""

    def __init__(self, change: Transaction, snapshot: Snapshot, resources: Resources) -> None:
        self._change, self._resources = change, resources
        self.snapshot = snapshot
        self.notes: list[str] = []
        self._earlier_files = snapshot.manifest.files()

    def _update(self, **changes: Any) -> None:
        self.snapshot = Snapshot(
            self.snapshot.folder, replace(self.snapshot.manifest, **changes), self.snapshot
        )

    def _write(self, documents: Iterable[Document]) -> tuple[SegmentEntry, ...]:
        staged = stage(self._change, self.snapshot.analyzer, documents, self._resources)
        return write_segments(self._change, self.snapshot.model, staged, self._resources)

    def _keep(self, remaining: Iterable[Bools]) -> int:
        """Given each segment's documents that stay, return how many go."""
        entries = []
        for segment, live in zip(self.snapshot.segments, remaining, strict=True):
            if np.count_nonzero(live) == segment.document_count:
                entries.append(segment.entry)
            elif live.any():
                deleted = {"documents": np.flatnonzero(~live).astype(np.uint16)}
                entries.append(replace(segment.entry, deleted=self._change.write("deleted", deleted)))
        before = self.snapshot.document_count
        self._update(segments=tuple(entries))
        return before - self.snapshot.document_count

    def _delete(self, packed_ids: Iterable[Bytes]) -> int:
        segments = self.snapshot.segments
        remaining = [segment.live.copy() for segment in segments]
        for packed in packed_ids:
            for segment, live in zip(segments, remaining, strict=True):
                numbers = segment.find(packed)
                live[numbers[numbers >= 0]] = False
        return self._keep(remaining)

    def delete(self, ids: Iterable[str | int] | str) -> int:
        """Return how many of the ids were there."""
        names = [ids] if isinstance(ids, str) else map(str, ids)
        return self._delete([pack(name for name in names if "\0" not in name)])

    def delete_owned(self, origins: Sequence[int], among: Container[str]) -> int:
        """Delete the documents that some files own, in the segments of these names."""
        wanted = np.array(origins, np.uint64)
        return self._keep(
            segment.live & ~np.isin(segment.segment.origins, wanted)
            if segment.entry.file in among and len(segment.segment.origins) and origins
            else segment.live
            for segment in self.snapshot.segments
        )

    def add(self, documents: Iterable[Document]) -> tuple[int, int]:
        """Return how many documents were given, and how many of those replaced one with the same id."""
        entries = self._write(documents)
        replaced = self._delete(
            ArrayFile(self.snapshot.folder / entry.file)["ids.packed"] for entry in entries
        )
        kept = self.snapshot
        self._update(segments=kept.manifest.segments + entries)
        self._update(added_words=kept.manifest.added_words + self.snapshot.word_count - kept.word_count)
        return self.snapshot.document_count - kept.document_count, replaced

    def set_note(self, purpose: str, value: Any) -> None:
        self._update(
            notes=self.snapshot.manifest.notes | {purpose: self._change.write("notes", json_arrays(value))}
        )

    def merge(self, entries: Sequence[SegmentEntry] | None = None) -> None:
        """Index these segments, or all, again without their dead. The frozen model gives the same senses."""
        entries = self.snapshot.manifest.segments if entries is None else entries
        merged = [segment for segment in self.snapshot.segments if segment.entry in entries]
        written = self._write(document for segment in merged for document in segment.documents())
        self._update(segments=(*(e for e in self.snapshot.manifest.segments if e not in entries), *written))

    def retrain(self) -> None:
        from senseir.indexing.pipeline import index_all  # imports scipy, which add has no use for
        from senseir.indexing.recipe import Recipe

        old = self.snapshot
        manifest = index_all(
            self._change, old.manifest, old.documents(), Recipe.of(old), self._resources, old, self.notes
        )
        self.snapshot = Snapshot(old.folder, manifest, old)

    def _has_outgrown_provisional_senses(self) -> bool:
        manifest = self.snapshot.manifest
        growth = 1 if manifest.model else 0.25
        return (
            manifest.senses is not None
            and manifest.provisional
            and manifest.added_words > growth * manifest.trained_words
        )

    def tidy(self) -> None:
        if self._has_outgrown_provisional_senses():
            self.retrain()
        self._update(stemmer=stemmer_fingerprint(self.snapshot.analyzer))
        batch_bytes = self._resources.batch_bytes
        for _ in range(_MOST_MERGES):
            if not (merged := segments_to_merge(self.snapshot.segments, self._earlier_files, batch_bytes)):
                break
            self.merge([segment.entry for segment in merged])


@contextmanager
def revise(known: Snapshot, resources: Resources) -> Iterator[Revision]:
    """Start from the latest commit, whoever made it, and commit once at the end if anything changed."""
    read_manifest(known.folder)  # without one, a transaction would make the folder, or clear it
    with transaction(known.folder) as change:
        latest = Snapshot.open(known.folder, known)
        revision = Revision(change, latest, resources)
        yield revision
        if revision.snapshot.manifest != latest.manifest:
            revision.tidy()
            change.commit(revision.snapshot.manifest)
