"""Uncommitted changes to an index's segments and metadata files."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from itertools import compress
from typing import Any

import numpy as np
import orjson

from senseir.arrays import Arrays, Bools, Bytes
from senseir.formats.document import Document
from senseir.indexing.resources import Resources
from senseir.indexing.segments.duplicates import StagedDocuments, Version
from senseir.indexing.segments.staging import Staged
from senseir.indexing.segments.writing import stage, write_segments
from senseir.indexing.sync.files import Changes
from senseir.indexing.sync.history import HISTORY, History, stored_documents
from senseir.indexing.sync.versions import Versions
from senseir.storage.array_file import ArrayFile, json_arrays
from senseir.storage.manifest import SegmentEntry
from senseir.storage.segment.retagging import Retagging
from senseir.storage.snapshot import Snapshot
from senseir.storage.transaction import Transaction
from senseir.text.strings import pack


class Draft:
    """`snapshot` shows the index with the changes so far. Nobody else sees them before the commit."""

    def __init__(self, change: Transaction, snapshot: Snapshot, resources: Resources) -> None:
        self._change, self._resources = change, resources
        self.snapshot = snapshot

    def _update(self, **changes: Any) -> None:
        self.snapshot = Snapshot(
            self.snapshot.folder, replace(self.snapshot.manifest, **changes), self.snapshot
        )

    def set_metadata(self, purpose: str, value: Any) -> None:
        if orjson.dumps(value) != orjson.dumps(self.snapshot.metadata(purpose)):
            self.set_file(purpose, json_arrays(value))

    def set_file(self, purpose: str, arrays: Arrays | None) -> None:
        """Replace the metadata file that the manifest lists under `purpose`, or with None remove it."""
        others = {own: name for own, name in self.snapshot.manifest.metadata.items() if own != purpose}
        self._update(metadata=others | ({purpose: self._change.write("notes", arrays)} if arrays else {}))

    def _set_history(self, history: History) -> None:
        arrays, stored = history.to_arrays(), History.of(self.snapshot).to_arrays()
        if not all(np.array_equal(arrays[name], stored[name]) for name in arrays):
            self.set_file(HISTORY, arrays)

    def stage(self, documents: Iterable[Document]) -> list[Staged]:
        return stage(self._change, self.snapshot.analyzer, documents, self._resources)

    def _write(self, staged: list[Staged]) -> tuple[SegmentEntry, ...]:
        return write_segments(self._change, self.snapshot.model, staged, self._resources)

    def _set_live(self, remaining: Iterable[Bools]) -> int:
        """Set each segment's mask of live documents, and return how many documents that deletes."""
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

    def _remove(self, packed_ids: Iterable[Bytes]) -> int:
        segments = self.snapshot.segments
        remaining = [segment.live.copy() for segment in segments]
        for packed in packed_ids:
            for segment, live in zip(segments, remaining, strict=True):
                numbers = segment.find(packed)
                live[numbers[numbers >= 0]] = False
        return self._set_live(remaining)

    def remove(self, ids: list[str]) -> int:
        """Delete documents, with tombstones so that a sync does not bring them back. Return how many."""
        history, packed = History.of(self.snapshot), pack(ids)
        for live in self.snapshot.segments:
            present = list(compress(ids, live.find(packed) >= 0))
            if not (len(live.segment.origins) or history.is_migrated):
                history.delete(present)
                continue
            for document in stored_documents([live], present):
                versions = [*history.get(document.id)[0], Version.of(document)]
                history.set(document.id, list(dict.fromkeys(versions)), True)
        self._set_history(history)
        return self._remove([packed])

    def add_staged(self, staged: list[Staged], versions: Versions) -> Changes:
        """Write the staged documents that `versions` chooses, and delete what their files no longer hold."""
        documents = StagedDocuments(self._change, staged, self._resources)
        losers = versions.losers(self.snapshot.segments, documents)
        entries = self._write(documents.without(losers, self.snapshot.analyzer))
        replaced = self._remove(
            ArrayFile(self.snapshot.folder / entry.file)["ids.packed"] for entry in entries
        )
        deleted = self._set_live(versions.survivors(live) for live in self.snapshot.segments)
        kept = self.snapshot
        self._update(segments=kept.manifest.segments + entries)
        self._update(added_words=kept.manifest.added_words + self.snapshot.word_count - kept.word_count)
        self._set_history(versions.history)
        return Changes(self.snapshot.document_count - kept.document_count - replaced, replaced, deleted)

    def retag(self, changes: Mapping[int, Retagging]) -> None:
        """Store changed clusters in a small file beside each segment. The keys are segments' positions."""
        entries = list(self.snapshot.manifest.segments)
        for place, rows in changes.items():
            if earlier := entries[place].retagged:
                rows = Retagging.from_arrays(self.snapshot.files[earlier]).followed_by(rows)
            entries[place] = replace(entries[place], retagged=self._change.write("retagged", rows._asdict()))
        self._update(segments=tuple(entries))

    def merge(self, entries: Sequence[SegmentEntry] | None = None) -> None:
        """Reindex the live documents of these segments, or of all. The frozen model gives the same senses."""
        entries = self.snapshot.manifest.segments if entries is None else entries
        merged = [segment for segment in self.snapshot.segments if segment.entry in entries]
        written = self._write(self.stage(document for segment in merged for document in segment.documents()))
        self._update(segments=(*(e for e in self.snapshot.manifest.segments if e not in entries), *written))
