"""Format 3 keeps deleted ids apart from the files that gave them, and no longer counts a file's documents."""

import re
from collections import Counter
from dataclasses import replace
from itertools import islice
from pathlib import Path
from typing import Any

from senseir.formats.records.options import ReadOptions
from senseir.formats.sources.reading import SourceFile, read_file
from senseir.indexing.segments.duplicates import Version
from senseir.indexing.sync.earlier_ids import EarlierIds
from senseir.indexing.sync.history import HISTORY, History
from senseir.indexing.sync.ledger import LEDGER, Ledger, origin_of
from senseir.indexing.sync.versions import stored_documents
from senseir.storage.array_file import ArrayFile, json_arrays
from senseir.storage.manifest import Manifest
from senseir.storage.segment.reader import reading
from senseir.storage.snapshot import Snapshot
from senseir.storage.transaction import Transaction

_WITHHELD, _NUMBERED_TABLE = "withheld", "numbered_table"
_TOP_FOLDER = re.compile(r"(?:\.\./)*(?:[^/]+/)?")


def upgrade_ledger(change: Transaction, manifest: Manifest, notes: list[str]) -> Manifest:
    if manifest.is_encoder:
        return manifest
    history = History(is_migrated=True)
    metadata = {
        key: name for key, name in manifest.metadata.items() if key not in (_WITHHELD, _NUMBERED_TABLE)
    }
    if _WITHHELD in manifest.metadata:
        with reading(file := ArrayFile(change.folder / manifest.metadata[_WITHHELD])):
            _take_withheld(history, *file.json())
    if LEDGER in metadata:
        with reading(file := ArrayFile(change.folder / metadata[LEDGER])):
            stored, counts = _without_counts(file.json())
        metadata[LEDGER] = change.write("notes", json_arrays(stored))
        if counts:
            snapshot = Snapshot(
                change.folder, replace(manifest, model=None, metadata={LEDGER: metadata[LEDGER]})
            )
            _find_deletions(snapshot, history, counts, notes)
    return replace(manifest, metadata=metadata | {HISTORY: change.write("notes", history.to_arrays())})


def _take_withheld(history: History, hidden: dict[str, Any], deleted: dict[str, Any]) -> None:
    """Each holds rows of an origin and a digest. The deleted ones are kept by their ids' 128-bit hashes."""
    for key, rows in deleted.items():
        history.set_key(int(key[:16], 16), [Version(origin, digest, 0) for origin, digest in rows], True)
    for name, rows in hidden.items():
        versions = [Version(origin, digest, 0) for origin, digest in rows]
        history.set(name, [*history.get(name)[0], *versions], False)


def _without_counts(stored: dict[str, Any]) -> tuple[dict[str, Any], dict[str, int]]:
    """Return the ledger in today's form, and how many documents release 0.1.0 had from each file."""
    counts = {name: int(count) for name, row in stored["files"].items() if (count := row.pop(3))}
    if stored["base"] == "None":  # its only files were named XML files, whose ids are absolute paths
        stored["base"] = stored["base_from_index"] = ""
    tops = {top[0]: dict[str, Any]() for name in stored["files"] if (top := _TOP_FOLDER.match(name))}
    return {"sources": tops} | stored, counts


def _find_deletions(snapshot: Snapshot, history: History, counts: dict[str, int], notes: list[str]) -> None:
    """Read the files that have fewer documents than they gave, to find those deleted or replaced since."""
    ledger = Ledger.of(snapshot)
    owned = Counter(
        origin
        for live in snapshot.segments
        if len(live.segment.origins)
        for origin in live.segment.origins[live.live].tolist()
    )
    if not Path(ledger.base or "").exists():
        ledger.base = str(snapshot.folder / (ledger.base_from_index or ""))
    for name, count in counts.items():
        if owned[origin := origin_of(name)] >= count:
            continue
        path = ledger.path_of(name)
        file = SourceFile(path, path, name, (0, 0), str(Path(path).parent))
        documents = read_file(file, ReadOptions(**ledger.options_for(name), skip_bad=True))
        first = islice(EarlierIds(snapshot, history, [origin]).restore(documents), count)
        given = {document.id: Version.of(document)._replace(origin=origin) for document in first}
        standing = {old.id: old.origin for old in stored_documents(snapshot.segments, given)}
        # The file may have grown, but its first records must still be those that it gave.
        if len(given) < count or list(standing.values()).count(origin) < owned[origin]:
            notes.append(
                f"{path} is missing or edited, so adding it may restore documents that were deleted."
            )
            continue
        for document_id, version in given.items():
            if standing.get(document_id) != origin:
                history.set(document_id, [version, *history.get(document_id)[0]], document_id not in standing)
