"""Upper bounds on a document's weight for a term, which spare retrieval most exact scores.

An exact weight needs the document's length, which is a random read from memory. Under a Mixture, the length
matters little, so a posting's bound needs only the posting's own bytes and some small tables.
"""

from typing import NamedTuple

import numpy as np

from senseir.arrays import Floats, UInt16s
from senseir.compiled import inner_kernel, unsigned, view_kernel
from senseir.search.scoring.similarity import Similarity, bm25_weight, length_weight, prominence_weight
from senseir.storage.segment.postings import EARLIEST, SPLIT, TABLE_SIZE, UNBOUNDED, Postings, unpack_bound

ANY_CLUSTER = TABLE_SIZE
"""An extra place in a table of weights by cluster, which holds the largest of them."""

_ANY_COUNT = np.float32(1e12)
_FEW_COUNTS = 24  # larger counts are rare, and share the bound of _ANY_COUNT
_LENGTH_STEPS = np.array([0, 1 / 7, 2 / 6, 3 / 5, 4 / 4, 5 / 3, 6 / 2, 7, 1e12], np.float32)  # mean lengths


class Bounds(NamedTuple):
    """The look-up tables of posting_bound(). The last two are for one segment, and set by read_codes()."""

    similarity: Similarity
    by_prominence: Floats
    by_count: Floats
    by_code: Floats
    clusters: UInt16s  # by code


@inner_kernel
def _weight_at_any_length(similarity: Similarity, count: np.float32, shortest: np.float32) -> np.float32:
    """Bound a count's weight, without prominence, in every document that is at least this long.

    BM25 falls with the length and length_weight() rises, so in each interval they are taken at opposite ends.
    """
    bound = np.float32(0)
    for step in range(len(_LENGTH_STEPS) - 1):
        low = shortest + similarity.mean_length * _LENGTH_STEPS[step]
        high = shortest + similarity.mean_length * _LENGTH_STEPS[step + 1]
        bound = max(bound, bm25_weight(similarity, count, low) + length_weight(similarity, high))
    return bound + similarity.presence


@inner_kernel
def _count_part(similarity: Similarity, count: np.float32) -> np.float32:
    """Return the part of posting_bound() that depends only on the count."""
    if similarity.cosine:
        return np.float32(1 + np.log(count))
    return _weight_at_any_length(similarity, count, np.float32(0)) if similarity.presence else count


@view_kernel
def new_bounds(similarity: Similarity) -> Bounds:
    by_prominence, by_count = np.empty(TABLE_SIZE, np.float32), np.empty(TABLE_SIZE, np.float32)
    unbounded = _count_part(similarity, _ANY_COUNT)
    for byte in range(TABLE_SIZE):
        by_prominence[byte], by_count[byte] = prominence_weight(similarity, byte), unbounded
    for count in range(1, _FEW_COUNTS):
        by_count[count] = _count_part(similarity, np.float32(count))
    by_code, clusters = np.empty(TABLE_SIZE, np.float32), np.empty(TABLE_SIZE, np.uint16)
    return Bounds(similarity, by_prominence, by_count, by_code, clusters)


@inner_kernel
def read_codes(bounds: Bounds, postings: Postings) -> None:
    """Prepare the bounds for a segment. A split posting may have any count and any cluster."""
    for code in range(unsigned(TABLE_SIZE)):
        bounds.by_code[code] = bounds.by_count[postings.code_counts[code]]
        bounds.clusters[code] = postings.code_clusters[code]
    bounds.by_code[SPLIT], bounds.clusters[SPLIT] = bounds.by_count[-1], ANY_CLUSTER


@inner_kernel
def posting_bound(bounds: Bounds, postings: Postings, posting: int, weights: Floats) -> np.float32:
    """Bound posting_score(), to rounding. The posting is unsigned, and the weights are by cluster."""
    similarity, code = bounds.similarity, postings.codes[posting]
    weight: np.float32 = bounds.by_code[code]
    if similarity.cosine:
        weight = min(weight * postings.norms[postings.documents[posting]], np.float32(1))
    elif similarity.presence:
        weight += bounds.by_prominence[postings.prominences[posting]]
    else:
        weight = bm25_weight(similarity, weight, postings.lengths[postings.documents[posting]])
    return np.float32(weight * weights[bounds.clusters[code]])


@inner_kernel
def term_bound(bounds: Bounds, stored: int) -> np.float32:
    """Bound document_weight() over a term's postings in a segment, given the bound that its entry stores."""
    if bounds.similarity.cosine:
        return np.float32(1)
    highest, largest, ratio = unpack_bound(stored)
    count = _ANY_COUNT if largest == UNBOUNDED else np.float32(largest)
    # A posting with a lower prominence in the title may have any in the text.
    lower = max((highest & ~EARLIEST) - 1, 0)
    prominence = max(bounds.by_prominence[highest], bounds.by_prominence[lower])
    return np.float32(_weight_at_any_length(bounds.similarity, count, count * np.float32(ratio)) + prominence)
