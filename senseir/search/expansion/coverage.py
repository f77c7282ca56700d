"""How much of a query a document covers, with the query's own words or with related ones."""

import numpy as np

from senseir.arrays import Bools, Floats, Int8s, Ints, Longs, UInt16s, UInts
from senseir.compiled import kernel, prefetch, signed, vector_kernel
from senseir.search.similarity import as_similarity, posting_score
from senseir.search.terms import SPAN_END, SPAN_START
from senseir.senses.documents import KEY_WORDS, NO_WORD, OPENING_WORDS
from senseir.storage.postings import postings_of, seek

RELATED, COVERAGE, OPENING = range(3)
"""The columns that cover() returns."""

_OPENING_DECAY = 0.08  # each later place counts this much less


@kernel
def score_words(
    table: Longs, spans: UInts, weights: Floats, tables: Floats, numbers: Floats, found: Longs, main: Longs
) -> tuple[Floats, Bools]:
    """Return each document's score for the rows, and whether it matches each of the main rows."""
    scores, held = np.zeros(len(found), np.float32), np.zeros((len(found), len(main)), np.bool_)
    columns, similarity = np.full(len(weights), -1), as_similarity(numbers)
    for column, row in enumerate(main):
        columns[row] = column
    for hit, address in enumerate(found):
        segment, document = address >> 16, address & 0xFFFF
        postings = postings_of(table, segment)
        for row in range(len(weights)):
            end = signed(spans[row, segment, SPAN_END])
            posting = seek(postings.documents, signed(spans[row, segment, SPAN_START]), end, document)
            if posting < end and postings.documents[posting] == document:
                score = posting_score(postings, posting, similarity, weights[row], tables[row])
                scores[hit] += score
                if columns[row] >= 0:
                    held[hit, columns[row]] = score > 0
    return scores, held


@vector_kernel
def meanings(
    word_vectors: Int8s, cluster_starts: Longs, centroids: Int8s, scales: Floats, word_ids: Ints,
    beliefs: Floats, sense_share: float,
) -> Floats:  # fmt: skip
    """Return a unit vector for each query word: its own, turned toward the sense that the query means."""
    vectors = np.zeros((2, len(word_ids), word_vectors.shape[1]), np.float32)
    for row, word in enumerate(word_ids):
        if not 0 <= word < len(word_vectors):
            continue
        own, sense = vectors[0, row], vectors[1, row]
        for cluster in range(cluster_starts[word], cluster_starts[word + 1]):
            belief = beliefs[row, cluster - cluster_starts[word]] * scales[cluster]
            for axis in range(np.uint64(len(own))):
                sense[axis] += belief * np.float32(centroids[cluster, axis])
        for axis in range(len(own)):
            own[axis] = word_vectors[word, axis]
        _scale_to(1.0, own)
        _scale_to(sense_share, sense)
        for axis in range(len(own)):
            own[axis] += sense[axis]
        _scale_to(1.0, own)
    own_vectors: Floats = vectors[0]
    return own_vectors


@vector_kernel
def _scale_to(length: float, vector: Floats) -> None:
    squares = np.float32(1e-20)
    for axis in range(np.uint64(len(vector))):
        squares += vector[axis] * vector[axis]
    scale = np.float32(length / np.sqrt(squares))
    for axis in range(np.uint64(len(vector))):
        vector[axis] *= scale


@vector_kernel
def nearness(words: UInt16s, word_vectors: Int8s, word_ids: Ints, meant: Floats) -> Floats:
    """Return (document, query word): the best cosine of that word with another that the document lists."""
    near, vector = np.zeros((len(words), len(meant)), np.float32), np.empty(meant.shape[1], np.float32)
    # Documents on one subject list the same words, so each word's cosines are worked out once.
    known = min(len(word_vectors), NO_WORD)
    places, size = np.zeros(known, np.uint16), 0
    cosines = np.empty((min(words.size, known) + 1, len(meant)), np.float32)
    for word in words.ravel():
        prefetch(word_vectors.ravel(), signed(word) * word_vectors.shape[1])
    for hit in range(len(words)):
        for place in range(words.shape[1]):
            word = words[hit, place]
            if word >= known:
                continue
            if not places[word]:
                places[word] = size = size + 1
                squares = np.float32(1e-20)
                for axis in range(np.uint64(len(vector))):
                    vector[axis] = word_vectors[word, axis]
                    squares += vector[axis] * vector[axis]
                scale = np.float32(1 / np.sqrt(squares))
                for row in range(np.uint64(len(meant))):
                    product = np.float32(0)
                    for axis in range(np.uint64(len(vector))):
                        product += vector[axis] * meant[row, axis]
                    cosines[size, row] = product * scale * (word != word_ids[row])
            for row in range(np.uint64(len(meant))):
                near[hit, row] = max(near[hit, row], cosines[places[word], row])
    return near


@kernel
def cover(held: Bools, near: Floats, words: UInt16s, word_ids: Ints, shares: Floats) -> Floats:
    """Return three numbers from 0 to 1 for each document, given each query word's share of the query."""
    columns = np.zeros((len(held), 3), np.float32)
    for hit in range(len(held)):
        covered = np.float32(0)
        for row, share in enumerate(shares):
            if held[hit, row]:
                covered += share
                for place in range(OPENING_WORDS if word_ids[row] != NO_WORD else 0):
                    if words[hit, KEY_WORDS + place] == word_ids[row]:
                        columns[hit, OPENING] += share * (1 - place * _OPENING_DECAY)
            else:
                covered += share * near[hit, row]
                columns[hit, RELATED] += share * near[hit, row] ** 2
        columns[hit, COVERAGE] = covered**3
    return columns
