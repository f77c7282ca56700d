"""Which segments to merge, so that there are few of them and they hold few deleted documents."""

import math
from collections.abc import Container, Sequence

from senseir.storage.segment.postings import MAX_DOCUMENTS
from senseir.storage.segment.reader import LiveSegment

MERGE_FACTOR = 6

_SMALLEST_TIER = 4_096  # bytes
_FULL_SHARE = 1 / 4  # a segment above this share of a batch is not merged, or merging might leave as many
_MOST_DELETED = 1 / 3


def _live_share(segment: LiveSegment) -> float:
    lengths = segment.segment.lengths
    return (segment.word_count + segment.document_count) / (int(lengths.sum()) + len(lengths))


def _size(segment: LiveSegment) -> float:
    return segment.segment.stored_bytes * (_live_share(segment) if segment.entry.deleted else 1)


def _tier(segment: LiveSegment) -> int:
    return int(math.log(max(_size(segment) / _SMALLEST_TIER, 1), MERGE_FACTOR))


def segments_to_merge(
    segments: Sequence[LiveSegment], earlier: Container[str], batch_bytes: int
) -> list[LiveSegment]:
    """Return segments to rewrite together, or none. `earlier` names the files from before this change.

    A new segment merges only with others of about its size, so a document is rewritten once per tier on its
    way up, and the cost of a change stays in proportion to it over time. Full segments are left alone.
    """
    if sparse := [s for s in segments if s.entry.deleted and _live_share(s) < 1 - _MOST_DELETED]:
        return sparse
    small = [
        segment
        for segment in sorted(segments, key=_size)
        if segment.document_count < _FULL_SHARE * MAX_DOCUMENTS and _size(segment) < _FULL_SHARE * batch_bytes
    ]
    for tier in sorted({_tier(segment) for segment in small if segment.entry.file not in earlier}):
        if len(peers := [segment for segment in small if _tier(segment) == tier]) >= MERGE_FACTOR:
            return peers[:MERGE_FACTOR]
    return []
