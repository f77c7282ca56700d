"""Finding the section whose anchor is the query, as "pathlib.Path.open" is in Python's documentation."""

from collections.abc import Sequence

import numpy as np

from senseir.arrays import Longs
from senseir.search.candidates import NO_PASSAGE
from senseir.storage.segment.addresses import document_of, segment_of
from senseir.storage.snapshot import Snapshot


def anchored_passages(
    snapshot: Snapshot, texts: Sequence[str], addresses: Longs, starts: Longs, leaders: int
) -> Longs:
    """Return that section's first passage in each leader, and NO_PASSAGE for every other candidate."""
    passages = np.full(len(addresses), NO_PASSAGE)
    if not any(live.segment.has_outlines for live in snapshot.segments):
        return passages
    for query, words in enumerate(map(str.split, texts)):
        if len(words) == 1:
            for row in range(starts[query], min(starts[query + 1], starts[query] + leaders)):
                segment = snapshot.segments[segment_of(addresses[row])].segment
                anchors = segment.anchors(int(document_of(addresses[row])))
                passages[row] = anchors.get(words[0].removesuffix("()"), NO_PASSAGE)
    return passages
