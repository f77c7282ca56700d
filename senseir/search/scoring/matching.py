"""Which documents hold a term, whatever they score."""

import numpy as np

from senseir.arrays import Bools, Floats, Longs, UInts
from senseir.compiled import leaf_kernel, signed, unsigned
from senseir.search.scoring.similarity import count_and_sense_weight
from senseir.storage.segment.lookup import SPAN_END, SPAN_START
from senseir.storage.segment.postings import ENTRY_SIZE, FIRST_POSTING, TABLE_SIZE, Postings, postings_of
from senseir.storage.segment.reader import Segment
from senseir.text.forms import IS_STOP
from senseir.text.strings import pack
from senseir.text.terms import field_prefix

_LENGTHS = Postings._fields.index("lengths")
_MOST_FORMS = 4_000  # more of them are in most documents
_ANY_CLUSTER = np.ones((1, TABLE_SIZE), np.float32)


@leaf_kernel
def _mark(table: Longs, segment: int, spans: UInts, tables: Floats, marks: Bools) -> None:
    """The last of the tables serves all the remaining rows."""
    postings = postings_of(table, segment)
    for row in range(len(spans)):
        weights = tables[min(row, len(tables) - 1)]
        start, end, zeros = spans[row, segment, SPAN_START], spans[row, segment, SPAN_END], 0
        for cluster in range(unsigned(TABLE_SIZE if start < end else 0)):
            zeros += weights[cluster] == 0
        for posting in range(unsigned(start), unsigned(start if zeros else end)):
            marks[postings.documents[posting]] = True
        for place in range(signed(start), signed(end if zeros else start)):
            marks[postings.documents[place]] |= count_and_sense_weight(postings, place, weights)[1] > 0


def holding_any(table: Longs, segment: int, spans: UInts, tables: Floats = _ANY_CLUSTER) -> Bools:
    """Mark a segment's documents that hold one of the rows' terms in a cluster of positive weight."""
    marks = np.zeros(table[segment, 2 * _LENGTHS + 1], np.bool_)
    _mark(table, segment, spans, tables, marks)
    return marks


def holding_forms(segment: Segment, forms: Longs, field: str | None, among: Bools) -> Bools:
    """Unmark documents whose postings show that they have none of these forms in a field."""
    if len(forms) > _MOST_FORMS or (segment.tokens.form_flags[forms] & IS_STOP).any():
        return among
    terms = np.array([*set(segment.tokens.form_terms[forms].tolist())], np.int32)
    if field not in (None, "text"):
        terms = segment.terms.find(pack(field_prefix(field) + term for term in segment.terms.strings(terms)))
        terms = terms[terms >= 0]
    spans, firsts = (
        np.zeros((len(terms), 1, 4), np.uint32),
        segment.postings.entries[FIRST_POSTING::ENTRY_SIZE],
    )
    spans[:, 0, SPAN_START], spans[:, 0, SPAN_END] = firsts[terms], firsts[terms + 1]
    return among & holding_any(segment.table, 0, spans)
