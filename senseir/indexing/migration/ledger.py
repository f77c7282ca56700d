"""Migrating the ledger, and moving deleted ids into the history.

Format 1 stored only how many documents each file gave, and format 2 listed deleted records as "withheld".
"""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np

from senseir.formats.document import Document
from senseir.formats.records.options import ReadOptions
from senseir.formats.sources.reading import read_file
from senseir.indexing.migration.earlier_ids import EarlierIds
from senseir.indexing.segments.duplicates import Version
from senseir.indexing.sync.history import HISTORY, History, known_versions, stored_documents
from senseir.indexing.sync.ledger import LEDGER, Ledger, digest_of, origin_of
from senseir.indexing.sync.scan import ReadPolicy
from senseir.storage.array_file import ArrayFile, json_arrays
from senseir.storage.manifest import Manifest
from senseir.storage.segment.reader import Segment, reading
from senseir.storage.snapshot import Snapshot
from senseir.storage.transaction import Transaction

_WITHHELD, _NUMBERED_TABLE = "withheld", "numbered_table"
_TOP_FOLDER = re.compile(r"(?:\.\./)*(?:[^/]+/)?")


def upgrade_ledger(change: Transaction, manifest: Manifest, notes: list[str]) -> Manifest:
    metadata = {
        key: name for key, name in manifest.metadata.items() if key not in (_WITHHELD, _NUMBERED_TABLE)
    }
    counts: dict[str, int] = {}
    if LEDGER in metadata:
        with reading(file := ArrayFile(change.folder / metadata[LEDGER])):
            stored, counts = _without_counts(file.json())
        metadata[LEDGER] = change.write("notes", json_arrays(stored))
    snapshot = Snapshot(change.folder, replace(manifest, model=None, metadata=metadata))
    history, deletions = History(is_migrated=True), Counter[int]()
    if _WITHHELD in manifest.metadata:
        with reading(file := ArrayFile(change.folder / manifest.metadata[_WITHHELD])):
            deletions = _take_withheld(snapshot, history, *file.json())
    ledger = Ledger.of(snapshot)
    if not Path(ledger.base or "").exists():
        ledger.base = str(snapshot.folder / (ledger.base_from_index or ""))
    segments = [live for live in snapshot.segments if counts and len(live.segment.origins)]
    owned = Counter(origin for live in segments for origin in live.segment.origins[live.live].tolist())
    for name in ledger.files:
        origin, is_certain = origin_of(name), True
        if owned[origin] < counts.get(name, 0):
            is_certain = _find_deletions(snapshot, ledger, history, name, counts[name])
        elif deletions[origin]:
            is_certain = _carry_deletions(snapshot, ledger, history, name, deletions[origin])
        if not is_certain:
            notes.append(
                f"{ledger.path_of(name)} is missing, edited or now read differently, so adding it may "
                "restore documents that were deleted."
            )
    return replace(manifest, metadata=metadata | {HISTORY: change.write("notes", history.to_arrays())})


def _take_withheld(
    snapshot: Snapshot, history: History, hidden: dict[str, Any], deleted: dict[str, Any]
) -> Counter[int]:
    """Copy format 2's superseded (`hidden`) and deleted records into the history.

    Each maps an id to rows of an origin and a digest. Return the number of deleted records by origin.
    """
    for key, rows in deleted.items():  # the keys are the ids' 128-bit hashes
        history.set_key(int(key[:16], 16), [Version(origin, digest, 0) for origin, digest in rows], True)
    replacements = {
        old.id: [Version.of(old)] for old in stored_documents(snapshot.segments, hidden) if not old.origin
    }
    for name, rows in hidden.items():
        versions = [Version(origin, digest, 0) for origin, digest in rows]
        history.set(name, [*history.get(name)[0], *versions, *replacements.get(name, ())], False)
    return Counter(origin for rows in deleted.values() for origin, _ in rows)


def _without_counts(stored: dict[str, Any]) -> tuple[dict[str, Any], dict[str, int]]:
    """Return the ledger in today's form, and how many documents release 0.1.0 had from each file."""
    counts = {name: int(count) for name, row in stored["files"].items() if (count := row.pop(3))}
    if stored["base"] == "None":  # its only files were named XML files, whose ids are absolute paths
        stored["base"] = stored["base_from_index"] = ""
    tops = {top[0]: dict[str, Any]() for name in stored["files"] if (top := _TOP_FOLDER.match(name))}
    stored.setdefault("sources", tops)
    for prefix, options in stored.pop("folders").items():
        stored["sources"].setdefault(prefix, {})["options"] = options
    return stored, counts


def _reread(snapshot: Snapshot, ledger: Ledger, history: History, name: str) -> Iterator[Document]:
    """Yield a known file's records with the ids and origins that an add would give them."""
    options = ReadOptions(**ledger.setting("options", name) or {}, skip_bad=True)
    file, policy = ledger.source_file(name), ReadPolicy(options, ledger.setting("repeated_ids", name), "")
    earlier = EarlierIds(snapshot, history, [origin_of(name)], partial(policy.prefix, file))
    return policy.with_origins(file, earlier.restore(read_file(file, options)))


def _owned_numbers(snapshot: Snapshot, name: str) -> Iterator[tuple[Segment, list[int]]]:
    for live in (live for live in snapshot.segments if len(live.segment.origins)):
        yield live.segment, np.flatnonzero(live.live & (live.segment.origins == origin_of(name))).tolist()


def _find_deletions(snapshot: Snapshot, ledger: Ledger, history: History, name: str, count: int) -> bool:
    """Find which of a file's first records were deleted or replaced. Return False if that cannot be told."""
    given = {one.id: Version.of(one) for one in islice(_reread(snapshot, ledger, history, name), count)}
    stored = {old.id: old.origin for old in stored_documents(snapshot.segments, given)}
    owned = sum(len(numbers) for _, numbers in _owned_numbers(snapshot, name))
    # The file may have grown, but its first records must still be those that it gave.
    if len(given) < count or list(stored.values()).count(origin_of(name)) < owned:
        return False
    for document_id, version in given.items():
        if stored.get(document_id) != version.origin:
            history.set(document_id, [version, *history.get(document_id)[0]], document_id not in stored)
    return True


def _carry_deletions(snapshot: Snapshot, ledger: Ledger, history: History, name: str, count: int) -> bool:
    """Mark as deleted again the records whose content ids changed because today's reader reads more.

    A record whose id the index does not know was either deleted or is stored under its old id. Its title
    shows which. Return False if the titles are ambiguous.
    """
    given = {one.id: (one.title, Version.of(one)) for one in _reread(snapshot, ledger, history, name)}
    known = known_versions(snapshot.segments, history, list(given))
    if sum(history.get(document_id)[1] for document_id in known) >= count:
        return True
    if digest_of(ledger.path_of(name)) != ledger.files[name].digest:
        return False
    owned = (old for segment, numbers in _owned_numbers(snapshot, name) for old in segment.read(numbers))
    changed = Counter(old.title for old in owned if old.id not in given)
    unknown = {document_id: given[document_id] for document_id in given.keys() - known.keys()}
    titles = Counter(title for title, _ in unknown.values())
    if any(titles[title] != number for title, number in changed.items()):
        return False
    for document_id, (title, version) in unknown.items():
        if title not in changed:
            history.set(document_id, [version], True)
    return True
