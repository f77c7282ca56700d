"""An index without its postings: the sense model and the collection's statistics, which scoring needs.

On disk it is an index with no segments and one more file, so it is committed and checked like any other.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from senseir.arrays import Arrays, Longs, UInts
from senseir.errors import StorageError
from senseir.indexing.migration import open_current
from senseir.indexing.segments.vocabulary import Tally, running_sum, select_tallied
from senseir.storage.array_file import json_arrays
from senseir.storage.fit import FIT, fit_file
from senseir.storage.manifest import FORMAT, MANIFEST, STATISTICS, read_manifest
from senseir.storage.segment.lookup import locate
from senseir.storage.segment.reader import reading
from senseir.storage.segment.tokens import FIELD, TEXT_FIELD
from senseir.storage.sense_edits import EDITS, edit_arrays, without_texts
from senseir.storage.snapshot import Snapshot
from senseir.storage.transaction import transaction
from senseir.text.strings import StringTable, pack


class SavedEncoder(Snapshot):
    """A snapshot with no segments, which reads its statistics from the saved file."""

    def __init__(self, snapshot: Snapshot) -> None:
        super().__init__(snapshot.folder, snapshot.manifest, snapshot)
        self.statistics = self.files[self.manifest.metadata[STATISTICS]]
        with reading(self.statistics):
            self._terms = StringTable.from_arrays(self.statistics, "terms")
            self._frequencies = self.statistics["frequencies"].reshape(self._terms.size)
            totals = self.statistics.json()
            self.document_count, self.word_count = int(totals["documents"]), int(totals["words"])
            self._lengths = {name: (int(a), int(b)) for name, (a, b) in totals.get("fields", {}).items()}
            self.text_fields = list(dict.fromkeys(["title", "text", *self._lengths]))

    def field_lengths(self, name: str) -> tuple[int, int]:
        return self._lengths.get(name, (0, 0))

    def locate(self, terms: Sequence[str]) -> tuple[UInts, Longs]:
        numbers = self._terms.find(pack(terms))
        frequencies = np.zeros(len(numbers), np.int64)
        frequencies[numbers >= 0] = self._frequencies[numbers[numbers >= 0]]
        return super().locate(terms)[0], frequencies


def open_encoder_or_index(folder: Path) -> Snapshot:
    manifest = read_manifest(folder, any_format=True)
    if not manifest.is_encoder:
        return open_current(folder)[0]
    if manifest.format == FORMAT:
        return SavedEncoder(Snapshot.open(folder))
    from senseir.indexing.migration.upgrade import migrated_encoder  # loads all that a build needs

    snapshot = migrated_encoder(folder, manifest)
    if manifest.format == 1 and snapshot.analyzer_for_reindexing.stemmer_reads_accents:
        raise StorageError(
            f"The encoder in {folder} was saved by senseir 0.1.0, whose terms in this language were "
            "different. Save it again from its index, and export the documents again."
        )
    return SavedEncoder(snapshot)


def mean_passage_length(snapshot: Snapshot) -> float:
    if isinstance(snapshot, SavedEncoder):  # one that 0.1.0 saved knows only documents
        return float(
            snapshot.statistics.json().get(
                "passage_length", snapshot.word_count / max(snapshot.document_count, 1)
            )
        )
    segments = [live.segment for live in snapshot.segments]
    passages = sum(int(np.count_nonzero(one.passages[:-1, FIELD] >> 1 == TEXT_FIELD)) for one in segments)
    return sum(int(one.lengths.sum()) for one in segments) / max(passages, 1)


def _document_frequencies(snapshot: Snapshot) -> Iterator[Tally]:
    yield pack([]), np.zeros((0, 1), np.int64)  # there may be no segment
    for place, live in enumerate(snapshot.segments):
        terms, row = live.segment.terms, slice(place, place + 1)
        _, counts = locate(snapshot.table[row], snapshot.live.table[row], terms.packed, terms.size)
        kept = counts > 0
        yield select_tallied(terms.packed, counts[:, None], kept)


def _statistics(snapshot: Snapshot) -> Arrays:
    tally = running_sum(_document_frequencies(snapshot))
    assert tally is not None  # None comes only with a size limit
    fields = {name: snapshot.field_lengths(name) for name in snapshot.text_fields}
    totals = {"documents": snapshot.document_count, "words": snapshot.word_count, "fields": fields}
    return {
        **json_arrays(totals | {"passage_length": mean_passage_length(snapshot)}),
        **StringTable.of(tally[0]).to_arrays("terms"),
        "frequencies": tally[1][:, 0],
    }


def save_encoder(snapshot: Snapshot, folder: Path) -> None:
    """Write the model and the statistics. They may replace a saved encoder, but never an index."""
    with transaction(folder) as change:
        if (folder / MANIFEST).exists() and not read_manifest(folder, any_format=True).is_encoder:
            raise StorageError(f"There is an index in {folder}. Save the encoder in a folder of its own.")
        statistics = snapshot.statistics if isinstance(snapshot, SavedEncoder) else _statistics(snapshot)
        metadata = {STATISTICS: change.write("notes", statistics)}
        # The other metadata holds users' texts and paths.
        if snapshot.model and snapshot.model.edited:
            metadata[EDITS] = change.write("notes", edit_arrays(without_texts(snapshot.model.edited)))
        if fit := fit_file(snapshot):
            metadata[FIT] = change.write("notes", fit)
        change.commit(
            replace(
                snapshot.manifest,
                segments=(),
                model=change.write("model", snapshot.model.file) if snapshot.model else None,
                metadata=metadata,
                provisional=False,
            )
        )
