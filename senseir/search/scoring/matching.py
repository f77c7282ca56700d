"""Which documents hold a term or a phrase, whatever they score."""

import numpy as np

from senseir.arrays import Bools, Bytes, Floats, Longs, UInts
from senseir.compiled import kernel, leaf_kernel, signed
from senseir.search.scoring.similarity import count_and_sense_weight
from senseir.search.scoring.terms import WeightedTerms
from senseir.storage.segment.lookup import SPAN_END, SPAN_POSITIONS, SPAN_START
from senseir.storage.segment.postings import postings_of
from senseir.storage.snapshot import Snapshot


@leaf_kernel
def _mark(table: Longs, segment: int, spans: UInts, tables: Floats, marks: Bools) -> None:
    postings = postings_of(table, segment)
    for row in range(len(spans)):
        for posting in range(signed(spans[row, segment, SPAN_START]), signed(spans[row, segment, SPAN_END])):
            marks[postings.documents[posting]] |= (
                count_and_sense_weight(postings, posting, tables[row])[1] > 0
            )


def holding_any(snapshot: Snapshot, segment: int, spans: UInts, tables: Floats) -> Bools:
    """Mark a segment's documents that hold one of the rows' terms in a cluster of positive weight."""
    marks = np.zeros(len(snapshot.segments[segment].live), np.bool_)
    _mark(snapshot.table, segment, spans, tables, marks)
    return marks


@kernel
def _occurrences(
    table: Longs, segment: int, span: UInts, positions: Bytes, wanted: Bools, weights: Floats
) -> Longs:
    """Return document * 2**32 + position for each of a term's occurrences in the wanted documents, rising."""
    postings = postings_of(table, segment)
    at = signed(span[SPAN_POSITIONS])
    size = 1
    for posting in range(signed(span[SPAN_START]), signed(span[SPAN_END])):
        if wanted[postings.documents[posting]]:
            size += signed(count_and_sense_weight(postings, posting, weights)[0])
    found = np.empty(min(size, len(positions) + 1), np.int64)
    count = 0
    for posting in range(signed(span[SPAN_START]), signed(span[SPAN_END])):
        document = postings.documents[posting]
        left = signed(count_and_sense_weight(postings, posting, weights)[0])
        position, shift = signed(document) << 32, 0
        while left and at < len(positions):
            byte = signed(positions[at])
            at += 1
            position += (byte & 0x7F) << shift
            shift = (shift + 7) & 31 if byte & 0x80 else 0
            if byte < 0x80:
                found[count] = position
                count += wanted[document]
                left -= 1
    return found[:count]


def holding_phrase(
    snapshot: Snapshot, segment: int, terms: WeightedTerms, offsets: list[int], among: Bools
) -> Bools:
    """Mark the documents in which each row's term stands at its offset from one starting place."""
    spans, marks = terms.spans, among
    rarest_first = np.argsort(spans[:, segment, SPAN_END] - spans[:, segment, SPAN_START]).tolist()
    for row in rarest_first:
        marks = marks & holding_any(snapshot, segment, spans[row : row + 1], terms.tables[row : row + 1])
        if not marks.any():
            return marks
    positions = snapshot.segments[segment].segment.positions
    starts: Longs | None = None
    for row in rarest_first:
        found = _occurrences(
            snapshot.table, segment, spans[row, segment], positions, marks, terms.tables[row]
        )
        found -= offsets[row]
        starts = found if starts is None else np.intersect1d(starts, found, assume_unique=True)
        marks = np.zeros_like(marks)
        if not len(starts):
            break
        marks[((starts + offsets[row]) >> 32).clip(0, len(marks) - 1)] = True
    return marks
