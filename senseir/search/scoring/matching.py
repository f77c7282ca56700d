"""Which documents hold a term, whatever they score."""

import numpy as np

from senseir.arrays import Bools, Bytes, Floats, Longs, UInts
from senseir.compiled import inner_kernel, leaf_kernel, unsigned
from senseir.search.scoring.similarity import count_and_sense_weight
from senseir.storage.segment.lookup import SPAN_END, SPAN_START
from senseir.storage.segment.postings import (
    ENTRY_SIZE,
    FIRST_POSTING,
    MAX_DOCUMENTS,
    TABLE_SIZE,
    Postings,
    postings_of,
    view,
)
from senseir.storage.segment.reader import Segment
from senseir.storage.snapshot import Masks
from senseir.text.forms import IS_STOP
from senseir.text.strings import pack
from senseir.text.terms import field_prefix

_LENGTHS = Postings._fields.index("lengths")
_MOST_FORMS = 4_000  # with more forms, nearly every document has one
_ANY_CLUSTER = np.ones((1, TABLE_SIZE), np.float32)
_NO_MASK = Masks([None])


@inner_kernel
def _mark(postings: Postings, span: UInts, weights: Floats, mask: Bytes, marks: Bools) -> int:
    """Mark the documents that hold a term in a cluster of positive weight. Count the new, allowed ones."""
    start, end, zeros, count = span[SPAN_START], span[SPAN_END], 0, 0
    for cluster in range(unsigned(TABLE_SIZE if start < end else 0)):
        zeros += weights[cluster] == 0
    for posting in range(unsigned(start), unsigned(end)):
        if zeros and count_and_sense_weight(postings, posting, weights)[1] == 0:
            continue
        document = postings.documents[posting]
        count += (not marks[document]) & (len(mask) == 0 or mask[document] != 0)
        marks[document] = True
    return count


@leaf_kernel
def _mark_segments(
    table: Longs, mask_table: Longs, spans: UInts, tables: Floats, first: int, end: int, marks: Bools
) -> int:
    """Mark each segment in turn, and count the allowed documents. The last table serves all further rows."""
    count = 0
    for segment in range(first, end):
        postings, mask = (
            postings_of(table, segment),
            view(mask_table, min(segment, len(mask_table) - 1), 0, np.uint8),
        )
        for document in range(unsigned(len(postings.lengths))):
            marks[document] = False
        for row in range(len(spans)):
            count += _mark(postings, spans[row, segment], tables[min(row, len(tables) - 1)], mask, marks)
    return count


def holding_any(table: Longs, segment: int, spans: UInts, tables: Floats = _ANY_CLUSTER) -> Bools:
    """Mark a segment's documents that hold one of the rows' terms in a cluster of positive weight."""
    marks = np.empty(table[segment, 2 * _LENGTHS + 1], np.bool_)
    _mark_segments(table, _NO_MASK.table, spans, tables, segment, segment + 1, marks)
    return marks


def count_holding(table: Longs, masks: Masks, spans: UInts, tables: Floats) -> int:
    """Count the allowed documents that holding_any() would mark, in all segments."""
    return _mark_segments(table, masks.table, spans, tables, 0, len(table), np.empty(MAX_DOCUMENTS, np.bool_))


def holding_forms(segment: Segment, forms: Longs, field: str | None, among: Bools) -> Bools:
    """Unmark documents whose postings show that they have none of these forms in a field."""
    if len(forms) > _MOST_FORMS or (segment.tokens.form_flags[forms] & IS_STOP).any():
        return among
    terms = np.array([*set(segment.tokens.form_terms[forms].tolist())], np.int32)
    if field not in (None, "text"):
        terms = segment.terms.find(pack(field_prefix(field) + term for term in segment.terms.strings(terms)))
        terms = terms[terms >= 0]
    spans = np.zeros((len(terms), 1, 4), np.uint32)
    firsts = segment.postings.entries[FIRST_POSTING::ENTRY_SIZE]
    spans[:, 0, SPAN_START], spans[:, 0, SPAN_END] = firsts[terms], firsts[terms + 1]
    return among & holding_any(segment.table, 0, spans)
