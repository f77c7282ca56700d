"""A batch of queries as tokens in their order, stop words included."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from senseir.arrays import Bytes, Floats, Longs
from senseir.compiled import inner_kernel, unsigned, view_kernel
from senseir.search.rescoring.vocabulary import KeyedWords
from senseir.search.scoring.terms import WeightedTerms
from senseir.senses.corpus import NO_CLUSTER, UNKNOWN
from senseir.storage.segment.postings import TABLE_SIZE
from senseir.storage.snapshot import Snapshot
from senseir.text.analyzer import encode
from senseir.text.forms import inflections
from senseir.text.strings import as_array, hash_strings, number_spans, offsets_of, pack, pack_spans, unpack
from senseir.text.terms import bare

MOST_QUERY_TOKENS = 128
"""Only a query's first tokens give evidence. All of them count in retrieval."""

SLOTS = 1024
NO_WORD = -1

KEY, HASH, INFLECTION, TERM_START, TERM_END = range(5)
"""The columns of QueryTokens.forms."""

ROW_HASH, ROW_DOCUMENTS = range(2)
"""The columns of QueryTokens.rows."""

FORM, PIN = range(2)
"""The columns of Query.words."""


class QueryTokens(NamedTuple):
    tokens: Longs  # each is a row of `forms`
    text: Bytes  # all the queries as they were typed
    spans: Longs  # by token, its start and end in `text`
    starts: Longs  # query q is tokens[starts[q]:starts[q + 1]]
    forms: Longs
    terms: Bytes
    rows: Longs  # the weighted terms of retrieval, which give the tokens their weights
    row_starts: Longs
    row_weights: Floats
    row_tables: Floats  # empty unless a word is pinned


def read_tokens(
    snapshot: Snapshot, words: KeyedWords, texts: Sequence[str], terms: WeightedTerms, has_pins: bool
) -> QueryTokens:
    data, spans, starts = snapshot.analyzer.scan([encode(text) for text in texts])
    tokens, distinct = number_spans(as_array(data), spans)
    spellings, stems = snapshot.analyzer.normalise(unpack(pack_spans(as_array(data), distinct)))
    packed, size = pack([*stems, *map(bare, terms.terms)]), len(stems)
    offsets = offsets_of(packed)
    hashes = hash_strings(packed, offsets)
    ids = snapshot.model.lookup.find(packed[: offsets[size]]) if snapshot.model else np.full(size, UNKNOWN)
    forms, rows = np.empty((size, 5), np.int64), np.empty((len(terms.terms), 2), np.int64)
    forms[:, KEY], forms[:, HASH] = words.keys(ids, hashes[:size]), hashes[:size].view(np.int64)
    forms[:, INFLECTION] = inflections(spellings)
    forms[:, TERM_START], forms[:, TERM_END] = offsets[:size], offsets[1 : size + 1] - 1
    rows[:, ROW_HASH], rows[:, ROW_DOCUMENTS] = hashes[size:].view(np.int64), terms.frequencies
    tables = terms.tables if has_pins else np.zeros((0, TABLE_SIZE), np.float32)
    return QueryTokens(
        tokens.astype(np.int64), as_array(data), spans.astype(np.int64), starts, forms, packed, rows,
        terms.starts, terms.weights, tables,
    )  # fmt: skip


class Query(NamedTuple):
    """One query inside a kernel. A *word* is a place among its distinct terms."""

    sequence: Longs  # the word of each token
    tokens: Longs  # the row of `forms` of each token
    text: Bytes
    spans: Longs
    words: Longs
    shares: Floats  # by word; they add up to one, and a stop word has none
    slots: Longs  # a hash table of (key, word)
    forms: Longs
    terms: Bytes
    pins: Floats
    log_documents: float  # the mean over its words of the log of their document frequency


@inner_kernel
def slot_of(slots: Longs, key: int) -> int:
    """Return the slot that holds a key, or the empty one where it would go."""
    slot = key & (SLOTS - 1)
    # With & there is one branch, and it is seldom taken.
    while (slots[unsigned(slot), 0] != key) & (slots[unsigned(slot), 1] != NO_WORD):
        slot = (slot + 1) & (SLOTS - 1)
    return slot


@view_kernel
def empty_slots() -> Longs:
    slots = np.empty((SLOTS, 2), np.int64)
    for slot in range(SLOTS):
        slots[slot, 0] = slots[slot, 1] = NO_WORD
    return slots


@view_kernel
def read_query(batch: QueryTokens, query: int) -> Query:
    first = batch.starts[query]
    tokens = batch.tokens[first : min(batch.starts[query + 1], first + MOST_QUERY_TOKENS)]
    sequence, words = np.empty(len(tokens), np.int64), np.empty((len(tokens), 2), np.int64)
    shares, slots = np.empty(len(tokens), np.float32), empty_slots()
    count, total, logs, weighted = 0, 0.0, 0.0, 0
    for token in range(len(tokens)):
        form = tokens[token]
        slot = slot_of(slots, batch.forms[form, KEY])
        if slots[slot, 1] == NO_WORD:
            slots[slot, 0], slots[slot, 1] = batch.forms[form, KEY], count
            words[count, FORM], words[count, PIN] = form, -1
            shares[count], documents = 0, 0
            for row in range(batch.row_starts[query], batch.row_starts[query + 1]):
                if batch.rows[row, ROW_HASH] == batch.forms[form, HASH] and batch.rows[row, ROW_DOCUMENTS]:
                    shares[count] = max(shares[count], batch.row_weights[row])
                    documents = max(documents, batch.rows[row, ROW_DOCUMENTS])
                    if len(batch.row_tables) and batch.row_tables[row, NO_CLUSTER] == 0:
                        words[count, PIN] = row
            total, logs = total + shares[count], logs + np.log(max(documents, 1))
            count, weighted = count + 1, weighted + (documents > 0)
        sequence[token] = slots[slot, 1]
    for word in range(count):  # in "The Who", the stop words are all that there is
        shares[word] = shares[word] / total if total > 0 else 1 / count
    mean = logs / max(weighted, 1)
    return Query(
        sequence, tokens, batch.text, batch.spans[first : first + len(tokens)], words, shares[:count], slots,
        batch.forms, batch.terms, batch.row_tables, mean,
    )  # fmt: skip
