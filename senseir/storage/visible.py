"""Counting in the documents that a request may see: the live ones that pass its filter."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property

import numpy as np

from senseir.arrays import Bools, Ints, Longs, UInts
from senseir.compiled import kernel, unsigned
from senseir.storage.segment.lookup import SPAN_END, SPAN_START
from senseir.storage.segment.postings import postings_of, view
from senseir.storage.segment.reader import LiveSegment
from senseir.storage.segment.tokens import MAX_PASSAGE_TOKENS, read_forms, tokens_of
from senseir.storage.snapshot import Masks, Snapshot


class VisibleSnapshot(Snapshot):
    """The hidden documents count as deleted. Addresses and files are those of the whole snapshot."""

    def __init__(self, whole: Snapshot, visible: Sequence[Bools]) -> None:
        """`visible` marks live documents, by segment."""
        super().__init__(whole.folder, whole.manifest, whole)
        self.segments = [replace(one, live=marks) for one, marks in zip(whole.segments, visible, strict=True)]
        self.analyzer, self.model, self._whole = whole.analyzer, whole.model, whole

    @property
    def collection(self) -> Snapshot:
        return self._whole

    @cached_property
    def live(self) -> Masks:
        return Masks([segment.live for segment in self.segments])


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
    """Return each form's uses in a segment's live documents. It reads those or the others, the fewer.

    With `among`, only those documents are read, and only the forms that no others hold are counted right.
    """
    segment = live.segment
    if live.document_count == len(live.live):
        return segment.forms.counts
    shown, hidden = (marks if among is None else marks & among for marks in (live.live, ~live.live))
    if np.count_nonzero(shown) <= np.count_nonzero(hidden):
        return _count_forms(segment.token_table, np.flatnonzero(shown))
    return segment.forms.counts - _count_forms(segment.token_table, np.flatnonzero(hidden))
