"""An index as one commit left it. Later commits, in any process, do not change it."""

import gc
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any
from weakref import WeakValueDictionary

import numpy as np

from senseir.arrays import Bools, Longs, UInts
from senseir.errors import StorageError
from senseir.formats.document import Document
from senseir.storage.array_file import ArrayFile, damaged
from senseir.storage.drift import refuse_drift, stemmer_fingerprint
from senseir.storage.files import allow_open
from senseir.storage.manifest import MANIFEST, Manifest, SegmentEntry, read_manifest
from senseir.storage.segment.addresses import address_of, document_of, segment_of
from senseir.storage.segment.lookup import locate
from senseir.storage.segment.postings import addresses
from senseir.storage.segment.reader import LiveSegment, Segment, reading
from senseir.storage.segment.retagging import RetaggedSegment
from senseir.storage.sense_edits import EDITS
from senseir.storage.stored_model import StoredModel
from senseir.text.analyzer import Analyzer
from senseir.text.strings import pack

_MOST_RETIRED_FILES = 48
_MOST_RETIRED_BYTES = 256 << 20

_retired: WeakValueDictionary[Path, ArrayFile] = WeakValueDictionary()


def _retire(files: Iterable[ArrayFile]) -> None:
    """Track the files that a commit replaced, and collect garbage once too many of them are still mapped.

    An old snapshot's caches form reference cycles, which Python may not free for hours.
    """
    sizes = [file.size for reference in _retired.valuerefs() if (file := reference()) is not None]
    if len(sizes) > _MOST_RETIRED_FILES or sum(sizes) > _MOST_RETIRED_BYTES:
        _retired.clear()  # whatever outlives this collection is in use
        gc.collect()
    _retired.update({file.path: file for file in files})


_ALL, _NONE = np.zeros(0, np.bool_), np.zeros(0, np.uint16)


class Masks:
    """Which documents of each segment may match, as a table for kernels. None allows all."""

    def __init__(self, masks: list[Bools | None], list_excluded: bool = False) -> None:
        self.masks = masks
        self._arrays = [
            (_ALL, _NONE)
            if mask is None
            else (mask, np.flatnonzero(~mask).astype(np.uint16) if list_excluded else _NONE)
            for mask in masks
        ]
        self.table = np.array(list(map(addresses, self._arrays)), np.int64).reshape(len(masks), 4)


class Snapshot:
    """The segments, the model and the metadata that one manifest names."""

    def __init__(self, folder: Path, manifest: Manifest, earlier: "Snapshot | None" = None) -> None:
        self.folder, self.manifest = folder, manifest
        self._field_lengths: dict[str, tuple[int, int]] = {}
        allow_open(len(manifest.files()))
        # A file's name holds its checksum, so what an earlier snapshot mapped and checked can be reused.
        mapped = earlier.files if earlier else {}
        self.files: dict[str, ArrayFile] = {
            name: mapped.get(name) or ArrayFile(folder / name) for name in sorted(manifest.files())
        }
        known = {old.entry.file: old.segment for old in earlier.segments} if earlier else {}
        same = {old.entry: old for old in earlier.segments} if earlier else {}
        self.segments: list[LiveSegment] = [
            same.get(entry) or self._with_deletions(entry, self._retagged(entry, known.get(entry.file)))
            for entry in manifest.segments
        ]
        self.model: StoredModel | None = None
        if manifest.model:
            model = earlier.model if earlier and earlier.manifest.model == manifest.model else None
            edits = self.files.get(manifest.metadata.get(EDITS, ""))
            self.model = (model or StoredModel(self.files[manifest.model])).with_edits(edits)

    @classmethod
    def open(cls, folder: Path, earlier: "Snapshot | None" = None) -> "Snapshot":
        """Return the latest commit, which may be `earlier` itself."""
        manifest = read_manifest(folder)
        while not earlier or manifest != earlier.manifest:
            try:
                latest = cls(folder, manifest, earlier)
                old_files = earlier.files if earlier else {}
                _retire(old_files[name] for name in old_files.keys() - latest.files.keys())
                return latest
            except FileNotFoundError as error:
                tried, manifest = manifest, read_manifest(folder)  # a writer may have just replaced it
                if manifest == tried:
                    raise damaged(Path(error.filename), "it is missing") from None
            except OSError as error:
                raise StorageError(f"Cannot open the index in {folder}: {error}.") from error
        return earlier

    def _retagged(self, entry: SegmentEntry, known: Segment | None) -> Segment:
        plain = known.plain if isinstance(known, RetaggedSegment) else known
        plain = plain or Segment(self.files[entry.file])
        return RetaggedSegment(plain, self.files[entry.retagged]) if entry.retagged else plain

    def _with_deletions(self, entry: SegmentEntry, segment: Segment) -> LiveSegment:
        live = np.ones(segment.ids.size, np.bool_)
        if entry.deleted:
            with reading(self.files[entry.deleted]):
                deleted = self.files[entry.deleted]["documents"]
                if deleted.dtype != np.uint16:
                    raise ValueError("its documents are of the wrong type")
                live[deleted] = False
        return LiveSegment(entry, segment, live)

    @property
    def collection(self) -> "Snapshot":
        """The snapshot whose statistics are used. For a filtered view or outside documents, the index's."""
        return self

    @cached_property
    def analyzer(self) -> Analyzer:
        """The index's analyzer. Raises StorageError if the stemmer no longer gives the stored terms."""
        analyzer = self.analyzer_for_reindexing
        if self.manifest.stemmer not in ("", stemmer_fingerprint(analyzer)):
            refuse_drift(self.folder, (live.segment for live in self.segments), analyzer)
        return analyzer

    @cached_property
    def analyzer_for_reindexing(self) -> Analyzer:
        try:
            return Analyzer(**self.manifest.analyzer)
        except (TypeError, ValueError, AttributeError) as error:
            raise damaged(self.folder / MANIFEST, f"its analyzer is unknown ({error})") from error

    @cached_property
    def document_count(self) -> int:
        return sum(segment.document_count for segment in self.segments)

    @cached_property
    def word_count(self) -> int:
        return sum(segment.word_count for segment in self.segments)

    @cached_property
    def table(self) -> Longs:
        """All segments' postings, for postings_of()."""
        rows = [live.segment.table for live in self.segments]
        return np.concatenate(rows) if rows else np.zeros((0, 0), np.int64)

    @cached_property
    def token_table(self) -> Longs:
        """All segments' tokens, for tokens_of()."""
        words = self.model.lookup.size if self.model else 0
        for live in self.segments:
            if live.segment.highest_word >= words:
                raise damaged(live.segment.file.path, "its words are not those of the sense model")
        rows = [live.segment.token_table for live in self.segments]
        return np.concatenate(rows) if rows else np.zeros((0, 0), np.int64)

    def field_lengths(self, name: str) -> tuple[int, int]:
        """Return one field's words in all live documents, and those of them that plain queries search."""
        if name not in self._field_lengths:
            whole = searched = 0
            for live in self.segments:
                lengths, is_searched = live.segment.field_lengths(name)
                whole += int(lengths.sum(where=live.live))
                searched += int(lengths.sum(where=live.live & is_searched))
            self._field_lengths[name] = whole, searched
        return self._field_lengths[name]

    @cached_property
    def extras_table(self) -> Longs:
        """All segments' extra terms of forms, which Forms describes and checks."""
        rows = [addresses((live.segment.file["extras"],)) for live in self.segments if live.segment.forms]
        return np.array(rows, np.int64).reshape(-1, 2)

    @cached_property
    def text_fields(self) -> list[str]:
        """The fields that a query can name."""
        names = (name for live in self.segments for name in live.segment.text_fields)
        return list(dict.fromkeys(["title", "text", *names]))

    @cached_property
    def live(self) -> Masks:
        """The documents that are not deleted. The table also lists the deleted ones."""
        masks = [segment.live if segment.entry.deleted else None for segment in self.segments]
        return Masks(masks, list_excluded=True)

    def locate(self, terms: Sequence[str]) -> tuple[UInts, Longs]:
        """Return where each term's postings are in each segment, and its document frequency."""
        return locate(self.table, self.live.table, pack(terms), len(terms))

    def metadata(self, purpose: str, default: Any = None) -> Any:
        name = self.manifest.metadata.get(purpose)
        return self.files[name].json() if name else default

    def address_of(self, document_id: str) -> int | None:
        if "\0" not in document_id:
            packed = pack([document_id])
            for place, segment in enumerate(self.segments):
                if (number := int(segment.find(packed)[0])) >= 0:
                    return int(address_of(place, number))
        return None

    def document(self, address: int) -> Document:
        [document] = self.segments[segment_of(address)].segment.read([document_of(address)])
        return document

    def documents(self) -> Iterator[Document]:
        for segment in self.segments:
            yield from segment.documents()
