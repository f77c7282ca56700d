"""BM25 for the passages of one document."""

import numpy as np

from senseir.arrays import Floats, Longs
from senseir.compiled import inner_kernel, signed, unsigned
from senseir.storage.segment.tokens import COUNT_BITS, Tokens, passage_length, passages_with, text_passages

# Passages are of about one size, and one use of each word matters more than many uses of one.
_K1, _B = 0.6, 0.4
USUAL_LENGTH = 80


@inner_kernel
def passage_weight(count: float, length: int) -> np.float32:
    """Return a passage's BM25 weight for a term, from 0 to 1."""
    return np.float32(count / (count + _K1 * (1 - _B + _B * length / USUAL_LENGTH)))


@inner_kernel
def score_passages(tokens: Tokens, document: int, terms: Longs, weights: Floats, scores: Floats) -> int:
    """Write the score of each passage of a document's text, and return how many there are.

    `terms` are numbers in the segment, or negative. A text of one passage has no postings, and scores 0.
    """
    first, end = text_passages(tokens, document)
    for passage in range(unsigned(end - first)):
        scores[passage] = 0
    for row in range(len(terms)):
        start, stop = passages_with(tokens, terms[row], document)
        for posting in range(start, stop):
            packed = signed(tokens.passage_postings[posting])
            passage, count = packed >> COUNT_BITS, packed & ((1 << COUNT_BITS) - 1)
            if first <= passage < end:
                length = passage_length(tokens, passage)
                scores[passage - first] += weights[row] * passage_weight(count, length)
    return end - first
