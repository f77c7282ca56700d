"""Counting in the documents that a request may see: the live ones that pass its filter."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property

import numpy as np

from senseir.arrays import Bools, Ints, Longs, UInts
from senseir.compiled import inner_kernel, kernel, unsigned
from senseir.storage.segment.lookup import SPAN_END, SPAN_START, SPAN_TERM
from senseir.storage.segment.postings import find_posting, postings_of, view
from senseir.storage.segment.reader import LiveSegment
from senseir.storage.segment.tokens import (
    FIELD,
    MAX_PASSAGE_TOKENS,
    Tokens,
    passage_cell,
    read_forms,
    tokens_of,
)
from senseir.storage.snapshot import Masks, Snapshot


class VisibleSnapshot(Snapshot):
    """A snapshot in which the documents outside a filter count as deleted. Addresses do not change."""

    def __init__(self, whole: Snapshot, visible: Sequence[Bools]) -> None:
        """`visible` marks live documents, by segment."""
        super().__init__(whole.folder, whole.manifest, whole)
        self.segments = [replace(one, live=marks) for one, marks in zip(whole.segments, visible, strict=True)]
        self.analyzer, self.model, self._whole = whole.analyzer, whole.model, whole

    @property
    def collection(self) -> Snapshot:
        return self._whole

    @cached_property
    def token_table(self) -> Longs:
        return self._whole.token_table

    @cached_property
    def live(self) -> Masks:
        return Masks([segment.live for segment in self.segments])


def scoped(snapshot: Snapshot, note: str) -> str:
    """Qualify a statement about the documents if it was made from those that pass a filter."""
    is_filtered = isinstance(snapshot, VisibleSnapshot)
    return f"Within the filter, {note[0].lower()}{note[1:]}" if is_filtered else note


@kernel
def count_allowed(table: Longs, spans: UInts, masks: Longs, most: int) -> Longs:
    """Count the documents in each row's postings that the masks allow. Counting stops at `most`."""
    counts = np.zeros(len(spans), np.int64)
    for segment in range(len(table)):
        documents, allowed = postings_of(table, segment).documents, view(masks, segment, 0, np.uint8)
        for row in range(len(spans)):
            for posting in range(spans[row, segment, SPAN_START], spans[row, segment, SPAN_END]):
                if counts[row] >= most:
                    break
                counts[row] += not len(allowed) or allowed[documents[posting]] != 0
    return counts


@inner_kernel
def _has_pair(tokens: Tokens, document: int, terms: UInts, forms: Ints) -> bool:
    for passage in range(tokens.first_passages[document], tokens.first_passages[document + 1]):
        is_searched = passage_cell(tokens, passage, FIELD) & 1 == 0
        for at in range(1, read_forms(tokens, passage, forms) if is_searched else 0):
            if tokens.form_terms[forms[at]] == terms[1] and tokens.form_terms[forms[at - 1]] == terms[0]:
                return True
    return False


@kernel
def _count_pair(table: Longs, token_table: Longs, spans: UInts, masks: Longs, most: int) -> int:
    count, forms = 0, np.empty(MAX_PASSAGE_TOKENS, np.int32)
    for segment in range(len(table)):
        postings, allowed = postings_of(table, segment), view(masks, segment, 0, np.uint8)
        tokens, terms = tokens_of(token_table, segment), spans[:, segment, SPAN_TERM]
        starts, ends = spans[:, segment, SPAN_START], spans[:, segment, SPAN_END]
        rarer = int(ends[1] - starts[1] < ends[0] - starts[0])
        for document in postings.documents[starts[rarer] : ends[rarer]]:
            if count >= most:
                return count
            if len(allowed) and not allowed[document]:
                continue
            if find_posting(postings, starts[1 - rarer], ends[1 - rarer], document) >= 0:
                count += _has_pair(tokens, document, terms, forms)
    return count


def count_pair(snapshot: Snapshot, terms: Sequence[str], masks: Masks, most: int) -> int:
    """Count the allowed documents that have two terms side by side. Counting stops at `most`.

    It is far quicker than a phrase search, which finds every match. Neither term may be a stop word.
    """
    spans = snapshot.collection.locate(terms)[0]
    return _count_pair(snapshot.table, snapshot.token_table, spans, masks.table, most)


@kernel
def _count_forms(token_table: Longs, documents: Longs) -> Ints:
    tokens, forms = tokens_of(token_table, 0), np.empty(MAX_PASSAGE_TOKENS, np.int32)
    counts = np.zeros(len(tokens.form_terms), np.int32)
    for document in documents:
        for passage in range(tokens.first_passages[document], tokens.first_passages[document + 1]):
            for place in range(unsigned(read_forms(tokens, passage, forms))):
                counts[unsigned(forms[place])] += 1
    return counts


def form_counts(live: LiveSegment, among: Bools | None = None) -> Ints:
    """Return each form's uses in a segment's live documents.

    If most are live, only the others are read, and their uses are subtracted from the stored counts. With
    `among`, only those documents are read, so a count is right only for a form that occurs nowhere else.
    """
    segment = live.segment
    if live.document_count == len(live.live):
        return segment.forms.counts
    shown, hidden = (marks if among is None else marks & among for marks in (live.live, ~live.live))
    if np.count_nonzero(shown) <= np.count_nonzero(hidden):
        return _count_forms(segment.token_table, np.flatnonzero(shown))
    return segment.forms.counts - _count_forms(segment.token_table, np.flatnonzero(hidden))
