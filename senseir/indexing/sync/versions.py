"""The one rule for an id that stands twice, in a build and in an add."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field

import numpy as np

from senseir.arrays import Bools, Hashes
from senseir.errors import DataError
from senseir.indexing.segments.duplicates import StagedDocuments, StagedRecord, content_digest
from senseir.indexing.sync.withheld import Version, Withheld
from senseir.storage.segment.reader import LiveSegment
from senseir.text.strings import StringTable, pack, unpack


@dataclass(kw_only=True)
class Arrival:
    """What is known of the files behind some new documents. Each file is given by its origin.

    The defaults describe documents that come from no file.
    """

    superseded: set[int] = field(default_factory=set)  # read to the end, or gone: their earlier records go
    spared: dict[int, set[str]] = field(default_factory=dict)  # but for the ids in their bad records
    named: set[int] = field(default_factory=set)  # by the user: they replace whatever has their ids
    newest_wins: Callable[[int], bool] = lambda origin: False
    name_of: Callable[[int], str] | None = None
    overridden: Counter[tuple[str, int]] = field(default_factory=Counter)  # filled in: by source and by loser

    def still_holds(self, origin: int, document_id: str | None) -> bool:
        """Say whether a file counts as holding an earlier record that it has not given again."""
        if origin not in self.superseded:
            return True
        return origin in self.spared and (document_id is None or document_id in self.spared[origin])

    def is_named(self, origin: int) -> bool:
        return not origin or origin in self.named


def _version(record: StagedRecord) -> Version:
    return Version(record.origin, record.digest)


class Versions:
    """Chooses which version of each id the index holds, and notes the others in `withheld`.

    An id's versions are ordered by when the index first met them, and the newest stands. A file that is
    read again does not make its unchanged records newer. Two versions that differ are refused, unless the
    newest may win or the newer one was named to replace what the index has.
    """

    def __init__(self, segments: Iterable[LiveSegment], withheld: Withheld, arrival: Arrival) -> None:
        self._segments, self._withheld, self._arrival = list(segments), withheld, arrival
        self._superseded = np.fromiter(arrival.superseded, np.uint64)

    def losers(self, staged: StagedDocuments) -> list[StagedRecord]:
        """Return the staged records that must not enter the index."""
        by_id: dict[str, list[StagedRecord]] = {}
        for record in staged.records(self._contested if self._segments or self._withheld else None):
            by_id.setdefault(record.id, []).append(record)
        standing = dict(standing_versions(self._segments, by_id))
        earlier = {
            name: (self._withheld.hidden.get(name, []), self._withheld.deleted(name)) for name in by_id
        }
        self._withheld.keep(self._arrival.still_holds)
        losers = []
        for name, records in by_id.items():
            winner = self._choose(records, standing.get(name), *earlier[name])
            losers += [record for record in records if record is not winner]
        return losers

    def _contested(self, ids: StringTable, origins: Hashes) -> Bools:
        """Mark the ids that are withheld, or that the index has from another file which still holds them."""
        marked = np.zeros(ids.size, np.bool_)
        if self._withheld:
            marked[:] = [name in self._withheld for name in unpack(ids.packed)]
        for live in self._segments:
            numbers = live.find(ids.packed)
            found = np.flatnonzero(numbers >= 0)
            owners = live.segment.origins[numbers[found]] if len(live.segment.origins) else np.uint64(0)
            marked[found] |= (owners != origins[found]) & ~np.isin(owners, self._superseded)
        return marked

    def _last_of_each_file(self, records: list[StagedRecord]) -> list[StagedRecord]:
        last: dict[int | str, StagedRecord] = {}
        for record in records:
            if earlier := last.pop(record.origin or record.source, None):
                self._require_agreement(record, earlier.digest, f"at {earlier.place}")
            last[record.origin or record.source] = record
        return list(last.values())

    def _choose(
        self,
        records: list[StagedRecord],
        standing: Version | None,
        hidden: list[Version],
        deleted: list[Version],
    ) -> StagedRecord | None:
        """Return the one of an id's records that enters the index, if any does."""
        name, arrival, records = records[0].id, self._arrival, self._last_of_each_file(records)
        history, given = [*hidden, standing] if standing else hidden, {r.origin for r in records} - {0}
        # A version that its file has let go of leaves a place, which an equal record takes: that record is
        # unchanged, or has moved from another file.
        places = [
            None if v.origin in given or not arrival.still_holds(v.origin, name) else v for v in history
        ]
        kept_out = [version for version in self._withheld.deleted(name) if version.origin not in given]
        new = []
        for record in sorted(records, key=lambda record: _version(record) not in history):
            version = _version(record)
            free = [at for at, old in enumerate(history) if not places[at] and old.digest == record.digest]
            if arrival.is_named(record.origin):
                new.append(record)
            elif version not in history and any(old.digest == record.digest for old in deleted):
                kept_out.append(version)
            elif free:
                places[max(free, key=lambda at: history[at] == version)] = version
            else:
                new.append(record)
        order, new = list(filter(None, places)), [record for record in records if record in new]
        for record in new:
            self._require_agreement(record, new[0].digest, f"at {new[0].place}")
            if order:
                self._require_right_to_replace(record, order[-1], {v.origin for v in (*history, *deleted)})
        order += map(_version, new)
        winner = next((record for record in new[::-1] or records if [_version(record)] == order[-1:]), None)
        shown = _version(winner) if winner else standing
        self._withheld.hidden[name] = [version for version in order if version.origin and version != shown]
        self._withheld.set_deleted(name, kept_out)
        return winner

    def _require_right_to_replace(
        self, record: StagedRecord, old: Version, earlier_origins: set[int]
    ) -> None:
        name_of = self._arrival.name_of
        if self._arrival.is_named(record.origin):
            if old.origin and old.digest != record.digest:
                self._arrival.overridden[record.source, old.origin] += 1
        elif old.origin and name_of:
            self._require_agreement(record, old.digest, f"in {name_of(old.origin)}")
        elif record.origin not in earlier_origins:  # an edit to a file overrides a correction made by id
            remedy = " To replace that document, name this file as a source."
            self._require_agreement(record, old.digest, "by a document that was added by name", remedy)

    def _require_agreement(self, record: StagedRecord, digest: int, where: str, more: str = "") -> None:
        if record.digest == digest or self._arrival.newest_wins(record.origin):
            return
        remedy = "Give each document its own id; to replace a document, add it afterwards."
        if self._arrival.name_of:
            remedy = (
                "Give each document its own id. Or pass --repeated-ids prefix to start each id with its "
                "file's name, or --repeated-ids newest to keep the last version (in Python, repeated_ids= "
                "of Files)."
            )
        raise DataError(f"{record.place}: the id {record.id!r} was already used {where}. {remedy}{more}")


def standing_versions(segments: Iterable[LiveSegment], ids: Iterable[str]) -> Iterator[tuple[str, Version]]:
    """Yield each of these ids that the segments have, with its version."""
    packed = pack(ids)
    for live in segments if len(packed) else ():
        numbers = live.find(packed)
        for document in live.segment.read(np.unique(numbers[numbers >= 0]).tolist()):
            yield document.id, Version(document.origin, content_digest(document))
