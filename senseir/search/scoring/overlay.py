"""Postings that are made for one query: those of phrases and wildcards, and those of weighted fields.

Scoring reads them exactly as it reads a segment's, so pruning, totals and explanations work unchanged.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

import numpy as np

from senseir.arrays import Bools, Bytes, Floats, Longs, UInt16s, UInts
from senseir.compiled import inner_kernel, kernel, signed, unsigned
from senseir.search.scoring.counting import Counts, count_phrases
from senseir.search.scoring.slots import Phrase
from senseir.senses.corpus import NO_CLUSTER
from senseir.storage.segment.lookup import SPAN_BOUND, SPAN_END, SPAN_START, locate
from senseir.storage.segment.postings import (
    BOUND,
    EARLIEST,
    ENTRY_SIZE,
    FIRST_POSTING,
    SPLIT,
    TABLE_SIZE,
    Postings,
    addresses,
    pack_bound,
    postings_of,
    seek,
    split_parts,
    view,
)
from senseir.storage.segment.reader import Segment
from senseir.storage.snapshot import Masks
from senseir.text.analyzer import Analyzer
from senseir.text.strings import pack, unpack
from senseir.text.terms import COUNTED, field_prefix

_UNITS = 256  # weighted counts are stored in fixed point, with this many units to a use
_UNIT = np.array([1 / _UNITS], np.float32)
_NO_DOCUMENT = 1 << 16
_COUNTED_PROMINENCE = EARLIEST // 3  # counting keeps no positions, so a typical prominence is assumed
_NOTHING = Counts(np.zeros(0, np.uint16), np.zeros(0, np.uint32))
_EVERYTHING = Masks([None])


class FieldWeights(NamedTuple):
    """BM25F (Robertson, Zaragoza and Taylor 2004): a field counts as if it were written `weight` times."""

    weights: tuple[tuple[str, float], ...] = ()
    length_scale: float = 1.0  # the mean length without the weights, over that with them


class _Output(NamedTuple):
    documents: UInt16s
    codes: Bytes
    prominences: Bytes
    split_postings: UInts
    split_clusters: Bytes
    split_counts: UInts
    sizes: Longs  # the postings and the parts that have been written


class _Sums(NamedTuple):
    """Buffers for one document's weighted counts."""

    clusters: Bytes
    units: Longs  # of each of those clusters


@inner_kernel
def _write_part(out: _Output, cluster: int, units: int) -> None:
    part = unsigned(out.sizes[1])
    out.split_postings[part], out.split_clusters[part] = out.sizes[0], cluster
    out.split_counts[part] = min(units, 0xFFFFFFFF)
    out.sizes[1] += 1


@inner_kernel
def _write_posting(out: _Output, document: int, code: int, prominence: int) -> None:
    posting = unsigned(out.sizes[0])
    out.documents[posting], out.codes[posting], out.prominences[posting] = document, code, prominence
    out.sizes[0] += 1


@inner_kernel
def _add_parts(postings: Postings, posting: int, weight: float, sums: _Sums, size: int) -> int:
    """Add a posting's weighted counts to the first `size` clusters and their sums. Return the new size."""
    code, (clusters, units) = postings.codes[posting], sums
    first, last = split_parts(postings.split_postings, posting) if code == SPLIT else (0, 1)
    for part in range(first, last):
        cluster = postings.split_clusters[part] if code == SPLIT else postings.code_clusters[code]
        count = postings.split_counts[part] if code == SPLIT else postings.code_counts[code]
        place = 0
        while place < size and clusters[place] != cluster:
            place += 1
        units[place] = (units[place] if place < size else 0) + round(weight * _UNITS) * signed(count)
        clusters[place], size = cluster, max(size, place + 1)
    return size


@inner_kernel
def _merge(
    postings: Postings, cursors: Longs, weights: Floats, lengths: Floats, sums: _Sums, out: _Output
) -> int:
    """Write the weighted sum of some lists, each given by its next posting and its end. Return its bound."""
    highest, largest, smallest_ratio = 0, 0.0, np.inf
    while True:
        document, lists = _NO_DOCUMENT, 0
        for source in range(len(cursors)):
            if cursors[source, 0] < cursors[source, 1]:
                document = min(document, signed(postings.documents[unsigned(cursors[source, 0])]))
        if document == _NO_DOCUMENT:
            return pack_bound(highest, np.ceil(largest), smallest_ratio)
        size, code, total, prominence = 0, SPLIT, 0, 0
        for source in range(len(cursors)):
            posting = cursors[source, 0]
            if posting < cursors[source, 1] and postings.documents[unsigned(posting)] == document:
                size = _add_parts(postings, posting, weights[source, document], sums, size)
                code = signed(postings.codes[posting]) if weights[source, document] == 1 else SPLIT
                prominence |= signed(postings.prominences[posting])
                cursors[source, 0], lists = posting + 1, lists + 1
        code = code if lists == 1 else SPLIT
        for place in range(size):
            total += max(sums.units[place], 0)
            if code == SPLIT and sums.units[place] > 0:
                _write_part(out, sums.clusters[place], sums.units[place])
        if total:
            _write_posting(out, document, code, prominence)
            highest, largest = max(highest, prominence), max(largest, total / _UNITS)
            smallest_ratio = min(smallest_ratio, lengths[document] * _UNITS / total)


@kernel
def _make_postings(
    table: Longs, sources: UInts, weights: Floats, is_weighted: Bools, lengths: Floats, counted: Longs,
    spans: UInts,
) -> tuple[UInt16s, Bytes, Bytes, UInts, Bytes, UInts]:  # fmt: skip
    """Write each row's postings, and put where they are in `spans`.

    A row is the weighted sum of its stored `sources`, or the documents and counts that its row of `counted`
    points to. Those have no sense, so any code with the right count serves.
    """
    postings, size, parts = postings_of(table, 0), 0, 0
    splits = postings.split_postings
    for row in range(len(sources)):
        size += counted[row, 1]
        for source in range(sources.shape[1]):
            start, end = signed(sources[row, source, SPAN_START]), signed(sources[row, source, SPAN_END])
            size += end - start
            parts += seek(splits, signed(0), len(splits), end) - seek(splits, signed(0), len(splits), start)
    out = _Output(
        np.empty(size, np.uint16), np.empty(size, np.uint8), np.empty(size, np.uint8),
        np.empty(size + parts, np.uint32), np.empty(size + parts, np.uint8),
        np.empty(size + parts, np.uint32), np.zeros(2, np.int64),
    )  # fmt: skip
    code_of_count, cursors = np.zeros(TABLE_SIZE + 1, np.uint8), np.empty((sources.shape[1], 2), np.int64)
    for code in range(1, TABLE_SIZE):
        code_of_count[postings.code_counts[code]] = code
    sums = _Sums(np.empty(TABLE_SIZE, np.uint8), np.empty(TABLE_SIZE, np.int64))
    for row in range(len(sources)):
        spans[row, SPAN_START] = out.sizes[0]
        for source in range(len(cursors)):
            cursors[source, 0] = sources[row, source, SPAN_START]
            cursors[source, 1] = sources[row, source, SPAN_END]
        used = len(cursors) if is_weighted[row] else 1
        row_weights = weights[1:] if is_weighted[row] else weights[:1]
        spans[row, SPAN_BOUND] = _merge(postings, cursors[:used], row_weights, lengths, sums, out)
        documents, counts, largest = view(counted, row, 0, np.uint16), view(counted, row, 1, np.uint32), 0
        for place in range(unsigned(len(documents))):
            count = signed(counts[place])
            code, largest = code_of_count[unsigned(min(count, TABLE_SIZE))], max(largest, count)
            if code == SPLIT:
                _write_part(out, NO_CLUSTER, count * _UNITS)
            _write_posting(out, documents[place], code, _COUNTED_PROMINENCE)
        if largest:
            spans[row, SPAN_BOUND] = pack_bound(_COUNTED_PROMINENCE, largest, 0.0)
        spans[row, SPAN_END] = out.sizes[0]
    size, parts = out.sizes[0], out.sizes[1]
    return (
        out.documents[:size], out.codes[:size], out.prominences[:size], out.split_postings[:parts],
        out.split_clusters[:parts], out.split_counts[:parts],
    )  # fmt: skip


def _document_weights(segment: Segment, fields: FieldWeights) -> tuple[Floats, Floats]:
    """Return each document's weight for each list of postings, and its weighted length.

    Row 0 is ones. Row 1 is for a word's own postings, and the others for its postings in each field.
    """
    text = dict(fields.weights).get("text", 1.0)
    lengths, rows = segment.lengths * text, [np.ones(segment.ids.size), np.full(segment.ids.size, text)]
    for name, weight in fields.weights:
        if name != "text":
            field_lengths, is_searched = segment.field_lengths(name)
            rows.append(weight - text * is_searched)
            lengths += rows[-1] * field_lengths
    return np.array(rows, np.float32), (lengths.clip(0) * fields.length_scale).astype(np.float32)


def overlay_postings(
    segment: Segment, terms: Sequence[str], fields: FieldWeights, counts: Mapping[str, Counts]
) -> tuple[Postings, UInts]:
    """Return postings for these terms in one segment, and each term's span in them."""
    prefixes = ["", *(field_prefix(name) for name, _ in fields.weights if name != "text")]
    wanted = [prefix + term for term in terms for prefix in prefixes]
    located = locate(segment.table, _EVERYTHING.table, pack(wanted), len(wanted))[0]
    sources = located.reshape(len(terms), len(prefixes), 4)
    is_weighted = np.array([":" not in term and not term.startswith(COUNTED) for term in terms], np.bool_)
    weights, lengths = segment.remember(_document_weights, fields)
    counted = np.array([addresses(counts.get(term, _NOTHING)) for term in terms], np.int64).reshape(-1, 4)
    spans = sources[:, 0].copy()
    made = _make_postings(segment.table, sources, weights, is_weighted, lengths, counted, spans)
    changes: dict[str, Any] = dict(zip(_Output._fields, made, strict=False))
    return segment.postings._replace(**changes, lengths=lengths, count_unit=_UNIT), spans


def weighted_postings(segment: Segment, fields: FieldWeights) -> Postings:
    """Return all of a segment's postings under these weights."""
    if not fields.weights:
        return segment.postings
    terms = unpack(segment.terms.packed)
    postings, spans = overlay_postings(segment, terms, fields, {})
    entries = np.zeros((len(terms) + 1, ENTRY_SIZE), np.uint32)
    entries[1:, FIRST_POSTING], entries[:-1, BOUND] = spans[:, SPAN_END], spans[:, SPAN_BOUND]
    return postings._replace(entries=entries.reshape(-1))


@dataclass(frozen=True)
class Overlay:
    """Makes the postings of any terms. It owns their arrays, so it must outlive the tables it returns."""

    segments: Sequence[tuple[Segment, Bools]]  # each with its live documents
    analyzer: Analyzer
    fields: FieldWeights = field(default_factory=FieldWeights)
    phrases: Mapping[str, Phrase] = field(default_factory=dict)  # by their terms, which start with COUNTED
    _counts: dict[Phrase, list[Counts]] = field(default_factory=dict)
    _made: list[Postings] = field(default_factory=list)

    def counts(self, phrases: Sequence[Phrase]) -> list[list[Counts]]:
        """Return each phrase's counts in each segment's live documents. A phrase is counted only once."""
        if new := [phrase for phrase in phrases if phrase not in self._counts]:
            found = [count_phrases(segment, self.analyzer, new, live) for segment, live in self.segments]
            self._counts.update({phrase: [counted[phrase] for counted in found] for phrase in new})
        return [self._counts[phrase] for phrase in phrases]

    def holding(self, phrase: Phrase) -> list[Bools]:
        """Mark each segment's live documents that have a phrase."""
        marks = [np.zeros_like(live) for _, live in self.segments]
        for marked, counts in zip(marks, *self.counts([phrase]), strict=True):
            marked[counts.documents] = True
        return marks

    def with_phrases(self, phrases: Mapping[str, Phrase]) -> "Overlay":
        return replace(self, phrases={**self.phrases, **phrases})

    def with_fields(self, fields: FieldWeights) -> "Overlay":
        return replace(self, fields=fields)

    def locate(self, terms: Sequence[str]) -> tuple[Longs, UInts, Longs]:
        """Return a table for postings_of(), the terms' spans in it, and their document frequencies."""
        counted = {term: self.phrases[term] for term in terms if term in self.phrases}
        counts = dict(zip(counted, self.counts(list(counted.values())), strict=True))
        spans = np.zeros((len(terms), len(self.segments), 4), np.uint32)
        frequencies = np.zeros(len(terms), np.int64)
        table = np.zeros((len(self.segments), 2 * len(Postings._fields)), np.int64)
        for place, (segment, live) in enumerate(self.segments):
            here = {term: found[place] for term, found in counts.items()}
            postings, spans[:, place] = overlay_postings(segment, terms, self.fields, here)
            self._made.append(postings)
            table[place], ends = addresses(postings), spans[:, place, [SPAN_START, SPAN_END]]
            alive = ends if live.all() else np.append(0, live[postings.documents].cumsum())[ends]
            frequencies += alive[:, 1] - alive[:, 0]
        return table, spans, frequencies
