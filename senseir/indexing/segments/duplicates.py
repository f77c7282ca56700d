"""Finding repeated ids among the staged batches, and removing documents from them before they are written."""

from collections.abc import Callable, Container, Iterable, Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import orjson
from xxhash import xxh3_64_intdigest

from senseir.arrays import Bools, Hashes
from senseir.errors import place
from senseir.formats.document import Document
from senseir.formats.records.ids import is_content_id
from senseir.indexing.resources import Resources
from senseir.indexing.segments.staging import Staged
from senseir.indexing.segments.writing import stage, write_segments
from senseir.storage.array_file import ArrayFile
from senseir.storage.segment.reader import Segment
from senseir.storage.transaction import Transaction
from senseir.text.analyzer import Analyzer
from senseir.text.strings import StringTable

_KEYS_PER_PASS = 8_000_000
_SORTED = orjson.OPT_SORT_KEYS


def text_hash(document: Document) -> int:
    """Hash the title and text. Fields are left out, since a cell's type can change with other rows."""
    return xxh3_64_intdigest(orjson.dumps((document.title, document.text)))


class Version(NamedTuple):
    """One file's record for an id, as hashes."""

    origin: int  # of the file that owns the document, or 0 if none does
    digest: int  # of the title, text and fields
    text_hash: int

    @classmethod
    def of(cls, document: Document) -> "Version":
        if is_content_id(document.id):  # such records are equal, however their cells are typed
            return cls(document.origin, 0, 0)
        content = orjson.dumps((document.title, document.text, document.fields or None), None, _SORTED)
        return cls(document.origin, xxh3_64_intdigest(content), text_hash(document))


class StagedRecord(NamedTuple):
    id: str
    version: Version
    source: str
    line: int
    batch: int
    number: int  # in its batch

    @property
    def place(self) -> str:
        return place(self.source, self.line)


class StagedDocuments:
    """The batches of one build or add. Only a batch that has a repeated or selected id is read."""

    def __init__(self, change: Transaction, batches: Sequence[Staged], resources: Resources) -> None:
        self._change, self._batches = change, list(batches)
        self._resources = replace(resources, executor=None, progress=False)
        self._written: dict[int, str] = {}

    def _repeated_keys(self) -> Hashes:
        """Return the id hashes that occur twice. To bound memory, each pass sorts one range of hashes."""
        passes = -(-sum(batch.document_count for batch in self._batches) // _KEYS_PER_PASS)
        repeated = [np.zeros(0, np.uint64)]
        for share in range(passes):
            lowest, highest = np.uint64((share << 64) // passes), np.uint64(((share + 1) << 64) // passes - 1)
            parts = []
            for batch in self._batches:
                keys = ArrayFile(batch.path).unchecked("sorted_keys")
                parts.append(keys[keys.searchsorted(lowest) : keys.searchsorted(highest, "right")].copy())
            keys = np.sort(np.concatenate(parts))
            repeated.append(keys[1:][keys[1:] == keys[:-1]])
        return np.concatenate(repeated)

    def _read(self, batch: int, numbers: list[int]) -> Iterator[Document]:
        """Read documents back through a temporary segment without senses, which the commit removes."""
        if batch not in self._written:
            [entry] = write_segments(self._change, None, [self._batches[batch]], self._resources)
            self._written[batch] = entry.file
        return Segment(ArrayFile(self._change.folder / self._written[batch])).read(numbers)

    def records(self, select: Callable[[StringTable, Hashes], Bools] | None = None) -> Iterator[StagedRecord]:
        """Yield the records whose id is repeated, and those that `select` marks by ids and origins."""
        repeated = self._repeated_keys()
        for position, batch in enumerate(self._batches if select or len(repeated) else ()):
            file = ArrayFile(batch.path)
            marked = np.isin(file["keys"], repeated)
            if select:
                origins = file["ids.origins"] if len(file["ids.origins"]) else np.zeros_like(file["keys"])
                marked |= select(StringTable.from_arrays(file, "ids"), origins)
            if numbers := np.flatnonzero(marked).tolist():
                sources, places = file.json(), file["places"][numbers].tolist()
                for number, (source, line), document in zip(
                    numbers, places, self._read(position, numbers), strict=True
                ):
                    version = Version.of(document)
                    yield StagedRecord(document.id, version, sources[source], line, position, number)

    def without(self, records: Iterable[StagedRecord], analyzer: Analyzer) -> list[Staged]:
        """Return the batches, with those that hold any of these records staged again."""
        dropped: dict[int, set[int]] = {}
        for record in records:
            dropped.setdefault(record.batch, set()).add(record.number)
        kept = []
        for position, batch in enumerate(self._batches):
            kept += self._restage(position, dropped[position], analyzer) if position in dropped else [batch]
        return kept

    def _restage(self, batch: int, dropped: Container[int], analyzer: Analyzer) -> list[Staged]:
        numbers = [number for number in range(self._batches[batch].document_count) if number not in dropped]
        return stage(self._change, analyzer, self._read(batch, numbers), self._resources) if numbers else []
