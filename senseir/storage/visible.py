"""Counting in the documents that a request may see: the live ones that pass its filter."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property

import numpy as np

from senseir.arrays import Bools, Ints, Longs, UInts
from senseir.compiled import inner_kernel, kernel, signed
from senseir.storage.segment.addresses import document_of, segment_of
from senseir.storage.segment.lookup import SPAN_END, SPAN_START, SPAN_TERM
from senseir.storage.segment.postings import find_posting, postings_of, seek, view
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
        at, end = signed(starts[1 - rarer]), signed(ends[1 - rarer])
        for posting in range(starts[rarer], ends[rarer]):
            document, step = signed(postings.documents[posting]), 4
            if len(allowed) and not allowed[document]:
                continue
            while at + step < end and postings.documents[at + step] < document:  # a galloping search
                at, step = at + step, 4 * step
            at = seek(postings.documents, at, min(at + step, end), document)
            if at < end and postings.documents[at] == document:
                count += _has_pair(tokens, document, terms, forms)
                if count >= most:
                    return count
    return count


def count_pair(snapshot: Snapshot, terms: Sequence[str], masks: Masks, most: int) -> int:
    """Count the allowed documents that have two terms side by side. Counting stops at `most`.

    It is far quicker than a phrase search, which finds every match. A pair with a stop word counts 0.
    """
    spans = snapshot.collection.locate(terms)[0]
    return _count_pair(snapshot.table, snapshot.token_table, spans, masks.table, most)


@kernel
def holding_among(table: Longs, spans: UInts, addresses: Longs) -> Bools:
    """Return whether each of a few documents (columns) is in each row's postings."""
    holds = np.zeros((len(spans), len(addresses)), np.bool_)
    for column in range(len(addresses)):
        segment, document = segment_of(addresses[column]), document_of(addresses[column])
        postings = postings_of(table, segment)
        for row in range(len(spans)):
            start, end = spans[row, segment, SPAN_START], spans[row, segment, SPAN_END]
            holds[row, column] = find_posting(postings, start, end, document) >= 0
    return holds
