"""One immutable file of documents, and which of them have been deleted since."""

import struct
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from senseir.arrays import Arrays, Bools, Bytes, Hashes, Longs
from senseir.formats.document import Document
from senseir.storage.array_file import ArrayFile, damaged
from senseir.storage.manifest import SegmentEntry
from senseir.storage.segment.columns import Column, Columns
from senseir.storage.segment.document_store import DocumentStore
from senseir.storage.segment.postings import MAX_DOCUMENTS, Postings, addresses, read_postings
from senseir.storage.segment.spellings import Spellings
from senseir.text.strings import StringTable

DESCRIPTION = "description."


@contextmanager
def reading(file: ArrayFile) -> Iterator[None]:
    """Report contents that match their checksums but make no sense."""
    try:
        yield
    except (ValueError, TypeError, LookupError, AttributeError, OverflowError, struct.error) as error:
        raise damaged(file.path, f"it is not laid out as senseir writes it ({error})") from error


class Segment:
    """Each part is checked and read when it is first needed."""

    def __init__(self, file: ArrayFile) -> None:
        self.file = file

    @cached_property
    def ids(self) -> StringTable:
        with reading(self.file):
            ids = StringTable.from_arrays(self.file, "ids")
            if not 0 < ids.size <= MAX_DOCUMENTS:
                raise ValueError("it has too few or too many documents")
            if (
                len(ids.packed) - np.count_nonzero(ids.packed) != ids.size
                or ids.packed[ids.offsets[1:] - 1].any()
            ):
                raise ValueError("its ids are inconsistent")
            return ids

    @cached_property
    def origins(self) -> Hashes:
        """By document, what stands for the file that owns it. Empty if no file owns any."""
        with reading(self.file):
            origins = self.file.get("ids.origins", np.zeros(0, np.uint64))
            if origins.dtype != np.uint64 or origins.shape not in ((0,), (self.ids.size,)):
                raise ValueError("its origins are inconsistent")
            return origins

    @cached_property
    def stored_bytes(self) -> int:
        """The size of the batch that it was made from, as staging counts it."""
        with reading(self.file):
            titles, texts, fields = map(int, self.file.get("text.bytes", (0, self.file.size, 0)))
            return len(self.ids.packed) + titles + texts + 4 * fields

    @cached_property
    def terms(self) -> StringTable:
        with reading(self.file):
            return StringTable.from_arrays(self.file, "terms")

    @cached_property
    def lengths(self) -> Longs:
        with reading(self.file):
            lengths = self.file["lengths"]
            if lengths.shape != (self.ids.size,) or not 0 <= lengths.min() <= float(lengths.max()) < 2**32:
                raise ValueError("its lengths are inconsistent")
            return lengths.astype(np.int64)

    @cached_property
    def postings(self) -> Postings:
        _ = self.ids, self.terms  # checks the two tables among the postings' arrays
        with reading(self.file):
            return read_postings(self.file, self.file.unchecked("positions").size)

    @cached_property
    def addresses(self) -> list[int]:
        return addresses(self.postings)

    @cached_property
    def positions(self) -> Bytes:
        with reading(self.file):
            return self.file["positions"].reshape(-1).view(np.uint8)

    @cached_property
    def descriptions(self) -> Arrays:
        """What the sense model made of each document, a row each. Empty without a model."""
        names = [name for name in self.file if name.startswith(DESCRIPTION)]
        rows = {name.removeprefix(DESCRIPTION): self.file[name] for name in names}
        if any((array.dtype.kind, array.shape[:-1]) != ("u", (self.ids.size,)) for array in rows.values()):
            raise damaged(self.file.path, "its descriptions are not one row for each document")
        return rows

    @cached_property
    def spellings(self) -> Spellings:
        with reading(self.file):
            return Spellings(self.file)

    @cached_property
    def _store(self) -> DocumentStore:
        return DocumentStore(self.file)

    @cached_property
    def _columns(self) -> Columns:
        with reading(self.file):
            return Columns(self.file, self.ids.size)

    @property
    def field_names(self) -> list[str]:
        return list(self._columns.names)

    def column(self, name: str) -> Column:
        with reading(self.file):
            return self._columns[name]

    def read(self, numbers: Sequence[int]) -> Iterator[Document]:
        with reading(self.file):
            for number, (title, text, fields) in zip(numbers, self._store.read(numbers), strict=True):
                origin = int(self.origins[number]) if len(self.origins) else 0
                yield Document(self.ids.string(number), title, text, fields, origin=origin)


@dataclass(frozen=True)
class LiveSegment:
    """A segment as one commit sees it."""

    entry: SegmentEntry
    segment: Segment
    live: Bools  # by document

    @cached_property
    def document_count(self) -> int:
        return int(np.count_nonzero(self.live))

    @cached_property
    def word_count(self) -> int:
        return int(self.segment.lengths.sum(where=self.live))

    def find(self, packed_ids: Bytes) -> Longs:
        """Return each id's document number, or -1 if it is absent or deleted."""
        numbers = self.segment.ids.find(packed_ids).astype(np.int64)
        return np.where(self.live[numbers], numbers, -1)

    def documents(self) -> Iterator[Document]:
        return self.segment.read(np.flatnonzero(self.live).tolist())
