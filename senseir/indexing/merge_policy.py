"""Which segments to rewrite, so that there are few of them and little in them is dead."""

import math
from collections import defaultdict
from collections.abc import Sequence

from senseir.storage.postings import MAX_DOCUMENTS
from senseir.storage.segment import LiveSegment

MERGE_FACTOR = 6

_SMALLEST_TIER = 2_000  # words
_FULL_WORDS = 1_500_000
_MOST_DEAD = 1 / 3


def _size(segment: LiveSegment) -> int:
    return segment.word_count + segment.document_count


def _is_worn(segment: LiveSegment) -> bool:
    return _size(segment) < (1 - _MOST_DEAD) * (segment.segment.lengths.sum() + len(segment.live))


def segments_to_merge(segments: Sequence[LiveSegment]) -> list[LiveSegment]:
    """Return segments to rewrite together, or none.

    Only segments of about one size merge, so a document is rewritten once per tier on its way up, and the
    cost of a change stays in proportion to it over time. Full segments are left alone.
    """
    tiers = defaultdict(list)
    for segment in segments:
        if segment.document_count < MAX_DOCUMENTS // 2 and segment.word_count < _FULL_WORDS:
            tiers[int(math.log(max(_size(segment) / _SMALLEST_TIER, 1), MERGE_FACTOR))].append(segment)
    crowded = [tier for _, tier in sorted(tiers.items()) if len(tier) >= MERGE_FACTOR]
    return crowded[0] if crowded else [segment for segment in segments if _is_worn(segment)]
