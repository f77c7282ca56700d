"""A document's passages by their numbers, with no query."""

import numpy as np

from senseir.search.results.hits import Passage
from senseir.storage.segment.reader import Segment
from senseir.storage.segment.tokens import FIELD, TEXT_FIELD


def stored_passages(segment: Segment, document: int, numbers: slice = slice(None)) -> list[Passage]:
    """Return some of the passages of a document's text. An empty text has one that is empty."""
    first, end = segment.tokens.first_passages[document : document + 2].tolist()
    places = first + np.flatnonzero(segment.passages[first:end, FIELD] >> 1 == TEXT_FIELD)
    passages = []
    for number in range(len(places))[numbers]:
        text, start, end = segment.passage(int(places[number]))[:3]
        passages.append(Passage(text, start, end, *segment.heading(document, start), number))
    return passages or [Passage("", 0, 0, (), "", 0)]
