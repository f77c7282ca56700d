"""Which record the index holds for an id that stands twice, or that was deleted."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from functools import partial
from itertools import compress

import numpy as np

from senseir.arrays import Bools, Hashes
from senseir.errors import DataError
from senseir.formats.document import Document
from senseir.indexing.segments.duplicates import StagedDocuments, StagedRecord, Version
from senseir.indexing.sync.history import History
from senseir.storage.segment.reader import LiveSegment
from senseir.text.strings import StringTable, pack, unpack


@dataclass
class Versions:
    """Of an id's versions, the one that the index met last stands, unless the id is deleted.

    Two that differ are refused, unless the newest may win or the newer one was named. Each file is given by
    its origin, and the defaults describe documents that come from no file.
    """

    history: History = field(default_factory=History)
    newest_wins: Callable[[int], bool] = lambda origin: False
    name_of: Callable[[int], str] | None = None
    mirrored: set[int] = field(default_factory=set)  # read whole, or gone: what they do not give is deleted
    named: set[int] = field(default_factory=set)  # by the user: they replace whatever has their ids

    def __post_init__(self) -> None:
        self.overridden: Counter[tuple[str, int]] = Counter()  # by a named source, and by the loser's origin
        self.kept_out: Counter[int] = Counter()  # deleted records, by origin
        self.uncovered: dict[int, set[str]] = {}  # by origin, the ids that a file now wins but has not given

    def losers(self, segments: list[LiveSegment], staged: StagedDocuments) -> list[StagedRecord]:
        """Return the staged records that must not enter the index, and bring the history up to date."""
        by_id: dict[str, list[StagedRecord]] = {}
        for live in segments if self.history and self.mirrored else ():
            names = live.segment.ids.strings(np.flatnonzero(live.live & ~self.still_held(live)))
            by_id |= {name: [] for name in compress(names, self.history.knows(names))}
        for record in staged.records(
            partial(self._contested, segments) if segments or self.history else None
        ):
            by_id.setdefault(record.id, []).append(record)
        standing = {old.id: Version.of(old) for old in stored_documents(segments, by_id)}
        losers = []
        for name, records in by_id.items():
            winner = self._choose(name, self._last_of_each_file(records), standing.get(name))
            losers += [record for record in records if record is not winner]
        self.history.release(self.mirrored)
        return losers

    def still_held(self, live: LiveSegment) -> Bools:
        """Mark a segment's documents that stay even if no file gives them again."""
        origins = live.segment.origins
        return live.live & ~self._is_mirrored(origins) if len(origins) else live.live

    def _is_mirrored(self, origins: Hashes) -> Bools:
        return np.isin(origins, np.fromiter(self.mirrored, np.uint64))

    def _is_named(self, origin: int) -> bool:
        return not origin or origin in self.named

    def _contested(self, segments: list[LiveSegment], ids: StringTable, origins: Hashes) -> Bools:
        """Mark the ids that have a history, or that another file has given and still holds."""
        marked = self.history.knows(unpack(ids.packed)) if self.history else np.zeros(ids.size, np.bool_)
        for live in segments:
            numbers = live.find(ids.packed)
            found = np.flatnonzero(numbers >= 0)
            owners = (
                live.segment.origins[numbers[found]] if len(live.segment.origins) else np.zeros(1, np.uint64)
            )
            marked[found] |= (owners != origins[found]) & ~self._is_mirrored(owners)
        return marked

    def _last_of_each_file(self, records: list[StagedRecord]) -> list[StagedRecord]:
        last: dict[int | str, StagedRecord] = {}
        for record in records:
            if earlier := last.pop(record.version.origin or record.source, None):
                self._require_agreement(record, earlier.version, f"at {earlier.place}")
            last[record.version.origin or record.source] = record
        return list(last.values())

    def _choose(
        self, name: str, records: list[StagedRecord], standing: Version | None
    ) -> StagedRecord | None:
        """Return the one of an id's records that enters the index, if any does."""
        earlier, is_deleted = self.history.get(name)
        earlier = [*earlier, standing] if standing and standing not in earlier else earlier
        origins = [record.version.origin for record in records]
        if is_deleted and not standing and not any(map(self._is_named, origins)):
            self.kept_out.update(origins)
            others = [version for version in earlier if version.origin not in origins]
            self.history.set(name, [*others, *(record.version for record in records)], True)
            return None
        order = self._ordered(earlier, records)
        at_hand = {standing: None} | {record.version: record for record in records}
        shown = next((version for version in reversed(order) if version in at_hand), None)
        if order and shown != order[-1]:
            self.uncovered.setdefault(order[-1].origin, set()).add(name)
        self.history.set(name, [] if order == [shown] else order, False)
        return at_hand.get(shown)

    def _ordered(self, earlier: list[Version], records: list[StagedRecord]) -> list[Version]:
        """Return the versions that now exist, oldest first.

        A record keeps its position if its wording is unchanged, or if it has only moved to another file.
        """
        given = {record.version.origin for record in records}
        ended = [v for v in earlier if v.origin and (v.origin in given or v.origin in self.mirrored)]
        heirs: dict[Version, StagedRecord] = {}
        for is_same in (_is_unedited, _has_same_content):
            for record in (r for r in records if not self._is_named(r.version.origin)):
                free = [old for old in ended if old not in heirs and is_same(old, record.version)]
                if free and record not in heirs.values():
                    heirs[free[-1]] = record
        order = [heirs[v].version if v in heirs else v for v in earlier if v in heirs or v not in ended]
        new = [record for record in records if record not in heirs.values()]
        for record in (
            *new,
            *(record for old, record in heirs.items() if record.version.digest != old.digest),
        ):
            if record in new:
                self._require_agreement(record, new[0].version, f"at {new[0].place}")
            self._require_right_to_replace(record, order, earlier)
        # A document that no file owns cannot be read again, so it is gone once it is replaced.
        return [version for version in order if version.origin or not new] + [r.version for r in new]

    def _require_right_to_replace(
        self, record: StagedRecord, order: list[Version], earlier: list[Version]
    ) -> None:
        version, name_of = record.version, self.name_of
        if not (others := [old for old in order if old.origin != version.origin]):
            return
        old = others[-1]
        if self._is_named(version.origin):
            self.overridden[record.source, old.origin] += bool(old.origin) and old.digest != version.digest
        elif old.origin and name_of:
            self._require_agreement(record, old, f"in {name_of(old.origin)}")
        # An edit to a file overrides a correction that was made by id.
        elif old.wording != version.wording and all(v.origin != version.origin for v in earlier):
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


def _is_unedited(old: Version, new: Version) -> bool:
    return old.origin == new.origin and (old.wording == new.wording or old.digest == new.digest)


def _has_same_content(old: Version, new: Version) -> bool:
    return old.digest == new.digest


def stored_documents(segments: Iterable[LiveSegment], ids: Iterable[str]) -> Iterator[Document]:
    """Yield the documents that the segments have under these ids."""
    packed = pack(ids)
    for live in segments if len(packed) else ():
        numbers = live.find(packed)
        yield from live.segment.read(np.unique(numbers[numbers >= 0]).tolist())
