"""Finding the section whose anchor is the query, as "pathlib.Path.open" is in Python's documentation."""

from collections.abc import Sequence

import numpy as np

from senseir.arrays import Longs
from senseir.search.candidates import NO_PASSAGE
from senseir.storage.segment.addresses import document_of, segment_of
from senseir.storage.snapshot import Snapshot

_NO_ANCHORS = np.zeros(0, np.int64)


def anchored_passages(
    snapshot: Snapshot, texts: Sequence[str], addresses: Longs, starts: Longs, leaders: int
) -> Longs:
    """Return that section's first passage in each leader, and NO_PASSAGE for every other candidate.

    The result is empty where no query can be an anchor.
    """
    alone = {query: words[0] for query, words in enumerate(map(str.split, texts)) if len(words) == 1}
    if not alone or not any(live.segment.has_outlines for live in snapshot.segments):
        return _NO_ANCHORS
    passages = np.full(len(addresses), NO_PASSAGE)
    for query, word in alone.items():
        for row in range(starts[query], min(starts[query + 1], starts[query] + leaders)):
            segment = snapshot.segments[segment_of(addresses[row])].segment
            anchors = segment.anchors(int(document_of(addresses[row])))
            passages[row] = anchors.get(word.removesuffix("()"), NO_PASSAGE)
    return passages
