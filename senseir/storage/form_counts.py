"""How often each written form is used in a segment's live documents.

A segment stores these counts for all of its documents. If some are deleted or filtered out, tokens must be
read: those of the live documents, or of the others if they are fewer. Only documents that hold a requested
form's term are read, and none is read twice.
"""

import threading

import numpy as np

from senseir.arrays import Bools, Ints, Longs
from senseir.compiled import kernel, unsigned
from senseir.storage.segment.postings import ENTRY_SIZE, FIRST_POSTING, postings_of
from senseir.storage.segment.reader import LiveSegment, Segment
from senseir.storage.segment.tokens import MAX_PASSAGE_TOKENS, read_forms, tokens_of
from senseir.text.forms import IS_STOP
from senseir.text.strings import frozen, pack_spans


@kernel
def _holders(table: Longs, terms: Longs) -> Bools:
    postings = postings_of(table, 0)
    marked = np.zeros(len(postings.lengths), np.bool_)
    for term in terms:
        entry = ENTRY_SIZE * term + FIRST_POSTING
        for posting in range(postings.entries[entry], postings.entries[entry + ENTRY_SIZE]):
            marked[postings.documents[posting]] = True
    return marked


@kernel
def _add_counts(token_table: Longs, documents: Longs, counts: Ints) -> None:
    tokens, forms = tokens_of(token_table, 0), np.empty(MAX_PASSAGE_TOKENS, np.int32)
    for document in documents:
        for passage in range(tokens.first_passages[document], tokens.first_passages[document + 1]):
            for place in range(unsigned(read_forms(tokens, passage, forms))):
                counts[unsigned(forms[place])] += 1


def _field_terms(segment: Segment, _: None) -> tuple[Longs, Ints]:
    """Return the numbers of the terms such as "author:lee", and those of their bare terms."""
    packed, offsets, _slots = segment.terms
    colons = np.flatnonzero(packed == ord(":")).astype(np.uint32)
    terms = offsets.searchsorted(colons, "right") - 1
    is_named = colons > offsets[terms]  # the title's terms have no name, and its words have bare postings too
    spans = np.stack([colons + 1, offsets[terms + 1] - 1], axis=1)[is_named]
    return terms[is_named], segment.terms.find(frozen(pack_spans(packed, spans)))


class FormCounts:
    """A stop word counts as unused, since it has no postings to find its documents by. Thread-safe."""

    def __init__(self, live: LiveSegment) -> None:
        self._segment, self._lock = live.segment, threading.Lock()
        self._subtracts = 2 * live.document_count > len(live.live)
        self._unread = live.live != self._subtracts
        self._read_counts = np.zeros(live.segment.forms.size, np.int32)

    @property
    def unread_documents(self) -> int:
        return int(np.count_nonzero(self._unread))

    def _read(self, documents: Bools) -> None:
        with self._lock:
            _add_counts(
                self._segment.token_table, np.flatnonzero(documents & self._unread), self._read_counts
            )
            self._unread &= ~documents

    def _counts(self, forms: Longs | slice) -> Ints:
        read, is_word = self._read_counts[forms], self._segment.tokens.form_flags[forms] & IS_STOP == 0
        counts: Ints = (self._segment.forms.counts[forms] - read if self._subtracts else read) * is_word
        return counts

    def of(self, forms: Longs) -> Ints:
        segment = self._segment
        terms = segment.tokens.form_terms[forms].astype(np.int64)
        in_fields, bare = segment.remember(_field_terms, None)
        self._read(_holders(segment.table, np.append(terms, in_fields[np.isin(bare, terms)])))
        return self._counts(forms)

    def of_all(self) -> Ints:
        self._read(np.ones_like(self._unread))
        return self._counts(slice(None))
