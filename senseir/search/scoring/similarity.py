"""A document's weight for a term, and a posting's score."""

from typing import NamedTuple

import numpy as np

from senseir.arrays import Floats, Longs, UInts
from senseir.compiled import inner_kernel, kernel, signed, unsigned
from senseir.search.options import SearchOptions
from senseir.storage.segment.addresses import document_of, segment_of
from senseir.storage.segment.lookup import SPAN_END, SPAN_START
from senseir.storage.segment.postings import (
    EARLIEST,
    SHORTEST_TITLE,
    SPLIT,
    TITLE_SHIFT,
    Postings,
    find_posting,
    main_cluster,
    postings_of,
    seek,
)

_ONE = np.float32(1)
_PER_OPENING, _PER_TITLE = np.float32(1 / EARLIEST), np.float32(1 / SHORTEST_TITLE**2)


class Mixture(NamedTuple):
    """A document's weight for a word, in every mode but word mode, is the sum of these parts."""

    bm25: float = 0.4
    presence: float = 0.3  # for having the word at all
    opening: float = 0.33  # times 1 / (1 + i / 15), where i tokens of the text come before the word
    title: float = 0.27  # in a title of one word; 4/9 of it with two or three words, and 1/9 with more
    length: float = 0.2  # times length / (length + mean length), since BM25 is too hard on long documents


DEFAULTS = Mixture()
_BM25_ALONE = Mixture(1, 0, 0, 0, 0)


class Similarity(NamedTuple):
    """BM25 is peak * count / (count + base + slope * length); cosine is (1 + log count) * norm."""

    cosine: bool
    peak: np.float32
    base: np.float32
    slope: np.float32
    mean_length: np.float32
    presence: np.float32  # these four are from a Mixture, and are zero for textbook BM25
    opening: np.float32
    title: np.float32
    length: np.float32


def similarity_numbers(options: SearchOptions, mean_length: float) -> Floats:
    """Return a Similarity as an array, which passes into a kernel as one value."""
    k1, b, mean_length = options.k1, options.b, mean_length or 1
    mixture = _BM25_ALONE if options.mode == "word" or options.sums_ranks else DEFAULTS
    parts = [0 if name in options.omitted else part for name, part in mixture._asdict().items()]
    numbers = [options.similarity == "cosine", parts[0] * (k1 + 1), k1 * (1 - b), k1 * b / mean_length]
    return np.array([*numbers, mean_length, *parts[1:]], np.float32)


@inner_kernel
def as_similarity(numbers: Floats) -> Similarity:
    return Similarity(
        numbers[0] > 0, numbers[1], numbers[2], numbers[3], numbers[4], numbers[5], numbers[6], numbers[7],
        numbers[8],
    )  # fmt: skip


@inner_kernel
def bm25_weight(similarity: Similarity, count: np.float32, length: np.float32) -> np.float32:
    return similarity.peak * count / (count + similarity.base + similarity.slope * length)


@inner_kernel
def length_weight(similarity: Similarity, length: np.float32) -> np.float32:
    return similarity.length * length / (length + similarity.mean_length)


@inner_kernel
def prominence_weight(similarity: Similarity, prominence: int) -> np.float32:
    opening, title = np.float32(prominence & EARLIEST), np.float32(prominence >> TITLE_SHIFT)
    return similarity.opening * _PER_OPENING * opening + similarity.title * _PER_TITLE * title * title


@inner_kernel
def document_weight(
    similarity: Similarity, count: np.float32, postings: Postings, posting: int
) -> np.float32:
    document = postings.documents[posting]
    if similarity.cosine:  # not every term is part of the norm, so the product can pass 1
        return min(np.float32((_ONE + np.log(count)) * postings.norms[document]), _ONE)
    length = postings.lengths[document]
    weight = bm25_weight(similarity, count, length)
    if not similarity.presence:
        return weight
    weight += similarity.presence + length_weight(similarity, length)
    return weight + prominence_weight(similarity, postings.prominences[posting])


@inner_kernel
def decode(postings: Postings, posting: int, table: Floats) -> tuple[np.float32, np.float32]:
    """Return count_and_sense_weight() of a posting that is not split."""
    code = postings.codes[unsigned(posting)]
    return np.float32(postings.code_counts[code]), table[postings.code_clusters[code]]


@inner_kernel
def sum_parts(postings: Postings, posting: int, part: int, table: Floats) -> tuple[np.float32, np.float32]:
    """Return count_and_sense_weight() of a split posting, given its first part."""
    # In doubles, the mean of one part is exactly its weight, as if the segment had a code for it.
    total, weighted = 0.0, 0.0
    while part < len(postings.split_postings) and postings.split_postings[part] == posting:
        total += float(postings.split_counts[part])
        weighted += float(postings.split_counts[part]) * table[postings.split_clusters[part]]
        part += 1
    return np.float32(max(total, 1.0) * postings.count_unit[0]), np.float32(weighted / max(total, 1.0))


@inner_kernel
def count_and_sense_weight(postings: Postings, posting: int, table: Floats) -> tuple[np.float32, np.float32]:
    """Return a posting's count, and the table's mean over its occurrences."""
    if postings.codes[unsigned(posting)] != SPLIT:
        return decode(postings, posting, table)
    part = seek(postings.split_postings, signed(0), len(postings.split_postings), signed(posting))
    return sum_parts(postings, posting, part, table)


@inner_kernel
def posting_score(
    postings: Postings, posting: int, similarity: Similarity, weight: np.float32, table: Floats
) -> np.float32:
    count, sense_weight = count_and_sense_weight(postings, posting, table)
    return weight * sense_weight * document_weight(similarity, count, postings, unsigned(posting))


@kernel
def score_parts(
    table: Longs, spans: UInts, weights: Floats, tables: Floats, numbers: Floats, address: int
) -> Floats:
    """Return (score, count, sense weight, commonest cluster) for each row in a document; zeros if absent."""
    parts = np.zeros((len(weights), 4), np.float32)
    segment = segment_of(address)
    postings = postings_of(table, segment)
    for row in range(len(weights)):
        span = spans[row, segment]
        posting = find_posting(postings, span[SPAN_START], span[SPAN_END], document_of(address))
        if posting >= 0:
            parts[row, 0] = posting_score(
                postings, posting, as_similarity(numbers), weights[row], tables[row]
            )
            parts[row, 1], parts[row, 2] = count_and_sense_weight(postings, posting, tables[row])
            parts[row, 3] = main_cluster(postings, posting)
    return parts
