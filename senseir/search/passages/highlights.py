"""Where a query's words occur in any range of a document's text."""

import numpy as np

from senseir.search.passages.targets import Targets
from senseir.search.passages.writing import Span, write
from senseir.storage.segment.addresses import document_of, segment_of
from senseir.storage.segment.tokens import FIELD, START, TEXT_FIELD
from senseir.storage.snapshot import Snapshot


def highlights_in(
    snapshot: Snapshot, address: int, start: int, end: int | None, targets: Targets
) -> list[Span]:
    """Return the highlights that lie within text[start:end], as offsets into that."""
    segment, document = snapshot.segments[segment_of(address)].segment, document_of(address)
    rows = segment.passages[slice(*segment.tokens.first_passages[document : document + 2])]
    starts = rows[rows[:, FIELD] >> 1 == TEXT_FIELD, START].astype(np.int64)
    numbers = np.arange(
        max(starts.searchsorted(start, "right") - 1, 0),
        len(starts) if end is None else starts.searchsorted(end),
    )
    passages = write(snapshot, np.full(len(numbers), address), numbers, targets)
    spans = (
        (passages.start(place) + left, passages.start(place) + right)
        for place in range(len(passages))
        for left, right in passages.highlights(place)
    )
    return [
        (left - start, right - start)
        for left, right in spans
        if start <= left and (end is None or right <= end)
    ]
