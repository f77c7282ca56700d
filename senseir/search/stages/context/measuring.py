"""One compiled pass over a batch's candidates: read each one's excerpt, and compare it with its query."""

from typing import NamedTuple

import numpy as np

from senseir.arrays import Bytes, Floats, Int8s, Ints, Longs
from senseir.compiled import inner_kernel, prefetch, signed, unsigned, vector_kernel
from senseir.search.candidates import NO_PASSAGE
from senseir.search.evidence import COLUMNS, LENGTH, RETRIEVAL
from senseir.search.scoring.passages import USUAL_LENGTH
from senseir.search.stages.context.excerpts import (
    FIRST_KEY,
    MOST_TOKENS,
    PASSAGE,
    Excerpt,
    choose_parts,
    empty_excerpt,
    read_excerpt,
)
from senseir.search.stages.context.queries import FORM, KEY, Query, QueryTokens, read_query
from senseir.search.stages.context.vectors import dot, query_contexts, weigh_vectors
from senseir.search.stages.context.vocabulary import USES, KeyedWords
from senseir.search.stages.context.wording import NOTES, weigh_wording
from senseir.storage.segment.addresses import document_of, segment_of
from senseir.storage.segment.postings import postings_of
from senseir.storage.segment.tokens import FIRST_TOKEN, PASSAGE_SIZE, passage_cell, text_passages, tokens_of
from senseir.storage.snapshot import Snapshot

LEADERS = 64
"""A query's first candidates. Its traits and its feedback come from these, however many follow."""

TRAITS = ("short query", "long documents", "rare words", "many matches")

WORD_KEY, WORD_FORM, COUNT = range(3)
"""The columns of Measured.words."""

FIRST_WORD, TITLE_END = range(2)
"""The columns of Measured.bounds."""

_SHORT_LOG, _LONG_LOG = 4.5, 7.0  # documents of about 90 and 1,100 words
_RARE_IDF = 8
_FEW_LOG, _MANY_LOG = 5.0, 9.0  # words in about 150 and 8,000 documents
_TOKENS_AHEAD, _TOKENS_PER_LINE = 128, 32


class Measured(NamedTuple):
    """A row for each candidate. Query q has the rows starts[q]:starts[q + 1]."""

    starts: Longs
    evidence: Floats  # without that from feedback
    passages: Longs  # the best of each
    directions: Floats  # in the word space
    cosines: Floats  # of those with the query's
    words: Ints  # the distinct words of each excerpt, without the query's
    bounds: Longs  # into `words`, with one more row for the end
    traits: Floats  # by query, each from 0 to 1


@inner_kernel
def _prefetch_documents(token_table: Longs, addresses: Longs) -> int:
    """Reaching tokens means three waits for memory, which all documents share. Return their most passages."""
    most = 0
    for step in range(3):
        for address in addresses:
            tokens, document = tokens_of(token_table, segment_of(address)), document_of(address)
            if step == 0:
                prefetch(tokens.first_passages, document)
                continue
            passage = signed(tokens.first_passages[document])
            most = max(most, signed(tokens.first_passages[document + 1]) - passage)
            if step == 1:
                prefetch(tokens.passages, PASSAGE_SIZE * passage)
                prefetch(tokens.passages, PASSAGE_SIZE * (passage + 2))
                continue
            for ahead in range(0, _TOKENS_AHEAD, _TOKENS_PER_LINE):
                prefetch(tokens.codes, passage_cell(tokens, passage, FIRST_TOKEN) + ahead)
    return most


@inner_kernel
def _describe(table: Longs, leaders: Longs, query: Query, documents: int, traits: Floats) -> float:
    """Write a query's traits, and return the usual length of its documents."""
    logs, words = 0.0, 0
    for address in leaders:
        logs += np.log(1 + postings_of(table, segment_of(address)).lengths[document_of(address)]) / len(
            leaders
        )
    for share in query.shares:
        words += share > 0
    traits[0] = 1 / np.sqrt(max(words, 1))
    traits[1] = min(max((logs - _SHORT_LOG) / (_LONG_LOG - _SHORT_LOG), 0), 1)
    traits[2] = min(max((np.log(documents + 1) - query.log_documents) / _RARE_IDF, 0), 1)
    traits[3] = min(max((query.log_documents - _FEW_LOG) / (_MANY_LOG - _FEW_LOG), 0), 1)
    return float(np.exp(logs))


@inner_kernel
def _list_words(
    query: Query, excerpt: Excerpt, count: int, tallies: Floats, words: Ints, bounds: Longs
) -> None:
    """Add an excerpt's distinct words to the list, and fill in the two rows of `bounds` around them."""
    for word in range(len(query.shares)):
        tallies[query.forms[query.words[word, FORM], KEY], USES] = 1
    end = bounds[0, FIRST_WORD]
    for first, last in ((0, 1), (1, count)):
        bounds[0, TITLE_END] = end
        for place in range(
            unsigned(excerpt.parts[first, FIRST_KEY]), unsigned(excerpt.parts[last, FIRST_KEY])
        ):
            key = excerpt.keys[place]
            words[unsigned(end), WORD_KEY], words[unsigned(end), WORD_FORM] = key, excerpt.key_forms[place]
            end += tallies[unsigned(key), USES] == 0
            tallies[unsigned(key), USES] += 1
    bounds[1, FIRST_WORD] = end
    for place in range(unsigned(bounds[0, FIRST_WORD]), unsigned(end)):
        key = words[place, WORD_KEY]
        words[place, COUNT], tallies[unsigned(key), USES] = tallies[unsigned(key), USES], 0
    for word in range(len(query.shares)):
        tallies[query.forms[query.words[word, FORM], KEY], USES] = 0


@vector_kernel
def _measure(
    table: Longs, token_table: Longs, documents: int, known: int, vectors: Int8s, scales: Floats,
    tallies: Floats, query_arrays: tuple[Longs, Longs, Longs, Bytes, Longs, Longs, Floats, Floats],
    addresses: Longs, scores: Floats, starts: Longs, evidence: Floats, passages: Longs, directions: Floats,
    cosines: Floats, words: Ints, bounds: Longs, traits: Floats,
) -> None:  # fmt: skip
    batch, excerpt = QueryTokens(*query_arrays), empty_excerpt()
    sums, passage_scores = (
        np.empty((len(excerpt.keys), vectors.shape[1]), np.float32),
        np.empty(0, np.float32),
    )
    for number in range(len(starts) - 1):
        first, end = starts[number], starts[number + 1]
        query = read_query(batch, number)
        contexts = np.empty((len(query.shares) + 1, vectors.shape[1]), np.float32)
        notes, terms = np.empty((len(query.sequence), NOTES), np.int64), np.empty(len(query.shares), np.int64)
        agreements, unit = np.empty(len(query.shares), np.float32), np.float32(1e-30)
        query_contexts(vectors, query, contexts)
        usual = _describe(
            table, addresses[first : min(first + LEADERS, end)], query, documents, traits[number]
        )
        for hit in range(first, min(first + LEADERS, end)):
            unit = max(unit, scores[hit])
        for hit in range(first, end):
            if (hit - first) % LEADERS == 0:
                most = _prefetch_documents(token_table, addresses[hit : min(hit + LEADERS, end)])
                if most > len(passage_scores):
                    passage_scores = np.empty(most, np.float32)
            segment, document, given = segment_of(addresses[hit]), document_of(addresses[hit]), passages[hit]
            postings, tokens, found = (
                postings_of(table, segment),
                tokens_of(token_table, segment),
                evidence[hit],
            )
            count = choose_parts(
                postings, tokens, document, given, query, terms, passage_scores, excerpt.parts
            )
            read_excerpt(postings, tokens, document, count, query, known, len(tallies) - known, excerpt)
            best = weigh_wording(tokens, query, excerpt, count, notes, found)
            weigh_vectors(
                vectors, scales, query, contexts, excerpt, count, sums, agreements, directions[hit], found
            )
            cosines[hit] = dot(directions[hit], contexts[len(query.shares)])
            _list_words(query, excerpt, count, tallies, words, bounds[hit:])
            found[RETRIEVAL] = scores[hit] / unit
            if given == NO_PASSAGE:
                found[LENGTH] = postings.lengths[document] / (postings.lengths[document] + usual)
            else:
                found[LENGTH] = excerpt.parts[count, FIRST_KEY] / (
                    excerpt.parts[count, FIRST_KEY] + USUAL_LENGTH
                )
            if best:
                passages[hit] = excerpt.parts[best, PASSAGE] - text_passages(tokens, document)[0]


def measure(
    snapshot: Snapshot, keyed: KeyedWords, queries: QueryTokens, addresses: Longs, scores: Floats,
    starts: Longs, passages: Longs | None,
) -> Measured:  # fmt: skip
    """Measure documents or, where `passages` names one, a passage."""
    size = len(addresses)
    measured = Measured(
        starts,
        np.zeros((size, COLUMNS), np.float32),
        np.full(size, NO_PASSAGE) if passages is None else passages.copy(),
        np.empty((size, keyed.vectors.shape[1]), np.float32),
        np.empty(size, np.float32),
        np.empty((size * MOST_TOKENS + 1, 3), np.int32),  # pages that are never written cost nothing
        np.zeros((size + 1, 2), np.int64),
        np.empty((len(starts) - 1, len(TRAITS)), np.float32),
    )
    with keyed.tallies() as tallies:
        _measure(
            snapshot.table, snapshot.token_table, snapshot.document_count, keyed.known, keyed.vectors,
            keyed.vector_scales, tallies, (*queries,), addresses, scores, *measured,
        )  # fmt: skip
    return measured
