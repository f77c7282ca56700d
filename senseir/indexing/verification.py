"""Checking an index: its checksums, and its postings against a fresh inversion of its stored text."""

from functools import partial

import numpy as np

from senseir.arrays import Arrays
from senseir.indexing.recipe import Recipe
from senseir.indexing.resources import Resources
from senseir.indexing.segments.inversion import invert
from senseir.indexing.segments.tokens import tokenize_documents
from senseir.indexing.sync.history import History
from senseir.indexing.sync.ledger import Ledger
from senseir.storage.array_file import damaged
from senseir.storage.manifest import MANIFEST
from senseir.storage.segment.postings import posting_counts, read_postings
from senseir.storage.segment.reader import LiveSegment, Segment, reading
from senseir.storage.segment.tokens import TOKENS, Tokens
from senseir.storage.sense_edits import read_highest_numbers
from senseir.storage.snapshot import Snapshot
from senseir.storage.stored_model import StoredModel
from senseir.text.analyzer import Analyzer
from senseir.text.strings import StringTable

_EXACT = ("ids.offsets", "keys", "terms.packed", "terms.offsets", "entries", "documents", "lengths", "extras")
_OF_THE_MODEL = ("form_words", "minority_positions", "minority_clusters")
_EXACT_TOKENS = tuple(TOKENS + name for name in Tokens._fields if name not in _OF_THE_MODEL)


def _is_findable(table: StringTable) -> bool:
    return np.array_equal(table.find(table.packed), np.arange(table.size))


def _indexed_again(analyzer: Analyzer, segment: Segment) -> Arrays:
    arrays = tokenize_documents(analyzer, segment.read(range(segment.ids.size)))
    return arrays | invert(arrays, np.zeros(0, np.uint8))


def _check_segment(analyzer: Analyzer, live: LiveSegment) -> int:
    segment = Segment(live.segment.file)  # a copy, so that its caches are freed afterwards
    file = segment.file
    _ = segment.postings, segment.forms, segment.origins, segment.stored_bytes
    for name in segment.field_names:
        segment.column(name)
    with reading(file):
        expected = _indexed_again(analyzer, segment)
        postings = read_postings(expected)
        if not (
            all(np.array_equal(file[name], expected[name]) for name in _EXACT + _EXACT_TOKENS)
            and np.array_equal(segment.forms.counts, expected["counts_by_form"])
            and np.array_equal(posting_counts(live.segment.postings), posting_counts(postings))
            and np.allclose(file["norms"], expected["norms"])
            and _is_findable(segment.ids)
            and _is_findable(segment.terms)
        ):
            raise damaged(file.path, "its postings are not those of its stored text")
    return len(live.live)


def _check_model(model: StoredModel) -> None:
    with reading(model.file):
        _ = model.analyzer, model.senses.vocabulary
        if not _is_findable(model.lookup):
            raise ValueError("two vocabularies disagree")


def _check_ids_are_distinct(snapshot: Snapshot) -> None:
    keys = np.sort(np.concatenate([live.segment.postings.keys[live.live] for live in snapshot.segments]))
    repeated = keys[1:][keys[1:] == keys[:-1]]
    ids = [
        live.segment.ids.string(number)
        for live in snapshot.segments
        for number in np.flatnonzero(live.live & np.isin(live.segment.postings.keys, repeated)).tolist()
    ]
    if len(set(ids)) < len(ids):
        raise damaged(snapshot.folder / MANIFEST, "two of its segments hold the same id")


def check(snapshot: Snapshot, resources: Resources) -> None:
    """Raise DamagedIndexError at the first fault."""
    for file in snapshot.files.values():
        file.check()
    for purpose in snapshot.manifest.metadata:
        snapshot.metadata(purpose)
    _ = Recipe.of(snapshot), Ledger.of(snapshot), History.of(snapshot), read_highest_numbers(snapshot)
    if snapshot.model:
        _check_model(snapshot.model)
    _ = snapshot.token_table
    step = partial(_check_segment, snapshot.analyzer)
    with resources.bar("Checking", "documents", sum(len(live.live) for live in snapshot.segments)) as bar:
        for count in resources.map(step, snapshot.segments):
            bar.update(count)
    if snapshot.segments:
        _check_ids_are_distinct(snapshot)
