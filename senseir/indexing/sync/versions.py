"""Choosing the record that the index holds for an id that is repeated, or was deleted."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from itertools import compress

import numpy as np

from senseir.arrays import Bools, Hashes
from senseir.errors import DataError
from senseir.indexing.segments.duplicates import StagedDocuments, StagedRecord, Version
from senseir.indexing.sync.history import History, stored_documents
from senseir.storage.segment.reader import LiveSegment
from senseir.text.strings import StringTable, unpack


@dataclass
class Versions:
    """Resolves the ids of one commit.

    An id has one version for each file that holds it, in the order in which the index first saw them. The
    last version is indexed, unless the id is deleted. Versions that differ are refused, unless the newest may
    win or the user named the file. Files are identified by origin. A version with origin 0 is *unowned*: it
    came from Python or from a named file of records, and cannot be read again.
    """

    history: History = field(default_factory=History)
    newest_wins: Callable[[int], bool] = lambda origin: False
    name_of: Callable[[int], str] | None = None  # None if the documents come from Python
    are_numbered: bool = False  # the ids are line numbers, which an overwritten file uses again
    mirrored: set[int] = field(default_factory=set)  # re-read or removed files, whose documents are deleted
    missing: set[int] = field(default_factory=set)  # those of the mirrored files that no longer exist
    named: set[int] = field(default_factory=set)  # files that the user named, which replace by id

    def __post_init__(self) -> None:
        self.overridden: Counter[tuple[str, int]] = Counter()  # replacements, by new source and old origin
        self.kept_out: Counter[int] = Counter()  # deleted records, by origin
        self.to_reread: dict[int, set[str]] = {}  # by origin, the ids whose winner must be read again

    def losers(self, segments: list[LiveSegment], staged: StagedDocuments) -> list[StagedRecord]:
        """Return the staged records that must not enter the index, and bring the history up to date."""
        by_id: dict[str, list[StagedRecord]] = {}
        # If a document is about to be deleted, an older version in another file may take its place.
        for live in segments if self.history and self.mirrored else ():
            names = live.segment.ids.strings(np.flatnonzero(live.live & ~self.survivors(live)))
            by_id |= {name: [] for name in compress(names, self.history.knows(names))}
        select = partial(self._needs_choice, segments) if segments or self.history else None
        for record in staged.records(select):
            by_id.setdefault(record.id, []).append(record)
        stored = {old.id: Version.of(old) for old in stored_documents(segments, by_id)}
        losers = []
        for name, records in by_id.items():
            winner = self._choose(name, self._last_of_each_file(records), stored.get(name))
            losers += [record for record in records if record is not winner]
        self.history.drop_versions(self.mirrored, self.missing)
        return losers

    def survivors(self, live: LiveSegment) -> Bools:
        """Mark a segment's live documents, except those whose file was read again or removed."""
        origins = live.segment.origins
        return live.live & ~self._is_mirrored(origins) if len(origins) else live.live

    def _is_mirrored(self, origins: Hashes) -> Bools:
        return np.isin(origins, np.fromiter(self.mirrored, np.uint64))

    def _is_named(self, origin: int) -> bool:
        return not origin or origin in self.named

    def _needs_choice(self, segments: list[LiveSegment], ids: StringTable, origins: Hashes) -> Bools:
        """Mark the ids that have a history or another owner. Any other record simply replaces by id."""
        marked = self.history.knows(unpack(ids.packed)) if self.history else np.zeros(ids.size, np.bool_)
        for live in segments:
            numbers = live.find(ids.packed)
            found = np.flatnonzero(numbers >= 0)
            owners = live.segment.origins[numbers[found]] if len(live.segment.origins) else origins[found] * 0
            marked[found] |= ((owners != origins[found]) | self.are_numbered) & ~self._is_mirrored(owners)
        return marked

    def _last_of_each_file(self, records: list[StagedRecord]) -> list[StagedRecord]:
        """Return one record from each file, or refuse different records within a file."""
        last: dict[int | str, StagedRecord] = {}
        for record in records:
            if earlier := last.pop(record.version.origin or record.source, None):
                self._require_agreement(record, earlier.version, f"at {earlier.place}")
            last[record.version.origin or record.source] = record
        return list(last.values())

    def _choose(self, name: str, records: list[StagedRecord], stored: Version | None) -> StagedRecord | None:
        """Return the one of an id's records that enters the index, if any does."""
        earlier, is_deleted = self.history.get(name)
        earlier = [*earlier, stored] if stored and stored not in earlier else earlier
        origins = [record.version.origin for record in records]
        if is_deleted and not stored and not any(map(self._is_named, origins)):
            self.kept_out.update(origins)
            others = [version for version in earlier if version.origin not in origins]
            self.history.set(name, [*others, *(record.version for record in records)], True)
            return None
        order = self._ordered(earlier, records)
        available = {stored: None} | {record.version: record for record in records}
        indexed = next((version for version in reversed(order) if version in available), None)
        if order and indexed != order[-1]:
            self.to_reread.setdefault(order[-1].origin, set()).add(name)
        self.history.set(name, [] if order == [indexed] else order, False)
        return available.get(indexed)

    def _ordered(self, earlier: list[Version], records: list[StagedRecord]) -> list[Version]:
        """Return the id's versions after this commit, oldest first, or refuse a conflict."""
        staged_origins = {record.version.origin for record in records} - {0}
        outdated = [old for old in earlier if old.origin in staged_origins or old.origin in self.mirrored]
        successors = _successors(outdated, [r for r in records if not self._is_named(r.version.origin)])
        new = [record for record in records if record not in successors.values()]
        if not new and earlier and not earlier[-1].origin:
            # An unowned replacement keeps a missing file's version, so it still wins if the file returns.
            outdated = [old for old in outdated if old.origin not in self.missing]
        order = [
            successors[old].version if old in successors else old
            for old in earlier
            if old in successors or old not in outdated
        ]
        for record in new:
            self._require_agreement(record, new[0].version, f"at {new[0].place}")
        for record in (*new, *(r for old, r in successors.items() if r.version.digest != old.digest)):
            self._require_right_to_replace(record, order, earlier)
        # An unowned version cannot be read again, so it is dropped once it is replaced.
        return [version for version in order if version.origin or not new] + [r.version for r in new]

    def _require_right_to_replace(
        self, record: StagedRecord, order: list[Version], earlier: list[Version]
    ) -> None:
        """Raise DataError if a new or edited record conflicts with a version from elsewhere."""
        version = record.version
        unowned = next((old for old in order if not old.origin), version)
        is_renumbered = self.are_numbered and not version.origin and unowned.text_hash != version.text_hash
        if is_renumbered and not self.newest_wins(0):
            raise DataError(
                f"{record.place}: another record had this line, and so the id {record.id!r}. To keep both, "
                "drop --number-records. To replace it, pass --repeated-ids newest."
            )
        if not (others := [old for old in order if old.origin != version.origin]):
            return
        old = others[-1]
        if self._is_named(version.origin):
            self.overridden[record.source, old.origin] += bool(old.origin) and old.digest != version.digest
        elif old.origin and self.name_of:
            self._require_agreement(record, old, f"in {self.name_of(old.origin)}")
        # A file may replace an unowned version only if it already held the id.
        elif old.text_hash != version.text_hash and all(v.origin != version.origin for v in earlier):
            remedy = " To replace that document, name this file as a source."
            self._require_agreement(record, old, "by a document that was added by name", remedy)

    def _require_agreement(self, record: StagedRecord, other: Version, where: str, more: str = "") -> None:
        if record.version.digest == other.digest or self.newest_wins(record.version.origin):
            return
        remedy = "Give each document its own id; to replace a document, add it afterwards."
        if self.name_of:
            remedy = (
                "Give each document its own id. Or pass --repeated-ids prefix to start each id with its "
                "file's name, or --repeated-ids newest to keep the last version (in Python, repeated_ids= "
                "of Files)."
            )
        raise DataError(f"{record.place}: the id {record.id!r} was already used {where}. {remedy}{more}")


def _successors(outdated: list[Version], records: list[StagedRecord]) -> dict[Version, StagedRecord]:
    """Pair old versions with the staged records that inherit their positions, and so do not count as newer.

    A record inherits if its title and text are unchanged, or else if it has only moved to another file.
    """
    pairs: dict[Version, StagedRecord] = {}
    for is_same in (_is_unedited, lambda old, new: old.digest == new.digest):
        for record in records:
            free = [old for old in outdated if old not in pairs and is_same(old, record.version)]
            if free and record not in pairs.values():
                pairs[free[-1]] = record
    return pairs


def _is_unedited(old: Version, new: Version) -> bool:
    return old.origin == new.origin and (old.text_hash == new.text_hash or old.digest == new.digest)
