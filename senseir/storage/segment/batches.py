"""Stored tokens as the sense model reads them."""

from collections.abc import Sequence
from itertools import groupby

import numpy as np

from senseir.arrays import Bytes, Hashes, Ints, Longs, kernel_input
from senseir.compiled import kernel, signed, unsigned
from senseir.senses.corpus import TokenBatch
from senseir.storage.segment.addresses import document_of, segment_of
from senseir.storage.segment.postings import addresses
from senseir.storage.segment.text import ONE_SPACE, read_gaps
from senseir.storage.segment.tokens import (
    MAX_PASSAGE_TOKENS,
    Tokens,
    passage_field,
    passage_tokens,
    read_forms,
    text_passages,
    tokens_of,
)
from senseir.storage.snapshot import Snapshot
from senseir.text.forms import CASE, IS_PAIR
from senseir.text.gaps import FIELD, PASSAGE, SPACE, break_in

_UNREAD = 255


@kernel
def _read(table: Longs, documents: Longs) -> tuple[Ints, Longs, Bytes, Bytes]:
    tokens, starts = tokens_of(table, 0), np.zeros(len(documents) + 1, np.int64)
    for place, document in enumerate(documents):
        first, end = signed(tokens.first_passages[document]), text_passages(tokens, document)[1]
        size = passage_tokens(tokens, end - 1)[1] - passage_tokens(tokens, first)[0] if first < end else 0
        starts[place + 1] = starts[place] + size
    words = np.empty(starts[-1], np.int32)
    shapes, breaks = np.empty(starts[-1], np.uint8), np.empty(starts[-1], np.uint8)
    forms, gaps = np.empty(MAX_PASSAGE_TOKENS, np.int32), np.empty(MAX_PASSAGE_TOKENS + 1, np.int32)
    kinds = np.full(len(tokens.gap_offsets), _UNREAD, np.uint8)  # caches the break of gap n at n + 1
    kinds[ONE_SPACE + 1], at = SPACE, unsigned(0)
    for document in documents:
        field = -1
        for passage in range(signed(tokens.first_passages[document]), text_passages(tokens, document)[1]):
            count, gap, opening = read_forms(tokens, passage, forms), unsigned(0), at
            read_gaps(tokens, passage, gaps)
            for token in range(unsigned(count)):
                form, number = np.uint32(forms[token]), np.uint32(gaps[gap] + 1)
                flags = tokens.form_flags[form]
                if kinds[number] == _UNREAD:
                    start, end = signed(tokens.gap_offsets[number - 1]), signed(tokens.gap_offsets[number])
                    kinds[number] = break_in(tokens.gaps, start, end - 1)
                words[at], breaks[at] = tokens.form_words[form], SPACE if flags & IS_PAIR else kinds[number]
                shapes[at] = flags & CASE | tokens.form_inflections[form] << 2
                at, gap = at + unsigned(1), gap + unsigned(flags & IS_PAIR == 0)
            if count:
                breaks[opening] = PASSAGE if passage_field(tokens, passage) == field else FIELD
                field = passage_field(tokens, passage)
    return words, starts, shapes, breaks


def _batch(table: Longs, keys: Hashes, documents: Longs) -> TokenBatch:
    keys = keys[documents]  # this also checks the numbers, before the kernel follows them
    words, starts, shapes, breaks = _read(table, documents)
    return TokenBatch(words, starts, keys, shapes, breaks)


def read_batch(tokens: Tokens, keys: Hashes, documents: Longs, form_words: Ints) -> TokenBatch:
    """Return the titles and texts of some of a segment's documents, with these word ids for its forms."""
    form_words = kernel_input(form_words, np.int32)
    table = np.array([addresses(tokens._replace(form_words=form_words))], np.int64)
    return _batch(table, keys, documents)


def stored_batch(snapshot: Snapshot, wanted: Sequence[int] | Longs) -> TokenBatch:
    """Return the documents at these addresses, in the word ids of the index's model."""
    batches = []
    for place, run in groupby(map(int, wanted), segment_of):
        segment, documents = snapshot.segments[place].segment, document_of(np.fromiter(run, np.int64))
        batches.append(_batch(segment.token_table, segment.postings.keys, documents))
    return join_batches(batches)


def join_batches(batches: Sequence[TokenBatch]) -> TokenBatch:
    if len(batches) == 1:
        return batches[0]
    words, keys, shapes, breaks = (
        np.concatenate([np.zeros(0, dtype), *(getattr(batch, name) for batch in batches)])
        for name, dtype in (("words", "i4"), ("keys", "u8"), ("shapes", "u1"), ("breaks", "u1"))
    )
    starts = np.concatenate([[0], *(np.diff(batch.starts) for batch in batches)]).cumsum()
    return TokenBatch(words, starts, keys, shapes, breaks)
